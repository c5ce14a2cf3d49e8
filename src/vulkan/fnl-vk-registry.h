/* Finds the layer's state for a dispatchable handle. The key is the loader's dispatch pointer,
 * which an instance shares with its physical devices, and a device with its queues and command
 * buffers. */

#pragma once

#include <stdbool.h>

/* Registers @state for @handle. Returns false when there is no memory. */
bool fnl_vk_registry_add (const void *handle, void *state);
void fnl_vk_registry_remove (const void *handle);

/* Returns the state for @handle, or NULL if it is not known. Takes no lock. */
void *fnl_vk_registry_get (const void *handle);
