#include "config.h"

#include "fnl-sampler.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "fnl-observation-writer.h"
#include "fnl-perf-capture.h"
#include "fnl-poll-capture.h"
#include "fnl-samples.h"
#include "fnl-timer-capture.h"

/* How often the capture thread polls. A wait must outlast one poll to get a stack. */
#define POLL_INTERVAL (2 * FNL_MILLISECOND)
#define MAX_SAMPLES_PER_POLL 4
#define BATCH_INTERVAL (25 * FNL_MILLISECOND)

typedef struct
{
  FnlInstrument instrument;
  FnlSamplingMethod method;
  guint rate;
  FnlModuleSet *modules;
  FnlProblemLog *problems;
  FnlNamer *namer;
  FnlObservationWriter *writer;

  GThread *thread;
  gboolean has_started;
  int is_stopping;   /* atomic */
  GPid launched_pid; /* atomic; a new process for the capture thread, which resets it to 0 */

  /* The capture thread owns the members from `tracker` to `gate` while it runs. At most one of
   * `perf`, `timers` and `states` is set. */
  FnlTracker *tracker;
  FnlPerfCapture *perf;
  FnlTimerCapture *timers;
  FnlPollCapture *states;
  GPid pid;
  int gate[2]; /* a socket pair that pauses a launched program before exec: our end, its end */

  GMutex mutex; /* guards the members after it */
  char *detail; /* how the program is sampled; NULL until that is known */
  gboolean is_detail_new;
  char *tick;   /* the kernel's tick length as text; NULL unless sampling with timers */
  char *notice; /* a message for the user that is not passed on yet, or NULL */
} Sampler;

gboolean
fnl_sampling_method_parse (const char *name, FnlSamplingMethod *method)
{
  static const char *const names[] = {
    [FNL_SAMPLING_AUTO] = "auto",
    [FNL_SAMPLING_PERF] = "perf",
    [FNL_SAMPLING_TIMER] = "timer",
    [FNL_SAMPLING_OFF] = "off",
  };

  for (*method = 0; *method < G_N_ELEMENTS (names); ++*method)
    if (g_str_equal (name, names[*method]))
      return TRUE;

  return FALSE;
}

static FnlTime
get_period (const Sampler *self)
{
  return FNL_SECOND / self->rate;
}

/* A message for the user on why perf events failed with @cause, and how to allow them. */
static char *
dup_refusal (const GError *cause)
{
  g_autofree char *level = NULL;

  if (g_file_get_contents ("/proc/sys/kernel/perf_event_paranoid", &level, NULL, NULL)
      && g_ascii_strtoll (level, NULL, 10) > 2)
    return g_strdup (_ (
        "This system refuses perf events; “sudo sysctl kernel.perf_event_paranoid=2” allows them"));

  return g_strdup_printf (
      _ ("Perf events failed (%s); they need kernel.perf_event_paranoid at 2 or less, and no sandbox that forbids them"),
      cause->message);
}

/* Updates the description of the sampling method, and the notice for the user. @lack is a sentence
 * on what this method cannot record, or NULL. @refusal is why perf events failed, or NULL if they
 * were not tried or did not fail. */
static void
describe (Sampler *self, const char *lack, const GError *refusal)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  g_autofree char *remedy = refusal != NULL ? dup_refusal (refusal) : NULL;

  g_free (self->detail);
  self->is_detail_new = TRUE;
  if (self->perf != NULL || self->timers != NULL)
    self->detail = g_strdup_printf ("%s, %u Hz", self->perf != NULL ? "perf" : "timer", self->rate);
  else
    self->detail = g_strdup ("/proc");

  if (self->timers != NULL)
    self->tick = g_strdup_printf ("%" G_GINT64_FORMAT " ns", fnl_sampling_get_tick ());

  g_free (self->notice);
  self->notice = lack != NULL ? g_strjoin (". ", lack, remedy, NULL) : NULL;
}

static void
use_proc_alone (Sampler *self, const GError *refusal)
{
  g_clear_pointer (&self->perf, fnl_perf_capture_free);
  self->states = fnl_poll_capture_new (self->tracker, NULL);
  fnl_poll_capture_ensure_thread (self->states, self->pid, self->pid, fnl_sampling_now ());
  describe (
      self,
      _ ("Only thread states and the stacks of waits are recorded: without perf events, running code is sampled only in a program that Fenceline starts"),
      refusal);
}

/* Blocks the launched program between its fork and its exec, until the perf events are open. */
static void
wait_at_gate (gpointer data)
{
  const int *gate = ((Sampler *) data)->gate;
  GPid pid = getpid ();
  char byte;

  close (gate[0]);
  if (send (gate[1], &pid, sizeof pid, MSG_NOSIGNAL) == sizeof pid)
    while (read (gate[1], &byte, 1) < 0 && errno == EINTR)
      continue;
}

/* Opens the perf events while the launched program is paused before its exec, so that they see its
 * first instruction, and then lets it go on. If the launch fails, this returns when the sampler is
 * stopped. */
static void
open_gate (Sampler *self)
{
  struct pollfd gate = { self->gate[0], POLLIN };
  g_autoptr (GError) error = NULL;

  while (poll (&gate, 1, POLL_INTERVAL / FNL_MILLISECOND) <= 0)
    if (g_atomic_int_get (&self->is_stopping))
      return;

  if (read (gate.fd, &self->pid, sizeof self->pid) == sizeof self->pid
      && !fnl_perf_capture_await_exec (self->perf, self->pid, &error))
    use_proc_alone (self, error);
  shutdown (gate.fd, SHUT_RDWR);
}

static void
attach (Sampler *self)
{
  g_autoptr (GError) error = NULL;

  if (self->method != FNL_SAMPLING_TIMER
      && (self->perf = fnl_perf_capture_new (self->tracker, get_period (self), &error)) != NULL
      && fnl_perf_capture_attach (self->perf, self->pid, &error))
    describe (self, NULL, NULL);
  else
    use_proc_alone (self, error);
}

static void
poll_capture (Sampler *self, FnlTime now)
{
  GPid launched = g_atomic_int_exchange (&self->launched_pid, 0);

  if (launched != 0 && self->timers != NULL)
    fnl_timer_capture_add_process (self->timers, launched);

  if (self->perf != NULL)
    fnl_perf_capture_poll (self->perf, now);
  else if (self->timers != NULL)
    fnl_timer_capture_poll (self->timers, now);
  else
    fnl_poll_capture_poll (self->states, now);
}

/* Frees the capture and its large ring buffers. This is done when sampling ends, since the sampler
 * itself may live much longer. */
static void
clear_capture (Sampler *self)
{
  g_clear_pointer (&self->perf, fnl_perf_capture_free);
  g_clear_pointer (&self->timers, fnl_timer_capture_free);
  g_clear_pointer (&self->states, fnl_poll_capture_free);
  g_clear_pointer (&self->tracker, fnl_tracker_free);
}

static gpointer
run_capture (gpointer data)
{
  Sampler *self = data;
  FnlTime interval = MIN (POLL_INTERVAL, MAX_SAMPLES_PER_POLL * get_period (self));
  FnlTime next_batch = 0, now;
  gboolean is_last;

  if (self->perf != NULL)
    open_gate (self);
  else if (self->timers == NULL)
    attach (self);

  do
    {
      g_usleep (interval / FNL_MICROSECOND);
      is_last = g_atomic_int_get (&self->is_stopping);
      poll_capture (self, now = fnl_sampling_now ());
      if (now >= next_batch || is_last)
        {
          fnl_namer_push (self->namer, fnl_tracker_take_batch (self->tracker, now, is_last));
          next_batch = now + BATCH_INTERVAL;
        }
    }
  while (!is_last);

  clear_capture (self);
  return NULL;
}

static void
start (Sampler *self)
{
  self->has_started = TRUE;
  self->thread = g_thread_new ("fnl-sampler", run_capture, self);
}

static gboolean
prepare_perf (Sampler *self, GSubprocessLauncher *launcher, GError **error)
{
  if ((self->perf = fnl_perf_capture_new (self->tracker, get_period (self), error)) == NULL)
    return FALSE;

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, self->gate) != 0)
    {
      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (errno), g_strerror (errno));
      g_clear_pointer (&self->perf, fnl_perf_capture_free);
      return FALSE;
    }

  g_subprocess_launcher_set_child_setup (launcher, wait_at_gate, self, NULL);
  describe (self, NULL, NULL);
  start (self);
  return TRUE;
}

static gboolean
prepare (FnlInstrument *instrument, GSubprocessLauncher *launcher, GError **error)
{
  Sampler *self = (Sampler *) instrument;
  g_autoptr (GError) refusal = NULL;
  g_autoptr (GError) cause = NULL;

  if (self->method != FNL_SAMPLING_TIMER && prepare_perf (self, launcher, &refusal))
    return TRUE;

  if (self->method == FNL_SAMPLING_PERF)
    {
      g_propagate_error (error, g_steal_pointer (&refusal));
      return FALSE;
    }

  if ((self->timers = fnl_timer_capture_new (self->tracker, get_period (self), launcher, &cause))
      != NULL)
    describe (
        self,
        refusal != NULL ? _ (
            "Sampling with timers, which gives fewer samples and only approximate thread states")
                        : NULL,
        refusal);
  else if (self->method == FNL_SAMPLING_TIMER)
    g_propagate_error (error, g_steal_pointer (&cause));
  else
    fnl_problem_log_add (self->problems, "sampler-not-loaded", FNL_PROBLEM_LOSS, 1,
                         N_ ("The timer sampler cannot be used: %s"), cause->message);

  if (self->timers != NULL)
    start (self);
  return self->timers != NULL || self->method == FNL_SAMPLING_AUTO;
}

static void
process_started (FnlInstrument *instrument, GPid pid)
{
  Sampler *self = (Sampler *) instrument;

  if (self->has_started)
    g_atomic_int_set (&self->launched_pid, pid);
  else
    {
      self->pid = pid;
      start (self);
    }
}

static void
take_module_problems (Sampler *self)
{
  g_autoptr (GArray) problems = fnl_module_set_take_problems (self->modules);

  for (guint i = 0; problems != NULL && i < problems->len; i++)
    {
      const FnlModuleProblem *problem = &g_array_index (problems, FnlModuleProblem, i);

      fnl_problem_log_add (self->problems, problem->code, problem->severity, 1, "%s",
                           problem->phrase);
    }
}

static void
write_detail (FnlInstrumentOutput *output, const char *key, const char *value)
{
  if (value != NULL)
    fnl_wire_write_record (&output->blocks, FNL_WIRE_BLOCK_DEFINITIONS, 0,
                           FNL_WIRE_RECORD (FNL_WIRE_METADATA, FNL_WIRE_STRINGS (key, value)));
}

static void
write_description (Sampler *self, FnlInstrumentOutput *output)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  if (self->is_detail_new || output->is_fresh)
    {
      write_detail (output, "Sampling", self->detail);
      write_detail (output, FNL_DETAIL_SAMPLING_TICK, self->tick);
    }

  self->is_detail_new = FALSE;
  output->notice = g_steal_pointer (&self->notice);
}

static void
produce (FnlInstrument *instrument, FnlInstrumentOutput *output)
{
  Sampler *self = (Sampler *) instrument;

  if (!self->has_started)
    return;

  write_description (self, output);
  fnl_observation_writer_write (self->writer, self->namer, output);
  take_module_problems (self);
  fnl_problem_log_write (self->problems, &output->blocks, output->is_fresh);
}

static void
stop (FnlInstrument *instrument)
{
  Sampler *self = (Sampler *) instrument;

  g_atomic_int_set (&self->is_stopping, TRUE);
  g_clear_pointer (&self->thread, g_thread_join);
  fnl_namer_finish (self->namer);
}

static void
sampler_free (FnlInstrument *instrument)
{
  Sampler *self = (Sampler *) instrument;

  stop (instrument);
  clear_capture (self);
  for (guint i = 0; i < G_N_ELEMENTS (self->gate); i++)
    if (self->gate[i] >= 0)
      close (self->gate[i]);

  fnl_observation_writer_free (self->writer);
  fnl_namer_free (self->namer);
  fnl_problem_log_free (self->problems);
  fnl_module_set_unref (self->modules);
  g_mutex_clear (&self->mutex);
  g_free (self->detail);
  g_free (self->tick);
  g_free (self->notice);
  g_free (self);
}

static gboolean
check_perf (GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (FnlPerfRings) rings = fnl_perf_rings_new (FNL_SECOND, &cause);
  g_autofree char *refusal = rings == NULL ? dup_refusal (cause) : NULL;

  if (refusal != NULL)
    g_set_error_literal (error, cause->domain, cause->code, refusal);
  return refusal == NULL;
}

FnlInstrument *
fnl_sampler_new (FnlSamplingMethod method, guint rate, GError **error)
{
  Sampler *self;

  g_return_val_if_fail (method < FNL_SAMPLING_OFF, NULL);
  g_return_val_if_fail (rate >= FNL_MIN_SAMPLE_RATE && rate <= FNL_MAX_SAMPLE_RATE, NULL);

  if (method == FNL_SAMPLING_PERF && !check_perf (error))
    return NULL;

  self = g_new (Sampler, 1);
  *self = (Sampler){
    .instrument = { prepare, process_started, produce, stop, sampler_free, .stands_alone = TRUE },
    .method = method,
    .rate = rate,
    .modules = fnl_module_set_new (),
    .problems = fnl_problem_log_new (),
    .writer = fnl_observation_writer_new (),
    .gate = { -1, -1 },
  };
  self->namer = fnl_namer_new (self->modules);
  self->tracker = fnl_tracker_new (self->modules, self->problems);
  g_mutex_init (&self->mutex);
  return &self->instrument;
}
