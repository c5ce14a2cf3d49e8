/* A button whose popover edits the pattern of the timers that count as waits. */

#pragma once

#include <adwaita.h>

#define FNL_TYPE_WAIT_BUTTON (fnl_wait_button_get_type ())
G_DECLARE_FINAL_TYPE (FnlWaitButton, fnl_wait_button, FNL, WAIT_BUTTON, AdwBin)
