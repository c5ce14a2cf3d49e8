/* Nothing here takes a lock, since a hook may be called from a constructor while the dynamic linker
 * holds its own lock, which could deadlock. Threads that race simply find the same answer twice. */

#include "config.h"

#include "fnl-gl-linker.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fnl-gl-elf.h"
#include "fnl-gl-hooks.h"

#pragma weak dlvsym

#define TIMING_LIBRARY "libfenceline-opengl-timing.so"

#ifdef __x86_64__
#define FIRST_GLIBC_VERSION "GLIBC_2.2.5"
#else
#define FIRST_GLIBC_VERSION "GLIBC_2.0"
#endif

/* Calls libc's dlsym(). That resolves RTLD_NEXT relative to its return address, so it must not be a
 * tail call. */
static void *
find_symbol (void *handle, const char *name)
{
  static _Atomic (FnlGlDlsymFunc) libc_dlsym;
  void *volatile symbol;

  if (libc_dlsym == NULL && dlvsym == NULL)
    libc_dlsym = (FnlGlDlsymFunc) fnl_gl_elf_find_in_musl ("dlsym");

  /* Fall back to RTLD_DEFAULT, since RTLD_NEXT misses libc if that is preloaded before this
   * library. */
  else if (libc_dlsym == NULL)
    libc_dlsym = (FnlGlDlsymFunc) (dlvsym (RTLD_NEXT, "dlsym", FIRST_GLIBC_VERSION)
                                       ?: dlvsym (RTLD_DEFAULT, "dlsym", FIRST_GLIBC_VERSION));
  symbol = libc_dlsym (handle, name);

  return symbol;
}

FnlGlDlsymFunc
fnl_gl_linker_get_next_dlsym (void)
{
  static _Atomic (FnlGlDlsymFunc) next;

  if (next == NULL)
    next = (FnlGlDlsymFunc) find_symbol (RTLD_NEXT, "dlsym");

  return next;
}

static bool
is_ours (const void *address)
{
  Dl_info ours, other;

  return dladdr ((void *) is_ours, &ours) && dladdr (address, &other)
         && ours.dli_fbase == other.dli_fbase;
}

/* Looks up @name in the library @path and its dependencies, if that library is already loaded. */
static FnlGlFunction
find_in_library (const char *name, const char *path)
{
  void *library = dlopen (path, RTLD_LAZY | RTLD_NOLOAD);
  void *symbol = library != NULL ? find_symbol (library, name) : NULL;

  if (library != NULL)
    dlclose (library);
  dlerror (); /* clear our error, so that the program does not see it */

  return symbol != NULL && !is_ours (symbol) ? (FnlGlFunction) symbol : NULL;
}

static FnlGlFunction
find_beside (const char *name, const void *address)
{
  Dl_info object;

  return dladdr (address, &object) ? find_in_library (name, object.dli_fname) : NULL;
}

FnlGlFunction
fnl_gl_linker_find_in_scope (const char *name, const void *caller)
{
  /* Fall back to the caller's own dependencies, which RTLD_NEXT does not reach for a plug-in that
   * was loaded with RTLD_LOCAL. */
  return (FnlGlFunction) find_symbol (RTLD_NEXT, name) ?: find_beside (name, caller);
}

FnlGlFunction
fnl_gl_linker_find_next (const char *name, const void *caller)
{
  static const char *const libraries[] = {
    "libGL.so.1", "libGLX.so.0", "libEGL.so.1", "libOpenGL.so.0", "libGLESv2.so.2", NULL,
  };
  FnlGlFunction function = fnl_gl_linker_find_in_scope (name, caller);

  for (const char *const *path = libraries; function == NULL && *path != NULL; path++)
    function = find_in_library (name, *path);
  if (function != NULL)
    fnl_gl_linker_keep_loaded (function);

  return function;
}

void
fnl_gl_linker_keep_loaded (FnlGlFunction function)
{
  Dl_info object;

  if (dladdr ((void *) function, &object))
    dlopen (object.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  dlerror ();
}

static bool
leads_to_export (const FnlGlElfSlot *slot)
{
  const FnlGlHook *hook = fnl_gl_hook_find (slot->name);

  return hook != NULL && fnl_gl_hook_is_export (hook, (FnlGlFunction) *slot->address);
}

__attribute__ ((constructor)) void
fnl_gl_linker_give_back_variables (void)
{
  static atomic_ulong n_checked;
  unsigned long n_loads = fnl_gl_elf_count_loads ();
  FnlGlElfSlot slot;

  if (n_loads == n_checked)
    return;

  while (fnl_gl_elf_find_slot (leads_to_export, &slot))
    {
      void *variable = (void *) find_beside (slot.name, (void *) slot.address);

      if (variable == NULL || !fnl_gl_elf_write_slot (&slot, variable))
        break;
    }
  n_checked = n_loads;
}

static FnlGlFunction
find_sibling (const char *name, FnlGlFunction sibling)
{
  return find_beside (name, (void *) sibling) ?: fnl_gl_linker_find_next (name, NULL);
}

/* The path of the timing library, which is in the same folder as this one. It is resolved in a
 * constructor, before the program can call chdir(), since LD_PRELOAD may name a link or a relative
 * path. */
static char timing_path[PATH_MAX + sizeof TIMING_LIBRARY];

__attribute__ ((constructor)) static void
locate_timing_library (void)
{
  Dl_info ours;

  if (timing_path[0] == '\0' && dladdr ((void *) is_ours, &ours)
      && realpath (ours.dli_fname, timing_path) != NULL)
    memcpy (strrchr (timing_path, '/') + 1, TIMING_LIBRARY, sizeof TIMING_LIBRARY);
}

const FnlGlObserver *
fnl_gl_linker_get_observer (void)
{
  static _Atomic (const FnlGlObserver *) observer;
  static atomic_bool has_failed;
  void *library, *get;

  if (observer != NULL || has_failed)
    return observer;

  /* Another library's constructor may use OpenGL before ours has run. */
  locate_timing_library ();
  library = dlopen (timing_path, RTLD_NOW);
  get = library != NULL ? find_symbol (library, "fnl_gl_get_observer") : NULL;

  if (get != NULL)
    observer = ((__typeof__ (&fnl_gl_get_observer)) get) (find_sibling);
  else if (!atomic_exchange (&has_failed, true))
    fprintf (stderr, "fenceline-opengl: OpenGL is not recorded: %s\n", dlerror ());

  return observer;
}
