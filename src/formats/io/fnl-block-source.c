#include "config.h"

#include "fnl-block-source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fnl-inflater.h"
#include "fnl-race-notes.h"

/* N_BLOCKS small blocks fit the CPU's cache, so the data is still there when it is parsed. */
#define N_BLOCKS 3
#define SMALL_BLOCK_SIZE (1 << 20)
#define LARGE_BLOCK_SIZE (4 << 20)

#define COMPRESSED_READ_SIZE (256 << 10)

/* The timeout of blocking calls. After it, a thread checks for cancellation, and the reading thread
 * hands on a partly filled block. */
#define PATIENCE_MS 50

struct _FnlBlockSource
{
  int fd;
  guint64 file_size; /* 0 if unknown */
  GThread *thread;
  int should_stop;        /* atomic */
  int wants_large_blocks; /* atomic */

  FnlInputBlock blocks[N_BLOCKS];
  GAsyncQueue *empty_blocks;
  GAsyncQueue *full_blocks;
  FnlInputBlock *lent; /* the block that the consumer is parsing */

  /* Only the reading thread may touch these fields until it has handed on the last block. */
  FnlInputBlock *filling;
  gsize block_size; /* the size at which `filling` counts as full */
  guint64 n_read;
  GError *error;
};

static void
set_errno_error (GError **error)
{
  int code = errno;

  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
}

static gboolean
check_running (FnlBlockSource *self, GError **error)
{
  if (!g_atomic_int_get (&self->should_stop))
    return TRUE;

  errno = ECANCELED;
  set_errno_error (error);

  return FALSE;
}

static void
hand_on (FnlBlockSource *self, gboolean is_last)
{
  FnlInputBlock *block = self->filling;

  block->is_last = is_last;
  block->fraction = self->file_size > 0 ? MIN ((double) self->n_read / self->file_size, 1) : -1;
  fnl_note_sent (self);
  g_async_queue_push (self->full_blocks, block);

  if (!is_last)
    {
      self->filling = g_async_queue_pop (self->empty_blocks);
      fnl_note_received (self);
      self->filling->size = 0;
      if (g_atomic_int_get (&self->wants_large_blocks))
        self->block_size = LARGE_BLOCK_SIZE;
    }
}

/* Like read(), but also returns -1, without an error, when a pipe has nothing for now. */
static gssize
read_some (FnlBlockSource *self, guint8 *buffer, gsize size, GError **error)
{
  GPollFD poll_fd = { .fd = self->fd, .events = G_IO_IN };
  gssize n_read;

  if (!check_running (self, error) || g_poll (&poll_fd, 1, PATIENCE_MS) <= 0)
    return -1;

  n_read = read (self->fd, buffer, size);

  if (n_read >= 0)
    self->n_read += n_read;
  else if (errno != EINTR && errno != EAGAIN)
    set_errno_error (error);

  return n_read;
}

static gboolean
take_inflated (const guint8 *data, gsize size, gpointer user_data, GError **error)
{
  FnlBlockSource *self = user_data;

  if (size > self->block_size - self->filling->size)
    hand_on (self, FALSE);

  memcpy (self->filling->data + self->filling->size, data, size);
  self->filling->size += size;

  return check_running (self, error);
}

static void
read_compressed (FnlBlockSource *self, FnlCompression compression)
{
  g_autoptr (FnlInflater) inflater = fnl_inflater_new (compression, take_inflated, self);
  g_autofree guint8 *buffer = g_malloc (COMPRESSED_READ_SIZE);
  gssize size = (gssize) self->filling->size;

  memcpy (buffer, self->filling->data, size);
  self->filling->size = 0;

  while (size != 0 && self->error == NULL)
    {
      if (size > 0 && !fnl_inflater_feed (inflater, buffer, size, &self->error))
        break;

      if (size < 0)
        hand_on (self, FALSE);

      size = read_some (self, buffer, COMPRESSED_READ_SIZE, &self->error);
    }

  self->filling->damage = fnl_inflater_dup_damage (inflater);
}

/* Reads once into `self->filling`, which may grow to @limit bytes. Returns as read_some() does. */
static gssize
fill (FnlBlockSource *self, gsize limit)
{
  FnlInputBlock *block = self->filling;
  gssize size = read_some (self, block->data + block->size, limit - block->size, &self->error);

  block->size += MAX (size, 0);

  return size;
}

static void
read_plain (FnlBlockSource *self)
{
  gssize size;

  while ((size = fill (self, self->block_size)) != 0 && self->error == NULL)
    if (self->filling->size == self->block_size || size < 0)
      hand_on (self, FALSE);
}

static gpointer
run_thread (gpointer data)
{
  FnlBlockSource *self = data;
  FnlSniffResult result = FNL_SNIFF_NEED_MORE;
  FnlCompression compression = FNL_COMPRESSION_GZIP;

  while (result == FNL_SNIFF_NEED_MORE && self->error == NULL
         && fill (self, COMPRESSED_READ_SIZE) != 0)
    result = fnl_inflater_sniff (self->filling->data, self->filling->size, &compression);

  if (result == FNL_SNIFF_YES)
    read_compressed (self, compression);
  else if (result == FNL_SNIFF_NO)
    read_plain (self);

  hand_on (self, TRUE);

  return NULL;
}

static int
open_input (const char *path)
{
  if (g_str_equal (path, "-"))
    return fcntl (STDIN_FILENO, F_DUPFD_CLOEXEC, 0);

  /* Without O_NONBLOCK, opening a named pipe waits for a writer, and cannot be cancelled. */
  return open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

FnlBlockSource *
fnl_block_source_new (const char *path, GError **error)
{
  g_autoptr (FnlBlockSource) self = NULL;
  int fd = open_input (path);
  struct stat info;

  if (fd < 0)
    {
      set_errno_error (error);
      return NULL;
    }

  self = g_new0 (FnlBlockSource, 1);
  self->fd = fd;
  self->block_size = SMALL_BLOCK_SIZE;
  self->file_size = fstat (fd, &info) == 0 && S_ISREG (info.st_mode) ? info.st_size : 0;
  self->empty_blocks = g_async_queue_new ();
  self->full_blocks = g_async_queue_new ();

  for (guint i = 0; i < N_BLOCKS; i++)
    {
      self->blocks[i].data = g_malloc (LARGE_BLOCK_SIZE);
      g_async_queue_push (self->empty_blocks, &self->blocks[i]);
    }

  self->filling = g_async_queue_pop (self->empty_blocks);
  self->thread = g_thread_try_new ("fnl-read", run_thread, self, error);

  return self->thread != NULL ? g_steal_pointer (&self) : NULL;
}

void
fnl_block_source_enlarge_blocks (FnlBlockSource *self)
{
  g_atomic_int_set (&self->wants_large_blocks, TRUE);
}

/* Returns the consumer's block to the reading thread, and waits up to PATIENCE_MS for the next. */
static void
exchange_block (FnlBlockSource *self)
{
  fnl_note_sent (self);
  if (self->lent != NULL)
    g_async_queue_push (self->empty_blocks, self->lent);

  self->lent = g_async_queue_timeout_pop (self->full_blocks, PATIENCE_MS * G_TIME_SPAN_MILLISECOND);
  fnl_note_received (self);
}

void
fnl_block_source_free (FnlBlockSource *self)
{
  if (self->thread != NULL)
    {
      g_atomic_int_set (&self->should_stop, TRUE);

      while (self->lent == NULL || !self->lent->is_last)
        exchange_block (self);

      g_thread_join (self->thread);
    }

  for (guint i = 0; i < N_BLOCKS; i++)
    {
      g_free (self->blocks[i].data);
      g_free (self->blocks[i].damage);
    }

  g_async_queue_unref (self->empty_blocks);
  g_async_queue_unref (self->full_blocks);
  g_clear_error (&self->error);
  close (self->fd);
  g_free (self);
}

const FnlInputBlock *
fnl_block_source_next (FnlBlockSource *self, GCancellable *cancellable, GError **error)
{
  do
    {
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return NULL;

      exchange_block (self);
    }
  while (self->lent == NULL);

  if (self->lent->is_last && self->error != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&self->error));
      return NULL;
    }

  return self->lent;
}
