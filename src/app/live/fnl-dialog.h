/* The base class of the dialogs for live capture: a modal window that Escape closes. Its signal
 * "source-chosen" passes an FnlSource to a single handler, which takes ownership and records from
 * it. */

#pragma once

#include <adwaita.h>

#include "sources/fnl-source.h"
#include "widgets/fnl-notice.h"

#define FNL_TYPE_DIALOG (fnl_dialog_get_type ())
G_DECLARE_DERIVABLE_TYPE (FnlDialog, fnl_dialog, FNL, DIALOG, AdwWindow)

struct _FnlDialogClass
{
  AdwWindowClass parent_class;
};

/* These subclasses are declared here, since they have too few methods for headers of their own. */
G_DECLARE_FINAL_TYPE (FnlAttachDialog, fnl_attach_dialog, FNL, ATTACH_DIALOG, FnlDialog)
G_DECLARE_FINAL_TYPE (FnlLaunchDialog, fnl_launch_dialog, FNL, LAUNCH_DIALOG, FnlDialog)

const FnlAnnouncements *fnl_attach_dialog_get_announcements (FnlAttachDialog *self);

FnlDialog *fnl_dialog_present (GType type, GtkWindow *parent);

/* Closes the dialog, and emits "source-chosen" with @source, whose ownership it takes. If @source
 * is NULL, the dialog stays open and @notice shows @error. */
void fnl_dialog_finish (gpointer self, FnlSource *source, FnlNotice *notice, const GError *error);

/* The text of @editable without leading and trailing space, or NULL if that leaves nothing. */
char *fnl_dialog_dup_text (GtkEditable *editable);

/* Like fnl_dialog_dup_text(), and also expands a leading "~/". */
char *fnl_dialog_dup_path (GtkEditable *editable);

/* Opens a file chooser, and puts the chosen path into @editable. */
void fnl_dialog_choose_path (GtkEditable *editable, GtkFileChooserAction action);

/* These copy the text of @editable from, and to, the settings key @key. */
void fnl_dialog_recall (GtkEditable *editable, const char *key);
void fnl_dialog_remember (GtkEditable *editable, const char *key);

/* Asks whether to save or discard a recording. @on_response is called with @window and the
 * response: "cancel", "discard" or "save". */
void fnl_dialog_ask_to_save (GtkWindow *window,
                             const char *heading,
                             const char *body,
                             const char *cancel_label,
                             const char *save_label,
                             GCallback on_response);
