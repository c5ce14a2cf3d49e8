/* What single drivers need so that the layer does not crash the game. */

#pragma once

#include "fnl-vk-device.h"

/* Lavapipe 22.3 crashes when a query begins after push constants for a stage that has no pipeline
 * bound. Binding pipelines that do nothing changes nothing for the game: a command buffer starts
 * with none, so the game must bind its own before it draws or dispatches.
 *
 * Call this at the start of a buffer that is to count. False if it must not. */
bool fnl_vk_quirks_prepare_statistics (FnlVkDevice *device, VkCommandBuffer commands);

void fnl_vk_quirks_free (FnlVkDevice *device);
