/* Hooks every command that does GPU work, from the table that the Vulkan registry gives.
 *
 * Consecutive dispatches form one span, a *series*, which lasts until the pipeline changes or other
 * work, a label, a render pass or a secondary comes between. So do consecutive jobs of one command,
 * such as tracing rays or building acceleration structures. */

#pragma once

#include "fnl-vk-device.h"

/* Fills in the device's `next_work`. */
void fnl_vk_work_load_functions (FnlVkDevice *device);

/* Returns the hook for the function whose main name is @name, or NULL. */
PFN_vkVoidFunction fnl_vk_work_find_hook (const char *name);
