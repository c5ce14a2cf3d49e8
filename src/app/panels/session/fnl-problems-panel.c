/* The Problems panel: what was wrong with the trace, beside its format, size and metadata. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include <glib/gi18n-lib.h>

#include "fnl-phrase.h"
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

typedef struct
{
  FnlSession *session;
  GPtrArray *messages; /* translated, by row */
} Problems;

static void
problems_free (gpointer data)
{
  Problems *problems = data;

  fnl_session_unref (problems->session);
  g_ptr_array_unref (problems->messages);
  g_free (problems);
}

static const FnlProblem *
get_problem (const Problems *problems, guint row)
{
  const FnlSession *session = problems->session;

  return fnl_paged_array_get (&session->problems, session->problems.first + row);
}

static void
get_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  const Problems *problems = data;
  const FnlProblem *problem = get_problem (problems, row);

  if (column == COLUMN_SEVERITY)
    cell->text = problem->severity == FNL_PROBLEM_LOSS ? _ ("Loss") : _ ("Note");
  else if (column == COLUMN_MESSAGE)
    cell->text = problems->messages->pdata[row];
  else if (column == COLUMN_COUNT)
    cell->integer = problem->count;
  else if (column == COLUMN_CODE)
    cell->text = problem->code;
  else if (problem->moment.time != FNL_TIME_NONE)
    cell->number = problem->moment.time - problems->session->origin;
  else
    cell->is_empty = TRUE;
}

static FnlTable *
new_problem_table (FnlSession *session)
{
  const FnlColumn columns[] = {
    [COLUMN_SEVERITY] = { "severity", _ ("Kind"), FNL_COLUMN_TEXT },
    [COLUMN_MESSAGE] = { "message", _ ("Problem"), FNL_COLUMN_TEXT },
    [COLUMN_COUNT] = { "count", _ ("Count"), FNL_COLUMN_COUNT },
    [COLUMN_TIME] = { "first_ns", _ ("First"), FNL_COLUMN_MOMENT },
    [COLUMN_CODE] = { "code", _ ("Code"), FNL_COLUMN_TEXT },
  };
  Problems *problems = g_new (Problems, 1);

  *problems = (Problems){ fnl_session_ref (session), g_ptr_array_new_with_free_func (g_free) };
  for (guint row = 0; row < fnl_paged_array_length (&session->problems); row++)
    g_ptr_array_add (problems->messages,
                     fnl_phrase_dup_translated (get_problem (problems, row)->phrase));

  return fnl_table_new (columns, G_N_ELEMENTS (columns), problems->messages->len, get_cell,
                        problems, problems_free);
}

/* @texts holds a label, its value, the next label and so on. */
static void
add_detail (GPtrArray *texts, const char *label, const char *value)
{
  g_ptr_array_add (texts, g_strdup (label));
  g_ptr_array_add (texts, g_strdup (value));
}

static void
get_detail_cell (gconstpointer texts, guint row, guint column, FnlCell *cell)
{
  cell->text = ((const GPtrArray *) texts)->pdata[2 * row + column];
}

static void
add_count (GPtrArray *texts, const char *label, guint64 count)
{
  char text[FNL_NUMBER_TEXT_SIZE];

  if (count > 0)
    add_detail (texts, label, fnl_text_format_count (count, text));
}

static gpointer
list_details (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  const FnlColumn columns[] = {
    { "label", _ ("Detail"), FNL_COLUMN_TEXT },
    { "value", _ ("Value"), FNL_COLUMN_TEXT },
  };
  const FnlSession *session = query->session;
  FnlSessionCounts counts = fnl_session_get_counts (session);
  GPtrArray *texts = g_ptr_array_new_with_free_func (g_free);
  char text[FNL_TIME_TEXT_SIZE];

  add_detail (texts, _ ("Format"), session->format != NULL ? session->format : "");
  if (fnl_range_length (session->extent) > 0)
    add_detail (texts, _ ("Length"), fnl_time_format (fnl_range_length (session->extent), text));
  add_count (texts, _ ("Spans"), counts.cpu_spans + counts.gpu_spans + counts.async_spans);
  add_count (texts, _ ("Spans that never ended"), counts.open_spans);
  add_count (texts, _ ("Threads"), counts.cpu_tracks);
  add_count (texts, _ ("GPU queues"), counts.gpu_queues);
  add_count (texts, _ ("Game frames"), counts.game_frames);
  add_count (texts, _ ("Rendering frames"), counts.render_frames);
  add_count (texts, _ ("Tasks"), counts.tasks);

  FNL_FOR_ALL (FnlKeyValue, detail, &session->details)
    add_detail (texts, g_dpgettext2 (GETTEXT_PACKAGE, "detail", detail->key), detail->value);

  return fnl_table_new (columns, G_N_ELEMENTS (columns), texts->len / 2, get_detail_cell, texts,
                        (GDestroyNotify) g_ptr_array_unref);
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
  gboolean is_loss = get_problem (fnl_table_get_data (table), row)->severity == FNL_PROBLEM_LOSS;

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
  FnlTime time =
      get_problem (fnl_table_get_data (fnl_table_view_get_table (self->problems_table)), row)
          ->moment.time;

  if (time != FNL_TIME_NONE)
    fnl_timeline_fit (fnl_panel_get_timeline (self),
                      (FnlRange){ time - FNL_MILLISECOND, time + FNL_MILLISECOND });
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
