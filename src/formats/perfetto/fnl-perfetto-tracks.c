/* Reads track descriptors. A descriptor may come after its track's events, so Perfetto's tracks are
 * mapped to the session's only when the input ends. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-perfetto-private.h"
#include "trace-events/fnl-event-hash.h"

/* The most ancestors of a track that are followed. This also guards against a cycle of parents. */
#define MAX_ANCESTORS 32
#define MAX_PATH_LENGTH 1024

enum
{
  TRACK_UUID = 1,
  TRACK_NAME = 2,
  TRACK_PROCESS = 3,
  TRACK_THREAD = 4,
  TRACK_PARENT = 5,
  TRACK_COUNTER = 8,
  TRACK_STATIC_NAME = 10,
  TRACK_CHILD_ORDERING = 11,
  TRACK_RANK = 12,
  TRACK_ATRACE_NAME = 13,
  TRACK_MERGING = 15,
  TRACK_MERGE_TEXT = 16,
  TRACK_MERGE_NUMBER = 17,
};
enum
{
  PROCESS_PID = 1,
  PROCESS_COMMAND = 2,
  PROCESS_SORT_INDEX = 3,
  PROCESS_NAME = 6,
  PROCESS_LABELS = 8
};
enum
{
  THREAD_PID = 1,
  THREAD_TID = 2,
  THREAD_SORT_INDEX = 3,
  THREAD_NAME = 5
};
enum
{
  COUNTER_TYPE = 1,
  COUNTER_UNIT = 3,
  COUNTER_MULTIPLIER = 4,
  COUNTER_IS_INCREMENTAL = 5,
  COUNTER_UNIT_NAME = 6
};
enum
{
  UNIT_NANOSECONDS = 1,
  UNIT_BYTES = 3
};
enum
{
  ORDER_BY_TIME = 2,
  ORDER_BY_RANK = 3
};
enum
{
  MERGE_NEVER = 2,
  MERGE_BY_KEY = 3
};

FnlPerfettoTrack *
fnl_perfetto_get_track (FnlPerfetto *self, guint64 uuid)
{
  FnlPerfettoTrack *track = fnl_id_map_find_item (&self->track_indices, uuid, self->tracks);

  if (track != NULL)
    return track;

  track = g_new0 (FnlPerfettoTrack, 1);
  track->uuid = uuid;
  track->multiplier = 1;
  fnl_paged_array_init (&track->values, sizeof (FnlCounterValue));

  return fnl_id_map_add_item (&self->track_indices, uuid, self->tracks, track);
}

void
fnl_perfetto_track_free (FnlPerfettoTrack *track)
{
  g_clear_pointer (&track->open_cpu_times, g_array_unref);
  fnl_paged_array_clear (&track->values);
  g_free (track);
}

FnlScopeList *
fnl_perfetto_get_scopes (FnlPerfetto *self, FnlPerfettoTrack *track, FnlTime time)
{
  if (G_UNLIKELY (track->scopes == NULL))
    {
      track->scopes = fnl_track_set_add_list (self->events->tracks);
      track->first_time = time;
    }

  return track->scopes;
}

/* Sets @name unless @text is empty, since a repeated descriptor may leave fields out. */
static void
update_name (FnlPerfetto *self, FnlNameId *name, FnlSlice text)
{
  if (text.length > 0)
    *name = fnl_name_table_add (self->events->names, text);
}

static void
update_int32 (gint64 *value, FnlMessage message, guint number)
{
  if (fnl_message_has (message, FNL_VARINT (number)))
    *value = fnl_message_get_int32 (message, number);
}

FnlProcess *
fnl_perfetto_read_process (FnlPerfetto *self, FnlMessage descriptor)
{
  FnlProcess *process = fnl_track_set_get_process (
      self->events->tracks, fnl_owner_id (fnl_message_get_int32 (descriptor, PROCESS_PID)));
  GString *labels = g_string_truncate (self->scratch, 0);
  FnlMessage rest = descriptor;
  FnlSlice text;

  if (process->name == FNL_NAME_EMPTY && fnl_message_next_text (&rest, PROCESS_COMMAND, &text))
    update_name (self, &process->name, text);

  for (rest = descriptor; fnl_message_next_text (&rest, PROCESS_LABELS, &text);)
    fnl_slice_append (g_string_append (labels, labels->len > 0 ? ", " : ""), text);

  update_name (self, &process->labels, fnl_slice_from_string (labels));
  update_name (self, &process->name, fnl_message_get_text (descriptor, PROCESS_NAME));
  update_int32 (&process->sort_index, descriptor, PROCESS_SORT_INDEX);

  return process;
}

FnlEventTrack *
fnl_perfetto_read_thread (FnlPerfetto *self, FnlMessage descriptor)
{
  FnlEventTrack *thread = fnl_track_set_get_thread (
      self->events->tracks, fnl_owner_id (fnl_message_get_int32 (descriptor, THREAD_PID)),
      fnl_owner_id ((gint64) fnl_message_get_uint (descriptor, THREAD_TID)));

  thread->is_kind_known = TRUE;
  update_name (self, &thread->name, fnl_message_get_text (descriptor, THREAD_NAME));
  update_int32 (&thread->sort_index, descriptor, THREAD_SORT_INDEX);

  return thread;
}

static void
read_counter (FnlPerfetto *self, FnlPerfettoTrack *track, FnlMessage descriptor)
{
  guint64 unit = fnl_message_get_uint (descriptor, COUNTER_UNIT);
  gint64 multiplier = (gint64) fnl_message_get_uint (descriptor, COUNTER_MULTIPLIER);

  track->counter_type = fnl_message_get_uint (descriptor, COUNTER_TYPE);
  track->unit = unit == UNIT_NANOSECONDS ? FNL_UNIT_NANOSECONDS
                : unit == UNIT_BYTES     ? FNL_UNIT_BYTES
                                         : FNL_UNIT_NONE;
  track->multiplier = multiplier != 0 ? (double) multiplier : 1;
  track->is_incremental = fnl_message_get_uint (descriptor, COUNTER_IS_INCREMENTAL) != 0;
  update_name (self, &track->unit_name, fnl_message_get_text (descriptor, COUNTER_UNIT_NAME));
}

static void
read_merging (FnlPerfettoTrack *track, FnlMessage descriptor, guint64 behaviour)
{
  if (behaviour == MERGE_NEVER)
    track->merge_key = fnl_hash_pair (MERGE_NEVER, track->uuid);
  else if (behaviour == MERGE_BY_KEY)
    track->merge_key = fnl_hash_text (fnl_message_get_uint (descriptor, TRACK_MERGE_NUMBER),
                                      fnl_message_get_text (descriptor, TRACK_MERGE_TEXT));
}

void
fnl_perfetto_read_track (FnlPerfetto *self, FnlMessage descriptor)
{
  FnlPerfettoTrack *track =
      fnl_perfetto_get_track (self, fnl_message_get_uint (descriptor, TRACK_UUID));
  FnlMessage rest = descriptor;
  FnlField field;

  read_merging (track, descriptor, fnl_message_get_uint (descriptor, TRACK_MERGING));

  while (fnl_message_next (&rest, &field))
    if (field.tag == FNL_BYTES (TRACK_NAME) || field.tag == FNL_BYTES (TRACK_STATIC_NAME)
        || field.tag == FNL_BYTES (TRACK_ATRACE_NAME))
      update_name (self, &track->name, fnl_field_get_text (&field));
    else if (field.tag == FNL_VARINT (TRACK_PARENT))
      track->parent_uuid = field.value;
    else if (field.tag == FNL_BYTES (TRACK_PROCESS))
      track->process = fnl_perfetto_read_process (self, fnl_field_get_message (&field, &rest));
    else if (field.tag == FNL_BYTES (TRACK_THREAD))
      track->thread = fnl_perfetto_read_thread (self, fnl_field_get_message (&field, &rest));
    else if (field.tag == FNL_BYTES (TRACK_COUNTER))
      read_counter (self, track, fnl_field_get_message (&field, &rest));
    else if (field.tag == FNL_VARINT (TRACK_CHILD_ORDERING))
      track->child_ordering = field.value;
    else if (field.tag == FNL_VARINT (TRACK_RANK))
      track->rank = (gint32) field.value;

  if (track->thread != NULL && track->thread->name == FNL_NAME_EMPTY)
    track->thread->name = track->name;
}

static const FnlPerfettoTrack *
get_parent (const FnlPerfetto *self, const FnlPerfettoTrack *track)
{
  return track->parent_uuid != 0
             ? fnl_id_map_find_item (&self->track_indices, track->parent_uuid, self->tracks)
             : NULL;
}

FnlProcess *
fnl_perfetto_find_process (FnlPerfetto *self, const FnlPerfettoTrack *track)
{
  for (guint i = 0; i <= MAX_ANCESTORS && track != NULL; i++, track = get_parent (self, track))
    if (track->thread != NULL || track->process != NULL)
      return track->thread != NULL ? track->thread->process : track->process;

  return self->events->tracks->no_process;
}

/* The parent whose name goes before @track's in its path, or NULL. A process is left out, since it
 * is the track's group, and the path stops at a thread. */
static const FnlPerfettoTrack *
get_named_parent (const FnlPerfetto *self, const FnlPerfettoTrack *track)
{
  const FnlPerfettoTrack *parent = track->thread == NULL ? get_parent (self, track) : NULL;

  return parent != NULL && (parent->process == NULL || parent->thread != NULL) ? parent : NULL;
}

/* Builds a track's name as "Ancestor / Parent / Name", since tracks are not shown as a tree. */
static GString *
build_path (FnlPerfetto *self, const FnlPerfettoTrack *track, FnlSlice own_name)
{
  GString *path = fnl_slice_append (g_string_truncate (self->scratch, 0),
                                    fnl_slice_head (own_name, MAX_PATH_LENGTH));
  gboolean is_cut = own_name.length > MAX_PATH_LENGTH;
  const FnlPerfettoTrack *above = get_named_parent (self, track);

  for (guint i = 0; above != NULL && i < MAX_ANCESTORS && path->len < MAX_PATH_LENGTH; i++)
    {
      FnlSlice name = fnl_name_table_get (
          self->events->names, above->thread != NULL ? above->thread->name : above->name);

      if (name.length > 0)
        g_string_prepend_len (g_string_prepend (path, " / "), name.data,
                              (gssize) MIN (name.length, MAX_PATH_LENGTH));

      is_cut |= name.length > MAX_PATH_LENGTH;
      above = get_named_parent (self, above);
    }

  if (is_cut || above != NULL)
    fnl_builder_add_problem (
        self->builder, "text-too-long", FNL_PROBLEM_NOTE, 1, FNL_MOMENT_NONE,
        N_ ("The name of the track “%.40s” was cut: it may have %d tracks above it, and about %d bytes."),
        path->str, MAX_ANCESTORS, MAX_PATH_LENGTH);

  return path;
}

static FnlEventTrack *
place_track (FnlPerfetto *self, const FnlPerfettoTrack *track)
{
  FnlNameTable *names = self->events->names;
  const FnlPerfettoTrack *parent = get_parent (self, track);
  FnlNameId name =
      track->name != FNL_NAME_EMPTY ? track->name : fnl_scope_list_get_first_name (track->scopes);
  FnlNameId path = fnl_name_table_add (
      names, fnl_slice_from_string (build_path (self, track, fnl_name_table_get (names, name))));
  guint64 key = fnl_hash_pair (track->parent_uuid, track->merge_key != 0 ? track->merge_key : path);
  FnlEventTrack *place = fnl_track_set_get_track (
      self->events->tracks, fnl_perfetto_find_process (self, track), FNL_TRACK_ASYNC, key);

  place->name = path;
  place->id.label = fnl_name_table_get (names, path);

  if (parent != NULL
      && (parent->child_ordering == ORDER_BY_RANK || parent->child_ordering == ORDER_BY_TIME))
    place->sort_index = parent->child_ordering == ORDER_BY_RANK ? track->rank : track->first_time;

  return place;
}

void
fnl_perfetto_place_tracks (FnlPerfetto *self)
{
  FNL_PTR_ARRAY_FOREACH (const FnlPerfettoTrack, track, self->tracks)
    {
      if (track->scopes == NULL)
        continue;

      track->scopes->track = track->thread != NULL ? track->thread : place_track (self, track);
      track->scopes->family = track->thread != NULL ? 0 : track->uuid;
    }
}

static void
add_counter (FnlPerfetto *self, FnlPerfettoTrack *track)
{
  FnlNameTable *names = self->events->names;
  GString *name =
      build_path (self, track,
                  track->name != FNL_NAME_EMPTY ? fnl_name_table_get (names, track->name)
                                                : fnl_slice (NC_ ("placeholder", "(unnamed)")));
  FnlCounterId id;

  if (track->unit_name != FNL_NAME_EMPTY)
    g_string_append_printf (name, " (%s)", fnl_name_table_get (names, track->unit_name).data);

  id = fnl_builder_add_counter (self->builder, name->str,
                                fnl_perfetto_find_process (self, track)->title, track->unit);

  FNL_FOR_ALL (FnlCounterValue, point, &track->values)
    fnl_builder_add_counter_value (self->builder, id, point->time,
                                   point->value * track->multiplier);

  fnl_paged_array_clear (&track->values);
}

void
fnl_perfetto_add_counters (FnlPerfetto *self)
{
  FNL_PTR_ARRAY_FOREACH (FnlPerfettoTrack, track, self->tracks)
    if (track->values.end > 0)
      add_counter (self, track);
}
