/* Asks the dynamic linker for the functions behind the hooks, and for the timing library. */

#pragma once

#include "fnl-gl-call.h"

typedef void *(*FnlGlDlsymFunc) (void *handle, const char *name);

/* The dlsym() that the program would call without this library: libc's, or an overlay's. */
FnlGlDlsymFunc fnl_gl_linker_get_next_dlsym (void);

/* The function @name that the code at @caller would be linked to without this library, or NULL. */
FnlGlFunction fnl_gl_linker_find_in_scope (const char *name, const void *caller);

/* Finds the real function to which a hook must forward a call from @caller, and keeps its library
 * loaded. If the caller's scope lacks it, as after a tail call, any loaded OpenGL library will
 * do. */
FnlGlFunction fnl_gl_linker_find_next (const char *name, const void *caller);

/* Keeps the library of @function from being unloaded. SDL unloads OpenGL with its last window,
 * which would leave the hooks with dangling pointers. */
void fnl_gl_linker_keep_loaded (FnlGlFunction function);

/* A library may keep an OpenGL function's address in a variable of the same name. If the dynamic
 * linker bound that name to our hook, storing the address would crash. This rebinds such variables,
 * and must run before a look-up of a function returns. */
void fnl_gl_linker_give_back_variables (void);

/* Loads the timing library on the first call. NULL if that failed. */
const FnlGlObserver *fnl_gl_linker_get_observer (void);
