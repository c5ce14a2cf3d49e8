/* Merges the two sources of a thread's scopes by time, into one nest on its track.
 *
 * Marks, which bracket the events of the `Cpu` logger, are sent when they happen. Batches are sent
 * when they fill, so a mark has to wait until a batch has passed its time. */

#pragma once

#include "build/fnl-track-writer.h"

G_BEGIN_DECLS

/* The arguments of the begin at `index`, which end at `end` in the batch's bytes. */
typedef struct
{
  guint index;
  guint end;
} FnlUtraceBatchArgs;

/* Every end in it has a begin, in it or in an earlier one. */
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

/* An end when @timer is FNL_ID_NONE. */
void fnl_utrace_merger_add_mark (FnlUtraceMerger *self,
                                 FnlTime time,
                                 FnlTimerId timer,
                                 FnlArgs args);
void fnl_utrace_merger_add_batch (FnlUtraceMerger *self, const FnlUtraceBatch *batch);

/* Writes the marks that wait. */
void fnl_utrace_merger_release (FnlUtraceMerger *self);

/* The same, and then ends all that is open at @time. */
void fnl_utrace_merger_end_all (FnlUtraceMerger *self, FnlTime time);

G_END_DECLS
