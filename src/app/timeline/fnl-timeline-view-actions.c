#include "config.h"

/* The actions "timeline.…", behind the timeline's keys, menus and buttons. */

#include "fnl-timeline-view-private.h"

static FnlTimeline *
get_timeline (gpointer view)
{
  return FNL_TIMELINE_VIEW (view)->timeline;
}

static FnlSelection *
get_selection (gpointer view)
{
  return FNL_TIMELINE_VIEW (view)->selection;
}

/* Moving */

static void
on_walk (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  static const char *const walks[] = {
    [FNL_MOVE_PREVIOUS] = "previous", [FNL_MOVE_NEXT] = "next",
    [FNL_MOVE_PARENT] = "parent",     [FNL_MOVE_CHILD] = "child",
    [FNL_MOVE_TRACK_ABOVE] = "above", [FNL_MOVE_TRACK_BELOW] = "below",
  };

  for (FnlSelectionMove walk = 0; walk < G_N_ELEMENTS (walks); walk++)
    if (g_str_equal (walks[walk], g_variant_get_string (parameter, NULL)))
      fnl_timeline_walk (get_timeline (view), walk);
}

static void
on_follow_arrow (GSimpleAction *action, GVariant *forward, gpointer view)
{
  fnl_timeline_follow_link (get_timeline (view), g_variant_get_boolean (forward));
}

static void
on_choose_arrow (GSimpleAction *action, GVariant *forward, gpointer view)
{
  fnl_timeline_choose_link (get_timeline (view), g_variant_get_boolean (forward));
}

static void
on_step_frame (GSimpleAction *action, GVariant *step, gpointer view)
{
  fnl_timeline_step_frame (get_timeline (view), g_variant_get_int32 (step));
}

static void
on_step_match (GSimpleAction *action, GVariant *forward, gpointer view)
{
  fnl_timeline_step_match (get_timeline (view), g_variant_get_boolean (forward));
}

static void
on_scroll_page (GSimpleAction *action, GVariant *step, gpointer view)
{
  FnlScroll scroll = fnl_timeline_get_scroll (get_timeline (view));

  fnl_timeline_scroll_to (get_timeline (view),
                          scroll.position + g_variant_get_int32 (step) * scroll.page * 9 / 10);
}

static void
on_back (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  fnl_timeline_travel (get_timeline (view), FALSE);
}

static void
on_forward (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  fnl_timeline_travel (get_timeline (view), TRUE);
}

/* The selection */

static void
on_select_range (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  FnlTimeline *timeline = get_timeline (view);
  FnlRange range;

  if (fnl_item_get_range (fnl_selection_get_item (get_selection (view)),
                          fnl_timeline_get_session (timeline), &range))
    fnl_selection_set_range (get_selection (view), range);
}

static void
on_select_view (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  fnl_selection_set_range (get_selection (view), fnl_timeline_get_view (get_timeline (view)));
}

static void
on_clear (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  gtk_search_bar_set_search_mode (FNL_TIMELINE_VIEW (view)->search_bar, FALSE);
  fnl_timeline_highlight_timer (get_timeline (view), FNL_ID_NONE);
  fnl_selection_set_item (get_selection (view), NULL);
  fnl_selection_set_range (get_selection (view), FNL_RANGE_ALL);
}

static void
on_highlight (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  FnlTimeline *timeline = get_timeline (view);
  FnlTimerId timer = fnl_selection_get_timer (get_selection (view));

  fnl_timeline_highlight_timer (
      timeline, timer != fnl_timeline_get_highlighted_timer (timeline) ? timer : FNL_ID_NONE);
}

static void
on_plot (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  gtk_widget_activate_action (view, "timers.toggle-plot", "u",
                              fnl_selection_get_timer (get_selection (view)));
}

static void
on_copy (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  const FnlSession *session = fnl_timeline_get_session (get_timeline (view));
  const FnlItem *item = fnl_selection_get_item (get_selection (view));
  g_autofree char *title = fnl_item_dup_title (item, session);
  g_autoptr (GArray) facts = fnl_item_list_facts (item, session);
  g_autoptr (GString) text = g_string_new (title);

  for (guint i = 0; i < facts->len; i++)
    g_string_append_printf (text, "\n%s\t%s", g_array_index (facts, FnlFact, i).label,
                            g_array_index (facts, FnlFact, i).value);
  gdk_clipboard_set_text (gtk_widget_get_clipboard (view), text->str);
}

static void
on_use_as_frames (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  const FnlSession *session = fnl_timeline_get_session (get_timeline (view));
  g_autofree char *name =
      fnl_item_dup_title (fnl_selection_get_item (get_selection (view)), session);

  gtk_widget_activate_action (view, "win.use-as-frames", "s", name);
}

/* The current strip */

static FnlStrip *
get_strip (gpointer view)
{
  return fnl_timeline_get_scene (get_timeline (view))->current_strip;
}

static void
on_collapse (GSimpleAction *action, GVariant *state, gpointer view)
{
  fnl_timeline_set_strip_collapsed (get_timeline (view), get_strip (view),
                                    g_variant_get_boolean (state));
}

static void
on_dock (GSimpleAction *action, GVariant *state, gpointer view)
{
  fnl_timeline_set_strip_dock (get_timeline (view), get_strip (view),
                               CLAMP (g_variant_get_int32 (state), FNL_DOCK_TOP, FNL_DOCK_BOTTOM));
}

static void
on_track_depth (GSimpleAction *action, GVariant *state, gpointer view)
{
  fnl_timeline_set_strip_depth (get_timeline (view), get_strip (view),
                                g_variant_get_uint32 (state));
}

static void
on_hide (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  FnlTimeline *timeline = get_timeline (view);
  FnlStrip *strip = get_strip (view);

  fnl_timeline_set_current_strip (timeline, fnl_timeline_find_neighbour (timeline, strip, TRUE));
  fnl_timeline_set_strip_hidden (timeline, strip, TRUE);
}

static void
on_move (GSimpleAction *action, GVariant *down, gpointer view)
{
  FnlStrip *neighbour = fnl_timeline_find_neighbour (get_timeline (view), get_strip (view),
                                                     g_variant_get_boolean (down));

  if (neighbour != NULL)
    fnl_timeline_move_strip (get_timeline (view), get_strip (view), neighbour);
}

/* The view */

static void
on_cycle_depth (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  guint depth;

  g_object_get (get_timeline (view), "max-depth", &depth, NULL);
  g_object_set (get_timeline (view), "max-depth", depth == 0 ? 1 : depth < 4 ? 4 : 0, NULL);
}

static void
on_show_linked (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  fnl_timeline_show_linked_tracks (get_timeline (view));
  gtk_widget_grab_focus (view);
}

static void
on_search (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  FnlTimelineView *self = view;

  gtk_search_bar_set_search_mode (self->search_bar, TRUE);
  gtk_widget_grab_focus (GTK_WIDGET (self->search_entry));
  gtk_editable_select_region (self->search_entry, 0, -1);
}

static void
on_show_tracks (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  gtk_menu_button_popup (FNL_TIMELINE_VIEW (view)->tracks_button);
}

static void
on_show_options (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  gtk_menu_button_popup (FNL_TIMELINE_VIEW (view)->options_button);
}

static void
on_focus (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  gtk_widget_grab_focus (view);
}

static const GActionEntry entries[] = {
  { "walk", on_walk, "s" },
  { "follow-arrow", on_follow_arrow, "b" },
  { "choose-arrow", on_choose_arrow, "b" },
  { "step-frame", on_step_frame, "i" },
  { "step-match", on_step_match, "b" },
  { "scroll-page", on_scroll_page, "i" },
  { "back", on_back },
  { "forward", on_forward },
  { "select-range", on_select_range },
  { "select-view", on_select_view },
  { "clear", on_clear },
  { "highlight", on_highlight },
  { "plot", on_plot },
  { "copy", on_copy },
  { "use-as-frames", on_use_as_frames },
  { "collapse", NULL, NULL, "false", on_collapse },
  { "dock", NULL, "i", "1", on_dock },
  { "track-depth", NULL, "u", "uint32 0", on_track_depth },
  { "hide", on_hide },
  { "move", on_move, "b" },
  { "cycle-depth", on_cycle_depth },
  { "show-linked", on_show_linked },
  { "search", on_search },
  { "show-tracks", on_show_tracks },
  { "show-options", on_show_options },
  { "focus", on_focus },
};

/* Adds an action that only calls a method of the timeline. */
static void
add_method_action (FnlTimelineView *self, const char *name, void (*method) (FnlTimeline *timeline))
{
  g_autoptr (GSimpleAction) action = g_simple_action_new (name, NULL);

  g_signal_connect_swapped (action, "activate", G_CALLBACK (method), self->timeline);
  g_action_map_add_action (G_ACTION_MAP (self->actions), G_ACTION (action));
}

static void
add_property_action (FnlTimelineView *self, const char *name)
{
  g_autoptr (GPropertyAction) action = g_property_action_new (name, self->timeline, name);

  g_action_map_add_action (G_ACTION_MAP (self->actions), G_ACTION (action));
}

void
fnl_timeline_view_init_actions (FnlTimelineView *self)
{
  guint n_specs;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (self->timeline), &n_specs);

  self->actions = g_simple_action_group_new ();
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries),
                                   self);
  for (guint i = 0; i < n_specs; i++)
    if (G_IS_PARAM_SPEC_BOOLEAN (specs[i]))
      add_property_action (self, specs[i]->name);
  add_property_action (self, "max-depth");
  add_method_action (self, "fit-selection", fnl_timeline_fit_selection);
  add_method_action (self, "fit-all", fnl_timeline_fit_all);
  add_method_action (self, "go-to-end", fnl_timeline_go_to_end);

  gtk_widget_insert_action_group (GTK_WIDGET (self), "timeline", G_ACTION_GROUP (self->actions));
}

static GSimpleAction *
enable (FnlTimelineView *self, const char *name, gboolean is_enabled)
{
  GSimpleAction *action =
      G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self->actions), name));

  g_simple_action_set_enabled (action, is_enabled);

  return action;
}

void
fnl_timeline_view_update_actions (FnlTimelineView *self)
{
  FnlTimeline *timeline = self->timeline;
  const FnlSession *session = fnl_timeline_get_session (timeline);
  const FnlStrip *strip = get_strip (self);
  FnlItemKind kind = fnl_selection_get_item (self->selection)->kind;
  gboolean has_timer = fnl_selection_get_timer (self->selection) != FNL_ID_NONE;
  FnlFrameKind frames;

  enable (self, "back", fnl_timeline_can_travel (timeline, FALSE));
  enable (self, "forward", fnl_timeline_can_travel (timeline, TRUE));
  enable (self, "fit-selection",
          kind != FNL_ITEM_NONE || fnl_selection_has_range (self->selection));
  enable (self, "select-range",
          kind == FNL_ITEM_SPAN || kind == FNL_ITEM_TASK || kind == FNL_ITEM_GPU_WORK);
  enable (self, "highlight",
          has_timer || fnl_timeline_get_highlighted_timer (timeline) != FNL_ID_NONE);
  enable (self, "plot",
          has_timer && fnl_scene_get_frame_kind (fnl_timeline_get_scene (timeline), &frames));
  enable (self, "copy", kind != FNL_ITEM_NONE);
  enable (self, "use-as-frames",
          session != NULL && session->is_complete
              && (kind == FNL_ITEM_SPAN || kind == FNL_ITEM_INSTANT || kind == FNL_ITEM_BOOKMARK));
  enable (self, "hide", strip != NULL);
  enable (self, "move", strip != NULL);

  g_simple_action_set_state (enable (self, "collapse", strip != NULL),
                             g_variant_new_boolean (strip != NULL && strip->is_collapsed));
  g_simple_action_set_state (
      enable (self, "dock", strip != NULL),
      g_variant_new_int32 (strip != NULL ? (int) strip->dock : FNL_DOCK_NONE));
  g_simple_action_set_state (enable (self, "track-depth", strip != NULL && strip->klass->has_depth),
                             g_variant_new_uint32 (strip != NULL ? strip->max_depth : 0));
}
