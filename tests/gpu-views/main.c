#include "config.h"

#include "test-gpu-views.h"

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);

  add_command_tests ();
  add_memory_tests ();
  add_pass_tests ();

  return g_test_run ();
}
