/* Reads ahead through the begins and ends of a thread that the sender has yet to drain. */

#pragma once

#include "api/fnl-trace-thread.h"

/* The most entries that a cursor reads, which bounds the sender's work for one look-ahead. */
#define FNL_TRACE_CURSOR_MAX_ENTRIES 65536

typedef enum
{
  FNL_TRACE_STEP_BEGIN,
  FNL_TRACE_STEP_END,
  FNL_TRACE_STEP_CAUGHT_UP, /* the thread has recorded nothing more so far */
  FNL_TRACE_STEP_TOO_FAR,   /* FNL_TRACE_CURSOR_MAX_ENTRIES have been read */
  FNL_TRACE_STEP_GAP,       /* the thread lost events at this point */
} FnlTraceStep;

typedef struct
{
  FnlTraceChunk *chunk;
  const FnlTraceChunk *last;
  uint64_t *next;
  uint32_t n_entries; /* how many entries have been read */

  /* The members from here on describe the begin or end that was read last. */
  uint64_t stamp; /* the first word of the entry, which holds its time */
  uint32_t tag;
  uint32_t site;
  const char *name;  /* the scope's name, for a begin that has no site; otherwise NULL */
  uint32_t function; /* for a begin: an id of the calling function; see fnl-trace-origin.h */
  uint64_t *origin;  /* for an end: its call site and flags; NULL for the end of a scope macro */
} FnlTraceCursor;

/* Sets up a cursor whose first entry is the one at @word in @chunk. */
void fnl_trace_cursor_init (FnlTraceCursor *self,
                            const FnlTraceThread *thread,
                            FnlTraceChunk *chunk,
                            uint64_t *word);

/* Moves on to the next begin or end, skipping all other entries. */
FnlTraceStep fnl_trace_cursor_next (FnlTraceCursor *self);
