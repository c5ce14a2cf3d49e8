/* Decompresses a .tracy file: records of LZ4 or zstd, dealt round-robin to one or more streams. */

#pragma once

#include "fnl-reader.h"

typedef struct _FnlTracyContainer FnlTracyContainer;

/* Gets the decompressed content in order, in pieces cut anywhere. It may be called on any thread,
 * but only during a call of the container, and never twice at once. Returns FALSE to stop. */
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

/* Passes the content of all complete records so far to the callback. */
void fnl_tracy_container_flush (FnlTracyContainer *self);

/* After a flush, returns how the input ends. Sets @offset to where the first unread record
 * starts. */
FnlTracyContainerState fnl_tracy_container_get_state (const FnlTracyContainer *self,
                                                      guint64 *offset);
