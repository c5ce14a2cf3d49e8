/* Decodes the values that come with log lines, scopes and GPU passes, and makes arguments of them.
 */

#include "config.h"

#include "fnl-utrace-values-private.h"

#define MAX_FORMAT_SIZE 1024

enum
{
  KIND_INTEGER = 1,
  KIND_FLOAT,
  KIND_STRING
};

enum
{
  CBOR_UNSIGNED,
  CBOR_NEGATIVE,
  CBOR_BYTES,
  CBOR_TEXT,
  CBOR_SIMPLE = 7
};

#define CBOR_FALSE 20
#define CBOR_TRUE 21
#define CBOR_ONE_BYTE 24
#define CBOR_EIGHT_BYTES 27

static void
clear_value (gpointer data)
{
  g_free (((FnlUtraceValue *) data)->text);
}

static GArray *
new_values (void)
{
  GArray *values = g_array_new (FALSE, FALSE, sizeof (FnlUtraceValue));

  g_array_set_clear_func (values, clear_value);

  return values;
}

static gboolean
take_format_arg (FnlUtraceBytes *bytes, guint8 code, FnlUtraceValue *value)
{
  guint kind = code >> 6, size = code & 0x3f;

  *value = (FnlUtraceValue){ .type = FNL_ARG_UINT, .size = size };

  if (kind == KIND_STRING && (size == 1 || size == 2 || size == 4))
    {
      value->type = FNL_ARG_STRING;
      value->text = fnl_utrace_take_text (bytes, size);
      return TRUE;
    }

  if (size < 1 || size > 8 || !fnl_utrace_take_uint (bytes, size, &value->bits))
    return FALSE;

  if (kind == KIND_FLOAT)
    {
      value->type = FNL_ARG_DOUBLE;
      value->number = fnl_utrace_float_from_bits (value->bits, size);
    }

  return kind == KIND_INTEGER || kind == KIND_FLOAT;
}

GArray *
fnl_utrace_list_format_args (FnlUtraceBytes bytes)
{
  GArray *values = new_values ();
  FnlUtraceBytes codes;
  FnlUtraceValue value;
  guint64 count;

  if (fnl_utrace_take_uint (&bytes, 1, &count) && fnl_utrace_take (&bytes, count, &codes))
    while (codes.at < codes.end && take_format_arg (&bytes, *codes.at++, &value))
      g_array_append_val (values, value);

  return values;
}

static gboolean
take_cbor_value (FnlUtraceBytes *bytes, FnlUtraceValue *value)
{
  guint64 head, number;
  FnlUtraceBytes data;
  guint size = 0;

  if (!fnl_utrace_take_uint (bytes, 1, &head) || (head & 0x1f) > CBOR_EIGHT_BYTES)
    return FALSE;

  number = head & 0x1f;
  if (number >= CBOR_ONE_BYTE)
    {
      size = 1u << (number - CBOR_ONE_BYTE);
      if (!fnl_utrace_take_uint (bytes, size, &number))
        return FALSE;
      number = GUINT64_SWAP_LE_BE (number) >> (64 - 8 * size);
    }

  *value = (FnlUtraceValue){ .type = FNL_ARG_UINT, .size = sizeof number, .bits = number };

  switch (head >> 5)
    {
    case CBOR_UNSIGNED:
      return TRUE;

    case CBOR_NEGATIVE:
      value->type = FNL_ARG_INT;
      value->bits = ~number;
      return TRUE;

    case CBOR_BYTES:
    case CBOR_TEXT:
      if (!fnl_utrace_take (bytes, number, &data))
        return FALSE;
      value->type = FNL_ARG_STRING;
      value->text = fnl_utrace_take_text (&data, 1);
      return TRUE;

    case CBOR_SIMPLE:
      if (size >= sizeof (float))
        *value = (FnlUtraceValue){ .type = FNL_ARG_DOUBLE,
                                   .number = fnl_utrace_float_from_bits (number, size) };
      else
        value->bits = number == CBOR_TRUE;
      return size >= sizeof (float) || (size == 0 && number >= CBOR_FALSE);

    default:
      return FALSE;
    }
}

GArray *
fnl_utrace_list_cbor_values (FnlUtraceBytes bytes)
{
  GArray *values = new_values ();
  FnlUtraceValue value;

  while (values->len < G_MAXUINT8 && take_cbor_value (&bytes, &value))
    g_array_append_val (values, value);

  return values;
}

FnlUtraceArgSpec *
fnl_utrace_arg_spec_new (const FnlUtraceEvent *event)
{
  FnlUtraceArgSpec *spec = g_new (FnlUtraceArgSpec, 1);

  spec->format = fnl_utrace_event_dup_text (event, "NameFormat");

  /* The format goes into the label of every scope that uses it, so cut it to bound memory. */
  if (strlen (spec->format) > MAX_FORMAT_SIZE)
    *(g_utf8_find_prev_char (spec->format, spec->format + MAX_FORMAT_SIZE + 1) ?: spec->format) =
        '\0';

  spec->keys = fnl_utrace_list_cbor_values (fnl_utrace_event_get_bytes (event, "FieldNames"));

  return spec;
}

void
fnl_utrace_arg_spec_free (FnlUtraceArgSpec *spec)
{
  g_array_unref (spec->keys);
  g_free (spec->format);
  g_free (spec);
}

void
fnl_utrace_add_values (const FnlUtraceArgSpec *spec, const GArray *values, GByteArray *args)
{
  if (spec != NULL && spec->format[0] != '\0' && values->len > 0)
    {
      g_autofree char *label = fnl_utrace_dup_formatted (spec->format, values);

      fnl_args_add_string (args, "Label", -1, label, -1);
    }

  for (guint i = 0; i < values->len; i++)
    {
      const FnlUtraceValue *value = &g_array_index (values, FnlUtraceValue, i);
      const char *key = spec != NULL && i < spec->keys->len
                            ? g_array_index (spec->keys, FnlUtraceValue, i).text
                            : NULL;
      g_autofree char *numbered = NULL;

      if (key == NULL || key[0] == '\0')
        key = numbered = g_strdup_printf ("Value %u", i + 1);

      if (value->type == FNL_ARG_STRING)
        fnl_args_add_string (args, key, -1, value->text, -1);
      else if (value->type == FNL_ARG_DOUBLE)
        fnl_args_add_double (args, key, -1, value->number);
      else if (value->type == FNL_ARG_INT)
        fnl_args_add_int (args, key, -1, (gint64) value->bits);
      else
        fnl_args_add_uint (args, key, -1, value->bits);
    }
}
