#include "config.h"

/* The `render` command, on a recording of the scene. */

#include "test-timeline.h"

#include "export/fnl-export.h"
#include "fnl-test-scene.h"
#include "scene/fnl-links.h"

static FnlTestRun *
render (const char *options, const char *picture)
{
  g_autoptr (FnlSession) session = fnl_test_scene_new ();
  g_autofree char *trace = fnl_test_dup_scratch_path ("scene.fnl");
  g_autofree char *script = g_strconcat ("exec \"$0\" render \"$1\" -o \"$2\" ", options, NULL);

  g_assert_true (fnl_export (session, FNL_RANGE_ALL, FNL_EXPORT_FNL, trace, NULL, NULL));

  return fnl_test_run ((const char *[]){ "sh", "-c", script, CLI_PATH, trace, picture, NULL });
}

static guint
count_color (const char *options, FnlColor color)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("scene.png");
  g_autofree char *sized = g_strconcat ("--size 900x500 ", options, NULL);
  g_autoptr (FnlTestRun) run = render (sized, path);
  cairo_surface_t *picture = cairo_image_surface_create_from_png (path);
  const FnlColor *pixels =
      (const FnlColor *) (gconstpointer) cairo_image_surface_get_data (picture);
  guint count = 0;

  g_assert_cmpint (run->status, ==, 0);
  g_assert_cmpint (cairo_image_surface_get_width (picture), ==, 900);
  g_assert_cmpint (cairo_image_surface_get_height (picture), ==, 500);
  for (guint i = 0; i < 900 * 500; i++)
    count += pixels[i] == color;
  cairo_surface_destroy (picture);

  return count;
}

static void
test_options (void)
{
  const FnlTheme *theme = fnl_theme_get (FALSE);
  FnlColor prerequisite = fnl_arrow_kind_get_color (FNL_ARROW_PREREQUISITE);

  g_assert_cmpuint (count_color ("", prerequisite), ==, 0);
  g_assert_cmpuint (count_color ("--task 2", prerequisite), >, 60);
  g_assert_cmpuint (count_color ("--task 2 --arrows critical-path", prerequisite), ==, 0);
  g_assert_cmpuint (count_color ("--fence Timeline:1", FNL_COLOR_SIGNAL), >, 60);
  g_assert_cmpuint (count_color ("--from 6ms --to 8ms", theme->stalled), >, 2000);
  g_assert_cmpuint (count_color ("--from 6ms --to 8ms --tracks game", theme->stalled), ==, 0);
  g_assert_cmpuint (count_color ("--frame 1 --dark", fnl_theme_get (TRUE)->background), >, 100000);
}

static void
test_wrong_usage (void)
{
  static const char *const cases[][2] = {
    { "--size 10x10", "--size" },      { "--size big", "--size" },
    { "--task 9", "no task 9" },       { "--fence Timeline", "a colon" },
    { "--fence Other:1", "no fence" }, { "--arrows all", "--arrows" },
    { "--frame 7", "no frame “7”" },   { "--tracks nothing", "--tracks" },
  };
  g_autofree char *path = fnl_test_dup_scratch_path ("scene.png");

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (FnlTestRun) run = render (cases[i][0], path);

      g_assert_cmpint (run->status, ==, 2);
      g_assert_nonnull (strstr (run->err, cases[i][1]));
      g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));
    }
}

void
add_render_tests (void)
{
  g_test_add_func ("/render/options", test_options);
  g_test_add_func ("/render/wrong-usage", test_wrong_usage);
}
