/* The names of limiters, and the tables of what limits the frames. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-frame-summary.h"
#include "fnl-limiter.h"
#include "fnl-log-columns-private.h"
#include "fnl-record-table-private.h"

typedef struct
{
  const FnlFrameLimit *limit;
  guint64 n_frames;
  double time;
  guint64 longest_frame;
  FnlTime longest;
} Share;

static const char *const names[FNL_N_LIMITERS] = {
  NC_ ("placeholder", "The trace cannot tell"),
  NC_ ("placeholder", "CPU"),
  NC_ ("placeholder", "GPU"),
  NC_ ("placeholder", "Presentation and pacing"),
  NC_ ("placeholder", "A thread that is not running"),
};

const char *
fnl_limiter_get_key (FnlLimiter limiter)
{
  static const char *const keys[FNL_N_LIMITERS] = { "unknown", "cpu", "gpu", "pacing", "unknown" };

  g_return_val_if_fail (limiter < FNL_N_LIMITERS, NULL);

  return keys[limiter];
}

const char *
fnl_limiter_get_title (FnlLimiter limiter)
{
  g_return_val_if_fail (limiter < FNL_N_LIMITERS, NULL);

  return g_dpgettext2 (GETTEXT_PACKAGE, "placeholder", names[limiter]);
}

gboolean
fnl_frame_limit_is_whole_cpu (const FnlFrameLimit *limit)
{
  return limit->is_of_log && g_strcmp0 (limit->thread, FNL_LOG_CPU) == 0;
}

char *
fnl_frame_limit_dup_name (const FnlFrameLimit *limit)
{
  if (limit->limiter == FNL_LIMITER_BLOCKED && fnl_frame_limit_is_whole_cpu (limit))
    return g_strdup (NC_ ("placeholder", "A present that blocks"));

  if (limit->limiter == FNL_LIMITER_BLOCKED)
    return g_strdup_printf (NC_ ("placeholder", "“%s” is not running"), limit->thread);

  return g_strdup (limit->limiter == FNL_LIMITER_CPU ? limit->thread : names[limit->limiter]);
}

/* Threads of one name share a row, since a game may start a new one for every job. */
static Share *
get_share (GArray *shares, GHashTable **indices, const FnlFrameLimit *limit)
{
  const char *name = fnl_limiter_is_thread (limit->limiter) ? limit->thread : "";
  guint position;

  if (indices[limit->limiter] == NULL)
    indices[limit->limiter] = g_hash_table_new (g_str_hash, g_str_equal);

  if ((position = GPOINTER_TO_UINT (g_hash_table_lookup (indices[limit->limiter], name))) == 0)
    {
      g_array_append_vals (shares, &(Share){ limit }, 1);
      position = shares->len;
      g_hash_table_insert (indices[limit->limiter], (gpointer) name, GUINT_TO_POINTER (position));
    }

  return &g_array_index (shares, Share, position - 1);
}

FNL_DEFINE_DESCENDING (compare_counts, Share, n_frames)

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
    { "longest_frame", N_ ("Longest Frame"), FNL_COLUMN_FRAME },
  };
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));
  g_autoptr (GArray) shares = g_array_new (FALSE, TRUE, sizeof (Share));
  GHashTable *indices[FNL_N_LIMITERS] = { NULL };
  guint64 first, end;

  fnl_session_get_whole_frames (session, FNL_FRAME_GAME, range, &first, &end);
  first = MAX (first, limits->first_frame);
  end = MIN (end, limits->first_frame + limits->n_frames);

  for (guint64 i = first; i < end; i++)
    {
      Share *share = get_share (shares, indices, &limits->frames[i - limits->first_frame]);
      FnlTime length = fnl_frames_get_length (session, i);

      share->time += (double) length;

      if (share->n_frames++ == 0 || length > share->longest)
        {
          share->longest = length;
          share->longest_frame = i;
        }
    }

  for (FnlLimiter limiter = 0; limiter < FNL_N_LIMITERS; limiter++)
    g_clear_pointer (&indices[limiter], g_hash_table_unref);

  g_array_sort (shares, compare_counts);

  FNL_ARRAY_FOREACH (const Share, share, shares)
    {
      g_autofree char *name = fnl_frame_limit_dup_name (share->limit);

      fnl_findings_add (
          findings, fnl_item_of_frame (session, share->longest_frame), FNL_CELL_TEXT (name),
          FNL_CELL_TEXT (fnl_limiter_get_key (share->limit->limiter)),
          fnl_cell_of_share (share->n_frames, end - first), FNL_CELL_INTEGER (share->n_frames),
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
    { "frame", N_ ("Frame"), FNL_COLUMN_FRAME },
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
      FnlItem frame = fnl_item_of_frame (session, limits->first_frame + i);

      fnl_findings_add (findings, frame,
                        FNL_CELL_INTEGER (fnl_frames_get_number (session, frame.frame)),
                        fnl_cell_of_moment (session, frame.range.start),
                        FNL_CELL_NUMBER (fnl_range_length (frame.range)),
                        FNL_CELL_TEXT (fnl_limiter_get_key (limit->limiter)),
                        FNL_CELL_TEXT (limit->thread), FNL_CELL_NUMBER (limit->cpu),
                        FNL_CELL_NUMBER (limit->gpu), FNL_CELL_NUMBER (limit->pacing));
    }

  return fnl_findings_free_to_table (findings);
}
