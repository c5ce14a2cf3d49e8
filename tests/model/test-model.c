#include "config.h"

#include "test-model.h"

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);

  add_nesting_tests ();
  add_packing_tests ();
  add_parts_tests ();
  add_row_tests ();

  return g_test_run ();
}
