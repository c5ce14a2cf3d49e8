/* Starts a program under the Vulkan layer, and remembers how. */

#pragma once

#include "fnl-dialog.h"

G_BEGIN_DECLS

#define FNL_TYPE_LAUNCH_DIALOG (fnl_launch_dialog_get_type ())
G_DECLARE_FINAL_TYPE (FnlLaunchDialog, fnl_launch_dialog, FNL, LAUNCH_DIALOG, FnlDialog)

G_END_DECLS
