/* A scene is everything that a picture of the timeline depends on, as plain data. FnlTimeline owns
 * one and changes it; painters, hit tests, strip classes and widgets only read it.
 *
 * Positions are logical pixels from the top left corner of the ruler. */

#pragma once

#include "fnl-canvas.h"
#include "fnl-links.h"
#include "fnl-matches.h"
#include "fnl-word-pattern.h"
#include "layout/fnl-frame-bars.h"
#include "layout/fnl-viewport.h"

/* The default, least and greatest width of the column of strip names, left of the time axis. */
#define FNL_HEADER_WIDTH 176
#define FNL_MIN_HEADER_WIDTH 120
#define FNL_MAX_HEADER_WIDTH 800
#define FNL_ROW_HEIGHT 18
#define FNL_COMPACT_ROW_HEIGHT 5
#define FNL_FRAME_BARS_HEIGHT 56
#define FNL_INSTANT_ROW_HEIGHT 7
#define FNL_MIN_STRIP_HEIGHT 21
#define FNL_MAX_STRIP_HEIGHT 2000
#define FNL_STRIP_PADDING 2
#define FNL_NO_LINK G_MAXUINT

/* The timeline's boolean properties. */
typedef enum
{
  FNL_SWITCH_DARK,
  FNL_SWITCH_FOLLOWING,
  FNL_SWITCH_COLOR_BY_LENGTH,
  FNL_SWITCH_HIDE_EMPTY,
  FNL_SWITCH_SHOW_GPU, /* SHOW_GPU to SHOW_GRAPHS are in the order of FnlStripFamily */
  FNL_SWITCH_SHOW_CPU,
  FNL_SWITCH_SHOW_GRAPHS,
  FNL_SWITCH_SHOW_BOOKMARKS,
  FNL_SWITCH_SHOW_LOG,
  FNL_SWITCH_RENDER_FRAMES,
  FNL_SWITCH_GPU_OVERLAYS,
  FNL_SWITCH_GPU_LINES,
  FNL_SWITCH_FENCE_LINES,
  /* The first of the switches for task arrows, one for each FnlTaskSwitches bit. */
  FNL_SWITCH_FIRST_TASK,
  FNL_N_SWITCHES = FNL_SWITCH_FIRST_TASK + 7,
} FnlTimelineSwitch;

typedef struct
{
  int top;
  int height;
  int content_height;
  int scroll;
} FnlSectionLayout;

typedef struct
{
  gboolean is_valid;
  /* If set, the next layout fits each track to its contents. Otherwise tracks keep a few empty
   * rows, so that they do not jump while the view moves. */
  gboolean is_fresh;
  int markers_top; /* the y of the ruler's band of bookmarks and log lines */
  int ruler_height;
  FnlSectionLayout sections[FNL_N_SECTIONS];
  /* The user has rearranged or resized strips, so the next layout does not try to keep the strip
   * under the pointer in place. */
  gboolean is_rearranged;
  double anchor; /* the pointer's y, or 0; the strip under it stays in place as heights change */
  FnlRange view; /* the time that was in view at the last layout */
} FnlLayout;

/* A user's note, as the timeline shows it. */
typedef struct
{
  FnlRange range;  /* empty for a note on a single moment */
  FnlSpanRef span; /* the span that the note is on, or FNL_SPAN_REF_NONE */
  char *text;
} FnlNoteMark;

/* Values that are computed on first use. A scene holds them by pointer, so that they can be filled
 * in through a const scene. */
typedef struct
{
  FnlFont *fonts[FNL_N_FONTS];
  int font_scale;
  GHashTable *labels; /* name -> its translation, or NULL if it needs none */
  FnlWordPattern *wait_names;
  FnlColor *timer_colors; /* timer id -> its colour, or 0 until that is first needed */
  /* FnlRect: the last picture's text. Arrows pass under it, and their annotations avoid it. */
  GArray *label_bounds;
} FnlSceneCache;

struct _FnlScene
{
  /* Copied from the timeline's FnlSelection. */
  FnlSession *session; /* or NULL */
  FnlRange range;
  FnlItem item;
  FnlTime budget;

  /* The timeline's properties. */
  gboolean switches[FNL_N_SWITCHES];
  guint max_depth;
  int nominal_row_height;   /* the property "row-height" */
  int nominal_header_width; /* the property "header-width" */
  double text_scale;
  char *font_family;
  char *wait_pattern;

  /* Derived from the session and the properties by fnl_scene_update(). */
  FnlFrameKind frame_kind;     /* which frames the ruler and the frame bars show */
  const FnlPagedArray *frames; /* the FnlFrames of `frame_kind`, or NULL if the trace has none */
  gboolean shows_bookmarks;
  gboolean shows_events; /* the ruler shows the events of a frame log */
  gboolean shows_log;
  const FnlTheme *theme;
  int row_height;      /* this and the heights below are already multiplied by the text scale */
  int full_row_height; /* the height of a row when rows are not compact */
  int ticks_height;
  int band_height; /* the height of the ruler's band of frames, and of its band of bookmarks */
  int bars_height; /* the height of the frame bars; 0 without frames */

  int width;
  int height;
  int header_width; /* `nominal_header_width`, or less if that leaves too little for the tracks */
  FnlViewport viewport;
  FnlLayout layout;
  FnlFrameBars *bars;

  GPtrArray *strips;                   /* FnlStrip, from the top */
  GPtrArray *by_id[FNL_N_STRIP_KINDS]; /* for each kind, id -> the session's FnlStrip; borrowed */
  FnlStrip *current_strip;             /* the strip that keys act on, or NULL */

  FnlLinks *links;       /* the arrows of the selected item */
  FnlLinks *path_links;  /* the arrows of a frame's critical path, or NULL */
  FnlLinks *trail_links; /* an arrow for each step of the trail */
  guint chosen_link;     /* the index in `links` of the arrow that the user chose, or FNL_NO_LINK */
  FnlMatches *matches;   /* the result of the latest finished search or highlight, or NULL */

  GArray *notes; /* FnlNoteMark */

  FnlSceneCache *cache;
};

/* Multiplies a @size in pixels by the text scale, if that is above 1, so that text still fits. */
static inline int
fnl_scene_grow (const FnlScene *self, int size)
{
  return (int) lround (size * MAX (self->text_scale, 1));
}

static inline double
fnl_scene_get_x (const FnlScene *self, FnlTime time)
{
  return self->header_width + fnl_viewport_get_x (&self->viewport, time);
}

static inline FnlTime
fnl_scene_get_time_at (const FnlScene *self, double x)
{
  return fnl_viewport_get_time (&self->viewport, x - self->header_width);
}

/* The most rows that the user lets @strip show, by its own limit or the timeline's; 0 for all. */
static inline guint
fnl_scene_get_depth_limit (const FnlScene *self, const FnlStrip *strip)
{
  return strip->max_depth ?: self->max_depth;
}

/* Returns the arrows of a frame's critical path, or NULL while there is a trail, since the trail's
 * arrows mostly cover the same steps. */
static inline const FnlLinks *
fnl_scene_get_path_links (const FnlScene *self)
{
  return self->trail_links->links->len == 0 ? self->path_links : NULL;
}

void fnl_scene_update (FnlScene *self);

/* The strip of @track, or NULL if the session has no such track. */
FnlStrip *fnl_scene_get_track_strip (const FnlScene *self, FnlTrackId track);

/* TRUE unless the user, the filter or a switch hides @strip. It may still have nothing in view. */
gboolean fnl_scene_wants_strip (const FnlScene *self, const FnlStrip *strip);

/* Text and colours */

void fnl_scene_forget_fonts (const FnlScene *self);
void fnl_scene_forget_timer_colors (const FnlScene *self);

/* Returns the pattern of timer names that count as waits. The scene must have a session. */
const FnlWordPattern *fnl_scene_get_wait_names (const FnlScene *self);

/* Returns the colour of a timer's spans. Waits are grey, whether the trace flags them or their name
 * matches the property "wait-pattern". */
FnlColor fnl_scene_get_timer_color (const FnlScene *self, FnlTimerId id);

/* @name, translated if it is a made-up one such as "Thread 12". Valid until the next call. */
const char *fnl_scene_get_label (const FnlScene *self, const char *name);

/* The fonts for fnl_canvas_begin(), at the device @scale. */
FnlFont *const *fnl_scene_get_fonts (const FnlScene *self, int scale);

/* fnl_canvas_begin() with the scene's fonts and width. */
void fnl_scene_begin_canvas (const FnlScene *self,
                             FnlCanvas *canvas,
                             cairo_t *cr,
                             int top,
                             int height,
                             gboolean as_paths);

/* Layout. Everything in this section needs fnl_scene_lay_out() since the last change. */

void fnl_scene_lay_out (FnlScene *self);

/* Scrolls by @pixels, but not past either end. The layout may have scrolled past the end to keep a
 * strip under the pointer; that is allowed to stay, but not to grow. */
void fnl_section_layout_scroll (FnlSectionLayout *section, int pixels);

FnlStripSection fnl_scene_find_section (const FnlScene *self, double y);
FnlRect fnl_scene_get_section_bounds (const FnlScene *self, FnlStripSection section);
FnlStrip *fnl_scene_find_strip (const FnlScene *self, double y);
int fnl_scene_get_strip_top (const FnlScene *self, const FnlStrip *strip);

/* Gets the y and the height of the @row that holds @item, even if it is scrolled away, and returns
 * its strip. NULL for an item on the ruler or on a hidden track. */
FnlStrip *fnl_scene_place_item (const FnlScene *self, const FnlItem *item, FnlRect *row);

/* The visible part of @item. FALSE when none of it is visible. */
gboolean fnl_scene_get_item_bounds (const FnlScene *self, const FnlItem *item, FnlRect *bounds);

/* The control points of a cubic Bézier curve. */
typedef struct
{
  double x[4];
  double y[4];
} FnlCurve;

/* Gets the curve of the arrow @link. Returns FALSE when it is not in view. */
gboolean fnl_scene_get_curve (const FnlScene *self, const FnlLink *link, FnlCurve *curve);

/* One coordinate of a curve, for @t from 0 to 1. */
double fnl_curve_evaluate (const double points[4], double t);
