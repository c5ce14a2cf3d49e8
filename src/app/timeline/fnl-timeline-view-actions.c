#include "config.h"

/* The actions "timeline.…", behind the timeline's keys, menus and buttons. */

#include "fnl-timeline-view-private.h"
#include "widgets/fnl-gtk-basics.h"

/* The pixels by which one key press resizes a graph or the column of track names. */
#define RESIZE_STEP 24

/* Actions that navigate */

static void
on_walk (FnlTimelineView *self, GVariant *parameter)
{
  static const char *const walks[] = {
    [FNL_MOVE_PREVIOUS] = "previous", [FNL_MOVE_NEXT] = "next",
    [FNL_MOVE_PARENT] = "parent",     [FNL_MOVE_CHILD] = "child",
    [FNL_MOVE_TRACK_ABOVE] = "above", [FNL_MOVE_TRACK_BELOW] = "below",
  };

  for (FnlSelectionMove walk = 0; walk < G_N_ELEMENTS (walks); walk++)
    if (g_str_equal (walks[walk], g_variant_get_string (parameter, NULL)))
      fnl_timeline_walk (self->timeline, walk);
}

static void
on_follow_arrow (FnlTimelineView *self, GVariant *forward)
{
  if (!fnl_timeline_follow_link (self->timeline, g_variant_get_boolean (forward)))
    gtk_widget_error_bell (GTK_WIDGET (self));
}

static void
on_return_to_stop (FnlTimelineView *self, GVariant *position)
{
  fnl_timeline_return_to_stop (self->timeline, g_variant_get_uint32 (position));
}

static void
on_choose_arrow (FnlTimelineView *self, GVariant *forward)
{
  fnl_timeline_choose_link (self->timeline, g_variant_get_boolean (forward));
}

static void
on_step_frame (FnlTimelineView *self, GVariant *step)
{
  fnl_timeline_step_frame (self->timeline, g_variant_get_int32 (step));
}

static void
on_step_match (FnlTimelineView *self, GVariant *forward)
{
  fnl_timeline_step_match (self->timeline, g_variant_get_boolean (forward));
}

static void
on_scroll_page (FnlTimelineView *self, GVariant *step)
{
  const FnlSectionLayout *section = fnl_timeline_get_scroll (self->timeline);

  fnl_timeline_scroll_to (self->timeline,
                          section->scroll + g_variant_get_int32 (step) * section->height * 9 / 10);
}

static void
on_back (FnlTimelineView *self)
{
  fnl_timeline_travel (self->timeline, FALSE);
}

static void
on_forward (FnlTimelineView *self)
{
  fnl_timeline_travel (self->timeline, TRUE);
}

/* Actions on the selection */

static void
on_select_range (FnlTimelineView *self)
{
  FnlRange range;

  if (fnl_item_get_range (fnl_selection_get_item (self->selection),
                          fnl_timeline_get_session (self->timeline), &range))
    fnl_selection_set_range (self->selection, range);
}

static void
on_select_view (FnlTimelineView *self)
{
  fnl_selection_set_range (self->selection, fnl_timeline_get_view (self->timeline));
}

static void
on_clear (FnlTimelineView *self)
{
  gtk_search_bar_set_search_mode (self->search_bar, FALSE);
  fnl_timeline_highlight_timer (self->timeline, FNL_ID_NONE);
  fnl_selection_set_item (self->selection, NULL);
  fnl_selection_set_range (self->selection, FNL_RANGE_ALL);
}

static void
on_highlight (FnlTimelineView *self)
{
  FnlTimerId timer = fnl_selection_get_timer (self->selection);

  fnl_timeline_highlight_timer (
      self->timeline,
      timer != fnl_timeline_get_highlighted_timer (self->timeline) ? timer : FNL_ID_NONE);
}

static void
on_plot (FnlTimelineView *self)
{
  gtk_widget_activate_action (GTK_WIDGET (self), "timers.toggle-plot", "u",
                              fnl_selection_get_timer (self->selection));
}

static void
on_copy (FnlTimelineView *self)
{
  const FnlScene *scene = fnl_timeline_get_scene (self->timeline);
  g_autofree char *title = fnl_item_dup_title (&scene->item, scene->session);
  g_autoptr (GArray) facts =
      fnl_item_list_facts (&scene->item, scene->session, fnl_scene_get_wait_names (scene));
  g_autofree char *text = fnl_facts_dup_text (facts, title);

  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)), text);
}

static void
on_add_note (FnlTimelineView *self)
{
  gtk_widget_activate_action (GTK_WIDGET (self), "notes.add-at", "x",
                              fnl_track_area_get_focus_time (self->tracks));
}

static void
on_use_as_frames (FnlTimelineView *self)
{
  const FnlSession *session = fnl_timeline_get_session (self->timeline);
  g_autofree char *name = fnl_item_dup_title (fnl_selection_get_item (self->selection), session);

  gtk_widget_activate_action (GTK_WIDGET (self), "win.use-as-frames", "s", name);
}

/* Actions on the current strip */

static FnlStrip *
get_strip (FnlTimelineView *self)
{
  return fnl_timeline_get_scene (self->timeline)->current_strip;
}

static void
on_collapse (FnlTimelineView *self, GVariant *state)
{
  fnl_timeline_set_strip_collapsed (self->timeline, get_strip (self),
                                    g_variant_get_boolean (state));
}

static void
on_section (FnlTimelineView *self, GVariant *state)
{
  fnl_timeline_set_strip_section (
      self->timeline, get_strip (self),
      CLAMP (g_variant_get_int32 (state), FNL_SECTION_TOP, FNL_SECTION_BOTTOM));
}

static void
on_track_depth (FnlTimelineView *self, GVariant *state)
{
  fnl_timeline_set_strip_depth (self->timeline, get_strip (self), g_variant_get_uint32 (state));
}

static void
on_whole_stacks (FnlTimelineView *self, GVariant *state)
{
  fnl_timeline_set_whole_stacks (self->timeline, get_strip (self), g_variant_get_boolean (state));
}

static void
on_scale (FnlTimelineView *self, GVariant *state)
{
  fnl_timeline_set_strip_scale (self->timeline, get_strip (self),
                                MIN (g_variant_get_uint32 (state), FNL_N_SCALES - 1));
}

static void
on_resize_strip (FnlTimelineView *self, GVariant *steps)
{
  fnl_timeline_lay_out (self->timeline);
  fnl_timeline_set_strip_height (self->timeline, get_strip (self),
                                 get_strip (self)->height
                                     + g_variant_get_int32 (steps) * RESIZE_STEP);
}

static void
on_hide (FnlTimelineView *self)
{
  FnlStrip *strip = get_strip (self);

  fnl_timeline_set_current_strip (self->timeline,
                                  fnl_timeline_find_neighbour (self->timeline, strip, TRUE));
  fnl_timeline_set_strip_hidden (self->timeline, strip, TRUE);
}

static void
on_move (FnlTimelineView *self, GVariant *down)
{
  FnlStrip *neighbour =
      fnl_timeline_find_neighbour (self->timeline, get_strip (self), g_variant_get_boolean (down));

  if (neighbour != NULL)
    fnl_timeline_move_strip (self->timeline, get_strip (self), neighbour);
}

/* Actions on the whole view */

static void
on_cycle_depth (FnlTimelineView *self)
{
  guint depth;

  g_object_get (self->timeline, "max-depth", &depth, NULL);
  g_object_set (self->timeline, "max-depth", depth == 0 ? 1 : depth < 4 ? 4 : 0, NULL);
}

static void
on_resize_names (FnlTimelineView *self, GVariant *steps)
{
  int width = fnl_timeline_get_scene (self->timeline)->header_width
              + g_variant_get_int32 (steps) * RESIZE_STEP;

  g_object_set (self->timeline, "header-width",
                CLAMP (width, FNL_MIN_HEADER_WIDTH, FNL_MAX_HEADER_WIDTH), NULL);
}

static void
on_undo_hiding (FnlTimelineView *self)
{
  if (!fnl_timeline_undo_hiding (self->timeline))
    gtk_widget_error_bell (GTK_WIDGET (self));
}

static void
on_show_linked (FnlTimelineView *self)
{
  fnl_timeline_show_linked_tracks (self->timeline);
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
on_search (FnlTimelineView *self)
{
  gtk_search_bar_set_search_mode (self->search_bar, TRUE);
  gtk_widget_grab_focus (GTK_WIDGET (self->search_entry));
  gtk_editable_select_region (self->search_entry, 0, -1);
}

void
fnl_timeline_view_init_actions (FnlTimelineView *self)
{
  /* The actions. Each callback is called with the entry's `instance` and the action's parameter, or
   * for a stateful action the new state. */
  const struct
  {
    const char *name;
    GCallback callback;
    gpointer instance;
    const char *parameter_type;
    GVariant *state;
  } entries[] = {
    { "walk", G_CALLBACK (on_walk), self, "s" },
    { "follow-arrow", G_CALLBACK (on_follow_arrow), self, "b" },
    { "choose-arrow", G_CALLBACK (on_choose_arrow), self, "b" },
    { "return-to-stop", G_CALLBACK (on_return_to_stop), self, "u" },
    { "resize-strip", G_CALLBACK (on_resize_strip), self, "i" },
    { "resize-names", G_CALLBACK (on_resize_names), self, "i" },
    { "undo-hiding", G_CALLBACK (on_undo_hiding), self },
    { "step-frame", G_CALLBACK (on_step_frame), self, "i" },
    { "step-match", G_CALLBACK (on_step_match), self, "b" },
    { "scroll-page", G_CALLBACK (on_scroll_page), self, "i" },
    { "back", G_CALLBACK (on_back), self },
    { "forward", G_CALLBACK (on_forward), self },
    { "select-range", G_CALLBACK (on_select_range), self },
    { "select-view", G_CALLBACK (on_select_view), self },
    { "clear", G_CALLBACK (on_clear), self },
    { "highlight", G_CALLBACK (on_highlight), self },
    { "plot", G_CALLBACK (on_plot), self },
    { "copy", G_CALLBACK (on_copy), self },
    { "add-note", G_CALLBACK (on_add_note), self },
    { "use-as-frames", G_CALLBACK (on_use_as_frames), self },
    { "hide", G_CALLBACK (on_hide), self },
    { "move", G_CALLBACK (on_move), self, "b" },
    { "cycle-depth", G_CALLBACK (on_cycle_depth), self },
    { "show-linked", G_CALLBACK (on_show_linked), self },
    { "search", G_CALLBACK (on_search), self },
    { "collapse", G_CALLBACK (on_collapse), self, NULL, g_variant_new_boolean (FALSE) },
    { "section", G_CALLBACK (on_section), self, "i", g_variant_new_int32 (FNL_SECTION_MAIN) },
    { "track-depth", G_CALLBACK (on_track_depth), self, "u", g_variant_new_uint32 (0) },
    { "whole-stacks", G_CALLBACK (on_whole_stacks), self, NULL, g_variant_new_boolean (FALSE) },
    { "scale", G_CALLBACK (on_scale), self, "u", g_variant_new_uint32 (0) },
    { "fit-selection", G_CALLBACK (fnl_timeline_fit_selection), self->timeline },
    { "fit-all", G_CALLBACK (fnl_timeline_fit_all), self->timeline },
    { "go-to-end", G_CALLBACK (fnl_timeline_go_to_end), self->timeline },
    { "go-to-longest", G_CALLBACK (fnl_timeline_go_to_longest), self->timeline },
    { "show-hidden", G_CALLBACK (fnl_timeline_show_all_tracks), self->timeline },
    { "show-tracks", G_CALLBACK (gtk_menu_button_popup), self->tracks_button },
    { "show-options", G_CALLBACK (gtk_menu_button_popup), self->options_button },
    { "focus", G_CALLBACK (gtk_widget_grab_focus), self },
  };
  guint n_specs;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (self->timeline), &n_specs);

  self->actions = g_simple_action_group_new ();
  for (gsize i = 0; i < G_N_ELEMENTS (entries); i++)
    {
      g_autoptr (GSimpleAction) action = g_simple_action_new_stateful (
          entries[i].name, (const GVariantType *) entries[i].parameter_type, entries[i].state);

      g_signal_connect_swapped (action, entries[i].state != NULL ? "change-state" : "activate",
                                entries[i].callback, entries[i].instance);
      g_action_map_add_action (G_ACTION_MAP (self->actions), G_ACTION (action));
    }
  for (guint i = 0; i < n_specs; i++)
    if (G_IS_PARAM_SPEC_BOOLEAN (specs[i]))
      fnl_action_map_add_property (self->actions, self->timeline, specs[i]->name);
  fnl_action_map_add_property (self->actions, self->timeline, "max-depth");

  gtk_widget_insert_action_group (GTK_WIDGET (self), "timeline", G_ACTION_GROUP (self->actions));
}

void
fnl_timeline_view_update_actions (FnlTimelineView *self)
{
  GSimpleActionGroup *map = self->actions;
  FnlTimeline *timeline = self->timeline;
  const FnlSession *session = fnl_timeline_get_session (timeline);
  const FnlStrip *strip = get_strip (self);
  FnlItemKind kind = fnl_selection_get_item (self->selection)->kind;
  gboolean has_timer = fnl_selection_get_timer (self->selection) != FNL_ID_NONE;

  fnl_action_map_enable (map, "back", fnl_timeline_can_travel (timeline, FALSE));
  fnl_action_map_enable (map, "forward", fnl_timeline_can_travel (timeline, TRUE));
  fnl_action_map_enable (map, "fit-selection",
                         kind != FNL_ITEM_NONE || fnl_selection_has_range (self->selection));
  fnl_action_map_enable (map, "select-range",
                         kind == FNL_ITEM_SPAN || kind == FNL_ITEM_TASK || kind == FNL_ITEM_GPU_WORK
                             || kind == FNL_ITEM_STALL || kind == FNL_ITEM_STRETCH
                             || kind == FNL_ITEM_CALL);
  fnl_action_map_enable (map, "highlight",
                         has_timer || fnl_timeline_get_highlighted_timer (timeline) != FNL_ID_NONE);
  fnl_action_map_enable (map, "plot",
                         has_timer && fnl_timeline_get_scene (timeline)->frames != NULL);
  fnl_action_map_enable (map, "copy", kind != FNL_ITEM_NONE);
  fnl_action_map_enable (
      map, "use-as-frames",
      session != NULL && session->is_complete
          && (kind == FNL_ITEM_SPAN || kind == FNL_ITEM_INSTANT || kind == FNL_ITEM_BOOKMARK));
  fnl_action_map_enable (map, "hide", strip != NULL);
  fnl_action_map_enable (map, "move", strip != NULL && strip->kind != FNL_STRIP_GROUP);
  fnl_action_map_enable (map, "follow-arrow", kind != FNL_ITEM_NONE);
  fnl_action_map_enable (map, "resize-strip", strip != NULL && strip->klass->is_resizable);
  fnl_action_map_enable (map, "go-to-longest", strip != NULL && strip->track != FNL_ID_NONE);

  g_simple_action_set_state (fnl_action_map_enable (map, "collapse", strip != NULL),
                             g_variant_new_boolean (strip != NULL && strip->is_collapsed));
  g_simple_action_set_state (
      fnl_action_map_enable (map, "section", strip != NULL && strip->kind != FNL_STRIP_GROUP),
      g_variant_new_int32 (strip != NULL ? (int) strip->section : FNL_SECTION_MAIN));
  g_simple_action_set_state (
      fnl_action_map_enable (map, "track-depth", strip != NULL && strip->klass->has_depth),
      g_variant_new_uint32 (strip != NULL ? strip->max_depth : 0));
  g_simple_action_set_state (
      fnl_action_map_enable (map, "whole-stacks",
                             strip != NULL
                                 && !fnl_thread_samples_is_empty (
                                     fnl_samples_get_thread (&session->samples, strip->track))),
      g_variant_new_boolean (strip != NULL && strip->chart.is_whole));
  g_simple_action_set_state (
      fnl_action_map_enable (map, "scale", strip != NULL && strip->family == FNL_FAMILY_GRAPHS),
      g_variant_new_uint32 (strip != NULL ? strip->scale : 0));
}
