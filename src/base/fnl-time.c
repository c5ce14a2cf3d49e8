#include "config.h"

#include "fnl-time.h"

#include <glib/gi18n-lib.h>
#include <locale.h>
#include <math.h>
#include <string.h>

#include "fnl-error.h"

#define MINUTE (60 * FNL_SECOND)
#define HOUR (60 * MINUTE)

typedef struct
{
  const char *symbol;
  FnlTime size;
} Unit;

static const Unit units[] = {
  { "ns", 1 },
  { "µs", FNL_MICROSECOND },
  { "ms", FNL_MILLISECOND },
  { "s", FNL_SECOND },
  { "min", MINUTE },
  { "h", HOUR },
  /* Further spellings of the microsecond, for parsing. "μs" here has the Greek mu, not the micro
   * sign. */
  { "us", FNL_MICROSECOND },
  { "μs", FNL_MICROSECOND },
};

const char *
fnl_time_format (double nanoseconds, char text[FNL_TIME_TEXT_SIZE])
{
  double magnitude = fabs (nanoseconds);
  const Unit *unit = units;
  int decimals;

  /* Move to the next unit only at 1000, even for seconds and minutes: 90 s, not 1.5 min. */
  while (unit->size < HOUR && magnitude >= 999.95 * (double) unit->size)
    unit++;

  magnitude /= (double) unit->size;
  if (unit->size == 1)
    decimals = magnitude < 100 && magnitude != floor (magnitude);
  else
    decimals = magnitude >= 99.995 ? 1 : 2;
  g_snprintf (text, FNL_TIME_TEXT_SIZE, "%.*f %s", decimals, nanoseconds / (double) unit->size,
              unit->symbol);

  return text;
}

const char *
fnl_time_format_moment (FnlTime time, FnlTime step, char text[FNL_TIME_TEXT_SIZE])
{
  guint64 magnitude = time < 0 ? -(guint64) time : (guint64) time;
  guint seconds = magnitude / FNL_SECOND % 60;
  guint minutes = magnitude / MINUTE % 60;
  guint64 hours = magnitude / HOUR;
  g_autoptr (GString) out = g_string_new (time < 0 ? "-" : "");
  guint n_decimals = 0;

  if (hours > 0)
    g_string_append_printf (out, "%" G_GUINT64_FORMAT ":%02u:%02u", hours, minutes, seconds);
  else if (minutes > 0)
    g_string_append_printf (out, "%u:%02u", minutes, seconds);
  else
    g_string_append_printf (out, "%u", seconds);

  for (FnlTime place = FNL_SECOND; place > MAX (step, 1); place /= 10, n_decimals++)
    {
      if (n_decimals % 3 == 0)
        g_string_append (out, n_decimals == 0 ? localeconv ()->decimal_point : " ");
      g_string_append_c (out, '0' + magnitude / (place / 10) % 10);
    }
  if (magnitude < MINUTE)
    g_string_append (out, " s");

  g_strlcpy (text, out->str, FNL_TIME_TEXT_SIZE);

  return text;
}

static const Unit *
find_unit (const char *symbol)
{
  for (gsize i = 0; i < G_N_ELEMENTS (units); i++)
    if (g_str_equal (symbol, units[i].symbol))
      return &units[i];

  return NULL;
}

gboolean
fnl_time_parse (const char *text, FnlTime *time, GError **error)
{
  g_autofree char *stripped = g_strstrip (g_strdup (text));
  const char *whole = stripped + (*stripped == '-');
  gsize n_whole = strspn (whole, "0123456789");
  const char *fraction = whole + n_whole + (whole[n_whole] == '.');
  gsize n_fraction = strspn (fraction, "0123456789");
  const Unit *unit = find_unit (fraction + n_fraction + strspn (fraction + n_fraction, " "));
  guint64 doubled_fraction = 0;
  guint64 value = 0;
  gboolean fits = TRUE;

  if (n_whole + n_fraction == 0 || unit == NULL)
    {
      g_set_error (
          error, FNL_ERROR, FNL_ERROR_INVALID_VALUE,
          _ ("“%s” is not a time: give a number and a unit (ns, us, ms, s, min or h), such as 1.5s"),
          text);
      return FALSE;
    }

  for (gsize i = 0; i < n_whole; i++)
    fits = fits && g_uint64_checked_mul (&value, value, 10)
           && g_uint64_checked_add (&value, value, whole[i] - '0');

  /* Multiply the fraction by the unit in integers, from the last digit to the first. The result is
   * in half nanoseconds, so that it can be rounded to the nearest one. */
  for (gsize i = n_fraction; i-- > 0;)
    doubled_fraction = (doubled_fraction + (guint64) (fraction[i] - '0') * 2 * unit->size) / 10;

  if (!fits || !g_uint64_checked_mul (&value, value, unit->size)
      || !g_uint64_checked_add (&value, value, (doubled_fraction + 1) / 2)
      || value >= FNL_TIME_LIMIT)
    {
      g_set_error (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE, _ ("The time “%s” is too large"),
                   text);
      return FALSE;
    }

  *time = *stripped == '-' ? -(FnlTime) value : (FnlTime) value;

  return TRUE;
}
