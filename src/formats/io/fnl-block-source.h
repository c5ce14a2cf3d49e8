/* Reads and decompresses a file on a thread of its own, a few blocks ahead of the parser. */

#pragma once

#include <gio/gio.h>

typedef struct
{
  guint8 *data;
  gsize size;
  double fraction; /* the share of the file read so far; negative if its size is unknown */
  gboolean is_last;
  char *damage; /* in the last block: why decompression ended early, or NULL */
} FnlInputBlock;

typedef struct _FnlBlockSource FnlBlockSource;

/* Opens @path, or standard input for "-", and starts the reading thread. */
FnlBlockSource *fnl_block_source_new (const char *path, GError **error);
void fnl_block_source_free (FnlBlockSource *self);

/* Makes the blocks that have not been started yet four times as large. */
void fnl_block_source_enlarge_blocks (FnlBlockSource *self);

/* Waits for the next block, which is valid until the next call. Do not call it after the last
 * block. While a pipe has no data, it returns empty blocks. */
const FnlInputBlock *fnl_block_source_next (FnlBlockSource *self,
                                            GCancellable *cancellable,
                                            GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlBlockSource, fnl_block_source_free)
