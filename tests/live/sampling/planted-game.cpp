/* A Vulkan game that knows nothing of Fenceline, with steady frames and one planted hitch.
 *
 *   planted-game [--frames N] [--hitch spin|allocate|read|sleep|mutex] [--hitch-frame N]
 *
 * Frames count from 0. It needs a driver with VK_EXT_headless_surface. */

#include <pthread.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <mutex>
#include <string>
#include <thread>

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/* Keeps a function, and its name, in the stack. */
#ifdef __clang__
#define KEPT __attribute__ ((noinline, disable_tail_calls))
#else
#define KEPT __attribute__ ((noipa, optimize ("no-optimize-sibling-calls")))
#endif

/* The thread's CPU time, so that a busy machine does not take from the work. */
static inline __attribute__ ((always_inline)) std::chrono::nanoseconds
get_cpu_time ()
{
  timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return std::chrono::seconds (now.tv_sec) + std::chrono::nanoseconds (now.tv_nsec);
}

/* A macro, so that the time is the function's own and not that of an inlined one. */
#define COMPUTE_FOR(length)                                                                        \
  for (auto end = Clock::now () + (length); Clock::now () < end;)                                  \
    for (unsigned i = 0; i < 20000; i++)                                                           \
  sink = sink * 31 + i

#define CHECK(call)                                                                                \
  if ((call) < 0)                                                                                  \
  fprintf (stderr, "%s failed\n", #call), exit (1)

static constexpr auto hitch_length = 250ms;
static thread_local volatile unsigned sink;
static std::mutex asset_mutex;

static KEPT void
rebuild_navmesh ()
{
  for (auto until = get_cpu_time () + hitch_length; get_cpu_time () < until;)
    COMPUTE_FOR (1ms);
}

struct AI
{
  static KEPT void
  Update (bool is_navmesh_stale)
  {
    COMPUTE_FOR (2ms);
    if (is_navmesh_stale)
      rebuild_navmesh ();
  }
};

static KEPT void
step_physics ()
{
  COMPUTE_FOR (5ms);
}

/* Blocks this large come fresh from the kernel, so nearly all of the time goes to page faults. */
static KEPT void
spawn_particles ()
{
  constexpr size_t size = 40 << 20, page = 4096;

  for (auto end = get_cpu_time () + hitch_length; get_cpu_time () < end;)
    {
      auto *particles = static_cast<volatile char *> (malloc (size));

      for (size_t at = 0; at < size; at += page)
        for (size_t i = 0; i < page; i += 8)
          particles[at + i] = 1;
      free (const_cast<char *> (particles));
    }
}

static KEPT void
load_config (int fd)
{
  char byte;

  CHECK (read (fd, &byte, 1));
}

static KEPT void
wait_for_server ()
{
  std::this_thread::sleep_for (hitch_length);
}

static KEPT void
decompress_pack (std::promise<void> &has_lock)
{
  std::lock_guard<std::mutex> lock (asset_mutex);

  has_lock.set_value ();
  COMPUTE_FOR (hitch_length);
}

static KEPT void
lookup_asset ()
{
  std::lock_guard<std::mutex> lock (asset_mutex);

  sink = sink + 1;
}

/* The other side of the read and of the mutex. It is idle until the frame of the hitch. */
struct Streamer
{
  std::promise<void> go, has_lock;
  int pipe_fds[2];

  KEPT void
  Run (const std::string &hitch)
  {
    pthread_setname_np (pthread_self (), "Streamer");
    go.get_future ().wait ();
    if (hitch == "mutex")
      decompress_pack (has_lock);
    else if (hitch == "read")
      {
        std::this_thread::sleep_for (hitch_length);
        CHECK (write (pipe_fds[1], "x", 1));
      }
  }
};

static KEPT void
update_world (const std::string &hitch, Streamer &streamer)
{
  AI::Update (hitch == "spin");
  step_physics ();

  if (!hitch.empty ())
    streamer.go.set_value ();
  if (hitch == "allocate")
    spawn_particles ();
  else if (hitch == "read")
    load_config (streamer.pipe_fds[0]);
  else if (hitch == "sleep")
    wait_for_server ();
  else if (hitch == "mutex")
    streamer.has_lock.get_future ().wait ();
  lookup_asset ();
}

/* Presents images that it never draws to. */
class Renderer
{
  VkInstance instance;
  VkSurfaceKHR surface;
  VkDevice device;
  VkQueue queue;
  VkSwapchainKHR swapchain;
  VkFence acquired;

public:
  Renderer ()
  {
    const char *const surface_extensions[] = { "VK_KHR_surface", "VK_EXT_headless_surface" };
    const char *const swapchain_extension = "VK_KHR_swapchain";
    const float priority = 1;
    VkInstanceCreateInfo instance_info = { VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO };
    VkHeadlessSurfaceCreateInfoEXT surface_info = {
      VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT
    };
    VkDeviceQueueCreateInfo queue_info = { VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO };
    VkDeviceCreateInfo device_info = { VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO };
    VkSwapchainCreateInfoKHR swapchain_info = { VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR };
    VkFenceCreateInfo fence_info = { VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };
    VkPhysicalDevice gpu;
    uint32_t n_gpus = 1;

    instance_info.enabledExtensionCount = 2;
    instance_info.ppEnabledExtensionNames = surface_extensions;
    CHECK (vkCreateInstance (&instance_info, nullptr, &instance));
    CHECK (vkEnumeratePhysicalDevices (instance, &n_gpus, &gpu));
    CHECK (reinterpret_cast<PFN_vkCreateHeadlessSurfaceEXT> (vkGetInstanceProcAddr (
        instance, "vkCreateHeadlessSurfaceEXT")) (instance, &surface_info, nullptr, &surface));

    queue_info.queueCount = 1;
    queue_info.pQueuePriorities = &priority;
    device_info.queueCreateInfoCount = 1;
    device_info.pQueueCreateInfos = &queue_info;
    device_info.enabledExtensionCount = 1;
    device_info.ppEnabledExtensionNames = &swapchain_extension;
    CHECK (vkCreateDevice (gpu, &device_info, nullptr, &device));
    vkGetDeviceQueue (device, 0, 0, &queue);

    swapchain_info.surface = surface;
    swapchain_info.minImageCount = 3;
    swapchain_info.imageFormat = VK_FORMAT_B8G8R8A8_UNORM;
    swapchain_info.imageExtent = { 64, 64 };
    swapchain_info.imageArrayLayers = 1;
    swapchain_info.imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    swapchain_info.preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR;
    swapchain_info.compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR;
    swapchain_info.presentMode = VK_PRESENT_MODE_FIFO_KHR;
    CHECK (vkCreateSwapchainKHR (device, &swapchain_info, nullptr, &swapchain));
    CHECK (vkCreateFence (device, &fence_info, nullptr, &acquired));
  }

  ~Renderer ()
  {
    vkDeviceWaitIdle (device);
    vkDestroyFence (device, acquired, nullptr);
    vkDestroySwapchainKHR (device, swapchain, nullptr);
    vkDestroyDevice (device, nullptr);
    vkDestroySurfaceKHR (instance, surface, nullptr);
    vkDestroyInstance (instance, nullptr);
  }

  KEPT void
  Present ()
  {
    VkPresentInfoKHR info = { VK_STRUCTURE_TYPE_PRESENT_INFO_KHR };
    uint32_t image;

    CHECK (vkAcquireNextImageKHR (device, swapchain, UINT64_MAX, VK_NULL_HANDLE, acquired, &image));
    CHECK (vkWaitForFences (device, 1, &acquired, VK_TRUE, UINT64_MAX));
    CHECK (vkResetFences (device, 1, &acquired));

    info.swapchainCount = 1;
    info.pSwapchains = &swapchain;
    info.pImageIndices = &image;
    CHECK (vkQueuePresentKHR (queue, &info));
  }
};

int
main (int argc, char **argv)
{
  int n_frames = 100, hitch_frame = 60;
  std::string hitch;
  Streamer streamer;

  for (int i = 1; i + 1 < argc; i += 2)
    if (std::string (argv[i]) == "--frames")
      n_frames = atoi (argv[i + 1]);
    else if (std::string (argv[i]) == "--hitch-frame")
      hitch_frame = atoi (argv[i + 1]);
    else if (std::string (argv[i]) == "--hitch")
      hitch = argv[i + 1];

  CHECK (pipe (streamer.pipe_fds));
  std::thread thread (&Streamer::Run, &streamer, hitch);
  Renderer renderer;

  for (int frame = 0; frame < n_frames; frame++)
    {
      update_world (frame == hitch_frame ? hitch : "", streamer);
      renderer.Present ();
    }

  if (hitch.empty () || hitch_frame >= n_frames)
    {
      if (!hitch.empty ())
        fprintf (stderr, "The frame of the hitch was not reached\n"), _exit (1);
      streamer.go.set_value ();
    }
  thread.join ();
  return 0;
}
