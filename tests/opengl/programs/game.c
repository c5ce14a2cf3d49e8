/* A small OpenGL game. Usage: game API SCENARIO. It fails if it finds its own state changed. */

#include "window.h"

#include <GL/glcorearb.h>
#include <fenceline/trace.h>
#include <string.h>
#include <time.h>

#define N_FRAMES 12
#define GL_COMPILE 0x1300

typedef void (*PFNGLCALLLISTPROC) (GLuint list);
typedef void (*PFNGLENDLISTPROC) (void);
typedef void (*PFNGLNEWLISTPROC) (GLuint list, GLenum mode);

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
  X (ATTACHSHADER, AttachShader) X (BEGINQUERY, BeginQuery) X (BINDBUFFER, BindBuffer)             \
  X (BINDVERTEXARRAY, BindVertexArray) X (BUFFERDATA, BufferData) X (CALLLIST, CallList)           \
  X (CLEAR, Clear) X (COMPILESHADER, CompileShader) X (CREATEPROGRAM, CreateProgram)               \
  X (CREATESHADER, CreateShader) X (DRAWARRAYS, DrawArrays) X (ENABLE, Enable)                     \
  X (ENDLIST, EndList) X (ENDQUERY, EndQuery) X (FINISH, Finish) X (GENBUFFERS, GenBuffers)        \
  X (GENQUERIES, GenQueries) X (GENVERTEXARRAYS, GenVertexArrays)                                  \
  X (GETBUFFERSUBDATA, GetBufferSubData) X (GETERROR, GetError) X (GETINTEGERV, GetIntegerv)       \
  X (GETPROGRAMIV, GetProgramiv) X (GETQUERYOBJECTUIV, GetQueryObjectuiv)                          \
  X (LINKPROGRAM, LinkProgram) X (NEWLIST, NewList) X (POPDEBUGGROUP, PopDebugGroup)               \
  X (PUSHDEBUGGROUP, PushDebugGroup) X (SHADERSOURCE, ShaderSource) X (USEPROGRAM, UseProgram)
/* clang-format on */

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define DECLARE(TYPE, name) PFNGL##TYPE##PROC name;
#define LOAD(TYPE, name) gl.name = (PFNGL##TYPE##PROC) window_get_function (window, "gl" #name);

static __thread struct
{
  FUNCTIONS (DECLARE)
} gl;

static const char *api;

static void
add_shader (GLuint program, GLenum type, const char *body)
{
  const char *lines[] = { strcmp (api, "es") == 0 ? "#version 300 es\nprecision highp float;\n"
                                                  : "#version 130\n",
                          body };
  GLuint shader = gl.CreateShader (type);

  gl.ShaderSource (shader, 2, lines, NULL);
  gl.CompileShader (shader);
  gl.AttachShader (program, shader);
}

/* Each triangle that is drawn with this program covers the window. */
static void
use_new_program (void)
{
  GLuint program = gl.CreateProgram ();
  GLint is_linked = GL_FALSE;

  add_shader (program, GL_VERTEX_SHADER,
              "void main () { int i = gl_VertexID % 3;"
              " gl_Position = vec4 (i == 1 ? 3. : -1., i == 2 ? 3. : -1., 0., 1.); }");
  add_shader (program, GL_FRAGMENT_SHADER,
              "out vec4 colour; void main () { colour = sin (gl_FragCoord); }");
  gl.LinkProgram (program);
  gl.GetProgramiv (program, GL_LINK_STATUS, &is_linked);
  CHECK (is_linked);
  gl.UseProgram (program);
}

static GameWindow *
start (void)
{
  GameWindow *window = window_open (api);
  GLuint vertices;

  FUNCTIONS (LOAD)
  gl.GenVertexArrays (1, &vertices);
  gl.BindVertexArray (vertices);
  gl.Enable (GL_BLEND);
  use_new_program ();

  return window;
}

static void
stop (GameWindow *window)
{
  gl.Finish ();
  CHECK (gl.GetError () == GL_NO_ERROR);
  window_close (window);
}

static void
push (const char *name)
{
  gl.PushDebugGroup (GL_DEBUG_SOURCE_APPLICATION, 0, -1, name);
}

static void
draw_group (const char *name, int n_triangles)
{
  push (name);
  gl.DrawArrays (GL_TRIANGLES, 0, 3 * n_triangles);
  gl.PopDebugGroup ();
}

static void
draw_frame (GameWindow *window)
{
  gl.Clear (GL_COLOR_BUFFER_BIT);
  gl.PushDebugGroup (GL_DEBUG_SOURCE_APPLICATION, 0, 5, "Scene, of which only five bytes count");
  draw_group ("Sky", 1);
  draw_group ("Ground", 1);
  gl.PopDebugGroup ();
  draw_group ("Menu", 1);
  window_swap (window);
}

static void
play_frames (void)
{
  GameWindow *window = start ();

  for (int frame = 1; frame <= N_FRAMES; frame++)
    {
      if (frame == 8)
        use_new_program ();
      draw_frame (window);
    }
  stop (window);
}

/* Over the frames it keeps an error unread, two queries active, and a query buffer bound. */
static void
play_state (void)
{
  static const char pattern[16] = "left as it was";
  GameWindow *window = start ();
  char contents[sizeof pattern];
  GLuint queries[2], buffer, n_samples;
  GLint bound;

  gl.GenBuffers (1, &buffer);
  gl.BindBuffer (GL_QUERY_BUFFER, buffer);
  gl.BufferData (GL_QUERY_BUFFER, sizeof pattern, pattern, GL_STATIC_READ);
  gl.GenQueries (2, queries);
  gl.BeginQuery (GL_TIME_ELAPSED, queries[0]);
  gl.BeginQuery (GL_SAMPLES_PASSED, queries[1]);

  for (int frame = 1; frame <= N_FRAMES; frame++)
    {
      if (frame % 2 == 0)
        gl.Enable (GL_TRIANGLES);
      draw_frame (window);
      CHECK (gl.GetError () == (frame % 2 == 0 ? GL_INVALID_ENUM : GL_NO_ERROR));
    }

  gl.EndQuery (GL_TIME_ELAPSED);
  gl.EndQuery (GL_SAMPLES_PASSED);
  gl.GetIntegerv (GL_QUERY_BUFFER_BINDING, &bound);
  CHECK ((GLuint) bound == buffer);
  gl.GetBufferSubData (GL_QUERY_BUFFER, 0, sizeof contents, contents);
  CHECK (memcmp (contents, pattern, sizeof pattern) == 0);
  gl.BindBuffer (GL_QUERY_BUFFER, 0);
  gl.GetQueryObjectuiv (queries[1], GL_QUERY_RESULT, &n_samples);
  CHECK (n_samples == 3 * N_FRAMES * WINDOW_SIZE * WINDOW_SIZE);
  stop (window);
}

/* OpenGL 1.5 lets a game use any number as the name of a query. */
static void
play_own_query_names (void)
{
  GameWindow *window = start ();

  draw_frame (window);
  for (GLuint query = 1; query <= 40; query++)
    {
      GLuint n_samples = 0;

      gl.BeginQuery (GL_SAMPLES_PASSED, query);
      draw_group ("Probe", 1);
      gl.EndQuery (GL_SAMPLES_PASSED);
      gl.GetQueryObjectuiv (query, GL_QUERY_RESULT, &n_samples);
      CHECK (n_samples == WINDOW_SIZE * WINDOW_SIZE);
    }
  draw_frame (window);
  stop (window);
}

/* A group in a display list, one that is popped twice, and one that stays open over two swaps. */
static void
play_odd_groups (void)
{
  GameWindow *window = start ();

  gl.NewList (1, GL_COMPILE);
  draw_group ("Listed", 0);
  gl.EndList ();
  gl.CallList (1);
  gl.PopDebugGroup ();
  CHECK (gl.GetError () == GL_STACK_UNDERFLOW);
  window_swap (window);

  push ("Level");
  for (int frame = 0; frame < 2; frame++)
    {
      draw_group ("Sky", 1);
      window_swap (window);
    }
  gl.PopDebugGroup ();
  window_swap (window);
  stop (window);
}

/* As when the player changes the resolution. The new context may have the old one's address. */
static void
play_restarts (void)
{
  for (int i = 0; i < 6; i++)
    {
      GameWindow *window = start ();

      draw_frame (window);
      draw_frame (window);
      stop (window);
    }
}

static void
play_two_windows (void)
{
  GameWindow *windows[] = { start (), start () };

  for (int i = 0; i < 2 * N_FRAMES; i++)
    {
      window_make_current (windows[i % 2]);
      draw_frame (windows[i % 2]);
    }
  for (int i = 0; i < 2; i++)
    {
      window_make_current (windows[i]);
      stop (windows[i]);
    }
}

static void *
load_in_background (void *unused)
{
  GameWindow *window = start ();

  for (int i = 0; i < N_FRAMES; i++)
    draw_group ("Upload", 1);
  stop (window);

  return NULL;
}

static void
play_two_threads (void)
{
  GameWindow *window = start ();
  pthread_t thread;

  CHECK (pthread_create (&thread, NULL, load_in_background, NULL) == 0);
  for (int frame = 0; frame < N_FRAMES; frame++)
    draw_frame (window);
  pthread_join (thread, NULL);
  stop (window);
}

/* Each of its frames has two swaps. */
static void
play_own_frames (void)
{
  GameWindow *window;

  fnl_trace_init (NULL);
  window = start ();
  for (int frame = 0; frame < N_FRAMES / 2; frame++)
    {
      fnl_trace_frame_begin (FNL_TRACE_FRAME_GAME);
      FNL_TRACE_SCOPE ("Render");
      draw_frame (window);
      draw_frame (window);
    }
  fnl_trace_frame_end (FNL_TRACE_FRAME_GAME);
  stop (window);
}

/* For the benchmark: prints the seconds of a frame with @n_groups groups of @n_triangles each. */
static void
measure (int n_frames, int n_groups, int n_triangles)
{
  GameWindow *window = start ();
  int64_t began = 0;

  for (int frame = -10; frame < n_frames; frame++)
    {
      if (frame == 0)
        began = fnl_trace_now ();
      gl.Clear (GL_COLOR_BUFFER_BIT);
      if (n_groups == 0)
        gl.DrawArrays (GL_TRIANGLES, 0, 3 * n_triangles);
      for (int group = 0; group < n_groups; group++)
        draw_group ("Pass", n_triangles);
      window_swap (window);
    }

  printf ("%.9f\n", (double) (fnl_trace_now () - began) / 1e9 / n_frames);
  stop (window);
}

/* The game is also built as a plug-in, of which this is the entry point. */
int play (int argc, char **argv);

int
play (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*play) (void);
  } scenarios[] = {
    { "frames", play_frames },           { "state", play_state },
    { "odd-groups", play_odd_groups },   { "own-query-names", play_own_query_names },
    { "restarts", play_restarts },       { "two-windows", play_two_windows },
    { "two-threads", play_two_threads }, { "own-frames", play_own_frames },
  };

  CHECK (argc >= 3);
  api = argv[1];

  if (argc == 6 && strcmp (argv[2], "measure") == 0)
    {
      measure (atoi (argv[3]), atoi (argv[4]), atoi (argv[5]));
      return 0;
    }

  for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
    if (strcmp (argv[2], scenarios[i].name) == 0)
      {
        scenarios[i].play ();
        return 0;
      }

  return 2;
}

int
main (int argc, char **argv)
{
  return play (argc, argv);
}
