/* Finds the mailbox as the program starts, and posts samples to it. */

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "fnl-preload-private.h"

FnlMailbox *fnl_preload_mailbox;

static void *next_dlclose;

/* The function behind glibc's pthread_atfork(). It is weak since musl lacks it; musl programs are
 * not sampled. */
int __register_atfork (void (*prepare) (void),
                       void (*parent) (void),
                       void (*child) (void),
                       void *module) __attribute__ ((weak));

void *
fnl_preload_find_next (void **cache, const char *name)
{
  void *next = __atomic_load_n (cache, __ATOMIC_RELAXED);

  if (next != NULL)
    return next;

  /* RTLD_NEXT finds nothing if libc itself was preloaded before this library. */
  if ((next = dlsym (RTLD_NEXT, name)) == NULL)
    next = dlsym (RTLD_DEFAULT, name);
  __atomic_store_n (cache, next, __ATOMIC_RELAXED);
  return next;
}

/* Copies the registers and the stack. The stack's size is unknown, so this uses process_vm_readv(),
 * which stops at unmapped memory where memcpy() would crash. */
static void
copy_context (FnlMailboxSlot *slot, const ucontext_t *context)
{
#ifdef __x86_64__
  static const int order[FNL_MAILBOX_N_REGISTERS] = {
    REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
    REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
  };
  const greg_t *registers = context->uc_mcontext.gregs;
  struct iovec to = { slot->stack, sizeof slot->stack };
  struct iovec from = { (void *) registers[REG_RSP], sizeof slot->stack };
  long size = syscall (SYS_process_vm_readv, (long) slot->thread, &to, 1L, &from, 1L, 0L);

  for (int i = 0; i < FNL_MAILBOX_N_REGISTERS; i++)
    slot->registers[i] = (uint64_t) registers[order[i]];
  slot->stack_size = size > 0 ? (uint64_t) size : 0;
#endif
}

static void
fill_slot (FnlMailboxSlot *slot, uint32_t thread, uint32_t n_periods, const ucontext_t *context)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  slot->time = (int64_t) now.tv_sec * 1000000000 + now.tv_nsec;
  slot->pid = (uint32_t) getpid ();
  slot->thread = thread;
  slot->n_periods = n_periods;
  slot->maps_version =
      __atomic_load_n (fnl_mailbox_get_version (fnl_preload_mailbox, slot->pid), __ATOMIC_SEQ_CST);
  slot->own_address = (uintptr_t) fnl_preload_post;
  if (context != NULL)
    copy_context (slot, context);
}

/* Takes the first free slot, so that most of the mailbox's pages are never touched. */
void
fnl_preload_post (uint32_t n_periods, const ucontext_t *context)
{
  FnlMailbox *mailbox = fnl_preload_mailbox;
  uint32_t thread = (uint32_t) syscall (SYS_gettid);

  for (int i = 0; i < FNL_MAILBOX_N_SLOTS; i++)
    {
      uint32_t state = __atomic_load_n (&mailbox->states[i], __ATOMIC_RELAXED);

      if (state == FNL_MAILBOX_FREE
          && __atomic_compare_exchange_n (&mailbox->states[i], &state, thread, false,
                                          __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        {
          fill_slot (&mailbox->slots[i], thread, n_periods, context);
          __atomic_store_n (&mailbox->states[i], FNL_MAILBOX_FULL, __ATOMIC_RELEASE);
          return;
        }
    }

  __atomic_fetch_add (&mailbox->n_lost, n_periods > 0, __ATOMIC_RELAXED);
}

static void
outdate_maps (void)
{
  __atomic_fetch_add (fnl_mailbox_get_version (fnl_preload_mailbox, (uint32_t) getpid ()), 1,
                      __ATOMIC_SEQ_CST);
}

/* Hooks dlclose() to make Fenceline read the memory map again: the next library may be loaded at
 * the same address, and must not get this one's function names. */
FNL_PRELOAD_EXPORT int
dlclose (void *handle)
{
  int status = FNL_PRELOAD_NEXT (dlclose) (handle);

  if (fnl_preload_mailbox != NULL)
    outdate_maps ();
  return status;
}

static bool
link_is (const char *path, const char *expected)
{
  char target[128];
  ssize_t length = readlink (path, target, sizeof target);

  return length == (ssize_t) strlen (expected) && memcmp (target, expected, (size_t) length) == 0;
}

/* Maps the mailbox, or returns NULL. The path is checked first, since the program may outlive the
 * recording, and the path then leads nowhere or to another file. A process in another PID namespace
 * is refused, since its ids would mean other processes to Fenceline. */
static FnlMailbox *
map_mailbox (void)
{
  const char *value = secure_getenv (FNL_MAILBOX_VARIABLE);
  const char *space = value != NULL ? strchr (value, ' ') : NULL;
  char path[64], target[96], pid[16];
  void *memory = MAP_FAILED;
  int fd;

  if (space == NULL)
    return NULL;

  snprintf (path, sizeof path, "%.*s", (int) (space - value), value);
  if (fnl_preload_has_own_filter (path))
    return NULL;

  snprintf (target, sizeof target, "/memfd:%s (deleted)", space + 1);
  snprintf (pid, sizeof pid, "%d", getpid ());
  if (!link_is (path, target) || !link_is ("/proc/self", pid)
      || (fd = open (path, O_RDWR | O_CLOEXEC)) < 0)
    return NULL;

  if (lseek (fd, 0, SEEK_END) == sizeof (FnlMailbox))
    memory = mmap (NULL, sizeof (FnlMailbox), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  close (fd);
  if (memory == MAP_FAILED)
    return NULL;

  madvise (memory, sizeof (FnlMailbox), MADV_DONTDUMP);
  return memory;
}

/* Starts sampling the calling process. This also runs in the child of a fork, which inherits no
 * timer. */
static void
enter_process (void)
{
  fnl_preload_forget_other_threads ();
  if (__atomic_load_n (&fnl_preload_mailbox->is_closed, __ATOMIC_RELAXED)
      || !fnl_preload_begin_work ())
    return;

  outdate_maps ();
  fnl_preload_take_signal ();
  fnl_preload_post (0, NULL);
  fnl_preload_arm_thread ();
  fnl_preload_end_work ();
}

static void
start (void)
{
  FnlMailbox *mailbox = __register_atfork != NULL ? map_mailbox () : NULL;

  if (mailbox == NULL || !fnl_preload_init_threads ())
    return;

  fnl_preload_mailbox = mailbox;
  enter_process ();
  __register_atfork (NULL, NULL, enter_process, NULL);
}

__attribute__ ((constructor)) void
fnl_preload_ensure_started (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, start);
}
