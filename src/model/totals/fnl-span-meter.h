/* Measures the inclusive and exclusive time of each span of a slice. An "instance" is one span of a
 * timer. */

#pragma once

#include "fnl-lane-slice.h"
#include "fnl-span-locator.h"

/* The inclusive time of an instance that has an ancestor of the same timer. */
#define FNL_RECURSIVE (-1)

/* One instance, or all of a timer's instances in one frame. */
typedef struct
{
  FnlTime inclusive; /* or FNL_RECURSIVE */
  FnlTime exclusive;
  union
  {
    FnlTime start; /* of an instance, before clipping to the range */
    guint64 count; /* in a frame */
  };
  FnlTimerId timer; /* canonical */
  guint32 depth;    /* of an instance */
} FnlMeasure;

/* The most measures in one call of an FnlMeasureFunc. */
#define FNL_METER_BATCH 128

typedef void (*FnlMeasureFunc) (const FnlLaneSlice *slice,
                                const FnlMeasure *measures,
                                guint n_measures,
                                gpointer data);

/* The buffers of one thread. */
typedef struct _FnlSpanMeter FnlSpanMeter;

/* The canonical timer of each timer of @session, by id. */
FnlTimerId *fnl_session_dup_canonical_timers (const FnlSession *session);

/* @canonical is from fnl_session_dup_canonical_timers(), and must outlast the meter. */
FnlSpanMeter *fnl_span_meter_new (const FnlTimerId *canonical);
void fnl_span_meter_free (FnlSpanMeter *self);

/* Gives @func the instances of @slice, in no particular order. It stops early if cancelled. */
void fnl_span_meter_run (FnlSpanMeter *self,
                         const FnlLaneSlice *slice,
                         FnlMeasureFunc func,
                         gpointer data,
                         GCancellable *cancellable);

static inline FnlSpanLocator
fnl_span_locator_of (const FnlLaneSlice *slice, const FnlMeasure *instance, FnlTime length)
{
  return (FnlSpanLocator){ length, instance->start, slice->track->id, slice->lane,
                           instance->depth };
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlSpanMeter, fnl_span_meter_free)
