/* The Timers panel: the table of timers, with the histogram of the selected one. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include <glib/gi18n-lib.h>

#include "fnl-histogram-panel.h"
#include "fnl-settings.h"
#include "fnl-timer-plots.h"
#include "panels/frame-stats/fnl-stat-saver.h"
#include "timers/fnl-timer-stats.h"
#include "totals/fnl-summaries.h"

/* With up to this many instances, the percentiles are computed together with the rest of the table.
 * That takes about one display frame, and keeps them from flickering while a range is dragged. */
#define MAX_INSTANCES_AT_ONCE 1000000

typedef struct
{
  FnlPercentiles wanted; /* the percentiles that the visible columns need */
  FnlTable *latest;      /* the last table, to add percentiles to for the same query; or NULL */
} Options;

struct _FnlTimersPanel
{
  FnlPanel parent_instance;

  FnlPlotSet *plots;
  double largest_total;
  FnlTable *latest; /* the newest answer, which may still lack percentiles; or NULL */

  FnlTableView *table;
  FnlHistogramPanel *histogram_panel;
  GtkDropDown *mode; /* its items are in the order of FnlQueryMode */
};

G_DEFINE_FINAL_TYPE (FnlTimersPanel, fnl_timers_panel, FNL_TYPE_PANEL)

static FnlPercentiles
get_wanted_percentiles (FnlTimersPanel *self)
{
  FnlPercentiles wanted = FNL_PERCENTILES_NONE;
  g_auto (GStrv) hidden = NULL;

  g_object_get (self->table, "hidden-columns", &hidden, NULL);
  for (FnlTimerColumn column = 0; column < FNL_N_TIMER_COLUMNS; column++)
    if (!g_strv_contains ((const char *const *) hidden, fnl_timer_column_get_key (column)))
      wanted |= fnl_timer_column_get_percentiles (column);

  return wanted;
}

static gpointer
dup_options (FnlPanel *panel)
{
  FnlTimersPanel *self = FNL_TIMERS_PANEL (panel);
  Options options = { get_wanted_percentiles (self),
                      self->latest != NULL ? fnl_table_ref (self->latest) : NULL };

  return g_memdup2 (&options, sizeof options);
}

static void
free_options (gpointer data)
{
  g_autofree Options *options = data;

  g_clear_pointer (&options->latest, fnl_table_unref);
}

static guint64
count_instances (const FnlTable *table)
{
  guint64 count = 0;

  for (guint row = 0; row < fnl_table_get_n_rows (table); row++)
    count += fnl_timer_table_get (table, row)->count;

  return count;
}

/* Percentiles need a scan of every span. So where the session's summaries can give the other
 * figures, a large table first comes without percentiles, and a second run fills them in. */
static gpointer
compute (const FnlPanelQuery *asked, GCancellable *cancellable, GError **error)
{
  const Options *options = asked->options;
  FnlQuery query = { asked->range, asked->tracks, asked->choice };
  gboolean uses_summaries = asked->session->is_complete && query.mode == FNL_PER_INSTANCE;
  g_autoptr (FnlTable) table = NULL;

  if (options->latest != NULL && fnl_timer_table_answers (options->latest, asked->session, &query))
    return fnl_timer_table_new_filled (options->latest, options->wanted, cancellable, error);

  /* Only a cached trace comes with summaries. A query of the whole trace must read every span
   * anyway, so build them now, to speed up later queries. */
  if (uses_summaries && fnl_range_equal (query.range, FNL_RANGE_ALL))
    fnl_session_summarize (asked->session, NULL, cancellable);

  table = fnl_timer_table_new_partial (asked->session, &query,
                                       uses_summaries ? FNL_PERCENTILES_NONE : options->wanted,
                                       cancellable, error);
  if (table == NULL)
    return NULL;

  fnl_timer_table_put_async_last (table);

  return count_instances (table) <= MAX_INSTANCES_AT_ONCE
             ? fnl_timer_table_new_filled (table, options->wanted, cancellable, error)
             : g_steal_pointer (&table);
}

static void
ask_for_missing_percentiles (FnlTimersPanel *self)
{
  if (self->latest != NULL
      && (get_wanted_percentiles (self) & ~fnl_timer_table_get_percentiles (self->latest)) != 0)
    fnl_panel_fill_in (self);
}

static FnlTable *
fill_for_export (FnlTable *table, GError **error)
{
  return fnl_timer_table_new_filled (table, FNL_PERCENTILES_ALL, NULL, error);
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer result)
{
  FnlTimersPanel *self = FNL_TIMERS_PANEL (panel);

  gtk_widget_action_set_enabled (GTK_WIDGET (self), "timers.export-frames",
                                 fnl_session_has_game_frames (query->session));
  fnl_table_view_set_placeholder (self->table,
                                  query->choice == FNL_PER_INSTANCE
                                      ? _ ("No spans in this range on the visible tracks")
                                      : _ ("No whole frame of this kind has spans in this range"));

  g_clear_pointer (&self->latest, fnl_table_unref);
  self->latest = fnl_table_ref (result);
  ask_for_missing_percentiles (self);
}

/* The statistics of the selected row's timer, or NULL when no row is selected. */
static const FnlTimerStats *
get_selected (FnlTimersPanel *self)
{
  guint row = fnl_table_view_get_selected_row (self->table);

  return row != FNL_TABLE_NO_ROW ? fnl_timer_table_get (fnl_table_view_get_table (self->table), row)
                                 : NULL;
}

static void
follow_selected_row (FnlTimersPanel *self)
{
  static const char *const actions[] = { "timers.go-to-longest", "timers.go-to-shortest",
                                         "timers.highlight", "timers.plot", "timers.show" };
  const GArray *rows = fnl_table_view_get_rows (self->table);
  const FnlTimerStats *stats = get_selected (self);

  for (guint i = 0; i < G_N_ELEMENTS (actions); i++)
    gtk_widget_action_set_enabled (GTK_WIDGET (self), actions[i], stats != NULL);

  if (stats == NULL && rows->len > 0)
    stats = fnl_timer_table_get (fnl_table_view_get_table (self->table),
                                 g_array_index (rows, guint, 0));

  fnl_histogram_panel_set_timer (self->histogram_panel, stats != NULL ? stats->timer : FNL_ID_NONE,
                                 gtk_drop_down_get_selected (self->mode));
}

static void
on_updated (FnlTimersPanel *self)
{
  const FnlTable *table = fnl_table_view_get_table (self->table);

  self->largest_total = table != NULL && fnl_table_get_n_rows (table) > 0
                            ? fnl_timer_table_get (table, 0)->inclusive.total
                            : 0;
  follow_selected_row (self);
}

/* Shows @timer in the other panels that are about a single timer. */
static void
share_timer (FnlTimersPanel *self, FnlTimerId timer)
{
  static const char *const actions[] = { "calls.set-timer", "instances.set-timer",
                                         "source.set-timer" };

  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    gtk_widget_activate_action (GTK_WIDGET (self), actions[i], "u", timer);
}

static void
on_row_selected (FnlTimersPanel *self)
{
  const FnlTimerStats *stats = get_selected (self);

  follow_selected_row (self);
  if (stats != NULL)
    share_timer (self, stats->timer);
}

static void
on_select (GtkWidget *widget, const char *action, GVariant *timer)
{
  FnlTimersPanel *self = FNL_TIMERS_PANEL (widget);

  fnl_table_view_select (self->table, g_variant_get_uint32 (timer));
  follow_selected_row (self);
  share_timer (self, g_variant_get_uint32 (timer));
}

static void
on_row_activated (GtkWidget *widget)
{
  gtk_widget_activate_action (widget, "timers.go-to-longest", NULL);
}

static void
style_cell (const FnlTable *table, guint row, guint column, FnlCellStyle *style, gpointer data)
{
  FnlTimersPanel *self = data;
  const FnlTimerStats *stats = fnl_timer_table_get (table, row);

  if (column == FNL_TIMER_COLUMN_NAME)
    fnl_panel_style_timer_cell (self, style, stats->timer);
  else if ((fnl_timer_column_get_percentiles (column) & ~fnl_timer_table_get_percentiles (table))
           != 0)
    *style = (FnlCellStyle){ FNL_CELL_DIM, .text = "…" };
  else if (column == FNL_TIMER_COLUMN_INCLUSIVE + FNL_FIGURE_TOTAL && self->largest_total > 0)
    style->bar = stats->inclusive.total / self->largest_total;
  else if (column == FNL_TIMER_COLUMN_EXCLUSIVE + FNL_FIGURE_TOTAL && self->largest_total > 0)
    style->bar = stats->exclusive.total / self->largest_total;
}

static void
on_go_to_longest (GtkWidget *widget, const char *action, GVariant *parameter)
{
  FnlTableView *view = FNL_TIMERS_PANEL (widget)->table;

  fnl_timeline_go_to_span (fnl_panel_get_timeline (widget),
                           fnl_timer_table_find_longest (fnl_table_view_get_table (view),
                                                         fnl_table_view_get_selected_row (view)));
}

static void
on_go_to_shortest (GtkWidget *widget, const char *action, GVariant *parameter)
{
  FnlTableView *view = FNL_TIMERS_PANEL (widget)->table;

  fnl_timeline_go_to_span (fnl_panel_get_timeline (widget),
                           fnl_timer_table_find_shortest (fnl_table_view_get_table (view),
                                                          fnl_table_view_get_selected_row (view)));
}

static void
on_highlight (GtkWidget *widget, const char *action, GVariant *parameter)
{
  FnlTimeline *timeline = fnl_panel_get_timeline (widget);
  FnlTimerId timer = get_selected (FNL_TIMERS_PANEL (widget))->timer;

  fnl_timeline_highlight_timer (
      timeline, timer != fnl_timeline_get_highlighted_timer (timeline) ? timer : FNL_ID_NONE);
}

static void
on_plot (GtkWidget *widget, const char *action, GVariant *parameter)
{
  FnlTimersPanel *self = FNL_TIMERS_PANEL (widget);
  const FnlSession *session = fnl_panel_get_session (self);

  if (fnl_paged_array_length (&session->frames[FNL_FRAME_GAME])
          + fnl_paged_array_length (&session->frames[FNL_FRAME_RENDER])
      == 0)
    fnl_document_post_message (fnl_panel_get_document (self), FNL_MESSAGE_BRIEF,
                               _ ("This trace has no frames to plot by"));
  else
    fnl_timer_plots_toggle (self->plots, session, get_selected (self)->timer,
                            gtk_drop_down_get_selected (self->mode));
}

/* The timeline uses "timers.toggle-plot" to plot any @timer, whichever row is selected. */
static void
on_toggle_plot (GtkWidget *widget, const char *action, GVariant *timer)
{
  fnl_timer_plots_toggle (FNL_TIMERS_PANEL (widget)->plots, fnl_panel_get_session (widget),
                          g_variant_get_uint32 (timer), FNL_PER_INSTANCE);
}

/* The action "timers.show" shows the selected timer in the panel with the id @panel. */
static void
on_show (GtkWidget *widget, const char *action, GVariant *panel)
{
  on_row_selected (FNL_TIMERS_PANEL (widget));
  gtk_widget_activate_action_variant (widget, "win.show-panel", panel);
}

static void
on_frames_file_chosen (GtkWidget *widget, GFile *file)
{
  fnl_stat_saver_save (FNL_PANEL (widget), 0,
                       fnl_table_view_get_filter (FNL_TIMERS_PANEL (widget)->table), file);
}

static void
on_export_frames (GtkWidget *widget, const char *action, GVariant *parameter)
{
  fnl_stat_saver_choose_file (widget, on_frames_file_chosen);
}

static void
timeline_changed (FnlPanel *panel, FnlTimelineChange change)
{
  FnlTimersPanel *self = FNL_TIMERS_PANEL (panel);
  FnlTimerId timer =
      fnl_selection_follow_timer (fnl_panel_get_selection (self), change, FNL_ID_NONE);

  if (timer != FNL_ID_NONE)
    {
      fnl_table_view_select (self->table, timer);
      follow_selected_row (self);
    }
}

static void
reset (FnlPanel *panel)
{
  FnlTimersPanel *self = FNL_TIMERS_PANEL (panel);

  g_clear_pointer (&self->latest, fnl_table_unref);
  fnl_table_view_set_placeholder (self->table, NULL);
}

static void
fnl_timers_panel_class_init (FnlTimersPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  panel_class->interests = FNL_CHANGE_RANGE | FNL_CHANGE_TRACKS;
  panel_class->restyles = FNL_CHANGE_HIGHLIGHT | FNL_CHANGE_OPTIONS;
  panel_class->is_present = fnl_session_has_timers;
  panel_class->dup_options = dup_options;
  panel_class->free_options = free_options;
  panel_class->compute = compute;
  panel_class->present = present;
  panel_class->reset = reset;
  panel_class->timeline_changed = timeline_changed;

  gtk_widget_class_install_action (widget_class, "timers.go-to-longest", NULL, on_go_to_longest);
  gtk_widget_class_install_action (widget_class, "timers.go-to-shortest", NULL, on_go_to_shortest);
  gtk_widget_class_install_action (widget_class, "timers.highlight", NULL, on_highlight);
  gtk_widget_class_install_action (widget_class, "timers.plot", NULL, on_plot);
  gtk_widget_class_install_action (widget_class, "timers.toggle-plot", "u", on_toggle_plot);
  gtk_widget_class_install_action (widget_class, "timers.show", "s", on_show);
  gtk_widget_class_install_action (widget_class, "timers.select", "u", on_select);
  gtk_widget_class_install_action (widget_class, "timers.export-frames", NULL, on_export_frames);

  g_type_ensure (FNL_TYPE_HISTOGRAM_PANEL);
  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "panels/timers-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlTimersPanel, histogram_panel);
  gtk_widget_class_bind_template_child (widget_class, FnlTimersPanel, table);
  gtk_widget_class_bind_template_child (widget_class, FnlTimersPanel, mode);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_updated);
}

static void
fnl_timers_panel_init (FnlTimersPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  fnl_panel_set_table_view (FNL_PANEL (self), self->table);
  fnl_panel_set_chooser (FNL_PANEL (self), self->mode);
  fnl_table_view_set_style_func (self->table, style_cell, self);
  fnl_table_view_set_fill_func (self->table, fill_for_export);
  g_signal_connect_object (self->table, "notify::hidden-columns",
                           G_CALLBACK (ask_for_missing_percentiles), self, G_CONNECT_SWAPPED);
  g_settings_bind (fnl_settings_get (), "hidden-timer-columns", self->table, "hidden-columns",
                   G_SETTINGS_BIND_NO_SENSITIVITY);
  g_settings_bind (fnl_settings_get (), "show-timer-histogram", self->histogram_panel, "visible",
                   G_SETTINGS_BIND_GET);
  self->plots = fnl_timer_plots_new (FNL_PANEL (self));
  follow_selected_row (self);
}
