#include "config.h"

#include "common/fnl-vk-chain-edit.h"
#include "fnl-vk-features.h"
#include "fnl-vk-quirks.h"

#include <fenceline/trace-vulkan.h>
#include <stdlib.h>
#include <string.h>

/* The game's VkDeviceCreateInfo as the layer changes it, with the storage that it points into. */
typedef struct
{
  VkDeviceCreateInfo info;
  FNL_VK_ARRAY (VkExtensionProperties) available;
  FNL_VK_ARRAY (const char *) extensions;
  FnlVkChainCopies copies;
  VkPhysicalDeviceFeatures features;
  VkPhysicalDeviceHostQueryResetFeatures host_reset;
  bool has_unknown_features;
} DeviceRequest;

static void *
get_instance_proc (const FnlVkDevice *device, const char *name)
{
  return device->instance->get_proc (device->instance->handle, name);
}

static void
list_available (DeviceRequest *self, const FnlVkDevice *device)
{
  PFN_vkEnumerateDeviceExtensionProperties enumerate =
      device->instance->vk.EnumerateDeviceExtensionProperties;
  uint32_t count = 0;

  if (enumerate (device->physical, NULL, &count, NULL) == VK_SUCCESS
      && fnl_vk_array_reserve (&self->available, count)
      && enumerate (device->physical, NULL, &count, self->available.items) >= 0)
    self->available.length = count;
}

static bool
is_available (const DeviceRequest *self, const char *name)
{
  FNL_VK_FOREACH (extension, &self->available)
    if (strcmp (extension->extensionName, name) == 0)
      return true;

  return false;
}

static bool
is_enabled (const DeviceRequest *self, const char *name)
{
  for (uint32_t i = 0; i < self->info.enabledExtensionCount; i++)
    if (strcmp (self->info.ppEnabledExtensionNames[i], name) == 0)
      return true;

  return false;
}

static bool
enable_extension (DeviceRequest *self, const char *name)
{
  if (is_enabled (self, name))
    return true;
  if (!is_available (self, name)
      || !fnl_vk_array_reserve (&self->extensions, self->info.enabledExtensionCount + 1))
    return false;

  /* Before the layer adds its first extension, copy the game's list of extensions. */
  for (uint32_t i = self->extensions.length; i < self->info.enabledExtensionCount; i++)
    fnl_vk_array_put (&self->extensions, self->info.ppEnabledExtensionNames[i]);
  fnl_vk_array_put (&self->extensions, name);
  self->info.ppEnabledExtensionNames = self->extensions.items;
  self->info.enabledExtensionCount = self->extensions.length;

  return true;
}

/* Switches on the feature at @offset in the chain's structure of @type, which must be there. */
static bool
enable_in_chain (DeviceRequest *self, VkStructureType type, size_t offset)
{
  const char *original = fnl_vk_chain_find (self->info.pNext, type);
  VkBaseOutStructure **link;

  if (*(const VkBool32 *) (original + offset))
    return true;

  link = fnl_vk_chain_edit (&self->copies, &self->info.pNext, type);
  if (link != NULL)
    *(VkBool32 *) ((char *) *link + offset) = VK_TRUE;
  else
    self->has_unknown_features = true;

  return link != NULL;
}

static const char *
enable_calibration (DeviceRequest *self, const FnlVkDevice *device)
{
  static const struct
  {
    const char *extension, *get_domains, *get_timestamps;
  } forms[] = {
    { "VK_EXT_calibrated_timestamps", "vkGetPhysicalDeviceCalibrateableTimeDomainsEXT",
      "vkGetCalibratedTimestampsEXT" },
    { "VK_KHR_calibrated_timestamps", "vkGetPhysicalDeviceCalibrateableTimeDomainsKHR",
      "vkGetCalibratedTimestampsKHR" },
  };

  /* Try the EXT extension first, since older loaders and layers do not know the KHR one. */
  for (size_t i = 0; i < FNL_VK_COUNT (forms); i++)
    if (is_available (self, forms[i].extension)
        && fnl_trace_vk_can_calibrate_ (get_instance_proc (device, forms[i].get_domains),
                                        device->physical)
        && enable_extension (self, forms[i].extension))
      return forms[i].get_timestamps;

  return NULL;
}

static bool
enable_statistics (DeviceRequest *self, const FnlVkDevice *device)
{
  const VkStructureType features2 = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
  VkPhysicalDeviceFeatures supported;

  device->instance->vk.GetPhysicalDeviceFeatures (device->physical, &supported);
  if (!supported.pipelineStatisticsQuery)
    return false;

  if (fnl_vk_chain_find (self->info.pNext, features2) != NULL)
    return enable_in_chain (self, features2,
                            offsetof (VkPhysicalDeviceFeatures2, features.pipelineStatisticsQuery));

  if (self->info.pEnabledFeatures != NULL)
    self->features = *self->info.pEnabledFeatures;
  self->features.pipelineStatisticsQuery = VK_TRUE;
  self->info.pEnabledFeatures = &self->features;

  return true;
}

static bool
has_version (const FnlVkDevice *device, uint32_t version)
{
  return device->instance->version >= version && device->properties.apiVersion >= version;
}

static bool
enable_host_reset (DeviceRequest *self, const FnlVkDevice *device)
{
  const VkStructureType combined = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
  const VkStructureType single = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES;

  if (!has_version (device, VK_API_VERSION_1_2)
      && !enable_extension (self, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME))
    return false;

  if (fnl_vk_chain_find (self->info.pNext, combined) != NULL)
    return enable_in_chain (self, combined,
                            offsetof (VkPhysicalDeviceVulkan12Features, hostQueryReset));
  if (fnl_vk_chain_find (self->info.pNext, single) != NULL)
    return enable_in_chain (self, single,
                            offsetof (VkPhysicalDeviceHostQueryResetFeatures, hostQueryReset));

  self->host_reset =
      (VkPhysicalDeviceHostQueryResetFeatures){ single, (void *) self->info.pNext, VK_TRUE };
  self->info.pNext = &self->host_reset;

  return true;
}

VkResult
fnl_vk_features_create_device (FnlVkDevice *device,
                               const VkDeviceCreateInfo *info,
                               const VkAllocationCallbacks *allocator,
                               VkDevice *handle)
{
  PFN_vkCreateDevice create = get_instance_proc (device, "vkCreateDevice");
  DeviceRequest self = { *info };
  const char *calibration;
  VkResult result;

  list_available (&self, device);
  calibration = enable_calibration (&self, device);
  device->has_statistics = enable_statistics (&self, device);
  device->reads_on_host =
      fnl_vk_quirks_can_read_on_host (device) && enable_host_reset (&self, device);
  device->has_unknown_features = self.has_unknown_features;
  if (is_available (&self, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME))
    device->get_budgets =
        get_instance_proc (device, device->instance->version >= VK_API_VERSION_1_1
                                       ? "vkGetPhysicalDeviceMemoryProperties2"
                                       : "vkGetPhysicalDeviceMemoryProperties2KHR");

  result = create (device->physical, &self.info, allocator, handle);
  if (result == VK_SUCCESS && calibration != NULL)
    device->get_calibrated_timestamps = (void *) device->get_proc (*handle, calibration);

  free (self.available.items);
  free (self.extensions.items);

  return result;
}
