#include "config.h"

#include "readers.h"

static guint64
get_counted (const FnlSession *session, const char *title)
{
  for (guint64 i = 0; i < session->details.end; i++)
    if (g_str_equal (fnl_paged_array_at (&session->details, FnlKeyValue, i)->key, title))
      return g_ascii_strtoull (fnl_paged_array_at (&session->details, FnlKeyValue, i)->value, NULL,
                               10);

  return 0;
}

/* The expected values count these lines, and not what they make. */
static void
check_atrace (const FnlSession *session)
{
  FnlSessionCounts counts = fnl_session_get_counts (session);
  SpanTotals running = total_spans (session, KIND_BIT (FNL_TRACK_CORE), NULL);
  guint n_cores = 0;

  for (guint i = 0; i < session->n_tracks; i++)
    n_cores += session->tracks[i]->kind == FNL_TRACK_CORE;

  g_assert_cmpuint (total_spans (session, KIND_BIT (FNL_TRACK_THREAD), "activityStart").count, ==,
                    1);
  g_assert_cmpuint (counts.cpu_spans, >, 5000);
  g_assert_cmpuint (counts.async_spans, >, 0);
  g_assert_cmpuint (n_cores, ==, 8);
  g_assert_cmpuint (running.count, >, get_counted (session, "Scheduler switches") / 2);
  g_assert_cmpint (running.total, <, n_cores * fnl_range_length (session->extent));
}

static void
check_sample (const FnlSession *session, const char *name, JsonObject *expected)
{
  FnlSessionCounts counts = fnl_session_get_counts (session);

  g_assert_cmpstr (session->format, ==, "perfetto");
  assert_expected (get_counted (session, "Packets"), expected, "packets");
  assert_expected (get_counted (session, "Counter values on events"), expected,
                   "extra_counter_samples");
  assert_expected (get_counted (session, "Scheduler switches"), expected, "sched_switches");
  assert_expected (get_counted (session, "Lines of atrace text"), expected, "atrace_lines");
  assert_expected (count_problems (session, "skipped-packets"), expected, "skipped_packets");
  assert_expected (count_problems (session, "unknown-gpu-queue"), expected,
                   "gpu_stages_unknown_queue");
  assert_expected (counts.gpu_spans, expected, "gpu_stages");
  assert_expected (total_spans (session, KIND_BIT (FNL_TRACK_GPU_QUEUE), NULL).total, expected,
                   "gpu_stage_total_ns");
  g_assert_cmpint (counts.flows, ==, get_sum (expected, "flow_links", "legacy_flow_links"));

  if (get_counted (session, "Lines of atrace text") > 0)
    {
      check_atrace (session);
      return;
    }

  assert_expected (counts.cpu_spans, expected, "thread_spans");
  assert_expected (counts.open_spans, expected, "unclosed");
  assert_expected (counts.instants, expected, "instants");
  assert_expected (count_problems (session, "stray-end"), expected, "stray_end");
  g_assert_cmpint (counts.async_spans, ==,
                   get_sum (expected, "other_track_spans", "legacy_async_spans"));
  g_assert_cmpint (counts.counter_values, ==,
                   get_sum (expected, "counter_samples", "gpu_counter_values"));
  assert_top_timers (session, KIND_BIT (FNL_TRACK_THREAD), expected);

  if (!json_object_get_null_member (expected, "first_event_ns"))
    assert_expected (session->extent.start, expected, "first_event_ns");
}

static void
test_samples (void)
{
  check_trace_samples ("traces", TRUE, check_sample);
}

/* The expected values come from a separate script that decodes the same file. */
static void
test_context_switches (void)
{
  g_autoptr (FnlSession) session = fnl_test_load_sample ("traces/android-startup.pftrace.gz");
  guint64 n_left[FNL_N_LEFT_STATES] = { 0 }, n_wakers = 0, sum_of_wakers = 0;
  FnlTime ready = 0;

  if (session == NULL)
    return;

  FNL_FOR_ALL (FnlContextSwitch, turn, &session->context_switches)
    {
      n_left[turn->state]++;
      n_wakers += turn->waker != 0;
      sum_of_wakers += turn->waker;
      ready += turn->start - turn->ready;
    }

  g_assert_cmpuint (fnl_session_get_counts (session).context_switches, ==, 8104);
  g_assert_cmpuint (n_left[FNL_LEFT_PREEMPTED], ==, 1280);
  g_assert_cmpuint (n_left[FNL_LEFT_BLOCKED], ==, 6824);
  g_assert_cmpint (ready, ==, 1736596732);
  g_assert_cmpuint (n_wakers, ==, 5687);
  g_assert_cmpuint (sum_of_wakers, ==, 34460229);
}

static void
test_gpu_clock (void)
{
  g_autoptr (FnlSession) session = fnl_test_load_sample ("traces/synthetic-gpu-frames.pftrace");

  if (session != NULL)
    g_assert_cmpint (total_spans (session, KIND_BIT (FNL_TRACK_GPU_QUEUE), NULL).extent.start, ==,
                     1001000000);
}

static void
test_gpu_counters (void)
{
  g_autoptr (FnlSession) session = fnl_test_load_sample ("verdicts/android-gpu.pftrace.gz");

  if (session == NULL)
    return;

  g_assert_cmpuint (session->n_counters, ==, 2);
  g_assert_cmpuint (fnl_session_get_counts (session).counter_values, ==, 11564);
}

static void
test_only_statistics (void)
{
  g_autoptr (FnlSession) session = fnl_test_load_sample ("verdicts/android-memory.pftrace.gz");

  if (session != NULL)
    g_assert_cmpuint (fnl_test_find_problem (session, "unread-packets")->count, ==, 91);
}

static void
test_repacked (void)
{
  g_autoptr (FnlSession) plain = fnl_test_load_sample ("traces/rust-tokio.pftrace");
  g_autoptr (FnlSession) repacked =
      fnl_test_load_sample ("traces/repacked-rust-tokio-deflate.pftrace");

  if (plain != NULL)
    fnl_test_assert_same_session (plain, repacked, FNL_DUMP_ALL);
}

static void
test_chunks (void)
{
  assert_sample_chunks_change_nothing ("traces/android-startup.pftrace.gz");
  assert_sample_chunks_change_nothing ("traces/repacked-rust-tokio-deflate.pftrace");
  assert_sample_chunks_change_nothing ("traces/synthetic-nested-tracks.pftrace");
}

void
add_perfetto_sample_tests (void)
{
  g_test_add_func ("/perfetto/samples/expected", test_samples);
  g_test_add_func ("/perfetto/samples/context-switches", test_context_switches);
  g_test_add_func ("/perfetto/samples/gpu-clock", test_gpu_clock);
  g_test_add_func ("/perfetto/samples/gpu-counters", test_gpu_counters);
  g_test_add_func ("/perfetto/samples/only-statistics", test_only_statistics);
  g_test_add_func ("/perfetto/samples/repacked", test_repacked);
  g_test_add_func ("/perfetto/samples/chunks", test_chunks);
}
