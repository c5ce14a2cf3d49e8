/* Gives each thread a sampling timer, and an alternate signal stack, since the thread's own stack
 * may be too small or belong to a fiber. */

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "fnl-preload-private.h"

/* The program's own SA_ONSTACK handlers run on our signal stack too, so it is large. Pages that are
 * never touched cost nothing. */
#define SIGNAL_STACK_SIZE (256 << 10)
#define GUARD_SIZE (64 << 10)

typedef struct
{
  void *(*func) (void *);
  void *data;
} Start;

static void *next_pthread_create;
static pthread_key_t exit_key;

static __thread struct
{
  bool is_armed;
  int timer;
  char *memory; /* the mapping with the guard pages and the signal stack, or NULL */
} self __attribute__ ((tls_model ("initial-exec")));

static void
ensure_signal_stack (void)
{
  stack_t current;
  char *memory;

  if (self.memory != NULL || sigaltstack (NULL, &current) != 0
      || (current.ss_flags & SS_DISABLE) == 0)
    return;

  memory = mmap (NULL, GUARD_SIZE + SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    return;

  self.memory = memory;
  mprotect (memory, GUARD_SIZE, PROT_NONE);
  sigaltstack (&(stack_t){ .ss_sp = memory + GUARD_SIZE, .ss_size = SIGNAL_STACK_SIZE }, NULL);
}

void
fnl_preload_arm_thread (void)
{
  int64_t period = fnl_preload_mailbox->period;
  struct timespec interval = { period / 1000000000, period % 1000000000 };
  struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID,
                            .sigev_signo = FNL_PRELOAD_SIGNAL,
                            .sigev_value.sival_ptr = fnl_preload_mailbox };
  int saved_errno = errno;

  event._sigev_un._tid = (pid_t) syscall (SYS_gettid);
  ensure_signal_stack ();
  pthread_setspecific (exit_key, &self);
  fnl_preload_unblock_signal ();

  self.is_armed = syscall (SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &self.timer) == 0;
  if (self.is_armed)
    syscall (SYS_timer_settime, self.timer, 0, &(struct itimerspec){ interval, interval }, NULL);
  else
    __atomic_fetch_add (&fnl_preload_mailbox->n_unarmed, 1, __ATOMIC_RELAXED);
  errno = saved_errno;
}

void
fnl_preload_disarm_thread (void)
{
  if (__atomic_exchange_n (&self.is_armed, false, __ATOMIC_RELAXED))
    syscall (SYS_timer_delete, self.timer);
}

static void
free_signal_stack (void)
{
  stack_t current;

  if (self.memory == NULL || sigaltstack (NULL, &current) != 0)
    return;

  if (current.ss_sp != self.memory + GUARD_SIZE
      || sigaltstack (&(stack_t){ .ss_flags = SS_DISABLE }, NULL) == 0)
    munmap (self.memory, GUARD_SIZE + SIGNAL_STACK_SIZE);
  self.memory = NULL;
}

static void
leave_thread (void *unused)
{
  if (!fnl_preload_begin_work ())
    return;

  fnl_preload_disarm_thread ();
  free_signal_stack ();
  fnl_preload_end_work ();
}

bool
fnl_preload_init_threads (void)
{
  return pthread_key_create (&exit_key, leave_thread) == 0;
}

static void *
run_thread (void *data)
{
  void *(*func) (void *) = ((Start *) data)->func;
  void *argument = ((Start *) data)->data;

  free (data);
  if (fnl_preload_begin_work ())
    {
      fnl_preload_arm_thread ();
      fnl_preload_end_work ();
    }
  return func (argument);
}

FNL_PRELOAD_EXPORT int
pthread_create (pthread_t *thread,
                const pthread_attr_t *attr,
                void *(*start_routine) (void *),
                void *arg)
{
  __typeof__ (pthread_create) *create = FNL_PRELOAD_NEXT (pthread_create);
  Start *start;
  int status;

  fnl_preload_ensure_started ();
  if (fnl_preload_mailbox == NULL
      || __atomic_load_n (&fnl_preload_mailbox->is_closed, __ATOMIC_RELAXED)
      || (start = malloc (sizeof *start)) == NULL)
    return create (thread, attr, start_routine, arg);

  *start = (Start){ start_routine, arg };
  if ((status = create (thread, attr, run_thread, start)) != 0)
    free (start);
  return status;
}
