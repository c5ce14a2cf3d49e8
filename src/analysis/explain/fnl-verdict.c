#include "config.h"

#include "fnl-verdict.h"

#include <glib/gi18n-lib.h>

#include "fnl-findings.h"
#include "fnl-placeholder.h"
#include "fnl-text.h"

char *
fnl_verdict_dup_brief (const FnlVerdict *self)
{
  static const char *const kinds[FNL_N_CAUSES] = {
    [FNL_CAUSE_PREEMPTED] = N_ ("Preempted"), [FNL_CAUSE_OFF_CPU] = N_ ("Off the CPU"),
    [FNL_CAUSE_WAIT] = N_ ("Wait"),           [FNL_CAUSE_LOCK] = N_ ("Lock"),
    [FNL_CAUSE_STALL] = N_ ("Stall"),         [FNL_CAUSE_PACING] = N_ ("Pacing"),
    [FNL_CAUSE_UNTRACED] = N_ ("Untraced"),
  };
  g_autofree char *name = NULL;

  if (self->chief.cause == FNL_CAUSE_NONE && self->function.name == NULL)
    return g_strdup (self->standing == FNL_STANDING_SLOW_STRETCH ? _ ("A slow stretch")
                                                                 : _ ("No one cause"));

  name = fnl_name_dup_label (self->chief.name ?: self->function.name ?: self->chief.track ?: "");

  return kinds[self->chief.cause] != NULL
             ? g_strdup_printf ("%s: %s", _ (kinds[self->chief.cause]), name)
             : g_steal_pointer (&name);
}

const char *
fnl_cause_get_key (FnlCause cause)
{
  static const char *const keys[FNL_N_CAUSES] = { NULL,   "work",  "preempted", "off-cpu", "wait",
                                                  "lock", "stall", "pacing",    "untraced" };

  return keys[cause];
}

const char *
fnl_reason_get_title (FnlReason reason)
{
  static const char *const titles[FNL_N_REASONS] = { NULL, N_ ("not in a usual frame"),
                                                     N_ ("more calls"), N_ ("slower calls") };

  return reason != FNL_REASON_NONE ? _ (titles[reason]) : "";
}

static char *
dup_label (const char *name)
{
  return name != NULL ? fnl_name_dup_label (name) : NULL;
}

static void
add_length (GString *text, const FnlVerdict *self)
{
  g_autofree char *number = g_strdup_printf ("%" G_GINT64_FORMAT, self->number);
  char length[FNL_TIME_TEXT_SIZE], median[FNL_TIME_TEXT_SIZE];

  fnl_time_format ((double) self->length, length);
  fnl_time_format ((double) self->median, median);

  if (self->standing == FNL_STANDING_NO_MEDIAN)
    {
      fnl_say (text,
               self->is_unfinished ? _ ("Frame %s never ended, and took at least %s.")
                                   : _ ("Frame %s took %s."),
               number, length);
      fnl_say (text, "%s", _ ("There are too few frames for a median to compare it with."));
    }
  else if (self->is_unfinished)
    fnl_say (text, _ ("Frame %s never ended, and took at least %s, where the median is %s."),
             number, length, median);
  else
    fnl_say (text, _ ("Frame %s took %s, where the median is %s."), number, length, median);

  if (self->standing == FNL_STANDING_USUAL)
    fnl_say (text, "%s", _ ("That is not unusually long."));
  else if (self->standing == FNL_STANDING_SLOW_STRETCH)
    fnl_say (text, "%s", _ ("The frames around it are about as slow."));
}

static void
add_work (GString *text,
          const FnlVerdict *self,
          const char *name,
          const char *track,
          const char *time)
{
  char ran[FNL_TIME_TEXT_SIZE];

  if (name == NULL)
    fnl_say (text, _ ("%s worked for %s outside any span, so the trace cannot tell on what."),
             track, time);
  else if (self->standing == FNL_STANDING_NO_MEDIAN)
    fnl_say (text, _ ("The largest part is “%s” on %s, with %s."), name, track, time);
  else if (self->chief.reason == FNL_REASON_NONE)
    fnl_say (text, _ ("The chief suspect is “%s” on %s, with %s more than usual."), name, track,
             time);
  else
    fnl_say (text, _ ("The chief suspect is “%s” on %s, with %s more than usual (%s)."), name,
             track, time, fnl_reason_get_title (self->chief.reason));

  if (self->chief.ran > 0)
    fnl_say (text, _ ("Only %s of it was measured as CPU time."),
             fnl_time_format ((double) self->chief.ran, ran));
}

static void
add_lock (GString *text,
          const FnlCulprit *lock,
          const char *name,
          const char *track,
          const char *time)
{
  g_autofree char *holder = dup_label (lock->holder);
  g_autofree char *held_in = dup_label (lock->held_in);

  if (held_in != NULL)
    fnl_say (text, _ ("%s waited %s for the lock “%s”, which %s held in “%s”."), track, time, name,
             holder, held_in);
  else
    fnl_say (text, _ ("%s waited %s for the lock “%s”, which %s held."), track, time, name, holder);
}

static void
add_chief (GString *text, const FnlVerdict *self)
{
  const FnlCulprit *chief = &self->chief;
  g_autofree char *name = dup_label (chief->name);
  g_autofree char *track = dup_label (chief->track);
  char time[FNL_TIME_TEXT_SIZE];

  fnl_time_format ((double) chief->excess, time);

  if (chief->cause == FNL_CAUSE_WORK)
    add_work (text, self, name, track, time);
  else if (chief->cause == FNL_CAUSE_LOCK)
    add_lock (text, chief, name, track, time);
  else if (chief->cause == FNL_CAUSE_PACING)
    fnl_say (text, _ ("%s spent %s of it keeping to a frame rate."), track, time);
  else if (chief->cause == FNL_CAUSE_PREEMPTED && name == NULL)
    fnl_say (text, _ ("%s was preempted for %s outside any span."), track, time);
  else if (chief->cause == FNL_CAUSE_PREEMPTED)
    fnl_say (text, _ ("%s was preempted for %s in “%s”."), track, time, name);
  else if (chief->cause == FNL_CAUSE_OFF_CPU && name == NULL)
    fnl_say (text, _ ("%s was off the CPU for %s outside any span, so the trace cannot tell why."),
             track, time);
  else if (chief->cause == FNL_CAUSE_OFF_CPU)
    fnl_say (text, _ ("%s was off the CPU for %s in “%s”."), track, time, name);
  else if (name == NULL)
    fnl_say (text, _ ("%s spent %s outside any span, so the trace cannot tell on what."), track,
             time);
  else if (chief->is_queued)
    fnl_say (text, _ ("%s was free to go on at the step “%s”, but did not for %s."), track, name,
             time);
  else if (chief->cause == FNL_CAUSE_WAIT)
    fnl_say (text, _ ("%s waited %s in “%s”, and no other work in the trace accounts for that."),
             track, time, name);
  else
    fnl_say (text, _ ("%s held the frame up for %s: %s."), track, time, name);

  if (chief->cause == FNL_CAUSE_OFF_CPU && chief->ran > 0)
    fnl_say (text, _ ("It also ran there for %s, so this may be more work on a busy machine."),
             fnl_time_format ((double) chief->ran, time));
}

static void
add_blocked_function (GString *text,
                      const FnlFunctionSuspect *function,
                      const char *track,
                      const char *time)
{
  g_autofree char *name = dup_label (function->inner ?: function->name);
  g_autofree char *caller = dup_label (function->inner != NULL ? function->name : function->caller);
  g_autofree char *holder = dup_label (function->holder);
  g_autofree char *held_in = dup_label (function->held_in);

  if (caller != NULL)
    fnl_say (text, _ ("%s was blocked for %s in “%s”, called from “%s”."), track, time, name,
             caller);
  else
    fnl_say (text, _ ("%s was blocked for %s in “%s”."), track, time, name);

  if (held_in != NULL)
    fnl_say (text, _ ("%s held the lock, and was in “%s”."), holder, held_in);
  else if (holder != NULL)
    fnl_say (text, _ ("%s held the lock."), holder);
}

static void
add_running_function (GString *text,
                      const FnlFunctionSuspect *function,
                      const char *track,
                      const char *time)
{
  g_autofree char *name = dup_label (function->name);
  g_autofree char *caller = dup_label (function->caller);
  g_autofree char *inner = dup_label (function->inner);
  char other[FNL_TIME_TEXT_SIZE], count[FNL_NUMBER_TEXT_SIZE];

  if (caller != NULL)
    fnl_say (text, _ ("%s ran for %s in “%s”, called from “%s”."), track, time, name, caller);
  else
    fnl_say (text, _ ("%s ran for %s in “%s”."), track, time, name);

  if (function->is_new)
    fnl_say (text, _ ("“%s” is not in a usual frame."), name);
  else if (function->excess < function->time)
    fnl_say (text, _ ("That is %s more than usual."),
             fnl_time_format ((double) function->excess, other));

  if (inner != NULL)
    fnl_say (text, _ ("Most of that is in “%s”."), inner);

  fnl_say (text,
           g_dngettext (GETTEXT_PACKAGE, "This rests on %s sample.", "This rests on %s samples.",
                        function->n_samples),
           fnl_text_format_count (function->n_samples, count));
}

static void
add_function (GString *text, const FnlFunctionSuspect *function)
{
  g_autofree char *track = dup_label (function->track);
  char time[FNL_TIME_TEXT_SIZE];

  fnl_time_format ((double) function->time, time);
  (function->is_blocked ? add_blocked_function : add_running_function) (text, function, track,
                                                                        time);
}

/* Whether the sentence on the sampled function says all that the one on the chief culprit would. */
static gboolean
is_told_by_function (const FnlVerdict *self)
{
  const FnlCulprit *chief = &self->chief;

  return self->function.name != NULL && chief->name == NULL && chief->cause != FNL_CAUSE_PREEMPTED
         && chief->cause != FNL_CAUSE_PACING && chief->track == self->function.track;
}

static void
add_limiter (GString *text, const FnlVerdict *self)
{
  const FnlFrameLimit *limit = &self->limit;
  g_autofree char *thread = dup_label (limit->thread);
  char time[FNL_TIME_TEXT_SIZE];

  if (self->is_limited_elsewhere && limit->limiter != FNL_LIMITER_UNKNOWN)
    fnl_say (text, "%s", _ ("The frame’s usual load still took the most time."));

  /* It may be unknown whether the thread ran: without context switches, there is no CPU time for a
   * hang, or for the frame in which a thread starts or exits. */
  if (limit->limiter == FNL_LIMITER_CPU && limit->lacks_cpu_time)
    fnl_say (text, _ ("It was limited by %s. The trace cannot tell whether that ran or slept."),
             thread);
  else if (limit->limiter == FNL_LIMITER_CPU && fnl_frame_limit_is_whole_cpu (limit))
    fnl_say (text, _ ("It was limited by the CPU, which was busy for %s."),
             fnl_time_format ((double) limit->cpu, time));
  else if (limit->limiter == FNL_LIMITER_CPU)
    fnl_say (text, _ ("It was limited by %s, which was busy for %s."), thread,
             fnl_time_format ((double) limit->cpu, time));
  else if (limit->limiter == FNL_LIMITER_GPU)
    fnl_say (text, _ ("It was limited by the GPU, which was busy for %s."),
             fnl_time_format ((double) limit->gpu, time));
  else if (limit->limiter == FNL_LIMITER_PACING)
    fnl_say (text, "%s", _ ("It was held to a frame rate, by the display or by a cap."));
  else if (limit->limiter == FNL_LIMITER_BLOCKED && fnl_frame_limit_is_whole_cpu (limit))
    fnl_say (text, "%s", _ ("For most of the frame, the game was blocked in its present."));
  else if (limit->limiter == FNL_LIMITER_BLOCKED && self->function.is_blocked
           && self->function.track == limit->thread)
    fnl_say (text, _ ("It was limited by %s, which was blocked."), thread);
  else if (limit->limiter == FNL_LIMITER_BLOCKED
           && (limit->is_of_log || self->chief.cause == FNL_CAUSE_WAIT))
    fnl_say (text, _ ("It was limited by %s, which was waiting."), thread);
  else if (limit->limiter == FNL_LIMITER_BLOCKED)
    fnl_say (text, _ ("It was limited by %s, which was asleep, blocked or waiting for a core."),
             thread);
  else if (limit->is_of_log)
    fnl_say (text, "%s", _ ("The log has no CPU or GPU time that accounts for it."));
  else
    fnl_say (text, "%s", _ ("No thread and no GPU work in the trace fills it."));
}

char *
fnl_verdict_dup_text (const FnlVerdict *self)
{
  GString *text = g_string_new (NULL);
  char time[FNL_TIME_TEXT_SIZE];

  add_length (text, self);

  if (self->chief.cause != FNL_CAUSE_NONE && !is_told_by_function (self))
    add_chief (text, self);
  else if (self->function.name == NULL && self->standing == FNL_STANDING_SLOW
           && !(self->limit.is_of_log && self->limit.limiter == FNL_LIMITER_UNKNOWN))
    fnl_say (text, "%s", _ ("No one thing in the trace accounts for much of the excess."));

  if (self->function.name != NULL)
    add_function (text, &self->function);
  else if (self->is_sampled && self->chief.name == NULL && self->chief.cause == FNL_CAUSE_WORK)
    fnl_say (text, "%s", _ ("Its samples are too few to name a function."));

  if (self->next.cause != FNL_CAUSE_NONE)
    {
      g_autofree char *name = dup_label (self->next.name);

      fnl_say (text, _ ("Another suspect is “%s”, with %s."), name,
               fnl_time_format ((double) self->next.excess, time));
    }

  add_limiter (text, self);

  if (self->n_compiles > 0)
    fnl_say (text,
             g_dngettext (GETTEXT_PACKAGE, "It has %u pipeline compile, of %s.",
                          "It has %u pipeline compiles, of %s in all.", self->n_compiles),
             self->n_compiles, fnl_time_format ((double) self->compile_time, time));

  if (self->has_lost_data)
    fnl_say (text, "%s", _ ("Some of its data was lost, so this may be wrong."));

  return g_string_free (text, FALSE);
}
