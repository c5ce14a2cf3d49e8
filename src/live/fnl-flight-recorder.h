/* The flight recorder decides how much of a recording to keep, and saves its spikes to files. */

#pragma once

#include <gio/gio.h>

#include "fnl-session.h"

#define FNL_DEFAULT_SPIKE_MARGIN (2 * FNL_SECOND)
#define FNL_MAX_SPIKE_FILES 100

/* The settings of a flight recorder. A limit or threshold of 0 is off. */
typedef struct
{
  FnlTime keep_time;
  guint64 keep_size;       /* in bytes; limits memory and the spool separately */
  FnlTime spike_threshold; /* a longer frame is a spike, and is saved */
  FnlTime spike_margin;    /* how much is saved before and after a spike */
  const char *spike_stem;  /* spikes are saved as STEM-spike-NUMBER.fnl */
} FnlFlightSettings;

typedef struct _FnlFlightRecorder FnlFlightRecorder;

/* @saved gets the path of each saved spike, or an error. It may be called on another thread. */
FnlFlightRecorder *fnl_flight_recorder_new (void (*saved) (const char *path,
                                                           const GError *error,
                                                           gpointer data),
                                            gpointer data);

/* Frees @self, after waiting for the spikes that are being saved. */
void fnl_flight_recorder_free (FnlFlightRecorder *self);

/* Copies @settings. */
void fnl_flight_recorder_configure (FnlFlightRecorder *self, const FnlFlightSettings *settings);
const FnlFlightSettings *fnl_flight_recorder_get_settings (const FnlFlightRecorder *self);

/* Sets the @time up to which the instruments' data is complete. Instruments lag behind the game, so
 * a spike is not saved until @time has passed the end of its margin. */
void fnl_flight_recorder_set_complete_until (FnlFlightRecorder *self, FnlTime time);

/* Sets the @time up to which the game's own data has no gaps. Later frames are not yet checked for
 * spikes, and while there is a spike threshold, `keep_time` does not drop them. */
void fnl_flight_recorder_set_received_until (FnlFlightRecorder *self, FnlTime time);

/* Checks the new frames for spikes, and starts to save each spike once the data after it has
 * arrived. Returns the time before which data can be dropped, or FNL_TIME_NONE. */
FnlTime fnl_flight_recorder_update (FnlFlightRecorder *self,
                                    FnlSession *session,
                                    gsize memory_size);
