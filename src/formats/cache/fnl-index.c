#include "config.h"

#include "fnl-index.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "fnl-cache.h"
#include "fnl-source-digest.h"
#include "store/fnl-session-archive.h"
#include "totals/fnl-summaries.h"

#define N_SAMPLES 16
#define SAMPLE_SIZE 4096

struct _FnlIndex
{
  char *source_path;
  guint64 request;
  guint64 key;
  char *path;

  FnlStore *store;
  FnlBuilder *builder;
  guint64 input_size;
  gboolean is_big;
  char *draft_path; /* NULL unless an index is being written */
};

static guint64
add_text (guint64 hash, const char *text)
{
  return XXH3_64bits_withSeed (text, text != NULL ? strlen (text) + 1 : 0, hash);
}

/* Hashes the real @path of a trace and its read @options (or NULL), to name its index file. */
static guint64
hash_request (const char *path, const FnlReadOptions *options)
{
  g_autofree char *real_path = realpath (path, NULL);
  g_autofree char *options_key = fnl_read_options_dup_key (options);

  return add_text (add_text (0, real_path), options_key);
}

static guint64
add_status (guint64 hash, const struct stat *status)
{
  /* The file's device number is not hashed, since it may change from one boot to the next. */
  const guint64 facts[] = {
    sizeof (gpointer),       status->st_ino,          status->st_size,
    status->st_mtim.tv_sec,  status->st_mtim.tv_nsec, status->st_ctim.tv_sec,
    status->st_ctim.tv_nsec,
  };

  return XXH3_64bits_withSeed (facts, sizeof facts, hash);
}

/* Adds evenly spaced pieces of the file's content to @hash, to detect changes on file systems with
 * coarse timestamps. */
static gboolean
add_samples (guint64 *hash, int fd, off_t file_size)
{
  off_t last = MAX (file_size - SAMPLE_SIZE, 0);

  for (int i = 0; i < N_SAMPLES; i++)
    {
      guint8 sample[SAMPLE_SIZE];
      gssize size = pread (fd, sample, sizeof sample, last - last / (N_SAMPLES - 1) * i);

      if (size < 0)
        return FALSE;

      *hash = XXH3_64bits_withSeed (sample, size, *hash);
    }

  return TRUE;
}

/* Sets @key, which tells whether an index is current, to a hash of @request (from hash_request()),
 * the file's state and this build of Fenceline. Returns FALSE unless @path is a regular file. */
static gboolean
hash_source (const char *path, guint64 request, guint64 *key)
{
  struct stat status;
  gboolean ok;
  int fd;

  /* Check the type before opening, because merely opening a pipe would disturb its writer. */
  if (g_str_equal (path, "-") || stat (path, &status) != 0 || !S_ISREG (status.st_mode)
      || (fd = open (path, O_RDONLY | O_CLOEXEC)) < 0)
    return FALSE;

  *key = add_status (add_text (request, PACKAGE_VERSION " " FNL_SOURCE_DIGEST), &status);
  ok = add_samples (key, fd, status.st_size);
  close (fd);

  return ok;
}

FnlIndex *
fnl_index_new (const char *path, const FnlReadOptions *options)
{
  g_autofree char *folder = fnl_cache_dup_folder ();
  guint64 request, key;
  FnlIndex *self;

  g_return_val_if_fail (path != NULL, NULL);

  request = hash_request (path, options);
  if (fnl_cache_get_max_size () == 0 || !hash_source (path, request, &key))
    return NULL;

  self = g_new0 (FnlIndex, 1);
  self->source_path = g_strdup (path);
  self->request = request;
  self->key = key;
  self->path =
      g_strdup_printf ("%s/%016" G_GINT64_MODIFIER "x" FNL_CACHE_INDEX_SUFFIX, folder, request);
  self->store = fnl_store_new ();

  return self;
}

void
fnl_index_free (FnlIndex *self)
{
  if (self->draft_path != NULL)
    unlink (self->draft_path);

  fnl_store_unref (self->store);
  g_free (self->draft_path);
  g_free (self->path);
  g_free (self->source_path);
  g_free (self);
}

FnlSession *
fnl_index_restore (FnlIndex *self, GCancellable *damaged)
{
  FnlBlob root;
  g_autoptr (FnlStore) store = fnl_store_open (self->path, self->key, &root);
  FnlSession *session = store != NULL ? fnl_session_restore (store, &root, damaged == NULL) : NULL;

  /* Touch a good index, since eviction goes by modification time, and remove a bad one. */
  if (session != NULL)
    utimensat (AT_FDCWD, self->path, NULL, 0);
  else
    unlink (self->path);

  if (session != NULL && damaged != NULL)
    fnl_store_watch (store, self->path, damaged);

  fnl_cache_trim ();

  return session;
}

void
fnl_index_attach (FnlIndex *self, FnlBuilder *builder)
{
  self->builder = builder;
  fnl_builder_set_store (builder, self->store);
}

void
fnl_index_count_input (FnlIndex *self, gsize size)
{
  int fd;

  self->input_size += size;
  if (self->is_big || self->input_size < fnl_cache_get_min_trace_size ())
    return;

  self->is_big = TRUE;
  if ((fd = fnl_cache_create_draft (self->path, &self->draft_path)) < 0)
    return;

  /* Make detail levels even if we draw nothing, since the window may use the index later. */
  fnl_builder_resume_levels (self->builder);
  fnl_store_start (self->store, fd);
}

static gboolean
is_source_unchanged (const FnlIndex *self)
{
  guint64 key;

  return hash_source (self->source_path, self->request, &key) && key == self->key;
}

/* Whether the index at @path fits in the cache. A larger one would evict all others. */
static gboolean
fits (const char *path)
{
  struct stat status;

  return stat (path, &status) == 0 && (guint64) status.st_size <= fnl_cache_get_max_size ();
}

/* The index is not synced to disk, since its checksums show what a power cut has lost. */
void
fnl_index_save (FnlIndex *self, const FnlSession *session, GCancellable *cancellable)
{
  g_return_if_fail (session != NULL && session->is_complete);

  if (self->draft_path == NULL || !is_source_unchanged (self)
      || !fnl_session_summarize (session, self->store, cancellable)
      || !fnl_session_save (session, self->store, self->key) || !fits (self->draft_path)
      || rename (self->draft_path, self->path) != 0)
    return;

  g_clear_pointer (&self->draft_path, g_free);
  fnl_cache_trim ();
}
