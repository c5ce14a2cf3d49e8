#include "config.h"

/* Selecting frames, and the zoom and the colours of the frame bars. */

#include "fnl-timeline-private.h"
#include "frames/fnl-frame-summary.h"

void
fnl_timeline_select_frame (FnlTimeline *self, FnlFrameKind kind, guint64 index)
{
  FnlRange range;

  if (self->scene.session == NULL
      || !fnl_paged_array_has (&self->scene.session->frames[kind], index))
    return;

  range = fnl_frames_get_range (self->scene.session, kind, index);
  fnl_timeline_fit (self, range);
  fnl_selection_set_range (self->selection, range);
}

void
fnl_timeline_step_frame (FnlTimeline *self, int step)
{
  FnlTime time =
      fnl_selection_has_range (self->selection)
          ? self->scene.range.start
          : fnl_viewport_get_time (&self->scene.viewport, self->scene.viewport.width / 2.0);
  guint64 index;

  if (self->scene.frames == NULL)
    return;

  /* With no range selected, the first step selects the frame in the middle of the view. */
  if (!fnl_session_find_frame (self->scene.session, self->scene.frame_kind, time, &index))
    index = self->scene.frames->first;
  else if (fnl_selection_has_range (self->selection))
    index += step;
  fnl_timeline_select_frame (self, self->scene.frame_kind, index);
}

void
fnl_timeline_reset_frame_bars (FnlTimeline *self)
{
  g_clear_pointer (&self->bars.worst, g_array_unref);
  g_clear_pointer (&self->bars.categories, g_byte_array_unref);
  g_clear_pointer (&self->bars.legend, g_array_unref);
  self->bars = (FnlFrameBars){ .height_factor = 1 };
}

static void
category_clear (gpointer data)
{
  g_free ((char *) ((FnlCategory *) data)->title);
}

void
fnl_timeline_set_frame_categories (FnlTimeline *self,
                                   guint64 first,
                                   const guint8 *categories,
                                   guint64 n_frames,
                                   const FnlCategory *legend,
                                   guint n_categories)
{
  FnlFrameBars *bars = &self->bars;

  g_return_if_fail (n_frames == 0 || (categories != NULL && legend != NULL));

  g_clear_pointer (&bars->categories, g_byte_array_unref);
  g_clear_pointer (&bars->legend, g_array_unref);
  if (n_frames > 0)
    {
      bars->first_categorized = first;
      bars->categories = g_byte_array_append (g_byte_array_new (), categories, n_frames);
      bars->legend = g_array_new (FALSE, FALSE, sizeof (FnlCategory));
      g_array_set_clear_func (bars->legend, category_clear);
      for (guint i = 0; i < n_categories; i++)
        g_array_append_vals (
            bars->legend,
            &(FnlCategory){ g_utf8_make_valid (legend[i].title, -1), legend[i].color }, 1);
    }
  fnl_timeline_emit (self, FNL_CHANGE_OVERLAY);
}

void
fnl_timeline_zoom_frame_bars (FnlTimeline *self, double factor, double x)
{
  double column;
  double count;
  FnlBarWindow window;

  if (!fnl_scene_get_bar_window (&self->scene, &window))
    return;

  column = CLAMP (x - self->scene.header_width, 0, window.width);
  count = MAX (window.exact_count / factor, window.width / FNL_MAX_BAR_WIDTH);
  self->bars.first = window.exact_first + column / window.width * (window.exact_count - count);
  self->bars.count = count < (double) fnl_paged_array_length (self->scene.frames) ? count : 0;
  fnl_timeline_emit (self, FNL_CHANGE_OVERLAY);
}

void
fnl_timeline_pan_frame_bars (FnlTimeline *self, double pixels)
{
  FnlBarWindow window;

  if (!fnl_scene_get_bar_window (&self->scene, &window))
    return;

  self->bars.first = window.exact_first + pixels * window.frames_per_column;
  self->bars.count =
      self->bars.count > 0 || self->scene.switches[FNL_SWITCH_FOLLOWING] ? window.exact_count : 0;
  fnl_timeline_set_following (self, FALSE);
  fnl_timeline_emit (self, FNL_CHANGE_OVERLAY);
}

void
fnl_timeline_scale_frame_bars (FnlTimeline *self, double factor)
{
  self->bars.height_factor = CLAMP (self->bars.height_factor * factor, 1.0 / 256, 256);
  fnl_timeline_emit (self, FNL_CHANGE_OVERLAY);
}
