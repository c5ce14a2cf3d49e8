/* The Hitches panel: a list of the hitches of the whole trace, above the explanation of one
 * frame. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include "frames/fnl-frame-summary.h"
#include "frames/fnl-hitches.h"
#include "panels/fnl-findings-link.h"

struct _FnlHitchesPanel
{
  FnlPanel parent_instance;

  FnlTableView *list;
  FnlTable *hitches; /* the newest, which the list shows once it has sorted it; or NULL */
  FnlTime budget;    /* the frame budget that the list was made with */
  int awaited_steps; /* steps that were asked for while the list was being made */
};

G_DEFINE_FINAL_TYPE (FnlHitchesPanel, fnl_hitches_panel, FNL_TYPE_PANEL)

/* The row of the selected frame. It is found by index, because an unfinished frame may have grown
 * since it was listed. */
static guint
find_selected_row (FnlHitchesPanel *self)
{
  FnlSelection *selection = fnl_panel_get_selection (self);
  const FnlSession *session = fnl_selection_get_session (selection);
  const FnlTable *hitches = self->hitches;
  FnlRange range = fnl_selection_get_range (selection);
  guint64 frame;

  if (hitches == NULL || !fnl_session_find_frame (session, FNL_FRAME_GAME, range.start, &frame)
      || !fnl_range_equal (fnl_frames_get_range (session, FNL_FRAME_GAME, frame), range))
    return FNL_TABLE_NO_ROW;

  for (guint row = 0; row < fnl_table_get_n_rows (hitches); row++)
    if (fnl_findings_get_evidence (hitches, row).frame == frame)
      return row;

  return FNL_TABLE_NO_ROW;
}

static void
on_row_selected (FnlHitchesPanel *self, guint row)
{
  if (row != FNL_TABLE_NO_ROW)
    fnl_timeline_select_frame (
        fnl_panel_get_timeline (self), FNL_FRAME_GAME,
        fnl_findings_get_evidence (fnl_table_view_get_table (self->list), row).frame);
}

static void
take_steps (FnlHitchesPanel *self)
{
  int step = self->awaited_steps < 0 ? -1 : 1;

  for (; self->awaited_steps != 0; self->awaited_steps -= step)
    {
      guint selected = find_selected_row (self);
      guint row = selected != FNL_TABLE_NO_ROW ? selected + step : 0;

      if (row < fnl_table_get_n_rows (self->hitches))
        fnl_timeline_select_frame (fnl_panel_get_timeline (self), FNL_FRAME_GAME,
                                   fnl_findings_get_evidence (self->hitches, row).frame);
      else
        gtk_widget_error_bell (GTK_WIDGET (self));
    }
}

/* "hitches.step": 1 selects the next milder hitch and -1 the next worse one, as soon as the list is
 * up to date. */
static void
on_step (GtkWidget *widget, const char *action, GVariant *step)
{
  FnlHitchesPanel *self = FNL_HITCHES_PANEL (widget);
  const FnlSession *session = fnl_selection_get_session (fnl_panel_get_selection (self));

  if (session == NULL || !fnl_session_has_game_frames (session))
    {
      gtk_widget_error_bell (GTK_WIDGET (self));
      return;
    }

  self->awaited_steps += g_variant_get_int32 (step);
  if (self->hitches != NULL && !fnl_panel_is_busy (FNL_PANEL (self)))
    take_steps (self);
}

static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  return fnl_hitch_table_new (query->session, FNL_RANGE_ALL, query->budget);
}

static void
follow_range (FnlHitchesPanel *self)
{
  guint row = find_selected_row (self);

  if (row != FNL_TABLE_NO_ROW)
    fnl_table_view_select (self->list, row);
  else
    fnl_table_view_unselect_all (self->list);
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer result)
{
  FnlHitchesPanel *self = FNL_HITCHES_PANEL (panel);

  g_clear_pointer (&self->hitches, fnl_table_unref);
  self->hitches = fnl_table_ref (result);
  take_steps (self);
  follow_range (self);
}

static void
reset (FnlPanel *panel)
{
  FnlHitchesPanel *self = FNL_HITCHES_PANEL (panel);

  g_clear_pointer (&self->hitches, fnl_table_unref);
  self->awaited_steps = 0;
}

static void
timeline_changed (FnlPanel *panel, FnlTimelineChange change)
{
  FnlHitchesPanel *self = FNL_HITCHES_PANEL (panel);
  FnlTime budget = fnl_selection_get_budget (fnl_panel_get_selection (self));

  if (budget != self->budget)
    fnl_panel_refresh (self);
  else if ((change & FNL_CHANGE_RANGE) != 0)
    follow_range (self);

  self->budget = budget;
}

static void
fnl_hitches_panel_finalize (GObject *object)
{
  g_clear_pointer (&FNL_HITCHES_PANEL (object)->hitches, fnl_table_unref);

  G_OBJECT_CLASS (fnl_hitches_panel_parent_class)->finalize (object);
}

static void
fnl_hitches_panel_class_init (FnlHitchesPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = fnl_hitches_panel_finalize;
  panel_class->is_present = fnl_session_has_game_frames;
  panel_class->compute = compute;
  panel_class->present = present;
  panel_class->reset = reset;
  panel_class->timeline_changed = timeline_changed;

  gtk_widget_class_install_action (widget_class, "hitches.step", "i", on_step);
  g_type_ensure (fnl_explain_panel_get_type ());
  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "panels/hitches-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlHitchesPanel, list);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
}

static void
fnl_hitches_panel_init (FnlHitchesPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  fnl_panel_set_table_view (FNL_PANEL (self), self->list);
}
