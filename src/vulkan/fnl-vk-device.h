/* The layer's state for each VkInstance and VkDevice. */

#pragma once

#include "common/fnl-vk-chain.h"
#include "common/fnl-vk-containers.h"
#include "common/fnl-vk-newer.h"
#include "fnl-vk-dispatch.h"
#include "fnl-vk-problems.h"
#include "fnl-vk-registry.h"

#include <fenceline/trace.h>
#include <stdatomic.h>

#define FNL_VK_MAX_FAMILIES 64 /* any further queue families would not be traced */

typedef struct FnlVkCollector FnlVkCollector;
typedef struct FnlVkCommands FnlVkCommands;
typedef struct FnlVkQueue FnlVkQueue;
typedef struct FnlVkSnapshot FnlVkSnapshot;

typedef struct
{
  VkInstance handle;
  uint32_t version;
  PFN_vkGetInstanceProcAddr get_proc;
  FnlVkInstanceTable vk;
} FnlVkInstance;

typedef enum
{
  FNL_VK_TIMING_NONE,
  FNL_VK_TIMING_ON_HOST, /* a transfer family: only the host can reset and read its queries */
  FNL_VK_TIMING_ON_QUEUE,
} FnlVkTiming;

typedef struct
{
  VkQueueFamilyProperties properties;
  FnlVkTiming timing;
  uint32_t n_queues; /* how many queues of this family the game created */
} FnlVkFamily;

typedef enum
{
  FNL_VK_QUERY_TIMESTAMP,
  FNL_VK_QUERY_ALL_STATISTICS,
  FNL_VK_QUERY_COMPUTE_STATISTICS,
  FNL_VK_N_QUERY_KINDS,
} FnlVkQueryKind;

/* Consecutive queries of one pool. */
typedef struct
{
  VkQueryPool pool;
  uint32_t first;
  uint32_t count;
} FnlVkQueryRange;

typedef struct
{
  FNL_VK_ARRAY (VkQueryPool) pools;
  /* Unused chunks of the pools. There is room for all chunks, so returning one cannot fail. */
  FNL_VK_ARRAY (FnlVkQueryRange) free_chunks;
} FnlVkQueryStore;

typedef struct
{
  char name[48];
  uint64_t allocated;
  uint64_t bound; /* the sum of the bound resources' sizes; they may overlap */
  FnlTraceCounter allocated_counter, bound_counter, budget_counter;
} FnlVkHeap;

/* Each VkObjectType of Vulkan 1.0 is a small number, and is the index of that type's hash table.
 * Swapchains and shader objects have large numbers, so their tables follow the others. */
#define FNL_VK_SWAPCHAIN_TABLE (VK_OBJECT_TYPE_COMMAND_POOL + 1)
#define FNL_VK_SHADER_TABLE (FNL_VK_SWAPCHAIN_TABLE + 1)
#define FNL_VK_N_OBJECT_TABLES (FNL_VK_SHADER_TABLE + 1)

/* The commands that do GPU work, as the Vulkan registry lists them. */
typedef enum
{
#define WORK(name, ...) FNL_VK_WORK_##name,
#include "tables/fnl-vk-work.inc"
#undef WORK
  FNL_VK_N_WORK_COMMANDS,
} FnlVkWorkCommand;

#define FNL_VK_MAX_UNKNOWN_COMMANDS 64

/* A command that is newer than the layer; see commands/fnl-vk-unknown.h. */
typedef struct
{
  PFN_vkVoidFunction next;
  void (*account) (FnlVkCommands *commands);
} FnlVkUnknownCommand;

#define FNL_VK_RECENT_SIGNALS 1024

typedef struct
{
  uint64_t fence;
  uint64_t value;
  int64_t time;
} FnlVkSignal;

typedef struct
{
  VkDevice handle;
  VkPhysicalDevice physical;
  const FnlVkInstance *instance;
  PFN_vkGetDeviceProcAddr get_proc;
  PFN_vkSetDeviceLoaderData set_loader_data;
  FnlVkDeviceTable vk;
  PFN_vkVoidFunction next_work[FNL_VK_N_WORK_COMMANDS];
  /* The hooked commands that are newer than the layer. Entries are added under `lock`. */
  FnlVkUnknownCommand unknown[FNL_VK_MAX_UNKNOWN_COMMANDS];

  char prefix[24]; /* starts the names of queues and heaps: "GPU 2 ", or "" for the first device */
  VkPhysicalDeviceProperties properties;
  VkPhysicalDeviceMemoryProperties memory;
  FnlVkFamily families[FNL_VK_MAX_FAMILIES];
  uint32_t n_families;
  /* This is NULL if the clock cannot be calibrated. */
  PFN_vkGetCalibratedTimestampsEXT get_calibrated_timestamps;
  /* This is NULL without VK_EXT_memory_budget. */
  PFN_vkGetPhysicalDeviceMemoryProperties2 get_budgets;
  bool has_statistics;
  bool reads_on_host; /* the CPU resets and reads timestamp queries wherever it can */
  bool is_group;
  /* An unknown structure in the game's pNext chain kept the layer from enabling a feature. */
  bool has_unknown_features;
  bool is_lavapipe; /* Mesa's software driver, which needs the workarounds in fnl-vk-quirks.h */

  atomic_bool game_has_statistics; /* the game has made a query pool for pipeline statistics */
  /* Too many unknown commands to hook them all, so the layer times no more passes. */
  atomic_bool has_unhooked_commands;
  /* The device is lost or shutting down, so submits pass through untouched. */
  atomic_bool stopped;
  _Atomic (FnlVkQueue *) queues; /* a linked list that only grows, so readers need no lock */
  FnlVkCollector *collector;

  pthread_mutex_t queries_lock; /* guards `queries`, `noop` and each command log's `in_flight` */
  FnlVkQueryStore queries[FNL_VK_N_QUERY_KINDS];
  struct
  {
    VkPipelineLayout layout;
    VkRenderPass pass;
    VkPipeline compute, graphics;
  } noop; /* pipelines that do nothing, bound to avoid a crash in lavapipe */

  /* To change a memory block, a buffer or an image, take `memory_lock` and then `lock`. Either is
   * enough to read them, so a snapshot can copy them without holding up recording and
   * submitting. */
  pthread_mutex_t memory_lock;
  FnlVkSnapshot *snapshot; /* the memory snapshot in progress, or NULL; guarded by `memory_lock` */
  /* Memory snapshots begun so far; changed under `memory_lock` and `lock`. */
  uint32_t n_snapshots;
  pthread_mutex_t snapshot_lock; /* serialises memory snapshots; take it before any other lock */

  /* Guards `objects`, `n_numbered`, `heaps` and the signals. Never held across a blocking call. */
  pthread_mutex_t lock;
  FnlVkMap objects[FNL_VK_N_OBJECT_TABLES];
  uint32_t n_numbered[FNL_VK_N_OBJECT_TABLES];
  FnlVkHeap heaps[VK_MAX_MEMORY_HEAPS];
  /* A ring buffer of the latest fence and semaphore signals. */
  FnlVkSignal signals[FNL_VK_RECENT_SIGNALS];
  uint64_t n_signals;
} FnlVkDevice;

/* @handle is a VkDevice, or one of its queues or command buffers. */
static inline FnlVkDevice *
fnl_vk_device_get (const void *handle)
{
  return fnl_vk_registry_get (handle);
}

/* Returns @result, after noting whether it says that the device is lost. */
VkResult fnl_vk_device_check (FnlVkDevice *device, VkResult result);

/* Allocates a command buffer for the layer's own use. The call bypasses the loader, so this also
 * sets the buffer's dispatch pointer. */
bool fnl_vk_device_allocate_commands (const FnlVkDevice *device,
                                      VkCommandPool pool,
                                      VkCommandBufferLevel level,
                                      VkCommandBuffer *commands);

static inline pthread_mutex_t *
fnl_vk_lock (pthread_mutex_t *mutex)
{
  if (mutex != NULL)
    pthread_mutex_lock (mutex);

  return mutex;
}

static inline void
fnl_vk_unlock (pthread_mutex_t *const *mutex)
{
  if (*mutex != NULL)
    pthread_mutex_unlock (*mutex);
}

/* Holds @mutex, which may be NULL, to the end of the enclosing block. */
#define FNL_VK_LOCK(mutex) FNL_VK_LOCK_AS (held_mutex, mutex)
#define FNL_VK_LOCK_AS(variable, mutex)                                                            \
  __attribute__ ((cleanup (fnl_vk_unlock), unused)) pthread_mutex_t *const variable =              \
      fnl_vk_lock (mutex)
