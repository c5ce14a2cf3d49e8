/* Hooks every command that does GPU work, from the table that the Vulkan registry gives.
 *
 * Consecutive dispatches form one span, a *series*, which lasts until the pipeline changes or other
 * work, a label, a render pass or a secondary comes between. So do consecutive jobs of one command,
 * such as tracing rays or building acceleration structures. */

#pragma once

#include "fnl-vk-device.h"

/* Loads the next layer's function for each command that does GPU work into `next_work`. */
void fnl_vk_work_load_functions (FnlVkDevice *device);

/* Returns the hook for the command @name, or NULL. @name must not be an alias. */
PFN_vkVoidFunction fnl_vk_work_find_hook (const char *name);
