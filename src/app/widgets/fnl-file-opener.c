#include "config.h"

#include "fnl-error.h"
#include "fnl-file-opener.h"
#include "fnl-settings.h"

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

/* The command that opens a file at a line in the desktop's text editor, or NULL if unknown. */
static char *
dup_default_command (void)
{
  static const struct
  {
    const char *programs;
    const char *arguments;
  } editors[] = {
    { " gnome-text-editor gedit xed pluma geany gvim emacs ", "+%l %f" },
    { " kate kwrite mousepad ", "--line %l %f" },
    { " code codium ", "--goto %f:%l" },
    { " subl sublime_text zed ", "%f:%l" },
  };
  g_autoptr (GAppInfo) editor = g_app_info_get_default_for_type ("text/plain", FALSE);
  const char *program = editor != NULL ? g_app_info_get_executable (editor) : NULL;
  g_autofree char *name = g_path_get_basename (program ?: "");
  g_autofree char *word = g_strdup_printf (" %s ", name);
  g_autofree char *quoted = g_shell_quote (program ?: "");

  for (gsize i = 0; i < G_N_ELEMENTS (editors); i++)
    if (strstr (editors[i].programs, word) != NULL)
      return g_strjoin (" ", quoted, editors[i].arguments, NULL);

  return NULL;
}

/* Builds the editor's argv. To prevent shell injection through @path, @command is split into words
 * before %f is replaced, and %f is refused in a word that may be a script, as in sh -c 'vi %f'. */
static GStrv
dup_arguments (const char *command, const char *path, guint line, GError **error)
{
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();
  g_autofree char *number = g_strdup_printf ("%u", MAX (line, 1));
  g_auto (GStrv) words = NULL;
  gboolean has_path = FALSE;

  if (!g_shell_parse_argv (command, NULL, &words, error))
    return NULL;

  for (char **word = words; *word != NULL; word++)
    {
      g_autoptr (GString) argument = g_string_new (*word);

      if (strstr (*word, "%f") != NULL
          && (word == words || strpbrk (*word, " \t;|&$`") != NULL || g_str_equal (word[-1], "-c")))
        {
          g_set_error (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE,
                       _ ("In the editor’s command, %%f must be an argument of its own"));
          return NULL;
        }

      g_string_replace (argument, "%l", number, 0);
      has_path |= g_string_replace (argument, "%f", path, 0) > 0;
      g_strv_builder_add (arguments, argument->str);
    }

  if (!has_path)
    g_strv_builder_add (arguments, path);

  return g_strv_builder_end (arguments);
}

void
fnl_open_in_editor (GtkWidget *widget, FnlDocument *document, const char *path, guint line)
{
  g_autofree char *own = g_strstrip (g_settings_get_string (fnl_settings_get (), "editor-command"));
  g_autofree char *command = *own != '\0' ? g_steal_pointer (&own) : dup_default_command ();
  g_autoptr (GSubprocess) editor = NULL;
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) arguments = NULL;

  g_return_if_fail (g_path_is_absolute (path));

  if (command == NULL)
    fnl_open_text_file (widget, document, path, "text/plain");
  else if ((arguments = dup_arguments (command, path, line, &error)) != NULL)
    editor = g_subprocess_newv ((const char *const *) arguments, G_SUBPROCESS_FLAGS_NONE, &error);

  if (editor == NULL && error != NULL)
    fnl_document_post_message (document, FNL_MESSAGE_BRIEF, error->message);
}
