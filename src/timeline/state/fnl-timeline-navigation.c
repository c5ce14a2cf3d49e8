#include "config.h"

/* Zooming, panning and scrolling, and the history of views to go back to. */

#include <math.h>

#include "fnl-timeline-private.h"
#include "math/fnl-summary-private.h"

#define MAX_HISTORY 100
/* At the closest zoom, a nanosecond is this many pixels wide. */
#define MAX_PIXELS_PER_NANOSECOND 128
#define FIT_MARGIN 0.04
/* The view may extend past either end of the trace by this fraction of its width. */
#define END_MARGIN 0.005

/* A view that follows a live game shows FOLLOWED_FRAMES frames, or FOLLOWED_LENGTH of time while
 * there are no frames. */
#define FOLLOWED_FRAMES 5
#define FOLLOWED_LENGTH (100 * FNL_MILLISECOND)

/* A view that follows a live game takes its zoom from the median length of this many latest frames.
 * It also lags by up to this many frames, to wait for GPU data. */
#define RECENT_FRAMES 16

static FnlRange
get_extent (FnlTimeline *self)
{
  return self->scene.session != NULL ? self->scene.session->extent : (FnlRange){ 0, FNL_SECOND };
}

/* Clamps @scale to the limits of the zoom. A live trace may be zoomed out to one second even while
 * it is shorter. */
static double
limit_scale (FnlTimeline *self, double scale)
{
  gboolean is_live = self->scene.session != NULL && !self->scene.session->is_complete;
  double longest = MAX ((double) fnl_range_length (get_extent (self)) * (1 + 2 * END_MARGIN),
                        (double) (is_live ? FNL_SECOND : FNL_MICROSECOND));

  return MAX (MIN (scale, MIN (longest, 0x1p62) / self->scene.viewport.width),
              1.0 / MAX_PIXELS_PER_NANOSECOND);
}

/* Pans back if the view has gone past either end of the trace. */
static void
limit_position (FnlTimeline *self)
{
  FnlViewport *viewport = &self->scene.viewport;
  FnlRange extent = get_extent (self);
  double margin = viewport->width * END_MARGIN / (1 + 2 * END_MARGIN);
  double before = fnl_viewport_get_x (viewport, extent.start) - margin;
  double after = viewport->width - margin - fnl_viewport_get_x (viewport, extent.end);

  /* If the view is longer than the trace, pan only enough to keep all of the trace in sight. */
  if (before > 0 && before > after)
    fnl_viewport_pan (viewport, MIN (before, MAX (-after, 0)));
  else if (after > 0)
    fnl_viewport_pan (viewport, -MIN (after, MAX (-before, 0)));
}

static void
show_range (FnlTimeline *self, FnlRange range, double margin)
{
  FnlViewport *viewport = &self->scene.viewport;

  fnl_viewport_set_range (viewport, range);
  fnl_viewport_set_scale (viewport, limit_scale (self, viewport->scale * (1 + 2 * margin)),
                          viewport->width / 2.0);
  self->scene.layout.is_fresh = TRUE;
}

/* Called after the user has moved the view: stops fitting the whole trace or following a live game,
 * and emits the change. */
static void
finish_move (FnlTimeline *self)
{
  self->shows_all = self->follows_frames = FALSE;
  fnl_timeline_set_following (self, FALSE);
  fnl_timeline_emit (self, FNL_CHANGE_VIEW);
}

static void
moved (FnlTimeline *self)
{
  limit_position (self);
  finish_move (self);
}

void
fnl_timeline_reset_view (FnlTimeline *self)
{
  g_array_set_size (self->history, 0);
  self->history_position = 0;
  self->shows_all = TRUE;
  self->scene.layout = (FnlLayout){ .is_fresh = TRUE };
  fnl_timeline_update_view (self);
}

/* The latest time up to which a GPU queue has reported its work, or FNL_TIME_NONE. */
static FnlTime
find_end_of_gpu_data (const FnlSession *session)
{
  FnlTime end = FNL_TIME_NONE;

  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    {
      const FnlTrack *track = session->tracks[id];
      const FnlRow *row = fnl_track_get_row (track, 0, 0) ?: &track->lines[FNL_LINE_BUSY];
      FnlSpan last;

      if (track->kind == FNL_TRACK_GPU_QUEUE && fnl_row_get (row, row->end - 1, &last))
        end = MAX (end, last.end);
    }

  return end;
}

/* Returns the range that a view following a live game shows. It ends with the last frame whose GPU
 * work has arrived too. During a hang, or when frames have stopped coming, it ends at the latest
 * time. */
static FnlRange
get_followed_range (FnlTimeline *self)
{
  const FnlSession *session = self->scene.session;
  const FnlPagedArray *frames = self->scene.frames;
  FnlTime end = get_extent (self).end;
  FnlTime lengths[RECENT_FRAMES];
  const FnlFrame *last, *oldest;
  guint n_frames;
  FnlTime gpu_end;

  if (frames == NULL)
    return (FnlRange){ end - FOLLOWED_LENGTH, end };

  n_frames = MIN (fnl_paged_array_length (frames), RECENT_FRAMES);
  last = fnl_paged_array_get (frames, frames->end - 1);
  oldest = fnl_paged_array_get (frames, frames->end - n_frames);
  gpu_end = find_end_of_gpu_data (session);
  if (!last->is_unfinished && end - last->end <= last->end - oldest->start)
    end = last->end;

  for (guint i = 0; i < n_frames; i++)
    {
      const FnlFrame *frame = fnl_paged_array_get (frames, frames->end - 1 - i);

      lengths[i] = frame->end - frame->start;
      if (!last->is_unfinished && end <= last->end && gpu_end >= oldest->end
          && frame->end > gpu_end)
        end = frame->start;
    }

  return (
      FnlRange){ end
                     - MIN (fnl_select_value (lengths, n_frames, (n_frames - 1) / 2), FNL_SECOND)
                           * FOLLOWED_FRAMES,
                 end };
}

void
fnl_timeline_update_view (FnlTimeline *self)
{
  FnlViewport *viewport = &self->scene.viewport;
  FnlRange followed;
  double scale;

  if (!self->scene.switches[FNL_SWITCH_FOLLOWING])
    {
      if (self->shows_all)
        show_range (self, get_extent (self), END_MARGIN);
      return;
    }

  /* The zoom ignores small changes in frame length, which would make the picture pulsate. */
  followed = get_followed_range (self);
  scale = (double) MAX (fnl_range_length (followed), FNL_MICROSECOND) / viewport->width;
  if (self->shows_all || (self->follows_frames && fabs (log (scale / viewport->scale)) > log (1.5)))
    viewport->scale = scale;

  self->follows_frames |= self->shows_all;
  self->shows_all = FALSE;
  viewport->start = followed.end;
  viewport->fraction = 0;
  fnl_viewport_pan (viewport, -viewport->width);
}

void
fnl_timeline_set_size (FnlTimeline *self, int width, int height)
{
  if (width == self->scene.width && height == self->scene.height)
    return;

  self->scene.width = width;
  self->scene.height = height;
  fnl_scene_update (&self->scene);
  self->scene.layout.is_valid = FALSE;
}

FnlRange
fnl_timeline_get_view (FnlTimeline *self)
{
  return fnl_viewport_get_range (&self->scene.viewport);
}

void
fnl_timeline_set_view (FnlTimeline *self, FnlRange range)
{
  fnl_viewport_set_range (&self->scene.viewport, range);
  fnl_viewport_set_scale (&self->scene.viewport,
                          MAX (self->scene.viewport.scale, 1.0 / MAX_PIXELS_PER_NANOSECOND),
                          self->scene.viewport.width / 2.0);
  self->scene.layout.is_fresh = TRUE;
  finish_move (self);
}

void
fnl_timeline_fit (FnlTimeline *self, FnlRange range)
{
  fnl_timeline_remember_view (self);
  show_range (self, range, FIT_MARGIN);
  moved (self);
}

void
fnl_timeline_fit_all (FnlTimeline *self)
{
  fnl_timeline_remember_view (self);
  fnl_timeline_set_following (self, FALSE);
  self->shows_all = TRUE;
  fnl_timeline_update_view (self);
  fnl_timeline_emit (self, FNL_CHANGE_VIEW);
}

static gboolean
is_fitted (FnlTimeline *self, FnlRange range)
{
  const FnlViewport *viewport = &self->scene.viewport;
  double scale = limit_scale (self, (double) fnl_range_length (range) * (1 + 2 * FIT_MARGIN)
                                        / viewport->width);

  return fabs (scale / viewport->scale - 1) < 1.0 / viewport->width
         && fnl_viewport_get_x (viewport, range.start) >= 0
         && fnl_viewport_get_x (viewport, range.end) <= viewport->width;
}

static void
centre_on (FnlTimeline *self, FnlTime time)
{
  self->scene.viewport.start = time;
  self->scene.viewport.fraction = 0;
  fnl_viewport_pan (&self->scene.viewport, -self->scene.viewport.width / 2.0);
  moved (self);
}

void
fnl_timeline_fit_selection (FnlTimeline *self)
{
  FnlRange item;
  gboolean has_item = self->scene.session != NULL
                      && fnl_item_get_range (&self->scene.item, self->scene.session, &item);

  if (fnl_selection_has_range (self->selection) && (!has_item || is_fitted (self, item)))
    fnl_timeline_fit (self, self->scene.range);
  else if (has_item && item.start < item.end)
    fnl_timeline_fit (self, item);
  else if (has_item)
    centre_on (self, item.start);
}

void
fnl_timeline_reveal_range (FnlTimeline *self, FnlRange range)
{
  FnlViewport *viewport = &self->scene.viewport;
  double left = fnl_viewport_get_x (viewport, range.start);
  double right = fnl_viewport_get_x (viewport, range.end);
  gboolean is_thin = range.start < range.end && right - left < 3;

  if (!is_thin && left >= 0 && right <= viewport->width)
    return;

  fnl_timeline_remember_view (self);
  if (is_thin)
    show_range (self, range, 4);
  else if (right - left > viewport->width)
    show_range (self, range, FIT_MARGIN);
  centre_on (self, range.start + fnl_range_length (range) / 2);
}

void
fnl_timeline_zoom (FnlTimeline *self, double factor, double x)
{
  FnlViewport *viewport = &self->scene.viewport;

  g_return_if_fail (factor >= 0);

  fnl_viewport_set_scale (viewport, limit_scale (self, viewport->scale / factor),
                          CLAMP (x - self->scene.header_width, 0, viewport->width));
  if (!self->scene.switches[FNL_SWITCH_FOLLOWING])
    {
      moved (self);
      return;
    }

  /* Unlike panning, zooming does not stop the view following a live game. It only turns off the
   * automatic zoom. */
  self->follows_frames = FALSE;
  fnl_timeline_update_view (self);
  fnl_timeline_emit (self, FNL_CHANGE_VIEW);
}

void
fnl_timeline_pan (FnlTimeline *self, double pixels)
{
  if (pixels == 0)
    return;

  fnl_viewport_pan (&self->scene.viewport, pixels);
  moved (self);
}

void
fnl_timeline_remember_view (FnlTimeline *self)
{
  FnlRange view = fnl_timeline_get_view (self);

  g_array_set_size (self->history, self->history_position);
  if (self->history->len > 0
      && fnl_range_equal (g_array_index (self->history, FnlRange, self->history->len - 1), view))
    return;

  if (self->history->len == MAX_HISTORY)
    g_array_remove_index (self->history, 0);
  g_array_append_val (self->history, view);
  self->history_position = self->history->len;
}

gboolean
fnl_timeline_can_travel (FnlTimeline *self, gboolean forward)
{
  return forward ? self->history_position + 1 < self->history->len : self->history_position > 0;
}

void
fnl_timeline_travel (FnlTimeline *self, gboolean forward)
{
  FnlRange view = fnl_timeline_get_view (self);

  if (!fnl_timeline_can_travel (self, forward))
    return;

  if (self->history_position == self->history->len)
    g_array_append_val (self->history, view);

  /* Skips entries equal to the present view, left by gestures that ended where they began. */
  do
    self->history_position += forward ? 1 : -1;
  while (
      fnl_timeline_can_travel (self, forward)
      && fnl_range_equal (g_array_index (self->history, FnlRange, self->history_position), view));

  fnl_timeline_set_view (self, g_array_index (self->history, FnlRange, self->history_position));
}

void
fnl_timeline_go_to_end (FnlTimeline *self)
{
  fnl_timeline_remember_view (self);
  if (self->scene.session != NULL && !self->scene.session->is_complete)
    fnl_timeline_set_following (self, TRUE);
  else
    fnl_timeline_pan (self, fnl_viewport_get_x (&self->scene.viewport, get_extent (self).end)
                                - self->scene.viewport.width * (1 - FIT_MARGIN));
}

const FnlSectionLayout *
fnl_timeline_get_scroll (FnlTimeline *self)
{
  return &fnl_timeline_lay_out (self)->layout.sections[FNL_SECTION_MAIN];
}

static void
scroll_section (FnlTimeline *self, FnlStripSection which, int pixels)
{
  FnlSectionLayout *section = &self->scene.layout.sections[which];
  int before = section->scroll;

  fnl_section_layout_scroll (section, pixels);
  if (section->scroll != before)
    fnl_timeline_emit (self, FNL_CHANGE_VIEW);
}

void
fnl_timeline_scroll_to (FnlTimeline *self, int position)
{
  scroll_section (self, FNL_SECTION_MAIN, position - fnl_timeline_get_scroll (self)->scroll);
}

void
fnl_timeline_scroll_at (FnlTimeline *self, double y, int pixels)
{
  const FnlLayout *layout = &fnl_timeline_lay_out (self)->layout;
  FnlStripSection section = fnl_scene_find_section (&self->scene, y);

  scroll_section (self,
                  layout->sections[section].content_height > layout->sections[section].height
                      ? section
                      : FNL_SECTION_MAIN,
                  pixels);
}

void
fnl_timeline_scroll_into_view (FnlTimeline *self, const FnlStrip *strip, const FnlRect *row)
{
  const FnlScene *scene = fnl_timeline_lay_out (self);
  FnlRect bounds = fnl_scene_get_section_bounds (scene, strip->section);
  FnlRect part = row != NULL ? *row
                             : (FnlRect){ .y = fnl_scene_get_strip_top (scene, strip),
                                          .height = strip->height };
  int margin = MAX (MIN (bounds.height - part.height, 6 * scene->full_row_height) / 2, 0);

  if (part.y < bounds.y)
    scroll_section (self, strip->section, part.y - bounds.y - margin);
  else if (part.y + part.height > bounds.y + bounds.height)
    scroll_section (self, strip->section, part.y + part.height - bounds.y - bounds.height + margin);
}

void
fnl_timeline_set_anchor (FnlTimeline *self, double y)
{
  self->scene.layout.anchor = y;
}
