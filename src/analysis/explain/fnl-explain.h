/* Why one game frame took as long as it did. */

#pragma once

#include "fnl-frame-path.h"
#include "fnl-verdict.h"

G_BEGIN_DECLS

typedef struct
{
  guint64 frame;
  FnlVerdict verdict;
  FnlTable *suspects; /* findings, the likeliest first */
  FnlTable *nearby;   /* findings: pipeline compiles, events, bookmarks and log lines */
  FnlFramePath *path;
  FnlTable *steps; /* findings, those of the path */

  /* private */
  GStringChunk *names;
} FnlExplanation;

/* @frame is the index of a game frame. The median is that of @range, which should be the one whose
 * hitches are shown beside it, or of the whole trace if @range has too few frames. @wait_pattern is
 * as for fnl_waits_new(). */
FnlExplanation *fnl_explanation_new (FnlSession *session,
                                     guint64 frame,
                                     FnlRange range,
                                     const char *wait_pattern,
                                     GCancellable *cancellable,
                                     GError **error);
void fnl_explanation_free (FnlExplanation *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlExplanation, fnl_explanation_free)

G_END_DECLS
