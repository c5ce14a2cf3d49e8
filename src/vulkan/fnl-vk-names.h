/* The names that the game gives its objects, and the names of passes that are made from them. */

#pragma once

#include "fnl-vk-device.h"

#define FNL_VK_NAME_SIZE 256

void fnl_vk_name_render_pass (char name[FNL_VK_NAME_SIZE],
                              FnlVkDevice *device,
                              const VkRenderPassBeginInfo *info);
void fnl_vk_name_rendering (char name[FNL_VK_NAME_SIZE],
                            FnlVkDevice *device,
                            const VkRenderingInfo *info);
void fnl_vk_name_run (char name[FNL_VK_NAME_SIZE], FnlVkDevice *device, VkPipeline pipeline);
