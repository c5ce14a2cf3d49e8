#include "config.h"

#include "tour.h"

#include "fnl-test-vulkan.h"
#include "panels/fnl-panel-list.h"

static void
stop_at (gpointer window, const char *place, TourFunc func)
{
  fnl_ui_settle ();
  if (func != NULL)
    func (window, place);
}

/* The dialog on screen over @window, or NULL. */
static GtkWindow *
find_dialog (FnlWindow *window)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();

  for (const GList *each = windows; each != NULL; each = each->next)
    if (each->data != window && gtk_widget_get_mapped (each->data))
      return each->data;

  return NULL;
}

static void
visit_panels (FnlWindow *window, TourFunc func)
{
  guint n_shown = 0;

  for (const FnlPanelInfo *panel = fnl_panel_list; panel->id != NULL; panel++)
    {
      gtk_widget_activate_action (GTK_WIDGET (window), "win.show-panel", "s", panel->id);
      stop_at (window, panel->id, func);
      n_shown += fnl_ui_lookup (panel->id) != NULL;
    }

  g_assert_cmpuint (n_shown, >=, 13);
}

static void
visit_dialogs (FnlWindow *window, TourFunc func)
{
  static const char *const actions[] = { "win.attach", "win.launch", "win.flight-recorder" };

  for (guint i = 0; i < G_N_ELEMENTS (actions); i++)
    {
      g_assert_true (gtk_widget_activate_action (GTK_WIDGET (window), actions[i], NULL));
      fnl_ui_wait_until (find_dialog (window) != NULL);
      stop_at (find_dialog (window), actions[i], func);
      gtk_window_close (find_dialog (window));
      fnl_ui_wait_until (find_dialog (window) == NULL);
    }
}

void
take_tour (FnlWindow *window, TourFunc func)
{
  g_autofree char *recording = fnl_test_record_demo (FNL_TEST_DRIVER_LAVAPIPE, NULL);

  stop_at (window, "welcome", func);
  fnl_ui_open (window, recording);
  visit_panels (window, func);
  visit_dialogs (window, func);
}
