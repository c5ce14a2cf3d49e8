/* Where things are on the window's timeline, for the tests that click on it. */

#pragma once

#include "fnl-test-scene.h"
#include "fnl-ui.h"
#include "state/fnl-timeline-controls.h"

#define MS FNL_MILLISECOND
#define TRACKS "timeline_slot/tracks"

static inline FnlTimeline *
show_scene (FnlWindow *window)
{
  fnl_ui_show_session (window, fnl_test_scene_new ());

  return fnl_ui_get_timeline (window);
}

static inline FnlUiPoint
point_on (FnlTimeline *timeline, FnlItem item)
{
  FnlRect bounds;

  g_assert_true (fnl_scene_get_item_bounds (fnl_timeline_lay_out (timeline), &item, &bounds));

  return fnl_ui_point_in (fnl_ui_find (TRACKS), bounds.x + bounds.width * 0.7,
                          bounds.y + bounds.height * 0.7);
}

static inline FnlUiPoint
point_on_span (FnlTimeline *timeline, FnlTrackId track, guint depth, guint index)
{
  return point_on (timeline, fnl_item_of_span ((FnlSpanRef){ track, 0, depth, index }));
}

static inline FnlUiPoint
point_on_header (FnlTimeline *timeline, FnlTrackId track, int x)
{
  return fnl_ui_point_in (
      fnl_ui_find (TRACKS), x,
      fnl_scene_get_strip_top (fnl_timeline_get_scene (timeline),
                               fnl_scene_get_track_strip (fnl_timeline_get_scene (timeline), track))
          + 10);
}

static inline char *
dup_selected (FnlTimeline *timeline)
{
  return fnl_item_dup_title (fnl_selection_get_item (fnl_timeline_get_selection (timeline)),
                             fnl_timeline_get_session (timeline));
}

#define assert_selected(timeline, expected)                                                        \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *title = dup_selected (timeline);                                              \
    g_assert_cmpstr (title, ==, expected);                                                         \
  }                                                                                                \
  G_STMT_END
