#include "config.h"

#include "fnl-sample-writer.h"

#include "fnl-id-map.h"

/* With more stacks than this, the writer and its reader forget them all and start again. */
#define MAX_KNOWN_STACKS (1 << 19)

typedef FNL_WIRE_LAYOUT (stacks) StackChain;

struct _FnlSampleWriter
{
  FnlWireRecords records;

  /* Ids are never used again, so a reader that has missed a block cannot mistake one. */
  guint64 last_location;
  guint64 last_stack;
  guint64 stack_base; /* `last_stack` when the tables were last cleared */
  guint64 location_base;
  FnlIdMap locations; /* by the caller's keys */
  FnlIdMap stacks;    /* by caller and location */

  StackChain chain; /* new stacks that are not written yet; each is the caller of the next */
  guint chain_length;

  FnlIdMap running_ends; /* by thread: how far its open turn is written */
};

FnlSampleWriter *
fnl_sample_writer_new (void)
{
  return g_new0 (FnlSampleWriter, 1);
}

void
fnl_sample_writer_free (FnlSampleWriter *self)
{
  fnl_id_map_clear (&self->locations);
  fnl_id_map_clear (&self->stacks);
  fnl_id_map_clear (&self->running_ends);
  g_free (self);
}

/* A definition has no time. That of the record before it takes the least room. */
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

static void
emit (FnlSampleWriter *self, FnlTime time, const FnlWireRecord *record)
{
  write_chain (self);
  fnl_wire_records_add (&self->records, time, record);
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
  emit (self, time,
        FNL_WIRE_RECORD (FNL_WIRE_SAMPLE,
                         FNL_WIRE_FIELDS (sample, .weight = weight, .stack = stack),
                         .thread = thread));
}

void
fnl_sample_writer_add_wait (FnlSampleWriter *self,
                            guint32 thread,
                            FnlRange range,
                            guint64 stack,
                            guint32 holder,
                            gboolean is_guess)
{
  guint64 end = fnl_wire_from_optional (range.end != FNL_TIME_NONE, range.end, range.start);

  emit (self, range.start,
        FNL_WIRE_RECORD (FNL_WIRE_SAMPLED_WAIT,
                         FNL_WIRE_FIELDS (sampled_wait, .end = end, .stack = stack,
                                          .holder = holder, .is_guess = is_guess),
                         .thread = thread));
}

/* Where the part of @range starts that fnl_sample_writer_add_running() has not written. A reader
 * extends a thread's line cheaply only at its end. */
static FnlTime
find_unreported (const FnlSampleWriter *self, guint32 thread, FnlRange range)
{
  guint64 end = fnl_id_map_lookup (&self->running_ends, thread);

  return end != FNL_ID_MAP_MISSING ? CLAMP ((FnlTime) end, range.start, range.end) : range.start;
}

void
fnl_sample_writer_add_turn (FnlSampleWriter *self, const FnlContextSwitch *turn)
{
  FnlTime ready = turn->ready != FNL_TIME_NONE ? MIN (turn->ready, turn->start) : turn->start;
  FnlTime unreported = find_unreported (self, turn->thread, (FnlRange){ turn->start, turn->end });
  const FNL_WIRE_LAYOUT (turn) fields = {
    .wait = turn->start - ready,
    .length = fnl_wire_length (turn->start, turn->end),
    .core = (guint32) (turn->core + 1),
    .state = turn->state,
    .reported = fnl_wire_length (turn->start, unreported),
    .waker = turn->waker,
  };
  guint n_numbers = fields.reported != 0 || fields.waker != 0 ? sizeof fields / sizeof (guint64)
                                                              : FNL_WIRE_INDEX (turn, reported);

  fnl_id_map_remove (&self->running_ends, turn->thread);
  emit (self, ready,
        &(FnlWireRecord){ FNL_WIRE_TURN, n_numbers, 0, (const guint64 *) &fields,
                          .thread = turn->thread });
}

void
fnl_sample_writer_add_running (FnlSampleWriter *self, guint32 thread, FnlRange range)
{
  range.start = find_unreported (self, thread, range);
  if (range.start >= range.end)
    return;

  fnl_id_map_insert (&self->running_ends, thread, range.end);
  emit (self, range.start,
        FNL_WIRE_RECORD (FNL_WIRE_RUNNING, FNL_WIRE_NUMBERS (fnl_range_length (range)),
                         .thread = thread));
}
