#include "config.h"

#include "fnl-heap-pies.h"

#include <glib/gi18n-lib.h>

#include "fnl-placeholder.h"
#include "fnl-text.h"
#include "gpu-memory/fnl-gpu-memory-names.h"

#define PIE_SIZE 40

/* VK_MAX_MEMORY_HEAPS. Any further heaps of a file appear only in the table. */
#define MAX_PIES 16

static void
fill_slice (cairo_t *cr, double share)
{
  const double radius = PIE_SIZE / 2.0;

  cairo_move_to (cr, radius, radius);
  cairo_arc (cr, radius, radius, radius, -G_PI_2, -G_PI_2 + 2 * G_PI * MIN (share, 1));
  cairo_fill (cr);
}

static void
draw_pie (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  const FnlGpuMemoryHeap *heap = data;
  GdkRGBA color = heap->allocated > heap->budget ? (GdkRGBA){ 0.88f, 0.2f, 0.22f, 0.45f }
                                                 : (GdkRGBA){ 0.21f, 0.52f, 0.89f, 0.45f };

  cairo_set_source_rgba (cr, 0.5, 0.5, 0.5, 0.22);
  fill_slice (cr, 1);
  if (heap->budget == 0)
    return;

  gdk_cairo_set_source_rgba (cr, &color);
  fill_slice (cr, (double) heap->allocated / heap->budget);

  color.alpha = 1;
  gdk_cairo_set_source_rgba (cr, &color);
  fill_slice (cr, (double) heap->used / heap->budget);
}

static char *
dup_figures (const FnlGpuMemoryHeap *heap)
{
  char used[FNL_NUMBER_TEXT_SIZE], allocated[FNL_NUMBER_TEXT_SIZE], budget[FNL_NUMBER_TEXT_SIZE];

  fnl_text_format_bytes (heap->used, used);
  fnl_text_format_bytes (heap->allocated, allocated);

  if (heap->budget == 0)
    return g_strdup_printf (_ ("%s used of %s\nBudget unknown"), used, allocated);

  /* Translators: used, allocated, then how much of the budget is allocated */
  return g_strdup_printf (_ ("%s used of %s\n%.0f%% of the %s budget"), used, allocated,
                          100.0 * heap->allocated / heap->budget,
                          fnl_text_format_bytes (heap->budget, budget));
}

static GtkWidget *
create_card (const FnlGpuMemoryHeap *heap)
{
  g_autofree char *name = fnl_name_dup_label (fnl_gpu_memory_name_or_placeholder (heap->name));
  g_autofree char *figures = dup_figures (heap);
  GtkWidget *pie = g_object_new (GTK_TYPE_DRAWING_AREA, "content-width", PIE_SIZE, "content-height",
                                 PIE_SIZE, "valign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *title = g_object_new (GTK_TYPE_LABEL, "label", name, "xalign", 0.0, "ellipsize",
                                   PANGO_ELLIPSIZE_END, "max-width-chars", 24, NULL);
  GtkWidget *details =
      g_object_new (GTK_TYPE_LABEL, "name", "figures", "label", figures, "xalign", 0.0, NULL);
  GtkWidget *card = g_object_new (GTK_TYPE_GRID, "column-spacing", 9, NULL);

  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (pie), draw_pie, g_memdup2 (heap, sizeof *heap),
                                  g_free);
  gtk_widget_add_css_class (title, "caption-heading");
  gtk_widget_add_css_class (details, "caption");
  gtk_grid_attach (GTK_GRID (card), pie, 0, 0, 1, 2);
  gtk_grid_attach (GTK_GRID (card), title, 1, 0, 1, 1);
  gtk_grid_attach (GTK_GRID (card), details, 1, 1, 1, 1);

  return card;
}

void
fnl_heap_pies_fill (GtkBox *box, const FnlGpuMemorySnapshot *snapshot)
{
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child (GTK_WIDGET (box))) != NULL)
    gtk_box_remove (box, child);

  for (guint i = 0; i < MIN (snapshot->heaps->len, MAX_PIES); i++)
    gtk_box_append (box, create_card (&g_array_index (snapshot->heaps, FnlGpuMemoryHeap, i)));
}
