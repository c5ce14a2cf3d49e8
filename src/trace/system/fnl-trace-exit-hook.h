/* Tells Fenceline's code in a game that the game is calling _exit(), which runs no exit handlers.
 * That is how TerminateProcess ends a program under Wine.
 *
 * The library that Fenceline preloads into a launched program has the hook. A game may have an
 * older copy of the trace library, so the name and the numbers here must stay as they are. */

#pragma once

#include <stddef.h>

/* The users of the _exit() hook, in the order in which their callbacks run. */
typedef enum
{
  FNL_EXIT_HOOK_TRACE,
  FNL_EXIT_HOOK_LAYER,
  FNL_N_EXIT_HOOKS,
} FnlExitHookSlot;

/* A callback for _exit(). It may be called in a signal handler, and in the child of a vfork(). */
typedef void (*FnlExitHook) (int status);

/* A weak symbol, which is NULL without the preloaded library. */
void fenceline_preload_set_exit_hook (FnlExitHookSlot slot, FnlExitHook hook)
    __attribute__ ((weak, visibility ("default")));

static inline void
fnl_exit_hook_set (FnlExitHookSlot slot, FnlExitHook hook)
{
  if (fenceline_preload_set_exit_hook != NULL)
    fenceline_preload_set_exit_hook (slot, hook);
}
