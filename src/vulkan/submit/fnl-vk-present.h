/* Frames: the time between two presents, or two of the boundaries that a game marks instead. */

#pragma once

/* Call these before and after a submit or a sparse bind, with the pNext @chain of each batch. */
void fnl_vk_frames_begin_batch (const void *chain);
void fnl_vk_frames_end_batch (const void *chain);

/* Defines the hook @name around @function, so that a frame ends after the call's own scope. */
#define FNL_VK_DEFINE_SUBMIT(name, Info, function)                                                 \
  VKAPI_ATTR VkResult VKAPI_CALL fnl_vk_##name (VkQueue handle, uint32_t count, const Info *infos, \
                                                VkFence fence)                                     \
  {                                                                                                \
    VkResult result;                                                                               \
                                                                                                   \
    for (uint32_t i = 0; i < count; i++)                                                           \
      fnl_vk_frames_begin_batch (infos[i].pNext);                                                  \
    result = function (handle, count, infos, fence);                                               \
    for (uint32_t i = 0; i < count; i++)                                                           \
      fnl_vk_frames_end_batch (infos[i].pNext);                                                    \
                                                                                                   \
    return result;                                                                                 \
  }
