/* The flight recorder's settings, which hold for every recording, and their dialog. */

#pragma once

#include "fnl-dialog.h"
#include "fnl-flight-recorder.h"

#define FNL_TYPE_FLIGHT_DIALOG (fnl_flight_dialog_get_type ())
G_DECLARE_FINAL_TYPE (FnlFlightDialog, fnl_flight_dialog, FNL, FLIGHT_DIALOG, FnlDialog)

/* The settings key, which changes each time that the dialog is applied. */
#define FNL_FLIGHT_KEY "flight-recorder"

/* Reads the flight recorder's settings. @title goes into the names of spike files. The caller frees
 * `spike_stem`. */
FnlFlightSettings fnl_flight_settings_load (const char *title);

/* A text for the user, such as "keeps the last 30 s", or NULL if there is no limit. */
char *fnl_flight_settings_dup_limit_text (void);
