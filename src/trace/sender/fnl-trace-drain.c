#include "fnl-trace-drain.h"

#include "api/fnl-trace-definitions.h"
#include "fnl-trace-lookahead.h"
#include "fnl-trace-nesting.h"
#include "fnl-trace-surplus.h"

/* The tag of the "Parked" wait of a suspended fiber. No scope macro has a tag this large. */
#define PARKED_TAG (FNL_TRACE_TAG_MASK + 1)

typedef struct
{
  FnlTraceClock clock;
  FnlWireOutput *output;
  FnlTraceDrainMode mode;
  FnlTraceThread *thread;
  /* The last result of find_measured_thread(), where its next search starts; or NULL. */
  FnlTraceThread *measured;
  FnlWireRecords events;
  FnlTraceFound found;
  int64_t watermark;
  bool has_sites;
  bool has_seen_others; /* drain_other_threads() has run in this drain, or is running */
} Drain;

static void drain_thread (Drain *self, FnlTraceThread *thread);

static inline int64_t
convert_ticks (Drain *self, uint64_t word)
{
  int64_t time = fnl_trace_clock_convert (&self->clock, word);

  /* Keep the thread's times monotonic. Each recalibration shifts the conversion by a few
   * nanoseconds, which could reorder events. */
  if (time < self->thread->last_time)
    time = self->thread->last_time;
  return self->thread->last_time = time;
}

static inline FnlWireOpenScope *
get_innermost (FnlTraceThread *thread)
{
  return thread->scopes.depth > 0 ? &thread->scopes.open[thread->scopes.depth - 1] : NULL;
}

static inline bool
is_in_hand_begun_scope (FnlTraceThread *thread)
{
  return thread->scopes.depth > 0 && get_innermost (thread)->tag == 0 && thread->n_too_deep == 0;
}

/* Drains the other threads early, as one of them may have ended a scope that this one began. */
static void
drain_other_threads (Drain *self)
{
  Drain others = { .clock = self->clock,
                   .output = self->output,
                   .mode = self->mode,
                   .watermark = self->watermark,
                   .has_seen_others = true };

  if (self->has_seen_others)
    return;

  for (FnlTraceThread *thread = fnl_trace_threads_get_first (); thread; thread = thread->next)
    if (thread != self->thread)
      drain_thread (&others, thread);

  self->found |= others.found;
  self->watermark = others.watermark;
  self->has_sites |= others.has_sites;
  self->has_seen_others = true;
}

/* Call this before a begin. A scope that begins while it is the innermost open one is normally
 * recursing. But if another thread has had an end without a begin, that end was meant for the open
 * scope, so this closes the scope. */
static void
close_if_begun_again (Drain *self, int64_t time, uint32_t site, const char *name)
{
  for (const FnlWireOpenScope *scope; (scope = get_innermost (self->thread));)
    {
      if (!fnl_trace_scope_is (scope, site, name))
        break;

      drain_other_threads (self);
      if (!fnl_trace_nesting_close_handed_over (self->thread, 0, time))
        break;
    }
}

/* Opens a scope. @number is its flags if it has a @name, and its site id if @name is NULL. */
static inline __attribute__ ((always_inline)) void
begin_scope (Drain *self,
             int64_t time,
             uint32_t tag,
             uint32_t number,
             const char *name,
             uint32_t function)
{
  FnlTraceThread *thread = self->thread;
  FnlWireScopes *scopes = &thread->scopes;
  size_t depth;

  if (!FNL_TRACE_LIKELY (scopes->depth < FNL_TRACE_MAX_DEPTH))
    {
      if (thread->n_too_deep++ == 0)
        fnl_trace_definitions_add_loss (
            "scopes-too-deep",
            "Scopes more than 4096 deep were left out. Does a begin lack its end?", 1);
      return;
    }

  if (tag == 0)
    close_if_begun_again (self, time, number, name);

  depth = scopes->depth;
  if (name != NULL)
    {
      fnl_wire_scopes_begin_named (scopes, time, name, number & ~FNL_TRACE_SCOPE_OF_LAYER);
      if (!(number & FNL_TRACE_SCOPE_OF_LAYER))
        self->found |= FNL_TRACE_FOUND_GAME;
    }
  else
    {
      fnl_wire_scopes_begin (scopes, time, number);
      self->has_sites = true;
    }

  if (!FNL_TRACE_LIKELY (scopes->depth > depth))
    return;

  scopes->open[depth].tag = tag;
  if (tag == 0)
    fnl_trace_surplus_note_begin (thread, function);
}

/* Marks a stretch of the thread's time in which its spans are missing or cannot be trusted. */
static void
add_gap (Drain *self, int64_t start, int64_t end, uint64_t n_events)
{
  fnl_wire_records_add (
      &self->events, start,
      FNL_WIRE_RECORD (FNL_WIRE_GAP,
                       FNL_WIRE_FIELDS_UP_TO (gap, n_events, .length = fnl_wire_length (start, end),
                                              .n_events = n_events)));
}

/* Handles an end that does not belong to the innermost open scope, as their different tags show. */
static void
end_other_scope (Drain *self, int64_t time, uint32_t tag, uint64_t origin)
{
  int64_t since;

  if (tag != 0)
    drain_other_threads (self);
  if (fnl_trace_nesting_mend (self->thread, time, tag) || tag != 0)
    return;

  if ((since = fnl_trace_surplus_note_late (self->thread, origin, time)) < time)
    add_gap (self, since, time, 0);
}

/* Closes a scope. @origin has the call site and flags of an fnl_trace_end(), and is 0 for the end
 * of a scope macro. */
static inline __attribute__ ((always_inline)) void
end_scope (Drain *self, int64_t time, uint32_t tag, uint64_t origin)
{
  FnlTraceThread *thread = self->thread;
  const FnlWireOpenScope *scope = get_innermost (thread);

  if (origin & FNL_TRACE_ORIGIN_EXTRA)
    return;

  if (!FNL_TRACE_LIKELY (thread->n_too_deep == 0))
    thread->n_too_deep--;
  else if (FNL_TRACE_LIKELY (scope != NULL && scope->tag == tag))
    {
      if (origin & FNL_TRACE_ORIGIN_UNCERTAIN)
        fnl_wire_scopes_add_record (&thread->scopes,
                                    FNL_WIRE_RECORD (FNL_WIRE_ARG_INT,
                                                     FNL_WIRE_NUMBERS (fnl_wire_from_signed (1)),
                                                     FNL_WIRE_STRINGS ("fenceline.end_unknown")));
      fnl_wire_scopes_end (&thread->scopes, time);
    }
  else
    end_other_scope (self, time, tag, origin);
}

/* Handles a fiber being suspended, resumed or freed. A suspended fiber shows a "Parked" wait only
 * if it has open scopes; otherwise it is just idle. */
static void
change_fiber (Drain *self, int64_t time, uint32_t type)
{
  FnlTraceThread *fiber = self->thread;
  const FnlWireOpenScope *scope = get_innermost (fiber);

  if (type == FNL_TRACE_RECORD_FIBER_END)
    {
      fiber->n_too_deep = 0;
      while (fiber->scopes.depth > 0)
        fnl_wire_scopes_end (&fiber->scopes, time);
    }
  else if (scope != NULL && scope->tag == PARKED_TAG)
    fnl_wire_scopes_end (&fiber->scopes, time);
  else if (scope != NULL && type == FNL_TRACE_RECORD_PARK
           && fiber->scopes.depth < FNL_TRACE_MAX_DEPTH)
    begin_scope (self, time, PARKED_TAG, FNL_TRACE_SCOPE_WAIT, "Parked", 0);
}

static FnlTraceFound
classify (FnlWireRecordType type)
{
  if (type == FNL_WIRE_FRAME)
    return FNL_TRACE_FOUND_GAME;
  if (type == FNL_WIRE_COUNTER_VALUE
      || (type >= FNL_WIRE_GPU_SETTLED && type <= FNL_WIRE_MEMORY_END))
    return FNL_TRACE_FOUND_READINGS;
  return FNL_TRACE_FOUND_EVENTS;
}

/* Returns the number @index of @record, or 0 if the record is too short, as when an older copy of
 * the library wrote it. */
static uint64_t
get_number (const FnlWireRecord *record, uint32_t index)
{
  return index < record->n_numbers ? record->numbers[index] : 0;
}

/* Reports lost events. They may include begins and ends, so all open scopes are closed, and ends
 * that then find nothing open are ignored. */
static void
write_gap (Drain *self, int64_t start, int64_t end, uint64_t n_events)
{
  fnl_trace_nesting_close_all (self->thread, start, n_events);
  add_gap (self, start, end, n_events);
}

static int64_t
get_entry_time (Drain *self, uint64_t word)
{
  if ((word & FNL_TRACE_ENTRY_MASK) == FNL_TRACE_ENTRY_RECORD_AT)
    return (int64_t) word >> FNL_TRACE_ENTRY_BITS;
  return convert_ticks (self, word);
}

/* Returns the thread with @id, or NULL. A frame's CPU times are recorded in the order of the list
 * of threads, so the search starts at the thread that was found last. */
static FnlTraceThread *
find_measured_thread (Drain *self, uint32_t id)
{
  FnlTraceThread *const starts[] = { self->measured, fnl_trace_threads_get_first () };

  for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
    for (FnlTraceThread *thread = starts[i]; thread; thread = thread->next)
      if (thread->id == id)
        return self->measured = thread;
  return NULL;
}

/* Writes how long a thread ran in a frame, and how long it waited for a core. */
static void
write_cpu_time (Drain *self, uint32_t id, int64_t start, int64_t end, int64_t cpu_time)
{
  FnlTraceThread *thread = find_measured_thread (self, id);
  int64_t delay =
      thread ? fnl_trace_run_delay_take (&thread->run_delay, id, start, end, cpu_time) : -1;

  fnl_wire_records_add (
      &self->events, start,
      FNL_WIRE_RECORD (FNL_WIRE_CPU_TIME, FNL_WIRE_FIELDS (cpu_time, .thread = id,
                                                           .nanoseconds = (uint64_t) cpu_time)));
  if (delay >= 0)
    fnl_wire_records_add (
        &self->events, start,
        FNL_WIRE_RECORD (FNL_WIRE_RUN_DELAY, FNL_WIRE_FIELDS (run_delay, .thread = id,
                                                              .nanoseconds = (uint64_t) delay)));
  self->found |= FNL_TRACE_FOUND_EVENTS;
}

/* Drains an entry that holds a record, and returns how many words it takes up. */
static uint32_t
drain_record (Drain *self, const uint64_t *words)
{
  FnlTraceThread *thread = self->thread;
  const char *strings[FNL_WIRE_MAX_STRINGS] = { "" };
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
    case FNL_TRACE_RECORD_BEGIN_NAMED:
      begin_scope (self, time, (uint32_t) get_number (&record, 1), (uint32_t) words[2],
                   packed.type == FNL_TRACE_RECORD_BEGIN ? NULL : strings[0],
                   (uint32_t) get_number (&record, 2));
      break;
    case FNL_TRACE_RECORD_END:
      end_scope (self, time, (uint32_t) get_number (&record, 0), get_number (&record, 1));
      break;
    case FNL_TRACE_RECORD_PARK:
    case FNL_TRACE_RECORD_RESUME:
    case FNL_TRACE_RECORD_FIBER_END:
      change_fiber (self, time, packed.type);
      break;
    case FNL_TRACE_RECORD_CPU_TIME:
      write_cpu_time (self, (uint32_t) words[2], time, (int64_t) words[4], (int64_t) words[3]);
      break;
    case FNL_WIRE_ARG_INT:
    case FNL_WIRE_ARG_DOUBLE:
    case FNL_WIRE_ARG_STRING:
      if (thread->n_too_deep == 0)
        fnl_wire_scopes_add_record (&thread->scopes, &record);
      break;
    default:
      fnl_wire_records_add (&self->events, time, &record);
      self->found |= classify (packed.type);
    }
  return packed.n_words;
}

/* Whether the thread will record nothing more. */
static bool
is_final (const Drain *self)
{
  return self->mode == FNL_TRACE_DRAIN_LAST
         || __atomic_load_n (&self->thread->exited, __ATOMIC_ACQUIRE);
}

/* Lowers the watermark, the time before which all events have been sent, for an entry at @time that
 * is left for a later drain. */
static void
hold_back (Drain *self, int64_t time)
{
  if (time < self->watermark)
    self->watermark = time;
}

/* Handles a scope that began on this thread and ended on another. If another thread has just had an
 * end without a begin, and this thread turns out to lack an end, this closes its innermost scope.
 * Returns false if the entry at @word must wait until that is known. */
static bool
close_if_handed_over (Drain *self, FnlTraceChunk *chunk, uint64_t *word)
{
  FnlTraceThread *thread = self->thread;
  int64_t time = fnl_trace_entry_get_time (*word, &self->clock);
  int64_t stray_time;

  drain_other_threads (self);
  while (is_in_hand_begun_scope (thread)
         && (stray_time = fnl_trace_nesting_find_stray (thread, time)) != 0)
    {
      bool has_stopped = is_final (self);
      FnlTraceBalance balance;
      FnlTraceCursor cursor;

      fnl_trace_cursor_init (&cursor, thread, chunk, word);
      balance = fnl_trace_look_ahead (thread, &cursor, has_stopped);
      if (balance == FNL_TRACE_BALANCE_UNKNOWN && self->mode == FNL_TRACE_DRAIN_PATIENTLY
          && self->clock.now.time - stray_time < FNL_TRACE_PATIENCE_NS)
        {
          hold_back (self, time);
          return false;
        }
      if (balance != FNL_TRACE_BALANCE_SHORT)
        break;

      fnl_trace_nesting_close_handed_over (thread, stray_time, time);
    }
  return true;
}

static bool
is_end (const uint64_t *word)
{
  FnlTracePacked packed;

  if ((*word & FNL_TRACE_ENTRY_MASK) <= FNL_TRACE_ENTRY_BEGIN)
    return (*word & FNL_TRACE_ENTRY_MASK) == FNL_TRACE_ENTRY_END;

  memcpy (&packed, &word[1], sizeof packed);
  return packed.type == FNL_TRACE_RECORD_END;
}

/* If the entry at @word is an fnl_trace_end() that may be one too many, reads ahead to find out.
 * Returns false if the entry must wait for later ones. */
static bool
judge_if_end (Drain *self, FnlTraceChunk *chunk, uint64_t *word)
{
  FnlTraceThread *thread = self->thread;
  FnlTraceCursor cursor;
  bool may_wait;

  if (!is_end (word) || !is_in_hand_begun_scope (thread))
    return true;

  may_wait = self->mode == FNL_TRACE_DRAIN_PATIENTLY && !is_final (self);
  fnl_trace_cursor_init (&cursor, thread, chunk, word);
  fnl_trace_cursor_next (&cursor);
  if (cursor.origin == NULL || fnl_trace_surplus_is_settled (thread, *cursor.origin)
      || fnl_trace_surplus_judge (thread, &cursor, &self->clock, may_wait))
    return true;

  hold_back (self, fnl_trace_entry_get_time (*word, &self->clock));
  return false;
}

/* Drains @chunk from where the last pass stopped. Returns false if it left entries for a later
 * pass. */
static bool
drain_chunk (Drain *self, FnlTraceChunk *chunk)
{
  FnlTraceThread *thread = self->thread;
  uint64_t *word = chunk->words + thread->n_read;
  const uint64_t *end = chunk->words + __atomic_load_n (&chunk->used, __ATOMIC_ACQUIRE);

  if (word == chunk->words && word < end && chunk->lost_before > 0)
    write_gap (self, chunk->lost_since, get_entry_time (self, *word), chunk->lost_before);

  while (word < end
         && (!is_in_hand_begun_scope (thread)
             || (close_if_handed_over (self, chunk, word) && judge_if_end (self, chunk, word))))
    switch (*word & FNL_TRACE_ENTRY_MASK)
      {
      case FNL_TRACE_ENTRY_END:
        if (fnl_trace_entry_get_tag (*word) != 0)
          {
            end_scope (self, convert_ticks (self, *word), fnl_trace_entry_get_tag (*word), 0);
            word++;
          }
        else
          {
            end_scope (self, convert_ticks (self, *word), 0, word[1]);
            word += 2;
          }
        break;
      case FNL_TRACE_ENTRY_BEGIN:
        begin_scope (self, convert_ticks (self, *word), fnl_trace_entry_get_tag (*word),
                     (uint32_t) word[1], NULL, (uint32_t) (word[1] >> 32));
        word += 2;
        break;
      default:
        word += drain_record (self, word);
      }
  thread->n_read = (uint32_t) (word - chunk->words);
  return word == end;
}

/* Drains the thread's chunks, and returns false if it left entries for a later pass. Chunks that
 * the thread adds meanwhile are left too, so that a busy thread cannot starve the others. */
static bool
drain_chunks (Drain *self)
{
  FnlTraceThread *thread = self->thread;
  FnlTraceChunk *last = __atomic_load_n (&thread->last, __ATOMIC_ACQUIRE);

  if (last == NULL)
    return true;
  if (thread->reading == NULL)
    thread->reading = __atomic_load_n (&thread->first, __ATOMIC_ACQUIRE);

  while (drain_chunk (self, thread->reading))
    {
      FnlTraceChunk *done = thread->reading;

      if (done == last)
        return true;

      thread->reading = __atomic_load_n (&done->next, __ATOMIC_ACQUIRE);
      thread->n_read = 0;
      fnl_trace_pool_give_back (done);
    }
  return false;
}

/* Reports events that the thread lost while no chunk was free. The count is normally stored in the
 * thread's next chunk; this handles a thread that has not taken one since. */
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
      FnlTraceDrainMode mode = self->mode;

      /* Use a mode that delays no entry, since all entries from before the lost events must be
       * written before the gap is. */
      self->mode = FNL_TRACE_DRAIN_KEEP_SCOPES;
      if (thread->reading != NULL)
        drain_chunk (self, thread->reading);
      self->mode = mode;
      write_gap (self, since, fnl_trace_now (), lost);
    }
}

static void
drain_thread (Drain *self, FnlTraceThread *thread)
{
  self->thread = thread;
  self->measured = NULL;
  if (thread->scopes.records.output == NULL)
    fnl_wire_scopes_init (&thread->scopes, self->output, thread->id);
  fnl_wire_records_init (&self->events, self->output, FNL_WIRE_BLOCK_EVENTS, thread->id);

  if (drain_chunks (self))
    drain_losses (self);
  fnl_wire_scopes_flush (&thread->scopes);
  fnl_wire_records_flush (&self->events);
}

/* Closes the thread's open scopes whose ends were recorded on other threads. Only for a thread that
 * will record no more. */
static void
close_handed_over (Drain *self)
{
  if (self->thread->scopes.depth > 0)
    drain_other_threads (self);
  while (fnl_trace_nesting_close_handed_over (self->thread, 0, self->clock.now.time))
    continue;
}

FnlTraceFound
fnl_trace_drain (FnlWireOutput *output,
                 const FnlTraceClock *clock,
                 FnlTraceDrainMode mode,
                 int64_t *watermark)
{
  Drain self = { .clock = *clock, .output = output, .mode = mode, .watermark = clock->now.time };
  FnlTraceThread *next;

  for (FnlTraceThread *thread = fnl_trace_threads_get_first (); thread; thread = next)
    {
      bool exited = __atomic_load_n (&thread->exited, __ATOMIC_ACQUIRE);

      drain_thread (&self, thread);
      if (exited || mode == FNL_TRACE_DRAIN_LAST)
        close_handed_over (&self);
      if (exited || mode == FNL_TRACE_DRAIN_CLOSE_SCOPES)
        fnl_trace_nesting_close_all (thread, clock->now.time, 0);
      fnl_wire_scopes_flush (&thread->scopes);

      next = thread->next;
      if (exited && thread->reading != NULL)
        fnl_trace_pool_give_back (thread->reading);
      if (exited)
        fnl_trace_threads_remove (thread);
    }

  *watermark = self.watermark;
  fnl_trace_nesting_report ();
  if (self.has_sites && fnl_trace_definitions_has_game_site ())
    self.found |= FNL_TRACE_FOUND_GAME;
  return self.found;
}
