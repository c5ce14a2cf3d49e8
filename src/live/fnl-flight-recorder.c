#include "config.h"

#include "fnl-flight-recorder.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "export/fnl-export-frame.h"
#include "export/fnl-export.h"
#include "fnl-error.h"

/* Spikes in close succession share one file, until it covers this many times `spike_margin`. */
#define MAX_MARGINS 8

/* The start of an unfinished frame is kept for up to this long, even beyond `keep_time`, so that
 * the frame can be saved whole if it ends as a spike. */
#define LONGEST_AWAITED_FRAME (30 * FNL_SECOND)

/* A frame that has run this long past the spike threshold is saved without waiting for its end. */
#define HANG_PATIENCE FNL_SECOND

/* Dropping old data visits all tasks and rows, so it is put off until at least 1/32 of the kept
 * time can be dropped at once. */
#define STEPS_PER_LENGTH 32

/* Spikes are skipped while this many saves are queued, since each save holds a snapshot and so
 * keeps its memory alive. */
#define MAX_QUEUED_SAVES 4

struct _FnlFlightRecorder
{
  FnlFlightSettings settings;
  void (*saved) (const char *path, const GError *error, gpointer data);
  gpointer data;
  GThreadPool *saver;
  guint n_spikes;
  guint last_number;

  FnlTime complete_until;
  FnlTime received_until;
  FnlTime seen_until; /* the end of the last frame that was checked for a spike */
  FnlRange pending;   /* the spike to save once the data after it has arrived; or empty */

  gboolean has_seen_hang; /* the unfinished frame is over the threshold by HANG_PATIENCE */
  char *hang_path;        /* the file that the unfinished frame was saved to, or NULL */
  /* The file to overwrite with `pending`, if that spike was saved earlier as a hang; or NULL. */
  char *pending_path;
};

typedef struct
{
  FnlSession *session; /* the snapshot to save, or NULL to delete the file at `path` */
  FnlRange range;
  char *path;
  gboolean is_new;
} Save;

static void
run_save (gpointer job, gpointer data)
{
  FnlFlightRecorder *self = data;
  g_autofree Save *save = job;
  g_autoptr (FnlSession) session = save->session;
  g_autofree char *path = save->path;
  g_autoptr (GError) error = NULL;

  if (session != NULL)
    fnl_export (session, save->range, FNL_EXPORT_FNL, path, NULL, &error);
  else if (g_remove (path) == 0)
    {
      g_autofree char *name = g_filename_display_name (path);

      error = g_error_new (FNL_ERROR, FNL_ERROR_NO_DATA,
                           _ ("The game was shutting down and not stuck, so %s was removed"), name);
    }

  if (error != NULL || save->is_new)
    self->saved (error == NULL ? path : NULL, error, self->data);
}

FnlFlightRecorder *
fnl_flight_recorder_new (void (*saved) (const char *path, const GError *error, gpointer data),
                         gpointer data)
{
  FnlFlightRecorder *self = g_new (FnlFlightRecorder, 1);

  *self = (FnlFlightRecorder){
    .saved = saved,
    .data = data,
    .complete_until = FNL_TIME_LIMIT,
    .received_until = FNL_TIME_LIMIT,
    .seen_until = FNL_TIME_NONE,
  };
  self->saver = g_thread_pool_new (run_save, self, 1, FALSE, NULL);
  return self;
}

void
fnl_flight_recorder_free (FnlFlightRecorder *self)
{
  g_thread_pool_free (self->saver, FALSE, TRUE);
  g_free ((char *) self->settings.spike_stem);
  g_free (self->hang_path);
  g_free (self->pending_path);
  g_free (self);
}

void
fnl_flight_recorder_configure (FnlFlightRecorder *self, const FnlFlightSettings *settings)
{
  g_autofree char *old_stem = (char *) self->settings.spike_stem;

  self->settings = *settings;
  self->settings.spike_stem = g_strdup (settings->spike_stem);
  self->settings.spike_margin = MIN (settings->spike_margin, FNL_TIME_LIMIT / (2 * MAX_MARGINS));
}

const FnlFlightSettings *
fnl_flight_recorder_get_settings (const FnlFlightRecorder *self)
{
  return &self->settings;
}

void
fnl_flight_recorder_set_complete_until (FnlFlightRecorder *self, FnlTime time)
{
  self->complete_until = time;
}

void
fnl_flight_recorder_set_received_until (FnlFlightRecorder *self, FnlTime time)
{
  self->received_until = time;
}

static FnlTime
get_received_end (const FnlFlightRecorder *self, const FnlSession *session)
{
  return MIN (session->extent.end, self->received_until);
}

/* Returns the path for the next spike file, skipping numbers that an earlier recording has used. */
static char *
dup_unused_path (FnlFlightRecorder *self)
{
  while (TRUE)
    {
      g_autofree char *path =
          g_strdup_printf ("%s-spike-%03u.fnl", self->settings.spike_stem, ++self->last_number);

      if (!g_file_test (path, G_FILE_TEST_EXISTS))
        return g_steal_pointer (&path);
    }
}

/* Queues a spike file for the saving thread. Takes ownership of @path. */
static void
queue_save (FnlFlightRecorder *self,
            FnlSession *session,
            FnlRange range,
            char *path,
            gboolean is_new)
{
  Save save = { session != NULL ? fnl_session_ref (session) : NULL, range, path, is_new };

  g_thread_pool_push (self->saver, g_memdup2 (&save, sizeof save), NULL);
}

/* Queues @range to be saved to a new spike file. Returns its path, or NULL if it is not saved. */
static char *
save_new_spike (FnlFlightRecorder *self, FnlSession *session, FnlRange range)
{
  g_autoptr (GError) error = NULL;
  char *path;

  if (self->settings.spike_stem == NULL)
    return NULL;

  if (self->n_spikes == FNL_MAX_SPIKE_FILES)
    error = g_error_new (FNL_ERROR, FNL_ERROR_LIMIT,
                         _ ("Only the first %d spikes are saved; try a higher threshold"),
                         FNL_MAX_SPIKE_FILES);
  else if (!session->is_complete && g_thread_pool_unprocessed (self->saver) >= MAX_QUEUED_SAVES)
    error = g_error_new_literal (
        FNL_ERROR, FNL_ERROR_LIMIT,
        _ ("Spikes came faster than they could be saved, and some were left out"));

  if (error != NULL)
    {
      self->saved (NULL, error, self->data);
      return NULL;
    }

  self->n_spikes++;
  path = dup_unused_path (self);
  queue_save (self, session, range, g_strdup (path), TRUE);

  return path;
}

static void
save_pending (FnlFlightRecorder *self, FnlSession *session)
{
  FnlRange range = self->pending;

  self->pending = (FnlRange){ 0, 0 };
  if (self->pending_path != NULL)
    queue_save (self, session, range, g_steal_pointer (&self->pending_path), FALSE);
  else if (range.start < range.end)
    g_free (save_new_spike (self, session, range));
}

static const FnlPagedArray *
get_frames (const FnlSession *session)
{
  return &session
              ->frames[session->frames[FNL_FRAME_GAME].end > 0 ? FNL_FRAME_GAME : FNL_FRAME_RENDER];
}

/* Returns the time at which the spike file for @frame starts: `spike_margin` before it, or earlier
 * if explaining the spike needs more preceding frames. */
static FnlTime
get_spike_start (const FnlFlightRecorder *self, const FnlSession *session, const FnlFrame *frame)
{
  return MIN (frame->start - self->settings.spike_margin,
              fnl_export_get_frame_range (get_frames (session), frame).start);
}

static void
add_spike (FnlFlightRecorder *self, FnlSession *session, const FnlFrame *frame)
{
  FnlTime margin = self->settings.spike_margin;
  FnlRange around = fnl_range_intersect (
      (FnlRange){ get_spike_start (self, session, frame), frame->end + margin }, FNL_RANGE_ALL);

  if (frame->start >= self->pending.end
      || frame->start - self->pending.start > MAX_MARGINS * margin)
    save_pending (self, session);

  self->pending =
      (FnlRange){ self->pending.start < self->pending.end ? self->pending.start : around.start,
                  around.end };
}

static gboolean
is_spike (const FnlFlightRecorder *self, FnlTime length)
{
  return self->settings.spike_threshold > 0 && length > self->settings.spike_threshold;
}

/* Saves a frame that has not ended, since the game or the viewer may be killed before it does. */
static void
save_hang (FnlFlightRecorder *self, FnlSession *session, const FnlFrame *frame)
{
  FnlRange range = { get_spike_start (self, session, frame), frame->end };

  if (self->has_seen_hang || !is_spike (self, frame->end - frame->start - HANG_PATIENCE))
    return;

  self->has_seen_hang = TRUE;
  self->hang_path = save_new_spike (self, session, fnl_range_intersect (range, FNL_RANGE_ALL));
}

/* Checks whether @frame, which has ended, is a spike, and if so makes it pending for saving. */
static void
look_at_frame (FnlFlightRecorder *self, FnlSession *session, const FnlFrame *frame)
{
  g_autofree char *hang_path = g_steal_pointer (&self->hang_path);
  gboolean has_lost_start =
      frame->start <= session->extent.start && session->extent.start > session->origin;

  self->has_seen_hang = FALSE;
  self->seen_until = MAX (self->seen_until, frame->end);

  /* A frame that was saved as a hang is normally saved again when it ends. Keep the first file if
   * the frame's start has been dropped from memory since. */
  if (!is_spike (self, frame->end - frame->start) || (hang_path != NULL && has_lost_start))
    return;

  /* A pending spike can overwrite only one hang's file, so save it before adding a second hang. */
  if (hang_path != NULL && self->pending_path != NULL)
    save_pending (self, session);

  add_spike (self, session, frame);
  if (hang_path != NULL)
    self->pending_path = g_steal_pointer (&hang_path);
}

static void
look_for_spikes (FnlFlightRecorder *self, FnlSession *session)
{
  const FnlPagedArray *frames = get_frames (session);

  for (guint64 i = fnl_paged_array_search (frames, self->seen_until); i < frames->end; i++)
    {
      const FnlFrame *frame = fnl_paged_array_get (frames, i);

      if ((frame->is_unfinished ? frame->start + HANG_PATIENCE : frame->end) > self->received_until)
        break;

      if (frame->is_unfinished && !session->is_complete)
        save_hang (self, session, frame);
      else
        look_at_frame (self, session, frame);
    }

  if (session->is_complete
      || MIN (get_received_end (self, session), self->complete_until) >= self->pending.end)
    save_pending (self, session);

  /* A saved hang that never ended was only the time between the last frame and the game's exit, so
   * delete its file. */
  if (session->is_complete && self->hang_path != NULL)
    queue_save (self, NULL, FNL_RANGE_ALL, g_steal_pointer (&self->hang_path), FALSE);
}

/* The time at which the current frame's spike file would start, if that frame became a spike. */
static FnlTime
get_next_spike_start (const FnlFlightRecorder *self, const FnlSession *session)
{
  FnlTime earliest = MAX (get_received_end (self, session), session->extent.start)
                     - LONGEST_AWAITED_FRAME - self->settings.spike_margin;

  return MAX (get_spike_start (self, session, &(FnlFrame){ self->seen_until, self->seen_until }),
              earliest);
}

static FnlTime
get_time_horizon (const FnlFlightRecorder *self, const FnlSession *session)
{
  FnlTime horizon = session->extent.end - self->settings.keep_time;

  if (self->settings.spike_threshold > 0 && self->seen_until != FNL_TIME_NONE)
    horizon = MIN (horizon, get_next_spike_start (self, session));
  else if (self->settings.spike_threshold > 0)
    horizon = MIN (horizon, self->received_until - self->settings.spike_margin);
  if (self->pending.start < self->pending.end)
    horizon = MIN (horizon, self->pending.start);

  return horizon;
}

FnlTime
fnl_flight_recorder_update (FnlFlightRecorder *self, FnlSession *session, gsize memory_size)
{
  const FnlFlightSettings *settings = &self->settings;
  FnlTime horizon = FNL_TIME_NONE;

  look_for_spikes (self, session);

  if (settings->keep_time > 0)
    horizon = get_time_horizon (self, session);

  /* Keep a share of the time that fits `keep_size`, assuming that memory use is even over time; the
   * next update corrects any error. The last 100 ms are always kept, since dropping them would not
   * free their half-filled chunks. */
  if (settings->keep_size > 0 && memory_size > settings->keep_size)
    {
      double length = (double) fnl_range_length (session->extent) * 0.9
                      * (double) settings->keep_size / (double) memory_size;

      horizon = MAX (horizon, session->extent.end - MAX ((FnlTime) length, 100 * FNL_MILLISECOND));
    }

  return horizon > session->extent.start + fnl_range_length (session->extent) / STEPS_PER_LENGTH
             ? horizon
             : FNL_TIME_NONE;
}
