/* The queries that one command buffer writes. They come from the device's pools in chunks, and
 * their results are laid out one after another, in the order in which they were taken. */

#pragma once

#include "fnl-vk-device.h"

#define FNL_VK_NO_RESULT UINT32_MAX

typedef struct
{
  FnlVkDevice *device;
  FnlVkQueryKind kind;
  /* The CPU resets and reads the queries, so a batch needs no commands for that. */
  bool is_on_host;
  /* A query may never get a result, as when another queue resets it, so a copy must not wait. */
  bool may_be_unwritten;
  uint32_t n_results;
  /* Chunks taken from the device's query pools; `count` is the part in use. */
  FNL_VK_ARRAY (FnlVkQueryRange) chunks;
  FNL_VK_ARRAY (FnlVkQueryRange) ranges; /* the queries whose results are read */
} FnlVkQueries;

/* A place for query results in a queue's ring buffer, as the GPU and the host each address it. */
typedef struct
{
  VkBuffer buffer;
  char *mapped;
  size_t offset;
} FnlVkResultPlace;

/* Allocates a query for each of @n_views, and returns the index of the first one's result, or
 * FNL_VK_NO_RESULT. A timestamp has one result however many views there are. */
uint32_t fnl_vk_queries_take (FnlVkQueries *self, uint32_t n_views, FnlVkQueryRange *range);

/* Allocates a timestamp query and records the command that writes it. Returns its result index. */
uint32_t fnl_vk_queries_stamp (FnlVkQueries *self, VkCommandBuffer commands, uint32_t n_views);

/* Both functions return the queries to the device, once the GPU is done with them.
 * fnl_vk_queries_clear() also frees the arrays. */
void fnl_vk_queries_release (FnlVkQueries *self);
void fnl_vk_queries_clear (FnlVkQueries *self);

/* The results' size in bytes. Each is a uint64_t timestamp or a FnlTraceGpuStatistics. */
size_t fnl_vk_queries_get_size (const FnlVkQueries *self);

static inline bool
fnl_vk_queries_need_commands (const FnlVkQueries *self)
{
  return self->n_results > 0 && !self->is_on_host;
}

/* Queries are reset and read either by GPU commands (record_*) or, if `is_on_host` is set, by the
 * CPU (*_on_host). The other pair does nothing. A result that is not available is not written. */
void fnl_vk_queries_record_reset (const FnlVkQueries *self, VkCommandBuffer commands);
void fnl_vk_queries_record_copy (const FnlVkQueries *self,
                                 VkCommandBuffer commands,
                                 FnlVkResultPlace place);
void fnl_vk_queries_reset_on_host (const FnlVkQueries *self);
void fnl_vk_queries_read_on_host (const FnlVkQueries *self, char *results);

void fnl_vk_query_stores_free (FnlVkDevice *device);
