#include "config.h"

#include "fnl-theme.h"

#include <math.h>

static guint32
encode_channel (double linear)
{
  double value = linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow (linear, 1 / 2.4) - 0.055;

  return (guint32) lround (CLAMP (value, 0, 1) * 255);
}

/* Converts from the Oklch colour space. Colours of equal lightness in it look equally light, so one
 * text colour is legible on every hue. */
static FnlColor
from_oklch (double lightness, double chroma, double degrees)
{
  double a = chroma * cos (degrees * G_PI / 180);
  double b = chroma * sin (degrees * G_PI / 180);
  double l = pow (lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
  double m = pow (lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
  double s = pow (lightness - 0.0894841775 * a - 1.2914855480 * b, 3);

  return 0xFF000000 | encode_channel (4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s) << 16
         | encode_channel (-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s) << 8
         | encode_channel (-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s);
}

static void
fill_palettes (FnlTheme *theme, double lightness)
{
  static const double band_hues[FNL_N_LENGTH_BANDS] = { 260, 220, 155, 100, 60, 20 };

  for (guint i = 0; i < FNL_N_TIMER_COLORS; i++)
    theme->timers[i] = from_oklch (lightness + 0.025 * ((int) (i % 3) - 1),
                                   i % 2 == 0 ? 0.095 : 0.07, 360.0 * i / FNL_N_TIMER_COLORS);

  for (guint i = 0; i < FNL_N_LENGTH_BANDS; i++)
    theme->lengths[i] = from_oklch (lightness, 0.03 + 0.02 * i, band_hues[i]);

  for (guint i = 0; i < FNL_N_SERIES_COLORS; i++)
    theme->series[i] = from_oklch (i % 2 == 0 ? 0.64 : 0.72, 0.13, 250 + 150.0 * i);
}

const FnlTheme *
fnl_theme_get (gboolean dark)
{
  static FnlTheme themes[] = {
    {
        .background = 0xFFFFFFFF,
        .header = 0xFFF6F6F7,
        .border = 0xFFE0E0E3,
        .text = 0xFF2E2E33,
        .dim_text = 0xFF6E6E76,
        .span_text = 0xFF1B1B20,
        .accent = 0xFF1C71D8,
        .good = 0xFF7FA9DE,
        .warning = 0xFFE5A50A,
        .bad = 0xFFE01B24,
        .busy = 0xFF3584E4,
        .stalled = 0xFFE66100,
        .idle = 0xFFD4D4D9,
        .signal_text = 0xFF17694B,
        .wait_text = 0xFF7A5600,
    },
    {
        .background = 0xFF1E1E1E,
        .header = 0xFF272727,
        .border = 0xFF393939,
        .text = 0xFFEDEDED,
        .dim_text = 0xFF9E9EA4,
        .span_text = 0xFFF7F7F7,
        .accent = 0xFF78AEED,
        .good = 0xFF4E7BB5,
        .warning = 0xFFE5A50A,
        .bad = 0xFFF66151,
        .busy = 0xFF62A0EA,
        .stalled = 0xFFFF8A3D,
        .idle = 0xFF4A4A50,
        .signal_text = 0xFF5CC6A1,
        .wait_text = FNL_COLOR_WAIT,
    },
  };
  static gsize is_filled;

  if (g_once_init_enter (&is_filled))
    {
      fill_palettes (&themes[0], 0.82);
      fill_palettes (&themes[1], 0.50);
      g_once_init_leave (&is_filled, 1);
    }

  return &themes[dark ? 1 : 0];
}

FnlColor
fnl_theme_get_length_color (const FnlTheme *theme, FnlTime length)
{
  guint band = 0;

  for (FnlTime edge = FNL_MICROSECOND; band + 1 < FNL_N_LENGTH_BANDS && length >= edge; edge *= 10)
    band++;

  return theme->lengths[band];
}

void
fnl_color_set_source (FnlColor color, cairo_t *cr)
{
  cairo_set_source_rgba (cr, (color >> 16 & 0xFF) / 255.0, (color >> 8 & 0xFF) / 255.0,
                         (color & 0xFF) / 255.0, (color >> 24) / 255.0);
}

FnlColor
fnl_theme_get_frame_color (const FnlTheme *theme, FnlTime length, FnlTime budget)
{
  budget = fnl_budget_add_slack (budget);

  return length > 2 * budget ? theme->bad : length > budget ? theme->warning : theme->good;
}
