#include "config.h"

#include "fnl-cli-picture.h"

#include <glib/gi18n-lib.h>

#include "fnl-picture.h"

static gboolean
parse_length (const char *text, int minimum, int *length)
{
  guint64 value = 0;
  gboolean is_valid =
      g_ascii_string_to_unsigned (text, 10, minimum, FNL_MAX_PICTURE_SIZE, &value, NULL);

  *length = (int) value;

  return is_valid;
}

gboolean
fnl_cli_parse_picture_size (const char *text, int *width, int *height, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text != NULL ? text : "1920x1080", "x", -1);

  if (g_strv_length (parts) == 2 && parse_length (parts[0], FNL_MIN_PICTURE_WIDTH, width)
      && parse_length (parts[1], FNL_MIN_PICTURE_HEIGHT, height))
    return TRUE;

  return fnl_cli_fail_usage (error, _ ("--size: “%s” is not a size from %dx%d to %dx%d"), text,
                             FNL_MIN_PICTURE_WIDTH, FNL_MIN_PICTURE_HEIGHT, FNL_MAX_PICTURE_SIZE,
                             FNL_MAX_PICTURE_SIZE);
}

gboolean
fnl_cli_check_picture_path (const char *option, const char *path, GError **error)
{
  g_autofree char *lower = g_ascii_strdown (path, -1);

  if (g_str_has_suffix (lower, ".png") || g_str_has_suffix (lower, ".svg")
      || g_str_equal (path, "-") || g_str_has_prefix (path, "/dev/"))
    return TRUE;

  return fnl_cli_fail_usage (error, _ ("%s: “%s” ends in neither .png nor .svg"), option, path);
}
