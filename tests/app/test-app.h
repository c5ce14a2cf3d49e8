#pragma once

#include "fnl-ui.h"

void add_big_trace_tests (void);
void add_document_tests (void);
void add_following_waits_tests (void);
void add_frame_stats_tests (void);
void add_frame_tests (void);
void add_gpu_view_tests (void);
void add_leak_check_tests (void);
void add_live_tests (void);
void add_answer_tests (void);
void add_panel_tests (void);
void add_digging_tests (void);
void add_sample_tests (void);
void add_saving_tests (void);
void add_steady_view_tests (void);
void add_table_view_tests (void);
void add_timeline_view_tests (void);
void add_window_tests (void);
