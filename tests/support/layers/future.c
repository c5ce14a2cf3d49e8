/* A Vulkan layer for tests that offers functions which the software drivers lack. Those that end in
 * TEST are in no registry. Most do nothing but check their arguments or return a known result. */

#include "config.h"

#include "test-layer.h"

static PFN_vkCmdBeginRendering next_begin_rendering;

static VkResult
create_device (VkPhysicalDevice physical,
               const VkDeviceCreateInfo *info,
               const VkAllocationCallbacks *allocator,
               VkDevice *device)
{
  VkResult result = test_layer_create_device (physical, info, allocator, device);

  if (result == VK_SUCCESS)
    next_begin_rendering = TEST_LAYER_NEXT (*device, vkCmdBeginRendering);

  return result;
}

/* It has more integers than fit into registers, and floating-point numbers between them. */
static VkResult
mystery (VkCommandBuffer commands,
         float a,
         uint32_t b,
         uint64_t c,
         const char *d,
         double e,
         int32_t f,
         uint64_t g,
         uint32_t h,
         uint64_t i,
         float j,
         uint32_t k,
         uint64_t l)
{
  g_assert_true (a == 1.5F && b == 2 && c == G_MAXUINT64 - 3 && g_str_equal (d, "4") && e == 5.5);
  g_assert_true (f == -6 && g == 7 && h == 8 && i == 9 && j == 10.5F && k == 11 && l == 12);

  return VK_INCOMPLETE;
}

static void
begin_rendering (VkCommandBuffer commands, const VkRenderingInfo *info)
{
  next_begin_rendering (commands, info);
}

static void
bind_kernel (VkCommandBuffer commands)
{
}

static void
trace_rays (VkCommandBuffer commands,
            const void *a,
            const void *b,
            const void *c,
            const void *d,
            uint32_t width,
            uint32_t height,
            uint32_t depth)
{
  g_assert_true (width == 1 && height == 2 && depth == 3);
}

static VkResult
wait_on_swapchain (VkDevice device, VkSwapchainKHR swapchain, const void *info)
{
  g_assert_cmpstr (info, ==, "info");

  return VK_TIMEOUT;
}

static void
update_anti_lag (VkDevice device, const void *data)
{
  g_assert_cmpstr (data, ==, "info");
}

const TestHook test_hooks[] = {
  { "vkAntiLagUpdateAMD", update_anti_lag },
  { "vkCmdBeginRenderingTEST", begin_rendering },
  { "vkCmdBindPipelineTEST", bind_kernel },
  { "vkCmdMysteryTEST", mystery },
  { "vkCmdTraceRaysKHR", trace_rays },
  { "vkCreateDevice", create_device },
  { "vkLatencySleepNV", wait_on_swapchain },
  { "vkWaitForPresent2KHR", wait_on_swapchain },
  { NULL },
};
