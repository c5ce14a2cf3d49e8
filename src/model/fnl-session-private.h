#pragma once

#include "fnl-session.h"

G_BEGIN_DECLS

/* Empty, with a lineage of its own. */
FnlSession *fnl_session_new (void);

/* Shares all that @source holds, but may be changed before it is handed out. */
FnlSession *fnl_session_copy (const FnlSession *source);

/* Makes the spans named "Frame" the game frames, if they are all on one thread. */
void fnl_session_guess_frames (FnlSession *self);

G_END_DECLS
