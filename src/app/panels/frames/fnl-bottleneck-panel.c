/* What limits the frames of the selected range, over why its GPU queues stood still. */

#include "config.h"

#include "panels/fnl-panel-types.h"

#define LIMITER_HEIGHT 190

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
  const FnlSession *session = fnl_selection_get_session (fnl_panel_get_selection (self));

  if ((change & FNL_CHANGE_SESSION) == 0 || session == NULL)
    return;

  gtk_widget_set_visible (GTK_WIDGET (self->limiter),
                          fnl_panel_is_present (self->limiter, session));
  gtk_widget_set_visible (GTK_WIDGET (self->idle), fnl_panel_is_present (self->idle, session));
}

static void
fnl_bottleneck_panel_constructed (GObject *object)
{
  FnlBottleneckPanel *self = FNL_BOTTLENECK_PANEL (object);
  FnlDocument *document = fnl_panel_get_document (self);

  G_OBJECT_CLASS (fnl_bottleneck_panel_parent_class)->constructed (object);

  self->limiter = fnl_panel_new (fnl_limiter_panel_get_type (), "limiter", document);
  self->idle = fnl_panel_new (fnl_idle_panel_get_type (), "idle", document);
  g_object_set (self, "content",
                g_object_new (GTK_TYPE_PANED, "orientation", GTK_ORIENTATION_VERTICAL,
                              "start-child", self->limiter, "end-child", self->idle, "position",
                              LIMITER_HEIGHT, "resize-start-child", FALSE, "shrink-start-child",
                              FALSE, "shrink-end-child", FALSE, NULL),
                NULL);
}

static void
fnl_bottleneck_panel_class_init (FnlBottleneckPanelClass *klass)
{
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = fnl_bottleneck_panel_constructed;
  panel_class->is_present = is_present;
  panel_class->timeline_changed = timeline_changed;
}

static void
fnl_bottleneck_panel_init (FnlBottleneckPanel *self)
{
}
