/* The builder's state, and what the parts of a session (parts/fnl-part.h) share. */

#pragma once

#include "fnl-builder.h"
#include "fnl-id-map.h"
#include "fnl-row-writer.h"
#include "fnl-session-private.h"
#include "parts/fnl-task-ids.h"

#define FNL_NO_EXTENT ((FnlRange){ FNL_TIME_LIMIT, -FNL_TIME_LIMIT })

struct _FnlBuilder
{
  FnlSession *session; /* what snapshots are copied from; it has no tracks */
  FnlRange extent;     /* the time range of the data that is on no track */
  FnlTime horizon;     /* data that ended before this time was dropped */
  FnlTime origin;      /* the earliest time that was dropped, or FNL_TIME_LIMIT */
  FnlRowOptions row_options;

  GArray *vacant_ids[FNL_N_ID_KINDS]; /* guint32 */
  /* The size of the names that were unused but spared at the last forgetting. */
  gsize spare_names_size;

  GPtrArray *tracks; /* FnlTrackWriter */
  FnlTrackWriter *overflow_tracks[FNL_N_TRACK_KINDS];

  FnlIdMap timers_by_name[FNL_N_TRACK_KINDS]; /* by the interned name's address */
  FnlIdMap details_by_key;                    /* by the interned key's address */
  FnlIdMap metadata_by_key;                   /* by the interned key's address */
  FnlIdMap cpu_time_counters;                 /* by twice the track, plus 1 for a run delay */
  gboolean numbers_frames[FNL_N_FRAME_KINDS];
  FnlOpenFrame open_frames[FNL_N_FRAME_KINDS];

  /* A set of hashes of the names that were not UTF-8, as given and as repaired. */
  FnlIdMap bad_names;

  GMutex problems_mutex;
  GArray *problems; /* problem entries; their type is private to fnl-part-problems.c */

  GArray *flow_events;
  GHashTable *flow_chains;

  FnlTaskIds tasks_by_id;
  FnlIdMap innermost_waits; /* by track */
  FnlIdMap outer_waits;     /* by the index of the inner wait */

  FnlIdMap cores;            /* from a core's number to its track */
  FnlIdMap tracks_by_thread; /* by the system's id */
  GHashTable *switched_threads;

  GHashTable *locations;
  GHashTable *functions;
  FnlIdMap stacks; /* by caller and location */
};

/* Makes @extent hold @time, or reports that the time is not valid. A track writer's thread may call
 * this, fnl_builder_keep_text() and fnl_builder_keep_args(). */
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

/* Makes room for one more element in an array of @length that only this function has grown. */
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

/* An FnlKeepFunc for elements whose first members are those of an FnlRange: cuts one so that it
 * starts no earlier than *@time. An end of FNL_TIME_NONE means that it has not ended. */
gboolean fnl_cut_interval (gpointer element, gpointer time);

/* Both functions sort @array and drop the elements before @time. A moment's first member is an
 * FnlTime. An interval's first members are those of an FnlRange, and it is cut if it spans
 * @time. */
void fnl_drop_moments_before (FnlPagedArray *array, FnlTime time);
void fnl_drop_intervals_before (FnlPagedArray *array, FnlTime time);

/* Drops what is before the horizon from all parts. */
void fnl_builder_cut_at_horizon (FnlBuilder *self);

/* Takes an id that was forgotten, for reuse. Returns FNL_ID_NONE if there is none. */
guint32 fnl_builder_take_vacant_id (FnlBuilder *self, FnlIdKind kind);

/* A vacant id of @kind, or else the index of a new element of @array. */
guint32 fnl_builder_take_id (FnlBuilder *self, FnlIdKind kind, FnlPagedArray *array);

/* For a part's `forget`: points @name, unless it is NULL, at its copy in the new interner. */
void fnl_builder_move_name (FnlBuilder *self, const char **name);

/* Calls fnl_builder_move_name() for each key of @map, whose keys are interned names. */
void fnl_builder_move_keys (FnlBuilder *self, FnlIdMap *map);

/* Calls @vacate for each id of @kind that @usage lacks, and lists those ids as vacant. */
void fnl_builder_vacate_unused (FnlBuilder *self,
                                const FnlUsage *usage,
                                FnlIdKind kind,
                                void (*vacate) (FnlBuilder *self, guint32 id));

/* Renames the timer @id, without merging it with other timers of that name. */
void fnl_builder_rename_timer (FnlBuilder *self, FnlTimerId id, const char *interned_name);

/* Copies the counted problems into the builder's session. */
void fnl_builder_update_problems (FnlBuilder *self);

/* Makes the wait at @index the innermost one of its thread. */
void fnl_builder_note_open_wait (FnlBuilder *self, guint64 index);

/* The `drop` callback of the tasks' FnlPart, defined in fnl-part-tasks-drop.c. */
void fnl_builder_drop_tasks (FnlBuilder *self, FnlTime time);
