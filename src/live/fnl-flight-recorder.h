/* The flight recorder's rules: what to let go of, and which frames to save by itself. */

#pragma once

#include <gio/gio.h>

#include "fnl-session.h"

G_BEGIN_DECLS

#define FNL_DEFAULT_SPIKE_MARGIN (2 * FNL_SECOND)
#define FNL_MAX_SPIKE_FILES 100

/* Each is off when it is 0. */
typedef struct
{
  FnlTime keep_time;
  guint64 keep_size;       /* in memory, and again on disk */
  FnlTime spike_threshold; /* a longer frame is saved, */
  FnlTime spike_margin;    /* with this much before and after it, */
  const char *spike_stem;  /* as STEM-spike-NUMBER.fnl */
} FnlFlightSettings;

typedef struct _FnlFlight FnlFlight;

/* @saved is called on another thread, with the path of a spike or with an error. */
FnlFlight *fnl_flight_new (void (*saved) (const char *path, const GError *error, gpointer data),
                           gpointer data);

/* Waits for the spikes that are being saved. */
void fnl_flight_free (FnlFlight *self);

/* Copies @settings. */
void fnl_flight_configure (FnlFlight *self, const FnlFlightSettings *settings);
const FnlFlightSettings *fnl_flight_get_settings (const FnlFlight *self);

/* Looks at the new frames, and starts to save the spikes whose margin has arrived. Returns the time
 * before which nothing need be kept, or FNL_TIME_NONE. */
FnlTime fnl_flight_update (FnlFlight *self, FnlSession *session, gsize memory_size);

G_END_DECLS
