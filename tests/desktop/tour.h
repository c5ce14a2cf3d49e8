/* A walk through all that the window can show, without keys or a pointer. */

#pragma once

#include "fnl-ui.h"

/* @place is the id of a panel, or the name of the action that opened a dialog. */
typedef void (*TourFunc) (GtkWindow *window, const char *place);

/* Stops at the welcome page, at each panel of a recording of the demo, and in each dialog. @func
 * may be NULL. */
void take_tour (FnlWindow *window, TourFunc func);
