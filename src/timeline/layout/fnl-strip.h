/* One band of the timeline: a track, a graph, or a lane of steps; how the user arranged it; and
 * where the layout put it. */

#pragma once

#include "state/fnl-timeline.h"

G_BEGIN_DECLS

typedef enum
{
  FNL_STRIP_TRACK,
  FNL_STRIP_COUNTER,
  FNL_STRIP_PLOT,
  FNL_STRIP_STEPS,
} FnlStripKind;

typedef enum
{
  FNL_DOCK_TOP,
  FNL_DOCK_NONE,
  FNL_DOCK_BOTTOM,
  FNL_N_DOCKS,
} FnlDock;

/* The parts of a track, from the top. Each has no height while it has nothing to show. */
typedef enum
{
  FNL_PART_LINE,
  FNL_PART_FENCES,
  FNL_PART_INSTANTS,
  FNL_PART_ROWS,
  FNL_N_PARTS,
} FnlStripPart;

/* Read-only outside the timeline. */
typedef struct
{
  FnlStripKind kind;
  guint32 id; /* the track or the counter */

  char *key; /* these five are for plots and steps */
  char *title;
  GArray *series; /* FnlCounter */
  GArray *steps;  /* FnlStep */
  FnlPlotFlags plot_flags;
  FnlInterner *names;

  gboolean is_hidden;
  gboolean is_collapsed;
  FnlDock dock;
  guint max_depth; /* 0 for the timeline's */

  gboolean passes_filter;
  gboolean has_link;   /* an arrow ends on it */
  gboolean was_chosen; /* the user showed or hid it */

  int y;      /* within its dock */
  int height; /* 0 while it is not shown */
  int part_tops[FNL_N_PARTS + 1];
  GArray *lane_rows;     /* guint: how many rows each lane shows */
  GArray *fence_samples; /* for fnl_boxes_of_fences() */
} FnlStrip;

FnlStrip *fnl_strip_new (FnlStripKind kind, guint32 id);
void fnl_strip_free (FnlStrip *self);

const char *fnl_strip_get_name (const FnlStrip *self, const FnlSession *session);
const char *fnl_strip_get_group (const FnlStrip *self, const FnlSession *session);

/* Whether the whole trace has nothing for it. */
gboolean fnl_strip_is_empty (const FnlStrip *self, const FnlSession *session);

/* What a counter or a plot draws. */
const FnlCounter *fnl_strip_get_series (const FnlStrip *self,
                                        const FnlSession *session,
                                        guint *n_series);

/* The order that strips have until the user moves one. Takes pointers to them, and the session. */
int fnl_strip_compare (gconstpointer a, gconstpointer b, gpointer session);

G_END_DECLS
