/* The account of a frame of a log, from its columns of busy times. */

#include "config.h"

#include "fnl-account-private.h"
#include "fnl-frame-summary.h"

/* Shares of a frame. */
#define SATURATED 0.95
#define NEARLY_SATURATED 0.85
#define MOSTLY_BUSY 0.5

/* A log has the GPU's time for a frame up to this many rows from the frame that it held up. */
#define GPU_LAG 2

/* Unreal's three, and then PresentMon's one. */
static const struct
{
  const char *name;
  const char *columns[3];
} threads[] = {
  { "GameThread", { "GameThreadTime" } },
  { "RenderThread", { "RenderThreadTime" } },
  { "RHIThread", { "RHIThreadTime" } },
  { "CPU", { "MsCPUBusy", "CPUBusy" } },
};

/* Any may be NULL. */
struct _FnlLogColumns
{
  const FnlCounter *threads[G_N_ELEMENTS (threads)];
  const FnlCounter *gpu;
  const FnlCounter *gpu_load; /* in percent, and over a longer time than a frame */
  const FnlCounter *in_present;
  const FnlCounter *sync_interval;
};

static const FnlCounter *
find_column (const FnlSession *session, const char *const *names)
{
  for (; *names != NULL; names++)
    for (guint i = 0; i < session->n_counters; i++)
      if (g_ascii_strcasecmp (session->counters[i].name, *names) == 0)
        return &session->counters[i];

  return NULL;
}

#define FIND_COLUMN(session, ...) find_column (session, (const char *[]){ __VA_ARGS__, NULL })

FnlLogColumns *
fnl_log_columns_new (const FnlSession *session)
{
  FnlLogColumns *self = g_new (FnlLogColumns, 1);

  *self = (FnlLogColumns){
    .gpu = FIND_COLUMN (session, "MsGPUBusy", "GPUBusy", "MsGPUActive", "GPUTime"),
    .gpu_load = FIND_COLUMN (session, "gpu_load"),
    .in_present = FIND_COLUMN (session, "MsCPUWait", "CPUWait", "MsInPresentAPI"),
    .sync_interval = FIND_COLUMN (session, "SyncInterval"),
  };

  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    self->threads[i] = find_column (session, threads[i].columns);

  return self;
}

/* 0 for NULL, in a gap, and for what is negative. */
static double
read_value (const FnlSession *session, const FnlCounter *column, guint64 index)
{
  double value = column != NULL ? fnl_counter_get_value_at (
                     column, fnl_frames_get_range (session, FNL_FRAME_GAME, index).start)
                                : 0;

  return value > 0 ? value : 0;
}

FnlTime
fnl_log_read_time (const FnlSession *session, const FnlCounter *column, guint64 index)
{
  double nanoseconds = read_value (session, column, index) * FNL_MILLISECOND + 0.5;

  return (FnlTime) MIN (nanoseconds, (double) FNL_TIME_LIMIT);
}

static FnlTime
get_length (const FnlSession *session, guint64 index)
{
  return fnl_range_length (fnl_frames_get_range (session, FNL_FRAME_GAME, index));
}

/* Sets `thread` and `cpu` to the busiest thread. */
static FnlFrameLimit
read_threads (const FnlAccountant *accountant, guint64 index)
{
  FnlFrameLimit limit = { FNL_LIMITER_UNKNOWN };

  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    {
      FnlTime busy = fnl_log_read_time (accountant->session, accountant->log->threads[i], index);

      if (busy > limit.cpu)
        {
          limit.thread = threads[i].name;
          limit.cpu = busy;
        }
    }

  return limit;
}

FnlTime
fnl_log_measure_work (const FnlAccountant *accountant, guint64 index)
{
  return read_threads (accountant, index).cpu;
}

const FnlCounter *
fnl_log_get_limiting_column (const FnlAccountant *accountant, const FnlFrameLimit *limit)
{
  for (gsize i = 0; limit->limiter == FNL_LIMITER_CPU && i < G_N_ELEMENTS (threads); i++)
    if (g_str_equal (limit->thread, threads[i].name))
      return accountant->log->threads[i];

  return limit->limiter == FNL_LIMITER_GPU ? accountant->log->gpu : NULL;
}

guint64
fnl_log_find_gpu_row (const FnlAccountant *accountant, guint64 index)
{
  const FnlSession *session = accountant->session;
  const FnlPagedArray *frames = &session->frames[FNL_FRAME_GAME];
  const FnlCounter *gpu = accountant->log->gpu;
  guint64 row = index;

  if (!fnl_cadences_get (accountant->cadences, index).is_hitch)
    return index;

  for (guint64 i = index - MIN (GPU_LAG, index - frames->first);
       i <= index + GPU_LAG && i < frames->end; i++)
    if (fnl_log_read_time (session, gpu, i) / 2 > get_length (session, i)
        && fnl_log_read_time (session, gpu, i) > fnl_log_read_time (session, gpu, row))
      row = i;

  return row;
}

static FnlTime
read_gpu (const FnlAccountant *accountant, guint64 index, FnlCadence cadence)
{
  const FnlSession *session = accountant->session;
  const FnlLogColumns *log = accountant->log;
  double load = read_value (session, log->gpu_load, index) / 100;

  if (log->gpu == NULL && !cadence.is_hitch && load >= SATURATED)
    return (FnlTime) (MIN (load, 1) * (double) get_length (session, index));

  return fnl_log_read_time (session, log->gpu, fnl_log_find_gpu_row (accountant, index));
}

static FnlLimiter
judge (const FnlAccountant *accountant, guint64 index, FnlFrameLimit limit, FnlCadence cadence)
{
  const FnlSession *session = accountant->session;
  double length = (double) MAX (get_length (session, index), 1);
  double cpu = (double) limit.cpu / length, gpu = (double) limit.gpu / length;
  double in_present =
      (double) fnl_log_read_time (session, accountant->log->in_present, index) / length;
  gboolean has_vsync = read_value (session, accountant->log->sync_interval, index) >= 1;
  gboolean is_held = in_present >= 1 - NEARLY_SATURATED;

  /* PresentMon counts the CPU as busy while it waits for the GPU anywhere but in the present. */
  if (gpu >= SATURATED && (gpu >= cpu || g_strcmp0 (limit.thread, "CPU") == 0))
    return FNL_LIMITER_GPU;

  if (gpu >= NEARLY_SATURATED && is_held && !has_vsync)
    return FNL_LIMITER_GPU;

  if (MAX (cpu, gpu) < SATURATED
      && (cadence.is_capped || (has_vsync && is_held && !cadence.is_hitch)))
    return FNL_LIMITER_PACING;

  if (MAX (cpu, gpu) < MOSTLY_BUSY)
    return FNL_LIMITER_UNKNOWN;

  return gpu > cpu ? FNL_LIMITER_GPU : FNL_LIMITER_CPU;
}

FnlFrameAccount
fnl_log_take_account (const FnlAccountant *accountant, guint64 index)
{
  FnlCadence cadence = fnl_cadences_get (accountant->cadences, index);
  FnlFramePath *path =
      fnl_frame_path_new (fnl_frames_get_range (accountant->session, FNL_FRAME_GAME, index));
  FnlTime length = fnl_range_length (path->range);
  FnlFrameLimit limit = read_threads (accountant, index);
  FnlTime gpu = read_gpu (accountant, index, cadence), busy;

  limit.cpu = MIN (limit.cpu, length);
  limit.gpu = MIN (gpu, length);
  limit.limiter = judge (accountant, index, limit, cadence);
  busy = MAX (limit.cpu, limit.gpu);

  /* Without busy times, only the present tells how much of the frame the cap took. */
  if (limit.limiter == FNL_LIMITER_PACING)
    limit.pacing =
        busy > 0 ? length - busy
                 : MIN (fnl_log_read_time (accountant->session, accountant->log->in_present, index),
                        length);

  path->totals[FNL_PATH_RUNNING] = busy;
  path->totals[FNL_PATH_BLOCKED] = limit.pacing;
  path->totals[FNL_PATH_UNTRACED] = length - busy - limit.pacing;

  return (FnlFrameAccount){ path, limit };
}
