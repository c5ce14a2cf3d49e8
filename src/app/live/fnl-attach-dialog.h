/* Attaches to a game: on this computer, over TCP, or made with Unreal Engine. */

#pragma once

#include "fnl-dialog.h"

G_BEGIN_DECLS

#define FNL_TYPE_ATTACH_DIALOG (fnl_attach_dialog_get_type ())
G_DECLARE_FINAL_TYPE (FnlAttachDialog, fnl_attach_dialog, FNL, ATTACH_DIALOG, FnlDialog)

G_END_DECLS
