/* What a scope costs a game, and what a viewer can take in. */

#include "config.h"

#include <glib/gstdio.h>
#include <time.h>

#include "fnl-bench-game.h"
#include "fnl-bench.h"
#include "fnl-recording.h"
#include "fnl-test-game.h"
#include "system/fnl-trace-clock.h"

/* Few enough to fit the library's memory, so that none is dropped, which would be cheaper. */
#define BURST 500000
#define N_BURSTS 40
#define N_RECORDINGS 5

#define SCOPES_PER_SECOND 10000000

/* A fiber's turn takes up as much of the library's memory as this many scopes, at most. */
#define SCOPES_PER_TURN 10

void bench_make_cpp_scopes (unsigned int count);
void bench_switch_fibers (unsigned int count);

static void
read_clock (gpointer unused)
{
  for (guint i = 0; i < 2 * BURST; i++)
    __asm__ volatile("" : : "r"(fnl_trace_clock_ticks ()));
}

static void
make_scopes (gpointer unused)
{
  for (guint i = 0; i < BURST; i++)
    {
      FNL_TRACE_SCOPE ("Scope");

      __asm__ volatile("" : : : "memory");
    }
}

static void
make_cpp_scopes (gpointer unused)
{
  bench_make_cpp_scopes (BURST);
}

static void
switch_fibers (gpointer unused)
{
  bench_switch_fibers (BURST / SCOPES_PER_TURN);
}

/* In nanoseconds of the game thread's CPU time for each scope. */
static FnlBenchSpread
measure (FnlBenchFunc func)
{
  double seconds[N_BURSTS];

  for (guint i = 0; i < N_BURSTS; i++)
    {
      double start = fnl_bench_thread_seconds ();

      func (NULL);
      seconds[i] = fnl_bench_thread_seconds () - start;
      fnl_trace_flush ();
    }

  return fnl_bench_scale (fnl_bench_find_spread (seconds, N_BURSTS), 1e9 / BURST);
}

/* The sender runs in a child process, whose time the system adds once it has been waited for. */
static double
get_seconds_of_all_threads (void)
{
  struct rusage own, children;

  getrusage (RUSAGE_SELF, &own);
  getrusage (RUSAGE_CHILDREN, &children);

  return fnl_bench_get_cpu_seconds (&own) + fnl_bench_get_cpu_seconds (&children);
}

/* In nanoseconds for each scope: the CPU time of a whole recording to @path, the sender's too. */
static FnlBenchSpread
measure_all_threads (const char *path)
{
  double seconds[N_RECORDINGS];

  for (guint i = 0; i < N_RECORDINGS; i++)
    {
      double start = get_seconds_of_all_threads ();

      fnl_trace_init (
          &(FnlTraceOptions){ .flags = FNL_TRACE_INIT_NO_LOCAL_SOCKET, .output = path });
      measure (make_scopes);
      fnl_trace_shutdown ();
      seconds[i] = get_seconds_of_all_threads () - start;
      g_unlink (path);
    }

  return fnl_bench_scale (fnl_bench_find_spread (seconds, N_RECORDINGS), 1e9 / BURST / N_BURSTS);
}

static void
bench_scopes (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, "scopes.fnl", NULL);
  g_autoptr (FnlSession) session = NULL;
  FnlBenchSpread two_reads, idle, recorded, cpp_idle, cpp_recorded, turn;

  fnl_trace_init (&(FnlTraceOptions){ .flags = FNL_TRACE_INIT_NO_LOCAL_SOCKET });
  two_reads = measure (read_clock);
  idle = measure (make_scopes);
  cpp_idle = measure (make_cpp_scopes);
  fnl_trace_shutdown ();

  fnl_trace_init (&(FnlTraceOptions){ .flags = FNL_TRACE_INIT_NO_LOCAL_SOCKET, .output = path });
  recorded = measure (make_scopes);
  cpp_recorded = measure (make_cpp_scopes);
  turn = fnl_bench_scale (measure (switch_fibers), SCOPES_PER_TURN);
  fnl_trace_shutdown ();

  session = fnl_test_load (path);
  g_assert_cmpuint (fnl_session_get_counts (session).cpu_spans, ==,
                    (guint64) (2 * BURST + BURST / SCOPES_PER_TURN) * N_BURSTS);
  g_unlink (path);

  fnl_bench_report_spreads ("A recorded scope, against two reads of its clock", recorded, two_reads,
                            "ns", 1.3);
  fnl_bench_report_spreads ("The same on all threads, the sender's too", measure_all_threads (path),
                            two_reads, "ns", FNL_BENCH_NO_TARGET);
  fnl_bench_report_spreads ("A scope that nobody listens to, against the same", idle, two_reads,
                            "ns", 0.1);
  fnl_bench_report_spreads ("A recorded C++ scope, against a C one", cpp_recorded, recorded, "ns",
                            1.05);
  fnl_bench_report_spreads ("The same while nobody listens", cpp_idle, idle, "ns", 1.05);
  fnl_bench_report_spreads ("A fiber's turn, there and back, against a scope", turn, recorded, "ns",
                            5);
}

typedef struct
{
  FnlRecording *recording;
  gboolean has_ended;
  guint64 n_frames;
  double peak_megabytes[2]; /* resident, in the second quarter and in the last */
} Watch;

static double
get_resident_megabytes (void)
{
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents ("/proc/self/statm", &text, NULL, NULL));
  return g_ascii_strtod (strchr (text, ' '), NULL) * (double) sysconf (_SC_PAGESIZE) / 1e6;
}

static void
changed (gpointer owner)
{
  Watch *self = owner;
  g_autoptr (FnlSession) session = fnl_recording_ref_session (self->recording);
  guint64 quarter = session != NULL ? 4 * session->frames[FNL_FRAME_GAME].end / self->n_frames : 0;
  double resident = get_resident_megabytes ();

  if (quarter % 2 == 1)
    self->peak_megabytes[quarter / 2] = MAX (self->peak_megabytes[quarter / 2], resident);
}

static void
ended (gpointer owner, const GError *error, const char *outcome)
{
  g_assert_no_error (error);
  ((Watch *) owner)->has_ended = TRUE;
}

/* The game makes 100 frames a second. */
static FnlSession *
watch_game (Watch *watch, FnlTime keep_time)
{
  static const FnlRecordingFuncs funcs = { changed, .ended = ended };
  g_autofree char *load =
      g_strdup_printf ("load=%d,%u", SCOPES_PER_SECOND, (guint) watch->n_frames);
  FnlSource *source = fnl_source_new_for_launch (
      &(FnlLaunch){ LINES (fnl_test_game_get_path (), "start", load) }, NULL);
  FnlSession *session;

  watch->recording =
      fnl_recording_new (source, &(FnlRecordingOptions){ { keep_time } }, &funcs, watch);
  while (!watch->has_ended)
    g_main_context_iteration (NULL, TRUE);

  session = fnl_recording_ref_session (watch->recording);
  fnl_recording_close (watch->recording);
  return session;
}

/* A game that gives up on its viewer at exit loses the end. */
static double
count_drops (const FnlSession *session)
{
  return (double) session->gaps.end + (fnl_test_find_problem (session, "cut-off") != NULL);
}

static void
bench_intake (void)
{
  Watch watch = { .n_frames = 500 };
  clock_t start = clock ();
  g_autoptr (FnlSession) session = watch_game (&watch, 0);
  double cpu_seconds = (double) (clock () - start) / CLOCKS_PER_SEC;
  double seconds = (double) fnl_range_length (session->extent) / FNL_SECOND;
  guint64 n_spans = fnl_session_get_counts (session).cpu_spans;

  g_assert_true (fnl_session_is_lossy (session)
                 || n_spans == watch.n_frames * SCOPES_PER_SECOND / 100);
  g_print ("Live: %.3g million scopes a second came in\n", (double) n_spans / seconds / 1e6);
  fnl_bench_report_limit ("Live, drops", count_drops (session), "gaps", 0);
  fnl_bench_report_ratio ("Live, the viewer's CPU time against the game's running time",
                          cpu_seconds, seconds, "s", 1);
}

static void
bench_flight_recorder (void)
{
  Watch watch = { .n_frames = 1000 };
  g_autoptr (FnlSession) session = watch_game (&watch, FNL_SECOND);

  fnl_bench_report_limit ("Flight recorder, drops in 100 million scopes", count_drops (session),
                          "gaps", 0);
  fnl_bench_report_ratio ("Flight recorder, resident memory in the last quarter against the second",
                          watch.peak_megabytes[1], watch.peak_megabytes[0], "MB", 1.1);
}

int
main (void)
{
  g_autofree char *folder = g_dir_make_tmp ("fenceline-bench-XXXXXX", NULL);
  const char *const inner[] = { "fenceline/spool", "fenceline", "" };

  g_setenv ("XDG_STATE_HOME", folder, TRUE);
  fnl_test_game_init ();

  bench_flight_recorder ();
  bench_intake ();
  bench_scopes (folder);

  for (gsize i = 0; i < G_N_ELEMENTS (inner); i++)
    {
      g_autofree char *path = g_build_filename (folder, inner[i], NULL);

      g_rmdir (path);
    }

  return EXIT_SUCCESS;
}
