#include "config.h"

/* Where each strip and each of its rows is. A track is as high as what it has in view. */

#include "state/fnl-timeline-private.h"

#define MIN_STRIP_HEIGHT 21
#define STRIP_PADDING 2
#define GRAPH_HEIGHT 56
#define PLOT_HEIGHT 84
#define WORK_LINE_HEIGHT 7
#define RUNNING_LINE_HEIGHT 3
#define FENCE_ROW_HEIGHT 14
#define INSTANT_ROW_HEIGHT 7
/* A lane keeps this many rows that it no longer needs, so that tracks do not jump as the view
 * moves. */
#define SPARE_ROWS 3
/* Zooming in by more than this at once counts as a jump. */
#define MAX_ZOOM_STEP 4

static gboolean
has_moments_in_view (const FnlPagedArray *array, FnlRange view)
{
  guint64 index = fnl_paged_array_search (array, view.start);

  return index < array->end && *fnl_paged_array_at (array, FnlTime, index) <= view.end;
}

/* A row has a span in view only if all above it have. */
static guint
count_rows_in_view (const FnlLane *lane, guint limit, FnlRange view)
{
  guint low = 0;
  guint high = MIN (lane->n_rows, limit);

  while (low < high)
    {
      guint middle = low == 0 ? 0 : (low + high) / 2;

      if (fnl_row_touches (&lane->rows[middle], view))
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}

static guint
get_row_limit (const FnlTimeline *self, const FnlStrip *strip)
{
  return strip->is_collapsed    ? 1
         : strip->max_depth > 0 ? strip->max_depth
         : self->max_depth > 0  ? self->max_depth
                                : FNL_MAX_DEPTH;
}

static guint
lay_out_lanes (FnlTimeline *self, FnlStrip *strip, FnlRange view, gboolean *is_empty)
{
  const FnlTrack *track = self->session->tracks[strip->id];
  guint limit = get_row_limit (self, strip);
  guint total = 0;

  g_array_set_size (strip->lane_rows, track->n_lanes);
  for (guint lane = 0; lane < track->n_lanes; lane++)
    {
      guint *shown = &g_array_index (strip->lane_rows, guint, lane);
      guint needed = strip->is_collapsed && total > 0
                         ? 0
                         : count_rows_in_view (&track->lanes[lane], limit, view);
      gboolean may_keep =
          self->switches[FNL_SWITCH_FOLLOWING] || (needed > 0 && *shown <= needed + SPARE_ROWS);

      if (needed > *shown || self->layout.is_fresh || strip->is_collapsed || !may_keep)
        *shown = needed;
      total += *shown;
    }
  *is_empty = total == 0;

  return total;
}

static int
lay_out_track (FnlTimeline *self, FnlStrip *strip)
{
  const FnlTrack *track = self->session->tracks[strip->id];
  FnlRange view = fnl_timeline_get_view (self);
  gboolean is_queue = track->kind == FNL_TRACK_GPU_QUEUE;
  int heights[FNL_N_PARTS] = { 0 };
  gboolean is_empty;

  heights[FNL_PART_ROWS] = (int) lay_out_lanes (self, strip, view, &is_empty) * self->row_height;
  if (track->lines[FNL_LINE_BUSY].end > 0 || track->lines[FNL_LINE_WAITING].end > 0)
    heights[FNL_PART_LINE] = is_queue ? WORK_LINE_HEIGHT : RUNNING_LINE_HEIGHT;
  if (has_moments_in_view (&track->fence_markers, view))
    heights[FNL_PART_FENCES] = fnl_timeline_grow (self, FENCE_ROW_HEIGHT);
  if (has_moments_in_view (&track->instants, view))
    heights[FNL_PART_INSTANTS] = INSTANT_ROW_HEIGHT;

  /* An idle queue is worth seeing. */
  is_empty = is_empty && !is_queue && heights[FNL_PART_FENCES] + heights[FNL_PART_INSTANTS] == 0
             && !fnl_row_touches (&track->lines[FNL_LINE_BUSY], view);
  if ((fnl_track_is_empty (track)
       || (is_empty && self->switches[FNL_SWITCH_HIDE_EMPTY] && strip->dock == FNL_DOCK_NONE))
      && !strip->has_link)
    return 0;

  if (strip->is_collapsed)
    heights[FNL_PART_FENCES] = heights[FNL_PART_INSTANTS] = 0;

  strip->part_tops[0] = STRIP_PADDING;
  for (guint part = 0; part < FNL_N_PARTS; part++)
    strip->part_tops[part + 1] = strip->part_tops[part] + heights[part];

  return MAX (strip->part_tops[FNL_N_PARTS] + STRIP_PADDING,
              fnl_timeline_grow (self, MIN_STRIP_HEIGHT));
}

static int
lay_out_strip (FnlTimeline *self, FnlStrip *strip)
{
  if (!fnl_timeline_wants_strip (self, strip))
    return 0;

  switch (strip->kind)
    {
    case FNL_STRIP_TRACK:
      return lay_out_track (self, strip);
    case FNL_STRIP_STEPS:
      return fnl_timeline_grow (self, FNL_ROW_HEIGHT) + 2 * STRIP_PADDING;
    case FNL_STRIP_COUNTER:
    case FNL_STRIP_PLOT:
    default:
      if (strip->is_collapsed)
        return fnl_timeline_grow (self, MIN_STRIP_HEIGHT);
      return fnl_timeline_grow (self, strip->kind == FNL_STRIP_PLOT ? PLOT_HEIGHT : GRAPH_HEIGHT)
             - (fnl_timeline_grow (self, FNL_ROW_HEIGHT) - self->row_height) * 2;
    }
}

static void
lay_out_ruler (FnlTimeline *self)
{
  const FnlSession *session = self->session;
  FnlLayout *layout = &self->layout;
  FnlFrameKind kind;
  gboolean has_markers =
      session != NULL
      && ((self->switches[FNL_SWITCH_SHOW_BOOKMARKS] && session->bookmarks.end > 0)
          || fnl_timeline_shows_events (self)
          || (self->switches[FNL_SWITCH_SHOW_LOG] && session->log.end > 0));

  layout->frames_top = fnl_timeline_grow (self, FNL_TICKS_HEIGHT);
  layout->markers_top =
      layout->frames_top
      + (fnl_timeline_get_frame_kind (self, &kind) ? fnl_timeline_grow (self, FNL_BAND_HEIGHT) : 0);
  layout->ruler_height =
      layout->markers_top + (has_markers ? fnl_timeline_grow (self, FNL_BAND_HEIGHT) : 0) + 1;
}

static void
limit_scroll (FnlDockLayout *dock)
{
  dock->scroll = CLAMP (dock->scroll, 0, MAX (dock->content_height - dock->height, 0));
}

static void
lay_out_docks (FnlTimeline *self)
{
  FnlDockLayout *top = &self->layout.docks[FNL_DOCK_TOP];
  FnlDockLayout *middle = &self->layout.docks[FNL_DOCK_NONE];
  FnlDockLayout *bottom = &self->layout.docks[FNL_DOCK_BOTTOM];
  int room = MAX (self->height - self->layout.ruler_height, 0);
  int docked_room = room - MIN (middle->content_height, room / 4);

  bottom->height =
      MIN (bottom->content_height, MAX (docked_room / 2, docked_room - top->content_height));
  top->height = MIN (top->content_height, docked_room - bottom->height);
  middle->height = room - top->height - bottom->height;

  top->top = self->layout.ruler_height;
  middle->top = top->top + top->height;
  bottom->top = middle->top + middle->height;
}

/* The strip that is to stay where it is. Scrolled to the very top, the timeline stays there. */
static const FnlStrip *
find_anchor (FnlTimeline *self)
{
  const FnlDockLayout *middle = &self->layout.docks[FNL_DOCK_NONE];
  const FnlStrip *strip = fnl_timeline_find_strip (self, MAX (self->layout.anchor, middle->top));

  return middle->scroll > 0 && strip != NULL && strip->dock == FNL_DOCK_NONE ? strip : NULL;
}

static void
prefetch_track (const FnlTrack *track, guint limit, FnlRange view)
{
  for (guint lane = 0; lane < track->n_lanes; lane++)
    for (guint depth = 0; depth < MIN (track->lanes[lane].n_rows, limit); depth++)
      fnl_row_prefetch_touches (&track->lanes[lane].rows[depth], view);
}

/* After a jump, each row may have to come from the disk, which is far quicker for all at once. */
static void
prefetch_after_jump (FnlTimeline *self)
{
  FnlRange view = fnl_timeline_get_view (self);
  FnlRange before = self->layout.view;

  self->layout.view = view;
  if (view.start <= before.end && view.end >= before.start
      && fnl_range_length (view) >= fnl_range_length (before) / MAX_ZOOM_STEP)
    return;

  for (guint i = 0; i < self->strips->len; i++)
    {
      const FnlStrip *strip = g_ptr_array_index (self->strips, i);

      if (strip->kind == FNL_STRIP_TRACK && fnl_timeline_wants_strip (self, strip))
        prefetch_track (self->session->tracks[strip->id], get_row_limit (self, strip), view);
    }
}

const FnlLayout *
fnl_timeline_lay_out (FnlTimeline *self)
{
  FnlLayout *layout = &self->layout;
  const FnlStrip *anchor;
  int anchor_y;

  if (layout->is_valid)
    return layout;

  prefetch_after_jump (self);
  anchor = find_anchor (self);
  anchor_y = anchor != NULL ? anchor->y : 0;

  for (FnlDock dock = 0; dock < FNL_N_DOCKS; dock++)
    layout->docks[dock].content_height = 0;
  for (guint i = 0; i < self->strips->len; i++)
    {
      FnlStrip *strip = g_ptr_array_index (self->strips, i);
      int *content_height = &layout->docks[strip->dock].content_height;

      strip->y = *content_height;
      strip->height = lay_out_strip (self, strip);
      strip->height = MIN (strip->height, G_MAXINT / 4 - *content_height);
      *content_height += strip->height;
    }

  lay_out_ruler (self);
  lay_out_docks (self);
  if (anchor != NULL)
    layout->docks[FNL_DOCK_NONE].scroll += anchor->y - anchor_y;
  for (FnlDock dock = 0; dock < FNL_N_DOCKS; dock++)
    limit_scroll (&layout->docks[dock]);
  layout->is_valid = TRUE;
  layout->is_fresh = FALSE;

  return layout;
}

int
fnl_timeline_get_strip_top (FnlTimeline *self, const FnlStrip *strip)
{
  const FnlDockLayout *dock = &self->layout.docks[strip->dock];

  return dock->top + strip->y - dock->scroll;
}

FnlRect
fnl_timeline_get_dock_bounds (FnlTimeline *self, FnlDock dock)
{
  return (FnlRect){ 0, self->layout.docks[dock].top, self->width, self->layout.docks[dock].height };
}

static FnlDock
find_dock (FnlTimeline *self, double y)
{
  if (y >= self->layout.docks[FNL_DOCK_BOTTOM].top)
    return FNL_DOCK_BOTTOM;

  return y >= self->layout.docks[FNL_DOCK_NONE].top ? FNL_DOCK_NONE : FNL_DOCK_TOP;
}

FnlStrip *
fnl_timeline_find_strip (FnlTimeline *self, double y)
{
  FnlDock dock = find_dock (self, y);

  for (guint i = 0; i < self->strips->len && y >= self->layout.ruler_height; i++)
    {
      FnlStrip *strip = g_ptr_array_index (self->strips, i);
      int top = fnl_timeline_get_strip_top (self, strip);

      if (strip->dock == dock && y >= top && y < top + strip->height)
        return strip;
    }

  return NULL;
}

FnlRect
fnl_timeline_get_place (FnlTimeline *self,
                        const FnlStrip *strip,
                        FnlStripPlace place,
                        guint lane,
                        guint depth)
{
  FnlStripPart part = place == FNL_PLACE_LINE     ? FNL_PART_LINE
                      : place == FNL_PLACE_FENCES ? FNL_PART_FENCES
                                                  : FNL_PART_ROWS;
  int top = fnl_timeline_get_strip_top (self, strip);
  FnlRect rect = { .y = top + strip->part_tops[part],
                   .height = strip->part_tops[part + 1] - strip->part_tops[part] };
  guint row = 0;

  if (rect.height == 0)
    return (FnlRect){ .y = top + STRIP_PADDING,
                      .height = MIN (strip->height - 2 * STRIP_PADDING,
                                     fnl_timeline_grow (self, FNL_ROW_HEIGHT)) };
  if (part != FNL_PART_ROWS)
    return rect;

  for (guint i = 0; i <= lane && i < strip->lane_rows->len; i++)
    {
      guint shown = g_array_index (strip->lane_rows, guint, i);

      row += i < lane ? shown : MIN (depth, MAX (shown, 1) - 1);
    }

  return (FnlRect){ .y =
                        rect.y + MIN ((int) row * self->row_height, rect.height - self->row_height),
                    .height = self->row_height };
}

gboolean
fnl_timeline_find_row (FnlTimeline *self,
                       const FnlStrip *strip,
                       double y,
                       guint *lane,
                       guint *depth)
{
  double offset = y - fnl_timeline_get_strip_top (self, strip) - strip->part_tops[FNL_PART_ROWS];

  if (offset < 0)
    return FALSE;

  *depth = (guint) (offset / self->row_height);
  for (*lane = 0; *lane < strip->lane_rows->len; (*lane)++)
    {
      guint shown = g_array_index (strip->lane_rows, guint, *lane);

      if (*depth < shown)
        return TRUE;
      *depth -= shown;
    }

  return FALSE;
}

FnlStrip *
fnl_timeline_place_item (FnlTimeline *self, const FnlItem *item, FnlRect *row)
{
  FnlSpanRef span = fnl_item_find_span (item, self->session);
  FnlStrip *strip =
      fnl_timeline_get_track_strip (self, span.track != FNL_ID_NONE ? span.track : item->track);

  if (strip == NULL || strip->height == 0 || item->kind == FNL_ITEM_BOOKMARK
      || item->kind == FNL_ITEM_LOG_LINE)
    return NULL;

  if (item->kind == FNL_ITEM_INSTANT)
    *row = (FnlRect){ .y = fnl_timeline_get_strip_top (self, strip)
                           + strip->part_tops[FNL_PART_INSTANTS],
                      .height = INSTANT_ROW_HEIGHT };
  else
    *row = fnl_timeline_get_place (self, strip,
                                   item->kind == FNL_ITEM_FENCE      ? FNL_PLACE_FENCES
                                   : item->kind == FNL_ITEM_GPU_WORK ? FNL_PLACE_LINE
                                                                     : FNL_PLACE_ROW,
                                   span.lane, span.depth);

  return strip;
}

gboolean
fnl_timeline_get_item_bounds (FnlTimeline *self, const FnlItem *item, FnlRect *bounds)
{
  const FnlLayout *layout = fnl_timeline_lay_out (self);
  const FnlStrip *strip;
  FnlRange range;
  FnlRect row;
  int left;
  int right;

  if (self->session == NULL || !fnl_item_get_range (item, self->session, &range))
    return FALSE;

  if ((strip = fnl_timeline_place_item (self, item, &row)) != NULL)
    row = fnl_rect_intersect ((FnlRect){ 0, row.y, self->width, row.height },
                              fnl_timeline_get_dock_bounds (self, strip->dock));
  else if (item->kind == FNL_ITEM_BOOKMARK || item->kind == FNL_ITEM_LOG_LINE)
    row = (FnlRect){ .y = layout->markers_top, .height = self->height - layout->markers_top };
  else
    return FALSE;

  left = fnl_viewport_get_column (&self->viewport, range.start);
  right = MAX (fnl_viewport_get_column (&self->viewport, range.end), left + 1);
  *bounds =
      fnl_rect_intersect ((FnlRect){ FNL_HEADER_WIDTH + left, row.y, right - left, row.height },
                          (FnlRect){ FNL_HEADER_WIDTH, 0, self->viewport.width, self->height });

  return bounds->width > 0 && bounds->height > 0;
}

FnlScroll
fnl_timeline_get_scroll (FnlTimeline *self)
{
  const FnlDockLayout *dock = &fnl_timeline_lay_out (self)->docks[FNL_DOCK_NONE];

  return (FnlScroll){ dock->scroll, dock->height, dock->content_height };
}

static void
scroll_dock (FnlTimeline *self, FnlDock which, int pixels)
{
  FnlDockLayout *dock = &self->layout.docks[which];
  int before = dock->scroll;

  dock->scroll += pixels;
  limit_scroll (dock);
  if (dock->scroll != before)
    fnl_timeline_emit (self, FNL_CHANGE_VIEW);
}

void
fnl_timeline_scroll_to (FnlTimeline *self, int position)
{
  scroll_dock (self, FNL_DOCK_NONE, position - fnl_timeline_get_scroll (self).position);
}

void
fnl_timeline_scroll_at (FnlTimeline *self, double y, int pixels)
{
  const FnlLayout *layout = fnl_timeline_lay_out (self);
  FnlDock dock = find_dock (self, y);

  scroll_dock (
      self, layout->docks[dock].content_height > layout->docks[dock].height ? dock : FNL_DOCK_NONE,
      pixels);
}

void
fnl_timeline_scroll_into_view (FnlTimeline *self, const FnlStrip *strip, FnlRect part)
{
  FnlRect bounds = fnl_timeline_get_dock_bounds (self, strip->dock);
  int margin =
      MAX (MIN (bounds.height - part.height, 6 * fnl_timeline_grow (self, FNL_ROW_HEIGHT)) / 2, 0);

  if (part.y < bounds.y)
    scroll_dock (self, strip->dock, part.y - bounds.y - margin);
  else if (part.y + part.height > bounds.y + bounds.height)
    scroll_dock (self, strip->dock, part.y + part.height - bounds.y - bounds.height + margin);
}

void
fnl_timeline_set_anchor (FnlTimeline *self, double y)
{
  self->layout.anchor = y;
}

gboolean
fnl_timeline_needs_layout (FnlTimeline *self)
{
  return !self->layout.is_valid;
}
