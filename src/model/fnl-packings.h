/* The FnlPacking of each element type that the model keeps in packed arrays. */

#pragma once

#include "fnl-tasks.h"

#define FNL_NO_TASK_LINK G_MAXUINT64

extern const FnlPacking fnl_range_packing;
extern const FnlPacking fnl_row_args_packing;
extern const FnlPacking fnl_gpu_work_packing;
extern const FnlPacking fnl_fence_marker_packing;
extern const FnlPacking fnl_flow_packing;
extern const FnlPacking fnl_sample_packing;
extern const FnlPacking fnl_sampled_wait_packing;
extern const FnlPacking fnl_task_packing;
extern const FnlPacking fnl_task_link_packing;
extern const FnlPacking fnl_task_run_packing;

/* Column numbers in the packed arrays of tasks and links, for fnl_paged_array_get_number(). */

enum
{
  FNL_TASK_MEMBER_ID,
  FNL_TASK_MEMBER_NAME,
  FNL_TASK_MEMBER_TIMES,
  FNL_TASK_MEMBER_TRACKS = FNL_TASK_MEMBER_TIMES + FNL_N_TASK_STAGES,
  FNL_TASK_MEMBER_LAST_LINK_IN = FNL_TASK_MEMBER_TRACKS + FNL_N_TASK_STAGES,
  FNL_TASK_MEMBER_LAST_LINK_OUT,
};

enum
{
  FNL_LINK_MEMBER_FROM,
  FNL_LINK_MEMBER_TO,
  FNL_LINK_MEMBER_TIME,
  FNL_LINK_MEMBER_KIND,
  FNL_LINK_MEMBER_PREVIOUS_IN,
  FNL_LINK_MEMBER_PREVIOUS_OUT,
};

static inline guint64
fnl_tasks_get_member (const FnlTasks *tasks, FnlTaskIndex index, guint member)
{
  return fnl_paged_array_get_number (&tasks->records, index, member);
}

static inline guint64
fnl_tasks_get_link_member (const FnlTasks *tasks, guint64 link, guint member)
{
  return fnl_paged_array_get_number (&tasks->links, link, member);
}
