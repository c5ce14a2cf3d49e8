#include "config.h"

#include "fnl-poll-capture.h"

#include <unistd.h>

#include "fnl-basics.h"
#include "fnl-clock.h"
#include "fnl-proc.h"

#define LIST_INTERVAL (20 * FNL_MILLISECOND)

/* How often the names of threads are read, since a blocked thread may be renamed by another. */
#define NAME_INTERVAL (150 * FNL_MILLISECOND)

/* How long a process's memory map is trusted when nothing reports its changes. */
#define MAPS_LIFETIME (100 * FNL_MILLISECOND)

/* A wait for a core that is shorter than this does not count as a preemption. */
#define MIN_PREEMPTION (500 * FNL_MICROSECOND)

/* Bounds the cost of polling, and of re-reading a memory map that may be incomplete: each is
 * followed by a pause that is this many times as long as the work took. */
#define PAUSE_FACTOR 10

/* The counters in a thread's /proc schedstat file. `running` lags by up to a kernel tick while the
 * thread runs, and `waiting` grows only when a wait for a core ends. */
typedef struct
{
  FnlTime running;
  FnlTime waiting;
  guint64 n_turns;
} Totals;

typedef struct
{
  int fd; /* the thread's open schedstat file, or -1 */
  Totals totals;
  FnlTime polled_at;
  FnlTime named_at;
} Watch;

struct _FnlPollCapture
{
  FnlTracker *tracker;
  FnlMailbox *mailbox;
  FnlTime next_poll;
  FnlTime next_list;
  FnlTime next_maps;
};

static void
watch_free (gpointer data)
{
  if (((Watch *) data)->fd >= 0)
    close (((Watch *) data)->fd);
  g_free (data);
}

FnlPollCapture *
fnl_poll_capture_new (FnlTracker *tracker, FnlMailbox *mailbox)
{
  tracker->free_thread_data = watch_free;
  return g_memdup2 (&(FnlPollCapture){ tracker, mailbox }, sizeof (FnlPollCapture));
}

void
fnl_poll_capture_free (FnlPollCapture *self)
{
  g_free (self);
}

static gboolean
read_totals (const Watch *watch, Totals *totals)
{
  char text[80], *at = text;
  gssize length = pread (watch->fd, text, sizeof text - 1, 0);

  text[MAX (length, 0)] = '\0';
  totals->running = g_ascii_strtoll (at, &at, 10);
  totals->waiting = g_ascii_strtoll (at, &at, 10);
  totals->n_turns = g_ascii_strtoull (at, &at, 10);
  return length > 0;
}

static gboolean
is_same (const Totals *a, const Totals *b)
{
  return a->running == b->running && a->n_turns == b->n_turns;
}

FnlTrackedThread *
fnl_poll_capture_ensure_thread (FnlPollCapture *self, GPid pid, guint32 id, FnlTime time)
{
  FnlTrackedThread *thread = fnl_tracker_find_thread (self->tracker, id);
  Watch *watch;

  if (thread != NULL)
    return thread;

  thread = fnl_tracker_add_thread (self->tracker, pid, id, NULL, time);
  thread->data = watch = g_new (Watch, 1);
  *watch = (Watch){ .fd = -1, .polled_at = time };
  if (thread->has_states && fnl_proc_reserve_descriptors (self->tracker->n_followed) > 0)
    watch->fd = fnl_proc_open (pid, id, "schedstat");
  read_totals (watch, &watch->totals);
  return thread;
}

static guint32
get_maps_version (const FnlPollCapture *self, const FnlTrackedProcess *process)
{
  return self->mailbox != NULL ? __atomic_load_n (
             fnl_mailbox_get_version (self->mailbox, process->pid), __ATOMIC_SEQ_CST)
                               : 0;
}

gboolean
fnl_poll_capture_refresh_maps (FnlPollCapture *self,
                               FnlTrackedProcess *process,
                               gboolean is_incomplete)
{
  FnlTime now = fnl_sampling_now ();
  gboolean is_old = process->maps_time == 0
                    || process->maps_version != get_maps_version (self, process)
                    || (self->mailbox == NULL && now - process->maps_time > MAPS_LIFETIME);

  if (!is_old && !(is_incomplete && now >= self->next_maps))
    return FALSE;

  /* The version is read before the memory map, so a change during the reading leaves the map marked
   * as out of date. */
  process->maps_version = get_maps_version (self, process);
  process->maps_time = now;
  if (!fnl_address_space_read_maps (process->space, NULL) && is_old)
    fnl_address_space_clear (process->space);

  if (!is_old)
    self->next_maps = now + PAUSE_FACTOR * (fnl_sampling_now () - now);
  return TRUE;
}

/* Copies the stack of the blocked @thread. Returns whether unwinding met an unknown address. */
static gboolean
copy_wait (FnlPollCapture *self, FnlTrackedThread *thread)
{
  const FnlUnwoundStack *stack = fnl_tracker_copy_wait (self->tracker, thread);

  return stack != NULL && stack->met_unknown_address;
}

static void
take_wait (FnlPollCapture *self, FnlTrackedThread *thread)
{
  const Watch *watch = thread->data;
  Totals after;

  fnl_poll_capture_refresh_maps (self, thread->process, FALSE);
  if (copy_wait (self, thread) && fnl_poll_capture_refresh_maps (self, thread->process, TRUE))
    copy_wait (self, thread);

  if (read_totals (watch, &after) && is_same (&after, &watch->totals))
    thread->wait.copied_at = thread->since;
  else
    g_clear_pointer (&thread->wait.stack, g_free);
}

/* Updates the state of a thread that was running at the last poll. @spent is how much its schedstat
 * counters have grown since. */
static void
follow_running (FnlTracker *tracker,
                FnlTrackedThread *thread,
                FnlRange interval,
                const Totals *spent,
                gboolean is_runnable)
{
  FnlTime middle = interval.start + fnl_range_length (interval) / 2;

  if (spent->waiting >= MIN_PREEMPTION)
    {
      FnlTime resumed = MAX (interval.end - spent->running, interval.start);

      fnl_tracker_switch_out (tracker, thread, resumed - spent->waiting, FNL_LEFT_PREEMPTED);
      fnl_tracker_switch_in (tracker, thread, FNL_TIME_NONE,
                             MIN (thread->since + spent->waiting, interval.end), FNL_ID_NONE);
    }

  if (!is_runnable)
    fnl_tracker_switch_out (tracker, thread, MIN (middle, interval.start + spent->running),
                            FNL_LEFT_BLOCKED);
  else if (spent->running > 0)
    fnl_tracker_confirm (tracker, thread, interval.start);
}

/* Updates the state of a thread that was not running at the last poll, and has been woken since. */
static void
follow_woken (FnlTracker *tracker,
              FnlTrackedThread *thread,
              FnlRange interval,
              const Totals *spent,
              gboolean is_runnable)
{
  FnlTime length =
      is_runnable ? MAX (spent->running, fnl_range_length (interval) / 2) : spent->running;
  FnlTime start = MAX (interval.end - length, interval.start);

  fnl_tracker_switch_in (tracker, thread, start - spent->waiting, start, FNL_ID_NONE);
  if (!is_runnable)
    fnl_tracker_switch_out (tracker, thread, interval.end, FNL_LEFT_BLOCKED);
}

/* Updates the state of @thread from /proc. Returns FALSE if the thread has exited. */
static gboolean
poll_thread (FnlPollCapture *self, FnlTrackedThread *thread, FnlTime now)
{
  Watch *watch = thread->data;
  FnlRange interval = { watch->polled_at, MAX (now, watch->polled_at) };
  gboolean is_watched = watch->fd >= 0 && !thread->is_ours;
  FnlThreadStatus status;
  Totals totals = watch->totals, spent;
  gboolean is_still;

  if (is_watched && !read_totals (watch, &totals))
    return FALSE;

  watch->polled_at = interval.end;
  is_still =
      !is_watched || (thread->state == FNL_TRACKED_BLOCKED && is_same (&totals, &watch->totals));
  if (is_still && now - watch->named_at < NAME_INTERVAL)
    return TRUE;

  if (!fnl_proc_read_status (thread->process->pid, thread->id, &status))
    return FALSE;
  watch->named_at = now;
  fnl_tracker_rename_thread (self->tracker, thread, status.name);
  if (is_still)
    return TRUE;

  /* Read the totals again if the thread has just blocked, since only now are they complete. */
  if (!status.is_runnable && !read_totals (watch, &totals))
    return FALSE;

  spent =
      (Totals){ totals.running - watch->totals.running, totals.waiting - watch->totals.waiting };
  watch->totals = totals;
  (thread->state == FNL_TRACKED_RUNNING ? follow_running : follow_woken) (
      self->tracker, thread, interval, &spent, status.is_runnable);
  return TRUE;
}

static void
find_new_threads (FnlPollCapture *self, FnlTime now)
{
  g_autoptr (GList) processes = g_hash_table_get_values (self->tracker->processes);

  for (const GList *at = processes; at != NULL; at = at->next)
    {
      GPid pid = ((FnlTrackedProcess *) at->data)->pid;
      g_autoptr (GArray) ids = fnl_proc_list_threads (pid);
      FnlThreadStatus status;

      /* Add a thread only if its status can be read, since a main thread that has exited stays
       * listed in /proc. */
      FNL_ARRAY_FOREACH (const guint32, id, ids)
        if (fnl_tracker_find_thread (self->tracker, *id) == NULL
            && fnl_proc_read_status (pid, *id, &status))
          fnl_poll_capture_ensure_thread (self, pid, *id, now);
    }
}

void
fnl_poll_capture_poll (FnlPollCapture *self, FnlTime now)
{
  g_autoptr (GPtrArray) exited = NULL;
  FnlTime cpu_time;
  guint n_copies = 0;

  if (now < self->next_poll)
    return;

  cpu_time = fnl_clock_read (CLOCK_THREAD_CPUTIME_ID);
  if (now >= self->next_list)
    {
      find_new_threads (self, now);
      self->next_list = now + LIST_INTERVAL;
    }

  exited = g_ptr_array_new ();
  FNL_TRACKER_FOR_EACH_THREAD (self->tracker, thread)
    if (!poll_thread (self, thread, fnl_sampling_now ()))
      g_ptr_array_add (exited, thread);
  for (guint i = 0; i < exited->len; i++)
    fnl_tracker_end_thread (self->tracker, exited->pdata[i], now);
  self->next_poll = now + PAUSE_FACTOR * (fnl_clock_read (CLOCK_THREAD_CPUTIME_ID) - cpu_time);

  FNL_TRACKER_FOR_EACH_THREAD (self->tracker, blocked)
    if (fnl_tracker_wants_wait (blocked, now) && n_copies++ < FNL_MAX_WAITS_PER_POLL)
      take_wait (self, blocked);
    else if (blocked->state == FNL_TRACKED_BLOCKED)
      fnl_tracker_confirm (self->tracker, blocked, now);
}
