/* What FNL_TRACE_DISABLE turns the calls of <fenceline/trace-vulkan.h> into.
 *
 * SPDX-License-Identifier: MIT */

#pragma once

#define FNL_TRACE_VK_SCOPE_(gpu, queue, commands, name, n)                                         \
  FNL_TRACE_SKIP_ (fnl_trace_vk_begin (gpu, queue, commands, name, 0))

#define fnl_trace_vk_queue_submit(gpu, ...) (FNL_TRACE_SKIP_ (gpu), vkQueueSubmit (__VA_ARGS__))
#define fnl_trace_vk_queue_submit2(gpu, ...) (FNL_TRACE_SKIP_ (gpu), vkQueueSubmit2 (__VA_ARGS__))

/* clang-format off */
#define fnl_trace_vk_new(...) FNL_TRACE_ZERO_ (fnl_trace_vk_new (__VA_ARGS__))
#define fnl_trace_vk_free(...) FNL_TRACE_SKIP_ (fnl_trace_vk_free (__VA_ARGS__))
#define fnl_trace_vk_begin(...) FNL_TRACE_SKIP_ (fnl_trace_vk_begin (__VA_ARGS__))
#define fnl_trace_vk_end(...) FNL_TRACE_SKIP_ (fnl_trace_vk_end (__VA_ARGS__))
#define fnl_trace_vk_collect(...) FNL_TRACE_SKIP_ (fnl_trace_vk_collect (__VA_ARGS__))
#define fnl_trace_vk_name_semaphore(...) FNL_TRACE_SKIP_ (fnl_trace_vk_name_semaphore (__VA_ARGS__))
#define fnl_trace_vk_host_signal(...) FNL_TRACE_SKIP_ (fnl_trace_vk_host_signal (__VA_ARGS__))
#define fnl_trace_vk_host_wait(...) FNL_TRACE_SKIP_ (fnl_trace_vk_host_wait (__VA_ARGS__))
/* clang-format on */
