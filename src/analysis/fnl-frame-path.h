/* The critical path of one game frame: back from its last GPU work, or from its end if that is
 * later, to its start, always along what ended last. */

#pragma once

#include "fnl-arrow.h"
#include "fnl-findings.h"

G_BEGIN_DECLS

typedef enum
{
  FNL_PATH_RUNNING,
  FNL_PATH_QUEUED,   /* free to go on, but not yet doing so */
  FNL_PATH_BLOCKED,  /* waiting for something that the path cannot follow */
  FNL_PATH_UNTRACED, /* the trace cannot tell */
  FNL_N_PATH_STATES,
} FnlPathState;

typedef struct
{
  FnlRange range;
  FnlTrackId track;
  FnlPathState state;
  const char *name; /* lasts as long as the path */
  FnlEvidence evidence;
} FnlPathStep;

typedef struct
{
  FnlRange range;
  GArray *steps;  /* FnlPathStep; they tile the range, in order */
  GArray *arrows; /* FnlArrow, wherever the path changes tracks */
  FnlTime totals[FNL_N_PATH_STATES];

  /* private */
  GStringChunk *names;
} FnlFramePath;

/* @wait_pattern is as for fnl_waits_new(). There are no steps when no track has any of the frame.
 */
FnlFramePath *fnl_frame_path_new (const FnlSession *session,
                                  guint64 frame,
                                  const char *wait_pattern);
void fnl_frame_path_free (FnlFramePath *self);

/* Findings, a row for each step. */
FnlTable *fnl_frame_path_table_new (FnlSession *session, const FnlFramePath *path);

/* Such as "queued"; never translated. */
const char *fnl_path_state_get_key (FnlPathState state);

/* Translated. */
const char *fnl_path_state_get_title (FnlPathState state);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlFramePath, fnl_frame_path_free)

G_END_DECLS
