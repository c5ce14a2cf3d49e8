/* A strip is one horizontal band of the timeline: a track, the heading of a group of tracks, a
 * graph, or a lane of steps. All that differs between kinds of strip is in their FnlStripClass. */

#pragma once

#include "fnl-item.h"

typedef struct _FnlHit FnlHit;
typedef struct _FnlPainter FnlPainter;
typedef struct _FnlScene FnlScene;
typedef struct _FnlStrip FnlStrip;

/* The table of strip classes. X (FOO, foo) makes FNL_STRIP_FOO stand for fnl_foo_strip_class. */
#define FNL_STRIP_KINDS(X)                                                                         \
  X (TRACK, track)                                                                                 \
  X (COUNTER, counter)                                                                             \
  X (GROUP, group)                                                                                 \
  X (PLOT, plot)                                                                                   \
  X (STEPS, steps)

#define FNL_STRIP_ENUMERATE(KIND, kind) FNL_STRIP_##KIND,
typedef enum
{
  FNL_STRIP_KINDS (FNL_STRIP_ENUMERATE) FNL_N_STRIP_KINDS
} FnlStripKind;

/* The order of strips from the top, until the user moves one. */
typedef enum
{
  FNL_RANK_STEPS,
  FNL_RANK_PLOT,
  FNL_RANK_GPU,
  FNL_RANK_CORE,
  FNL_RANK_LEAD, /* in a trace of several processes, the one that is most likely the game */
  FNL_RANK_THREAD,
  FNL_RANK_ASYNC,
  FNL_RANK_COUNTER,
} FnlStripRank;

/* Which of the properties "show-gpu", "show-cpu" and "show-graphs" hides a strip. */
typedef enum
{
  FNL_FAMILY_GPU,
  FNL_FAMILY_CPU,
  FNL_FAMILY_GRAPHS,
  FNL_FAMILY_NONE,
} FnlStripFamily;

/* The methods of one kind of strip. Only `lay_out` and `paint` are required; a class with `count`
 * also needs `update`. */
typedef struct
{
  FnlStripRank rank; /* a new strip's rank; `update` may change it, and `family` too */
  FnlStripFamily family;
  gboolean has_depth;     /* the user can limit how many rows such a strip shows */
  gboolean is_resizable;  /* the user can choose such a strip's height */
  gboolean is_annotation; /* such a strip explains a task or a frame, and cannot be collapsed */

  /* How many strips of this kind @session has. NULL for kinds that only panels add. */
  guint (*count) (const FnlSession *session);

  /* Fills in the strip's name, group, rank and so on. Called for each snapshot. */
  void (*update) (FnlStrip *self, const FnlSession *session);

  /* Decides which of the @strips of this kind are shown by default. */
  void (*choose_shown) (const GPtrArray *strips, const FnlSession *session);

  /* Returns the height for the scene's view, or 0 to leave the strip out. */
  int (*lay_out) (FnlStrip *self, const FnlScene *scene);

  /* Fills the strip to the right of its header. @top is its y on the timeline. */
  void (*paint) (FnlPainter *painter, const FnlStrip *self, int top);

  /* Start reading from disk what `lay_out` and `paint` will need, without waiting for it. */
  void (*prefetch_layout) (const FnlStrip *self, const FnlScene *scene);
  void (*prefetch_paint) (FnlPainter *painter, const FnlStrip *self, int top);

  /* Fills in @hit with the item of `hit->strip` at @x, @y. */
  void (*hit_test) (const FnlScene *scene, double x, double y, FnlHit *hit);

  /* Appends to the tooltip for a @hit in the strip or its header, after the lines that are common
   * to all kinds. */
  void (*add_tooltip) (const FnlScene *scene, const FnlHit *hit, GString *markup);
} FnlStripClass;

#define FNL_STRIP_DECLARE(KIND, kind) extern const FnlStripClass fnl_##kind##_strip_class;
FNL_STRIP_KINDS (FNL_STRIP_DECLARE)

extern const FnlStripClass *const fnl_strip_classes[FNL_N_STRIP_KINDS];

/* The timeline has three sections of strips. Those pinned to the top or the bottom stay in place
 * while the main one scrolls. */
typedef enum
{
  FNL_SECTION_TOP,
  FNL_SECTION_MAIN,
  FNL_SECTION_BOTTOM,
  FNL_N_SECTIONS,
} FnlStripSection;

/* The parts of a track, from the top. A part with nothing to show has no height. */
typedef enum
{
  FNL_PART_LINE, /* a thin line of when a queue was busy or stalled, or of a thread's states */
  FNL_PART_FENCES,
  FNL_PART_INSTANTS,
  FNL_PART_ROWS,
  FNL_PART_INNERMOST, /* the innermost function of each sampled stack */
  FNL_PART_CALLS,     /* the sampled stacks */
  FNL_N_PARTS,
} FnlStripPart;

/* The part of its track that @item is in. */
static inline FnlStripPart
fnl_strip_part_of_item (const FnlItem *item)
{
  switch (item->kind)
    {
    case FNL_ITEM_GPU_WORK:
    case FNL_ITEM_STALL:
    case FNL_ITEM_STRETCH:
      return FNL_PART_LINE;
    case FNL_ITEM_FENCE:
      return FNL_PART_FENCES;
    case FNL_ITEM_INSTANT:
      return FNL_PART_INSTANTS;
    case FNL_ITEM_CALL:
      return item->call.is_innermost ? FNL_PART_INNERMOST : FNL_PART_CALLS;
    default:
      return FNL_PART_ROWS;
    }
}

/* Which depths of its sampled stacks a thread shows. */
typedef struct
{
  gboolean is_whole; /* the user asked for the whole stacks, with no depths left out */
  gboolean is_main;  /* the thread's stacks show even while it is idle */
  guint first_depth;
  guint n_rows;
} FnlChartLayout;

typedef enum
{
  FNL_PLOT_STACKED = 1 << 0, /* the series add up, and are not overlaid */
  FNL_PLOT_BUDGET = 1 << 1,  /* the frame budget is drawn as a line */
  /* The plot was added automatically, so it goes below the tracks and not above. */
  FNL_PLOT_UNASKED = 1 << 2,
} FnlPlotFlags;

typedef enum
{
  FNL_SCALE_LINEAR,
  FNL_SCALE_LOGARITHMIC,
  FNL_SCALE_CLAMPED, /* linear, and cut off a little above the usual values */
  FNL_N_SCALES,
} FnlGraphScale;

typedef enum
{
  FNL_STEP_RUNNING,
  FNL_STEP_QUEUED,
  FNL_STEP_BLOCKED,
} FnlStepState;

/* One box in a lane of steps, such as a stage of a task or a step of a critical path. */
typedef struct
{
  FnlRange range;
  FnlStepState state;
  const char *label;
  FnlItem item; /* the item that a click on the step selects */
} FnlStep;

/* One strip. Its members are read-only outside the timeline. */
struct _FnlStrip
{
  FnlStripKind kind;
  const FnlStripClass *klass;
  guint32 id; /* the id of its track or counter; unique only among strips of its kind */

  /* The class's `update` keeps the fields below up to date. The session owns the strings. */
  const char *name;
  const char *group; /* the name of its process or group, or NULL */
  FnlTrackId track;  /* the track that it shows, or FNL_ID_NONE */
  FnlStripRank rank;
  FnlStripFamily family;
  gboolean is_empty; /* the strip has no data in the whole trace */
  gint64 group_order;

  FnlStrip *heading;     /* the strip that heads its group and can collapse it, or NULL */
  guint n_members;       /* for a heading: how many strips its group has */
  gboolean has_namesake; /* another track of its group has the same name */

  /* The contents of a strip that a panel has added: a plot or a lane of steps. */
  char *key;
  GArray *series; /* FnlCounter */
  GArray *steps;  /* FnlStep */
  FnlPlotFlags plot_flags;
  FnlInterner *names; /* holds `name`, and the names of the series or steps */

  gboolean is_hidden;
  gboolean is_collapsed;
  FnlStripSection section;
  guint max_depth;   /* the most rows to show, or 0 to use the timeline's limit */
  int chosen_height; /* 0 until the user resizes it */
  FnlGraphScale scale;

  gboolean passes_filter;
  /* An arrow ends on the strip, so it shows even if empty or in a collapsed group. */
  gboolean has_link;
  gboolean was_chosen; /* the user showed or hid the strip, which overrides the default */

  int y;               /* the offset from the first strip of the same `section`, before scrolling */
  int height;          /* 0 while it is not shown */
  int previous_height; /* its height in the previous layout */
  /* For a heading: how many of its strips show, or would if it were expanded. */
  guint n_members_shown;
  /* For a counter's strip: all counters in its graph (FnlCounter, borrowed). Otherwise NULL. */
  GArray *shared;
  int part_tops[FNL_N_PARTS + 1];
  GArray *lane_rows; /* guint: how many rows each lane shows */
  FnlChartLayout chart;
  GArray *fence_times; /* FnlTime of every 64th fence marker, to speed up searches */
};

FnlStrip *fnl_strip_new (FnlStripKind kind, guint32 id);
void fnl_strip_free (FnlStrip *self);

/* Whether the strip comes from the session, rather than from a panel. */
static inline gboolean
fnl_strip_is_of_session (const FnlStrip *self)
{
  return self->klass->count != NULL;
}

/* Whether this counter's strip draws other counters in the same graph. */
static inline gboolean
fnl_strip_is_shared (const FnlStrip *self)
{
  return self->shared != NULL && self->shared->len > 1;
}

static inline gboolean
fnl_strip_is_folded_away (const FnlStrip *self)
{
  return self->heading != NULL && self->heading->is_collapsed && self->section == FNL_SECTION_MAIN
         && !self->has_link;
}

/* A GCompareDataFunc for the default order of an array of strips; its data is the session. */
int fnl_strip_compare (gconstpointer a, gconstpointer b, gpointer session);
