/* The table of a frame's suspects, with the reason why each took longer. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-explain-private.h"
#include "fnl-record-table-private.h"

FnlReason
fnl_suspect_find_reason (const FnlSuspect *suspect)
{
  double from_calls;

  if (suspect->count == 0)
    return FNL_REASON_NONE;

  if (suspect->usual_count == 0)
    return FNL_REASON_NEW;

  from_calls = ((double) suspect->count / suspect->usual_count - 1) * suspect->usual_time;

  return 2 * from_calls > fnl_suspect_get_excess (suspect) ? FNL_REASON_MORE_CALLS
                                                           : FNL_REASON_SLOWER_CALLS;
}

static const char *
get_why (const FnlSuspect *suspect)
{
  static const char *const causes[FNL_N_CAUSES] = {
    [FNL_CAUSE_PREEMPTED] = N_ ("preempted"), [FNL_CAUSE_OFF_CPU] = N_ ("off the CPU"),
    [FNL_CAUSE_WAIT] = N_ ("a wait"),         [FNL_CAUSE_LOCK] = N_ ("a wait for a lock"),
    [FNL_CAUSE_STALL] = N_ ("a stall"),       [FNL_CAUSE_PACING] = N_ ("pacing"),
    [FNL_CAUSE_UNTRACED] = N_ ("untraced"),
  };

  if (suspect->is_background)
    return _ ("in the background");

  return causes[suspect->cause] != NULL ? _ (causes[suspect->cause])
                                        : fnl_reason_get_title (fnl_suspect_find_reason (suspect));
}

static const char *
get_role (const FnlSuspect *suspect)
{
  if (suspect->is_background)
    return "background";

  if (suspect->name == NULL || suspect->cause == FNL_CAUSE_UNTRACED)
    return "untraced";

  if (suspect->cause == FNL_CAUSE_WORK)
    return "work";

  return suspect->cause == FNL_CAUSE_STALL ? "stall" : "wait";
}

/* The callers of the span @evidence, from the outermost down to its parent; NULL if it has none. */
static char *
dup_call_path (const FnlSession *session, const FnlItem *evidence)
{
  g_autoptr (GString) path = g_string_new (NULL);
  FnlSpan span;

  if (evidence->kind != FNL_ITEM_SPAN)
    return NULL;

  for (FnlSpanRef ref = evidence->span; fnl_session_get_span (
           session, ref = fnl_track_get_parent (session->tracks[ref.track], ref), &span);)
    {
      g_string_prepend (path, path->len > 0 ? " › " : "");
      g_string_prepend (path, fnl_session_get_timer (session, span.timer)->name);
    }

  return path->len > 0 ? g_strdup (path->str) : NULL;
}

FnlTable *
fnl_suspect_table_new (FnlSession *session, const GArray *suspects)
{
  static const char *const reasons[FNL_N_REASONS] = { NULL, "new", "more-calls", "slower-calls" };
  static const FnlColumn columns[] = {
    { "name", N_ ("Suspect"), FNL_COLUMN_TEXT },
    { "excess_ns", N_ ("Excess"), FNL_COLUMN_DURATION },
    { "text", N_ ("Why"), FNL_COLUMN_TEXT },
    { "exclusive_ns", N_ ("Exclusive"), FNL_COLUMN_DURATION },
    { "usual_ns", N_ ("Usually"), FNL_COLUMN_DURATION },
    { "count", N_ ("Calls"), FNL_COLUMN_COUNT },
    { "usual_count", N_ ("Usual Calls"), FNL_COLUMN_NUMBER },
    { "track", N_ ("Track"), FNL_COLUMN_TEXT },
    { "start_ns", N_ ("Longest At"), FNL_COLUMN_MOMENT },
    { "path", N_ ("Called From"), FNL_COLUMN_TEXT },
    { "role", "", FNL_COLUMN_TEXT },
    { "reason", "", FNL_COLUMN_TEXT },
  };
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));

  FNL_ARRAY_FOREACH (const FnlSuspect, it, suspects)
    {
      g_autofree char *path = dup_call_path (session, &it->evidence);
      FnlCell count = { .is_empty = it->count == 0,
                        .integer = it->count,
                        .number = it->usual_count };

      fnl_findings_add (
          findings, it->evidence,
          FNL_CELL_TEXT (it->name != NULL ? it->name
                                          : NC_ ("placeholder", "Time outside any span")),
          FNL_CELL_NUMBER (fnl_suspect_get_excess (it)), FNL_CELL_TEXT (get_why (it)),
          FNL_CELL_NUMBER (it->time), FNL_CELL_NUMBER (it->usual_time), count, count,
          FNL_CELL_TEXT (it->track), fnl_cell_of_moment (session, it->evidence.range.start),
          FNL_CELL_TEXT (path), FNL_CELL_TEXT (get_role (it)),
          FNL_CELL_TEXT (reasons[fnl_suspect_find_reason (it)]));
    }

  return fnl_findings_free_to_table (findings);
}
