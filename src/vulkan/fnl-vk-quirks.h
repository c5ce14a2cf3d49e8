/* Workarounds for lavapipe, Mesa's software driver.
 *
 * It runs commands in order on one thread, but gathers draws and timestamps into a scene, which its
 * other threads rasterize after a flush. A timestamp is taken only then, after the draws of its
 * scene, and even an empty scene costs some 50 µs. The start of a render pass flushes, and so does
 * a barrier, which does nothing else. A timestamp flushes first unless its stage is TOP_OF_PIPE.
 *
 * So on lavapipe the layer writes TOP_OF_PIPE timestamps, which join the scene of the work before
 * them. If the work after one would not flush, a second timestamp is written only to flush. */

#pragma once

#include "commands/fnl-vk-queries.h"

/* The stage for timestamps is TOP_OF_PIPE on lavapipe. Other drivers can reach that before earlier
 * work is done, so they get BOTTOM_OF_PIPE. */
static inline VkPipelineStageFlagBits
fnl_vk_quirks_get_stamp_stage (const FnlVkDevice *device)
{
  return device->is_lavapipe ? VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT
                             : VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT;
}

/* Lavapipe's vkGetQueryPoolResults first waits for the whole device to be idle, so results are
 * copied by GPU commands there instead. */
static inline bool
fnl_vk_quirks_can_read_on_host (const FnlVkDevice *device)
{
  return !device->is_lavapipe;
}

/* Lavapipe defers timestamps. There, this writes an extra one, which forces the previous timestamp
 * to be taken before any later work runs. */
void fnl_vk_quirks_flush_stamp (FnlVkQueries *timestamps,
                                VkCommandBuffer commands,
                                uint32_t n_views);

/* Lavapipe 22.3 crashes when a query begins after push constants for a stage that has no pipeline
 * bound, so this binds no-op pipelines. That does not affect the game, which must bind its own
 * pipelines in each command buffer anyway.
 *
 * Call this at the start of a buffer that is to get statistics queries. On false, it must get
 * none. */
bool fnl_vk_quirks_prepare_statistics (FnlVkDevice *device, VkCommandBuffer commands);

void fnl_vk_quirks_free (FnlVkDevice *device);
