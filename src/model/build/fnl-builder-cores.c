#include "config.h"

/* Context switches: a track for each core, and a line on each thread. */

#include <glib/gi18n-lib.h>

#include "fnl-builder-private.h"
#include "fnl-track-writer-private.h"

typedef struct
{
  guint64 id;
  FnlTimerId timer;      /* names its spans on the cores */
  FnlPagedArray running; /* FnlRange, kept until a track turns out to be this thread's */
} SwitchedThread;

static void
switched_thread_free (gpointer data)
{
  SwitchedThread *thread = data;

  fnl_paged_array_clear (&thread->running);
  g_free (thread);
}

void
fnl_builder_init_cores (FnlBuilder *self)
{
  self->switched_threads =
      g_hash_table_new_full (fnl_id_hash, g_int64_equal, NULL, switched_thread_free);
}

static FnlTrackWriter *
get_core (FnlBuilder *self, guint32 core)
{
  guint64 id = fnl_id_map_lookup (&self->cores, core);

  if (id == FNL_ID_MAP_MISSING)
    {
      g_autofree char *name = g_strdup_printf (NC_ ("placeholder", "Core %u"), core);

      id = fnl_builder_add_track (self, FNL_TRACK_CORE, name)->id;
      fnl_builder_set_track_info (
          self, id, &(FnlTrackInfo){ .name = name, .order = core, .system_id = core });
      fnl_id_map_insert (&self->cores, core, id);
    }

  return fnl_builder_get_track (self, id);
}

static SwitchedThread *
get_thread (FnlBuilder *self, guint64 id, const char *name)
{
  SwitchedThread *thread = g_hash_table_lookup (self->switched_threads, &id);

  if (thread == NULL)
    {
      g_autofree char *number = g_strdup_printf ("%" G_GUINT64_FORMAT, id);
      g_autofree char *fallback = g_strdup_printf (NC_ ("placeholder", "Thread %s"), number);

      thread = g_new (SwitchedThread, 1);
      thread->id = id;
      thread->timer = fnl_builder_reserve_timer (self, FNL_TRACK_CORE);
      fnl_paged_array_init (&thread->running, sizeof (FnlRange));
      fnl_builder_rename_timer (self, thread->timer,
                                fnl_builder_intern (self, name != NULL ? name : fallback, -1));
      /* The line of a core's timer is the system's id for the thread. */
      ((FnlTimer *) fnl_paged_array_edit (&self->session->timers, thread->timer))->line =
          (guint32) id;
      g_hash_table_add (self->switched_threads, thread);
    }

  return thread;
}

void
fnl_builder_add_context_switch (FnlBuilder *self,
                                guint32 core,
                                guint64 thread_id,
                                const char *thread_name,
                                FnlRange range)
{
  SwitchedThread *thread;

  if (!fnl_builder_accept_time (self, range.start) || !fnl_builder_accept_time (self, range.end))
    return;

  thread = get_thread (self, thread_id, thread_name);
  fnl_track_writer_add_span (get_core (self, core), range.start, range.end, thread->timer,
                             FNL_NO_ARGS);
  *(FnlRange *) fnl_paged_array_append (&thread->running) = range;
}

void
fnl_builder_update_cores (FnlBuilder *self)
{
  GHashTableIter iter;
  SwitchedThread *thread;

  g_hash_table_iter_init (&iter, self->switched_threads);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &thread))
    {
      guint64 id = fnl_id_map_lookup (&self->tracks_by_thread, thread->id);
      FnlTrackWriter *track;

      if (id == FNL_ID_MAP_MISSING)
        continue;

      track = fnl_builder_get_track (self, id);
      if (fnl_session_get_timer (self->session, thread->timer)->name != track->info.name)
        fnl_builder_rename_timer (self, thread->timer, track->info.name);
      for (guint64 i = thread->running.first; i < thread->running.end; i++)
        fnl_track_writer_add_running (track, *fnl_paged_array_at (&thread->running, FnlRange, i));
      fnl_paged_array_clear (&thread->running);
    }

  /* A core runs one thread at a time, so its spans need not wait for others. */
  for (guint i = 0; i < self->tracks->len && self->cores.length > 0; i++)
    if (fnl_builder_get_track (self, i)->kind == FNL_TRACK_CORE)
      fnl_track_writer_settle (fnl_builder_get_track (self, i), FNL_TIME_LIMIT);
}

void
fnl_builder_drop_cores (FnlBuilder *self, FnlTime time)
{
  GHashTableIter iter;
  SwitchedThread *thread;

  g_hash_table_iter_init (&iter, self->switched_threads);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &thread))
    fnl_drop_intervals_before (&thread->running, time);
}

static gboolean
is_unused (gpointer key, gpointer value, gpointer usage)
{
  const SwitchedThread *thread = value;

  if (fnl_paged_array_length (&thread->running) > 0)
    fnl_usage_add (usage, FNL_ID_TIMER, thread->timer);

  return !fnl_usage_has (usage, FNL_ID_TIMER, thread->timer);
}

void
fnl_builder_forget_switched_threads (FnlBuilder *self, FnlUsage *usage)
{
  g_hash_table_foreach_remove (self->switched_threads, is_unused, usage);
}
