#include "config.h"

#include "fnl-heap-pies.h"

#include <adwaita.h>
#include <glib/gi18n-lib.h>

#include "fnl-placeholder.h"
#include "fnl-text.h"
#include "fnl-treemap-painter.h"
#include "gpu-memory/fnl-gpu-memory-names.h"
#include "widgets/fnl-gtk-basics.h"

#define PIE_SIZE 40
#define DISC_RADIUS 12

/* VK_MAX_MEMORY_HEAPS. Any further heaps of a file appear only in the table. */
#define MAX_PIES 16

static void
fill_slice (cairo_t *cr, double share, double radius)
{
  const double middle = PIE_SIZE / 2.0;

  cairo_move_to (cr, middle, middle);
  cairo_arc (cr, middle, middle, radius, -G_PI_2, -G_PI_2 + 2 * G_PI * MIN (share, 1));
  cairo_fill (cr);
}

/* Draws a ring that stands for the heap's budget, and inside it a disc that stands for its
 * allocated memory. The disc stays readable even if the heap takes only 1% of its budget, as it
 * often does. */
static void
draw_pie (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  static const GdkRGBA empty = { 0.5f, 0.5f, 0.5f, 0.22f };
  const FnlGpuMemoryHeap *heap = data;
  GdkRGBA used = heap->budget > 0 && heap->allocated > heap->budget
                     ? (GdkRGBA){ 0.88f, 0.2f, 0.22f, 1 }
                     : (GdkRGBA){ 0.21f, 0.52f, 0.89f, 1 };
  GdkRGBA allocated = { used.red, used.green, used.blue, 0.45f };

  cairo_push_group (cr);
  gdk_cairo_set_source_rgba (cr, &empty);
  fill_slice (cr, 1, PIE_SIZE / 2.0);
  gdk_cairo_set_source_rgba (cr, &allocated);
  fill_slice (cr, heap->budget > 0 ? (double) heap->allocated / heap->budget : 0, PIE_SIZE / 2.0);
  gdk_cairo_set_source_rgba (cr, &used);
  fill_slice (cr, heap->budget > 0 ? (double) heap->used / heap->budget : 0, PIE_SIZE / 2.0);

  cairo_set_operator (cr, CAIRO_OPERATOR_CLEAR);
  fill_slice (cr, 1, DISC_RADIUS + 2);
  cairo_set_operator (cr, CAIRO_OPERATOR_OVER);
  gdk_cairo_set_source_rgba (cr, heap->allocated > 0 ? &allocated : &empty);
  fill_slice (cr, 1, DISC_RADIUS);
  gdk_cairo_set_source_rgba (cr, &used);
  fill_slice (cr, heap->allocated > 0 ? (double) heap->used / heap->allocated : 0, DISC_RADIUS);

  cairo_pop_group_to_source (cr);
  cairo_paint (cr);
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
  const char *side =
      heap->side == FNL_GPU_MEMORY_DEVICE ? C_ ("heap", "Device") : C_ ("heap", "Host");
  g_autofree char *heading =
      g_strjoin (" · ", name, strstr (name, side) == NULL ? side : NULL, NULL);
  g_autofree char *figures = dup_figures (heap);
  GtkWidget *pie = g_object_new (GTK_TYPE_DRAWING_AREA, "content-width", PIE_SIZE, "content-height",
                                 PIE_SIZE, "valign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *title = g_object_new (GTK_TYPE_LABEL, "label", heading, "xalign", 0.0, "ellipsize",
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

/* Creates the legend for the colours and the corner marks of the treemaps. */
static GtkWidget *
create_key (void)
{
  const struct
  {
    FnlTreemapKind kind;
    const char *mark;
    const char *title;
  } entries[] = {
    { FNL_TREEMAP_BUFFER, "≡", _ ("Buffer") },
    { FNL_TREEMAP_IMAGE, "▲", _ ("Image") },
    { FNL_TREEMAP_OTHER, "\u2003", _ ("Other") },
    { FNL_TREEMAP_UNUSED, "\u2003", _ ("Unused") },
  };
  gboolean dark = adw_style_manager_get_dark (adw_style_manager_get_default ());
  GtkWidget *key = g_object_new (GTK_TYPE_GRID, "name", "key", "column-spacing", 9, "valign",
                                 GTK_ALIGN_CENTER, NULL);

  for (int i = 0; i < (int) G_N_ELEMENTS (entries); i++)
    {
      g_autofree char *markup =
          g_markup_printf_escaped ("<span background=\"#%06x\"> %s </span> %s",
                                   fnl_treemap_get_color (entries[i].kind, dark) & 0xFFFFFF,
                                   entries[i].mark, entries[i].title);
      GtkWidget *label =
          g_object_new (GTK_TYPE_LABEL, "label", markup, "use-markup", TRUE, "xalign", 0.0, NULL);

      gtk_widget_add_css_class (label, "caption");
      gtk_grid_attach (GTK_GRID (key), label, i / 2, i % 2, 1, 1);
    }

  return key;
}

void
fnl_heap_pies_fill (GtkBox *box, const FnlGpuMemorySnapshot *snapshot)
{
  fnl_widget_remove_children (box);

  for (guint i = 0; i < MIN (snapshot->heaps->len, MAX_PIES); i++)
    gtk_box_append (box, create_card (&g_array_index (snapshot->heaps, FnlGpuMemoryHeap, i)));
  gtk_box_append (box, create_key ());
}
