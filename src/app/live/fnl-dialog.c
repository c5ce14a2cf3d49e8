#include "config.h"

#include "fnl-dialog.h"

#include <glib/gi18n-lib.h>

#include "fnl-sampling-group.h"
#include "fnl-settings.h"
#include "widgets/fnl-file-dialog.h"

G_DEFINE_ABSTRACT_TYPE (FnlDialog, fnl_dialog, ADW_TYPE_WINDOW)

FnlDialog *
fnl_dialog_present (GType type, GtkWindow *parent)
{
  FnlDialog *self = g_object_new (type, "transient-for", parent, "modal", TRUE,
                                  "destroy-with-parent", TRUE, NULL);

  gtk_window_present (GTK_WINDOW (self));

  return self;
}

void
fnl_dialog_finish (gpointer self, FnlSource *source, FnlNotice *notice, const GError *error)
{
  g_autoptr (FnlDialog) dialog = g_object_ref (self);

  g_return_if_fail (source != NULL || error != NULL);

  if (source == NULL)
    {
      fnl_notice_show (notice, FNL_MESSAGE_ERROR, error->message);
      return;
    }

  gtk_window_destroy (GTK_WINDOW (dialog));
  g_signal_emit_by_name (dialog, "source-chosen", source);
}

char *
fnl_dialog_dup_text (GtkEditable *editable)
{
  g_autofree char *text = g_strstrip (g_strdup (gtk_editable_get_text (editable)));

  return *text != '\0' ? g_steal_pointer (&text) : NULL;
}

char *
fnl_dialog_dup_path (GtkEditable *editable)
{
  g_autofree char *text = fnl_dialog_dup_text (editable);

  return text != NULL && g_str_has_prefix (text, "~/")
             ? g_build_filename (g_get_home_dir (), text + 1, NULL)
             : g_steal_pointer (&text);
}

static void
on_path_chosen (GtkWidget *editable, GFile *file)
{
  g_autofree char *path = g_filename_display_name (g_file_peek_path (file));

  gtk_editable_set_text (GTK_EDITABLE (editable), path);
}

void
fnl_dialog_choose_path (GtkEditable *editable, GtkFileChooserAction action)
{
  fnl_file_dialog_choose (GTK_WIDGET (editable), action, on_path_chosen);
}

void
fnl_dialog_recall (GtkEditable *editable, const char *key)
{
  g_autofree char *text = g_settings_get_string (fnl_settings_get (), key);

  gtk_editable_set_text (editable, text);
}

void
fnl_dialog_remember (GtkEditable *editable, const char *key)
{
  g_settings_set_string (fnl_settings_get (), key, gtk_editable_get_text (editable));
}

/* Detaches @dialog from its parent window. The response handler may destroy the parent, which GTK
 * 4.8 would still access when the dialog closes. */
static void
leave_parent (GtkWindow *dialog)
{
  gtk_window_set_transient_for (dialog, NULL);
}

void
fnl_dialog_ask_to_save (GtkWindow *window,
                        const char *heading,
                        const char *body,
                        const char *cancel_label,
                        const char *save_label,
                        GCallback on_response)
{
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (adw_message_dialog_new (window, heading, body));

  adw_message_dialog_add_responses (dialog, "cancel", cancel_label, "discard", _ ("_Discard"),
                                    "save", save_label, NULL);
  adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_response_appearance (dialog, "save", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "save");
  adw_message_dialog_set_close_response (dialog, "cancel");
  g_signal_connect (dialog, "response", G_CALLBACK (leave_parent), NULL);
  g_signal_connect_object (dialog, "response", on_response, window, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
fnl_dialog_class_init (FnlDialogClass *klass)
{
  g_signal_new ("source-chosen", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_POINTER);
  g_type_ensure (FNL_TYPE_NOTICE);
  g_type_ensure (FNL_TYPE_SAMPLING_GROUP);
  gtk_widget_class_add_binding_action (GTK_WIDGET_CLASS (klass), GDK_KEY_Escape, 0, "window.close",
                                       NULL);
}

static void
fnl_dialog_init (FnlDialog *self)
{
}
