/* GPU timing for a game on OpenGL 3.3 or later.
 *
 *   FnlTraceGl *gpu = fnl_trace_gl_new (SDL_GL_GetProcAddress);
 *   FNL_TRACE_GL_SCOPE (gpu, "Shadows");
 *   fnl_trace_gl_free (gpu);
 *
 * - It is all in headers, and needs none of OpenGL's.
 * - Each context needs an FnlTraceGl of its own, and must be current during every call.
 * - @gpu may be NULL, and nothing is then timed. FNL_TRACE_DISABLE removes all calls.
 *
 * SPDX-License-Identifier: MIT */

#pragma once

#include "detail/gpu.h"

typedef struct FnlTraceGl FnlTraceGl;

/* Creates the timing state for the current context. @get_proc_address is the function loader of
 * SDL, GLFW, EGL or GLX. Returns NULL if there is no memory, or if the context has no timestamps,
 * which is also reported as a problem. */
#define fnl_trace_gl_new(get_proc_address) FNL_TRACE_GL_NEW_ (get_proc_address)

/* Waits for the last passes and reports them. */
FNL_TRACE_GPU_API_ void fnl_trace_gl_free (FnlTraceGl *gpu);

/* Passes nest, and @name is cut at 63 bytes. An outermost pass counts as one batch. */
FNL_TRACE_GPU_API_ void fnl_trace_gl_begin (FnlTraceGl *gpu, const char *name);
FNL_TRACE_GPU_API_ void fnl_trace_gl_end (FnlTraceGl *gpu);

/* A pass that ends with the enclosing block. */
#define FNL_TRACE_GL_SCOPE(gpu, name) FNL_TRACE_GL_SCOPE_ (gpu, name, __COUNTER__)

/* Reports the passes that have finished, and never waits. The first pass of each frame does so too,
 * so this is only for a game that stops drawing for a while. */
FNL_TRACE_GPU_API_ void fnl_trace_gl_collect (FnlTraceGl *gpu);

#ifndef FNL_TRACE_DISABLE
#include "detail/opengl.h"
#else

FNL_TRACE_API FnlTraceGl *fnl_trace_gl_new_ (void);

#define FNL_TRACE_GL_NEW_(get_proc_address)                                                        \
  FNL_TRACE_ZERO_ (((void) (get_proc_address), fnl_trace_gl_new_ ()))
#define FNL_TRACE_GL_SCOPE_(gpu, name, n) FNL_TRACE_SKIP_ (fnl_trace_gl_begin (gpu, name))
#define fnl_trace_gl_free(...) FNL_TRACE_SKIP_ (fnl_trace_gl_free (__VA_ARGS__))
#define fnl_trace_gl_begin(...) FNL_TRACE_SKIP_ (fnl_trace_gl_begin (__VA_ARGS__))
#define fnl_trace_gl_end(...) FNL_TRACE_SKIP_ (fnl_trace_gl_end (__VA_ARGS__))
#define fnl_trace_gl_collect(...) FNL_TRACE_SKIP_ (fnl_trace_gl_collect (__VA_ARGS__))

#endif
