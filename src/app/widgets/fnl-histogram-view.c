#include "config.h"

#include "fnl-histogram-view.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-text.h"

#define LABEL_SPACING 110
#define LONE_BAR_WIDTH 24

struct _FnlHistogramView
{
  GtkWidget parent_instance;

  FnlHistogram histogram;
  double *outline; /* for each bin, scaled to the total count of `histogram`; or NULL */
  double highest;
};

G_DEFINE_FINAL_TYPE (FnlHistogramView, fnl_histogram_view, GTK_TYPE_WIDGET)

static void
clear_histogram (FnlHistogramView *self)
{
  g_free (self->histogram.edges);
  g_free (self->histogram.counts);
  g_clear_pointer (&self->outline, g_free);
  self->histogram = (FnlHistogram){ 0 };
}

void
fnl_histogram_view_set_histogram (FnlHistogramView *self, const FnlHistogram *histogram)
{
  clear_histogram (self);

  if (histogram != NULL && histogram->n_bins > 0)
    {
      self->histogram = *histogram;
      self->highest = (double) histogram->highest_count;
      self->histogram.edges =
          g_memdup2 (histogram->edges, (histogram->n_bins + 1) * sizeof (FnlTime));
      self->histogram.counts = g_memdup2 (histogram->counts, histogram->n_bins * sizeof (guint64));
    }

  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
fnl_histogram_view_set_outline (FnlHistogramView *self, const FnlHistogram *other)
{
  g_return_if_fail (other->n_bins == self->histogram.n_bins && other->total_count > 0);

  self->outline = g_renew (double, self->outline, other->n_bins);

  for (guint i = 0; i < other->n_bins; i++)
    {
      self->outline[i] = (double) other->counts[i] / (double) other->total_count
                         * (double) self->histogram.total_count;
      self->highest = MAX (self->highest, self->outline[i]);
    }

  gtk_widget_queue_draw (GTK_WIDGET (self));
}

const FnlHistogram *
fnl_histogram_view_get_histogram (FnlHistogramView *self)
{
  return &self->histogram;
}

/* A single bin, which holds a single length, would otherwise fill the widget. */
static int
get_edge_x (FnlHistogramView *self, guint edge)
{
  int width = gtk_widget_get_width (GTK_WIDGET (self));

  if (self->histogram.n_bins == 1)
    return (width - LONE_BAR_WIDTH) / 2 + (int) edge * LONE_BAR_WIDTH;

  return (gint64) width * edge / self->histogram.n_bins;
}

/* Returns the height that the labels take. */
static int
draw_axis (FnlHistogramView *self, GtkSnapshot *snapshot)
{
  GtkWidget *widget = GTK_WIDGET (self);
  int width = gtk_widget_get_width (widget);
  guint n_steps = CLAMP (width / LABEL_SPACING, 1, (int) self->histogram.n_bins);
  gboolean is_lone = self->histogram.n_bins == 1;
  int text_width, text_height = 0;
  GdkRGBA color;

  gtk_style_context_get_color (gtk_widget_get_style_context (widget), &color);
  color.alpha *= 0.65f;

  for (guint step = 0; step <= (is_lone ? 0 : n_steps); step++)
    {
      guint edge = self->histogram.n_bins * step / n_steps;
      int x = is_lone ? width / 2 : MIN (get_edge_x (self, edge), width - 1);
      char text[FNL_TIME_TEXT_SIZE];
      g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (
          widget, fnl_time_format (self->histogram.edges[edge], text));
      int top;

      pango_layout_get_pixel_size (layout, &text_width, &text_height);
      top = gtk_widget_get_height (widget) - text_height;
      gtk_snapshot_append_color (snapshot, &color, &GRAPHENE_RECT_INIT (x, top - 3, 1, 3));
      gtk_snapshot_save (snapshot);
      gtk_snapshot_translate (
          snapshot,
          &GRAPHENE_POINT_INIT (MAX (0, MIN (x - (text_width >> 1), width - text_width)), top));
      gtk_snapshot_append_layout (snapshot, layout, &color);
      gtk_snapshot_restore (snapshot);
    }

  color.alpha *= 0.4f;
  gtk_snapshot_append_color (
      snapshot, &color,
      &GRAPHENE_RECT_INIT (0, gtk_widget_get_height (widget) - text_height - 3, width, 1));

  return text_height + 3;
}

static void
draw_outline (FnlHistogramView *self, GtkSnapshot *snapshot, int base)
{
  static const GdkRGBA color = { 0.94f, 0.53f, 0.17f, 1 };
  int before = 0;

  for (guint i = 0; i <= self->histogram.n_bins; i++)
    {
      double count = i < self->histogram.n_bins ? self->outline[i] : 0;
      int height = count > 0 ? MAX (3, (int) round (base * count / self->highest)) : 0;
      int x = MIN (get_edge_x (self, i), gtk_widget_get_width (GTK_WIDGET (self)) - 1) - 1;

      gtk_snapshot_append_color (
          snapshot, &color,
          &GRAPHENE_RECT_INIT (x, base - MAX (before, height), 2, ABS (height - before)));

      if (height > 0)
        gtk_snapshot_append_color (
            snapshot, &color,
            &GRAPHENE_RECT_INIT (x, base - height, get_edge_x (self, i + 1) - x + 1, 2));

      before = height;
    }
}

static void
fnl_histogram_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  static const GdkRGBA color = { 0.29f, 0.56f, 0.89f, 1 };
  FnlHistogramView *self = FNL_HISTOGRAM_VIEW (widget);
  const FnlHistogram *histogram = &self->histogram;
  int base;

  if (histogram->n_bins == 0)
    return;

  base = gtk_widget_get_height (widget) - draw_axis (self, snapshot);

  for (guint i = 0; i < histogram->n_bins; i++)
    if (histogram->counts[i] > 0)
      {
        /* A single hitch must show beside a million ordinary calls. */
        int height = MAX (2, round ((double) base * histogram->counts[i] / self->highest));
        int x = get_edge_x (self, i);

        gtk_snapshot_append_color (snapshot, &color,
                                   &GRAPHENE_RECT_INIT (x, base - height,
                                                        MAX (1, get_edge_x (self, i + 1) - x - 1),
                                                        height));
      }

  if (self->outline != NULL)
    draw_outline (self, snapshot, base);
}

static gboolean
fnl_histogram_view_query_tooltip (GtkWidget *widget,
                                  int x,
                                  int y,
                                  gboolean from_keyboard,
                                  GtkTooltip *tooltip)
{
  const FnlHistogram *histogram = &FNL_HISTOGRAM_VIEW (widget)->histogram;
  guint bin = (gint64) MAX (x, 0) * histogram->n_bins / MAX (1, gtk_widget_get_width (widget));
  char from[FNL_TIME_TEXT_SIZE], to[FNL_TIME_TEXT_SIZE], count[FNL_NUMBER_TEXT_SIZE];
  g_autofree char *text = NULL;

  if (bin >= histogram->n_bins)
    return FALSE;

  /* Translators: two lengths of time, then how many values lie between them */
  text = g_strdup_printf (_ ("%s to %s: %s"), fnl_time_format (histogram->edges[bin], from),
                          fnl_time_format (histogram->edges[bin + 1], to),
                          fnl_text_format_count (histogram->counts[bin], count));
  gtk_tooltip_set_text (tooltip, text);

  return TRUE;
}

static void
fnl_histogram_view_finalize (GObject *object)
{
  clear_histogram (FNL_HISTOGRAM_VIEW (object));

  G_OBJECT_CLASS (fnl_histogram_view_parent_class)->finalize (object);
}

static void
fnl_histogram_view_class_init (FnlHistogramViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = fnl_histogram_view_finalize;
  widget_class->snapshot = fnl_histogram_view_snapshot;
  widget_class->query_tooltip = fnl_histogram_view_query_tooltip;

  gtk_widget_class_set_css_name (widget_class, "histogram");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
fnl_histogram_view_init (FnlHistogramView *self)
{
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), TRUE);
  gtk_widget_add_css_class (GTK_WIDGET (self), "chart");
}
