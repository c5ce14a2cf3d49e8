/* The commands, each of which is in a file of its own. */

#pragma once

#include "fnl-cli.h"

extern const FnlCommand fnl_cache_command;
extern const FnlCommand fnl_check_command;
extern const FnlCommand fnl_compare_command;
extern const FnlCommand fnl_convert_command;
extern const FnlCommand fnl_csv_command;
extern const FnlCommand fnl_explain_command;
extern const FnlCommand fnl_finding_command;
extern const FnlCommand fnl_frames_command;
extern const FnlCommand fnl_functions_command;
extern const FnlCommand fnl_gpu_command;
extern const FnlCommand fnl_gpu_memory_command;
extern const FnlCommand fnl_info_command;
extern const FnlCommand fnl_instances_command;
extern const FnlCommand fnl_limiter_command;
extern const FnlCommand fnl_locks_command;
extern const FnlCommand fnl_notes_command;
extern const FnlCommand fnl_passes_command;
extern const FnlCommand fnl_record_command;
extern const FnlCommand fnl_render_command;
extern const FnlCommand fnl_source_command;
extern const FnlCommand fnl_stats_command;
extern const FnlCommand fnl_tasks_command;
extern const FnlCommand fnl_tree_command;
