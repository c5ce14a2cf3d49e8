/* Decompresses a stream of gzip, zlib or zstd. The output up to a cut or damage is kept. */

#pragma once

#include "fnl-reader.h"

/* The output may be FNL_MAX_EXPANSION times as large as the input, plus FNL_EXPANSION_ALLOWANCE
 * bytes. This stops decompression bombs. */
#define FNL_MAX_EXPANSION 1000
#define FNL_EXPANSION_ALLOWANCE (64 << 20)

typedef enum
{
  FNL_COMPRESSION_GZIP,
  FNL_COMPRESSION_ZLIB, /* has no magic number, and is never sniffed */
  FNL_COMPRESSION_ZSTD,
} FnlCompression;

typedef gboolean (*FnlSinkFunc) (const guint8 *data,
                                 gsize size,
                                 gpointer user_data,
                                 GError **error);

typedef struct _FnlInflater FnlInflater;

FnlSniffResult fnl_inflater_sniff (const guint8 *data, gsize size, FnlCompression *compression);

FnlInflater *fnl_inflater_new (FnlCompression compression, FnlSinkFunc sink, gpointer user_data);
void fnl_inflater_free (FnlInflater *self);

/* Fails if the sink callback does, or if the output outgrows FNL_MAX_EXPANSION. Damage is no
 * failure: the input after it is ignored. */
gboolean fnl_inflater_feed (FnlInflater *self, const guint8 *data, gsize size, GError **error);

/* After the last input: a phrase (see fnl-phrase.h) that says what is wrong with the stream and
 * where, or NULL if it is whole. */
char *fnl_inflater_dup_damage (const FnlInflater *self);

/* Whether @n_written bytes from @n_read bytes of input exceed the limit against decompression
 * bombs. It is for readers that do their own counting. */
gboolean fnl_is_expansion_too_large (guint64 n_read, guint64 n_written);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlInflater, fnl_inflater_free)
