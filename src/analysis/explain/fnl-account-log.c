/* Works out where the time of a frame in a frame log went, from the log's columns of busy times. */

#include "config.h"

#include "fnl-account-private.h"
#include "frames/fnl-frame-summary.h"
#include "math/fnl-summary-private.h"

/* Thresholds for how busy the CPU or the GPU is, as shares of a frame. */
#define SATURATED 0.95
#define NEARLY_SATURATED 0.85
#define MOSTLY 0.5

/* A log may list a frame's GPU time up to this many rows away from the frame that it held up. */
#define GPU_LAG 2

/* A frame cap is recognised when the lengths of N_EVEN_FRAMES frames vary by at most EVEN_SPREAD of
 * a frame, while their GPU times vary by UNEVEN_SPREAD or more. */
#define N_EVEN_FRAMES 32
#define EVEN_SPREAD 0.01
#define UNEVEN_SPREAD 0.03

/* The times that a frame log gives for one rendered frame. */
typedef struct
{
  FnlTime length;
  const char *thread; /* the busiest thread, or NULL */
  FnlTime cpu;
  FnlTime gpu;
  FnlTime in_present;
  FnlTime in_waits; /* the time that the game thread waited */
  gboolean has_vsync;
  gboolean has_own_cap; /* the game sleeps to keep a rate, which hides how long the CPU worked */
} Figures;

static FnlTime
read_busiest_thread (const FnlLogColumns *log, guint64 row, const char **name)
{
  FnlTime most = 0;

  for (const FnlLogThread *it = log->threads; it < log->threads + FNL_N_LOG_THREADS; it++)
    {
      FnlTime busy = it->busy != NULL ? fnl_log_read_time (log, it->busy, row)
                                      : fnl_log_sum_series (log, it->name, FALSE, row);

      if (busy > most && name != NULL)
        *name = it->name;

      most = MAX (most, busy);
    }

  return most;
}

FnlTime
fnl_log_measure_work (const FnlLogColumns *log, guint64 index)
{
  return read_busiest_thread (log, fnl_log_find_rendered_frame (log, index).row, NULL);
}

/* Finds a time in @column that is over twice its own frame's length, and so must have held up
 * another frame. Returns the row of the longest within @reach of @row, or @row if there is none. */
static guint64
find_overlong_row (const FnlLogColumns *log, const FnlCounter *column, guint64 row, guint reach)
{
  const FnlPagedArray *rows = &log->session->frames[FNL_FRAME_GAME];
  guint64 best = row;

  for (guint64 i = row - MIN (reach, row - rows->first); i <= row + reach && i < rows->end; i++)
    if (fnl_log_read_time (log, column, i) / 2 > fnl_log_find_rendered_frame (log, i).length
        && fnl_log_read_time (log, column, i) > fnl_log_read_time (log, column, best))
      best = i;

  return best;
}

static FnlTime
measure_misfit (const FnlLogColumns *log, guint64 row, FnlTime length)
{
  FnlTime busy = read_busiest_thread (log, row, NULL);

  return ABS (length - busy);
}

FnlLogRows
fnl_log_find_rows (const FnlAccountant *accountant, guint64 index)
{
  const FnlLogColumns *log = accountant->log;
  const FnlPagedArray *all = &log->session->frames[FNL_FRAME_GAME];
  FnlLogFrame frame = fnl_log_find_rendered_frame (log, index);
  FnlLogRows rows = { frame.row, frame.row, frame.row };

  /* With frame generation, a hitch's CPU time may be listed one row late, since the last picture
   * stays on the screen while the game works. So use the next row if it fits much better. */
  if (log->generated != NULL && frame.next_row < all->end
      && measure_misfit (log, frame.next_row, frame.length)
             < measure_misfit (log, frame.row, frame.length) / 2)
    rows.cpu = frame.next_row;

  if (!fnl_cadences_get (accountant->cadences, index).is_hitch)
    return rows;

  rows.gpu =
      find_overlong_row (log, log->gpu, frame.row, MAX (GPU_LAG, frame.next_row - frame.row));

  /* If frames run from one present to the next, a frame starts with the present that the previous
   * row lists. So the neighbouring rows are searched too. */
  rows.present = find_overlong_row (log, log->in_present, frame.row, 1);

  return rows;
}

/* Whether the frames around the one at @index have lengths so even that a frame cap must hold
 * them. */
static gboolean
is_evened_out (const FnlLogColumns *log, guint64 index, FnlTime length)
{
  const FnlPagedArray *rows = &log->session->frames[FNL_FRAME_GAME];
  FnlTime times[N_EVEN_FRAMES];
  guint64 first;

  if (log->gpu == NULL || fnl_paged_array_length (rows) < N_EVEN_FRAMES)
    return FALSE;

  first = MIN (index - MIN (N_EVEN_FRAMES / 2, index - rows->first), rows->end - N_EVEN_FRAMES);

  for (guint i = 0; i < N_EVEN_FRAMES; i++)
    times[i] = fnl_log_find_rendered_frame (log, first + i).length;

  if (fnl_measure_spread (times, N_EVEN_FRAMES) > EVEN_SPREAD * (double) length)
    return FALSE;

  for (guint i = 0; i < N_EVEN_FRAMES; i++)
    times[i] = fnl_log_read_time (log, log->gpu, fnl_log_find_rendered_frame (log, first + i).row);

  return fnl_measure_spread (times, N_EVEN_FRAMES) >= UNEVEN_SPREAD * (double) length;
}

static Figures
read_figures (const FnlAccountant *accountant, guint64 index, FnlCadence cadence)
{
  const FnlLogColumns *log = accountant->log;
  FnlLogRows rows = fnl_log_find_rows (accountant, index);
  double load = fnl_log_read_value (log, log->gpu_load, rows.gpu) / 100;
  Figures figures = {
    .length = fnl_log_find_rendered_frame (log, index).length,
    .gpu = fnl_log_read_time (log, log->gpu, rows.gpu),
    .in_present = fnl_log_read_time (log, log->in_present, rows.present),
    .in_waits = fnl_log_sum_series (log, log->threads[0].name, TRUE, rows.cpu),
    .has_vsync = fnl_log_read_value (log, log->sync_interval, rows.cpu) >= 1,
  };

  figures.cpu = read_busiest_thread (log, rows.cpu, &figures.thread);

  if (log->gpu == NULL && !cadence.is_hitch && load >= SATURATED)
    figures.gpu = (FnlTime) (MIN (load, 1) * (double) figures.length);

  /* If the log has no CPU time, count all time outside the present call as busy, as PresentMon 2
   * does. This needs GPU times, without which a wait for the GPU would be taken for CPU work. */
  if (figures.thread == NULL && figures.gpu > 0 && log->in_present != NULL && !cadence.is_capped)
    {
      figures.thread = FNL_LOG_CPU;
      figures.cpu = MAX (figures.length - figures.in_present, 0);
    }

  /* PresentMon counts the sleep of a game's own frame cap as busy time. So discard the CPU time if
   * the frame lengths are so even that they show such a cap. */
  if (g_strcmp0 (figures.thread, FNL_LOG_CPU) == 0 && !cadence.is_slow
      && (double) figures.cpu >= NEARLY_SATURATED * (double) figures.length
      && is_evened_out (log, index, figures.length))
    {
      figures.thread = NULL;
      figures.cpu = 0;
      figures.has_own_cap = TRUE;
    }

  return figures;
}

static double
get_share (const Figures *figures, FnlTime time)
{
  return MIN ((double) time / (double) MAX (figures->length, 1), 1);
}

static FnlLimiter
judge (const Figures *figures, FnlCadence cadence)
{
  double cpu = get_share (figures, figures->cpu), gpu = get_share (figures, figures->gpu);
  gboolean is_held = get_share (figures, figures->in_present) >= 1 - NEARLY_SATURATED;

  /* PresentMon counts all time outside the present call as CPU time, even waits for the GPU, so a
   * saturated GPU is the limiter however high that time is. Even a present that does not block
   * takes some time, so without vsync a lower share of the frame counts as a saturated CPU. */
  gboolean is_all_cpu = g_strcmp0 (figures->thread, FNL_LOG_CPU) == 0;
  double cpu_saturated = is_all_cpu && !figures->has_vsync ? NEARLY_SATURATED : SATURATED;

  if (gpu >= SATURATED && (gpu >= cpu || is_all_cpu))
    return FNL_LIMITER_GPU;

  if (gpu >= NEARLY_SATURATED && is_held && !figures->has_vsync)
    return FNL_LIMITER_GPU;

  if (cpu < cpu_saturated && gpu < SATURATED
      && (cadence.is_capped || figures->has_own_cap
          || (figures->has_vsync && is_held && !cadence.is_slow)))
    return FNL_LIMITER_PACING;

  if (MAX (cpu, gpu) >= MOSTLY)
    return gpu > cpu ? FNL_LIMITER_GPU : FNL_LIMITER_CPU;

  return get_share (figures, MAX (figures->in_present, figures->in_waits)) >= MOSTLY
             ? FNL_LIMITER_BLOCKED
             : FNL_LIMITER_UNKNOWN;
}

/* Scales a @time of the rendered frame down to a displayed frame of @length, which frame generation
 * makes shorter. */
static FnlTime
scale_to (const Figures *figures, FnlTime time, FnlTime length)
{
  return length == figures->length ? MIN (time, length)
                                   : (FnlTime) (get_share (figures, time) * (double) length);
}

FnlFrameAccount
fnl_log_take_account (const FnlAccountant *accountant, guint64 index)
{
  FnlCadence cadence = fnl_cadences_get (accountant->cadences, index);
  Figures figures = read_figures (accountant, index, cadence);
  FnlFramePath *path =
      fnl_frame_path_new (fnl_frames_get_range (accountant->session, FNL_FRAME_GAME, index));
  FnlTime length = fnl_range_length (path->range);
  FnlFrameLimit limit = { judge (&figures, cadence), TRUE, figures.thread,
                          scale_to (&figures, figures.cpu, length),
                          scale_to (&figures, figures.gpu, length) };
  FnlTime busy = MIN (MAX (limit.cpu, limit.gpu), length);
  FnlTime waited = scale_to (&figures, MAX (figures.in_present, figures.in_waits), length);

  /* The frame cap took all of the frame that was not busy time. If the log has no busy times, use
   * the length of the waits instead. */
  if (limit.limiter == FNL_LIMITER_PACING)
    limit.pacing = waited = busy > 0 ? length - busy : waited;

  if (limit.limiter == FNL_LIMITER_BLOCKED)
    limit.thread =
        figures.in_waits > figures.in_present ? accountant->log->threads[0].name : FNL_LOG_CPU;

  path->totals[FNL_PATH_RUNNING] = busy;
  path->totals[FNL_PATH_BLOCKED] = MIN (waited, length - busy);
  path->totals[FNL_PATH_UNTRACED] = length - busy - path->totals[FNL_PATH_BLOCKED];

  return (FnlFrameAccount){ path, limit };
}
