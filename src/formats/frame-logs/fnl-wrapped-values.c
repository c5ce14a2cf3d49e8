#include "config.h"

#include "fnl-wrapped-values.h"

#include <math.h>

#define SMALL_LIMIT 1e9  /* eleven days, in milliseconds */
#define MIN_WRAPPED 1e12 /* 2^64 ticks of 10 MHz are 1.8e12 seconds */
#define WRAP_TOLERANCE 0.001

/* Whether @value is @range in a unit that is larger by a power of ten. */
static gboolean
is_scaled_range (double value, double range)
{
  double digits = log10 (range / value);

  return fabs (digits - round (digits)) < log10 (1 + WRAP_TOLERANCE);
}

gboolean
fnl_is_wrapped_value (double value, gboolean is_small)
{
  if (G_LIKELY (!(fabs (value) >= SMALL_LIMIT)))
    return FALSE;

  return is_small || value <= -MIN_WRAPPED
         || (value >= MIN_WRAPPED
             && (is_scaled_range (value, 0x1p64) || is_scaled_range (value, 0x1p63)));
}

gboolean
fnl_is_frame_time (double milliseconds)
{
  return milliseconds >= 0 && milliseconds < SMALL_LIMIT;
}
