/* A flight recorder does not grow, whatever the game makes anew. */

#include "config.h"

#include "fnl-spool.h"
#include "fnl-test-game.h"
#include "fnl-usage.h"
#include "test-flight.h"

#define KEEP (100 * FNL_MILLISECOND)
#define N_FRAMES 120

typedef struct
{
  guint64 n_ids;
  guint64 memory;
  guint64 spool;
  guint64 file;
} Sizes;

static guint64
count_ids (const FnlSession *session)
{
  return session->timers.end + session->n_tracks + session->n_counters + session->n_fences
         + fnl_paged_array_length (&session->tasks.records)
         + fnl_paged_array_length (&session->tasks.links)
         + fnl_paged_array_length (&session->frame_stats.definitions)
         + fnl_paged_array_length (&session->frame_stats.categories);
}

/* Sizes rise and fall as names are forgotten, so this takes their peaks. */
static Sizes
play_and_measure (FnlTestFlight *flight, guint n_frames)
{
  Sizes peak = { 0 };

  for (guint i = 0; i < n_frames; i += 3)
    {
      const FnlSession *session;
      guint64 spool_size;

      fnl_test_flight_play (flight, 3);
      session = fnl_test_flight_get_session (flight);
      peak.n_ids = MAX (peak.n_ids, count_ids (session));
      peak.memory = MAX (peak.memory, fnl_session_get_memory_size (session)
                                          + fnl_interner_get_memory_size (session->names));
      spool_size = fnl_test_get_spool_size ();
      peak.spool = MAX (peak.spool, spool_size);
      if (i % 12 == 0)
        {
          g_autofree char *path = save_range (session, FNL_RANGE_ALL);
          guint64 size = fnl_test_get_tree_size (path);

          peak.file = MAX (peak.file, size);
        }
    }

  return peak;
}

static void
measure_two_stretches (const FnlTestFlightPlan *plan, Sizes *early, Sizes *late)
{
  g_autoptr (FnlTestFlight) flight = fnl_test_flight_new (plan);

  *early = play_and_measure (flight, N_FRAMES);
  *late = play_and_measure (flight, N_FRAMES);
}

static const FnlProtocol *const protocols[] = { &fnl_fenceline_protocol, &fnl_unreal_protocol };

/* The first stretch fills the spare names. Those of sites are too many for a quick test.
 *
 * Memory goes in whole chunks, and an array with one element a frame takes thousands of frames to
 * fill one. So the memory of the same game with nothing fresh is taken off. */
static void
test_kind (gconstpointer data)
{
  const FnlProtocol *protocol = protocols[GPOINTER_TO_UINT (data) / FNL_N_FRESH_KINDS];
  FnlFreshKind kind = GPOINTER_TO_UINT (data) % FNL_N_FRESH_KINDS;
  FnlTestFlightPlan plan = { protocol, { .keep_time = KEEP } };
  Sizes early, late, plain_early, plain_late;

  measure_two_stretches (&plan, &plain_early, &plain_late);
  plan.fresh_kinds = 1 << kind;
  plan.n_fresh = kind == FNL_FRESH_STATS || kind == FNL_FRESH_TASKS ? 80 : 40;
  measure_two_stretches (&plan, &early, &late);

  g_assert_cmpuint (late.file, <, early.file * 3 / 2);
  if (kind == FNL_FRESH_SITES)
    return;

  g_assert_cmpuint (late.n_ids, <, early.n_ids * 4 / 3);
  g_assert_cmpuint (late.memory + plain_early.memory, <, early.memory * 4 / 3 + plain_late.memory);
  g_assert_cmpuint (late.spool, <, early.spool * 4 / 3);
}

static void
test_size_limit (gconstpointer data)
{
  const gsize limit = 2 << 20;
  g_autoptr (FnlTestFlight) flight = fnl_test_flight_new (&(FnlTestFlightPlan){
      data, { .keep_size = limit }, 1 << FNL_FRESH_NAMES | 1 << FNL_FRESH_FENCES, 40 });

  fnl_test_flight_play (flight, 3 * N_FRAMES);
  for (guint i = 0; i < N_FRAMES; i += 3)
    {
      const FnlSession *session;

      fnl_test_flight_play (flight, 3);
      session = fnl_test_flight_get_session (flight);

      /* Names that are on their way out do not crowd out the data. */
      g_assert_cmpint (session->extent.start, >, session->origin);
      g_assert_cmpuint (fnl_test_flight_get_memory_size (flight), <, limit * 5 / 4);
      g_assert_cmpuint (fnl_test_flight_get_memory_size (flight), >, limit / 2);
    }
}

static void
assert_all_named (const FnlSession *session)
{
  g_autofree char *dump = fnl_test_dump_session (session, FNL_DUMP_ALL);

  g_assert_null (strstr (dump, "[unnamed]"));
  g_assert_null (strstr (dump, "/Thread "));
  g_assert_null (strstr (dump, "Counter "));
  g_assert_null (strstr (dump, "Fence "));
}

/* All that it uses has its name, in the file and in a spool that has lost its start. */
static void
test_names (void)
{
  g_autoptr (FnlTestFlight) flight = fnl_test_flight_new (
      &(FnlTestFlightPlan){ &fnl_fenceline_protocol, { .keep_time = KEEP }, FNL_FRESH_ALL, 20 });
  g_autofree char *path = fnl_test_dup_scratch_path ("recovered.fnl");
  g_autoptr (FnlSession) saved = NULL;
  g_autoptr (FnlSession) recovered = NULL;
  g_autoptr (FnlUsage) usage = NULL;
  g_autoptr (GPtrArray) spools = NULL;

  fnl_test_flight_play (flight, N_FRAMES);
  saved = save_and_load (fnl_test_flight_get_session (flight), FNL_RANGE_ALL);
  usage = fnl_usage_new (saved, FNL_RANGE_ALL);

  /* Each kind of track has a placeholder timer. */
  assert_all_named (saved);
  g_assert_cmpuint (saved->timers.end - fnl_usage_count (usage, FNL_ID_TIMER), <=,
                    FNL_N_TRACK_KINDS);
  g_assert_cmpuint (saved->n_tracks, ==, fnl_usage_count (usage, FNL_ID_TRACK));
  g_assert_cmpuint (saved->n_counters, ==, fnl_usage_count (usage, FNL_ID_COUNTER));
  g_assert_cmpuint (saved->frame_stats.definitions.end, ==, fnl_usage_count (usage, FNL_ID_STAT));
  fnl_test_assert_dump_has (saved, FNL_DUMP_COUNTERS | FNL_DUMP_TRACKS,
                            LINES ("Quality\n T 3\n", "Level (open) what='Cave'"));

  fnl_test_flight_abandon (flight);
  spools = fnl_spool_list_abandoned ();
  g_assert_true (fnl_spool_save (spools->pdata[0], path, NULL, NULL));
  recovered = fnl_test_load (path);
  assert_all_named (recovered);
  g_assert_cmpint (fnl_range_length (recovered->extent), <, 2 * KEEP);
}

void
test_flight_add_flatness_tests (void)
{
  static const char *const streams[] = { "fnl", "unreal" };

  for (guint stream = 0; stream < G_N_ELEMENTS (streams); stream++)
    {
      g_autofree char *limit_path = g_strdup_printf ("/flight/flat/%s/size-limit", streams[stream]);

      g_test_add_data_func (limit_path, protocols[stream], test_size_limit);
      for (FnlFreshKind kind = 0; kind < FNL_N_FRESH_KINDS; kind++)
        {
          g_autofree char *path = g_strdup_printf ("/flight/flat/%s/%s", streams[stream],
                                                   fnl_fresh_kind_get_name (kind));

          if (fnl_fresh_kind_occurs (kind, protocols[stream]))
            g_test_add_data_func (path, GUINT_TO_POINTER (stream * FNL_N_FRESH_KINDS + kind),
                                  test_kind);
        }
    }

  g_test_add_func ("/flight/names", test_names);
}
