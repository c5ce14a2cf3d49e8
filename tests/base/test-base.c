#include "config.h"

#include "test-base.h"

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);

  add_containers_tests ();
  add_output_tests ();
  add_packed_array_tests ();
  add_text_tests ();

  return g_test_run ();
}
