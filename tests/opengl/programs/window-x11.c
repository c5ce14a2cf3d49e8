/* A window from Xlib, for a game that links GLX and EGL. */

#include "window.h"

#include <EGL/egl.h>
#include <GL/glx.h>
#include <string.h>

struct GameWindow
{
  Display *display;
  Window window;
  GLXContext glx; /* NULL with EGL */
  EGLDisplay egl_display;
  EGLSurface egl_surface;
  EGLContext egl;
};

static void
create_window (GameWindow *self, const XVisualInfo *visual)
{
  Window root = DefaultRootWindow (self->display);
  XSetWindowAttributes attributes = {
    .colormap = XCreateColormap (self->display, root, visual->visual, AllocNone),
  };

  self->window =
      XCreateWindow (self->display, root, 0, 0, WINDOW_SIZE, WINDOW_SIZE, 0, visual->depth,
                     InputOutput, visual->visual, CWColormap | CWBorderPixel, &attributes);
  XMapWindow (self->display, self->window);
}

static void
open_glx (GameWindow *self, bool is_core)
{
  static const int wanted[] = { GLX_DOUBLEBUFFER, True, GLX_RED_SIZE, 8, None };
  static const int core[] = { GLX_CONTEXT_MAJOR_VERSION_ARB, 3, GLX_CONTEXT_MINOR_VERSION_ARB, 3,
                              None };
  PFNGLXCREATECONTEXTATTRIBSARBPROC create = (PFNGLXCREATECONTEXTATTRIBSARBPROC) glXGetProcAddress (
      (const GLubyte *) "glXCreateContextAttribsARB");
  int count;
  GLXFBConfig *configs = glXChooseFBConfig (self->display, 0, wanted, &count);
  XVisualInfo *visual;

  CHECK (configs != NULL);
  visual = glXGetVisualFromFBConfig (self->display, configs[0]);
  create_window (self, visual);
  self->glx = is_core ? create (self->display, configs[0], NULL, True, core)
                      : glXCreateContext (self->display, visual, NULL, True);
  CHECK (self->glx != NULL);
  XFree (visual);
  XFree (configs);
}

static void
open_egl (GameWindow *self, bool is_es)
{
  const EGLint wanted[] = { EGL_RENDERABLE_TYPE, is_es ? EGL_OPENGL_ES3_BIT : EGL_OPENGL_BIT,
                            EGL_RED_SIZE, 8, EGL_NONE };
  static const EGLint version[] = { EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE };
  XVisualInfo visual;
  EGLConfig config;
  EGLint count = 0;

  self->egl_display = eglGetDisplay (self->display);
  CHECK (eglInitialize (self->egl_display, NULL, NULL));
  CHECK (eglBindAPI (is_es ? EGL_OPENGL_ES_API : EGL_OPENGL_API));
  CHECK (eglChooseConfig (self->egl_display, wanted, &config, 1, &count) && count == 1);
  CHECK (XMatchVisualInfo (self->display, 0, 24, TrueColor, &visual));
  create_window (self, &visual);
  self->egl_surface = eglCreateWindowSurface (self->egl_display, config, self->window, NULL);
  self->egl = eglCreateContext (self->egl_display, config, EGL_NO_CONTEXT, version);
}

GameWindow *
window_open (const char *api)
{
  GameWindow *self = calloc (1, sizeof *self);

  CHECK (self != NULL && XInitThreads ());
  self->display = XOpenDisplay (NULL);
  CHECK (self->display != NULL);

  if (strcmp (api, "egl") == 0 || strcmp (api, "es") == 0)
    open_egl (self, strcmp (api, "es") == 0);
  else
    open_glx (self, strcmp (api, "core") == 0);
  window_make_current (self);

  return self;
}

void
window_make_current (GameWindow *self)
{
  if (self->glx != NULL)
    CHECK (glXMakeCurrent (self->display, self->window, self->glx));
  else
    CHECK (eglMakeCurrent (self->egl_display, self->egl_surface, self->egl_surface, self->egl));
}

void
window_swap (GameWindow *self)
{
  if (self->glx != NULL)
    glXSwapBuffers (self->display, self->window);
  else
    CHECK (eglSwapBuffers (self->egl_display, self->egl_surface));
}

GameFunction
window_get_function (GameWindow *self, const char *name)
{
  return self->glx != NULL ? glXGetProcAddress ((const GLubyte *) name) : eglGetProcAddress (name);
}

/* With EGL, the context goes without any call that names it. */
void
window_close (GameWindow *self)
{
  if (self->glx != NULL)
    {
      glXMakeCurrent (self->display, None, NULL);
      glXDestroyContext (self->display, self->glx);
    }
  else
    {
      eglTerminate (self->egl_display);
      eglReleaseThread ();
    }

  XCloseDisplay (self->display);
  free (self);
}
