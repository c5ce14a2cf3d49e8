/* The folders of src/app are one library, so the build cannot keep their includes from forming a
 * circle. This test does. */

#include "config.h"

#include <glib.h>

/* Prefixes of paths, from the bottom up. A file may include only its own layer and lower ones. */
static const char *const layers[] = {
  "fnl-file-names.", "fnl-settings.", "document/", "widgets/",         "timeline/",
  "panels/",         "live/",         "window/",   "fnl-application.", "main.c",
};

static guint
get_layer (const char *path)
{
  for (guint i = 0; i < G_N_ELEMENTS (layers); i++)
    if (g_str_has_prefix (path, layers[i]))
      return i;

  g_error ("src/app/%s is in no layer", path);
}

static char *
dup_full_path (const char *path)
{
  return g_test_build_filename (G_TEST_DIST, "..", "src", "app", path, NULL);
}

static gboolean
is_allowed (const char *path, const char *header)
{
  g_autofree char *full_path = dup_full_path (header);

  if (strstr (header, "../") != NULL)
    return FALSE;
  if (g_regex_match_simple ("^(gtk/|gdk/|adwaita)", header, 0, 0))
    return get_layer (path) > get_layer ("document/");

  /* Any other header is of the file's own folder, or of another library. */
  return !g_file_test (full_path, G_FILE_TEST_EXISTS)
         || (get_layer (header) <= get_layer (path) && !g_str_has_suffix (header, "-private.h"));
}

/* Returns the number of includes that were checked. */
static guint
check_file (const char *path)
{
  g_autoptr (GRegex) regex = g_regex_new ("^#include [\"<](.*)[\">]", G_REGEX_MULTILINE, 0, NULL);
  g_autofree char *full_path = dup_full_path (path);
  g_autofree char *text = NULL;
  g_autoptr (GMatchInfo) match = NULL;
  guint count = 0;

  g_assert_true (g_file_get_contents (full_path, &text, NULL, NULL));
  for (g_regex_match (regex, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL), count++)
    {
      g_autofree char *header = g_match_info_fetch (match, 1);

      if (!is_allowed (path, header))
        g_test_fail_printf ("src/app/%s must not include %s", path, header);
    }

  return count;
}

static guint
check_folder (const char *folder)
{
  g_autofree char *full_path = dup_full_path (folder);
  g_autoptr (GDir) dir = g_dir_open (full_path, 0, NULL);
  const char *name;
  guint count = 0;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);

      count += g_str_has_suffix (name, ".c") || g_str_has_suffix (name, ".h") ? check_file (path)
                                                                              : check_folder (path);
    }

  return count;
}

static void
test_no_circle (void)
{
  g_assert_cmpuint (check_folder (""), >, 100);
}

static void
test_rules (void)
{
  g_assert_true (is_allowed ("window/a.c", "panels/fnl-panel.h"));
  g_assert_false (is_allowed ("panels/a.c", "window/fnl-window.h"));
  g_assert_false (is_allowed ("panels/a.c", "../window/fnl-window.h"));
  g_assert_false (is_allowed ("window/a.c", "document/fnl-document-private.h"));
  g_assert_false (is_allowed ("document/a.c", "gtk/gtk.h"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/app/includes/no-circle", test_no_circle);
  g_test_add_func ("/app/includes/rules", test_rules);

  return g_test_run ();
}
