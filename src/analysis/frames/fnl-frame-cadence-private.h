/* A frame's "cadence": how its length compares with the frames around it, and whether a frame cap
 * sets their length. */

#pragma once

#include "fnl-session.h"

/* A frame counts as slow if it is more than this many times as long as the median. */
#define FNL_SLOW_RATIO 1.25

typedef struct
{
  gboolean is_slow;   /* the frame is longer than those around it, by FNL_SLOW_RATIO */
  gboolean is_hitch;  /* the frame is much longer than those around it */
  gboolean is_capped; /* the frame and those around it are held by a frame cap */
  FnlTime period;     /* the frame time that the cap enforces, or 0 without a cap */
} FnlCadence;

/* Returns how long the game worked in the frame at @index. Called from several threads at once. */
typedef FnlTime (*FnlWorkFunc) (guint64 index, gconstpointer data);

typedef struct _FnlCadences FnlCadences;

/* Finds the cadence (slow, hitch or capped) of @n_frames game frames from @first_frame on. A
 * frame's result does not depend on the range asked for. Free the result with g_free(). */
FnlCadences *fnl_cadences_new (const FnlSession *session,
                               guint64 first_frame,
                               guint64 n_frames,
                               FnlWorkFunc func,
                               gconstpointer data);

FnlCadence fnl_cadences_get (const FnlCadences *self, guint64 index);
