#include "config.h"

#include "fnl-dialog.h"

#include "fnl-file-dialog.h"
#include "fnl-notice.h"
#include "fnl-settings.h"

G_DEFINE_ABSTRACT_TYPE (FnlDialog, fnl_dialog, ADW_TYPE_WINDOW)

void
fnl_dialog_present (GType type, FnlWindow *window)
{
  gtk_window_present (g_object_new (type, "transient-for", window, "modal", TRUE,
                                    "destroy-with-parent", TRUE, NULL));
}

FnlWindow *
fnl_dialog_get_window (gpointer self)
{
  return FNL_WINDOW (gtk_window_get_transient_for (self));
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

static void
fnl_dialog_class_init (FnlDialogClass *klass)
{
  g_type_ensure (FNL_TYPE_NOTICE);
  gtk_widget_class_add_binding_action (GTK_WIDGET_CLASS (klass), GDK_KEY_Escape, 0, "window.close",
                                       NULL);
}

static void
fnl_dialog_init (FnlDialog *self)
{
}
