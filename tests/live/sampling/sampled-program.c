/* A program without Vulkan or the trace library, whose first argument picks what it does. It exits
 * with 1, and says why, if being sampled has disturbed it. */

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "sampled-program.h"

#define CHECK(condition) ((condition) ? (void) 0 : fail (#condition))

static volatile sig_atomic_t n_signals[NSIG];

static void
fail (const char *condition)
{
  fprintf (stderr, "not so: %s (%s)\n", condition, strerror (errno));
  exit (1);
}

static KEPT void
heavy_work (void)
{
  COMPUTE_FOR (300);
}

static KEPT void
light_work (void)
{
  COMPUTE_FOR (100);
}

static KEPT void
child_work (void)
{
  COMPUTE_FOR (100);
}

static KEPT void
do_spin (void)
{
  heavy_work ();
  light_work ();
}

/* A fixed amount of work in three functions, for comparing profilers. */
#define DEFINE_STEPS(name, n_steps)                                                                \
  static KEPT void name (void)                                                                     \
  {                                                                                                \
    for (unsigned i = 0; i < (n_steps); i++)                                                       \
      sink = sink * 31 + i;                                                                        \
  }
DEFINE_STEPS (large_step, 600011)
DEFINE_STEPS (medium_step, 300007)
DEFINE_STEPS (small_step, 100003)

/* Prints the nanoseconds that it took. */
static KEPT void
do_steps (void)
{
  long long start = read_clock (CLOCK_MONOTONIC);

  for (int i = 0; i < 80; i++)
    {
      large_step ();
      medium_step ();
      small_step ();
    }
  printf ("%lld\n", read_clock (CLOCK_MONOTONIC) - start);
}

/* The same in a random order, which is the same in each run. So the work has no rhythm. */
static KEPT void
do_shuffled_steps (void)
{
  static void (*const steps[]) (void) = { large_step, medium_step, small_step };
  long long start = read_clock (CLOCK_MONOTONIC);
  unsigned seed = 1;

  for (int i = 0; i < 240; i++)
    steps[rand_r (&seed) % 3]();
  printf ("%lld\n", read_clock (CLOCK_MONOTONIC) - start);
}

#define N_RELAY_TURNS 3000
static sem_t batons[2];

/* Takes turns of about 0.1 ms with the main thread, and spends its own in the kernel. */
static void *
relay_in_kernel (void *unused)
{
  static char bytes[40000];

  prctl (PR_SET_NAME, "Caller");
  for (int i = 0; i < N_RELAY_TURNS; i++)
    {
      sem_wait (&batons[1]);
      syscall (SYS_getrandom, bytes, sizeof bytes, 0);
      sem_post (&batons[0]);
    }

  return NULL;
}

static KEPT void
do_relay (void)
{
  pthread_t thread;
  cpu_set_t cores;

  CPU_ZERO (&cores);
  CPU_SET (sched_getcpu (), &cores);
  CHECK (sched_setaffinity (0, sizeof cores, &cores) == 0);
  CHECK (sem_init (&batons[0], 0, 1) == 0 && sem_init (&batons[1], 0, 0) == 0);
  CHECK (pthread_create (&thread, NULL, relay_in_kernel, NULL) == 0);

  for (int i = 0; i < N_RELAY_TURNS; i++)
    {
      sem_wait (&batons[0]);
      for (unsigned step = 0; step < 25000; step++)
        sink = sink * 31 + step;
      sem_post (&batons[1]);
    }

  pthread_join (thread, NULL);
}

static void
wait_for_child (pid_t child)
{
  int status;

  CHECK (waitpid (child, &status, 0) == child && status == 0);
}

static KEPT void
do_family (void)
{
  pid_t child = fork ();

  if (child == 0)
    {
      closefrom (3);
      child_work ();
      usleep (50000);
      execl ("/proc/self/exe", "sampled-program", "spin", NULL);
      fail ("exec");
    }
  wait_for_child (child);
}

static void
count_signal (int number)
{
  n_signals[number]++;
}

/* The program's own timer counts ticks, so on a busy machine its signals may be many more or fewer
 * than the CPU time would give. What tells them from a sampler's is their origin. */
static void
count_own_tick (int number, siginfo_t *info, void *context)
{
  n_signals[info->si_code == SI_KERNEL ? number : 0]++;
}

static KEPT void
work_between_calls (void)
{
  int epoll = epoll_create1 (0);
  sigset_t none;

  sigemptyset (&none);
  for (int i = 0; i < 100; i++)
    {
      COMPUTE_FOR (2);
      CHECK (usleep (200) == 0);
      CHECK (poll (NULL, 0, 1) == 0);
      CHECK (ppoll (NULL, 0, &(struct timespec){ 0, 1000 }, &none) == 0);
      CHECK (epoll_wait (epoll, &(struct epoll_event){ 0 }, 1, 1) == 0);
    }
}

/* Leaves less of the stack than the frame of a signal takes. */
static KEPT void *
work_on_full_stack (void *lowest)
{
  volatile char *filler = alloca ((char *) __builtin_frame_address (0) - (char *) lowest - 600);

  filler[0] = 1;
  COMPUTE_FOR (100);
  return NULL;
}

static void *
fill_stack (void *unused)
{
  pthread_attr_t attributes;
  void *lowest;
  size_t size;

  CHECK (pthread_getattr_np (pthread_self (), &attributes) == 0);
  CHECK (pthread_attr_getstack (&attributes, &lowest, &size) == 0);
  pthread_attr_destroy (&attributes);
  return work_on_full_stack (lowest);
}

static pthread_t
start_small_thread (void *(*func) (void *) )
{
  pthread_attr_t attributes;
  pthread_t thread;

  pthread_attr_init (&attributes);
  pthread_attr_setstacksize (&attributes, 64 << 10);
  CHECK (pthread_create (&thread, &attributes, func, NULL) == 0);
  pthread_attr_destroy (&attributes);
  return thread;
}

static KEPT void
do_awkward (void)
{
  sigset_t all;

  closefrom (3);
  for (int number = 1; number < NSIG; number++)
    signal (number, SIG_DFL);

  sigaction (SIGPROF, &(struct sigaction){ .sa_sigaction = count_own_tick, .sa_flags = SA_SIGINFO },
             NULL);
  sigaction (SIGURG, &(struct sigaction){ .sa_handler = count_signal }, NULL);
  setitimer (ITIMER_PROF, &(struct itimerval){ { 0, 10000 }, { 0, 10000 } }, NULL);
  for (int i = 0; i < 50 && n_signals[SIGPROF] == 0; i++)
    light_work ();
  setitimer (ITIMER_PROF, &(struct itimerval){ 0 }, NULL);
  raise (SIGURG);
  CHECK (n_signals[SIGPROF] > 0 && n_signals[0] == 0 && n_signals[SIGURG] == 1);

  sigfillset (&all);
  sigprocmask (SIG_SETMASK, &all, NULL);
  work_between_calls ();
  pthread_join (start_small_thread (fill_stack), NULL);
}

static KEPT void *
wait_for_ever (void *unused)
{
  prctl (PR_SET_NAME, "Idler");
  pause ();
  return NULL;
}

static KEPT void *
come_late (void *unused)
{
  child_work ();
  usleep (200000);
  return NULL;
}

/* The new thread has its name from the start, so a busy recorder cannot miss it. */
static void *
start_latecomer (void *unused)
{
  prctl (PR_SET_NAME, "Latecomer");
  pthread_join (start_small_thread (come_late), NULL);
  return NULL;
}

static KEPT void
do_crowd (void)
{
  for (int i = 0; i < 1000; i++)
    start_small_thread (wait_for_ever);
  puts ("ready");
  fflush (stdout);
  do_spin ();
  pthread_join (start_small_thread (start_latecomer), NULL);
}

static KEPT void
do_forever (void)
{
  start_small_thread (wait_for_ever);
  puts ("ready");
  fflush (stdout);
  for (;;)
    light_work ();
}

static KEPT void
do_crowd_forever (void)
{
  for (int i = 0; i < 1000; i++)
    start_small_thread (wait_for_ever);
  do_forever ();
}

static KEPT void
do_secret (void)
{
  volatile char secret[4096];

  for (size_t i = 0; i < sizeof secret; i++)
    secret[i] = SECRET[i % strlen (SECRET)];
  light_work ();
  usleep (100000);
}

static KEPT void
recurse (int depth)
{
  volatile char frame[1024];

  memset ((char *) frame, depth, sizeof frame);
  if (depth > 0)
    recurse (depth - 1);
  else
    light_work ();
}

static void
do_deep (void)
{
  recurse (100);
}

/* Runs @func while the recorder, which is our parent, is stopped. */
static KEPT void
outrun_recorder (void (*func) (void))
{
  light_work ();
  kill (getppid (), SIGSTOP);
  func ();
  kill (getppid (), SIGCONT);
  usleep (100000);
  light_work ();
}

/* The first work fills perf's rings, and the children the timer sampler's mailbox. */
static void
flood (void)
{
  do_spin ();
  for (int i = 0; i < 600; i++)
    {
      pid_t child = fork ();

      if (child == 0)
        _exit (0);
      wait_for_child (child);
    }
  do_spin ();
}

static void
do_flood (void)
{
  outrun_recorder (flood);
}

static void
do_vanish (void)
{
  outrun_recorder (do_family);
}

/* The second library gets the addresses of the first. */
static KEPT void
do_plugins (void)
{
  static const char *const paths[] = { FIRST_PLUGIN_PATH, SECOND_PLUGIN_PATH };

  for (int i = 0; i < 2; i++)
    {
      void *plugin = dlopen (paths[i], RTLD_NOW);

      CHECK (plugin != NULL);
      ((void (*) (void)) dlsym (plugin, "run_plugin")) ();
      dlclose (plugin);
    }
}

static void *
work_in_thread (void *unused)
{
  child_work ();
  return NULL;
}

/* Each timer counts as a pending signal. */
static KEPT void
do_no_timers (void)
{
  CHECK (setrlimit (RLIMIT_SIGPENDING, &(struct rlimit){ 0, 0 }) == 0);
  pthread_join (start_small_thread (work_in_thread), NULL);
  light_work ();
}

/* Only root may read the memory of a process that must not be dumped. */
static KEPT void
do_hide (void)
{
  CHECK (prctl (PR_SET_DUMPABLE, 0, 0, 0, 0) == 0);
  usleep (500000);
}

/* The filter kills for the calls of the timer sampler, in all threads, in a child and after exec.
 */
static KEPT void
do_sandbox (void)
{
  struct sock_filter rules[] = {
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, nr)),
    BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 3, 0),
    BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, SYS_timer_create, 2, 0),
    BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, SYS_timer_delete, 1, 0),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
  };
  pthread_t earlier;

  light_work ();
  earlier = start_small_thread (work_in_thread);
  usleep (20000);

  CHECK (prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  CHECK (syscall (SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
                  &(struct sock_fprog){ sizeof rules / sizeof *rules, rules })
         == 0);

  pthread_join (start_small_thread (work_in_thread), NULL);
  pthread_join (earlier, NULL);
  do_family ();
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*func) (void);
  } scenarios[] = {
    { "spin", do_spin },
    { "steps", do_steps },
    { "shuffled-steps", do_shuffled_steps },
    { "family", do_family },
    { "relay", do_relay },
    { "awkward", do_awkward },
    { "crowd", do_crowd },
    { "crowd-forever", do_crowd_forever },
    { "secret", do_secret },
    { "deep", do_deep },
    { "flood", do_flood },
    { "vanish", do_vanish },
    { "plugins", do_plugins },
    { "forever", do_forever },
    { "sandbox", do_sandbox },
    { "no-timers", do_no_timers },
    { "hide", do_hide },
  };

  for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof *scenarios; i++)
    if (strcmp (argv[1], scenarios[i].name) == 0)
      {
        scenarios[i].func ();
        return 0;
      }

  return 2;
}
