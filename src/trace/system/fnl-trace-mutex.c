#include "fnl-trace-mutex.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sender/fnl-trace-keeper.h"

enum
{
  NOBODY,
  GAME,
  SENDER,
};

static FNL_TRACE_THREAD_LOCAL struct
{
  bool is_sender;
  bool is_forking;
} current;

static bool
is_dead (uint32_t holder)
{
  if (current.is_sender)
    return holder == GAME && fnl_trace_keeper_is_orphaned ();
  return holder == SENDER && fnl_trace_keeper_was_killed_at_work ();
}

/* Sleeps briefly for the lock. Returns the value to expect in the next compare-and-swap: @holder if
 * it has died, so that the lock is taken over, and otherwise NOBODY. */
static uint32_t
wait_for_holder (FnlTraceMutex *self, uint32_t holder)
{
  int saved_errno = errno;

  __atomic_add_fetch (&self->n_waiting, 1, __ATOMIC_SEQ_CST);
  syscall (SYS_futex, &self->holder, FUTEX_WAIT_PRIVATE, holder,
           &(struct timespec){ .tv_nsec = 10000000 });
  __atomic_sub_fetch (&self->n_waiting, 1, __ATOMIC_RELAXED);

  errno = saved_errno;
  return is_dead (holder) ? holder : NOBODY;
}

void
fnl_trace_mutex_acquire (FnlTraceMutex *self)
{
  uint32_t holder = NOBODY;
  sigset_t all, before;

  if (current.is_forking)
    return;

  sigfillset (&all);
  if (!current.is_sender)
    pthread_sigmask (SIG_SETMASK, &all, &before);

  while (!__atomic_compare_exchange_n (&self->holder, &holder, current.is_sender ? SENDER : GAME,
                                       false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
    if (holder != NOBODY)
      holder = wait_for_holder (self, holder);

  if (!current.is_sender)
    self->signals = before;
}

void
fnl_trace_mutex_release (FnlTraceMutex *self)
{
  sigset_t before = self->signals;

  if (current.is_forking)
    return;

  __atomic_store_n (&self->holder, NOBODY, __ATOMIC_SEQ_CST);
  if (__atomic_load_n (&self->n_waiting, __ATOMIC_SEQ_CST) > 0)
    syscall (SYS_futex, &self->holder, FUTEX_WAKE_PRIVATE, 1);
  if (!current.is_sender)
    pthread_sigmask (SIG_SETMASK, &before, NULL);
}

void
fnl_trace_mutexes_set_sender (bool is_sender)
{
  current.is_sender = is_sender;
}

void
fnl_trace_mutexes_set_forking (bool is_forking)
{
  current.is_forking = is_forking;
}
