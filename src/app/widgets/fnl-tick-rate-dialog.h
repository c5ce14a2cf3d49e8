/* Asks how fast the clock of a capture runs, when the file does not say. */

#pragma once

#include <adwaita.h>

#include "document/fnl-loader.h"

typedef void (*FnlLoadFunc) (GtkWidget *widget, GFile *file, const FnlReadOptions *options);

/* Asks for the tick rate after @loader failed with FNL_ERROR_NO_TICK_RATE. Unless the user cancels,
 * calls @load with @widget, the loader's file, and its options plus the rate. The dialog is modal
 * over the window of @widget. */
void fnl_tick_rate_dialog_ask (GtkWidget *widget, const FnlLoader *loader, FnlLoadFunc load);
