/* The table of formats, and the desktop's list of file types, which must agree with it. */

#include "config.h"

#include "fnl-formats.h"
#include "readers.h"

static void
test_mime_types (void)
{
  /* Other programs' files end in these too, so Fenceline must not claim them. */
  static const char *const generic[] = { "json", "csv", "gz", "zst", NULL };
  const char *path =
      g_test_get_filename (G_TEST_DIST, "../data/org.fenceline.Fenceline.mime.xml.in", NULL);
  g_autoptr (GRegex) glob = g_regex_new ("<glob pattern=\"[^\"]*\\.([^\".]+)\"", 0, 0, NULL);
  g_auto (GStrv) suffixes = fnl_formats_dup_suffixes ();
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *xml = NULL;

  g_assert_true (g_file_get_contents (path, &xml, NULL, NULL));

  for (guint i = 0; suffixes[i] != NULL; i++)
    {
      g_autofree char *pattern = g_strdup_printf ("<glob pattern=\"*.%s\"", suffixes[i]);

      g_test_message ("%s", suffixes[i]);
      g_assert_cmpint (strstr (xml, pattern) != NULL, !=, g_strv_contains (generic, suffixes[i]));
    }

  g_assert_true (g_regex_match (glob, xml, 0, &match));
  do
    {
      g_autofree char *suffix = g_match_info_fetch (match, 1);

      g_assert_true (g_strv_contains ((const char *const *) suffixes, suffix));
    }
  while (g_match_info_next (match, NULL));
}

static void
test_suffixes (void)
{
  for (const FnlFormat *const *format = fnl_formats_get_all (); *format != NULL; format++)
    {
      g_assert_nonnull ((*format)->suffixes[0]);
      g_assert_null ((*format)->suffixes[G_N_ELEMENTS ((*format)->suffixes) - 1]);
    }
}

void
add_format_table_tests (void)
{
  g_test_add_func ("/formats/suffixes", test_suffixes);
  g_test_add_func ("/formats/mime-types", test_mime_types);
}
