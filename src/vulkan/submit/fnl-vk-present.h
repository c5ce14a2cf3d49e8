/* Reports frames. A frame is the time between two presents or, in a game without a swapchain,
 * between two VkFrameBoundaryEXTs. */

#pragma once

/* Call these before and after a submit or a sparse bind, with the pNext @chain of each batch. */
void fnl_vk_frames_begin_batch (const void *chain);
void fnl_vk_frames_end_batch (const void *chain);

/* Defines the hook @name, which calls @function and handles frame boundaries around it. That way a
 * frame ends only after the span of the call has ended. */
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
