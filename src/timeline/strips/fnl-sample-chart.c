/* The layout and the hit test of a thread's chart of samples. */

#include "config.h"

#include "fnl-sample-chart.h"

#include "fnl-basics.h"
#include "layout/fnl-call-boxes.h"
#include "layout/fnl-hit.h"

/* A thread counts as idle if it ran for less than 1/IDLE_PART of the time in view. */
#define IDLE_PART 20
/* While the view moves, the chart does not shrink or shift by this many rows or fewer, so that it
 * does not keep jumping. */
#define SPARE_ROWS 3
#define N_DEPTH_PROBES 256

/* A summary of the stacks in view, estimated from a few probes. */
typedef struct
{
  FnlStackId stacks[FNL_N_STACK_PROBES];
  guint n_stacks;
  guint n_frames;       /* the depth of the deepest stack */
  gboolean has_samples; /* the view has samples, and not only waits */
  gboolean is_idle;
} Survey;

void
fnl_sample_chart_mark_main_threads (const GPtrArray *strips, const FnlSession *session)
{
  FnlStrip *oldest = NULL;

  for (guint id = 0; id < strips->len; id++)
    {
      FnlStrip *strip = g_ptr_array_index (strips, id);
      const FnlTrack *track = session->tracks[id];

      strip->chart.is_main = track->n_spans > 0;

      /* Take the sampled thread with the lowest id for the main thread, which holds unless the ids
       * have wrapped around. */
      if (!fnl_thread_samples_is_empty (fnl_samples_get_thread (&session->samples, id))
          && (oldest == NULL
              || track->info.system_id < session->tracks[oldest->id]->info.system_id))
        oldest = strip;
    }

  if (oldest != NULL)
    oldest->chart.is_main = TRUE;
}

static Survey
survey (const FnlSession *session, FnlTrackId track, FnlRange view)
{
  const FnlSamples *samples = &session->samples;
  const FnlThreadSamples *thread = fnl_samples_get_thread (samples, track);
  guint64 first = fnl_paged_array_search (&thread->samples, view.start);
  guint64 count = fnl_paged_array_search (&thread->samples, view.end) - first;
  guint64 n_probes = MIN (count, N_DEPTH_PROBES);
  double step = (double) fnl_range_length (view) / FNL_N_STACK_PROBES;
  double running = 0;
  Survey self = { 0 };

  for (guint64 i = 0; i < n_probes; i++)
    {
      FnlSample sample =
          fnl_paged_array_value (&thread->samples, FnlSample, first + i * count / n_probes);

      self.n_frames = MAX (self.n_frames, fnl_samples_get_stack (samples, sample.stack)->depth);
      running += (double) sample.weight * (double) count / (double) n_probes;
    }

  for (guint i = 0; i < FNL_N_STACK_PROBES; i++)
    {
      FnlRange part = { view.start + (FnlTime) (i * step),
                        view.start + (FnlTime) ((i + 1) * step) };
      FnlCover cover;

      if (!fnl_thread_find_next_cover (session, track, part.start, TRUE, &cover)
          || cover.range.start >= view.end)
        break;
      if (cover.range.start > part.end)
        continue;

      self.stacks[self.n_stacks++] = cover.stack;
      self.n_frames = MAX (self.n_frames, fnl_samples_get_stack (samples, cover.stack)->depth);
      if (!cover.is_blocked)
        running = MAX (running, (double) fnl_range_length (cover.range));
    }

  self.has_samples = running > 0;
  self.is_idle = running * IDLE_PART < (double) fnl_range_length (view);

  return self;
}

/* Returns the least depth at which the stacks have a function of the game, or G_MAXUINT if they
 * have none. _start is linked into the game, but counts as system code. */
static guint
find_start_of_game (const Survey *self, const FnlSamples *samples)
{
  guint start = G_MAXUINT;

  for (guint i = 0; i < self->n_stacks; i++)
    for (FnlStackId at = self->stacks[i]; at != FNL_ID_NONE;
         at = fnl_samples_get_stack (samples, at)->caller)
      if (fnl_location_is_of_game (fnl_samples_get_leaf (samples, at)))
        start = MIN (start, fnl_samples_get_stack (samples, at)->depth - 1);

  return start;
}

/* Returns the first stack depth to show. It skips the system code that starts a thread. If the rest
 * does not fit into @limit rows, it also skips outer frames that nearly all stacks share. */
static guint
choose_first_depth (const Survey *self, const FnlSamples *samples, guint start_of_game, guint limit)
{
  guint first = start_of_game != G_MAXUINT ? start_of_game : 0;
  FnlStackId trunk;

  if (self->n_frames <= first + limit || self->n_stacks == 0)
    return first;

  trunk = fnl_stacks_find_trunk (samples, self->stacks, self->n_stacks,
                                 self->n_stacks - self->n_stacks / 5);
  if (trunk == FNL_ID_NONE)
    return first;

  return CLAMP (fnl_samples_get_stack (samples, trunk)->depth - 1, first, self->n_frames - limit);
}

static guint
get_row_limit (const FnlScene *scene, const FnlStrip *strip)
{
  /* Compact rows are lower, so more of them fit. */
  guint usual = strip->chart.is_whole ? FNL_MAX_DEPTH
                                      : FNL_CHART_ROWS * scene->full_row_height / scene->row_height;

  return fnl_scene_get_depth_limit (scene, strip) ?: usual;
}

/* Whether the selected item is a call in the rows of sampled stacks of @strip. */
static gboolean
has_selected_call (const FnlScene *scene, const FnlStrip *strip)
{
  return scene->item.kind == FNL_ITEM_CALL && scene->item.track == strip->track
         && !scene->item.call.is_innermost;
}

static void
choose_rows (FnlStrip *strip, const FnlScene *scene, const Survey *in_view)
{
  const FnlSamples *samples = &scene->session->samples;
  FnlChartLayout *chart = &strip->chart;
  gboolean is_asked_for =
      chart->is_whole || strip->max_depth > 0 || has_selected_call (scene, strip);
  gboolean is_steady = !scene->layout.is_fresh && chart->n_rows > 0;
  gboolean is_following = scene->switches[FNL_SWITCH_FOLLOWING];
  guint start_of_game = find_start_of_game (in_view, samples);
  guint limit = get_row_limit (scene, strip);
  guint first = 0, n_rows;

  /* A thread that is idle or runs none of the game's code, such as a driver's worker, shows just
   * its innermost function, unless it is a main thread or the user asks for its stacks. */
  if (!is_asked_for && !chart->is_main && !(is_steady && is_following)
      && (in_view->is_idle || start_of_game == G_MAXUINT))
    {
      chart->n_rows = 0;
      return;
    }

  if (!chart->is_whole)
    first = choose_first_depth (in_view, samples, start_of_game, limit);
  if (is_steady && chart->first_depth < in_view->n_frames
      && (is_following || (guint) ABS ((int) (first - chart->first_depth)) <= SPARE_ROWS))
    first = chart->first_depth;

  n_rows = MIN (in_view->n_frames - MIN (first, in_view->n_frames), limit);
  if (is_steady && (is_following || chart->n_rows <= n_rows + SPARE_ROWS))
    n_rows = MAX (n_rows, MIN (chart->n_rows, limit));

  if (has_selected_call (scene, strip))
    {
      guint depth = scene->item.call.depth;

      first = CLAMP (first, depth + 1 - MIN (depth + 1, limit), depth);
      n_rows = MIN (MAX (MAX (in_view->n_frames, depth + 1) - first, n_rows), limit);
    }

  chart->first_depth = first;
  chart->n_rows = n_rows;
}

gboolean
fnl_sample_chart_lay_out (FnlStrip *strip, const FnlScene *scene, int heights[FNL_N_PARTS])
{
  Survey in_view;

  if (fnl_thread_samples_is_empty (fnl_samples_get_thread (&scene->session->samples, strip->track))
      || (strip->is_collapsed && heights[FNL_PART_ROWS] > 0))
    {
      strip->chart.n_rows = 0;
      return FALSE;
    }

  in_view = survey (scene->session, strip->track, fnl_viewport_get_range (&scene->viewport));
  if (strip->is_collapsed)
    strip->chart.n_rows = 0;
  else
    choose_rows (strip, scene, &in_view);

  heights[FNL_PART_INNERMOST] = scene->row_height;
  if (strip->chart.n_rows > 0)
    heights[FNL_PART_CALLS] = FNL_CHART_GAP + (int) strip->chart.n_rows * scene->row_height;

  return in_view.has_samples || (in_view.n_stacks > 0 && strip->chart.is_main);
}

void
fnl_sample_chart_hit_test (const FnlScene *scene, double x, double offset, FnlHit *hit)
{
  const FnlSamples *samples = &scene->session->samples;
  const FnlStrip *strip = hit->strip;
  g_autoptr (GArray) runs = fnl_stack_runs_new (scene->session, strip->track, &scene->viewport);
  g_autofree FnlCallBox *boxes = g_new (FnlCallBox, runs->len + 1);
  int below_gap = (int) offset - strip->part_tops[FNL_PART_CALLS] - FNL_CHART_GAP;
  guint depth =
      below_gap < 0 ? FNL_INNERMOST_ROW : strip->chart.first_depth + below_gap / scene->row_height;
  guint n_boxes = fnl_boxes_of_calls (runs, samples, depth, boxes);
  int column = (int) x - scene->header_width;
  const FnlCallBox *box = boxes;

  while (box < boxes + n_boxes && box->right <= column)
    box++;
  if (box == boxes + n_boxes || box->left > column)
    return;

  /* Take the call's stack from the sample under the pointer, since the source line may differ along
   * the box. */
  FNL_ARRAY_FOREACH (const FnlStackRun, run, runs)
    if (column >= run->left && column < run->right)
      {
        FnlSampledCall call = { box->range,
                                run->cover.range.start + fnl_range_length (run->cover.range) / 2,
                                fnl_samples_get_stack (samples, box->frame)->depth - 1,
                                depth == FNL_INNERMOST_ROW };

        fnl_sampled_call_extend (&call, scene->session, strip->track);
        hit->item = fnl_item_of_call (strip->track, &call);
      }
}
