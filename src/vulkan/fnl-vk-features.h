/* Adds what the layer needs to the game's request for a device, as far as the driver has it. */

#pragma once

#include "common/fnl-vk-chain-edit.h"
#include "fnl-vk-device.h"

typedef struct
{
  VkDeviceCreateInfo info; /* to create the device with */
  const char *calibration; /* the function that samples the clocks, or NULL */
  bool has_statistics;
  bool has_host_reset;
  PFN_vkGetPhysicalDeviceMemoryProperties2 get_budgets; /* or NULL */

  /* private */
  FNL_VK_ARRAY (VkExtensionProperties) available;
  FNL_VK_ARRAY (const char *) extensions;
  FnlVkChainCopies copies;
  VkPhysicalDeviceFeatures features;
  VkPhysicalDeviceHostQueryResetFeatures host_reset;
} FnlVkFeatures;

/* @device needs its instance, physical device, properties and families. */
void fnl_vk_features_init (FnlVkFeatures *self,
                           const FnlVkDevice *device,
                           const VkDeviceCreateInfo *info);
void fnl_vk_features_clear (FnlVkFeatures *self);
