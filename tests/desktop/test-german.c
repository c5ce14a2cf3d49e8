/* The app in German, whose words are longer, on a screen of 1280 x 720. */

#include "config.h"

#include "fnl-test-scene.h"
#include "tour.h"

static void
assert_fits (GtkWindow *window, const char *place)
{
  g_autofree char *name = g_strconcat ("german-", place, NULL);
  GtkRequisition least;

  fnl_ui_screenshot (name);
  gtk_widget_get_preferred_size (gtk_window_get_child (window), &least, NULL);
  g_test_message ("%s needs %d x %d", place, least.width, least.height);
  g_assert_cmpint (least.width, <=, 1280);
  g_assert_cmpint (least.height, <=, 720);
}

static void
test_everything_fits (FnlWindow *window)
{
  take_tour (window, assert_fits);

  gtk_widget_activate_action (GTK_WIDGET (window), "win.show-help-overlay", NULL);
  g_assert_cmpint (gtk_widget_get_height (fnl_ui_find ("GtkShortcutsWindow")), <=, 720);
  g_assert_cmpint (gtk_widget_get_width (fnl_ui_find ("GtkShortcutsWindow")), <=, 1280);
}

/* From a template, from code, and with a plural. */
static void
test_texts_are_translated (FnlWindow *window)
{
  fnl_ui_find ("Demo ausprobieren");

  fnl_ui_show_session (window, fnl_test_scene_new ());
  g_assert_cmpstr (gtk_button_get_label (fnl_ui_find ("hitches-tab")), ==, "Ruckler");

  fnl_ui_show_panel ("frame-times");
  fnl_ui_find ("1%-Tief");
  fnl_ui_find ("2 Frames");
}

int
main (int argc, char **argv)
{
  g_setenv ("LOCPATH", LOCALE_DIR, TRUE);
  g_setenv ("LC_ALL", "de_DE.UTF-8", TRUE);
  fnl_ui_init (&argc, &argv);
  fnl_ui_add_test ("/german/texts-are-translated", test_texts_are_translated);
  fnl_ui_add_test ("/german/everything-fits", test_everything_fits);

  return fnl_ui_run ();
}
