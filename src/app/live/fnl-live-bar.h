/* The strip under the header that tells how a recording is doing, with its buttons. */

#pragma once

#include <adwaita.h>

#include "fnl-recording.h"

G_BEGIN_DECLS

#define FNL_TYPE_LIVE_BAR (fnl_live_bar_get_type ())
G_DECLARE_FINAL_TYPE (FnlLiveBar, fnl_live_bar, FNL, LIVE_BAR, AdwBin)

/* Hides when @recording is NULL. */
void fnl_live_bar_update (FnlLiveBar *self,
                          FnlRecording *recording,
                          gboolean is_following,
                          gboolean is_saved);

G_END_DECLS
