#include "config.h"

#include "fnl-histogram-panel.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-placeholder.h"
#include "fnl-text.h"
#include "timers/fnl-timer-plot.h"
#include "widgets/fnl-histogram-view.h"

#define MAX_BINS 60

typedef struct
{
  FnlTimerId timer;
  FnlQueryMode mode;
} Options;

struct _FnlHistogramPanel
{
  FnlPanel parent_instance;

  Options options;

  GtkLabel *histogram_title;
  GtkLabel *histogram_scale;
  FnlHistogramView *histogram;
};

G_DEFINE_FINAL_TYPE (FnlHistogramPanel, fnl_histogram_panel, FNL_TYPE_PANEL)

void
fnl_histogram_panel_set_timer (FnlHistogramPanel *self, FnlTimerId timer, FnlQueryMode mode)
{
  if (timer == self->options.timer && mode == self->options.mode)
    return;

  self->options = (Options){ timer, mode };
  fnl_histogram_view_set_draggable (self->histogram,
                                    timer != FNL_ID_NONE && mode == FNL_PER_INSTANCE);
  fnl_panel_refresh (self);
}

static gpointer
dup_options (FnlPanel *panel)
{
  return g_memdup2 (&FNL_HISTOGRAM_PANEL (panel)->options, sizeof (Options));
}

static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  const Options *options = query->options;

  if (options->timer == FNL_ID_NONE)
    {
      g_set_error_literal (error, FNL_ERROR, FNL_ERROR_NO_DATA,
                           _ ("Select a timer to see the spread of its lengths"));
      return NULL;
    }

  return fnl_timer_histogram_new (query->session,
                                  &(FnlQuery){ query->range, query->tracks, options->mode },
                                  options->timer, MAX_BINS, cancellable, error);
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer result)
{
  FnlHistogramPanel *self = FNL_HISTOGRAM_PANEL (panel);
  const FnlHistogram *histogram = result;
  g_autofree char *name =
      fnl_name_dup_label (fnl_session_get_timer (query->session, self->options.timer)->name);
  gulong n = histogram->total_count;
  char count[FNL_NUMBER_TEXT_SIZE];
  g_autofree char *values =
      g_strdup_printf (self->options.mode == FNL_PER_INSTANCE
                           ? g_dngettext (GETTEXT_PACKAGE, "%s instance", "%s instances", n)
                           : g_dngettext (GETTEXT_PACKAGE, "%s frame", "%s frames", n),
                       fnl_text_format_count (n, count));
  char length[FNL_TIME_TEXT_SIZE];
  g_autofree char *scale =
      g_strjoin (" · ", values,
                 histogram->n_bins == 1 ? fnl_time_format ((double) histogram->edges[0], length)
                 : histogram->is_logarithmic ? _ ("logarithmic scale")
                                             : NULL,
                 NULL);

  gtk_label_set_text (self->histogram_title, name);
  gtk_label_set_text (self->histogram_scale, scale);
  fnl_histogram_view_set_histogram (self->histogram, histogram);
  gtk_widget_set_visible (GTK_WIDGET (self->histogram), histogram->n_bins > 1);
}

static void
on_bins_chosen (FnlHistogramPanel *self, FnlTime from, FnlTime to)
{
  gtk_widget_activate_action (GTK_WIDGET (self), "instances.list-lengths", "(uxx)",
                              self->options.timer, from, to);
}

static void
reset (FnlPanel *panel)
{
  fnl_histogram_panel_set_timer (FNL_HISTOGRAM_PANEL (panel), FNL_ID_NONE, FNL_PER_INSTANCE);
}

static void
timeline_changed (FnlPanel *panel, FnlTimelineChange change)
{
  if (fnl_selection_has_lost_timer (fnl_panel_get_selection (panel),
                                    FNL_HISTOGRAM_PANEL (panel)->options.timer))
    reset (panel);
}

static void
fnl_histogram_panel_class_init (FnlHistogramPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  panel_class->interests = FNL_CHANGE_RANGE | FNL_CHANGE_TRACKS;
  panel_class->dup_options = dup_options;
  panel_class->compute = compute;
  panel_class->free_result = (GDestroyNotify) fnl_histogram_free;
  panel_class->present = present;
  panel_class->reset = reset;
  panel_class->timeline_changed = timeline_changed;

  g_type_ensure (FNL_TYPE_HISTOGRAM_VIEW);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               FNL_UI_PATH "panels/histogram-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlHistogramPanel, histogram_title);
  gtk_widget_class_bind_template_child (widget_class, FnlHistogramPanel, histogram_scale);
  gtk_widget_class_bind_template_child (widget_class, FnlHistogramPanel, histogram);
}

static void
fnl_histogram_panel_init (FnlHistogramPanel *self)
{
  self->options.timer = FNL_ID_NONE;
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_swapped (self->histogram, "bins-chosen", G_CALLBACK (on_bins_chosen), self);
}
