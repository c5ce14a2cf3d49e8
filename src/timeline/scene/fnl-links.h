/* The arrows that a selection shows: flows, task relations, fences and submits, all in one form. */

#pragma once

#include "fnl-theme.h"
#include "strips/fnl-strip.h"
#include "tasks/fnl-task-arrows.h"

typedef struct
{
  FnlTime time;
  FnlTrackId track;
  FnlStripPart part;
  guint16 lane;
  guint16 depth;
  gboolean is_own; /* this end is on the selected item */
  FnlItem item;    /* where following the arrow to this end goes */
} FnlLinkEnd;

typedef struct
{
  FnlLinkEnd from;
  FnlLinkEnd to;
  FnlColor color;    /* 0 for the theme's text colour */
  const char *title; /* translated, for the legend */
} FnlLink;

typedef struct
{
  GArray *links; /* FnlLink */
  FnlTaskIndex task;
  guint64 n_left_out;
} FnlLinks;

/* Finds the arrows of @item. Blocks, and may be called from any thread. */
FnlLinks *fnl_links_new (const FnlSession *session, const FnlItem *item, FnlTaskSwitches switches);
FnlLinks *fnl_links_new_for_arrows (const FnlArrow *arrows, guint n_arrows);
void fnl_links_free (FnlLinks *self);

FnlColor fnl_arrow_kind_get_color (FnlArrowKind kind);
