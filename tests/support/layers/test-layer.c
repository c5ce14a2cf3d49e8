#include "config.h"

#include "test-layer.h"

/* There is one driver below, so its functions are the same for every instance and device. */
static PFN_vkGetInstanceProcAddr next_instance_proc;
static PFN_vkGetDeviceProcAddr next_device_proc;
static VkInstance latest_instance;
PFN_vkGetPhysicalDeviceProperties test_layer_next_get_properties;

static VkResult
create_instance (const VkInstanceCreateInfo *info,
                 const VkAllocationCallbacks *allocator,
                 VkInstance *instance)
{
  PFN_vkCreateInstance create;
  VkResult result;

  next_instance_proc = fnl_vk_chain_take_instance_link (info)->pfnNextGetInstanceProcAddr;
  create = (PFN_vkCreateInstance) next_instance_proc (NULL, "vkCreateInstance");
  result = create (info, allocator, instance);
  if (result != VK_SUCCESS)
    return result;

  /* Later, the loader would answer with the top of the chain. */
  test_layer_next_get_properties = (PFN_vkGetPhysicalDeviceProperties) next_instance_proc (
      *instance, "vkGetPhysicalDeviceProperties");
  latest_instance = *instance;

  return result;
}

VkResult
test_layer_create_device (VkPhysicalDevice physical,
                          const VkDeviceCreateInfo *info,
                          const VkAllocationCallbacks *allocator,
                          VkDevice *device)
{
  PFN_vkCreateDevice create =
      (PFN_vkCreateDevice) next_instance_proc (latest_instance, "vkCreateDevice");

  next_device_proc = fnl_vk_chain_take_device_link (info)->pfnNextGetDeviceProcAddr;

  return create (physical, info, allocator, device);
}

PFN_vkVoidFunction
test_layer_get_next (VkDevice device, const char *name)
{
  return next_device_proc (device, name);
}

static PFN_vkVoidFunction get_device_proc (VkDevice device, const char *name);

static PFN_vkVoidFunction
find_in (const TestHook *hook, const char *name)
{
  while (hook->name != NULL && !g_str_equal (name, hook->name))
    hook++;

  return (PFN_vkVoidFunction) hook->function;
}

static PFN_vkVoidFunction
find_hook (const char *name)
{
  static const TestHook common_hooks[] = {
    { "vkCreateInstance", create_instance },
    { "vkGetDeviceProcAddr", get_device_proc },
    { NULL },
  };

  return find_in (test_hooks, name) ?: find_in (common_hooks, name);
}

static PFN_vkVoidFunction
get_device_proc (VkDevice device, const char *name)
{
  return find_hook (name) ?: next_device_proc (device, name);
}

static PFN_vkVoidFunction
get_instance_proc (VkInstance instance, const char *name)
{
  return find_hook (name) ?: next_instance_proc (instance, name);
}

__attribute__ ((visibility ("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion (VkNegotiateLayerInterface *pVersionStruct)
{
  pVersionStruct->loaderLayerInterfaceVersion = 2;
  pVersionStruct->pfnGetInstanceProcAddr = get_instance_proc;
  pVersionStruct->pfnGetDeviceProcAddr = get_device_proc;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;

  return VK_SUCCESS;
}
