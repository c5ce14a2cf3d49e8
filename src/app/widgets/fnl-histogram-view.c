#include "config.h"

#include "fnl-histogram-view.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-gtk-basics.h"
#include "fnl-text.h"

#define LABEL_SPACING 90
#define LABEL_GAP 12
#define MAX_TICKS 100
#define LONE_BAR_WIDTH 24

struct _FnlHistogramView
{
  GtkWidget parent_instance;

  FnlHistogram histogram;
  double *outline; /* a second histogram's counts, scaled to the total of `histogram`; or NULL */
  double highest;
  FnlTime budget; /* the frame budget to mark with a line, or 0 */

  gboolean is_draggable;
  FnlRange chosen; /* the lengths that the user has selected; empty for none */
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

void
fnl_histogram_view_set_budget (FnlHistogramView *self, FnlTime budget)
{
  self->budget = budget;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

const FnlHistogram *
fnl_histogram_view_get_histogram (FnlHistogramView *self)
{
  return &self->histogram;
}

/* The x of the bin edge @edge. A lone bin gets a narrow bar, or it would fill the widget. */
static int
get_edge_x (FnlHistogramView *self, guint edge)
{
  int width = gtk_widget_get_width (GTK_WIDGET (self));

  if (self->histogram.n_bins == 1)
    return (width - LONE_BAR_WIDTH) / 2 + (int) edge * LONE_BAR_WIDTH;

  return (gint64) width * edge / self->histogram.n_bins;
}

/* The x of @value, which must lie within the histogram's edges. */
static int
get_value_x (FnlHistogramView *self, double value)
{
  const FnlTime *edges = self->histogram.edges;
  guint bin = 0;

  while (bin + 1 < self->histogram.n_bins && (double) edges[bin + 1] <= value)
    bin++;

  return get_edge_x (self, bin)
         + (int) ((value - (double) edges[bin]) / (double) (edges[bin + 1] - edges[bin])
                  * (get_edge_x (self, bin + 1) - get_edge_x (self, bin)));
}

/* The first of 1, 2, 5, 10, 20 and so on that is at least @value. */
static double
round_up (double value)
{
  return fnl_round_up_for_axis (MAX (value, 1));
}

/* The first round value that is at least @value, for a tick on the axis. */
static double
find_tick (FnlHistogramView *self, double value)
{
  const FnlHistogram *histogram = &self->histogram;
  double step = round_up ((double) (histogram->edges[histogram->n_bins] - histogram->edges[0])
                          * LABEL_SPACING / MAX (gtk_widget_get_width (GTK_WIDGET (self)), 1));

  return histogram->n_bins == 1      ? value
         : histogram->is_logarithmic ? round_up (value)
                                     : ceil (value / step) * step;
}

/* Draws the axis, and returns the height that its labels take. */
static int
draw_axis (FnlHistogramView *self, GtkSnapshot *snapshot, GdkRGBA color)
{
  GtkWidget *widget = GTK_WIDGET (self);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, "0");
  double end = (double) self->histogram.edges[self->histogram.n_bins];
  double value = find_tick (self, (double) self->histogram.edges[0]);
  int width = gtk_widget_get_width (widget);
  int text_width, text_height, top;
  int free_from = 0;

  pango_layout_get_pixel_size (layout, NULL, &text_height);
  top = gtk_widget_get_height (widget) - text_height;
  color.alpha *= 0.65f;

  for (guint i = 0; i < MAX_TICKS && value < end; i++)
    {
      int x = self->histogram.n_bins == 1 ? width / 2 : get_value_x (self, value);
      char text[FNL_TIME_TEXT_SIZE];
      int left;

      pango_layout_set_text (layout, fnl_time_format (value, text), -1);
      pango_layout_get_pixel_size (layout, &text_width, NULL);
      left = MAX (0, MIN (x - text_width / 2, width - text_width));
      if (left >= free_from)
        {
          gtk_snapshot_append_color (snapshot, &color, &GRAPHENE_RECT_INIT (x, top - 3, 1, 3));
          fnl_snapshot_append_layout_at (snapshot, layout, left, top, &color);
          free_from = left + text_width + LABEL_GAP;
        }
      value = find_tick (self, value + 1);
    }

  color.alpha *= 0.4f;
  gtk_snapshot_append_color (snapshot, &color, &GRAPHENE_RECT_INIT (0, top - 3, width, 1));

  return text_height + 3;
}

static void
draw_budget (FnlHistogramView *self, GtkSnapshot *snapshot, int base, const GdkRGBA *color)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), _ ("Budget"));
  int x = get_value_x (self, (double) self->budget);
  int text_width;

  for (int y = 0; y < base; y += 7)
    gtk_snapshot_append_color (snapshot, color, &GRAPHENE_RECT_INIT (x, y, 1, MIN (4, base - y)));

  pango_layout_get_pixel_size (layout, &text_width, NULL);
  fnl_snapshot_append_layout_at (
      snapshot, layout,
      x + 4 + text_width <= gtk_widget_get_width (GTK_WIDGET (self)) ? x + 4 : x - 4 - text_width,
      0, color);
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
draw_chosen (FnlHistogramView *self, GtkSnapshot *snapshot, int base)
{
  static const GdkRGBA color = { 0.29f, 0.56f, 0.89f, 0.25f };
  const FnlTime *edges = self->histogram.edges;

  for (guint i = 0; i < self->histogram.n_bins; i++)
    if (edges[i] >= self->chosen.start && edges[i + 1] <= self->chosen.end)
      gtk_snapshot_append_color (
          snapshot, &color,
          &GRAPHENE_RECT_INIT (get_edge_x (self, i), 0,
                               get_edge_x (self, i + 1) - get_edge_x (self, i), base));
}

static void
fnl_histogram_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  static const GdkRGBA color = { 0.29f, 0.56f, 0.89f, 1 };
  FnlHistogramView *self = FNL_HISTOGRAM_VIEW (widget);
  const FnlHistogram *histogram = &self->histogram;
  GdkRGBA text_color;
  int base;

  if (histogram->n_bins == 0)
    return;

  gtk_style_context_get_color (gtk_widget_get_style_context (widget), &text_color);

  base = gtk_widget_get_height (widget) - draw_axis (self, snapshot, text_color);
  draw_chosen (self, snapshot, base);

  for (guint i = 0; i < histogram->n_bins; i++)
    if (histogram->counts[i] > 0)
      {
        /* A bar is at least two pixels high, so that a single hitch shows beside a million ordinary
         * calls. */
        int height = MAX (2, round ((double) base * histogram->counts[i] / self->highest));
        int x = get_edge_x (self, i);

        gtk_snapshot_append_color (snapshot, &color,
                                   &GRAPHENE_RECT_INIT (x, base - height,
                                                        MAX (1, get_edge_x (self, i + 1) - x - 1),
                                                        height));
      }

  if (self->outline != NULL)
    draw_outline (self, snapshot, base);
  if (self->budget > histogram->edges[0] && self->budget < histogram->edges[histogram->n_bins])
    draw_budget (self, snapshot, base, &text_color);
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

static guint
find_bin (FnlHistogramView *self, double x)
{
  double bin = x * self->histogram.n_bins / MAX (gtk_widget_get_width (GTK_WIDGET (self)), 1);

  return (guint) CLAMP (bin, 0, self->histogram.n_bins - 1);
}

static void
on_drag_update (FnlHistogramView *self, double dx, double dy, GtkGestureDrag *drag)
{
  double x, y;

  if (!self->is_draggable || self->histogram.n_bins == 0
      || !gtk_gesture_drag_get_start_point (drag, &x, &y))
    return;

  self->chosen = (FnlRange){ self->histogram.edges[find_bin (self, MIN (x, x + dx))],
                             self->histogram.edges[find_bin (self, MAX (x, x + dx)) + 1] };
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_drag_end (FnlHistogramView *self, double dx, double dy, GtkGestureDrag *drag)
{
  on_drag_update (self, dx, dy, drag);
  if (self->is_draggable && fnl_range_length (self->chosen) > 0)
    g_signal_emit_by_name (self, "bins-chosen", self->chosen.start, self->chosen.end);
}

void
fnl_histogram_view_set_draggable (FnlHistogramView *self, gboolean draggable)
{
  self->is_draggable = draggable;
  self->chosen = (FnlRange){ 0 };
  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), draggable ? "crosshair" : NULL);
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

  g_signal_new ("bins-chosen", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 2, G_TYPE_INT64, G_TYPE_INT64);

  gtk_widget_class_set_css_name (widget_class, "histogram");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
fnl_histogram_view_init (FnlHistogramView *self)
{
  GtkGesture *drag = gtk_gesture_drag_new ();

  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (drag));
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), TRUE);
  gtk_widget_add_css_class (GTK_WIDGET (self), "chart");
}
