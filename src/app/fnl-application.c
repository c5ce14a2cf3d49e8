#include "config.h"

#include "fnl-application.h"

#include <glib/gi18n-lib.h>

#include "document/fnl-loader.h"
#include "fnl-resources.h"
#include "fnl-settings.h"
#include "window/fnl-window.h"

struct _FnlApplication
{
  AdwApplication parent_instance;

  FnlPlace first_place; /* from --frame, --from and --to: where to open the command line's files */
};

G_DEFINE_FINAL_TYPE (FnlApplication, fnl_application, ADW_TYPE_APPLICATION)

static const struct
{
  const char *action;
  const char *accelerators[3];
} shortcuts[] = {
  { "app.new-window", { "<Control>n" } },
  { "app.quit", { "<Control>q" } },
  { "window.close", { "<Control>w" } },
  { "win.open", { "<Control>o" } },
  { "win.attach", { "<Control>g" } },
  { "win.launch", { "<Control><Shift>l" } },
  { "win.stop-recording", { "<Control>period" } },
  { "win.save", { "<Control>s" } },
  { "win.save-range", { "<Control><Shift>s" } },
  { "win.copy-finding", { "<Control><Shift>c" } },
  { "win.reload", { "<Control>r", "F5" } },
  { "win.help", { "F1" } },
  { "win.show-help-overlay", { "<Control>question" } },
  { "win.maximize-dock", { "<Control>m" } },
  { "win.show-side-panels", { "F9" } },
  { "win.show-bottom-panels", { "<Control>F9" } },
  { "win.focus-next-area", { "F6" } },
  { "win.next-hitch", { "F8" } },
  { "win.previous-hitch", { "<Shift>F8" } },
};

static void
on_new_window (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  gtk_window_present (GTK_WINDOW (fnl_window_new (data)));
}

/* Windows are closed and not destroyed, so that one with an unsaved recording can ask first. */
static void
on_quit (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  g_autoptr (GList) windows = g_list_copy (gtk_application_get_windows (data));

  for (const GList *link = windows; link != NULL; link = link->next)
    gtk_window_close (link->data);
}

static void
on_about (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  adw_show_about_window (gtk_application_get_active_window (data), "application-name",
                         g_get_application_name (), "application-icon", APPLICATION_ID, "version",
                         PACKAGE_VERSION, "comments",
                         _ ("See where a game’s frame time goes, on the CPU and on the GPU"),
                         "license-type", GTK_LICENSE_MIT_X11, NULL);
}

static void
apply_color_scheme (AdwApplication *application)
{
  adw_style_manager_set_color_scheme (adw_application_get_style_manager (application),
                                      g_settings_get_enum (fnl_settings_get (), "color-scheme"));
}

static void
fnl_application_startup (GApplication *application)
{
  static const GActionEntry actions[] = {
    { "new-window", on_new_window },
    { "quit", on_quit },
    { "about", on_about },
  };

  g_set_application_name ("Fenceline");
  G_APPLICATION_CLASS (fnl_application_parent_class)->startup (application);
  gtk_window_set_default_icon_name (APPLICATION_ID);

  /* Keep labels from selecting their text on focus: tabbing to a verdict should not highlight it,
   * and GTK 4.8 logs a critical if the focus comes from a table row that no longer exists. */
  g_object_set (gtk_settings_get_default (), "gtk-label-select-on-focus", FALSE, NULL);

  g_action_map_add_action_entries (G_ACTION_MAP (application), actions, G_N_ELEMENTS (actions),
                                   application);
  for (guint i = 0; i < G_N_ELEMENTS (shortcuts); i++)
    gtk_application_set_accels_for_action (GTK_APPLICATION (application), shortcuts[i].action,
                                           shortcuts[i].accelerators);

  g_signal_connect_object (fnl_settings_get (), "changed::color-scheme",
                           G_CALLBACK (apply_color_scheme), application, G_CONNECT_SWAPPED);
  apply_color_scheme (ADW_APPLICATION (application));
}

static void
fnl_application_activate (GApplication *application)
{
  FnlWindow *window = fnl_window_new (GTK_APPLICATION (application));

  gtk_window_present (GTK_WINDOW (window));
  fnl_window_offer_recovery (window);
}

static void
fnl_application_open (GApplication *application, GFile **files, int n_files, const char *hint)
{
  for (int i = 0; i < n_files; i++)
    {
      FnlWindow *window = fnl_window_new (GTK_APPLICATION (application));

      fnl_document_set_first_place (fnl_window_get_document (window),
                                    FNL_APPLICATION (application)->first_place);
      fnl_window_open (window, files[i]);
      gtk_window_present (GTK_WINDOW (window));
      if (i == n_files - 1)
        fnl_window_offer_recovery (window);
    }
}

static gboolean
parse_place (GVariantDict *options, FnlPlace *place, GError **error)
{
  const char *from = NULL, *to = NULL;

  place->has_frame = g_variant_dict_lookup (options, "frame", "x", &place->frame);
  if ((g_variant_dict_lookup (options, "from", "&s", &from)
       && !fnl_time_parse (from, &place->from, error))
      || (g_variant_dict_lookup (options, "to", "&s", &to)
          && !fnl_time_parse (to, &place->to, error)))
    return FALSE;

  if (place->has_frame && (from != NULL || to != NULL))
    g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                         _ ("Give --frame or a range, not both"));
  else if (to != NULL && place->from >= place->to)
    g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                         _ ("--to must be later than --from"));
  else
    return TRUE;

  return FALSE;
}

static int
fnl_application_handle_local_options (GApplication *application, GVariantDict *options)
{
  g_autoptr (GError) error = NULL;

  if (!parse_place (options, &FNL_APPLICATION (application)->first_place, &error))
    {
      g_printerr ("%s: %s\n", g_get_prgname (), error->message);
      return EXIT_FAILURE;
    }

  if (g_variant_dict_contains (options, "no-cache"))
    fnl_loader_turn_cache_off ();

  if (!g_variant_dict_contains (options, "version"))
    return -1;

  g_print ("fenceline %s\n", PACKAGE_VERSION);

  return EXIT_SUCCESS;
}

static void
fnl_application_class_init (FnlApplicationClass *klass)
{
  GApplicationClass *application_class = G_APPLICATION_CLASS (klass);

  application_class->startup = fnl_application_startup;
  application_class->activate = fnl_application_activate;
  application_class->open = fnl_application_open;
  application_class->handle_local_options = fnl_application_handle_local_options;

  /* Register the resources explicitly, or the linker would drop them from the static library. */
  g_resources_register (fnl_get_resource ());
}

static void
fnl_application_init (FnlApplication *self)
{
  GApplication *application = G_APPLICATION (self);

  g_application_set_option_context_parameter_string (application, _ ("[FILE…]"));
  g_application_set_option_context_summary (
      application, _ ("Opens each trace or capture in a window of its own."));
  self->first_place = FNL_NO_PLACE;
  g_application_add_main_option (application, "frame", 0, G_OPTION_FLAG_NONE, G_OPTION_ARG_INT64,
                                 _ ("Show the frame with this number"), _ ("NUMBER"));
  g_application_add_main_option (application, "from", 0, G_OPTION_FLAG_NONE, G_OPTION_ARG_STRING,
                                 _ ("Select the range from this time"), _ ("TIME"));
  g_application_add_main_option (application, "to", 0, G_OPTION_FLAG_NONE, G_OPTION_ARG_STRING,
                                 _ ("Select the range up to this time"), _ ("TIME"));
  g_application_add_main_option (application, "no-cache", 0, G_OPTION_FLAG_NONE, G_OPTION_ARG_NONE,
                                 _ ("Neither read nor write the index of a big trace"), NULL);
  g_application_add_main_option (application, "version", 0, G_OPTION_FLAG_NONE, G_OPTION_ARG_NONE,
                                 _ ("Print the version"), NULL);
}

/* The application is not unique: each start is a process of its own, so that a trace that exhausts
 * memory does not take the other open traces down with it. */
FnlApplication *
fnl_application_new (void)
{
  return g_object_new (FNL_TYPE_APPLICATION, "application-id", APPLICATION_ID, "flags",
                       G_APPLICATION_HANDLES_OPEN | G_APPLICATION_NON_UNIQUE, NULL);
}
