/* How long the frames around a frame are, and whether a cap holds them to that. */

#pragma once

#include "fnl-session.h"

/* A frame counts as slow if it is more than this many times as long as the median. */
#define FNL_SLOW_RATIO 1.25

typedef struct
{
  gboolean is_slow;   /* the frame is longer than those around it, by FNL_SLOW_RATIO */
  gboolean is_hitch;  /* the frame is much longer than those around it */
  gboolean is_capped; /* the frame and those around it are held by a frame cap */
  FnlTime period;     /* of the frame cap, or 0 */
} FnlCadence;

/* How long the game worked in the frame at @index. It is called from several threads. */
typedef FnlTime (*FnlWorkFunc) (guint64 index, gconstpointer data);

typedef struct _FnlCadences FnlCadences;

/* Judges @n_frames game frames from @first_frame on. A frame's cadence does not depend on which
 * range was asked for. Free the result with g_free(). */
FnlCadences *fnl_cadences_new (const FnlSession *session,
                               guint64 first_frame,
                               guint64 n_frames,
                               FnlWorkFunc func,
                               gconstpointer data);

FnlCadence fnl_cadences_get (const FnlCadences *self, guint64 index);

/* The range of the middle half of @values. Reorders them. */
double fnl_measure_spread (FnlTime *values, guint n_values);
