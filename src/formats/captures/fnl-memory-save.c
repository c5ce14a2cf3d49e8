#include "config.h"

#include "fnl-memory-save.h"

#include <inttypes.h>
#include <math.h>

#include "fnl-output.h"
#include "json/fnl-json-text.h"

#define NO_ALLOCATION G_MAXUINT

/* The allocations of one pool that go into one of O3DE's two lists, chained through `next`. */
typedef struct
{
  guint first;
  guint count;
} List;

typedef struct
{
  const FnlMemorySnapshot *snapshot;
  GString *out;
  List *lists; /* for each pool its buffers, then its images */
  guint *next;
} Saving;

/* O3DE's nearest bind flags, for each of Vulkan's usage bits. */
static const guint32 buffer_flags[] = { 1 << 5, 1 << 6, 1 << 3, 3 << 3, 1 << 2,
                                        3 << 3, 1 << 0, 1 << 0, 1 << 8 };
static const guint32 image_flags[] = { 1 << 5, 1 << 6, 1 << 0, 3 << 0, 1 << 2, 3 << 3, 0, 1 << 0 };

static guint32
translate_usage (const FnlMemoryAllocation *allocation)
{
  gboolean is_image = allocation->kind == FNL_ALLOCATION_IMAGE;
  guint n_bits = is_image ? G_N_ELEMENTS (image_flags) : G_N_ELEMENTS (buffer_flags);
  guint32 flags = 0;

  for (guint bit = 0; bit < n_bits; bit++)
    if ((allocation->flags >> bit & 1) != 0)
      flags |= is_image ? image_flags[bit] : buffer_flags[bit];

  return flags;
}

static const char *
get_side_name (FnlMemorySide side)
{
  return side == FNL_MEMORY_HOST ? "Host" : "Device";
}

static void
add_allocation (const Saving *saving, const char *noun, const FnlMemoryAllocation *allocation)
{
  gboolean is_vulkan = saving->snapshot->flag_set == FNL_MEMORY_FLAGS_VULKAN;
  GString *out = saving->out;

  g_string_append_printf (out, "{\"%sName\": ", noun);
  fnl_json_append_string (out, fnl_slice (allocation->name));
  g_string_append_printf (out, ", \"SizeInBytes\": %" PRIu64 ", \"BindFlags\": %" PRIu64,
                          allocation->size,
                          is_vulkan ? translate_usage (allocation) : allocation->flags);

  if (is_vulkan)
    g_string_append_printf (out, ", \"FencelineVulkanUsage\": %" PRIu64, allocation->flags);

  if (allocation->kind == FNL_ALLOCATION_UNKNOWN)
    g_string_append (out, ", \"FencelineUnknownKind\": true");

  if (!isnan (allocation->fragmentation))
    fnl_json_append_double (g_string_append (out, ", \"FencelineFragmentation\": "),
                            allocation->fragmentation);

  g_string_append_c (out, '}');
}

static void
add_list (const Saving *saving, const char *noun, List list)
{
  g_string_append_printf (saving->out, ",\n      \"%ssList\": [", noun);

  for (guint i = list.first; i != NO_ALLOCATION; i = saving->next[i])
    {
      g_string_append (saving->out, i != list.first ? ",\n        " : "\n        ");
      add_allocation (saving, noun,
                      &g_array_index (saving->snapshot->allocations, FnlMemoryAllocation, i));
    }

  g_string_append (saving->out, list.count > 0 ? "\n      ]" : "]");
}

static void
add_count (GString *out, const char *key, guint64 value)
{
  g_string_append_printf (out, ",\n      \"%s\": %" PRIu64, key, value);
}

static void
add_pool (const Saving *saving, guint index)
{
  const FnlMemoryPool *pool = &g_array_index (saving->snapshot->pools, FnlMemoryPool, index);
  const List *lists = &saving->lists[2 * index];
  GString *out = saving->out;

  g_string_append_printf (out, "%s\n    {\n      \"PoolName\": ", index > 0 ? "," : "");
  fnl_json_append_string (out, fnl_slice (pool->name));
  g_string_append_printf (out, ",\n      \"MemoryType\": \"%s\"", get_side_name (pool->side));
  add_count (out, "BudgetInBytes", pool->budget);
  add_count (out, "TotalResidentInBytes", pool->allocated);
  add_count (out, "UsedResidentInBytes", pool->used);
  fnl_json_append_double (g_string_append (out, ",\n      \"Fragmentation\": "),
                          isnan (pool->fragmentation) ? 0 : pool->fragmentation);
  add_count (out, "UniqueAllocationsInBytes", pool->dedicated);
  add_count (out, "BufferCount", lists[0].count);
  add_count (out, "ImageCount", lists[1].count);

  if (isnan (pool->fragmentation))
    g_string_append (out, ",\n      \"FencelineUnknownFragmentation\": true");

  if (pool->heap != FNL_ID_NONE)
    add_count (out, "FencelineHeap", pool->heap);

  add_list (saving, "Buffer", lists[0]);
  add_list (saving, "Image", lists[1]);
  g_string_append (out, "\n    }");
}

static void
add_extras (const FnlMemorySnapshot *snapshot, GString *out)
{
  g_string_append_printf (
      out, "  \"Fenceline\": {\n    \"Flags\": \"%s\",\n    \"TotalsAreSums\": %s,\n",
      snapshot->flag_set == FNL_MEMORY_FLAGS_O3DE ? "O3DE" : "Vulkan",
      snapshot->totals_are_sums ? "true" : "false");

  if (snapshot->time != FNL_TIME_NONE)
    g_string_append_printf (out, "    \"TimeInNanoseconds\": %" PRId64 ",\n", snapshot->time);

  g_string_append_printf (out,
                          "    \"UnlistedCount\": %" PRIu64 ",\n    \"UnlistedBytes\": %" PRIu64
                          ",\n    \"Heaps\": [",
                          snapshot->n_unlisted, snapshot->unlisted_bytes);

  for (guint i = 0; i < snapshot->heaps->len; i++)
    {
      const FnlMemoryHeap *heap = &g_array_index (snapshot->heaps, FnlMemoryHeap, i);

      g_string_append_printf (out, "%s\n      {\"Name\": ", i > 0 ? "," : "");
      fnl_json_append_string (out, fnl_slice (heap->name));
      g_string_append_printf (
          out,
          ", \"MemoryType\": \"%s\", \"BudgetInBytes\": %" PRIu64
          ", \"TotalResidentInBytes\": %" PRIu64 ", \"UsedResidentInBytes\": %" PRIu64 "}",
          get_side_name (heap->side), heap->budget, heap->allocated, heap->used);
    }

  g_string_append (out, "\n    ]\n  }\n");
}

static void
chain_allocations (Saving *saving)
{
  const GArray *allocations = saving->snapshot->allocations;

  for (guint i = 0; i < 2 * saving->snapshot->pools->len; i++)
    saving->lists[i] = (List){ NO_ALLOCATION, 0 };

  for (guint i = allocations->len; i-- > 0;)
    {
      const FnlMemoryAllocation *allocation = &g_array_index (allocations, FnlMemoryAllocation, i);
      List *list;

      g_assert (allocation->pool < saving->snapshot->pools->len);
      list = &saving->lists[2 * allocation->pool + (allocation->kind == FNL_ALLOCATION_IMAGE)];
      saving->next[i] = list->first;
      *list = (List){ i, list->count + 1 };
    }
}

gboolean
fnl_memory_snapshot_save (const FnlMemorySnapshot *snapshot, const char *path, GError **error)
{
  g_autoptr (GString) out = g_string_new ("{\n  \"Pools\": [");
  g_autofree List *lists = g_new (List, 2 * snapshot->pools->len);
  g_autofree guint *next = g_new (guint, snapshot->allocations->len);
  Saving saving = { snapshot, out, lists, next };

  chain_allocations (&saving);

  for (guint i = 0; i < snapshot->pools->len; i++)
    add_pool (&saving, i);

  g_string_append (out,
                   "\n  ],\n  \"MemoryDataVersionMajor\": 1,\n  \"MemoryDataVersionMinor\": 0,\n"
                   "  \"MemoryDataVersionRevision\": 0,\n");
  add_extras (snapshot, out);
  g_string_append (out, "}\n");

  return fnl_output_save (path, out->str, out->len, error);
}
