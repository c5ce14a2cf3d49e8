#include "config.h"

#include "test-timeline.h"

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);

  add_boxes_tests ();
  add_paint_tests ();
  add_render_tests ();
  add_sample_chart_tests ();
  add_state_tests ();

  return g_test_run ();
}
