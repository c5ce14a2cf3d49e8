/* The functions that are hooked.
 *
 *   LOOK_UP (name)                                 returns the address of another function
 *   VOID (name, parameters, arguments, fields...)  returns nothing
 *   VALUE (type, name, parameters, arguments, fields...)
 *
 * The fields fill in the FnlGlCall from its `kind` on. The handles of GLX and EGL are passed on
 * unread, so they are plain pointers here, and neither library's headers are needed. */

#pragma once

#include "fnl-gl-call.h"

/* clang-format off */
#define FNL_GL_MAKE_CURRENT_HOOK(VALUE, name)                                                      \
  VALUE (int, name, (void *display, uintptr_t draw, uintptr_t read, void *context),                \
         (display, draw, read, context), FNL_GL_CALL_MAKE_CURRENT, (uintptr_t) context)

#define FNL_GL_DAMAGE_HOOK(VALUE, name)                                                            \
  VALUE (unsigned int, name, (void *display, void *surface, const int32_t *boxes, int32_t count),  \
         (display, surface, boxes, count), FNL_GL_CALL_SWAP, (uintptr_t) surface)

#define FNL_GL_WINDOW_HOOKS(LOOK_UP, VOID, VALUE)                                                  \
  LOOK_UP (glXGetProcAddress)                                                                      \
  LOOK_UP (glXGetProcAddressARB)                                                                   \
  VALUE (void *, glXCreateContext, (void *display, void *visual, void *share, int direct),         \
         (display, visual, share, direct), FNL_GL_CALL_CREATE_CONTEXT)                             \
  VALUE (void *, glXCreateNewContext,                                                              \
         (void *display, void *config, int type, void *share, int direct),                         \
         (display, config, type, share, direct), FNL_GL_CALL_CREATE_CONTEXT)                       \
  VALUE (void *, glXCreateContextAttribsARB,                                                       \
         (void *display, void *config, void *share, int direct, const int *attributes),            \
         (display, config, share, direct, attributes), FNL_GL_CALL_CREATE_CONTEXT)                 \
  VOID (glXDestroyContext, (void *display, void *context), (display, context),                     \
        FNL_GL_CALL_DESTROY_CONTEXT, (uintptr_t) context)                                          \
  VALUE (int, glXMakeCurrent, (void *display, uintptr_t window, void *context),                    \
         (display, window, context), FNL_GL_CALL_MAKE_CURRENT, (uintptr_t) context)                \
  FNL_GL_MAKE_CURRENT_HOOK (VALUE, glXMakeContextCurrent)                                          \
  FNL_GL_MAKE_CURRENT_HOOK (VALUE, glXMakeCurrentReadSGI)                                          \
  VOID (glXSwapBuffers, (void *display, uintptr_t window), (display, window),                      \
        FNL_GL_CALL_SWAP, window)                                                                  \
  VALUE (int64_t, glXSwapBuffersMscOML,                                                            \
         (void *display, uintptr_t window, int64_t target, int64_t divisor, int64_t remainder),    \
         (display, window, target, divisor, remainder), FNL_GL_CALL_SWAP, window)                  \
  LOOK_UP (eglGetProcAddress)                                                                      \
  VALUE (void *, eglCreateContext,                                                                 \
         (void *display, void *config, void *share, const int32_t *attributes),                    \
         (display, config, share, attributes), FNL_GL_CALL_CREATE_CONTEXT)                         \
  VALUE (unsigned int, eglDestroyContext, (void *display, void *context), (display, context),      \
         FNL_GL_CALL_DESTROY_CONTEXT, (uintptr_t) context)                                         \
  VALUE (unsigned int, eglTerminate, (void *display), (display), FNL_GL_CALL_TERMINATE)            \
  FNL_GL_MAKE_CURRENT_HOOK (VALUE, eglMakeCurrent)                                                 \
  VALUE (unsigned int, eglSwapBuffers, (void *display, void *surface), (display, surface),         \
         FNL_GL_CALL_SWAP, (uintptr_t) surface)                                                    \
  FNL_GL_DAMAGE_HOOK (VALUE, eglSwapBuffersWithDamageEXT)                                          \
  FNL_GL_DAMAGE_HOOK (VALUE, eglSwapBuffersWithDamageKHR)

#define FNL_GL_COMPILE_HOOK(VOID, name)                                                            \
  VOID (name, (GLuint object), (object), FNL_GL_CALL_COMPILE, object)

#define FNL_GL_BINARY_HOOK(VOID, name)                                                             \
  VOID (name, (GLuint program, GLenum format, const void *binary, GLsizei size),                   \
        (program, format, binary, size), FNL_GL_CALL_COMPILE, program)

/* Queries of the compile or link status count as compiling, because a driver that compiles on
 * threads of its own blocks in them. */
#define FNL_GL_STATUS_HOOK(VOID, name, status)                                                     \
  VOID (name, (GLuint object, GLenum what, GLint *value), (object, what, value),                   \
        what == (status) ? FNL_GL_CALL_COMPILE : FNL_GL_CALL_IGNORED, object)

#define FNL_GL_SHADER_HOOKS(VOID, VALUE)                                                           \
  FNL_GL_COMPILE_HOOK (VOID, glCompileShader)                                                      \
  FNL_GL_COMPILE_HOOK (VOID, glCompileShaderARB)                                                   \
  FNL_GL_COMPILE_HOOK (VOID, glLinkProgram)                                                        \
  FNL_GL_COMPILE_HOOK (VOID, glLinkProgramARB)                                                     \
  FNL_GL_BINARY_HOOK (VOID, glProgramBinary)                                                       \
  FNL_GL_BINARY_HOOK (VOID, glProgramBinaryOES)                                                    \
  FNL_GL_STATUS_HOOK (VOID, glGetShaderiv, GL_COMPILE_STATUS)                                      \
  FNL_GL_STATUS_HOOK (VOID, glGetProgramiv, GL_LINK_STATUS)                                        \
  VALUE (GLuint, glCreateShaderProgramv, (GLenum type, GLsizei count, const GLchar *const *lines), \
         (type, count, lines), FNL_GL_CALL_COMPILE)

#define FNL_GL_FRAMEBUFFER_HOOK(VOID, name)                                                        \
  VOID (name, (GLenum target, GLuint framebuffer), (target, framebuffer),                          \
        target != GL_READ_FRAMEBUFFER ? FNL_GL_CALL_START_SCENE : FNL_GL_CALL_IGNORED)

#define FNL_GL_GROUP_HOOKS(VOID, suffix)                                                           \
  VOID (glPushDebugGroup##suffix, (GLenum source, GLuint id, GLsizei length, const GLchar *text),  \
        (source, id, length, text), FNL_GL_CALL_PUSH_GROUP, 0, text, length)                       \
  VOID (glPopDebugGroup##suffix, (void), (), FNL_GL_CALL_POP_GROUP)

#define FNL_GL_QUERY_HOOK(VOID, name)                                                              \
  VOID (name, (GLenum target, GLuint query), (target, query), FNL_GL_CALL_USE_QUERY, query)

#define FNL_GL_WORK_HOOKS(VOID, VALUE)                                                             \
  VOID (glFinish, (void), (), FNL_GL_CALL_FINISH)                                                  \
  VOID (glFlush, (void), (), FNL_GL_CALL_FLUSH)                                                    \
  VOID (glReadPixels,                                                                              \
        (GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type, void *data), \
        (x, y, width, height, format, type, data), FNL_GL_CALL_FINISH)                             \
  VALUE (GLsync, glFenceSync, (GLenum condition, GLbitfield flags), (condition, flags),            \
         FNL_GL_CALL_START_SCENE)                                                                  \
  VALUE (GLenum, glClientWaitSync, (GLsync sync, GLbitfield flags, GLuint64 timeout),              \
         (sync, flags, timeout), timeout > 0 ? FNL_GL_CALL_WAIT : FNL_GL_CALL_IGNORED)             \
  FNL_GL_FRAMEBUFFER_HOOK (VOID, glBindFramebuffer)                                                \
  FNL_GL_FRAMEBUFFER_HOOK (VOID, glBindFramebufferEXT)                                             \
  FNL_GL_GROUP_HOOKS (VOID, )                                                                      \
  FNL_GL_GROUP_HOOKS (VOID, KHR)                                                                   \
  VOID (glNewList, (GLuint list, GLenum mode), (list, mode), FNL_GL_CALL_BEGIN_LIST)               \
  VOID (glEndList, (void), (), FNL_GL_CALL_END_LIST)                                               \
  FNL_GL_QUERY_HOOK (VOID, glBeginQuery)                                                           \
  FNL_GL_QUERY_HOOK (VOID, glBeginQueryARB)

#define FNL_GL_HOOKS(LOOK_UP, VOID, VALUE)                                                         \
  FNL_GL_WINDOW_HOOKS (LOOK_UP, VOID, VALUE)                                                       \
  FNL_GL_SHADER_HOOKS (VOID, VALUE)                                                                \
  FNL_GL_WORK_HOOKS (VOID, VALUE)
/* clang-format on */
