#include "config.h"

#include "fnl-settings.h"

#include "fnl-file-names.h"
#include "fnl-waits.h"

#define MAX_RECENT_FILES 8

/* Looks for the schema beside the program, so that it runs from the build tree or any prefix. */
static GSettingsSchema *
find_schema_near_program (void)
{
  static const char *const places[] = { ".", "../share/glib-2.0/schemas" };
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = program != NULL ? g_path_get_dirname (program) : NULL;
  GSettingsSchema *schema = NULL;

  for (guint i = 0; folder != NULL && schema == NULL && i < G_N_ELEMENTS (places); i++)
    {
      g_autofree char *path = g_build_filename (folder, places[i], NULL);
      g_autoptr (GSettingsSchemaSource) source =
          g_settings_schema_source_new_from_directory (path, NULL, FALSE, NULL);

      if (source != NULL)
        schema = g_settings_schema_source_lookup (source, APPLICATION_ID, FALSE);
    }

  return schema;
}

GSettings *
fnl_settings_get (void)
{
  static GSettings *settings;

  if (settings == NULL)
    {
      g_autoptr (GSettingsSchema) schema = find_schema_near_program ();

      settings = schema != NULL ? g_settings_new_full (schema, NULL, NULL)
                                : g_settings_new (APPLICATION_ID);
    }

  return settings;
}

GSimpleActionGroup *
fnl_settings_create_actions (void)
{
  GSimpleActionGroup *group = g_simple_action_group_new ();
  g_autoptr (GSettingsSchema) schema = NULL;
  g_auto (GStrv) keys = NULL;

  g_object_get (fnl_settings_get (), "settings-schema", &schema, NULL);
  keys = g_settings_schema_list_keys (schema);

  for (guint i = 0; keys[i] != NULL; i++)
    {
      g_autoptr (GAction) action = g_settings_create_action (fnl_settings_get (), keys[i]);

      g_action_map_add_action (G_ACTION_MAP (group), action);
    }

  return group;
}

guint
fnl_setting_flags_get (const FnlSettingFlag *switches)
{
  guint flags = 0;

  for (; switches->key != NULL; switches++)
    if (!g_settings_get_boolean (fnl_settings_get (), switches->key))
      flags |= switches->flag_when_off;

  return flags;
}

void
fnl_setting_flags_watch (const FnlSettingFlag *switches, GCallback callback, gpointer object)
{
  for (; switches->key != NULL; switches++)
    {
      g_autofree char *signal = g_strconcat ("changed::", switches->key, NULL);

      g_signal_connect_object (fnl_settings_get (), signal, callback, object, G_CONNECT_SWAPPED);
    }
}

char *
fnl_settings_dup_wait_pattern (void)
{
  char *pattern = NULL;

  g_settings_get (fnl_settings_get (), FNL_WAIT_PATTERN, "ms", &pattern);

  return pattern != NULL ? pattern : g_strdup (FNL_DEFAULT_WAIT_PATTERN);
}

static void
update_recent (const char *key, GFile *file, gboolean keep)
{
  g_auto (GStrv) old = g_settings_get_strv (fnl_settings_get (), key);
  g_autofree char *uri = g_file_get_uri (file);
  const char *uris[MAX_RECENT_FILES + 1] = { NULL };
  guint n_uris = 0;

  if (keep)
    uris[n_uris++] = uri;

  for (guint i = 0; old[i] != NULL && n_uris < MAX_RECENT_FILES; i++)
    if (!g_str_equal (old[i], uri))
      uris[n_uris++] = old[i];

  g_settings_set_strv (fnl_settings_get (), key, uris);
}

void
fnl_settings_add_recent (const char *key, GFile *file)
{
  update_recent (key, file, TRUE);
}

void
fnl_settings_remove_recent (const char *key, GFile *file)
{
  update_recent (key, file, FALSE);
}

void
fnl_settings_fill_recent_menu (const char *key, GMenu *menu, const char *action)
{
  g_auto (GStrv) uris = g_settings_get_strv (fnl_settings_get (), key);

  g_menu_remove_all (menu);

  for (guint i = 0; uris[i] != NULL; i++)
    {
      g_autoptr (GFile) file = g_file_new_for_uri (uris[i]);
      g_autofree char *name = fnl_file_dup_display_name (file);
      g_autoptr (GString) label = g_string_new (name);
      g_autoptr (GMenuItem) item = NULL;

      /* Double each underscore, since a single one would mark a mnemonic. */
      g_string_replace (label, "_", "__", 0);
      item = g_menu_item_new (label->str, NULL);
      g_menu_item_set_action_and_target (item, action, "s", uris[i]);
      g_menu_append_item (menu, item);
    }
}
