/* `fenceline-cli explain`: lists the hitches, and tells why one frame was slow. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "commands/fnl-commands.h"
#include "explain/fnl-explain.h"
#include "frames/fnl-frame-summary.h"
#include "frames/fnl-hitches.h"

#define ROWS_FOR_PEOPLE 10

/* Without --section, the table and Markdown formats leave out steps below 1/100 of the path. */
#define LEAST_STEP_DIVISOR 100

static char *frame_number;
static char *at;

static const GOptionEntry options[] = {
  { "frame", 0, 0, G_OPTION_ARG_FILENAME, &frame_number,
    N_ ("Explain this frame instead of the longest"), N_ ("NUMBER") },
  { "at", 0, 0, G_OPTION_ARG_FILENAME, &at, N_ ("Explain the frame at this time"), N_ ("TIME") },
  G_OPTION_ENTRY_NULL,
};

static gboolean
find_by_time (const FnlSession *session, guint64 *frame, GError **error)
{
  FnlTime time = 0;

  if (!fnl_cli_parse_time ("--at", at, &time, error))
    return FALSE;

  time = fnl_cli_make_range (session, time, FNL_TIME_NONE).start;

  if (fnl_session_find_frame (session, FNL_FRAME_GAME, time, frame)
      && fnl_range_contains (fnl_frames_get_range (session, FNL_FRAME_GAME, *frame), time))
    return TRUE;

  return fnl_cli_fail_usage (error, _ ("--at: there is no frame at %s"), at);
}

static void
add_path (FnlReport *report, const FnlExplanation *explanation, const FnlReportStyle *style)
{
  const FnlFramePath *path = explanation->path;
  gboolean is_abridged = style->section == NULL && fnl_report_style_is_for_people (style);
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (guint));

  fnl_report_add_duration (report, "path.length_ns", _ ("Critical path"),
                           fnl_range_length (path->range));

  for (FnlPathState state = 0; state < FNL_N_PATH_STATES; state++)
    {
      g_autofree char *key = g_strdup_printf ("path.%s_ns", fnl_path_state_get_key (state));
      g_autofree char *title = g_strconcat ("  ", fnl_path_state_get_title (state), NULL);

      fnl_report_add_duration (report, key, title, path->totals[state]);
    }

  for (guint i = 0; i < path->steps->len; i++)
    if (!is_abridged
        || fnl_range_length (g_array_index (path->steps, FnlPathStep, i).range)
               >= fnl_range_length (path->range) / LEAST_STEP_DIVISOR)
      g_array_append_val (rows, i);

  fnl_report_take_table (
      /* xgettext:no-c-format */
      report, "steps", is_abridged ? _ ("Critical path, steps of 1% or more") : _ ("Critical path"),
      fnl_table_ref (explanation->steps), G_MAXUINT);
  fnl_report_choose_rows (report, rows);
}

static void
add_cause (FnlReport *report, const FnlCulprit *chief)
{
  fnl_report_add_text (report, "cause.kind", "", fnl_cause_get_key (chief->cause));
  fnl_report_add_text (report, "cause.name", "", chief->name);
  fnl_report_add_text (report, "cause.track", "", chief->track);
  fnl_report_add (report, "cause.excess_ns", "", FNL_COLUMN_DURATION,
                  chief->cause != FNL_CAUSE_NONE ? FNL_CELL_NUMBER (chief->excess)
                                                 : FNL_CELL_EMPTY);
  fnl_report_add_text (report, "cause.holder", "", chief->holder);
  fnl_report_add_text (report, "cause.held_in", "", chief->held_in);
}

static void
add_explanation (FnlReport *report, const FnlSession *session, const FnlExplanation *explanation)
{
  const FnlVerdict *verdict = &explanation->verdict;
  g_autofree char *text = fnl_verdict_dup_text (verdict);
  g_autofree char *limited_by = fnl_frame_limit_dup_name (&verdict->limit);

  fnl_report_add_text (report, "verdict", _ ("Verdict"), text);
  fnl_report_add (report, "frame", "", FNL_COLUMN_FRAME, FNL_CELL_INTEGER (verdict->number));
  fnl_report_add (report, "start_ns", _ ("Start"), FNL_COLUMN_MOMENT,
                  FNL_CELL_NUMBER (explanation->path->range.start - session->origin));
  fnl_report_add_duration (report, "length_ns", "", verdict->length);
  fnl_report_add_count (report, "unfinished", "", verdict->is_unfinished);
  fnl_report_add (report, "median_ns", "", FNL_COLUMN_DURATION,
                  verdict->standing != FNL_STANDING_NO_MEDIAN ? FNL_CELL_NUMBER (verdict->median)
                                                              : FNL_CELL_EMPTY);
  fnl_report_add_text (report, "limiter", "", fnl_limiter_get_key (verdict->limit.limiter));
  fnl_report_add_text (report, "limited_by", "", limited_by);
  add_cause (report, &verdict->chief);
  fnl_report_add_text (report, "cause.function", "", verdict->function.name);

  fnl_report_take_table (report, "suspects", _ ("Suspects"), fnl_table_ref (explanation->suspects),
                         ROWS_FOR_PEOPLE);
  fnl_report_set_main (report, "suspects");
  fnl_report_take_table (report, "functions", _ ("Sampled functions"),
                         fnl_table_ref (explanation->functions), ROWS_FOR_PEOPLE);
  fnl_report_take_table (report, "nearby", _ ("Nearby"), fnl_table_ref (explanation->nearby),
                         ROWS_FOR_PEOPLE);
}

static gboolean
run (FnlCli *cli, GError **error)
{
  g_autoptr (FnlReport) report = fnl_report_new ();
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlExplanation) explanation = NULL;
  FnlRange range;
  guint64 frame;

  if (frame_number != NULL && at != NULL)
    return fnl_cli_fail_usage (error, _ ("Give either --frame or --at"));

  if ((session = fnl_cli_load (cli, cli->operands[0], error)) == NULL)
    return FALSE;

  range = fnl_cli_get_range (cli, session);
  frame = frame_number == NULL && at == NULL ? fnl_frames_find_longest (session, range) : 0;

  if (!fnl_cli_need_frames (cli->operands[0], session, range, error)
      || (frame_number != NULL
          && !fnl_cli_find_frame (session, FNL_FRAME_GAME, frame_number, &frame, error))
      || (at != NULL && !find_by_time (session, &frame, error))
      || (explanation = fnl_explanation_new (session, frame, range, cli->waits, NULL, error))
             == NULL)
    return FALSE;

  add_explanation (report, session, explanation);
  add_path (report, explanation, &cli->style);
  fnl_report_take_table (report, "hitches", _ ("Hitches"),
                         fnl_hitch_table_new (session, range, cli->budget), ROWS_FOR_PEOPLE);

  return fnl_report_print (report, &cli->style, error);
}

const FnlCommand fnl_explain_command = {
  .name = "explain",
  .operands = N_ ("FILE"),
  .summary = N_ ("List the hitches, and tell why a frame was slow"),
  .n_operands = 1,
  .flags = FNL_CLI_TRACE | FNL_CLI_SKIMS | FNL_CLI_RANGE | FNL_CLI_BUDGET | FNL_CLI_WAITS
           | FNL_CLI_REPORT,
  .options = options,
  .run = run,
};
