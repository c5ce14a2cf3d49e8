#include "config.h"

#include "fnl-stack-baseline-private.h"

#include <glib/gi18n-lib.h>

#include "fnl-basics.h"
#include "fnl-error.h"
#include "fnl-text.h"
#include "frames/fnl-frame-summary.h"
#include "samples/fnl-stack-totals-private.h"

/* The "usual frame" baseline is the mean of up to this many frames, whose lengths lie between the
 * first and third quartiles. */
#define MAX_USUAL_FRAMES 32
/* A baseline of samples averages more frames than one of spans, as each frame has few samples. */
#define MAX_USUAL_SAMPLED_FRAMES 1024
#define MIN_FRAMES 3

/* The number of game frames in @range. A frame that is partly inside counts as a fraction. */
static double
count_frames (const FnlSession *session, FnlRange range)
{
  const FnlPagedArray *frames = &session->frames[FNL_FRAME_GAME];
  guint64 first = fnl_paged_array_search (frames, range.start);
  double count = 0;

  FNL_FOR_INDICES (FnlFrame, frame, frames, first - (first > frames->first),
                   fnl_paged_array_search (frames, range.end))
    if (frame->end > frame->start)
      count += (double) fnl_range_length (
                   fnl_range_intersect (range, (FnlRange){ frame->start, frame->end }))
               / (double) (frame->end - frame->start);

  return count;
}

/* Adds the spans or the samples of @tracks in @ranges, whichever @options ask for. */
static gboolean
add_stacks (FnlContextTree *contexts,
            FnlSession *session,
            const FnlRange *ranges,
            guint n_ranges,
            const GArray *tracks,
            const FnlStackOptions *options,
            GCancellable *cancellable,
            GError **error)
{
  guint limit = fnl_stack_options_get_limit (options);
  g_auto (FnlStackTotals) totals = { 0 };

  for (guint i = 0; i < n_ranges; i++)
    {
      FnlQuery query = { ranges[i], tracks };

      if (options->samples.states == 0)
        {
          if (!fnl_context_tree_add_spans (contexts, session, &query, FNL_ID_NONE, limit,
                                           cancellable))
            return fnl_stacks_refuse (limit, cancellable, error);
        }
      else if (!fnl_stack_totals_add_query (&totals, session, &query, &options->samples,
                                            cancellable, error))
        return FALSE;
    }

  fnl_context_tree_add_totals (contexts, &session->samples, &totals,
                               &(FnlMergeOptions){ options->is_inverted });
  return contexts->nodes->len <= limit || fnl_stacks_refuse (limit, cancellable, error);
}

static gboolean
fill_usual (FnlContextTree *contexts,
            double *scale,
            FnlSession *session,
            const FnlQuery *query,
            const FnlStackOptions *options,
            GCancellable *cancellable,
            GError **error)
{
  const FnlPagedArray *frames = &session->frames[FNL_FRAME_GAME];
  g_autoptr (GArray) lengths = fnl_frames_list_lengths (session, FNL_FRAME_GAME, FNL_RANGE_ALL);
  g_autoptr (GArray) usual = g_array_new (FALSE, FALSE, sizeof (FnlRange));
  double n_frames = count_frames (session, query->range);
  FnlTime least, most;
  guint n_taken;

  if (lengths->len < MIN_FRAMES || n_frames == 0)
    {
      g_set_error_literal (error, FNL_ERROR, FNL_ERROR_NO_DATA,
                           lengths->len < MIN_FRAMES
                               ? _ ("The trace has too few frames to tell what is usual")
                               : _ ("The range has no frames to hold against a usual one"));
      return FALSE;
    }

  least = fnl_select_value ((FnlTime *) lengths->data, lengths->len, (lengths->len - 1) / 4);
  most = fnl_select_value ((FnlTime *) lengths->data, lengths->len,
                           (guint64) (lengths->len - 1) * 3 / 4);
  FNL_FOR_ALL (FnlFrame, frame, frames)
    if (frame->end - frame->start >= least && frame->end - frame->start <= most)
      g_array_append_vals (usual, &(FnlRange){ frame->start, frame->end }, 1);

  n_taken =
      MIN (usual->len, options->samples.states != 0 ? MAX_USUAL_SAMPLED_FRAMES : MAX_USUAL_FRAMES);
  for (guint64 i = 0; i < n_taken; i++)
    g_array_index (usual, FnlRange, i) =
        g_array_index (usual, FnlRange, (2 * i + 1) * usual->len / n_taken / 2);

  *scale = n_frames / MAX (n_taken, 1);

  return add_stacks (contexts, session, (const FnlRange *) usual->data, n_taken, query->tracks,
                     options, cancellable, error);
}

/* Lists the tracks of the baseline @other that correspond by name to those of @query. A track whose
 * name @session lacks is included if @query has most tracks, because some threads are named after
 * their ids, which differ between runs. */
static GArray *
list_same_tracks (const FnlSession *other, const FnlSession *session, const FnlQuery *query)
{
  g_autoptr (GHashTable) is_wanted = g_hash_table_new (g_str_hash, g_str_equal);
  GArray *tracks = g_array_new (FALSE, FALSE, sizeof (FnlTrackId));
  gboolean wants_most = query->tracks == NULL || query->tracks->len > session->n_tracks / 2;

  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    g_hash_table_insert (is_wanted, (char *) session->tracks[id]->info.name,
                         GINT_TO_POINTER (query->tracks == NULL));
  for (guint i = 0; query->tracks != NULL && i < query->tracks->len; i++)
    g_hash_table_insert (
        is_wanted,
        (char *) session->tracks[g_array_index (query->tracks, FnlTrackId, i)]->info.name,
        GINT_TO_POINTER (TRUE));

  for (FnlTrackId id = 0; id < other->n_tracks; id++)
    {
      gpointer wanted = GINT_TO_POINTER (wants_most);

      g_hash_table_lookup_extended (is_wanted, other->tracks[id]->info.name, NULL, &wanted);
      if (wanted != NULL)
        g_array_append_val (tracks, id);
    }

  return tracks;
}

/* Returns a string that identifies the timer or function @id across runs. Sets @key to its key in a
 * stack tree of @session. */
static char *
dup_signature (const FnlSession *session, gboolean is_sampled, guint32 id, guint32 *key)
{
  const FnlTimer *timer;

  if (is_sampled)
    {
      const FnlLocation *location = fnl_samples_get_location (&session->samples, id);

      *key = location->function;
      return g_strdup_printf ("%s/%s", location->module ?: "", location->name);
    }

  timer = fnl_session_get_timer (session, id);
  *key = timer->canonical;
  return g_strdup_printf ("%u %s", timer->kind, timer->name);
}

/* For each timer or function of @other, the key of the same one in @session, or FNL_ID_NONE. */
static guint32 *
dup_same_keys (const FnlSession *other, const FnlSession *session, gboolean is_sampled)
{
  g_autoptr (GHashTable) keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  guint32 n_own = is_sampled ? session->samples.locations.end : session->timers.end;
  guint32 n_other = is_sampled ? other->samples.locations.end : other->timers.end;
  guint32 *same = g_new (guint32, n_other);
  guint32 key;

  /* The hash table holds key + 1, so that a failed lookup, less 1, gives FNL_ID_NONE. */
  for (guint32 id = 0; id < n_own; id++)
    {
      char *signature = dup_signature (session, is_sampled, id, &key);

      g_hash_table_insert (keys, signature, GUINT_TO_POINTER (key + 1));
    }

  for (guint32 id = 0; id < n_other; id++)
    {
      g_autofree char *signature = dup_signature (other, is_sampled, id, &key);

      same[id] = GPOINTER_TO_UINT (g_hash_table_lookup (keys, signature)) - 1;
    }

  return same;
}

static gboolean
add_run (FnlContextTree *contexts,
         const FnlRun *run,
         const FnlSession *session,
         const FnlQuery *query,
         const FnlStackOptions *options,
         GCancellable *cancellable,
         GError **error)
{
  g_autoptr (GArray) tracks = list_same_tracks (run->session, session, query);
  g_autofree guint32 *same = dup_same_keys (run->session, session, options->samples.states != 0);
  g_autofree FnlTimerId *within = g_new0 (FnlTimerId, options->samples.n_within + 1);
  FnlStackOptions own_options = *options;
  g_auto (FnlContextTree) own = { 0 };

  for (guint i = 0; i < options->samples.n_within; i++)
    {
      const FnlTimer *timer = fnl_session_get_timer (session, options->samples.within[i]);

      within[i] = fnl_session_find_timer (run->session, timer->kind, timer->name);
    }
  own_options.samples.within = within;

  fnl_context_tree_init (&own);
  if (!add_stacks (&own, run->session, &run->range, 1, tracks, &own_options, cancellable, error))
    return FALSE;

  fnl_context_tree_merge (contexts, &own, same);

  return TRUE;
}

gboolean
fnl_stack_baseline_fill (FnlContextTree *contexts,
                         double *scale,
                         FnlSession *session,
                         const FnlQuery *query,
                         const FnlStackOptions *options,
                         GCancellable *cancellable,
                         GError **error)
{
  double own_frames = count_frames (session, query->range), n_frames = 0;
  gboolean all_have_frames = own_frames > 0;

  if (options->against_usual_frame)
    return fill_usual (contexts, scale, session, query, options, cancellable, error);

  for (const FnlRun *run = options->runs; run < options->runs + options->n_runs; run++)
    {
      double count = count_frames (run->session, run->range);

      if (!add_run (contexts, run, session, query, options, cancellable, error))
        return FALSE;

      all_have_frames &= count > 0;
      n_frames += count;
    }

  /* Without frames to scale by, each run counts as one whole job, such as a build or a start-up. */
  *scale = all_have_frames ? own_frames / n_frames : 1.0 / options->n_runs;

  return TRUE;
}

gboolean
fnl_stacks_refuse (guint limit, GCancellable *cancellable, GError **error)
{
  char text[FNL_NUMBER_TEXT_SIZE];

  if (!g_cancellable_set_error_if_cancelled (cancellable, error))
    g_set_error (
        error, FNL_ERROR, FNL_ERROR_LIMIT,
        _ ("There are more than %s different call stacks. Choose a shorter range or fewer tracks."),
        fnl_text_format_count (limit, text));

  return FALSE;
}
