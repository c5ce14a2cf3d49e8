/* The Memory panel: the heaps, pools and allocations of a snapshot of GPU memory, their treemaps,
 * and how it differs from another snapshot. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include <glib/gi18n-lib.h>

#include "fnl-heap-pies.h"
#include "fnl-settings.h"
#include "fnl-snapshot-picker.h"
#include "fnl-text.h"
#include "fnl-treemap-painter.h"
#include "fnl-treemap-view.h"
#include "gpu-memory/fnl-gpu-memory-difference.h"
#include "widgets/fnl-gtk-basics.h"

#define PLOT_KEY "memory-plot-heaps"
#define N_SIDES 2

/* The pages of the panel, in the order of the drop-down list `page`. */
typedef enum
{
  PAGE_ALLOCATIONS,
  PAGE_POOLS,
  PAGE_HEAPS,
  PAGE_DIFFERENCE,
  N_PAGES,
} Page;

static const char *const page_names[N_PAGES] = { "allocations", "pools", "heaps", "difference" };
static const char *const side_names[N_SIDES] = { "host_treemap", "device_treemap" };

struct _FnlGpuMemoryPanel
{
  FnlPanel parent_instance;

  FnlSnapshotPicker *picker;
  GtkDropDown *page;
  GtkWidget *no_snapshot;
  GtkWidget *views;
  GtkLabel *summary;
  GtkBox *pies;
  GtkStack *pages;
  FnlTableView *tables[N_PAGES];
  FnlTreemapView *treemaps[N_SIDES];
};

G_DEFINE_FINAL_TYPE (FnlGpuMemoryPanel, fnl_gpu_memory_panel, FNL_TYPE_PANEL)

static const FnlSettingFlag switches[] = {
  { "memory-show-empty-pools", FNL_GPU_MEMORY_HIDE_EMPTY_POOLS },
  { "memory-show-buffers", FNL_GPU_MEMORY_HIDE_BUFFERS },
  { "memory-show-images", FNL_GPU_MEMORY_HIDE_IMAGES },
  { "memory-show-transient", FNL_GPU_MEMORY_HIDE_TRANSIENT },
  { "memory-show-unused", FNL_GPU_MEMORY_HIDE_UNUSED },
  { NULL },
};

/* The inputs of one run of `compute`, and the results that it fills in. */
typedef struct
{
  FnlGpuMemorySnapshot *snapshot;
  FnlGpuMemorySnapshot *baseline;
  FnlGpuMemoryViewFlags flags;

  FnlTable *tables[N_PAGES];
  FnlTreemap *treemaps[N_SIDES];
  char *summary;
} View;

static gboolean
is_present (const FnlSession *session)
{
  return session->memory_snapshots->len > 0
         || (!session->is_complete && g_strcmp0 (session->format, "fnl") == 0);
}

static gboolean
suits (const FnlSession *session)
{
  return session->memory_snapshots->len > 0 && session->n_tracks == 0;
}

static gpointer
view_new (FnlPanel *panel)
{
  FnlGpuMemoryPanel *self = FNL_GPU_MEMORY_PANEL (panel);
  FnlGpuMemorySnapshot *snapshot = fnl_snapshot_picker_get_snapshot (self->picker);
  FnlGpuMemorySnapshot *baseline = fnl_snapshot_picker_get_baseline (self->picker);
  View *view = g_new0 (View, 1);

  view->flags = fnl_setting_flags_get (switches);
  if (snapshot != NULL)
    view->snapshot = fnl_gpu_memory_snapshot_ref (snapshot);
  if (baseline != NULL && gtk_drop_down_get_selected (self->page) == PAGE_DIFFERENCE)
    view->baseline = fnl_gpu_memory_snapshot_ref (baseline);

  return view;
}

static void
view_free (gpointer data)
{
  View *view = data;

  g_clear_pointer (&view->snapshot, fnl_gpu_memory_snapshot_unref);
  g_clear_pointer (&view->baseline, fnl_gpu_memory_snapshot_unref);
  for (guint i = 0; i < N_PAGES; i++)
    g_clear_pointer (&view->tables[i], fnl_table_unref);
  for (guint i = 0; i < N_SIDES; i++)
    g_clear_pointer (&view->treemaps[i], fnl_treemap_unref);
  g_free (view->summary);
  g_free (view);
}

static char *
dup_summary (const View *view)
{
  char first[FNL_NUMBER_TEXT_SIZE], second[FNL_NUMBER_TEXT_SIZE];
  g_autofree char *totals = NULL;
  guint64 count, bytes, lost;

  if (view->baseline != NULL)
    {
      fnl_gpu_memory_difference_get_totals (view->tables[PAGE_DIFFERENCE], &bytes, &lost);
      return g_strdup_printf (_ ("%s appeared or grew, %s went or shrank"),
                              fnl_text_format_bytes (bytes, first),
                              fnl_text_format_bytes (lost, second));
    }

  fnl_gpu_memory_get_totals (view->snapshot, &count, &bytes);
  totals = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "%s allocation, %s", "%s allocations, %s", count),
      fnl_text_format_count (count, first), fnl_text_format_bytes (bytes, second));

  return g_strjoin (" · ", totals, fnl_gpu_memory_get_note (view->snapshot), NULL);
}

static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  View *view = query->options;

  if (view->snapshot == NULL)
    return NULL;

  view->tables[PAGE_ALLOCATIONS] = fnl_gpu_allocation_table_new (view->snapshot, view->flags);
  view->tables[PAGE_POOLS] = fnl_pool_table_new (view->snapshot, view->flags);
  view->tables[PAGE_HEAPS] = fnl_heap_table_new (view->snapshot, view->flags);
  if (view->baseline != NULL)
    view->tables[PAGE_DIFFERENCE] =
        fnl_gpu_memory_difference_new (view->baseline, view->snapshot, view->flags);

  for (FnlGpuMemorySide side = 0; side < N_SIDES; side++)
    view->treemaps[side] = fnl_treemap_new (view->snapshot, side, view->flags);

  view->summary = dup_summary (view);

  return NULL;
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer result)
{
  FnlGpuMemoryPanel *self = FNL_GPU_MEMORY_PANEL (panel);
  const View *view = query->options;

  gtk_widget_set_visible (self->no_snapshot, view->snapshot == NULL);
  gtk_widget_set_visible (self->views, view->snapshot != NULL);
  if (view->snapshot == NULL)
    return;

  gtk_label_set_text (self->summary, view->summary);
  fnl_heap_pies_fill (self->pies, view->snapshot);
  fnl_table_view_set_placeholder (self->tables[PAGE_DIFFERENCE],
                                  view->baseline != NULL
                                      ? _ ("The two snapshots have the same allocations")
                                      : _ ("Capture or load a second snapshot to compare with"));

  for (guint i = 0; i < N_SIDES; i++)
    fnl_treemap_view_set_treemap (self->treemaps[i], view->treemaps[i]);
  for (guint i = 0; i < N_PAGES; i++)
    fnl_table_view_set_table (self->tables[i], view->tables[i]);
}

static void
update_plot (FnlGpuMemoryPanel *self)
{
  FnlTimeline *timeline = fnl_panel_get_timeline (self);
  const FnlSession *session = fnl_timeline_get_session (timeline);
  /* Heap use is plotted only with several snapshots. With a single one the plot would have no
   * curve, and yet take room from the tracks. */
  g_autoptr (GArray) series = session != NULL && session->memory_snapshots->len > 1
                                  ? fnl_gpu_memory_list_heap_use (session)
                                  : NULL;

  if (series != NULL && series->len > 0 && g_settings_get_boolean (fnl_settings_get (), PLOT_KEY))
    fnl_timeline_set_plot (timeline, PLOT_KEY, _ ("GPU heap use"),
                           (const FnlCounter *) series->data, series->len, FNL_PLOT_UNASKED);
  else
    fnl_timeline_remove_plot (timeline, PLOT_KEY);
}

static void
timeline_changed (FnlPanel *panel, FnlTimelineChange change)
{
  FnlGpuMemoryPanel *self = FNL_GPU_MEMORY_PANEL (panel);

  if ((change & FNL_CHANGE_SESSION)
      && fnl_snapshot_picker_update (self->picker, fnl_panel_get_document (self)))
    update_plot (self);
}

static void
on_page_changed (FnlGpuMemoryPanel *self)
{
  Page page = gtk_drop_down_get_selected (self->page);
  gboolean was_difference =
      gtk_stack_get_visible_child (self->pages) == GTK_WIDGET (self->tables[PAGE_DIFFERENCE]);

  gtk_stack_set_visible_child (self->pages, GTK_WIDGET (self->tables[page]));
  fnl_snapshot_picker_show_baseline (self->picker, page == PAGE_DIFFERENCE);
  if (was_difference || page == PAGE_DIFFERENCE)
    fnl_panel_refresh (self);
}

/* Selects the table's selected row in the treemaps too. Also called for a new table, which keeps
 * the selection. */
static void
follow_table (FnlGpuMemoryPanel *self)
{
  Page page = gtk_drop_down_get_selected (self->page);
  guint row =
      page <= PAGE_POOLS ? fnl_table_view_get_selected_row (self->tables[page]) : FNL_TABLE_NO_ROW;
  guint index = row != FNL_TABLE_NO_ROW
                    ? fnl_table_get_identity (fnl_table_view_get_table (self->tables[page]), row)
                    : FNL_ID_NONE;

  for (guint i = 0; i < N_SIDES && index != FNL_ID_NONE; i++)
    fnl_treemap_view_select (self->treemaps[i], index,
                             page == PAGE_ALLOCATIONS ? index : FNL_ID_NONE);
}

static void
on_treemap_selected (FnlGpuMemoryPanel *self, guint pool, guint allocation, FnlTreemapView *treemap)
{
  fnl_treemap_view_select (self->treemaps[treemap == self->treemaps[0]], FNL_ID_NONE, FNL_ID_NONE);
  fnl_table_view_select (self->tables[PAGE_POOLS], pool);
  fnl_table_view_select (self->tables[PAGE_ALLOCATIONS], allocation);
}

static void
style_allocation (const FnlTable *table,
                  guint row,
                  guint column,
                  FnlCellStyle *style,
                  gpointer data)
{
  FnlTreemapKind kind = (FnlTreemapKind) fnl_gpu_allocation_table_get (table, row)->kind;

  if (column == FNL_GPU_ALLOCATION_COLUMN_NAME)
    {
      style->icon_name = kind == FNL_TREEMAP_IMAGE    ? "image-x-generic-symbolic"
                         : kind == FNL_TREEMAP_BUFFER ? "view-continuous-symbolic"
                                                      : "dialog-question-symbolic";
      style->swatch = fnl_rgba_of_color (fnl_treemap_get_color (
          kind, !adw_style_manager_get_dark (adw_style_manager_get_default ())));
    }
}

static void
style_pool (const FnlTable *table, guint row, guint column, FnlCellStyle *style, gpointer data)
{
  guint64 allocated = fnl_table_get_cell (table, row, FNL_POOL_COLUMN_ALLOCATED).integer;

  if (column == FNL_POOL_COLUMN_USED && allocated > 0)
    style->bar = (double) fnl_table_get_cell (table, row, column).integer / allocated;
}

static void
style_difference (const FnlTable *table,
                  guint row,
                  guint column,
                  FnlCellStyle *style,
                  gpointer data)
{
  if (column == FNL_DIFFERENCE_COLUMN_CHANGE)
    style->icon_name = fnl_gpu_memory_difference_is_growth (table, row) ? "list-add-symbolic"
                                                                        : "list-remove-symbolic";
}

static void
fnl_gpu_memory_panel_class_init (FnlGpuMemoryPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  panel_class->is_present = is_present;
  panel_class->suits = suits;
  panel_class->dup_options = view_new;
  panel_class->free_options = view_free;
  panel_class->compute = compute;
  panel_class->present = present;
  panel_class->timeline_changed = timeline_changed;

  g_type_ensure (FNL_TYPE_SNAPSHOT_PICKER);
  g_type_ensure (FNL_TYPE_TREEMAP_VIEW);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               FNL_UI_PATH "panels/gpu-memory-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlGpuMemoryPanel, picker);
  gtk_widget_class_bind_template_child (widget_class, FnlGpuMemoryPanel, page);
  gtk_widget_class_bind_template_child (widget_class, FnlGpuMemoryPanel, no_snapshot);
  gtk_widget_class_bind_template_child (widget_class, FnlGpuMemoryPanel, views);
  gtk_widget_class_bind_template_child (widget_class, FnlGpuMemoryPanel, summary);
  gtk_widget_class_bind_template_child (widget_class, FnlGpuMemoryPanel, pies);
  gtk_widget_class_bind_template_child (widget_class, FnlGpuMemoryPanel, pages);
  gtk_widget_class_bind_template_callback (widget_class, fnl_panel_refresh);
  gtk_widget_class_bind_template_callback (widget_class, follow_table);
  gtk_widget_class_bind_template_callback (widget_class, on_page_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_treemap_selected);

  for (guint i = 0; i < N_PAGES; i++)
    gtk_widget_class_bind_template_child_full (widget_class, page_names[i], FALSE,
                                               G_STRUCT_OFFSET (FnlGpuMemoryPanel, tables[i]));
  for (guint i = 0; i < N_SIDES; i++)
    gtk_widget_class_bind_template_child_full (widget_class, side_names[i], FALSE,
                                               G_STRUCT_OFFSET (FnlGpuMemoryPanel, treemaps[i]));
}

static void
fnl_gpu_memory_panel_init (FnlGpuMemoryPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  fnl_table_view_set_style_func (self->tables[PAGE_ALLOCATIONS], style_allocation, NULL);
  fnl_table_view_set_style_func (self->tables[PAGE_POOLS], style_pool, NULL);
  fnl_table_view_set_style_func (self->tables[PAGE_HEAPS], style_pool, NULL);
  fnl_table_view_set_style_func (self->tables[PAGE_DIFFERENCE], style_difference, NULL);

  fnl_setting_flags_watch (switches, G_CALLBACK (fnl_panel_refresh), self);
  g_signal_connect_object (fnl_settings_get (), "changed::" PLOT_KEY, G_CALLBACK (update_plot),
                           self, G_CONNECT_SWAPPED);

  /* Pause the panel, because most updates of a live session bring no new memory snapshot. The
   * snapshot picker refreshes it when one does. */
  fnl_panel_set_paused (FNL_PANEL (self), TRUE);
}
