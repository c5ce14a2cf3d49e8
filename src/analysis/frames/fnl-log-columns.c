#include "config.h"

#include "fnl-log-columns-private.h"

#include "fnl-basics.h"
#include "fnl-frame-summary.h"
#include "fnl-waits.h"
#include "frames/fnl-frame-sources.h"

#define EXCLUSIVE_PREFIX "Exclusive/"
#define GPU_PREFIX "GPU/"

/* The most frames that frame generation is assumed to make from one rendered frame. */
#define MAX_GENERATED 8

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

static void
series_clear (gpointer data)
{
  g_free (((FnlLogSeries *) data)->thread);
}

static void
add_series (GArray *all, const FnlCounter *column, const FnlWordPattern *waits)
{
  FnlLogSeries series = { column };

  if (g_str_has_prefix (column->name, GPU_PREFIX))
    series.name = column->name + strlen (GPU_PREFIX);
  else if (g_str_has_prefix (column->name, EXCLUSIVE_PREFIX))
    {
      const char *thread = column->name + strlen (EXCLUSIVE_PREFIX);
      const char *slash = strchr (thread, '/');

      if (slash != NULL)
        series = (FnlLogSeries){ column, slash + 1, g_strndup (thread, slash - thread),
                                 fnl_word_pattern_matches (waits, slash + 1) };
    }

  if (series.name != NULL)
    g_array_append_val (all, series);
}

FnlLogColumns *
fnl_log_columns_new (const FnlSession *session, const char *wait_pattern)
{
  g_autoptr (FnlWordPattern) waits = fnl_wait_names_new (session, wait_pattern);
  FnlLogColumns *self = g_new (FnlLogColumns, 1);

  *self = (FnlLogColumns){
    .session = session,
    .threads = {
      { "GameThread", FIND_COLUMN (session, "GameThreadTime") },
      { "RenderThread", FIND_COLUMN (session, "RenderThreadTime") },
      { "RHIThread", FIND_COLUMN (session, "RHIThreadTime") },
      { FNL_LOG_CPU, FIND_COLUMN (session, "MsCPUBusy", "CPUBusy") },
    },
    .series = g_array_new (FALSE, FALSE, sizeof (FnlLogSeries)),
    .gpu = FIND_COLUMN (session, "MsGPUBusy", "GPUBusy", "MsGPUActive", "GPUTime"),
    .gpu_load = FIND_COLUMN (session, "gpu_load"),
    .in_present = FIND_COLUMN (session, "MsCPUWait", "CPUWait", "MsInPresentAPI"),
    .sync_interval = FIND_COLUMN (session, "SyncInterval"),
    .generated = FIND_COLUMN (session, FNL_GENERATED_SERIES),
  };
  g_array_set_clear_func (self->series, series_clear);

  for (guint i = 0; i < session->n_counters; i++)
    add_series (self->series, &session->counters[i], waits);

  return self;
}

void
fnl_log_columns_free (FnlLogColumns *self)
{
  g_array_unref (self->series);
  g_free (self);
}

double
fnl_log_read_value (const FnlLogColumns *self, const FnlCounter *column, guint64 row)
{
  FnlTime start = fnl_frames_get_range (self->session, FNL_FRAME_GAME, row).start;
  double value = column != NULL ? fnl_counter_get_value_at (column, start) : 0;

  return value > 0 ? value : 0;
}

FnlTime
fnl_log_read_time (const FnlLogColumns *self, const FnlCounter *column, guint64 row)
{
  double nanoseconds = fnl_log_read_value (self, column, row) * FNL_MILLISECOND + 0.5;

  return (FnlTime) MIN (nanoseconds, (double) FNL_TIME_LIMIT);
}

FnlTime
fnl_log_sum_series (const FnlLogColumns *self, const char *thread, gboolean of_waits, guint64 row)
{
  FnlTime total = 0;

  FNL_ARRAY_FOREACH (const FnlLogSeries, series, self->series)
    if (series->is_wait == of_waits && g_strcmp0 (series->thread, thread) == 0)
      total = MIN (total + fnl_log_read_time (self, series->column, row), FNL_TIME_LIMIT);

  return total;
}

static gboolean
is_generated (const FnlLogColumns *self, guint64 row)
{
  return fnl_log_read_value (self, self->generated, row) > 0;
}

FnlLogFrame
fnl_log_find_rendered_frame (const FnlLogColumns *self, guint64 row)
{
  const FnlPagedArray *rows = &self->session->frames[FNL_FRAME_GAME];
  guint64 first = row, end = row + 1;

  while (first > rows->first && row - first < MAX_GENERATED && is_generated (self, first))
    first--;

  while (end < rows->end && end - row < MAX_GENERATED && is_generated (self, end))
    end++;

  /* A log may begin with generated frames. They are counted with the first rendered frame. */
  if (is_generated (self, first) && end < rows->end && !is_generated (self, end))
    return fnl_log_find_rendered_frame (self, end);

  return (FnlLogFrame){ first, end,
                        fnl_frames_get_range (self->session, FNL_FRAME_GAME, end - 1).end
                            - fnl_frames_get_range (self->session, FNL_FRAME_GAME, first).start };
}
