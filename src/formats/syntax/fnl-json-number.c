#include "config.h"

#include "fnl-json-number.h"

#include <math.h>

/* Exponents are clamped to this. That changes no result: with a larger exponent, any number whose
 * digits fit in memory rounds to 0 or overflows. */
#define MAX_EXPONENT G_GINT64_CONSTANT (1000000000000)

typedef struct
{
  gboolean is_negative;
  FnlSlice whole;
  FnlSlice fraction;
  gint64 exponent;
} Decimal;

typedef struct
{
  guint64 magnitude;
  gboolean is_negative;
  gboolean is_exact;
} Rounded;

static gboolean
take (FnlSlice *text, char wanted)
{
  if (text->length == 0 || text->data[0] != wanted)
    return FALSE;

  *text = (FnlSlice){ text->data + 1, text->length - 1 };

  return TRUE;
}

static gboolean
take_sign (FnlSlice *text)
{
  return !take (text, '+') && take (text, '-');
}

static FnlSlice
take_digits (FnlSlice *text)
{
  FnlSlice digits = { text->data, 0 };

  while (digits.length < text->length && (guchar) (text->data[digits.length] - '0') < 10)
    digits.length++;

  *text = (FnlSlice){ text->data + digits.length, text->length - digits.length };

  return digits;
}

static gboolean
split (FnlSlice text, Decimal *decimal)
{
  if (text.length == 0)
    return FALSE;

  decimal->is_negative = take_sign (&text);
  decimal->whole = take_digits (&text);
  decimal->fraction = take (&text, '.') ? take_digits (&text) : FNL_SLICE_EMPTY;
  decimal->exponent = 0;

  if (take (&text, 'e') || take (&text, 'E'))
    {
      gboolean is_negative = take_sign (&text);
      FnlSlice digits = take_digits (&text);

      if (digits.length == 0)
        return FALSE;

      for (gsize i = 0; i < digits.length; i++)
        decimal->exponent = MIN (decimal->exponent * 10 + (digits.data[i] - '0'), MAX_EXPONENT);

      decimal->exponent *= is_negative ? -1 : 1;
    }

  return text.length == 0 && decimal->whole.length + decimal->fraction.length > 0;
}

static guint
get_digit (const Decimal *decimal, gsize index)
{
  if (index < decimal->whole.length)
    return decimal->whole.data[index] - '0';

  return decimal->fraction.data[index - decimal->whole.length] - '0';
}

static gboolean
append_digit (guint64 *number, guint digit)
{
  return g_uint64_checked_mul (number, *number, 10)
         && g_uint64_checked_add (number, *number, digit);
}

static gboolean
round_decimal (FnlSlice text, int shift, Rounded *rounded)
{
  Decimal decimal;
  gint64 n_digits;
  gint64 n_kept;

  if (!split (text, &decimal))
    return FALSE;

  *rounded = (Rounded){ .is_negative = decimal.is_negative, .is_exact = TRUE };
  n_digits = (gint64) (decimal.whole.length + decimal.fraction.length);
  n_kept = (gint64) decimal.whole.length + decimal.exponent + shift;

  for (gint64 i = 0; i < n_digits; i++)
    if (i >= n_kept)
      rounded->is_exact &= get_digit (&decimal, i) == 0;
    else if (!append_digit (&rounded->magnitude, get_digit (&decimal, i)))
      return FALSE;

  for (gint64 i = n_digits; i < n_kept && rounded->magnitude != 0; i++)
    if (!append_digit (&rounded->magnitude, 0))
      return FALSE;

  if (n_kept >= 0 && n_kept < n_digits && get_digit (&decimal, n_kept) >= 5)
    return g_uint64_checked_add (&rounded->magnitude, rounded->magnitude, 1);

  return TRUE;
}

static gboolean
to_signed (const Rounded *rounded, gint64 *value)
{
  if (rounded->magnitude > (guint64) G_MAXINT64 + rounded->is_negative)
    return FALSE;

  *value = (gint64) (rounded->is_negative ? 0 - rounded->magnitude : rounded->magnitude);

  return TRUE;
}

gboolean
fnl_json_parse_scaled (FnlSlice text, int shift, gint64 *value)
{
  Rounded rounded;

  return round_decimal (text, shift, &rounded) && to_signed (&rounded, value);
}

gboolean
fnl_json_parse_int (FnlSlice text, gint64 *value)
{
  Rounded rounded;

  return round_decimal (text, 0, &rounded) && rounded.is_exact && to_signed (&rounded, value);
}

gboolean
fnl_json_parse_uint (FnlSlice text, guint64 *value)
{
  Rounded rounded;

  if (!round_decimal (text, 0, &rounded) || !rounded.is_exact
      || (rounded.is_negative && rounded.magnitude != 0))
    return FALSE;

  *value = rounded.magnitude;

  return TRUE;
}

gboolean
fnl_json_parse_double (FnlSlice text, double *value)
{
  g_autofree char *terminated = NULL;
  Decimal decimal;

  if (!split (text, &decimal))
    return FALSE;

  terminated = g_strndup (text.data, text.length);
  *value = g_ascii_strtod (terminated, NULL);

  return isfinite (*value);
}
