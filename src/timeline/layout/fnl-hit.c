#include "config.h"

#include "fnl-hit.h"

#include <math.h>

#define CURVE_SEGMENTS 24
#define MAX_ARROWS_TESTED 1000

FnlRange
fnl_scene_get_range_around (const FnlScene *self, double x, double reach)
{
  return (FnlRange){ fnl_scene_get_time_at (self, floor (x) - reach),
                     fnl_scene_get_time_at (self, floor (x) + 1 + reach) };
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
get_distance_to_curve (const FnlCurve *curve, double x, double y)
{
  double nearest = INFINITY;

  for (guint i = 0; i < CURVE_SEGMENTS; i++)
    {
      double from = (double) i / CURVE_SEGMENTS;
      double to = (double) (i + 1) / CURVE_SEGMENTS;

      nearest = fmin (nearest, get_distance_to_segment (x, y, fnl_curve_evaluate (curve->x, from),
                                                        fnl_curve_evaluate (curve->y, from),
                                                        fnl_curve_evaluate (curve->x, to),
                                                        fnl_curve_evaluate (curve->y, to)));
    }

  return nearest;
}

/* Scores an arrow's @end: 1 for being on the selected item, and 1 for leading to the selected span.
 * A click on an arrow goes to the end with the lower score. */
static int
rank_end (const FnlScene *self, const FnlLinkEnd *end)
{
  FnlItem selected = fnl_item_of_span (fnl_item_find_span (&self->item, self->session));

  return end->is_own + (selected.kind != FNL_ITEM_NONE && fnl_item_equal (&end->item, &selected));
}

static void
hit_links (const FnlScene *self, const FnlLinks *links, double x, double y, FnlHit *hit)
{
  double nearest = FNL_HIT_REACH - 1;

  for (guint i = 0, n_tested = 0;
       links != NULL && i < links->links->len && n_tested < MAX_ARROWS_TESTED; i++)
    {
      const FnlLink *link = &g_array_index (links->links, FnlLink, i);
      double to_start;
      double to_end;
      double distance;
      FnlCurve curve;

      if (!fnl_scene_get_curve (self, link, &curve))
        continue;

      n_tested++;
      to_start = hypot (x - curve.x[0], y - curve.y[0]);
      to_end = hypot (x - curve.x[3], y - curve.y[3]);
      distance = get_distance_to_curve (&curve, x, y);

      /* Close to either end, the pointer hits what lies under the arrow instead. */
      if (distance < nearest && MIN (to_start, to_end) > 2 * FNL_HIT_REACH)
        {
          int pull = rank_end (self, &link->to) - rank_end (self, &link->from);
          gboolean goes_back = pull != 0 ? pull > 0 : to_end < to_start;

          nearest = distance;
          hit->area = FNL_AREA_ARROW;
          hit->label = fnl_arrow_kind_get_title (link->kind);
          hit->item = goes_back ? link->from.item : link->to.item;
        }
    }
}

gboolean
fnl_scene_find_nearest (const FnlScene *self,
                        const FnlPagedArray *array,
                        double x,
                        gpointer element)
{
  guint64 next = fnl_paged_array_search (array, fnl_scene_get_time_at (self, x + 1));
  gboolean found = FALSE;
  double nearest = FNL_HIT_REACH + 1;

  for (guint64 i = MAX (next, array->first + 1) - 1; i <= next && i < array->end; i++)
    {
      double distance = fabs (fnl_scene_get_x (self, fnl_paged_array_get_time (array, i)) - x);

      if (distance < nearest)
        {
          nearest = distance;
          found = TRUE;
          fnl_paged_array_read (array, i, element);
        }
    }

  return found;
}

static void
hit_ruler (const FnlScene *self, double x, double y, FnlHit *hit)
{
  const FnlSession *session = self->session;
  FnlMarker bookmark;
  FnlStatEvent event;
  FnlLogLine line;

  hit->area = FNL_AREA_RULER;
  if (y >= self->layout.markers_top)
    {
      hit->area = FNL_AREA_MARKERS;
      if (self->shows_bookmarks && fnl_scene_find_nearest (self, &session->bookmarks, x, &bookmark))
        hit->item = fnl_item_of_bookmark (&bookmark);
      else if (self->shows_events
               && fnl_scene_find_nearest (self, &session->frame_stats.events, x, &event))
        hit->item = fnl_item_of_bookmark (&(FnlMarker){ event.time, event.text });
      else if (self->shows_log && fnl_scene_find_nearest (self, &session->log, x, &line))
        hit->item = fnl_item_of_log_line (&line);
    }
  else if (y >= self->ticks_height && self->frames != NULL
           && fnl_session_find_frame (session, self->frame_kind, hit->time, &hit->frame)
           && fnl_scene_get_x (self, fnl_paged_array_at (self->frames, FnlFrame, hit->frame)->end)
                  >= x - 1)
    hit->area = FNL_AREA_FRAMES;
}

FnlHit
fnl_scene_hit_test (const FnlScene *self, double x, double y)
{
  const FnlLayout *layout = &self->layout;
  FnlHit hit = { .time = fnl_scene_get_time_at (self, x), .item = FNL_NO_ITEM };

  g_return_val_if_fail (layout->is_valid, hit);

  if (self->session == NULL || x < 0 || x >= self->width || y < 0 || y >= self->height)
    return hit;

  if (y < layout->ruler_height)
    {
      if (x >= self->header_width)
        hit_ruler (self, x, y, &hit);
      return hit;
    }

  hit.strip = fnl_scene_find_strip (self, y);
  if (hit.strip != NULL)
    hit.area = x < self->header_width ? FNL_AREA_HEADER : FNL_AREA_STRIP;
  if (x < self->header_width)
    return hit;

  hit_links (self, fnl_scene_get_path_links (self), x, y, &hit);
  hit_links (self, self->links, x, y, &hit);
  if (hit.area == FNL_AREA_STRIP && hit.strip->klass->hit_test != NULL)
    hit.strip->klass->hit_test (self, x, y, &hit);

  return hit;
}

FnlItem
fnl_hit_get_clicked_item (const FnlHit *hit, const FnlScene *scene)
{
  const FnlPagedArray *markers;
  guint64 index;

  if (hit->end_marker - hit->first_marker < 2 || scene->item.kind != FNL_ITEM_FENCE)
    return hit->item;

  markers = &scene->session->tracks[hit->item.track]->fence_markers;
  index = MAX (fnl_paged_array_search (markers, scene->item.fence.time), hit->first_marker);
  for (; index < hit->end_marker
         && fnl_paged_array_get_time (markers, index) == scene->item.fence.time;
       index++)
    if (fnl_fence_marker_equal (&fnl_paged_array_value (markers, FnlFenceMarker, index),
                                &scene->item.fence))
      return fnl_item_of_fence (&fnl_paged_array_value (
          markers, FnlFenceMarker, index + 1 < hit->end_marker ? index + 1 : hit->first_marker));

  return hit->item;
}
