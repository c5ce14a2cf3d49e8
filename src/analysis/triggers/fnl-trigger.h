/* The trigger of an item is the item that let it proceed: the signal that ended a wait, the pass
 * that came before a signal, the submit of a batch. Following triggers leads from a wait to the
 * work that caused it. Each rests on a link in the trace, except FNL_TRIGGER_BUSY_GPU, a guess. */

#pragma once

#include "fnl-item.h"
#include "fnl-word-pattern.h"

typedef enum
{
  FNL_TRIGGER_NONE,        /* the trace shows no trigger */
  FNL_TRIGGER_UNSIGNALLED, /* no signal reaches the awaited value; the item is the fence wait */
  FNL_TRIGGER_NOT_NEEDED,  /* the awaited item was done before the wait began */
  FNL_TRIGGER_SIGNAL,
  FNL_TRIGGER_TASK,     /* the awaited task or prerequisite that finished last */
  FNL_TRIGGER_LOCK,     /* the work of the lock's holder during the wait */
  FNL_TRIGGER_THREAD,   /* the work of the thread that woke the waiter or sent it a flow */
  FNL_TRIGGER_WORK,     /* earlier work on the same track, such as the pass before a signal */
  FNL_TRIGGER_BUSY_GPU, /* the longest pass of a queue that worked while a present blocked */
  FNL_TRIGGER_SUBMIT,
  FNL_TRIGGER_LAUNCH,
  FNL_TRIGGER_INNER_WAIT,   /* the wait that fills most of a span */
  FNL_TRIGGER_EARLIER_WAIT, /* the thread's last wait before a span */
} FnlTriggerKind;

typedef struct
{
  FnlTriggerKind kind;
  FnlItem item;       /* the trigger; FNL_NO_ITEM if its track shows nothing at `from` */
  FnlMoment from;     /* when and where the trigger took effect */
  FnlTime to;         /* when the triggered item proceeded: the end of a wait, or else its start */
  gboolean ends_wait; /* the triggered item is a wait; set even if there is no trigger */
} FnlTrigger;

/* Finds the trigger of @item. @waits are the names of waits, from fnl_wait_names_new(). */
FnlTrigger fnl_item_find_trigger (const FnlItem *item,
                                  const FnlSession *session,
                                  const FnlWordPattern *waits);

/* The item that was held up by the fence wait @marker: a queue's stall or a thread's wait span, or
 * else the marker itself. The item's `range` ends when the wait did. */
FnlItem fnl_fence_wait_find_waiter (const FnlFenceMarker *marker,
                                    const FnlSession *session,
                                    const FnlWordPattern *waits);
