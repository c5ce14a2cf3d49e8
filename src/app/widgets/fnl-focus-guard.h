/* Keeps the keyboard focus out of menus that have closed.
 *
 * In newer versions of GTK, a menu item takes the focus shortly after the pointer moved over it,
 * even if a click has closed the menu by then. No key reaches the window after that. */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

void fnl_guard_focus (GtkWindow *window);

G_END_DECLS
