/* Usage: churning-game KINDS N_FRAMES N_FRESH. In each frame it makes N_FRESH things of each of
 * KINDS, such as "names,fences", and never uses them again. With 0 frames it runs until its input
 * ends. All the while a scope and a capture of frame stats are open, and the GPU is always busy. */

#include <fenceline/trace.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define FRAME_LENGTH 5000000

static FnlTraceGpuQueue queue;

static FnlTraceGpuSubmit
submit_now (void)
{
  return (FnlTraceGpuSubmit){ fnl_trace_now (), fnl_trace_thread_id (),
                              fnl_trace_frame_current (FNL_TRACE_FRAME_GAME) };
}

static void
make_fresh (const char *kinds)
{
  uint64_t id = fnl_trace_new_id ();
  char name[48];

  snprintf (name, sizeof name, "Fresh %llu", (unsigned long long) id);

  if (strstr (kinds, "names") != NULL)
    {
      fnl_trace_begin_named (name, 0);
      fnl_trace_end ();
    }
  if (strstr (kinds, "fences") != NULL)
    fnl_trace_gpu_fence_signal (
        &(FnlTraceGpuFenceEvent){ 0, queue, id, 1, fnl_trace_now (), submit_now () });
  if (strstr (kinds, "tasks") != NULL)
    {
      fnl_trace_task (id, FNL_TRACE_TASK_STARTED, name);
      fnl_trace_task (id, FNL_TRACE_TASK_FINISHED, NULL);
    }
}

static void
play_frame (const char *kinds, int n_fresh)
{
  FnlTraceGpuSubmit submit;
  int64_t end;

  fnl_trace_frame_begin (FNL_TRACE_FRAME_GAME);
  submit = submit_now ();
  end = submit.time + FRAME_LENGTH;
  {
    FNL_TRACE_SCOPE ("Update");

    for (int i = 0; i < n_fresh; i++)
      make_fresh (kinds);
    clock_nanosleep (CLOCK_MONOTONIC, TIMER_ABSTIME,
                     &(struct timespec){ end / 1000000000, end % 1000000000 }, NULL);
  }

  end = fnl_trace_now ();
  fnl_trace_gpu_work (&(FnlTraceGpuInterval){ 0, queue, submit.time, end, submit });
  fnl_trace_gpu_queue_settle (queue, end);
  fnl_trace_frame_end (FNL_TRACE_FRAME_GAME);
}

static bool
has_input_ended (void)
{
  return poll (&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, 0) != 0;
}

int
main (int argc, char **argv)
{
  int n_frames;

  if (argc != 4 || fnl_trace_init (&(FnlTraceOptions){ .name = "Churning Game" }) != 0)
    return EXIT_FAILURE;

  n_frames = atoi (argv[2]);
  queue = fnl_trace_gpu_queue_new ("Graphics", FNL_TRACE_GPU_QUEUE_GRAPHICS, 0);
  fnl_trace_thread_name ("Main");
  fnl_trace_stat_capture_begin ("Run", 0, 0, 0);
  fnl_trace_begin_named ("Level", 0);

  puts ("playing");
  fflush (stdout);
  for (int i = 0; n_frames > 0 ? i < n_frames : !has_input_ended (); i++)
    play_frame (argv[1], atoi (argv[3]));

  fnl_trace_end ();
  fnl_trace_stat_capture_end ();
  return EXIT_SUCCESS;
}
