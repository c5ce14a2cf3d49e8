#include "config.h"

#include "fnl-inflater.h"

#define ZLIB_CONST

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <zlib.h>
#include <zstd.h>

#include "fnl-error.h"
#include "fnl-phrase.h"

#define OUTPUT_SIZE (256 << 10)
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)

struct _FnlInflater
{
  FnlSinkFunc sink;
  gpointer user_data;
  ZSTD_DStream *zstd; /* NULL for gzip and zlib streams, which use `zlib` */
  z_stream zlib;
  guint64 n_read;
  guint64 n_written;
  gboolean is_between_members;
  const char *damage; /* the error message of zlib or zstd, or NULL */
  guint8 *output;
};

typedef struct
{
  gsize n_read;
  gsize n_written;
} InflateStep;

FnlSniffResult
fnl_inflater_sniff (const guint8 *data, gsize size, FnlCompression *compression)
{
  static const struct
  {
    const char *magic;
    FnlCompression compression;
  } signs[] = {
    { "\x1f\x8b\x08", FNL_COMPRESSION_GZIP },
    { "\x28\xb5\x2f\xfd", FNL_COMPRESSION_ZSTD },
    { "\x50\x2a\x4d\x18", FNL_COMPRESSION_ZSTD }, /* the skippable frame that pzstd starts with */
  };

  for (guint i = 0; i < G_N_ELEMENTS (signs); i++)
    {
      FnlSniffResult result = fnl_sniff_prefix (data, size, signs[i].magic);

      if (result != FNL_SNIFF_NO)
        {
          *compression = signs[i].compression;
          return result;
        }
    }

  return FNL_SNIFF_NO;
}

FnlInflater *
fnl_inflater_new (FnlCompression compression, FnlSinkFunc sink, gpointer user_data)
{
  FnlInflater *self = g_new0 (FnlInflater, 1);
  gboolean is_ready;

  self->sink = sink;
  self->user_data = user_data;
  self->output = g_malloc (OUTPUT_SIZE);

  if (compression == FNL_COMPRESSION_ZSTD)
    {
      self->zstd = ZSTD_createDStream ();
      is_ready = self->zstd != NULL;
    }
  else
    {
      int window_bits = compression == FNL_COMPRESSION_GZIP ? GZIP_WINDOW_BITS : MAX_WBITS;

      is_ready = inflateInit2 (&self->zlib, window_bits) == Z_OK;
    }

  if (!is_ready)
    self->damage = g_strerror (ENOMEM);

  return self;
}

void
fnl_inflater_free (FnlInflater *self)
{
  if (self->zstd != NULL)
    ZSTD_freeDStream (self->zstd);
  else
    inflateEnd (&self->zlib);

  g_free (self->output);
  g_free (self);
}

static InflateStep
step_zlib (FnlInflater *self, const guint8 *data, gsize size)
{
  z_stream *stream = &self->zlib;
  int status;

  /* Skip zeros after a gzip member: tapes and some servers pad files with them. */
  if (self->is_between_members && (size == 0 || *data == 0))
    return (InflateStep){ .n_read = MIN (size, 1) };

  stream->next_in = data;
  stream->avail_in = MIN (size, G_MAXINT);
  stream->next_out = self->output;
  stream->avail_out = OUTPUT_SIZE;
  status = inflate (stream, Z_NO_FLUSH);
  self->is_between_members = status == Z_STREAM_END;

  if (status == Z_STREAM_END)
    inflateReset (stream);
  else if (status != Z_OK && status != Z_BUF_ERROR)
    self->damage = stream->msg != NULL ? stream->msg : zError (status);

  return (InflateStep){ stream->next_in - data, OUTPUT_SIZE - stream->avail_out };
}

static InflateStep
step_zstd (FnlInflater *self, const guint8 *data, gsize size)
{
  ZSTD_inBuffer in = { data, size, 0 };
  ZSTD_outBuffer out = { self->output, OUTPUT_SIZE, 0 };
  gsize status = ZSTD_decompressStream (self->zstd, &out, &in);

  if (ZSTD_isError (status))
    self->damage = ZSTD_getErrorName (status);
  else if (in.pos > 0 || out.pos > 0)
    self->is_between_members = status == 0;

  return (InflateStep){ in.pos, out.pos };
}

gboolean
fnl_is_expansion_too_large (guint64 n_read, guint64 n_written)
{
  return n_written > FNL_EXPANSION_ALLOWANCE
         && (n_written - FNL_EXPANSION_ALLOWANCE) / FNL_MAX_EXPANSION > n_read;
}

gboolean
fnl_inflater_feed (FnlInflater *self, const guint8 *data, gsize size, GError **error)
{
  InflateStep step = { 0 };

  while (self->damage == NULL && (size > 0 || step.n_written == OUTPUT_SIZE))
    {
      step = self->zstd != NULL ? step_zstd (self, data, size) : step_zlib (self, data, size);
      data += step.n_read;
      size -= step.n_read;
      self->n_read += step.n_read;
      self->n_written += step.n_written;

      if (fnl_is_expansion_too_large (self->n_read, self->n_written))
        {
          g_set_error (
              error, FNL_ERROR, FNL_ERROR_LIMIT,
              _ ("The compressed data grows to more than %d times its size. If it is a real trace, unpack it first."),
              FNL_MAX_EXPANSION);
          return FALSE;
        }

      if (step.n_written > 0 && !self->sink (self->output, step.n_written, self->user_data, error))
        return FALSE;
    }

  return TRUE;
}

char *
fnl_inflater_dup_damage (const FnlInflater *self)
{
  char offset[FNL_NUMBER_TEXT_SIZE];

  fnl_phrase_count (self->n_read, offset);

  if (self->damage != NULL)
    return fnl_phrase_new (N_ ("The compressed data is damaged near byte %s (%s)."), offset,
                           self->damage);

  if (!self->is_between_members)
    return fnl_phrase_new (N_ ("The compressed data is cut short at byte %s."), offset);

  return NULL;
}
