#include "config.h"

#include "fnl-hitches.h"

#include <glib/gi18n-lib.h>

#include "fnl-frame-summary.h"
#include "fnl-record-table-private.h"
#include "math/fnl-summary-private.h"

FnlTime
fnl_hitches_get_threshold (const FnlSession *session, FnlRange range, FnlTime budget)
{
  FnlTime median = fnl_frames_get_median (session, range);

  return MAX (budget, fnl_length_add (median, median));
}

static int
compare_lengths (gconstpointer a, gconstpointer b, gpointer session)
{
  return FNL_COMPARE (fnl_frames_get_length (session, *(const guint64 *) b),
                      fnl_frames_get_length (session, *(const guint64 *) a));
}

GArray *
fnl_hitches_list (const FnlSession *session, FnlRange range, FnlTime threshold)
{
  GArray *hitches = g_array_new (FALSE, FALSE, sizeof (guint64));
  guint64 first, end;

  g_return_val_if_fail (session != NULL, hitches);

  fnl_session_get_whole_frames (session, FNL_FRAME_GAME, range, &first, &end);

  for (guint64 i = first; i < end; i++)
    if (fnl_frames_get_length (session, i) > threshold)
      g_array_append_val (hitches, i);

  g_array_sort_with_data (hitches, compare_lengths, (gpointer) session);

  return hitches;
}

FnlTable *
fnl_hitch_table_new_with_causes (FnlSession *session,
                                 FnlRange range,
                                 FnlTime budget,
                                 FnlHitchCauseFunc func,
                                 gpointer data)
{
  static const FnlColumn columns[] = {
    { "frame", N_ ("Frame"), FNL_COLUMN_FRAME },
    { "length_ns", N_ ("Length"), FNL_COLUMN_DURATION },
    { "times_median", N_ ("× Median"), FNL_COLUMN_NUMBER },
    { "start_ns", N_ ("Start"), FNL_COLUMN_MOMENT },
    { "note", N_ ("Note"), FNL_COLUMN_TEXT },
    { "unfinished", "", FNL_COLUMN_COUNT },
    { "cause", N_ ("Cause"), FNL_COLUMN_TEXT },
  };
  guint n_columns = G_N_ELEMENTS (columns) - (func == NULL);
  FnlFindings *findings = fnl_findings_new (session, columns, n_columns);
  g_autoptr (GArray) hitches =
      fnl_hitches_list (session, range, fnl_hitches_get_threshold (session, range, budget));
  FnlTime median = fnl_frames_get_median (session, range);

  for (guint i = 0; i < hitches->len; i++)
    {
      guint64 index = g_array_index (hitches, guint64, i);
      FnlItem frame = fnl_item_of_frame (session, index);
      FnlTime length = fnl_range_length (frame.range);
      gboolean is_unfinished =
          fnl_paged_array_at (&session->frames[FNL_FRAME_GAME], FnlFrame, index)->is_unfinished;
      const FnlCell cells[] = {
        FNL_CELL_INTEGER (fnl_frames_get_number (session, index)),
        FNL_CELL_NUMBER (length),
        fnl_cell_of_share (length, median),
        fnl_cell_of_moment (session, frame.range.start),
        FNL_CELL_TEXT (is_unfinished ? _ ("Unfinished: at least this long") : NULL),
        FNL_CELL_INTEGER (is_unfinished),
        FNL_CELL_TEXT (func != NULL ? func (index, data) : NULL),
      };

      fnl_findings_add_cells (findings, frame, cells, n_columns);
    }

  return fnl_findings_free_to_table (findings);
}

FnlTable *
fnl_hitch_table_new (FnlSession *session, FnlRange range, FnlTime budget)
{
  return fnl_hitch_table_new_with_causes (session, range, budget, NULL, NULL);
}
