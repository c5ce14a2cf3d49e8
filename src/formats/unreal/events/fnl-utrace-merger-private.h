/* Merges the two sources of a thread's scopes by time, and nests them on its track.
 *
 * Most scopes come in batches, which are sent when they fill. The others are marked scopes: events
 * of the `Cpu` logger between an enter and a leave mark, which are sent when they happen. So a mark
 * has to wait until a batch has passed its time. */

#pragma once

#include "build/fnl-track-writer.h"

/* Says that the batch's event at `index` has arguments, which end at `end` in `arg_bytes`. */
typedef struct
{
  guint index;
  guint end;
} FnlUtraceBatchArgs;

/* A decoded batch. Each of its ends has a begin, in this batch or an earlier one. */
typedef struct
{
  FnlScopeEvent *events;
  guint n_events;
  guint depth;  /* how many scopes of the batches are open after it */
  GArray *args; /* FnlUtraceBatchArgs */
  GByteArray *arg_bytes;
} FnlUtraceBatch;

typedef struct _FnlUtraceMerger FnlUtraceMerger;

FnlUtraceMerger *fnl_utrace_merger_new (FnlTrackWriter *writer);
void fnl_utrace_merger_free (FnlUtraceMerger *self);

/* Queues the begin of a marked scope, or an end if @timer is FNL_ID_NONE. */
void fnl_utrace_merger_add_mark (FnlUtraceMerger *self,
                                 FnlTime time,
                                 FnlTimerId timer,
                                 FnlArgs args);
void fnl_utrace_merger_add_batch (FnlUtraceMerger *self, const FnlUtraceBatch *batch);

/* Writes the waiting marks, without waiting for another batch. */
void fnl_utrace_merger_release (FnlUtraceMerger *self);

/* Writes the waiting marks, and then ends every open scope at @time. */
void fnl_utrace_merger_end_all (FnlUtraceMerger *self, FnlTime time);
