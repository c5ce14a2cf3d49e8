#include "config.h"

#include "fnl-tracker.h"

#include <glib/gi18n-lib.h>

#include "fnl-proc.h"
#include "system/fnl-trace-process.h"

/* A new thread's observations are held back this long. Fenceline's own threads in the game are left
 * out, and are recognised by names that they set only after they start. */
#define HOLD_TIME (200 * FNL_MILLISECOND)

/* Waits shorter than this get no stack: they are too many, and mostly over before it is copied. */
#define MIN_WAIT FNL_MILLISECOND

/* A thread that has been running or waiting for this long is reported at once, without waiting for
 * that state to end. */
#define LONG_STATE (50 * FNL_MILLISECOND)

static void
process_free (gpointer data)
{
  fnl_address_space_free (((FnlTrackedProcess *) data)->space);
  g_free (data);
}

FnlTracker *
fnl_tracker_new (FnlModuleSet *modules, FnlProblemLog *problems)
{
  FnlTracker *self = g_new0 (FnlTracker, 1);

  self->problems = problems;
  self->threads = g_hash_table_new (NULL, NULL);
  self->processes = g_hash_table_new_full (NULL, NULL, NULL, process_free);
  self->modules = modules;
  self->unwinder = fnl_unwinder_new (modules);
  self->batch = fnl_observation_batch_new ();
  self->wait_buffer = g_malloc (FNL_WAIT_STACK_SIZE);
  return self;
}

static void
free_thread (FnlTracker *self, FnlTrackedThread *thread)
{
  if (thread->data != NULL)
    self->free_thread_data (thread->data);
  g_clear_pointer (&thread->held, g_array_unref);
  g_free (thread->wait.stack);
  g_free (thread);
}

void
fnl_tracker_free (FnlTracker *self)
{
  FNL_TRACKER_FOR_EACH_THREAD (self, thread)
    free_thread (self, thread);

  g_hash_table_unref (self->threads);
  g_hash_table_unref (self->processes);
  fnl_unwinder_free (self->unwinder);
  fnl_observation_batch_free (self->batch);
  g_free (self->wait_buffer);
  g_free (self);
}

/* Records @observation for @thread, and takes ownership of its stack. */
static void
observe (FnlTracker *self, FnlTrackedThread *thread, FnlObservation *observation)
{
  observation->thread = thread->id;
  if (thread->is_ours)
    g_free (observation->raw_stack);
  else
    fnl_observations_move (thread->held != NULL ? thread->held : self->batch->observations,
                           observation);
}

static void
observe_name (FnlTracker *self, FnlTrackedThread *thread)
{
  FnlObservation observation = { FNL_OBSERVED_NAME, .name.pid = thread->process->pid };

  memcpy (observation.name.thread, thread->name, FNL_THREAD_NAME_SIZE);
  memcpy (observation.name.process, thread->process->name, FNL_THREAD_NAME_SIZE);
  observe (self, thread, &observation);
}

static void
release_held (FnlTracker *self, FnlTrackedThread *thread)
{
  g_autoptr (GArray) held = g_steal_pointer (&thread->held);

  if (held == NULL || thread->is_ours)
    return;

  observe_name (self, thread);
  for (guint i = 0; i < held->len; i++)
    fnl_observations_move (self->batch->observations, &g_array_index (held, FnlObservation, i));
}

static void
set_name (FnlTrackedThread *thread, const char *name)
{
  static const char *const ours[] = { FNL_TRACE_SENDER_NAME, FNL_TRACE_DISPATCHER_NAME,
                                      FNL_TRACE_LAYER_THREAD_NAME, NULL };

  g_strlcpy (thread->name, name, sizeof thread->name);
  thread->is_ours = g_strv_contains (ours, name);
  if (thread->id == (guint32) thread->process->pid || thread->process->name[0] == '\0')
    g_strlcpy (thread->process->name, name, sizeof thread->process->name);
}

FnlTrackedThread *
fnl_tracker_find_thread (const FnlTracker *self, guint32 id)
{
  return g_hash_table_lookup (self->threads, GUINT_TO_POINTER (id));
}

static FnlTrackedProcess *
ensure_process (FnlTracker *self, GPid pid, const FnlTrackedThread *parent)
{
  FnlTrackedProcess *process = g_hash_table_lookup (self->processes, GINT_TO_POINTER (pid));

  if (process != NULL)
    return process;

  process = g_new0 (FnlTrackedProcess, 1);
  process->pid = pid;
  process->space = parent != NULL ? fnl_address_space_fork (parent->process->space, pid)
                                  : fnl_address_space_new (self->modules, pid);
  g_hash_table_insert (self->processes, GINT_TO_POINTER (pid), process);
  return process;
}

void
fnl_tracker_report_crowd (FnlTracker *self, guint n_threads)
{
  fnl_problem_log_add (
      self->problems, "too-many-threads", FNL_PROBLEM_LOSS, n_threads,
      N_ ("The program had more threads at once than can be followed (%d at most). The others have no states, and after attaching no samples either"),
      FNL_MAX_FOLLOWED_THREADS);
}

void
fnl_tracker_report_lost (FnlTracker *self, guint64 n_records)
{
  fnl_problem_log_add (
      self->problems, "samples-lost", FNL_PROBLEM_LOSS, n_records,
      N_ ("Samples came faster than Fenceline could take them. Some were lost, and thread states around them may be wrong. Try a lower sample rate"));
}

void
fnl_tracker_report_vanished (FnlTracker *self)
{
  fnl_problem_log_add (
      self->problems, "stack-vanished", FNL_PROBLEM_NOTE, 1,
      N_ ("A process exited, ran another program or closed a library before a stack could be read, so that stack is unknown"));
}

FnlTrackedThread *
fnl_tracker_add_thread (FnlTracker *self,
                        GPid pid,
                        guint32 id,
                        const FnlTrackedThread *parent,
                        FnlTime time)
{
  FnlTrackedThread *thread = g_new (FnlTrackedThread, 1);
  FnlThreadStatus status = { "" };

  g_assert (fnl_tracker_find_thread (self, id) == NULL);

  *thread = (FnlTrackedThread){ .id = id,
                                .process = ensure_process (self, pid, parent),
                                .has_states = self->n_followed < FNL_MAX_FOLLOWED_THREADS,
                                .since = time,
                                .first_seen = time,
                                .held = fnl_observations_new () };
  thread->process->n_threads++;
  g_hash_table_insert (self->threads, GUINT_TO_POINTER (id), thread);

  if (thread->has_states)
    self->n_followed++;
  else
    fnl_tracker_report_crowd (self, 1);

  if (parent == NULL)
    fnl_proc_read_status (pid, id, &status);
  set_name (thread, parent != NULL ? parent->name : status.name);
  return thread;
}

void
fnl_tracker_rename_thread (FnlTracker *self, FnlTrackedThread *thread, const char *name)
{
  if (strncmp (thread->name, name, FNL_THREAD_NAME_SIZE - 1) == 0)
    return;

  set_name (thread, name);
  if (thread->held == NULL)
    observe_name (self, thread);
}

static void
observe_wait (FnlTracker *self, FnlTrackedThread *thread, FnlTime end)
{
  observe (self, thread,
           &(FnlObservation){ FNL_OBSERVED_WAIT,
                              .raw_stack = fnl_raw_stack_copy (thread->wait.stack),
                              .wait = { { thread->since, end }, thread->wait.holder } });
}

static void
end_wait (FnlTracker *self, FnlTrackedThread *thread, FnlTime time)
{
  if (thread->wait.stack != NULL && (time > thread->wait.copied_at || thread->wait.is_shown))
    observe_wait (self, thread, time);

  g_free (thread->wait.stack);
  thread->wait = (FnlTrackedWait){ 0 };
}

void
fnl_tracker_switch_in (FnlTracker *self,
                       FnlTrackedThread *thread,
                       FnlTime ready,
                       FnlTime time,
                       guint32 core)
{
  g_assert (thread->state != FNL_TRACKED_RUNNING);

  time = MAX (time, thread->since);
  if (ready == FNL_TIME_NONE)
    ready = thread->state == FNL_TRACKED_PREEMPTED ? thread->since : time;
  thread->ready = CLAMP (ready, thread->since, time);

  end_wait (self, thread, thread->ready);
  thread->state = FNL_TRACKED_RUNNING;
  thread->since = thread->shown_until = time;
  thread->core = core;
}

void
fnl_tracker_switch_out (FnlTracker *self,
                        FnlTrackedThread *thread,
                        FnlTime time,
                        FnlLeftState state)
{
  static const FnlTrackedState states[FNL_N_LEFT_STATES] = {
    [FNL_LEFT_UNKNOWN] = FNL_TRACKED_UNKNOWN,
    [FNL_LEFT_PREEMPTED] = FNL_TRACKED_PREEMPTED,
    [FNL_LEFT_BLOCKED] = FNL_TRACKED_BLOCKED,
  };

  if (thread->state != FNL_TRACKED_RUNNING)
    fnl_tracker_switch_in (self, thread, FNL_TIME_NONE, time, FNL_ID_NONE);

  time = MAX (time, thread->shown_until);
  if (thread->has_states)
    observe (self, thread,
             &(FnlObservation){ FNL_OBSERVED_TURN, .turn = { .ready = thread->ready,
                                                             .start = thread->since,
                                                             .end = time,
                                                             .thread = thread->id,
                                                             .core = thread->core,
                                                             .state = state } });
  thread->state = states[state];
  thread->since = time;
}

/* Ends the current run or wait of @thread at @time, when the thread exits or the recording ends. */
static void
close_thread (FnlTracker *self, FnlTrackedThread *thread, FnlTime time)
{
  if (thread->state != FNL_TRACKED_UNKNOWN)
    fnl_tracker_switch_out (self, thread, time, FNL_LEFT_UNKNOWN);

  release_held (self, thread);
  observe (self, thread, &(FnlObservation){ FNL_OBSERVED_EXIT });
}

void
fnl_tracker_end_thread (FnlTracker *self, FnlTrackedThread *thread, FnlTime time)
{
  close_thread (self, thread, time);

  self->n_followed -= thread->has_states;
  if (--thread->process->n_threads == 0)
    g_hash_table_remove (self->processes, GINT_TO_POINTER (thread->process->pid));
  g_hash_table_remove (self->threads, GUINT_TO_POINTER (thread->id));
  free_thread (self, thread);
}

const FnlUnwoundStack *
fnl_tracker_unwind (FnlTracker *self, const FnlTrackedThread *thread, const FnlStackCopy *copy)
{
  fnl_unwinder_unwind (self->unwinder, thread->process->space, copy, &self->unwound);
  return &self->unwound;
}

void
fnl_tracker_add_sample (FnlTracker *self,
                        FnlTrackedThread *thread,
                        FnlTime time,
                        FnlTime weight,
                        FnlRawStack *stack)
{
  observe (self, thread,
           &(FnlObservation){ stack != NULL ? FNL_OBSERVED_SAMPLE : FNL_OBSERVED_KERNEL_TICK,
                              .raw_stack = stack, .sample = { time, weight } });
}

void
fnl_tracker_add_landmark (FnlTracker *self, FnlTrackedThread *thread, FnlRawStack *stack)
{
  observe (self, thread, &(FnlObservation){ FNL_OBSERVED_LANDMARK, .raw_stack = stack });
}

gboolean
fnl_tracker_wants_wait (const FnlTrackedThread *thread, FnlTime now)
{
  return thread->state == FNL_TRACKED_BLOCKED && !thread->wait.was_tried && thread->has_states
         && !thread->is_ours && now - thread->since >= MIN_WAIT;
}

const FnlUnwoundStack *
fnl_tracker_copy_wait (FnlTracker *self, FnlTrackedThread *thread)
{
  FnlTrackedWait *wait = &thread->wait;
  const FnlTrackedThread *holder;
  FnlStackCopy copy;
  FnlCopyResult result = fnl_proc_copy_wait (thread->process->pid, thread->id, self->wait_buffer,
                                             &copy, &wait->holder);

  wait->copied_at = fnl_sampling_now ();
  wait->was_tried = TRUE;
  g_clear_pointer (&wait->stack, g_free);

  if (result == FNL_COPY_GONE)
    fnl_tracker_report_vanished (self);
  else if (result == FNL_COPY_DENIED)
    fnl_problem_log_add (
        self->problems, "wait-stacks-denied", FNL_PROBLEM_NOTE, 1,
        N_ ("The system does not let Fenceline read the memory of process %d, so its waits have no stacks. Start the program from Fenceline instead of attaching"),
        thread->process->pid);
  if (result != FNL_COPY_DONE)
    return NULL;

  holder = fnl_tracker_find_thread (self, wait->holder);
  if (holder == NULL || holder->process != thread->process || holder->is_ours)
    wait->holder = 0;
  wait->stack = fnl_raw_stack_new (fnl_tracker_unwind (self, thread, &copy));
  return &self->unwound;
}

void
fnl_tracker_confirm (FnlTracker *self, FnlTrackedThread *thread, FnlTime time)
{
  FnlTrackedWait *wait = &thread->wait;

  if (thread->state == FNL_TRACKED_RUNNING && thread->has_states
      && time - thread->shown_until >= LONG_STATE)
    {
      observe (self, thread,
               &(FnlObservation){ FNL_OBSERVED_RUNNING, .running = { thread->shown_until, time } });
      thread->shown_until = time;
    }
  else if (wait->stack != NULL && !wait->is_shown && time > wait->copied_at
           && time - thread->since >= LONG_STATE)
    {
      observe_wait (self, thread, FNL_TIME_NONE);
      wait->is_shown = TRUE;
    }
}

FnlObservationBatch *
fnl_tracker_take_batch (FnlTracker *self, FnlTime now, gboolean is_last)
{
  FnlObservationBatch *batch = self->batch;

  FNL_TRACKER_FOR_EACH_THREAD (self, thread)
    {
      if (is_last)
        close_thread (self, thread, now);
      else if (now - thread->first_seen >= HOLD_TIME)
        release_held (self, thread);
    }

  batch->complete_until = is_last ? FNL_TIME_LIMIT : now - HOLD_TIME;
  self->batch = fnl_observation_batch_new ();
  return batch;
}
