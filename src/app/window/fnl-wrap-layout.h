/* A layout that wraps children like the words of a paragraph. It stands in for AdwWrapLayout, which
 * needs libadwaita 1.7. */

#pragma once

#include <gtk/gtk.h>

GtkLayoutManager *fnl_wrap_layout_new (void);
