/* The flight recorder decides how much of a recording to keep, and saves its spikes to files. */

#pragma once

#include <gio/gio.h>

#include "fnl-session.h"

#define FNL_DEFAULT_SPIKE_MARGIN (2 * FNL_SECOND)
#define FNL_MAX_SPIKE_FILES 100

/* A limit or threshold of 0 is off. */
typedef struct
{
  FnlTime keep_time;
  guint64 keep_size;       /* applies to memory and to the spool separately */
  FnlTime spike_threshold; /* a longer frame is a spike, and is saved */
  FnlTime spike_margin;    /* how much is saved before and after a spike */
  const char *spike_stem;  /* spikes are saved as STEM-spike-NUMBER.fnl */
} FnlFlightSettings;

typedef struct _FnlFlightRecorder FnlFlightRecorder;

/* @saved is called on another thread, with the path of a spike or with an error. */
FnlFlightRecorder *fnl_flight_recorder_new (void (*saved) (const char *path,
                                                           const GError *error,
                                                           gpointer data),
                                            gpointer data);

/* Waits for the spikes that are being saved. */
void fnl_flight_recorder_free (FnlFlightRecorder *self);

/* Copies @settings. */
void fnl_flight_recorder_configure (FnlFlightRecorder *self, const FnlFlightSettings *settings);
const FnlFlightSettings *fnl_flight_recorder_get_settings (const FnlFlightRecorder *self);

/* A spike is not saved before @time has passed its margin, since instruments lag behind the game.
 */
void fnl_flight_recorder_set_complete_until (FnlFlightRecorder *self, FnlTime time);

/* The game's own data after @time still has holes. With a spike threshold, the frames there are not
 * looked at yet, and the time limit does not drop them. */
void fnl_flight_recorder_set_received_until (FnlFlightRecorder *self, FnlTime time);

/* Looks at the new frames, and starts to save the spikes whose margin has arrived. Returns the time
 * before which nothing need be kept, or FNL_TIME_NONE. */
FnlTime fnl_flight_recorder_update (FnlFlightRecorder *self,
                                    FnlSession *session,
                                    gsize memory_size);
