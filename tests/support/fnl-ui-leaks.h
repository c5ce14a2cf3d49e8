/* Keeps two kinds of leak in libraries from LeakSanitizer:
 *
 * - GLib abandons its table of quarks each time that it grows.
 * - GTK's file chooser loses file names, tree paths and errors, in its callbacks and on GIO's
 * threads. While one exists, memory is excused if none of the project's code led to its allocation.
 *
 * A suppression cannot do this. The libraries have no frame pointers, so the stacks that the
 * sanitizer records end in g_malloc(), like those of the project's own leaks. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Call it once GTK is up. */
void fnl_ui_excuse_library_leaks (void);

G_END_DECLS
