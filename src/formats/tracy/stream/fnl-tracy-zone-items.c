/* Reads the stream items of threads, fibers, zones and locks. */

#include "config.h"

#include "fnl-tracy-stream-private.h"

/* Fibers are numbered from here, above all thread ids, as in Tracy's files. */
#define FIRST_FIBER_ID (G_GUINT64_CONSTANT (1) << 32)

/* A run-time source location starts with a colour and a line number, of 4 bytes each. Then come the
 * function and the file, each NUL-terminated, and the name. */
#define LOCATION_HEADER_SIZE 8

typedef struct
{
  FnlTracyThread *thread;
  FnlTracyThread *fiber; /* the fiber that the thread runs, or NULL */
  FnlTime entered;
} Host;

typedef struct _FnlTracyZoneItems
{
  FnlIdMap timers[FNL_N_TRACK_KINDS]; /* pointer to a source location -> timer id */
  /* Maps the bytes of a run-time source location (GString) to its timer id. */
  GHashTable *dynamic_timers[FNL_N_TRACK_KINDS];

  GArray *hosts; /* Host: each thread, with the fiber that it runs */
  FnlIdMap host_indices;
  guint32 current_host;
  FnlIdMap fiber_ids; /* the game's pointer to a fiber's name -> fiber id */

  FnlIdMap lock_locations;
} Zones;

/* Names a thread or a fiber, once the game has answered. The first two fields of @event are the
 * FnlTracyQuery and its key. */
static void
name_thread (FnlTracyStream *self, const FnlTracyEvent *event)
{
  const FnlTracyAnswer *name =
      fnl_tracy_await (self, event->item.fields[0], event->item.fields[1], name_thread, event);

  if (name != NULL)
    fnl_tracy_thread_set_name (event->thread, name->text);
}

static Host *
ensure_host (FnlTracyStream *self, guint32 id)
{
  Host *host = fnl_id_map_ensure_record (&self->zones->host_indices, id, self->zones->hosts);

  if (host->thread == NULL)
    {
      host->thread = fnl_tracy_ensure_thread (self->trace, id);
      name_thread (self,
                   &(FnlTracyEvent){ { .fields = { FNL_TRACY_QUERY_THREAD, id } }, host->thread });
    }

  return host;
}

FnlTracyThread *
fnl_tracy_stream_ensure_thread (FnlTracyStream *self, guint32 id)
{
  return ensure_host (self, id)->thread;
}

static void
choose_thread (FnlTracyStream *self)
{
  const Host *host = ensure_host (self, self->zones->current_host);

  self->thread = host->fiber != NULL ? host->fiber : host->thread;
}

static void
read_thread_context (FnlTracyStream *self, const FnlTracyEvent *event)
{
  fnl_tracy_stream_note_progress (self);
  self->clocks[FNL_TRACY_CLOCK_THREAD] = 0;
  self->zones->current_host = event->item.fields[0];
  choose_thread (self);
}

static FnlTracyThread *
ensure_fiber (FnlTracyStream *self, guint64 name, guint32 group)
{
  FnlIdMap *ids = &self->zones->fiber_ids;
  guint64 id = fnl_id_map_lookup (ids, name);
  FnlTracyThread *fiber;

  if (id != FNL_ID_MAP_MISSING)
    return fnl_tracy_ensure_thread (self->trace, id);

  fiber = fnl_tracy_ensure_thread (self->trace, FIRST_FIBER_ID + ids->length);
  fnl_id_map_insert (ids, name, fiber->id);
  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_THREAD_GROUP, group != 0);
  fnl_tracy_thread_make_fiber (fiber);
  name_thread (self, &(FnlTracyEvent){ { .fields = { FNL_TRACY_QUERY_FIBER, name } }, fiber });

  return fiber;
}

static void
switch_fiber (FnlTracyStream *self, guint32 thread, FnlTracyThread *fiber, FnlTime time)
{
  Host *host = ensure_host (self, thread);

  if (host->fiber != NULL)
    fnl_tracy_thread_add_run (host->fiber, (FnlRange){ host->entered, time });
  host->fiber = fiber;
  host->entered = time;
  choose_thread (self);
}

static void
read_fiber_enter (FnlTracyStream *self, const FnlTracyEvent *event)
{
  switch_fiber (self, event->item.fields[1],
                ensure_fiber (self, event->item.fields[0], event->item.fields[2]),
                event->item.time);
}

static void
read_fiber_leave (FnlTracyStream *self, const FnlTracyEvent *event)
{
  switch_fiber (self, event->item.fields[0], NULL, event->item.time);
}

/* Names a timer after its source location, once the game has answered. The first two fields of
 * @event are the pointer to the location and the timer id. */
static void
define_timer (FnlTracyStream *self, const FnlTracyEvent *event)
{
  const FnlTracyAnswer *source =
      fnl_tracy_await (self, FNL_TRACY_QUERY_LOCATION, event->item.fields[0], define_timer, event);

  if (source != NULL)
    fnl_tracy_define_timer (self->trace, event->item.fields[1], source->text, NULL, source->file,
                            source->line);
}

FnlTimerId
fnl_tracy_stream_ensure_timer (FnlTracyStream *self, FnlTrackKind kind, guint64 location)
{
  guint64 timer = fnl_id_map_lookup (&self->zones->timers[kind], location);

  if (timer == FNL_ID_MAP_MISSING)
    {
      timer = fnl_builder_reserve_timer (self->builder, kind);
      fnl_id_map_insert (&self->zones->timers[kind], location, timer);
      define_timer (self, &(FnlTracyEvent){ { .fields = { location, timer } } });
    }

  return timer;
}

/* Returns the string that follows @text among the NUL-separated strings in @data, or NULL. A
 * GString is always NUL-terminated, so strlen() cannot overrun. */
static const char *
find_next_text (const GString *data, const char *text)
{
  return text != NULL && text + strlen (text) < data->str + data->len ? text + strlen (text) + 1
                                                                      : NULL;
}

FnlTimerId
fnl_tracy_stream_ensure_dynamic_timer (FnlTracyStream *self, FnlTrackKind kind)
{
  const GString *data = fnl_tracy_prefix_take (&self->location);
  const char *function, *file;
  FnlTimerId timer;
  gpointer known;

  if (g_hash_table_lookup_extended (self->zones->dynamic_timers[kind], data, NULL, &known))
    return GPOINTER_TO_UINT (known);

  function = data->len >= LOCATION_HEADER_SIZE ? data->str + LOCATION_HEADER_SIZE : NULL;
  file = find_next_text (data, function);
  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_COLOR,
                  function != NULL && fnl_read_le ((const guint8 *) data->str, 3) != 0);
  timer = fnl_builder_reserve_timer (self->builder, kind);
  fnl_tracy_define_timer (self->trace, timer, find_next_text (data, file), function, file,
                          function != NULL ? fnl_read_le ((const guint8 *) data->str + 4, 4) : 0);
  g_hash_table_insert (self->zones->dynamic_timers[kind],
                       g_string_new_len (data->str, (gssize) data->len), GUINT_TO_POINTER (timer));

  return timer;
}

static void
read_dynamic_zone_begin (FnlTracyStream *self, const FnlTracyEvent *event)
{
  fnl_tracy_zone_begin (event->thread, event->item.time,
                        fnl_tracy_stream_ensure_dynamic_timer (self, FNL_TRACK_THREAD));
}

static void
read_zone_text (FnlTracyStream *self, const FnlTracyEvent *event)
{
  fnl_tracy_zone_add_text (event->thread, fnl_tracy_stream_take_text (self));
}

static void
read_zone_name (FnlTracyStream *self, const FnlTracyEvent *event)
{
  fnl_tracy_zone_set_name (event->thread, fnl_tracy_stream_take_text (self));
}

static void
read_zone_value (FnlTracyStream *self, const FnlTracyEvent *event)
{
  fnl_tracy_zone_add_value (event->thread, event->item.fields[0]);
}

static void
read_lock_announce (FnlTracyStream *self, const FnlTracyEvent *event)
{
  const guint64 *fields = event->item.fields;
  const FnlTracyAnswer *source =
      fnl_tracy_await (self, FNL_TRACY_QUERY_LOCATION, fields[1], read_lock_announce, event);

  fnl_id_map_insert (&self->zones->lock_locations, fields[0], MIN (fields[1], G_MAXUINT64 - 1));
  if (source != NULL && source->text != NULL)
    fnl_tracy_lock_set_name (fnl_tracy_ensure_lock (self->trace, fields[0]),
                             fnl_slice (source->text), FALSE);
}

static void
read_lock_name (FnlTracyStream *self, const FnlTracyEvent *event)
{
  fnl_tracy_lock_set_name (fnl_tracy_ensure_lock (self->trace, event->item.fields[0]),
                           fnl_tracy_stream_take_text (self), TRUE);
}

/* Removes a destroyed lock, but only after its name has arrived, which its wait spans need. */
static void
read_lock_terminate (FnlTracyStream *self, const FnlTracyEvent *event)
{
  guint32 lock = event->item.fields[0];
  guint64 location = fnl_id_map_lookup (&self->zones->lock_locations, lock);

  if (location < G_MAXUINT64 - 1
      && !fnl_tracy_await (self, FNL_TRACY_QUERY_LOCATION, location, read_lock_terminate, event))
    return;

  fnl_id_map_remove (&self->zones->lock_locations, lock);
  fnl_tracy_remove_lock (self->trace, lock);
}

static void
read_lock_event (FnlTracyStream *self, const FnlTracyEvent *event)
{
  FnlTracyLockEvent what = event->item.type->variant;
  gboolean is_release = what == FNL_TRACY_LOCK_RELEASE || what == FNL_TRACY_LOCK_SHARED_RELEASE;
  guint32 thread = event->item.fields[is_release ? 1 : 0];

  ensure_host (self, thread);
  fnl_tracy_lock_add_event (
      fnl_tracy_ensure_lock (self->trace, event->item.fields[is_release ? 0 : 1]), what, thread,
      event->item.time);
}

static void
hold (FnlTracyStream *self, FnlUsage *usage)
{
  for (FnlTrackKind kind = 0; kind < FNL_N_TRACK_KINDS; kind++)
    {
      g_autoptr (GArray) timers = fnl_id_map_list (&self->zones->timers[kind]);

      FNL_ARRAY_FOREACH (const FnlIdMapEntry, entry, timers)
        fnl_usage_add (usage, FNL_ID_TIMER, entry->value);
    }
}

static gboolean
is_unused (gpointer key, gpointer timer, gpointer usage)
{
  return !fnl_usage_has (usage, FNL_ID_TIMER, GPOINTER_TO_UINT (timer));
}

void
fnl_tracy_stream_forget_timers (FnlTracyStream *self, FnlUsage *usage)
{
  for (FnlTrackKind kind = 0; kind < FNL_N_TRACK_KINDS; kind++)
    g_hash_table_foreach_remove (self->zones->dynamic_timers[kind], is_unused, usage);
}

static void
string_free (gpointer string)
{
  g_string_free (string, TRUE);
}

static void
init (FnlTracyStream *self)
{
  Zones *zones = self->zones = g_new0 (Zones, 1);

  for (FnlTrackKind kind = 0; kind < FNL_N_TRACK_KINDS; kind++)
    zones->dynamic_timers[kind] = g_hash_table_new_full (
        (GHashFunc) g_string_hash, (GEqualFunc) g_string_equal, string_free, NULL);
  zones->hosts = g_array_new (FALSE, TRUE, sizeof (Host));
}

static void
clear (FnlTracyStream *self)
{
  g_autofree Zones *zones = self->zones;

  for (FnlTrackKind kind = 0; kind < FNL_N_TRACK_KINDS; kind++)
    {
      fnl_id_map_clear (&zones->timers[kind]);
      g_hash_table_unref (zones->dynamic_timers[kind]);
    }
  g_array_unref (zones->hosts);
  fnl_id_map_clear (&zones->host_indices);
  fnl_id_map_clear (&zones->fiber_ids);
  fnl_id_map_clear (&zones->lock_locations);
}

const FnlTracyStreamPart fnl_tracy_zone_items_part = {
  .handlers = {
    [FNL_TRACY_THREAD_CONTEXT] = read_thread_context,
    [FNL_TRACY_FIBER_ENTER] = read_fiber_enter,
    [FNL_TRACY_FIBER_LEAVE] = read_fiber_leave,
    [FNL_TRACY_DYNAMIC_ZONE_BEGIN] = read_dynamic_zone_begin,
    [FNL_TRACY_ZONE_TEXT] = read_zone_text,
    [FNL_TRACY_ZONE_NAME] = read_zone_name,
    [FNL_TRACY_ZONE_VALUE] = read_zone_value,
    [FNL_TRACY_LOCK_ANNOUNCE] = read_lock_announce,
    [FNL_TRACY_LOCK_NAME] = read_lock_name,
    [FNL_TRACY_LOCK_TERMINATE] = read_lock_terminate,
    [FNL_TRACY_LOCK_EVENT] = read_lock_event,
  },
  .init = init,
  .clear = clear,
  .hold = hold,
};
