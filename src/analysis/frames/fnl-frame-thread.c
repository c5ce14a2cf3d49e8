#include "config.h"

#include "fnl-frame-thread.h"

#include "fnl-frame-summary.h"

#define N_PROBED_FRAMES 16

/* If even the best thread's spans are further than this share of a frame from the frames' edges on
 * average, the thread that runs the frames is chosen by CPU time instead, where possible. */
#define MAX_LAG 0.5

gboolean
fnl_track_is_profiler_thread (const FnlTrack *track)
{
  return g_strv_contains ((const char *[]){ "fenceline-trace", "fenceline-gpu", NULL },
                          track->info.name);
}

/* Whether @track is a helper thread of a driver, DXVK, VKD3D or Wine. Mesa names its threads
 * PROCESS:QUEUE plus a number, as in "godot3:gdrv0". */
static gboolean
is_driver_thread (const FnlTrack *track)
{
  static const char *const patterns[] = {
    "*:gdrv?", "*:gl?",    "*:zfq?", "*:zcq?", "*:zcfq?", "*:cs?",      "*:rcs?", "*:sh?",
    "*:shlo?", "*:disk$?", "dxvk-*", "vkd3d*", "wine_*",  "llvmpipe-*", "WSI *",  "[vk*] *",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (patterns); i++)
    if (g_pattern_match_simple (patterns[i], track->info.name))
      return TRUE;

  return FALSE;
}

static gboolean
is_game_thread (const FnlTrack *track)
{
  return track->kind == FNL_TRACK_THREAD && !fnl_track_is_profiler_thread (track)
         && !is_driver_thread (track);
}

static FnlRange
get_probed_frame (const FnlSession *session, FnlFrameKind kind, guint probe)
{
  const FnlPagedArray *frames = &session->frames[kind];

  return fnl_frames_get_range (
      session, kind, frames->first + probe * fnl_paged_array_length (frames) / N_PROBED_FRAMES);
}

/* How far the spans of @track are from the edges of @frame: the time from the frame's start to the
 * first span, or from the last outermost span to the frame's end if that is less. The latter
 * recognises a thread whose only span is the present that ends each frame. */
static FnlTime
measure_lag (const FnlSession *session, const FnlTrack *track, FnlRange frame)
{
  const FnlRow *roots = fnl_track_get_row (track, 0, 0);
  FnlTime lag = fnl_range_length (frame);
  FnlSpan span;

  if (fnl_session_get_span (session, fnl_track_find_next (track, frame.start), &span))
    lag = MIN (lag, span.start - frame.start);

  if (roots != NULL && fnl_row_get (roots, fnl_row_search_start (roots, frame.end) - 1, &span)
      && span.start >= frame.start)
    lag = MIN (lag, ABS (frame.end - span.end) + 1);

  return lag;
}

/* The mean of measure_lag() over a few frames, as a share of the frame from 0 to 1. Each frame
 * touches different chunks of spans, so to save reads it stops once the mean must reach @limit. */
static double
measure_mean_lag (const FnlSession *session, FnlFrameKind kind, const FnlTrack *track, double limit)
{
  double total = 0;

  for (guint i = 0; i < N_PROBED_FRAMES && total / N_PROBED_FRAMES < limit; i++)
    {
      FnlRange frame = get_probed_frame (session, kind, i);

      total += frame.start < frame.end ? (double) measure_lag (session, track, frame)
                                             / (double) fnl_range_length (frame)
                                       : 1;
    }

  return total / N_PROBED_FRAMES;
}

static FnlTrackId
find_by_cpu_time (const FnlSession *session)
{
  FnlTrackId best = FNL_ID_NONE;
  double most = 0;

  for (FnlCounterId id = 0; id < session->n_counters; id++)
    {
      const FnlCounter *it = &session->counters[id];
      double total = 0;

      if (it->cpu_time_of == FNL_ID_NONE || it->is_run_delay
          || !is_game_thread (session->tracks[it->cpu_time_of]))
        continue;

      FNL_FOR_ALL (FnlCounterValue, point, &it->values)
        total += point->value;

      if (total > most)
        {
          best = it->cpu_time_of;
          most = total;
        }
    }

  return best;
}

FnlTrackId
fnl_frames_find_thread (const FnlSession *session, FnlFrameKind kind)
{
  const char *name = kind == FNL_FRAME_GAME ? "GameThread" : "RenderThread";
  FnlTrackId best = FNL_ID_NONE, busiest;
  double best_lag = 1;

  if (fnl_paged_array_length (&session->frames[kind]) == 0)
    return FNL_ID_NONE;

  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    {
      const FnlTrack *track = session->tracks[id];
      gboolean has_name = g_str_has_prefix (track->info.name, name);
      double lag = is_game_thread (track)
                       ? measure_mean_lag (session, kind, track, has_name ? 1 : best_lag)
                       : 1;

      if (lag < 1 && has_name)
        return id;

      if (lag < best_lag)
        {
          best = id;
          best_lag = lag;
        }
    }

  if (best_lag > MAX_LAG && kind == FNL_FRAME_GAME
      && (busiest = find_by_cpu_time (session)) != FNL_ID_NONE)
    return busiest;

  return best;
}
