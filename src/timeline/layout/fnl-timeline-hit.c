#include "config.h"

/* What is under the pointer. */

#include <math.h>

#include "fnl-boxes.h"
#include "fnl-fence-boxes.h"
#include "state/fnl-timeline-private.h"

/* How far from something thin the pointer may be, in pixels. */
#define REACH 4
#define CURVE_SEGMENTS 24
#define MAX_ARROWS_TESTED 1000

static FnlRange
get_range_around (FnlTimeline *self, double x, double reach)
{
  return (FnlRange){ fnl_timeline_get_time_at (self, floor (x) - reach),
                     fnl_timeline_get_time_at (self, floor (x) + 1 + reach) };
}

static double
get_distance_to_segment (double x, double y, double x0, double y0, double x1, double y1)
{
  double squared_length = (x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0);
  double along = squared_length > 0
                     ? CLAMP (((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / squared_length, 0, 1)
                     : 0;

  return hypot (x - (x0 + along * (x1 - x0)), y - (y0 + along * (y1 - y0)));
}

static double
evaluate (const double points[4], double t)
{
  double u = 1 - t;

  return u * u * u * points[0] + 3 * u * u * t * points[1] + 3 * u * t * t * points[2]
         + t * t * t * points[3];
}

static double
get_distance_to_curve (const FnlCurve *curve, double x, double y)
{
  double nearest = INFINITY;

  for (guint i = 0; i < CURVE_SEGMENTS; i++)
    {
      double from = (double) i / CURVE_SEGMENTS;
      double to = (double) (i + 1) / CURVE_SEGMENTS;

      nearest =
          fmin (nearest,
                get_distance_to_segment (x, y, evaluate (curve->x, from), evaluate (curve->y, from),
                                         evaluate (curve->x, to), evaluate (curve->y, to)));
    }

  return nearest;
}

/* How much an end is "here": a click on an arrow goes to the end that is less so. */
static int
rank_end (FnlTimeline *self, const FnlLinkEnd *end)
{
  FnlItem selected = fnl_item_of_span (fnl_item_find_span (&self->selection, self->session));

  return end->is_own + (selected.kind != FNL_ITEM_NONE && fnl_item_equal (&end->item, &selected));
}

static void
hit_links (FnlTimeline *self, const FnlLinks *links, double x, double y, FnlHit *hit)
{
  double nearest = REACH - 1;

  for (guint i = 0, n_tested = 0;
       links != NULL && i < links->links->len && n_tested < MAX_ARROWS_TESTED; i++)
    {
      const FnlLink *link = &g_array_index (links->links, FnlLink, i);
      double to_start;
      double to_end;
      double distance;
      FnlCurve curve;

      if (!fnl_timeline_get_curve (self, link, &curve))
        continue;

      n_tested++;
      to_start = hypot (x - curve.x[0], y - curve.y[0]);
      to_end = hypot (x - curve.x[3], y - curve.y[3]);
      distance = get_distance_to_curve (&curve, x, y);

      /* Right at an end, the click is for what the arrow points at. */
      if (distance < nearest && MIN (to_start, to_end) > 2 * REACH)
        {
          int pull = rank_end (self, &link->to) - rank_end (self, &link->from);
          gboolean goes_back = pull != 0 ? pull > 0 : to_end < to_start;

          nearest = distance;
          hit->area = FNL_AREA_ARROW;
          hit->label = link->title;
          hit->item = goes_back ? link->from.item : link->to.item;
        }
    }
}

/* The element of @array that is nearest to @x and within reach, or NULL. */
static gconstpointer
find_nearest (FnlTimeline *self, const FnlPagedArray *array, double x)
{
  guint64 next = fnl_paged_array_search (array, fnl_timeline_get_time_at (self, x + 1));
  gconstpointer found = NULL;
  double nearest = REACH + 1;

  for (guint64 i = MAX (next, array->first + 1) - 1; i <= next && i < array->end; i++)
    {
      double distance =
          fabs (fnl_timeline_get_x (self, *fnl_paged_array_at (array, FnlTime, i)) - x);

      if (distance < nearest)
        {
          nearest = distance;
          found = fnl_paged_array_get (array, i);
        }
    }

  return found;
}

static void
hit_ruler (FnlTimeline *self, double x, double y, FnlHit *hit)
{
  const FnlSession *session = self->session;
  const FnlMarker *bookmark;
  const FnlStatEvent *event;
  const FnlLogLine *line;
  FnlFrameKind kind;

  hit->area = FNL_AREA_RULER;
  if (y >= self->layout.markers_top)
    {
      hit->area = FNL_AREA_MARKERS;
      if (self->switches[FNL_SWITCH_SHOW_BOOKMARKS]
          && (bookmark = find_nearest (self, &session->bookmarks, x)) != NULL)
        hit->item = fnl_item_of_bookmark (bookmark);
      else if (fnl_timeline_shows_events (self)
               && (event = find_nearest (self, &session->frame_stats.events, x)) != NULL)
        hit->item = fnl_item_of_bookmark (&(FnlMarker){ event->time, event->text });
      else if (self->switches[FNL_SWITCH_SHOW_LOG]
               && (line = find_nearest (self, &session->log, x)) != NULL)
        hit->item = fnl_item_of_log_line (line);
    }
  else if (y >= self->layout.frames_top && fnl_timeline_get_frame_kind (self, &kind)
           && fnl_session_find_frame (session, kind, hit->time, &hit->frame)
           && fnl_timeline_get_x (
                  self, fnl_paged_array_at (&session->frames[kind], FnlFrame, hit->frame)->end)
                  >= x - 1)
    hit->area = FNL_AREA_FRAMES;
}

static gboolean
find_in_row (FnlTimeline *self, const FnlRow *row, double x, guint64 *index)
{
  FnlTime time = fnl_timeline_get_time_at (self, x);
  FnlSpan span;

  /* What is wide is hit exactly; of what shares a column, the longest, which is the one drawn. */
  *index = fnl_row_search (row, time + 1);
  if (fnl_row_get (row, *index, &span) && span.start <= time
      && (double) (span.end - span.start) >= self->viewport.scale)
    return TRUE;

  return fnl_row_find_longest (row, get_range_around (self, x, 0), index)
         || fnl_row_find_longest (row, get_range_around (self, x, REACH / 2.0), index);
}

static void
hit_row (FnlTimeline *self, const FnlTrack *track, FnlSpanRef ref, double x, FnlHit *hit)
{
  const FnlRow *row = fnl_track_get_row (track, ref.lane, ref.depth);
  const FnlRow *matching = self->matches != NULL
                               ? fnl_matches_get_row (self->matches, track->id, ref.lane, ref.depth)
                               : NULL;
  FnlSpan span;

  if (matching != NULL && find_in_row (self, matching, x, &ref.index)
      && fnl_row_get (matching, ref.index, &span))
    {
      span.depth = ref.depth;
      hit->item = fnl_item_of_span (fnl_track_find_span (track, ref.lane, &span));
    }
  if (hit->item.kind == FNL_ITEM_NONE && find_in_row (self, row, x, &ref.index))
    hit->item = fnl_item_of_span (ref);
}

static void
hit_line (FnlTimeline *self, const FnlTrack *track, double x, FnlHit *hit)
{
  const FnlRow *waiting = &track->lines[FNL_LINE_WAITING];
  const FnlGpuWork *work = fnl_track_find_work (track, hit->time);
  guint64 index;
  FnlSpan stall;

  if (work == NULL && find_in_row (self, waiting, x, &index)
      && fnl_row_get (waiting, index, &stall))
    hit->range = (FnlRange){ stall.start, stall.end };
  else if (work != NULL || (work = find_nearest (self, &track->work, x)) != NULL)
    hit->item = fnl_item_of_work (track->id, work);
}

static void
hit_fences (FnlTimeline *self, const FnlTrack *track, double x, FnlHit *hit)
{
  g_autofree FnlFenceBox *boxes = g_new (FnlFenceBox, self->viewport.width);
  guint n_boxes = fnl_boxes_of_fences (&track->fence_markers, &self->viewport,
                                       hit->strip->fence_samples, boxes);
  int column = (int) x - FNL_HEADER_WIDTH;
  const FnlFenceBox *found = NULL;
  int nearest = 3 * REACH;

  for (const FnlFenceBox *box = boxes; box < boxes + n_boxes; box++)
    {
      /* The label is at the right, so the reach is longer there. */
      int distance = MAX (MAX (2 * (box->left - column), column + 1 - box->right), 0);

      if (distance < nearest)
        {
          nearest = distance;
          found = box;
        }
    }
  if (found == NULL)
    return;

  hit->item = fnl_item_of_fence (&found->latest);
  hit->first_marker = found->first;
  hit->end_marker = found->end;
}

static void
hit_track (FnlTimeline *self, double x, double y, FnlHit *hit)
{
  const FnlTrack *track = self->session->tracks[hit->strip->id];
  const int *tops = hit->strip->part_tops;
  double offset = y - fnl_timeline_get_strip_top (self, hit->strip);
  const FnlMarker *instant;
  guint lane;
  guint depth;

  if (offset < tops[FNL_PART_FENCES])
    hit_line (self, track, x, hit);
  else if (offset < tops[FNL_PART_INSTANTS])
    hit_fences (self, track, x, hit);
  else if (offset < tops[FNL_PART_ROWS]
           && (instant = find_nearest (self, &track->instants, x)) != NULL)
    hit->item = (FnlItem){ FNL_ITEM_INSTANT, track->id, .marker = *instant };
  else if (fnl_timeline_find_row (self, hit->strip, y, &lane, &depth))
    hit_row (self, track, (FnlSpanRef){ track->id, lane, depth }, x, hit);
}

static void
hit_steps (FnlTimeline *self, double x, FnlHit *hit)
{
  FnlRange column = get_range_around (self, x, 0);

  for (guint i = 0; i < hit->strip->steps->len; i++)
    {
      const FnlStep *step = &g_array_index (hit->strip->steps, FnlStep, i);

      if (step->range.start <= column.end && step->range.end >= column.start
          && fnl_range_length (step->range) >= fnl_range_length (hit->range))
        {
          hit->item = step->item;
          hit->label = step->label;
          hit->range = step->range;
        }
    }
}

FnlHit
fnl_timeline_hit_test (FnlTimeline *self, double x, double y)
{
  const FnlLayout *layout = fnl_timeline_lay_out (self);
  FnlHit hit = { .time = fnl_timeline_get_time_at (self, x), .item = FNL_NO_ITEM };

  if (self->session == NULL || x < 0 || x >= self->width || y < 0 || y >= self->height)
    return hit;

  if (y < layout->ruler_height)
    {
      if (x >= FNL_HEADER_WIDTH)
        hit_ruler (self, x, y, &hit);
      return hit;
    }

  hit.strip = fnl_timeline_find_strip (self, y);
  if (hit.strip != NULL)
    hit.area = x < FNL_HEADER_WIDTH ? FNL_AREA_HEADER : FNL_AREA_STRIP;
  if (x < FNL_HEADER_WIDTH)
    return hit;

  hit_links (self, self->path_links, x, y, &hit);
  hit_links (self, self->links, x, y, &hit);
  if (hit.area == FNL_AREA_STRIP && hit.strip->kind == FNL_STRIP_TRACK)
    hit_track (self, x, y, &hit);
  else if (hit.area == FNL_AREA_STRIP && hit.strip->kind == FNL_STRIP_STEPS)
    hit_steps (self, x, &hit);

  return hit;
}
