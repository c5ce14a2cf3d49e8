#include <sched.h>

#include "game.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static FnlTraceLock lock = FNL_TRACE_LOCK_INIT ("Scene lock");

static void
record_scopes (void)
{
  static FnlTraceSite site = { "Timed", "timed.c", "timed", 12 };
  int64_t start;

  {
    FNL_TRACE_FUNCTION ();
    fnl_trace_arg_int ("count", INT64_MIN);
    {
      FNL_TRACE_SCOPE_NAMED ("Load \"é\"");
      fnl_trace_arg_string ("path", "a/b");
      fnl_trace_arg_double ("share", 0.125);
    }
    FNL_TRACE_WAIT_SCOPE ("Sleep");
  }

  start = fnl_trace_now () + 100000;
  while (fnl_trace_now () < start + 200000)
    sched_yield ();
  fnl_trace_begin_at (&site, start);
  fnl_trace_begin_named_at ("Inner", 0, start + 10);
  fnl_trace_end_at (start + 30);
  fnl_trace_end_at (start + 1000);
}

static void *
run_worker (void *unused)
{
  fnl_trace_thread_name ("Worker");

  fnl_trace_task (1, FNL_TRACE_TASK_STARTED, NULL);
  {
    FNL_TRACE_SCOPE ("Job");
    fnl_trace_flow_step (5);
    fnl_trace_task_nest (1, 3);
    fnl_trace_async_end (9);
    fnl_trace_mutex_lock (&mutex, &lock);
    fnl_trace_mutex_unlock (&mutex, &lock);
  }
  for (FnlTraceTaskMoment moment = FNL_TRACE_TASK_FINISHED; moment <= FNL_TRACE_TASK_DESTROYED;
       moment++)
    fnl_trace_task (1, moment, NULL);

  return NULL;
}

static void
record_tasks (void)
{
  pthread_t worker;

  fnl_trace_task (1, FNL_TRACE_TASK_CREATED, "Cull");
  fnl_trace_task (2, FNL_TRACE_TASK_CREATED, "Draw");
  fnl_trace_task (3, FNL_TRACE_TASK_CREATED, "Part");
  fnl_trace_task_depends (2, 1);
  fnl_trace_flush (); /* so that this link comes before the worker's */
  fnl_trace_task (1, FNL_TRACE_TASK_LAUNCHED, NULL);
  fnl_trace_task (1, FNL_TRACE_TASK_SCHEDULED, NULL);
  fnl_trace_async_begin (9, "Streaming", "Level");

  {
    FNL_TRACE_SCOPE ("Kick");
    fnl_trace_flow_begin (5, "Request");
    fnl_trace_mutex_lock (&mutex, &lock);
    pthread_create (&worker, NULL, run_worker, NULL);
    while (__atomic_load_n (&lock.waiters_, __ATOMIC_RELAXED) == 0)
      sched_yield ();
    fnl_trace_mutex_unlock (&mutex, &lock);
  }

  fnl_trace_task_wait_begin ("Join", (const uint64_t[]){ 1, 3 }, 2);
  pthread_join (worker, NULL);
  fnl_trace_flow_end (5);
  fnl_trace_task_wait_end ();
}

static void
record_gpu (void)
{
  FnlTraceGpuQueue queue = fnl_trace_gpu_queue_new ("Unnamed", FNL_TRACE_GPU_QUEUE_GRAPHICS, 1);
  FnlTraceGpuSubmit submit = { fnl_trace_now (), fnl_trace_thread_id (),
                               fnl_trace_frame_current (FNL_TRACE_FRAME_RENDER) };
  int64_t t = submit.time;
  uint64_t fence = fnl_trace_new_id ();

  fnl_trace_gpu_queue_rename (queue, "Graphics");
  fnl_trace_gpu_fence_name (fence, "Timeline");
  fnl_trace_gpu_wait (&(FnlTraceGpuInterval){ 0, queue, t + 10, t + 100 });
  fnl_trace_gpu_work (&(FnlTraceGpuInterval){ 0, queue, t + 100, t + 900, submit });
  fnl_trace_gpu_pass ("Cascade", &(FnlTraceGpuInterval){ 0, queue, t + 200, t + 300, submit },
                      &(FnlTraceGpuStatistics){ 1, 2, 3, 4, 5, 6, 7 });
  fnl_trace_gpu_pass ("Scene", &(FnlTraceGpuInterval){ 0, queue, t + 100, t + 900, submit }, NULL);
  fnl_trace_gpu_pass ("Shadows", &(FnlTraceGpuInterval){ 0, queue, t + 100, t + 900 },
                      &(FnlTraceGpuStatistics){ 11, 22, 33, 44, 55, 66, 77 });
  fnl_trace_gpu_queue_settle (queue, t + 900);

  fnl_trace_gpu_fence_signal (
      &(FnlTraceGpuFenceEvent){ .fence = fence, .value = 1, .submit.time = t });
  fnl_trace_gpu_fence_wait (&(FnlTraceGpuFenceEvent){ 0, queue, fence, 1, t + 100, submit });
  fnl_trace_gpu_fence_signal (
      &(FnlTraceGpuFenceEvent){ 0, queue, fence, UINT64_MAX - 1, t + 900, submit });
  fnl_trace_gpu_fence_name (fence, NULL);
}

void
game_record_memory (void)
{
  fnl_trace_gpu_memory_begin ();
  fnl_trace_gpu_memory_heap (&(FnlTraceGpuHeap){ 0, "Video", UINT64_C (8) << 30, 600, 500 });
  fnl_trace_gpu_memory_pool (
      &(FnlTraceGpuPool){ FNL_TRACE_GPU_MEMORY_HOST, "Staging", 0, 600, 500, 100, 0.25 });
  fnl_trace_gpu_memory_allocation (&(FnlTraceGpuAllocation){ FNL_TRACE_GPU_MEMORY_IMAGE, 0, "Atlas",
                                                             "Sampled", UINT64_C (5) << 30, 0.5 });
  fnl_trace_gpu_memory_end ();
}

static void
record_frame_stats (void)
{
  FnlTraceStatCategory category = fnl_trace_stat_category_new ("Physics");
  FnlTraceStat stat = fnl_trace_stat_new (category, "Step");

  fnl_trace_stat_metadata ("map", "Harbour");
  fnl_trace_stat_capture_begin ("Run", fnl_trace_thread_id (), 0, FNL_TRACE_CAPTURE_COUNTS);
  fnl_trace_stat_begin (stat);
  fnl_trace_stat_end (fnl_trace_stat_new (fnl_trace_stat_category_new ("Physics"), "Step"));
  fnl_trace_stat_begin_exclusive (stat);
  fnl_trace_stat_end_exclusive (stat);
  fnl_trace_stat_int (stat, FNL_TRACE_STAT_SET, -4);
  fnl_trace_stat_int (stat, FNL_TRACE_STAT_MIN, 5);
  fnl_trace_stat_double (stat, FNL_TRACE_STAT_MAX, 6.5);
  fnl_trace_stat_double (stat, FNL_TRACE_STAT_ACCUMULATE, -7.25);
  fnl_trace_stat_event (category, "Collision");
  fnl_trace_stat_capture_end ();
}

static void
record_values (void)
{
  FnlTraceCounter counter = fnl_trace_counter_new ("Heap", FNL_TRACE_UNIT_BYTES);

  fnl_trace_metadata ("Build", "old");
  fnl_trace_metadata ("Build", "1234");
  fnl_trace_problem ("no-timestamps", "A queue has no timestamps.");
  fnl_trace_flush ();
  fnl_trace_problem ("no-timestamps", "A queue has no timestamps.");

  fnl_trace_counter_set_at (counter, 1024, fnl_trace_now () - 1000);
  fnl_trace_counter_set (fnl_trace_counter_new ("Heap", FNL_TRACE_UNIT_BYTES), -0.5);
  fnl_trace_bookmark ("Checkpoint");
  fnl_trace_log (FNL_TRACE_LOG_WARNING, "Net", "%d%% lost", 12);
}

void
game_record_everything (void)
{
  int64_t start = fnl_trace_now ();

  fnl_trace_thread_name ("Main");
  fnl_trace_frame_begin (FNL_TRACE_FRAME_GAME);
  record_scopes ();
  record_tasks ();

  fnl_trace_frame_begin (FNL_TRACE_FRAME_GAME);
  record_gpu ();
  game_record_memory ();
  record_frame_stats ();
  record_values ();
  fnl_trace_frame_end (FNL_TRACE_FRAME_GAME);

  fnl_trace_frame_at (FNL_TRACE_FRAME_RENDER, start, fnl_trace_now ());
  fnl_trace_begin_named ("Never ends", 0);
}
