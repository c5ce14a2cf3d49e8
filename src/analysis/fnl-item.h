/* A reference to one thing in a session, such as a span, a task or a fence marker. The timeline
 * hovers and selects items, and an analysis names one as the evidence of each finding. */

#pragma once

#include "fnl-session.h"
#include "threads/fnl-sampled-calls.h"
#include "threads/fnl-thread-states.h"

typedef enum
{
  FNL_ITEM_NONE,
  FNL_ITEM_SPAN,
  FNL_ITEM_INSTANT,
  FNL_ITEM_BOOKMARK,
  FNL_ITEM_LOG_LINE,
  FNL_ITEM_GPU_WORK,
  FNL_ITEM_STALL, /* of a GPU queue */
  FNL_ITEM_FENCE,
  FNL_ITEM_TASK,
  FNL_ITEM_STRETCH, /* of a thread that runs, is ready or is blocked */
  FNL_ITEM_CALL,    /* in the stack samples of a thread */
  FNL_ITEM_RANGE,   /* only evidence: a stretch of time, which cannot be selected as an item */
  FNL_ITEM_FRAME,   /* only evidence: a game frame, which cannot be selected as an item */
} FnlItemKind;

typedef struct
{
  FnlItemKind kind;
  FnlTrackId track; /* or FNL_ID_NONE */

  /* For evidence, the time that the finding is about. It can differ from the item's own time: an
   * idle gap names the fence wait that caused it. Empty in items that are not evidence. */
  FnlRange range;

  union
  {
    FnlSpanRef span;
    FnlMarker marker; /* an instant or a bookmark */
    FnlLogLine log_line;
    FnlGpuWork work;
    FnlRange stall;
    FnlFenceMarker fence;
    FnlTaskIndex task;
    FnlThreadStretch stretch;
    FnlSampledCall call;
    guint64 frame; /* an index into the game frames */
  };
} FnlItem;

#define FNL_NO_ITEM ((FnlItem){ .kind = FNL_ITEM_NONE, .track = FNL_ID_NONE })

/* An item with an empty `range`, or FNL_NO_ITEM for FNL_SPAN_REF_NONE. */
static inline FnlItem
fnl_item_of_span (FnlSpanRef span)
{
  return span.track != FNL_ID_NONE ? (FnlItem){ FNL_ITEM_SPAN, span.track, .span = span }
                                   : FNL_NO_ITEM;
}

/* Constructors that fill in `range`. A span or a task that @session lacks gives FNL_NO_ITEM. */
FnlItem fnl_item_locate_span (const FnlSession *session, FnlSpanRef ref);
FnlItem fnl_item_of_task (const FnlSession *session, FnlTaskIndex index);
FnlItem fnl_item_of_frame (const FnlSession *session, guint64 index);
FnlItem fnl_item_of_range (FnlTrackId track, FnlRange range);
FnlItem fnl_item_of_fence (const FnlFenceMarker *marker);
FnlItem fnl_item_of_work (FnlTrackId queue, const FnlGpuWork *work);
FnlItem fnl_item_of_stall (FnlTrackId queue, FnlRange stall);
FnlItem fnl_item_of_bookmark (const FnlMarker *bookmark);
FnlItem fnl_item_of_log_line (const FnlLogLine *line);
FnlItem fnl_item_of_call (FnlTrackId thread, const FnlSampledCall *call);

/* The stretch of @thread that holds @time, or FNL_NO_ITEM if its state is unknown. */
FnlItem fnl_item_find_stretch (const FnlSession *session, FnlTrackId thread, FnlTime time);

gboolean fnl_item_equal (const FnlItem *a, const FnlItem *b);

/* Gets the item's own time in @session; for a task, that is its execution. Returns FALSE for an
 * item that cannot be selected, or that @session no longer has. */
gboolean fnl_item_get_range (const FnlItem *item, const FnlSession *session, FnlRange *range);

/* The span that @item is, or the span that executes a task item; or FNL_SPAN_REF_NONE. */
FnlSpanRef fnl_item_find_span (const FnlItem *item, const FnlSession *session);

/* The task that @item is, or that was executing when a span item began; or FNL_TASK_NONE. */
FnlTaskIndex fnl_item_find_task (const FnlItem *item, const FnlSession *session);

/* The wait for tasks that a span item stands for, or NULL. */
const FnlTaskWait *fnl_item_find_task_wait (const FnlItem *item, const FnlSession *session);

/* The GPU batch that @item is, or that a span item ran in; or FNL_GPU_WORK_NONE. */
FnlGpuWork fnl_item_find_work (const FnlItem *item, const FnlSession *session);

/* The stack that @item stands for: up to the function of a call, or where a stretch was blocked.
 * FNL_ID_NONE for other items. */
FnlStackId fnl_item_find_stack (const FnlItem *item, const FnlSession *session);
