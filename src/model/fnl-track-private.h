/* What only the model may do to a track. */

#pragma once

#include "fnl-track.h"

G_BEGIN_DECLS

/* A zeroed track, for a track writer or the archive to fill. */
FnlTrack *fnl_track_new (void);

G_END_DECLS
