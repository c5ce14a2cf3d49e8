/* Times passes with <fenceline/trace-opengl.h>, without a window. With the argument "without" it
 * has no context, and with "jump" the GPU's clock jumps. */

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <fenceline/trace-opengl.h>
#include <string.h>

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

static GLuint jumped_query;

static void
read_query (GLuint query, GLenum name, GLuint64 *value)
{
  GL (GETQUERYOBJECTUI64V, GetQueryObjectui64v) (query, name, value);
  if (query == jumped_query && name == GL_QUERY_RESULT)
    *value += (GLuint64) 60e9;
}

/* Runs five batches. The GPU's clock jumps a minute ahead before the second, and during the fourth.
 */
static int
jump (void)
{
  FnlTraceGl *gpu = fnl_trace_gl_new (eglGetProcAddress);

  gpu->GetQueryObjectui64v = read_query;
  for (int i = 1; i <= 5; i++)
    {
      FNL_TRACE_SCOPE ("Run");

      clear (gpu, "Outer", 16);
      if (i == 2)
        gpu->clock.ticks -= (uint64_t) 60e9;
      if (i == 4)
        jumped_query = gpu->passes[i - 1].queries[1];
      fnl_trace_gl_collect (gpu);
    }
  fnl_trace_gl_free (gpu);
  return 0;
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
  if (argc > 1 && strcmp (argv[1], "without") == 0)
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

  status = argc > 1 ? jump () : play ();
  eglMakeCurrent (display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext (display, context);
  eglTerminate (display);
  return status;
}
