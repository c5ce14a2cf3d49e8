#include "config.h"

#include "fnl-tracy-container.h"

#include <lz4.h>
#include <pthread.h>
#include <zstd.h>

#include "fnl-huge-pages.h"
#include "fnl-parallel.h"
#include "io/fnl-carry.h"
#include "tracy/fnl-tracy-bytes.h"

#define MAGIC_LZ4 "tlZ\x04"
#define MAGIC_ZSTD "tZst"
#define MAGIC_STREAMS "tr\xfdP"
#define MAGIC_SIZE 4

#define CONTENT_SIZE 65536
#define MAX_RECORD_SIZE (2 * CONTENT_SIZE)

/* The most compressed records that are located before they are decompressed as one batch. */
#define BATCH_LENGTH 1024

/* How many decompressed records may wait for the content callback, each in a slot of a ring buffer.
 * A zstd stream copies from its last megabytes of output, and taking the streams in turn would push
 * those out of the CPU's cache. So the records are split into groups that fill half of the slots,
 * and within a group one stream is finished before the next. */
#define N_SLOTS 16
#define N_SLOTS_FOR_ZSTD_STREAMS 512

typedef struct
{
  ZSTD_DStream *zstd;
  guint8 *dictionary; /* for LZ4: the stream's last decompressed record */
  int dictionary_size;
  guint64 next; /* the file-wide index of this stream's next record */
  gboolean is_busy;
} Stream;

typedef struct
{
  const guint8 *data;
  gsize size;
  guint64 offset; /* the record's position in the file */
} Record;

typedef struct
{
  guint8 *content; /* a buffer from `free_buffers`; NULL unless a record waits for the callback */
  gsize size;
} Slot;

struct _FnlTracyContainer
{
  FnlTracyContentFunc func;
  gpointer user_data;
  FnlCarry carry;

  gboolean is_zstd;
  Stream *streams; /* NULL until the header is read */
  guint n_streams;
  guint n_slots;
  guint8 *content; /* the decompressed data: CONTENT_SIZE bytes for each slot */

  guint64 batch_start; /* the file-wide index of the current batch's first record */
  guint group_length;

  /* While a batch is decompressed, the mutex guards the members below, and each stream's `next` and
   * `is_busy`. It is not a GMutex, since ThreadSanitizer cannot see those. */
  pthread_mutex_t mutex;
  pthread_cond_t changed;

  /* `records` and `slots` are ring buffers, indexed by a record's file-wide index. */
  Record records[BATCH_LENGTH];
  Slot slots[N_SLOTS_FOR_ZSTD_STREAMS];
  /* Records located so far; cut back at damage, or when the content callback returns FALSE. */
  guint64 n_found;
  guint64 n_passed; /* records passed to the content callback so far */

  /* A stack, so that the buffer used next is the one most likely to be in the CPU's cache, and
   * buffers that are never needed are never touched. */
  guint8 *free_buffers[N_SLOTS_FOR_ZSTD_STREAMS];
  guint n_free_buffers;

  gboolean is_unwanted;
  gboolean is_damaged;
  guint64 damage_offset;
};

FnlSniffResult
fnl_tracy_container_sniff (const guint8 *data, gsize size)
{
  FnlSniffResult streams = fnl_sniff_prefix (data, size, MAGIC_STREAMS);

  return MAX (streams, MAX (fnl_sniff_prefix (data, size, MAGIC_LZ4),
                            fnl_sniff_prefix (data, size, MAGIC_ZSTD)));
}

static gssize
decompress_lz4 (Stream *stream, const Record *record, guint8 *content)
{
  int size = LZ4_decompress_safe_usingDict (
      (const char *) record->data, (char *) content, (int) record->size, CONTENT_SIZE,
      (const char *) stream->dictionary, stream->dictionary_size);

  if (size <= 0)
    return size;

  stream->dictionary = memcpy (g_realloc (stream->dictionary, size), content, size);
  return stream->dictionary_size = size;
}

/* A zstd stream is one frame that never ends, and is flushed after each record. */
static gssize
decompress_zstd (Stream *stream, const Record *record, guint8 *content)
{
  ZSTD_inBuffer input = { record->data, record->size, 0 };
  ZSTD_outBuffer output = { content, CONTENT_SIZE, 0 };

  if (stream->zstd == NULL && (stream->zstd = ZSTD_createDStream ()) == NULL)
    return -1;

  while (input.pos < input.size)
    {
      gsize before = input.pos + output.pos;

      if (ZSTD_isError (ZSTD_decompressStream (stream->zstd, &output, &input))
          || input.pos + output.pos == before)
        return -1;
    }

  return (gssize) output.pos;
}

/* Chooses a stream for thread @job to decompress: an idle one whose next record fits the output
 * ring, or NULL. Earlier groups of `group_length` records go first. Job 0 searches backwards and
 * the others forwards, so that a stream tends to stay on the core that has its output cached. */
static Stream *
choose_stream (FnlTracyContainer *self, gsize job)
{
  guint64 limit = MIN (self->n_found, self->n_passed + self->n_slots);
  Stream *chosen = NULL;

  for (guint i = 0; i < self->n_streams; i++)
    {
      Stream *stream = &self->streams[job == 0 ? self->n_streams - 1 - i : i];

      if (!stream->is_busy && stream->next < limit)
        {
          chosen = stream;
          limit = stream->next - (stream->next - self->batch_start) % self->group_length;
        }
    }

  return chosen;
}

static gboolean
has_unstarted_records (const FnlTracyContainer *self)
{
  for (guint i = 0; i < self->n_streams; i++)
    if (self->streams[i].next < self->n_found)
      return TRUE;

  return FALSE;
}

/* pass_on_next() and decompress_next() are called with the mutex held, and release it while they
 * work. Each returns FALSE if it has nothing to do for now. */

static gboolean
pass_on_next (FnlTracyContainer *self)
{
  Slot *slot = &self->slots[self->n_passed % self->n_slots];
  gboolean wants_more;

  if (self->n_passed >= self->n_found || slot->content == NULL)
    return FALSE;

  pthread_mutex_unlock (&self->mutex);
  wants_more = self->func (slot->content, slot->size, self->user_data);
  pthread_mutex_lock (&self->mutex);

  self->free_buffers[self->n_free_buffers++] = g_steal_pointer (&slot->content);
  self->n_passed++;
  self->is_unwanted = !wants_more;
  if (self->is_unwanted)
    self->n_found = self->n_passed;

  /* Waking threads is costly, so do it only after each eighth of the slots is freed. */
  if (self->is_unwanted || self->n_passed % (self->n_slots / 8) == 0)
    pthread_cond_broadcast (&self->changed);
  return TRUE;
}

static gboolean
decompress_next (FnlTracyContainer *self, gsize job)
{
  Stream *stream = choose_stream (self, job);
  const Record *record;
  guint64 number;
  gssize size;
  guint8 *content;

  if (stream == NULL)
    return FALSE;

  number = stream->next;
  record = &self->records[number % BATCH_LENGTH];
  content = self->free_buffers[--self->n_free_buffers];
  stream->next += self->n_streams;
  stream->is_busy = TRUE;

  pthread_mutex_unlock (&self->mutex);
  size = (self->is_zstd ? decompress_zstd : decompress_lz4) (stream, record, content);
  pthread_mutex_lock (&self->mutex);

  stream->is_busy = FALSE;
  if (size >= 0)
    self->slots[number % self->n_slots] = (Slot){ content, size };
  else if (number < self->n_found)
    {
      self->n_found = number;
      self->is_damaged = TRUE;
      self->damage_offset = record->offset;
    }

  pthread_cond_broadcast (&self->changed);
  return TRUE;
}

/* Job 0 passes records to the content callback, and decompresses whenever it would have to wait, so
 * it needs no other job to make progress. The other jobs only decompress. */
static void
run_job (gsize job, guint worker, gpointer data)
{
  FnlTracyContainer *self = data;

  pthread_mutex_lock (&self->mutex);
  while (has_unstarted_records (self))
    if (!(job == 0 && pass_on_next (self)) && !decompress_next (self, job))
      pthread_cond_wait (&self->changed, &self->mutex);
  pthread_mutex_unlock (&self->mutex);
}

/* Decompresses all located records now, since they point into the caller's input. The last ones
 * stay in the output ring, so that the content callback has work when the next batch starts. */
static void
run_batch (FnlTracyContainer *self)
{
  guint length = self->n_found - self->batch_start;
  guint n_groups;

  if (self->n_found <= self->batch_start)
    return;

  n_groups = 1 + (length - 1) / (self->n_slots / 2);
  self->group_length = 1 + (length - 1) / n_groups;
  fnl_parallel_for (1 + MIN (self->n_streams, length), run_job, self);
  self->batch_start = self->n_found;
}

/* Returns the size of the file's header, or 0 if it is incomplete. */
static gsize
read_header (FnlTracyContainer *self, const guint8 *data, gsize size)
{
  gboolean has_streams = size >= MAGIC_SIZE && memcmp (data, MAGIC_STREAMS, MAGIC_SIZE) == 0;

  if (size < MAGIC_SIZE + (has_streams ? 2 : 0))
    return 0;

  self->is_zstd = has_streams ? data[4] == 1 : memcmp (data, MAGIC_ZSTD, MAGIC_SIZE) == 0;
  self->n_streams = has_streams ? data[5] : 1;
  self->streams = g_new0 (Stream, MAX (self->n_streams, 1));
  for (guint i = 0; i < self->n_streams; i++)
    self->streams[i].next = i;
  if (self->is_zstd && self->n_streams > 1)
    self->n_slots = N_SLOTS_FOR_ZSTD_STREAMS;
  self->content = fnl_alloc_on_huge_pages ((gsize) self->n_slots * CONTENT_SIZE);
  for (gsize i = self->n_slots; i-- > 0;)
    self->free_buffers[self->n_free_buffers++] = self->content + i * CONTENT_SIZE;
  self->is_damaged = has_streams && (data[4] > 1 || data[5] == 0);
  self->damage_offset = MAGIC_SIZE;

  return MAGIC_SIZE + (has_streams ? 2 : 0);
}

static gsize
consume (const guint8 *data, gsize size, gpointer user_data)
{
  FnlTracyContainer *self = user_data;
  gsize done = self->streams == NULL ? read_header (self, data, size) : 0;
  gboolean is_oversized = FALSE;

  while (self->streams != NULL && !self->is_damaged && !self->is_unwanted && size - done >= 4)
    {
      gsize record_size = fnl_read_le (data + done, 4);

      is_oversized = record_size > MAX_RECORD_SIZE;
      if (is_oversized || record_size > size - done - 4)
        break;

      self->records[self->n_found++ % BATCH_LENGTH] =
          (Record){ data + done + 4, record_size, self->carry.offset + done };
      done += 4 + record_size;
      if (self->n_found - self->batch_start == BATCH_LENGTH)
        run_batch (self);
    }

  run_batch (self);
  if (is_oversized && !self->is_damaged)
    {
      self->is_damaged = TRUE;
      self->damage_offset = self->carry.offset + done;
    }

  return self->is_damaged || self->is_unwanted ? size : done;
}

FnlTracyContainer *
fnl_tracy_container_new (FnlTracyContentFunc func, gpointer user_data)
{
  FnlTracyContainer *self;

  g_return_val_if_fail (func != NULL, NULL);

  self = g_new0 (FnlTracyContainer, 1);
  self->func = func;
  self->user_data = user_data;
  self->n_slots = N_SLOTS;
  fnl_carry_init (&self->carry, consume, self);
  pthread_mutex_init (&self->mutex, NULL);
  pthread_cond_init (&self->changed, NULL);

  return self;
}

void
fnl_tracy_container_free (FnlTracyContainer *self)
{
  for (guint i = 0; i < self->n_streams; i++)
    {
      ZSTD_freeDStream (self->streams[i].zstd);
      g_free (self->streams[i].dictionary);
    }

  fnl_carry_clear (&self->carry);
  g_aligned_free (self->content);
  g_free (self->streams);
  pthread_mutex_destroy (&self->mutex);
  pthread_cond_destroy (&self->changed);
  g_free (self);
}

void
fnl_tracy_container_feed (FnlTracyContainer *self, const guint8 *data, gsize size)
{
  fnl_carry_feed (&self->carry, data, size);
}

void
fnl_tracy_container_flush (FnlTracyContainer *self)
{
  fnl_carry_flush (&self->carry);

  pthread_mutex_lock (&self->mutex);
  while (pass_on_next (self))
    continue;
  pthread_mutex_unlock (&self->mutex);
}

FnlTracyContainerState
fnl_tracy_container_get_state (const FnlTracyContainer *self, guint64 *offset)
{
  *offset = self->is_damaged ? self->damage_offset : self->carry.offset;

  return self->is_damaged               ? FNL_TRACY_CONTAINER_DAMAGED
         : self->carry.pending->len > 0 ? FNL_TRACY_CONTAINER_CUT
                                        : FNL_TRACY_CONTAINER_WHOLE;
}
