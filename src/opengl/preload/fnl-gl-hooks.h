/* The functions that a game calls in place of OpenGL's. Each passes the call on. */

#pragma once

#include "fnl-gl-call.h"

typedef struct FnlGlHook FnlGlHook;

/* The hook for the function @name, or NULL if it is not hooked. */
FnlGlHook *fnl_gl_hook_find (const char *name);

/* Whether @function is this library's exported symbol for the hook @self. */
bool fnl_gl_hook_is_export (const FnlGlHook *self, FnlGlFunction function);

/* Returns a hook that forwards to @function, to give to a caller whose look-up found @function. */
FnlGlFunction fnl_gl_hook_wrap (FnlGlHook *self, FnlGlFunction function);
