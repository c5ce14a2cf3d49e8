#include "config.h"

#include "readers.h"

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);

  add_format_table_tests ();
  add_decoder_tests ();
  add_load_tests ();
  add_json_tests ();
  add_chrome_tests ();
  add_chrome_sample_tests ();
  add_o3de_tests ();
  add_vma_tests ();
  add_capture_sample_tests ();
  add_perfetto_tests ();
  add_perfetto_sample_tests ();
  add_capframex_tests ();
  add_csv_form_tests ();
  add_csv_reader_tests ();
  add_csv_sample_tests ();
  add_generation_tests ();
  add_frame_timeline_tests ();

  return g_test_run ();
}
