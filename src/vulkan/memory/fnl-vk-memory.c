#include "config.h"

#include "fnl-vk-heaps.h"
#include "fnl-vk-memory.h"

#include <stdio.h>

#define COUNTER_INTERVAL 250000000
#define SNAPSHOT_INTERVAL 1000000000

static void
handle_command (const FnlTraceCommand *command, void *device)
{
  if (command->type == FNL_TRACE_COMMAND_MEMORY_SNAPSHOT)
    fnl_vk_memory_take_snapshot (device);
}

static FnlTraceCounter
new_counter (const FnlVkHeap *heap, const char *what)
{
  char name[sizeof heap->name + 16];

  snprintf (name, sizeof name, "%s %s", heap->name, what);

  return fnl_trace_counter_new (name, FNL_TRACE_UNIT_BYTES);
}

void
fnl_vk_memory_start (FnlVkDevice *device)
{
  for (uint32_t i = 0; i < device->memory.memoryHeapCount; i++)
    {
      FnlVkHeap *heap = &device->heaps[i];
      bool on_device = fnl_vk_heaps_get_host_flag (&device->memory, i) == 0;

      snprintf (heap->name, sizeof heap->name, "%s%s heap %u", device->prefix,
                on_device ? "Device" : "Host", i);
      heap->allocated_counter = new_counter (heap, "allocated");
      heap->bound_counter = new_counter (heap, "bound");
      if (device->get_budgets != NULL)
        heap->budget_counter = new_counter (heap, "budget");
    }

  fnl_trace_add_command_handler (handle_command, device);
}

void
fnl_vk_memory_stop (FnlVkDevice *device)
{
  fnl_trace_remove_command_handler (handle_command, device);
}

static void
set_counter (FnlTraceCounter counter, uint64_t bytes)
{
  if (fnl_trace_is_on (FNL_TRACE_KIND_GPU_MEMORY))
    fnl_trace_counter_set (counter, (double) bytes);
}

/* Reports each heap's counters to the trace, and adds its bytes to @allocated and @bound. */
static void
sample_counters (FnlVkDevice *device, uint64_t *allocated, uint64_t *bound)
{
  const VkPhysicalDeviceMemoryBudgetPropertiesEXT budgets =
      fnl_vk_heaps_get_budgets (device->get_budgets, device->physical);
  FNL_VK_LOCK (&device->lock);

  for (uint32_t i = 0; i < device->memory.memoryHeapCount; i++)
    {
      set_counter (device->heaps[i].allocated_counter, device->heaps[i].allocated);
      set_counter (device->heaps[i].bound_counter, device->heaps[i].bound);
      if (budgets.heapBudget[i] > 0)
        set_counter (device->heaps[i].budget_counter, budgets.heapBudget[i]);
      *allocated += device->heaps[i].allocated;
      *bound += device->heaps[i].bound;
    }
}

static bool
has_grown (uint64_t bytes, uint64_t before)
{
  return bytes > before + before / 4;
}

void
fnl_vk_memory_watch (FnlVkMemoryWatch *watch, FnlVkDevice *device)
{
  int64_t now = fnl_trace_now ();
  uint64_t allocated = 0, bound = 0;

  if (!fnl_trace_is_on (FNL_TRACE_KIND_GPU_MEMORY))
    {
      *watch = (FnlVkMemoryWatch){ 0 };
      return;
    }

  if (now - watch->counted < COUNTER_INTERVAL)
    return;

  watch->counted = now;
  sample_counters (device, &allocated, &bound);

  /* Check allocated bytes too: a buffer that the game sub-allocates from does not count as bound,
   * so memory can grow while the bound bytes do not. */
  if ((has_grown (bound, watch->snapshot_bound) || has_grown (allocated, watch->snapshot_allocated))
      && now - watch->snapshot_time >= SNAPSHOT_INTERVAL)
    {
      watch->snapshot_time = now;
      watch->snapshot_allocated = allocated;
      watch->snapshot_bound = bound;
      fnl_vk_memory_take_snapshot (device);
    }
}

void
fnl_vk_memory_count (FnlVkDevice *device, uint32_t heap_index, int64_t allocated, int64_t bound)
{
  FnlVkHeap *heap = &device->heaps[heap_index];

  heap->allocated += allocated;
  heap->bound += bound;
  if (allocated != 0)
    set_counter (heap->allocated_counter, heap->allocated);
  if (bound != 0)
    set_counter (heap->bound_counter, heap->bound);
}
