#include "config.h"

#include "readers.h"

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);

  add_decoder_tests ();
  add_load_tests ();
  add_json_tests ();
  add_chrome_tests ();
  add_chrome_sample_tests ();
  add_capture_tests ();
  add_capture_sample_tests ();
  add_perfetto_tests ();
  add_perfetto_sample_tests ();

  return g_test_run ();
}
