#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-frame-summary.h"
#include "fnl-limiter.h"
#include "fnl-rows-private.h"

typedef struct
{
  guint64 n_frames;
  double time;
  guint64 longest_frame;
  FnlTime longest;
} Share;

const char *
fnl_limiter_get_key (FnlLimiter limiter)
{
  static const char *const keys[FNL_N_LIMITERS] = { "unknown", "cpu", "gpu", "pacing" };

  return keys[limiter];
}

const char *
fnl_limiter_get_title (FnlLimiter limiter)
{
  static const char *const titles[FNL_N_LIMITERS] = { N_ ("The trace cannot tell"), N_ ("CPU"),
                                                      N_ ("GPU"), N_ ("Presentation and pacing") };

  return _ (titles[limiter]);
}

const char *
fnl_frame_limit_get_title (const FnlFrameLimit *limit, const FnlSession *session)
{
  return limit->limiter == FNL_LIMITER_CPU ? session->tracks[limit->thread]->info.name
                                           : fnl_limiter_get_title (limit->limiter);
}

static int
compare_counts (gconstpointer a, gconstpointer b)
{
  return FNL_COMPARE (((const Share *) b)->n_frames, ((const Share *) a)->n_frames);
}

FnlTable *
fnl_limiter_table_new (FnlSession *session, const FnlFrameLimits *limits, FnlRange range)
{
  static const FnlColumn columns[] = {
    { "name", N_ ("Limited By"), FNL_COLUMN_TEXT },
    { "limiter", "", FNL_COLUMN_TEXT },
    { "share", N_ ("Share"), FNL_COLUMN_SHARE },
    { "frames", N_ ("Frames"), FNL_COLUMN_COUNT },
    { "mean_ns", N_ ("Mean"), FNL_COLUMN_DURATION },
    { "max_ns", N_ ("Longest"), FNL_COLUMN_DURATION },
    { "longest_frame", N_ ("Longest Frame"), FNL_COLUMN_ID },
  };
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));
  g_autoptr (GArray) shares = g_array_new (FALSE, TRUE, sizeof (Share));
  guint64 first, end;

  g_array_set_size (shares, FNL_N_LIMITERS + session->n_tracks);
  fnl_session_get_whole_frames (session, FNL_FRAME_GAME, range, &first, &end);
  first = MAX (first, limits->first_frame);
  end = MIN (end, limits->first_frame + limits->n_frames);

  for (guint64 i = first; i < end; i++)
    {
      const FnlFrameLimit *limit = &limits->frames[i - limits->first_frame];
      Share *share = &g_array_index (
          shares, Share,
          limit->limiter == FNL_LIMITER_CPU ? FNL_N_LIMITERS + limit->thread : limit->limiter);
      FnlTime length = fnl_range_length (fnl_frames_get_range (session, FNL_FRAME_GAME, i));

      share->time += (double) length;

      if (share->n_frames++ == 0 || length > share->longest)
        {
          share->longest = length;
          share->longest_frame = i;
        }
    }

  g_array_sort (shares, compare_counts);

  for (guint i = 0; i < shares->len && g_array_index (shares, Share, i).n_frames > 0; i++)
    {
      const Share *share = &g_array_index (shares, Share, i);
      const FnlFrameLimit *limit = &limits->frames[share->longest_frame - limits->first_frame];

      fnl_findings_add (findings, fnl_evidence_of_frame (session, share->longest_frame),
                        FNL_CELL_TEXT (fnl_frame_limit_get_title (limit, session)),
                        FNL_CELL_TEXT (fnl_limiter_get_key (limit->limiter)),
                        fnl_cell_of_share (share->n_frames, end - first),
                        FNL_CELL_INTEGER (share->n_frames),
                        FNL_CELL_NUMBER (share->time / (double) share->n_frames),
                        FNL_CELL_NUMBER (share->longest),
                        FNL_CELL_INTEGER (fnl_frames_get_number (session, share->longest_frame)));
    }

  return fnl_findings_free_to_table (findings);
}

FnlTable *
fnl_frame_limit_table_new (FnlSession *session, const FnlFrameLimits *limits)
{
  static const FnlColumn columns[] = {
    { "frame", N_ ("Frame"), FNL_COLUMN_ID },
    { "start_ns", N_ ("Start"), FNL_COLUMN_MOMENT },
    { "length_ns", N_ ("Length"), FNL_COLUMN_DURATION },
    { "limiter", N_ ("Limiter"), FNL_COLUMN_TEXT },
    { "thread", N_ ("Thread"), FNL_COLUMN_TEXT },
    { "cpu_ns", N_ ("Thread Busy"), FNL_COLUMN_DURATION },
    { "gpu_ns", N_ ("GPU Busy"), FNL_COLUMN_DURATION },
    { "pacing_ns", N_ ("Pacing"), FNL_COLUMN_DURATION },
  };
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));

  for (guint64 i = 0; i < limits->n_frames; i++)
    {
      const FnlFrameLimit *limit = &limits->frames[i];
      FnlEvidence frame = fnl_evidence_of_frame (session, limits->first_frame + i);

      fnl_findings_add (findings, frame,
                        FNL_CELL_INTEGER (fnl_frames_get_number (session, frame.index)),
                        fnl_cell_of_moment (session, frame.range.start),
                        FNL_CELL_NUMBER (fnl_range_length (frame.range)),
                        FNL_CELL_TEXT (fnl_limiter_get_key (limit->limiter)),
                        fnl_cell_of_track (session, limit->thread), FNL_CELL_NUMBER (limit->cpu),
                        FNL_CELL_NUMBER (limit->gpu), FNL_CELL_NUMBER (limit->pacing));
    }

  return fnl_findings_free_to_table (findings);
}
