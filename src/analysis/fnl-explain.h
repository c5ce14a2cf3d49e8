/* Why one game frame took as long as it did. */

#pragma once

#include "fnl-frame-path.h"
#include "fnl-limiter.h"

G_BEGIN_DECLS

typedef struct
{
  guint64 frame;
  FnlTime length;
  FnlTime median; /* of the frames around it, which are also what the suspects are measured by */
  FnlFrameLimit limit;
  char *verdict; /* a few sentences */

  FnlTable *suspects; /* findings, the likeliest first */
  FnlTable *nearby;   /* findings: pipeline compiles, bookmarks and log lines */
  FnlFramePath *path;
  FnlTable *steps; /* findings, those of the path */
} FnlExplanation;

/* @frame is the index of a game frame. @wait_pattern is as for fnl_waits_new(). */
FnlExplanation *fnl_explanation_new (FnlSession *session,
                                     guint64 frame,
                                     const char *wait_pattern,
                                     GCancellable *cancellable,
                                     GError **error);
void fnl_explanation_free (FnlExplanation *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlExplanation, fnl_explanation_free)

G_END_DECLS
