/* The functions that a game calls in place of OpenGL's. Each passes the call on. */

#pragma once

#include "fnl-gl-call.h"

typedef struct FnlGlHook FnlGlHook;

/* The hook for the function @name, or NULL if it is not hooked. */
FnlGlHook *fnl_gl_hook_find (const char *name);

/* Whether @function is the one that this library exports for @self. */
bool fnl_gl_hook_is_export (const FnlGlHook *self, FnlGlFunction function);

/* Returns what to give a caller whose look-up found @function: a hook that passes on to it. */
FnlGlFunction fnl_gl_hook_wrap (FnlGlHook *self, FnlGlFunction function);
