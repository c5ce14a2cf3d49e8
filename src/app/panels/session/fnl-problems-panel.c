/* The Problems panel: what was wrong with the trace, beside its format, size and metadata. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include <glib/gi18n-lib.h>

#include "fnl-findings.h"
#include "fnl-phrase.h"
#include "fnl-record-table-private.h"
#include "fnl-text.h"

struct _FnlProblemsPanel
{
  FnlPanel parent_instance;

  FnlTableView *problems_table;
  FnlTableView *details_table;
};

G_DEFINE_FINAL_TYPE (FnlProblemsPanel, fnl_problems_panel, FNL_TYPE_PANEL)

enum
{
  COLUMN_SEVERITY,
  COLUMN_MESSAGE,
  COLUMN_COUNT,
  COLUMN_TIME,
  COLUMN_CODE,
};

/* Makes the table of problems. A row links to the time around its first occurrence, if known. */
static FnlTable *
new_problem_table (FnlSession *session)
{
  static const FnlColumn columns[] = {
    [COLUMN_SEVERITY] = { "severity", N_ ("Kind"), FNL_COLUMN_TEXT },
    [COLUMN_MESSAGE] = { "message", N_ ("Problem"), FNL_COLUMN_TEXT },
    [COLUMN_COUNT] = { "count", N_ ("Count"), FNL_COLUMN_COUNT },
    [COLUMN_TIME] = { "first_ns", N_ ("First"), FNL_COLUMN_MOMENT },
    [COLUMN_CODE] = { "code", N_ ("Code"), FNL_COLUMN_TEXT },
  };
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));

  FNL_FOR_ALL (FnlProblem, problem, &session->problems)
    {
      g_autofree char *message = fnl_phrase_dup_translated (problem->phrase);
      FnlTime time = problem->moment.time;
      FnlItem evidence = FNL_NO_ITEM;

      if (time != FNL_TIME_NONE)
        evidence = fnl_item_of_range (FNL_ID_NONE,
                                      (FnlRange){ time - FNL_MILLISECOND, time + FNL_MILLISECOND });

      fnl_findings_add (
          findings, evidence,
          FNL_CELL_TEXT (problem->severity == FNL_PROBLEM_LOSS ? _ ("Loss") : _ ("Note")),
          FNL_CELL_TEXT (message), FNL_CELL_INTEGER (problem->count),
          fnl_cell_of_moment (session, time), FNL_CELL_TEXT (problem->code));
    }

  return fnl_findings_free_to_table (findings);
}

static void
add_detail (FnlFindings *details, const char *label, const char *value)
{
  fnl_findings_add (details, FNL_NO_ITEM, FNL_CELL_TEXT (label), FNL_CELL_TEXT (value));
}

static void
add_count (FnlFindings *details, const char *label, guint64 count)
{
  char text[FNL_NUMBER_TEXT_SIZE];

  if (count > 0)
    add_detail (details, label, fnl_text_format_count (count, text));
}

static gpointer
list_details (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  static const FnlColumn columns[] = {
    { "label", N_ ("Detail"), FNL_COLUMN_TEXT },
    { "value", N_ ("Value"), FNL_COLUMN_TEXT },
  };
  const FnlSession *session = query->session;
  FnlSessionCounts counts = fnl_session_get_counts (session);
  FnlFindings *details = fnl_findings_new (query->session, columns, G_N_ELEMENTS (columns));
  char text[FNL_TIME_TEXT_SIZE];

  add_detail (details, _ ("Format"), session->format != NULL ? session->format : "");
  if (fnl_range_length (session->extent) > 0)
    add_detail (details, _ ("Length"), fnl_time_format (fnl_range_length (session->extent), text));
  add_count (details, _ ("Spans"), counts.cpu_spans + counts.gpu_spans + counts.async_spans);
  add_count (details, _ ("Spans that never ended"), counts.open_spans);
  add_count (details, _ ("Threads with spans"), counts.cpu_tracks);
  add_count (details, _ ("GPU queues"), counts.gpu_queues);
  add_count (details, _ ("Game frames"), counts.game_frames);
  add_count (details, _ ("Rendering frames"), counts.render_frames);
  add_count (details, _ ("Tasks"), counts.tasks);

  FNL_FOR_ALL (FnlKeyValue, detail, &session->details)
    add_detail (details, g_dpgettext2 (GETTEXT_PACKAGE, "detail", detail->key), detail->value);

  return fnl_findings_free_to_table (details);
}

static gboolean
is_empty (const FnlSession *session)
{
  return session->n_tracks == 0 && session->n_counters == 0
         && fnl_range_length (session->extent) == 0 && session->memory_snapshots->len == 0
         && fnl_paged_array_length (&session->listed_passes) == 0;
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer result)
{
  FnlProblemsPanel *self = FNL_PROBLEMS_PANEL (panel);
  g_autoptr (FnlTable) problems = new_problem_table (query->session);

  fnl_table_view_set_placeholder (
      self->problems_table, is_empty (query->session) ? _ ("This trace has no events")
                                                      : _ ("Nothing is wrong with this trace"));
  fnl_table_view_set_table (self->problems_table, problems);
  fnl_table_view_set_table (self->details_table, result);
}

static void
style_cell (const FnlTable *table, guint row, guint column, FnlCellStyle *style, gpointer data)
{
  gboolean is_loss =
      g_str_equal (fnl_table_get_cell (table, row, COLUMN_SEVERITY).text, _ ("Loss"));

  if (column == COLUMN_SEVERITY)
    style->icon_name = is_loss ? "dialog-warning-symbolic" : "dialog-information-symbolic";
  if (column == COLUMN_SEVERITY && is_loss)
    style->swatch = FNL_CELL_WARNING_COLOR;
  if (column == COLUMN_CODE)
    style->flags = FNL_CELL_DIM;
}

static void
on_row_activated (FnlProblemsPanel *self, guint row)
{
  FnlItem evidence =
      fnl_findings_get_evidence (fnl_table_view_get_table (self->problems_table), row);

  if (evidence.kind != FNL_ITEM_NONE)
    fnl_timeline_fit (fnl_panel_get_timeline (self), evidence.range);
}

static void
fnl_problems_panel_class_init (FnlProblemsPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  panel_class->compute = list_details;
  panel_class->present = present;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               FNL_UI_PATH "panels/problems-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlProblemsPanel, problems_table);
  gtk_widget_class_bind_template_child (widget_class, FnlProblemsPanel, details_table);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
}

static void
fnl_problems_panel_init (FnlProblemsPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  fnl_table_view_set_style_func (self->problems_table, style_cell, NULL);
}
