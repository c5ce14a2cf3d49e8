/* Finds what is under the pointer in a scene that has been laid out, and makes its tooltip. */

#pragma once

#include "scene/fnl-scene.h"

/* How far from something thin the pointer may be and still hit it, in pixels. */
#define FNL_HIT_REACH 4
#define FNL_MAX_TOOLTIP_LINES 16

typedef enum
{
  FNL_AREA_NONE,
  FNL_AREA_RULER,
  FNL_AREA_FRAMES,
  FNL_AREA_MARKERS,
  FNL_AREA_HEADER,
  FNL_AREA_STRIP,
  FNL_AREA_ARROW,
} FnlArea;

struct _FnlHit
{
  FnlArea area;
  FnlTime time;
  FnlStrip *strip;   /* the strip under the pointer, or NULL */
  FnlItem item;      /* for an arrow, the end that a click goes to */
  const char *label; /* the label of the arrow or step that was hit, or NULL */
  FnlRange range;    /* the time range of the step that was hit */
  guint64 frame;     /* the index of the frame, for FNL_AREA_FRAMES */
  /* For a box of fence markers: their indices in the track's array; `end_marker` is exclusive. */
  guint64 first_marker;
  guint64 end_marker;
};

/* Finds what is at @x, @y. The pointers in the result last until the timeline changes. */
FnlHit fnl_scene_hit_test (const FnlScene *self, double x, double y);

/* The item that a click on @hit selects. Repeated clicks on a box of several fence markers step
 * through them. */
FnlItem fnl_hit_get_clicked_item (const FnlHit *hit, const FnlScene *scene);

/* The tooltip of @hit as Pango markup, or NULL if it has none. */
char *fnl_scene_dup_tooltip (const FnlScene *self, const FnlHit *hit);
char *fnl_scene_dup_frame_tooltip (const FnlScene *self, guint64 index);

/* Helpers for strip classes */

/* The time range of the pixel column at @x and of @reach columns on either side. */
FnlRange fnl_scene_get_range_around (const FnlScene *self, double x, double reach);

/* Reads the element of @array (sorted by time) that is nearest to @x. FALSE if none is in reach. */
gboolean fnl_scene_find_nearest (const FnlScene *self,
                                 const FnlPagedArray *array,
                                 double x,
                                 gpointer element);

/* fnl_tooltip_add_title() and fnl_tooltip_add_line() append to a tooltip's markup. They escape and
 * shorten their texts, which may come from a trace. */
void fnl_tooltip_add_title (GString *markup, const char *title);
void fnl_tooltip_add_line (GString *markup, const char *label, const char *value);
