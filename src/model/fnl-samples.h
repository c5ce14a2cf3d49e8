/* Stack samples: where each thread ran, and where it was blocked. */

#pragma once

#include "fnl-code-location.h"
#include "fnl-model-types.h"
#include "fnl-paged-array.h"

/* A key of a session's `details`, present if samples could be taken only on the kernel's ticks. Its
 * value is the time between two ticks, as in "4000000 ns". */
#define FNL_DETAIL_SAMPLING_TICK "Sampling tick"

/* Indices into the arrays of FnlSamples, valid for as long as an FnlTimerId. A function's id is
 * that of one of its locations. The caller of an outermost frame is FNL_ID_NONE. */
typedef guint32 FnlLocationId;
typedef guint32 FnlFunctionId;
typedef guint32 FnlStackId;

/* An FnlCodeLocation as a session stores it. Locations with the same name and module belong to the
 * same function. */
typedef struct
{
  const char *name;
  const char *module; /* or NULL */
  const char *file;   /* or NULL */
  guint32 line;
  FnlCodeFlags flags;
  FnlFunctionId function;
  guint32 name_hash;
} FnlLocation;

/* A call stack, as its innermost frame and the stack of that frame's caller. */
typedef struct
{
  FnlStackId caller;
  FnlLocationId location;
  guint32 depth; /* the number of frames in the stack */
} FnlStack;

/* A stack sample: the thread was running in `stack` at `time`. Its whole weight counts in the range
 * that contains `time`. */
typedef struct
{
  FnlTime time;
  guint32 weight; /* the CPU time that the sample stands for, in ns */
  FnlStackId stack;
} FnlSample;

/* An interval in which a thread was blocked, with its call stack. Read its times through
 * fnl_session_get_wait_range(). */
typedef struct
{
  FnlTime start; /* the wait may have begun before the trace did */
  FnlTime end;   /* FNL_TIME_NONE while the thread is still blocked */
  FnlStackId stack;
  FnlTrackId holder; /* the thread that held the awaited mutex, or FNL_ID_NONE */
  gboolean is_guess; /* a frame of the stack had to be guessed */
} FnlSampledWait;

#define FNL_SAMPLED_WAIT_NONE                                                                      \
  ((FnlSampledWait){ FNL_TIME_NONE, FNL_TIME_NONE, FNL_ID_NONE, FNL_ID_NONE })

typedef struct
{
  FnlPagedArray samples; /* packed FnlSample, by time */
  FnlPagedArray waits;   /* packed FnlSampledWait, by start */
} FnlThreadSamples;

typedef struct
{
  FnlPagedArray locations;   /* FnlLocation */
  FnlPagedArray stacks;      /* FnlStack */
  FnlThreadSamples *threads; /* indexed by track id; tracks from `n_threads` on have no samples */
  guint n_threads;
} FnlSamples;

static inline const FnlLocation *
fnl_samples_get_location (const FnlSamples *self, FnlLocationId id)
{
  return fnl_paged_array_get (&self->locations, id);
}

static inline const FnlStack *
fnl_samples_get_stack (const FnlSamples *self, FnlStackId id)
{
  return fnl_paged_array_get (&self->stacks, id);
}

/* The innermost frame of a stack. */
static inline const FnlLocation *
fnl_samples_get_leaf (const FnlSamples *self, FnlStackId id)
{
  return fnl_samples_get_location (self, fnl_samples_get_stack (self, id)->location);
}

/* Never NULL: a track that was not sampled has empty arrays. */
const FnlThreadSamples *fnl_samples_get_thread (const FnlSamples *self, FnlTrackId track);

static inline gboolean
fnl_thread_samples_is_empty (const FnlThreadSamples *self)
{
  return fnl_paged_array_length (&self->samples) + fnl_paged_array_length (&self->waits) == 0;
}

/* The index of the first wait that ends after @time, or `waits.end`. */
guint64 fnl_thread_samples_search_wait (const FnlThreadSamples *self, FnlTime time);

/* Like FNL_FOR_RANGE, over the waits of an FnlThreadSamples that overlap @range. */
#define FNL_FOR_WAITS(wait, thread, range)                                                         \
  FNL_FOR_INDICES (FnlSampledWait, wait, &(thread)->waits,                                         \
                   fnl_thread_samples_search_wait (thread, (range).start),                         \
                   fnl_paged_array_search (&(thread)->waits, (range).end))

/* Whether any thread has a sample, or a wait with a stack. */
gboolean fnl_samples_has_any (const FnlSamples *self);

/* The number of samples, without the waits. */
guint64 fnl_samples_count (const FnlSamples *self);

/* Whether @location is the game's own code, and neither system code nor a placeholder frame. */
static inline gboolean
fnl_location_is_of_game (const FnlLocation *location)
{
  return (location->flags & (FNL_CODE_SYSTEM | FNL_CODE_NO_FUNCTION)) == 0;
}

/* Whether @location is a real function, and not internal to a library. Internal names have a
 * leading underscore, as in __gthread_mutex_lock and std::_Rb_tree. */
gboolean fnl_location_is_public (const FnlLocation *location);

/* A stack in brief: the game's innermost function, and the library function that it called. */
typedef struct
{
  FnlStackId caller; /* the stack up to the game's innermost function, or FNL_ID_NONE */
  FnlStackId call;   /* the stack up to the library function that the game called, or FNL_ID_NONE */
} FnlStackGist;

FnlStackGist fnl_samples_get_gist (const FnlSamples *self, FnlStackId stack);
