/* The suspects of a frame log: Unreal's series of exclusive times and of GPU passes. A thread or a
 * GPU that has none of those stands for itself. */

#include "config.h"

#include "fnl-explain-private.h"

#define EXCLUSIVE_PREFIX "Exclusive/"
#define GPU_PREFIX "GPU/"

static gboolean
limits_frame (const FnlFrameLimit *limit, const FnlSuspect *suspect)
{
  return suspect->limiter == limit->limiter && suspect->cause == FNL_CAUSE_WORK
         && (limit->limiter == FNL_LIMITER_GPU || g_str_equal (suspect->track, limit->thread));
}

static void
add_column (GArray *suspects,
            const FnlInquiry *inquiry,
            const FnlCounter *column,
            FnlSuspect suspect)
{
  const FnlAccountant *accountant = inquiry->accountant;
  guint64 row = suspect.limiter == FNL_LIMITER_GPU
                    ? fnl_log_find_gpu_row (accountant, inquiry->frame)
                    : inquiry->frame;
  g_autofree FnlTime *times = NULL;

  if ((suspect.time = fnl_log_read_time (accountant->session, column, row)) == 0)
    return;

  times = g_new (FnlTime, accountant->n_frames);

  for (guint64 i = 0; i < accountant->n_frames; i++)
    times[i] = fnl_log_read_time (accountant->session, column, accountant->first_frame + i);

  suspect.usual_time = fnl_inquiry_get_usual (inquiry, times);
  suspect.evidence = fnl_evidence_of_frame (accountant->session, inquiry->frame);

  if (limits_frame (&inquiry->account->limit, &suspect))
    suspect.blame = fnl_suspect_get_excess (&suspect);

  g_array_append_val (suspects, suspect);
}

static void
add_series (GArray *suspects,
            const FnlInquiry *inquiry,
            const FnlCounter *column,
            const FnlWordPattern *waits)
{
  const char *thread, *slash;

  if (g_str_has_prefix (column->name, GPU_PREFIX))
    add_column (suspects, inquiry, column,
                (FnlSuspect){ column->name + strlen (GPU_PREFIX), "GPU", FNL_CAUSE_WORK,
                              .limiter = FNL_LIMITER_GPU });

  if (!g_str_has_prefix (column->name, EXCLUSIVE_PREFIX))
    return;

  thread = column->name + strlen (EXCLUSIVE_PREFIX);

  if ((slash = strchr (thread, '/')) != NULL)
    add_column (
        suspects, inquiry, column,
        (FnlSuspect){ slash + 1, g_string_chunk_insert_len (inquiry->names, thread, slash - thread),
                      fnl_word_pattern_matches (waits, slash + 1) ? FNL_CAUSE_WAIT : FNL_CAUSE_WORK,
                      .limiter = FNL_LIMITER_CPU });
}

void
fnl_suspects_add_from_log (GArray *suspects, const FnlInquiry *inquiry, const char *wait_pattern)
{
  const FnlSession *session = inquiry->accountant->session;
  const FnlFrameLimit *limit = &inquiry->account->limit;
  const FnlCounter *total = fnl_log_get_limiting_column (inquiry->accountant, limit);
  g_autoptr (FnlWordPattern) waits = fnl_wait_names_new (session, wait_pattern);
  guint n_series;
  double explained = 0;

  for (guint i = 0; i < session->n_counters; i++)
    add_series (suspects, inquiry, &session->counters[i], waits);

  n_series = suspects->len;

  for (guint i = 0; i < n_series; i++)
    explained += MAX (g_array_index (suspects, FnlSuspect, i).blame, 0);

  if (total != NULL)
    add_column (suspects, inquiry, total,
                (FnlSuspect){ total->name,
                              limit->limiter == FNL_LIMITER_GPU ? "GPU" : limit->thread,
                              FNL_CAUSE_WORK, .limiter = limit->limiter });

  /* The total says nothing new where its parts explain most of its excess. */
  if (suspects->len > n_series
      && 2 * explained >= g_array_index (suspects, FnlSuspect, n_series).blame)
    g_array_set_size (suspects, n_series);
}
