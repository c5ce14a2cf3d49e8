#include "config.h"

#include "fnl-sample-writer.h"

#include "fnl-activity-private.h"
#include "fnl-basics.h"
#include "fnl-id-map.h"

/* With more stacks than this, the writer and its reader clear their tables, to bound memory. */
#define MAX_KNOWN_STACKS (1 << 19)

/* These limits keep a record within one block, and an entry's time delta within one varint. */
#define MAX_ENTRIES 4096
#define MAX_STEP (G_GINT64_CONSTANT (1) << 58)

typedef FNL_WIRE_LAYOUT (stacks) StackChain;

/* One thread's samples, waits and turns on a core that are not written yet. */
typedef struct
{
  guint32 thread;
  GArray *entries; /* FnlEntry */
  FnlTime weight;  /* the weight of the latest sample in `entries` */
} Activity;

struct _FnlSampleWriter
{
  FnlWireRecords records;

  /* The last ids given out. Ids are never reused, so a reader that has missed a block cannot
   * resolve one to a stale definition. */
  guint64 last_location;
  guint64 last_stack;
  guint64 stack_base; /* `last_stack` when `locations` and `stacks` were last cleared */
  guint64 location_base;
  FnlIdMap locations; /* key given to fnl_sample_writer_push() -> location id */
  FnlIdMap stacks;    /* caller's stack id and innermost location id -> stack id */

  StackChain chain; /* unwritten new stacks; each adds one call to the one before */
  guint chain_length;

  GArray *activities; /* Activity */
  FnlIdMap activity_indices;
  FnlIdMap running_ends; /* thread -> end of the time on a core written so far */
};

static void
activity_clear (gpointer activity)
{
  g_array_unref (((Activity *) activity)->entries);
}

FnlSampleWriter *
fnl_sample_writer_new (void)
{
  FnlSampleWriter *self = g_new0 (FnlSampleWriter, 1);

  self->activities = g_array_new (FALSE, TRUE, sizeof (Activity));
  g_array_set_clear_func (self->activities, activity_clear);

  return self;
}

void
fnl_sample_writer_free (FnlSampleWriter *self)
{
  fnl_id_map_clear (&self->locations);
  fnl_id_map_clear (&self->stacks);
  g_array_unref (self->activities);
  fnl_id_map_clear (&self->activity_indices);
  fnl_id_map_clear (&self->running_ends);
  g_free (self);
}

/* Writes a definition record. Its time does not matter, so it reuses the previous record's, as a
 * delta of 0 is the shortest to encode. */
static void
define (FnlSampleWriter *self, const FnlWireRecord *record)
{
  fnl_wire_records_add (&self->records, self->records.time, record);
}

static void
write_chain (FnlSampleWriter *self)
{
  if (self->chain_length > 0)
    define (self, &(FnlWireRecord){ FNL_WIRE_STACKS,
                                    FNL_WIRE_INDEX (stacks, locations) + self->chain_length, 0,
                                    (const guint64 *) &self->chain });
  self->chain_length = 0;
}

static FnlTime
find_unit (const GArray *entries)
{
  FnlTime unit = FNL_MICROSECOND;

  FNL_ARRAY_FOREACH (const FnlEntry, entry, entries)
    if (entry->time % unit != 0 || entry->length % unit != 0 || entry->wait % unit != 0
        || entry->reported % unit != 0)
      unit = 1;

  return unit;
}

static void
write_activity (FnlSampleWriter *self, Activity *activity)
{
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (guint64));
  FnlTime unit = find_unit (activity->entries);
  FnlTime start = g_array_index (activity->entries, FnlEntry, 0).time, time = start;
  guint64 stack = 0;

  g_array_append_val (numbers, unit);
  FNL_ARRAY_FOREACH (FnlEntry, entry, activity->entries)
    {
      guint64 head =
          fnl_wire_from_signed ((entry->time - time) / unit) << FNL_ENTRY_KIND_BITS | entry->kind;

      time = fnl_entry_get_end (entry);
      for (gsize i = 0; i < G_N_ELEMENTS (entry->lengths); i++)
        entry->lengths[i] /= unit;

      if (fnl_entry_shapes[entry->kind].has_stack)
        {
          guint64 distance = entry->stack - stack;

          stack = entry->stack;
          entry->stack = fnl_wire_from_signed ((gint64) distance);
        }

      g_array_append_val (numbers, head);
      g_array_append_vals (numbers, entry->lengths, fnl_entry_shapes[entry->kind].n_lengths);
      g_array_append_vals (numbers, entry->values, fnl_entry_shapes[entry->kind].n_values);
    }

  write_chain (self);
  fnl_wire_records_add (&self->records, start,
                        &(FnlWireRecord){ FNL_WIRE_ACTIVITY, numbers->len, 0,
                                          (const guint64 *) numbers->data,
                                          .thread = activity->thread });
  g_array_set_size (activity->entries, 0);
  activity->weight = FNL_ENTRY_FIRST_WEIGHT;
}

/* Returns the buffered entries of @thread. They are written out first if the buffer is full, or
 * @time is too far from them to encode. */
static Activity *
prepare_activity (FnlSampleWriter *self, guint32 thread, FnlTime time)
{
  Activity *activity = fnl_id_map_ensure_record (&self->activity_indices, thread, self->activities);
  FnlTime last;

  if (activity->entries == NULL)
    {
      *activity = (Activity){ thread, g_array_new (FALSE, FALSE, sizeof (FnlEntry)),
                              FNL_ENTRY_FIRST_WEIGHT };
      return activity;
    }

  last =
      fnl_entry_get_end (&g_array_index (activity->entries, FnlEntry, activity->entries->len - 1));
  if (activity->entries->len >= MAX_ENTRIES || time / 2 - last / 2 > MAX_STEP
      || last / 2 - time / 2 > MAX_STEP)
    write_activity (self, activity);

  return activity;
}

static void
add_entry (FnlSampleWriter *self, guint32 thread, FnlEntry entry)
{
  g_array_append_val (prepare_activity (self, thread, entry.time)->entries, entry);
}

void
fnl_sample_writer_begin (FnlSampleWriter *self, FnlWireOutput *output, gboolean is_fresh)
{
  g_return_if_fail (self != NULL && output != NULL);

  fnl_wire_records_init (&self->records, output, FNL_WIRE_BLOCK_SAMPLES, 0);
  if (self->stacks.length == 0 || (!is_fresh && self->stacks.length < MAX_KNOWN_STACKS))
    return;

  fnl_id_map_clear (&self->locations);
  fnl_id_map_clear (&self->stacks);
  self->stack_base = self->last_stack;
  self->location_base = self->last_location;
  define (self, FNL_WIRE_RECORD (FNL_WIRE_STACKS_START));
}

void
fnl_sample_writer_end (FnlSampleWriter *self)
{
  FNL_ARRAY_FOREACH (Activity, activity, self->activities)
    write_activity (self, activity);
  g_array_set_size (self->activities, 0);
  fnl_id_map_clear (&self->activity_indices);

  write_chain (self);
  fnl_wire_records_flush (&self->records);
}

static guint64
ensure_location (FnlSampleWriter *self, guint64 key, const FnlCodeLocation *location)
{
  guint64 id = fnl_id_map_lookup (&self->locations, key);

  if (id != FNL_ID_MAP_MISSING)
    return id;

  id = ++self->last_location;
  fnl_id_map_insert (&self->locations, key, id);
  define (self, FNL_WIRE_RECORD (
                    FNL_WIRE_LOCATION,
                    FNL_WIRE_FIELDS (location, .id = id, .flags = location->flags,
                                     .line = location->line),
                    FNL_WIRE_STRINGS (location->function, location->module, location->file)));
  return id;
}

guint64
fnl_sample_writer_push (FnlSampleWriter *self,
                        guint64 caller,
                        guint64 key,
                        const FnlCodeLocation *location)
{
  guint64 location_id = ensure_location (self, key, location);
  guint64 stack_key = (caller != FNL_WIRE_EMPTY_STACK ? caller - self->stack_base : 0) << 32
                      | (location_id - self->location_base);
  guint64 id = fnl_id_map_lookup (&self->stacks, stack_key);

  if (id != FNL_ID_MAP_MISSING)
    return id;

  if (caller != self->last_stack || self->chain_length == G_N_ELEMENTS (self->chain.locations))
    write_chain (self);

  id = ++self->last_stack;
  if (self->chain_length == 0)
    self->chain = (StackChain){ id, caller != FNL_WIRE_EMPTY_STACK ? id - caller : 0 };
  self->chain.locations[self->chain_length++] = location_id;
  fnl_id_map_insert (&self->stacks, stack_key, id);

  return id;
}

void
fnl_sample_writer_name_thread (FnlSampleWriter *self,
                               guint32 thread,
                               const char *name,
                               const char *process)
{
  define (self, FNL_WIRE_RECORD (FNL_WIRE_SAMPLED_THREAD, FNL_WIRE_STRINGS (name, process),
                                 .thread = thread));
}

void
fnl_sample_writer_add_sample (FnlSampleWriter *self,
                              guint32 thread,
                              FnlTime time,
                              FnlTime weight,
                              guint64 stack)
{
  Activity *activity = prepare_activity (self, thread, time);

  if (weight != activity->weight)
    g_array_append_vals (activity->entries, &(FnlEntry){ FNL_ENTRY_WEIGHT, time, .weight = weight },
                         1);
  activity->weight = weight;
  g_array_append_vals (activity->entries, &(FnlEntry){ FNL_ENTRY_SAMPLE, time, .stack = stack }, 1);
}

void
fnl_sample_writer_add_wait (FnlSampleWriter *self,
                            guint32 thread,
                            FnlRange range,
                            guint64 stack,
                            guint32 holder,
                            gboolean is_guess)
{
  add_entry (self, thread,
             (FnlEntry){ range.end != FNL_TIME_NONE ? FNL_ENTRY_WAIT : FNL_ENTRY_OPEN_WAIT,
                         range.start, .length = fnl_wire_length (range.start, range.end),
                         .stack = stack,
                         .holder_and_guess = (guint64) holder << 1 | (is_guess ? 1 : 0) });
}

/* Returns the time in @range from which fnl_sample_writer_add_running() has not yet reported
 * @thread as running. Only the rest of @range is written, since a reader can append running time
 * cheaply but is slow to insert it earlier. */
static FnlTime
find_unreported (const FnlSampleWriter *self, guint32 thread, FnlRange range)
{
  guint64 end = fnl_id_map_lookup (&self->running_ends, thread);

  return end != FNL_ID_MAP_MISSING ? CLAMP ((FnlTime) end, range.start, range.end) : range.start;
}

void
fnl_sample_writer_add_turn (FnlSampleWriter *self, const FnlContextSwitch *turn)
{
  FnlRange range = { turn->start, MAX (turn->start, turn->end) };
  FnlEntry entry = {
    .time = range.end,
    .length = fnl_range_length (range),
    .wait = turn->ready != FNL_TIME_NONE ? fnl_wire_length (turn->ready, turn->start) : 0,
    .reported = fnl_wire_length (turn->start, find_unreported (self, turn->thread, range)),
    .core_and_state = (guint64) (guint32) (turn->core + 1) << FNL_ENTRY_STATE_BITS | turn->state,
    .waker = turn->waker,
  };

  entry.kind = entry.reported != 0 || entry.waker != 0 ? FNL_ENTRY_FULL_TURN : FNL_ENTRY_TURN;
  fnl_id_map_remove (&self->running_ends, turn->thread);
  add_entry (self, turn->thread, entry);
}

void
fnl_sample_writer_add_running (FnlSampleWriter *self, guint32 thread, FnlRange range)
{
  range.start = find_unreported (self, thread, range);
  if (range.start >= range.end)
    return;

  fnl_id_map_insert (&self->running_ends, thread, range.end);
  add_entry (self, thread,
             (FnlEntry){ FNL_ENTRY_RUNNING, range.end, .length = fnl_range_length (range) });
}
