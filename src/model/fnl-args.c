#include "config.h"

#include "fnl-args.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <string.h>

#include "fnl-text.h"

/* A packed argument is a head and a value. The head is a string: a type byte, then the key. The
 * value is a string or varints. In an FnlBlobArena, a string may be a back-reference to an equal
 * one. */

/* An argument's type byte is its FnlArgType plus 1, with this flag if bad UTF-8 was replaced. */
#define MENDED_FLAG 0x40

#define MORE_FLAG 0x80
#define MAX_NUMBER_SIZE 10

/* The pieces of one packed argument. */
typedef struct
{
  const char *head;
  const char *text; /* NULL if the value is numeric */
  FnlArgs numbers;
} Pieces;

/* Appends @text as valid UTF-8. @start is the offset in @args of the argument's type byte, which is
 * flagged if @text had to be repaired. */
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

/* Starts an argument with its type byte and key, and returns its offset in @args. */
static guint
append_key (GByteArray *args, FnlArgType type, const char *key, gssize key_length)
{
  guint start = args->len;
  guint8 tag = type + 1;

  g_byte_array_append (args, &tag, 1);
  append_text (args, start, key, key_length);

  return start;
}

static void
append_number (GByteArray *args, guint64 number)
{
  guint8 bytes[MAX_NUMBER_SIZE];
  guint size = 0;

  for (; number >= MORE_FLAG; number >>= 7)
    bytes[size++] = number | MORE_FLAG;
  bytes[size++] = number;
  g_byte_array_append (args, bytes, size);
}

/* Zigzag encoding: the sign goes into the lowest bit, to keep small negative numbers short. */
static void
append_signed (GByteArray *args, gint64 number)
{
  append_number (args, number < 0 ? ~((guint64) number << 1) : (guint64) number << 1);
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
  append_signed (args, value);
}

void
fnl_args_add_uint (GByteArray *args, const char *key, gssize key_length, guint64 value)
{
  append_key (args, FNL_ARG_UINT, key, key_length);
  append_number (args, value);
}

void
fnl_args_add_double (GByteArray *args, const char *key, gssize key_length, double value)
{
  FnlArg arg = { .double_value = value };

  /* A round double has zeros in its low bytes. Byte-swap it, so that its varint is short. */
  append_key (args, FNL_ARG_DOUBLE, key, key_length);
  append_number (args, GUINT64_SWAP_LE_BE (arg.uint_value));
}

void
fnl_args_add_frame (GByteArray *args, gint64 frame)
{
  append_key (args, FNL_ARG_FRAME, "", 0);
  append_signed (args, frame);
}

void
fnl_args_add_statistics (GByteArray *args, const FnlPipelineStatistics *statistics)
{
  append_key (args, FNL_ARG_STATISTICS, "", 0);
  for (guint i = 0; i < FNL_N_STATISTICS; i++)
    append_number (args, statistics->counts[i]);
}

static void
skip (FnlArgs *args, gsize size)
{
  *args = (FnlArgs){ args->data + size, args->size - size };
}

static const char *
take_string (FnlArgs *args)
{
  gsize size;
  const char *text = fnl_blob_read_string (args->data, args->size, &size);

  if (text != NULL)
    skip (args, size);

  return text;
}

static guint64
take_number (FnlArgs *numbers)
{
  guint64 number = 0;
  guint size = 0;

  do
    number |= (guint64) (numbers->data[size] & ~MORE_FLAG) << 7 * size;
  while ((numbers->data[size++] & MORE_FLAG) != 0);
  skip (numbers, size);

  return number;
}

static FnlArgType
get_type (const char *head)
{
  return (*head & ~MENDED_FLAG) - 1;
}

/* Takes the first argument off @args. Returns FALSE if there is none, or it is truncated. */
static gboolean
take_pieces (FnlArgs *args, Pieces *pieces)
{
  FnlArgType type;
  gsize size = 0;

  *pieces = (Pieces){ take_string (args) };
  if (pieces->head == NULL || (type = get_type (pieces->head)) > FNL_ARG_STATISTICS)
    return FALSE;

  if (type == FNL_ARG_STRING || type == FNL_ARG_JSON)
    return (pieces->text = take_string (args)) != NULL;

  for (guint n_left = type == FNL_ARG_STATISTICS ? FNL_N_STATISTICS : 1; n_left > 0; size++)
    {
      if (size == args->size)
        return FALSE;
      n_left -= (args->data[size] & MORE_FLAG) == 0;
    }
  pieces->numbers = (FnlArgs){ args->data, size };
  skip (args, size);

  return TRUE;
}

gboolean
fnl_args_next (FnlArgs *args, FnlArg *arg)
{
  Pieces pieces;
  guint64 number;

  if (!take_pieces (args, &pieces))
    return FALSE;

  arg->type = get_type (pieces.head);
  arg->was_mended = (*pieces.head & MENDED_FLAG) != 0;
  arg->key = pieces.head + 1;
  if (pieces.text != NULL)
    {
      arg->text = pieces.text;
      return TRUE;
    }

  number = take_number (&pieces.numbers);
  if (arg->type == FNL_ARG_INT || arg->type == FNL_ARG_FRAME)
    arg->uint_value = number % 2 != 0 ? ~(number >> 1) : number >> 1;
  else
    arg->uint_value = arg->type == FNL_ARG_DOUBLE ? GUINT64_SWAP_LE_BE (number) : number;
  for (guint i = 1; arg->type == FNL_ARG_STATISTICS && i < FNL_N_STATISTICS; i++)
    arg->statistics.counts[i] = take_number (&pieces.numbers);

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
  /* A repaired argument contains U+FFFD, which is rare, so look for its lead byte first. */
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

double
fnl_arg_get_number (const FnlArg *arg)
{
  if (arg->type == FNL_ARG_INT || arg->type == FNL_ARG_FRAME)
    return (double) arg->int_value;
  if (arg->type == FNL_ARG_UINT)
    return (double) arg->uint_value;

  return arg->type == FNL_ARG_DOUBLE ? arg->double_value : (double) NAN;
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

static void
append_spelled_out (GByteArray *to, FnlArgs args)
{
  for (Pieces pieces; take_pieces (&args, &pieces);)
    {
      g_byte_array_append (to, (const guint8 *) pieces.head, strlen (pieces.head) + 1);
      if (pieces.text != NULL)
        g_byte_array_append (to, (const guint8 *) pieces.text, strlen (pieces.text) + 1);
      else
        g_byte_array_append (to, pieces.numbers.data, pieces.numbers.size);
    }
}

FnlArgs
fnl_args_join (FnlArgs first, FnlArgs second, GByteArray *scratch)
{
  if (first.size == 0 || second.size == 0)
    return first.size > 0 ? first : second;

  g_byte_array_set_size (scratch, 0);
  append_spelled_out (scratch, first);
  append_spelled_out (scratch, second);

  return fnl_args_view (scratch);
}

static gsize
measure_spelled_out (FnlArgs args)
{
  gsize size = 0;

  for (Pieces pieces; take_pieces (&args, &pieces);)
    size += strlen (pieces.head) + 1
            + (pieces.text != NULL ? strlen (pieces.text) + 1 : pieces.numbers.size);

  return size;
}

static FnlBlobRef
write_to_end (FnlBlobWriter *writer, FnlArgs args)
{
  for (Pieces pieces; take_pieces (&args, &pieces);)
    {
      fnl_blob_writer_add_string (writer, pieces.head);
      if (pieces.text != NULL)
        fnl_blob_writer_add_string (writer, pieces.text);
      else
        fnl_blob_writer_add_data (writer, pieces.numbers.data, pieces.numbers.size);
    }

  return fnl_blob_writer_end (writer);
}

FnlBlobRef
fnl_args_store (FnlArgs args, FnlBlobArena *heap, FnlTime time)
{
  gsize size = measure_spelled_out (args);
  FnlBlobWriter writer;

  if (size == 0)
    return 0;

  fnl_blob_writer_begin (&writer, heap, time, size);

  return write_to_end (&writer, args);
}

gboolean
fnl_args_extend (FnlArgs args, FnlBlobArena *heap, FnlBlobRef ref, FnlTime time)
{
  FnlBlobWriter writer;

  if (!fnl_blob_writer_resume (&writer, heap, ref, time, measure_spelled_out (args)))
    return FALSE;

  write_to_end (&writer, args);

  return TRUE;
}
