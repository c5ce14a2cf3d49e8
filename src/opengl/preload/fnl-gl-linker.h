/* Asks the dynamic linker for the functions behind the hooks, and for the timing library. */

#pragma once

#include "fnl-gl-call.h"

typedef void *(*FnlGlDlsymFunc) (void *handle, const char *name);

/* The dlsym() that the program would call without this library: libc's, or an overlay's. */
FnlGlDlsymFunc fnl_gl_linker_get_next_dlsym (void);

/* The function @name that the code at @caller would be linked to without this library, or NULL. */
FnlGlFunction fnl_gl_linker_find_in_scope (const char *name, const void *caller);

/* The same for a call that has arrived. If @caller leads nowhere, as after a tail call, any OpenGL
 * library that is loaded will do. The function stays loaded. */
FnlGlFunction fnl_gl_linker_find_next (const char *name, const void *caller);

/* SDL unloads OpenGL with its last window, which would leave the hooks with stale addresses. */
void fnl_gl_linker_keep_loaded (FnlGlFunction function);

/* A library may keep a function's address in a variable of the same name. The dynamic linker binds
 * that to our export, and the library would crash as it stores the address. This undoes such
 * bindings, and so must run before a look-up returns. */
void fnl_gl_linker_give_back_variables (void);

/* Loads the timing library on the first call. NULL if that failed. */
const FnlGlObserver *fnl_gl_linker_get_observer (void);
