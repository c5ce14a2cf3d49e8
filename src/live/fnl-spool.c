#include "config.h"

#include "fnl-spool.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "export/fnl-export.h"
#include "fnl-basics.h"
#include "fnl-decoder.h"
#include "fnl-output.h"
#include "fnl-text.h"
#include "fnl/fnl-native.h"

#define TITLE_FILE "title"
#define SAVED_FILE "saved"
#define SIDE_FILE "side.fnl"
#define CHECKPOINT_EXTENSION "all.fnl"
#define COPY_SIZE (1 << 20)

typedef struct
{
  char *path;
  guint64 size;
  gint64 time; /* the trace time at which the segment ends; G_MAXINT64 until known */
} Segment;

struct _FnlSpool
{
  char *folder;
  int lock_fd;
  char *title;
  GDateTime *date;
  int fd;      /* the open file of the last segment, or -1 */
  int side_fd; /* the open SIDE_FILE, or -1 */
  guint n_started;

  GMutex mutex;          /* guards the members after it */
  const char *extension; /* the stream's file extension; static or interned */
  gboolean has_side;
  GArray *segments;
  guint64 size;
};

static char *
dup_root (void)
{
  return g_build_filename (g_get_user_state_dir (), "fenceline", "spool", NULL);
}

static gboolean
fail (const char *path, GError **error)
{
  int cause = errno;
  g_autofree char *name = g_filename_display_name (path);

  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (cause),
               _ ("Cannot keep the recording in %s: %s"), name, g_strerror (cause));
  return FALSE;
}

static void
segment_clear (gpointer data)
{
  g_free (((Segment *) data)->path);
}

/* Locks @folder as a spool. Returns NULL if it is locked already, or cannot be opened. */
static FnlSpool *
lock_folder (const char *folder)
{
  int fd = g_open (folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC, 0);
  FnlSpool *self;

  if (fd < 0)
    return NULL;
  if (flock (fd, LOCK_EX | LOCK_NB) != 0)
    {
      close (fd);
      return NULL;
    }

  self = g_new (FnlSpool, 1);
  *self = (FnlSpool){ .folder = g_strdup (folder),
                      .lock_fd = fd,
                      .fd = -1,
                      .side_fd = -1,
                      .segments = g_array_new (FALSE, FALSE, sizeof (Segment)) };
  g_array_set_clear_func (self->segments, segment_clear);
  g_mutex_init (&self->mutex);
  return self;
}

FnlSpool *
fnl_spool_new (const char *title, const char *extension, GError **error)
{
  g_autofree char *root = dup_root ();
  g_autofree char *folder = g_build_filename (root, "XXXXXX", NULL);
  g_autofree char *title_path = NULL;
  FnlSpool *self;

  if (g_mkdir_with_parents (root, 0700) != 0 || g_mkdtemp (folder) == NULL
      || (self = lock_folder (folder)) == NULL)
    {
      fail (root, error);
      return NULL;
    }

  self->title = g_strdup (title);
  self->date = g_date_time_new_now_local ();
  self->extension = extension != NULL ? extension : "fnl";

  /* The title file is written last: other processes ignore a folder without one, and so cannot
   * mistake this one for abandoned before it is locked. */
  title_path = g_build_filename (folder, TITLE_FILE, NULL);
  g_file_set_contents_full (title_path, title, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
  return self;
}

static int
compare_segments (gconstpointer a, gconstpointer b)
{
  return strcmp (((const Segment *) a)->path, ((const Segment *) b)->path);
}

/* Lists the segment files of an abandoned spool. A crash in fnl_spool_replace() can leave old
 * segments beside the checkpoint; they are ignored, since the checkpoint has all the data. */
static void
find_segments (FnlSpool *self)
{
  g_autoptr (GDir) folder = g_dir_open (self->folder, 0, NULL);
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    {
      g_autofree char *path = g_build_filename (self->folder, name, NULL);
      GStatBuf status;

      self->has_side |= g_str_equal (name, SIDE_FILE);
      if (g_ascii_isdigit (*name) && strchr (name, '.') != NULL && g_stat (path, &status) == 0
          && S_ISREG (status.st_mode))
        g_array_append_vals (self->segments, &(Segment){ g_steal_pointer (&path), status.st_size },
                             1);
    }
  g_array_sort (self->segments, compare_segments);

  for (guint i = self->segments->len; i-- > 0;)
    {
      const Segment *segment = &g_array_index (self->segments, Segment, i);

      self->size += segment->size;
      self->extension = g_intern_string (strrchr (segment->path, '.') + 1);
      if (g_str_has_suffix (segment->path, "." CHECKPOINT_EXTENSION))
        {
          self->has_side = FALSE;
          g_array_remove_range (self->segments, 0, i);
          break;
        }
    }
}

static FnlSpool *
open_abandoned (const char *folder)
{
  g_autofree char *title_path = g_build_filename (folder, TITLE_FILE, NULL);
  g_autofree char *title = NULL;
  g_autoptr (FnlSpool) self = NULL;
  GStatBuf status;

  if (g_stat (title_path, &status) != 0 || (self = lock_folder (folder)) == NULL
      || !g_file_get_contents (title_path, &title, NULL, NULL))
    return NULL;

  self->title = fnl_text_dup_printable (title);
  if ((self->date = g_date_time_new_from_unix_local (status.st_mtime)) == NULL)
    self->date = g_date_time_new_now_local ();

  find_segments (self);
  if (self->size > 0 && faccessat (self->lock_fd, SAVED_FILE, F_OK, 0) != 0)
    return g_steal_pointer (&self);

  fnl_spool_discard (self);
  return NULL;
}

static int
compare_dates (gconstpointer a, gconstpointer b)
{
  return g_date_time_compare ((*(FnlSpool *const *) a)->date, (*(FnlSpool *const *) b)->date);
}

GPtrArray *
fnl_spool_list_abandoned (void)
{
  GPtrArray *spools = g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_spool_free);
  g_autofree char *root = dup_root ();
  g_autoptr (GDir) folder = g_dir_open (root, 0, NULL);
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    {
      g_autofree char *path = g_build_filename (root, name, NULL);
      FnlSpool *spool = open_abandoned (path);

      if (spool != NULL)
        g_ptr_array_add (spools, spool);
    }

  g_ptr_array_sort (spools, compare_dates);
  return spools;
}

static void
close_file (int *fd)
{
  if (*fd >= 0)
    close (*fd);
  *fd = -1;
}

void
fnl_spool_free (FnlSpool *self)
{
  close_file (&self->fd);
  close_file (&self->side_fd);
  close (self->lock_fd);
  g_clear_pointer (&self->date, g_date_time_unref);
  g_array_unref (self->segments);
  g_mutex_clear (&self->mutex);
  g_free (self->folder);
  g_free (self->title);
  g_free (self);
}

/* A failure is ignored: at worst the user is offered to recover what is already saved. */
void
fnl_spool_mark_saved (FnlSpool *self)
{
  int fd = openat (self->lock_fd, SAVED_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

  if (fd >= 0)
    close (fd);
}

void
fnl_spool_discard (FnlSpool *self)
{
  g_autoptr (GDir) folder = g_dir_open (self->folder, 0, NULL);
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    unlinkat (self->lock_fd, name, 0);
  g_rmdir (self->folder);
}

char *
fnl_spool_dup_notes_path (const FnlSpool *self)
{
  return g_build_filename (self->folder, "recording", NULL);
}

const char *
fnl_spool_get_title (const FnlSpool *self)
{
  return self->title;
}

const char *
fnl_spool_get_extension (FnlSpool *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  return self->has_side ? "fnl" : self->extension;
}

GDateTime *
fnl_spool_get_date (const FnlSpool *self)
{
  return self->date;
}

guint64
fnl_spool_get_size (FnlSpool *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  return self->size;
}

static char *
dup_next_path (FnlSpool *self, const char *extension)
{
  return g_strdup_printf ("%s/%010u.%s", self->folder, self->n_started++, extension);
}

static void
add_segment (FnlSpool *self, char *path, guint64 size)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  g_array_append_vals (self->segments, &(Segment){ path, size, G_MAXINT64 }, 1);
  self->size += size;
}

gboolean
fnl_spool_start_segment (FnlSpool *self, const GByteArray *prologue, GError **error)
{
  g_autofree char *path = dup_next_path (self, self->extension);

  close_file (&self->fd);
  if ((self->fd = g_open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) < 0)
    return fail (self->folder, error);

  add_segment (self, g_steal_pointer (&path), 0);
  return fnl_spool_append (self, prologue->data, prologue->len, error);
}

/* Returns how many bytes were written. If that is not all, errno has the cause. */
static gsize
write_all (int fd, const guint8 *data, gsize size)
{
  gsize done = 0;

  for (gssize n = 0; done < size && (n >= 0 || errno == EINTR); done += MAX (n, 0))
    n = write (fd, data + done, size - done);

  return done;
}

gboolean
fnl_spool_append (FnlSpool *self, const guint8 *data, gsize size, GError **error)
{
  gsize done = write_all (self->fd, data, size);
  gboolean succeeded = done == size || fail (self->folder, error);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  /* The segment's size counts a partial write too, so that those bytes can be recovered. */
  g_array_index (self->segments, Segment, self->segments->len - 1).size += done;
  self->size += done;
  return succeeded;
}

gboolean
fnl_spool_append_side (FnlSpool *self, const GByteArray *bytes, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  if (self->side_fd < 0)
    self->side_fd =
        openat (self->lock_fd, SIDE_FILE, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  self->has_side = self->side_fd >= 0;

  return (self->has_side && write_all (self->side_fd, bytes->data, bytes->len) == bytes->len)
         || fail (self->folder, error);
}

void
fnl_spool_set_time (FnlSpool *self, gint64 time)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  g_array_index (self->segments, Segment, self->segments->len - 1).time = time;
}

void
fnl_spool_trim (FnlSpool *self, gint64 time, guint64 max_size)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  while (self->segments->len > 1)
    {
      const Segment *oldest = &g_array_index (self->segments, Segment, 0);

      if (oldest->time >= time && self->size <= max_size)
        break;

      g_unlink (oldest->path);
      self->size -= oldest->size;
      g_array_remove_index (self->segments, 0);
    }
}

gboolean
fnl_spool_replace (FnlSpool *self, const FnlSession *session, GError **error)
{
  g_autofree char *path = dup_next_path (self, CHECKPOINT_EXTENSION);
  GStatBuf status;

  if (!fnl_export (session, FNL_RANGE_ALL, FNL_EXPORT_FNL, path, NULL, error))
    return FALSE;
  if (g_stat (path, &status) != 0)
    return fail (path, error);

  close_file (&self->fd);
  add_segment (self, g_steal_pointer (&path), status.st_size);
  fnl_spool_trim (self, G_MAXINT64, 0);
  unlinkat (self->lock_fd, SIDE_FILE, 0);
  close_file (&self->side_fd);

  g_mutex_lock (&self->mutex);
  self->extension = "fnl";
  self->has_side = FALSE;
  g_mutex_unlock (&self->mutex);
  return TRUE;
}

typedef struct
{
  int fd;
  guint64 size;
} OpenSegment;

static void
open_segment_clear (gpointer data)
{
  close (((OpenSegment *) data)->fd);
}

/* Opens all segments before any is read, so that their data stays readable even if trimming deletes
 * the files meanwhile. */
static GArray *
open_segments (FnlSpool *self, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  g_autoptr (GArray) opened = g_array_new (FALSE, FALSE, sizeof (OpenSegment));

  g_array_set_clear_func (opened, open_segment_clear);
  FNL_ARRAY_FOREACH (const Segment, segment, self->segments)
    {
      OpenSegment file = { g_open (segment->path, O_RDONLY | O_CLOEXEC, 0), segment->size };

      if (file.fd < 0)
        {
          fail (segment->path, error);
          return NULL;
        }
      g_array_append_val (opened, file);
    }

  return g_steal_pointer (&opened);
}

typedef gboolean (*TakeFunc) (gpointer taker, const guint8 *data, gsize size, GError **error);

static gboolean
read_stream (FnlSpool *self,
             TakeFunc take,
             gpointer taker,
             GCancellable *cancellable,
             GError **error)
{
  g_autoptr (GArray) segments = open_segments (self, error);
  g_autofree guint8 *buffer = g_malloc (COPY_SIZE);

  for (guint i = 0; segments != NULL && i < segments->len; i++)
    {
      const OpenSegment *segment = &g_array_index (segments, OpenSegment, i);

      /* Skip the file header of each segment but the first. Only a .fnl stream has several
       * segments. */
      for (guint64 at = i > 0 ? FNL_WIRE_HEADER_SIZE : 0; at < segment->size;)
        {
          gssize n;

          errno = EIO;
          if ((n = pread (segment->fd, buffer, MIN (COPY_SIZE, segment->size - at), at)) <= 0)
            return fail (self->folder, error);
          if (g_cancellable_set_error_if_cancelled (cancellable, error)
              || !take (taker, buffer, n, error))
            return FALSE;
          at += n;
        }
    }

  return segments != NULL;
}

/* If the write fails, fnl_output_commit() is called only to set @error to the cause. */
static gboolean
write_bytes (gpointer output, const guint8 *data, gsize size, GError **error)
{
  return fnl_output_write (output, data, size) || fnl_output_commit (output, error);
}

gboolean
fnl_spool_copy (FnlSpool *self,
                const char *path,
                const GByteArray *trailer,
                GCancellable *cancellable,
                GError **error)
{
  g_autoptr (FnlOutput) output = fnl_output_new (path, error);

  return output != NULL && read_stream (self, write_bytes, output, cancellable, error)
         && (trailer == NULL || write_bytes (output, trailer->data, trailer->len, error))
         && fnl_output_commit (output, error);
}

static gboolean
decode_bytes (gpointer decoder, const guint8 *data, gsize size, GError **error)
{
  return fnl_decoder_feed (decoder, data, size, error);
}

/* Returns the path of the side file, or NULL if there is none. */
static char *
dup_side_path (FnlSpool *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  return self->has_side ? g_build_filename (self->folder, SIDE_FILE, NULL) : NULL;
}

static gboolean
read_side (const char *path, FnlBuilder *builder, GError **error)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, error);
  gpointer reader;
  gboolean succeeded;

  /* The side file is empty if the viewer crashed before its first write. */
  if (file == NULL || g_mapped_file_get_length (file) < FNL_WIRE_HEADER_SIZE)
    return file != NULL;

  reader = fnl_native_format.create (builder, &(FnlReadOptions){ 0 });
  succeeded = fnl_native_format.feed (reader, (const guint8 *) g_mapped_file_get_contents (file),
                                      g_mapped_file_get_length (file), error)
              && fnl_native_format.finish (reader, error);
  fnl_native_format.destroy (reader);
  return succeeded;
}

FnlSession *
fnl_spool_load (FnlSpool *self, GError **error)
{
  g_autoptr (FnlDecoder) decoder = fnl_decoder_new (NULL);
  g_autofree char *side = dup_side_path (self);

  if (!read_stream (self, decode_bytes, decoder, NULL, error)
      || (side != NULL && !read_side (side, fnl_decoder_get_builder (decoder), error)))
    return NULL;

  return fnl_decoder_finish (decoder, error);
}

gboolean
fnl_spool_save (FnlSpool *self, const char *path, GCancellable *cancellable, GError **error)
{
  g_autofree char *side = dup_side_path (self);
  g_autoptr (FnlSession) session = NULL;

  if (side == NULL)
    return fnl_spool_copy (self, path, NULL, cancellable, error);

  return (session = fnl_spool_load (self, error)) != NULL
         && fnl_export (session, FNL_RANGE_ALL, FNL_EXPORT_FNL, path, cancellable, error);
}
