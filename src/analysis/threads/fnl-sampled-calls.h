/* Lays a thread's stack samples out over time, and finds calls in them. A *call* is a stretch in
 * which the stacks have the same functions from the root down to some depth. Samples cannot tell
 * one long call from many short ones in a row. */

#pragma once

#include "fnl-session.h"

/* The most stacks that fnl_stacks_find_trunk() takes. */
#define FNL_N_STACK_PROBES 31

/* The time that one sample or one sampled wait stands for. */
typedef struct
{
  FnlRange range;
  FnlStackId stack;
  gboolean is_blocked;
} FnlCover;

/* A call found in the stack samples. It holds no stack id, since a flight recorder reuses those. */
typedef struct
{
  FnlRange range;
  FnlTime probe; /* a time in it that has a cover, whose stack gives the functions */
  guint16 depth; /* of its function; the outermost frame has 0 */
  /* The call lasts only while its function is the one that fnl_cover_get_innermost() gives. */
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

/* A sample covers the CPU time before it, and reaches a little further if that closes a gap to the
 * previous sample or to an edge of the thread's turn. It spans preemptions, but never a wait. */
FnlCover fnl_thread_get_sample_cover (const FnlSession *session, FnlTrackId track, guint64 index);

/* Finds the cover that holds @time. */
gboolean fnl_thread_find_cover (const FnlSession *session,
                                FnlTrackId track,
                                FnlTime time,
                                FnlCover *cover);

/* Finds the cover that holds @time, or else the nearest after it, or before it. */
gboolean fnl_thread_find_next_cover (const FnlSession *session,
                                     FnlTrackId track,
                                     FnlTime time,
                                     gboolean forward,
                                     FnlCover *cover);

/* The stack up to the function of @call, or FNL_ID_NONE if @session no longer has it. */
FnlStackId fnl_sampled_call_get_stack (const FnlSampledCall *call,
                                       const FnlSession *session,
                                       FnlTrackId track);

/* Widens @call over the adjoining covers that continue it. Their number is limited, so that this
 * is quick enough for each move of the pointer. */
void fnl_sampled_call_extend (FnlSampledCall *call, const FnlSession *session, FnlTrackId track);

/* Counts the samples and waits in the range of @call that are in its function. */
FnlCallFigures fnl_sampled_call_measure (const FnlSampledCall *call,
                                         const FnlSession *session,
                                         FnlTrackId track);

/* Each function below sets @call, and returns FALSE if there is no such call. */

/* The call at @time of the innermost function. */
gboolean fnl_thread_find_innermost_call (const FnlSession *session,
                                         FnlTrackId track,
                                         FnlTime time,
                                         FnlSampledCall *call);

/* The deepest call of a function of the game that fills most of what was sampled in @range. */
gboolean fnl_thread_find_chief_call (const FnlSession *session,
                                     FnlTrackId track,
                                     FnlRange range,
                                     FnlSampledCall *call);

/* Moves @call to the next or the previous one in its row. */
gboolean fnl_sampled_call_step (FnlSampledCall *call,
                                const FnlSession *session,
                                FnlTrackId track,
                                gboolean forward);

/* Moves @call to the longest of the calls that it makes, going by a few probes. */
gboolean fnl_sampled_call_descend (FnlSampledCall *call,
                                   const FnlSession *session,
                                   FnlTrackId track);
