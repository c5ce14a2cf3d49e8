/* What lavapipe needs.
 *
 * It runs commands in order on one thread, but gathers draws and timestamps into a scene, which its
 * other threads rasterize after a flush. A timestamp is taken only then, after the draws of its
 * scene, and a scene costs some 50 µs however empty it is. The start of a render pass flushes, and
 * so does a barrier, which does nothing else. A timestamp flushes first unless it is for the top of
 * the pipe.
 *
 * So timestamps there are for the top of the pipe, and join the scene of the work before them. If
 * the work after one would not flush, a second is written only to do that. */

#pragma once

#include "commands/fnl-vk-queries.h"

/* Elsewhere, the top of the pipe can be reached before earlier work is done. */
static inline VkPipelineStageFlagBits
fnl_vk_quirks_get_stamp_stage (const FnlVkDevice *device)
{
  return device->is_lavapipe ? VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT
                             : VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT;
}

/* Lavapipe waits for the whole device to be idle first, however long that is held up. */
static inline bool
fnl_vk_quirks_can_read_on_host (const FnlVkDevice *device)
{
  return !device->is_lavapipe;
}

/* Makes sure that the timestamp just recorded is taken before what follows. */
void fnl_vk_quirks_flush_stamp (FnlVkQueries *timestamps,
                                VkCommandBuffer commands,
                                uint32_t n_views);

/* Lavapipe 22.3 crashes when a query begins after push constants for a stage that has no pipeline
 * bound. Binding pipelines that do nothing changes nothing for the game: a command buffer starts
 * with none, so the game must bind its own before it draws or dispatches.
 *
 * Call this at the start of a buffer that is to count. False if it must not. */
bool fnl_vk_quirks_prepare_statistics (FnlVkDevice *device, VkCommandBuffer commands);

void fnl_vk_quirks_free (FnlVkDevice *device);
