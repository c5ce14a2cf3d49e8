#include "config.h"

#include "fnl-store.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <xxhash.h>

#define MAGIC "FNLINDEX"
#define ALIGNMENT 8

/* A file that is still growing is mapped in windows that start this far apart. They overlap, so
 * that a blob that starts in a window is mapped whole. */
#define WINDOW_STEP (128 << 20)
#define WINDOW_SIZE (WINDOW_STEP + FNL_STORE_MAX_MAPPED_SIZE)

/* A store stops growing when the disk has less than this free. */
#define SPARE_DISK (256 << 20)

typedef struct
{
  char magic[sizeof MAGIC - 1];
  guint64 key;
  FnlBlob root;
} Trailer;

struct _FnlStore
{
  GMutex mutex;
  GPtrArray *allocations;

  int fd; /* -1 unless the store accepts new blobs */
  gboolean has_failed;
  guint64 size;
  guint64 max_size;
  GPtrArray *windows;

  GMappedFile *file;
  int is_damaged;        /* atomic */
  char *watched_path;    /* the file to delete when damage is found, or NULL */
  GCancellable *damaged; /* cancelled when damage is found; or NULL */
};

static void
unmap_window (gpointer window)
{
  munmap (window, WINDOW_SIZE);
}

FnlStore *
fnl_store_new (void)
{
  FnlStore *self = g_atomic_rc_box_new0 (FnlStore);

  g_mutex_init (&self->mutex);
  self->allocations = g_ptr_array_new_with_free_func (g_free);
  self->windows = g_ptr_array_new_with_free_func (unmap_window);
  self->fd = -1;

  return self;
}

FnlStore *
fnl_store_ref (FnlStore *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
store_clear (gpointer data)
{
  FnlStore *self = data;

  if (self->fd >= 0)
    close (self->fd);
  g_free (self->watched_path);
  g_clear_object (&self->damaged);
  g_clear_pointer (&self->file, g_mapped_file_unref);
  g_ptr_array_unref (self->windows);
  g_ptr_array_unref (self->allocations);
  g_mutex_clear (&self->mutex);
}

void
fnl_store_unref (FnlStore *self)
{
  g_atomic_rc_box_release_full (self, store_clear);
}

static GBytes *
bytes_new (FnlStore *self, gconstpointer data, gsize size)
{
  return g_bytes_new_with_free_func (data, size, (GDestroyNotify) fnl_store_unref,
                                     fnl_store_ref (self));
}

void
fnl_store_start (FnlStore *self, int fd)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  struct rlimit limit;

  /* Stay below RLIMIT_FSIZE, since writing past it would raise SIGXFSZ. */
  self->max_size = getrlimit (RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : G_MAXUINT64;
  self->fd = fd;
}

static gboolean
add_window (FnlStore *self)
{
  struct statvfs disk;
  gpointer window;

  if (fstatvfs (self->fd, &disk) == 0
      && (guint64) disk.f_bavail * disk.f_frsize < WINDOW_STEP + SPARE_DISK)
    return FALSE;

  window = mmap (NULL, WINDOW_SIZE, PROT_READ, MAP_SHARED, self->fd,
                 (off_t) self->windows->len * WINDOW_STEP);
  if (window == MAP_FAILED)
    return FALSE;

  g_ptr_array_add (self->windows, window);

  return TRUE;
}

/* Claims the next @size bytes of the file, and returns where they will be mapped. */
static const guint8 *
reserve (FnlStore *self, gsize size, guint64 *offset)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  if (self->fd < 0)
    return NULL;

  *offset = (self->size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  self->size = *offset + size;
  self->has_failed |= self->size > self->max_size;
  while (!self->has_failed && self->windows->len <= *offset / WINDOW_STEP)
    self->has_failed = !add_window (self);

  if (self->has_failed)
    return NULL;

  return (const guint8 *) self->windows->pdata[*offset / WINDOW_STEP] + *offset % WINDOW_STEP;
}

static gboolean
write_at (int fd, const guint8 *data, gsize size, guint64 offset)
{
  for (gsize done = 0; done < size;)
    {
      gssize n_written = pwrite (fd, data + done, size - done, (off_t) (offset + done));

      if (n_written > 0)
        done += n_written;
      else if (n_written == 0 || errno != EINTR)
        return FALSE;
    }

  return TRUE;
}

gconstpointer
fnl_store_put (FnlStore *self, gconstpointer data, gsize size, FnlBlob *blob)
{
  guint64 offset;
  const guint8 *mapped = reserve (self, size, &offset);

  if (mapped == NULL)
    return NULL;

  if (!write_at (self->fd, data, size, offset))
    {
      g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

      self->has_failed = TRUE;
      return NULL;
    }

  *blob = (FnlBlob){ offset, size, XXH3_64bits (data, size) };

  return mapped;
}

GBytes *
fnl_store_put_and_map (FnlStore *self, GBytes *bytes, FnlBlob *blob)
{
  gsize size = g_bytes_get_size (bytes);
  const guint8 *mapped;

  g_return_val_if_fail (size <= FNL_STORE_MAX_MAPPED_SIZE, NULL);

  mapped = fnl_store_put (self, g_bytes_get_data (bytes, NULL), size, blob);

  return mapped != NULL ? bytes_new (self, mapped, size) : NULL;
}

gboolean
fnl_store_finish (FnlStore *self, guint64 key, const FnlBlob *root)
{
  Trailer trailer = { .key = key, .root = *root };
  FnlBlob blob;

  memcpy (trailer.magic, MAGIC, sizeof trailer.magic);

  return fnl_store_put (self, &trailer, sizeof trailer, &blob) != NULL;
}

FnlStore *
fnl_store_open (const char *path, guint64 key, FnlBlob *root)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);
  gsize size = file != NULL ? g_mapped_file_get_length (file) : 0;
  Trailer trailer;
  FnlStore *self;

  if (size < sizeof trailer)
    return NULL;

  memcpy (&trailer, g_mapped_file_get_contents (file) + size - sizeof trailer, sizeof trailer);
  if (memcmp (trailer.magic, MAGIC, sizeof trailer.magic) != 0 || trailer.key != key)
    return NULL;

  self = fnl_store_new ();
  self->file = g_steal_pointer (&file);
  self->size = size;
  *root = trailer.root;

  return self;
}

GBytes *
fnl_store_map (FnlStore *self, const FnlBlob *blob)
{
  if (blob->offset % ALIGNMENT != 0 || blob->offset > self->size
      || blob->size > self->size - blob->offset)
    return NULL;

  return bytes_new (self, g_mapped_file_get_contents (self->file) + blob->offset, blob->size);
}

void
fnl_store_prefetch (GBytes *bytes)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);
  gsize into_page = (guintptr) data % getpagesize ();

  madvise ((gpointer) (data - into_page), into_page + size, MADV_WILLNEED);
}

gboolean
fnl_store_verify (FnlStore *self, const FnlBlob *blob, GBytes *bytes)
{
  if (XXH3_64bits (g_bytes_get_data (bytes, NULL), blob->size) == blob->checksum)
    return TRUE;

  if (g_atomic_int_compare_and_exchange (&self->is_damaged, FALSE, TRUE) && self->damaged != NULL)
    {
      unlink (self->watched_path);
      g_cancellable_cancel (self->damaged);
    }

  return FALSE;
}

void
fnl_store_watch (FnlStore *self, const char *path, GCancellable *damaged)
{
  self->watched_path = g_strdup (path);
  self->damaged = g_object_ref (damaged);
}

gboolean
fnl_store_is_damaged (FnlStore *self)
{
  return g_atomic_int_get (&self->is_damaged);
}

gpointer
fnl_store_allocate (FnlStore *self, gsize size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  gpointer memory = g_malloc0 (size);

  g_ptr_array_add (self->allocations, memory);

  return memory;
}
