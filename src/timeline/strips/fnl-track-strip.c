#include "config.h"

/* The strip of a track (a thread, a GPU queue, a core or an async track): its layout, hit test and
 * tooltip. It is only as high as what it has in view. */

#include <glib/gi18n-lib.h>

#include "fnl-sample-chart.h"
#include "fnl-text.h"
#include "layout/fnl-hit.h"
#include "paint/fnl-painter.h"
#include "scene/fnl-item-facts.h"

#define LINE_HEIGHT 8
/* The least height of a sampled thread's strip, whose header has a second line for a caption. */
#define MIN_SAMPLED_HEIGHT 35
#define FENCE_ROW_HEIGHT 16
#define MAX_LISTED_MARKERS 8
/* A lane keeps up to this many rows that it no longer needs, so that tracks do not jump while the
 * view moves. */
#define SPARE_ROWS 3

static guint
count (const FnlSession *session)
{
  return session->n_tracks;
}

static void
update (FnlStrip *strip, const FnlSession *session)
{
  static const FnlStripRank ranks[FNL_N_TRACK_KINDS] = { [FNL_TRACK_THREAD] = FNL_RANK_THREAD,
                                                         [FNL_TRACK_GPU_QUEUE] = FNL_RANK_GPU,
                                                         [FNL_TRACK_ASYNC] = FNL_RANK_ASYNC,
                                                         [FNL_TRACK_CORE] = FNL_RANK_CORE };
  const FnlTrack *track = session->tracks[strip->id];

  strip->track = strip->id;
  strip->name = track->info.name;
  strip->group = track->info.group;
  strip->group_order = track->info.group_order;
  strip->rank = ranks[track->kind];
  strip->family = track->kind == FNL_TRACK_GPU_QUEUE ? FNL_FAMILY_GPU : FNL_FAMILY_CPU;
  strip->is_empty =
      fnl_track_is_empty (track)
      && fnl_thread_samples_is_empty (fnl_samples_get_thread (&session->samples, strip->id));
}

static gboolean
has_moments_in_view (const FnlPagedArray *array, FnlRange view)
{
  guint64 index = fnl_paged_array_search (array, view.start);

  return index < array->end && fnl_paged_array_get_time (array, index) <= view.end;
}

/* Counts the rows with a span in view, by binary search: a row can have one only if every row above
 * it does. */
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
get_row_limit (const FnlScene *scene, const FnlStrip *strip)
{
  return strip->is_collapsed ? 1 : fnl_scene_get_depth_limit (scene, strip) ?: FNL_MAX_DEPTH;
}

static guint
lay_out_lanes (const FnlScene *scene, FnlStrip *strip, FnlRange view)
{
  const FnlTrack *track = scene->session->tracks[strip->id];
  guint limit = get_row_limit (scene, strip);
  guint total = 0;

  g_array_set_size (strip->lane_rows, track->n_lanes);
  for (guint lane = 0; lane < track->n_lanes; lane++)
    {
      guint *shown = &g_array_index (strip->lane_rows, guint, lane);
      guint needed = strip->is_collapsed && total > 0
                         ? 0
                         : count_rows_in_view (&track->lanes[lane], limit, view);
      gboolean may_keep =
          scene->switches[FNL_SWITCH_FOLLOWING] || (needed > 0 && *shown <= needed + SPARE_ROWS);

      if (needed > *shown || scene->layout.is_fresh || strip->is_collapsed || !may_keep)
        *shown = needed;
      total += *shown;
    }

  return total;
}

static gboolean
has_selected_state (const FnlScene *scene, const FnlStrip *strip)
{
  return scene->item.track == strip->track
         && (scene->item.kind == FNL_ITEM_STRETCH || scene->item.kind == FNL_ITEM_CALL);
}

static int
lay_out (FnlStrip *strip, const FnlScene *scene)
{
  const FnlTrack *track = scene->session->tracks[strip->id];
  FnlRange view = fnl_viewport_get_range (&scene->viewport);
  gboolean is_queue = track->kind == FNL_TRACK_GPU_QUEUE;
  int heights[FNL_N_PARTS] = { 0 };
  gboolean has_samples, is_empty;

  heights[FNL_PART_ROWS] = (int) lay_out_lanes (scene, strip, view) * scene->row_height;
  if (track->lines[FNL_LINE_BUSY].end > 0 || track->lines[FNL_LINE_WAITING].end > 0)
    heights[FNL_PART_LINE] = LINE_HEIGHT;
  if (has_moments_in_view (&track->fence_markers, view))
    heights[FNL_PART_FENCES] = fnl_scene_grow (scene, FENCE_ROW_HEIGHT);
  if (has_moments_in_view (&track->instants, view))
    heights[FNL_PART_INSTANTS] = FNL_INSTANT_ROW_HEIGHT;
  has_samples = fnl_sample_chart_lay_out (strip, scene, heights);

  /* A GPU queue is shown even with nothing in view, since an idle GPU is worth seeing. */
  is_empty = !is_queue && !has_samples && !has_selected_state (scene, strip)
             && heights[FNL_PART_ROWS] + heights[FNL_PART_FENCES] + heights[FNL_PART_INSTANTS] == 0
             && !fnl_row_touches (&track->lines[FNL_LINE_BUSY], view);

  if (strip->is_collapsed)
    heights[FNL_PART_FENCES] = heights[FNL_PART_INSTANTS] = 0;

  strip->part_tops[0] = FNL_STRIP_PADDING;
  for (guint part = 0; part < FNL_N_PARTS; part++)
    strip->part_tops[part + 1] = strip->part_tops[part] + heights[part];

  if ((strip->is_empty
       || (is_empty && scene->switches[FNL_SWITCH_HIDE_EMPTY]
           && strip->section == FNL_SECTION_MAIN))
      && !strip->has_link)
    return 0;

  return MAX (strip->part_tops[FNL_N_PARTS] + FNL_STRIP_PADDING,
              fnl_scene_grow (scene, heights[FNL_PART_INNERMOST] > 0 ? MIN_SAMPLED_HEIGHT
                                                                     : FNL_MIN_STRIP_HEIGHT));
}

static void
prefetch_layout (const FnlStrip *strip, const FnlScene *scene)
{
  const FnlTrack *track = scene->session->tracks[strip->id];
  FnlRange view = fnl_viewport_get_range (&scene->viewport);
  guint limit = get_row_limit (scene, strip);

  for (guint lane = 0; lane < track->n_lanes; lane++)
    for (guint depth = 0; depth < MIN (track->lanes[lane].n_rows, limit); depth++)
      fnl_row_prefetch_touches (&track->lanes[lane].rows[depth], view);
}

/* Finds the row of spans at @y. */
static gboolean
find_row (const FnlScene *scene, const FnlStrip *strip, double y, guint *lane, guint *depth)
{
  double offset = y - fnl_scene_get_strip_top (scene, strip) - strip->part_tops[FNL_PART_ROWS];

  if (offset < 0)
    return FALSE;

  *depth = (guint) (offset / scene->row_height);
  for (*lane = 0; *lane < strip->lane_rows->len; (*lane)++)
    {
      guint shown = g_array_index (strip->lane_rows, guint, *lane);

      if (*depth < shown)
        return TRUE;
      *depth -= shown;
    }

  return FALSE;
}

static gboolean
find_in_row (const FnlScene *scene, const FnlRow *row, double x, guint64 *index)
{
  FnlTime time = fnl_scene_get_time_at (scene, x);
  FnlSpan span;

  /* Take the span under the pointer if it is at least a pixel wide. Otherwise the longest span in
   * or near the pointer's column wins, since the longest is the one that is drawn. */
  *index = fnl_row_search (row, time + 1);
  if (fnl_row_get (row, *index, &span) && span.start <= time
      && (double) (span.end - span.start) >= scene->viewport.scale)
    return TRUE;

  return fnl_row_find_longest (row, fnl_scene_get_range_around (scene, x, 0), index)
         || fnl_row_find_longest (row, fnl_scene_get_range_around (scene, x, FNL_HIT_REACH / 2.0),
                                  index);
}

static void
hit_row (const FnlScene *scene, const FnlTrack *track, FnlSpanRef ref, double x, FnlHit *hit)
{
  const FnlRow *row = fnl_track_get_row (track, ref.lane, ref.depth);
  const FnlRow *matching =
      scene->matches != NULL ? fnl_matches_get_row (scene->matches, track->id, ref.lane, ref.depth)
                             : NULL;
  FnlSpan span;

  if (matching != NULL && find_in_row (scene, matching, x, &ref.index)
      && fnl_row_get (matching, ref.index, &span))
    {
      span.depth = ref.depth;
      hit->item = fnl_item_of_span (fnl_track_find_span (track, ref.lane, &span));
    }
  if (hit->item.kind == FNL_ITEM_NONE && find_in_row (scene, row, x, &ref.index))
    hit->item = fnl_item_of_span (ref);
}

/* Finds the thread's running, ready or blocked stretch at @x. If that is narrower than a pixel, the
 * longest running stretch in that column is hit instead, since that one is drawn. */
static void
hit_states (const FnlScene *scene, const FnlTrack *track, double x, FnlHit *hit)
{
  const FnlRow *turns = &track->lines[FNL_LINE_BUSY];
  guint64 index;
  FnlSpan turn;

  hit->item = fnl_item_find_stretch (scene->session, track->id, hit->time);
  if ((double) fnl_range_length (hit->item.range) < scene->viewport.scale
      && fnl_row_find_longest (turns, fnl_scene_get_range_around (scene, x, 0), &index)
      && fnl_row_get (turns, index, &turn))
    hit->item = fnl_item_find_stretch (scene->session, track->id, turn.start);
}

static void
hit_line (const FnlScene *scene, const FnlTrack *track, double x, FnlHit *hit)
{
  FnlGpuWork work = fnl_track_find_work (track, hit->time);
  FnlRange stall = fnl_track_find_stall (track, hit->time);

  if (track->kind != FNL_TRACK_GPU_QUEUE)
    return;

  if (work.start == FNL_TIME_NONE && stall.start == FNL_TIME_NONE
      && !fnl_scene_find_nearest (scene, &track->work, x, &work))
    fnl_scene_find_nearest (scene, &track->stalls, x, &stall);

  if (work.start != FNL_TIME_NONE)
    hit->item = fnl_item_of_work (track->id, &work);
  else if (stall.start != FNL_TIME_NONE)
    hit->item = fnl_item_of_stall (track->id, stall);
}

/* Finds the fence marker nearest to @x, preferring one of @operation. The pointer's y chooses that:
 * signals are drawn in the upper half of the row, and waits in the lower. */
static void
hit_fences (const FnlScene *scene,
            const FnlTrack *track,
            double x,
            FnlFenceOperation operation,
            FnlHit *hit)
{
  g_autofree FnlFenceBox *boxes = g_new (FnlFenceBox, scene->viewport.width);
  guint n_boxes =
      fnl_boxes_of_fences (&track->fence_markers, &scene->viewport, hit->strip->fence_times, boxes);
  int column = (int) x - scene->header_width;
  int nearest = FNL_FENCE_MARK_SIZE + 2 * FNL_HIT_REACH;

  for (const FnlFenceBox *box = boxes; box < boxes + n_boxes; box++)
    {
      int distance = MAX (MAX (box->left - column, column + 1 - box->right), 0);
      guint64 index = distance < nearest
                          ? fnl_fence_box_find (box, &track->fence_markers, operation)
                          : box->end;

      distance += index == box->end ? FNL_HIT_REACH : 0;
      if (distance < nearest)
        {
          nearest = distance;
          hit->item = fnl_item_of_fence (&fnl_paged_array_value (
              &track->fence_markers, FnlFenceMarker, MIN (index, box->end - 1)));
          hit->first_marker = box->first;
          hit->end_marker = box->end;
        }
    }
}

static void
hit_test (const FnlScene *scene, double x, double y, FnlHit *hit)
{
  const FnlTrack *track = scene->session->tracks[hit->strip->id];
  const int *tops = hit->strip->part_tops;
  double offset = y - fnl_scene_get_strip_top (scene, hit->strip);
  FnlMarker instant;
  guint lane;
  guint depth;

  if (offset >= tops[FNL_PART_INNERMOST] && offset < tops[FNL_N_PARTS])
    fnl_sample_chart_hit_test (scene, x, offset, hit);
  else if (offset < tops[FNL_PART_FENCES] && fnl_track_has_states (track))
    hit_states (scene, track, x, hit);
  else if (offset < tops[FNL_PART_FENCES])
    hit_line (scene, track, x, hit);
  else if (offset < tops[FNL_PART_INSTANTS])
    hit_fences (scene, track, x,
                offset < (tops[FNL_PART_FENCES] + tops[FNL_PART_INSTANTS]) / 2.0 ? FNL_FENCE_SIGNAL
                                                                                 : FNL_FENCE_WAIT,
                hit);
  else if (offset < tops[FNL_PART_ROWS]
           && fnl_scene_find_nearest (scene, &track->instants, x, &instant))
    hit->item = (FnlItem){ FNL_ITEM_INSTANT, track->id, .marker = instant };
  else if (find_row (scene, hit->strip, y, &lane, &depth))
    hit_row (scene, track, (FnlSpanRef){ track->id, lane, depth }, x, hit);

  /* A stall tints the whole height of its queue, so it is hit wherever no other item is. */
  if (hit->item.kind == FNL_ITEM_NONE
      && fnl_track_find_stall (track, hit->time).start != FNL_TIME_NONE)
    hit_line (scene, track, x, hit);
}

static void
list_markers (const FnlScene *scene, const FnlTrack *track, const FnlHit *hit, GString *markup)
{
  guint64 n_markers = hit->end_marker - hit->first_marker;
  char count[FNL_NUMBER_TEXT_SIZE];
  g_autofree char *title =
      g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%s marker here",
                                    "%s markers here; click again for the next", n_markers),
                       fnl_text_format_count (n_markers, count));

  fnl_tooltip_add_title (markup, title);
  if (n_markers > MAX_LISTED_MARKERS)
    g_string_append (markup, "\n…");

  FNL_FOR_INDICES (FnlFenceMarker, marker, &track->fence_markers,
                   hit->end_marker - MIN (n_markers, MAX_LISTED_MARKERS), hit->end_marker)
    {
      FnlItem item = fnl_item_of_fence (marker);
      g_autofree char *name = fnl_item_dup_title (&item, scene->session);

      fnl_tooltip_add_line (markup, marker->operation == FNL_FENCE_SIGNAL ? "◥" : "◢", name);
    }
}

static void
add_tooltip (const FnlScene *scene, const FnlHit *hit, GString *markup)
{
  const FnlTrack *track = scene->session->tracks[hit->strip->id];
  const FnlThreadSamples *sampled = fnl_samples_get_thread (&scene->session->samples, track->id);
  char text[FNL_NUMBER_TEXT_SIZE];

  if (hit->area == FNL_AREA_HEADER && track->kind == FNL_TRACK_THREAD && track->info.system_id != 0)
    {
      g_snprintf (text, sizeof text, "%" G_GUINT64_FORMAT, track->info.system_id);
      fnl_tooltip_add_line (markup, _ ("Thread id"), text);
    }
  if (hit->area == FNL_AREA_HEADER)
    fnl_tooltip_add_line (markup, _ ("Spans"), fnl_text_format_count (track->n_spans, text));
  if (hit->area == FNL_AREA_HEADER && !fnl_thread_samples_is_empty (sampled))
    fnl_tooltip_add_line (markup, _ ("Stack samples"),
                          fnl_text_format_count (fnl_paged_array_length (&sampled->samples), text));
  if (hit->end_marker - hit->first_marker > 1)
    list_markers (scene, track, hit, markup);
}

const FnlStripClass fnl_track_strip_class = {
  .has_depth = TRUE,
  .count = count,
  .update = update,
  .choose_shown = fnl_sample_chart_mark_main_threads,
  .lay_out = lay_out,
  .paint = fnl_track_strip_paint,
  .prefetch_layout = prefetch_layout,
  .prefetch_paint = fnl_track_strip_prefetch,
  .hit_test = hit_test,
  .add_tooltip = add_tooltip,
};
