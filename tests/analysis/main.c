#include "config.h"

#include "fnl-test.h"
#include "test-analysis.h"

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);

  add_quantile_tests ();
  add_length_run_tests ();
  add_table_tests ();
  add_timer_tests ();
  add_timer_property_tests ();
  add_summary_tests ();
  add_stack_tests ();
  add_function_tests ();
  add_instance_tests ();
  add_task_tests ();
  add_gpu_tests ();
  add_frame_tests ();
  add_cause_tests ();
  add_planted_cause_tests ();
  add_verdict_tests ();
  add_sampled_verdict_tests ();
  add_tick_margin_tests ();
  add_trigger_tests ();
  add_thread_tests ();
  add_log_verdict_tests ();
  add_compare_tests ();
  add_check_tests ();
  add_stat_export_tests ();
  add_fold_tests ();
  add_gpu_memory_tests ();
  add_pass_tests ();

  return g_test_run ();
}
