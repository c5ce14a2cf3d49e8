/* The dialog that starts a program under the Vulkan layer. It remembers its entries. */

#include "config.h"

#include "fnl-dialog.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-sampling-group.h"

struct _FnlLaunchDialog
{
  FnlDialog parent_instance;

  FnlNotice *notice;
  GtkEditable *program;
  GtkEditable *arguments;
  GtkEditable *folder;
  GtkEditable *environment;
  GtkEditable *follow;
  FnlSamplingGroup *sampling;
};

G_DEFINE_FINAL_TYPE (FnlLaunchDialog, fnl_launch_dialog, FNL_TYPE_DIALOG)

/* Splits the text of @editable into words with shell quoting but no expansion, and adds them. */
static gboolean
add_words (GStrvBuilder *builder, GtkEditable *editable, GError **error)
{
  g_autofree char *text = fnl_dialog_dup_text (editable);
  g_auto (GStrv) words = NULL;

  if (text == NULL)
    return TRUE;

  if (!g_shell_parse_argv (text, NULL, &words, error))
    {
      g_prefix_error (error,
                      "%s: ", adw_preferences_row_get_title (ADW_PREFERENCES_ROW (editable)));
      return FALSE;
    }

  g_strv_builder_addv (builder, (const char **) words);
  return TRUE;
}

static FnlSource *
launch (FnlLaunchDialog *self, GError **error)
{
  g_autofree char *program = fnl_dialog_dup_path (self->program);
  g_autofree char *folder = fnl_dialog_dup_path (self->folder);
  g_autofree char *game_name = fnl_dialog_dup_text (self->follow);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) argv = NULL;
  g_auto (GStrv) environment = NULL;
  FnlInstrument *sampler;

  if (program == NULL)
    {
      g_set_error_literal (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE,
                           _ ("Choose a program to start"));
      return NULL;
    }

  g_strv_builder_add (builder, program);
  if (!add_words (builder, self->arguments, error))
    return NULL;
  argv = g_strv_builder_end (builder);

  if (!add_words (builder, self->environment, error))
    return NULL;
  environment = g_strv_builder_end (builder);

  /* The default working folder is the program's own, because games look for their data there. */
  if (folder == NULL && g_path_is_absolute (program))
    folder = g_path_get_dirname (program);

  fnl_sampling_group_commit (self->sampling);
  if (!fnl_sampling_settings_create_sampler (&sampler, error))
    return NULL;

  return fnl_source_new_for_launch (
      &(FnlLaunch){ (const char *const *) argv, folder, (const char *const *) environment,
                    .game_name = game_name, .instruments = (FnlInstrument *[]){ sampler, NULL } },
      error);
}

static void
on_launch (FnlLaunchDialog *self)
{
  g_autoptr (GError) error = NULL;
  FnlSource *source = launch (self, &error);

  fnl_dialog_remember (self->program, "launch-program");
  fnl_dialog_remember (self->arguments, "launch-arguments");
  fnl_dialog_remember (self->folder, "launch-folder");
  fnl_dialog_remember (self->environment, "launch-environment");
  fnl_dialog_remember (self->follow, "launch-follow");

  fnl_dialog_finish (self, source, self->notice, error);
}

static void
on_choose_program (FnlLaunchDialog *self)
{
  fnl_dialog_choose_path (self->program, GTK_FILE_CHOOSER_ACTION_OPEN);
}

static void
on_choose_folder (FnlLaunchDialog *self)
{
  fnl_dialog_choose_path (self->folder, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER);
}

static void
fnl_launch_dialog_class_init (FnlLaunchDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "live/launch-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlLaunchDialog, notice);
  gtk_widget_class_bind_template_child (widget_class, FnlLaunchDialog, program);
  gtk_widget_class_bind_template_child (widget_class, FnlLaunchDialog, arguments);
  gtk_widget_class_bind_template_child (widget_class, FnlLaunchDialog, folder);
  gtk_widget_class_bind_template_child (widget_class, FnlLaunchDialog, environment);
  gtk_widget_class_bind_template_child (widget_class, FnlLaunchDialog, follow);
  gtk_widget_class_bind_template_child (widget_class, FnlLaunchDialog, sampling);
  gtk_widget_class_bind_template_callback (widget_class, on_launch);
  gtk_widget_class_bind_template_callback (widget_class, on_choose_program);
  gtk_widget_class_bind_template_callback (widget_class, on_choose_folder);
}

static void
fnl_launch_dialog_init (FnlLaunchDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  fnl_dialog_recall (self->program, "launch-program");
  fnl_dialog_recall (self->arguments, "launch-arguments");
  fnl_dialog_recall (self->folder, "launch-folder");
  fnl_dialog_recall (self->environment, "launch-environment");
  fnl_dialog_recall (self->follow, "launch-follow");
  gtk_widget_grab_focus (GTK_WIDGET (self->program));
}
