/* Keeps two leaks of libraries from LeakSanitizer. Their stacks end in g_malloc(), since the
 * libraries have no frame pointers, so a suppression would hide every leak of the project too. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Call it once GTK is up. */
void fnl_ui_excuse_library_leaks (void);

G_END_DECLS
