/* The seven pipeline statistics that the layer queries. Vulkan writes their results in the order of
 * the members of FnlTraceGpuStatistics. */

#pragma once

#include <fenceline/trace.h>
#include <vulkan/vulkan_core.h>

#define FNL_VK_COMPUTE_STATISTICS VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT
#define FNL_VK_ALL_STATISTICS                                                                      \
  (VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT                                         \
   | VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_PRIMITIVES_BIT                                     \
   | VK_QUERY_PIPELINE_STATISTIC_VERTEX_SHADER_INVOCATIONS_BIT                                     \
   | VK_QUERY_PIPELINE_STATISTIC_CLIPPING_INVOCATIONS_BIT                                          \
   | VK_QUERY_PIPELINE_STATISTIC_CLIPPING_PRIMITIVES_BIT                                           \
   | VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT | FNL_VK_COMPUTE_STATISTICS)

static inline void
fnl_vk_statistics_add (FnlTraceGpuStatistics *sum, const FnlTraceGpuStatistics *more)
{
  sum->vertices += more->vertices;
  sum->primitives += more->primitives;
  sum->vertex_invocations += more->vertex_invocations;
  sum->rasterized_primitives += more->rasterized_primitives;
  sum->rendered_primitives += more->rendered_primitives;
  sum->pixel_invocations += more->pixel_invocations;
  sum->compute_invocations += more->compute_invocations;
}
