#include "config.h"

#include "fnl-proc.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* How many file descriptors sampling leaves free for the rest of Fenceline, and for opening a
 * game's binaries. */
#define USUAL_DESCRIPTORS 1024

/* The numbers in /proc/PID/syscall. Outside a system call it has only -1, SP and IP. */
enum
{
  CALL_NUMBER,
  FUTEX_ADDRESS,
  FUTEX_OPERATION,
  FUTEX_VALUE,
  N_CALL_FIELDS = 9,
};

/* The start of glibc's pthread_mutex_t on x86-64. */
typedef struct
{
  guint32 lock;
  guint32 count;
  guint32 owner;
  guint32 n_users;
} GlibcMutex;

#define MUTEX_CONTENDED 2

GArray *
fnl_proc_list_threads (GPid pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/task", pid);
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  GArray *threads = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
    g_array_append_vals (threads, &(guint32){ g_ascii_strtoull (name, NULL, 10) }, 1);

  return threads;
}

int
fnl_proc_open (GPid pid, guint32 thread, const char *name)
{
  char path[80];

  g_snprintf (path, sizeof path, "/proc/%d/task/%u/%s", pid, thread, name);
  return open (path, O_RDONLY | O_CLOEXEC);
}

/* Reads the file @name of @thread in /proc into @text. On failure, errno has the cause. */
static gboolean
read_text (GPid pid, guint32 thread, const char *name, char *text, gsize size)
{
  int fd = fnl_proc_open (pid, thread, name);
  gssize length = fd >= 0 ? read (fd, text, size - 1) : -1;
  int cause = length == 0 ? ESRCH : errno;

  if (fd >= 0)
    close (fd);
  text[MAX (length, 0)] = '\0';
  errno = cause;
  return length > 0;
}

/* Parses the thread's stat file, "ID (NAME) STATE …". The name may contain parentheses, so it ends
 * at the last one. */
gboolean
fnl_proc_read_status (GPid pid, guint32 thread, FnlThreadStatus *status)
{
  char text[64];
  char *name, *end;

  if (!read_text (pid, thread, "stat", text, sizeof text) || (name = strchr (text, '(')) == NULL
      || (end = strrchr (name, ')')) == NULL || end[1] != ' ' || strchr ("ZX", end[2]) != NULL)
    return FALSE;

  *end = '\0';
  g_strlcpy (status->name, name + 1, sizeof status->name);
  status->is_runnable = end[2] == 'R';
  return TRUE;
}

/* Reads the memory of the process of @thread, and stops at the first page that is not mapped. */
static gssize
read_memory (guint32 thread, guint64 address, gpointer buffer, gsize size)
{
  return process_vm_readv (thread, &(struct iovec){ buffer, size }, 1,
                           &(struct iovec){ GSIZE_TO_POINTER (address), size }, 1, 0);
}

/* Returns the owner of the pthread mutex that @thread waits for in @call, or 0. glibc's internal
 * locks, such as malloc()'s, make the same futex call but have no owner field, so the caller checks
 * that the result is a thread of the process. */
static guint32
find_holder (guint32 thread, const guint64 call[N_CALL_FIELDS])
{
  GlibcMutex mutex;

  if (call[CALL_NUMBER] != SYS_futex || (guint32) call[FUTEX_VALUE] != MUTEX_CONTENDED
      || ((guint32) call[FUTEX_OPERATION] & ~FUTEX_PRIVATE_FLAG) != FUTEX_WAIT
      || read_memory (thread, call[FUTEX_ADDRESS], &mutex, sizeof mutex) != sizeof mutex)
    return 0;

  return mutex.lock == MUTEX_CONTENDED && mutex.n_users > 0 && mutex.owner != thread ? mutex.owner
                                                                                     : 0;
}

static FnlCopyResult
explain_failure (void)
{
  return errno == EPERM || errno == EACCES || errno == ENOSYS ? FNL_COPY_DENIED : FNL_COPY_GONE;
}

FnlCopyResult
fnl_proc_copy_wait (GPid pid,
                    guint32 thread,
                    guint8 buffer[FNL_WAIT_STACK_SIZE],
                    FnlStackCopy *copy,
                    guint32 *holder)
{
  guint64 call[N_CALL_FIELDS], sp, ip;
  guint n_fields = 0;
  char text[256], *end;
  gssize size;

  if (!read_text (pid, thread, "syscall", text, sizeof text))
    return explain_failure ();

  for (char *at = text; n_fields < N_CALL_FIELDS; at = end, n_fields++)
    if (call[n_fields] = g_ascii_strtoull (at, &end, 0), end == at)
      break;
  if (n_fields < 3)
    return FNL_COPY_RUNNING;

  sp = call[n_fields - 2];
  ip = call[n_fields - 1];
  if ((size = read_memory (thread, sp, buffer, FNL_WAIT_STACK_SIZE)) <= 0)
    return explain_failure ();

  *copy = (FnlStackCopy){ .stack = buffer, .stack_size = size, .is_32_bit = (sp | ip) >> 32 == 0 };
  fnl_registers_set (&copy->registers, FNL_REGISTER_SP, sp);
  fnl_registers_set (&copy->registers, FNL_REGISTER_IP, ip);
  *holder = n_fields == N_CALL_FIELDS && !copy->is_32_bit ? find_holder (thread, call) : 0;
  return FNL_COPY_DONE;
}

guint
fnl_proc_reserve_descriptors (guint count)
{
  rlim_t wanted = (rlim_t) USUAL_DESCRIPTORS + count;
  struct rlimit limit;

  if (getrlimit (RLIMIT_NOFILE, &limit) != 0)
    return 0;

  if (limit.rlim_cur < wanted
      && setrlimit (RLIMIT_NOFILE, &(struct rlimit){ MIN (wanted, limit.rlim_max), limit.rlim_max })
             == 0)
    limit.rlim_cur = MIN (wanted, limit.rlim_max);

  return MIN (count, limit.rlim_cur - MIN (limit.rlim_cur / 2, USUAL_DESCRIPTORS));
}

gboolean
fnl_proc_has_descriptor (GPid pid, guint32 thread, const char *target)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/task/%u/fd", pid, thread);
  g_autoptr (GDir) descriptors = g_dir_open (path, 0, NULL);

  for (const char *fd; descriptors != NULL && (fd = g_dir_read_name (descriptors)) != NULL;)
    {
      g_autofree char *link = g_build_filename (path, fd, NULL);
      g_autofree char *found = g_file_read_link (link, NULL);

      if (g_strcmp0 (found, target) == 0)
        return TRUE;
    }

  return FALSE;
}
