/* The builder's state, and the helpers that the parts of a session (parts/fnl-part.h) share. */

#pragma once

#include "fnl-builder.h"
#include "fnl-id-map.h"
#include "fnl-row-writer.h"
#include "fnl-session-private.h"
#include "parts/fnl-task-ids.h"

#define FNL_NO_EXTENT ((FnlRange){ FNL_TIME_LIMIT, -FNL_TIME_LIMIT })

struct _FnlBuilder
{
  FnlSession *session; /* the source of each snapshot; it has no tracks */
  FnlRange extent;     /* the time range of the data that is on no track */
  FnlTime horizon;     /* a flight recorder drops the data before this time */
  FnlTime origin;      /* the earliest time that was dropped, or FNL_TIME_LIMIT */
  FnlRowOptions row_options;

  GArray *vacant_ids[FNL_N_ID_KINDS]; /* guint32: freed ids that can be reused */
  /* The estimated bytes of names that no data uses, but fnl_builder_forget_unused() last kept. */
  gsize spare_names_size;

  GPtrArray *tracks; /* FnlTrackWriter */
  FnlTrackWriter *overflow_tracks[FNL_N_TRACK_KINDS];

  FnlIdMap timers_by_name[FNL_N_TRACK_KINDS]; /* interned name's address -> timer id */
  FnlIdMap details_by_key;                    /* interned key's address -> index in `details` */
  FnlIdMap metadata_by_key;                   /* interned key's address -> index in `metadata` */
  FnlIdMap cpu_time_counters;                 /* 2 * track id + is_run_delay -> counter id */
  gboolean numbers_frames[FNL_N_FRAME_KINDS];
  FnlOpenFrame open_frames[FNL_N_FRAME_KINDS];

  /* The set of hashes of the names that were not UTF-8, both before and after their repair. */
  FnlIdMap bad_names;

  GMutex problems_mutex;
  GArray *problems; /* problem entries; their type is private to fnl-part-problems.c */

  GArray *flow_events;
  GHashTable *flow_chains;

  FnlTaskIds tasks_by_id;
  FnlIdMap innermost_waits; /* track id -> index of its innermost open task wait */
  FnlIdMap outer_waits;     /* an open task wait's index -> that of the wait around it */

  FnlIdMap cores;            /* core number -> track id */
  FnlIdMap tracks_by_thread; /* OS thread id -> track id */
  GHashTable *switched_threads;

  GHashTable *locations;
  GHashTable *functions;
  FnlIdMap stacks; /* caller's stack id and location id -> stack id */
};

/* Widens @extent to include @time, or reports an invalid time and returns FALSE. A track writer's
 * thread may call this, fnl_builder_keep_text() and fnl_builder_keep_args(). */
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

/* Widens the session's extent to both ends of @range, and returns FALSE if one is not valid. A
 * reversed range first gets a length of 0. */
static inline gboolean
fnl_builder_accept_range (FnlBuilder *self, FnlRange *range)
{
  range->end = MAX (range->start, range->end);

  return fnl_builder_accept_time (self, range->start) && fnl_builder_accept_time (self, range->end);
}

/* Like fnl_builder_intern(), but returns NULL for NULL. */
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

/* Makes room for one more element in a C array of @length, and returns the array. The capacity is
 * derived from @length, so the array must have been allocated by this function. */
gpointer fnl_grow_array (gpointer elements, guint length, gsize element_size);

static inline gboolean
fnl_builder_has_dropped (const FnlBuilder *self)
{
  return self->horizon > -FNL_TIME_LIMIT;
}

/* A filter callback: returns whether to keep @element, which it may also change. */
typedef gboolean (*FnlKeepFunc) (gpointer element, gpointer data);

/* Drops each element before the index @end for which @keeps returns FALSE. The kept elements move
 * to higher indices, to close the holes. */
void fnl_filter_front (FnlPagedArray *array, guint64 end, FnlKeepFunc keeps, gpointer data);

/* An FnlKeepFunc for elements that begin like an FnlRange: clips one to start no earlier than
 * *@time, and drops it if nothing is left. An end of FNL_TIME_NONE means that it has not ended. */
gboolean fnl_cut_interval (gpointer element, gpointer time);

/* These sort @array and drop the elements before @time. A moment is an element that begins with an
 * FnlTime. An interval begins like an FnlRange, and is clipped if it lasts across @time. */
void fnl_drop_moments_before (FnlPagedArray *array, FnlTime time);
void fnl_drop_intervals_before (FnlPagedArray *array, FnlTime time);

/* Drops the data before the builder's `horizon` from all parts of the session. */
void fnl_builder_cut_at_horizon (FnlBuilder *self);

/* Takes a freed id of @kind, for reuse. Returns FNL_ID_NONE if there is none. */
guint32 fnl_builder_take_vacant_id (FnlBuilder *self, FnlIdKind kind);

/* Takes a freed id of @kind, or else appends an element to @array and returns its index. */
guint32 fnl_builder_take_id (FnlBuilder *self, FnlIdKind kind, FnlPagedArray *array);

/* For a part's `forget`: points @name, unless it is NULL, at its copy in the new interner. */
void fnl_builder_move_name (FnlBuilder *self, const char **name);

/* Calls fnl_builder_move_name() for each key of @map, whose keys are interned names. */
void fnl_builder_move_keys (FnlBuilder *self, FnlIdMap *map);

/* Calls @vacate for each id of @kind that @usage lacks, and lists those ids for reuse. */
void fnl_builder_vacate_unused (FnlBuilder *self,
                                const FnlUsage *usage,
                                FnlIdKind kind,
                                void (*vacate) (FnlBuilder *self, guint32 id));

/* Renames the timer @id, without merging it with other timers of that name. */
void fnl_builder_rename_timer (FnlBuilder *self, FnlTimerId id, const char *interned_name);

/* Copies the counted problems into the builder's session. */
void fnl_builder_update_problems (FnlBuilder *self);

/* Makes the task wait at @index the innermost open one of its thread. */
void fnl_builder_note_open_wait (FnlBuilder *self, guint64 index);

/* The `drop` callback of the tasks' FnlPart, defined in fnl-part-tasks-drop.c. */
void fnl_builder_drop_tasks (FnlBuilder *self, FnlTime time);
