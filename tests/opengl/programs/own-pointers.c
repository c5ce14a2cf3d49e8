/* An engine's loader, which keeps OpenGL's functions in variables of the same names. */

#include <dlfcn.h>
#include <stdio.h>

void *glCompileShader, *glLinkProgram;
void **table[] = { &glLinkProgram };

int play (int argc, char **argv);

int
play (int argc, char **argv)
{
  void *opengl = dlopen ("libGL.so.1", RTLD_NOW | RTLD_GLOBAL);
  void *(*find) (const char *) = (void *(*) (const char *) ) dlsym (opengl, "glXGetProcAddress");

  glCompileShader = find ("glCompileShader");
  *table[0] = find ("glLinkProgram");
  if (glCompileShader != NULL && glLinkProgram == find ("glLinkProgram"))
    puts ("The pointers are loaded.");

  return 0;
}
