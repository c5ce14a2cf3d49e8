/* Why one game frame took as long as it did. The tables are findings (fnl-findings.h). */

#pragma once

#include "fnl-frame-path.h"
#include "fnl-verdict.h"

typedef struct
{
  guint64 frame;
  FnlVerdict verdict;
  FnlTable *suspects;  /* a row for each suspect, the likeliest first */
  FnlTable *functions; /* a row for each suspect function in the stack samples, likeliest first */
  FnlTable *nearby;    /* pipeline compiles, events, bookmarks and log lines around the frame */
  FnlFramePath *path;
  FnlTable *steps; /* a row for each step of `path` */

  /* private */
  GStringChunk *names;
} FnlExplanation;

/* Explains the game frame at the index @frame. The verdict quotes the median of @range, so pass the
 * range whose hitches are shown beside it; if that has too few frames, the whole trace is used.
 * @wait_pattern is as for fnl_waits_new(). */
FnlExplanation *fnl_explanation_new (FnlSession *session,
                                     guint64 frame,
                                     FnlRange range,
                                     const char *wait_pattern,
                                     GCancellable *cancellable,
                                     GError **error);
void fnl_explanation_free (FnlExplanation *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlExplanation, fnl_explanation_free)
