#include "config.h"

#include "fnl-focus-guard.h"

static void
on_focus_changed (GtkWindow *window, GParamSpec *pspec, GWeakRef *last_focus)
{
  GtkWidget *focus = gtk_window_get_focus (window);
  GtkWidget *popover = focus != NULL ? gtk_widget_get_ancestor (focus, GTK_TYPE_POPOVER) : NULL;
  g_autoptr (GtkWidget) last = g_weak_ref_get (last_focus);

  if (popover == NULL || gtk_widget_get_visible (popover))
    g_weak_ref_set (last_focus, focus);
  else if (last != NULL && gtk_widget_is_visible (last) && gtk_widget_get_mapped (last))
    gtk_window_set_focus (window, last);
}

static void
free_weak_ref (gpointer ref, GClosure *closure)
{
  g_weak_ref_clear (ref);
  g_free (ref);
}

void
fnl_guard_focus (GtkWindow *window)
{
  GWeakRef *last_focus;

  g_return_if_fail (GTK_IS_WINDOW (window));

  last_focus = g_new (GWeakRef, 1);
  g_weak_ref_init (last_focus, NULL);
  g_signal_connect_data (window, "notify::focus-widget", G_CALLBACK (on_focus_changed), last_focus,
                         free_weak_ref, G_CONNECT_DEFAULT);
}
