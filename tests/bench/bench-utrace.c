/* Loading an Unreal trace of 30 million scopes, and how that grows. */

#include "config.h"

#include "fnl-bench-game.h"
#include "fnl-bench.h"
#include "fnl-load.h"
#include "fnl-output.h"
#include "fnl-test-utrace.h"

#define N_SCOPES 30000000
#define RUNS 5

/* Shaped like a recording of Unreal 5.8: its clock, its sizes of batch and packet, thousands of
 * timers, and a game thread that has most of the scopes and marks its frames. */
#define CYCLE_NS 100
#define BATCH_SIZE 236
#define PACKET_SIZE 4034
#define N_TIMERS 5000
#define N_THREADS 16
#define GAME_THREAD_SCOPES 3000
#define WORKER_SCOPES 200
#define MAX_DEPTH 12

typedef struct
{
  guint id;
  guint64 cycle;
  guint64 last_written;
  GByteArray *batch;
} Thread;

typedef struct
{
  FnlTestUtrace *trace;
  guint32 random;
  guint64 n_scopes;
} Generator;

/* Quicker than GRand, which would take longer than all the loading. */
static guint32
draw (Generator *self, guint32 limit)
{
  self->random = self->random * 1664525 + 1013904223;

  return (guint64) self->random * limit >> 32;
}

static void
send_batch (Generator *self, Thread *thread)
{
  fnl_test_utrace_add_batch (self->trace, thread->id, thread->batch);
  g_byte_array_set_size (thread->batch, 0);
  thread->last_written = 0;
}

static void
write_record (Generator *self, Thread *thread, gboolean is_begin)
{
  thread->cycle += draw (self, 1u << draw (self, 9));
  fnl_test_append_varint (thread->batch, (thread->cycle - thread->last_written) << 2 | is_begin);
  thread->last_written = thread->cycle;

  if (is_begin)
    fnl_test_append_varint (thread->batch, draw (self, 1 + draw (self, 1 + draw (self, N_TIMERS)))
                                               << 1);
  if (thread->batch->len >= BATCH_SIZE)
    send_batch (self, thread);
}

static void
write_scopes (Generator *self, Thread *thread, guint n_scopes)
{
  for (guint depth = 0, n_left = n_scopes; n_left > 0 || depth > 0;)
    {
      gboolean is_begin = n_left > 0 && draw (self, MAX_DEPTH) >= depth;

      write_record (self, thread, is_begin);
      depth += is_begin ? 1 : -1;
      n_left -= is_begin;
    }

  send_batch (self, thread);
  self->n_scopes += n_scopes;
}

static void
write_frame (Generator *self, Thread *threads)
{
  guint64 start = threads[0].cycle - FNL_TEST_UTRACE_START_CYCLE, end;

  fnl_test_utrace_runf (self->trace,
                        "2 Misc.BeginFrame Cycle:u64=@%" G_GUINT64_FORMAT
                        "\n2 enter %" G_GUINT64_FORMAT
                        "\n2 Cpu.Frame nosync Name:wstr=%" G_GUINT64_FORMAT,
                        start, start, start);
  self->n_scopes++;

  for (guint i = 0; i < N_THREADS; i++)
    {
      threads[i].cycle = MAX (threads[i].cycle, FNL_TEST_UTRACE_START_CYCLE + start + 1);
      write_scopes (self, &threads[i], i == 0 ? GAME_THREAD_SCOPES : WORKER_SCOPES);
    }

  end = ++threads[0].cycle - FNL_TEST_UTRACE_START_CYCLE;
  fnl_test_utrace_runf (
      self->trace, "2 leave %" G_GUINT64_FORMAT "\n2 Misc.EndFrame Cycle:u64=@%" G_GUINT64_FORMAT,
      end, end);
}

/* Returns how many scopes it wrote. */
static guint64
generate (const char *path, guint64 n_scopes)
{
  g_autoptr (FnlTestUtrace) trace = fnl_test_utrace_new (7, PACKET_SIZE);
  g_autoptr (FnlOutput) output = fnl_output_new (path, NULL);
  Generator self = { trace, 1 };
  Thread threads[N_THREADS];

  fnl_test_utrace_runf (
      trace, "1 $Trace.NewTrace StartCycle:u64=@0 CycleFrequency:u64=%d\nsync\nsync\nsync",
      (int) (FNL_SECOND / CYCLE_NS));
  for (guint i = 0; i < N_TIMERS; i++)
    fnl_test_utrace_runf (trace, "1 CpuProfiler.EventSpec Id:u32=%u Name:str=Timer%u", i, i);
  for (guint i = 0; i < N_THREADS; i++)
    threads[i] = (Thread){ 2 + i, FNL_TEST_UTRACE_START_CYCLE, 0, g_byte_array_new () };

  while (self.n_scopes < n_scopes)
    {
      g_autoptr (GBytes) bytes = (write_frame (&self, threads), fnl_test_utrace_take (trace));

      fnl_output_write (output, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
    }

  for (guint i = 0; i < N_THREADS; i++)
    g_byte_array_unref (threads[i].batch);
  g_assert_true (fnl_output_commit (output, NULL));

  return self.n_scopes;
}

static double
measure_model (const char *path, guint64 n_scopes)
{
  g_autoptr (FnlSession) session = fnl_load (path, NULL, NULL, NULL, NULL);

  g_assert_cmpuint (fnl_session_get_counts (session).cpu_spans, ==, n_scopes);
  g_assert_cmpuint (session->problems.end, ==, 0);

  return (double) fnl_session_get_memory_size (session);
}

int
main (void)
{
  g_autoptr (FnlBenchGame) game = fnl_bench_game_new (FNL_BENCH_GAME_SPANS);
  g_autofree char *path = NULL;
  g_autofree char *tenth_path = NULL;
  FnlBenchUsage usage, tenth_usage;
  guint64 n_scopes;
  FnlBenchSpread floor_seconds;

  if (game == NULL)
    return FNL_BENCH_SKIPPED;

  path = g_build_filename (game->folder, "game.utrace", NULL);
  tenth_path = g_build_filename (game->folder, "tenth.utrace", NULL);
  n_scopes = generate (path, N_SCOPES);
  generate (tenth_path, N_SCOPES / 10);

  floor_seconds = fnl_bench_game_measure_floor (game);
  usage = fnl_bench_run_load (path, RUNS);
  tenth_usage = fnl_bench_run_load (tenth_path, RUNS);

  fnl_bench_report_spreads ("Unreal trace, 30 million scopes, whole process, against the floor",
                            usage.wall, floor_seconds, "s", 2);
  g_print ("Unreal trace, CPU time on all cores: %.4g s\n", usage.cpu_seconds);
  fnl_bench_report_limit ("Unreal trace, loaded model",
                          measure_model (path, n_scopes) / (double) n_scopes, "bytes a span", 10);
  fnl_bench_report_spreads ("Unreal trace, time for ten times the scopes", usage.wall,
                            tenth_usage.wall, "s", 11);
  fnl_bench_report_ratio ("Unreal trace, peak memory for ten times the scopes",
                          usage.peak_megabytes, tenth_usage.peak_megabytes, "MB", 11);

  return EXIT_SUCCESS;
}
