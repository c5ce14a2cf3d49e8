#include "config.h"

#include <math.h>

#include "fnl-compare-private.h"
#include "fnl-frame-summary.h"
#include "fnl-scan-private.h"
#include "fnl-stat-sheet.h"
#include "fnl-waits.h"

/* Subjects of one kind, and how many frames each side has of that kind. */
typedef struct
{
  FnlSubjects *all;
  GPtrArray *list;
  GHashTable *by_name;
  const char *kind;
  guint64 n_frames[FNL_N_SIDES];
} Family;

typedef struct
{
  Family *family;
  FnlSide side;
  FnlScan scan;
  const FnlWaits *waits;
  FnlSubject **by_timer;
  GMutex mutex;
} Reading;

static Family
family_start (FnlSubjects *all, GPtrArray *list, const char *kind)
{
  return (Family){ all, list, g_hash_table_new (g_str_hash, g_str_equal), kind };
}

/* A side that lacks a subject has a run of zeros. */
static void
family_finish (Family *family)
{
  GHashTableIter iter;
  gpointer subject;

  for (g_hash_table_iter_init (&iter, family->by_name);
       g_hash_table_iter_next (&iter, NULL, &subject);)
    for (FnlSide side = 0; side < FNL_N_SIDES; side++)
      ((FnlSubject *) subject)->sides[side].values.n_frames = family->n_frames[side];

  g_hash_table_unref (family->by_name);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Family, family_finish)

static FnlSubject *
family_ensure (Family *family, const char *name, FnlSide side)
{
  FnlSubject *subject = g_hash_table_lookup (family->by_name, name);

  if (subject == NULL)
    {
      subject = g_new0 (FnlSubject, 1);
      subject->name = g_string_chunk_insert (family->all->names, name);
      subject->kind = family->kind;
      g_hash_table_insert (family->by_name, (gpointer) subject->name, subject);
      g_ptr_array_add (family->list, subject);
    }

  subject->sides[side].values.n_frames = family->n_frames[side];

  return subject;
}

static void
measure (FnlMeasurement *self, guint64 offset, FnlRange frame, double value, guint64 count)
{
  if (self->count == 0 || value > self->highest
      || (value == self->highest && frame.start < self->highest_frame.start))
    {
      self->highest = value;
      self->highest_frame = frame;
    }

  fnl_blocks_add (&self->values, offset, value);
  self->count += count;
}

static void
read_frame (const FnlBatch *batch, gpointer data)
{
  Reading *reading = data;
  const FnlScan *scan = &reading->scan;
  FnlRange frame = fnl_frames_get_range (scan->session, scan->frame_kind, batch->frame);

  g_mutex_lock (&reading->mutex);

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    {
      FnlSubject **subject = &reading->by_timer[it->timer];

      if (*subject == NULL)
        {
          *subject =
              family_ensure (reading->family,
                             fnl_session_get_timer (scan->session, it->timer)->name, reading->side);
          (*subject)->is_cost = !fnl_waits_has (reading->waits, it->timer);
        }

      measure (&(*subject)->sides[reading->side], batch->frame - scan->first_frame, frame,
               (double) it->exclusive, it->count);
      (*subject)->sides[reading->side].inclusive += (double) it->inclusive;
    }

  g_mutex_unlock (&reading->mutex);
}

static gboolean
read_timers (FnlSubjects *self,
             const FnlCompareQuery *query,
             FnlTrackKind kind,
             GCancellable *cancellable,
             GError **error)
{
  g_auto (Family) family = family_start (self, self->timers, fnl_track_kind_get_key (kind));
  gboolean is_done = TRUE;

  for (FnlSide side = 0; side < FNL_N_SIDES && is_done; side++)
    {
      const FnlSession *session = query->sessions[side];
      g_autoptr (GArray) tracks = fnl_query_list_tracks_of_kinds (session, 1 << kind);
      g_autoptr (FnlWaits) waits = fnl_waits_new (session, query->wait_pattern);
      g_autofree FnlSubject **by_timer = g_new0 (FnlSubject *, session->timers.end);
      Reading reading = { &family, side, .waits = waits, .by_timer = by_timer };

      g_mutex_init (&reading.mutex);
      fnl_scan_init (
          &reading.scan, session,
          &(FnlQuery){ query->ranges[side], tracks,
                       kind == FNL_TRACK_GPU_QUEUE ? FNL_PER_GPU_FRAME : FNL_PER_GAME_FRAME });
      family.n_frames[side] = reading.scan.n_frames;
      is_done = fnl_scan_run (&reading.scan, NULL, read_frame, &reading, cancellable, error);
      fnl_scan_clear (&reading.scan);
      g_mutex_clear (&reading.mutex);
    }

  return is_done;
}

static void
read_sheet (Family *family, FnlSide side, const FnlStatSheet *sheet, FnlRange range)
{
  g_autofree double *values = NULL;
  guint first, end;

  fnl_stat_sheet_get_rows (sheet, range, &first, &end);
  family->n_frames[side] = end - first;
  values = g_new (double, end - first);

  for (guint i = 0; i < sheet->n_series && first < end; i++)
    {
      FnlMeasurement *stat =
          &family_ensure (family, sheet->series[i].counter.name, side)->sides[side];

      /* Of series with one name, the first counts. */
      if (stat->count > 0)
        continue;

      fnl_stat_sheet_read (sheet, &sheet->series[i], first, end, values);

      for (guint row = first; row < end; row++)
        if (isfinite (values[row - first]))
          measure (stat, row - first, fnl_stat_sheet_get_row_range (sheet, row),
                   values[row - first], 1);
    }
}

static gboolean
read_stats (FnlSubjects *self,
            const FnlCompareQuery *query,
            GCancellable *cancellable,
            GError **error)
{
  g_auto (Family) family = family_start (self, self->stats, "stat");

  for (FnlSide side = 0; side < FNL_N_SIDES; side++)
    {
      g_autoptr (FnlStatSheet) sheet = NULL;

      if (!fnl_stat_sheet_choose (query->sessions[side], query->ranges[side], &sheet, cancellable,
                                  error))
        return FALSE;

      if (sheet != NULL)
        read_sheet (&family, side, sheet, query->ranges[side]);
    }

  return TRUE;
}

static void
read_frame_times (FnlMeasurement *self, const FnlSession *session, FnlRange range)
{
  guint64 first, end;

  fnl_session_get_whole_frames (session, FNL_FRAME_GAME, range, &first, &end);
  self->values.n_frames = end - MIN (first, end);

  for (guint64 i = first; i < end; i++)
    {
      FnlRange frame = fnl_frames_get_range (session, FNL_FRAME_GAME, i);

      measure (self, i - first, frame, (double) fnl_range_length (frame), 1);
    }
}

gboolean
fnl_subjects_init (FnlSubjects *self,
                   const FnlCompareQuery *query,
                   GCancellable *cancellable,
                   GError **error)
{
  *self = (FnlSubjects){
    .frame = { .is_cost = TRUE },
    .timers = g_ptr_array_new_with_free_func (g_free),
    .stats = g_ptr_array_new_with_free_func (g_free),
    .names = g_string_chunk_new (4096),
  };

  for (FnlSide side = 0; side < FNL_N_SIDES; side++)
    read_frame_times (&self->frame.sides[side], query->sessions[side], query->ranges[side]);

  return read_timers (self, query, FNL_TRACK_THREAD, cancellable, error)
         && read_timers (self, query, FNL_TRACK_GPU_QUEUE, cancellable, error)
         && read_timers (self, query, FNL_TRACK_ASYNC, cancellable, error)
         && read_stats (self, query, cancellable, error);
}

void
fnl_subjects_clear (FnlSubjects *self)
{
  g_clear_pointer (&self->timers, g_ptr_array_unref);
  g_clear_pointer (&self->stats, g_ptr_array_unref);
  g_clear_pointer (&self->names, g_string_chunk_free);
}
