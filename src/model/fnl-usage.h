/* Which timers, tracks, stacks and other ids some data refers to. A saved range defines only
 * those, and a flight recorder forgets the others. */

#pragma once

#include "fnl-id-map.h"
#include "fnl-session.h"

typedef struct _FnlUsage FnlUsage;

/* What the data in @range uses. Reads every span there. @session must outlast the result. */
FnlUsage *fnl_usage_new (const FnlSession *session, FnlRange range);
void fnl_usage_free (FnlUsage *self);

gboolean fnl_usage_has (const FnlUsage *self, FnlIdKind kind, guint64 id);
guint64 fnl_usage_count (const FnlUsage *self, FnlIdKind kind);

/* Marks @id as used, with all that it refers to, such as the callers of a stack. An id that the
 * session lacks, such as FNL_ID_NONE, is ignored. */
void fnl_usage_add (FnlUsage *self, FnlIdKind kind, guint64 id);

/* A game defines a name once and may use it at any later time, so some unused ones are spared. This
 * moves up to @n_spares of @entries (FnlIdMapEntry, keyed by the game's ids) to the front, and
 * returns how many. Games count their ids up, so half are the lowest, which were made at start-up,
 * and half the highest, which were made last. */
guint fnl_usage_choose_spares (GArray *entries, guint n_spares);

/* Prunes a @map from a game's ids to ids of @kind. Up to @n_spares unused entries are marked as
 * used, and the other unused ones are removed. */
void fnl_usage_prune_map (FnlUsage *self, FnlIdKind kind, FnlIdMap *map, guint n_spares);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlUsage, fnl_usage_free)
