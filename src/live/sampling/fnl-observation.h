/* An observation is one fact that sampling has found about a thread, such as a sample, a wait or
 * its name, on its way from the capture thread to the recording. Times are on CLOCK_MONOTONIC. */

#pragma once

#include "fnl-context-switch.h"
#include "fnl-symbolizer.h"
#include "fnl-unwinder.h"

/* The size of a thread's name in Linux, with its terminator. */
#define FNL_THREAD_NAME_SIZE 16

/* An unwound stack that has no names yet. */
typedef struct
{
  gboolean is_whole;
  gboolean is_guess;
  gboolean is_in_kernel; /* the innermost frame has called the kernel */
  guint n_frames;
  FnlCodeId frames[]; /* innermost first */
} FnlRawStack;

/* A stack with names, reference-counted by g_atomic_rc_box. The locations belong to the namer. */
typedef struct
{
  gboolean is_guess;
  guint n_locations;
  const FnlNamedLocation *locations[]; /* outermost first */
} FnlNamedStack;

typedef enum
{
  FNL_OBSERVED_NAME,
  FNL_OBSERVED_EXIT,
  FNL_OBSERVED_SAMPLE,
  FNL_OBSERVED_KERNEL_TICK, /* a sample in the kernel; the namer guesses its stack */
  /* A stack that is no sample, and only helps to guess the callers of nearby time in the kernel. */
  FNL_OBSERVED_LANDMARK,
  FNL_OBSERVED_WAIT,
  FNL_OBSERVED_TURN,
  FNL_OBSERVED_RUNNING,
} FnlObservationKind;

typedef struct
{
  FnlObservationKind kind;
  guint32 thread;
  FnlRawStack *raw_stack; /* NULL if there is none, or once the namer has set `stack` */
  FnlNamedStack *stack;
  union
  {
    struct
    {
      char thread[FNL_THREAD_NAME_SIZE];
      char process[FNL_THREAD_NAME_SIZE];
      GPid pid;
    } name;
    struct
    {
      FnlTime time;
      FnlTime weight;
    } sample;
    struct
    {
      FnlRange range; /* ends at FNL_TIME_NONE while the wait goes on */
      guint32 holder;
    } wait;
    FnlContextSwitch turn;
    FnlRange running;
  };
} FnlObservation;

/* Within a batch, the observations of each thread are in order of time. */
typedef struct
{
  GArray *observations;
  FnlTime complete_until;
} FnlObservationBatch;

FnlTime fnl_sampling_now (void);

/* Copies @unwound, or makes a stack of one unknown frame if it is NULL. Free it with g_free(). */
FnlRawStack *fnl_raw_stack_new (const FnlUnwoundStack *unwound);
FnlRawStack *fnl_raw_stack_copy (const FnlRawStack *self);

/* An array of FnlObservation that owns their stacks. */
GArray *fnl_observations_new (void);

/* Appends @observation to @observations, which takes ownership of its stacks. */
void fnl_observations_move (GArray *observations, FnlObservation *observation);

FnlObservationBatch *fnl_observation_batch_new (void);
void fnl_observation_batch_free (FnlObservationBatch *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlObservationBatch, fnl_observation_batch_free)
