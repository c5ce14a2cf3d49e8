/* A small game for Tracy's real client, whose path is its first argument. It declares the few calls
 * of Tracy's C interface itself, so that it builds without Tracy.
 *
 * Further arguments are orders: "frames=N" plays N frames, "slow" one of 300 ms, "zones=N" adds N
 * empty zones, "listening" waits for the client's port, "attached" for a profiler, "pause" prints a
 * line and waits for the end of standard input, "busy" works for 300 ms, and "crash" crashes. In
 * the build with Vulkan, "device" makes one, and "submit" uses it. */

#include <dlfcn.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifdef WITH_VULKAN
#include <vulkan/vulkan.h>
#endif

typedef struct
{
  const char *name;
  const char *function;
  const char *file;
  uint32_t line;
  uint32_t colour;
} Location;

typedef struct
{
  uint32_t id;
  int32_t is_active;
} Zone;

typedef struct
{
  int64_t gpu_time;
  float period;
  uint8_t context;
  uint8_t flags;
  uint8_t api;
} GpuContext;

typedef struct
{
  const Location *location;
  uint16_t query;
  uint8_t context;
} GpuBegin;

typedef struct
{
  uint16_t query;
  uint8_t context;
} GpuEnd;

typedef struct
{
  int64_t gpu_time;
  uint16_t query;
  uint8_t context;
} GpuTime;

static void *client;

static void *
find (const char *name)
{
  void *function = dlsym (client, name);

  if (function == NULL)
    abort ();
  return function;
}

#define TRACY(Result, name, ...) ((Result (*) (__VA_ARGS__)) find ("___tracy_" #name))

static Zone
begin (const Location *location)
{
  return TRACY (Zone, emit_zone_begin, const Location *, int32_t) (location, 1);
}

static void
end (Zone zone)
{
  TRACY (void, emit_zone_end, Zone) (zone);
}

static void
play_frame (const Location *work, useconds_t length)
{
  static const Location draw = { "Draw", "play_frame", __FILE__, __LINE__ };
  static int64_t number;
  Zone zone = begin (work);

  TRACY (void, emit_zone_text, Zone, const char *, size_t) (zone, "level 1", 7);
  TRACY (void, emit_zone_value, Zone, uint64_t) (zone, number);
  usleep (length);
  TRACY (void, emit_gpu_zone_begin_serial, GpuBegin) ((GpuBegin){ &draw, 0 });
  TRACY (void, emit_gpu_zone_end_serial, GpuEnd) ((GpuEnd){ 1 });
  TRACY (void, emit_gpu_time_serial, GpuTime) ((GpuTime){ number * 1000000, 0 });
  TRACY (void, emit_gpu_time_serial, GpuTime) ((GpuTime){ number * 1000000 + 500, 1 });
  end (zone);

  TRACY (void, emit_plot, const char *, double) ("Entities", (double) number++);
  TRACY (void, emit_frame_mark, const char *) (NULL);
}

static __attribute__ ((noinline)) void
crunch_numbers (void)
{
  static const Location busy = { "Busy", "crunch_numbers", __FILE__, __LINE__ };
  Zone zone = begin (&busy);

  for (clock_t start = clock (); clock () - start < CLOCKS_PER_SEC * 3 / 10;)
    for (volatile int i = 0; i < 100000; i++)
      continue;
  end (zone);
}

#ifdef WITH_VULKAN
static VkInstance instance;
static VkDevice device;

static void
check (VkResult result)
{
  if (result < VK_SUCCESS)
    abort ();
}

static void
make_device (void)
{
  VkApplicationInfo application = { VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                    .apiVersion = VK_API_VERSION_1_2 };
  VkDeviceQueueCreateInfo queue = { VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                    .pQueuePriorities = &(float){ 1 } };
  VkPhysicalDevice gpu;

  check (vkCreateInstance (&(VkInstanceCreateInfo){ VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                                    .pApplicationInfo = &application },
                           NULL, &instance));
  check (vkEnumeratePhysicalDevices (instance, &(uint32_t){ 1 }, &gpu));
  check (vkCreateDevice (gpu,
                         &(VkDeviceCreateInfo){ VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                                .queueCreateInfoCount = 1,
                                                .pQueueCreateInfos = &queue },
                         NULL, &device));
}

/* Submits 50 empty command buffers, each in the middle of a zone, and destroys the device. */
static void
submit (void)
{
  static const Location render = { "Render", "submit", __FILE__, __LINE__ };
  VkCommandBuffer buffer;
  VkCommandPool pool;
  VkQueue queue;

  vkGetDeviceQueue (device, 0, 0, &queue);
  check (vkCreateCommandPool (
      device, &(VkCommandPoolCreateInfo){ VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO }, NULL,
      &pool));
  for (int i = 0; i < 50; i++)
    {
      Zone zone = begin (&render);

      usleep (2000);
      check (vkAllocateCommandBuffers (
          device,
          &(VkCommandBufferAllocateInfo){ VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandPool = pool, .commandBufferCount = 1 },
          &buffer));
      check (vkBeginCommandBuffer (
          buffer, &(VkCommandBufferBeginInfo){ VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO }));
      check (vkEndCommandBuffer (buffer));
      check (vkQueueSubmit (queue, 1,
                            &(VkSubmitInfo){ VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                             .pCommandBuffers = &buffer },
                            VK_NULL_HANDLE));
      check (vkQueueWaitIdle (queue));
      usleep (2000);
      end (zone);

      usleep (8000);
      TRACY (void, emit_frame_mark, const char *) (NULL);
    }

  vkDestroyCommandPool (device, pool, NULL);
  vkDestroyDevice (device, NULL);
  vkDestroyInstance (instance, NULL);
}
#endif

static int
is_listening (void)
{
  const char *port = getenv ("TRACY_PORT");
  struct sockaddr_in address = { AF_INET,
                                 htons (port != NULL ? strtol (port, NULL, 10) : 0),
                                 { htonl (INADDR_LOOPBACK) } };
  int fd = socket (AF_INET, SOCK_STREAM, 0);
  int result = fd >= 0 && connect (fd, (struct sockaddr *) &address, sizeof address) == 0;

  close (fd);
  return result;
}

static void
obey (const char *order)
{
  static const Location update = { "Update", "obey", __FILE__, __LINE__ };
  static const Location slow = { NULL, "load_level", __FILE__, __LINE__ };

  if (strncmp (order, "frames=", 7) == 0)
    for (long n = strtol (order + 7, NULL, 10); n > 0; n--)
      play_frame (&update, 1000);
  else if (strncmp (order, "zones=", 6) == 0)
    for (long n = strtol (order + 6, NULL, 10); n > 0; n--)
      end (begin (&update));
  else if (strcmp (order, "slow") == 0)
    play_frame (&slow, 300000);
  else if (strcmp (order, "attached") == 0)
    while (!TRACY (int32_t, connected, void) ())
      usleep (1000);
  else if (strcmp (order, "listening") == 0)
    while (!is_listening ())
      usleep (1000);
  else if (strcmp (order, "pause") == 0)
    for (puts ("paused"), fflush (stdout); getchar () != EOF;)
      continue;
  else if (strcmp (order, "busy") == 0)
    crunch_numbers ();
#ifdef WITH_VULKAN
  else if (strcmp (order, "device") == 0)
    make_device ();
  else if (strcmp (order, "submit") == 0)
    submit ();
#endif
  else if (strcmp (order, "crash") == 0)
    {
      begin (&slow);
      raise (SIGSEGV);
    }
  else
    abort ();
}

int
main (int argc, char **argv)
{
  if (argc < 2 || (client = dlopen (argv[1], RTLD_NOW)) == NULL)
    {
      fprintf (stderr, "Cannot load Tracy's client: %s\n", dlerror ());
      return EXIT_FAILURE;
    }

  TRACY (void, emit_gpu_new_context_serial, GpuContext) ((GpuContext){ .period = 1, .api = 2 });
  TRACY (void, emit_message, const char *, size_t, int32_t) ("Started", 7, 0);
  for (int i = 2; i < argc; i++)
    obey (argv[i]);

  return EXIT_SUCCESS;
}
