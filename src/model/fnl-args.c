#include "config.h"

#include "fnl-args.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "fnl-text.h"

/* The packed form of an argument is its type in one byte, its key with a NUL, and its value: a text
 * with a NUL, or the bytes of the union's member. */

/* Set in the type's byte of an argument in which bad bytes were replaced. */
#define MENDED_FLAG 0x80

/* @start is where the argument begins in @args. */
static void
append_text (GByteArray *args, guint start, const char *text, gssize length)
{
  gsize size = length < 0 ? strlen (text) : (gsize) length;
  g_autofree char *valid = NULL;

  if (size > 0 && !g_utf8_validate_len (text, size, NULL))
    {
      args->data[start] |= fnl_text_has_bad_bytes (text, size) ? MENDED_FLAG : 0;
      text = valid = g_utf8_make_valid (text, (gssize) size);
      size = strlen (valid);
    }
  if (size > 0)
    g_byte_array_append (args, (const guint8 *) text, size);
  g_byte_array_append (args, (const guint8 *) "", 1);
}

/* Returns where the argument begins. */
static guint
append_key (GByteArray *args, FnlArgType type, const char *key, gssize key_length)
{
  guint start = args->len;
  guint8 tag = type;

  g_byte_array_append (args, &tag, 1);
  append_text (args, start, key, key_length);

  return start;
}

void
fnl_args_add_string (GByteArray *args,
                     const char *key,
                     gssize key_length,
                     const char *text,
                     gssize text_length)
{
  append_text (args, append_key (args, FNL_ARG_STRING, key, key_length), text, text_length);
}

void
fnl_args_add_json (GByteArray *args,
                   const char *key,
                   gssize key_length,
                   const char *text,
                   gssize text_length)
{
  append_text (args, append_key (args, FNL_ARG_JSON, key, key_length), text, text_length);
}

void
fnl_args_add_int (GByteArray *args, const char *key, gssize key_length, gint64 value)
{
  append_key (args, FNL_ARG_INT, key, key_length);
  g_byte_array_append (args, (const guint8 *) &value, sizeof value);
}

void
fnl_args_add_uint (GByteArray *args, const char *key, gssize key_length, guint64 value)
{
  append_key (args, FNL_ARG_UINT, key, key_length);
  g_byte_array_append (args, (const guint8 *) &value, sizeof value);
}

void
fnl_args_add_double (GByteArray *args, const char *key, gssize key_length, double value)
{
  append_key (args, FNL_ARG_DOUBLE, key, key_length);
  g_byte_array_append (args, (const guint8 *) &value, sizeof value);
}

void
fnl_args_add_frame (GByteArray *args, gint64 frame)
{
  append_key (args, FNL_ARG_FRAME, "", 0);
  g_byte_array_append (args, (const guint8 *) &frame, sizeof frame);
}

void
fnl_args_add_statistics (GByteArray *args, const FnlPipelineStatistics *statistics)
{
  append_key (args, FNL_ARG_STATISTICS, "", 0);
  g_byte_array_append (args, (const guint8 *) statistics, sizeof *statistics);
}

static const guint8 *
take (FnlArgs *args, gsize size)
{
  const guint8 *data = args->data;

  if (size > args->size)
    return NULL;

  *args = (FnlArgs){ data + size, args->size - size };

  return data;
}

static const char *
take_text (FnlArgs *args)
{
  return (const char *) take (args, strnlen ((const char *) args->data, args->size) + 1);
}

gboolean
fnl_args_next (FnlArgs *args, FnlArg *arg)
{
  const guint8 *value;
  gsize size;

  if (args->size == 0 || (args->data[0] & ~MENDED_FLAG) > FNL_ARG_STATISTICS)
    return FALSE;

  arg->type = args->data[0] & ~MENDED_FLAG;
  arg->was_mended = (args->data[0] & MENDED_FLAG) != 0;
  take (args, 1);
  if ((arg->key = take_text (args)) == NULL)
    return FALSE;

  if (arg->type == FNL_ARG_STRING || arg->type == FNL_ARG_JSON)
    return (arg->text = take_text (args)) != NULL;

  size = arg->type == FNL_ARG_STATISTICS ? sizeof arg->statistics : sizeof arg->uint_value;
  if ((value = take (args, size)) == NULL)
    return FALSE;

  memcpy (&arg->statistics, value, size);

  return TRUE;
}

gboolean
fnl_args_find (FnlArgs args, FnlArgType type, FnlArg *arg)
{
  while (fnl_args_next (&args, arg))
    if (arg->type == type)
      return TRUE;

  return FALSE;
}

gboolean
fnl_args_find_mended (FnlArgs args, FnlArg *arg)
{
  /* Search for the first byte of U+FFFD, which is rare, before decoding any argument. */
  if (args.size == 0 || memchr (args.data, "\ufffd"[0], args.size) == NULL)
    return FALSE;

  while (fnl_args_next (&args, arg))
    if (arg->was_mended)
      return TRUE;

  return FALSE;
}

GArray *
fnl_args_list (FnlArgs args)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (FnlArg));
  g_autoptr (GHashTable) positions = g_hash_table_new (g_str_hash, g_str_equal);
  FnlArg arg;

  while (fnl_args_next (&args, &arg))
    {
      gboolean has_key = arg.type != FNL_ARG_FRAME && arg.type != FNL_ARG_STATISTICS;
      gpointer position;

      if (has_key && g_hash_table_lookup_extended (positions, arg.key, NULL, &position))
        {
          g_array_index (list, FnlArg, GPOINTER_TO_UINT (position)) = arg;
          continue;
        }
      if (has_key)
        g_hash_table_insert (positions, (gpointer) arg.key, GUINT_TO_POINTER (list->len));
      g_array_append_val (list, arg);
    }

  return list;
}

char *
fnl_arg_dup_text (const FnlArg *arg)
{
  switch (arg->type)
    {
    case FNL_ARG_STRING:
    case FNL_ARG_JSON:
      return g_strdup (arg->text);
    case FNL_ARG_INT:
    case FNL_ARG_FRAME:
      return g_strdup_printf ("%" G_GINT64_FORMAT, arg->int_value);
    case FNL_ARG_UINT:
      return g_strdup_printf ("%" G_GUINT64_FORMAT, arg->uint_value);
    case FNL_ARG_DOUBLE:
      return g_strdup_printf ("%.15g", arg->double_value);
    case FNL_ARG_STATISTICS:
    default:
      return NULL;
    }
}

const char *
fnl_statistic_get_title (FnlStatistic statistic)
{
  static const char *const titles[FNL_N_STATISTICS] = {
    N_ ("Vertices"),
    N_ ("Primitives"),
    N_ ("Vertex shader invocations"),
    N_ ("Rasterized primitives"),
    N_ ("Rendered primitives"),
    N_ ("Pixel shader invocations"),
    N_ ("Compute shader invocations"),
  };

  return _ (titles[statistic]);
}

FnlArgs
fnl_args_keep (FnlArgs args, GStringChunk *chunk)
{
  if (args.size > 0)
    args.data = (const guint8 *) g_string_chunk_insert_len (chunk, (const char *) args.data,
                                                            (gssize) args.size);

  return args;
}

FnlArgs
fnl_args_join (FnlArgs first, FnlArgs second, GByteArray *scratch)
{
  if (first.size == 0 || second.size == 0)
    return first.size > 0 ? first : second;

  g_byte_array_set_size (scratch, 0);
  g_byte_array_append (scratch, first.data, first.size);

  return fnl_args_view (g_byte_array_append (scratch, second.data, second.size));
}
