/* Holds the totals that come from summaries against a plain walk over every span. */

#include "config.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "scene.h"
#include "spans/fnl-span-walker.h"
#include "store/fnl-session-archive.h"
#include "timers/fnl-timer-plot.h"
#include "timers/fnl-timer-stats-private.h"
#include "totals/fnl-summaries-private.h"

#define N_NAMES 40
#define N_IDS (2 * N_NAMES) /* each name has two ids, which are joined after their spans came */
#define N_SPANS 24000
#define N_RANGES 12
#define STORE_KEY 1

/* Stretches as short as the chunks allow, in several tiers. */
#define SMALL_SIZES ((FnlStretchSizes){ .n_spans = 512, .fan_out = 2, .spans_per_timer = 4 })

typedef struct
{
  FnlTally metrics[FNL_N_METRICS];
} Expected;

static FnlTime
pick_step (GRand *rand)
{
  return g_rand_int_range (rand, 0, 3) == 0 ? 0 : g_rand_int_range (rand, 1, 60);
}

/* Scopes that keep near a depth, which changes now and then, so that some last across many
 * stretches. The last few never end. */
static void
add_scopes (FnlBuilder *scene, GRand *rand, const FnlTimerId *ids, int max_depth)
{
  FnlTrackWriter *track = fnl_builder_add_track (scene, FNL_TRACK_THREAD, "Scopes");
  guint floor = 1;
  FnlTime time = 0;

  for (guint n_left = N_SPANS; n_left > 0; time += pick_step (rand))
    {
      guint depth = fnl_track_writer_get_depth (track);

      if (g_rand_int_range (rand, 0, 12000) == 0)
        floor = g_rand_int_range (rand, 0, max_depth);

      if (depth > floor && g_rand_int_range (rand, 0, 5) > 0)
        fnl_track_writer_end (track, time);
      else
        {
          fnl_track_writer_begin (track, time, ids[g_rand_int_range (rand, 0, N_IDS)], FNL_NO_ARGS);
          n_left--;
        }
    }
}

/* Spans that overlap at random, and so fill several lanes. A few are long or never end. */
static void
add_overlapping (FnlBuilder *scene, GRand *rand, const FnlTimerId *ids)
{
  FnlTrackWriter *track = fnl_builder_add_track (scene, FNL_TRACK_THREAD, "Lanes");
  FnlTime time = 0;

  for (guint i = 0; i < N_SPANS; i++, time += 2 * pick_step (rand))
    {
      int kind = g_rand_int_range (rand, 0, 8000);
      FnlTime end = time + pick_step (rand) * (kind < 2 ? 4000 : 4);

      fnl_track_writer_add_span (track, time, kind == 2 ? FNL_TIME_NONE : end,
                                 ids[g_rand_int_range (rand, 0, N_IDS)], FNL_NO_ARGS);
    }
  fnl_track_writer_settle (track, FNL_TIME_LIMIT);
}

static FnlBuilder *
scene_new (GRand *rand, FnlStore *store)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTimerId ids[N_IDS];

  if (store != NULL)
    fnl_builder_set_store (scene, store);
  for (guint i = 0; i < N_IDS; i++)
    ids[i] = fnl_builder_reserve_timer (scene, FNL_TRACK_THREAD);

  add_scopes (scene, rand, ids, 4);
  add_scopes (scene, rand, ids, 50);
  add_overlapping (scene, rand, ids);

  for (guint i = 0; i < N_IDS; i++)
    fnl_builder_define_timer (scene, ids[i], (char[]){ '0' + i % N_NAMES, '\0' }, NULL, 0, 0);

  return scene;
}

static GArray *
list_spans (const FnlSession *session, const FnlLane *lane)
{
  g_autoptr (FnlSpanWalker) walker = fnl_span_walker_new (lane, FNL_RANGE_ALL);
  GArray *spans = g_array_new (FALSE, FALSE, sizeof (FnlSpan));

  for (FnlSpan span; fnl_span_walker_read (walker, &span, 1) > 0;)
    {
      span.timer = fnl_session_get_timer (session, span.timer)->canonical;
      g_array_append_val (spans, span);
    }

  return spans;
}

/* Adds the @spans of one lane, each before its children, to @expected. */
static void
expect_lane (const GArray *spans, FnlRange range, Expected *expected)
{
  g_autofree FnlTime *covered = g_new0 (FnlTime, spans->len);
  guint path[FNL_MAX_DEPTH];

  for (guint i = 0; i < spans->len; i++)
    {
      const FnlSpan *span = &g_array_index (spans, FnlSpan, i);
      gboolean is_recursive = FALSE;

      path[span->depth] = i;
      if (!fnl_span_is_in_range (span, range))
        continue;

      for (guint depth = 0; depth < span->depth; depth++)
        is_recursive |= g_array_index (spans, FnlSpan, path[depth]).timer == span->timer;
      if (span->depth > 0)
        covered[path[span->depth - 1]] += fnl_span_get_length_in (span, range);
      if (!is_recursive)
        fnl_tally_add (&expected[span->timer].metrics[FNL_METRIC_INCLUSIVE],
                       fnl_span_get_length_in (span, range));
    }

  for (guint i = 0; i < spans->len; i++)
    {
      const FnlSpan *span = &g_array_index (spans, FnlSpan, i);

      if (fnl_span_is_in_range (span, range))
        fnl_tally_add (&expected[span->timer].metrics[FNL_METRIC_EXCLUSIVE],
                       fnl_span_get_length_in (span, range) - covered[i]);
    }
}

static void
assert_figures (const FnlSummary *summary, const FnlTally *tally)
{
  g_assert_cmpuint (summary->count, ==, tally->count);
  g_assert_cmpfloat (summary->total, ==, (double) tally->total);
  g_assert_cmpint (summary->min, ==, tally->min);
  g_assert_cmpint (summary->max, ==, tally->max);
}

static void
assert_instance (const FnlSession *session,
                 const FnlSpanLocator *locator,
                 FnlTimerId timer,
                 FnlRange range,
                 FnlTime length)
{
  FnlSpan span;

  g_assert_true (
      fnl_session_get_span (session, fnl_span_locator_find_span (locator, session, timer), &span));
  g_assert_cmpint (fnl_span_get_length_in (&span, range), ==, length);
}

static void
check_range (FnlSession *session, const GPtrArray *lanes, FnlRange range)
{
  g_autofree Expected *expected = g_new0 (Expected, session->timers.end);
  g_autoptr (GArray) rows =
      fnl_timer_stats_list (session, &(FnlQuery){ range }, FNL_PERCENTILES_NONE, 0, NULL, NULL);
  guint n_timers = 0;

  for (guint i = 0; i < lanes->len && range.start < range.end; i++)
    expect_lane (lanes->pdata[i], range, expected);
  for (FnlTimerId timer = 0; timer < session->timers.end; timer++)
    n_timers += expected[timer].metrics[FNL_METRIC_EXCLUSIVE].count > 0;
  g_assert_cmpuint (rows->len, ==, n_timers);

  FNL_ARRAY_FOREACH (const FnlTimerStats, row, rows)
    {
      const FnlTally *metrics = expected[row->timer].metrics;

      g_assert_cmpuint (row->count, ==, metrics[FNL_METRIC_EXCLUSIVE].count);
      assert_figures (&row->inclusive, &metrics[FNL_METRIC_INCLUSIVE]);
      assert_figures (&row->exclusive, &metrics[FNL_METRIC_EXCLUSIVE]);
      if (row->inclusive.count == 0)
        continue;

      assert_instance (session, &row->longest, row->timer, range, row->inclusive.max);
      assert_instance (session, &row->shortest, row->timer, range, row->inclusive.min);
    }
}

/* A time at random, or one at which a stretch starts or its last span ends, give or take 1. */
static FnlTime
pick_edge (const FnlSession *session, GRand *rand)
{
  const GArray *stretches = session->summaries->stretches;
  const FnlStretch *it =
      &g_array_index (stretches, FnlStretch, g_rand_int_range (rand, 0, stretches->len));
  FnlTime edges[] = { it->starts.start, it->reach,
                      g_rand_int_range (rand, 0, session->extent.end) };
  FnlTime edge = edges[g_rand_int_range (rand, 0, G_N_ELEMENTS (edges))];

  return fnl_time_is_valid (edge) ? edge + g_rand_int_range (rand, -2, 3) / 2 : edge;
}

static void
check_session (FnlSession *session, GRand *rand)
{
  g_autoptr (GPtrArray) lanes = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);

  g_assert_cmpuint (session->summaries->stretches->len, >, 10);
  g_assert_cmpuint (session->tracks[2]->n_lanes, >, 2);
  g_assert_cmpuint (session->tracks[0]->n_open_spans, >, 0);

  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    for (guint lane = 0; lane < session->tracks[id]->n_lanes; lane++)
      g_ptr_array_add (lanes, list_spans (session, &session->tracks[id]->lanes[lane]));

  check_range (session, lanes, FNL_RANGE_ALL);
  for (guint i = 0; i < N_RANGES; i++)
    {
      FnlTime a = pick_edge (session, rand), b = pick_edge (session, rand);

      check_range (session, lanes, (FnlRange){ MIN (a, b), MAX (a, b) });
    }
}

static void
test_random_ranges (void)
{
  for (guint32 seed = 1; seed <= 6; seed++)
    {
      g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
      FnlBuilder *scene = scene_new (rand, NULL);
      g_autoptr (FnlSession) session = NULL;

      /* As a flight recorder leaves it. */
      if (seed % 3 == 0)
        fnl_builder_drop_before (scene, g_rand_int_range (rand, 1, 200000));

      session = scene_finish (scene);
      g_assert_true (fnl_session_summarize_with_sizes (session, SMALL_SIZES, NULL, NULL));
      check_session (session, rand);
    }
}

/* The depth goes up and down through all the ways in which the meter finds recursion. There are
 * enough timers that many deep spans are not recursive. */
static void
test_deep_recursion (void)
{
  const guint n_timers = 200;
  g_autoptr (GRand) rand = g_rand_new_with_seed (8);
  g_autoptr (GPtrArray) lanes = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autoptr (FnlSession) session = NULL;
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackWriter *track = fnl_builder_add_track (scene, FNL_TRACK_THREAD, "Deep");
  FnlTime time = 0;

  for (guint i = 0; i < n_timers; i++)
    fnl_builder_intern_timer (scene, FNL_TRACK_THREAD, (char[]){ 'A' + i / 20, 'A' + i % 20 }, 2);

  for (guint step = 0; step < 20000; step++, time += pick_step (rand))
    {
      gboolean goes_deeper = g_rand_int_range (rand, 0, 10) < (step % 2000 < 1000 ? 6 : 4);

      if (goes_deeper || fnl_track_writer_get_depth (track) == 0)
        fnl_track_writer_begin (track, time, g_rand_int_range (rand, 0, n_timers), FNL_NO_ARGS);
      else
        fnl_track_writer_end (track, time);
    }

  fnl_builder_drop_before (scene, time / 20);
  session = scene_finish (scene);
  g_assert_cmpuint (session->tracks[0]->lanes[0].n_rows, >, 150);
  g_ptr_array_add (lanes, list_spans (session, &session->tracks[0]->lanes[0]));

  check_range (session, lanes, FNL_RANGE_ALL);
  g_assert_true (fnl_session_summarize_with_sizes (session, SMALL_SIZES, NULL, NULL));
  for (guint i = 0; i < N_RANGES; i++)
    {
      FnlTime start = g_rand_int_range (rand, 0, time);

      check_range (session, lanes, (FnlRange){ start, start + time / 3 });
    }
}

static FnlSession *
restore (const char *path)
{
  FnlBlob root;
  g_autoptr (FnlStore) store = fnl_store_open (path, STORE_KEY, &root);

  g_assert_nonnull (store);

  return fnl_session_restore (store, &root, FALSE);
}

static void
test_through_the_cache (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (7);
  g_autoptr (FnlStore) store = fnl_store_new ();
  g_autoptr (FnlSession) saved = NULL;
  g_autoptr (FnlSession) restored = NULL;
  g_autoptr (FnlSession) damaged = NULL;
  g_autofree char *path = NULL;
  int fd = g_file_open_tmp (NULL, &path, NULL);
  const FnlStretch *first;

  fnl_store_start (store, fd);
  saved = scene_finish (scene_new (rand, store));
  g_assert_true (fnl_session_summarize_with_sizes (saved, SMALL_SIZES, store, NULL));
  g_assert_true (fnl_session_save (saved, store, STORE_KEY));

  restored = restore (path);
  g_assert_cmpuint (restored->summaries->stretches->len, ==, saved->summaries->stretches->len);
  check_session (restored, rand);

  /* A damaged summary is noticed, and its spans are read instead. */
  first = &g_array_index (saved->summaries->stretches, FnlStretch, 0);
  g_assert_cmpint (pwrite (fd, "damage", 6, (off_t) (first->blob.offset + first->blob.size / 2)),
                   ==, 6);
  damaged = restore (path);
  check_session (damaged, rand);
  g_assert_true (
      fnl_store_is_damaged (g_array_index (damaged->summaries->stretches, FnlStretch, 0).store));

  g_assert_no_errno (g_unlink (path));
}

/* One thread that never leaves main(). @n_timers take turns below it. */
static FnlSession *
long_thread_new (guint n_spans, guint n_timers)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackWriter *track = fnl_builder_add_track (scene, FNL_TRACK_THREAD, "Main");

  g_assert_cmpuint (n_timers, >, 0);
  for (guint i = 0; i <= n_timers; i++)
    {
      char name[16];

      fnl_builder_intern_timer (scene, FNL_TRACK_THREAD, name,
                                g_snprintf (name, sizeof name, "%u", i));
    }

  fnl_track_writer_begin (track, 0, n_timers, FNL_NO_ARGS);
  for (guint i = 0; i < n_spans; i++)
    {
      fnl_track_writer_begin (track, 1000 * (FnlTime) i, i % n_timers, FNL_NO_ARGS);
      fnl_track_writer_end (track, 1000 * (FnlTime) i + i % 997);
    }

  return scene_finish (scene);
}

static void
test_range_reads_only_its_edges (void)
{
  g_autoptr (FnlSession) session = long_thread_new (1000000, 100);
  g_autoptr (GPtrArray) stretches = g_ptr_array_new ();
  g_autoptr (GArray) gaps = g_array_new (FALSE, FALSE, sizeof (FnlLaneSlice));
  g_autoptr (FnlHistogram) histogram = NULL;
  FnlRange range = MS_RANGE (50, 950);

  g_assert_true (fnl_session_summarize (session, NULL, NULL));
  fnl_session_divide_lane (session, &(FnlLaneSlice){ 0, session->tracks[0], 0, range, range },
                           stretches, gaps);

  g_assert_cmpuint (stretches->len, <, 15);
  g_assert_cmpuint (gaps->len, ==, 2);
  FNL_ARRAY_FOREACH (const FnlLaneSlice, gap, gaps)
    g_assert_cmpuint (fnl_lane_slice_count_spans (gap), <, 40000);

  histogram = fnl_timer_histogram_new (session, &(FnlQuery){ range }, 7, 10, NULL, NULL);
  g_assert_cmpuint (histogram->total_count, ==, 9000);
}

static void
test_memory (void)
{
  static const guint n_timers[] = { 10, 2000, 50000 };

  for (gsize i = 0; i < G_N_ELEMENTS (n_timers); i++)
    {
      g_autoptr (FnlSession) session = long_thread_new (400000, n_timers[i]);
      gsize size = fnl_session_get_memory_size (session);

      g_assert_true (fnl_session_summarize (session, NULL, NULL));
      g_assert_cmpuint (fnl_session_get_memory_size (session) - size, <, 400000 * 3 / 4);
    }
}

static void
test_cancelled (void)
{
  g_autoptr (FnlSession) session = long_thread_new (100000, 10);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  g_cancellable_cancel (cancellable);
  g_assert_false (fnl_session_summarize (session, NULL, cancellable));
  g_assert_null (session->summaries->stretches);
}

void
add_summary_tests (void)
{
  g_test_add_func ("/timers/summaries/random-ranges", test_random_ranges);
  g_test_add_func ("/timers/summaries/deep-recursion", test_deep_recursion);
  g_test_add_func ("/timers/summaries/cache", test_through_the_cache);
  g_test_add_func ("/timers/summaries/edges", test_range_reads_only_its_edges);
  g_test_add_func ("/timers/summaries/memory", test_memory);
  g_test_add_func ("/timers/summaries/cancelled", test_cancelled);
}
