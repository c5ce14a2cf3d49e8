#include "config.h"

#include "fnl-frame-summary.h"

GArray *
fnl_frames_list_lengths (const FnlSession *session, FnlFrameKind kind, FnlRange range)
{
  GArray *lengths = g_array_new (FALSE, FALSE, sizeof (FnlTime));
  guint64 first, end;

  g_return_val_if_fail (session != NULL && kind < FNL_N_FRAME_KINDS, lengths);

  fnl_session_get_whole_frames (session, kind, range, &first, &end);

  g_array_set_size (lengths, end - first);
  for (guint64 i = first; i < end; i++)
    g_array_index (lengths, FnlTime, i - first) =
        fnl_range_length (fnl_frames_get_range (session, kind, i));

  return lengths;
}

FnlSummary
fnl_frames_summarize (const FnlSession *session, FnlFrameKind kind, FnlRange range)
{
  g_autoptr (GArray) lengths = fnl_frames_list_lengths (session, kind, range);

  return fnl_summary_of_values ((FnlTime *) lengths->data, lengths->len, 0);
}

static FnlTime
select_median (const FnlSession *session, FnlRange range)
{
  FnlSummary lengths = fnl_frames_summarize (session, FNL_FRAME_GAME, range);

  return lengths.median < (double) lengths.max ? (FnlTime) lengths.median : lengths.max;
}

FnlTime
fnl_frames_get_median (const FnlSession *session, FnlRange range)
{
  FnlTime median;

  if (!fnl_range_equal (range, FNL_RANGE_ALL))
    return select_median (session, range);

  /* The whole trace's median is cached, without a lock, since racing threads store one value. */
  if ((median = __atomic_load_n (session->median_frame_memo, __ATOMIC_RELAXED)) == FNL_TIME_NONE)
    __atomic_store_n (session->median_frame_memo, median = select_median (session, range),
                      __ATOMIC_RELAXED);

  return median;
}

guint64
fnl_frames_find_longest (const FnlSession *session, FnlRange range)
{
  FnlTime most = -1;
  guint64 first, end, longest;

  fnl_session_get_whole_frames (session, FNL_FRAME_GAME, range, &first, &end);
  longest = first;

  for (guint64 i = first; i < end; i++)
    if (fnl_frames_get_length (session, i) > most)
      most = fnl_frames_get_length (session, longest = i);

  return longest;
}
