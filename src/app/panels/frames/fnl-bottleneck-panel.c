/* The Bottleneck panel, which holds the limiter panel above the idle panel. */

#include "config.h"

#include "panels/fnl-panel-list.h"

struct _FnlBottleneckPanel
{
  FnlPanel parent_instance;

  FnlPanel *limiter;
  FnlPanel *idle;
};

G_DEFINE_FINAL_TYPE (FnlBottleneckPanel, fnl_bottleneck_panel, FNL_TYPE_PANEL)

static gboolean
is_present (const FnlSession *session)
{
  const FnlPanelClass *limiter = g_type_class_peek (fnl_limiter_panel_get_type ());
  const FnlPanelClass *idle = g_type_class_peek (fnl_idle_panel_get_type ());

  return limiter->is_present (session) || idle->is_present (session);
}

static void
timeline_changed (FnlPanel *panel, FnlTimelineChange change)
{
  FnlBottleneckPanel *self = FNL_BOTTLENECK_PANEL (panel);
  const FnlSession *session = fnl_panel_get_session (self);

  if ((change & FNL_CHANGE_SESSION) == 0 || session == NULL)
    return;

  gtk_widget_set_visible (GTK_WIDGET (self->limiter),
                          fnl_panel_is_present (self->limiter, session));
  gtk_widget_set_visible (GTK_WIDGET (self->idle), fnl_panel_is_present (self->idle, session));
}

static void
fnl_bottleneck_panel_class_init (FnlBottleneckPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  panel_class->is_present = is_present;
  panel_class->timeline_changed = timeline_changed;

  g_type_ensure (fnl_limiter_panel_get_type ());
  g_type_ensure (fnl_idle_panel_get_type ());
  gtk_widget_class_set_template_from_resource (widget_class,
                                               FNL_UI_PATH "panels/bottleneck-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlBottleneckPanel, limiter);
  gtk_widget_class_bind_template_child (widget_class, FnlBottleneckPanel, idle);
}

static void
fnl_bottleneck_panel_init (FnlBottleneckPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
