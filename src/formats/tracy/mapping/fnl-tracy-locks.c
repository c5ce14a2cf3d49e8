/* Turns the events of a lock into wait spans, each with an arrow from the thread that held the
 * lock. Taking a free lock leaves no span. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-tracy-trace-private.h"

/* A thread, and the time at which it took or released a lock. */
typedef struct
{
  guint64 thread;
  FnlTime time;
} Turn;

typedef struct
{
  Turn from;
  Turn to;
} Handover;

struct _FnlTracyLock
{
  FnlTracyTrace *trace;
  char *wait_name; /* the name of its wait spans; NULL until the lock's name is known */
  gboolean is_name_given;
  FnlTimerId timer; /* the timer of its wait spans; FNL_ID_NONE until needed */
  GArray *unnamed;  /* Handover: arrows queued until `wait_name` is known; or NULL */

  /* Thread id -> the start of its wait, plus FNL_TIME_LIMIT so that it is not negative. */
  FnlIdMap waiting;
  gboolean is_held; /* whether a thread holds the lock exclusively */
  guint64 holder;
  guint n_holds; /* how many times the holder has locked it; above 1 only if recursive */
  /* Counts earlier holders whose release is yet to arrive, though another thread has the lock. */
  guint n_late_releases;
  Turn release;        /* the last release of an exclusive hold */
  Turn shared_release; /* the last release of a shared hold */
};

FnlTracyLock *
fnl_tracy_ensure_lock (FnlTracyTrace *self, guint32 id)
{
  FnlTracyLock *lock = g_hash_table_lookup (self->locks, GUINT_TO_POINTER (id));

  if (lock != NULL)
    return lock;

  lock = g_new0 (FnlTracyLock, 1);
  lock->trace = self;
  lock->timer = FNL_ID_NONE;
  lock->release.time = lock->shared_release.time = FNL_TIME_NONE;
  g_hash_table_insert (self->locks, GUINT_TO_POINTER (id), lock);

  return lock;
}

void
fnl_tracy_lock_free (FnlTracyLock *self)
{
  g_clear_pointer (&self->unnamed, g_array_unref);
  fnl_id_map_clear (&self->waiting);
  g_free (self->wait_name);
  g_free (self);
}

static FnlTimerId
get_timer (FnlTracyLock *self)
{
  FnlBuilder *builder = self->trace->builder;

  if (self->timer == FNL_ID_NONE)
    self->timer = self->wait_name != NULL
                      ? fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, self->wait_name, -1)
                      : fnl_builder_reserve_timer (builder, FNL_TRACK_THREAD);

  return self->timer;
}

static FnlFlowEnd
get_flow_end (FnlTracyLock *self, Turn turn)
{
  FnlTracyThread *thread = fnl_tracy_ensure_thread (self->trace, turn.thread);

  return (FnlFlowEnd){ turn.time, fnl_tracy_thread_get_track (thread), FNL_BIND_ENCLOSING,
                       FNL_ID_NONE };
}

/* Adds the flow from the thread that released a lock to the thread that got it. Analyses recognise
 * it because it is named like the wait span, so it is queued until that name is known. */
static void
add_arrow (FnlTracyLock *self, const Handover *handover)
{
  FnlFlowEnd from = get_flow_end (self, handover->from);
  FnlFlowEnd to = get_flow_end (self, handover->to);

  if (self->wait_name != NULL)
    {
      fnl_builder_add_flow (self->trace->builder, &from, &to, self->wait_name);
      return;
    }

  if (self->unnamed == NULL)
    self->unnamed = g_array_new (FALSE, FALSE, sizeof *handover);
  g_array_append_vals (self->unnamed, handover, 1);
}

/* The timer of the lock's waits gets no wait flag, because analyses would then assume that all
 * waits in the trace are flagged, and Tracy's zones never are. Instead its name matches the default
 * pattern for waits. */
void
fnl_tracy_lock_set_name (FnlTracyLock *self, FnlSlice name, gboolean is_given)
{
  g_autofree char *text = g_strndup (name.data, MIN (name.length, FNL_TRACY_MAX_LOCK_NAME_LENGTH));
  g_autoptr (GArray) unnamed = g_steal_pointer (&self->unnamed);

  if (self->is_name_given && !is_given)
    return;

  g_free (self->wait_name);
  self->wait_name = g_strdup_printf (NC_ ("placeholder", "Lock contention on “%s”"), text);
  self->is_name_given = is_given;

  if (self->timer != FNL_ID_NONE)
    fnl_builder_define_timer (self->trace->builder, self->timer, self->wait_name, NULL, 0, 0);
  self->timer = FNL_ID_NONE;

  for (guint i = 0; unnamed != NULL && i < unnamed->len; i++)
    add_arrow (self, &g_array_index (unnamed, Handover, i));
}

static void
ensure_name (FnlTracyLock *self)
{
  if (self->wait_name == NULL && self->timer != FNL_ID_NONE)
    fnl_tracy_lock_set_name (self, fnl_slice ("?"), FALSE);
}

void
fnl_tracy_remove_lock (FnlTracyTrace *self, guint32 id)
{
  ensure_name (fnl_tracy_ensure_lock (self, id));
  g_hash_table_remove (self->locks, GUINT_TO_POINTER (id));
}

/* Finds the release that let @taker have the lock. A thread reports a release only after unlocking,
 * so the lock may still look held. The holder is then taken to release it at @taker's time. */
static Turn
find_release (const FnlTracyLock *self, Turn taker, gboolean is_shared)
{
  if (self->is_held)
    return (Turn){ self->holder, taker.time };

  return !is_shared && self->shared_release.time > self->release.time ? self->shared_release
                                                                      : self->release;
}

static void
obtain (FnlTracyLock *self, Turn taker, gboolean is_shared)
{
  guint64 stored = fnl_id_map_lookup (&self->waiting, taker.thread);
  Turn release = find_release (self, taker, is_shared);

  if (stored != FNL_ID_MAP_MISSING)
    {
      FnlRange wait = { (FnlTime) stored - FNL_TIME_LIMIT, taker.time };

      fnl_id_map_remove (&self->waiting, taker.thread);
      if (release.thread != taker.thread && release.time > wait.start && release.time <= wait.end)
        {
          fnl_tracy_thread_add_wait (fnl_tracy_ensure_thread (self->trace, taker.thread), wait,
                                     get_timer (self), 0);
          add_arrow (self, &(Handover){ release, taker });
        }
    }

  if (!is_shared)
    {
      self->n_holds = self->is_held && self->holder == taker.thread ? self->n_holds + 1 : 1;
      self->n_late_releases += self->is_held && self->holder != taker.thread;
      self->is_held = TRUE;
      self->holder = taker.thread;
    }
}

static void
release_exclusive (FnlTracyLock *self, FnlTime time)
{
  if (self->n_late_releases > 0)
    self->n_late_releases--;
  else if (self->is_held && --self->n_holds == 0)
    {
      self->is_held = FALSE;
      self->release = (Turn){ self->holder, time };
    }
}

void
fnl_tracy_lock_add_event (FnlTracyLock *self, FnlTracyLockEvent event, guint64 thread, FnlTime time)
{
  if (!fnl_time_is_valid (time))
    {
      fnl_builder_extend (self->trace->builder, time);
      return;
    }

  if (event == FNL_TRACY_LOCK_WAIT || event == FNL_TRACY_LOCK_SHARED_WAIT)
    fnl_id_map_insert (&self->waiting, thread, time + FNL_TIME_LIMIT);
  else if (event == FNL_TRACY_LOCK_RELEASE)
    release_exclusive (self, time);
  else if (event == FNL_TRACY_LOCK_SHARED_RELEASE)
    self->shared_release = (Turn){ thread, time };
  else
    obtain (self, (Turn){ thread, time }, event == FNL_TRACY_LOCK_SHARED_OBTAIN);
}

void
fnl_tracy_settle_locks (FnlTracyTrace *self, FnlTime time)
{
  self->locks_settled = MAX (self->locks_settled, time);
}

/* Gives each thread that still waits for the lock at the end of the trace, as in a deadlock, an
 * open-ended span that names the holder. */
static void
finish_lock (gpointer key, gpointer value, gpointer data)
{
  FnlTracyLock *self = value;
  g_autoptr (GArray) waiting = fnl_id_map_list (&self->waiting);

  FNL_ARRAY_FOREACH (const FnlIdMapEntry, entry, waiting)
    if (self->is_held)
      fnl_tracy_thread_add_wait (
          fnl_tracy_ensure_thread (self->trace, entry->key),
          (FnlRange){ (FnlTime) entry->value - FNL_TIME_LIMIT, FNL_TIME_NONE }, get_timer (self),
          self->holder);

  ensure_name (self);
}

void
fnl_tracy_locks_finish (FnlTracyTrace *self)
{
  g_hash_table_foreach (self->locks, finish_lock, NULL);
}

static void
hold_lock (gpointer key, gpointer value, gpointer usage)
{
  fnl_usage_add (usage, FNL_ID_TIMER, ((const FnlTracyLock *) value)->timer);
}

void
fnl_tracy_locks_hold (FnlTracyTrace *self, FnlUsage *usage)
{
  g_hash_table_foreach (self->locks, hold_lock, usage);
}
