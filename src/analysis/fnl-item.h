/* A reference to one thing in a session, such as a span, a task or a fence marker. The timeline
 * hovers and selects items, and analyses use them as "evidence": the place that a table row is
 * about. */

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
  FNL_ITEM_STALL, /* a time in which a GPU queue waited for a fence */
  FNL_ITEM_FENCE,
  FNL_ITEM_TASK,
  FNL_ITEM_STRETCH, /* a time in which a thread was running, ready or blocked */
  FNL_ITEM_CALL,    /* a function call found in a thread's stack samples */
  FNL_ITEM_RANGE,   /* a plain range of time; tables can point to it, but it cannot be selected */
  FNL_ITEM_FRAME,   /* a game frame; tables can point to it, but it cannot be selected */
} FnlItemKind;

typedef struct
{
  FnlItemKind kind;
  FnlTrackId track; /* or FNL_ID_NONE */

  /* The time to show for a table row that points to this item. It can differ from the item's own
   * time: an idle gap points to the fence wait that caused it. It may be empty, so use
   * fnl_item_get_range() for the item's own time. */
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

/* Makes an item for @span, leaving its `range` empty. FNL_SPAN_REF_NONE gives FNL_NO_ITEM. */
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

/* The running, ready or blocked stretch of @thread at @time, or FNL_NO_ITEM if that is unknown. */
FnlItem fnl_item_find_stretch (const FnlSession *session, FnlTrackId thread, FnlTime time);

gboolean fnl_item_equal (const FnlItem *a, const FnlItem *b);

/* Gets the item's own time in @session; for a task, that is its execution. Returns FALSE for an
 * item that cannot be selected, or that @session no longer has. */
gboolean fnl_item_get_range (const FnlItem *item, const FnlSession *session, FnlRange *range);

/* The span that @item is, or the span that executes a task item; or FNL_SPAN_REF_NONE. */
FnlSpanRef fnl_item_find_span (const FnlItem *item, const FnlSession *session);

/* The task that @item is, or that was executing when a span item began; or FNL_TASK_NONE. */
FnlTaskIndex fnl_item_find_task (const FnlItem *item, const FnlSession *session);

/* If @item is a span in which a thread waited for tasks, returns that wait; otherwise NULL. */
const FnlTaskWait *fnl_item_find_task_wait (const FnlItem *item, const FnlSession *session);

/* The GPU batch that @item is, or that a span item ran in; or FNL_GPU_WORK_NONE. */
FnlGpuWork fnl_item_find_work (const FnlItem *item, const FnlSession *session);

/* The stack of a sampled call, down to its function, or the stack in which a blocked stretch
 * waited. FNL_ID_NONE for other items. */
FnlStackId fnl_item_find_stack (const FnlItem *item, const FnlSession *session);
