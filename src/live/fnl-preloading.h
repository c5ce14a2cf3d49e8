/* Loads one of Fenceline's libraries into a launched program and its descendants, by LD_PRELOAD. */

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

/* Whether @program is a 32-bit program while Fenceline's 32-bit libraries are not installed.
 * @program is a name in PATH, or a path relative to @folder, which may be NULL. */
gboolean fnl_preload_lacks_32_bit (const char *program, const char *folder);
