#include "config.h"

#include "test-vulkan.h"

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);

  add_part_tests ();
  add_demo_tests ();
  add_layer_tests ();
  add_program_tests ();
  add_live_tests ();

  return g_test_run ();
}
