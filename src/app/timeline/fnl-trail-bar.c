#include "config.h"

#include "fnl-trail-bar.h"

#include <glib/gi18n-lib.h>

#include "fnl-placeholder.h"
#include "state/fnl-timeline-controls.h"
#include "widgets/fnl-gtk-basics.h"

/* A trail with more stops than this shows only its first and its latest ones. */
#define MAX_BUTTONS 6

struct _FnlTrailBar
{
  GtkBox parent_instance;
  guint n_stops; /* the length of the trail that is shown */
};

G_DEFINE_FINAL_TYPE (FnlTrailBar, fnl_trail_bar, GTK_TYPE_BOX)

static void
add_label (FnlTrailBar *self, const char *text)
{
  GtkWidget *label = gtk_label_new (text);

  gtk_widget_add_css_class (label, "dim-label");
  gtk_box_append (GTK_BOX (self), label);
}

static void
add_stop (FnlTrailBar *self, const FnlSession *session, const GArray *trail, guint position)
{
  const FnlTrailStop *stop = &g_array_index (trail, FnlTrailStop, position);
  g_autofree char *title = fnl_item_dup_title (&stop->item, session);
  g_autofree char *text = fnl_name_dup_label (title);
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "ellipsize",
                                   PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 32, NULL);
  GtkWidget *button = g_object_new (
      GTK_TYPE_BUTTON, "child", label, "has-frame", FALSE, "focus-on-click", FALSE, "action-target",
      g_variant_new_uint32 (position), "action-name", "timeline.return-to-stop", NULL);

  if (stop->item.track < session->n_tracks)
    gtk_widget_set_tooltip_text (button, session->tracks[stop->item.track]->info.name);
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, text, -1);
  if (position + 1 == trail->len)
    gtk_widget_add_css_class (button, "current");

  /* Each arrow points from a cause to its effect, as on the timeline. */
  if (position > 0)
    add_label (self, stop->is_forward ? "→" : "←");
  gtk_box_append (GTK_BOX (self), button);
}

static void
on_changed (FnlTrailBar *self, FnlTimelineChange change, FnlTimeline *timeline)
{
  const GArray *trail = fnl_timeline_get_trail (timeline);

  if (trail->len == self->n_stops && (trail->len == 0 || (change & FNL_CHANGE_SELECTION) == 0))
    return;

  if (gtk_widget_get_focus_child (GTK_WIDGET (self)) != NULL)
    gtk_widget_activate_action (GTK_WIDGET (self), "timeline.focus", NULL);
  fnl_widget_remove_children (self);

  add_label (self, _ ("Trail"));
  for (guint i = 0; i < trail->len; i++)
    if (i == 0 || trail->len - i < MAX_BUTTONS)
      add_stop (self, fnl_timeline_get_session (timeline), trail, i);
    else if (i == 1)
      add_label (self, "…");

  self->n_stops = trail->len;
  gtk_widget_set_visible (GTK_WIDGET (self), trail->len > 0);
}

void
fnl_trail_bar_set_timeline (FnlTrailBar *self, FnlTimeline *timeline)
{
  g_signal_connect_object (timeline, "changed", G_CALLBACK (on_changed), self, G_CONNECT_SWAPPED);
}

static void
fnl_trail_bar_class_init (FnlTrailBarClass *klass)
{
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "trail");
}

static void
fnl_trail_bar_init (FnlTrailBar *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
}
