/* Merges the two sources of a thread's scopes by time, and nests them on its track.
 *
 * Most scopes come in batches, which the game sends when they are full. The others are marked
 * scopes: events of the `Cpu` logger between an enter mark and a leave mark, which are sent at
 * once. So a mark is queued until a batch arrives that reaches its time. */

#pragma once

#include "build/fnl-track-writer.h"

/* Locates the arguments of event `index` of a batch. In the batch's `arg_bytes`, they follow the
 * previous event's arguments and stop at offset `end`. */
typedef struct
{
  guint index;
  guint end;
} FnlUtraceBatchArgs;

/* A decoded batch of scope begins and ends. Every end has a begin, here or in an earlier batch. */
typedef struct
{
  FnlScopeEvent *events;
  guint n_events;
  guint depth;  /* how many batched scopes are still open after this batch */
  GArray *args; /* FnlUtraceBatchArgs */
  GByteArray *arg_bytes;
} FnlUtraceBatch;

typedef struct _FnlUtraceMerger FnlUtraceMerger;

FnlUtraceMerger *fnl_utrace_merger_new (FnlTrackWriter *writer);
void fnl_utrace_merger_free (FnlUtraceMerger *self);

/* Queues the begin of a marked scope (one that is sent outside the batches), or its end if @timer
 * is FNL_ID_NONE. */
void fnl_utrace_merger_add_mark (FnlUtraceMerger *self,
                                 FnlTime time,
                                 FnlTimerId timer,
                                 FnlArgs args);
void fnl_utrace_merger_add_batch (FnlUtraceMerger *self, const FnlUtraceBatch *batch);

/* Writes the queued unbatched scopes to the track now, without waiting for the next batch. */
void fnl_utrace_merger_release (FnlUtraceMerger *self);

/* Writes the queued unbatched scopes to the track, then ends every open scope at @time. */
void fnl_utrace_merger_end_all (FnlUtraceMerger *self, FnlTime time);
