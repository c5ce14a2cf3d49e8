/* The stack samples that lie on critical paths. What a thread did while no frame waited for it is
 * not among them, and neither is the sleep of a frame cap. */

#pragma once

#include "fnl-account-private.h"
#include "samples/fnl-stack-totals-private.h"

/* What one thread did in one state. */
typedef struct
{
  FnlTrackId track;
  FnlSampleStates state;
  FnlStackTotals totals;
  FnlRange range; /* from its first step with a sample to its last */
} FnlPathActivity;

/* A zero-filled struct is a valid empty set of samples. */
typedef struct
{
  GArray *activities; /* FnlPathActivity; NULL until a path is added */
  FnlIdMap indices;
  guint64 n_frames;
  FnlTime length; /* the total of the frames that were added */
  FnlTime margin; /* see fnl-tick-margin.h; only fnl_path_samples_add_frames() sets it */
} FnlPathSamples;

void fnl_path_samples_clear (FnlPathSamples *self);

/* Adds the steps of @path, and its waits for locks, which the path itself leaves for the holder. */
void fnl_path_samples_add (FnlPathSamples *self,
                           const FnlSession *session,
                           const FnlFramePath *path);

/* Adds up to @limit of the accountant's frames, evenly spread, of those no longer than @longest. */
void fnl_path_samples_add_frames (FnlPathSamples *self,
                                  const FnlAccountant *accountant,
                                  FnlTime longest,
                                  guint limit,
                                  GCancellable *cancellable);

/* The activity of @track in @state, or NULL if no path had it. */
const FnlPathActivity *fnl_path_samples_find (const FnlPathSamples *self,
                                              FnlTrackId track,
                                              FnlSampleStates state);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlPathSamples, fnl_path_samples_clear)
