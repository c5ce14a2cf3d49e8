#include "fnl-trace-keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "system/fnl-trace-process.h"

/* The game's threads cannot write to the sender's file descriptors, so they wake it with a signal
 * that Linux itself never sends. It is sent to the sender's thread alone, which reads it from a
 * signalfd. */
#define WAKE_SIGNAL SIGSTKFLT

/* For the headers of Linux before 5.9. The number is the same on all architectures. */
#ifndef SYS_close_range
#define SYS_close_range 436
#endif
#define CLOSE_RANGE_UNSHARE_FLAG 2

/* A weak symbol, which is NULL unless the program runs under ThreadSanitizer. */
extern void thread_sanitizer (void) __asm__("__tsan_init")
    __attribute__ ((weak, visibility ("default")));

/* A weak symbol, which is NULL unless the program runs under AddressSanitizer. */
extern void unpoison_memory (void *start, size_t size) __asm__("__asan_unpoison_memory_region")
    __attribute__ ((weak, visibility ("default")));

static struct
{
  int wake_fd;
  bool shares_descriptors; /* the sender uses the game's table of descriptors */
  bool is_possible;
  /* A robust mutex that the sender's thread holds, so that the keeper gets EOWNERDEAD once the game
   * ends or calls exec. */
  pthread_mutex_t game_alive;
  void (*func) (void);
  bool is_running;
  bool is_at_work;
  bool is_orphaned;
  /* Set once waitid() finds no clone children, so that no old keeper is left to reap. */
  bool has_no_other_children;

  /* These members are accessed atomically. */
  uint64_t sender; /* the sender's process id (high half) and thread id, or 0 */
  bool was_killed_at_work;
} keeper;

static char keeper_stack[256 << 10] __attribute__ ((aligned (64)));

/* Whether the game runs under ThreadSanitizer or Valgrind. Neither supports a thread with a table
 * of descriptors of its own, or a second process that shares the game's memory. */
static bool
is_under_checker (void)
{
  const char *preloaded = getenv ("LD_PRELOAD");

  return thread_sanitizer != NULL || (preloaded != NULL && strstr (preloaded, "/vgpreload_"));
}

/* Gives the calling thread a table of descriptors of its own. It keeps only the game's standard
 * error, for warnings. */
static bool
unshare_descriptors (void)
{
  if (syscall (SYS_close_range, STDERR_FILENO + 1, ~0u, CLOSE_RANGE_UNSHARE_FLAG) != 0)
    {
      if (unshare (CLONE_FILES) != 0)
        return false;
      for (long fd = sysconf (_SC_OPEN_MAX); --fd > STDERR_FILENO;)
        close ((int) fd);
    }

  close (STDIN_FILENO);
  close (STDOUT_FILENO);
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl (fd, F_GETFD) < 0)
      open ("/dev/null", O_RDWR);
  return true;
}

static void
take_wake_signals (void)
{
  __atomic_store_n (&keeper.sender,
                    (uint64_t) syscall (SYS_getpid) << 32 | (uint64_t) syscall (SYS_gettid),
                    __ATOMIC_SEQ_CST);
}

int
fnl_trace_keeper_enter (void)
{
  sigset_t signals;

  keeper.shares_descriptors = is_under_checker () || !unshare_descriptors ();

  /* A set-user-ID program gets no keeper, since a keeper would keep privileges that the program
   * later drops. */
  keeper.is_possible = !keeper.shares_descriptors && !getauxval (AT_SECURE)
                       && !fnl_trace_process_has_own_seccomp_filter ();

  sigemptyset (&signals);
  sigaddset (&signals, WAKE_SIGNAL);
  if ((keeper.wake_fd = signalfd (-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK)) < 0)
    return errno;

  take_wake_signals ();
  return 0;
}

void
fnl_trace_keeper_leave (void)
{
  __atomic_store_n (&keeper.sender, 0, __ATOMIC_SEQ_CST);
  close (keeper.wake_fd);
}

bool
fnl_trace_keeper_is_possible (void)
{
  return keeper.is_possible;
}

/* A game with process id 1 counts as having no keeper: when the first process of a container ends,
 * Linux kills all the others. */
bool
fnl_trace_keeper_is_missing (void)
{
  return !is_under_checker () && (!keeper.is_possible || getpid () == 1);
}

/* Closes the sender's standard error by replacing it with its standard input, /dev/null. */
void
fnl_trace_keeper_follow_stderr (void)
{
  if (!keeper.shares_descriptors && fnl_trace_process_has_dropped_stderr_pipe ())
    dup2 (STDIN_FILENO, STDERR_FILENO);
}

/* The keeper's main function. It uses the thread-local storage of the sender's thread, which sleeps
 * meanwhile. It calls setsid(), so that it survives when the game's process group is killed. */
static int
keeper_main (void *unused)
{
  setsid ();
  setrlimit (RLIMIT_CORE, &(struct rlimit){ 0, 0 });
  prctl (PR_SET_PDEATHSIG, WAKE_SIGNAL);
  take_wake_signals ();

  keeper.is_at_work = true;
  keeper.func ();
  keeper.is_at_work = keeper.is_running = false;
  return 0;
}

/* Waits for the keeper @pid with the raw system call. The waitid() of libc changes the thread's
 * cancellation state, which is in thread-local storage that the keeper is using. */
static void
wait_for_keeper (pid_t pid, int flags)
{
  siginfo_t info;

  while (syscall (SYS_waitid, P_PID, pid, &info, WEXITED | __WCLONE | flags, NULL) != 0
         && errno == EINTR)
    continue;
}

/* Reaps keepers from before an exec, which are children of the new program but invisible to its
 * wait(). Returns when any other clone child has ended, such as the current keeper, @own. With
 * WNOHANG in @flags, it does not wait. */
static void
reap_earlier_keepers (pid_t own, int flags)
{
  siginfo_t info;

  while (!keeper.has_no_other_children)
    {
      if (syscall (SYS_waitid, P_ALL, 0, &info, WEXITED | WNOWAIT | __WCLONE | flags, NULL) != 0)
        keeper.has_no_other_children = errno != EINTR;
      else if (info.si_pid == 0 || info.si_pid == own
               || !fnl_trace_process_is_named_as_sender (info.si_pid))
        return;
      else
        wait_for_keeper (info.si_pid, 0);
    }
}

/* Runs keeper.func in a new keeper, and returns whether it ran to its end. The keeper has no exit
 * signal, so the game gets no SIGCHLD and its wait() does not see it. */
static bool
run_in_keeper (void)
{
  pthread_mutexattr_t attributes;
  pid_t pid;

  pthread_mutexattr_init (&attributes);
  pthread_mutexattr_setrobust (&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init (&keeper.game_alive, &attributes);
  pthread_mutexattr_destroy (&attributes);
  pthread_mutex_lock (&keeper.game_alive);

  /* Clear AddressSanitizer's red zones from the keeper's stack. They remain if an earlier keeper
   * never returned: it was killed, or it is the parent's and we are the child of a fork. */
  if (unpoison_memory != NULL)
    unpoison_memory (keeper_stack, sizeof keeper_stack);

  keeper.is_running = true;
  pid = clone (keeper_main, keeper_stack + sizeof keeper_stack,
               CLONE_VM | CLONE_FILES | CLONE_UNTRACED, NULL);
  if (pid > 0)
    {
      reap_earlier_keepers (pid, 0);

      /* Reap the keeper only once wake signals are directed at this thread again. Otherwise a
       * signal could hit a new process that has been given the keeper's id. */
      wait_for_keeper (pid, WNOWAIT);
      take_wake_signals ();
      wait_for_keeper (pid, 0);
    }

  pthread_mutex_unlock (&keeper.game_alive);
  return !keeper.is_running;
}

void
fnl_trace_keeper_run (void (*func) (void))
{
  /* Check again: the game may since have entered a seccomp sandbox that forbids a keeper. */
  if (keeper.is_possible && fnl_trace_process_has_own_seccomp_filter ())
    keeper.is_possible = false;

  keeper.func = func;
  if (!keeper.is_possible)
    func ();
  else if (!run_in_keeper ())
    {
      keeper.is_possible = keeper.is_running = false;
      __atomic_store_n (&keeper.was_killed_at_work, keeper.is_at_work, __ATOMIC_RELEASE);
    }
}

bool
fnl_trace_keeper_poll (struct pollfd *fds, size_t n_fds, int timeout_ms)
{
  struct signalfd_siginfo info;

  if (keeper.is_possible && !keeper.is_running)
    reap_earlier_keepers (0, WNOHANG);

  fds[n_fds] = (struct pollfd){ .fd = keeper.wake_fd, .events = POLLIN };
  keeper.is_at_work = false;
  poll (fds, n_fds + 1, timeout_ms);
  keeper.is_at_work = keeper.is_running;

  return fds[n_fds].revents != 0 && read (keeper.wake_fd, &info, sizeof info) > 0;
}

void
fnl_trace_keeper_wake (void)
{
  uint64_t sender = __atomic_load_n (&keeper.sender, __ATOMIC_SEQ_CST);

  if (sender != 0)
    syscall (SYS_tgkill, (pid_t) (sender >> 32), (pid_t) sender, WAKE_SIGNAL);
}

bool
fnl_trace_keeper_is_orphaned (void)
{
  if (keeper.is_running && !keeper.is_orphaned)
    keeper.is_orphaned = pthread_mutex_trylock (&keeper.game_alive) == EOWNERDEAD;
  return keeper.is_orphaned;
}

bool
fnl_trace_keeper_was_killed_at_work (void)
{
  return __atomic_load_n (&keeper.was_killed_at_work, __ATOMIC_ACQUIRE);
}

bool
fnl_trace_keeper_reset (void)
{
  bool has_descriptors = keeper.sender != 0 && keeper.shares_descriptors;

  if (has_descriptors)
    close (keeper.wake_fd);
  memset (&keeper, 0, sizeof keeper);
  return has_descriptors;
}
