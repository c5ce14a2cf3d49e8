/* The things that a comparison follows through both runs. */

#pragma once

#include "fnl-compare.h"
#include "fnl-noise-private.h"

G_BEGIN_DECLS

typedef struct
{
  FnlBlocks values; /* a timer's exclusive time, or a stat's value */
  double inclusive; /* these two are totals */
  guint64 count;
  double highest;
  FnlRange highest_frame;
} FnlMeasurement;

typedef struct
{
  const char *name;
  const char *kind;
  gboolean is_cost; /* more of it is worse */
  FnlMeasurement sides[FNL_N_SIDES];
} FnlSubject;

typedef struct
{
  FnlSubject frame;
  GPtrArray *timers; /* FnlSubject, matched by name and kind */
  GPtrArray *stats;
  GStringChunk *names;
} FnlSubjects;

/* Initialises @self even on failure. */
gboolean fnl_subjects_init (FnlSubjects *self,
                            const FnlCompareQuery *query,
                            GCancellable *cancellable,
                            GError **error);
void fnl_subjects_clear (FnlSubjects *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlSubjects, fnl_subjects_clear)

G_END_DECLS
