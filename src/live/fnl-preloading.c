#include "config.h"

#include "fnl-preloading.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "fnl-program.h"

#define OPENGL_LIBRARY "libfenceline-opengl.so"

static void
add_to_variable (GSubprocessLauncher *launcher,
                 const char *name,
                 const char *value,
                 FnlPreloadPlace place)
{
  const char *given = g_subprocess_launcher_getenv (launcher, name);
  g_autofree char *all = NULL;

  if (given != NULL && *given != '\0')
    all = place == FNL_PRELOAD_FIRST ? g_strconcat (value, ":", given, NULL)
                                     : g_strconcat (given, ":", value, NULL);
  g_subprocess_launcher_setenv (launcher, name, all ?: value, TRUE);
}

void
fnl_preload_library (GSubprocessLauncher *launcher, const char *library, FnlPreloadPlace place)
{
  g_autofree char *folder = g_path_get_dirname (library);
  g_autofree char *name = g_path_get_basename (library);
  gboolean has_space = strchr (library, ' ') != NULL;

  /* LD_PRELOAD cannot hold a path with a space, so such a library is preloaded by its name and
   * found through LD_LIBRARY_PATH. */
  if (has_space)
    add_to_variable (launcher, "LD_LIBRARY_PATH", folder, FNL_PRELOAD_LAST);
  add_to_variable (launcher, "LD_PRELOAD", has_space ? name : library, place);

  /* Without this option, a program with AddressSanitizer refuses to start if another library is
   * loaded before the sanitizer's. */
  add_to_variable (launcher, "ASAN_OPTIONS", "verify_asan_link_order=0", FNL_PRELOAD_LAST);
}

/* Returns the path of the symlink to the 32-bit OpenGL library, or NULL if it is not installed.
 * Each build installs one such link for each $PLATFORM name of its architecture, such as i686. */
static char *
find_32_bit_link (void)
{
  return fnl_program_find_file ("src/opengl/i686/" OPENGL_LIBRARY,
                                "lib/fenceline/i686/" OPENGL_LIBRARY);
}

void
fnl_preload_opengl (GSubprocessLauncher *launcher)
{
  const char *disabled = g_subprocess_launcher_getenv (launcher, "FENCELINE_DISABLE_OPENGL");
  g_autofree char *link = find_32_bit_link ();

  /* The dynamic linker expands $PLATFORM, so 32-bit and 64-bit processes each get their library. */
  g_autofree char *library =
      link != NULL
          ? g_canonicalize_filename ("../../$PLATFORM/" OPENGL_LIBRARY, link)
          : fnl_program_find_file ("src/opengl/" OPENGL_LIBRARY, PRELOAD_FOLDER "/" OPENGL_LIBRARY);

  /* Preload the OpenGL library first: an overlay ahead of it would pass dlsym() calls straight to
   * libc, bypassing our hook. */
  if (library != NULL && strchr (library, ':') == NULL && (disabled == NULL || *disabled == '\0'))
    fnl_preload_library (launcher, library, FNL_PRELOAD_FIRST);
}

gboolean
fnl_preload_lacks_32_bit (const char *program, const char *folder)
{
  g_autofree char *link = find_32_bit_link ();
  g_autofree char *base = g_canonicalize_filename (folder ?: ".", NULL);
  g_autofree char *path = strchr (program, '/') != NULL ? g_canonicalize_filename (program, base)
                                                        : g_find_program_in_path (program);
  int fd = path != NULL ? open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
  guint8 start[EI_NIDENT] = { 0 };
  gboolean is_32_bit = fd >= 0 && read (fd, start, sizeof start) == sizeof start
                       && memcmp (start, ELFMAG, SELFMAG) == 0 && start[EI_CLASS] == ELFCLASS32;

  if (fd >= 0)
    close (fd);

  return is_32_bit && link == NULL && sizeof (gpointer) == 8;
}
