/* The instrument that samples the stacks and thread states of a local program.
 *
 *   perf events, or timers and /proc ─> tracker ─> namer ─> observation writer
 *   └─────────── capture thread ──────────────┘   own thread   recording's thread */

#pragma once

#include "fnl-instrument.h"

#define FNL_DEFAULT_SAMPLE_RATE 1000
#define FNL_MIN_SAMPLE_RATE 10
#define FNL_MAX_SAMPLE_RATE 10000

/* How a program is sampled. The GSettings schema repeats these numbers. */
typedef enum
{
  FNL_SAMPLING_AUTO, /* perf events, or timers where those are refused */
  FNL_SAMPLING_PERF,
  FNL_SAMPLING_TIMER,
  FNL_SAMPLING_OFF,
} FnlSamplingMethod;

/* @name is "auto", "perf", "timer" or "off". */
gboolean fnl_sampling_method_parse (const char *name, FnlSamplingMethod *method);

/* @method must not be FNL_SAMPLING_OFF. @rate is in samples for each second of a thread's CPU time.
 * Fails only for FNL_SAMPLING_PERF, when the system refuses perf events. */
FnlInstrument *fnl_sampler_new (FnlSamplingMethod method, guint rate, GError **error);
