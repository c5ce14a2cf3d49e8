/* The strip under the header that tells how a recording is doing, with its buttons. */

#pragma once

#include <adwaita.h>

#include "fnl-recording.h"

G_BEGIN_DECLS

/* What the timeline shows of a recording. */
typedef enum
{
  FNL_LIVE_VIEW_FOLLOWING,
  FNL_LIVE_VIEW_PAUSED,
  FNL_LIVE_VIEW_DROPPED, /* paused on time that the flight recorder has dropped */
} FnlLiveView;

#define FNL_TYPE_LIVE_BAR (fnl_live_bar_get_type ())
G_DECLARE_FINAL_TYPE (FnlLiveBar, fnl_live_bar, FNL, LIVE_BAR, AdwBin)

/* Hides when @recording is NULL. */
void fnl_live_bar_update (FnlLiveBar *self,
                          FnlRecording *recording,
                          FnlLiveView view,
                          gboolean is_saved);

G_END_DECLS
