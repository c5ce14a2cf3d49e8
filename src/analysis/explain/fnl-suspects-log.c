/* Finds the suspects of a frame in a frame log, among Unreal's series of exclusive times and of GPU
 * passes. If those do not explain the frame, the limiter's total time is a suspect. */

#include "config.h"

#include "fnl-explain-private.h"

#define GPU_TRACK "GPU"

/* Appends @suspect with its time and usual time read from @column, unless the time in @row is 0. */
static void
add_column (GArray *suspects,
            const FnlInquiry *inquiry,
            const FnlCounter *column,
            guint64 row,
            FnlSuspect suspect)
{
  const FnlAccountant *accountant = inquiry->accountant;
  const FnlLogColumns *log = accountant->log;
  g_autofree FnlTime *times = NULL;

  if ((suspect.time = fnl_log_read_time (log, column, row)) == 0)
    return;

  times = g_new (FnlTime, accountant->n_frames);

  for (guint64 i = 0; i < accountant->n_frames; i++)
    times[i] = fnl_log_read_time (
        log, column, fnl_log_find_rendered_frame (log, accountant->first_frame + i).row);

  suspect.cause = suspect.limiter == FNL_LIMITER_BLOCKED ? FNL_CAUSE_WAIT : FNL_CAUSE_WORK;
  suspect.usual_time = fnl_inquiry_get_usual (inquiry, times);
  suspect.evidence = fnl_item_of_frame (accountant->session, inquiry->frame);

  if (fnl_suspect_is_of_limiter (&suspect, &inquiry->account->limit))
    suspect.blame = fnl_suspect_get_excess (&suspect);

  g_array_append_val (suspects, suspect);
}

static void
add_series (GArray *suspects,
            const FnlInquiry *inquiry,
            const FnlLogSeries *series,
            FnlLogRows rows)
{
  if (series->thread == NULL)
    add_column (suspects, inquiry, series->column, rows.gpu,
                (FnlSuspect){ series->name, GPU_TRACK, .limiter = FNL_LIMITER_GPU });
  else
    add_column (suspects, inquiry, series->column, rows.cpu,
                (FnlSuspect){ series->name, g_string_chunk_insert (inquiry->names, series->thread),
                              .limiter = series->is_wait ? FNL_LIMITER_BLOCKED : FNL_LIMITER_CPU });
}

/* Appends a suspect for the total time of the limiter: a thread, the GPU or the present call. */
static void
add_total (GArray *suspects, const FnlInquiry *inquiry, FnlLogRows rows)
{
  const FnlLogColumns *log = inquiry->accountant->log;
  const FnlFrameLimit *limit = &inquiry->account->limit;
  const FnlCounter *column = NULL;
  guint64 row = rows.cpu;

  for (gsize i = 0; limit->limiter == FNL_LIMITER_CPU && i < FNL_N_LOG_THREADS; i++)
    if (g_str_equal (limit->thread, log->threads[i].name))
      column = log->threads[i].busy;

  if (limit->limiter == FNL_LIMITER_GPU)
    {
      column = log->gpu;
      row = rows.gpu;
    }
  else if (limit->limiter == FNL_LIMITER_BLOCKED)
    {
      column = log->in_present;
      row = rows.present;
    }

  if (column != NULL)
    add_column (suspects, inquiry, column, row,
                (FnlSuspect){ column->name,
                              limit->limiter == FNL_LIMITER_GPU ? GPU_TRACK : limit->thread,
                              .limiter = limit->limiter });
}

void
fnl_suspects_add_from_log (GArray *suspects, const FnlInquiry *inquiry)
{
  const GArray *series = inquiry->accountant->log->series;
  FnlLogRows rows = fnl_log_find_rows (inquiry->accountant, inquiry->frame);
  guint n_parts;
  double explained = 0;

  for (guint i = 0; i < series->len; i++)
    add_series (suspects, inquiry, &g_array_index (series, FnlLogSeries, i), rows);

  n_parts = suspects->len;

  for (guint i = 0; i < n_parts; i++)
    explained += MAX (g_array_index (suspects, FnlSuspect, i).blame, 0);

  add_total (suspects, inquiry, rows);

  /* Drop the limiter's total time as a suspect if the series of its scopes or passes explain at
   * least half of its excess. */
  if (suspects->len > n_parts
      && 2 * explained >= g_array_index (suspects, FnlSuspect, n_parts).blame)
    g_array_set_size (suspects, n_parts);
}
