/* The arrows that a selection shows: flows, task relations, fences and submits, all in one form. */

#pragma once

#include "fnl-theme.h"
#include "strips/fnl-strip.h"
#include "tasks/fnl-task-arrows.h"
#include "triggers/fnl-trigger.h"

typedef struct
{
  FnlTime time;
  FnlTrackId track;
  FnlStripPart part;
  guint16 lane;
  guint16 depth;
  gboolean is_own; /* this end is on the selected item */
  FnlItem item;    /* the item that the user reaches by following the arrow to this end */
} FnlLinkEnd;

typedef struct
{
  FnlArrowKind kind;
  FnlLinkEnd from;
  FnlLinkEnd to;
} FnlLink;

typedef struct
{
  GArray *links; /* FnlLink */
  FnlTaskIndex task;
  guint64 n_left_out;
} FnlLinks;

/* Finds the arrows of @item. Blocks, and may be called from any thread. */
FnlLinks *fnl_links_new (const FnlSession *session,
                         const FnlItem *item,
                         FnlTaskSwitches switches,
                         const FnlWordPattern *waits);
FnlLinks *fnl_links_new_for_arrows (const FnlArrow *arrows, guint n_arrows);
void fnl_links_free (FnlLinks *self);

/* The arrow to @item from its @trigger. */
FnlLink fnl_link_of_trigger (FnlArrowKind kind,
                             const FnlTrigger *trigger,
                             const FnlItem *item,
                             const FnlSession *session);

/* How boldly an arrow is drawn. The more it explains about an item's timing, the bolder it is. */
typedef enum
{
  FNL_WEIGHT_FAINT, /* thin and dashed */
  FNL_WEIGHT_PLAIN,
  FNL_WEIGHT_BOLD,
  FNL_N_WEIGHTS,
} FnlArrowWeight;

/* The colour of arrows of @kind, or 0 for the theme's text colour. */
FnlColor fnl_arrow_kind_get_color (FnlArrowKind kind);
FnlArrowWeight fnl_arrow_kind_get_weight (FnlArrowKind kind);

/* The number that marks arrows of @kind, on the arrows and in the legend. */
static inline guint
fnl_arrow_kind_get_number (FnlArrowKind kind)
{
  return kind + 1;
}
