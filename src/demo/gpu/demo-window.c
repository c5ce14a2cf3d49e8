#include "config.h"

#include "demo-window.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <xcb/xcb.h>

#include <vulkan/vulkan_xcb.h>

#define MAX_IMAGES 16
#define MAX_FORMATS 64
#define ESCAPE_KEYCODE 9

struct DemoWindow
{
  const DemoGpu *gpu;
  xcb_connection_t *connection;
  xcb_window_t id;
  xcb_atom_t delete_atom;
  VkExtent2D last_size; /* used only by the thread that calls demo_window_poll() */
  atomic_bool outdated;

  VkSurfaceKHR surface;
  VkSurfaceFormatKHR format;
  VkSwapchainKHR swapchain;
  DemoImage images[MAX_IMAGES];
  VkSemaphore drawn[MAX_IMAGES];
  uint32_t n_images;
  uint32_t current;
};

static xcb_atom_t
get_atom (DemoWindow *window, const char *name)
{
  xcb_intern_atom_cookie_t cookie =
      xcb_intern_atom (window->connection, false, strlen (name), name);
  xcb_intern_atom_reply_t *reply = xcb_intern_atom_reply (window->connection, cookie, NULL);
  xcb_atom_t atom = reply != NULL ? reply->atom : XCB_ATOM_NONE;

  free (reply);

  return atom;
}

static void
open_window (DemoWindow *window, VkExtent2D size)
{
  static const char title[] = "Fenceline Demo";
  const uint32_t events = XCB_EVENT_MASK_KEY_PRESS | XCB_EVENT_MASK_STRUCTURE_NOTIFY;
  xcb_screen_iterator_t screens;
  int screen;

  window->connection = xcb_connect (NULL, &screen);
  if (xcb_connection_has_error (window->connection))
    demo_fail (DEMO_EXIT_FAILURE,
               _ ("Cannot open an X11 display. With --headless, none is needed."));

  screens = xcb_setup_roots_iterator (xcb_get_setup (window->connection));
  while (screen-- > 0)
    xcb_screen_next (&screens);

  window->id = xcb_generate_id (window->connection);
  window->last_size = size;
  window->delete_atom = get_atom (window, "WM_DELETE_WINDOW");
  xcb_create_window (window->connection, XCB_COPY_FROM_PARENT, window->id, screens.data->root, 0, 0,
                     size.width, size.height, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT,
                     screens.data->root_visual, XCB_CW_EVENT_MASK, &events);
  xcb_change_property (window->connection, XCB_PROP_MODE_REPLACE, window->id, XCB_ATOM_WM_NAME,
                       XCB_ATOM_STRING, 8, strlen (title), title);
  xcb_change_property (window->connection, XCB_PROP_MODE_REPLACE, window->id,
                       get_atom (window, "WM_PROTOCOLS"), XCB_ATOM_ATOM, 32, 1,
                       &window->delete_atom);
  xcb_map_window (window->connection, window->id);
  xcb_flush (window->connection);
}

static void
create_surface (DemoWindow *window)
{
  const DemoGpu *gpu = window->gpu;
  const VkXcbSurfaceCreateInfoKHR info = { VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR,
                                           .connection = window->connection, .window = window->id };
  VkSurfaceFormatKHR formats[MAX_FORMATS];
  uint32_t count = MAX_FORMATS;
  VkBool32 supported;

  DEMO_CHECK (vkCreateXcbSurfaceKHR (gpu->instance, &info, NULL, &window->surface));
  DEMO_CHECK (vkGetPhysicalDeviceSurfaceSupportKHR (
      gpu->physical, gpu->queues[DEMO_QUEUE_GRAPHICS].family, window->surface, &supported));
  if (!supported)
    demo_fail (DEMO_EXIT_FAILURE, _ ("%s cannot draw on this display"), gpu->properties.deviceName);

  /* Prefer UNORM to sRGB, since the shaders write values that are already gamma-encoded. */
  DEMO_CHECK (
      vkGetPhysicalDeviceSurfaceFormatsKHR (gpu->physical, window->surface, &count, formats));
  window->format = formats[0];
  for (uint32_t i = 0; i < count; i++)
    if (formats[i].format == VK_FORMAT_B8G8R8A8_UNORM)
      window->format = formats[i];
}

static void
destroy_swapchain (DemoWindow *window)
{
  VkDevice device = window->gpu->device;

  DEMO_CHECK (vkQueueWaitIdle (window->gpu->queues[DEMO_QUEUE_GRAPHICS].handle));
  for (uint32_t i = 0; i < window->n_images; i++)
    {
      vkDestroyImageView (device, window->images[i].view, NULL);
      vkDestroySemaphore (device, window->drawn[i], NULL);
    }
  vkDestroySwapchainKHR (device, window->swapchain, NULL);
}

static void
create_swapchain (DemoWindow *window)
{
  const DemoGpu *gpu = window->gpu;
  VkSurfaceCapabilitiesKHR limits;
  VkSwapchainCreateInfoKHR info;
  VkImage handles[MAX_IMAGES];

  DEMO_CHECK (vkGetPhysicalDeviceSurfaceCapabilitiesKHR (gpu->physical, window->surface, &limits));
  info = (VkSwapchainCreateInfoKHR){
    .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
    .surface = window->surface,
    .minImageCount = limits.minImageCount,
    .imageFormat = window->format.format,
    .imageColorSpace = window->format.colorSpace,
    .imageExtent = limits.currentExtent,
    .imageArrayLayers = 1,
    .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
    .preTransform = limits.currentTransform,
    .compositeAlpha = limits.supportedCompositeAlpha & -limits.supportedCompositeAlpha,
    .presentMode = VK_PRESENT_MODE_FIFO_KHR,
    .clipped = true,
  };
  DEMO_CHECK (vkCreateSwapchainKHR (gpu->device, &info, NULL, &window->swapchain));

  window->n_images = MAX_IMAGES;
  DEMO_CHECK (vkGetSwapchainImagesKHR (gpu->device, window->swapchain, &window->n_images, handles));
  for (uint32_t i = 0; i < window->n_images; i++)
    {
      window->images[i] =
          (DemoImage){ handles[i], .format = info.imageFormat, .size = info.imageExtent };
      demo_image_create_view (&window->images[i], gpu);
      window->drawn[i] = demo_gpu_create_semaphore (gpu, VK_SEMAPHORE_TYPE_BINARY, "Image drawn");
    }
}

DemoWindow *
demo_window_new (const DemoGpu *gpu, VkExtent2D size)
{
  DemoWindow *window = demo_alloc (sizeof *window);

  window->gpu = gpu;
  open_window (window, size);
  create_surface (window);
  create_swapchain (window);

  return window;
}

void
demo_window_free (DemoWindow *window)
{
  destroy_swapchain (window);
  vkDestroySurfaceKHR (window->gpu->instance, window->surface, NULL);
  xcb_disconnect (window->connection);
  free (window);
}

VkFormat
demo_window_get_format (const DemoWindow *window)
{
  return window->format.format;
}

static void
note_size (DemoWindow *window, const xcb_configure_notify_event_t *event)
{
  if (event->width != window->last_size.width || event->height != window->last_size.height)
    window->outdated = true;
  window->last_size = (VkExtent2D){ event->width, event->height };
}

bool
demo_window_poll (DemoWindow *window)
{
  bool quit = xcb_connection_has_error (window->connection);
  xcb_generic_event_t *event;

  while ((event = xcb_poll_for_event (window->connection)) != NULL)
    {
      /* Mask off the top bit, which only tells that another client sent the event. */
      uint8_t type = event->response_type & 0x7f;

      if (type == XCB_CONFIGURE_NOTIFY)
        note_size (window, (xcb_configure_notify_event_t *) event);
      else if (type == XCB_KEY_PRESS)
        quit |= ((xcb_key_press_event_t *) event)->detail == ESCAPE_KEYCODE;
      else if (type == XCB_CLIENT_MESSAGE)
        quit |= ((xcb_client_message_event_t *) event)->data.data32[0] == window->delete_atom;
      free (event);
    }

  return !quit;
}

/* Returns whether the image was acquired or presented. */
static bool
check_swapchain (DemoWindow *window, VkResult result, const char *call)
{
  if (result == VK_SUBOPTIMAL_KHR || result == VK_ERROR_OUT_OF_DATE_KHR)
    window->outdated = true;
  else
    demo_check_result (result, call);

  return result != VK_ERROR_OUT_OF_DATE_KHR;
}

DemoImage
demo_window_acquire (DemoWindow *window, VkSemaphore acquired, VkSemaphore *drawn)
{
  VkResult result;

  do
    {
      if (atomic_exchange (&window->outdated, false))
        {
          destroy_swapchain (window);
          create_swapchain (window);
        }
      result = vkAcquireNextImageKHR (window->gpu->device, window->swapchain, UINT64_MAX, acquired,
                                      VK_NULL_HANDLE, &window->current);
    }
  while (!check_swapchain (window, result, "vkAcquireNextImageKHR"));

  *drawn = window->drawn[window->current];

  return window->images[window->current];
}

void
demo_window_present (DemoWindow *window)
{
  const VkPresentInfoKHR info = {
    .sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
    .waitSemaphoreCount = 1,
    .pWaitSemaphores = &window->drawn[window->current],
    .swapchainCount = 1,
    .pSwapchains = &window->swapchain,
    .pImageIndices = &window->current,
  };

  check_swapchain (window,
                   vkQueuePresentKHR (window->gpu->queues[DEMO_QUEUE_GRAPHICS].handle, &info),
                   "vkQueuePresentKHR");
}
