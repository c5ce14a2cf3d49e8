#include "config.h"

#include "fnl-welcome-page.h"

#include "fnl-file-names.h"
#include "fnl-settings.h"
#include "widgets/fnl-gtk-basics.h"

#define MAX_ROWS 4

struct _FnlWelcomePage
{
  AdwBin parent_instance;

  GtkWidget *recent_group;
  GtkListBox *recent_list;
};

G_DEFINE_FINAL_TYPE (FnlWelcomePage, fnl_welcome_page, ADW_TYPE_BIN)

static GtkWidget *
create_row (const char *uri)
{
  g_autoptr (GFile) file = g_file_new_for_uri (uri);
  g_autofree char *name = fnl_file_dup_display_name (file);
  g_autofree char *folder = fnl_file_dup_display_folder (file);
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "activatable", TRUE,
                                 "title-lines", 1, "subtitle-lines", 1, NULL);

  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), name);
  adw_action_row_set_subtitle (ADW_ACTION_ROW (row), folder);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (row), "s", uri);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (row), "win.open-uri");

  return row;
}

static void
update_recent (FnlWelcomePage *self)
{
  g_auto (GStrv) uris = g_settings_get_strv (fnl_settings_get (), FNL_RECENT_FILES);

  fnl_list_box_remove_all (self->recent_list);

  for (guint i = 0; i < MAX_ROWS && uris[i] != NULL; i++)
    gtk_list_box_append (self->recent_list, create_row (uris[i]));

  gtk_widget_set_visible (self->recent_group, uris[0] != NULL);
}

static void
fnl_welcome_page_class_init (FnlWelcomePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "window/welcome-page.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlWelcomePage, recent_group);
  gtk_widget_class_bind_template_child (widget_class, FnlWelcomePage, recent_list);
}

static void
fnl_welcome_page_init (FnlWelcomePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_object (fnl_settings_get (), "changed::" FNL_RECENT_FILES,
                           G_CALLBACK (update_recent), self, G_CONNECT_SWAPPED);
  update_recent (self);
}
