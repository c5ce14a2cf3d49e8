/* Reads track events, and the legacy Chrome events that they can carry. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-perfetto-fields.h"
#include "fnl-perfetto-private.h"
#include "trace-events/fnl-event-hash.h"

enum
{
  LEGACY_NAME_IID = 1,
  LEGACY_PHASE = 2,
  LEGACY_DURATION_US = 3,
  LEGACY_ID = 6,
  LEGACY_SCOPE = 7,
  LEGACY_BIND_ID = 8,
  LEGACY_LOCAL_ID = 10,
  LEGACY_GLOBAL_ID = 11,
  LEGACY_BINDS_TO_ENCLOSING = 12,
  LEGACY_FLOW_DIRECTION = 13,
  LEGACY_REACH = 14,
  LEGACY_PID = 18,
  LEGACY_TID = 19,
};
enum
{
  FLOW_IN = 1,
  FLOW_OUT = 2
};
enum
{
  REACH_GLOBAL = 1,
  REACH_PROCESS = 2
};
enum
{
  LOG_LOCATION_IID = 1,
  LOG_BODY_IID = 2,
  LOG_PRIORITY = 3
};
enum
{
  COUNTER_THREAD_TIME = 1
};

#define BIT(number) (G_GUINT64_CONSTANT (1) << (number))
#define FLOW_FIELDS                                                                                \
  (BIT (EVENT_FLOWS) | BIT (EVENT_LAST_FLOWS) | BIT (EVENT_OLD_FLOWS) | BIT (EVENT_OLD_LAST_FLOWS))
#define EXTRA_FIELDS (BIT (EVENT_EXTRA_VALUES) | BIT (EVENT_EXTRA_DOUBLES))
#define OLD_TIME_FIELDS (BIT (EVENT_DELTA_US) | BIT (EVENT_ABSOLUTE_US))

typedef struct
{
  FnlMessage message;
  guint64 present; /* a bit for each field number that the event has */
  guint64 type;
  FnlNameId name;
  guint64 location;
  double value;
  FnlPerfettoTrack *track; /* NULL in old traces, which use the sequence's thread */
  FnlTime time;
} Event;

static inline void
read_fields (FnlPerfetto *self, Event *event)
{
  FnlMessage rest = event->message;
  FnlField field;

  while (fnl_message_next (&rest, &field))
    {
      event->present |= field.tag < FNL_VARINT (64) ? BIT (field.tag >> 3) : 0;

      if (field.tag == FNL_VARINT (EVENT_TYPE))
        event->type = field.value;
      else if (field.tag == FNL_VARINT (EVENT_NAME_IID))
        event->name = fnl_perfetto_get_interned (self, FNL_INTERNED_EVENT_NAMES, field.value);
      else if (field.tag == FNL_VARINT (EVENT_TRACK))
        event->track = fnl_perfetto_get_track (self, field.value);
      else if (field.tag == FNL_BYTES (EVENT_NAME))
        event->name = fnl_name_table_add (self->events->names, fnl_field_get_text (&field));
      else if (field.tag == FNL_BYTES (EVENT_ANNOTATIONS))
        fnl_perfetto_read_annotation (self, fnl_field_get_message (&field, &rest));
      else if (field.tag == FNL_VARINT (EVENT_VALUE))
        event->value = (double) (gint64) field.value;
      else if (field.tag == FNL_FIXED64 (EVENT_DOUBLE_VALUE))
        event->value = fnl_bits_to_double (field.value);
      else if (field.tag == FNL_VARINT (EVENT_LOCATION_IID))
        event->location =
            fnl_perfetto_get_interned (self, FNL_INTERNED_SOURCE_LOCATIONS, field.value);
      else if (field.tag == FNL_BYTES (EVENT_LOCATION))
        event->location = fnl_perfetto_read_location (self, fnl_field_get_message (&field, &rest));
    }
}

static FnlTime
read_old_time (FnlPerfetto *self, const Event *event)
{
  guint64 microseconds = fnl_message_get_uint (event->message, EVENT_ABSOLUTE_US);
  guint64 nanoseconds;

  if ((event->present & BIT (EVENT_ABSOLUTE_US)) == 0)
    microseconds = self->sequence->reference_us +=
        fnl_message_get_uint (event->message, EVENT_DELTA_US);

  if (!g_uint64_checked_mul (&nanoseconds, microseconds, FNL_MICROSECOND))
    nanoseconds = G_MAXUINT64;

  return fnl_clocks_convert (self->clocks, fnl_clocks_get (self->clocks, 0, FNL_CLOCK_MONOTONIC),
                             nanoseconds);
}

/* The absolute value of a counter. An incremental counter sends deltas, which are summed separately
 * for each packet sequence. */
static double
resolve_value (FnlSequence *sequence, const FnlPerfettoTrack *track, double value)
{
  double *sum;

  if (!track->is_incremental)
    return value;

  sum = fnl_id_map_ensure_record (&sequence->counter_sums, track->uuid, sequence->sums);

  return *sum += value;
}

static void
add_counter_value (FnlPerfetto *self, FnlPerfettoTrack *track, FnlTime time, double value)
{
  if (isfinite (value))
    fnl_paged_array_push (&track->values, FnlCounterValue, time,
                          resolve_value (self->sequence, track, value));
  else
    fnl_events_report (self->events, FNL_EVENT_BAD_VALUE, 'C', self->offset);
}

/* Turns the thread's running total of CPU time, sampled at a span's begin and end, into a
 * "cpu_time_ns" argument of that span. */
static void
note_cpu_time (FnlPerfetto *self, const Event *event, double cpu_time)
{
  GArray *open;

  if (event->track == NULL || (event->type != TYPE_BEGIN && event->type != TYPE_END))
    return;

  if (event->track->open_cpu_times == NULL)
    event->track->open_cpu_times = g_array_new (FALSE, FALSE, sizeof (double));

  open = event->track->open_cpu_times;

  if (event->type == TYPE_BEGIN)
    g_array_append_val (open, cpu_time);
  else if (open->len > 0)
    {
      double used = cpu_time - g_array_index (open, double, open->len - 1);

      g_array_set_size (open, open->len - 1);

      if (used >= 0 && used < (double) FNL_TIME_LIMIT)
        fnl_args_add_int (self->args, "cpu_time_ns", -1, (gint64) used);
    }
}

static void
read_extra_values (FnlPerfetto *self, const Event *event, gboolean are_doubles)
{
  FnlNumbers values =
      fnl_message_get_numbers (event->message, are_doubles ? FNL_FIXED64 (EVENT_EXTRA_DOUBLES)
                                                           : FNL_VARINT (EVENT_EXTRA_VALUES));
  guint tracks_field = are_doubles ? EVENT_EXTRA_DOUBLE_TRACKS : EVENT_EXTRA_TRACKS;
  const FnlUuidList *tracks = &self->sequence->extra_counters[are_doubles];
  FnlUuidList own_tracks;
  guint64 bits;

  if ((event->present & BIT (tracks_field)) != 0)
    {
      fnl_uuid_list_read (&own_tracks, event->message, tracks_field);
      tracks = &own_tracks;
    }

  for (guint i = 0; fnl_numbers_next (&values, &bits); i++)
    {
      double value = are_doubles ? fnl_bits_to_double (bits) : (double) (gint64) bits;
      FnlPerfettoTrack *track =
          i < tracks->length ? fnl_perfetto_get_track (self, tracks->uuids[i]) : NULL;

      self->n_extra_values++;

      if (track == NULL)
        fnl_perfetto_report (self, "bad-sample", FNL_PROBLEM_LOSS,
                             N_ ("It has a counter value for no track, which was skipped."));
      else if (track->counter_type == COUNTER_THREAD_TIME)
        note_cpu_time (self, event,
                       resolve_value (self->sequence, track, value) * track->multiplier);
      else
        add_counter_value (self, track, event->time, value);
    }
}

static void
read_log (FnlPerfetto *self, const Event *event)
{
  /* Indexed by Android's log priority. */
  static const FnlLogLevel levels[] = {
    FNL_LOG_INFO, FNL_LOG_INFO,    FNL_LOG_DEBUG, FNL_LOG_DEBUG,
    FNL_LOG_INFO, FNL_LOG_WARNING, FNL_LOG_ERROR, FNL_LOG_FATAL,
  };
  FnlMessage log = fnl_message_get_message (event->message, EVENT_LOG);
  guint64 priority = fnl_message_get_uint (log, LOG_PRIORITY);
  guint64 location_iid = fnl_message_get_uint (log, LOG_LOCATION_IID);
  guint64 location =
      location_iid != 0
          ? fnl_perfetto_get_interned (self, FNL_INTERNED_SOURCE_LOCATIONS, location_iid)
          : 0;
  FnlSlice body = fnl_perfetto_expand_interned (self, FNL_INTERNED_LOG_BODIES,
                                                fnl_message_get_uint (log, LOG_BODY_IID));
  FnlLogLine line = {
    .time = event->time,
    .file = location >> 32 != FNL_NAME_EMPTY
                ? fnl_name_table_get (self->events->names, location >> 32).data
                : NULL,
    .line = (guint32) location,
    .track = FNL_ID_NONE,
    .level = priority < G_N_ELEMENTS (levels) ? levels[priority] : FNL_LOG_INFO,
  };

  fnl_builder_add_log_line (self->builder, &line, body.data, (gssize) body.length);
}

static FnlScopeList *
get_scopes (FnlPerfetto *self, const Event *event)
{
  return event->track != NULL ? fnl_perfetto_get_scopes (self, event->track, event->time)
                              : self->sequence->thread->scopes;
}

static FnlNameId
get_located_name (FnlPerfetto *self, const Event *event)
{
  if (G_LIKELY (event->location == 0))
    return event->name;

  return fnl_name_table_locate (self->events->names, event->name, event->location >> 32,
                                (guint32) event->location);
}

static void
read_flows (FnlPerfetto *self, const Event *event)
{
  static const struct
  {
    guint tag;
    FnlFlowPhase phase;
  } lists[] = {
    { FNL_FIXED64 (EVENT_FLOWS), FNL_FLOW_RELAY },
    { FNL_VARINT (EVENT_OLD_FLOWS), FNL_FLOW_RELAY },
    { FNL_FIXED64 (EVENT_LAST_FLOWS), FNL_FLOW_LAST_TARGET },
    { FNL_VARINT (EVENT_OLD_LAST_FLOWS), FNL_FLOW_LAST_TARGET },
  };
  FnlFlowMark mark = { .time = event->time,
                       .scopes = get_scopes (self, event),
                       .binding = FNL_BIND_ENCLOSING };

  if (event->type == TYPE_BEGIN)
    {
      mark.binding = FNL_BIND_TIMER;
      mark.name = get_located_name (self, event);
    }

  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    {
      FnlNumbers ids = fnl_message_get_numbers (event->message, lists[i].tag);

      mark.phase = lists[i].phase;

      while ((event->present & BIT (lists[i].tag >> 3)) != 0 && fnl_numbers_next (&ids, &mark.id))
        fnl_events_add_flow_mark (self->events, &mark);
    }
}

static FnlSlice
read_categories (FnlPerfetto *self, const Event *event)
{
  FnlNumbers iids = fnl_message_get_numbers (event->message, FNL_VARINT (EVENT_CATEGORY_IIDS));
  GString *list = g_string_truncate (self->scratch, 0);
  FnlMessage rest = event->message;
  FnlSlice text;
  guint64 iid;

  while (list->len < FNL_MAX_NAME_LENGTH)
    {
      if (fnl_numbers_next (&iids, &iid))
        text = fnl_perfetto_expand_interned (self, FNL_INTERNED_CATEGORIES, iid);
      else if (!fnl_message_next_text (&rest, EVENT_CATEGORIES, &text))
        break;

      fnl_slice_append (g_string_append (list, list->len > 0 ? "," : ""), text);
    }

  return fnl_slice_from_string (list);
}

static void
read_legacy_owner (FnlPerfetto *self, const Event *event, FnlMessage legacy, FnlTraceEvent *target)
{
  FnlTrackSet *tracks = self->events->tracks;
  FnlEventTrack *thread = event->track != NULL ? event->track->thread : self->sequence->thread;
  gboolean has_pid = fnl_message_has (legacy, FNL_VARINT (LEGACY_PID));
  gboolean has_tid = fnl_message_has (legacy, FNL_VARINT (LEGACY_TID));

  target->process =
      thread != NULL ? thread->process : fnl_perfetto_find_process (self, event->track);

  if (has_pid)
    target->process = fnl_track_set_get_process (
        tracks, fnl_owner_id (fnl_message_get_int32 (legacy, LEGACY_PID)));

  if (has_pid || has_tid)
    target->scopes =
        fnl_track_set_get_thread (tracks, target->process->id,
                                  fnl_owner_id (fnl_message_get_int32 (legacy, LEGACY_TID)))
            ->scopes;
  else
    target->scopes = get_scopes (self, event);
}

static void
read_legacy_id (FnlMessage legacy, FnlTraceEvent *target, char *text, gsize text_size)
{
  guint64 space = fnl_hash_text (0, fnl_message_get_text (legacy, LEGACY_SCOPE));
  FnlField field;

  if (fnl_message_find (legacy, FNL_VARINT (LEGACY_LOCAL_ID), &field))
    space = fnl_hash_pair (space, target->process->id.number);
  else if (!fnl_message_find (legacy, FNL_VARINT (LEGACY_ID), &field)
           && !fnl_message_find (legacy, FNL_VARINT (LEGACY_GLOBAL_ID), &field))
    return;

  target->has_id = TRUE;
  target->id = fnl_hash_pair (space, field.value);
  target->id_text =
      (FnlSlice){ text, g_snprintf (text, text_size, "0x%" G_GINT64_MODIFIER "x", field.value) };
}

static void
add_legacy (FnlPerfetto *self, Event *event)
{
  static const char phases[] = { [TYPE_BEGIN] = 'B', [TYPE_END] = 'E', [TYPE_INSTANT] = 'i' };
  FnlMessage legacy = fnl_message_get_message (event->message, EVENT_LEGACY);
  guint64 duration_us = fnl_message_get_uint (legacy, LEGACY_DURATION_US);
  guint64 direction = fnl_message_get_uint (legacy, LEGACY_FLOW_DIRECTION);
  guint64 reach = fnl_message_get_uint (legacy, LEGACY_REACH);
  guint64 name_iid = fnl_message_get_uint (legacy, LEGACY_NAME_IID);
  char id_text[sizeof "0x0123456789abcdef"];
  FnlTraceEvent target = {
    .phase =
        event->type != 0 ? phases[event->type] : (char) fnl_message_get_uint (legacy, LEGACY_PHASE),
    .reach = reach == REACH_GLOBAL    ? 'g'
             : reach == REACH_PROCESS ? 'p'
                                      : 't',
    .time = event->time,
    .duration = -1,
    .category = read_categories (self, event),
    .args = fnl_args_view (self->args),
    .binds_to_enclosing = fnl_message_get_uint (legacy, LEGACY_BINDS_TO_ENCLOSING) != 0,
    .flows_in = (direction & FLOW_IN) != 0,
    .flows_out = (direction & FLOW_OUT) != 0,
    .bind_id = fnl_hash_pair (LEGACY_BIND_ID, fnl_message_get_uint (legacy, LEGACY_BIND_ID)),
  };

  if (name_iid != 0)
    event->name = fnl_perfetto_get_interned (self, FNL_INTERNED_EVENT_NAMES, name_iid);

  if (fnl_message_has (legacy, FNL_VARINT (LEGACY_DURATION_US))
      && duration_us < (guint64) (FNL_TIME_LIMIT - event->time) / FNL_MICROSECOND)
    target.duration = (FnlTime) duration_us * FNL_MICROSECOND;
  else if ((gint64) duration_us < 0)
    target.duration =
        MAX ((gint64) duration_us, -FNL_TIME_LIMIT / FNL_MICROSECOND) * FNL_MICROSECOND;

  target.name =
      target.phase == 'B' || target.phase == 'X' ? get_located_name (self, event) : event->name;
  read_legacy_owner (self, event, legacy, &target);
  read_legacy_id (legacy, &target, id_text, sizeof id_text);
  fnl_events_report (self->events, fnl_events_add (self->events, &target), target.phase,
                     self->offset);
}

static void
add_typed (FnlPerfetto *self, const Event *event)
{
  FnlArgs args = fnl_args_view (self->args);

  if (event->type == TYPE_BEGIN)
    fnl_scope_list_add (get_scopes (self, event), FNL_SCOPE_BEGIN, event->time,
                        get_located_name (self, event), args);
  else if (event->type == TYPE_END)
    fnl_scope_list_add (get_scopes (self, event), FNL_SCOPE_END, event->time, FNL_NAME_EMPTY, args);
  else if (event->type == TYPE_INSTANT && event->track != NULL && event->track->uuid == 0)
    fnl_builder_add_bookmark (self->builder, event->time,
                              fnl_name_table_get (self->events->names, event->name).data, -1, args);
  else if (event->type == TYPE_INSTANT)
    fnl_scope_list_add (get_scopes (self, event), FNL_SCOPE_INSTANT, event->time, event->name,
                        args);
  else if (event->type == TYPE_COUNTER && event->track != NULL)
    add_counter_value (self, event->track, event->time, event->value);
  else if (event->type == TYPE_STATE)
    fnl_paged_array_push (&self->state_changes, FnlStateChange, event->time,
                          get_scopes (self, event), fnl_args_keep (args, self->state_args),
                          event->name);
  else if (event->type != 0 || (event->present & (EXTRA_FIELDS | BIT (EVENT_LOG))) == 0)
    fnl_events_report (self->events, FNL_EVENT_UNKNOWN_PHASE, '\0', self->offset);
}

void
fnl_perfetto_read_event (FnlPerfetto *self, FnlMessage message)
{
  Event event = { .message = message, .track = self->sequence->default_track };

  if (self->args->len > 0)
    g_byte_array_set_size (self->args, 0);

  read_fields (self, &event);
  event.time = (event.present & OLD_TIME_FIELDS) != 0 ? read_old_time (self, &event)
                                                      : fnl_perfetto_get_time (self);

  if (G_UNLIKELY (event.time == FNL_TIME_NONE))
    return;

  if (event.track == NULL && self->sequence->thread == NULL)
    event.track = fnl_perfetto_get_track (self, 0);

  for (guint are_doubles = 0; are_doubles < 2 && (event.present & EXTRA_FIELDS) != 0; are_doubles++)
    read_extra_values (self, &event, are_doubles);

  if ((event.present & BIT (EVENT_LEGACY)) != 0 && event.type <= TYPE_INSTANT)
    add_legacy (self, &event);
  else
    add_typed (self, &event);

  fnl_perfetto_expand_name (self, event.name);

  if ((event.present & FLOW_FIELDS) != 0)
    read_flows (self, &event);

  if ((event.present & BIT (EVENT_LOG)) != 0)
    read_log (self, &event);
}

void
fnl_perfetto_add_states (FnlPerfetto *self)
{
  g_auto (FnlIdMap) current = { 0 }; /* scope list of a state track -> name of its current state */

  fnl_paged_array_sort (&self->state_changes);

  FNL_FOR_ALL (FnlStateChange, change, &self->state_changes)
    {
      guint64 known = fnl_id_map_lookup (&current, (guintptr) change->track);
      FnlNameId before = known != FNL_ID_MAP_MISSING ? known : FNL_NAME_EMPTY;

      if (change->name == before)
        continue;

      if (before != FNL_NAME_EMPTY)
        fnl_scope_list_add (change->track, FNL_SCOPE_END, change->time, FNL_NAME_EMPTY,
                            FNL_NO_ARGS);
      if (change->name != FNL_NAME_EMPTY)
        fnl_scope_list_add (change->track, FNL_SCOPE_BEGIN, change->time, change->name,
                            change->args);
      fnl_id_map_insert (&current, (guintptr) change->track, change->name);
    }
}
