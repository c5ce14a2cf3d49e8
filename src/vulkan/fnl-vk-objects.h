/* The layer's records of the game's Vulkan objects, looked up by type and handle. Hold the device's
 * `lock` to get an object, and FNL_VK_LOCK_OBJECTS to add, change or remove one. */

#pragma once

#include "fnl-vk-device.h"

#include <sys/queue.h>

/* Turns a non-dispatchable handle, which has 64 bits on every platform, into a hash table key. */
#define FNL_VK_KEY(handle) ((uint64_t) (handle))

/* A semaphore or a fence. */
typedef struct
{
  uint64_t id; /* the fence id in the trace; not the handle, since drivers reuse those */
  uint32_t number;
  bool is_timeline;
  bool is_announced;  /* the object's name has been sent to the trace */
  uint64_t signalled; /* a timeline semaphore's initial value, or else a count of signals */
  /* For a binary semaphore or a fence: the number of the latest signal that was waited for. */
  uint64_t awaited;
} FnlVkSync;

typedef struct
{
  uint32_t number;
  uint32_t type;
  uint32_t heap;
  uint64_t size;
  bool is_dedicated;
  uint32_t n_resources;
  uint64_t cover; /* the key of a buffer that spans the whole block, or 0 */
} FnlVkBlock;

/* A buffer or an image. */
typedef struct
{
  uint64_t usage;
  /* The game sub-allocates from this buffer, so it does not count as used memory. */
  bool is_backing;
  uint32_t block; /* the number of its memory block, or 0 until it is bound */
  uint64_t block_key;
  uint32_t heap;
  uint64_t offset;
  uint64_t size;
} FnlVkResource;

typedef struct
{
  VkCommandPool handle;
  uint32_t family;
  bool is_protected;
  uint32_t n_used_once; /* how many reusable buffers in a row were submitted only once */
  LIST_HEAD (, FnlVkCommands) buffers;
} FnlVkCommandPool;

typedef struct
{
  char *name; /* the debug name that the game gave it, or NULL */
  /* The number of the latest memory snapshot that need not copy this object: it has done so
   * already, or began before the object was created. */
  uint32_t snapshot;
  union
  {
    FnlVkSync sync;
    FnlVkBlock block;
    FnlVkResource resource;
    FnlVkCommandPool pool;
    FnlVkCommands *commands;
    FNL_VK_ARRAY (uint8_t) views; /* for a render pass: each subpass's number of views */
    VkImage image;                /* for an image view: the image that it shows */
    VkSurfaceKHR surface;         /* for a swapchain: the surface that it presents to */
  };
} FnlVkObject;

static inline size_t
fnl_vk_object_get_table (VkObjectType type)
{
  if (type == FNL_VK_OBJECT_TYPE_SHADER)
    return FNL_VK_SHADER_TABLE;

  return type == VK_OBJECT_TYPE_SWAPCHAIN_KHR ? FNL_VK_SWAPCHAIN_TABLE : type;
}

static inline bool
fnl_vk_object_is_memory (VkObjectType type)
{
  return type == VK_OBJECT_TYPE_DEVICE_MEMORY || type == VK_OBJECT_TYPE_BUFFER
         || type == VK_OBJECT_TYPE_IMAGE;
}

/* Holds the locks that changing an object of @type needs, to the end of the enclosing block. */
#define FNL_VK_LOCK_OBJECTS(device, type)                                                          \
  FNL_VK_LOCK_AS (held_memory, fnl_vk_object_is_memory (type) ? &(device)->memory_lock : NULL);    \
  FNL_VK_LOCK (&(device)->lock)

static inline FnlVkObject *
fnl_vk_object_get (const FnlVkDevice *device, VkObjectType type, uint64_t key)
{
  return fnl_vk_map_get (&device->objects[fnl_vk_object_get_table (type)], key);
}

/* Returns a new zeroed object, or NULL when there is no memory. */
FnlVkObject *fnl_vk_object_add (FnlVkDevice *device, VkObjectType type, uint64_t key);
void fnl_vk_object_remove (FnlVkDevice *device, VkObjectType type, uint64_t key);

/* Takes the locks and adds a copy of @object. */
void fnl_vk_object_remember (FnlVkDevice *device,
                             VkObjectType type,
                             uint64_t key,
                             FnlVkObject object);

/* Takes the locks, removes the object, and returns the device. Call this before the driver
 * frees the handle, which another thread may then be given. */
FnlVkDevice *fnl_vk_object_forget (VkDevice handle, VkObjectType type, uint64_t key);

void fnl_vk_objects_free (FnlVkDevice *device);

#define FNL_VK_DEFINE_DESTROY(function, Type, type)                                                \
  VKAPI_ATTR void VKAPI_CALL fnl_vk_##function (VkDevice handle, Type object,                      \
                                                const VkAllocationCallbacks *allocator)            \
  {                                                                                                \
    fnl_vk_object_forget (handle, type, FNL_VK_KEY (object))                                       \
        ->vk.function (handle, object, allocator);                                                 \
  }
