/* Keeps track of the game's OpenGL contexts, and of the one that is current on each thread. */

#pragma once

#include "fnl-gl-timer.h"

typedef struct FnlGlContext FnlGlContext;

/* Only the thread on which the context is current uses the members from `driver` on. */
struct FnlGlContext
{
  FnlGlContext *next;
  /* The reference count. The list of contexts holds one reference, as does each thread on which the
   * context is current. */
  unsigned int n_users;
  uintptr_t handle;
  FnlGlGetProcFunc get_proc;
  void *(*get_current) (void);

  FnlGlDriver driver; /* `driver.renderer` is NULL until fnl_gl_context_prepare() */
  FnlGlTimer *timer;  /* NULL if the context is not timed */
  bool is_in_list;
};

/* Notes that @call, which succeeded, has set the calling thread's context. Returns whether the
 * context changed, which an equal handle does not rule out, since handles are reused. */
bool fnl_gl_context_make_current (const FnlGlCall *call, FnlGlFindFunc find);

/* Forgets the context @handle. A thread that has it current may still go on using it. */
void fnl_gl_context_forget (uintptr_t handle);

/* The calling thread's context, or NULL. */
FnlGlContext *fnl_gl_context_get_current (void);

/* Queries the context's features and creates its timer, unless that has been done. */
void fnl_gl_context_prepare (FnlGlContext *self);
