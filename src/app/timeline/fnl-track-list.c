#include "config.h"

#include "fnl-track-list.h"

#include "fnl-placeholder.h"
#include "state/fnl-timeline-controls.h"

struct _FnlTrackList
{
  GtkPopover parent_instance;

  FnlTimeline *timeline;
  GPtrArray *strips; /* FnlStrip, not owned; one for each of `rows` while the popover is open */
  guint lineage;

  GtkEditable *filter;
  GtkStringList *rows;
};

G_DEFINE_FINAL_TYPE (FnlTrackList, fnl_track_list, GTK_TYPE_POPOVER)

static char *
dup_row_text (const FnlStrip *strip)
{
  g_autofree char *name_label = fnl_name_dup_label (strip->name);
  g_autofree char *group_label = strip->group != NULL ? fnl_name_dup_label (strip->group) : NULL;

  return g_strjoin (" · ", name_label, group_label, NULL);
}

/* Lists the strips. Unless @forces is set, an unchanged list is left alone, which keeps its focus
 * and scroll position. */
static void
refill (FnlTrackList *self, gboolean forces)
{
  const FnlSession *session = fnl_timeline_get_session (self->timeline);
  const GPtrArray *all = fnl_timeline_get_scene (self->timeline)->strips;
  g_autoptr (GPtrArray) old = g_steal_pointer (&self->strips);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) texts = NULL;
  guint lineage = session != NULL ? session->lineage : 0;

  self->strips = g_ptr_array_new ();
  for (guint i = 0; i < all->len && gtk_widget_get_visible (GTK_WIDGET (self)); i++)
    {
      FnlStrip *strip = g_ptr_array_index (all, i);

      if (fnl_strip_is_of_session (strip) && strip->passes_filter && !strip->is_empty)
        g_ptr_array_add (self->strips, strip);
    }
  if (!forces && lineage == self->lineage && old->len == self->strips->len
      && (old->len == 0
          || memcmp (old->pdata, self->strips->pdata, old->len * sizeof (gpointer)) == 0))
    return;

  for (guint i = 0; i < self->strips->len; i++)
    {
      g_autofree char *text = dup_row_text (g_ptr_array_index (self->strips, i));

      g_strv_builder_add (builder, text);
    }
  texts = g_strv_builder_end (builder);
  self->lineage = lineage;
  gtk_string_list_splice (self->rows, 0, old->len, (const char *const *) texts);
}

static void
on_changed (FnlTrackList *self, FnlTimelineChange change)
{
  if (change & (FNL_CHANGE_SESSION | FNL_CHANGE_TRACKS))
    refill (self, FALSE);
}

static void
on_visible_changed (FnlTrackList *self)
{
  if (self->timeline != NULL)
    refill (self, TRUE);
}

static void
on_toggled (GtkCheckButton *check, GtkListItem *item)
{
  FnlTrackList *self =
      (FnlTrackList *) gtk_widget_get_ancestor (GTK_WIDGET (check), FNL_TYPE_TRACK_LIST);
  guint position = gtk_list_item_get_position (item);

  if (self != NULL && position < self->strips->len)
    fnl_timeline_set_strip_hidden (self->timeline, g_ptr_array_index (self->strips, position),
                                   !gtk_check_button_get_active (check));
}

static void
on_setup_row (FnlTrackList *self, GtkListItem *item)
{
  GtkWidget *check = gtk_check_button_new ();

  gtk_check_button_set_child (GTK_CHECK_BUTTON (check),
                              g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize",
                                            PANGO_ELLIPSIZE_END, "margin-start", 4, NULL));
  g_signal_connect (check, "toggled", G_CALLBACK (on_toggled), item);
  gtk_list_item_set_activatable (item, FALSE);
  gtk_list_item_set_child (item, check);
}

static void
on_bind_row (FnlTrackList *self, GtkListItem *item)
{
  GtkCheckButton *check = GTK_CHECK_BUTTON (gtk_list_item_get_child (item));
  const FnlStrip *strip = g_ptr_array_index (self->strips, gtk_list_item_get_position (item));
  const char *text = gtk_string_object_get_string (gtk_list_item_get_item (item));

  gtk_label_set_text (GTK_LABEL (gtk_check_button_get_child (check)), text);
  gtk_accessible_update_property (GTK_ACCESSIBLE (check), GTK_ACCESSIBLE_PROPERTY_LABEL, text, -1);
  g_signal_handlers_block_by_func (check, on_toggled, item);
  gtk_check_button_set_active (check, !strip->is_hidden);
  g_signal_handlers_unblock_by_func (check, on_toggled, item);
}

static void
on_set_hidden (GtkWidget *widget, const char *name, GVariant *hidden)
{
  FnlTrackList *self = FNL_TRACK_LIST (widget);

  fnl_timeline_set_tracks_hidden (self->timeline, g_variant_get_boolean (hidden));
  refill (self, TRUE);
}

void
fnl_track_list_set_timeline (FnlTrackList *self, FnlTimeline *timeline)
{
  self->timeline = g_object_ref (timeline);
  g_object_bind_property (timeline, "track-filter", self->filter, "text",
                          G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
  g_signal_connect_object (timeline, "changed", G_CALLBACK (on_changed), self, G_CONNECT_SWAPPED);
}

static void
fnl_track_list_finalize (GObject *object)
{
  FnlTrackList *self = FNL_TRACK_LIST (object);

  g_clear_object (&self->timeline);
  g_ptr_array_unref (self->strips);

  G_OBJECT_CLASS (fnl_track_list_parent_class)->finalize (object);
}

static void
fnl_track_list_class_init (FnlTrackListClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = fnl_track_list_finalize;

  gtk_widget_class_install_action (widget_class, "tracks.set-hidden", "b", on_set_hidden);
  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "timeline/track-list.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlTrackList, filter);
  gtk_widget_class_bind_template_child (widget_class, FnlTrackList, rows);
  gtk_widget_class_bind_template_callback (widget_class, on_visible_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_setup_row);
  gtk_widget_class_bind_template_callback (widget_class, on_bind_row);
  gtk_widget_class_bind_template_callback (widget_class, gtk_popover_popdown);
}

static void
fnl_track_list_init (FnlTrackList *self)
{
  self->strips = g_ptr_array_new ();
  gtk_widget_init_template (GTK_WIDGET (self));
}
