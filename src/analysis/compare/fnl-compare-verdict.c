/* Sums a comparison up, as an outcome and in a few sentences. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-basics.h"
#include "fnl-compare-private.h"
#include "fnl-text.h"

/* The verdict says that it covers only the part that the runs share, if that part is less than this
 * fraction of a run. */
#define NEARLY_ALL 0.98

/* A count of the timers that grew and have a given verdict, and the highest ranked of them. */
typedef struct
{
  guint count;
  const FnlChange *first;
} Group;

static Group
find_group (const GArray *timers, FnlChangeVerdict verdict)
{
  Group group = { 0 };

  for (guint i = timers->len; i-- > 0;)
    {
      const FnlChange *it = &g_array_index (timers, FnlChange, i);

      if (it->verdict == verdict && it->subject->is_cost == (verdict != FNL_VERDICT_HIGHER)
          && (it->change > 0 || it->is_in_tail))
        group = (Group){ group.count + 1, it };
    }

  return group;
}

static void
describe_tail (GString *verdict, const FnlJudgement *judgement)
{
  const FnlTailChange *tail = &judgement->tail;
  char excess[FNL_TIME_TEXT_SIZE];

  fnl_time_format (tail->excess, excess);

  if (tail->kind == FNL_TAIL_SLOWEST_PART)
    fnl_say (verdict, _ ("Frames in the slowest part take %s more than in any part before."),
             excess);
  else if (tail->kind == FNL_TAIL_HITCHES)
    fnl_say (verdict, _ ("Hitches that add %s or more to a frame went from %u to %u."), excess,
             tail->n_before, tail->n_after);
  else
    fnl_say (verdict, _ ("Spikes that add %s or more to a frame went from %u to %u."), excess,
             tail->n_before, tail->n_after);

  FNL_ARRAY_FOREACH (const FnlChange, it, judgement->timers)
    if (it->is_in_tail)
      {
        fnl_say (verdict, _ ("Their time is in “%s”."), it->subject->name);
        break;
      }
}

/* Names a stat that rose. In a frame log without busy times, only stats can point to a cause. */
static void
describe_risen_stat (GString *verdict, const GArray *stats)
{
  char before[FNL_NUMBER_TEXT_SIZE], after[FNL_NUMBER_TEXT_SIZE];

  FNL_ARRAY_FOREACH (const FnlChange, it, stats)
    if (it->verdict == FNL_VERDICT_HIGHER)
      {
        fnl_say (verdict, _ ("Of the frame stats, “%s” rose the most, from %s to %s."),
                 it->subject->name, fnl_text_format_number (it->means[FNL_BEFORE], before),
                 fnl_text_format_number (it->means[FNL_AFTER], after));
        return;
      }
}

static void
describe_slower_timers (GString *verdict, Group slower)
{
  const FnlChange *first = slower.first;
  char time[FNL_TIME_TEXT_SIZE];

  fnl_time_format (first->change, time);

  if (slower.count == 1 && first->means[FNL_BEFORE] == 0)
    fnl_say (verdict, _ ("The timer “%s” is new, and takes %s a frame."), first->subject->name,
             time);
  else
    fnl_say (verdict,
             g_dngettext (GETTEXT_PACKAGE, "%u timer got slower: “%s”, by %s a frame.",
                          "%u timers got slower, “%s” the most, by %s a frame.", slower.count),
             slower.count, first->subject->name, time);
}

/* Names the wait or the uncertain timer that grew most, for when no timer is known to be slower. */
static void
describe_other_growth (GString *verdict, const FnlJudgement *judgement)
{
  const FnlChange *timer = find_group (judgement->timers, FNL_VERDICT_UNKNOWN).first;
  const FnlChange *wait = find_group (judgement->timers, FNL_VERDICT_HIGHER).first;
  char time[FNL_TIME_TEXT_SIZE];

  if (judgement->frame.verdict == FNL_VERDICT_SLOWER && wait != NULL
      && (timer == NULL || wait->change > timer->change))
    fnl_say (verdict, _ ("No work surely got slower, but “%s” takes %s more a frame."),
             wait->subject->name, fnl_time_format (wait->change, time));
  else if (timer != NULL)
    fnl_say (verdict, _ ("No timer surely got slower; “%s” grew the most, by %s a frame."),
             timer->subject->name, fnl_time_format (timer->change, time));
  else
    fnl_say (verdict, _ ("No timer got slower by more than noise."));
}

/* Adds the main reason why a regression cannot be ruled out. Returns FALSE if there is none. */
static gboolean
describe_doubt (GString *verdict, const FnlJudgement *judgement)
{
  const FnlChange *timer = find_group (judgement->timers, FNL_VERDICT_UNKNOWN).first;
  char time[FNL_TIME_TEXT_SIZE];

  if (judgement->has_too_few_frames)
    fnl_say (verdict,
             _ ("Undecided: telling a change from noise takes at least %d frames in each run."),
             FNL_MIN_COMPARED_FRAMES);
  else if (judgement->tail.verdict == FNL_TAIL_UNDECIDED)
    fnl_say (verdict, _ ("Undecided: that may be chance. Record more runs, or longer ones."));
  else if (timer != NULL)
    fnl_say (
        verdict,
        _ ("Undecided: “%s” grew by %s a frame, but the noise is as large. Record more runs, or longer ones."),
        timer->subject->name, fnl_time_format (timer->change, time));
  else if (judgement->frame_may_be_slower)
    fnl_say (
        verdict,
        _ ("Undecided: the noise could hide a large slowdown. Record more runs, or longer ones."));
  else if (judgement->unpaired_length > 0)
    fnl_say (
        verdict,
        _ ("Undecided: frames that have no counterpart before take %s, far longer than any part before."),
        fnl_time_format (judgement->unpaired_length, time));
  else
    return FALSE;

  return TRUE;
}

/* Names the sampled function behind new slow frames, or else the one with the largest significant
 * growth. Blocked time counts only if the frames got slower, since waits also grow with less
 * work. */
static void
describe_function (GString *verdict, const GArray *functions, const FnlJudgement *judgement)
{
  const FnlChange *running = find_group (functions, FNL_VERDICT_SLOWER).first;
  const FnlChange *blocked = find_group (functions, FNL_VERDICT_HIGHER).first;
  char time[FNL_TIME_TEXT_SIZE];

  FNL_ARRAY_FOREACH (const FnlChange, it, functions)
    if (it->is_in_tail)
      {
        fnl_say (verdict, _ ("The samples of the slow frames are in “%s”."), it->subject->name);
        return;
      }

  if (blocked != NULL && judgement->frame.verdict == FNL_VERDICT_SLOWER
      && (running == NULL || blocked->change > 2 * running->change))
    fnl_say (verdict, _ ("The samples show “%s” blocked for %s more a frame."),
             blocked->subject->name, fnl_time_format (blocked->change, time));
  else if (running != NULL)
    fnl_say (verdict, _ ("The samples show “%s” running for %s more a frame."),
             running->subject->name, fnl_time_format (running->change, time));
}

void
fnl_comparison_conclude (FnlComparison *self,
                         const FnlSubjects *subjects,
                         const FnlJudgement *judgement,
                         const GArray *functions)
{
  const FnlChange *frame = &judgement->frame;
  Group slower = find_group (judgement->timers, FNL_VERDICT_SLOWER);
  GString *verdict = g_string_new (NULL);
  char before[FNL_TIME_TEXT_SIZE], after[FNL_TIME_TEXT_SIZE];
  gboolean is_all_paired = TRUE;

  for (guint run = 0; run < subjects->n_runs; run++)
    {
      FnlRunPart paired = fnl_subjects_get_paired_stretch (subjects, run);

      is_all_paired &= paired.to - paired.from >= NEARLY_ALL;
    }

  self->n_regressions =
      slower.count
      + (frame->verdict == FNL_VERDICT_SLOWER || judgement->tail.verdict == FNL_TAIL_WORSE);
  self->outcome = self->n_regressions > 0 ? FNL_OUTCOME_FAIL : FNL_OUTCOME_PASS;

  fnl_say (verdict,
           is_all_paired
               ? _ ("The mean frame went from %s to %s: %s.")
               : _ ("In the part that the runs share, the mean frame went from %s to %s: %s."),
           fnl_time_format (frame->means[FNL_BEFORE], before),
           fnl_time_format (frame->means[FNL_AFTER], after),
           fnl_change_verdict_get_title (frame->verdict));

  if (slower.count > 0 && !slower.first->is_only_in_tail)
    describe_slower_timers (verdict, slower);

  if (frame->verdict == FNL_VERDICT_SLOWER && judgement->timers->len == 0)
    describe_risen_stat (verdict, judgement->stats);

  if (judgement->tail.verdict != FNL_TAIL_SAME)
    describe_tail (verdict, judgement);

  if (self->outcome == FNL_OUTCOME_PASS && describe_doubt (verdict, judgement))
    self->outcome = FNL_OUTCOME_UNDECIDED;
  else if (slower.count == 0 && judgement->timers->len > 0
           && judgement->tail.verdict == FNL_TAIL_SAME)
    describe_other_growth (verdict, judgement);

  describe_function (verdict, functions, judgement);

  self->verdict = g_string_free (verdict, FALSE);
}
