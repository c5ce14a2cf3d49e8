/* The Frame Times panel: the frame rate and the distribution of frame times. For a frame log, it
 * also lets the user choose the swap chain, and between presented and displayed times. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include <glib/gi18n-lib.h>

#include "fnl-text.h"
#include "frame-stats/fnl-stat-sheet.h"
#include "frames/fnl-frame-rate.h"
#include "widgets/fnl-histogram-view.h"

#define MAX_BINS 60
#define N_FIGURE_ROWS 4

struct _FnlFrameTimesPanel
{
  FnlPanel parent_instance;

  GtkGrid *figures;
  GtkLabel *caption;
  GtkWidget *chooser;
  GtkLabel *chooser_title;
  GtkDropDown *swap_chain;
  GtkWidget *frame_time_chooser;
  GtkDropDown *frame_time;
  FnlHistogramView *frame_histogram;
};

G_DEFINE_FINAL_TYPE (FnlFrameTimesPanel, fnl_frame_times_panel, FNL_TYPE_PANEL)

static gboolean
is_present (const FnlSession *session)
{
  return session->frames[FNL_FRAME_GAME].end > 0 || fnl_session_is_frame_log (session);
}

static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  return fnl_frame_rate_new (query->session, query->range, query->budget, MAX_BINS);
}

static GtkLabel *
get_label (FnlFrameTimesPanel *self, int column, int row)
{
  gboolean is_value = column % 2 == 1;

  if (gtk_grid_get_child_at (self->figures, column, row) == NULL)
    gtk_grid_attach (self->figures,
                     g_object_new (GTK_TYPE_LABEL, "xalign", is_value ? 1.0 : 0.0, "margin-end",
                                   is_value ? 12 : 0, "css-classes",
                                   (const char *[]){ is_value ? "numeric" : "dim-label", NULL },
                                   NULL),
                     column, row, 1, 1);

  return GTK_LABEL (gtk_grid_get_child_at (self->figures, column, row));
}

static void
show_figure (FnlFrameTimesPanel *self, int index, const char *title, const char *value)
{
  gtk_label_set_text (get_label (self, index / N_FIGURE_ROWS * 2, index % N_FIGURE_ROWS), title);
  gtk_label_set_text (get_label (self, index / N_FIGURE_ROWS * 2 + 1, index % N_FIGURE_ROWS),
                      value);
}

static char *
dup_rate_text (double rate)
{
  char text[FNL_NUMBER_TEXT_SIZE];

  /* Translators: frames per second */
  return rate > 0 ? g_strdup_printf (_ ("%s fps"), fnl_text_format_number (rate, text))
                  : g_strdup ("–");
}

/* Shows one more figure: the rate of rendered frames if the trace has frame generation, or else the
 * number of missed deadlines if it records them. */
static void
show_extra_figure (FnlFrameTimesPanel *self, const FnlFrameRate *rate)
{
  GtkLabel *title = get_label (self, 0, N_FIGURE_ROWS), *value = get_label (self, 1, N_FIGURE_ROWS);
  gboolean is_shown = rate->has_generated || rate->measure == FNL_FRAME_MEASURE_DRAWN;
  g_autofree char *rendered = dup_rate_text (rate->rendered_mean);
  char count[FNL_NUMBER_TEXT_SIZE];

  gtk_label_set_text (title, rate->has_generated ? _ ("Rendered rate") : _ ("Missed deadline"));
  gtk_label_set_text (value, rate->has_generated
                                 ? rendered
                                 : fnl_text_format_count (rate->n_missed_deadlines, count));
  gtk_widget_set_visible (GTK_WIDGET (title), is_shown);
  gtk_widget_set_visible (GTK_WIDGET (value), is_shown);
}

/* The number of frames over budget. Those within 2% of it are also counted separately, because
 * their frame bars still have the colour of good frames. */
static char *
dup_over_budget_text (const FnlFrameRate *rate)
{
  char all[FNL_NUMBER_TEXT_SIZE];
  char just[FNL_NUMBER_TEXT_SIZE];

  fnl_text_format_count (rate->n_over_budget, all);
  if (rate->n_just_over_budget == 0)
    return g_strdup (all);

  return g_strdup_printf (_ ("%s (%s within 2%%)"), all,
                          fnl_text_format_count (rate->n_just_over_budget, just));
}

static void
show_figures (FnlFrameTimesPanel *self, const FnlFrameRate *rate)
{
  const struct
  {
    const char *title;
    double value;
  } rates[] = { { _ ("Mean rate"), rate->mean },
                /* xgettext:no-c-format */
                { _ ("1% low"), rate->low_1_percent },
                /* xgettext:no-c-format */
                { _ ("0.1% low"), rate->low_01_percent } },
    times[] = { { _ ("Median"), rate->lengths.median },
                { _ ("p95"), (double) rate->lengths.p95 },
                { _ ("p99"), (double) rate->lengths.p99 },
                { _ ("Longest"), (double) rate->lengths.max } };
  char text[MAX (FNL_TIME_TEXT_SIZE, FNL_NUMBER_TEXT_SIZE)];
  g_autofree char *over_budget = dup_over_budget_text (rate);
  gboolean is_empty = rate->lengths.count == 0;
  int index = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (rates); i++)
    {
      g_autofree char *value = dup_rate_text (rates[i].value);

      show_figure (self, index++, rates[i].title, value);
    }

  show_figure (self, index++, _ ("Over budget"), over_budget);

  for (gsize i = 0; i < G_N_ELEMENTS (times); i++)
    show_figure (self, index++, times[i].title,
                 is_empty ? "–" : fnl_time_format (times[i].value, text));
}

static void
show_caption (FnlFrameTimesPanel *self, const FnlFrameRate *rate)
{
  gulong n = rate->lengths.count;
  char count[FNL_NUMBER_TEXT_SIZE];
  g_autofree char *rows = g_strdup_printf (
      rate->is_sampled ? g_dngettext (GETTEXT_PACKAGE, "%s sample, not every frame",
                                      "%s samples, not every frame", n)
                       : g_dngettext (GETTEXT_PACKAGE, "%s frame", "%s frames", n),
      fnl_text_format_count (n, count));
  g_autofree char *caption = g_strjoin (
      " · ", rows, rate->histogram->is_logarithmic ? _ ("logarithmic scale") : NULL, NULL);

  gtk_label_set_text (self->caption, caption);
}

static void
on_swap_chain_chosen (FnlFrameTimesPanel *self)
{
  const FnlSession *session = fnl_panel_get_session (self);
  guint selected = gtk_drop_down_get_selected (self->swap_chain);
  FnlReadOptions options = *fnl_document_get_read_options (fnl_panel_get_document (self));

  if (session == NULL || !fnl_paged_array_has (&session->frame_stats.swap_chains, selected))
    return;

  options.process =
      fnl_paged_array_at (&session->frame_stats.swap_chains, FnlSwapChain, selected)->selector;
  fnl_document_reload (fnl_panel_get_document (self), &options);
}

static void
on_frame_time_chosen (FnlFrameTimesPanel *self)
{
  FnlReadOptions options = *fnl_document_get_read_options (fnl_panel_get_document (self));

  options.frame_time = FNL_FRAME_TIME_PRESENTED + gtk_drop_down_get_selected (self->frame_time);
  fnl_document_reload (fnl_panel_get_document (self), &options);
}

/* Offers the choice between presented and displayed frame times. A log that was converted to .fnl
 * holds only one of them, so it gets no choice. */
static void
offer_frame_times (FnlFrameTimesPanel *self, const FnlSession *session, FnlFrameMeasure measure)
{
  if ((measure != FNL_FRAME_MEASURE_PRESENTED && measure != FNL_FRAME_MEASURE_DISPLAYED)
      || g_strcmp0 (session->format, "fnl") == 0)
    return;

  g_signal_handlers_block_by_func (self->frame_time, on_frame_time_chosen, self);
  gtk_drop_down_set_selected (self->frame_time, measure - FNL_FRAME_MEASURE_PRESENTED);
  g_signal_handlers_unblock_by_func (self->frame_time, on_frame_time_chosen, self);
  gtk_widget_set_visible (self->frame_time_chooser, TRUE);
}

/* Called once for each trace, because its swap chains never change. */
static void
list_swap_chains (FnlFrameTimesPanel *self, const FnlPagedArray *chains)
{
  g_autoptr (GtkStringList) list = gtk_string_list_new (NULL);
  guint chosen = 0;

  for (guint i = 0; i < chains->end; i++)
    {
      const FnlSwapChain *chain = fnl_paged_array_get (chains, i);
      g_autofree char *name = fnl_text_dup_printable (chain->selector);
      char count[FNL_NUMBER_TEXT_SIZE];

      gtk_string_list_take (list,
                            g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%s (%s frame)",
                                                          "%s (%s frames)", chain->n_frames),
                                             name, fnl_text_format_count (chain->n_frames, count)));
      chosen = chain->is_chosen ? i : chosen;
    }

  g_signal_handlers_block_by_func (self->swap_chain, on_swap_chain_chosen, self);
  gtk_drop_down_set_model (self->swap_chain, G_LIST_MODEL (list));
  gtk_drop_down_set_selected (self->swap_chain, chosen);
  g_signal_handlers_unblock_by_func (self->swap_chain, on_swap_chain_chosen, self);
  gtk_widget_set_visible (self->chooser, TRUE);
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer result)
{
  FnlFrameTimesPanel *self = FNL_FRAME_TIMES_PANEL (panel);
  const FnlFrameRate *rate = result;

  show_figures (self, rate);
  show_extra_figure (self, rate);
  show_caption (self, rate);
  fnl_histogram_view_set_histogram (self->frame_histogram, rate->histogram);
  fnl_histogram_view_set_budget (self->frame_histogram, query->budget);

  if (!gtk_widget_get_visible (self->frame_time_chooser))
    offer_frame_times (self, query->session, rate->measure);

  gtk_label_set_text (self->chooser_title,
                      rate->measure == FNL_FRAME_MEASURE_DRAWN ? _ ("Layer") : _ ("Swap chain"));
  if (query->session->frame_stats.swap_chains.end > 1 && !gtk_widget_get_visible (self->chooser))
    list_swap_chains (self, &query->session->frame_stats.swap_chains);
}

static void
reset (FnlPanel *panel)
{
  gtk_widget_set_visible (FNL_FRAME_TIMES_PANEL (panel)->chooser, FALSE);
  gtk_widget_set_visible (FNL_FRAME_TIMES_PANEL (panel)->frame_time_chooser, FALSE);
}

static void
fnl_frame_times_panel_class_init (FnlFrameTimesPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  panel_class->interests = FNL_CHANGE_RANGE | FNL_CHANGE_OPTIONS;
  panel_class->is_present = is_present;
  panel_class->suits = fnl_session_is_frame_log;
  panel_class->compute = compute;
  panel_class->free_result = (GDestroyNotify) fnl_frame_rate_free;
  panel_class->present = present;
  panel_class->reset = reset;

  g_type_ensure (FNL_TYPE_HISTOGRAM_VIEW);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               FNL_UI_PATH "panels/frame-times-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlFrameTimesPanel, figures);
  gtk_widget_class_bind_template_child (widget_class, FnlFrameTimesPanel, caption);
  gtk_widget_class_bind_template_child (widget_class, FnlFrameTimesPanel, chooser);
  gtk_widget_class_bind_template_child (widget_class, FnlFrameTimesPanel, chooser_title);
  gtk_widget_class_bind_template_child (widget_class, FnlFrameTimesPanel, swap_chain);
  gtk_widget_class_bind_template_child (widget_class, FnlFrameTimesPanel, frame_time_chooser);
  gtk_widget_class_bind_template_child (widget_class, FnlFrameTimesPanel, frame_time);
  gtk_widget_class_bind_template_child (widget_class, FnlFrameTimesPanel, frame_histogram);
  gtk_widget_class_bind_template_callback (widget_class, on_swap_chain_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_frame_time_chosen);
}

static void
fnl_frame_times_panel_init (FnlFrameTimesPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
