/* Decodes the CPU scopes of one thread, whether they come in batches or as single enter and leave
 * marks, and passes them to the thread's FnlUtraceMerger. */

#include "config.h"

#include "fnl-utrace-merger-private.h"
#include "fnl-utrace-timers-private.h"

#define MAX_COROUTINE_DEPTH 64
#define MAX_BATCH_SIZE 65536

enum
{
  OP_END,
  OP_BEGIN,
  OP_SUSPEND,
  OP_RESUME
};

typedef enum
{
  DECODED,
  MALFORMED,
  TOO_LARGE,
  TOO_DEEP,
  POSTPONED
} BatchOutcome;

struct _FnlUtraceScopes
{
  FnlUtraceStream *stream;
  FnlUtrace *reader;
  FnlUtraceMerger *merger;
  gboolean is_alone;

  guint64 last_cycle; /* the cycle of the last batched record; the base for the next delta */
  FnlTime latest;     /* the latest time of any begin or end, or FNL_TIME_NONE */

  FnlUtraceBatch batch;
  guint capacity;
};

/* The state of decoding one batch. It is copied to the thread's state only at the end, because a
 * batch that uses a timer that does not exist yet is decoded again later. */
typedef struct
{
  FnlUtraceScopes *scopes;
  const FnlUtraceRecord *record;
  FnlScopeEvent *next;
  guint64 cycle;
  guint depth;
  guint n_stray_ends;
} Decoding;

FnlUtraceScopes *
fnl_utrace_scopes_new (FnlUtraceStream *stream, FnlTrackWriter *writer)
{
  FnlUtraceScopes *self = g_new0 (FnlUtraceScopes, 1);

  self->stream = stream;
  self->reader = stream->reader;
  self->merger = fnl_utrace_merger_new (writer);
  self->latest = FNL_TIME_NONE;
  self->batch.args = g_array_new (FALSE, FALSE, sizeof (FnlUtraceBatchArgs));
  self->batch.arg_bytes = g_byte_array_sized_new (1);

  return self;
}

void
fnl_utrace_scopes_free (FnlUtraceScopes *self)
{
  fnl_utrace_merger_free (self->merger);
  g_free (self->batch.events);
  g_array_unref (self->batch.args);
  g_byte_array_unref (self->batch.arg_bytes);
  g_free (self);
}

/* Batches */

static const FnlUtraceProblem problems[] = {
  [MALFORMED] = FNL_UTRACE_BAD_EVENT,
  [TOO_LARGE] = FNL_UTRACE_LARGE_BATCH,
  [TOO_DEEP] = FNL_UTRACE_DEEP_COROUTINE,
};

static void
reserve (Decoding *decoding, gsize n_more)
{
  FnlUtraceScopes *self = decoding->scopes;
  gsize length = decoding->next - self->batch.events;

  if (length + n_more <= self->capacity)
    return;

  self->capacity = 2 * (length + n_more);
  self->batch.events = g_renew (FnlScopeEvent, self->batch.events, self->capacity);
  decoding->next = self->batch.events + length;
}

static inline void
add_end (Decoding *decoding, FnlTime time)
{
  if (G_UNLIKELY (decoding->depth == 0))
    {
      decoding->n_stray_ends++;
      return;
    }

  *decoding->next++ = (FnlScopeEvent){ time, FNL_ID_NONE };
  decoding->depth--;
}

static BatchOutcome
add_begin (Decoding *decoding, FnlTime time, guint64 spec)
{
  FnlUtraceTimers *timers = decoding->scopes->reader->timers;
  FnlTimerId timer = decoding->scopes->is_alone
                         ? fnl_utrace_timers_ensure (timers, spec, decoding->record->place.offset)
                         : fnl_utrace_timers_find (timers, spec);

  *decoding->next++ = (FnlScopeEvent){ time, timer };
  decoding->depth++;

  return timer != FNL_ID_NONE ? DECODED : POSTPONED;
}

static BatchOutcome
add_begin_with_args (Decoding *decoding, FnlTime time, guint64 metadata)
{
  FnlUtrace *reader = decoding->scopes->reader;
  FnlUtraceBatch *batch = &decoding->scopes->batch;
  guint64 spec;

  if (!fnl_utrace_timers_has_metadata (reader->timers, metadata)
      && fnl_utrace_may_wait (reader, decoding->record->place))
    return POSTPONED;

  spec = fnl_utrace_timers_add_args (reader->timers, metadata, batch->arg_bytes);
  g_array_append_vals (
      batch->args, &(FnlUtraceBatchArgs){ decoding->next - batch->events, batch->arg_bytes->len },
      1);

  return add_begin (decoding, time, spec);
}

static BatchOutcome
switch_coroutine (Decoding *decoding, guint op, FnlTime time, FnlUtraceBytes *bytes)
{
  BatchOutcome outcome = DECODED;
  guint64 id, depth;

  if ((op == OP_RESUME && !fnl_utrace_take_varint (bytes, &id))
      || !fnl_utrace_take_varint (bytes, &depth))
    return MALFORMED;

  if (depth > MAX_COROUTINE_DEPTH)
    return TOO_DEEP;

  reserve (decoding, 1 + depth + fnl_utrace_bytes_left (*bytes));

  for (guint64 i = 0; i <= depth && outcome == DECODED; i++)
    if (op == OP_SUSPEND)
      add_end (decoding, time);
    else
      outcome =
          add_begin (decoding, time, i == 0 ? FNL_UTRACE_SPEC_COROUTINE : FNL_UTRACE_SPEC_RESUMED);

  return outcome;
}

/* Decodes the timestamp @value of a batched begin or end. It is an absolute cycle or, if it is less
 * than the previous cycle @last, a delta from @last. */
static inline guint64
resolve_cycle (guint64 value, guint64 last, const FnlUtraceClock *clock)
{
  guint64 cycle = value < last ? value + last : value;

  /* A recorder that connected late has missed the absolute cycle that the first deltas count from,
   * so count them from the start of the trace instead. */
  return G_LIKELY (cycle >= clock->start_cycle) ? cycle : cycle + clock->start_cycle;
}

/* The fast path, for nearly all of a batch: ends, and begins that have a known timer and no
 * arguments. It keeps its state in registers, and stops at any other record. */
G_ALWAYS_INLINE static inline void
decode_plain_records (Decoding *decoding, FnlUtraceBytes *input, FnlUtraceRole role)
{
  const FnlUtrace *reader = decoding->scopes->reader;
  const FnlUtraceClock clock = reader->clock;
  const guint op_bits = role == FNL_UTRACE_ROLE_BATCH_1 ? 1 : 2;
  const guint id_shift = role == FNL_UTRACE_ROLE_BATCH_3;
  guint n_timers;
  const FnlTimerId *timers = fnl_utrace_timers_get_table (reader->timers, &n_timers);
  Decoding state = *decoding;
  FnlUtraceBytes bytes = *input;
  guint64 head, id;

  for (FnlUtraceBytes rest = bytes; fnl_utrace_take_varint (&rest, &head); bytes = rest)
    {
      guint64 op = head & ((1u << op_bits) - 1),
              cycle = resolve_cycle (head >> op_bits, state.cycle, &clock);
      FnlTime time = fnl_utrace_clock_convert (&clock, cycle);

      if (time == FNL_TIME_NONE || op > OP_BEGIN)
        break;

      if (op == OP_END)
        add_end (&state, time);
      else if (fnl_utrace_take_varint (&rest, &id) && !(id & id_shift) && id >> id_shift < n_timers
               && timers[id >> id_shift] != FNL_ID_NONE)
        {
          *state.next++ = (FnlScopeEvent){ time, timers[id >> id_shift] };
          state.depth++;
        }
      else
        break;

      state.cycle = cycle;
    }

  *decoding = state;
  *input = bytes;
}

/* Decodes one record that decode_plain_records() has stopped at. */
static BatchOutcome
decode_rare_record (Decoding *decoding, FnlUtraceBytes *bytes)
{
  const FnlUtraceClock *clock = &decoding->scopes->reader->clock;
  FnlUtraceRole role = decoding->record->type->role;
  guint op_bits = role == FNL_UTRACE_ROLE_BATCH_1 ? 1 : 2, op;
  guint64 head, cycle, id;
  FnlTime time;

  if (!fnl_utrace_take_varint (bytes, &head))
    return MALFORMED;

  cycle = resolve_cycle (head >> op_bits, decoding->cycle, clock);
  if ((time = fnl_utrace_clock_convert (clock, cycle)) == FNL_TIME_NONE)
    return MALFORMED;

  decoding->cycle = cycle;
  op = head & ((1u << op_bits) - 1);
  if (op != OP_BEGIN)
    return switch_coroutine (decoding, op, time, bytes);

  if (!fnl_utrace_take_varint (bytes, &id) || id >> 1 > G_MAXUINT32)
    return MALFORMED;

  if (role != FNL_UTRACE_ROLE_BATCH_3)
    return add_begin (decoding, time, id);

  return id & 1 ? add_begin_with_args (decoding, time, id >> 1)
                : add_begin (decoding, time, id >> 1);
}

static gboolean
write_batch (FnlUtraceScopes *self, const FnlUtraceRecord *record, const FnlUtraceEvent *event)
{
  Decoding decoding = { self, record, self->batch.events, self->last_cycle, self->batch.depth };
  FnlUtraceBytes bytes = fnl_utrace_event_get_bytes (event, "Data");
  BatchOutcome outcome = fnl_utrace_bytes_left (bytes) <= MAX_BATCH_SIZE ? DECODED : TOO_LARGE;

  g_array_set_size (self->batch.args, 0);
  g_byte_array_set_size (self->batch.arg_bytes, 0);
  reserve (&decoding, 1 + MIN (fnl_utrace_bytes_left (bytes), MAX_BATCH_SIZE));

  while (outcome == DECODED && bytes.at < bytes.end)
    {
      /* Passing the batch version as a constant lets the compiler specialise the inlined loop for
       * the newest version, which frees registers. */
      if (record->type->role == FNL_UTRACE_ROLE_BATCH_3)
        decode_plain_records (&decoding, &bytes, FNL_UTRACE_ROLE_BATCH_3);
      else
        decode_plain_records (&decoding, &bytes, record->type->role);
      if (bytes.at < bytes.end)
        outcome = decode_rare_record (&decoding, &bytes);
    }

  if (outcome == POSTPONED)
    return FALSE;

  if (outcome != DECODED)
    fnl_utrace_report (self->reader, problems[outcome], event->offset);
  if (decoding.n_stray_ends > 0)
    fnl_utrace_report_several (self->reader, FNL_UTRACE_STRAY_END, event->offset,
                               decoding.n_stray_ends);

  self->last_cycle = decoding.cycle;
  self->batch.depth = decoding.depth;
  self->batch.n_events = decoding.next - self->batch.events;
  if (self->batch.n_events > 0)
    self->latest = MAX (self->latest, decoding.next[-1].time);

  fnl_utrace_merger_add_batch (self->merger, &self->batch);

  return TRUE;
}

/* Records other than batches */

static void
write_mark (FnlUtraceScopes *self, const FnlUtraceRecord *record, const FnlUtraceEvent *event)
{
  const FnlUtraceClock *clock = &self->reader->clock;
  FnlTime time = fnl_utrace_clock_convert (
      clock, record->cycle + (record->counts_from_start ? clock->start_cycle : 0));
  GByteArray *args = g_byte_array_set_size (self->batch.arg_bytes, 0);

  if (time == FNL_TIME_NONE)
    {
      fnl_utrace_report (self->reader, FNL_UTRACE_BAD_TIME, event->offset);
      time = MAX (self->latest, 0);
    }

  if (record->kind == FNL_UTRACE_RECORD_EVENT)
    fnl_utrace_event_add_args (event, args);

  self->latest = MAX (self->latest, time);
  fnl_utrace_merger_add_mark (self->merger, time,
                              record->kind == FNL_UTRACE_RECORD_EVENT ? record->type->timer
                                                                      : FNL_ID_NONE,
                              fnl_args_view (args));
}

static void
end_all (FnlUtraceScopes *self, FnlTime time)
{
  self->latest = MAX (self->latest, time);
  self->batch.depth = 0;
  fnl_utrace_merger_end_all (self->merger, self->latest);
}

/* Writes @record to the thread's track. Returns FALSE if it must be retried later, because a timer
 * or the arguments of a scope are missing. */
static gboolean
write_record (FnlUtraceScopes *self, const FnlUtraceRecord *record)
{
  FnlUtraceEvent event = fnl_utrace_record_get_event (record, self->stream);

  self->stream->has_ended =
      record->kind == FNL_UTRACE_RECORD_EVENT && record->type->role == FNL_UTRACE_ROLE_END_THREAD;

  /* After a gap in the data, ends cannot be matched with the open scopes, so close them all. */
  if (record->kind == FNL_UTRACE_RECORD_LOSS)
    end_all (self, FNL_TIME_NONE);
  else if (record->kind == FNL_UTRACE_RECORD_LEAVE
           || record->type->role == FNL_UTRACE_ROLE_MARKED_SCOPE)
    write_mark (self, record, &event);
  else if (record->type->role == FNL_UTRACE_ROLE_END_THREAD)
    end_all (self, fnl_utrace_event_has (&event, "Cycle")
                       ? fnl_utrace_get_time (self->reader, &event, "Cycle")
                       : FNL_TIME_NONE);
  else
    return write_batch (self, record, &event);

  return TRUE;
}

void
fnl_utrace_scopes_run (FnlUtraceScopes *self, gboolean is_alone)
{
  FnlUtraceQueue *records = &self->stream->scope_records;
  const FnlUtraceRecord *record;

  self->is_alone = is_alone;

  while ((record = fnl_utrace_queue_peek (records)) != NULL && write_record (self, record))
    fnl_utrace_queue_pop (records);

  /* Unbatched scopes wait for the thread's next batch. Write them now if no batch can come. */
  if (is_alone && (self->reader->is_finishing || !self->reader->expects_batches))
    fnl_utrace_merger_release (self->merger);
}
