/* The app on a headless weston. Any warning fails the test. */

#include "config.h"

#include "fnl-test-display.h"
#include "tour.h"

static void
test_tour (FnlWindow *window)
{
  g_assert_cmpstr (G_OBJECT_TYPE_NAME (gdk_display_get_default ()), ==, "GdkWaylandDisplay");
  take_tour (window, NULL);
}

static guint
count_tracks (FnlWindow *window)
{
  const FnlSession *session = fnl_timeline_get_session (fnl_ui_get_timeline (window));

  return session != NULL ? session->n_tracks : 0;
}

static void
test_demo_needs_no_x11 (FnlWindow *window)
{
  gtk_widget_activate_action (GTK_WIDGET (window), "win.try-demo", NULL);
  fnl_ui_wait_until (count_tracks (window) > 3);
  gtk_widget_activate_action (GTK_WIDGET (window), "win.stop-recording", NULL);
  fnl_ui_find ("Ended, not saved");
}

int
main (int argc, char **argv)
{
  fnl_ui_init_on_wayland (&argc, &argv, fnl_test_start_wayland);
  fnl_ui_add_test ("/wayland/tour", test_tour);
  fnl_ui_add_test ("/wayland/demo-needs-no-x11", test_demo_needs_no_x11);

  return fnl_ui_run ();
}
