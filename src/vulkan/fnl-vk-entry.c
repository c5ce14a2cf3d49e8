/* The entry points that the Vulkan loader calls, and the creation of instances. */

#include "config.h"

#include "commands/fnl-vk-unknown.h"
#include "commands/fnl-vk-work.h"
#include "fnl-vk-aliases.h"

#include <stdlib.h>
#include <string.h>

typedef struct
{
  const char *name;

  PFN_vkVoidFunction function;
} Hook;

#define HOOK(name, ...) { "vk" #name, (PFN_vkVoidFunction) fnl_vk_##name },

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL fnl_vk_GetInstanceProcAddr (VkInstance handle,
                                                                            const char *name);
static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL fnl_vk_GetDeviceProcAddr (VkDevice handle,
                                                                          const char *name);

/* clang-format off */
static const Hook instance_hooks[] = {
  HOOK (CreateDevice)
  HOOK (CreateInstance)
  HOOK (DestroyInstance)
  HOOK (GetInstanceProcAddr)
  { NULL },
};

static const Hook device_hooks[] = {
  HOOK (GetDeviceProcAddr)
  FNL_VK_HOOKED_FUNCTIONS (HOOK)
  FNL_VK_NEWER_FUNCTIONS (HOOK)
  { NULL },
};
/* clang-format on */

static PFN_vkVoidFunction
find_hook (const Hook *hook, const char *name)
{
  while (hook->name != NULL && strcmp (name, hook->name) != 0)
    hook++;

  return hook->function;
}

static PFN_vkVoidFunction
find_device_hook (const char *name)
{
  const char *main_name = fnl_vk_get_main_name (name);

  return find_hook (device_hooks, main_name) ?: fnl_vk_work_find_hook (main_name);
}

/* Games detect features by which functions exist, so hook only those that the next layer has. The
 * loader fills its dispatch table through this function too, so no usable command bypasses it. */
static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL
fnl_vk_GetDeviceProcAddr (VkDevice handle, const char *name)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  PFN_vkVoidFunction next = device->get_proc (handle, name);

  if (next == NULL)
    return NULL;

  return find_device_hook (name) ?: fnl_vk_unknown_wrap (device, fnl_vk_get_main_name (name), next);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL
fnl_vk_GetInstanceProcAddr (VkInstance handle, const char *name)
{
  PFN_vkVoidFunction hook = find_hook (instance_hooks, name);
  const FnlVkInstance *instance;
  PFN_vkVoidFunction next;

  if (hook != NULL || handle == VK_NULL_HANDLE)
    return hook;

  instance = fnl_vk_registry_get (handle);
  next = instance != NULL ? instance->get_proc (handle, name) : NULL;

  return next != NULL ? find_device_hook (name) ?: next : NULL;
}

/* Creates the instance with VK_KHR_get_physical_device_properties2, which calibrated timestamps and
 * memory budgets need before Vulkan 1.1. That is safe with a driver that lacks the extension,
 * because the loader then filters it out. */
static VkResult
create_with_properties2 (PFN_vkCreateInstance create,
                         const VkInstanceCreateInfo *info,
                         const VkAllocationCallbacks *allocator,
                         VkInstance *handle)
{
  const char *wanted = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
  const char **names = calloc ((size_t) info->enabledExtensionCount + 1, sizeof *names);
  VkInstanceCreateInfo changed = *info;
  VkResult result;

  if (names == NULL)
    return VK_ERROR_OUT_OF_HOST_MEMORY;

  changed.ppEnabledExtensionNames = names;
  changed.enabledExtensionCount = 0;
  for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
    if (strcmp (info->ppEnabledExtensionNames[i], wanted) != 0)
      names[changed.enabledExtensionCount++] = info->ppEnabledExtensionNames[i];
  names[changed.enabledExtensionCount++] = wanted;

  result = create (&changed, allocator, handle);
  free (names);

  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_CreateInstance (const VkInstanceCreateInfo *info,
                       const VkAllocationCallbacks *allocator,
                       VkInstance *handle)
{
  PFN_vkGetInstanceProcAddr get_proc =
      fnl_vk_chain_take_instance_link (info)->pfnNextGetInstanceProcAddr;
  PFN_vkCreateInstance create =
      (PFN_vkCreateInstance) get_proc (VK_NULL_HANDLE, "vkCreateInstance");
  uint32_t version = info->pApplicationInfo != NULL ? info->pApplicationInfo->apiVersion : 0;
  FnlVkInstance *instance = malloc (sizeof *instance);
  VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;

  if (instance != NULL)
    result = version >= VK_API_VERSION_1_1
                 ? create (info, allocator, handle)
                 : create_with_properties2 (create, info, allocator, handle);

  if (result == VK_SUCCESS)
    {
#define LOAD(name) .name = (PFN_vk##name) get_proc (*handle, "vk" #name),
      *instance =
          (FnlVkInstance){ *handle, version, get_proc, { FNL_VK_INSTANCE_FUNCTIONS (LOAD) } };
      if (fnl_vk_registry_add (*handle, instance))
        return VK_SUCCESS;

      instance->vk.DestroyInstance (*handle, allocator);
      result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }

  free (instance);

  return result;
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_DestroyInstance (VkInstance handle, const VkAllocationCallbacks *allocator)
{
  FnlVkInstance *instance = fnl_vk_registry_get (handle);

  fnl_vk_registry_remove (handle);
  instance->vk.DestroyInstance (handle, allocator);
  free (instance);
}

__attribute__ ((visibility ("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion (VkNegotiateLayerInterface *pVersionStruct)
{
  if (pVersionStruct->loaderLayerInterfaceVersion < 2)
    return VK_ERROR_INITIALIZATION_FAILED;

  pVersionStruct->loaderLayerInterfaceVersion = 2;
  pVersionStruct->pfnGetInstanceProcAddr = fnl_vk_GetInstanceProcAddr;
  pVersionStruct->pfnGetDeviceProcAddr = fnl_vk_GetDeviceProcAddr;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;

  return VK_SUCCESS;
}
