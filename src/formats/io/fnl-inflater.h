/* Undoes gzip, zlib or zstd as a stream. What came out before a cut or damage is kept. */

#pragma once

#include "fnl-reader.h"

G_BEGIN_DECLS

/* The output may be this many times as large as the input, plus the allowance. */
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

/* Fails when the sink does, or past the limit on expansion. Input after damage is ignored. */
gboolean fnl_inflater_feed (FnlInflater *self, const guint8 *data, gsize size, GError **error);

/* Once all was fed: a phrase that says what is wrong with the stream, and where. NULL when it is
 * whole. */
char *fnl_inflater_dup_damage (const FnlInflater *self);

/* The limit on expansion, for a format that has many streams. */
gboolean fnl_is_expansion_too_large (guint64 n_read, guint64 n_written);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlInflater, fnl_inflater_free)

G_END_DECLS
