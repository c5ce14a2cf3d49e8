/* Finds the layer's state for a dispatchable handle. The loader gives an instance and its physical
 * devices one key, and a device, its queues and its command buffers another. */

#pragma once

#include <stdbool.h>

/* Registers @state for @handle. Returns false when there is no memory. */
bool fnl_vk_registry_add (const void *handle, void *state);
void fnl_vk_registry_remove (const void *handle);

/* Returns the state for @handle, or NULL if it is not known. Takes no lock. */
void *fnl_vk_registry_get (const void *handle);
