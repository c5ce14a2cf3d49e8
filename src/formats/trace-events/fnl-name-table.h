/* Interns the names of events. They are not made timers at once, because a timer needs the kind of
 * its track, which may be known only later. */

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
  GArray *timers; /* FnlTimerId, indexed by name id * FNL_N_TRACK_KINDS + track kind */
  GStringChunk *texts;
  FnlIdMap by_text; /* hash of a text -> FnlNameId; seeded at random against crafted collisions */
  FnlIdMap by_location;
  guint64 seed;
} FnlNameTable;

FnlNameTable *fnl_name_table_new (FnlBuilder *builder);
void fnl_name_table_free (FnlNameTable *self);

FnlNameId fnl_name_table_add (FnlNameTable *self, FnlSlice text);

/* Returns a separate id for @name, whose timers get the source location @file and @line. */
FnlNameId fnl_name_table_locate (FnlNameTable *self, FnlNameId name, FnlNameId file, guint32 line);

/* Both functions set the timer for the name @id on tracks of @kind, which must not be set yet.
 * make_timer() creates a new timer, and set_timer() takes an existing one. */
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

/* These look-ups are thread-safe while the table is not being changed. An unknown @text gives
 * FNL_ID_NONE. The text from fnl_name_table_get() is NUL-terminated. */
FnlNameId fnl_name_table_find (const FnlNameTable *self, FnlSlice text);
FnlSlice fnl_name_table_get (const FnlNameTable *self, FnlNameId id);
