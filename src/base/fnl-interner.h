/* Keeps one copy of each name. One thread adds; any thread that holds a reference may read. */

#pragma once

#include <glib.h>

typedef struct _FnlInterner FnlInterner;

FnlInterner *fnl_interner_new (void);
FnlInterner *fnl_interner_ref (FnlInterner *self);
void fnl_interner_unref (FnlInterner *self);

/* The one copy of @text, made valid UTF-8. Equal texts give equal pointers. */
const char *fnl_interner_add (FnlInterner *self, const char *text, gsize length);

/* Only the thread that adds names may call this. */
gsize fnl_interner_get_memory_size (const FnlInterner *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlInterner, fnl_interner_unref)
