/* The timeline's colours, in light and dark. */

#pragma once

#include <cairo.h>

#include "fnl-model-types.h"
#include "fnl-samples.h"

/* 0xAARRGGBB, not premultiplied. */
typedef guint32 FnlColor;

#define FNL_COLOR_SIGNAL 0xFF3A9C7B
#define FNL_COLOR_WAIT 0xFFFFDC1A

#define FNL_N_TIMER_COLORS 64
#define FNL_N_LENGTH_BANDS 6
#define FNL_N_SERIES_COLORS 12

typedef struct
{
  FnlColor background;
  FnlColor header;
  FnlColor border;
  FnlColor text;
  FnlColor dim_text;
  FnlColor span_text;
  FnlColor accent;
  FnlColor good;
  FnlColor warning;
  FnlColor bad;
  FnlColor busy;
  FnlColor stalled;
  FnlColor signal_text;
  FnlColor wait_text;
  FnlColor idle; /* the grey of idle time, and of spans that are waits */
  FnlColor timers[FNL_N_TIMER_COLORS];
  FnlColor lengths[FNL_N_LENGTH_BANDS];
  FnlColor series[FNL_N_SERIES_COLORS];
} FnlTheme;

const FnlTheme *fnl_theme_get (gboolean dark);

/* A colour from the timer's name alone; fnl_scene_get_timer_color() also makes waits grey. */
static inline FnlColor
fnl_theme_get_timer_color (const FnlTheme *theme, const FnlTimer *timer)
{
  return theme->timers[timer->name_hash * 0x9E3779B1U >> 26];
}

/* The game's own functions are coloured by name like timers, and all other code is grey. */
static inline FnlColor
fnl_theme_get_function_color (const FnlTheme *theme, const FnlLocation *function)
{
  return fnl_location_is_of_game (function)
             ? fnl_theme_get_timer_color (theme, &(FnlTimer){ .name_hash = function->name_hash })
             : theme->idle;
}

/* The colour for a span of @length. It changes at 1, 10 and 100 µs, and at 1 and 10 ms. */
FnlColor fnl_theme_get_length_color (const FnlTheme *theme, FnlTime length);

/* One colour each for a frame within the budget, over it, and over twice the budget. The budget
 * gets 2% of slack, so that a frame that vsync or a frame cap holds at the budget counts as
 * within. */
FnlColor fnl_theme_get_frame_color (const FnlTheme *theme, FnlTime length, FnlTime budget);

static inline FnlColor
fnl_color_with_alpha (FnlColor color, double alpha)
{
  return (FnlColor) (alpha * 255) << 24 | (color & 0xFFFFFF);
}

/* Blends @color, by its alpha, over the opaque colour @below. */
static inline FnlColor
fnl_color_over (FnlColor color, FnlColor below)
{
  guint32 alpha = (color >> 24) + (color >> 31);
  guint32 red_blue = (color & 0xFF00FF) * alpha + (below & 0xFF00FF) * (256 - alpha);
  guint32 green = (color & 0xFF00) * alpha + (below & 0xFF00) * (256 - alpha);

  return 0xFF000000 | ((red_blue & 0xFF00FF00) | (green & 0xFF0000)) >> 8;
}

void fnl_color_set_source (FnlColor color, cairo_t *cr);
