/* The window for someone with a keyboard and a screen reader. */

#include "config.h"

#include "fnl-test-scene.h"
#include "state/fnl-timeline-controls.h"
#include "tour.h"

#define TRACKS "timeline_slot/tracks"
#define MOST_TAB_STOPS 100

#define assert_label(widget, text)                                                                 \
  gtk_test_accessible_assert_property (widget, GTK_ACCESSIBLE_PROPERTY_LABEL, text)

static void
test_timeline_tells_its_selection (FnlWindow *window)
{
  FnlItem physics = fnl_item_of_span ((FnlSpanRef){ FNL_SCENE_GAME, 0, 1, 1 });
  GtkWidget *tracks;

  fnl_ui_show_session (window, fnl_test_scene_new ());
  tracks = fnl_ui_find (TRACKS);
  gtk_widget_grab_focus (tracks);
  assert_label (tracks, "Timeline");

  fnl_selection_set_item (fnl_timeline_get_selection (fnl_ui_get_timeline (window)), &physics);
  assert_label (tracks, "Timeline, Game, selected: Physics, 4.00 ms, at 0.002 000 s");

  fnl_ui_press ("Down");
  assert_label (tracks, "Timeline, Game, selected: Solve, 2.00 ms, at 0.003 000 s");
}

static gboolean
shows_text (GtkWidget *widget)
{
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (gtk_widget_get_mapped (child) && shows_text (child))
      return TRUE;

  return GTK_IS_LABEL (widget) && *gtk_label_get_text (GTK_LABEL (widget)) != '\0';
}

static gboolean
has_label (GtkWidget *widget)
{
  /* Newer versions read out the tooltip, and libadwaita's own buttons rely on that. */
  if (GTK_CHECK_VERSION (4, 12, 0) && gtk_widget_get_tooltip_text (widget) != NULL)
    return TRUE;

  return gtk_test_accessible_has_property (GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_PROPERTY_LABEL)
         || gtk_test_accessible_has_relation (GTK_ACCESSIBLE (widget),
                                              GTK_ACCESSIBLE_RELATION_LABELLED_BY);
}

/* What a field or a list shows is its value, not its name. The parts of a control are GTK's. */
static void
check_names (GtkWidget *widget, const char *place)
{
  gboolean holds_value = GTK_IS_DROP_DOWN (widget) || GTK_IS_ENTRY (widget)
                         || GTK_IS_SEARCH_ENTRY (widget) || GTK_IS_SPIN_BUTTON (widget);
  gboolean is_button = GTK_IS_BUTTON (widget) || GTK_IS_MENU_BUTTON (widget)
                       || GTK_IS_CHECK_BUTTON (widget) || GTK_IS_SWITCH (widget)
                       || ADW_IS_SPLIT_BUTTON (widget);

  if (!gtk_widget_get_mapped (widget))
    return;

  if (!holds_value && !is_button)
    for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
         child = gtk_widget_get_next_sibling (child))
      check_names (child, place);
  else if (!has_label (widget) && (holds_value || !shows_text (widget)))
    {
      g_test_message ("In %s, the %s “%s” has no name", place, G_OBJECT_TYPE_NAME (widget),
                      gtk_buildable_get_buildable_id (GTK_BUILDABLE (widget)) ?: "");
      g_test_fail ();
    }
}

/* Moves the focus as Tab does. It must come back to where it began, and never rest on what cannot
 * be seen. */
static guint
count_tab_stops (GtkWindow *window, GtkDirectionType direction)
{
  GtkWidget *first;
  guint n_stops = 0;

  gtk_window_set_focus (window, NULL);
  g_signal_emit_by_name (window, "move-focus", direction);
  first = gtk_window_get_focus (window);

  do
    {
      g_assert_true (gtk_widget_get_mapped (gtk_window_get_focus (window)));
      g_signal_emit_by_name (window, "move-focus", direction);
    }
  while (++n_stops < MOST_TAB_STOPS && gtk_window_get_focus (window) != first);

  g_assert_cmpuint (n_stops, <, MOST_TAB_STOPS);

  return n_stops;
}

static void
check_controls (GtkWindow *window, const char *place)
{
  g_test_message ("At %s", place);
  check_names (GTK_WIDGET (window), place);
  g_assert_cmpuint (count_tab_stops (window, GTK_DIR_TAB_FORWARD), ==,
                    count_tab_stops (window, GTK_DIR_TAB_BACKWARD));
}

static void
test_controls_have_names_and_take_the_focus (FnlWindow *window)
{
  take_tour (window, check_controls);
}

static void
test_tab_follows_the_layout (FnlWindow *window)
{
  static const char *const order[] = { "Attach", TRACKS, "calls-tab", "timers-tab",
                                       "timers/filter" };

  fnl_ui_show_session (window, fnl_test_scene_new ());
  gtk_window_set_focus (GTK_WINDOW (window), NULL);

  /* Within one round. */
  for (guint i = 0; i < G_N_ELEMENTS (order); i++)
    for (GtkWidget *goal = fnl_ui_find (order[i]);;)
      {
        GtkWidget *focus;

        fnl_ui_press ("Tab");
        focus = gtk_window_get_focus (GTK_WINDOW (window));
        g_assert_null (g_object_get_data (G_OBJECT (focus), "visited"));
        g_object_set_data (G_OBJECT (focus), "visited", window);
        if (focus == goal || gtk_widget_is_ancestor (focus, goal)
            || gtk_widget_is_ancestor (goal, focus))
          break;
      }
}

int
main (int argc, char **argv)
{
  fnl_ui_init (&argc, &argv);

  /* Read when the first widget is made. It keeps what a screen reader would be told. */
  g_setenv ("GTK_A11Y", "test", TRUE);

  fnl_ui_add_test ("/accessibility/tab-follows-the-layout", test_tab_follows_the_layout);
  fnl_ui_add_test ("/accessibility/controls-have-names-and-take-the-focus",
                   test_controls_have_names_and_take_the_focus);
  fnl_ui_add_test ("/accessibility/timeline-tells-its-selection",
                   test_timeline_tells_its_selection);

  return fnl_ui_run ();
}
