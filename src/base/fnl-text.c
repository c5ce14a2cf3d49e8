#include "config.h"

#include "fnl-text.h"

#include <locale.h>
#include <math.h>
#include <string.h>

char *
fnl_text_dup_valid (const char *text, gsize length)
{
  /* With a length, GLib takes a NUL for a bad byte too. */
  return length > 0 ? g_utf8_make_valid (text, (gssize) length) : g_strdup ("");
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
        c += 0x2400; /* the block of control pictures */
      else if (g_unichar_iscntrl (c) || c == 0x2028 || c == 0x2029)
        c = 0xFFFD;
      g_string_append_unichar (printable, c);
    }

  return g_string_free (printable, FALSE);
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
  static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
  guint unit = 0;
  int decimals;

  for (; fabs (bytes) >= 1024 && unit + 1 < G_N_ELEMENTS (units); unit++)
    bytes /= 1024;

  decimals = unit == 0 || fabs (bytes) >= 100 ? 0 : fabs (bytes) >= 10 ? 1 : 2;
  g_snprintf (text, FNL_NUMBER_TEXT_SIZE, "%.*f %s", decimals, bytes, units[unit]);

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
