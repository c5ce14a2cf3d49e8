/* The Frame Stats panel: the series of a capture or a frame log, their values frame by frame, its
 * events and its metadata. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include "fnl-findings.h"
#include "fnl-placeholder.h"
#include "fnl-stat-plots.h"
#include "fnl-stat-saver.h"
#include "frame-stats/fnl-stat-tables.h"

/* The views of the panel, in the order of its drop-down list. */
typedef enum
{
  VIEW_SERIES,
  VIEW_VALUES,
  VIEW_EVENTS,
  VIEW_METADATA,
} View;

static const char *const game_thread[] = { "Exclusive/GameThread/", NULL };

/* The panel's options, copied for one run of `compute`. */
typedef struct
{
  guint capture;
  GStrv columns;       /* name patterns of the series to show in VIEW_VALUES; NULL for all */
  FnlStatSheet *sheet; /* the cached sheet, which `compute` replaces for a new session; or NULL */
} Job;

struct _FnlFrameStatsPanel
{
  FnlPanel parent_instance;

  FnlPlotSet *plots;
  FnlStatSheet *sheet; /* cached from the last result, or NULL */
  GStrv columns;

  GtkStack *tables;
  GtkDropDown *view;
  GtkDropDown *capture;
  GtkStringList *captures;
  GtkWidget *stack_button;
  GtkWidget *all_series_button;
  FnlTableView *series_table;
  FnlTableView *values_table;
  FnlTableView *events_table;
  FnlTableView *metadata_table;
};

G_DEFINE_FINAL_TYPE (FnlFrameStatsPanel, fnl_frame_stats_panel, FNL_TYPE_PANEL)

static FnlTableView *
get_table_view (FnlFrameStatsPanel *self, View view)
{
  return (FnlTableView *[]){ self->series_table, self->values_table, self->events_table,
                             self->metadata_table }[view];
}

static guint
get_capture (FnlFrameStatsPanel *self)
{
  guint selected = gtk_drop_down_get_selected (self->capture);

  return selected != GTK_INVALID_LIST_POSITION ? selected : 0;
}

/* Computing and presenting the result */

static gboolean
is_present (const FnlSession *session)
{
  return fnl_stat_sheet_count (session) > 0;
}

static void
free_job (gpointer data)
{
  Job *job = data;

  g_strfreev (job->columns);
  g_clear_pointer (&job->sheet, fnl_stat_sheet_unref);
  g_free (job);
}

static gpointer
dup_options (FnlPanel *panel)
{
  FnlFrameStatsPanel *self = FNL_FRAME_STATS_PANEL (panel);
  Job job = {
    get_capture (self),
    g_strdupv (self->columns),
    self->sheet != NULL ? fnl_stat_sheet_ref (self->sheet) : NULL,
  };

  return g_memdup2 (&job, sizeof job);
}

static FnlTable *
new_table (const Job *job, View view, FnlRange range, GCancellable *cancellable, GError **error)
{
  FnlStatSheet *sheet = job->sheet;
  g_autoptr (GArray) columns =
      fnl_stat_sheet_list_matches (sheet, (const char *const *) job->columns);

  switch (view)
    {
    case VIEW_SERIES:
      return fnl_series_table_new (sheet, range, TRUE, cancellable, error);
    case VIEW_VALUES:
      return fnl_stat_grid_new (sheet, range, columns);
    case VIEW_EVENTS:
      return fnl_stat_event_table_new (sheet, range);
    default:
      return fnl_findings_table_of_pairs (sheet->session, &sheet->session->frame_stats.metadata);
    }
}

static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  Job *job = query->options;

  if (job->sheet == NULL || job->sheet->session != query->session)
    {
      g_clear_pointer (&job->sheet, fnl_stat_sheet_unref);
      job->sheet = fnl_stat_sheet_new (query->session, job->capture, cancellable, error);
    }

  return job->sheet != NULL ? new_table (job, query->choice, query->range, cancellable, error)
                            : NULL;
}

static void
list_captures (FnlFrameStatsPanel *self, const FnlSession *session)
{
  guint count = fnl_stat_sheet_count (session);

  for (guint i = g_list_model_get_n_items (G_LIST_MODEL (self->captures)); i < count; i++)
    {
      g_autofree char *title = fnl_stat_sheet_dup_title (session, i);

      gtk_string_list_take (self->captures, fnl_name_dup_label (title));
    }

  gtk_widget_set_visible (GTK_WIDGET (self->capture), count > 1);
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer result)
{
  FnlFrameStatsPanel *self = FNL_FRAME_STATS_PANEL (panel);
  Job *job = query->options;
  g_autoptr (GArray) stackable = NULL;

  list_captures (self, query->session);
  g_clear_pointer (&self->sheet, fnl_stat_sheet_unref);
  self->sheet = g_steal_pointer (&job->sheet);

  stackable = fnl_stat_sheet_list_matches (self->sheet, game_thread);
  gtk_widget_set_visible (self->stack_button, stackable->len > 0);
  gtk_widget_set_visible (self->all_series_button, self->columns != NULL);
  fnl_table_view_set_table (get_table_view (self, query->choice), result);
  gtk_stack_set_visible_child (self->tables, GTK_WIDGET (get_table_view (self, query->choice)));
}

static void
reset (FnlPanel *panel)
{
  FnlFrameStatsPanel *self = FNL_FRAME_STATS_PANEL (panel);

  g_clear_pointer (&self->sheet, fnl_stat_sheet_unref);
  g_clear_pointer (&self->columns, g_strfreev);
  gtk_string_list_splice (self->captures, 0,
                          g_list_model_get_n_items (G_LIST_MODEL (self->captures)), NULL);
}

static void
on_capture_chosen (FnlFrameStatsPanel *self)
{
  /* Ignore the notification that comes when the list of captures gains its first item or loses its
   * last, since the user chose nothing. */
  if (g_list_model_get_n_items (G_LIST_MODEL (self->captures)) < 2)
    return;

  g_clear_pointer (&self->sheet, fnl_stat_sheet_unref);
  fnl_plot_set_choose (self->plots, get_capture (self));
  fnl_panel_refresh (self);
}

/* Plots */

/* The name pattern for @row: its series' full name, or for a group the prefix of all its series. */
static char *
dup_pattern (const FnlTable *table, guint row)
{
  return g_strconcat (fnl_series_table_get_path (table, row),
                      fnl_series_table_get_series (table, row) != NULL ? "" : "/", NULL);
}

static GStrv
dup_selected_patterns (FnlFrameStatsPanel *self)
{
  g_autoptr (GArray) rows = fnl_table_view_list_selected_rows (self->series_table);
  GStrv patterns = rows->len > 0 ? g_new0 (char *, rows->len + 1) : NULL;

  for (guint i = 0; i < rows->len; i++)
    patterns[i] =
        dup_pattern (fnl_table_view_get_table (self->series_table), g_array_index (rows, guint, i));

  return patterns;
}

/* Whether to plot @pattern as a stacked graph. A thread's "Exclusive/" series add up to its time,
 * so a group of them is stacked. */
static gboolean
stacks (const char *pattern)
{
  return g_str_has_prefix (pattern, "Exclusive/") && g_str_has_suffix (pattern, "/")
         && !g_str_equal (pattern, "Exclusive/");
}

static gboolean
is_plotted (FnlFrameStatsPanel *self, const FnlTable *table, guint row)
{
  const FnlStatSeries *series = fnl_series_table_get_series (table, row);
  g_autofree char *pattern = dup_pattern (table, row);

  if (series != NULL && series->source != FNL_ID_NONE)
    return fnl_timeline_get_counter_visible (fnl_panel_get_timeline (self), series->source);

  return fnl_stat_plots_has (self, (const char *[]){ pattern, NULL }, stacks (pattern));
}

static void
on_series_activated (FnlFrameStatsPanel *self, guint row)
{
  const FnlTable *table = fnl_table_view_get_table (self->series_table);
  const FnlStatSeries *series = fnl_series_table_get_series (table, row);
  g_autofree char *pattern = dup_pattern (table, row);

  if (series != NULL && series->source != FNL_ID_NONE)
    fnl_timeline_set_counter_visible (fnl_panel_get_timeline (self), series->source,
                                      !is_plotted (self, table, row));
  else
    fnl_stat_plots_toggle (self->plots, (const char *[]){ pattern, NULL }, stacks (pattern));
}

static void
on_plot_selected (GtkWidget *widget, const char *action, GVariant *parameter)
{
  FnlFrameStatsPanel *self = FNL_FRAME_STATS_PANEL (widget);
  g_auto (GStrv) patterns = dup_selected_patterns (self);
  gboolean is_stacked = g_str_equal (action, "stats.stack");

  if (patterns != NULL && !fnl_stat_plots_has (self, (const char *const *) patterns, is_stacked))
    fnl_stat_plots_toggle (self->plots, (const char *const *) patterns, is_stacked);
}

static void
on_stack_game_thread (FnlFrameStatsPanel *self)
{
  fnl_stat_plots_toggle (self->plots, game_thread, TRUE);
}

static void
style_series_cell (const FnlTable *table,
                   guint row,
                   guint column,
                   FnlCellStyle *style,
                   gpointer data)
{
  const FnlStatSeries *series = fnl_series_table_get_series (table, row);
  FnlCell cell = fnl_table_get_cell (table, row, column);

  if (column == 0)
    style->icon_name =
        is_plotted (data, table, row) ? "checkbox-checked-symbolic" : "checkbox-symbolic";
  else if (fnl_table_get_column (table, column)->type == FNL_COLUMN_NUMBER && !cell.is_empty)
    fnl_unit_format (series->counter.unit, cell.number, style->text);
}

/* The views of values and events, and export */

static void
on_show_values (GtkWidget *widget, const char *action, GVariant *parameter)
{
  FnlFrameStatsPanel *self = FNL_FRAME_STATS_PANEL (widget);

  g_strfreev (self->columns);
  self->columns = g_str_equal (action, "stats.show-values") ? dup_selected_patterns (self) : NULL;
  gtk_drop_down_set_selected (self->view, VIEW_VALUES);
  fnl_panel_refresh (self);
}

/* Zooms the timeline to the row's frame. The frame is not selected, because the table lists only
 * the selected frames, and would shrink to one row. */
static void
on_value_row_activated (FnlFrameStatsPanel *self, guint row)
{
  guint sheet_row = fnl_table_get_identity (fnl_table_view_get_table (self->values_table), row);

  if (self->sheet != NULL && sheet_row < self->sheet->n_rows && !self->sheet->is_sampled)
    fnl_timeline_fit (fnl_panel_get_timeline (self),
                      fnl_stat_sheet_get_row_range (self->sheet, sheet_row));
}

static void
on_event_activated (FnlFrameStatsPanel *self, guint row)
{
  fnl_timeline_fit (
      fnl_panel_get_timeline (self),
      fnl_findings_get_evidence (fnl_table_view_get_table (self->events_table), row).range);
}

static void
on_export_file_chosen (GtkWidget *widget, GFile *file)
{
  fnl_stat_saver_save (FNL_PANEL (widget), get_capture (FNL_FRAME_STATS_PANEL (widget)), NULL,
                       file);
}

static void
on_export (GtkWidget *widget, const char *action, GVariant *parameter)
{
  fnl_stat_saver_choose_file (widget, on_export_file_chosen);
}

/* GObject boilerplate */

static void
fnl_frame_stats_panel_class_init (FnlFrameStatsPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  panel_class->interests = FNL_CHANGE_RANGE;
  panel_class->is_present = is_present;
  panel_class->suits = fnl_session_is_frame_log;
  panel_class->dup_options = dup_options;
  panel_class->free_options = free_job;
  panel_class->compute = compute;
  panel_class->present = present;
  panel_class->reset = reset;
  panel_class->restyles = FNL_CHANGE_TRACKS;

  gtk_widget_class_install_action (widget_class, "stats.overlay", NULL, on_plot_selected);
  gtk_widget_class_install_action (widget_class, "stats.stack", NULL, on_plot_selected);
  gtk_widget_class_install_action (widget_class, "stats.show-values", NULL, on_show_values);
  gtk_widget_class_install_action (widget_class, "stats.show-all-values", NULL, on_show_values);
  gtk_widget_class_install_action (widget_class, "stats.export", NULL, on_export);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               FNL_UI_PATH "panels/frame-stats-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlFrameStatsPanel, tables);
  gtk_widget_class_bind_template_child (widget_class, FnlFrameStatsPanel, view);
  gtk_widget_class_bind_template_child (widget_class, FnlFrameStatsPanel, capture);
  gtk_widget_class_bind_template_child (widget_class, FnlFrameStatsPanel, captures);
  gtk_widget_class_bind_template_child (widget_class, FnlFrameStatsPanel, stack_button);
  gtk_widget_class_bind_template_child (widget_class, FnlFrameStatsPanel, all_series_button);
  gtk_widget_class_bind_template_child (widget_class, FnlFrameStatsPanel, series_table);
  gtk_widget_class_bind_template_child (widget_class, FnlFrameStatsPanel, values_table);
  gtk_widget_class_bind_template_child (widget_class, FnlFrameStatsPanel, events_table);
  gtk_widget_class_bind_template_child (widget_class, FnlFrameStatsPanel, metadata_table);
  gtk_widget_class_bind_template_callback (widget_class, on_capture_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_event_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_series_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_stack_game_thread);
  gtk_widget_class_bind_template_callback (widget_class, on_value_row_activated);
}

static void
fnl_frame_stats_panel_init (FnlFrameStatsPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  fnl_panel_set_chooser (FNL_PANEL (self), self->view);
  fnl_table_view_set_style_func (self->series_table, style_series_cell, self);
  self->plots = fnl_stat_plots_new (FNL_PANEL (self));
}
