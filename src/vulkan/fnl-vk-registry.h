/* Finds the layer's state for a dispatchable handle. The loader gives an instance and its physical
 * devices one key, and a device, its queues and its command buffers another. */

#pragma once

#include <stdbool.h>

/* False when there is no memory. */
bool fnl_vk_registry_add (const void *handle, void *state);
void fnl_vk_registry_remove (const void *handle);

/* Takes no lock. NULL for a handle that is not known. */
void *fnl_vk_registry_get (const void *handle);
