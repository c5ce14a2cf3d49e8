/* The strip under the header that tells how a recording is doing, with its buttons. */

#pragma once

#include <adwaita.h>

#include "document/fnl-document.h"

#define FNL_TYPE_LIVE_BAR (fnl_live_bar_get_type ())
G_DECLARE_FINAL_TYPE (FnlLiveBar, fnl_live_bar, FNL, LIVE_BAR, AdwBin)

/* Shows the state of @document's recording. The bar is hidden while there is none. */
void fnl_live_bar_update (FnlLiveBar *self, FnlDocument *document);
