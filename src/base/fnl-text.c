#include "config.h"

#include "fnl-text.h"

#include <locale.h>
#include <math.h>
#include <string.h>

gboolean
fnl_text_has_bad_bytes (const char *text, gsize length)
{
  const char *end = text + length;

  while (!g_utf8_validate_len (text, end - text, &text))
    if (*text++ != '\0')
      return TRUE;

  return FALSE;
}

gsize
fnl_text_get_mark_length (const char *text, gsize length)
{
  static const char mark[] = "\ufeff";

  return length >= strlen (mark) && memcmp (text, mark, strlen (mark)) == 0 ? strlen (mark) : 0;
}

char *
fnl_text_dup_printable (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GString *printable = g_string_sized_new (strlen (valid));

  for (const char *p = valid; *p != '\0'; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char (p);

      if (c < 0x20)
        c += 0x2400; /* map it to its symbol in Unicode's Control Pictures block */
      else if (g_unichar_iscntrl (c) || c == 0x2028 || c == 0x2029)
        c = 0xFFFD;
      g_string_append_unichar (printable, c);
    }

  return g_string_free (printable, FALSE);
}

gboolean
fnl_text_looks_like_formula (const char *text)
{
  return *text != '\0' && strchr ("=+-@\t\r", *text) != NULL;
}

const char *
fnl_text_format_count (guint64 count, char text[FNL_NUMBER_TEXT_SIZE])
{
  const struct lconv *locale = localeconv ();
  const char *separator = locale->thousands_sep;
  char digits[24];
  int length = g_snprintf (digits, sizeof digits, "%" G_GUINT64_FORMAT, count);
  char *out = text;

  if (*separator == '\0' || strlen (separator) > 3)
    separator = g_str_equal (locale->decimal_point, ".") ? "," : " ";

  for (int i = 0; i < length; i++)
    {
      if (i > 0 && (length - i) % 3 == 0)
        out = g_stpcpy (out, separator);
      *out++ = digits[i];
    }
  *out = '\0';

  return text;
}

const char *
fnl_text_format_bytes (double bytes, char text[FNL_NUMBER_TEXT_SIZE])
{
  g_autofree char *size = NULL;

  /* GLib's size formatter takes a guint64, but a counter may hold any double. So show NaN and huge
   * values as plain numbers. */
  if (!(fabs (bytes) < 0x1p64))
    return fnl_text_format_number (bytes, text);

  size = g_format_size_full ((guint64) round (fabs (bytes)), G_FORMAT_SIZE_IEC_UNITS);
  g_snprintf (text, FNL_NUMBER_TEXT_SIZE, "%s%s", bytes < 0 ? "-" : "", size);

  return text;
}

const char *
fnl_text_format_number (double value, char text[FNL_NUMBER_TEXT_SIZE])
{
  double magnitude = fabs (value);

  if (magnitude >= 1000 && magnitude < 1e15)
    {
      char digits[FNL_NUMBER_TEXT_SIZE];

      g_snprintf (text, FNL_NUMBER_TEXT_SIZE, "%s%s", value < 0 ? "-" : "",
                  fnl_text_format_count ((guint64) llround (magnitude), digits));
    }
  else
    g_snprintf (text, FNL_NUMBER_TEXT_SIZE, "%.4g", value);

  return text;
}

const char *
fnl_text_format_exact (double value, char text[G_ASCII_DTOSTR_BUF_SIZE])
{
  g_ascii_formatd (text, G_ASCII_DTOSTR_BUF_SIZE, "%.15g", value);

  return g_ascii_strtod (text, NULL) == value
             ? text
             : g_ascii_dtostr (text, G_ASCII_DTOSTR_BUF_SIZE, value);
}

void
fnl_text_append_markdown (GString *markdown, const char *text)
{
  g_autofree char *printable = fnl_text_dup_printable (text);
  const char *c = printable;

  for (; *c == ' '; c++)
    g_string_append (markdown, "&nbsp;");

  for (; *c != '\0'; c++)
    {
      if (strchr ("\\`*_[]<>|&~$@#!:", *c) != NULL)
        g_string_append_c (markdown, '\\');

      g_string_append_c (markdown, *c);
    }
}
