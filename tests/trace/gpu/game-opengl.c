/* Times passes with <fenceline/trace-opengl.h>, without a window. With an argument, it has no
 * context. */

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <fenceline/trace-opengl.h>

#define GL(type, name) ((PFNGL##type##PROC) eglGetProcAddress ("gl" #name))

/* More passes in all than the ring holds. */
#define N_FRAMES 5
#define N_EMPTY_PASSES 1000

static void
clear (FnlTraceGl *gpu, const char *name, GLsizei size)
{
  GLuint picture, target;

  GL (CREATERENDERBUFFERS, CreateRenderbuffers) (1, &picture);
  GL (NAMEDRENDERBUFFERSTORAGE, NamedRenderbufferStorage) (picture, GL_RGBA8, size, size);
  GL (CREATEFRAMEBUFFERS, CreateFramebuffers) (1, &target);
  GL (BINDFRAMEBUFFER, BindFramebuffer) (GL_FRAMEBUFFER, target);
  GL (FRAMEBUFFERRENDERBUFFER, FramebufferRenderbuffer)
  (GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, picture);

  fnl_trace_gl_begin (gpu, name);
  GL (CLEAR, Clear) (GL_COLOR_BUFFER_BIT);
  fnl_trace_gl_end (gpu);
  GL (FINISH, Finish) ();

  GL (DELETEFRAMEBUFFERS, DeleteFramebuffers) (1, &target);
  GL (DELETERENDERBUFFERS, DeleteRenderbuffers) (1, &picture);
}

static void
draw (FnlTraceGl *gpu)
{
  FNL_TRACE_SCOPE ("Draw");
  {
    FNL_TRACE_GL_SCOPE (gpu, "Scene");

    clear (gpu, "Small", 16);
    clear (gpu, "Large", 2048);
    for (int i = 0; i < N_EMPTY_PASSES; i++)
      {
        FNL_TRACE_GL_SCOPE (gpu, "Empty");
      }
  }
  GL (FINISH, Finish) ();
}

static int
play (void)
{
  FnlTraceGl *gpu = fnl_trace_gl_new (eglGetProcAddress);
  GLuint buffer;
  GLint bound;

  GL (CREATEBUFFERS, CreateBuffers) (1, &buffer);
  GL (BINDBUFFER, BindBuffer) (GL_QUERY_BUFFER, buffer);
  for (int i = 0; i < N_FRAMES; i++)
    {
      fnl_trace_frame_begin (FNL_TRACE_FRAME_GAME);
      draw (gpu);
    }
  fnl_trace_frame_end (FNL_TRACE_FRAME_GAME);
  fnl_trace_gl_free (gpu);

  GL (GETINTEGERV, GetIntegerv) (GL_QUERY_BUFFER_BINDING, &bound);
  return GL (GETERROR, GetError) () != GL_NO_ERROR || (GLuint) bound != buffer;
}

int
main (int argc, char **argv)
{
  static const EGLint wishes[] = { EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5,
                                   EGL_NONE };
  EGLDisplay display;
  EGLContext context;
  int status;

  fnl_trace_init (NULL);
  if (argc > 1)
    {
      FnlTraceGl *gpu = fnl_trace_gl_new (eglGetProcAddress);
      FNL_TRACE_SCOPE ("Draw");
      FNL_TRACE_GL_SCOPE (gpu, "Scene");

      return gpu != NULL;
    }

  display = eglGetPlatformDisplay (EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
  if (!eglInitialize (display, NULL, NULL) || !eglBindAPI (EGL_OPENGL_API))
    return 2;

  context = eglCreateContext (display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wishes);
  if (context == EGL_NO_CONTEXT
      || !eglMakeCurrent (display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
    return 2;

  status = play ();
  eglMakeCurrent (display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext (display, context);
  eglTerminate (display);
  return status;
}
