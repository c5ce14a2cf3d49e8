/* Reads blocks of samples: stacks, and what threads did in them. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-native-private.h"

/* Samples may come in a stream beside the game's own, whose reader has made the thread's track. */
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

  fnl_id_map_insert (&self->locations, record->location.id,
                     fnl_builder_intern_location (self->builder, &location));
}

/* The stand-in for a location or a stack whose definition was in a block that is lost. */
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
  guint64 id = wire_id != 0 ? fnl_id_map_lookup (&self->stacks, wire_id) : FNL_ID_NONE;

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
      guint64 location = fnl_id_map_lookup (&self->locations, record->stacks.locations[i]);

      if (location == FNL_ID_MAP_MISSING)
        location = report_undefined (self, FNL_CODE_UNKNOWN);
      stack = fnl_builder_intern_stack (self->builder, stack, location);
      fnl_id_map_insert (&self->stacks, first_id + i, stack);
    }
}

static void
read_wait (FnlNativeReader *self, const FnlWireFields *record)
{
  guint64 holder = record->sampled_wait.holder;
  FnlTrackId track = ensure_track (self, record->thread);
  FnlSampledWait wait = {
    .start = record->time,
    .end = fnl_wire_to_optional (record->sampled_wait.end, record->time),
    .stack = get_stack (self, record->sampled_wait.stack, FNL_CODE_UNKNOWN),
    .holder = holder != 0 ? ensure_track (self, holder) : FNL_ID_NONE,
    .is_guess = record->sampled_wait.is_guess != 0,
  };

  fnl_builder_add_sampled_wait (self->builder, track, &wait);
}

static void
add_running (FnlNativeReader *self, guint64 thread, FnlRange range)
{
  fnl_track_writer_add_running (fnl_builder_get_track (self->builder, ensure_track (self, thread)),
                                range);
}

static void
read_turn (FnlNativeReader *self, const FnlWireFields *record)
{
  guint64 wait = record->turn.wait, length = record->turn.length;
  FnlContextSwitch turn = {
    .ready = record->time,
    .start = fnl_native_range (record, wait).end,
    .end = fnl_native_range (record, fnl_size_add (wait, length)).end,
    .thread = record->thread,
    .waker = record->turn.waker,
    .core = record->turn.core - 1,
    .state = record->turn.state < FNL_N_LEFT_STATES ? record->turn.state : FNL_LEFT_UNKNOWN,
  };

  if (record->turn.reported < length)
    add_running (
        self, record->thread,
        (FnlRange){ fnl_native_range (record, fnl_size_add (wait, record->turn.reported)).end,
                    turn.end });
  fnl_builder_restore_context_switch (self->builder, &turn);
}

void
fnl_native_read_sample_record (FnlNativeReader *self, const FnlWireFields *record)
{
  switch (record->type)
    {
    case FNL_WIRE_SAMPLE:
      fnl_builder_add_sample (self->builder,
                              (FnlMoment){ record->time, ensure_track (self, record->thread) },
                              MIN (record->sample.weight, G_MAXUINT32),
                              get_stack (self, record->sample.stack, FNL_CODE_UNKNOWN));
      break;
    case FNL_WIRE_SAMPLED_WAIT:
      read_wait (self, record);
      break;
    case FNL_WIRE_TURN:
      read_turn (self, record);
      break;
    case FNL_WIRE_RUNNING:
      add_running (self, record->thread, fnl_native_range (record, record->length));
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
      fnl_id_map_clear (&self->locations);
      fnl_id_map_clear (&self->stacks);
      break;
    default:
      fnl_native_report_unknown (self);
    }
}

void
fnl_native_add_stack_usage (const FnlNativeReader *self, FnlUsage *usage)
{
  g_autoptr (GArray) locations = fnl_id_map_list (&self->locations);
  g_autoptr (GArray) stacks = fnl_id_map_list (&self->stacks);

  FNL_ARRAY_FOREACH (const FnlIdMapEntry, entry, locations)
    fnl_usage_add (usage, FNL_ID_LOCATION, entry->value);
  FNL_ARRAY_FOREACH (const FnlIdMapEntry, entry, stacks)
    fnl_usage_add_stack (usage, entry->value);
}
