#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-explain-private.h"
#include "fnl-frame-summary.h"
#include "fnl-id-map.h"
#include "fnl-idle.h"
#include "fnl-rows-private.h"
#include "fnl-scan-private.h"
#include "fnl-summary-private.h"
#include "fnl-waits.h"

/* Only the timers with the most time in the frame are followed through the others. */
#define MAX_CANDIDATES 2000

typedef struct
{
  FnlTimerId timer;
  FnlTime time;
  guint64 count;
  FnlPlace longest;
} Candidate;

typedef struct
{
  const FnlSession *session;
  FnlRange frame;
  FnlTrackId own_thread;
  GArray *suspects;

  GMutex mutex;
  GArray *candidates;
  FnlIdMap places; /* from a timer to its place among the candidates */

  /* The frames to compare with, and a value for each of them. */
  guint64 first_frame;
  guint64 n_frames;
  guint64 own_offset;
  FnlTime *times; /* of one candidate after the other */
  FnlTime *counts;
  FnlTime *untraced;
} Inquiry;

static FnlRange
get_frame (const Inquiry *inquiry, guint64 offset)
{
  return fnl_frames_get_range (inquiry->session, FNL_FRAME_GAME, inquiry->first_frame + offset);
}

static double
get_median (const Inquiry *inquiry, FnlTime *values)
{
  return fnl_summary_of_values (values, inquiry->n_frames, 0).median;
}

static void
collect_candidates (const FnlBatch *batch, gpointer data)
{
  Inquiry *inquiry = data;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&inquiry->mutex);

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    {
      guint64 index = fnl_id_map_lookup (&inquiry->places, it->timer);
      FnlPlace place = fnl_place_of (batch, it, it->exclusive);
      Candidate *candidate;

      if (index == FNL_ID_MAP_MISSING)
        {
          index = inquiry->candidates->len;
          fnl_id_map_insert (&inquiry->places, it->timer, index);
          g_array_append_vals (inquiry->candidates,
                               &(Candidate){ it->timer, .longest = FNL_PLACE_NONE }, 1);
        }

      candidate = &g_array_index (inquiry->candidates, Candidate, index);
      candidate->time = fnl_length_add (candidate->time, it->exclusive);
      candidate->count++;
      fnl_place_keep_longer (&candidate->longest, &place);
    }
}

static int
compare_candidates (gconstpointer a, gconstpointer b)
{
  const Candidate *first = a, *second = b;

  return first->time != second->time ? FNL_COMPARE (second->time, first->time)
                                     : FNL_COMPARE (first->timer, second->timer);
}

static gboolean
find_candidates (Inquiry *inquiry, const GArray *tracks, GCancellable *cancellable, GError **error)
{
  GArray *candidates = inquiry->candidates;
  g_auto (FnlScan) scan = { 0 };

  fnl_scan_init (&scan, inquiry->session, &(FnlQuery){ inquiry->frame, tracks });

  if (!fnl_scan_run (&scan, collect_candidates, NULL, inquiry, cancellable, error))
    return FALSE;

  g_array_sort (candidates, compare_candidates);
  g_array_set_size (candidates, MIN (candidates->len, MAX_CANDIDATES));
  fnl_id_map_clear (&inquiry->places);

  for (guint i = 0; i < candidates->len; i++)
    fnl_id_map_insert (&inquiry->places, g_array_index (candidates, Candidate, i).timer, i);

  return TRUE;
}

static void
note_traced_time (const FnlBatch *batch, gpointer data)
{
  const Inquiry *inquiry = data;
  FnlTime *untraced = &inquiry->untraced[batch->frame - inquiry->first_frame];

  for (guint i = 0; i < batch->n_measures && batch->piece->track->id == inquiry->own_thread; i++)
    *untraced -= MIN (batch->measures[i].exclusive, *untraced);
}

static void
note_totals (const FnlBatch *batch, gpointer data)
{
  const Inquiry *inquiry = data;

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    {
      guint64 index = fnl_id_map_lookup (&inquiry->places, it->timer);
      guint64 cell = index * inquiry->n_frames + batch->frame - inquiry->first_frame;

      if (index != FNL_ID_MAP_MISSING)
        {
          inquiry->times[cell] = it->exclusive;
          inquiry->counts[cell] = (FnlTime) it->count;
        }
    }
}

/* Takes the suspect's name. */
static void
add_suspect (const Inquiry *inquiry, FnlSuspect suspect)
{
  if (fnl_suspect_get_excess (&suspect) > 0)
    g_array_append_val (inquiry->suspects, suspect);
  else
    g_free (suspect.name);
}

static void
add_timers (const Inquiry *inquiry, const FnlWaits *waits)
{
  for (guint i = 0; i < inquiry->candidates->len; i++)
    {
      const Candidate *candidate = &g_array_index (inquiry->candidates, Candidate, i);
      FnlSuspect suspect = {
        .name = g_strdup (fnl_session_get_timer (inquiry->session, candidate->timer)->name),
        .evidence = fnl_evidence_of_span (
            inquiry->session,
            fnl_place_find_span (&candidate->longest, inquiry->session, candidate->timer)),
        .time = candidate->time,
        .usual_time = get_median (inquiry, inquiry->times + i * inquiry->n_frames),
        .count = candidate->count,
        .usual_count = get_median (inquiry, inquiry->counts + i * inquiry->n_frames),
      };

      if (fnl_waits_has (waits, candidate->timer))
        suspect.role = FNL_SUSPECT_WAIT;
      else if (suspect.evidence.track != inquiry->own_thread
               && suspect.evidence.range.start < inquiry->frame.start
               && suspect.evidence.range.end > inquiry->frame.end)
        suspect.role = FNL_SUSPECT_BACKGROUND;

      add_suspect (inquiry, suspect);
    }
}

static void
add_untraced_time (const Inquiry *inquiry)
{
  FnlSuspect suspect = {
    .name = g_strdup (_ ("Time outside any span")),
    .role = FNL_SUSPECT_UNTRACED,
    .evidence = fnl_evidence_of_range (inquiry->own_thread, inquiry->frame),
    .time = inquiry->untraced[inquiry->own_offset],
  };

  suspect.usual_time = get_median (inquiry, inquiry->untraced);
  add_suspect (inquiry, suspect);
}

/* Adds all stalls like @model. */
static void
add_stall (const Inquiry *inquiry, const GArray *idles, const FnlIdle *model)
{
  g_autofree FnlTime *times = g_new0 (FnlTime, inquiry->n_frames);
  FnlSuspect suspect = { fnl_idle_dup_text (model, inquiry->session), FNL_SUSPECT_STALL };
  FnlTime longest = 0;

  for (guint i = 0; i < idles->len; i++)
    {
      const FnlIdle *idle = &g_array_index (idles, FnlIdle, i);
      FnlTime length = fnl_range_length (fnl_range_intersect (idle->range, inquiry->frame));

      if (fnl_idle_get_group (idle) != fnl_idle_get_group (model))
        continue;

      for (guint64 offset = 0; offset < inquiry->n_frames; offset++)
        times[offset] +=
            fnl_range_length (fnl_range_intersect (idle->range, get_frame (inquiry, offset)));

      if (length > longest)
        {
          suspect.evidence = fnl_idle_get_evidence (idle);
          longest = length;
        }
    }

  suspect.time = times[inquiry->own_offset];
  suspect.usual_time = get_median (inquiry, times);
  add_suspect (inquiry, suspect);
}

/* A queue that waits for another only passes on a delay that has its cause elsewhere. */
static void
add_stalls (const Inquiry *inquiry, const GArray *idles)
{
  g_auto (FnlIdMap) seen = { 0 };

  for (guint i = 0; i < idles->len && seen.length < MAX_CANDIDATES; i++)
    {
      const FnlIdle *idle = &g_array_index (idles, FnlIdle, i);

      if (idle->cause != FNL_IDLE_FENCE
          || fnl_range_length (fnl_range_intersect (idle->range, inquiry->frame)) == 0
          || (idle->culprit != FNL_ID_NONE
              && inquiry->session->tracks[idle->culprit]->kind == FNL_TRACK_GPU_QUEUE)
          || fnl_id_map_lookup (&seen, fnl_idle_get_group (idle)) != FNL_ID_MAP_MISSING)
        continue;

      fnl_id_map_insert (&seen, fnl_idle_get_group (idle), TRUE);
      add_stall (inquiry, idles, idle);
    }
}

static int
compare_suspects (gconstpointer a, gconstpointer b)
{
  const FnlSuspect *first = a, *second = b;

  return first->blame != second->blame
             ? FNL_COMPARE (second->blame, first->blame)
             : FNL_COMPARE (fnl_suspect_get_excess (second), fnl_suspect_get_excess (first));
}

static gboolean
is_cause (const FnlSuspect *suspect)
{
  return suspect->role == FNL_SUSPECT_WORK || suspect->role == FNL_SUSPECT_STALL;
}

/* When the frame's own thread stood still, it did so for what other tracks did, as far as that
 * goes. When its own work grew by more, no other track can come before that. */
static void
assign_blame (const Inquiry *inquiry)
{
  GArray *suspects = inquiry->suspects;
  double length = (double) fnl_range_length (inquiry->frame);
  double elsewhere = 0, own_most = 0, own_still = 0;

  for (guint i = 0; i < suspects->len; i++)
    {
      const FnlSuspect *suspect = &g_array_index (suspects, FnlSuspect, i);
      double excess = fnl_suspect_get_excess (suspect);

      if (suspect->evidence.track != inquiry->own_thread)
        elsewhere += is_cause (suspect) ? excess : 0;
      else if (is_cause (suspect))
        own_most = MAX (own_most, excess);
      else
        own_still += excess;
    }

  for (guint i = 0; i < suspects->len; i++)
    {
      FnlSuspect *suspect = &g_array_index (suspects, FnlSuspect, i);
      double excess = fnl_suspect_get_excess (suspect);

      if (suspect->evidence.track == inquiry->own_thread)
        suspect->blame = is_cause (suspect) ? excess : MAX (MIN (excess, length) - elsewhere, 0);
      else if (is_cause (suspect))
        suspect->blame = own_most > own_still ? MIN (excess, own_most - 0.5) : excess;
    }

  g_array_sort (suspects, compare_suspects);
}

static void
suspect_clear (gpointer suspect)
{
  g_free (((FnlSuspect *) suspect)->name);
}

static void
inquiry_clear (Inquiry *inquiry)
{
  g_clear_pointer (&inquiry->suspects, g_array_unref);
  g_array_unref (inquiry->candidates);
  fnl_id_map_clear (&inquiry->places);
  g_mutex_clear (&inquiry->mutex);
  g_free (inquiry->times);
  g_free (inquiry->counts);
  g_free (inquiry->untraced);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Inquiry, inquiry_clear)

GArray *
fnl_suspects_list (const FnlSession *session,
                   guint64 frame,
                   FnlRange around,
                   const char *wait_pattern,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (GArray) tracks =
      fnl_query_list_tracks_of_kinds (session, 1 << FNL_TRACK_THREAD | 1 << FNL_TRACK_GPU_QUEUE);
  g_autoptr (FnlWaits) waits = fnl_waits_new (session, wait_pattern);
  g_autoptr (GArray) idles = NULL;
  g_auto (FnlScan) scan = { 0 };
  g_auto (Inquiry) inquiry = {
    .session = session,
    .frame = fnl_frames_get_range (session, FNL_FRAME_GAME, frame),
    .own_thread = fnl_frames_find_thread (session),
    .suspects = g_array_new (FALSE, FALSE, sizeof (FnlSuspect)),
    .candidates = g_array_new (FALSE, FALSE, sizeof (Candidate)),
  };

  g_mutex_init (&inquiry.mutex);
  g_array_set_clear_func (inquiry.suspects, suspect_clear);
  fnl_scan_init (&scan, session, &(FnlQuery){ around, tracks, FNL_PER_GAME_FRAME });

  /* Frames that overlap may leave it out of the range around it. */
  if (frame - scan.first_frame >= scan.n_frames)
    return g_steal_pointer (&inquiry.suspects);

  if (!find_candidates (&inquiry, tracks, cancellable, error))
    return NULL;

  inquiry.first_frame = scan.first_frame;
  inquiry.n_frames = scan.n_frames;
  inquiry.own_offset = frame - scan.first_frame;
  inquiry.times = g_new0 (FnlTime, inquiry.candidates->len * scan.n_frames);
  inquiry.counts = g_new0 (FnlTime, inquiry.candidates->len * scan.n_frames);
  inquiry.untraced = g_new (FnlTime, scan.n_frames);

  for (guint64 i = 0; i < scan.n_frames; i++)
    inquiry.untraced[i] = fnl_range_length (get_frame (&inquiry, i));

  if (!fnl_scan_run (&scan, note_traced_time, note_totals, &inquiry, cancellable, error)
      || (idles = fnl_idle_list (session, around, cancellable, error)) == NULL)
    return NULL;

  add_timers (&inquiry, waits);
  add_stalls (&inquiry, idles);

  if (inquiry.own_thread != FNL_ID_NONE)
    add_untraced_time (&inquiry);

  assign_blame (&inquiry);

  return g_steal_pointer (&inquiry.suspects);
}
