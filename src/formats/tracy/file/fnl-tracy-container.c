#include "config.h"

#include "fnl-tracy-container.h"

#include <lz4.h>
#include <zstd.h>

#include "fnl-parallel.h"
#include "io/fnl-carry.h"
#include "tracy/fnl-tracy-bytes.h"

#define MAGIC_LZ4 "tlZ\x04"
#define MAGIC_ZSTD "tZst"
#define MAGIC_STREAMS "tr\xfdP"
#define MAGIC_SIZE 4

#define CONTENT_SIZE 65536
#define MAX_RECORD_SIZE (2 * CONTENT_SIZE)
#define BATCH_LENGTH 16

typedef struct
{
  ZSTD_DStream *zstd;
  guint8 *dictionary; /* for LZ4: the stream's last output */
  int dictionary_size;
} Stream;

typedef struct
{
  const guint8 *data;
  gsize size;
  gssize content_size; /* negative if the record is damaged */
} Record;

typedef struct
{
  Record records[BATCH_LENGTH];
  guint length;
  guint8 *content; /* CONTENT_SIZE for each record */
} Batch;

struct _FnlTracyContainer
{
  FnlTracyContentFunc func;
  gpointer user_data;
  FnlCarry carry;

  gboolean is_zstd;
  Stream *streams; /* NULL until the header is read */
  guint n_streams;
  guint64 n_records; /* how many records came before the batch `next` */

  /* One batch is passed on while the next is decompressed. */
  Batch ready;
  Batch next;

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

/* A stream is one frame that never ends, flushed after each record. */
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

static void
pass_on (FnlTracyContainer *self)
{
  Batch *batch = &self->ready;

  for (guint i = 0; i < batch->length && !self->is_unwanted; i++)
    self->is_unwanted = !self->func (batch->content + (gsize) i * CONTENT_SIZE,
                                     batch->records[i].content_size, self->user_data);
  batch->length = 0;
}

/* Job 0 passes the ready batch to the callback. Each other job decompresses one stream's part of
 * the next batch. */
static void
run_job (gsize job, guint worker, gpointer data)
{
  FnlTracyContainer *self = data;
  Stream *stream;

  if (job == 0)
    {
      pass_on (self);
      return;
    }

  stream = &self->streams[(self->n_records + job - 1) % self->n_streams];
  for (gsize i = job - 1; i < self->next.length; i += self->n_streams)
    {
      Record *record = &self->next.records[i];

      record->content_size = (self->is_zstd ? decompress_zstd : decompress_lz4) (
          stream, record, self->next.content + i * CONTENT_SIZE);
      if (record->content_size < 0)
        return;
    }
}

/* @start is the input at the carry's offset. */
static void
run_batch (FnlTracyContainer *self, const guint8 *start)
{
  Batch done;

  if (self->next.content == NULL)
    self->next.content = g_malloc ((gsize) BATCH_LENGTH * CONTENT_SIZE);
  fnl_parallel_for (1 + MIN (self->n_streams, self->next.length), run_job, self);
  self->n_records += self->next.length;

  done = self->next;
  self->next = self->ready;
  for (guint i = 0; i < done.length; i++)
    if (done.records[i].content_size < 0)
      {
        self->is_damaged = TRUE;
        self->damage_offset = self->carry.offset + (done.records[i].data - 4 - start);
        done.length = i;
      }
  self->ready = done;
}

/* Returns the header's size, or 0 if it is not all there. */
static gsize
read_header (FnlTracyContainer *self, const guint8 *data, gsize size)
{
  gboolean has_streams = size >= MAGIC_SIZE && memcmp (data, MAGIC_STREAMS, MAGIC_SIZE) == 0;

  if (size < MAGIC_SIZE + (has_streams ? 2 : 0))
    return 0;

  self->is_zstd = has_streams ? data[4] == 1 : memcmp (data, MAGIC_ZSTD, MAGIC_SIZE) == 0;
  self->n_streams = has_streams ? data[5] : 1;
  self->streams = g_new0 (Stream, MAX (self->n_streams, 1));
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
      gsize record_size = fnl_tracy_peek (data + done, 4);

      is_oversized = record_size > MAX_RECORD_SIZE;
      if (is_oversized || record_size > size - done - 4)
        break;

      self->next.records[self->next.length++] = (Record){ data + done + 4, record_size, -1 };
      done += 4 + record_size;
      if (self->next.length == BATCH_LENGTH)
        run_batch (self, data);
    }

  if (self->next.length > 0)
    run_batch (self, data);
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
  fnl_carry_init (&self->carry, consume, self);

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
  g_free (self->streams);
  g_free (self->ready.content);
  g_free (self->next.content);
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
  pass_on (self);
}

FnlTracyContainerState
fnl_tracy_container_get_state (const FnlTracyContainer *self, guint64 *offset)
{
  *offset = self->is_damaged ? self->damage_offset : self->carry.offset;

  return self->is_damaged               ? FNL_TRACY_CONTAINER_DAMAGED
         : self->carry.pending->len > 0 ? FNL_TRACY_CONTAINER_CUT
                                        : FNL_TRACY_CONTAINER_WHOLE;
}
