/* A window that records a game. Its panels can use these actions, which are enabled while the game
 * takes commands:
 *
 *   win.gpu-statistics  a boolean state: whether the game measures pipeline statistics
 *   win.capture-memory  asks for a snapshot of GPU memory, which then turns up in the session */

#pragma once

#include "fnl-recording.h"
#include "window/fnl-window.h"

G_BEGIN_DECLS

/* Takes @source. A window that shows something already opens another for it. */
void fnl_window_record (FnlWindow *self, FnlSource *source);

/* NULL when the session came from no game. */
FnlRecording *fnl_window_get_recording (FnlWindow *self);

/* Stops the recording, if there is one, and lets go of it without waiting. */
void fnl_window_close_recording (FnlWindow *self);

/* Offers the recordings that a crash left behind, if there are any. */
void fnl_window_offer_recovery (FnlWindow *self);

G_END_DECLS
