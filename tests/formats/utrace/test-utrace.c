#include "config.h"

#include "test-utrace.h"

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);
  add_sample_tests ();

  return g_test_run ();
}
