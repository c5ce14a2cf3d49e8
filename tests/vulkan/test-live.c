/* A viewer that attaches late and sends commands, to the demo and to the layer. */

#include "config.h"

#include "fnl-recording.h"
#include "test-vulkan.h"

typedef struct
{
  GSubprocess *process;
  FnlRecording *recording;
  FnlSession *session;
} Viewer;

#define WAIT_UNTIL(viewer, condition)                                                              \
  for (gint64 deadline = g_get_monotonic_time () + PATIENCE;                                       \
       (viewer)->session == NULL || !(condition); refresh (viewer))                                \
  g_assert_cmpint (g_get_monotonic_time (), <, deadline)

static void
refresh (Viewer *viewer)
{
  g_usleep (5 * G_TIME_SPAN_MILLISECOND);
  while (g_main_context_iteration (NULL, FALSE))
    ;

  g_clear_pointer (&viewer->session, fnl_session_unref);
  viewer->session = fnl_recording_ref_session (viewer->recording);
}

static Viewer
attach (GSubprocess *process)
{
  static const FnlRecordingFuncs no_funcs;
  static const FnlRecordingOptions defaults;
  gint64 deadline = g_get_monotonic_time () + PATIENCE;
  guint64 id = g_ascii_strtoull (g_subprocess_get_identifier (process), NULL, 10);
  FnlSource *source;

  while ((source = fnl_source_new_for_pid (id, NULL)) == NULL)
    {
      g_assert_cmpint (g_get_monotonic_time (), <, deadline);
      g_usleep (G_TIME_SPAN_MILLISECOND);
    }

  return (Viewer){ process, fnl_recording_new (source, &defaults, &no_funcs, NULL) };
}

static GSubprocess *
start (Setup setup, const char *const *argv, const char *presents)
{
  g_autoptr (GSubprocessLauncher) launcher = new_window_launcher (setup | WITHOUT_VALIDATION);
  g_autoptr (GError) error = NULL;
  GSubprocess *process;

  g_subprocess_launcher_setenv (launcher, "WITNESS_PRESENTS", presents, TRUE);
  process = g_subprocess_launcher_spawnv (launcher, argv, &error);
  g_assert_no_error (error);

  return process;
}

/* Attaches once the program has presented a frame. */
static Viewer
attach_late (Setup setup, const char *const *argv)
{
  g_autofree char *presents = fnl_test_dup_scratch_path ("presents");
  GSubprocess *process = start (setup, argv, presents);

  wait_for_presents (presents, 1);

  return attach (process);
}

static void
leave (Viewer *viewer)
{
  fnl_recording_close (viewer->recording);
  fnl_session_unref (viewer->session);
  g_subprocess_force_exit (viewer->process);
  g_assert_true (g_subprocess_wait (viewer->process, NULL, NULL));
  g_object_unref (viewer->process);
}

static void
switch_statistics (Viewer *viewer, gboolean enabled)
{
  fnl_recording_send_command (viewer->recording,
                              &(FnlTraceCommand){ 1, FNL_TRACE_COMMAND_SET_KINDS,
                                                  FNL_TRACE_KIND_GPU_STATISTICS, enabled, "" });
}

/* Of the latest pass of that name. */
static gboolean
has_statistics (const FnlSession *session, const char *queue_name, const char *name)
{
  g_autoptr (GArray) spans = list_spans (session, FNL_TRACK_GPU_QUEUE, name);
  const FnlTrack *queue = get_track (session, queue_name);
  FnlSpanRef ref = fnl_track_find_span (queue, 0, &g_array_index (spans, FnlSpan, spans->len - 1));
  FnlArg arg;

  return fnl_args_find (fnl_track_get_span_args (queue, ref), FNL_ARG_STATISTICS, &arg);
}

static void
test_commands (gconstpointer data)
{
  Setup setup = GPOINTER_TO_INT (data);
  Viewer viewer =
      attach_late (setup, (const char *[]){ fnl_test_get_demo_path (), "--size", "64x36",
                                            setup & WITH_LAYER ? "--no-gpu-trace" : NULL, NULL });
  guint n_unasked = setup & WITH_LAYER ? 1 : 0;
  const FnlGpuMemorySnapshot *snapshot;

  WAIT_UNTIL (&viewer, count_spans (viewer.session, FNL_TRACK_GPU_QUEUE, "Sky") > 0);
  g_assert_false (has_statistics (viewer.session, "Graphics", "Sky"));
  switch_statistics (&viewer, TRUE);
  WAIT_UNTIL (&viewer, has_statistics (viewer.session, "Graphics", "Sky"));
  switch_statistics (&viewer, FALSE);
  WAIT_UNTIL (&viewer, !has_statistics (viewer.session, "Graphics", "Sky"));

  WAIT_UNTIL (&viewer, viewer.session->memory_snapshots->len == n_unasked);
  fnl_recording_send_command (
      viewer.recording, &(FnlTraceCommand){ 1, FNL_TRACE_COMMAND_MEMORY_SNAPSHOT, .text = "" });
  WAIT_UNTIL (&viewer, viewer.session->memory_snapshots->len > n_unasked);
  snapshot = viewer.session->memory_snapshots->pdata[n_unasked];
  g_assert_cmpuint (snapshot->allocations->len, ==, 14);

  g_assert_cmpuint (fnl_paged_array_length (&get_fence (viewer.session, "Drawn")->signals), >, 0);

  /* Joining in mid-frame may cut a flow or a task in two, but must not confuse the layer. */
  g_assert_null (fnl_test_find_problem (viewer.session, "unbalanced-labels"));
  g_assert_false (fnl_session_is_lossy (viewer.session));
  leave (&viewer);
}

static gboolean
has_arrow_named (const FnlSession *session, const char *name)
{
  FNL_FOR_ALL (FnlFlow, flow, &session->flows.outgoing)
    if (g_strcmp0 (flow->name, name) == 0 && flow->near.track != flow->far.track)
      return TRUE;

  return FALSE;
}

/* With the demo reporting everything under the layer, as when it is launched from the window. */
static void
test_game_and_layer (void)
{
  Viewer viewer = attach_late (WITH_LAYER, (const char *[]){ fnl_test_get_demo_path (), "--size",
                                                             "64x36", "--fps", "0", NULL });

  for (guint i = 1; i <= 2; i++)
    {
      const FnlGpuMemorySnapshot *snapshot;

      fnl_recording_send_command (
          viewer.recording, &(FnlTraceCommand){ 1, FNL_TRACE_COMMAND_MEMORY_SNAPSHOT, .text = "" });
      WAIT_UNTIL (&viewer, viewer.session->memory_snapshots->len >= i);
      g_assert_cmpuint (viewer.session->memory_snapshots->len, ==, i);
      snapshot = viewer.session->memory_snapshots->pdata[i - 1];
      g_assert_cmpstr (g_array_index (snapshot->pools, FnlGpuMemoryPool, 0).name, ==, "Scene");
    }

  /* Sooner or later, two workers want the lock at once. */
  WAIT_UNTIL (&viewer, has_arrow_named (viewer.session, "Visible list"));
  leave (&viewer);
}

/* It records its commands once, long before the viewer comes. */
static void
test_reused_commands (void)
{
  Viewer viewer = attach_late (
      WITH_LAYER, (const char *[]){ "vkcube", "--width", "64", "--height", "64", NULL });

  WAIT_UNTIL (&viewer, count_spans (viewer.session, FNL_TRACK_GPU_QUEUE, "Render pass 64×64") > 0);
  g_assert_false (has_statistics (viewer.session, "Graphics queue 0.0", "Render pass 64×64"));
  switch_statistics (&viewer, TRUE);
  WAIT_UNTIL (&viewer, has_statistics (viewer.session, "Graphics queue 0.0", "Render pass 64×64"));
  assert_problems (viewer.session, "");
  leave (&viewer);
}

/* Attaches once the scenario has said that it reuses its commands. */
static Viewer
attach_to_reuser (const char *scenario)
{
  g_autoptr (GSubprocessLauncher) launcher = new_window_launcher (WITH_LAYER | WITHOUT_VALIDATION);
  g_autoptr (GError) error = NULL;
  GSubprocess *process;
  char first;

  g_subprocess_launcher_set_flags (launcher, G_SUBPROCESS_FLAGS_STDOUT_PIPE);
  process = g_subprocess_launcher_spawn (launcher, &error, SCENARIOS_PATH, scenario, NULL);
  g_assert_no_error (error);
  g_assert_cmpint (
      g_input_stream_read (g_subprocess_get_stdout_pipe (process), &first, 1, NULL, NULL), ==, 1);

  return attach (process);
}

/* Buffers that seemed to be recorded for each submit do not pay for statistics while those are off.
 */
static void
test_reused_unexpectedly (void)
{
  Viewer viewer = attach_to_reuser ("reused_late");

  WAIT_UNTIL (&viewer, count_spans (viewer.session, FNL_TRACK_GPU_QUEUE, "First kernel") > 0);
  assert_problems (viewer.session, "");
  switch_statistics (&viewer, TRUE);
  WAIT_UNTIL (&viewer, fnl_test_find_problem (viewer.session, "statistics-too-late") != NULL);
  leave (&viewer);
}

/* After many more such recordings they have no timestamps either, and the trace says so. */
static void
test_reused_without_timestamps (void)
{
  Viewer viewer = attach_to_reuser ("reused_very_late");

  WAIT_UNTIL (&viewer, fnl_test_find_problem (viewer.session, "untimed-pass") != NULL);
  g_assert_cmpuint (count_spans (viewer.session, FNL_TRACK_GPU_QUEUE, "First kernel"), ==, 0);
  leave (&viewer);
}

void
add_live_tests (void)
{
  g_test_add_data_func ("/live/demo", GINT_TO_POINTER (0), test_commands);
  g_test_add_data_func ("/live/layer", GINT_TO_POINTER (WITH_LAYER), test_commands);
  g_test_add_func ("/live/game-and-layer", test_game_and_layer);
  g_test_add_func ("/live/reused-commands", test_reused_commands);
  g_test_add_func ("/live/reused-unexpectedly", test_reused_unexpectedly);
  g_test_add_func ("/live/reused-without-timestamps", test_reused_without_timestamps);
}
