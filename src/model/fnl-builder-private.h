/* The builder's insides. Each part of the session has a file fnl-builder-PART.c. */

#pragma once

#include "fnl-builder.h"
#include "fnl-id-map.h"
#include "fnl-session-private.h"

G_BEGIN_DECLS

#define FNL_NO_EXTENT ((FnlRange){ FNL_TIME_LIMIT, -FNL_TIME_LIMIT })

struct _FnlBuilder
{
  FnlSession *session; /* what snapshots are copied from; it has no tracks */
  FnlRange extent;     /* of what is on no track */
  FnlTime horizon;     /* what ended before it was dropped */
  FnlStore *store;     /* or NULL */

  GPtrArray *tracks; /* FnlTrackWriter */
  FnlTrackWriter *overflow_tracks[FNL_N_TRACK_KINDS];

  FnlIdMap timers_by_name[FNL_N_TRACK_KINDS]; /* by the interned pointer */
  FnlIdMap details_by_key;                    /* likewise */
  FnlIdMap metadata_by_key;                   /* likewise */
  FnlIdMap cpu_time_counters;                 /* by track */
  gboolean numbers_frames[FNL_N_FRAME_KINDS];
  FnlOpenFrame open_frames[FNL_N_FRAME_KINDS];

  GMutex problems_mutex;
  GArray *problems; /* FnlProblem, owning its strings */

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
FnlHeapRef fnl_builder_keep_text (FnlBuilder *self,
                                  FnlHeap *heap,
                                  FnlTime time,
                                  const char *text,
                                  gssize length);
FnlHeapRef fnl_builder_keep_args (FnlBuilder *self, FnlHeap *heap, FnlMoment moment, FnlArgs args);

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

/* For elements that begin with a time, and for those that begin like an FnlRange. */
void fnl_drop_moments_before (FnlPagedArray *array, FnlTime time);
void fnl_drop_intervals_before (FnlPagedArray *array, FnlTime time);

/* Gives the timer @id a name without merging it with others. */
void fnl_builder_rename_timer (FnlBuilder *self, FnlTimerId id, const char *interned_name);

/* Each part is updated before a snapshot, checked once before the last, and drops what is old. */

void fnl_builder_init_problems (FnlBuilder *self);
void fnl_builder_update_problems (FnlBuilder *self);

void fnl_builder_update_records (FnlBuilder *self);
void fnl_builder_drop_records (FnlBuilder *self, FnlTime time);

/* These two change only @snapshot, which must have its tracks. */
void fnl_builder_add_unfinished_frames (FnlBuilder *self, FnlSession *snapshot);
void fnl_builder_guess_frames (FnlBuilder *self, FnlSession *snapshot);

void fnl_builder_init_flows (FnlBuilder *self);
void fnl_builder_drop_flows (FnlBuilder *self, FnlTime time);

void fnl_builder_update_fences (FnlBuilder *self);
void fnl_builder_check_fences (FnlBuilder *self);
void fnl_builder_drop_fences (FnlBuilder *self, FnlTime time);

void fnl_builder_check_tasks (FnlBuilder *self);
void fnl_builder_drop_tasks (FnlBuilder *self, FnlTime time);

void fnl_builder_init_cores (FnlBuilder *self);
void fnl_builder_update_cores (FnlBuilder *self);
void fnl_builder_drop_cores (FnlBuilder *self, FnlTime time);

G_END_DECLS
