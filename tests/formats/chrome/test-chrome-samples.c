#include "config.h"

#include "readers.h"

#define THREAD_KINDS (KIND_BIT (FNL_TRACK_THREAD) | KIND_BIT (FNL_TRACK_GPU_QUEUE))
#define ALEXNET "kineto-cuda-alexnet.json.gz"

/* The expected values miss the pairs whose end has the time of its start and comes first. */
#define ALEXNET_FLOWS 139

static guint
count_threads_with_spans (const FnlSession *session)
{
  guint count = 0;

  for (guint i = 0; i < session->n_tracks; i++)
    count += session->tracks[i]->kind != FNL_TRACK_ASYNC
             && session->tracks[i]->n_spans > session->tracks[i]->n_open_spans;

  return count;
}

static void
check_sample (const FnlSession *session, const char *name, JsonObject *expected)
{
  FnlSessionCounts counts = fnl_session_get_counts (session);
  SpanTotals totals = total_spans (session, THREAD_KINDS, NULL);

  g_assert_cmpstr (session->format, ==, "chrome-json");
  assert_expected (counts.cpu_spans + counts.gpu_spans, expected, "thread_spans");
  assert_expected (counts.async_spans, expected, "async_spans");
  assert_expected (counts.counter_values, expected, "counter_samples");
  assert_expected (count_threads_with_spans (session), expected, "threads_with_spans");
  g_assert_cmpint (counts.open_spans, ==, get_sum (expected, "unclosed", "async_unclosed"));
  g_assert_cmpint (count_problems (session, "stray-end"), ==,
                   get_sum (expected, "stray_end", "async_stray_end"));
  g_assert_cmpint (fnl_session_is_lossy (session), ==,
                   json_object_get_boolean_member (expected, "truncated"));
  assert_top_timers (session, THREAD_KINDS, expected);

  /* Steps of async spans are instants here. */
  g_assert_cmpint (counts.instants, ==,
                   get_sum (expected, "instants", "async_instants")
                       + json_object_get_int_member_with_default (
                           json_object_get_object_member (expected, "phases"), "T", 0));

  if (g_str_equal (name, ALEXNET))
    g_assert_cmpuint (counts.flows, ==, ALEXNET_FLOWS);
  else
    assert_expected (counts.flows, expected, "flow_links");

  if (totals.count > 0)
    {
      assert_expected (totals.extent.start, expected, "first_span_start_ns");
      assert_expected (totals.extent.end, expected, "last_span_end_ns");
    }
}

static void
test_folder (gconstpointer folder)
{
  check_trace_samples (folder, FALSE, check_sample);
}

static const char *
get_bound_name (const FnlSession *session, const FnlFlowEnd *end)
{
  FnlSpan span;

  g_assert_true (fnl_session_get_span (session, fnl_session_bind_flow_end (session, end), &span));

  return fnl_session_get_timer (session, span.timer)->name;
}

static void
check_launch (const FnlSession *session, const FnlTrack *queue, const FnlGpuWork *work)
{
  const FnlPagedArray *flows = &session->flows.incoming;
  guint64 index = fnl_paged_array_search (flows, work->start);
  FnlFlow flow;

  do
    {
      g_assert_cmpuint (index, <, flows->end);
      fnl_paged_array_read (flows, index++, &flow);
    }
  while (flow.near.track != queue->id);

  g_assert_cmpint (flow.near.time, ==, work->start);
  g_assert_cmpint (flow.far.time, ==, work->submit.time);
  g_assert_cmpuint (flow.far.track, ==, work->submit.track);
  g_assert_true (g_str_has_prefix (get_bound_name (session, &flow.far), "cuda"));
  g_assert_null (strstr (get_bound_name (session, &flow.near), "Stream "));
}

static void
test_gpu_streams (void)
{
  g_autoptr (FnlSession) session = fnl_test_load_sample ("traces/" ALEXNET);
  guint n_kernels = 0;

  if (session == NULL)
    return;

  for (guint i = 0; i < session->n_tracks; i++)
    {
      const FnlTrack *track = session->tracks[i];

      g_assert_cmpint (track->kind == FNL_TRACK_GPU_QUEUE, ==,
                       g_str_has_prefix (track->info.name, "stream "));

      for (guint64 j = 0; j < track->work.end; j++, n_kernels++)
        check_launch (session, track, &fnl_paged_array_value (&track->work, FnlGpuWork, j));
    }

  g_assert_cmpuint (fnl_session_get_counts (session).gpu_queues, ==, 2);
  g_assert_cmpuint (n_kernels, ==, 98);
}

static void
test_chunks (void)
{
  static const char *const names[] = {
    "traces/kineto-rocm.json.gz",     "traces/chrome-old-mixed.json.gz",
    "traces/clang19-time-trace.json", "traces/unity-bee-backend.traceevents",
    "traces/tracing-chrome.json",
  };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    assert_sample_chunks_change_nothing (names[i]);
}

void
add_chrome_sample_tests (void)
{
  g_test_add_data_func ("/chrome/samples/traces", "traces", test_folder);
  g_test_add_data_func ("/chrome/samples/odd-json", "odd-json", test_folder);
  g_test_add_func ("/chrome/samples/gpu-streams", test_gpu_streams);
  g_test_add_func ("/chrome/samples/chunks", test_chunks);
}
