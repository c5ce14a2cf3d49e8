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
  bool may_be_unwritten; /* as when another queue resets them; a copy must not wait for them */
  uint32_t n_results;
  FNL_VK_ARRAY (FnlVkQueryRange) chunks; /* with the count of those that are in use */
  FNL_VK_ARRAY (FnlVkQueryRange) ranges; /* those that have a result */
} FnlVkQueries;

/* Where results can be written both by the GPU and by the host. */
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

/* Gives all queries back. The GPU must be done with them. */
void fnl_vk_queries_release (FnlVkQueries *self);
void fnl_vk_queries_clear (FnlVkQueries *self);

/* In bytes: of uint64_t for timestamps, and else of FnlTraceGpuStatistics. */
size_t fnl_vk_queries_get_size (const FnlVkQueries *self);

static inline bool
fnl_vk_queries_need_commands (const FnlVkQueries *self)
{
  return self->n_results > 0 && !self->is_on_host;
}

/* The first two act only on queries that are not on the host, and the others on those that are. A
 * result that is not available is left as it was. */
void fnl_vk_queries_record_reset (const FnlVkQueries *self, VkCommandBuffer commands);
void fnl_vk_queries_record_copy (const FnlVkQueries *self,
                                 VkCommandBuffer commands,
                                 FnlVkResultPlace place);
void fnl_vk_queries_reset_on_host (const FnlVkQueries *self);
void fnl_vk_queries_read_on_host (const FnlVkQueries *self, char *results);

void fnl_vk_query_stores_free (FnlVkDevice *device);
