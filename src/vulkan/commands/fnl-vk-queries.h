/* The queries that one command buffer writes. They come from the device's pools in chunks, and
 * their results are laid out one after another, in the order in which they were taken. */

#pragma once

#include "fnl-vk-device.h"

#define FNL_VK_NO_RESULT UINT32_MAX

typedef struct
{
  FnlVkDevice *device;
  FnlVkQueryKind kind;
  bool is_on_host;       /* the host resets and reads them, which adds no commands to a batch */
  bool may_be_unwritten; /* another queue may reset them, so a copy must not wait for results */
  uint32_t n_results;
  FNL_VK_ARRAY (FnlVkQueryRange) chunks; /* each `count` says how many queries are in use */
  FNL_VK_ARRAY (FnlVkQueryRange) ranges; /* the queries whose results are read */
} FnlVkQueries;

/* A position in a queue's ring, as the GPU addresses it and as the host does. */
typedef struct
{
  VkBuffer buffer;
  char *mapped;
  size_t offset;
} FnlVkResultPlace;

/* Takes a query for each of @n_views, and returns the index of the first one's result, or
 * FNL_VK_NO_RESULT. A timestamp has one result however many views there are. */
uint32_t fnl_vk_queries_take (FnlVkQueries *self, uint32_t n_views, FnlVkQueryRange *range);

/* Takes a timestamp's query, and records the command that writes it. */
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

/* The record functions do nothing if `is_on_host` is set, and the on_host functions do nothing if
 * it is not. The space of a result that is not available is left unchanged. */
void fnl_vk_queries_record_reset (const FnlVkQueries *self, VkCommandBuffer commands);
void fnl_vk_queries_record_copy (const FnlVkQueries *self,
                                 VkCommandBuffer commands,
                                 FnlVkResultPlace place);
void fnl_vk_queries_reset_on_host (const FnlVkQueries *self);
void fnl_vk_queries_read_on_host (const FnlVkQueries *self, char *results);

void fnl_vk_query_stores_free (FnlVkDevice *device);
