/* The fields of FnlTrackArea, shared with its pointer and key handling. */

#pragma once

#include "fnl-painting.h"
#include "fnl-track-area.h"
#include "state/fnl-timeline-controls.h"

#define FNL_N_MOTION_KEYS 13

typedef enum
{
  FNL_DRAG_NONE, /* the pointer has not moved far enough for a drag */
  FNL_DRAG_PAN,
  FNL_DRAG_RANGE,
  FNL_DRAG_STRIP,
  FNL_DRAG_HEADER_WIDTH,
  FNL_DRAG_STRIP_HEIGHT,
} FnlDrag;

struct _FnlTrackArea
{
  GtkWidget parent_instance;

  FnlTimeline *timeline;
  FnlSelection *selection;
  const FnlScene *scene;
  GtkPopover *context_menu;
  FnlPainting tracks;
  GskRenderNode *overlay;

  gboolean has_pointer;
  double pointer_x;
  gboolean is_keying; /* a key has acted since the pointer last moved, so no tooltip shows */
  FnlItem hovered;
  gint64 last_move_time;
  double unscrolled; /* the fraction of a pixel that is still to be scrolled */

  FnlDrag drag;
  /* A drag has begun since the button went down, so its release is no click. */
  gboolean was_dragged;
  FnlTime range_anchor;
  double dragged_x;
  double dragged_y;
  int drop_y; /* the y at which a dragged strip would be dropped; 0 for none */

  /* For each key that moves the view: its key code while it is down, or 0. */
  guint held_keys[FNL_N_MOTION_KEYS];
  gint64 last_tick;
  guint tick_id;
  GtkEventController *window_keys; /* the key controller on the window, while the area is in one */
};

void fnl_track_area_init_pointer (FnlTrackArea *self);
void fnl_track_area_init_keys (FnlTrackArea *self);

/* Starts or stops handling most of the timeline's keys wherever in the window the focus is. */
void fnl_track_area_watch_window_keys (FnlTrackArea *self);
void fnl_track_area_ignore_window_keys (FnlTrackArea *self);

void fnl_track_area_add_key_bindings (GtkWidgetClass *klass);

void fnl_track_area_open_menu (FnlTrackArea *self, const GdkRectangle *at);

/* Call this before a scroll, pinch or key moves the view. Adds the current view to the Back
 * history, unless the previous such move was only a moment ago. */
void fnl_track_area_begin_moving (FnlTrackArea *self);
