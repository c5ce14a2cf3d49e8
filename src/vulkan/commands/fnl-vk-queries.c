#include "config.h"

#include "fnl-vk-queries.h"
#include "fnl-vk-quirks.h"

#include <fenceline/trace-vulkan.h>
#include <stdlib.h>

#define CHUNK_SIZE 32 /* in queries; a multiview pass needs one for each of up to 32 views */
#define CHUNKS_PER_POOL 32
#define MAX_POOLS 512

static bool
add_pool (FnlVkDevice *device, FnlVkQueryKind kind)
{
  static const VkQueueFlags counted_work[FNL_VK_N_QUERY_KINDS] = {
    [FNL_VK_QUERY_ALL_STATISTICS] = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT,
    [FNL_VK_QUERY_COMPUTE_STATISTICS] = VK_QUEUE_COMPUTE_BIT,
  };
  FnlVkQueryStore *store = &device->queries[kind];
  const VkQueryPoolCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
    .queryType = kind == FNL_VK_QUERY_TIMESTAMP ? VK_QUERY_TYPE_TIMESTAMP
                                                : VK_QUERY_TYPE_PIPELINE_STATISTICS,
    .queryCount = CHUNK_SIZE * CHUNKS_PER_POOL,
    .pipelineStatistics = fnl_trace_vk_choose_statistics_ (counted_work[kind]),
  };
  VkQueryPool pool;

  if (store->pools.length == MAX_POOLS || !fnl_vk_array_reserve (&store->pools, 1)
      || !fnl_vk_array_reserve (&store->free_chunks, (store->pools.length + 1) * CHUNKS_PER_POOL)
      || device->vk.CreateQueryPool (device->handle, &info, NULL, &pool) != VK_SUCCESS)
    return false;

  fnl_vk_array_put (&store->pools, pool);
  for (uint32_t i = CHUNKS_PER_POOL; i-- > 0;)
    fnl_vk_array_put (&store->free_chunks, (FnlVkQueryRange){ pool, i * CHUNK_SIZE });

  return true;
}

static bool
add_chunk (FnlVkQueries *self)
{
  FnlVkQueryStore *store = &self->device->queries[self->kind];
  FNL_VK_LOCK (&self->device->queries_lock);

  return (store->free_chunks.length > 0 || add_pool (self->device, self->kind))
         && fnl_vk_array_append (&self->chunks,
                                 store->free_chunks.items[--store->free_chunks.length]);
}

/* Adjacent ranges are merged, so that one command copies many results. */
static void
add_range (FnlVkQueries *self, FnlVkQueryRange range)
{
  FnlVkQueryRange *ranges = self->ranges.items;
  uint32_t last = self->ranges.length - 1;

  if (self->ranges.length > 0 && ranges[last].pool == range.pool
      && ranges[last].first + ranges[last].count == range.first)
    ranges[last].count += range.count;
  else
    fnl_vk_array_put (&self->ranges, range);
  self->n_results += range.count;
}

uint32_t
fnl_vk_queries_take (FnlVkQueries *self, uint32_t n_views, FnlVkQueryRange *range)
{
  bool fits = self->chunks.length > 0
              && self->chunks.items[self->chunks.length - 1].count + n_views <= CHUNK_SIZE;
  uint32_t result = self->n_results;
  FnlVkQueryRange *chunk;

  if (!fnl_vk_array_reserve (&self->ranges, 1) || !(fits || add_chunk (self)))
    {
      fnl_vk_report_problem (FNL_VK_PROBLEM_NO_RESOURCES);
      return FNL_VK_NO_RESULT;
    }

  chunk = &self->chunks.items[self->chunks.length - 1];
  *range = (FnlVkQueryRange){ chunk->pool, chunk->first + chunk->count,
                              self->kind == FNL_VK_QUERY_TIMESTAMP ? 1 : n_views };
  chunk->count += n_views;
  add_range (self, *range);

  return result;
}

uint32_t
fnl_vk_queries_stamp (FnlVkQueries *self, VkCommandBuffer commands, uint32_t n_views)
{
  FnlVkQueryRange query;
  uint32_t result = fnl_vk_queries_take (self, n_views, &query);

  if (result != FNL_VK_NO_RESULT)
    self->device->vk.CmdWriteTimestamp (commands, fnl_vk_quirks_get_stamp_stage (self->device),
                                        query.pool, query.first);

  return result;
}

void
fnl_vk_queries_release (FnlVkQueries *self)
{
  if (self->chunks.length > 0)
    {
      FNL_VK_LOCK (&self->device->queries_lock);
      FNL_VK_FOREACH (chunk, &self->chunks)
        fnl_vk_array_put (&self->device->queries[self->kind].free_chunks,
                          (FnlVkQueryRange){ chunk->pool, chunk->first });
    }

  self->n_results = self->chunks.length = self->ranges.length = 0;
}

void
fnl_vk_queries_clear (FnlVkQueries *self)
{
  fnl_vk_queries_release (self);
  free (self->chunks.items);
  free (self->ranges.items);
}

static size_t
get_stride (const FnlVkQueries *self)
{
  return self->kind == FNL_VK_QUERY_TIMESTAMP ? sizeof (uint64_t) : sizeof (FnlTraceGpuStatistics);
}

size_t
fnl_vk_queries_get_size (const FnlVkQueries *self)
{
  return self->n_results * get_stride (self);
}

void
fnl_vk_queries_record_reset (const FnlVkQueries *self, VkCommandBuffer commands)
{
  if (self->is_on_host)
    return;

  FNL_VK_FOREACH (chunk, &self->chunks)
    self->device->vk.CmdResetQueryPool (commands, chunk->pool, chunk->first, chunk->count);
}

void
fnl_vk_queries_record_copy (const FnlVkQueries *self,
                            VkCommandBuffer commands,
                            FnlVkResultPlace place)
{
  VkQueryResultFlags wait = self->may_be_unwritten ? 0 : VK_QUERY_RESULT_WAIT_BIT;
  size_t stride = get_stride (self);

  if (self->is_on_host)
    return;

  if (self->kind == FNL_VK_QUERY_COMPUTE_STATISTICS)
    place.offset += offsetof (FnlTraceGpuStatistics, compute_invocations);

  FNL_VK_FOREACH (range, &self->ranges)
    {
      self->device->vk.CmdCopyQueryPoolResults (commands, range->pool, range->first, range->count,
                                                place.buffer, place.offset, stride,
                                                VK_QUERY_RESULT_64_BIT | wait);
      place.offset += range->count * stride;
    }
}

void
fnl_vk_queries_reset_on_host (const FnlVkQueries *self)
{
  if (!self->is_on_host)
    return;

  FNL_VK_FOREACH (chunk, &self->chunks)
    self->device->vk.ResetQueryPool (self->device->handle, chunk->pool, chunk->first, chunk->count);
}

void
fnl_vk_queries_read_on_host (const FnlVkQueries *self, char *results)
{
  size_t stride = get_stride (self);

  if (!self->is_on_host)
    return;

  FNL_VK_FOREACH (range, &self->ranges)
    {
      self->device->vk.GetQueryPoolResults (self->device->handle, range->pool, range->first,
                                            range->count, range->count * stride, results, stride,
                                            VK_QUERY_RESULT_64_BIT);
      results += range->count * stride;
    }
}

void
fnl_vk_query_stores_free (FnlVkDevice *device)
{
  for (FnlVkQueryStore *store = device->queries; store < device->queries + FNL_VK_N_QUERY_KINDS;
       store++)
    {
      FNL_VK_FOREACH (pool, &store->pools)
        device->vk.DestroyQueryPool (device->handle, *pool, NULL);
      free (store->pools.items);
      free (store->free_chunks.items);
    }
}
