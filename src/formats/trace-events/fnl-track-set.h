/* The processes of a trace and their tracks. Names and sort order may come at any time, so they are
 * passed to the builder only at the end. */

#pragma once

#include "fnl-id-map.h"
#include "fnl-scope-list.h"

/* The id of a process or a thread, which a trace may give as a number or as text. */
typedef struct
{
  gint64 number;  /* the id, or its hash if it is text */
  FnlSlice label; /* the id if it is text; else `label.data` is NULL */
} FnlOwnerId;

typedef struct
{
  FnlOwnerId id;
  FnlNameId name;
  FnlNameId labels;
  gint64 sort_index;
  const char *title; /* set by fnl_track_set_finish(); NULL in `no_process` */
  gint64 rank;       /* the sort position, set by fnl_track_set_finish() */
} FnlProcess;

struct _FnlEventTrack
{
  FnlProcess *process;
  FnlOwnerId id;
  FnlNameId name;
  gint64 sort_index;
  FnlTrackKind kind;
  gboolean is_kind_known;
  gboolean is_described; /* declared by Fenceline's export, with its name and lanes */
  gboolean has_whole_spans;
  FnlScopeList *scopes;   /* a thread's begins and ends; may be NULL for other tracks */
  FnlTrackWriter *writer; /* NULL until the track has data */
};

typedef struct
{
  FnlBuilder *builder;
  FnlNameTable *names;
  FnlProcess *no_process;

  /* private */
  GPtrArray *processes;
  GPtrArray *tracks;
  GPtrArray *lists;
  FnlIdMap process_indices;
  FnlIdMap track_indices;
} FnlTrackSet;

FnlTrackSet *fnl_track_set_new (FnlBuilder *builder);
void fnl_track_set_free (FnlTrackSet *self);

/* The getters make a process or a track on first use. The set owns the results. */
FnlProcess *fnl_track_set_get_process (FnlTrackSet *self, FnlOwnerId pid);
FnlEventTrack *fnl_track_set_get_thread (FnlTrackSet *self, FnlOwnerId pid, FnlOwnerId tid);

/* Returns a track that has no tid, made on first use. @process, @kind and @key identify it. */
FnlEventTrack *fnl_track_set_get_track (FnlTrackSet *self,
                                        FnlProcess *process,
                                        FnlTrackKind kind,
                                        guint64 key);

/* Returns NULL for an unknown thread. Any number of threads may call this while none changes the
 * set. */
FnlEventTrack *fnl_track_set_find_thread (const FnlTrackSet *self, gint64 pid, gint64 tid);

/* Returns a new list, owned by the set. Unless it stays empty, its `track` must be set before
 * fnl_track_set_finish(). */
FnlScopeList *fnl_track_set_add_list (FnlTrackSet *self);

/* The writer of @track, made on first use. From then on the track's kind cannot change. */
FnlTrackWriter *fnl_track_set_open (FnlTrackSet *self, FnlEventTrack *track);

/* Adds a span to @track. The end of @range may be FNL_TIME_NONE. */
static inline void
fnl_track_set_add_span (FnlTrackSet *self,
                        FnlEventTrack *track,
                        FnlRange range,
                        FnlNameId name,
                        FnlArgs args)
{
  track->has_whole_spans = TRUE;
  fnl_track_writer_add_span (track->writer ?: fnl_track_set_open (self, track), range.start,
                             range.end, fnl_name_table_get_timer (self->names, name, track->kind),
                             args);
}

/* Passes the events of all scope lists to the builder, then names and orders the tracks. */
void fnl_track_set_finish (FnlTrackSet *self);

static inline FnlOwnerId
fnl_owner_id (gint64 number)
{
  return (FnlOwnerId){ .number = number };
}
