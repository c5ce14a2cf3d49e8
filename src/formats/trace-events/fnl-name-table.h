/* Gives ids to the names of events. A name becomes a timer only once the kind of its track is
 * known. */

#pragma once

#include "build/fnl-builder.h"
#include "fnl-id-map.h"
#include "io/fnl-slice.h"

typedef guint32 FnlNameId;

#define FNL_NAME_EMPTY 0

typedef struct
{
  /* private */
  FnlBuilder *builder;
  GArray *names;
  GArray *timers; /* for each name, one of each kind */
  GStringChunk *texts;
  FnlIdMap by_text; /* by the text's hash, with a random seed against crafted collisions */
  FnlIdMap by_location;
  guint64 seed;
} FnlNameTable;

FnlNameTable *fnl_name_table_new (FnlBuilder *builder);
void fnl_name_table_free (FnlNameTable *self);

FnlNameId fnl_name_table_add (FnlNameTable *self, FnlSlice text);

/* A further id for @name, whose timers have that source location. */
FnlNameId fnl_name_table_locate (FnlNameTable *self, FnlNameId name, FnlNameId file, guint32 line);

/* Both functions give a name its timer of @kind, which it must not have yet: the first makes a new
 * timer, and the second takes an existing one. */
FnlTimerId fnl_name_table_make_timer (FnlNameTable *self, FnlNameId id, FnlTrackKind kind);
void fnl_name_table_set_timer (FnlNameTable *self,
                               FnlNameId id,
                               FnlTrackKind kind,
                               FnlTimerId timer);

/* The timer of a name and a kind, or FNL_ID_NONE if it has not been made. */
static inline FnlTimerId
fnl_name_table_find_timer (const FnlNameTable *self, FnlNameId id, FnlTrackKind kind)
{
  return g_array_index (self->timers, FnlTimerId, (gsize) id * FNL_N_TRACK_KINDS + kind);
}

static inline FnlTimerId
fnl_name_table_get_timer (FnlNameTable *self, FnlNameId id, FnlTrackKind kind)
{
  FnlTimerId timer = fnl_name_table_find_timer (self, id, kind);

  return G_LIKELY (timer != FNL_ID_NONE) ? timer : fnl_name_table_make_timer (self, id, kind);
}

/* Look-ups, which any number of threads may make while none changes the table. Finding a new name
 * gives FNL_ID_NONE. A name's text has a NUL after it. */
FnlNameId fnl_name_table_find (const FnlNameTable *self, FnlSlice text);
FnlSlice fnl_name_table_get (const FnlNameTable *self, FnlNameId id);
