/* Tells the user, through the trace, what the layer could not measure. */

#pragma once

typedef enum
{
  FNL_VK_PROBLEM_APPROXIMATE_CLOCK,
  FNL_VK_PROBLEM_DEVICE_GROUP,
  FNL_VK_PROBLEM_DEVICE_LOST,
  FNL_VK_PROBLEM_NO_RESOURCES,
  FNL_VK_PROBLEM_NO_STATISTICS,
  FNL_VK_PROBLEM_NO_TIMESTAMPS,
  FNL_VK_PROBLEM_PROTECTED_WORK,
  FNL_VK_PROBLEM_STATISTICS_IN_USE,
  FNL_VK_PROBLEM_STATISTICS_TOO_LATE,
  FNL_VK_PROBLEM_UNBALANCED_LABELS,
  FNL_VK_PROBLEM_UNLISTED_MEMORY,
  FNL_VK_PROBLEM_UNTIMED_BATCH,
  FNL_VK_PROBLEM_UNTIMED_PASS,
  FNL_VK_N_PROBLEMS,
  FNL_VK_PROBLEM_NONE = FNL_VK_N_PROBLEMS,
} FnlVkProblem;

/* The first case of @problem is reported as a problem; the 10th, 100th and so on are logged. */
void fnl_vk_report_problem (FnlVkProblem problem);
