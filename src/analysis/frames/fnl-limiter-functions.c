/* Lists the sampled functions on the critical paths of the frames in a range. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "explain/fnl-path-samples-private.h"
#include "fnl-limiter.h"
#include "samples/fnl-tick-margin.h"

/* At most this many frames are examined, since more would hardly change the means. */
#define MAX_FRAMES 2000

typedef struct
{
  const FnlPathActivity *activity;
  const FnlLocation *function;
  FnlTime time;
  guint64 count;
} Row;

static int
compare_rows (gconstpointer a, gconstpointer b)
{
  const Row *left = a, *right = b;

  return FNL_COMPARE (right->time, left->time)
             ?: strcmp (left->function->name, right->function->name);
}

static void
add_rows (GArray *rows, const FnlSamples *samples, const FnlPathActivity *activity)
{
  g_auto (FnlIdMap) indices = { 0 };

  FNL_FOR_TOTALS (total, &activity->totals)
    {
      FnlFunctionId owner = fnl_stack_get_owner (samples, total->stack);
      Row *row = fnl_id_map_ensure_record (&indices, owner, rows);

      *row = (Row){ activity, fnl_samples_get_location (samples, owner),
                    fnl_length_add (row->time, total->time), row->count + total->count };
    }
}

FnlTable *
fnl_limiting_function_table_new (FnlSession *session,
                                 FnlRange range,
                                 const char *wait_pattern,
                                 GCancellable *cancellable,
                                 GError **error)
{
  static const FnlColumn columns[] = {
    { "name", N_ ("Function"), FNL_COLUMN_TEXT },
    { "per_frame_ns", N_ ("Per Frame"), FNL_COLUMN_DURATION },
    { "margin_ns", N_ ("Margin"), FNL_COLUMN_DURATION },
    { "share", N_ ("Share"), FNL_COLUMN_SHARE },
    { "state_text", N_ ("State"), FNL_COLUMN_TEXT },
    { "samples", N_ ("Samples"), FNL_COLUMN_COUNT },
    { "track", N_ ("Track"), FNL_COLUMN_TEXT },
    { "module", N_ ("Module"), FNL_COLUMN_TEXT },
    { "state", "", FNL_COLUMN_TEXT },
  };
  g_autoptr (GArray) rows = g_array_new (FALSE, TRUE, sizeof (Row));
  g_auto (FnlPathSamples) paths = { 0 };
  FnlFindings *findings;
  guint64 first, end;

  g_return_val_if_fail (session != NULL, NULL);

  fnl_session_get_whole_frames (session, FNL_FRAME_GAME, range, &first, &end);
  if (first < end && fnl_samples_has_any (&session->samples))
    {
      g_autoptr (FnlAccountant) accountant =
          fnl_accountant_new (session, first, end - first, wait_pattern);

      fnl_path_samples_add_frames (&paths, accountant, FNL_TIME_LIMIT, MAX_FRAMES, cancellable);
    }

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  for (guint i = 0; i < paths.indices.length; i++)
    add_rows (rows, &session->samples, &g_array_index (paths.activities, FnlPathActivity, i));
  g_array_sort (rows, compare_rows);

  findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));
  FNL_ARRAY_FOREACH (const Row, row, rows)
    fnl_findings_add (
        findings, FNL_NO_ITEM, FNL_CELL_TEXT (row->function->name),
        FNL_CELL_NUMBER ((double) row->time / (double) paths.n_frames),
        fnl_cell_of_margin (row->activity->state == FNL_SAMPLES_RUNNING ? paths.margin : 0),
        FNL_CELL_NUMBER ((double) row->time / (double) paths.length),
        FNL_CELL_TEXT (fnl_sample_state_get_title (row->activity->state)),
        FNL_CELL_INTEGER (row->count),
        FNL_CELL_TEXT (session->tracks[row->activity->track]->info.name),
        FNL_CELL_TEXT (row->function->module),
        FNL_CELL_TEXT (fnl_sample_state_get_key (row->activity->state)));

  return fnl_findings_free_to_table (findings);
}
