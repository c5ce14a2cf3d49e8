/* Measures the inclusive and exclusive time of each span of a slice. An "instance" is one span of a
 * timer. */

#pragma once

#include "fnl-lane-slice.h"
#include "fnl-span-locator.h"

/* Stands in for the inclusive time of a span that has an ancestor with the same timer. */
#define FNL_RECURSIVE (-1)

/* The times of one span, or the sums over a timer's spans in one frame. */
typedef struct
{
  FnlTime inclusive; /* or FNL_RECURSIVE */
  FnlTime exclusive;
  union
  {
    FnlTime start; /* for one span: its start, before clipping to the range */
    guint64 count; /* for a frame's sums: the number of spans */
  };
  FnlTimerId timer; /* the canonical id among the timers with this name */
  guint32 depth;    /* only for the measure of one span */
} FnlMeasure;

/* The most measures in one call of an FnlMeasureFunc. */
#define FNL_METER_BATCH 128

typedef void (*FnlMeasureFunc) (const FnlLaneSlice *slice,
                                const FnlMeasure *measures,
                                guint n_measures,
                                gpointer data);

/* A meter holds the scratch buffers for measuring spans, so each thread needs its own. */
typedef struct _FnlSpanMeter FnlSpanMeter;

/* Returns an array that maps each timer id of @session to its `canonical` id. */
FnlTimerId *fnl_session_dup_canonical_timers (const FnlSession *session);

/* @canonical is from fnl_session_dup_canonical_timers(), and must outlast the meter. */
FnlSpanMeter *fnl_span_meter_new (const FnlTimerId *canonical);
void fnl_span_meter_free (FnlSpanMeter *self);

/* Passes @func the measures of all spans in @slice, in any order. Stops early if cancelled. */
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
