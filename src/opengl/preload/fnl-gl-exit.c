/* Hooks _exit() on behalf of the trace library and the Vulkan layer, which are loaded too late to
 * interpose it themselves. */

#include "config.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fnl-gl-linker.h"
#include "system/fnl-trace-exit-hook.h"

static _Atomic (FnlExitHook) hooks[FNL_N_EXIT_HOOKS];
static FnlExitHook next_exit;

void
fenceline_preload_set_exit_hook (FnlExitHookSlot slot, FnlExitHook hook)
{
  if ((unsigned int) slot < FNL_N_EXIT_HOOKS)
    hooks[slot] = hook;
}

/* Looks up the real _exit() at load time, since _exit() may be called from a signal handler, where
 * dlsym() is unsafe. */
__attribute__ ((constructor)) static void
find_next_exit (void)
{
  next_exit = (FnlExitHook) fnl_gl_linker_find_in_scope ("_exit", NULL);
}

__attribute__ ((noreturn)) static void
leave (int status)
{
  for (FnlExitHookSlot slot = 0; slot < FNL_N_EXIT_HOOKS; slot++)
    {
      FnlExitHook hook = hooks[slot];

      if (hook != NULL)
        hook (status);
    }

  if (next_exit != NULL)
    next_exit (status);
  for (;;)
    syscall (SYS_exit_group, status);
}

__attribute__ ((visibility ("default"))) void
_exit (int status)
{
  leave (status);
}

__attribute__ ((visibility ("default"))) void
_Exit (int status)
{
  leave (status);
}
