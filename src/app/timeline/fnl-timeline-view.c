#include "config.h"

#include "fnl-timeline-view-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-settings.h"
#include "fnl-text.h"
#include "widgets/fnl-gtk-basics.h"

#define COMPACT_ANIMATION_MS 160

G_DEFINE_FINAL_TYPE (FnlTimelineView, fnl_timeline_view, ADW_TYPE_BIN)

enum
{
  PROP_SEARCHING = 1,
  PROP_COMPACT,
  N_PROPERTIES
};

static GParamSpec *properties[N_PROPERTIES];

/* The timeline's properties that are saved as settings. Those that hide whole kinds of track are
 * not saved, or a trace might open with nothing to see. */
static const char *const remembered[] = {
  "color-by-length",  "hide-empty",       "max-depth",          "show-bookmarks",
  "show-log",         "gpu-overlays",     "gpu-lines",          "fence-lines",
  "task-transitions", "task-connections", "task-prerequisites", "task-subsequents",
  "task-parents",     "task-nested",      "task-critical-path", "header-width",
};

static const struct
{
  const char *action;
  const char *label;
  FnlArrowKind first; /* the check button's legend lists the arrow kinds from `first` up to `end` */
  FnlArrowKind end;
} arrow_switches[] = {
  { "timeline.task-transitions", N_ ("_Transitions"), FNL_ARROW_LAUNCH, FNL_ARROW_PREREQUISITE },
  { "timeline.task-connections", N_ ("_Connections"), FNL_ARROW_PREREQUISITE,
    FNL_ARROW_CRITICAL_PATH },
  { "timeline.task-prerequisites", N_ ("Transitions of _Prerequisites") },
  { "timeline.task-subsequents", N_ ("Transitions of _Subsequents") },
  { "timeline.task-parents", N_ ("Transitions of P_arents") },
  { "timeline.task-nested", N_ ("Transitions of _Nested Tasks") },
  { "timeline.task-critical-path", N_ ("C_ritical Path"), FNL_ARROW_CRITICAL_PATH, FNL_ARROW_WAIT },
};

static GtkWidget *
create_legend (FnlArrowKind kind)
{
  static const char *const lines[FNL_N_WEIGHTS] = { "╌╌", "──", "━━" };
  g_autofree char *markup = g_markup_printf_escaped (
      "<span color=\"#%06x\" weight=\"heavy\">%s</span>  %u  %s",
      fnl_arrow_kind_get_color (kind) & 0xFFFFFF, lines[fnl_arrow_kind_get_weight (kind)],
      fnl_arrow_kind_get_number (kind), fnl_arrow_kind_get_title (kind));
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", markup, "use-markup", TRUE, "xalign",
                                   0.0, "margin-start", 28, NULL);

  gtk_widget_add_css_class (label, "caption");

  return label;
}

/* Creates the check buttons for task arrows, each with a legend of the arrows that it shows. */
static GtkWidget *
create_arrow_switches (void)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 1);

  for (gsize i = 0; i < G_N_ELEMENTS (arrow_switches); i++)
    {
      GtkWidget *check = gtk_check_button_new_with_mnemonic (_ (arrow_switches[i].label));

      gtk_actionable_set_action_name (GTK_ACTIONABLE (check), arrow_switches[i].action);
      gtk_box_append (GTK_BOX (box), check);
      for (FnlArrowKind kind = arrow_switches[i].first; kind < arrow_switches[i].end; kind++)
        gtk_box_append (GTK_BOX (box), create_legend (kind));
    }

  return box;
}

static void
sync_adjustments (FnlTimelineView *self)
{
  const FnlSession *session = fnl_timeline_get_session (self->timeline);
  FnlRange view = fnl_timeline_get_view (self->timeline);
  FnlRange extent = session != NULL ? session->extent : view;
  const FnlSectionLayout *section = fnl_timeline_get_scroll (self->timeline);
  double start = (double) (view.start - extent.start);
  double length = (double) fnl_range_length (view);

  self->is_syncing = TRUE;
  gtk_adjustment_configure (self->time_adjustment, start, MIN (start, 0),
                            MAX (start + length, (double) fnl_range_length (extent)), length / 10,
                            length * 0.9, length);
  gtk_adjustment_configure (self->scroll_adjustment, section->scroll, 0,
                            MAX (section->content_height, section->scroll + section->height),
                            FNL_ROW_HEIGHT, section->height * 0.9, section->height);
  gtk_adjustment_set_value (self->rate_adjustment,
                            (double) FNL_SECOND
                                / (double) fnl_selection_get_budget (self->selection));
  self->is_syncing = FALSE;

  /* Make an unneeded scrollbar transparent instead of hiding it, because this may run during size
   * allocation, when visibility must not change. */
  gtk_widget_set_opacity (self->vertical_scrollbar,
                          section->content_height > section->height || section->scroll > 0);
  gtk_widget_set_can_target (self->vertical_scrollbar,
                             section->content_height > section->height || section->scroll > 0);
}

static void
on_time_scrolled (FnlTimelineView *self)
{
  const FnlSession *session = fnl_timeline_get_session (self->timeline);

  if (!self->is_syncing && session != NULL)
    fnl_timeline_pan (self->timeline, fnl_scene_get_x (fnl_timeline_get_scene (self->timeline),
                                                       session->extent.start
                                                           + (FnlTime) gtk_adjustment_get_value (
                                                               self->time_adjustment))
                                          - fnl_timeline_get_scene (self->timeline)->header_width);
}

static void
on_scrolled (FnlTimelineView *self)
{
  if (!self->is_syncing)
    fnl_timeline_scroll_to (self->timeline,
                            (int) gtk_adjustment_get_value (self->scroll_adjustment));
}

static void
on_rate_changed (FnlTimelineView *self)
{
  if (!self->is_syncing)
    g_object_set (
        self->selection, "budget",
        (gint64) llround ((double) FNL_SECOND / gtk_adjustment_get_value (self->rate_adjustment)),
        NULL);
}

static void
update_match_count (FnlTimelineView *self)
{
  g_autofree char *text = NULL;
  char total[FNL_NUMBER_TEXT_SIZE];
  char number[FNL_NUMBER_TEXT_SIZE];
  guint64 count, selected;

  if (!fnl_timeline_get_match_count (self->timeline, &count, &selected))
    text = g_strdup (fnl_timeline_is_awaiting_match (self->timeline) ? _ ("Searching…") : "");
  else if (count == 0)
    text = g_strdup (_ ("No matches"));
  else if (selected == 0)
    text = g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%s match", "%s matches", count),
                            fnl_text_format_count (count, total));
  else
    /* Translators: which of the matches of a search is selected, such as "3 of 750". */
    text = g_strdup_printf (C_ ("matches", "%s of %s"), fnl_text_format_count (selected, number),
                            fnl_text_format_count (count, total));

  gtk_label_set_text (self->match_count, text);
}

static void
update_hidden_count (FnlTimelineView *self)
{
  guint count = fnl_timeline_count_hidden_tracks (self->timeline)
                + fnl_timeline_count_hidden_graphs (self->timeline);
  g_autofree char *text = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "Show %u Hidden", "Show %u Hidden", count), count);

  gtk_button_set_label (self->hidden_button, text);
  gtk_widget_set_visible (GTK_WIDGET (self->hidden_button), count > 0);
}

static void
update_link_notice (FnlTimelineView *self)
{
  gboolean has_hidden_tracks;
  g_autofree char *notice = fnl_timeline_dup_link_notice (self->timeline, &has_hidden_tracks);
  g_autofree char *printable = notice != NULL ? fnl_text_dup_printable (notice) : NULL;

  gtk_widget_set_visible (self->link_notice, notice != NULL);
  gtk_widget_set_visible (self->show_linked_button, has_hidden_tracks);
  if (notice != NULL)
    gtk_label_set_text (self->link_notice_label, printable);
}

static void
on_changed (FnlTimelineView *self, FnlTimelineChange change)
{
  const FnlSession *session = fnl_timeline_get_session (self->timeline);

  sync_adjustments (self);
  fnl_timeline_view_update_actions (self);
  if (change & (FNL_CHANGE_HIGHLIGHT | FNL_CHANGE_TRACKS | FNL_CHANGE_SELECTION))
    update_match_count (self);
  if (change & FNL_CHANGE_TRACKS)
    update_hidden_count (self);
  if (change != FNL_CHANGE_VIEW)
    update_link_notice (self);
  if (change & FNL_CHANGE_SESSION)
    gtk_widget_set_visible (self->arrows_button, session != NULL && session->tasks.count > 0);
}

static void
on_filter_changed (FnlTimelineView *self)
{
  g_autofree char *filter = NULL;

  g_object_get (self->timeline, "track-filter", &filter, NULL);
  gtk_menu_button_set_label (self->tracks_button,
                             *filter != '\0' ? _ ("Tracks (Filtered)") : _ ("Tracks"));
}

static void
on_search_mode_changed (FnlTimelineView *self)
{
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_SEARCHING]);
  if (!gtk_search_bar_get_search_mode (self->search_bar))
    gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
on_next_match (FnlTimelineView *self)
{
  fnl_timeline_step_match (self->timeline, TRUE);
}

static void
on_previous_match (FnlTimelineView *self)
{
  fnl_timeline_step_match (self->timeline, FALSE);
}

static void
on_font_changed (FnlTimelineView *self, GParamSpec *pspec, GtkSettings *settings)
{
  g_autofree char *name = NULL;
  g_autoptr (PangoFontDescription) font = NULL;
  double scale;
  int dpi; /* DPI times 1024, including the Large Text setting; -1 if unknown */

  g_object_get (settings, "gtk-font-name", &name, "gtk-xft-dpi", &dpi, NULL);
  font = pango_font_description_from_string (name != NULL ? name : "");
  if (pango_font_description_get_family (font) != NULL)
    g_object_set (self->timeline, "font-family", pango_font_description_get_family (font), NULL);

  /* Scale the timeline's text with the system font. A scale of 1 matches 11 points at 96 dpi. */
  scale = pango_font_description_get_size (font) / (11.0 * PANGO_SCALE);
  if (pango_font_description_get_size_is_absolute (font))
    scale *= 72.0 / 96;
  else if (dpi > 0)
    scale *= dpi / (96.0 * 1024);
  if (scale > 0)
    g_object_set (self->timeline, "text-scale",
                  CLAMP (scale, FNL_MIN_TEXT_SCALE, FNL_MAX_TEXT_SCALE), NULL);
}

static void
on_wait_pattern_changed (FnlTimelineView *self)
{
  g_autofree char *pattern = fnl_settings_dup_wait_pattern ();

  g_object_set (self->timeline, "wait-pattern", pattern, NULL);
}

static void
set_row_height (double height, gpointer data)
{
  g_object_set (FNL_TIMELINE_VIEW (data)->timeline, "row-height", (int) lround (height), NULL);
}

static void
set_compact (FnlTimelineView *self, gboolean is_compact)
{
  int height;

  if (self->is_compact == is_compact)
    return;

  self->is_compact = is_compact;
  g_object_get (self->timeline, "row-height", &height, NULL);
  g_object_set (self->row_height_animation, "value-from", (double) height, "value-to",
                (double) (is_compact ? FNL_COMPACT_ROW_HEIGHT : FNL_ROW_HEIGHT), NULL);
  adw_animation_play (self->row_height_animation);
}

static void
remember (gpointer object, const char *name)
{
  g_settings_bind (fnl_settings_get (), name, object, name,
                   G_SETTINGS_BIND_GET | G_SETTINGS_BIND_GET_NO_CHANGES | G_SETTINGS_BIND_SET);
}

GtkWidget *
fnl_timeline_view_new (FnlTimeline *timeline)
{
  FnlTimelineView *self = g_object_new (FNL_TYPE_TIMELINE_VIEW, NULL);
  GtkSettings *settings = gtk_widget_get_settings (GTK_WIDGET (self));

  self->timeline = g_object_ref (timeline);
  self->selection = fnl_timeline_get_selection (timeline);
  remember (self->selection, "budget");
  for (gsize i = 0; i < G_N_ELEMENTS (remembered); i++)
    remember (timeline, remembered[i]);
  remember (self, "compact");

  /* Connect the track area first. Its "changed" handler checks whether the layout is invalid, so it
   * must run before another handler lays the timeline out again. */
  fnl_track_area_set_timeline (self->tracks, timeline, self->context_menu);
  fnl_frame_bars_area_set_timeline (self->frame_bars, timeline);
  fnl_track_list_set_timeline (self->track_list, timeline);
  fnl_trail_bar_set_timeline (self->trail, timeline);
  fnl_timeline_view_init_actions (self);

  g_object_bind_property (adw_style_manager_get_default (), "dark", timeline, "dark",
                          G_BINDING_SYNC_CREATE);
  g_object_bind_property (self->search_entry, "text", timeline, "search", G_BINDING_DEFAULT);
  g_signal_connect_object (settings, "notify::gtk-xft-dpi", G_CALLBACK (on_font_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (settings, "notify::gtk-font-name", G_CALLBACK (on_font_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (timeline, "notify::track-filter", G_CALLBACK (on_filter_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (timeline, "changed", G_CALLBACK (on_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (fnl_settings_get (), "changed::" FNL_WAIT_PATTERN,
                           G_CALLBACK (on_wait_pattern_changed), self, G_CONNECT_SWAPPED);
  on_wait_pattern_changed (self);
  on_font_changed (self, NULL, settings);
  on_changed (self, FNL_CHANGE_SESSION);

  return GTK_WIDGET (self);
}

static gboolean
fnl_timeline_view_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (FNL_TIMELINE_VIEW (widget)->tracks));
}

static void
fnl_timeline_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  FnlTimelineView *self = FNL_TIMELINE_VIEW (object);

  g_value_set_boolean (value, id == PROP_COMPACT
                                  ? self->is_compact
                                  : gtk_search_bar_get_search_mode (self->search_bar));
}

static void
fnl_timeline_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  FnlTimelineView *self = FNL_TIMELINE_VIEW (object);

  if (id == PROP_COMPACT)
    set_compact (self, g_value_get_boolean (value));
  else
    gtk_search_bar_set_search_mode (self->search_bar, g_value_get_boolean (value));
}

static void
fnl_timeline_view_dispose (GObject *object)
{
  FnlTimelineView *self = FNL_TIMELINE_VIEW (object);

  if (self->timeline != NULL)
    g_signal_handlers_disconnect_by_data (self->timeline, self);
  g_clear_object (&self->row_height_animation);

  G_OBJECT_CLASS (fnl_timeline_view_parent_class)->dispose (object);

  g_clear_object (&self->actions);
  g_clear_object (&self->timeline);
}

static void
fnl_timeline_view_class_init (FnlTimelineViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = fnl_timeline_view_get_property;
  object_class->set_property = fnl_timeline_view_set_property;
  object_class->dispose = fnl_timeline_view_dispose;
  widget_class->focus = fnl_widget_pass_focus_on;
  widget_class->grab_focus = fnl_timeline_view_grab_focus;

  properties[PROP_SEARCHING] =
      g_param_spec_boolean ("searching", NULL, NULL, FALSE,
                            G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS);
  properties[PROP_COMPACT] = g_param_spec_boolean ("compact", NULL, NULL, FALSE,
                                                   G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPERTIES, properties);

  g_type_ensure (FNL_TYPE_FRAME_BARS_AREA);
  g_type_ensure (FNL_TYPE_TRACK_AREA);
  g_type_ensure (FNL_TYPE_TRACK_LIST);
  g_type_ensure (FNL_TYPE_TRAIL_BAR);

  gtk_widget_class_install_property_action (widget_class, "timeline.compact", "compact");
  gtk_widget_class_set_css_name (widget_class, "timeline");
  gtk_widget_class_set_template_from_resource (widget_class,
                                               FNL_UI_PATH "timeline/timeline-view.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlTimelineView, frame_bars);
  gtk_widget_class_bind_template_child (widget_class, FnlTimelineView, tracks);
  gtk_widget_class_bind_template_child (widget_class, FnlTimelineView, trail);
  gtk_widget_class_bind_template_child (widget_class, FnlTimelineView, hidden_button);
  gtk_widget_class_bind_template_child (widget_class, FnlTimelineView, time_adjustment);
  gtk_widget_class_bind_template_child (widget_class, FnlTimelineView, scroll_adjustment);
  gtk_widget_class_bind_template_child (widget_class, FnlTimelineView, rate_adjustment);
  gtk_widget_class_bind_template_child (widget_class, FnlTimelineView, vertical_scrollbar);
  gtk_widget_class_bind_template_child (widget_class, FnlTimelineView, search_bar);
  gtk_widget_class_bind_template_child (widget_class, FnlTimelineView, search_entry);
  gtk_widget_class_bind_template_child (widget_class, FnlTimelineView, match_count);
  gtk_widget_class_bind_template_child (widget_class, FnlTimelineView, link_notice);
  gtk_widget_class_bind_template_child (widget_class, FnlTimelineView, link_notice_label);
  gtk_widget_class_bind_template_child (widget_class, FnlTimelineView, show_linked_button);
  gtk_widget_class_bind_template_child (widget_class, FnlTimelineView, tracks_button);
  gtk_widget_class_bind_template_child (widget_class, FnlTimelineView, track_list);
  gtk_widget_class_bind_template_child (widget_class, FnlTimelineView, options_button);
  gtk_widget_class_bind_template_child (widget_class, FnlTimelineView, budget_row);
  gtk_widget_class_bind_template_child (widget_class, FnlTimelineView, arrows_button);
  gtk_widget_class_bind_template_child (widget_class, FnlTimelineView, arrows_popover);
  gtk_widget_class_bind_template_child (widget_class, FnlTimelineView, context_menu);
  gtk_widget_class_bind_template_callback (widget_class, sync_adjustments);
  gtk_widget_class_bind_template_callback (widget_class, on_time_scrolled);
  gtk_widget_class_bind_template_callback (widget_class, on_scrolled);
  gtk_widget_class_bind_template_callback (widget_class, on_rate_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_search_mode_changed);
  gtk_widget_class_bind_template_callback (widget_class, gtk_widget_grab_focus);
  gtk_widget_class_bind_template_callback (widget_class, on_next_match);
  gtk_widget_class_bind_template_callback (widget_class, on_previous_match);
}

static void
fnl_timeline_view_init (FnlTimelineView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_search_bar_connect_entry (self->search_bar, self->search_entry);
  gtk_popover_menu_add_child (GTK_POPOVER_MENU (gtk_menu_button_get_popover (self->options_button)),
                              self->budget_row, "budget");
  gtk_popover_set_child (self->arrows_popover, create_arrow_switches ());
  self->row_height_animation =
      adw_timed_animation_new (GTK_WIDGET (self), 0, 0, COMPACT_ANIMATION_MS,
                               adw_callback_animation_target_new (set_row_height, self, NULL));
}
