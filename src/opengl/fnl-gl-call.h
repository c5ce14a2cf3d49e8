/* What the preloaded library tells the timing library about each OpenGL call that it hooks. */

#pragma once

#include <GL/glcorearb.h>
#include <stdbool.h>
#include <stdint.h>

typedef void (*FnlGlFunction) (void);

typedef enum
{
  FNL_GL_CALL_IGNORED,        /* the call is not recorded, because of its arguments */
  FNL_GL_CALL_CREATE_CONTEXT, /* the call's `result` is the new context */
  FNL_GL_CALL_DESTROY_CONTEXT,
  FNL_GL_CALL_TERMINATE, /* all contexts of a display are destroyed */
  FNL_GL_CALL_MAKE_CURRENT,
  FNL_GL_CALL_SWAP,
  FNL_GL_CALL_COMPILE,     /* compiles or links, or waits for the driver's threads to do so */
  FNL_GL_CALL_WAIT,        /* waits for work that was sent to the GPU earlier */
  FNL_GL_CALL_FINISH,      /* sends the commands so far to the GPU, and waits for them */
  FNL_GL_CALL_FLUSH,       /* sends the commands so far to the GPU, and does not wait */
  FNL_GL_CALL_START_SCENE, /* binds a framebuffer or makes a fence; flushes only on llvmpipe */
  FNL_GL_CALL_PUSH_GROUP,
  FNL_GL_CALL_POP_GROUP,
  FNL_GL_CALL_BEGIN_LIST,
  FNL_GL_CALL_END_LIST,
  FNL_GL_CALL_USE_QUERY,
} FnlGlCallKind;

typedef struct
{
  const char *name;
  FnlGlFunction function; /* the real function that the call is passed on to */
  FnlGlCallKind kind;
  uintptr_t object; /* the context, window, shader, program or query that the call is about, or 0 */
  const char *text; /* the name of the debug group that is pushed */
  int32_t length;   /* the length of `text`; negative if it is NUL-terminated */
  uintptr_t result; /* the call's return value, set before `leave` runs */

  bool has_scope; /* set by `enter` if it began a scope, which `leave` must end */
} FnlGlCall;

typedef struct
{
  /* `enter` runs before each hooked call and `leave` after it, on the calling thread. The OpenGL
   * calls that they make themselves are not observed. */
  void (*enter) (FnlGlCall *call);
  void (*leave) (const FnlGlCall *call);
} FnlGlObserver;

/* Finds the function @name of the OpenGL library that @sibling belongs to, or returns NULL. */
typedef FnlGlFunction (*FnlGlFindFunc) (const char *name, FnlGlFunction sibling);

/* The one function that the timing library exports. */
const FnlGlObserver *fnl_gl_get_observer (FnlGlFindFunc find);
