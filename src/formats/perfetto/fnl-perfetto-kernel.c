/* Reads ftrace data: the scheduler's events, CPU frequencies, and the atrace text of Android's
 * apps. These give only a thread's id; its process is learnt from other packets. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-perfetto-private.h"
#include "syntax/fnl-json-number.h"
#include "trace-events/fnl-event-hash.h"

enum
{
  BUNDLE_CPU = 1,
  BUNDLE_EVENTS = 2,
  BUNDLE_LOST = 3,
  BUNDLE_COMPACT = 4,
  BUNDLE_CLOCK = 5,
  BUNDLE_OWN_TIME = 6,
  BUNDLE_BOOT_TIME = 7,
};
enum
{
  EVENT_TIME = 1,
  EVENT_TID = 2,
  EVENT_PRINT = 3,
  EVENT_SWITCH = 4,
  EVENT_FLAGS = 5,
  EVENT_FREQUENCY = 11,
  EVENT_WAKEUP = 17,
  EVENT_WAKING = 20
};
enum
{
  PRINT_TEXT = 2
};
enum
{
  SWITCH_STATE = 4,
  SWITCH_NEXT_NAME = 5,
  SWITCH_NEXT_TID = 6,
  WAKING_TID = 2
};
enum
{
  FREQUENCY_KHZ = 1,
  FREQUENCY_CPU = 2
};
enum
{
  COMPACT_TIMES = 1,
  COMPACT_STATES = 2,
  COMPACT_NEXT_TIDS = 3,
  COMPACT_NAMES = 5,
  COMPACT_NAME_INDICES = 6,
  COMPACT_WAKING_TIMES = 7,
  COMPACT_WAKING_TIDS = 8,
  COMPACT_WAKING_FLAGS = 12
};
enum
{
  TREE_PROCESSES = 1,
  TREE_THREADS = 2
};
enum
{
  PROCESS_PID = 1,
  PROCESS_COMMAND = 3
};
enum
{
  THREAD_TID = 1,
  THREAD_NAME = 2,
  THREAD_PID = 3
};

#define IDLE_TID 0

/* The bits of sched_switch's prev_state that mean the thread went to sleep. Higher bits are
 * ignored: the one that marks a preemption differs between kernel versions. */
#define STATE_SLEEP_BITS 0xff

/* The bits of an ftrace event's flags that mean it happened in a hardware or software interrupt. */
#define FLAGS_INTERRUPT 0x18

/* A placeholder for the id of the waking thread, which compact scheduler data omits. It is later
 * resolved to the thread that was running on that CPU. */
#define RUNNING_TID (-1)

/* While the buffered scheduler events are processed, they are freed in runs of this many. */
#define EVENTS_PER_RELEASE 32768

typedef struct
{
  gint32 tid;
  gint32 pid; /* 0 if the process is unknown */
  FnlNameId name;
  FnlScopeList *scopes; /* the thread's atrace events, or NULL */

  /* The fields below are used only by fnl_perfetto_add_switches(). */
  gboolean is_running;
  FnlTime ready; /* since when the thread has waited for a CPU, or FNL_TIME_NONE */
  gint32 waker;
} Thread;

/* A CPU switched to the thread @tid, or woke it. */
typedef struct
{
  FnlTime time;
  guint32 cpu;
  gint32 tid;
  gint32 waker;
  guint8 state; /* for a switch: the FnlLeftState of the thread that left the CPU */
  guint8 is_wakeup;
} SchedulerEvent;

struct _FnlPerfettoKernel
{
  GArray *threads;
  FnlIdMap thread_indices;
  FnlPagedArray scheduler_events;
  guint64 n_switches;
  guint64 n_lines;
  guint64 n_unread;

  /* The CPU and the clock offset of the current bundle of events. */
  guint32 cpu;
  guint64 boot_offset;
};

FnlPerfettoKernel *
fnl_perfetto_kernel_new (void)
{
  FnlPerfettoKernel *kernel = g_new0 (FnlPerfettoKernel, 1);

  kernel->threads = g_array_new (FALSE, FALSE, sizeof (Thread));
  fnl_paged_array_init (&kernel->scheduler_events, sizeof (SchedulerEvent));

  return kernel;
}

void
fnl_perfetto_kernel_free (FnlPerfettoKernel *kernel)
{
  g_array_unref (kernel->threads);
  fnl_id_map_clear (&kernel->thread_indices);
  fnl_paged_array_clear (&kernel->scheduler_events);
  g_free (kernel);
}

/* Returns the thread @tid, adding it on first use. The pointer is valid until the next call. */
static Thread *
get_thread (FnlPerfettoKernel *kernel, gint32 tid)
{
  guint64 index = fnl_id_map_lookup (&kernel->thread_indices, tid);

  if (index == FNL_ID_MAP_MISSING)
    {
      index = kernel->threads->len;
      fnl_id_map_insert (&kernel->thread_indices, tid, index);
      g_array_append_vals (kernel->threads, &(Thread){ tid, .ready = FNL_TIME_NONE }, 1);
    }

  return &g_array_index (kernel->threads, Thread, index);
}

static FnlTime
convert_time (FnlPerfetto *self, guint64 time)
{
  return fnl_clocks_convert (self->clocks, fnl_clocks_get (self->clocks, 0, FNL_CLOCK_BOOTTIME),
                             time + self->kernel->boot_offset);
}

static FnlLeftState
get_left_state (gboolean is_known, guint64 state)
{
  if (!is_known)
    return FNL_LEFT_UNKNOWN;

  return (state & STATE_SLEEP_BITS) == 0 ? FNL_LEFT_PREEMPTED : FNL_LEFT_BLOCKED;
}

static void
add_switch (FnlPerfettoKernel *kernel, FnlTime time, gint32 tid, FnlNameId name, FnlLeftState state)
{
  if (name != FNL_NAME_EMPTY)
    get_thread (kernel, tid)->name = name;

  if (time == FNL_TIME_NONE)
    return;

  kernel->n_switches++;
  fnl_paged_array_push (&kernel->scheduler_events, SchedulerEvent, time, kernel->cpu, tid,
                        .state = state);
}

/* Buffers a wake-up. In an interrupt, @waker is only the thread that happened to be interrupted, so
 * no waker is recorded. */
static void
add_wakeup (FnlPerfettoKernel *kernel, FnlTime time, gint32 tid, gint32 waker, guint64 flags)
{
  if (time != FNL_TIME_NONE)
    fnl_paged_array_push (&kernel->scheduler_events, SchedulerEvent, time, kernel->cpu, tid,
                          (flags & FLAGS_INTERRUPT) == 0 ? waker : IDLE_TID, .is_wakeup = TRUE);
}

static void
read_compact_switches (FnlPerfetto *self, FnlMessage compact)
{
  FnlNumbers times = fnl_message_get_numbers (compact, FNL_VARINT (COMPACT_TIMES));
  FnlNumbers tids = fnl_message_get_numbers (compact, FNL_VARINT (COMPACT_NEXT_TIDS));
  FnlNumbers states = fnl_message_get_numbers (compact, FNL_VARINT (COMPACT_STATES));
  FnlNumbers name_indices = fnl_message_get_numbers (compact, FNL_VARINT (COMPACT_NAME_INDICES));
  g_autoptr (GArray) names = g_array_new (FALSE, FALSE, sizeof (FnlNameId));
  guint64 time = 0, state = 0, delta, tid, index;
  FnlSlice text;

  while (fnl_message_next_text (&compact, COMPACT_NAMES, &text))
    g_array_append_vals (names, &(FnlNameId){ fnl_name_table_add (self->events->names, text) }, 1);

  while (fnl_numbers_next (&times, &delta) && fnl_numbers_next (&tids, &tid))
    {
      gboolean has_name = fnl_numbers_next (&name_indices, &index) && index < names->len;
      gboolean has_state = fnl_numbers_next (&states, &state);

      time += delta;
      add_switch (self->kernel, convert_time (self, time), (gint32) tid,
                  has_name ? g_array_index (names, FnlNameId, index) : FNL_NAME_EMPTY,
                  get_left_state (has_state, state));
    }
}

static void
read_compact_wakeups (FnlPerfetto *self, FnlMessage compact)
{
  FnlNumbers times = fnl_message_get_numbers (compact, FNL_VARINT (COMPACT_WAKING_TIMES));
  FnlNumbers tids = fnl_message_get_numbers (compact, FNL_VARINT (COMPACT_WAKING_TIDS));
  FnlNumbers all_flags = fnl_message_get_numbers (compact, FNL_VARINT (COMPACT_WAKING_FLAGS));
  guint64 time = 0, delta, tid, flags;

  while (fnl_numbers_next (&times, &delta) && fnl_numbers_next (&tids, &tid))
    {
      time += delta;
      add_wakeup (self->kernel, convert_time (self, time), (gint32) tid, RUNNING_TID,
                  fnl_numbers_next (&all_flags, &flags) ? flags : 0);
    }
}

/* Removes and returns the text before the first '|' in @line, or all of it. */
static FnlSlice
take_cell (FnlSlice *line)
{
  const char *bar = memchr (line->data, '|', line->length);
  FnlSlice cell = { line->data, bar != NULL ? (gsize) (bar - line->data) : line->length };
  gsize n_taken = cell.length + (bar != NULL);

  *line = (FnlSlice){ line->data + n_taken, line->length - n_taken };

  return cell;
}

/* Removes and returns the text after the last '|' in @line, since a name may contain '|' too. */
static FnlSlice
take_last_cell (FnlSlice *line)
{
  const char *bar = memrchr (line->data, '|', line->length);
  FnlSlice whole = *line;

  if (bar == NULL)
    return FNL_SLICE_EMPTY;

  line->length = bar - whole.data;

  return (FnlSlice){ bar + 1, whole.length - line->length - 1 };
}

static void
add_async_line (FnlPerfetto *self, FnlTraceEvent *event, FnlSlice rest)
{
  event->has_id = TRUE;
  event->id = fnl_hash_text (event->process->id.number, take_last_cell (&rest));
  event->category = rest;
  event->name = fnl_name_table_add (self->events->names, rest);
  fnl_events_add (self->events, event);
}

static void
add_counter_line (FnlPerfetto *self, const FnlTraceEvent *event, FnlSlice rest)
{
  FnlSlice name = take_cell (&rest);
  double value;

  if (fnl_json_parse_double (take_cell (&rest), &value))
    fnl_builder_add_counter_value (self->builder,
                                   fnl_events_get_counter (self->events, event->process, name),
                                   event->time, value);
  else
    fnl_events_report (self->events, FNL_EVENT_BAD_VALUE, 'C', self->offset);
}

static void
add_scope_line (FnlPerfetto *self, Thread *thread, const FnlTraceEvent *event, FnlSlice name)
{
  FnlScopeKind kind = event->phase == 'B'   ? FNL_SCOPE_BEGIN
                      : event->phase == 'E' ? FNL_SCOPE_END
                                            : FNL_SCOPE_INSTANT;

  if (thread->scopes == NULL)
    thread->scopes = fnl_track_set_add_list (self->events->tracks);

  if (thread->pid == 0)
    thread->pid = (gint32) event->process->id.number;

  fnl_scope_list_add (thread->scopes, kind, event->time,
                      kind != FNL_SCOPE_END ? fnl_name_table_add (self->events->names, name)
                                            : FNL_NAME_EMPTY,
                      FNL_NO_ARGS);
}

/* Reads a line of atrace text: "B|pid|name", "E", "C|pid|name|value", "S|pid|name|cookie" and the
 * like. Other text goes to the log. */
static void
read_line (FnlPerfetto *self, FnlTime time, gint32 tid, FnlSlice line)
{
  static const char *const letters[] = { "B", "E", "I", "C", "S", "F", NULL };
  FnlTraceEvent event = { .time = time };
  FnlSlice rest;
  FnlSlice letter;
  gint64 pid = 0;

  while (line.length > 0
         && (line.data[line.length - 1] == '\n' || line.data[line.length - 1] == '\0'))
    line.length--;

  self->kernel->n_lines++;
  rest = line;
  letter = take_cell (&rest);

  if (fnl_slice_find (letter, letters) < 0
      || (!fnl_json_parse_int (take_cell (&rest), &pid) && letter.data[0] != 'E'))
    {
      fnl_builder_add_log_line (
          self->builder,
          &(FnlLogLine){
              .time = time, .category = "ftrace", .track = FNL_ID_NONE, .level = FNL_LOG_INFO },
          line.data, (gssize) line.length);
      return;
    }

  event.phase = letter.data[0];
  event.process = pid != 0 ? fnl_track_set_get_process (self->events->tracks, fnl_owner_id (pid))
                           : self->events->tracks->no_process;

  if (event.phase == 'S' || event.phase == 'F')
    add_async_line (self, &event, rest);
  else if (event.phase == 'C')
    add_counter_line (self, &event, rest);
  else
    add_scope_line (self, get_thread (self->kernel, tid), &event, rest);
}

static void
read_frequency (FnlPerfetto *self, FnlTime time, FnlMessage event)
{
  g_autofree char *name = g_strdup_printf (NC_ ("placeholder", "CPU %u frequency (MHz)"),
                                           (guint32) fnl_message_get_uint (event, FREQUENCY_CPU));
  FnlCounterId counter =
      fnl_events_get_counter (self->events, self->events->tracks->no_process, fnl_slice (name));

  fnl_builder_add_counter_value (self->builder, counter, time,
                                 (double) fnl_message_get_uint (event, FREQUENCY_KHZ) / 1000);
}

static void
read_event (FnlPerfetto *self, FnlMessage event)
{
  FnlTime time = convert_time (self, fnl_message_get_uint (event, EVENT_TIME));
  FnlMessage rest = event;
  FnlField field;

  while (time != FNL_TIME_NONE && fnl_message_next (&rest, &field))
    if (field.tag == FNL_BYTES (EVENT_PRINT))
      read_line (self, time, fnl_message_get_int32 (event, EVENT_TID),
                 fnl_message_get_text (fnl_field_get_message (&field, &rest), PRINT_TEXT));
    else if (field.tag == FNL_BYTES (EVENT_FREQUENCY))
      read_frequency (self, time, fnl_field_get_message (&field, &rest));
    else if (field.tag == FNL_BYTES (EVENT_SWITCH))
      {
        FnlMessage change = fnl_field_get_message (&field, &rest);

        add_switch (self->kernel, time, fnl_message_get_int32 (change, SWITCH_NEXT_TID),
                    fnl_perfetto_get_name (self, change, SWITCH_NEXT_NAME),
                    get_left_state (fnl_message_has (change, FNL_VARINT (SWITCH_STATE)),
                                    fnl_message_get_uint (change, SWITCH_STATE)));
      }
    else if (field.tag == FNL_BYTES (EVENT_WAKING) || field.tag == FNL_BYTES (EVENT_WAKEUP))
      add_wakeup (self->kernel, time,
                  fnl_message_get_int32 (fnl_field_get_message (&field, &rest), WAKING_TID),
                  fnl_message_get_int32 (event, EVENT_TID),
                  fnl_message_get_uint (event, EVENT_FLAGS));
    else if ((field.tag & 7) == FNL_BYTES (0))
      self->kernel->n_unread++;
}

void
fnl_perfetto_read_ftrace (FnlPerfetto *self, FnlMessage bundle)
{
  FnlPerfettoKernel *kernel = self->kernel;
  FnlMessage compact = fnl_message_get_message (bundle, BUNDLE_COMPACT);
  FnlMessage event;

  kernel->cpu = fnl_message_get_uint (bundle, BUNDLE_CPU);
  kernel->boot_offset = 0;

  if (fnl_message_get_uint (bundle, BUNDLE_CLOCK) != 0)
    kernel->boot_offset = fnl_message_get_uint (bundle, BUNDLE_BOOT_TIME)
                          - fnl_message_get_uint (bundle, BUNDLE_OWN_TIME);

  if (fnl_message_get_uint (bundle, BUNDLE_LOST) != 0)
    fnl_perfetto_report (self, "lost-packets", FNL_PROBLEM_LOSS,
                         N_ ("The kernel lost events before it."));

  read_compact_switches (self, compact);
  read_compact_wakeups (self, compact);

  while (fnl_message_next_message (&bundle, BUNDLE_EVENTS, &event))
    read_event (self, event);
}

void
fnl_perfetto_read_process_tree (FnlPerfetto *self, FnlMessage tree)
{
  FnlMessage entry;
  FnlSlice command;

  for (FnlMessage rest = tree; fnl_message_next_message (&rest, TREE_PROCESSES, &entry);)
    {
      gint32 pid = fnl_message_get_int32 (entry, PROCESS_PID);

      get_thread (self->kernel, pid)->pid = pid;

      if (fnl_message_next_text (&entry, PROCESS_COMMAND, &command) && command.length > 0)
        fnl_track_set_get_process (self->events->tracks, fnl_owner_id (pid))->name =
            fnl_name_table_add (self->events->names, command);
    }

  while (fnl_message_next_message (&tree, TREE_THREADS, &entry))
    {
      Thread *thread = get_thread (self->kernel, fnl_message_get_int32 (entry, THREAD_TID));

      thread->pid = fnl_message_get_int32 (entry, THREAD_PID);

      if (fnl_message_has (entry, FNL_BYTES (THREAD_NAME)))
        thread->name = fnl_perfetto_get_name (self, entry, THREAD_NAME);
    }
}

void
fnl_perfetto_place_threads (FnlPerfetto *self)
{
  for (guint i = 0; i < self->kernel->threads->len; i++)
    {
      const Thread *thread = &g_array_index (self->kernel->threads, Thread, i);
      FnlEventTrack *track =
          fnl_track_set_find_thread (self->events->tracks, thread->pid, thread->tid);

      if (thread->scopes != NULL)
        track = thread->scopes->track = fnl_track_set_get_thread (
            self->events->tracks, fnl_owner_id (thread->pid), fnl_owner_id (thread->tid));

      if (track != NULL && track->name == FNL_NAME_EMPTY)
        track->name = thread->name;
    }

  fnl_perfetto_set_count (self, NC_ ("detail", "Lines of atrace text"), self->kernel->n_lines);
  fnl_builder_add_problem (
      self->builder, "unread-events", FNL_PROBLEM_NOTE, self->kernel->n_unread, FNL_MOMENT_NONE,
      N_ ("Kernel events of kinds that Fenceline does not show were skipped."));
}

/* Only the first wake-up of a blocked thread counts. The kernel reports one as sched_waking and
 * again as sched_wakeup, and also wakes threads that have not gone to sleep yet. */
static void
replay_wakeup (FnlPerfettoKernel *kernel,
               const SchedulerEvent *wakeup,
               const FnlContextSwitch *turn)
{
  Thread *thread = get_thread (kernel, wakeup->tid);

  if (!thread->is_running && thread->ready == FNL_TIME_NONE)
    {
      thread->ready = wakeup->time;
      thread->waker = wakeup->waker == RUNNING_TID ? (gint32) turn->thread : wakeup->waker;
    }
}

/* Handles a context switch: ends @turn, the run of the thread that was on the event's CPU, and
 * starts it anew for the next thread. */
static void
replay_switch (FnlPerfetto *self, const SchedulerEvent *event, FnlContextSwitch *turn)
{
  Thread *thread;

  if (turn->thread != IDLE_TID)
    {
      FnlSlice name;

      thread = get_thread (self->kernel, (gint32) turn->thread);
      thread->is_running = FALSE;
      thread->ready = event->state == FNL_LEFT_PREEMPTED ? event->time : FNL_TIME_NONE;
      name = fnl_name_table_get (self->events->names, thread->name);
      turn->end = event->time;
      turn->state = event->state;
      fnl_builder_add_context_switch (self->builder, turn, name.length > 0 ? name.data : NULL);
    }

  thread = get_thread (self->kernel, event->tid);
  *turn = (FnlContextSwitch){ .ready = thread->ready,
                              .start = event->time,
                              .thread = event->tid,
                              .waker = thread->waker,
                              .core = event->cpu };
  thread->is_running = TRUE;
  thread->ready = FNL_TIME_NONE;
  thread->waker = 0;
}

/* Turns the buffered scheduler events into context switches. Each CPU's events come in separate
 * bundles, so they can be merged in order of time only after all have been read. */
void
fnl_perfetto_add_switches (FnlPerfetto *self)
{
  FnlPagedArray *events = &self->kernel->scheduler_events;
  g_autoptr (GArray) turns = g_array_new (FALSE, TRUE, sizeof (FnlContextSwitch));
  g_auto (FnlIdMap) turns_by_cpu = { 0 };

  fnl_paged_array_sort (events);
  fnl_perfetto_set_count (self, NC_ ("detail", "Scheduler switches"), self->kernel->n_switches);

  FNL_FOR_ALL (SchedulerEvent, event, events)
    {
      FnlContextSwitch *turn = fnl_id_map_ensure_record (&turns_by_cpu, event->cpu, turns);

      if (event->is_wakeup)
        replay_wakeup (self->kernel, event, turn);
      else
        replay_switch (self, event, turn);

      /* Free the processed events as we go, so that their memory is reused for the session's
       * context switches. */
      if (event_index % EVENTS_PER_RELEASE == 0)
        fnl_paged_array_drop_front (events, event_index);
    }

  fnl_paged_array_clear (events);
}
