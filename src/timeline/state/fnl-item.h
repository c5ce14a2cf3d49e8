/* The things on a timeline that can be hovered and selected, and what there is to say about them.
 */

#pragma once

#include "fnl-session.h"

G_BEGIN_DECLS

typedef enum
{
  FNL_ITEM_NONE,
  FNL_ITEM_SPAN,
  FNL_ITEM_INSTANT,
  FNL_ITEM_BOOKMARK,
  FNL_ITEM_LOG_LINE,
  FNL_ITEM_GPU_WORK,
  FNL_ITEM_FENCE,
  FNL_ITEM_TASK,
} FnlItemKind;

/* Something that can be hovered or selected. */
typedef struct
{
  FnlItemKind kind;
  FnlTrackId track; /* or FNL_ID_NONE */
  union
  {
    FnlSpanRef span;
    FnlMarker marker; /* an instant or a bookmark */
    FnlLogLine log_line;
    FnlGpuWork work;
    FnlFenceMarker fence;
    FnlTaskIndex task;
  };
} FnlItem;

/* One line of what there is to say about an item. */
typedef struct
{
  char *label;
  char *value;
} FnlFact;

#define FNL_NO_ITEM ((FnlItem){ .kind = FNL_ITEM_NONE, .track = FNL_ID_NONE })

/* FNL_NO_ITEM for FNL_SPAN_REF_NONE. */
static inline FnlItem
fnl_item_of_span (FnlSpanRef span)
{
  return span.track != FNL_ID_NONE ? (FnlItem){ FNL_ITEM_SPAN, span.track, .span = span }
                                   : FNL_NO_ITEM;
}

gboolean fnl_item_equal (const FnlItem *a, const FnlItem *b);

/* When it happened; for a task, its execution. FALSE when it is nothing, or no longer in @session.
 */
gboolean fnl_item_get_range (const FnlItem *item, const FnlSession *session, FnlRange *range);

/* The span that it is, or that executes it; or FNL_SPAN_REF_NONE. */
FnlSpanRef fnl_item_find_span (const FnlItem *item, const FnlSession *session);

/* The task that it is, or that was executing at its start; or FNL_TASK_NONE. */
FnlTaskIndex fnl_item_find_task (const FnlItem *item, const FnlSession *session);

/* The wait on tasks that a span stands for, or NULL. */
const FnlTaskWait *fnl_item_find_task_wait (const FnlItem *item, const FnlSession *session);

/* The batch that it is or ran in, or NULL. */
const FnlGpuWork *fnl_item_find_work (const FnlItem *item, const FnlSession *session);

/* The name of @item, and all that is known of it (FnlFact): times, arguments, source location. */
char *fnl_item_dup_title (const FnlItem *item, const FnlSession *session);
GArray *fnl_item_list_facts (const FnlItem *item, const FnlSession *session);

G_END_DECLS
