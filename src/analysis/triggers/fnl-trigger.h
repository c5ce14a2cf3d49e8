/* The trigger of an item is the item that let it go on: the signal that ended a wait, the pass that
 * a signal followed, the submit of a batch. Going from trigger to trigger leads from a wait to the
 * work that caused it. Each trigger rests on a link in the trace, except FNL_TRIGGER_BUSY_GPU. */

#pragma once

#include "fnl-item.h"
#include "fnl-word-pattern.h"

typedef enum
{
  FNL_TRIGGER_NONE,        /* the trace has none */
  FNL_TRIGGER_UNSIGNALLED, /* the item is the wait's marker, whose value no signal reaches */
  FNL_TRIGGER_NOT_NEEDED,  /* the item that was waited for came before the wait began */
  FNL_TRIGGER_SIGNAL,
  FNL_TRIGGER_TASK,     /* the last to finish of the awaited tasks, or of the prerequisites */
  FNL_TRIGGER_LOCK,     /* what the holder of a lock did meanwhile */
  FNL_TRIGGER_THREAD,   /* what the thread that woke it, or sent it a flow, did meanwhile */
  FNL_TRIGGER_WORK,     /* the earlier work on the same track */
  FNL_TRIGGER_BUSY_GPU, /* the longest pass of a queue that worked while a present blocked */
  FNL_TRIGGER_SUBMIT,
  FNL_TRIGGER_LAUNCH,
  FNL_TRIGGER_INNER_WAIT,   /* the wait that fills most of a span */
  FNL_TRIGGER_EARLIER_WAIT, /* the thread's last wait before a span */
  FNL_N_TRIGGER_KINDS,
} FnlTriggerKind;

typedef struct
{
  FnlTriggerKind kind;
  FnlItem item;       /* FNL_NO_ITEM if the trace has nothing at that moment of the track */
  FnlMoment from;     /* when and where the trigger took effect */
  FnlTime to;         /* when the triggered item went on: the end of a wait, else its start */
  gboolean ends_wait; /* the triggered item is a wait; set even if there is no trigger */
} FnlTrigger;

/* Finds the trigger of @item. @waits are the names of waits, from fnl_wait_names_new(). */
FnlTrigger fnl_item_find_trigger (const FnlItem *item,
                                  const FnlSession *session,
                                  const FnlWordPattern *waits);

/* What stood still for the fence wait @marker: a queue's stall or a thread's wait span, or else the
 * marker itself. The item's `range` ends when it went on. */
FnlItem fnl_fence_wait_find_waiter (const FnlFenceMarker *marker,
                                    const FnlSession *session,
                                    const FnlWordPattern *waits);
