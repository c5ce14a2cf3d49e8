/* Keeps the debug names that the game gives its objects, and names passes after them. */

#pragma once

#include "fnl-vk-device.h"

typedef struct
{
  char text[256];
} FnlVkPassName;

FnlVkPassName fnl_vk_name_render_pass (FnlVkDevice *device, const VkRenderPassBeginInfo *info);
FnlVkPassName fnl_vk_name_rendering (FnlVkDevice *device, const VkRenderingInfo *info);

/* Names a series of dispatches. @type and @key are those of the compute pipeline or shader
 * object. */
FnlVkPassName fnl_vk_name_dispatches (FnlVkDevice *device, VkObjectType type, uint64_t key);
