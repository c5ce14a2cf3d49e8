#include "config.h"

#include "fnl-json-text.h"

#include <math.h>

#include "fnl-json-number.h"
#include "fnl-text.h"

#define UNICODE_ESCAPE_LENGTH 6

static const char escape_letters[] = "\"\\/bfnrt";
static const char escaped_characters[] = "\"\\/\b\f\n\r\t";

/* The UTF-16 unit of a \uXXXX at @at, or -1. */
static int
read_unit (const char *at, const char *end)
{
  int unit = 0;

  if (end - at < UNICODE_ESCAPE_LENGTH || at[0] != '\\' || at[1] != 'u')
    return -1;

  for (int i = 2; i < UNICODE_ESCAPE_LENGTH; i++)
    {
      if (!g_ascii_isxdigit (at[i]))
        return -1;
      unit = unit * 16 + g_ascii_xdigit_value (at[i]);
    }

  return unit;
}

/* Appends the character for the escape at @at, and returns the escape's end. An unknown escape, as
 * in a Windows path, stays as written. */
static const char *
append_unescaped (GString *out, const char *at, const char *end)
{
  const char *letter = memchr (escape_letters, at[1], sizeof escape_letters - 1);
  int unit = read_unit (at, end);
  g_autofree char *pair = NULL;

  if (unit < 0)
    {
      g_string_append_c (out, letter != NULL ? escaped_characters[letter - escape_letters] : '\\');
      return at + (letter != NULL ? 2 : 1);
    }

  at += UNICODE_ESCAPE_LENGTH;
  if (g_unichar_validate (unit))
    {
      g_string_append_unichar (out, unit);
      return at;
    }

  /* This is a UTF-16 surrogate, so combine it with the next escape. */
  pair = g_utf16_to_utf8 ((const gunichar2[]){ unit, read_unit (at, end) }, 2, NULL, NULL, NULL);
  g_string_append (out, pair != NULL ? pair : "\ufffd");

  return pair != NULL ? at + UNICODE_ESCAPE_LENGTH : at;
}

FnlSlice
fnl_json_unescape (FnlSlice text, GString *scratch)
{
  const char *at = text.data;
  const char *end = at + text.length;
  const char *escape;

  g_string_truncate (scratch, 0);

  while ((escape = memchr (at, '\\', end - at)) != NULL)
    {
      g_string_append_len (scratch, at, escape - at);
      at = append_unescaped (scratch, escape, end);
    }

  return fnl_slice_from_string (g_string_append_len (scratch, at, end - at));
}

void
fnl_json_append_string (GString *out, FnlSlice text)
{
  const char *end = text.data + text.length;

  g_string_append_c (out, '"');

  for (const char *at = text.data; at < end; at++)
    {
      guchar byte = *at;

      if (byte == '"' || byte == '\\')
        g_string_append_c (g_string_append_c (out, '\\'), byte);
      else if (g_ascii_iscntrl (byte))
        g_string_append_printf (out, "\\u%04x", byte);
      /* Escape the control characters U+0080 to U+009F too. JSON allows them, but a terminal would
       * interpret them. */
      else if (byte == 0xc2 && at + 1 < end && (at[1] & 0xe0) == 0x80)
        g_string_append_printf (out, "\\u%04x", (guchar) * ++at);
      else
        g_string_append_c (out, byte);
    }

  g_string_append_c (out, '"');
}

void
fnl_json_append_double (GString *out, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append (out, isfinite (value) ? fnl_text_format_exact (value, text) : "null");
}

/* Whether a number that the tokenizer accepted is valid JSON: it is no word such as NaN, and has no
 * plus sign, bare point or leading zero. */
static gboolean
is_strict_number (FnlSlice text)
{
  const char *end = text.data + text.length;
  const char *digits = text.data + (text.data[0] == '-');
  const char *point = memchr (text.data, '.', text.length);

  return g_ascii_isdigit (*digits)
         && (*digits != '0' || digits + 1 == end || !g_ascii_isdigit (digits[1]))
         && (point == NULL || (point + 1 < end && g_ascii_isdigit (point[1])));
}

static void
append_scalar (GString *out, FnlJsonValue value)
{
  double number;

  if (value.has_escapes)
    {
      g_autoptr (GString) scratch = g_string_new (NULL);

      fnl_json_append_string (out, fnl_json_get_text (value, scratch));
    }
  else if (value.type == FNL_JSON_NUMBER ? is_strict_number (value.text)
                                         : value.type != FNL_JSON_STRING)
    g_string_append_len (out, value.text.data, value.text.length);
  else if (value.type == FNL_JSON_NUMBER && fnl_json_parse_double (value.text, &number))
    fnl_json_append_double (out, number);
  else
    fnl_json_append_string (out, value.text);
}

void
fnl_json_append_strict (GString *out, FnlJsonValue value)
{
  FnlJsonCursor cursor = fnl_json_enter (value);
  gboolean needs_comma = FALSE;

  if (cursor.at == NULL)
    {
      append_scalar (out, value);
      return;
    }

  /* The value is well formed, so its tokens can be copied without regard to their nesting. */
  g_string_append_c (out, value.text.data[0]);

  while (fnl_json_skip_separators (&cursor))
    {
      char next = *cursor.at;
      gboolean follows_value = next == '}' || next == ']' || next == ':';
      FnlJsonValue scalar;

      if (needs_comma && !follows_value)
        g_string_append_c (out, ',');

      if (follows_value || next == '{' || next == '[')
        g_string_append_c (out, *cursor.at++);
      else if (fnl_json_read_value (&cursor, &scalar))
        append_scalar (out, scalar);
      else
        g_return_if_reached ();

      needs_comma = next != '{' && next != '[' && next != ':';
    }
}

void
fnl_json_append_unchecked (GString *out, FnlSlice text)
{
  /* Append a space, since the tokenizer treats a number at the very end as truncated. */
  g_autoptr (GString) padded =
      g_string_append_c (g_string_new_len (text.data, (gssize) text.length), ' ');
  FnlJsonCursor cursor = { padded->str, padded->str + padded->len, .scan = fnl_json_scan_portable };
  FnlJsonValue value;

  if (fnl_json_read_value (&cursor, &value) && !fnl_json_skip_separators (&cursor))
    fnl_json_append_strict (out, value);
  else
    fnl_json_append_string (out, text);
}
