/* A window from GLFW, which loads OpenGL with dlopen() and unloads it again. */

#include "window.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <string.h>

static int n_windows;

GameWindow *
window_open (const char *api)
{
  GLFWwindow *window;

  CHECK (glfwInit ());
  glfwDefaultWindowHints ();
  if (strcmp (api, "egl") == 0 || strcmp (api, "es") == 0)
    glfwWindowHint (GLFW_CONTEXT_CREATION_API, GLFW_EGL_CONTEXT_API);
  if (strcmp (api, "es") == 0)
    glfwWindowHint (GLFW_CLIENT_API, GLFW_OPENGL_ES_API);
  if (strcmp (api, "core") == 0)
    glfwWindowHint (GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint (GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint (GLFW_CONTEXT_VERSION_MINOR, 2);

  window = glfwCreateWindow (WINDOW_SIZE, WINDOW_SIZE, "Game", NULL, NULL);
  CHECK (window != NULL);
  glfwMakeContextCurrent (window);
  n_windows++;

  return (GameWindow *) window;
}

void
window_make_current (GameWindow *self)
{
  glfwMakeContextCurrent ((GLFWwindow *) self);
}

void
window_swap (GameWindow *self)
{
  glfwSwapBuffers ((GLFWwindow *) self);
}

GameFunction
window_get_function (GameWindow *self, const char *name)
{
  return glfwGetProcAddress (name);
}

void
window_close (GameWindow *self)
{
  glfwDestroyWindow ((GLFWwindow *) self);
  if (--n_windows == 0)
    glfwTerminate ();
}
