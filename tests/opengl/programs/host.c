/* A program without OpenGL, which checks that the dynamic linker answers as usual. Given a plug-in
 * and its arguments, it then loads that privately and runs it, as Python would. */

#include "window.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

extern void glFinish (void) __attribute__ ((weak));

static int
is_timing_library (struct dl_phdr_info *object, size_t size, void *data)
{
  return strstr (object->dlpi_name, "libfenceline-opengl-timing") != NULL;
}

static void
check_is_missing (void *handle, const char *name)
{
  const char *error;

  CHECK (dlsym (handle, name) == NULL);
  error = dlerror ();
  CHECK (error != NULL && strstr (error, name) != NULL);
}

int
main (int argc, char **argv)
{
  void *plug_in;

  check_is_missing (RTLD_DEFAULT, "eglSwapBuffers");
  check_is_missing (dlopen (NULL, RTLD_NOW), "eglGetProcAddress");
  check_is_missing (dlopen ("libc.so.6", RTLD_NOW), "glFinish");
  check_is_missing (RTLD_DEFAULT, "no_such_function");
  CHECK (dlsym (RTLD_DEFAULT, "puts") != NULL && dlerror () == NULL);
  if (glFinish != NULL)
    glFinish ();
  CHECK (dl_iterate_phdr (is_timing_library, NULL) == 0);

  if (argc == 1)
    return 0;

  plug_in = dlopen (argv[1], RTLD_NOW | RTLD_LOCAL);
  CHECK (plug_in != NULL);

  return ((int (*) (int, char **)) dlsym (plug_in, "play")) (argc - 1, argv + 1);
}
