#include "fnl-trace-drain.h"

#include "fnl-trace-thread.h"

/* Bounds the memory that begins without ends can take. */
#define MAX_DEPTH 4096

typedef struct
{
  FnlTraceClock clock;
  FnlTraceThread *thread;
  FnlWireRecords events;
} Drain;

static inline int64_t
convert_ticks (Drain *self, uint64_t word)
{
  int64_t time = fnl_trace_clock_convert (&self->clock, word >> FNL_TRACE_ENTRY_BITS);

  /* The conversion shifts by a few nanoseconds with each update, which must not reorder events. */
  if (time < self->thread->last_time)
    time = self->thread->last_time;
  return self->thread->last_time = time;
}

static inline bool
has_room_to_begin (FnlTraceThread *thread)
{
  if (FNL_TRACE_LIKELY (thread->scopes.depth < MAX_DEPTH))
    return true;

  if (thread->n_too_deep++ == 0)
    fnl_trace_problem ("scopes-too-deep",
                       "Scopes more than 4096 deep were left out. Does a begin lack its end?");
  return false;
}

static inline void
end_scope (FnlTraceThread *thread, int64_t time)
{
  if (FNL_TRACE_LIKELY (thread->n_too_deep == 0))
    fnl_wire_scopes_end (&thread->scopes, time);
  else
    thread->n_too_deep--;
}

static void
close_open_scopes (FnlTraceThread *thread, int64_t time)
{
  thread->n_too_deep = 0;
  while (thread->scopes.depth > 0)
    fnl_wire_scopes_end (&thread->scopes, time);
}

/* Begins and ends were lost, so the nesting starts over. Ends that find nothing open are ignored.
 */
static void
write_gap (Drain *self, int64_t start, int64_t end, uint64_t n_events)
{
  close_open_scopes (self->thread, start);
  fnl_wire_records_add (
      &self->events, start,
      FNL_WIRE_RECORD (FNL_WIRE_GAP, FNL_WIRE_NUMBERS (fnl_wire_length (start, end), n_events)));
}

static int64_t
get_entry_time (Drain *self, uint64_t word)
{
  if ((word & FNL_TRACE_ENTRY_MASK) == FNL_TRACE_ENTRY_RECORD_AT)
    return (int64_t) word >> FNL_TRACE_ENTRY_BITS;
  return convert_ticks (self, word);
}

/* Returns the number of words in the entry. */
static uint32_t
drain_record (Drain *self, const uint64_t *words)
{
  FnlTraceThread *thread = self->thread;
  const char *strings[FNL_TRACE_MAX_STRINGS] = { "" };
  int64_t time = get_entry_time (self, words[0]);
  FnlTracePacked packed;
  FnlWireRecord record;
  const char *text;

  memcpy (&packed, &words[1], sizeof packed);
  record = (FnlWireRecord){ packed.type, packed.n_numbers, packed.n_strings, &words[2], strings };
  text = (const char *) &words[2 + packed.n_numbers];
  for (uint32_t i = 0; i < packed.n_strings; i++, text += strlen (text) + 1)
    strings[i] = text;

  switch (packed.type)
    {
    case FNL_TRACE_RECORD_BEGIN:
      if (has_room_to_begin (thread))
        fnl_wire_scopes_begin (&thread->scopes, time, (uint32_t) words[2]);
      break;
    case FNL_TRACE_RECORD_BEGIN_NAMED:
      if (has_room_to_begin (thread))
        fnl_wire_scopes_begin_named (&thread->scopes, time, strings[0], (uint32_t) words[2]);
      break;
    case FNL_TRACE_RECORD_END:
      end_scope (thread, time);
      break;
    case FNL_WIRE_ARG_INT:
    case FNL_WIRE_ARG_DOUBLE:
    case FNL_WIRE_ARG_STRING:
      if (thread->n_too_deep == 0)
        fnl_wire_scopes_add_record (&thread->scopes, &record);
      break;
    default:
      fnl_wire_records_add (&self->events, time, &record);
    }
  return packed.n_words;
}

static void
drain_chunk (Drain *self, const FnlTraceChunk *chunk)
{
  FnlTraceThread *thread = self->thread;
  const uint64_t *word = chunk->words + thread->n_read;
  const uint64_t *end = chunk->words + __atomic_load_n (&chunk->used, __ATOMIC_ACQUIRE);

  if (word == chunk->words && word < end && chunk->lost_before > 0)
    write_gap (self, chunk->lost_since, get_entry_time (self, *word), chunk->lost_before);

  while (word < end)
    switch (*word & FNL_TRACE_ENTRY_MASK)
      {
      case FNL_TRACE_ENTRY_END:
        end_scope (thread, convert_ticks (self, *word++));
        break;
      case FNL_TRACE_ENTRY_BEGIN:
        if (has_room_to_begin (thread))
          fnl_wire_scopes_begin (&thread->scopes, convert_ticks (self, word[0]),
                                 (uint32_t) word[1]);
        word += 2;
        break;
      default:
        word += drain_record (self, word);
      }
  thread->n_read = (uint32_t) (end - chunk->words);
}

/* Stops at the chunk that was the last at the start, so that a busy thread cannot starve others. */
static void
drain_chunks (Drain *self)
{
  FnlTraceThread *thread = self->thread;
  FnlTraceChunk *last = __atomic_load_n (&thread->last, __ATOMIC_ACQUIRE);

  if (last == NULL)
    return;
  if (thread->reading == NULL)
    thread->reading = __atomic_load_n (&thread->first, __ATOMIC_ACQUIRE);

  for (drain_chunk (self, thread->reading); thread->reading != last;
       drain_chunk (self, thread->reading))
    {
      FnlTraceChunk *done = thread->reading;

      thread->reading = __atomic_load_n (&done->next, __ATOMIC_ACQUIRE);
      thread->n_read = 0;
      fnl_trace_pool_give_back (done);
    }
}

/* A thread that fell silent after a loss has no next chunk to tell of it. */
static void
drain_losses (Drain *self)
{
  FnlTraceThread *thread = self->thread;
  uint64_t lost = __atomic_load_n (&thread->lost, __ATOMIC_ACQUIRE);
  int64_t since = __atomic_load_n (&thread->lost_since, __ATOMIC_RELAXED);

  if (lost > 0 && __atomic_load_n (&thread->last, __ATOMIC_ACQUIRE) == thread->reading
      && __atomic_compare_exchange_n (&thread->lost, &lost, 0, false, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED))
    {
      if (thread->reading != NULL)
        drain_chunk (self, thread->reading);
      write_gap (self, since, fnl_trace_now (), lost);
    }
}

void
fnl_trace_drain (FnlWireOutput *output, const FnlTraceClock *clock, bool close_scopes)
{
  FnlTraceThread *next;

  for (FnlTraceThread *thread = fnl_trace_threads_get_first (); thread; thread = next)
    {
      Drain self = { .clock = *clock, .thread = thread };
      bool exited = __atomic_load_n (&thread->exited, __ATOMIC_ACQUIRE);

      if (thread->scopes.records.output == NULL)
        fnl_wire_scopes_init (&thread->scopes, output, thread->id);
      fnl_wire_records_init (&self.events, output, FNL_WIRE_BLOCK_EVENTS, thread->id);

      drain_chunks (&self);
      drain_losses (&self);
      if (close_scopes || exited)
        close_open_scopes (thread, clock->now.time);
      fnl_wire_scopes_flush (&thread->scopes);
      fnl_wire_records_flush (&self.events);

      next = thread->next;
      if (exited && thread->reading != NULL)
        fnl_trace_pool_give_back (thread->reading);
      if (exited)
        fnl_trace_threads_remove (thread);
    }
}
