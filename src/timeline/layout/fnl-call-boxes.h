/* Reduces a thread's stack samples to one stack for each pixel column, and then merges the stacks
 * into rows of boxes. The cost depends on the width of the view, not on the number of samples. */

#pragma once

#include "fnl-viewport.h"
#include "threads/fnl-sampled-calls.h"

/* A special depth that stands for the row showing each stack's innermost function. */
#define FNL_INNERMOST_ROW G_MAXUINT

/* Neighbouring columns that show the same sample or wait. */
typedef struct
{
  int left; /* in pixel columns; `right` is exclusive */
  int right;
  FnlCover cover;

  /* private */
  guint n_shared;   /* stack frames shared with the adjoining run on the left */
  FnlStackId frame; /* caches the stack frame of the last look-up by depth */
} FnlStackRun;

typedef struct
{
  int left;
  int right;
  FnlStackId frame; /* the stack from the outermost caller to the box's function */
  FnlRange range;
  gboolean is_blocked; /* the thread is blocked in all of the box's columns */
} FnlCallBox;

/* Returns an array of FnlStackRun for @track. A column shows the sample or wait that covers its
 * middle, or else any other that falls in it. */
GArray *fnl_stack_runs_new (const FnlSession *session,
                            FnlTrackId track,
                            const FnlViewport *viewport);

/* Fills @boxes with the row at @depth, and returns the number of boxes. @boxes needs room for one
 * for each of @runs. It is quickest to ask for the deepest row first. */
guint fnl_boxes_of_calls (GArray *runs, const FnlSamples *samples, guint depth, FnlCallBox *boxes);
