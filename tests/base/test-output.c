#include "config.h"

#include "test-base.h"

#include <glib/gstdio.h>
#include <unistd.h>

#include "fnl-output.h"

static void
assert_contents (const char *path, const char *expected)
{
  g_autofree char *contents = NULL;

  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));
  g_assert_cmpstr (contents, ==, expected);
}

static void
test_whole_or_not_at_all (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("out.txt");
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (GDir) dir = NULL;
  FnlOutput *output;

  g_assert_true (fnl_output_save (path, "old", 3, NULL));
  output = fnl_output_new (path, NULL);
  fnl_output_write (output, "half", 4);
  fnl_output_free (output);
  assert_contents (path, "old");

  dir = g_dir_open (folder, 0, NULL);
  g_assert_cmpstr (g_dir_read_name (dir), ==, "out.txt");
  g_assert_null (g_dir_read_name (dir));
}

static void
test_keeps_link_and_mode (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("private.txt");
  g_autofree char *link_path = fnl_test_dup_scratch_path ("link.txt");
  GStatBuf status;

  g_assert_true (fnl_output_save (path, "old", 3, NULL));
  g_assert_no_errno (g_chmod (path, 0600));
  g_assert_no_errno (symlink (path, link_path));
  g_assert_true (fnl_output_save (link_path, "new", 3, NULL));

  assert_contents (path, "new");
  g_assert_no_errno (g_stat (path, &status));
  g_assert_cmpuint (status.st_mode & 0777, ==, 0600);
}

static void
test_full_disk (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_false (fnl_output_save ("/dev/full", "x", 1, &error));
  g_assert_error (error, G_FILE_ERROR, G_FILE_ERROR_NOSPC);
  g_assert_nonnull (strstr (error->message, "/dev/full"));
}

void
add_output_tests (void)
{
  g_test_add_func ("/output/whole-or-not-at-all", test_whole_or_not_at_all);
  g_test_add_func ("/output/keeps-link-and-mode", test_keeps_link_and_mode);
  g_test_add_func ("/output/full-disk", test_full_disk);
}
