/* Reads ahead through the begins and ends of a thread that the sender has yet to drain. */

#pragma once

#include "api/fnl-trace-thread.h"

/* Bounds the sender's work for one look ahead. */
#define FNL_TRACE_CURSOR_MAX_ENTRIES 65536

typedef enum
{
  FNL_TRACE_STEP_BEGIN,
  FNL_TRACE_STEP_END,
  FNL_TRACE_STEP_CAUGHT_UP, /* the thread has recorded nothing more so far */
  FNL_TRACE_STEP_TOO_FAR,   /* FNL_TRACE_CURSOR_MAX_ENTRIES have been read */
  FNL_TRACE_STEP_GAP,       /* events were lost here */
} FnlTraceStep;

typedef struct
{
  FnlTraceChunk *chunk;
  const FnlTraceChunk *last;
  uint64_t *next;
  uint32_t n_entries; /* how many have been read */

  /* The begin or end that was read last. */
  uint64_t stamp; /* the first word of its entry */
  uint32_t tag;
  uint32_t site;
  const char *name;  /* of a begin that has no site; or NULL */
  uint32_t function; /* of a begin; see fnl-trace-origin.h */
  uint64_t *origin;  /* of an end; NULL if it has none, as a macro's end does */
} FnlTraceCursor;

/* The first entry to be read is the one at @word in @chunk. */
void fnl_trace_cursor_init (FnlTraceCursor *self,
                            const FnlTraceThread *thread,
                            FnlTraceChunk *chunk,
                            uint64_t *word);

/* Moves on to the next begin or end, skipping all other entries. */
FnlTraceStep fnl_trace_cursor_next (FnlTraceCursor *self);
