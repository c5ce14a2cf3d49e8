/* Keeps two kinds of leak in libraries from LeakSanitizer:
 *
 * - GLib abandons its table of quarks each time that it grows.
 * - GTK's file chooser loses file names, tree paths and errors, in its callbacks and on GIO's
 * threads. While one exists, memory is excused if none of the project's code led to its allocation.
 *
 * A suppression cannot do this. The libraries have no frame pointers, so the stacks that the
 * sanitizer records end in g_malloc(), like those of the project's own leaks. */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Call it once GTK is up. */
void fnl_ui_excuse_library_leaks (void);

/* GTK 4.8 keeps a reference to the folder in which a folder chooser starts. */
void fnl_ui_excuse_first_folder (GtkFileChooser *chooser);

G_END_DECLS
