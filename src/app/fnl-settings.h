/* What the application remembers between runs. */

#pragma once

#include <gio/gio.h>

#define FNL_RECENT_FILES "recent-files"
#define FNL_WAIT_PATTERN "wait-pattern"

GSettings *fnl_settings_get (void);

/* Creates an action for each settings key. Each window inserts the group as "settings". */
GSimpleActionGroup *fnl_settings_create_actions (void);

/* Maps a boolean settings key to a flag, which is set while the key is FALSE. An array of these
 * ends with a NULL key. */
typedef struct
{
  const char *key;
  guint flag_when_off;
} FnlSettingFlag;

guint fnl_setting_flags_get (const FnlSettingFlag *switches);

/* Calls @callback with @object whenever a key in @switches changes, while @object lives. */
void fnl_setting_flags_watch (const FnlSettingFlag *switches, GCallback callback, gpointer object);

/* The pattern of the timers that count as waits: the user's, or else the default one. */
char *fnl_settings_dup_wait_pattern (void);

/* Moves @file to the front of the list of recent files under @key. */
void fnl_settings_add_recent (const char *key, GFile *file);
void fnl_settings_remove_recent (const char *key, GFile *file);

/* Fills @menu with an item for each recent file, whose URI is the target of @action. */
void fnl_settings_fill_recent_menu (const char *key, GMenu *menu, const char *action);
