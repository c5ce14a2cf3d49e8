/* Holds the statistics against a version that works from the generator's own list of spans. */

#include "config.h"

#include "scene.h"
#include "timers/fnl-call-tree.h"
#include "timers/fnl-timer-stats-private.h"
#include "totals/fnl-summaries.h"

#define N_TIMERS 6
#define MAX_DEPTH 7

typedef struct
{
  FnlRange range;
  FnlTimerId timer;
  int parent;
} Span;

typedef struct
{
  GRand *rand;
  GArray *spans;  /* Span, each before its children */
  GArray *frames; /* FnlRange */
  FnlSession *session;
} Trace;

typedef struct
{
  guint64 count;
  GArray *inclusive; /* FnlTime */
  GArray *exclusive;
} Expected;

typedef struct
{
  guint n_spans;
  guint n_frame_edges;
  guint n_slow_threads; /* whose few spans last for many frames */
  guint n_even_frames;  /* of about one length, in place of those between edges of spans */
} Shape;

/* Often 0, so that edges meet; now and then too long for 32 bits. */
static FnlTime
pick_step (GRand *rand)
{
  int kind = g_rand_int_range (rand, 0, 100);

  return kind < 35 ? 0
                   : g_rand_int_range (rand, 1, kind < 80 ? 4 : 100000)
                         * (kind == 99 ? FNL_MILLISECOND : 1);
}

static void
add_thread (Trace *trace, FnlBuilder *scene, guint n_spans, guint slowness)
{
  FnlTrackWriter *track = fnl_builder_add_track (scene, FNL_TRACK_THREAD, "Thread");
  guint lowest_depth = g_rand_int_range (trace->rand, 0, 3); /* these stay open to the end */
  FnlTime time = 0;
  int open = -1;

  while (n_spans > 0 || open >= 0)
    {
      guint depth = fnl_track_writer_get_depth (track);

      time += pick_step (trace->rand) * slowness;

      if (n_spans > 0 && depth < MAX_DEPTH
          && (depth <= lowest_depth || g_rand_boolean (trace->rand)))
        {
          Span span = { { time }, g_rand_int_range (trace->rand, 0, N_TIMERS), open };

          open = (int) trace->spans->len;
          g_array_append_val (trace->spans, span);
          fnl_track_writer_begin (track, time, span.timer, FNL_NO_ARGS);
          n_spans--;
        }
      else
        {
          Span *span = &g_array_index (trace->spans, Span, open);

          span->range.end = time;
          fnl_track_writer_end (track, time);

          /* The model cannot tell the children of two empty parents at one moment apart. */
          time += span->range.start == time && open + 1 < (int) trace->spans->len;
          open = span->parent;
        }
    }
}

/* Mostly an edge of a span. */
static FnlTime
pick_time (const Trace *trace)
{
  FnlRange range =
      g_array_index (trace->spans, Span, g_rand_int_range (trace->rand, 0, trace->spans->len))
          .range;

  return (g_rand_boolean (trace->rand) ? range.start : range.end)
         + g_rand_int_range (trace->rand, 0, 4) / 3;
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  return (*(const FnlTime *) a > *(const FnlTime *) b)
         - (*(const FnlTime *) a < *(const FnlTime *) b);
}

static void
add_frames (Trace *trace, FnlBuilder *scene, guint n_edges)
{
  g_autofree FnlTime *edges = g_new (FnlTime, n_edges);

  for (gsize i = 0; i < n_edges; i++)
    edges[i] = pick_time (trace);

  qsort (edges, n_edges, sizeof *edges, compare_times);

  for (gsize i = 1; i < n_edges; i++)
    if (edges[i - 1] < edges[i] && i % 5 != 0)
      {
        FnlRange frame = { edges[i - 1], edges[i] };

        g_array_append_val (trace->frames, frame);
        fnl_builder_add_frame (scene, FNL_FRAME_GAME, frame, FNL_FRAME_NONE);
      }
}

static void
add_even_frames (Trace *trace, FnlBuilder *scene, guint n_frames)
{
  FnlTime step = pick_time (trace) / n_frames + 2;
  FnlRange frame = { 0 };

  for (guint i = 0; i < n_frames; i++)
    {
      frame = (FnlRange){ frame.end, frame.end
                                         + (FnlTime) (g_rand_double_range (trace->rand, 0.5, 1.5)
                                                      * (double) step) };
      g_array_append_val (trace->frames, frame);
      fnl_builder_add_frame (scene, FNL_FRAME_GAME, frame, FNL_FRAME_NONE);
    }
}

static void
trace_init (Trace *trace, guint32 seed, Shape shape)
{
  FnlBuilder *scene = fnl_builder_new ();

  *trace = (Trace){ g_rand_new_with_seed (seed), g_array_new (FALSE, FALSE, sizeof (Span)),
                    g_array_new (FALSE, FALSE, sizeof (FnlRange)) };

  for (int i = 0; i < N_TIMERS; i++)
    g_assert_cmpuint (fnl_builder_intern_timer (scene, FNL_TRACK_THREAD, &"ABCDEF"[i], 1), ==, i);

  add_thread (trace, scene, shape.n_spans, 1);
  add_thread (trace, scene, shape.n_spans / 8 + 1, 1);
  for (guint i = 0; i < shape.n_slow_threads; i++)
    add_thread (trace, scene, 1 + i % 8, 1000000);
  if (shape.n_even_frames > 0)
    add_even_frames (trace, scene, shape.n_even_frames);
  else
    add_frames (trace, scene, shape.n_frame_edges);
  trace->session = scene_finish (scene);
}

static void
trace_clear (Trace *trace)
{
  g_rand_free (trace->rand);
  g_array_unref (trace->spans);
  g_array_unref (trace->frames);
  fnl_session_unref (trace->session);
}

static void
measure_instances (const Trace *trace, FnlTimerId timer, FnlRange range, Expected *expected)
{
  const Span *spans = (const Span *) trace->spans->data;
  g_autofree FnlTime *covered = g_new0 (FnlTime, trace->spans->len);

  for (guint i = trace->spans->len; i-- > 0;)
    {
      FnlTime length = fnl_range_length (fnl_range_intersect (spans[i].range, range));
      FnlTime exclusive = length - covered[i];
      gboolean is_moment = spans[i].range.start == spans[i].range.end;
      int above = spans[i].parent;

      if (above >= 0)
        covered[above] += length;

      if (spans[i].timer != timer
          || !(is_moment ? fnl_range_contains (range, spans[i].range.start) : length > 0))
        continue;

      while (above >= 0 && spans[above].timer != timer)
        above = spans[above].parent;

      expected->count++;
      g_array_append_val (expected->exclusive, exclusive);

      if (above < 0)
        g_array_append_val (expected->inclusive, length);
    }
}

static FnlTime
add_up (const GArray *values, guint first)
{
  FnlTime total = 0;

  for (guint i = first; i < values->len; i++)
    total += g_array_index (values, FnlTime, i);

  return total;
}

static void
replace_with_total (GArray *values, guint first)
{
  FnlTime total = add_up (values, first);

  g_array_set_size (values, first);
  g_array_append_val (values, total);
}

static void
measure (const Trace *trace, FnlTimerId timer, const FnlQuery *query, Expected *expected)
{
  if (query->mode == FNL_PER_INSTANCE)
    measure_instances (trace, timer, query->range, expected);

  for (guint i = 0; query->mode != FNL_PER_INSTANCE && i < trace->frames->len; i++)
    {
      FnlRange frame = g_array_index (trace->frames, FnlRange, i);
      guint n_frames = expected->inclusive->len;

      if (frame.start < query->range.start || frame.end > query->range.end)
        continue;

      measure_instances (trace, timer, frame, expected);
      replace_with_total (expected->inclusive, n_frames);
      replace_with_total (expected->exclusive, n_frames);
    }
}

static void
assert_summary (const FnlSummary *summary, GArray *values, gboolean has_percentiles)
{
  const FnlTime *sorted = (const FnlTime *) values->data;
  guint n = values->len;
  FnlTime twice_median;

  g_assert_cmpuint (summary->count, ==, n);
  g_assert_cmpfloat (summary->total, ==, (double) add_up (values, 0));

  if (n == 0)
    return;

  g_array_sort (values, compare_times);
  g_assert_cmpint (summary->min, ==, sorted[0]);
  g_assert_cmpint (summary->max, ==, sorted[n - 1]);
  g_assert_cmpfloat (summary->mean, ==, summary->total / n);

  if (!has_percentiles)
    return;

  twice_median = sorted[(n - 1) / 2] + sorted[n / 2];
  g_assert_cmpfloat (2 * summary->median, ==, (double) twice_median);
  g_assert_cmpint (summary->p95, ==, sorted[(95 * n + 99) / 100 - 1]);
  g_assert_cmpint (summary->p99, ==, sorted[(99 * n + 99) / 100 - 1]);
}

static void
assert_instance (const Trace *trace,
                 const FnlSpanLocator *locator,
                 FnlTimerId timer,
                 FnlRange range,
                 FnlTime length)
{
  FnlSpanRef ref = fnl_span_locator_find_span (locator, trace->session, timer);
  FnlSpan span;

  g_assert_true (fnl_session_get_span (trace->session, ref, &span));
  g_assert_cmpuint (span.timer, ==, timer);
  g_assert_cmpint (
      fnl_range_length (fnl_range_intersect ((FnlRange){ span.start, span.end }, range)), ==,
      length);
}

static void
assert_tree_roots (const Trace *trace, const FnlQuery *query, const FnlTimerStats *row)
{
  for (FnlCallDirection direction = FNL_CALLERS; direction <= FNL_CALLEES; direction++)
    {
      g_autoptr (FnlTable) tree =
          fnl_call_tree_new (trace->session, query, row->timer, direction, NULL, NULL);

      g_assert_cmpuint (table_get (tree, 0, "count").integer, ==, row->count);
      g_assert_cmpfloat (table_get (tree, 0, "inclusive_ns").number, ==, row->inclusive.total);
      g_assert_cmpfloat (table_get (tree, 0, "exclusive_ns").number, ==, row->exclusive.total);
    }
}

static void
check_query (const Trace *trace,
             const FnlQuery *query,
             FnlPercentiles percentiles,
             guint64 max_kept_spans)
{
  g_autoptr (GArray) rows =
      fnl_timer_stats_list (trace->session, query, percentiles, max_kept_spans, NULL, NULL);
  guint n_rows = 0;

  for (FnlTimerId timer = 0; timer < N_TIMERS; timer++)
    {
      g_autoptr (GArray) inclusive = g_array_new (FALSE, FALSE, sizeof (FnlTime));
      g_autoptr (GArray) exclusive = g_array_new (FALSE, FALSE, sizeof (FnlTime));
      Expected expected = { 0, inclusive, exclusive };
      const FnlTimerStats *row;

      measure (trace, timer, query, &expected);

      if (expected.count == 0)
        continue;

      g_assert_cmpuint (n_rows, <, rows->len);
      row = &g_array_index (rows, FnlTimerStats, n_rows++);
      g_assert_cmpuint (row->timer, ==, timer);
      g_assert_cmpuint (row->count, ==, expected.count);
      assert_summary (&row->inclusive, inclusive, percentiles & FNL_PERCENTILES_INCLUSIVE);
      assert_summary (&row->exclusive, exclusive, percentiles & FNL_PERCENTILES_EXCLUSIVE);

      if (query->mode == FNL_PER_INSTANCE && inclusive->len > 0)
        {
          assert_instance (trace, &row->longest, timer, query->range, row->inclusive.max);
          assert_instance (trace, &row->shortest, timer, query->range, row->inclusive.min);
        }

      if (query->mode != FNL_PER_INSTANCE && row->inclusive.max > 0)
        g_assert_cmpuint (row->longest.track, !=, FNL_ID_NONE);

      if (query->mode == FNL_PER_INSTANCE && timer == 0 && percentiles == FNL_PERCENTILES_ALL)
        assert_tree_roots (trace, query, row);
    }

  g_assert_cmpuint (n_rows, ==, rows->len);
}

static void
check_trace (guint32 seed, Shape shape, FnlQueryMode last_mode)
{
  Trace trace;

  trace_init (&trace, seed, shape);
  fnl_session_summarize (trace.session, NULL, NULL);

  for (FnlQueryMode mode = FNL_PER_INSTANCE; mode <= last_mode; mode++)
    {
      FnlTime a = pick_time (&trace), b = pick_time (&trace);
      FnlQuery whole = { FNL_RANGE_ALL, NULL, mode };
      FnlQuery part = { { MIN (a, b), MAX (a, b) }, NULL, mode };

      check_query (&trace, seed % 2 == 0 ? &whole : &part, FNL_PERCENTILES_ALL, FNL_MAX_KEPT_SPANS);
      check_query (&trace, seed % 2 == 0 ? &part : &whole, FNL_PERCENTILES_ALL, shape.n_spans / 8);
      check_query (&trace, &part, seed % FNL_PERCENTILES_ALL,
                   seed % 2 == 0 ? FNL_MAX_KEPT_SPANS : shape.n_spans / 8);
    }

  trace_clear (&trace);
}

static void
test_small (void)
{
  for (guint32 seed = 1; seed <= 150; seed++)
    check_trace (seed, (Shape){ 1 + seed * seed / 40, 24 }, FNL_PER_GAME_FRAME);
}

static void
test_spans_that_pass_through_frames (void)
{
  for (guint32 seed = 1; seed <= 20; seed++)
    check_trace (seed, (Shape){ 300, 15 * seed, 20 }, FNL_PER_GAME_FRAME);
}

/* With so few spans, those that pass through frames are summarized as runs of frames. */
static void
test_far_more_frames_than_spans (void)
{
  for (guint32 seed = 1; seed <= 40; seed++)
    check_trace (seed, (Shape){ 1 + seed % 9, 0, seed % 6, seed % 4 == 0 ? 4000 : 10 * seed },
                 FNL_PER_GAME_FRAME);
}

/* Large enough for a lane to be cut into slices. */
static void
test_large (void)
{
  for (guint32 seed = 1; seed <= 3; seed++)
    check_trace (seed, (Shape){ 200000, 24 }, FNL_PER_INSTANCE);
}

void
add_timer_property_tests (void)
{
  g_test_add_func ("/timers/property/small", test_small);
  g_test_add_func ("/timers/property/passing-spans", test_spans_that_pass_through_frames);
  g_test_add_func ("/timers/property/frame-runs", test_far_more_frames_than_spans);
  g_test_add_func ("/timers/property/large", test_large);
}
