/* The dialog that attaches to a local game, to one on the network, or to an Unreal game. */

#include "config.h"

#include "fnl-dialog.h"

#include <glib/gi18n-lib.h>

#include "fnl-basics.h"
#include "fnl-sampling-group.h"
#include "widgets/fnl-gtk-basics.h"

#define REFRESH_MILLISECONDS 500

struct _FnlAttachDialog
{
  FnlDialog parent_instance;

  GPtrArray *listed; /* FnlGame, one for each row */
  guint refresh_id;
  FnlAnnouncements *announcements;

  FnlNotice *notice;
  GtkListBox *games;
  GtkLabel *no_games;
  GtkEditable *process;
  FnlSamplingGroup *sampling;
  GtkWidget *announced_group;
  GtkListBox *announced_games;
  GtkEditable *address;
  GtkEditable *token;
  GtkEditable *unreal_address;
  GtkEditable *unreal_control;
};

G_DEFINE_FINAL_TYPE (FnlAttachDialog, fnl_attach_dialog, FNL_TYPE_DIALOG)

static gboolean
is_same_list (const GPtrArray *a, const GPtrArray *b)
{
  if (a == NULL || a->len != b->len)
    return FALSE;

  for (guint i = 0; i < a->len; i++)
    if (!g_str_equal (((FnlGame *) a->pdata[i])->address, ((FnlGame *) b->pdata[i])->address))
      return FALSE;

  return TRUE;
}

static GtkWidget *
create_row (const char *title, const char *subtitle)
{
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "activatable", TRUE,
                                    "title-lines", 1, NULL);

  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), title);
  adw_action_row_set_subtitle (row, subtitle);
  adw_action_row_add_suffix (row, gtk_image_new_from_icon_name ("go-next-symbolic"));

  return GTK_WIDGET (row);
}

/* Sets the text for an empty list of local games. It must not say that no game is running if the
 * second list has games that announced themselves by broadcast, since those may be local. */
static void
explain_empty_list (FnlAttachDialog *self, gboolean has_announced_games)
{
  gtk_label_set_text (
      self->no_games,
      has_announced_games
          ? _ ("Only the games below were found.")
          : _ (
              "No game is running. One shows here if it uses the trace library or Tracy, or is a Vulkan game started with FENCELINE=1."));
}

/* Lists the games that announce themselves by broadcast. No row gets the focus, since such a game
 * may accept only one connection, which a stray Enter would use up. */
static void
list_announced_games (FnlAttachDialog *self)
{
  const GPtrArray *games = fnl_announcements_get_games (self->announcements);

  fnl_list_box_remove_all (self->announced_games);
  FNL_PTR_ARRAY_FOREACH (const FnlAnnouncedGame, game, games)
    {
      g_autofree char *subtitle = fnl_announced_game_dup_description (game);

      gtk_list_box_append (self->announced_games, create_row (game->said.name, subtitle));
    }

  gtk_widget_set_visible (self->announced_group, games->len > 0);
  explain_empty_list (self, games->len > 0);
}

static gboolean
refresh (gpointer data)
{
  FnlAttachDialog *self = data;
  g_autoptr (GPtrArray) games = fnl_discover_games ();

  if (fnl_announcements_update (self->announcements, g_get_monotonic_time ()))
    list_announced_games (self);

  if (is_same_list (self->listed, games))
    return G_SOURCE_CONTINUE;

  fnl_list_box_remove_all (self->games);
  FNL_PTR_ARRAY_FOREACH (const FnlGame, game, games)
    {
      g_autofree char *process = g_strdup_printf (_ ("Process %u"), game->pid);

      gtk_list_box_append (self->games, create_row (game->name, process));
    }

  /* Focus the first game, so that Enter attaches to it, unless the user is typing. */
  if (games->len > 0 && !GTK_IS_EDITABLE (gtk_window_get_focus (GTK_WINDOW (self))))
    gtk_window_set_focus (GTK_WINDOW (self),
                          GTK_WIDGET (gtk_list_box_get_row_at_index (self->games, 0)));

  g_clear_pointer (&self->listed, g_ptr_array_unref);
  self->listed = g_steal_pointer (&games);

  return G_SOURCE_CONTINUE;
}

/* Finishes the dialog with the stack sampler added, for a game that may be on this computer. */
static void
attach_sampled (FnlAttachDialog *self, FnlSource *source, const GError *error)
{
  g_autoptr (GError) refusal = NULL;
  FnlInstrument *sampler = NULL;

  fnl_sampling_group_commit (self->sampling);
  if (source != NULL && !fnl_sampling_settings_create_sampler (&sampler, &refusal))
    g_clear_pointer (&source, fnl_source_free);
  if (sampler != NULL)
    fnl_source_add_instrument (source, sampler);

  fnl_dialog_finish (self, source, self->notice, refusal != NULL ? refusal : error);
}

static void
on_game_activated (FnlAttachDialog *self, GtkListBoxRow *row)
{
  attach_sampled (
      self, fnl_source_new_for_game (self->listed->pdata[gtk_list_box_row_get_index (row)]), NULL);
}

static void
on_attach_process (FnlAttachDialog *self)
{
  g_autofree char *text = fnl_dialog_dup_text (self->process);
  g_autoptr (GError) error = NULL;
  GPid pid = fnl_discover_process (text != NULL ? text : "", &error);
  FnlSource *source = pid != 0 ? fnl_source_new_for_process (pid, &error) : NULL;

  fnl_dialog_remember (self->process, "attach-process");
  attach_sampled (self, source, error);
}

static void
on_announced_game_activated (FnlAttachDialog *self, GtkListBoxRow *row)
{
  const GPtrArray *games = fnl_announcements_get_games (self->announcements);
  g_autoptr (GError) error = NULL;
  FnlSource *source =
      fnl_source_new_for_announced_game (games->pdata[gtk_list_box_row_get_index (row)], &error);

  fnl_dialog_finish (self, source, self->notice, error);
}

static void
on_launch (GtkWindow *dialog)
{
  GtkWindow *parent = gtk_window_get_transient_for (dialog);

  gtk_window_destroy (dialog);
  gtk_widget_activate_action (GTK_WIDGET (parent), "win.launch", NULL);
}

/* Connects to the typed address, and remembers that. The token is a secret, so it is not saved. */
static void
on_connect (FnlAttachDialog *self)
{
  g_autofree char *address = fnl_dialog_dup_text (self->address);
  g_autoptr (GError) error = NULL;
  FnlSource *source = fnl_source_new_for_any_tcp (address != NULL ? address : "",
                                                  gtk_editable_get_text (self->token), &error);

  fnl_dialog_remember (self->address, "attach-address");
  fnl_dialog_finish (self, source, self->notice, error);
}

static void
on_listen (FnlAttachDialog *self)
{
  g_autofree char *address = fnl_dialog_dup_text (self->unreal_address);
  g_autofree char *control = fnl_dialog_dup_text (self->unreal_control);
  g_autoptr (GError) error = NULL;
  FnlSource *source = fnl_source_new_for_unreal (address != NULL ? address : "", control, &error);

  fnl_dialog_remember (self->unreal_address, "unreal-address");
  fnl_dialog_remember (self->unreal_control, "unreal-control");
  attach_sampled (self, source, error);
}

static void
fnl_attach_dialog_dispose (GObject *object)
{
  FnlAttachDialog *self = FNL_ATTACH_DIALOG (object);

  g_clear_handle_id (&self->refresh_id, g_source_remove);
  g_clear_pointer (&self->announcements, fnl_announcements_free);
  g_clear_pointer (&self->listed, g_ptr_array_unref);

  G_OBJECT_CLASS (fnl_attach_dialog_parent_class)->dispose (object);
}

static void
fnl_attach_dialog_class_init (FnlAttachDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = fnl_attach_dialog_dispose;

  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "live/attach-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlAttachDialog, notice);
  gtk_widget_class_bind_template_child (widget_class, FnlAttachDialog, games);
  gtk_widget_class_bind_template_child (widget_class, FnlAttachDialog, no_games);
  gtk_widget_class_bind_template_child (widget_class, FnlAttachDialog, process);
  gtk_widget_class_bind_template_child (widget_class, FnlAttachDialog, sampling);
  gtk_widget_class_bind_template_child (widget_class, FnlAttachDialog, announced_group);
  gtk_widget_class_bind_template_child (widget_class, FnlAttachDialog, announced_games);
  gtk_widget_class_bind_template_child (widget_class, FnlAttachDialog, address);
  gtk_widget_class_bind_template_child (widget_class, FnlAttachDialog, token);
  gtk_widget_class_bind_template_child (widget_class, FnlAttachDialog, unreal_address);
  gtk_widget_class_bind_template_child (widget_class, FnlAttachDialog, unreal_control);
  gtk_widget_class_bind_template_callback (widget_class, on_game_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_attach_process);
  gtk_widget_class_bind_template_callback (widget_class, on_announced_game_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_connect);
  gtk_widget_class_bind_template_callback (widget_class, on_listen);
  gtk_widget_class_bind_template_callback (widget_class, on_launch);
}

static void
fnl_attach_dialog_init (FnlAttachDialog *self)
{
  const char *group = g_getenv ("FENCELINE_NAMESPACE");

  /* FENCELINE_NAMESPACE hides all games outside it, so ignore broadcasts if it is set. */
  self->announcements = fnl_announcements_new (group != NULL && *group != '\0');

  gtk_widget_init_template (GTK_WIDGET (self));
  fnl_dialog_recall (self->process, "attach-process");
  fnl_dialog_recall (self->address, "attach-address");
  fnl_dialog_recall (self->unreal_address, "unreal-address");
  fnl_dialog_recall (self->unreal_control, "unreal-control");

  explain_empty_list (self, FALSE);
  refresh (self);
  self->refresh_id = g_timeout_add (REFRESH_MILLISECONDS, refresh, self);
}

const FnlAnnouncements *
fnl_attach_dialog_get_announcements (FnlAttachDialog *self)
{
  g_return_val_if_fail (FNL_IS_ATTACH_DIALOG (self), NULL);

  return self->announcements;
}
