/* The state behind <fenceline/trace-vulkan.h>, and how it is set up.
 *
 * Each command buffer with passes has a *log*, which owns their queries. A submit puts a buffer
 * before the game's, which resets those queries, and one after, which copies their results. So a
 * buffer may be submitted again and again, and the host never waits for a result.
 *
 * SPDX-License-Identifier: MIT */

#pragma once

#include <stdio.h>

enum
{
  FNL_TRACE_VK_MAX_PASSES_ = 256,   /* the most passes in a command buffer */
  FNL_TRACE_VK_MAX_RESULTS_ = 1024, /* the most passes in a batch */
  FNL_TRACE_VK_MAX_LOGS_ = 256,     /* the most command buffers with passes, for each queue */
  FNL_TRACE_VK_MAX_BATCHES_ = 256,  /* the most batches in flight, for each queue */
  FNL_TRACE_VK_MAX_SYNCS_ = 16,     /* the most waits and signals of named semaphores in a batch */
  FNL_TRACE_VK_N_SIGNALS_ = 32,     /* how many recent signals are remembered for each semaphore */
  FNL_TRACE_VK_N_COUNTS_ = 7,       /* the number of fields in FnlTraceGpuStatistics */
};

#define FNL_TRACE_VK_INFO_(type, name, structure)                                                  \
  FNL_TRACE_ZEROED_ (type, name);                                                                  \
  name.sType = VK_STRUCTURE_TYPE_##structure

/* A pass in a command buffer. Pass i uses the buffer's timestamp queries 2i and 2i + 1, and its
 * statistics query i. */
typedef struct
{
  char name[FNL_TRACE_GPU_NAME_SIZE_];
  uint32_t n_inside; /* how many of the passes that follow are nested in this one */
  bool is_open, is_counted;
} FnlTraceVkPass_;

typedef struct FnlTraceVkLog_
{
  struct FnlTraceVkLog_ *next;
  VkCommandBuffer commands;
  VkQueryPool timestamps, statistics;
  /* The number of the last batch that ran the command buffer, or 0 while it is being recorded. */
  uint64_t last_batch;
  uint32_t n_passes;
  uint32_t n_open;         /* how many timed passes are open */
  uint32_t n_open_untimed; /* how many untimed passes are open inside the timed ones */
  bool is_counting;
  FnlTraceVkPass_ passes[FNL_TRACE_VK_MAX_PASSES_];
} FnlTraceVkLog_;

typedef struct
{
  uint64_t ticks, is_available;
} FnlTraceVkStamp_;

typedef struct
{
  FnlTraceVkStamp_ edges[2];
  FnlTraceVkStamp_ stamps[FNL_TRACE_VK_MAX_RESULTS_][2];
  uint64_t counts[FNL_TRACE_VK_MAX_RESULTS_][FNL_TRACE_VK_N_COUNTS_ + 1];
} FnlTraceVkResults_;

typedef struct
{
  uint64_t value;
  int64_t time; /* when the value was signalled; 0 until the signalling batch is reported */
} FnlTraceVkSignal_;

typedef struct FnlTraceVkTimeline_
{
  struct FnlTraceVkTimeline_ *next;
  VkSemaphore semaphore;
  uint64_t fence;
  uint32_t n_signals;
  FnlTraceVkSignal_ signals[FNL_TRACE_VK_N_SIGNALS_];
} FnlTraceVkTimeline_;

typedef struct
{
  uint64_t fence, value;
  bool is_signal;
} FnlTraceVkSync_;

typedef struct FnlTraceVkBatch_
{
  struct FnlTraceVkBatch_ *next;
  VkCommandBuffer before, after;
  VkQueryPool edges;
  VkFence done;
  VkBuffer buffer;
  VkDeviceMemory memory;
  FnlTraceVkResults_ *results;

  uint64_t number;
  FnlTraceGpuSubmit submit;
  bool is_timed;
  uint32_t n_syncs, n_passes;
  FnlTraceVkSync_ syncs[FNL_TRACE_VK_MAX_SYNCS_];
  FnlTraceVkPass_ passes[FNL_TRACE_VK_MAX_RESULTS_];
  /* For the first pass of each command buffer, that buffer's pool of timestamp queries.
   * VK_NULL_HANDLE for the other passes. */
  VkQueryPool pools[FNL_TRACE_VK_MAX_RESULTS_];
} FnlTraceVkBatch_;

typedef struct FnlTraceVkQueue_
{
  struct FnlTraceVkQueue_ *next;
  VkQueue handle;
  FnlTraceGpuQueue id;
  uint32_t family;
  uint32_t timestamp_bits; /* 0 if the queue cannot be timed */
  /* Whether the queue can reset queries and copy their results. A transfer queue cannot, so the
   * host does that. */
  bool can_copy;
  VkQueryPipelineStatisticFlags statistics;
  VkCommandPool pool;

  FnlTraceVkLog_ *logs;
  FnlTraceVkBatch_ *pending; /* submitted batches that are not reported yet, oldest first */
  FnlTraceVkBatch_ *unused;
  uint32_t n_logs, n_batches;
  uint64_t n_submitted;
  int64_t busy_until;
} FnlTraceVkQueue_;

struct FnlTraceVk
{
  VkDevice device;
  VkPhysicalDeviceMemoryProperties memory;
  PFN_vkGetCalibratedTimestampsEXT get_timestamps; /* NULL if not available */
  PFN_vkResetQueryPool reset_queries;              /* NULL without hostQueryReset */

  pthread_mutex_t lock; /* guards the members below; never held during a submit */
  FnlTraceGpuClock_ clock;
  int64_t next_calibration;
  FnlTraceVkQueue_ *queues;
  FnlTraceVkTimeline_ *timelines;
};

static inline const void *
fnl_trace_vk_find_in_chain_ (const void *chain, VkStructureType type)
{
  const VkBaseInStructure *link = FNL_TRACE_CAST_ (const VkBaseInStructure *, chain);

  while (link && link->sType != type)
    link = link->pNext;
  return link;
}

#define FNL_TRACE_VK_FIND_(type, info, structure)                                                  \
  FNL_TRACE_CAST_ (const type *,                                                                   \
                   fnl_trace_vk_find_in_chain_ ((info)->pNext, VK_STRUCTURE_TYPE_##structure))

/* Whether the calibrated timestamps of @physical can be compared with CLOCK_MONOTONIC. */
static inline bool
fnl_trace_vk_can_calibrate_ (PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT get_domains,
                             VkPhysicalDevice physical)
{
  VkTimeDomainEXT domains[8];
  uint32_t n_domains = 8;
  bool has_device = false, has_host = false;

  if (!get_domains || get_domains (physical, &n_domains, domains) < 0)
    return false;

  for (uint32_t i = 0; i < n_domains; i++)
    {
      has_device |= domains[i] == VK_TIME_DOMAIN_DEVICE_EXT;
      has_host |= domains[i] == VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT;
    }

  return has_device && has_host;
}

static inline void
fnl_trace_vk_find_calibration_ (FnlTraceVk *gpu,
                                VkInstance instance,
                                VkPhysicalDevice physical,
                                const char *extension)
{
  bool is_khr = strcmp (extension, "VK_KHR_calibrated_timestamps") == 0;
  PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT get_domains;

  if (!is_khr && strcmp (extension, "VK_EXT_calibrated_timestamps") != 0)
    return;

  get_domains = FNL_TRACE_REINTERPRET_ (
      PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT,
      vkGetInstanceProcAddr (instance, is_khr ? "vkGetPhysicalDeviceCalibrateableTimeDomainsKHR"
                                              : "vkGetPhysicalDeviceCalibrateableTimeDomainsEXT"));
  if (fnl_trace_vk_can_calibrate_ (get_domains, physical))
    gpu->get_timestamps = FNL_TRACE_REINTERPRET_ (
        PFN_vkGetCalibratedTimestampsEXT,
        vkGetDeviceProcAddr (gpu->device, is_khr ? "vkGetCalibratedTimestampsKHR"
                                                 : "vkGetCalibratedTimestampsEXT"));
}

static inline void
fnl_trace_vk_find_host_reset_ (FnlTraceVk *gpu, const VkDeviceCreateInfo *info)
{
  const VkPhysicalDeviceVulkan12Features *core = FNL_TRACE_VK_FIND_ (
      VkPhysicalDeviceVulkan12Features, info, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  const VkPhysicalDeviceHostQueryResetFeatures *single = FNL_TRACE_VK_FIND_ (
      VkPhysicalDeviceHostQueryResetFeatures, info, PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES);
  PFN_vkVoidFunction reset;

  if (!(core && core->hostQueryReset) && !(single && single->hostQueryReset))
    return;

  reset = vkGetDeviceProcAddr (gpu->device, "vkResetQueryPoolEXT");
  gpu->reset_queries = FNL_TRACE_REINTERPRET_ (
      PFN_vkResetQueryPool, reset ? reset : vkGetDeviceProcAddr (gpu->device, "vkResetQueryPool"));
}

static inline bool
fnl_trace_vk_has_statistics_ (const VkDeviceCreateInfo *info)
{
  const VkPhysicalDeviceFeatures2 *chained =
      FNL_TRACE_VK_FIND_ (VkPhysicalDeviceFeatures2, info, PHYSICAL_DEVICE_FEATURES_2);
  const VkPhysicalDeviceFeatures *features = chained ? &chained->features : info->pEnabledFeatures;

  return features && features->pipelineStatisticsQuery;
}

/* The pipeline statistics that a queue with @abilities can count. Vulkan writes them in the order
 * of FnlTraceGpuStatistics. */
static inline VkQueryPipelineStatisticFlags
fnl_trace_vk_choose_statistics_ (VkQueueFlags abilities)
{
  VkQueryPipelineStatisticFlags flags = 0;

  if (abilities & VK_QUEUE_GRAPHICS_BIT)
    flags = VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT
            | VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_PRIMITIVES_BIT
            | VK_QUERY_PIPELINE_STATISTIC_VERTEX_SHADER_INVOCATIONS_BIT
            | VK_QUERY_PIPELINE_STATISTIC_CLIPPING_INVOCATIONS_BIT
            | VK_QUERY_PIPELINE_STATISTIC_CLIPPING_PRIMITIVES_BIT
            | VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT;
  if (abilities & VK_QUEUE_COMPUTE_BIT)
    flags |= VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT;
  return flags;
}

/* Registers a queue. @n_of_type counts the queues of each type so far, to give names such as
 * "Graphics 2". */
static inline void
fnl_trace_vk_add_queue_ (FnlTraceVk *gpu,
                         VkQueue handle,
                         uint32_t family,
                         const VkQueueFamilyProperties *properties,
                         bool has_statistics,
                         uint32_t *n_of_type)
{
  static const char *const names[] = { "Graphics", "Compute", "Transfer", "Other" };
  VkQueueFlags abilities = properties->queueFlags;
  FnlTraceGpuQueueType type = abilities & VK_QUEUE_GRAPHICS_BIT   ? FNL_TRACE_GPU_QUEUE_GRAPHICS
                              : abilities & VK_QUEUE_COMPUTE_BIT  ? FNL_TRACE_GPU_QUEUE_COMPUTE
                              : abilities & VK_QUEUE_TRANSFER_BIT ? FNL_TRACE_GPU_QUEUE_TRANSFER
                                                                  : FNL_TRACE_GPU_QUEUE_OTHER;
  FnlTraceVkQueue_ *queue = FNL_TRACE_NEW_ (FnlTraceVkQueue_, 1);
  char numbered[32];

  if (!queue)
    return;

  snprintf (numbered, sizeof numbered, "%s %u", names[type], ++n_of_type[type]);
  queue->id = fnl_trace_gpu_queue_new (n_of_type[type] > 1 ? numbered : names[type], type,
                                       FNL_TRACE_REINTERPRET_ (uintptr_t, handle));
  queue->handle = handle;
  queue->family = family;
  queue->can_copy = type == FNL_TRACE_GPU_QUEUE_GRAPHICS || type == FNL_TRACE_GPU_QUEUE_COMPUTE;
  queue->timestamp_bits =
      queue->can_copy || gpu->reset_queries ? properties->timestampValidBits : 0;
  queue->statistics = has_statistics ? fnl_trace_vk_choose_statistics_ (abilities) : 0;
  queue->next = gpu->queues;
  gpu->queues = queue;
}

static inline FnlTraceVk *
fnl_trace_vk_new (VkInstance instance,
                  VkPhysicalDevice physical,
                  VkDevice device,
                  const VkDeviceCreateInfo *info)
{
  FnlTraceVk *gpu = FNL_TRACE_NEW_ (FnlTraceVk, 1);
  VkPhysicalDeviceProperties properties;
  VkQueueFamilyProperties families[32];
  uint32_t n_families = 32, n_of_type[FNL_TRACE_GPU_QUEUE_OTHER + 1] = { 0 };

  if (!gpu)
    return gpu;

  pthread_mutex_init (&gpu->lock, FNL_TRACE_NULL_);
  gpu->device = device;
  vkGetPhysicalDeviceProperties (physical, &properties);
  vkGetPhysicalDeviceMemoryProperties (physical, &gpu->memory);
  vkGetPhysicalDeviceQueueFamilyProperties (physical, &n_families, families);
  gpu->clock.period = FNL_TRACE_CAST_ (double, properties.limits.timestampPeriod);

  fnl_trace_vk_find_host_reset_ (gpu, info);
  for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
    fnl_trace_vk_find_calibration_ (gpu, instance, physical, info->ppEnabledExtensionNames[i]);

  for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
    {
      const VkDeviceQueueCreateInfo *wanted = &info->pQueueCreateInfos[i];
      uint32_t family = wanted->queueFamilyIndex;

      /* A queue that was created with flags is protected and allows no queries, so skip it. */
      for (uint32_t index = 0;
           index < wanted->queueCount && wanted->flags == 0 && family < n_families; index++)
        {
          VkQueue handle;

          vkGetDeviceQueue (device, family, index, &handle);
          fnl_trace_vk_add_queue_ (gpu, handle, family, &families[family],
                                   fnl_trace_vk_has_statistics_ (info), n_of_type);
        }
    }
  return gpu;
}

/* Returns NULL for a queue that is not known. The list never changes, so this needs no lock. */
static inline FnlTraceVkQueue_ *
fnl_trace_vk_find_queue_ (const FnlTraceVk *gpu, VkQueue handle)
{
  FnlTraceVkQueue_ *queue = gpu ? gpu->queues : FNL_TRACE_NULL_;

  while (queue && queue->handle != handle)
    queue = queue->next;
  return queue;
}

/* Creates a pool of @count queries: of pipeline statistics, or of timestamps if @statistics is
 * 0. */
static inline bool
fnl_trace_vk_create_queries_ (const FnlTraceVk *gpu,
                              uint32_t count,
                              VkQueryPipelineStatisticFlags statistics,
                              VkQueryPool *pool)
{
  FNL_TRACE_VK_INFO_ (VkQueryPoolCreateInfo, info, QUERY_POOL_CREATE_INFO);

  info.queryType = statistics != 0 ? VK_QUERY_TYPE_PIPELINE_STATISTICS : VK_QUERY_TYPE_TIMESTAMP;
  info.queryCount = count;
  info.pipelineStatistics = statistics;
  if (vkCreateQueryPool (gpu->device, &info, FNL_TRACE_NULL_, pool) == VK_SUCCESS)
    return true;

  *pool = VK_NULL_HANDLE;
  return false;
}
