/* The builder's insides. Each part of the session has a file fnl-builder-PART.c. */

#pragma once

#include "fnl-builder.h"
#include "fnl-id-map.h"
#include "fnl-session-private.h"

G_BEGIN_DECLS

#define FNL_NO_TASK_LINK G_MAXUINT64
#define FNL_NO_EXTENT ((FnlRange){ FNL_TIME_LIMIT, -FNL_TIME_LIMIT })

typedef struct
{
  FnlProblem problem; /* owns its strings */
  FnlTime latest;     /* no case is after it; FNL_TIME_NONE from a new case to the next snapshot */
} FnlCountedProblem;

struct _FnlBuilder
{
  FnlSession *session; /* what snapshots are copied from; it has no tracks */
  FnlRange extent;     /* of what is on no track */
  FnlTime horizon;     /* what ended before it was dropped */
  FnlTime origin;      /* the earliest time that was dropped, or FNL_TIME_LIMIT */
  FnlStore *store;     /* or NULL */

  GArray *vacant_ids[FNL_N_ID_KINDS]; /* guint32 */
  gsize spare_names_size;             /* of those that no data used when others were forgotten */

  GPtrArray *tracks; /* FnlTrackWriter */
  FnlTrackWriter *overflow_tracks[FNL_N_TRACK_KINDS];

  FnlIdMap timers_by_name[FNL_N_TRACK_KINDS]; /* by the interned pointer */
  FnlIdMap details_by_key;                    /* likewise */
  FnlIdMap metadata_by_key;                   /* likewise */
  FnlIdMap cpu_time_counters;                 /* by track */
  gboolean numbers_frames[FNL_N_FRAME_KINDS];
  FnlOpenFrame open_frames[FNL_N_FRAME_KINDS];

  FnlIdMap bad_names; /* a set: the hashes of names that were not UTF-8, as given and as mended */

  GMutex problems_mutex;
  GArray *problems; /* FnlCountedProblem */

  GArray *flow_events;
  GHashTable *flow_chains;

  FnlIdMap tasks_by_id;
  FnlIdMap innermost_waits; /* by track */
  FnlIdMap outer_waits;     /* by the wait inside */

  FnlIdMap cores;            /* to tracks */
  FnlIdMap tracks_by_thread; /* by the system's id */
  GHashTable *switched_threads;
};

/* Makes @extent hold @time, or reports that it is not valid. Safe from a track writer's thread, as
 * are the next two. */
gboolean fnl_builder_widen (FnlBuilder *self, FnlRange *extent, FnlTime time, FnlTrackId track);
FnlBlobRef fnl_builder_keep_text (FnlBuilder *self,
                                  FnlBlobArena *heap,
                                  FnlTime time,
                                  const char *text,
                                  gssize length);
FnlBlobRef fnl_builder_keep_args (FnlBuilder *self,
                                  FnlBlobArena *heap,
                                  FnlMoment moment,
                                  FnlArgs args);

static inline gboolean
fnl_builder_accept_time (FnlBuilder *self, FnlTime time)
{
  return fnl_builder_widen (self, &self->extent, time, FNL_ID_NONE);
}

/* NULL stays NULL. */
static inline const char *
fnl_builder_intern_optional (FnlBuilder *self, const char *text)
{
  return text != NULL ? fnl_builder_intern (self, text, -1) : NULL;
}

void fnl_builder_set_pair (FnlBuilder *self,
                           FnlPagedArray *pairs,
                           FnlIdMap *by_key,
                           const char *key,
                           const char *value);

/* Makes room for one more in an array of @length elements that has only ever grown this way. */
gpointer fnl_grow_array (gpointer elements, guint length, gsize element_size);

static inline gboolean
fnl_builder_has_dropped (const FnlBuilder *self)
{
  return self->horizon > -FNL_TIME_LIMIT;
}

/* Whether an element stays. It may change the element. */
typedef gboolean (*FnlKeepFunc) (gpointer element, gpointer data);

/* Drops those of the elements before @end that are not kept. The others move up to close the holes.
 */
void fnl_filter_front (FnlPagedArray *array, guint64 end, FnlKeepFunc keeps, gpointer data);

/* An FnlKeepFunc that cuts an element that begins like an FnlRange to start at *@time. An end of
 * FNL_TIME_NONE is still to come. */
gboolean fnl_cut_interval (gpointer element, gpointer time);

/* For elements that begin with a time, and for those that begin like an FnlRange. Both sort. */
void fnl_drop_moments_before (FnlPagedArray *array, FnlTime time);
void fnl_drop_intervals_before (FnlPagedArray *array, FnlTime time);

/* Drops what is before the horizon from all parts. */
void fnl_builder_cut_at_horizon (FnlBuilder *self);

/* An id that was forgotten, or FNL_ID_NONE. */
guint32 fnl_builder_take_vacant_id (FnlBuilder *self, FnlIdKind kind);

/* While names are forgotten: points @name, unless it is NULL, at its copy in the new interner. */
void fnl_builder_move_name (FnlBuilder *self, const char **name);

/* Gives the timer @id a name without merging it with others. */
void fnl_builder_rename_timer (FnlBuilder *self, FnlTimerId id, const char *interned_name);

/* Each part is updated before a snapshot, checked once before the last, and drops what is old. */

void fnl_builder_init_problems (FnlBuilder *self);
void fnl_builder_update_problems (FnlBuilder *self);

void fnl_builder_update_records (FnlBuilder *self);

/* Changes only @snapshot. */
void fnl_builder_cut_stat_captures (FnlSession *snapshot);

/* These two change only @snapshot, which must have its tracks. */
void fnl_builder_add_unfinished_frames (FnlBuilder *self, FnlSession *snapshot);
void fnl_builder_guess_frames (FnlBuilder *self, FnlSession *snapshot);

void fnl_builder_init_flows (FnlBuilder *self);
void fnl_builder_drop_flows (FnlBuilder *self, FnlTime time);
void fnl_builder_add_flow_usage (FnlBuilder *self, FnlUsage *usage);
void fnl_builder_move_flow_names (FnlBuilder *self);

void fnl_builder_update_fences (FnlBuilder *self);
void fnl_builder_check_fences (FnlBuilder *self);
void fnl_builder_drop_fences (FnlBuilder *self, FnlTime time);

/* Makes the wait @index its thread's innermost. */
void fnl_builder_note_open_wait (FnlBuilder *self, guint64 index);
void fnl_builder_check_tasks (FnlBuilder *self);
void fnl_builder_drop_tasks (FnlBuilder *self, FnlTime time);

void fnl_builder_init_cores (FnlBuilder *self);
void fnl_builder_update_cores (FnlBuilder *self);
void fnl_builder_drop_cores (FnlBuilder *self, FnlTime time);
void fnl_builder_forget_switched_threads (FnlBuilder *self, FnlUsage *usage);

G_END_DECLS
