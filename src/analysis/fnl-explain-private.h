/* The parts of an explanation. */

#pragma once

#include "fnl-explain.h"

G_BEGIN_DECLS

typedef enum
{
  FNL_SUSPECT_WORK,
  FNL_SUSPECT_STALL,      /* a queue waited for the host */
  FNL_SUSPECT_WAIT,       /* most waits are effects rather than causes */
  FNL_SUSPECT_UNTRACED,   /* the frame's thread was in no span */
  FNL_SUSPECT_BACKGROUND, /* ran from before the frame until after it */
  FNL_N_SUSPECT_ROLES,
} FnlSuspectRole;

typedef struct
{
  char *name;
  FnlSuspectRole role;
  FnlEvidence evidence;
  FnlTime time; /* exclusive */
  double usual_time;
  guint64 count; /* 0 for what is no timer */
  double usual_count;
  double blame; /* the part of its excess that nothing else accounts for */
} FnlSuspect;

static inline double
fnl_suspect_get_excess (const FnlSuspect *suspect)
{
  return (double) suspect->time - suspect->usual_time;
}

/* What (FnlSuspect) took longer in @frame than in the median frame of @around, most to blame first.
 */
GArray *fnl_suspects_list (const FnlSession *session,
                           guint64 frame,
                           FnlRange around,
                           const char *wait_pattern,
                           GCancellable *cancellable,
                           GError **error);

FnlTable *fnl_nearby_table_new (FnlSession *session, FnlRange range);

G_END_DECLS
