/* Finds the sampled functions that took longer in a frame than in a usual frame. docs/answers.md
 * has the rules. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-explain-private.h"
#include "fnl-path-samples-private.h"

#define MAX_USUAL_FRAMES 200

/* To be a suspect, a running function needs LEAST_EXTRA_SAMPLES more samples than usual, and also
 * LEAST_DEVIATIONS standard deviations more, taking the count as Poisson-distributed. */
#define LEAST_EXTRA_SAMPLES 4
#define LEAST_DEVIATIONS 3

/* The search for the cause descends into a callee that has at least this share of the excess. */
#define DOMINANT_SHARE (2.0 / 3)

/* A function counts as absent from usual frames if it is sampled in fewer than one in RARE_FRAMES
 * of them, and there are at least LEAST_USUAL_FRAMES usual frames to judge by. */
#define RARE_FRAMES 50
#define LEAST_USUAL_FRAMES 10

/* If sampling may have missed this much of each usual frame, no running function is reported as
 * absent from usual frames: it may have run between the samples. */
#define LONGEST_UNSEEN FNL_MILLISECOND

/* Compares one thread's running or blocked samples in the slow frame with those in usual frames. */
typedef struct
{
  const FnlSession *session;
  const FnlPathActivity *activity;
  double n_usual_frames; /* the number of usual frames sampled, or 1 if there are none */
  double least_excess;
  FnlTime margin; /* how far sampling may put the usual frames' times off; see fnl-tick-margin.h */

  FnlContextTree tree;
  double *excesses; /* the excess of each node of `tree`, in ns */
  GArray *code;     /* FnlCodeTotal: each function's samples in the slow frame */
  GArray *usual_code;
  FnlIdMap indices; /* FnlFunctionId -> index in `code` */
  FnlIdMap usual_indices;
} Study;

static void
study_clear (Study *self)
{
  fnl_context_tree_clear (&self->tree);
  g_free (self->excesses);
  g_array_unref (self->code);
  g_array_unref (self->usual_code);
  fnl_id_map_clear (&self->indices);
  fnl_id_map_clear (&self->usual_indices);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Study, study_clear)

static void
measure (Study *self, const FnlStackTotals *usual)
{
  static const FnlMergeOptions whole;
  const FnlSamples *samples = &self->session->samples;
  g_auto (FnlContextTree) usual_tree = { 0 };
  g_autofree guint *same = NULL;

  self->code = fnl_stack_totals_list_code (&self->activity->totals, samples, FALSE, &self->indices);
  self->usual_code = fnl_stack_totals_list_code (usual, samples, FALSE, &self->usual_indices);

  fnl_context_tree_init (&self->tree);
  fnl_context_tree_init (&usual_tree);
  fnl_context_tree_add_totals (&self->tree, samples, &self->activity->totals, &whole);
  fnl_context_tree_add_totals (&usual_tree, samples, usual, &whole);

  self->excesses = g_new0 (double, self->tree.nodes->len + 1);
  same = g_new0 (guint, self->tree.nodes->len + 1);
  for (guint i = 0; i < self->tree.nodes->len; i++)
    {
      const FnlContext *node = fnl_context_tree_get (&self->tree, i);
      guint above = node->parent != FNL_NO_CONTEXT ? same[node->parent] : FNL_NO_CONTEXT;

      same[i] = node->parent == FNL_NO_CONTEXT || above != FNL_NO_CONTEXT
                    ? fnl_context_tree_find (&usual_tree, above, node->key)
                    : FNL_NO_CONTEXT;
      self->excesses[i] = (double) node->inclusive;
      if (same[i] != FNL_NO_CONTEXT)
        self->excesses[i] -=
            (double) fnl_context_tree_get (&usual_tree, same[i])->inclusive / self->n_usual_frames;
    }
}

static FnlCodeTotal
get_code (const GArray *code, const FnlIdMap *indices, FnlFunctionId function)
{
  guint64 index = fnl_id_map_lookup (indices, function);

  return index != FNL_ID_MAP_MISSING ? g_array_index (code, FnlCodeTotal, index)
                                     : (FnlCodeTotal){ 0 };
}

static gboolean
is_new (const Study *self, FnlFunctionId function)
{
  return self->n_usual_frames >= LEAST_USUAL_FRAMES
         && (double) get_code (self->usual_code, &self->usual_indices, function).total_count
                    * RARE_FRAMES
                < self->n_usual_frames;
}

/* Fills in @suspect for @function. Returns whether its excess is too large to be sampling noise. */
static gboolean
describe (const Study *self, FnlFunctionId function, FnlFunctionSuspect *suspect)
{
  FnlCodeTotal now = get_code (self->code, &self->indices, function);
  FnlCodeTotal usual = get_code (self->usual_code, &self->usual_indices, function);
  double usual_count = (double) usual.total_count / self->n_usual_frames;
  double usual_time = (double) usual.total_time / self->n_usual_frames;
  const FnlLocation *location = fnl_samples_get_location (&self->session->samples, function);

  *suspect = (FnlFunctionSuspect){
    .name = location->name,
    .module = location->module,
    .track = self->session->tracks[self->activity->track]->info.name,
    .is_blocked = self->activity->state == FNL_SAMPLES_BLOCKED,
    .is_new = is_new (self, function)
              && (self->activity->state == FNL_SAMPLES_BLOCKED || self->margin < LONGEST_UNSEEN),
    .time = now.total_time,
    .excess = now.total_time - (FnlTime) usual_time,
    .n_samples = now.total_count,
    .evidence = fnl_item_of_range (self->activity->track, self->activity->range),
  };

  /* Only a running function needs enough extra samples, since the length of a wait is measured and
   * not estimated from a count. */
  return (double) suspect->excess > self->least_excess
         && (suspect->is_blocked
             || (double) now.total_count - usual_count
                    >= MAX (LEAST_EXTRA_SAMPLES, LEAST_DEVIATIONS * sqrt (usual_count)));
}

static const FnlLocation *
get_function (const Study *self, guint node)
{
  return fnl_samples_get_location (&self->session->samples,
                                   fnl_context_tree_get (&self->tree, node)->key);
}

/* Lists the nodes (guint) of the call tree from a root down, while one callee has most of the
 * excess. Until it meets a function that usual frames lack, the path also enters a callee with only
 * a third of the excess, since naming a function that every frame calls tells little. */
static GArray *
list_hot_path (const Study *self)
{
  guint n_nodes = self->tree.nodes->len;
  /* Element [parent + 1] is 1 + the index of the child with the most excess, or 0 for no child. */
  g_autofree guint *hottest = g_new0 (guint, n_nodes + 1);
  GArray *path = g_array_new (FALSE, FALSE, sizeof (guint));
  gboolean has_new = FALSE;
  double reference = 0;

  for (guint i = 0; i < n_nodes; i++)
    {
      guint *best = &hottest[fnl_context_tree_get (&self->tree, i)->parent + 1];

      if (*best == 0 || self->excesses[i] > self->excesses[*best - 1])
        *best = i + 1;
    }

  for (guint next = hottest[0]; next != 0; next = hottest[next])
    {
      guint node = next - 1;
      double excess = self->excesses[node];

      if (path->len == 0
          || (!has_new && excess < DOMINANT_SHARE * reference && excess >= reference / 3))
        reference = excess;
      if (excess < DOMINANT_SHARE * reference)
        break;

      has_new |= fnl_location_is_of_game (get_function (self, node))
                 && is_new (self, get_function (self, node)->function);
      g_array_append_val (path, node);
    }

  return path;
}

/* Scores @function as the one to name as the cause; higher is better. Game code beats system code,
 * and a function that usual frames lack beats one that they call. For running time, a real call
 * beats an inlined function. */
static int
rate (const Study *self, const FnlLocation *function, gboolean is_inlined)
{
  if (!fnl_location_is_of_game (function))
    return fnl_location_is_public (function);

  return 2 + 2 * is_new (self, function->function)
         + (!is_inlined || self->activity->state == FNL_SAMPLES_BLOCKED);
}

/* Finds the stack with the most time among those that start with the functions of @path. Returns
 * its frames (FnlStackId) from the root, cut to the length of @path. */
static GArray *
list_chief_stack (const Study *self, const GArray *path)
{
  const FnlSamples *samples = &self->session->samples;
  GArray *frames = g_array_new (FALSE, FALSE, sizeof (FnlStackId));
  const FnlStackTotal *chief = NULL;

  FNL_FOR_TOTALS (total, &self->activity->totals)
    {
      gboolean is_on_path = fnl_samples_get_stack (samples, total->stack)->depth >= path->len
                            && (chief == NULL || total->time > chief->time);

      for (FnlStackId at = total->stack; is_on_path && at != FNL_ID_NONE;
           at = fnl_samples_get_stack (samples, at)->caller)
        {
          guint level = fnl_samples_get_stack (samples, at)->depth - 1;

          is_on_path = level >= path->len
                       || fnl_samples_get_leaf (samples, at)->function
                              == get_function (self, g_array_index (path, guint, level))->function;
        }
      chief = is_on_path ? total : chief;
    }

  for (FnlStackId at = chief != NULL ? chief->stack : FNL_ID_NONE; at != FNL_ID_NONE;
       at = fnl_samples_get_stack (samples, at)->caller)
    g_array_append_val (frames, at);
  fnl_array_reverse (frames);
  g_array_set_size (frames, MIN (frames->len, path->len));

  return frames;
}

/* Sets the `caller` and the `inner` callee of @suspect, which is the function at @level of
 * @stack. */
static void
name_neighbours (const FnlSamples *samples,
                 const GArray *stack,
                 guint level,
                 FnlFunctionSuspect *suspect)
{
  FnlStackId own = g_array_index (stack, FnlStackId, level);
  FnlStackGist gist =
      fnl_samples_get_gist (samples, g_array_index (stack, FnlStackId, stack->len - 1));
  FnlStackId inner = gist.call != FNL_ID_NONE ? gist.call : gist.caller;
  FnlStackId caller = fnl_samples_get_stack (samples, own)->caller;

  if (fnl_samples_get_stack (samples, inner)->depth > level + 1)
    suspect->inner = fnl_samples_get_leaf (samples, inner)->name;

  if (caller != FNL_ID_NONE
      && (caller = fnl_samples_get_gist (samples, caller).caller) != FNL_ID_NONE)
    suspect->caller = fnl_samples_get_leaf (samples, caller)->name;
}

/* Appends the function that best explains the thread's excess to @suspects, and returns it. Returns
 * FNL_ID_NONE if there is none. */
static FnlFunctionId
add_cause (const Study *self, GArray *suspects)
{
  const FnlSamples *samples = &self->session->samples;
  g_autoptr (GArray) path = list_hot_path (self);
  g_autoptr (GArray) stack = list_chief_stack (self, path);
  FnlFunctionId function = FNL_ID_NONE;
  FnlFunctionSuspect suspect;
  guint chosen = 0;
  int best = -1;

  /* Pick the best-rated function. A tie goes to the innermost, except that for running time it goes
   * to the outermost of inlined functions. */
  for (guint level = 0; level < stack->len; level++)
    {
      const FnlLocation *location =
          fnl_samples_get_leaf (samples, g_array_index (stack, FnlStackId, level));
      gboolean is_inlined = (location->flags & FNL_CODE_INLINED) != 0;
      int rating = rate (self, location, is_inlined);

      if (rating > best
          || (rating == best && (!is_inlined || self->activity->state == FNL_SAMPLES_BLOCKED)))
        {
          best = rating;
          chosen = level;
          function = location->function;
        }
    }

  if (function == FNL_ID_NONE || !describe (self, function, &suspect))
    return FNL_ID_NONE;

  suspect.is_cause = TRUE;
  name_neighbours (samples, stack, chosen, &suspect);
  g_array_append_val (suspects, suspect);

  return function;
}

/* Appends each function other than @cause that has an excess, and enough time in its own code. Mere
 * callers, such as main(), are left out because they would repeat the same excess. */
static void
add_others (const Study *self, GArray *suspects, FnlFunctionId cause)
{
  const FnlSamples *samples = &self->session->samples;
  g_auto (FnlIdMap) own_times = { 0 };

  FNL_FOR_TOTALS (total, &self->activity->totals)
    {
      FnlStackGist gist = fnl_samples_get_gist (samples, total->stack);
      FnlStackId ends[] = { gist.caller, gist.call };

      for (gsize i = 0; i < G_N_ELEMENTS (ends); i++)
        if (ends[i] != FNL_ID_NONE)
          {
            FnlFunctionId function = fnl_samples_get_leaf (samples, ends[i])->function;
            guint64 time = fnl_id_map_lookup (&own_times, function);

            fnl_id_map_insert (
                &own_times, function,
                fnl_length_add (time != FNL_ID_MAP_MISSING ? (FnlTime) time : 0, total->time));
          }
    }

  FNL_ARRAY_FOREACH (const FnlCodeTotal, code, self->code)
    {
      guint64 own_time = fnl_id_map_lookup (&own_times, code->location);
      FnlFunctionSuspect suspect;

      if (code->location != cause && own_time != FNL_ID_MAP_MISSING
          && describe (self, code->location, &suspect) && own_time >= (guint64) suspect.excess / 4)
        g_array_append_val (suspects, suspect);
    }
}

/* Sets the `holder` of a blocked @suspect, if half of its excess or more was spent waiting for
 * locks that one thread held. */
static void
name_holder (FnlFunctionSuspect *suspect, const FnlSession *session, const FnlFramePath *path)
{
  const FnlLockWait *longest = NULL;
  FnlTime total = 0;

  FNL_ARRAY_FOREACH (const FnlLockWait, lock, path->locks)
    if (lock->wait.track == suspect->evidence.track
        && (longest == NULL || fnl_range_length (lock->range) > fnl_range_length (longest->range)))
      longest = lock;

  FNL_ARRAY_FOREACH (const FnlLockWait, lock, path->locks)
    if (lock->wait.track == suspect->evidence.track
        && lock->release.track == longest->release.track)
      total += fnl_range_length (lock->range);

  if (longest != NULL && total >= suspect->excess / 2)
    {
      suspect->holder = session->tracks[longest->release.track]->info.name;
      suspect->holder_track = longest->release.track;
    }
}

static int
compare_suspects (gconstpointer a, gconstpointer b)
{
  const FnlFunctionSuspect *left = a, *right = b;

  if (left->is_cause != right->is_cause)
    return FNL_COMPARE (right->is_cause, left->is_cause);

  return FNL_COMPARE (right->excess, left->excess) ?: strcmp (left->name, right->name);
}

/* A lock's holder has about as much excess as its waiter, so either may sort first. Move the waiter
 * to the front, since that is where the frame stalled. */
static void
put_waiter_first (GArray *suspects)
{
  FnlFunctionSuspect *all = (FnlFunctionSuspect *) suspects->data;

  for (guint i = 1; i < suspects->len && all[i].is_cause; i++)
    if (all[i].holder != NULL && all[i].holder_track == all[0].evidence.track
        && all[0].holder == NULL)
      {
        FnlFunctionSuspect waiter = all[i];

        memmove (all + 1, all, i * sizeof *all);
        all[0] = waiter;
      }

  for (guint i = 1;
       i < suspects->len && all[i].is_cause && all[0].holder != NULL && all[0].held_in == NULL; i++)
    if (all[i].evidence.track == all[0].holder_track)
      all[0].held_in = all[i].name;
}

GArray *
fnl_function_suspects_list (const FnlInquiry *inquiry,
                            FnlTime longest_usual,
                            GCancellable *cancellable)
{
  static const FnlStackTotals nothing;
  const FnlSession *session = inquiry->accountant->session;
  const FnlFramePath *path = inquiry->account->path;
  GArray *suspects = g_array_new (FALSE, FALSE, sizeof (FnlFunctionSuspect));
  g_auto (FnlPathSamples) own = { 0 };
  g_auto (FnlPathSamples) usual = { 0 };

  fnl_path_samples_add (&own, session, path);
  if (own.activities->len > 0 && inquiry->has_median)
    fnl_path_samples_add_frames (&usual, inquiry->accountant, longest_usual, MAX_USUAL_FRAMES,
                                 cancellable);

  FNL_ARRAY_FOREACH (const FnlPathActivity, activity, own.activities)
    {
      const FnlPathActivity *same =
          fnl_path_samples_find (&usual, activity->track, activity->state);
      g_auto (Study) study = { session, activity, (double) MAX (usual.n_frames, 1),
                               FNL_NOISE_FLOOR * (double) fnl_range_length (path->range),
                               usual.margin };

      measure (&study, same != NULL ? &same->totals : &nothing);
      add_others (&study, suspects, add_cause (&study, suspects));
    }

  FNL_ARRAY_FOREACH (FnlFunctionSuspect, suspect, suspects)
    if (suspect->is_cause && suspect->is_blocked)
      name_holder (suspect, session, path);

  g_array_sort (suspects, compare_suspects);
  put_waiter_first (suspects);

  return suspects;
}

FnlTable *
fnl_function_suspect_table_new (FnlSession *session, const GArray *suspects)
{
  static const FnlColumn columns[] = {
    { "name", N_ ("Function"), FNL_COLUMN_TEXT },
    { "excess_ns", N_ ("Excess"), FNL_COLUMN_DURATION },
    { "state_text", N_ ("State"), FNL_COLUMN_TEXT },
    { "samples", N_ ("Samples"), FNL_COLUMN_COUNT },
    { "usual_ns", N_ ("Usual"), FNL_COLUMN_DURATION },
    { "track", N_ ("Track"), FNL_COLUMN_TEXT },
    { "module", N_ ("Module"), FNL_COLUMN_TEXT },
    { "state", "", FNL_COLUMN_TEXT },
    { "caller", "", FNL_COLUMN_TEXT },
    { "inner", "", FNL_COLUMN_TEXT },
    { "holder", "", FNL_COLUMN_TEXT },
  };
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));

  FNL_ARRAY_FOREACH (const FnlFunctionSuspect, it, suspects)
    {
      FnlSampleStates state = it->is_blocked ? FNL_SAMPLES_BLOCKED : FNL_SAMPLES_RUNNING;

      fnl_findings_add (
          findings, it->evidence, FNL_CELL_TEXT (it->name), FNL_CELL_NUMBER (it->excess),
          FNL_CELL_TEXT (fnl_sample_state_get_title (state)), FNL_CELL_INTEGER (it->n_samples),
          FNL_CELL_NUMBER (it->time - it->excess), FNL_CELL_TEXT (it->track),
          FNL_CELL_TEXT (it->module), FNL_CELL_TEXT (fnl_sample_state_get_key (state)),
          FNL_CELL_TEXT (it->caller), FNL_CELL_TEXT (it->inner), FNL_CELL_TEXT (it->holder));
    }

  return fnl_findings_free_to_table (findings);
}
