#include "config.h"

#include "fnl-explain-private.h"

#include "fnl-basics.h"
#include "fnl-frame-path-private.h"
#include "frames/fnl-frame-summary.h"
#include "math/fnl-summary.h"
#include "threads/fnl-sampled-calls.h"

/* A frame is compared with this many frames on each side of it. */
#define NEIGHBOURS 250

#define MIN_FRAMES_FOR_MEDIAN 5

/* The verdict names a suspect only if it has at least this share of the frame's excess. */
#define LEAST_BLAME 0.1

double
fnl_inquiry_get_usual (const FnlInquiry *inquiry, FnlTime *values)
{
  return inquiry->has_median
             ? fnl_summary_of_values (values, inquiry->accountant->n_frames, 0).median
             : 0;
}

static gboolean
has_median (const FnlSession *session, FnlRange range)
{
  guint64 first, end;

  fnl_session_get_whole_frames (session, FNL_FRAME_GAME, range, &first, &end);

  return end >= first + MIN_FRAMES_FOR_MEDIAN;
}

static int
compare_suspects (gconstpointer a, gconstpointer b)
{
  const FnlSuspect *first = a, *second = b;

  return FNL_COMPARE (second->blame, first->blame)
             ?: FNL_COMPARE (fnl_suspect_get_excess (second), fnl_suspect_get_excess (first));
}

static void
move_suspect (GArray *suspects, guint from, guint to)
{
  FnlSuspect suspect = g_array_index (suspects, FnlSuspect, from);

  g_array_remove_index (suspects, from);
  g_array_insert_val (suspects, to, suspect);
}

/* Drops suspects whose excess is mere noise, and sorts the rest by their excess on the critical
 * path. If the limiter's suspects together outweigh the first one, as when all GPU passes got a
 * little slower, the largest of them is moved to the front. */
static void
rank_suspects (GArray *suspects, const FnlVerdict *verdict)
{
  guint n_kept = 0, first_of_limiter = 0;
  double of_limiter = 0;

  FNL_ARRAY_FOREACH (const FnlSuspect, it, suspects)
    if (fnl_suspect_get_excess (it) > FNL_NOISE_FLOOR * (double) verdict->length)
      g_array_index (suspects, FnlSuspect, n_kept++) = *it;

  g_array_set_size (suspects, n_kept);
  g_array_sort (suspects, compare_suspects);

  for (guint i = suspects->len; i-- > 0;)
    if (fnl_suspect_is_of_limiter (&g_array_index (suspects, FnlSuspect, i), &verdict->limit))
      {
        of_limiter += g_array_index (suspects, FnlSuspect, i).blame;
        first_of_limiter = i;
      }

  if (first_of_limiter > 0 && of_limiter > g_array_index (suspects, FnlSuspect, 0).blame)
    move_suspect (suspects, first_of_limiter, 0);
}

static double
get_lock_blame (const FnlSuspect *suspect)
{
  return MIN ((double) suspect->lock_time, fnl_suspect_get_excess (suspect));
}

/* A wait for a lock would rank last, because the critical path runs through the lock's holder
 * instead. So if the longest such wait is at least half the first suspect's blame, move it up to
 * second place and return it. Otherwise return NULL. */
static const FnlSuspect *
promote_lock (GArray *suspects)
{
  FnlSuspect *all = (FnlSuspect *) suspects->data;
  guint longest = 0;

  for (guint i = 0; i < suspects->len; i++)
    if (get_lock_blame (&all[i]) > get_lock_blame (&all[longest]))
      longest = i;

  if (suspects->len == 0 || all[longest].longest_lock == NULL
      || 2 * get_lock_blame (&all[longest]) < all[0].blame)
    return NULL;

  move_suspect (suspects, longest, MIN (longest, 1));

  return &g_array_index (suspects, FnlSuspect, MIN (longest, 1));
}

static FnlCulprit
culprit_of (const FnlSuspect *suspect)
{
  return (FnlCulprit){
    suspect->cause,
    suspect->name,
    suspect->track,
    fnl_suspect_find_reason (suspect),
    (FnlTime) MIN (fnl_suspect_get_excess (suspect), (double) FNL_TIME_LIMIT),
    suspect->ran,
    suspect->is_queued,
  };
}

static FnlCulprit
culprit_of_lock (const FnlSession *session, const FnlSuspect *lock, const FnlSuspect *first)
{
  FnlMoment release = lock->longest_lock->release;
  FnlCulprit culprit = culprit_of (lock);
  FnlSpan span;

  culprit.holder = session->tracks[release.track]->info.name;

  if (first->evidence.track == release.track && (first->count > 0 || first->name == NULL))
    culprit.held_in = first->name;
  else if (fnl_session_get_span (
               session, fnl_track_find_innermost (session->tracks[release.track], release.time),
               &span))
    culprit.held_in = fnl_session_get_timer (session, span.timer)->name;

  return culprit;
}

static void
name_culprits (FnlVerdict *verdict,
               const FnlSession *session,
               const GArray *suspects,
               const FnlSuspect *lock,
               double excess)
{
  const FnlSuspect *all = (const FnlSuspect *) suspects->data;

  if (lock != NULL && get_lock_blame (lock) >= LEAST_BLAME * excess)
    verdict->chief = culprit_of_lock (session, lock, all);
  else if (suspects->len > 0 && all[0].blame >= LEAST_BLAME * excess)
    {
      /* Report only the part of the excess that is on the critical path, since the rest may come
       * from instances that the frame never waited for. */
      verdict->chief = culprit_of (all);
      verdict->chief.excess = (FnlTime) all[0].blame;

      if (all[0].cause == FNL_CAUSE_OFF_CPU || all[0].cause == FNL_CAUSE_PREEMPTED)
        verdict->chief.excess = MIN (verdict->chief.excess, all[0].off_cpu);
    }
  else
    return;

  verdict->is_limited_elsewhere = !fnl_suspect_is_of_limiter (all, &verdict->limit)
                                  && verdict->median > 0 && all[0].blame < (double) verdict->median;

  for (guint i = 1; i < MIN (suspects->len, 3) && verdict->next.cause == FNL_CAUSE_NONE; i++)
    if (all[i].name != NULL && all[i].blame >= 2 * LEAST_BLAME * excess && &all[i] != lock)
      {
        verdict->next = culprit_of (&all[i]);
        verdict->next.excess = (FnlTime) all[i].blame;
      }
}

/* The time for which @function held the frame up. Samples miss time spent waiting for a core, which
 * dominates on a busy machine or in a loop that yields. So a running function is taken to have
 * waited in the same proportion as its thread. */
static double
get_function_blame (const FnlFunctionSuspect *function, const FnlFramePath *path)
{
  FnlTime ran = fnl_frame_path_sum_use (path, function->evidence.track, FNL_USE_WORK);
  FnlTime preempted = fnl_frame_path_sum_use (path, function->evidence.track, FNL_USE_PREEMPTED);

  return (double) function->excess
         * (function->is_blocked || ran == 0 ? 1 : 1 + (double) preempted / (double) ran);
}

/* Names the first of @functions in @verdict, if it accounts for enough of the frame's @excess. */
static void
name_function (FnlVerdict *verdict,
               const GArray *functions,
               const FnlFramePath *path,
               double excess)
{
  const FnlFunctionSuspect *first = (const FnlFunctionSuspect *) functions->data;

  if (functions->len == 0 || !first->is_cause
      || get_function_blame (first, path) < LEAST_BLAME * excess)
    return;

  verdict->function = *first;

  /* A wait for a mutex that only stack samples show has no span, so the chief suspect so far is the
   * work of the mutex's holder. Make the lock the chief cause, and that work the next. */
  if (first->holder != NULL && verdict->chief.cause != FNL_CAUSE_LOCK)
    {
      verdict->next = verdict->chief.name != NULL ? verdict->chief : verdict->next;
      verdict->chief = (FnlCulprit){ FNL_CAUSE_LOCK, .track = first->track, .excess = first->excess,
                                     .holder = first->holder, .held_in = first->held_in };
    }
}

static FnlStanding
find_standing (const FnlVerdict *verdict, const FnlInquiry *inquiry, FnlTime usual)
{
  if (!inquiry->has_median)
    return FNL_STANDING_NO_MEDIAN;

  if ((double) verdict->length <= FNL_SLOW_RATIO * (double) verdict->median)
    return FNL_STANDING_USUAL;

  return (double) verdict->length <= FNL_SLOW_RATIO * (double) usual ? FNL_STANDING_SLOW_STRETCH
                                                                     : FNL_STANDING_SLOW;
}

static void
judge (FnlExplanation *self,
       const FnlInquiry *inquiry,
       GArray *suspects,
       const GArray *functions,
       FnlRange range)
{
  const FnlSession *session = inquiry->accountant->session;
  const FnlFrame *frame = fnl_paged_array_get (&session->frames[FNL_FRAME_GAME], self->frame);
  FnlTime usual =
      inquiry->has_median ? fnl_frames_get_median (session, inquiry->accountant->range) : 0;
  FnlVerdict *verdict = &self->verdict;
  const FnlSuspect *lock;

  *verdict = (FnlVerdict){
    .number = frame->number,
    .length = fnl_range_length (self->path->range),
    .is_unfinished = frame->is_unfinished,
    .limit = inquiry->account->limit,
    .has_lost_data = fnl_query_has_lost_data (session, FNL_ID_NONE, self->path->range),
  };

  if (inquiry->has_median)
    verdict->median =
        fnl_frames_get_median (session, has_median (session, range) ? range : FNL_RANGE_ALL);

  verdict->standing = find_standing (verdict, inquiry, usual);
  rank_suspects (suspects, verdict);
  lock = promote_lock (suspects);

  if (verdict->standing != FNL_STANDING_SLOW && verdict->standing != FNL_STANDING_NO_MEDIAN)
    return;

  name_culprits (verdict, session, suspects, lock, (double) (verdict->length - usual));
  name_function (verdict, functions, self->path, (double) (verdict->length - usual));
  verdict->is_sampled =
      suspects->len > 0
      && !fnl_thread_samples_is_empty (fnl_samples_get_thread (
          &session->samples, g_array_index (suspects, FnlSuspect, 0).evidence.track));
}

/* Renames each step that is outside any span after the sampled function that fills it. Call this
 * only after the suspects are found, because they are matched across frames by the steps' names. */
static void
name_sampled_steps (FnlFramePath *path, const FnlSession *session)
{
  FNL_ARRAY_FOREACH (FnlPathStep, step, path->steps)
    {
      FnlSampledCall call;
      FnlStackId stack;

      if (g_str_equal (step->name, FNL_NO_SPAN_NAME)
          && fnl_thread_find_chief_call (session, step->track, step->range, &call)
          && (stack = fnl_sampled_call_get_stack (&call, session, step->track)) != FNL_ID_NONE)
        step->name = g_string_chunk_insert_const (
            path->names, fnl_samples_get_leaf (&session->samples, stack)->name);
    }
}

FnlExplanation *
fnl_explanation_new (FnlSession *session,
                     guint64 frame,
                     FnlRange range,
                     const char *wait_pattern,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (GArray) suspects = g_array_new (FALSE, FALSE, sizeof (FnlSuspect));
  g_autoptr (FnlAccountant) accountant = NULL;
  g_autoptr (FnlExplanation) self = NULL;
  g_autoptr (GArray) functions = NULL;
  FnlFrameAccount account;
  FnlInquiry inquiry;
  guint64 first, end;

  g_return_val_if_fail (session != NULL, NULL);
  g_return_val_if_fail (fnl_paged_array_has (&session->frames[FNL_FRAME_GAME], frame), NULL);

  first = frame - MIN (NEIGHBOURS, frame - session->frames[FNL_FRAME_GAME].first);
  end = MIN (frame + NEIGHBOURS + 1, session->frames[FNL_FRAME_GAME].end);
  accountant = fnl_accountant_new (session, first, end - first, wait_pattern);
  account = fnl_accountant_take_account (accountant, frame);
  inquiry = (FnlInquiry){ accountant, frame, &account, has_median (session, FNL_RANGE_ALL),
                          g_string_chunk_new (256) };
  self = g_new (FnlExplanation, 1);
  *self = (FnlExplanation){ frame, .path = account.path, .names = inquiry.names };

  if (accountant->log != NULL)
    fnl_suspects_add_from_log (suspects, &inquiry);
  else if (!fnl_suspects_add_from_trace (suspects, &inquiry, cancellable, error))
    return NULL;

  functions = fnl_function_suspects_list (
      &inquiry,
      (FnlTime) MIN (FNL_SLOW_RATIO * (double) fnl_frames_get_median (session, accountant->range),
                     (double) FNL_TIME_LIMIT),
      cancellable);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  judge (self, &inquiry, suspects, functions, range);
  self->functions = fnl_function_suspect_table_new (session, functions);
  self->suspects = fnl_suspect_table_new (session, suspects);
  self->nearby = fnl_nearby_table_new (session, frame, &self->verdict);
  name_sampled_steps (self->path, session);
  self->steps = fnl_frame_path_table_new (session, self->path);

  return g_steal_pointer (&self);
}

void
fnl_explanation_free (FnlExplanation *self)
{
  g_clear_pointer (&self->suspects, fnl_table_unref);
  g_clear_pointer (&self->functions, fnl_table_unref);
  g_clear_pointer (&self->nearby, fnl_table_unref);
  g_clear_pointer (&self->steps, fnl_table_unref);
  fnl_frame_path_free (self->path);
  g_string_chunk_free (self->names);
  g_free (self);
}
