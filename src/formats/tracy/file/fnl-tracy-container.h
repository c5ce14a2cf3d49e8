/* Decompresses a .tracy file: records of LZ4 or zstd, dealt out in turn to one or more streams. */

#pragma once

#include "fnl-reader.h"

typedef struct _FnlTracyContainer FnlTracyContainer;

/* Gets the content in order, in pieces cut anywhere. It may be called on any thread, but only while
 * a function of the container runs, and never twice at once. Returns FALSE to get no more. */
typedef gboolean (*FnlTracyContentFunc) (const guint8 *data, gsize size, gpointer user_data);

typedef enum
{
  FNL_TRACY_CONTAINER_WHOLE,
  FNL_TRACY_CONTAINER_CUT,
  FNL_TRACY_CONTAINER_DAMAGED,
} FnlTracyContainerState;

FnlSniffResult fnl_tracy_container_sniff (const guint8 *data, gsize size);

/* The input must start with bytes that fnl_tracy_container_sniff() accepts. */
FnlTracyContainer *fnl_tracy_container_new (FnlTracyContentFunc func, gpointer user_data);
void fnl_tracy_container_free (FnlTracyContainer *self);

void fnl_tracy_container_feed (FnlTracyContainer *self, const guint8 *data, gsize size);

/* Passes on the content of all whole records so far. */
void fnl_tracy_container_flush (FnlTracyContainer *self);

/* After a flush, tells how the input ends, and at which byte the first record that was not read
 * starts. */
FnlTracyContainerState fnl_tracy_container_get_state (const FnlTracyContainer *self,
                                                      guint64 *offset);
