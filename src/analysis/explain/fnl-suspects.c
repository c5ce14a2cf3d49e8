/* The suspects of a trace. Each timer is compared with its usual time, and is blamed for as much of
 * its excess as lies on the critical path. The steps of the path that are in no timer are compared
 * with the same steps in the paths of the other frames. */

#include "config.h"

#include "fnl-explain-private.h"
#include "fnl-frame-path-private.h"
#include "fnl-parallel.h"
#include "fnl-record-table-private.h"
#include "math/fnl-summary-private.h"
#include "scan/fnl-span-scan-private.h"

/* Only this many timers, those with the most time in the frame, are measured in the other
 * frames. */
#define MAX_CANDIDATES 2000

/* The verdict also quotes a timer's CPU time if its work was off the CPU for more than
 * 1/INTERRUPTED_DIVISOR of its time. */
#define INTERRUPTED_DIVISOR 5

/* A timer that was mostly off the CPU counts as having done extra work too, if its work grew by
 * more than 1/EXTRA_WORK_DIVISOR of the frame. */
#define EXTRA_WORK_DIVISOR 50

/* The time that one suspect has on the critical path. */
typedef struct
{
  FnlTime by_use[FNL_N_USES];
  FnlTime total;
  FnlTime longest;
  const FnlPathStep *step; /* the step that holds the suspect's longest stretch on the path */
  FnlSegment segment;      /* the suspect's longest stretch; has its span if it is a timer */
} Charge;

typedef struct
{
  FnlTimerId timer;
  FnlTime time;
  guint64 count;
  FnlSpanLocator longest;
  Charge charge;
} Candidate;

typedef struct
{
  const FnlInquiry *inquiry;
  const FnlSession *session;
  FnlRange frame;
  guint64 first_frame;
  guint64 n_frames;
  GCancellable *cancellable;

  GMutex mutex;
  GArray *candidates;
  FnlIdMap indices; /* FnlTimerId -> index in `candidates` */
  FnlTime *times;   /* exclusive times: a row of `n_frames` values for each candidate timer */
  FnlTime *counts;

  /* Charge: the critical path's steps that are in no timer, summed by track and name. */
  GArray *others;
  GHashTable *other_indices; /* FnlPathStep (by track and name) -> index in `others`, plus 1 */
  FnlTime *other_times;
} Search;

static void
collect_candidates (const FnlBatch *batch, gpointer data)
{
  Search *search = data;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&search->mutex);

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    {
      Candidate *candidate =
          fnl_id_map_ensure_record (&search->indices, it->timer, search->candidates);
      FnlSpanLocator locator = fnl_span_locator_of (batch->slice, it, it->exclusive);

      if (candidate->count == 0)
        *candidate = (Candidate){ it->timer, .longest = locator };

      candidate->time = fnl_length_add (candidate->time, it->exclusive);
      candidate->count++;
      fnl_span_locator_keep_longer (&candidate->longest, &locator);
    }
}

static int
compare_candidates (gconstpointer a, gconstpointer b)
{
  const Candidate *first = a, *second = b;

  return FNL_COMPARE (second->time, first->time) ?: FNL_COMPARE (first->timer, second->timer);
}

static gboolean
find_candidates (Search *search, const GArray *tracks, GCancellable *cancellable, GError **error)
{
  GArray *candidates = search->candidates;
  g_auto (FnlScan) scan = { 0 };

  fnl_scan_init (&scan, search->session, &(FnlQuery){ search->frame, tracks });

  if (!fnl_scan_run (&scan, collect_candidates, NULL, search, cancellable, error))
    return FALSE;

  g_array_sort (candidates, compare_candidates);
  g_array_set_size (candidates, MIN (candidates->len, MAX_CANDIDATES));
  fnl_id_map_clear (&search->indices);

  for (guint i = 0; i < candidates->len; i++)
    fnl_id_map_insert (&search->indices, g_array_index (candidates, Candidate, i).timer, i);

  return TRUE;
}

static void
note_totals (const FnlBatch *batch, gpointer data)
{
  const Search *search = data;

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    {
      guint64 index = fnl_id_map_lookup (&search->indices, it->timer);
      guint64 cell = index * search->n_frames + batch->frame - search->first_frame;

      if (index != FNL_ID_MAP_MISSING)
        {
          search->times[cell] = it->exclusive;
          search->counts[cell] = (FnlTime) it->count;
        }
    }
}

static gboolean
is_in_timer (const FnlPathStep *step)
{
  return step->evidence.kind == FNL_ITEM_SPAN && step->use != FNL_USE_QUEUED;
}

static guint
hash_step (gconstpointer step)
{
  return g_str_hash (((const FnlPathStep *) step)->name) + ((const FnlPathStep *) step)->track;
}

static gboolean
are_steps_alike (gconstpointer a, gconstpointer b)
{
  const FnlPathStep *first = a, *second = b;

  return first->track == second->track && g_str_equal (first->name, second->name);
}

static Candidate *
find_candidate (const Search *search, FnlTimerId timer)
{
  guint64 index = timer != FNL_ID_NONE ? fnl_id_map_lookup (
                      &search->indices, fnl_session_get_timer (search->session, timer)->canonical)
                                       : FNL_ID_MAP_MISSING;

  return index != FNL_ID_MAP_MISSING ? &g_array_index (search->candidates, Candidate, index) : NULL;
}

static void
add_to_charge (Charge *charge, const FnlPathStep *step, const FnlSegment *part)
{
  FnlTime length = fnl_range_length (part->range);

  charge->by_use[step->use] += length;
  charge->total += length;

  if (length > charge->longest)
    {
      charge->longest = length;
      charge->step = step;
      charge->segment = *part;
    }
}

static void
charge_timers (const Search *search, const FnlPathStep *step)
{
  g_autoptr (GArray) segments =
      fnl_segments_list (search->session->tracks[step->track], step->range);

  FNL_ARRAY_FOREACH (const FnlSegment, segment, segments)
    {
      Candidate *candidate = find_candidate (search, segment->span.timer);

      if (candidate != NULL)
        add_to_charge (&candidate->charge, step, segment);
    }
}

static void
charge_other (const Search *search, const FnlPathStep *step)
{
  guint index = GPOINTER_TO_UINT (g_hash_table_lookup (search->other_indices, step));

  if (index == 0 && search->others->len < MAX_CANDIDATES)
    {
      index = search->others->len + 1;
      g_array_set_size (search->others, index);
      g_hash_table_insert (search->other_indices, (gpointer) step, GUINT_TO_POINTER (index));
    }

  if (index > 0)
    add_to_charge (&g_array_index (search->others, Charge, index - 1), step,
                   &(FnlSegment){ step->range });
}

static void
note_other_times (gsize offset, guint worker, gpointer data)
{
  const Search *search = data;
  g_autoptr (FnlFramePath) path = NULL;

  if (g_cancellable_is_cancelled (search->cancellable))
    return;

  path =
      fnl_accountant_take_account (search->inquiry->accountant, search->first_frame + offset).path;

  FNL_ARRAY_FOREACH (const FnlPathStep, step, path->steps)
    {
      guint index = GPOINTER_TO_UINT (g_hash_table_lookup (search->other_indices, step));

      if (index > 0 && !is_in_timer (step))
        search->other_times[(index - 1) * search->n_frames + offset] +=
            fnl_range_length (step->range);
    }
}

static void
apply_charge (const Search *search, FnlSuspect *suspect, const Charge *charge)
{
  static const FnlCause causes[FNL_N_USES] = {
    [FNL_USE_WORK] = FNL_CAUSE_WORK,           [FNL_USE_INTERRUPTED] = FNL_CAUSE_WORK,
    [FNL_USE_PREEMPTED] = FNL_CAUSE_PREEMPTED, [FNL_USE_OFF_CPU] = FNL_CAUSE_OFF_CPU,
    [FNL_USE_WAIT] = FNL_CAUSE_WAIT,           [FNL_USE_UNSIGNALLED] = FNL_CAUSE_STALL,
    [FNL_USE_PACING] = FNL_CAUSE_PACING,       [FNL_USE_QUEUED] = FNL_CAUSE_STALL,
    [FNL_USE_UNTRACED] = FNL_CAUSE_UNTRACED,
  };
  FnlTime by_cause[FNL_N_CAUSES] = { 0 };
  FnlPathStep chief = *charge->step;

  for (FnlTimeUse use = 0; use < FNL_N_USES; use++)
    by_cause[causes[use]] += charge->by_use[use];

  for (FnlTimeUse use = 0; use < FNL_N_USES; use++)
    if (by_cause[causes[use]] > by_cause[causes[chief.use]])
      chief.use = use;

  suspect->cause = causes[chief.use];
  suspect->track = search->session->tracks[chief.track]->info.name;
  suspect->limiter = fnl_path_step_get_limiter (&chief, search->session);
  suspect->blame = MIN (fnl_suspect_get_excess (suspect), (double) charge->total);

  suspect->off_cpu = charge->total - charge->by_use[FNL_USE_WORK];

  /* Without context switches, preempted time is merely divided among timers by how long each
   * worked. So a timer whose work has grown is blamed for that work, not for preemption. */
  if (suspect->cause == FNL_CAUSE_PREEMPTED
      && !fnl_thread_is_measured (search->session->tracks[chief.track], search->frame, NULL)
      && (double) charge->by_use[FNL_USE_WORK]
             > 2 * suspect->usual_time
                   + (double) fnl_range_length (search->frame) / EXTRA_WORK_DIVISOR)
    suspect->cause = FNL_CAUSE_WORK;

  if (suspect->cause == FNL_CAUSE_WORK
      && charge->by_use[FNL_USE_INTERRUPTED] + charge->by_use[FNL_USE_PREEMPTED]
             > charge->total / INTERRUPTED_DIVISOR)
    suspect->ran = charge->by_use[FNL_USE_WORK];

  /* CPU times cannot tell extra work on a busy machine from work followed by a sleep. So if the
   * work grew, keep its CPU time, which lets the verdict mention both possibilities. */
  if (suspect->cause == FNL_CAUSE_OFF_CPU
      && (double) charge->by_use[FNL_USE_WORK]
             > suspect->usual_time + (double) fnl_range_length (search->frame) / EXTRA_WORK_DIVISOR)
    suspect->ran = charge->by_use[FNL_USE_WORK];

  suspect->is_queued = chief.use == FNL_USE_QUEUED;
}

static void
note_locks (const Search *search, FnlSuspect *suspect, const Candidate *candidate)
{
  const GArray *locks = search->inquiry->account->path->locks;

  FNL_ARRAY_FOREACH (const FnlLockWait, lock, locks)
    {
      FnlSpan span;

      if (lock->wait.kind != FNL_ITEM_SPAN
          || !fnl_session_get_span (search->session, lock->wait.span, &span)
          || find_candidate (search, span.timer) != candidate)
        continue;

      suspect->lock_time += fnl_range_length (lock->range);

      if (suspect->longest_lock == NULL
          || fnl_range_length (lock->range) > fnl_range_length (suspect->longest_lock->range))
        suspect->longest_lock = lock;
    }

  if (suspect->longest_lock != NULL)
    {
      suspect->cause = FNL_CAUSE_LOCK;
      suspect->evidence = suspect->longest_lock->wait;
    }
}

static FnlSuspect
suspect_of_timer (const Search *search, guint index)
{
  const FnlSession *session = search->session;
  const Candidate *candidate = &g_array_index (search->candidates, Candidate, index);
  const Charge *charge = &candidate->charge;
  gboolean is_wait = fnl_waits_has (search->inquiry->accountant->waits, candidate->timer);
  FnlSuspect suspect = {
    .name = fnl_session_get_timer (session, candidate->timer)->name,
    .cause = is_wait ? FNL_CAUSE_WAIT : FNL_CAUSE_WORK,
    .evidence = fnl_item_locate_span (
        session, charge->total > 0
                     ? fnl_track_find_span (session->tracks[charge->step->track],
                                            charge->segment.lane, &charge->segment.span)
                     : fnl_span_locator_find_span (&candidate->longest, session, candidate->timer)),
    .time = candidate->time,
    .usual_time = fnl_inquiry_get_usual (search->inquiry, search->times + index * search->n_frames),
    .count = candidate->count,
    .usual_count =
        fnl_inquiry_get_usual (search->inquiry, search->counts + index * search->n_frames),
  };

  if (charge->total > 0)
    apply_charge (search, &suspect, charge);
  else
    suspect.is_background = !is_wait && suspect.evidence.range.start < search->frame.start
                            && suspect.evidence.range.end > search->frame.end;

  if (is_wait)
    note_locks (search, &suspect, candidate);

  suspect.track = fnl_cell_of_track (session, suspect.evidence.track).text;

  return suspect;
}

static FnlSuspect
suspect_of_other (const Search *search, guint index)
{
  const Charge *charge = &g_array_index (search->others, Charge, index);
  const FnlPathStep *step = charge->step;
  FnlSuspect suspect = {
    .name = step->evidence.kind == FNL_ITEM_RANGE && g_str_equal (step->name, FNL_NO_SPAN_NAME)
                ? NULL
                : step->name,
    .evidence = step->evidence,
    .time = charge->total,
    .usual_time =
        fnl_inquiry_get_usual (search->inquiry, search->other_times + index * search->n_frames),
  };

  apply_charge (search, &suspect, charge);

  return suspect;
}

static void
search_clear (Search *search)
{
  g_array_unref (search->candidates);
  g_array_unref (search->others);
  g_hash_table_unref (search->other_indices);
  fnl_id_map_clear (&search->indices);
  g_mutex_clear (&search->mutex);
  g_free (search->times);
  g_free (search->counts);
  g_free (search->other_times);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, search_clear)

gboolean
fnl_suspects_add_from_trace (GArray *suspects,
                             const FnlInquiry *inquiry,
                             GCancellable *cancellable,
                             GError **error)
{
  const FnlAccountant *accountant = inquiry->accountant;
  const FnlFramePath *path = inquiry->account->path;
  g_autoptr (GArray) tracks = fnl_query_list_tracks_of_kinds (
      accountant->session, 1 << FNL_TRACK_THREAD | 1 << FNL_TRACK_GPU_QUEUE);
  g_auto (FnlScan) scan = { 0 };
  g_auto (Search) search = {
    .inquiry = inquiry,
    .session = accountant->session,
    .frame = path->range,
    .first_frame = accountant->first_frame,
    .n_frames = accountant->n_frames,
    .cancellable = cancellable,
    .candidates = g_array_new (FALSE, TRUE, sizeof (Candidate)),
    .others = g_array_new (FALSE, TRUE, sizeof (Charge)),
    .other_indices = g_hash_table_new (hash_step, are_steps_alike),
  };

  g_mutex_init (&search.mutex);

  if (!find_candidates (&search, tracks, cancellable, error))
    return FALSE;

  FNL_ARRAY_FOREACH (const FnlPathStep, step, path->steps)
    (is_in_timer (step) ? charge_timers : charge_other) (&search, step);

  search.times = g_new0 (FnlTime, search.candidates->len * search.n_frames);
  search.counts = g_new0 (FnlTime, search.candidates->len * search.n_frames);
  search.other_times = g_new0 (FnlTime, search.others->len * search.n_frames);
  fnl_parallel_for (search.others->len > 0 ? search.n_frames : 0, note_other_times, &search);

  /* Frames may overlap, so the scanned range can hold more frames than the accountant has. The scan
   * is therefore also limited to the accountant's frames. */
  fnl_scan_init (&scan, search.session,
                 &(FnlQuery){ accountant->range, tracks, FNL_PER_GAME_FRAME });
  scan.first_frame = search.first_frame;
  scan.n_frames = search.n_frames;

  if (!fnl_scan_run (&scan, NULL, note_totals, &search, cancellable, error))
    return FALSE;

  for (guint i = 0; i < search.candidates->len + search.others->len; i++)
    {
      FnlSuspect suspect = i < search.candidates->len
                               ? suspect_of_timer (&search, i)
                               : suspect_of_other (&search, i - search.candidates->len);

      g_array_append_val (suspects, suspect);
    }

  return TRUE;
}
