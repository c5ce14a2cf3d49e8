/* Has a launched program, and all that it starts, load one of Fenceline's libraries. */

#pragma once

#include <gio/gio.h>

typedef enum
{
  FNL_PRELOAD_FIRST, /* before the libraries that LD_PRELOAD names already */
  FNL_PRELOAD_LAST,
} FnlPreloadPlace;

/* Adds @library, a path without a colon, to the LD_PRELOAD of @launcher. */
void fnl_preload_library (GSubprocessLauncher *launcher,
                          const char *library,
                          FnlPreloadPlace place);

/* Preloads the OpenGL library, unless FENCELINE_DISABLE_OPENGL is set or it is not installed. */
void fnl_preload_opengl (GSubprocessLauncher *launcher);

/* Whether @program, a path from @folder or a name in PATH, is a 32-bit program for which Fenceline
 * has no libraries. @folder may be NULL. */
gboolean fnl_preload_lacks_32_bit (const char *program, const char *folder);
