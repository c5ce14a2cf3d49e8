#include "fnl-trace-process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fnl-wire-codec.h"

/* For the headers of Linux before 5.3. The number is the same on all architectures. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

/* The struct pidfd_info of Linux 6.15. */
typedef struct
{
  uint64_t mask;
  uint32_t others[13];
  int32_t exit_code;
} PidfdInfo;

#define STATUS_SIZE 8192

#define GET_PIDFD_INFO _IOWR (0xff, 11, PidfdInfo)
#define PIDFD_INFO_HAS_EXIT_CODE 8u

/* Fields of /proc/PID/stat, as proc(5) numbers them. */
enum
{
  STAT_FLAGS = 9,
  STAT_N_THREADS = 20,
  STAT_START_TIME = 22,
  STAT_START_STACK = 28,
  STAT_IS_ASLEEP = 35,
  STAT_EXIT_CODE = 52,
};

#define STAT_FLAG_EXITING 4u

/* How long a keeper waits for the game to begin its exit, and to finish it. */
#define EXIT_START_MS 500
#define EXIT_LIMIT_MS 5000

static int folder = -1; /* a descriptor of the game's /proc/PID */
static int pidfd = -1;
static uint64_t identity[FNL_TRACE_IDENTITY_SIZE];
static uint32_t credentials;
static uint64_t stack_start; /* the address of the game's stack; a change reveals an exec */

/* Reads a file into @text, which is empty if that fails. Uses raw system calls: those of libc
 * change the thread's cancellation state, which the sender's thread shares with its keeper. */
static const char *
read_text (int parent, const char *path, char *text, size_t size)
{
  long fd = syscall (SYS_openat, parent, path, O_RDONLY | O_CLOEXEC);
  long length = fd >= 0 ? syscall (SYS_read, fd, text, size - 1) : 0;

  text[length > 0 ? length : 0] = 0;
  if (fd >= 0)
    syscall (SYS_close, fd);
  return text;
}

/* Returns a field of /proc/PID/stat, or 0. The second field is the program's name in parentheses
 * and may hold spaces, so counting starts after it. */
static uint64_t
read_stat (int field)
{
  char text[2048];
  const char *at = strrchr (read_text (folder, "stat", text, sizeof text), ')');

  for (int i = 2; at != NULL && i < field; i++)
    at = strchr (at + 1, ' ');
  return at ? strtoull (at, NULL, 10) : 0;
}

/* A checksum of the users and groups in the text of /proc/PID/status. */
static uint32_t
sum_credentials (const char *status)
{
  static const char *const keys[] = { "\nUid:", "\nGid:", "\nGroups:" };
  uint32_t sum = 0;

  for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
    {
      const char *line = strstr (status, keys[i]);

      if (line != NULL)
        sum ^= fnl_wire_checksum ((const uint8_t *) line + 1, strcspn (line + 1, "\n"));
    }
  return sum;
}

void
fnl_trace_process_open (bool has_keeper)
{
  pid_t pid = getpid ();
  uint64_t start;
  char boot[64], status[STATUS_SIZE];

  folder = open ("/proc/self", O_PATH | O_DIRECTORY | O_CLOEXEC);
  pidfd = has_keeper ? (int) syscall (SYS_pidfd_open, pid, 0) : -1;
  credentials = sum_credentials (read_text (folder, "status", status, sizeof status));
  stack_start = read_stat (STAT_START_STACK);
  if (fnl_trace_process_get_id () == pid)
    return;

  start = read_stat (STAT_START_TIME);
  read_text (AT_FDCWD, "/proc/sys/kernel/random/boot_id", boot, sizeof boot);

  identity[FNL_TRACE_IDENTITY_PID] = (uint64_t) pid;
  identity[FNL_TRACE_IDENTITY_PROGRAM] = (uint64_t) fnl_trace_now ();
  identity[FNL_TRACE_IDENTITY_START] = start ? start : identity[FNL_TRACE_IDENTITY_PROGRAM];
  identity[FNL_TRACE_IDENTITY_BOOT] = fnl_wire_checksum ((const uint8_t *) boot, strlen (boot));
}

void
fnl_trace_process_close (void)
{
  if (folder >= 0)
    close (folder);
  if (pidfd >= 0)
    close (pidfd);
  folder = pidfd = -1;
}

const uint64_t *
fnl_trace_process_get_identity (void)
{
  return identity;
}

pid_t
fnl_trace_process_get_id (void)
{
  return (pid_t) identity[FNL_TRACE_IDENTITY_PID];
}

static bool
is_added_thread (int threads, const char *id)
{
  char path[32], name[32];

  snprintf (path, sizeof path, "%.16s/comm", id);
  read_text (threads, path, name, sizeof name);
  return strcmp (name, FNL_TRACE_SENDER_NAME "\n") == 0
         || strcmp (name, FNL_TRACE_DISPATCHER_NAME "\n") == 0
         || strcmp (name, FNL_TRACE_LAYER_THREAD_NAME "\n") == 0;
}

/* Counts the threads that Fenceline added to the game. Reading only the first hundred or so is
 * enough, since the count matters only when the game has none of its own left. */
static uint64_t
count_added_threads (void)
{
  int threads = openat (folder, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  char entries[4096] __attribute__ ((aligned (8)));
  long size = syscall (SYS_getdents64, threads, entries, sizeof entries);
  uint64_t n = 0;

  for (long offset = 0; offset < size;)
    {
      const char *entry = entries + offset;
      unsigned short length;

      memcpy (&length, entry + offsetof (struct dirent64, d_reclen), sizeof length);
      n += is_added_thread (threads, entry + offsetof (struct dirent64, d_name));
      offset += length;
    }

  if (threads >= 0)
    close (threads);
  return n;
}

/* Whether the threads that Fenceline added are the only ones left. Linux still counts a main thread
 * that has ended, as a zombie. Threads may come and go while they are listed, so the total must
 * match both before and after the listing. */
static bool
has_only_added_threads (void)
{
  uint64_t n_threads = read_stat (STAT_N_THREADS);

  return n_threads == 1 + count_added_threads () && n_threads == read_stat (STAT_N_THREADS);
}

FnlTraceProcessState
fnl_trace_process_read_state (void)
{
  uint32_t credentials_before = credentials;
  char status[STATUS_SIZE];

  credentials = sum_credentials (read_text (folder, "status", status, sizeof status));
  if (strstr (status, "\nCoreDumping:\t1"))
    return FNL_TRACE_PROCESS_DUMPING_CORE;
  if (strstr (status, "\nState:\tZ") && has_only_added_threads ())
    return FNL_TRACE_PROCESS_DESERTED;
  return credentials != credentials_before ? FNL_TRACE_PROCESS_CHANGED_USER
                                           : FNL_TRACE_PROCESS_RUNNING;
}

/* A missing /proc/PID/fd/2 means that the game closed its standard error, unless the game is
 * exiting: /proc stops listing descriptors when the main thread ends. */
bool
fnl_trace_process_has_dropped_stderr_pipe (void)
{
  struct stat ours, theirs;
  uint64_t flags;

  if (fstat (STDERR_FILENO, &ours) != 0 || !(S_ISFIFO (ours.st_mode) || S_ISSOCK (ours.st_mode)))
    return false;
  if (fstatat (folder, "fd/2", &theirs, 0) == 0)
    return theirs.st_dev != ours.st_dev || theirs.st_ino != ours.st_ino;

  flags = errno == ENOENT ? read_stat (STAT_FLAGS) : 0;
  return flags != 0 && !(flags & STAT_FLAG_EXITING);
}

/* Returns the number of seccomp filters. Before 5.9, Linux tells only whether there is any, so the
 * seccomp mode is returned instead. */
static uint64_t
count_seccomp_filters (const char *status_path)
{
  char status[STATUS_SIZE];
  const char *line;

  read_text (AT_FDCWD, status_path, status, sizeof status);
  if ((line = strstr (status, "\nSeccomp_filters:")) == NULL)
    line = strstr (status, "\nSeccomp:");
  return line != NULL ? strtoull (strchr (line, ':') + 1, NULL, 10) : 0;
}

/* If the game's parent is outside its container, getppid() gives 0. The filters are then compared
 * with those of the container's first process. */
bool
fnl_trace_process_has_own_seccomp_filter (void)
{
  uint64_t n_filters = count_seccomp_filters ("/proc/thread-self/status");
  char path[32];

  if (n_filters == 0)
    return false;

  snprintf (path, sizeof path, "/proc/%d/status", getppid () != 0 ? (int) getppid () : 1);
  return n_filters > count_seccomp_filters (path);
}

int64_t
fnl_trace_process_read_run_delay (uint32_t thread)
{
  char path[32], text[80];
  const char *field;

  snprintf (path, sizeof path, "task/%u/schedstat", thread);
  field = strchr (read_text (folder, path, text, sizeof text), ' ');
  return field != NULL ? strtoll (field, NULL, 10) : -1;
}

const char *
fnl_trace_process_read_name (void)
{
  static char name[32];

  if (*program_invocation_short_name != 0)
    return program_invocation_short_name;

  read_text (folder, "comm", name, sizeof name);
  name[strcspn (name, "\n")] = 0;
  return name;
}

bool
fnl_trace_process_is_named_as_sender (pid_t pid)
{
  char path[32], name[32];

  snprintf (path, sizeof path, "/proc/%d/comm", (int) pid);
  return strcmp (read_text (AT_FDCWD, path, name, sizeof name), FNL_TRACE_SENDER_NAME "\n") == 0;
}

/* The game's exit status is in /proc until its parent has reaped it, and after that only in the
 * pidfd. Returns false if neither has it. */
static bool
read_exit_status (int *status)
{
  PidfdInfo info = { .mask = PIDFD_INFO_HAS_EXIT_CODE };
  bool is_known;

  /* For a process that we may not inspect, /proc shows 0 for both the exit code and STAT_IS_ASLEEP.
   * So trust an exit code of 0 only if STAT_IS_ASLEEP is not 0. */
  *status = (int) read_stat (STAT_EXIT_CODE);
  is_known = *status != 0 || read_stat (STAT_IS_ASLEEP) != 0;

  if (ioctl (pidfd, GET_PIDFD_INFO, &info) != 0 || !(info.mask & PIDFD_INFO_HAS_EXIT_CODE))
    return is_known;

  *status = info.exit_code;
  return true;
}

int
fnl_trace_process_read_fatal_signal (void)
{
  int status;

  return read_exit_status (&status) && WIFSIGNALED (status) ? WTERMSIG (status) : 0;
}

/* The keeper wakes when the sender's thread ends, which also happens on an exec. So an exit status
 * of 0 is trusted only once the whole process has gone. */
bool
fnl_trace_process_has_succeeded (void)
{
  for (int ms = 0; pidfd >= 0 && ms < EXIT_LIMIT_MS; ms++)
    {
      bool has_gone = poll (&(struct pollfd){ .fd = pidfd, .events = POLLIN }, 1, 0) > 0;
      bool is_reaped = has_gone && read_stat (STAT_START_TIME) == 0;
      uint64_t stack = read_stat (STAT_START_STACK);
      int status;
      bool is_known = read_exit_status (&status);

      if (is_reaped || status != 0 || (has_gone && is_known))
        return is_known && status == 0;
      if ((stack != 0 && stack != stack_start)
          || (ms >= EXIT_START_MS && !(read_stat (STAT_FLAGS) & STAT_FLAG_EXITING)))
        break;

      poll (NULL, 0, 1);
    }

  return false;
}
