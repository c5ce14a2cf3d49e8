/* Made-up stack samples. A stack is written from its root, as in "main;update;libc!read". A frame
 * with "MODULE!" is system code, one that starts with "+" is inlined, and ":LINE" gives it a line
 * of game.c. "[kernel]" and "[cut]" are those frames. */

#pragma once

#include "build/fnl-builder.h"

G_BEGIN_DECLS

FnlTrackId fnl_test_add_thread (FnlBuilder *builder, const char *name, guint32 system_id);

FnlStackId fnl_test_intern_stack (FnlBuilder *builder, const char *stack);

/* A turn on a core that ends blocked, with a sample in the middle of each of its milliseconds. */
void fnl_test_add_running (FnlBuilder *builder,
                           FnlTrackId thread,
                           FnlRange range,
                           const char *stack);

/* @holder may be FNL_ID_NONE. */
void fnl_test_add_blocked (FnlBuilder *builder,
                           FnlTrackId thread,
                           FnlRange range,
                           const char *stack,
                           FnlTrackId holder);

/* A stack as text: only its functions, in the form above. */
char *fnl_test_dup_stack (const FnlSession *session, FnlStackId stack);

G_END_DECLS
