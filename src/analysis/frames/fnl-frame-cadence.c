#include "config.h"

#include "fnl-frame-cadence-private.h"

#include <math.h>

#include "fnl-frame-summary.h"
#include "fnl-parallel.h"
#include "math/fnl-summary-private.h"

/* Frames are judged in windows that overlap by half, so each frame lies in two. */
#define WINDOW_STEP 16
#define WINDOW_LENGTH (2 * WINDOW_STEP)
#define MIN_STEADY_FRAMES 8

#define HITCH_RATIO 1.5

/* A frame shorter than this share of the cap's period does not count as capped: after a hitch, a
 * game may skip its waits until it has caught up. */
#define CATCH_UP_RATIO 0.25

/* Frames are steady when STEADY_SHARE of them lie within STEADY_BAND of their median. */
#define STEADY_SHARE 0.6
#define STEADY_BAND 0.3

/* Thresholds for recognising a frame cap, as shares of its period. RATE_TOLERANCE is how far the
 * period may be from that of a common frame rate, EXACT_JITTER how much exactly paced frames may
 * vary, and MOST_WORK the most work that still leaves room for a wait. */
#define RATE_TOLERANCE 0.01
#define EXACT_JITTER 0.01
#define MOST_WORK 0.9

/* A frame limiter that keeps to a schedule makes up for a late frame with an early one, so
 * neighbouring frame lengths correlate by about -0.5. A correlation below this threshold counts as
 * such a schedule. A window has too few frames to measure it, so SCHEDULE_REACH frames on each side
 * are used. */
#define SCHEDULE_CORRELATION (-0.3)
#define SCHEDULE_REACH 64

/* A frame cap is looked for only if the frames run back to back: their lengths must add up to the
 * time that they span, to within 1 - LEAST_COVER. */
#define LEAST_COVER 0.9

#define N_PROBED_FRAMES 8

typedef struct
{
  FnlTime median;
  FnlTime period; /* the frame time that a cap enforces, or 0 without a cap */
} Window;

struct _FnlCadences
{
  const FnlSession *session;
  FnlWorkFunc func;
  gconstpointer data;
  guint64 first_window;
  Window windows[];
};

static gboolean
is_common_rate (double period)
{
  static const guint rates[] = { 24, 25, 30,  40,  45,  48,  50,  60, 72,
                                 75, 90, 100, 120, 144, 165, 240, 360 };

  for (gsize i = 0; i < G_N_ELEMENTS (rates); i++)
    if (fabs (period * rates[i] / FNL_SECOND - 1) <= RATE_TOLERANCE)
      return TRUE;

  return FALSE;
}

static gboolean
is_steady (FnlTime length, FnlTime median)
{
  return fabs ((double) (length - median)) <= STEADY_BAND * (double) median;
}

/* Whether the frames around the one at @middle average a common frame rate, with late frames
 * followed by early ones, as under a frame limiter that keeps to a schedule. */
static gboolean
keeps_schedule (const FnlCadences *self, guint64 middle, FnlTime median)
{
  const FnlPagedArray *frames = &self->session->frames[FNL_FRAME_GAME];
  double lengths[2 * SCHEDULE_REACH];
  double mean = 0, variance = 0, covariance = 0;
  guint n_lengths = 0;

  for (guint64 i = middle - MIN (SCHEDULE_REACH, middle - frames->first);
       i < MIN (middle + SCHEDULE_REACH, frames->end); i++)
    if (is_steady (fnl_frames_get_length (self->session, i), median))
      mean += lengths[n_lengths++] = (double) fnl_frames_get_length (self->session, i);

  mean /= MAX (n_lengths, 1);

  for (guint i = 1; i < n_lengths; i++)
    {
      variance += (lengths[i] - mean) * (lengths[i] - mean);
      covariance += (lengths[i] - mean) * (lengths[i - 1] - mean);
    }

  return is_common_rate (mean) && covariance < SCHEDULE_CORRELATION * variance;
}

static gboolean
are_back_to_back (const FnlCadences *self, guint64 first, guint n_frames)
{
  FnlRange extent = {
    fnl_frames_get_range (self->session, FNL_FRAME_GAME, first).start,
    fnl_frames_get_range (self->session, FNL_FRAME_GAME, first + n_frames - 1).end
  };
  double total = 0;

  for (guint64 i = first; i < first + n_frames; i++)
    total += (double) fnl_frames_get_length (self->session, i);

  return fabs (total - (double) fnl_range_length (extent)) <= (1 - LEAST_COVER) * total;
}

/* Whether a frame cap holds the @n_frames from @first on. Their lengths must be steady. If they do
 * not match a common frame rate exactly, their work must leave room for a wait, and they must
 * either keep to a schedule or vary much less than that work. */
static gboolean
has_cap (const FnlCadences *self, guint64 first, guint n_frames, FnlTime median)
{
  guint64 steady[WINDOW_LENGTH];
  FnlTime lengths[WINDOW_LENGTH], work[N_PROBED_FRAMES], most_work;
  double exact = EXACT_JITTER * (double) median, spread;
  guint n_steady = 0;

  for (guint64 i = first; i < first + n_frames; i++)
    if (is_steady (fnl_frames_get_length (self->session, i), median))
      {
        steady[n_steady] = i;
        lengths[n_steady++] = fnl_frames_get_length (self->session, i);
      }

  if (n_steady < MIN_STEADY_FRAMES || n_steady < STEADY_SHARE * n_frames
      || !are_back_to_back (self, first, n_frames))
    return FALSE;

  spread = fnl_measure_spread (lengths, n_steady);

  if (spread <= exact && is_common_rate ((double) median))
    return TRUE;

  for (guint i = 0; i < N_PROBED_FRAMES; i++)
    work[i] = self->func (steady[i * n_steady / N_PROBED_FRAMES], self->data);

  /* Take the second highest work time, since the frame with the most may have missed the cap. */
  most_work = fnl_select_value (work, N_PROBED_FRAMES, N_PROBED_FRAMES - 2);

  return most_work > 0 && (double) most_work < MOST_WORK * (double) median
         && (fnl_measure_spread (work, N_PROBED_FRAMES) > 3 * MAX (spread, exact / 2)
             || keeps_schedule (self, first + n_frames / 2, median));
}

/* Finds the median frame length and the frame cap of one window of frames. Windows at the ends of
 * the trace are moved inwards, so that all are equally long. */
static void
judge_window (gsize offset, guint worker, gpointer data)
{
  FnlCadences *self = data;
  const FnlPagedArray *frames = &self->session->frames[FNL_FRAME_GAME];
  guint64 n_all = fnl_paged_array_length (frames);
  guint n_frames = MIN (n_all, WINDOW_LENGTH);
  guint64 first =
      frames->first
      + MIN ((MAX (self->first_window + offset, 1) - 1) * WINDOW_STEP, n_all - n_frames);
  FnlTime lengths[WINDOW_LENGTH], median;

  for (guint i = 0; i < n_frames; i++)
    lengths[i] = fnl_frames_get_length (self->session, first + i);

  median = fnl_select_value (lengths, n_frames, (n_frames - 1) / 2);
  self->windows[offset] = (Window){ median, has_cap (self, first, n_frames, median) ? median : 0 };
}

static guint64
get_earlier_window (const FnlSession *session, guint64 index)
{
  return (index - session->frames[FNL_FRAME_GAME].first) / WINDOW_STEP;
}

FnlCadences *
fnl_cadences_new (const FnlSession *session,
                  guint64 first_frame,
                  guint64 n_frames,
                  FnlWorkFunc func,
                  gconstpointer data)
{
  guint64 first = get_earlier_window (session, first_frame);
  guint64 n_windows =
      n_frames > 0 ? get_earlier_window (session, first_frame + n_frames - 1) + 2 - first : 0;
  FnlCadences *self = g_malloc (sizeof (FnlCadences) + n_windows * sizeof (Window));

  *self = (FnlCadences){ session, func, data, first };
  fnl_parallel_for (n_windows, judge_window, self);

  return self;
}

FnlCadence
fnl_cadences_get (const FnlCadences *self, guint64 index)
{
  const Window *windows =
      &self->windows[get_earlier_window (self->session, index) - self->first_window];
  double length = (double) fnl_frames_get_length (self->session, index);
  double median = (double) MAX (windows[0].median, windows[1].median);
  FnlTime period = MAX (windows[0].period, windows[1].period);

  return (FnlCadence){
    .is_slow = length > FNL_SLOW_RATIO * median,
    .is_hitch = length > HITCH_RATIO * median,
    .is_capped = period > 0 && length <= FNL_SLOW_RATIO * (double) period
                 && length >= CATCH_UP_RATIO * (double) period,
    .period = period,
  };
}
