/* Reduces a thread's stack samples to one stack for each pixel column, and those to rows of
 * boxes. The cost follows the width of the view, not the number of samples. */

#pragma once

#include "fnl-viewport.h"
#include "threads/fnl-sampled-calls.h"

/* In place of a depth: the row of each stack's innermost function. */
#define FNL_INNERMOST_ROW G_MAXUINT

/* Neighbouring columns that show the same sample or wait. */
typedef struct
{
  int left; /* columns; `right` is not included */
  int right;
  FnlCover cover;

  /* private */
  guint n_shared;   /* the frames that it shares with the run that it touches on the left */
  FnlStackId frame; /* the frame that was last asked for */
} FnlStackRun;

typedef struct
{
  int left;
  int right;
  FnlStackId frame; /* the stack up to its function */
  FnlRange range;
  gboolean is_blocked; /* in all its columns */
} FnlCallBox;

/* The FnlStackRun elements of @track. A column shows what covers its middle, or else any sample or
 * wait in it. */
GArray *fnl_stack_runs_new (const FnlSession *session,
                            FnlTrackId track,
                            const FnlViewport *viewport);

/* Fills @boxes, which needs room for one for each run, and returns their number. It is quickest to
 * ask for the deepest row first. */
guint fnl_boxes_of_calls (GArray *runs, const FnlSamples *samples, guint depth, FnlCallBox *boxes);
