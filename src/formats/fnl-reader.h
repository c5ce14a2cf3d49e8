/* The interface that each format implements. A reader takes bytes in chunks cut anywhere, from a
 * file or a socket, and calls a builder. */

#pragma once

#include <string.h>

#include "build/fnl-builder.h"
#include "fnl-read-options.h"

/* At most this many bytes from the start of an input are used to recognise its format. */
#define FNL_SNIFF_SIZE 65536

typedef enum
{
  FNL_SNIFF_NO,
  FNL_SNIFF_NEED_MORE, /* treated as FNL_SNIFF_NO at the end of the input */
  FNL_SNIFF_YES,
} FnlSniffResult;

typedef struct
{
  const char *id;    /* the name for scripts, such as "chrome-json" */
  const char *title; /* the name shown to the user; marked with N_() */

  /* The format's usual file name suffixes, without the dot, NULL-terminated. They are for file
   * dialogs only: a format is recognised by its content. */
  const char *suffixes[3];

  FnlSniffResult (*sniff) (const guint8 *data, gsize size);
  gpointer (*create) (FnlBuilder *builder, const FnlReadOptions *options);

  /* `feed` and `finish` fail only when nothing of the input is of use. Damage that can be survived,
   * such as a file that is cut off, becomes a problem of the session. The caller finishes the
   * builder. */
  gboolean (*feed) (gpointer reader, const guint8 *data, gsize size, GError **error);
  gboolean (*finish) (gpointer reader, GError **error);

  /* Called before a snapshot, to give the builder all that can be shown so far. May be NULL. */
  void (*flush) (gpointer reader);

  void (*destroy) (gpointer reader);

  /* Set for a binary format. A text format is fed valid UTF-8, without a byte order mark. */
  gboolean is_binary;

  /* Set if each `feed` starts threads and waits for them, so that larger chunks are faster. */
  gboolean wants_large_chunks;

  /* Called after `flush` by the flight recorder, before it frees unused ids. It marks the builder's
   * ids that the reader still refers to, and removes unused ones from the reader's tables. May be
   * NULL. */
  FnlForgetFunc forget;
} FnlFormat;

/* For a reader that stores its first error in @kept: propagates that to @error and returns FALSE,
 * or returns TRUE if there is none. */
static inline gboolean
fnl_reader_check (GError **kept, GError **error)
{
  if (*kept == NULL)
    return TRUE;

  g_propagate_error (error, g_steal_pointer (kept));

  return FALSE;
}

/* Whether @data starts with the text @prefix. */
static inline FnlSniffResult
fnl_sniff_prefix (const guint8 *data, gsize size, const char *prefix)
{
  gsize length = strlen (prefix);

  if (size > 0 && memcmp (data, prefix, MIN (size, length)) != 0)
    return FNL_SNIFF_NO;

  return size < length ? FNL_SNIFF_NEED_MORE : FNL_SNIFF_YES;
}

/* Defines the FnlFormat @name for a @dialect of CSV or JSON. @layer is the prefix of the functions
 * that read every dialect of that syntax, such as fnl_csv. */
#define FNL_DEFINE_DIALECT(name, layer, dialect, format_id, suffix, format_title)                  \
  static FnlSniffResult name##_sniff (const guint8 *data, gsize size)                              \
  {                                                                                                \
    return layer##_sniff (&(dialect), data, size);                                                 \
  }                                                                                                \
  static gpointer name##_create (FnlBuilder *builder, const FnlReadOptions *options)               \
  {                                                                                                \
    return layer##_create (&(dialect), builder, options);                                          \
  }                                                                                                \
  const FnlFormat name = {                                                                         \
    .id = (format_id),                                                                             \
    .title = (format_title),                                                                       \
    .suffixes = { (suffix) },                                                                      \
    .sniff = name##_sniff,                                                                         \
    .create = name##_create,                                                                       \
    .feed = layer##_feed,                                                                          \
    .finish = layer##_finish,                                                                      \
    .destroy = layer##_destroy,                                                                    \
  }
