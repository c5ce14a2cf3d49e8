#include "config.h"

#include "fnl-hitches-panel.h"

#include "fnl-explain-panel.h"
#include "fnl-findings-link.h"
#include "fnl-frame-summary.h"
#include "fnl-hitches.h"

struct _FnlHitchesPanel
{
  FnlPanel parent_instance;

  GtkPaned *parts;
  FnlTableView *list;
  FnlTime budget; /* that the list is for */
};

G_DEFINE_FINAL_TYPE (FnlHitchesPanel, fnl_hitches_panel, FNL_TYPE_PANEL)

gboolean
fnl_timeline_step_hitch (FnlTimeline *timeline, gboolean backwards)
{
  const FnlSession *session = fnl_timeline_get_session (timeline);
  g_autoptr (GArray) hitches = NULL;
  guint place = 0;

  if (session == NULL)
    return FALSE;

  hitches = fnl_hitches_list (
      session, FNL_RANGE_ALL,
      fnl_hitches_get_threshold (session, FNL_RANGE_ALL, fnl_timeline_get_budget (timeline)));

  for (guint i = 0; i < hitches->len; i++)
    if (fnl_range_equal (
            fnl_frames_get_range (session, FNL_FRAME_GAME, g_array_index (hitches, guint64, i)),
            fnl_timeline_get_range (timeline)))
      place = backwards ? i - 1 : i + 1;

  if (place >= hitches->len)
    return FALSE;

  fnl_timeline_select_frame (timeline, FNL_FRAME_GAME, g_array_index (hitches, guint64, place));

  return TRUE;
}

static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  return fnl_hitch_table_new (query->session, FNL_RANGE_ALL, query->budget);
}

static void
on_row_selected (FnlHitchesPanel *self, guint row)
{
  if (row != FNL_TABLE_NO_ROW)
    fnl_timeline_select_frame (
        fnl_panel_get_timeline (self), FNL_FRAME_GAME,
        fnl_findings_get_evidence (fnl_table_view_get_table (self->list), row).index);
}

static void
follow_range (FnlHitchesPanel *self, const FnlTable *hitches)
{
  FnlRange range = fnl_timeline_get_range (fnl_panel_get_timeline (self));

  for (guint row = 0; hitches != NULL && row < fnl_table_get_n_rows (hitches); row++)
    if (fnl_range_equal (fnl_findings_get_evidence (hitches, row).range, range))
      {
        fnl_table_view_select (self->list, row);
        return;
      }

  fnl_table_view_unselect_all (self->list);
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer result)
{
  follow_range (FNL_HITCHES_PANEL (panel), result);
}

static void
timeline_changed (FnlPanel *panel, FnlTimelineChange change)
{
  FnlHitchesPanel *self = FNL_HITCHES_PANEL (panel);
  FnlTime budget = fnl_timeline_get_budget (fnl_panel_get_timeline (self));

  if (budget != self->budget)
    fnl_panel_refresh (self);
  else if ((change & FNL_CHANGE_RANGE) != 0)
    follow_range (self, fnl_table_view_get_table (self->list));

  self->budget = budget;
}

static void
fnl_hitches_panel_constructed (GObject *object)
{
  G_OBJECT_CLASS (fnl_hitches_panel_parent_class)->constructed (object);

  gtk_paned_set_end_child (FNL_HITCHES_PANEL (object)->parts,
                           g_object_new (FNL_TYPE_EXPLAIN_PANEL, "name", "explain", "timeline",
                                         fnl_panel_get_timeline (object), NULL));
}

static void
fnl_hitches_panel_class_init (FnlHitchesPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = fnl_hitches_panel_constructed;
  panel_class->is_present = fnl_session_has_game_frames;
  panel_class->compute = compute;
  panel_class->present = present;
  panel_class->timeline_changed = timeline_changed;

  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "hitches-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlHitchesPanel, parts);
  gtk_widget_class_bind_template_child (widget_class, FnlHitchesPanel, list);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
}

static void
fnl_hitches_panel_init (FnlHitchesPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  fnl_panel_set_table_view (FNL_PANEL (self), self->list);
}
