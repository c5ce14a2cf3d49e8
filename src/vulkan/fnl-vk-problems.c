#include "config.h"

#include "fnl-vk-problems.h"

#include <fenceline/trace.h>
#include <inttypes.h>
#include <stdatomic.h>

/* The messages are stored in the trace as data, and so are not translated. */
static const struct
{
  const char *code;
  const char *message;
} problems[FNL_VK_N_PROBLEMS] = {
  [FNL_VK_PROBLEM_APPROXIMATE_CLOCK] = { "approximate-gpu-clock",
                                         "The driver has no calibrated timestamps. GPU lengths are exact, but GPU work may be drawn a little early." },
  [FNL_VK_PROBLEM_BACKING_BUFFERS] = { "backing-buffers",
                                       "The game lays one buffer over a whole block of memory, and shares it out itself. How much of such a block is in use is unknown; only its other resources are counted." },
  [FNL_VK_PROBLEM_CLOCK_JUMPED] = { "untimed-batch",
                                    "The GPU's clock jumped during a batch, which is left out." },
  [FNL_VK_PROBLEM_DEVICE_GROUP] = { "device-group",
                                    "Work on a group of several GPUs is not timed." },
  [FNL_VK_PROBLEM_DEVICE_LOST] = { "device-lost",
                                   "The Vulkan device was lost. GPU work that had not finished is missing." },
  [FNL_VK_PROBLEM_NO_RESOURCES] = { "layer-out-of-resources",
                                    "The layer ran out of memory or queries, and left some GPU work out." },
  [FNL_VK_PROBLEM_NO_STATISTICS] = { "no-statistics",
                                     "Pipeline statistics are not available on this device as the game set it up." },
  [FNL_VK_PROBLEM_NO_TIMESTAMPS] = { "no-timestamps",
                                     "A queue has no usable timestamps. Only its fences are shown, at the times of their submits." },
  [FNL_VK_PROBLEM_PASSES_TOO_LATE] = { "untimed-pass",
                                       "The game reuses commands that it recorded before anything listened, and their passes are left out. Record it from its start." },
  [FNL_VK_PROBLEM_PROTECTED_WORK] = { "protected-work", "Protected GPU work is not timed." },
  [FNL_VK_PROBLEM_STATISTICS_IN_USE] = { "statistics-in-use",
                                         "A pass has no pipeline statistics, because the game queries them itself there." },
  [FNL_VK_PROBLEM_STATISTICS_TOO_LATE] = { "statistics-too-late",
                                           "The game reuses commands that it recorded before pipeline statistics were switched on. Start it with FENCELINE_GPU_STATISTICS=1." },
  [FNL_VK_PROBLEM_UNBALANCED_LABELS] = { "unbalanced-labels",
                                         "The game ended a debug label that it had not begun, or left too many open." },
  [FNL_VK_PROBLEM_UNCOUNTED_PASS] = { "uncounted-pass",
                                      "A pass has no pipeline statistics, because it has mesh shaders or a command that the layer does not know." },
  [FNL_VK_PROBLEM_UNKNOWN_FEATURES] = { "unknown-features",
                                        "The game asks for features that are newer than the layer, so the layer could not add its own. It may cost more, lack pipeline statistics, or leave transfer queues untimed." },
  [FNL_VK_PROBLEM_UNKNOWN_PASS] = { "untimed-pass",
                                    "The game begins or ends passes with a command that is newer than the layer. The passes of such a command buffer are left out." },
  [FNL_VK_PROBLEM_UNLISTED_MEMORY] = { "unlisted-memory",
                                       "Sparse resources and disjoint images are not listed in memory snapshots; their blocks are." },
  [FNL_VK_PROBLEM_UNTIMED_BATCH] = { "untimed-batch",
                                     "A submit had extensions that the layer cannot add to, and was not timed." },
  [FNL_VK_PROBLEM_UNTIMED_PASS] = { "untimed-pass",
                                    "A pass is left out because it begins or ends where Vulkan allows the layer no timestamp." },
};

static _Atomic uint64_t counts[FNL_VK_N_PROBLEMS];

void
fnl_vk_report_problem (FnlVkProblem problem)
{
  uint64_t count = ++counts[problem], rest = count;

  if (count == 1)
    {
      fnl_trace_problem (problems[problem].code, problems[problem].message);
      return;
    }

  while (rest % 10 == 0)
    rest /= 10;
  if (rest == 1)
    fnl_trace_log (FNL_TRACE_LOG_WARNING, "Vulkan layer", "%" PRIu64 " times so far: %s", count,
                   problems[problem].message);
}
