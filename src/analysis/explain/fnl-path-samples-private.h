/* Collects the stack samples that lie on critical paths. That leaves out work that no frame waited
 * for, and the sleep of a frame cap. */

#pragma once

#include "fnl-account-private.h"
#include "samples/fnl-stack-totals-private.h"

/* The running or the blocked samples of one thread, summed by stack. */
typedef struct
{
  FnlTrackId track;
  FnlSampleStates state;
  FnlStackTotals totals;
  FnlRange range; /* from the thread's first step that has a sample to its last such step */
} FnlPathActivity;

/* A zero-filled struct is a valid empty set of samples. */
typedef struct
{
  GArray *activities; /* FnlPathActivity; NULL until a path is added */
  FnlIdMap indices;
  guint64 n_frames;
  FnlTime length; /* the total length of the frames that were added */
  /* How far sampling may put the times off; see fnl-tick-margin.h. Only
   * fnl_path_samples_add_frames() sets it. */
  FnlTime margin;
} FnlPathSamples;

void fnl_path_samples_clear (FnlPathSamples *self);

/* Adds the samples within the steps of @path. Also adds the blocked samples of its waits for locks,
 * which are not steps because the path follows the lock's holder instead. */
void fnl_path_samples_add (FnlPathSamples *self,
                           const FnlSession *session,
                           const FnlFramePath *path);

/* Adds the samples on the critical paths of up to @limit of the accountant's frames. They are
 * picked evenly from the frames that are no longer than @longest. */
void fnl_path_samples_add_frames (FnlPathSamples *self,
                                  const FnlAccountant *accountant,
                                  FnlTime longest,
                                  guint limit,
                                  GCancellable *cancellable);

/* The samples of @track in @state, or NULL if none of the added paths had any. */
const FnlPathActivity *fnl_path_samples_find (const FnlPathSamples *self,
                                              FnlTrackId track,
                                              FnlSampleStates state);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlPathSamples, fnl_path_samples_clear)
