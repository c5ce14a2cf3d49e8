/* Lays a thread's stack samples out over time, and finds calls in them. A *call* is a stretch in
 * which the stacks have the same functions from the root down to some depth. Samples cannot tell
 * one long call from many short ones in a row. */

#pragma once

#include "fnl-session.h"

/* The most stacks that fnl_stacks_find_trunk() takes. */
#define FNL_N_STACK_PROBES 31

/* A "cover": the time that one stack sample or one sampled wait stands for. */
typedef struct
{
  FnlRange range;
  FnlStackId stack;
  gboolean is_blocked;
} FnlCover;

/* A call found in the stack samples. It refers to its stack by a time and not by a stack id, since
 * the flight recorder reuses those ids. */
typedef struct
{
  FnlRange range;
  FnlTime probe; /* a time within the call; the stack sampled there gives its functions */
  guint16 depth; /* the depth of the call's function in the stack; 0 is the outermost */
  /* If set, the call ends when its function calls another function of the game, or when the thread
   * blocks or resumes. See fnl_cover_get_innermost(). */
  gboolean is_innermost;
} FnlSampledCall;

typedef struct
{
  guint64 n_samples;
  FnlTime running; /* the CPU time that the samples stand for */
  FnlTime blocked;
} FnlCallFigures;

/* The stack cut off after the frame at @depth, or FNL_ID_NONE if it has no such frame. */
FnlStackId fnl_stack_get_frame (const FnlSamples *samples, FnlStackId stack, guint depth);

/* How many frames of two stacks, from the root on, are of the same functions. */
guint fnl_stacks_count_shared (const FnlSamples *samples, FnlStackId a, FnlStackId b);

/* The longest stack prefix that at least @quorum of @stacks share, or FNL_ID_NONE. */
FnlStackId fnl_stacks_find_trunk (const FnlSamples *samples,
                                  const FnlStackId *stacks,
                                  guint n_stacks,
                                  guint quorum);

/* The stack up to the most informative frame of @cover: the game's innermost function, or for a
 * wait the call that blocked. */
FnlStackId fnl_cover_get_innermost (const FnlCover *cover, const FnlSamples *samples);

/* The time that the sample at @index stands for: the CPU time before it, extended a little if that
 * closes a gap to the previous sample or to where the thread woke or blocked. It may span
 * preemptions, but never a wait. */
FnlCover fnl_thread_get_sample_cover (const FnlSession *session, FnlTrackId track, guint64 index);

/* Finds the sample or sampled wait that stands for @time. Returns FALSE if there is none. */
gboolean fnl_thread_find_cover (const FnlSession *session,
                                FnlTrackId track,
                                FnlTime time,
                                FnlCover *cover);

/* Like fnl_thread_find_cover(), but if no cover holds @time, finds the nearest one after it (if
 * @forward) or before it. */
gboolean fnl_thread_find_next_cover (const FnlSession *session,
                                     FnlTrackId track,
                                     FnlTime time,
                                     gboolean forward,
                                     FnlCover *cover);

/* The stack from the root to the function of @call, or FNL_ID_NONE if @session has dropped it. */
FnlStackId fnl_sampled_call_get_stack (const FnlSampledCall *call,
                                       const FnlSession *session,
                                       FnlTrackId track);

/* Extends the range of @call over the adjoining samples and waits that are in the same call. Their
 * number is limited, so that this is quick enough to run on each move of the pointer. */
void fnl_sampled_call_extend (FnlSampledCall *call, const FnlSession *session, FnlTrackId track);

/* Counts the samples and waits in the range of @call that are in its function. */
FnlCallFigures fnl_sampled_call_measure (const FnlSampledCall *call,
                                         const FnlSession *session,
                                         FnlTrackId track);

/* Each function below sets @call, and returns FALSE if there is no such call. */

/* Finds the call of the innermost function at @time, as fnl_cover_get_innermost() defines it. */
gboolean fnl_thread_find_innermost_call (const FnlSession *session,
                                         FnlTrackId track,
                                         FnlTime time,
                                         FnlSampledCall *call);

/* Finds the deepest call of a game function that most of the samples in @range are in. */
gboolean fnl_thread_find_chief_call (const FnlSession *session,
                                     FnlTrackId track,
                                     FnlRange range,
                                     FnlSampledCall *call);

/* Moves @call to the next call (if @forward) or the previous one at the same depth of the stack, or
 * for an `is_innermost` call to the neighbouring innermost one. */
gboolean fnl_sampled_call_step (FnlSampledCall *call,
                                const FnlSession *session,
                                FnlTrackId track,
                                gboolean forward);

/* Moves @call to its longest callee, as estimated from the stacks at a few evenly spread times. */
gboolean fnl_sampled_call_descend (FnlSampledCall *call,
                                   const FnlSession *session,
                                   FnlTrackId track);
