/* The set of timers, tracks, stacks and other ids that some data refers to. Saving a range writes
 * only these ids, and a flight recorder frees all others. */

#pragma once

#include "fnl-id-map.h"
#include "fnl-session.h"

typedef struct _FnlUsage FnlUsage;

/* Collects the ids that the data in @range refers to, which reads every span there. @session must
 * outlive the result. */
FnlUsage *fnl_usage_new (const FnlSession *session, FnlRange range);
void fnl_usage_free (FnlUsage *self);

gboolean fnl_usage_has (const FnlUsage *self, FnlIdKind kind, guint64 id);
guint64 fnl_usage_count (const FnlUsage *self, FnlIdKind kind);

/* Marks @id as used, with all that it refers to, such as the callers of a stack. An id that the
 * session lacks, such as FNL_ID_NONE, is ignored. */
void fnl_usage_add (FnlUsage *self, FnlIdKind kind, guint64 id);

/* Chooses which unused ids to keep, since a game defines a name once and may use it at any later
 * time. Moves up to @n_spares of @entries (FnlIdMapEntry, keyed by the game's ids) to the front,
 * and returns how many. Games number their ids upwards, so half of the spares are the lowest ids,
 * made at start-up, and half are the highest, made last. */
guint fnl_usage_choose_spares (GArray *entries, guint n_spares);

/* Removes the unused entries of @map, which maps a game's ids to ids of @kind. Up to @n_spares of
 * them are kept instead, and marked as used. */
void fnl_usage_prune_map (FnlUsage *self, FnlIdKind kind, FnlIdMap *map, guint n_spares);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlUsage, fnl_usage_free)
