#include "config.h"

#include "fnl-perf-capture.h"

#include <gio/gio.h>
#include <glib/gi18n-lib.h>

#include "fnl-basics.h"
#include "fnl-proc.h"

/* Attaching lists the threads up to this many times, since it may miss any that start meanwhile. */
#define MAX_ATTACH_ROUNDS 4

typedef struct
{
  struct perf_event_header header;
  guint32 pid, parent_pid, thread, parent_thread;
} TaskRecord;

typedef struct
{
  struct perf_event_header header;
  guint32 pid, thread;
  char name[];
} NameRecord;

typedef struct
{
  struct perf_event_header header;
  guint32 pid, thread;
  guint64 start, length, offset;
  union
  {
    struct
    {
      guint32 major, minor;
      guint64 inode, generation;
    } file;
    struct
    {
      guint8 size, reserved[3];
      guint8 bytes[FNL_MAX_BUILD_ID_SIZE];
    } build_id;
  };
  guint32 protection, flags;
  char path[];
} MappingRecord;

typedef struct
{
  struct perf_event_header header;
  guint64 id, count;
} LostRecord;

/* The state of a thread's sampling timers. It has one on each core, which ticks after each period
 * of its CPU time there. A tick in the kernel gives no sample, and shows only as a longer time
 * between two samples. */
typedef struct
{
  /* fnl_perf_separate_timers() failed, so the kernel may hand this thread's perf timers to another
   * thread at a context switch. Then `since_tick` restarts whenever the thread gets a core. */
  gboolean is_shared;
  FnlTime counted_until; /* the running thread's CPU time is counted up to this time */
  FnlTime since_tick[];  /* for each core, the thread's CPU time since its last tick there */
} Timers;

typedef struct
{
  guint32 thread;    /* the thread that is on the core, or 0 */
  FnlTime last_time; /* the time of the core's latest record */
  /* Just after a PERF_RECORD_LOST, the time at which the loss began; otherwise FNL_TIME_NONE. */
  FnlTime loss_start;
} Core;

struct _FnlPerfCapture
{
  FnlTracker *tracker;
  FnlPerfRings *rings;
  FnlTime period;
  Core *cores;
  guint n_cores;
};

FnlPerfCapture *
fnl_perf_capture_new (FnlTracker *tracker, FnlTime period, GError **error)
{
  FnlPerfRings *rings = fnl_perf_rings_new (period, error);
  FnlPerfCapture *self;

  if (rings == NULL)
    return NULL;

  tracker->free_thread_data = g_free;
  self = g_new (FnlPerfCapture, 1);
  *self = (FnlPerfCapture){ tracker, rings, period, .n_cores = fnl_perf_rings_get_n_cores (rings) };
  self->cores = g_new (Core, self->n_cores);
  for (guint i = 0; i < self->n_cores; i++)
    self->cores[i] = (Core){ .loss_start = FNL_TIME_NONE };
  return self;
}

void
fnl_perf_capture_free (FnlPerfCapture *self)
{
  fnl_perf_rings_free (self->rings);
  g_free (self->cores);
  g_free (self);
}

static FnlTrackedThread *
add_thread (FnlPerfCapture *self,
            GPid pid,
            guint32 id,
            const FnlTrackedThread *parent,
            FnlTime time)
{
  FnlTrackedThread *thread = fnl_tracker_add_thread (self->tracker, pid, id, parent, time);
  Timers *timers = g_malloc0 (sizeof *timers + self->n_cores * sizeof (FnlTime));

  timers->is_shared = !fnl_perf_separate_timers (id);
  thread->data = timers;
  return thread;
}

/* Counts the CPU time of a running thread up to @time. Once a sample is overdue by three quarters
 * of a period, its tick is taken to have fallen in the kernel, and is reported without a stack. */
static void
count_cpu_time (FnlPerfCapture *self, FnlTrackedThread *thread, FnlTime time)
{
  Timers *timers = thread->data;
  FnlTime *since_tick = &timers->since_tick[thread->core];

  *since_tick += MAX (time - timers->counted_until, 0);
  timers->counted_until = time;

  for (; *since_tick >= self->period * 7 / 4; *since_tick -= self->period)
    fnl_tracker_add_sample (self->tracker, thread,
                            MAX (time - *since_tick + self->period, thread->since), self->period,
                            NULL);
}

/* Switches @thread out at the last time that it is known to have run, when the record of its switch
 * was lost. */
static void
abandon_turn (FnlPerfCapture *self, FnlTrackedThread *thread)
{
  if (thread != NULL && thread->state == FNL_TRACKED_RUNNING)
    {
      self->cores[thread->core].thread = 0;
      fnl_tracker_switch_out (self->tracker, thread, ((Timers *) thread->data)->counted_until,
                              FNL_LEFT_UNKNOWN);
    }
}

static void
begin_turn (FnlPerfCapture *self, FnlTrackedThread *thread, const FnlPerfRecord *record, FnlTime at)
{
  Core *core = &self->cores[record->core];
  Timers *timers = thread->data;

  abandon_turn (self, thread);
  abandon_turn (self, fnl_tracker_find_thread (self->tracker, core->thread));

  fnl_tracker_switch_in (self->tracker, thread, FNL_TIME_NONE, at, record->core);
  core->thread = thread->id;
  timers->counted_until = record->time;
  if (timers->is_shared)
    timers->since_tick[record->core] = 0;
}

/* Returns the thread that was on the core for @record, adding it if its fork record was lost. If
 * its process is new too, the mappings were lost as well, and are read from /proc. */
static FnlTrackedThread *
ensure_thread (FnlPerfCapture *self, const FnlPerfRecord *record)
{
  FnlTrackedThread *thread = fnl_tracker_find_thread (self->tracker, record->thread);

  if (thread != NULL)
    return thread;

  thread = add_thread (self, record->pid, record->thread, NULL, record->time);
  if (thread->process->n_threads == 1)
    fnl_address_space_read_maps (thread->process->space, NULL);
  return thread;
}

/* Like ensure_thread(), but also counts the thread's CPU time up to @record. It marks the thread as
 * running if its context switch was lost, or came before sampling began. */
static FnlTrackedThread *
ensure_running (FnlPerfCapture *self, const FnlPerfRecord *record)
{
  FnlTrackedThread *thread = ensure_thread (self, record);
  const Core *core = &self->cores[record->core];

  if (core->thread != thread->id)
    begin_turn (self, thread, record,
                core->loss_start != FNL_TIME_NONE ? core->loss_start : record->time);

  count_cpu_time (self, thread, record->time);
  return thread;
}

static void
read_sample (FnlPerfCapture *self, const FnlPerfRecord *record)
{
  FnlTrackedThread *thread = ensure_running (self, record);
  gboolean is_fault = fnl_perf_record_is_fault (record);
  FnlRawStack *stack;
  FnlStackCopy copy;

  if (!is_fault)
    ((Timers *) thread->data)->since_tick[record->core] = 0;
  if (thread->is_ours)
    return;

  fnl_perf_record_get_stack (record, &copy);
  stack = fnl_raw_stack_new (
      copy.registers.known != 0 ? fnl_tracker_unwind (self->tracker, thread, &copy) : NULL);
  if (is_fault)
    fnl_tracker_add_landmark (self->tracker, thread, stack);
  else
    fnl_tracker_add_sample (self->tracker, thread, record->time, self->period, stack);
}

static void
read_switch (FnlPerfCapture *self, const FnlPerfRecord *record)
{
  guint16 flags = record->header->misc;

  if ((flags & PERF_RECORD_MISC_SWITCH_OUT) == 0)
    {
      begin_turn (self, ensure_thread (self, record), record, record->time);
      return;
    }

  fnl_tracker_switch_out (self->tracker, ensure_running (self, record), record->time,
                          (flags & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0 ? FNL_LEFT_PREEMPTED
                                                                             : FNL_LEFT_BLOCKED);
  self->cores[record->core].thread = 0;
}

static void
end_thread (FnlPerfCapture *self, FnlTrackedThread *thread, FnlTime time)
{
  if (thread == NULL)
    return;

  if (thread->state == FNL_TRACKED_RUNNING)
    self->cores[thread->core].thread = 0;
  fnl_tracker_end_thread (self->tracker, thread, time);
}

static void
read_fork (FnlPerfCapture *self, const FnlPerfRecord *record)
{
  const TaskRecord *task = (const TaskRecord *) record->header;
  const FnlTrackedThread *parent = ensure_running (self, record);

  /* If the id is still in use, an earlier thread's exit record was lost, so end that thread. */
  end_thread (self, fnl_tracker_find_thread (self->tracker, task->thread), record->time);
  add_thread (self, task->pid, task->thread, parent, record->time)->state = FNL_TRACKED_PREEMPTED;
}

static void
read_name (FnlPerfCapture *self, const FnlPerfRecord *record)
{
  const NameRecord *name = (const NameRecord *) record->header;
  FnlTrackedThread *named;

  if ((record->header->misc & PERF_RECORD_MISC_COMM_EXEC) != 0)
    {
      if (fnl_tracker_find_thread (self->tracker, record->thread) == NULL)
        add_thread (self, record->pid, record->thread, NULL, record->time);
      fnl_address_space_clear (ensure_running (self, record)->process->space);
    }

  if ((named = fnl_tracker_find_thread (self->tracker, name->thread)) != NULL)
    fnl_tracker_rename_thread (self->tracker, named, name->name);
}

static void
read_mapping (FnlPerfCapture *self, const FnlPerfRecord *record)
{
  const MappingRecord *given = (const MappingRecord *) record->header;
  FnlMapping mapping = { given->start, given->length, given->offset, given->path };

  if ((record->header->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0)
    {
      mapping.build_id_size = MIN (given->build_id.size, FNL_MAX_BUILD_ID_SIZE);
      memcpy (mapping.build_id, given->build_id.bytes, mapping.build_id_size);
    }
  else
    {
      mapping.device_major = given->file.major;
      mapping.device_minor = given->file.minor;
      mapping.inode = given->file.inode;
    }

  fnl_address_space_add (ensure_running (self, record)->process->space, &mapping);
}

/* After lost or throttled samples, resets each thread's CPU time since its last sampling tick on
 * the core of @record, so that the gap is not taken for time in the kernel. */
static void
forget_ticks (FnlPerfCapture *self, const FnlPerfRecord *record)
{
  FNL_TRACKER_FOR_EACH_THREAD (self->tracker, thread)
    {
      Timers *timers = thread->data;

      timers->since_tick[record->core] = 0;
      if (thread->id == self->cores[record->core].thread)
        timers->counted_until = record->time;
    }
}

static void
read_loss (FnlPerfCapture *self, const FnlPerfRecord *record)
{
  Core *core = &self->cores[record->core];
  GHashTableIter iter;
  FnlTrackedProcess *process;

  fnl_tracker_report_lost (self->tracker, ((const LostRecord *) record->header)->count);
  if (core->thread != record->thread)
    abandon_turn (self, fnl_tracker_find_thread (self->tracker, core->thread));
  forget_ticks (self, record);
  core->loss_start = core->last_time;

  /* Read the memory maps again, since the lost records may include mappings. */
  g_hash_table_iter_init (&iter, self->tracker->processes);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &process))
    if (process->maps_time < record->time)
      {
        process->maps_time = fnl_sampling_now ();
        if (!fnl_address_space_read_maps (process->space, NULL))
          fnl_address_space_clear (process->space);
      }
}

static void
read_record (const FnlPerfRecord *record, gpointer data)
{
  FnlPerfCapture *self = data;
  Core *core = &self->cores[record->core];

  if (record->header->type == PERF_RECORD_LOST)
    {
      read_loss (self, record);
      return;
    }

  /* Skip records without a thread id. They come from the very end of a thread's exit, or from a PID
   * namespace that we cannot see. */
  if (record->pid <= 0 || (gint32) record->thread <= 0)
    return;

  switch (record->header->type)
    {
    case PERF_RECORD_SAMPLE:
      read_sample (self, record);
      break;
    case PERF_RECORD_SWITCH:
      read_switch (self, record);
      break;
    case PERF_RECORD_FORK:
      read_fork (self, record);
      break;
    case PERF_RECORD_EXIT:
      end_thread (self, ensure_running (self, record), record->time);
      break;
    case PERF_RECORD_COMM:
      read_name (self, record);
      break;
    case PERF_RECORD_MMAP2:
      read_mapping (self, record);
      break;
    case PERF_RECORD_THROTTLE:
      fnl_problem_log_add (
          self->tracker->problems, "samples-throttled", FNL_PROBLEM_LOSS, 1,
          N_ ("The kernel paused sampling, since the rate is above kernel.perf_event_max_sample_rate. Try a lower sample rate"));
      break;
    case PERF_RECORD_UNTHROTTLE:
      forget_ticks (self, record);
      break;
    default:
      break;
    }

  core->last_time = record->time;
  core->loss_start = FNL_TIME_NONE;
}

void
fnl_perf_capture_poll (FnlPerfCapture *self, FnlTime now)
{
  guint n_copies = 0;

  fnl_perf_rings_drain (self->rings, now, read_record, self);

  FNL_TRACKER_FOR_EACH_THREAD (self->tracker, thread)
    {
      fnl_tracker_confirm (self->tracker, thread, now);
      if (fnl_tracker_wants_wait (thread, now) && n_copies++ < FNL_MAX_WAITS_PER_POLL)
        fnl_tracker_copy_wait (self->tracker, thread);
    }
}

gboolean
fnl_perf_capture_await_exec (FnlPerfCapture *self, GPid pid, GError **error)
{
  return fnl_perf_rings_follow (self->rings, pid, TRUE, error);
}

/* A thread that is blocked has no record until it runs again, so its state is read from /proc. */
static gboolean
attach_to_thread (FnlPerfCapture *self, GPid pid, guint32 id, GError **error)
{
  FnlTime time = fnl_sampling_now ();
  FnlTrackedThread *thread;
  FnlThreadStatus status;

  if (!fnl_perf_rings_follow (self->rings, id, FALSE, error))
    return FALSE;

  thread = add_thread (self, pid, id, NULL, time);
  if (thread->process->n_threads == 1)
    fnl_address_space_read_maps (thread->process->space, NULL);
  if (fnl_proc_read_status (pid, id, &status) && !status.is_runnable)
    fnl_tracker_switch_out (self->tracker, thread, time, FNL_LEFT_BLOCKED);
  return TRUE;
}

gboolean
fnl_perf_capture_attach (FnlPerfCapture *self, GPid pid, GError **error)
{
  g_autoptr (GError) cause = NULL;
  guint n_attached = 0, n_before = G_MAXUINT, n_left_out = 0;
  guint per_thread = self->n_cores * FNL_PERF_EVENTS_PER_CORE;

  for (guint round = 0; round < MAX_ATTACH_ROUNDS && n_attached != n_before; round++)
    {
      g_autoptr (GArray) ids = fnl_proc_list_threads (pid);
      guint room =
          fnl_proc_reserve_descriptors (MIN (ids->len, FNL_MAX_FOLLOWED_THREADS) * per_thread)
          / per_thread;

      /* Wait and drain the rings first. A listed thread that has inherited the perf events then
       * becomes known from its fork record, and is not attached to twice. */
      g_usleep (G_TIME_SPAN_MILLISECOND);
      fnl_perf_rings_drain (self->rings, fnl_sampling_now (), read_record, self);

      n_before = n_attached;
      n_left_out = 0;
      FNL_ARRAY_FOREACH (const guint32, id, ids)
        {
          if (fnl_tracker_find_thread (self->tracker, *id) != NULL)
            continue;
          if (n_attached >= room)
            n_left_out++;
          else if (attach_to_thread (self, pid, *id, cause == NULL ? &cause : NULL))
            n_attached++;
        }
    }

  if (n_attached == 0)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED,
                           cause != NULL ? cause->message : g_strerror (ESRCH));
      return FALSE;
    }

  if (n_left_out > 0)
    fnl_tracker_report_crowd (self->tracker, n_left_out);
  return TRUE;
}
