/* The context switches of a session. Besides their records, they produce a track for each core, and
 * each thread's intervals of running and of waiting for a core. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "build/fnl-track-writer-private.h"
#include "fnl-part.h"

typedef struct
{
  guint64 id;
  /* The timer of the thread's spans on core tracks; FNL_ID_NONE until it has run. */
  FnlTimerId timer;

  /* The thread's running and ready intervals (FnlRange), held here until its track is known. */
  FnlPagedArray running;
  FnlPagedArray ready;
} SwitchedThread;

static void
switched_thread_free (gpointer data)
{
  SwitchedThread *thread = data;

  fnl_paged_array_clear (&thread->running);
  fnl_paged_array_clear (&thread->ready);
  g_free (thread);
}

static void
init_builder (FnlBuilder *self)
{
  self->switched_threads =
      g_hash_table_new_full (fnl_id_hash, g_int64_equal, NULL, switched_thread_free);
}

static void
clear_builder (FnlBuilder *self)
{
  g_hash_table_unref (self->switched_threads);
  fnl_id_map_clear (&self->cores);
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
get_thread (FnlBuilder *self, guint64 id)
{
  SwitchedThread *thread = g_hash_table_lookup (self->switched_threads, &id);

  if (thread == NULL)
    {
      thread = g_memdup2 (&(SwitchedThread){ id, FNL_ID_NONE }, sizeof *thread);
      fnl_paged_array_init (&thread->running, sizeof (FnlRange));
      fnl_paged_array_init (&thread->ready, sizeof (FnlRange));
      g_hash_table_add (self->switched_threads, thread);
    }

  return thread;
}

/* Stores @record, and returns the state of its thread, or NULL if a time is not valid. */
static SwitchedThread *
add_record (FnlBuilder *self, FnlContextSwitch record)
{
  SwitchedThread *thread;

  record.ready = fnl_time_is_valid (record.ready) ? MIN (record.ready, record.start) : record.start;
  record.end = MAX (record.start, record.end);
  if (!fnl_builder_accept_range (self, &(FnlRange){ record.ready, record.end }))
    return NULL;

  *(FnlContextSwitch *) fnl_paged_array_append (&self->session->context_switches) = record;
  thread = get_thread (self, record.thread);
  if (record.ready < record.start)
    fnl_paged_array_push (&thread->ready, FnlRange, record.ready, record.start);

  return thread;
}

void
fnl_builder_restore_context_switch (FnlBuilder *self, const FnlContextSwitch *record)
{
  add_record (self, *record);
}

void
fnl_builder_add_context_switch (FnlBuilder *self,
                                const FnlContextSwitch *record,
                                const char *thread_name)
{
  SwitchedThread *thread =
      fnl_builder_accept_time (self, record->end) ? add_record (self, *record) : NULL;

  if (thread == NULL)
    return;

  if (thread->timer == FNL_ID_NONE)
    {
      g_autofree char *number = g_strdup_printf ("%u", record->thread);
      g_autofree char *fallback = g_strdup_printf (NC_ ("placeholder", "Thread %s"), number);

      thread->timer = fnl_builder_reserve_timer (self, FNL_TRACK_CORE);
      fnl_builder_rename_timer (self, thread->timer,
                                fnl_builder_intern (self, thread_name ?: fallback, -1));
    }

  fnl_track_writer_add_span (get_core (self, record->core), record->start, record->end,
                             thread->timer, FNL_NO_ARGS);
  fnl_paged_array_push (&thread->running, FnlRange, record->start, record->end);
}

static void
update (FnlBuilder *self)
{
  GHashTableIter iter;
  SwitchedThread *thread;

  g_hash_table_iter_init (&iter, self->switched_threads);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &thread))
    {
      FnlTrackId id = fnl_builder_find_thread (self, thread->id);
      FnlTrackWriter *track;

      if (id == FNL_ID_NONE)
        continue;

      track = fnl_builder_get_track (self, id);
      if (thread->timer != FNL_ID_NONE
          && fnl_session_get_timer (self->session, thread->timer)->name != track->info.name)
        fnl_builder_rename_timer (self, thread->timer, track->info.name);
      FNL_FOR_ALL (FnlRange, range, &thread->running)
        fnl_track_writer_add_running (track, *range);
      FNL_FOR_ALL (FnlRange, range, &thread->ready)
        fnl_track_writer_add_stall (track, *range);
      fnl_paged_array_clear (&thread->running);
      fnl_paged_array_clear (&thread->ready);
    }

  /* A core runs one thread at a time, so no later span can enclose a staged one, and all can be
   * moved into their rows at once. */
  for (guint i = 0; i < self->tracks->len && self->cores.length > 0; i++)
    if (fnl_builder_get_track (self, i)->kind == FNL_TRACK_CORE)
      fnl_track_writer_settle (fnl_builder_get_track (self, i), FNL_TIME_LIMIT);
}

static gboolean
cut_record (gpointer record, gpointer time)
{
  return fnl_context_switch_cut (record, (FnlRange){ *(const FnlTime *) time, FNL_TIME_LIMIT });
}

static void
drop (FnlBuilder *self, FnlTime time)
{
  FnlPagedArray *records = &self->session->context_switches;
  GHashTableIter iter;
  SwitchedThread *thread;

  fnl_filter_front (records, fnl_paged_array_search (records, time), cut_record, &time);

  g_hash_table_iter_init (&iter, self->switched_threads);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &thread))
    {
      fnl_drop_intervals_before (&thread->running, time);
      fnl_drop_intervals_before (&thread->ready, time);
    }
}

static gboolean
is_unused (gpointer key, gpointer value, gpointer usage)
{
  const SwitchedThread *thread = value;

  if (fnl_paged_array_length (&thread->running) > 0 || fnl_paged_array_length (&thread->ready) > 0)
    {
      fnl_usage_add (usage, FNL_ID_TIMER, thread->timer);
      return FALSE;
    }

  return !fnl_usage_has (usage, FNL_ID_TIMER, thread->timer);
}

/* This part comes before the timers in `fnl_parts`, so the timers that it marks as used here are
 * not freed. */
static void
forget (FnlBuilder *self, FnlUsage *usage)
{
  g_hash_table_foreach_remove (self->switched_threads, is_unused, usage);
}

/* A trace may have core tracks, context switch records or both, so take the larger count. The
 * sampler makes no core tracks, as it sees only the game's threads. */
static void
add_counts (const FnlSession *session, FnlSessionCounts *counts)
{
  for (guint i = 0; i < session->n_tracks; i++)
    if (session->tracks[i]->kind == FNL_TRACK_CORE)
      counts->context_switches += session->tracks[i]->n_spans - session->tracks[i]->n_open_spans;

  counts->context_switches =
      MAX (counts->context_switches, fnl_paged_array_length (&session->context_switches));
}

static const FnlPartArray arrays[] = {
  FNL_ARRAY (context_switches,
             SORTED,
             FnlContextSwitch,
             ready,
             end,
             start,
             thread,
             waker,
             core,
             state),
};

const FnlPart fnl_context_switches_part = {
  .arrays = arrays,
  .n_arrays = G_N_ELEMENTS (arrays),
  .add_counts = add_counts,
  .init_builder = init_builder,
  .clear_builder = clear_builder,
  .update = update,
  .drop = drop,
  .forget = forget,
};
