/* A small engine with jobs on fibers, a contended mutex and Vulkan passes. A test counts its lines
 * that use the trace library, and checks its recording. */

#include <fenceline/trace-vulkan.h>
#include <fenceline/trace.hpp>

#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <functional>
#include <thread>
#include <ucontext.h>
#include <unistd.h>

namespace
{

constexpr int n_frames = 5;
constexpr VkDeviceSize buffer_size = 32 << 20;

void
sleep_ms (int milliseconds)
{
  std::this_thread::sleep_for (std::chrono::milliseconds (milliseconds));
}

/* ---- Jobs ---- */

struct Job
{
  Job (const char *name, std::function<void (Job &)> function)
      : task (name), body (std::move (function))
  {
  }

  /* Gives the thread back. The job goes on on the other worker. */
  void
  yield ()
  {
    swapcontext (&context, scheduler);
  }

  fenceline::Task task;
  fenceline::Fiber fiber{ "Job" };
  std::function<void (Job &)> body;
  std::vector<char> stack = std::vector<char> (1 << 18);
  ucontext_t context{}, *scheduler = nullptr;
  bool is_over = false;
};

thread_local Job *starting;

void
run_job ()
{
  Job *job = starting;

  {
    const fenceline::TaskRun run (job->task);
    job->body (*job);
  }
  job->is_over = true;
  job->yield ();
}

class Workers
{
public:
  Workers ()
  {
    for (int i = 0; i < 2; i++)
      threads_[i] = std::thread ([this, i] { work (i); });
  }

  ~Workers ()
  {
    for (int i = 0; i < 2; i++)
      push (i, nullptr);
    for (std::thread &thread : threads_)
      thread.join ();
  }

  void
  launch (int worker, Job &job)
  {
    getcontext (&job.context);
    job.context.uc_stack = { job.stack.data (), 0, job.stack.size () };
    makecontext (&job.context, run_job, 0);
    n_unfinished_++;
    push (worker, &job);
  }

  void
  wait (const std::deque<Job> &jobs)
  {
    const fenceline::TaskWait wait ("Wait for jobs", jobs, std::mem_fn (&Job::task));
    std::unique_lock<std::mutex> lock (mutex_);

    changed_.wait (lock, [this] { return n_unfinished_ == 0; });
  }

private:
  void
  push (int worker, Job *job)
  {
    const std::lock_guard<std::mutex> lock (mutex_);

    if (job != nullptr && job->is_over)
      n_unfinished_--;
    else
      queues_[worker].push_back (job);
    changed_.notify_all ();
  }

  Job *
  pop (int worker)
  {
    std::unique_lock<std::mutex> lock (mutex_);

    changed_.wait (lock, [&] { return !queues_[worker].empty (); });
    Job *job = queues_[worker].front ();
    queues_[worker].pop_front ();
    return job;
  }

  static void
  resume (Job *job)
  {
    const fenceline::FiberRun run (job->fiber);
    ucontext_t here{};

    starting = job;
    job->scheduler = &here;
    swapcontext (&here, &job->context);
  }

  void
  work (int worker)
  {
    fnl_trace_thread_name (worker == 0 ? "Worker 1" : "Worker 2");
    while (Job *job = pop (worker))
      {
        resume (job);
        push (1 - worker, job);
      }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job *> queues_[2];
  std::atomic<int> n_unfinished_{ 0 };
  std::thread threads_[2];
};

/* ---- The game ---- */

fenceline::Mutex world ("World");
std::atomic<bool> is_world_held, is_world_wanted;
std::atomic<pid_t> waiter;

/* With this the mutex is contended in every frame, however busy the machine is. */
bool
is_asleep (pid_t thread)
{
  std::string status;

  std::getline (std::ifstream ("/proc/self/task/" + std::to_string (thread) + "/stat"), status);
  return status.find (") S ") != std::string::npos;
}

struct Physics
{
  static void
  Update (Job &job)
  {
    FNL_TRACE_FUNCTION ();
    {
      const std::lock_guard<decltype (world)> lock (world);

      is_world_held = true;
      while (!is_world_wanted || !is_asleep (waiter))
        sleep_ms (1);
      sleep_ms (20);
    }
    job.yield ();
    sleep_ms (5);
  }
};

struct Audio
{
  static void
  Update (Job &)
  {
    FNL_TRACE_FUNCTION ();
    while (!is_world_held)
      sleep_ms (1);

    waiter = gettid ();
    is_world_wanted = true;
    const std::lock_guard<decltype (world)> lock (world);
    sleep_ms (10);
  }
};

/* ---- Drawing ---- */

void
check (VkResult result)
{
  if (result < 0)
    std::abort ();
}

template <typename Info>
Info
make (VkStructureType type)
{
  Info info{};

  info.sType = type;
  return info;
}

class Renderer
{
public:
  Renderer ()
  {
    create_device ();
    create_buffer ();

    auto pool = make<VkCommandPoolCreateInfo> (VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
    pool.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT;
    check (vkCreateCommandPool (device_, &pool, nullptr, &pool_));

    auto commands =
        make<VkCommandBufferAllocateInfo> (VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
    commands.commandPool = pool_;
    commands.commandBufferCount = 1;
    check (vkAllocateCommandBuffers (device_, &commands, &commands_));
  }

  ~Renderer ()
  {
    fnl_trace_vk_free (gpu_);
    vkDestroyCommandPool (device_, pool_, nullptr);
    vkDestroyBuffer (device_, buffer_, nullptr);
    vkFreeMemory (device_, memory_, nullptr);
    vkDestroyDevice (device_, nullptr);
    vkDestroyInstance (instance_, nullptr);
  }

  void
  draw ()
  {
    FNL_TRACE_FUNCTION ();
    const auto begin = make<VkCommandBufferBeginInfo> (VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
    auto submit = make<VkSubmitInfo> (VK_STRUCTURE_TYPE_SUBMIT_INFO);

    check (vkBeginCommandBuffer (commands_, &begin));
    fill ("Small", 0, 256);
    fill ("Large", 256, buffer_size - 256);
    check (vkEndCommandBuffer (commands_));

    submit.commandBufferCount = 1;
    submit.pCommandBuffers = &commands_;
    check (fnl_trace_vk_queue_submit (gpu_, queue_, 1, &submit, VK_NULL_HANDLE));
    check (vkQueueWaitIdle (queue_));
  }

private:
  void
  fill (const char *name, VkDeviceSize offset, VkDeviceSize size)
  {
    FNL_TRACE_VK_SCOPE (gpu_, queue_, commands_, name);
    vkCmdFillBuffer (commands_, buffer_, offset, size, 1);
  }

  void
  create_device ()
  {
    const char *const extension = VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME;
    const float priority = 1;
    auto application = make<VkApplicationInfo> (VK_STRUCTURE_TYPE_APPLICATION_INFO);
    auto instance = make<VkInstanceCreateInfo> (VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
    auto queue = make<VkDeviceQueueCreateInfo> (VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
    auto info = make<VkDeviceCreateInfo> (VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
    uint32_t n_devices = 1;

    application.apiVersion = VK_API_VERSION_1_1;
    instance.pApplicationInfo = &application;
    check (vkCreateInstance (&instance, nullptr, &instance_));
    check (vkEnumeratePhysicalDevices (instance_, &n_devices, &physical_));

    queue.queueCount = 1;
    queue.pQueuePriorities = &priority;
    info.queueCreateInfoCount = info.enabledExtensionCount = 1;
    info.pQueueCreateInfos = &queue;
    info.ppEnabledExtensionNames = &extension;
    check (vkCreateDevice (physical_, &info, nullptr, &device_));
    vkGetDeviceQueue (device_, 0, 0, &queue_);
    gpu_ = fnl_trace_vk_new (instance_, physical_, device_, &info);
  }

  void
  create_buffer ()
  {
    auto buffer = make<VkBufferCreateInfo> (VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
    auto memory = make<VkMemoryAllocateInfo> (VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
    VkMemoryRequirements needs;

    buffer.size = buffer_size;
    buffer.usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    check (vkCreateBuffer (device_, &buffer, nullptr, &buffer_));
    vkGetBufferMemoryRequirements (device_, buffer_, &needs);
    memory.allocationSize = needs.size;
    memory.memoryTypeIndex = __builtin_ctz (needs.memoryTypeBits);
    check (vkAllocateMemory (device_, &memory, nullptr, &memory_));
    check (vkBindBufferMemory (device_, buffer_, memory_, 0));
  }

  VkInstance instance_{};
  VkPhysicalDevice physical_{};
  VkDevice device_{};
  VkQueue queue_{};
  VkCommandPool pool_{};
  VkCommandBuffer commands_{};
  VkBuffer buffer_{};
  VkDeviceMemory memory_{};
  FnlTraceVk *gpu_{};
};

} // namespace

int
main ()
{
  fenceline::init ("Fiber game");
  Renderer renderer;
  Workers workers;

  for (int frame = 0; frame < n_frames; frame++)
    {
      fnl_trace_frame_begin (FNL_TRACE_FRAME_GAME);
      std::deque<Job> jobs;

      is_world_held = is_world_wanted = false;
      jobs.emplace_back ("Physics", Physics::Update);
      jobs.emplace_back ("Audio", Audio::Update);
      workers.launch (0, jobs[0]);
      workers.launch (1, jobs[1]);
      workers.wait (jobs);
      renderer.draw ();
    }
  fnl_trace_frame_end (FNL_TRACE_FRAME_GAME);
}
