#pragma once

#include "fnl-track.h"

G_BEGIN_DECLS

/* Zeroed, for a track writer to fill. */
FnlTrack *fnl_track_new (void);

G_END_DECLS
