/* Lays children out like the words of a paragraph. AdwWrapLayout needs libadwaita 1.7. */

#pragma once

#include <gtk/gtk.h>

GtkLayoutManager *fnl_wrap_layout_new (void);
