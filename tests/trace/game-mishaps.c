/* The orders that crash, end or misuse the game in some way. */

#include "game.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static bool
is (const char *argument, const char *word)
{
  return strcmp (argument, word) == 0;
}

static void
run_on_thread (void *(*func) (void *), const void *data)
{
  pthread_t thread;

  pthread_create (&thread, NULL, func, (void *) data);
  pthread_join (thread, NULL);
}

static char *
map_forbidden_page (void)
{
  return mmap (NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void
fault (void)
{
  *(volatile char *) map_forbidden_page () = 1;
}

static int
recurse (const volatile char *caller)
{
  volatile char frame[1024] = { *caller };

  return frame[0] ? 0 : recurse (frame) + frame[1];
}

static void *
overflow_stack (void *unused)
{
  recurse ("");
  return NULL;
}

/* With threads, and a block too large for their caches, free() aborts while it holds its lock. */
static void
free_twice (void)
{
  static void (*volatile release) (void *) = free;
  static void *volatile blocks[2];

  blocks[0] = malloc (5000);
  blocks[1] = malloc (5000);
  release (blocks[0]);
  release (blocks[0]);
}

static void *
define_forever (void *unused)
{
  while (true)
    fnl_trace_metadata ("Key", "Value");
  return NULL;
}

static void
exit_among_definitions (void)
{
  pthread_t thread;

  for (int i = 0; i < 4; i++)
    pthread_create (&thread, NULL, define_forever, NULL);
  usleep (20000);
  _exit (3);
}

static void *
work_and_stay (void *barrier)
{
  fnl_trace_thread_name ("Worker");
  FNL_TRACE_SCOPE ("Unfinished");

  pthread_barrier_wait (barrier);
  while (true)
    pause ();
  return NULL;
}

/* A number is a signal that another process might have sent. */
void
game_die (const char *how)
{
  static pthread_barrier_t barrier;
  pthread_t thread;

  pthread_barrier_init (&barrier, NULL, 2);
  pthread_create (&thread, NULL, work_and_stay, &barrier);
  pthread_barrier_wait (&barrier);

  FNL_TRACE_SCOPE ("Doomed");
  fnl_trace_log (FNL_TRACE_LOG_ERROR, NULL, "Last words");

  if (is (how, "fault"))
    fault ();
  else if (is (how, "overflow"))
    run_on_thread (overflow_stack, NULL);
  else if (is (how, "abort"))
    abort ();
  else if (is (how, "in-free"))
    free_twice ();
  else if (is (how, "in-library"))
    fnl_trace_thread_name (map_forbidden_page ());
  else if (is (how, "among-definitions"))
    exit_among_definitions ();
  else if (is (how, "_exit"))
    _exit (3);
  else if (is (how, "exit_group"))
    syscall (SYS_exit_group, 0);
  else
    kill (getpid (), atoi (how));
}

static sigjmp_buf recovery;
static struct sigaction earlier_action;

static void
exit_at_once (int signal_number, siginfo_t *info, void *context)
{
  _exit (42);
}

static void
exit_in_order (int signal_number, siginfo_t *info, void *context)
{
  exit (43); /* NOLINT(bugprone-signal-handler): games do this */
}

static void
recover (int signal_number, siginfo_t *info, void *context)
{
  if (earlier_action.sa_flags & SA_SIGINFO)
    earlier_action.sa_sigaction (signal_number, info, context);
  siglongjmp (recovery, 1);
}

static void
pass_on (int signal_number, siginfo_t *info, void *context)
{
  if (earlier_action.sa_flags & SA_SIGINFO)
    earlier_action.sa_sigaction (signal_number, info, context);
  else
    signal (signal_number, SIG_DFL);
}

/* For SIGSEGV and SIGTERM. */
void
game_handle_signals (const char *how)
{
  struct sigaction action = { .sa_flags = SA_SIGINFO };

  action.sa_sigaction = is (how, "_exit")     ? exit_at_once
                        : is (how, "exit")    ? exit_in_order
                        : is (how, "recover") ? recover
                                              : pass_on;
  if (is (how, "ignore"))
    action = (struct sigaction){ .sa_handler = SIG_IGN };

  sigaction (SIGTERM, &action, NULL);
  sigaction (SIGSEGV, &action, &earlier_action);
}

void
game_fault_and_recover (const char *unused)
{
  if (sigsetjmp (recovery, true) == 0)
    fault ();
}

void
game_check_no_children (const char *unused)
{
  if (wait (NULL) != -1 || errno != ECHILD)
    abort ();
}

/* Returns once no child has ended without being reaped. */
void
game_outlive_keepers (const char *unused)
{
  siginfo_t info;

  for (int i = 0;
       waitid (P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 && info.si_pid != 0; i++)
    if (usleep (10000) != 0 || i == 3000)
      abort ();
}

/* Returns once a child has ended, and leaves it a zombie. */
void
game_await_zombie (const char *unused)
{
  siginfo_t info;

  if (waitid (P_ALL, 0, &info, WEXITED | WNOWAIT | __WALL) != 0)
    abort ();
}

static int64_t
read_cpu_time (void)
{
  struct timespec used;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &used);
  return (int64_t) used.tv_sec * 1000000000 + used.tv_nsec;
}

static void *
spin_until_done (void *is_done)
{
  while (!__atomic_load_n ((bool *) is_done, __ATOMIC_RELAXED))
    continue;
  return NULL;
}

/* Works for 50 ms of CPU time, or sleeps for 400 ms, on one core beside seven busy threads. */
void
game_crowd (const char *how)
{
  pthread_t rivals[7];
  bool is_done = false;
  cpu_set_t cores;

  CPU_ZERO (&cores);
  CPU_SET (sched_getcpu (), &cores);
  if (sched_setaffinity (0, sizeof cores, &cores) != 0)
    abort ();

  FNL_TRACE_SCOPE ("Crowded");

  for (size_t i = 0; i < sizeof rivals / sizeof *rivals; i++)
    pthread_create (&rivals[i], NULL, spin_until_done, &is_done);

  if (is (how, "sleep"))
    usleep (400000);
  else
    for (int64_t until = read_cpu_time () + 50000000; read_cpu_time () < until;)
      continue;

  __atomic_store_n (&is_done, true, __ATOMIC_RELAXED);
  for (size_t i = 0; i < sizeof rivals / sizeof *rivals; i++)
    pthread_join (rivals[i], NULL);
}

void
game_change_user (const char *id)
{
  if (setuid ((uid_t) atoi (id)) != 0)
    abort ();
}

/* Puts all threads under a seccomp filter that allows new threads, and answers a new process with
 * death or with an error. A filter cannot see the flags of clone3(), so libc must do without it. */
void
game_forbid_processes (const char *how)
{
  struct sock_filter rules[] = {
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, nr)),
    BPF_JUMP (BPF_JMP | BPF_JEQ, SYS_clone3, 0, 1),
    BPF_STMT (BPF_RET, SECCOMP_RET_ERRNO | ENOSYS),
    BPF_JUMP (BPF_JMP | BPF_JEQ, SYS_clone, 0, 3),
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, args)),
    BPF_JUMP (BPF_JMP | BPF_JSET, CLONE_THREAD, 1, 0),
    BPF_STMT (BPF_RET, is (how, "kill") ? SECCOMP_RET_KILL_PROCESS : SECCOMP_RET_ERRNO | EPERM),
    BPF_STMT (BPF_RET, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog filter = { sizeof rules / sizeof *rules, rules };

  if (prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0
      || syscall (SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter) != 0)
    abort ();
}

void
game_drop_stderr (const char *how)
{
  if (is (how, "close"))
    close (STDERR_FILENO);
  else if (freopen ("/dev/null", "w", stderr) == NULL)
    abort ();
}

static void *
outlive_main (void *how)
{
  usleep (300000);
  fnl_trace_bookmark ("Outlived");
  printf ("buffered\n");

  /* It stays pending, as no thread of the game is left to take it. */
  if (is (how, "terminated"))
    {
      sigset_t all;

      sigfillset (&all);
      pthread_sigmask (SIG_BLOCK, &all, NULL);
      kill (getpid (), SIGTERM);
    }
  return NULL;
}

void
game_end_main_thread (const char *how)
{
  pthread_t thread;

  pthread_create (&thread, NULL, outlive_main, (void *) how);
  pthread_detach (thread);
  pthread_exit (NULL);
}

/* Closes every descriptor, and opens @path under all the low numbers. */
void
game_reuse_descriptors (const char *path)
{
  for (int fd = 0; fd < 1024; fd++)
    close (fd);
  for (int fd = 0; fd < 32; fd++)
    if (open (path, O_RDWR) != fd)
      abort ();
}

/* None of them has been closed, read or written. */
void
game_check_descriptors (const char *unused)
{
  for (int fd = 0; fd < 32; fd++)
    if (lseek (fd, 0, SEEK_CUR) != 0)
      abort ();
}

static void *
end_scope (void *unused)
{
  fnl_trace_end ();
  return NULL;
}

static void
misuse_in_macro (const char *how)
{
  FNL_TRACE_SCOPE ("Frame");

  fnl_trace_begin_named ("Job", 0);
  if (is (how, "extra"))
    {
      fnl_trace_end ();
      end_scope (NULL);
    }
  else if (is (how, "moved"))
    run_on_thread (end_scope, NULL);

  FNL_TRACE_SCOPE ("After");
}

/* One frame's worth of a mistake with ends. */
void
game_misuse_ends (const char *how)
{
  if (is (how, "moved-by-hand"))
    {
      fnl_trace_begin_named ("Frame", 0);
      fnl_trace_begin_named ("Job", 0);
      run_on_thread (end_scope, NULL);
      fnl_trace_begin_named ("After", 0);
      usleep (20000); /* the sender looks meanwhile, and must wait for the frame's end */
      fnl_trace_end ();
      fnl_trace_end ();
    }
  else if (is (how, "extra-elsewhere"))
    {
      fnl_trace_begin_named ("Frame", 0);
      run_on_thread (end_scope, NULL);
      fnl_trace_begin_named ("Job", 0);
      fnl_trace_end ();
      fnl_trace_end ();
    }
  else if (is (how, "extra-in-job"))
    {
      fnl_trace_begin_named ("Frame", 0);
      fnl_trace_begin_named ("Job", 0);
      run_on_thread (end_scope, NULL);
      fnl_trace_begin_named ("Step", 0);
      fnl_trace_end ();
      fnl_trace_end ();
      fnl_trace_end ();
    }
  else
    misuse_in_macro (how);
}
