/* The parts of the test program for the analyses. */

#pragma once

void add_cause_tests (void);
void add_check_tests (void);
void add_compare_tests (void);
void add_fold_tests (void);
void add_frame_tests (void);
void add_gpu_memory_tests (void);
void add_gpu_tests (void);
void add_length_run_tests (void);
void add_log_verdict_tests (void);
void add_pass_tests (void);
void add_planted_cause_tests (void);
void add_quantile_tests (void);
void add_stat_export_tests (void);
void add_table_tests (void);
void add_task_tests (void);
void add_timer_property_tests (void);
void add_summary_tests (void);
void add_timer_tests (void);
void add_verdict_tests (void);
void add_instance_tests (void);
void add_stack_tests (void);
void add_function_tests (void);
void add_sampled_verdict_tests (void);
void add_tick_margin_tests (void);
void add_thread_tests (void);
void add_trigger_tests (void);
