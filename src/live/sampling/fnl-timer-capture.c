#include "config.h"

#include "fnl-timer-capture.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fnl-basics.h"
#include "fnl-error.h"
#include "fnl-poll-capture.h"
#include "fnl-preloading.h"
#include "fnl-program.h"

#define LIBRARY "libfenceline-sampler.so"

/* The longest tick that a kernel may have. A sample at the return of a system call that is late by
 * more than two such ticks is taken to stand for the whole call. */
#define LONGEST_TICK (10 * FNL_MILLISECOND)
#define MAX_PIECES 1000

G_STATIC_ASSERT ((int) FNL_MAILBOX_N_REGISTERS == (int) FNL_N_REGISTERS);

struct _FnlTimerCapture
{
  FnlTracker *tracker;
  FnlPollCapture *states;
  FnlTime period;
  FnlTime tick;
  FnlTime start;
  int fd;
  FnlMailbox *mailbox; /* shared with the program, so its contents cannot be trusted */
  gboolean was_loaded;
};

/* The time and the index of a full mailbox slot. The time is copied for sorting, since the program
 * can write to the slot at any moment. */
typedef struct
{
  FnlTime time;
  guint index;
} Letter;

static void
set_environment (GSubprocessLauncher *launcher, const char *library, int fd, const char *name)
{
  g_autofree char *mailbox = g_strdup_printf ("/proc/%d/fd/%d %s", getpid (), fd, name);

  fnl_preload_library (launcher, library, FNL_PRELOAD_LAST);
  g_subprocess_launcher_setenv (launcher, FNL_MAILBOX_VARIABLE, mailbox, TRUE);
}

/* Maps the mailbox @fd. Its size is sealed, since reading a mapping that the program has shrunk
 * would crash Fenceline. */
static FnlMailbox *
map_mailbox (int fd)
{
  gpointer memory = MAP_FAILED;

  if (fd >= 0 && ftruncate (fd, sizeof (FnlMailbox)) == 0
      && fcntl (fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
    memory = mmap (NULL, sizeof (FnlMailbox), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

  return memory != MAP_FAILED ? memory : NULL;
}

FnlTimerCapture *
fnl_timer_capture_new (FnlTracker *tracker,
                       FnlTime period,
                       GSubprocessLauncher *launcher,
                       GError **error)
{
  g_autofree char *library =
      fnl_program_find_file ("src/sampler/" LIBRARY, PRELOAD_FOLDER "/" LIBRARY);
  g_autofree char *name = g_uuid_string_random ();
  FnlTimerCapture self = { tracker, .period = period, .tick = fnl_sampling_get_tick (),
                           .start = fnl_sampling_now () };

  if (library == NULL || strchr (library, ':') != NULL)
    {
      g_set_error (error, FNL_ERROR, FNL_ERROR_NO_DATA,
                   _ ("%s is not installed, or its path has a colon"), LIBRARY);
      return NULL;
    }

  self.fd = memfd_create (name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if ((self.mailbox = map_mailbox (self.fd)) == NULL)
    {
      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (errno), g_strerror (errno));
      if (self.fd >= 0)
        close (self.fd);
      return NULL;
    }

  self.mailbox->period = period;
  self.states = fnl_poll_capture_new (tracker, self.mailbox);
  set_environment (launcher, library, self.fd, name);
  return g_memdup2 (&self, sizeof self);
}

void
fnl_timer_capture_free (FnlTimerCapture *self)
{
  __atomic_store_n (&self->mailbox->is_closed, TRUE, __ATOMIC_RELAXED);
  if (!self->was_loaded)
    fnl_problem_log_add (
        self->tracker->problems, "sampler-not-loaded", FNL_PROBLEM_LOSS, 1,
        N_ ("The program did not load the timer sampler, so it has no samples. It may be static, 32-bit, set-user-ID or in a sandbox"));

  fnl_poll_capture_free (self->states);
  munmap (self->mailbox, sizeof (FnlMailbox));
  close (self->fd);
  g_free (self);
}

void
fnl_timer_capture_add_process (FnlTimerCapture *self, GPid pid)
{
  fnl_poll_capture_ensure_thread (self->states, pid, pid, fnl_sampling_now ());
}

static gboolean
has_maps_of (const FnlTrackedProcess *process, const FnlMailboxSlot *slot)
{
  return process->maps_time != 0 && process->maps_version == slot->maps_version
         && fnl_address_space_contains (process->space, slot->own_address);
}

/* Unwinds the sample in @slot. Returns NULL if the process's memory map at the time of the sample
 * can no longer be read. */
static const FnlUnwoundStack *
unwind (FnlTimerCapture *self, const FnlTrackedThread *thread, const FnlMailboxSlot *slot)
{
  FnlTrackedProcess *process = thread->process;
  guint64 stack_size = __atomic_load_n (&slot->stack_size, __ATOMIC_RELAXED);
  FnlStackCopy copy = { .stack = slot->stack, .stack_size = MIN (stack_size, sizeof slot->stack) };
  const FnlUnwoundStack *stack;

  for (guint i = 0; i < FNL_N_REGISTERS; i++)
    fnl_registers_set (&copy.registers, i, slot->registers[i]);

  if (!has_maps_of (process, slot))
    fnl_poll_capture_refresh_maps (self->states, process, TRUE);
  if (!has_maps_of (process, slot))
    return NULL;

  stack = fnl_tracker_unwind (self->tracker, thread, &copy);
  if (stack->met_unknown_address && process->maps_time < slot->time
      && fnl_poll_capture_refresh_maps (self->states, process, TRUE) && has_maps_of (process, slot))
    stack = fnl_tracker_unwind (self->tracker, thread, &copy);
  return stack;
}

/* Adds a sample, and takes ownership of @stack. A long system call gives one heavy sample at its
 * return, which is split into many across the call, so that a range within the call gets its
 * share. */
static void
add_samples (FnlTimerCapture *self,
             FnlTrackedThread *thread,
             FnlTime time,
             FnlTime weight,
             FnlRawStack *stack)
{
  guint n_pieces = 1;

  if (stack->is_in_kernel && weight > self->period + 2 * LONGEST_TICK)
    n_pieces = MIN (weight / self->period, MAX_PIECES);

  weight /= n_pieces;
  while (--n_pieces > 0)
    fnl_tracker_add_sample (self->tracker, thread, time - n_pieces * weight, weight,
                            fnl_raw_stack_copy (stack));
  fnl_tracker_add_sample (self->tracker, thread, time, weight, stack);
}

static void
read_slot (FnlTimerCapture *self, const FnlMailboxSlot *slot, FnlTime time)
{
  FnlTime weight = MIN (slot->n_periods * self->period, time - self->start);
  const FnlUnwoundStack *stack;
  FnlTrackedThread *thread;
  FnlRawStack *raw;

  if (time < self->start || time > fnl_sampling_now ())
    return;

  self->was_loaded = TRUE;
  thread = fnl_poll_capture_ensure_thread (self->states, slot->pid, slot->thread, time);
  if (weight == 0)
    fnl_poll_capture_refresh_maps (self->states, thread->process, FALSE);
  if (weight == 0 || thread->is_ours)
    return;

  if ((stack = unwind (self, thread, slot)) == NULL)
    fnl_tracker_report_vanished (self->tracker);

  /* The syscall instruction leaves its return address in CX, so CX equals IP just after one. */
  raw = fnl_raw_stack_new (stack);
  raw->is_in_kernel =
      stack != NULL && slot->registers[FNL_REGISTER_CX] == slot->registers[FNL_REGISTER_IP];
  weight = fnl_tick_weights_next (&thread->weights, self->tick, self->period, time, weight);
  add_samples (self, thread, time, weight, raw);
}

FNL_DEFINE_ASCENDING (compare_letters, Letter, time)

static void
report_counts (FnlTimerCapture *self)
{
  guint32 n_lost = __atomic_exchange_n (&self->mailbox->n_lost, 0, __ATOMIC_RELAXED);
  guint32 n_unarmed = __atomic_exchange_n (&self->mailbox->n_unarmed, 0, __ATOMIC_RELAXED);
  guint32 n_sandboxed = __atomic_exchange_n (&self->mailbox->n_sandboxed, 0, __ATOMIC_RELAXED);

  if (n_lost > 0)
    fnl_tracker_report_lost (self->tracker, n_lost);
  if (n_unarmed > 0)
    fnl_problem_log_add (self->tracker->problems, "thread-without-timer", FNL_PROBLEM_LOSS,
                         n_unarmed,
                         N_ ("A thread has no samples, since the system refused it a timer"));
  if (n_sandboxed > 0)
    fnl_problem_log_add (
        self->tracker->problems, "process-sandboxed", FNL_PROBLEM_LOSS, n_sandboxed,
        N_ ("A process has no samples after it began to set up a sandbox, which might have ended it for the timer sampler’s system calls"));
}

void
fnl_timer_capture_poll (FnlTimerCapture *self, FnlTime now)
{
  FnlMailbox *mailbox = self->mailbox;
  Letter letters[FNL_MAILBOX_N_SLOTS];
  guint n_letters = 0;

  for (guint i = 0; i < FNL_MAILBOX_N_SLOTS; i++)
    {
      guint32 state = __atomic_load_n (&mailbox->states[i], __ATOMIC_ACQUIRE);

      /* Collect the full slots, and free any whose thread was killed while filling it. */
      if (state == FNL_MAILBOX_FULL)
        letters[n_letters++] = (Letter){ mailbox->slots[i].time, i };
      else if ((pid_t) state > 0 && getpgid (state) < 0
               && __atomic_compare_exchange_n (&mailbox->states[i], &state, FNL_MAILBOX_FREE, FALSE,
                                               __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        fnl_tracker_report_vanished (self->tracker);
    }

  qsort (letters, n_letters, sizeof *letters, compare_letters);
  for (guint i = 0; i < n_letters; i++)
    {
      read_slot (self, &mailbox->slots[letters[i].index], letters[i].time);
      __atomic_store_n (&mailbox->states[letters[i].index], FNL_MAILBOX_FREE, __ATOMIC_RELEASE);
    }

  report_counts (self);
  fnl_poll_capture_poll (self->states, now);
}
