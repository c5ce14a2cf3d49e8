#include "fnl-trace-cursor.h"

void
fnl_trace_cursor_init (FnlTraceCursor *self,
                       const FnlTraceThread *thread,
                       FnlTraceChunk *chunk,
                       uint64_t *word)
{
  *self = (FnlTraceCursor){ chunk, __atomic_load_n (&thread->last, __ATOMIC_ACQUIRE) };
  self->next = word;
}

/* Returns false for a record that is neither a begin nor an end. */
static bool
read_record (FnlTraceCursor *self, uint64_t *words, FnlTraceStep *step)
{
  uint64_t *numbers = &words[2];
  FnlTracePacked packed;

  memcpy (&packed, &words[1], sizeof packed);
  self->next += packed.n_words;

  if (packed.type == FNL_TRACE_RECORD_END)
    {
      self->tag = packed.n_numbers > 0 ? (uint32_t) numbers[0] : 0;
      self->origin = packed.n_numbers > 1 && self->tag == 0 ? &numbers[1] : NULL;
      *step = FNL_TRACE_STEP_END;
      return true;
    }
  if (packed.type != FNL_TRACE_RECORD_BEGIN && packed.type != FNL_TRACE_RECORD_BEGIN_NAMED)
    return false;

  self->site = packed.type == FNL_TRACE_RECORD_BEGIN ? (uint32_t) numbers[0] : 0;
  self->name =
      packed.type == FNL_TRACE_RECORD_BEGIN ? NULL : (const char *) &numbers[packed.n_numbers];
  self->tag = packed.n_numbers > 1 ? (uint32_t) numbers[1] : 0;
  self->function = packed.n_numbers > 2 ? (uint32_t) numbers[2] : 0;
  *step = FNL_TRACE_STEP_BEGIN;
  return true;
}

/* Returns false for an entry that is neither a begin nor an end. */
static bool
read_entry (FnlTraceCursor *self, FnlTraceStep *step)
{
  uint64_t *words = self->next;

  self->stamp = words[0];
  self->tag = fnl_trace_entry_get_tag (words[0]);
  switch (words[0] & FNL_TRACE_ENTRY_MASK)
    {
    case FNL_TRACE_ENTRY_END:
      self->origin = self->tag == 0 ? &words[1] : NULL;
      self->next += self->tag == 0 ? 2 : 1;
      *step = FNL_TRACE_STEP_END;
      return true;
    case FNL_TRACE_ENTRY_BEGIN:
      self->site = (uint32_t) words[1];
      self->function = (uint32_t) (words[1] >> 32);
      self->name = NULL;
      self->next += 2;
      *step = FNL_TRACE_STEP_BEGIN;
      return true;
    default:
      return read_record (self, words, step);
    }
}

FnlTraceStep
fnl_trace_cursor_next (FnlTraceCursor *self)
{
  FnlTraceStep step;

  do
    {
      while (self->next
             == self->chunk->words + __atomic_load_n (&self->chunk->used, __ATOMIC_ACQUIRE))
        {
          if (self->chunk == self->last)
            return FNL_TRACE_STEP_CAUGHT_UP;

          self->chunk = __atomic_load_n (&self->chunk->next, __ATOMIC_ACQUIRE);
          self->next = self->chunk->words;
          if (self->chunk->lost_before > 0)
            return FNL_TRACE_STEP_GAP;
        }

      if (self->n_entries++ == FNL_TRACE_CURSOR_MAX_ENTRIES)
        return FNL_TRACE_STEP_TOO_FAR;
    }
  while (!read_entry (self, &step));

  return step;
}
