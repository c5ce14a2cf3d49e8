#include "config.h"

#include "fnl-file-opener.h"

#include <glib/gi18n-lib.h>

void
fnl_open_text_file (GtkWidget *widget,
                    FnlDocument *document,
                    const char *path,
                    const char *content_type)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GAppInfo) viewer = g_app_info_get_default_for_type (content_type, FALSE);
  g_autoptr (GdkAppLaunchContext) context =
      gdk_display_get_app_launch_context (gtk_widget_get_display (widget));
  g_autofree char *name = g_file_get_parse_name (file);
  g_autofree char *message = NULL;
  g_autoptr (GError) error = NULL;

  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    message = g_strdup_printf (_ ("There is no file %s on this computer"), name);
  else if (viewer == NULL)
    message = g_strdup_printf (_ ("No program is set up to show %s"), name);
  else if (!g_app_info_launch (viewer, &(GList){ file }, G_APP_LAUNCH_CONTEXT (context), &error))
    message = g_strdup (error->message);

  if (message != NULL)
    fnl_document_post_message (document, FNL_MESSAGE_BRIEF, message);
}
