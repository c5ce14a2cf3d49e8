#include "config.h"

#include "test-vulkan.h"

static void
skip_current (void)
{
  g_test_skip ("Run build-aux/install-current-vulkan first");
}

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);

  if (fnl_test_vulkan_get_current_prefix () != NULL
      && !g_file_test (fnl_test_vulkan_get_current_prefix (), G_FILE_TEST_IS_DIR))
    {
      g_test_add_func ("/layer/current", skip_current);
      return g_test_run ();
    }

  add_part_tests ();
  add_demo_tests ();
  add_layer_tests ();
  add_modern_tests ();
  add_program_tests ();
  add_live_tests ();

  return g_test_run ();
}
