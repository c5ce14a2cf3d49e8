/* A modal window over an FnlWindow, which Escape closes. */

#pragma once

#include "window/fnl-window.h"

G_BEGIN_DECLS

#define FNL_TYPE_DIALOG (fnl_dialog_get_type ())
G_DECLARE_DERIVABLE_TYPE (FnlDialog, fnl_dialog, FNL, DIALOG, AdwWindow)

struct _FnlDialogClass
{
  AdwWindowClass parent_class;
};

void fnl_dialog_present (GType type, FnlWindow *window);
FnlWindow *fnl_dialog_get_window (gpointer self);

/* The text of @editable without the space around it, or NULL if there is no more. */
char *fnl_dialog_dup_text (GtkEditable *editable);

/* The same for a path, which may start with "~/". */
char *fnl_dialog_dup_path (GtkEditable *editable);

/* Lets the user choose the path that @editable holds. */
void fnl_dialog_choose_path (GtkEditable *editable, GtkFileChooserAction action);

/* Fills @editable with what is remembered under @key, and remembers what it holds. */
void fnl_dialog_recall (GtkEditable *editable, const char *key);
void fnl_dialog_remember (GtkEditable *editable, const char *key);

/* @response is "cancel", "discard" or "save". */
typedef void (*FnlResponseFunc) (FnlWindow *window, const char *response);

/* Asks what is to become of a recording. */
void fnl_dialog_ask_to_save (FnlWindow *window,
                             const char *heading,
                             const char *body,
                             const char *cancel_label,
                             const char *save_label,
                             FnlResponseFunc on_response);

G_END_DECLS
