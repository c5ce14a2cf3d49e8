#include "config.h"

#include "test-app.h"

#include "fnl-test-game.h"

int
main (int argc, char **argv)
{
  fnl_test_game_init ();
  fnl_ui_init (&argc, &argv);

  add_big_trace_tests ();
  add_document_tests ();
  add_following_waits_tests ();
  add_frame_stats_tests ();
  add_frame_tests ();
  add_gpu_view_tests ();
  add_leak_check_tests ();
  add_live_tests ();
  add_answer_tests ();
  add_panel_tests ();
  add_digging_tests ();
  add_sample_tests ();
  add_saving_tests ();
  add_steady_view_tests ();
  add_table_view_tests ();
  add_timeline_view_tests ();
  add_window_tests ();

  return fnl_ui_run ();
}
