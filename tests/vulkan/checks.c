#include "config.h"

#include "fnl-load.h"
#include "spans/fnl-span-walker.h"
#include "test-vulkan.h"

#include <glib/gstdio.h>

GStrv
dup_environment (FnlTestDriver driver, Setup setup)
{
  GStrv environment = fnl_test_vulkan_dup_environment (driver, !(setup & WITHOUT_VALIDATION));

  if (setup & WITH_STATISTICS)
    environment = g_environ_setenv (environment, "FENCELINE_GPU_STATISTICS", "1", TRUE);

  return setup & WITH_LAYER ? fnl_test_vulkan_enable_layer (environment) : environment;
}

FnlSession *
load_recording (char *path)
{
  g_autoptr (GError) error = NULL;
  FnlSession *session = fnl_load (path, NULL, NULL, NULL, &error);

  g_assert_no_error (error);
  g_free (path);

  return session;
}

FnlSession *
record_demo (FnlTestDriver driver, Setup setup, const char *arguments)
{
  g_auto (GStrv) environment = dup_environment (driver, setup);

  return load_recording (fnl_test_record_demo_in ((const char *const *) environment, arguments));
}

const FnlTrack *
get_track (const FnlSession *session, const char *name)
{
  for (guint i = 0; i < session->n_tracks; i++)
    if (g_str_equal (session->tracks[i]->info.name, name)
        && !fnl_track_is_empty (session->tracks[i]))
      return session->tracks[i];

  g_error ("No track is named %s", name);
}

const FnlFence *
get_fence (const FnlSession *session, const char *name)
{
  for (guint i = 0; i < session->n_fences; i++)
    if (g_strcmp0 (session->fences[i].name, name) == 0)
      return &session->fences[i];

  g_error ("No fence is named %s", name);
}

const FnlCounter *
get_counter (const FnlSession *session, const char *name)
{
  for (guint i = 0; i < session->n_counters; i++)
    if (g_str_equal (session->counters[i].name, name))
      return &session->counters[i];

  g_error ("No counter is named %s", name);
}

/* Each span comes before its children. */
static GArray *
list_lane (const FnlSession *session, const FnlLane *lane)
{
  g_autoptr (FnlSpanWalker) walker =
      fnl_span_walker_new (lane, (FnlRange){ session->extent.start, session->extent.end + 1 });
  GArray *spans = g_array_new (FALSE, FALSE, sizeof (FnlSpan));
  FnlSpan span;

  while (fnl_span_walker_read (walker, &span, 1) == 1)
    g_array_append_val (spans, span);

  return spans;
}

GArray *
list_spans (const FnlSession *session, FnlTrackKind kind, const char *name)
{
  GArray *found = g_array_new (FALSE, FALSE, sizeof (FnlSpan));

  for (guint i = 0; i < session->n_tracks; i++)
    for (guint lane = 0; session->tracks[i]->kind == kind && lane < session->tracks[i]->n_lanes;
         lane++)
      {
        g_autoptr (GArray) spans = list_lane (session, &session->tracks[i]->lanes[lane]);

        for (guint k = 0; k < spans->len; k++)
          if (g_str_equal (
                  fnl_session_get_timer (session, g_array_index (spans, FnlSpan, k).timer)->name,
                  name))
            g_array_append_vals (found, &g_array_index (spans, FnlSpan, k), 1);
      }

  return found;
}

guint
count_spans (const FnlSession *session, FnlTrackKind kind, const char *name)
{
  g_autoptr (GArray) spans = list_spans (session, kind, name);

  return spans->len;
}

static void
describe_row (GString *text,
              const FnlSession *session,
              const FnlTrack *queue,
              guint depth,
              guint64 first,
              guint64 end,
              gint64 frame)
{
  const char *separator = "";

  for (FnlSpanRef ref = { queue->id, 0, depth, first }; ref.index < end; ref.index++)
    {
      FnlArgs args = fnl_track_get_span_args (queue, ref);
      guint64 first_child, children_end;
      FnlSpan span;
      FnlArg arg;

      if (frame != FNL_FRAME_NONE
          && !(fnl_args_find (args, FNL_ARG_FRAME, &arg) && arg.int_value == frame))
        continue;

      g_assert_true (fnl_session_get_span (session, ref, &span));
      g_string_append_printf (text, "%s%s", separator,
                              fnl_session_get_timer (session, span.timer)->name);
      separator = ", ";

      if (fnl_args_find (args, FNL_ARG_STATISTICS, &arg))
        {
          if (arg.statistics.counts[FNL_STATISTIC_VERTICES] > 0)
            g_string_append_printf (text, " %" G_GUINT64_FORMAT "v",
                                    arg.statistics.counts[FNL_STATISTIC_VERTICES]);
          if (arg.statistics.counts[FNL_STATISTIC_COMPUTE_INVOCATIONS] > 0)
            g_string_append_printf (text, " %" G_GUINT64_FORMAT "c",
                                    arg.statistics.counts[FNL_STATISTIC_COMPUTE_INVOCATIONS]);
        }

      fnl_track_get_children (queue, ref, &first_child, &children_end);
      if (first_child < children_end)
        {
          g_string_append (text, " (");
          describe_row (text, session, queue, depth + 1, first_child, children_end, frame);
          g_string_append_c (text, ')');
        }
    }
}

char *
dup_passes (const FnlSession *session, const FnlTrack *queue, gint64 frame)
{
  const FnlRow *row = fnl_track_get_row (queue, 0, 0);
  GString *text = g_string_new (NULL);

  g_assert_cmpuint (queue->n_lanes, <=, 1);
  if (row != NULL)
    describe_row (text, session, queue, 0, row->first, row->end, frame);

  return g_string_free (text, FALSE);
}

static void
assert_other_problems (const FnlSession *session, const char *ignored, const char *expected)
{
  g_autoptr (GString) codes = g_string_new (NULL);

  FNL_FOR_ALL (FnlProblem, problem, &session->problems)
    if (g_strcmp0 (problem->code, ignored) != 0)
      g_string_append_printf (codes, "%s%s", codes->len > 0 ? " " : "", problem->code);

  g_assert_cmpstr (codes->str, ==, expected);
}

static int
compare_codes (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

/* @expected is in alphabetical order, whereas a session lists its losses first. */
void
assert_problems (const FnlSession *session, const char *expected)
{
  g_autoptr (GPtrArray) codes = g_ptr_array_new ();
  g_autofree char *text = NULL;

  FNL_FOR_ALL (FnlProblem, problem, &session->problems)
    g_ptr_array_add (codes, (gpointer) problem->code);
  g_ptr_array_sort (codes, compare_codes);
  g_ptr_array_add (codes, NULL);

  text = g_strjoinv (" ", (char **) codes->pdata);
  g_assert_cmpstr (text, ==, expected);
}

void
assert_layer_problems (const FnlSession *session, FnlTestDriver driver, const char *expected)
{
  gboolean is_calibrated = driver == LAVAPIPE || fnl_test_vulkan_get_chosen_driver () != NULL;

  g_assert_cmpint (fnl_test_find_problem (session, "approximate-gpu-clock") == NULL, ==,
                   is_calibrated);
  assert_other_problems (session, "approximate-gpu-clock", expected);
}

static FnlGpuWork
find_submitted (const FnlTrack *queue, FnlMoment submit)
{
  FNL_FOR_ALL (FnlGpuWork, work, &queue->work)
    if (work->submit.time == submit.time)
      return *work;

  return FNL_GPU_WORK_NONE;
}

/* Returns whether it was the host's. */
static gboolean
assert_wait_ends_after (const FnlSession *session,
                        const FnlFenceMarker *wait,
                        const FnlFenceMarker *signal)
{
  const FnlTrack *track = session->tracks[wait->track];
  FnlGpuWork work;
  FnlSpan span;

  if (track->kind == FNL_TRACK_THREAD)
    {
      g_assert_true (
          fnl_session_get_span (session, fnl_track_find_innermost (track, wait->time), &span));
      g_assert_true (fnl_session_get_timer (session, span.timer)->flags & FNL_TIMER_IS_WAIT);
      g_assert_cmpint (signal->time, <=, span.end);
      return TRUE;
    }

  work = wait->has_gpu_time ? find_submitted (track, wait->cpu) : FNL_GPU_WORK_NONE;
  if (work.start != FNL_TIME_NONE)
    g_assert_cmpint (signal->time, <=, work.start);

  return FALSE;
}

guint
assert_causes_come_first (const FnlSession *session)
{
  guint n_host_waits = 0;

  for (guint i = 0; i < session->n_tracks; i++)
    {
      FnlTime busy_until = G_MININT64;

      FNL_FOR_ALL (FnlGpuWork, work, &session->tracks[i]->work)
        {
          g_assert_cmpuint (work->submit.track, !=, FNL_ID_NONE);
          g_assert_cmpint (work->submit.time, <=, work->start);
          g_assert_cmpint (busy_until, <=, work->start);
          busy_until = work->end;
        }
    }

  for (const FnlFence *fence = session->fences; fence < session->fences + session->n_fences;
       fence++)
    FNL_FOR_ALL (FnlFenceMarker, wait, &fence->waits)
      {
        FnlFenceMarker signal = fnl_fence_resolve (fence, wait->value);

        g_assert_cmpint (signal.time, !=, FNL_TIME_NONE);
        n_host_waits += assert_wait_ends_after (session, wait, &signal);
      }

  return n_host_waits;
}

guint
count_arrows (const FnlSession *session, const char *fence_name, const char *from, const char *to)
{
  const FnlFence *fence = get_fence (session, fence_name);
  guint count = 0;

  FNL_FOR_ALL (FnlFenceMarker, wait, &fence->waits)
    {
      FnlFenceMarker signal = fnl_fence_resolve (fence, wait->value);

      count += signal.value == wait->value && signal.track == get_track (session, from)->id
               && wait->track == get_track (session, to)->id;
    }

  return count;
}

static gboolean
do_overlap (const FnlTrack *a, const FnlTrack *b)
{
  FNL_FOR_ALL (FnlGpuWork, first, &a->work)
    FNL_FOR_ALL (FnlGpuWork, second, &b->work)
      if (MAX (first->start, second->start) < MIN (first->end, second->end))
        return TRUE;

  return FALSE;
}

void
assert_demo_queues (const FnlSession *session, guint n_frames)
{
  const FnlTrack *graphics = get_track (session, "Graphics"),
                 *compute = get_track (session, "Compute"),
                 *transfer = get_track (session, "Transfer");
  FnlSessionCounts counts = fnl_session_get_counts (session);

  g_assert_cmpuint (counts.game_frames, ==, n_frames);
  g_assert_cmpuint (counts.render_frames, ==, n_frames);
  g_assert_cmpuint (counts.gpu_queues, ==, 3);
  g_assert_cmpuint (counts.fence_signals, ==, 4 * n_frames);
  g_assert_cmpuint (counts.fence_waits, ==, 5 * n_frames);
  g_assert_cmpuint (fnl_paged_array_length (&graphics->work), ==, 2 * n_frames);
  g_assert_cmpuint (fnl_paged_array_length (&compute->work), ==, n_frames);
  g_assert_cmpuint (fnl_paged_array_length (&transfer->work), ==, n_frames);
  g_assert_cmpuint (assert_causes_come_first (session), ==, n_frames);

  g_assert_cmpuint (count_arrows (session, "Streamed", "Streaming", "Transfer"), ==, n_frames);
  g_assert_cmpuint (count_arrows (session, "Uploaded", "Transfer", "Compute"), ==, n_frames);
  g_assert_cmpuint (count_arrows (session, "Uploaded", "Transfer", "Graphics"), ==, n_frames);
  g_assert_cmpuint (count_arrows (session, "Simulated", "Compute", "Graphics"), ==, n_frames);
  g_assert_cmpuint (count_arrows (session, "Drawn", "Graphics", "RenderThread"), ==, n_frames);
  g_assert_true (do_overlap (graphics, compute));

  for (guint i = 0; i < n_frames; i++)
    {
      FnlGpuWork work = fnl_paged_array_value (&compute->work, FnlGpuWork, i);

      g_assert_cmpint (work.frame, ==, i + 1);
      g_assert_cmpuint (work.submit.track, ==, get_track (session, "RenderThread")->id);
    }
}

GSubprocessLauncher *
new_window_launcher (Setup setup)
{
  GSubprocessLauncher *launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  g_auto (GStrv) environment = NULL;

  fnl_test_ensure_display ();
  environment = fnl_test_vulkan_add_test_layer (dup_environment (LAVAPIPE, setup), "witness");
  g_subprocess_launcher_set_environ (launcher, environment);
  g_subprocess_launcher_set_child_setup (launcher, fnl_test_end_with_parent, NULL, NULL);

  /* Other people's programs and Mesa's X11 code do not free everything. */
  g_subprocess_launcher_setenv (launcher, "ASAN_OPTIONS", "detect_leaks=0", TRUE);

  return launcher;
}

guint64
read_tally (const char *path)
{
  GStatBuf status;

  return g_stat (path, &status) == 0 ? status.st_size : 0;
}

void
wait_for_presents (const char *path, guint64 count)
{
  gint64 deadline = g_get_monotonic_time () + PATIENCE;

  while (read_tally (path) < count)
    {
      g_assert_cmpint (g_get_monotonic_time (), <, deadline);
      g_usleep (G_TIME_SPAN_MILLISECOND);
    }
}

FnlSession *
record_in (GStrv environment, const char *scenario)
{
  char *path = fnl_test_vulkan_record ((const char *[]){ SCENARIOS_PATH, scenario, NULL },
                                       (const char *const *) environment);

  g_strfreev (environment);

  return load_recording (path);
}

FnlSession *
record_witnessed (FnlTestDriver driver,
                  Setup setup,
                  const char *scenario,
                  const char *variable,
                  const char *value)
{
  GStrv environment =
      fnl_test_vulkan_add_test_layer (dup_environment (driver, WITH_LAYER | setup), "witness");

  return record_in (g_environ_setenv (environment, variable, value, TRUE), scenario);
}

void
assert_passes (const FnlSession *session, const char *queue, const char *expected)
{
  g_autofree char *passes = dup_passes (session, get_track (session, queue), FNL_FRAME_NONE);

  g_assert_cmpstr (passes, ==, expected);
}

FnlSpan
get_only_pass (const FnlSession *session, const char *name)
{
  g_autoptr (GArray) spans = list_spans (session, FNL_TRACK_GPU_QUEUE, name);

  g_assert_cmpuint (spans->len, ==, 1);

  return g_array_index (spans, FnlSpan, 0);
}

FnlTime
get_gap (const FnlSession *session, const char *first, const char *second)
{
  return get_only_pass (session, second).start - get_only_pass (session, first).end;
}

void
assert_allocation (const FnlGpuMemorySnapshot *snapshot,
                   guint index,
                   const char *name,
                   guint64 size,
                   const char *pool)
{
  const FnlGpuMemoryAllocation *allocation =
      &g_array_index (snapshot->allocations, FnlGpuMemoryAllocation, index);

  g_assert_cmpstr (allocation->name, ==, name);
  g_assert_cmpuint (allocation->size, ==, size);
  g_assert_cmpstr (allocation->usage, ==, "Index | Vertex");
  g_assert_cmpstr (g_array_index (snapshot->pools, FnlGpuMemoryPool, allocation->pool).name, ==,
                   pool);
}
