/* Another preloaded library, which works as overlays do: it hooks the swaps, a function of libc,
 * and with HOOKS_DLSYM also dlsym(). It counts the swaps by itself, and ends the program after
 * OVERLAY_SWAPS of them. With OVERLAY_OPENS_GL, it finds GLX's swap through dlopen(), and otherwise
 * through RTLD_NEXT. */

#include "window.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#ifdef __x86_64__
#define FIRST_GLIBC_VERSION "GLIBC_2.2.5"
#else
#define FIRST_GLIBC_VERSION "GLIBC_2.0"
#endif

typedef unsigned int (*SwapFunc) (void *display, void *window);
typedef void *(*GetProcFunc) (const char *name);

unsigned int glXSwapBuffers (void *display, void *window);
void glClear (unsigned int mask);

static SwapFunc next_swap;
static int n_swaps;

static unsigned int
swap (void *display, void *window)
{
  n_swaps++;

  return next_swap (display, window);
}

unsigned int
glXSwapBuffers (void *display, void *window)
{
  void *library = getenv ("OVERLAY_OPENS_GL") != NULL ? dlopen ("libGL.so.1", RTLD_NOW) : RTLD_NEXT;

  if (next_swap == NULL)
    next_swap = (SwapFunc) dlsym (library, "glXSwapBuffers");
  CHECK (next_swap != glXSwapBuffers);

  return swap (display, window);
}

/* The program is ended here, since it would seem stuck if it took long to exit inside a swap. */
void
glClear (unsigned int mask)
{
  const char *limit = getenv ("OVERLAY_SWAPS");

  if (limit != NULL && n_swaps == atoi (limit))
    exit (0);
  ((__typeof__ (&glClear)) dlsym (RTLD_NEXT, "glClear")) (mask);
}

#ifdef HOOKS_DLSYM
static GetProcFunc next_get_proc;

static void *get_proc (const char *name);

static void *
replace (const char *name, void *found)
{
  if (found != NULL && strncmp (name, "glXGetProcAddress", strlen ("glXGetProcAddress")) == 0)
    {
      next_get_proc = (GetProcFunc) found;
      return (void *) get_proc;
    }
  if (found == NULL
      || (strcmp (name, "glXSwapBuffers") != 0 && strcmp (name, "eglSwapBuffers") != 0))
    return found;

  next_swap = (SwapFunc) found;
  return (void *) swap;
}

static void *
get_proc (const char *name)
{
  return replace (name, next_get_proc (name));
}

void *
dlsym (void *handle, const char *name)
{
  __typeof__ (&dlsym) next = (__typeof__ (&dlsym)) dlvsym (RTLD_NEXT, "dlsym", FIRST_GLIBC_VERSION);
  void *found = next (handle, name);

  if (handle == RTLD_NEXT)
    return found;

  /* A sanitizer looks up its functions before strcmp() can be called. */
  return (name[0] == 'g' && name[1] == 'l') || (name[0] == 'e' && name[1] == 'g')
             ? replace (name, found)
             : found;
}
#endif

/* If RTLD_NEXT started from another library than this one, it would find this very function. */
pid_t
getppid (void)
{
  pid_t (*next) (void) = (pid_t (*) (void)) dlsym (RTLD_NEXT, "getppid");

  CHECK (next != NULL && next != getppid);

  return next ();
}

__attribute__ ((destructor)) static void
report (void)
{
  getppid ();
  if (n_swaps > 0)
    fprintf (stderr, "The overlay saw %d swaps.\n", n_swaps);
}
