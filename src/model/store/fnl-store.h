/* A file of blobs, each with a checksum, that are read through mappings. Any thread may use it.
 *
 * Blobs are written with system calls and never through a mapping, so a full disk is a failed write
 * and not a signal. The file only ever grows, so other processes can safely map it too. */

#pragma once

#include <gio/gio.h>

typedef struct _FnlStore FnlStore;

typedef struct
{
  guint64 offset;
  guint64 size; /* 0 means that there is no blob */
  guint64 checksum;
} FnlBlob;

FnlStore *fnl_store_ref (FnlStore *self);
void fnl_store_unref (FnlStore *self);

/* Writing */

/* A new store refuses blobs until fnl_store_start() hands it the descriptor of an empty file. */
FnlStore *fnl_store_new (void);
void fnl_store_start (FnlStore *self, int fd);

/* Appends a blob, and returns where its start is mapped, or NULL. After one failure, the store
 * refuses all further blobs. */
gconstpointer fnl_store_put (FnlStore *self, gconstpointer data, gsize size, FnlBlob *blob);

#define FNL_STORE_MAX_MAPPED_SIZE (1 << 20)

/* Like fnl_store_put(), for up to FNL_STORE_MAX_MAPPED_SIZE. Returns the mapped copy, or NULL. */
GBytes *fnl_store_put_and_map (FnlStore *self, GBytes *bytes, FnlBlob *blob);

/* Finishes the file, so that it can be opened. Returns FALSE if any write has failed. */
gboolean fnl_store_finish (FnlStore *self, guint64 key, const FnlBlob *root);

/* Reading */

/* Opens a finished store. Returns NULL unless it was finished with the same @key. */
FnlStore *fnl_store_open (const char *path, guint64 key, FnlBlob *root);

/* Maps @blob without reading it. Returns NULL if it is not within the file. */
GBytes *fnl_store_map (FnlStore *self, const FnlBlob *blob);

/* Starts reading the mapped @bytes from the disk in the background, unless they are in memory. */
void fnl_store_prefetch (GBytes *bytes);

/* Whether the @bytes that were mapped for @blob match its checksum. */
gboolean fnl_store_verify (FnlStore *self, const FnlBlob *blob, GBytes *bytes);

/* When damage is first found, the store will delete the file at @path and cancel @damaged, on the
 * thread that found it. Call this before sharing the store. */
void fnl_store_watch (FnlStore *self, const char *path, GCancellable *damaged);

gboolean fnl_store_is_damaged (FnlStore *self);

/* Zeroed memory that lasts as long as the store. */
gpointer fnl_store_allocate (FnlStore *self, gsize size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlStore, fnl_store_unref)
