/* Reads blocks of samples: call stacks, and each thread's samples, waits and time on a core. */

#include "config.h"

#include "fnl-native-samples.h"

#include <glib/gi18n-lib.h>

#include "fnl-activity-private.h"

/* Maps the stream's ids of code locations and stacks to the session's ids. */
typedef struct
{
  FnlIdMap locations;
  FnlIdMap stacks;
} Ids;

static Ids *
get_ids (const FnlNativeReader *self)
{
  return fnl_native_get_state (self, &fnl_native_samples);
}

/* The track of @thread. The sampler may have a stream of its own beside the game's, so look for a
 * track that another reader has made before adding one. */
static FnlTrackId
ensure_track (FnlNativeReader *self, guint64 thread)
{
  const FnlNativeTrack *own = fnl_id_map_find_item (&self->threads, thread, self->tracks);
  FnlTrackId id =
      own != NULL && own->is_defined ? own->id : fnl_builder_find_thread (self->builder, thread);

  return id != FNL_ID_NONE ? id : fnl_native_ensure_thread (self, thread)->id;
}

static void
name_thread (FnlNativeReader *self, const FnlWireFields *record)
{
  FnlTrackId id = ensure_track (self, record->thread);
  const FnlNativeTrack *own = fnl_id_map_find_item (&self->threads, record->thread, self->tracks);
  FnlTrackInfo info = fnl_builder_get_track_info (self->builder, id);

  if (own == NULL || own->id != id || own->is_defined)
    return;

  info.name = fnl_native_or_null (record->grouped.name) ?: info.name;
  info.group = fnl_native_or_null (record->grouped.group);
  fnl_builder_set_track_info (self->builder, id, &info);
}

static void
define_location (FnlNativeReader *self, const FnlWireFields *record)
{
  FnlCodeLocation location = {
    .function = record->location_text.function,
    .module = fnl_native_or_null (record->location_text.module),
    .file = fnl_native_or_null (record->location_text.file),
    .line = (guint32) record->location.line,
    .flags = record->location.flags & (FNL_CODE_INLINED | FNL_CODE_SYSTEM | FNL_CODE_NO_FUNCTION),
  };

  fnl_id_map_insert (&get_ids (self)->locations, record->location.id,
                     fnl_builder_intern_location (self->builder, &location));
}

/* Reports a location or a stack whose definition was lost, and returns a placeholder location. */
static FnlLocationId
report_undefined (FnlNativeReader *self, FnlCodeFlags flags)
{
  fnl_builder_add_problem (self->builder, "undefined-stack", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
                           N_ ("Some samples refer to stacks that the recording has lost."));
  return fnl_builder_intern_location (self->builder, &(FnlCodeLocation){ .flags = flags });
}

static FnlStackId
get_stack (FnlNativeReader *self, guint64 wire_id, FnlCodeFlags flags_if_undefined)
{
  guint64 id = wire_id != 0 ? fnl_id_map_lookup (&get_ids (self)->stacks, wire_id) : FNL_ID_NONE;

  return id != FNL_ID_MAP_MISSING
             ? id
             : fnl_builder_intern_stack (self->builder, FNL_ID_NONE,
                                         report_undefined (self, flags_if_undefined));
}

static void
define_stacks (FnlNativeReader *self, const FnlWireFields *record)
{
  guint64 first_id = record->stacks.first_id, distance = record->stacks.caller_distance;
  FnlStackId stack = get_stack (self, distance != 0 ? first_id - distance : 0, FNL_CODE_CUT);

  for (guint i = 0; i < G_N_ELEMENTS (record->stacks.locations) && record->stacks.locations[i] != 0;
       i++)
    {
      guint64 location =
          fnl_id_map_lookup (&get_ids (self)->locations, record->stacks.locations[i]);

      if (location == FNL_ID_MAP_MISSING)
        location = report_undefined (self, FNL_CODE_UNKNOWN);
      stack = fnl_builder_intern_stack (self->builder, stack, location);
      fnl_id_map_insert (&get_ids (self)->stacks, first_id + i, stack);
    }
}

static void
add_wait (FnlNativeReader *self, FnlTrackId track, const FnlEntry *entry)
{
  guint64 holder = entry->holder_and_guess >> 1;
  FnlSampledWait wait = {
    .start = entry->time,
    .end = entry->kind == FNL_ENTRY_WAIT ? fnl_entry_get_end (entry) : FNL_TIME_NONE,
    .stack = get_stack (self, entry->stack, FNL_CODE_UNKNOWN),
    .holder = holder != 0 ? ensure_track (self, holder) : FNL_ID_NONE,
    .is_guess = (entry->holder_and_guess & 1) != 0,
  };

  fnl_builder_add_sampled_wait (self->builder, track, &wait);
}

/* Returns @time - @length. On overflow it returns an invalid time, which the builder reports. */
static FnlTime
go_back (FnlTime time, guint64 length)
{
  return __builtin_sub_overflow (time, length, &time) ? G_MAXINT64 : time;
}

/* Marks @track as running during @entry, except for the part that earlier entries have reported. */
static void
add_running (FnlNativeReader *self, FnlTrackId track, const FnlEntry *entry)
{
  if (entry->reported < entry->length)
    fnl_track_writer_add_running (
        fnl_builder_get_track (self->builder, track),
        (FnlRange){ go_back (entry->time, entry->length - entry->reported), entry->time });
}

static void
add_turn (FnlNativeReader *self, guint32 thread, const FnlEntry *entry)
{
  guint64 state = entry->core_and_state & ((1 << FNL_ENTRY_STATE_BITS) - 1);
  FnlContextSwitch turn = {
    .start = go_back (entry->time, entry->length),
    .end = entry->time,
    .thread = thread,
    .waker = entry->waker,
    .core = (entry->core_and_state >> FNL_ENTRY_STATE_BITS) - 1,
    .state = state < FNL_N_LEFT_STATES ? state : FNL_LEFT_UNKNOWN,
  };

  turn.ready = go_back (turn.start, entry->wait);
  fnl_builder_restore_context_switch (self->builder, &turn);
}

/* A read position in the varints of an FNL_WIRE_ACTIVITY record. */
typedef struct
{
  const guint8 *at;
  const guint8 *end;
  guint64 n_left;
  guint64 unit;
  FnlTime time;
  guint64 stack;
} EntryCursor;

static gboolean
take_number (EntryCursor *cursor, guint64 *number)
{
  return cursor->n_left-- > 0
         && (cursor->at = fnl_wire_parse_varint (cursor->at, cursor->end, number)) != NULL;
}

/* Returns FALSE for an entry that is cut off or of an unknown kind. */
static gboolean
take_entry (EntryCursor *cursor, FnlEntry *entry)
{
  guint64 head;

  if (!take_number (cursor, &head) || head % (1 << FNL_ENTRY_KIND_BITS) >= FNL_N_ENTRY_KINDS)
    return FALSE;

  *entry = (FnlEntry){ head % (1 << FNL_ENTRY_KIND_BITS),
                       (FnlTime) ((guint64) cursor->time
                                  + (guint64) fnl_wire_to_signed (head >> FNL_ENTRY_KIND_BITS)
                                        * cursor->unit) };

  for (guint i = 0; i < fnl_entry_shapes[entry->kind].n_lengths; i++)
    if (!take_number (cursor, &entry->lengths[i])
        || !g_uint64_checked_mul (&entry->lengths[i], entry->lengths[i], cursor->unit))
      return FALSE;

  for (guint i = 0; i < fnl_entry_shapes[entry->kind].n_values; i++)
    if (!take_number (cursor, &entry->values[i]))
      return FALSE;

  if (fnl_entry_shapes[entry->kind].has_stack)
    entry->stack = cursor->stack += (guint64) fnl_wire_to_signed (entry->stack);
  cursor->time = fnl_entry_get_end (entry);

  return TRUE;
}

static void
read_activity (FnlNativeReader *self, const FnlWireFields *record)
{
  EntryCursor cursor = { .end = record->body_end, .time = record->time };
  FnlTrackId track = ensure_track (self, record->thread);
  FnlTime weight = FNL_ENTRY_FIRST_WEIGHT;
  gboolean is_sound;
  FnlEntry entry;

  cursor.at = fnl_wire_parse_varint (record->body, cursor.end, &cursor.n_left);
  is_sound = take_number (&cursor, &cursor.unit);

  while (is_sound && cursor.n_left > 0 && (is_sound = take_entry (&cursor, &entry)))
    if (entry.kind == FNL_ENTRY_SAMPLE)
      fnl_builder_add_sample (self->builder, (FnlMoment){ entry.time, track }, weight,
                              get_stack (self, entry.stack, FNL_CODE_UNKNOWN));
    else if (entry.kind == FNL_ENTRY_WEIGHT)
      weight = MIN (entry.weight, G_MAXUINT32);
    else if (entry.kind == FNL_ENTRY_WAIT || entry.kind == FNL_ENTRY_OPEN_WAIT)
      add_wait (self, track, &entry);
    else
      {
        add_running (self, track, &entry);
        if (entry.kind != FNL_ENTRY_RUNNING)
          add_turn (self, record->thread, &entry);
      }

  if (!is_sound)
    fnl_native_report_record (self, record);
}

static void
clear_ids (gpointer state)
{
  Ids *ids = state;

  fnl_id_map_clear (&ids->locations);
  fnl_id_map_clear (&ids->stacks);
}

static void
read_record (FnlNativeReader *self, const FnlWireFields *record)
{
  switch (record->type)
    {
    case FNL_WIRE_ACTIVITY:
      read_activity (self, record);
      break;
    case FNL_WIRE_STACKS:
      define_stacks (self, record);
      break;
    case FNL_WIRE_LOCATION:
      define_location (self, record);
      break;
    case FNL_WIRE_SAMPLED_THREAD:
      name_thread (self, record);
      break;
    case FNL_WIRE_STACKS_START:
      clear_ids (get_ids (self));
      break;
    default:
      fnl_native_report_unknown (self);
    }
}

static void
hold_ids (gconstpointer state, FnlUsage *usage)
{
  const Ids *ids = state;
  g_autoptr (GArray) locations = fnl_id_map_list (&ids->locations);
  g_autoptr (GArray) stacks = fnl_id_map_list (&ids->stacks);

  FNL_ARRAY_FOREACH (const FnlIdMapEntry, entry, locations)
    fnl_usage_add (usage, FNL_ID_LOCATION, entry->value);
  FNL_ARRAY_FOREACH (const FnlIdMapEntry, entry, stacks)
    fnl_usage_add (usage, FNL_ID_STACK, entry->value);
}

const FnlNativeExtension fnl_native_samples = {
  .block = FNL_WIRE_BLOCK_SAMPLES,
  .read = read_record,
  .write = fnl_native_write_samples,
  .state_size = sizeof (Ids),
  .clear_state = clear_ids,
  .hold = hold_ids,
};
