/* The layout of the frame bars: a chart above the timeline with a bar for each frame, and a zoom of
 * its own. Where several frames fall on one column, the bar shows the longest. */

#pragma once

#include <math.h>

#include "fnl-theme.h"
#include "strips/fnl-strip.h"

#define FNL_MAX_BAR_WIDTH 14

/* A class of frames that an analysis gives a colour, such as "GPU bound". */
typedef struct
{
  const char *title;
  FnlColor color;
} FnlCategory;

typedef struct
{
  double first; /* the index of the first frame shown */
  double count; /* how many frames are shown, or 0 for all */
  double height_factor;

  /* The cached result of fnl_scene_get_bars(), which reads every frame. The other `worst_` members
   * are the cache key. */
  GArray *worst;
  guint64 worst_first;
  guint64 worst_end;
  double worst_density;
  double mean;

  guint64 first_categorized;
  GByteArray *categories; /* for each frame from `first_categorized` on, an index into `legend` */
  GArray *legend;         /* FnlCategory; owns the titles */
} FnlFrameBars;

/* The range of frames that the frame bars show, and how it maps to pixel columns. */
typedef struct
{
  const FnlPagedArray *frames;
  guint64 first;
  guint64 end;
  double width;
  double frames_per_column;

  /* The first frame and the frame count before rounding to whole frames, so that small touchpad
   * steps add up. */
  double exact_first;
  double exact_count;
} FnlBarWindow;

typedef struct
{
  guint64 frame;
  FnlTime length;
  int left;
  int right;
} FnlBar;

static inline int
fnl_bar_window_get_column (const FnlBarWindow *window, guint64 frame)
{
  return (int) floor (((double) frame - (double) window->first) / window->frames_per_column);
}

/* Gets the frames that the bars show. Returns FALSE when the trace has no frames. */
gboolean fnl_scene_get_bar_window (const FnlScene *self, FnlBarWindow *window);

/* Returns an FnlBar for each pixel column in which a frame starts, with the longest such frame. */
const GArray *fnl_scene_get_bars (const FnlScene *self, const FnlBarWindow *window);

/* Gets the @index of the frame that the bar at @x shows. */
gboolean fnl_scene_find_frame_bar (const FnlScene *self, double x, guint64 *index);

/* The category of the frame at @index, or NULL if it has none. */
const FnlCategory *fnl_scene_get_frame_category (const FnlScene *self, guint64 index);
