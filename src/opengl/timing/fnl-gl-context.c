#include "config.h"

#include "fnl-gl-context.h"

#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FnlGlContext *contexts;
static __thread FnlGlContext *current;

/* The caller of find_link(), release() and acquire() must hold the lock. */

static FnlGlContext **
find_link (uintptr_t handle)
{
  FnlGlContext **link = &contexts;

  while (*link != NULL && (*link)->handle != handle)
    link = &(*link)->next;

  return link;
}

static void
release (FnlGlContext *self)
{
  if (self == NULL || --self->n_users > 0)
    return;

  fnl_gl_timer_free (self->timer);
  free (self);
}

/* Returns a new reference to the context with the handle of @model, and adds a copy of @model if
 * there is none. Returns NULL if memory runs out. */
static FnlGlContext *
acquire (const FnlGlContext *model)
{
  FnlGlContext **link = find_link (model->handle);

  if (*link == NULL && (*link = malloc (sizeof **link)) != NULL)
    **link = *model;
  if (*link != NULL)
    (*link)->n_users++;

  return *link;
}

static bool
is_known (uintptr_t handle)
{
  bool known;

  pthread_mutex_lock (&lock);
  known = *find_link (handle) != NULL;
  pthread_mutex_unlock (&lock);

  return known;
}

bool
fnl_gl_context_make_current (const FnlGlCall *call, FnlGlFindFunc find)
{
  FnlGlContext model = { .n_users = 1, .handle = call->object }, *previous = current;
  bool is_egl = call->name[0] == 'e', has_changed;

  /* Looking up functions takes the dynamic linker's lock, so the lock of the contexts must not be
   * held here. */
  if (model.handle != 0 && !is_known (model.handle))
    {
      model.get_proc = (FnlGlGetProcFunc) find (
          is_egl ? "eglGetProcAddress" : "glXGetProcAddressARB", call->function);
      model.get_current = (void *(*) (void) ) find (
          is_egl ? "eglGetCurrentContext" : "glXGetCurrentContext", call->function);
    }

  pthread_mutex_lock (&lock);
  current = model.handle != 0 ? acquire (&model) : NULL;
  has_changed = current != previous;
  release (previous);
  pthread_mutex_unlock (&lock);

  return has_changed;
}

void
fnl_gl_context_forget (uintptr_t handle)
{
  FnlGlContext **link, *self;

  pthread_mutex_lock (&lock);
  link = find_link (handle);
  if ((self = *link) != NULL)
    *link = self->next;
  release (self);
  pthread_mutex_unlock (&lock);
}

FnlGlContext *
fnl_gl_context_get_current (void)
{
  FnlGlContext *self = current;

  /* Check that our record is still the current context, since a call that is not hooked, such as
   * eglReleaseThread(), may have changed it. Our queries would be errors in another context. */
  if (self == NULL || self->get_proc == NULL || self->get_current == NULL
      || (uintptr_t) self->get_current () != self->handle)
    return NULL;

  return self;
}

void
fnl_gl_context_prepare (FnlGlContext *self)
{
  if (self->driver.renderer != NULL || self->is_in_list)
    return;

  fnl_gl_driver_init (&self->driver, self->get_proc);
  fnl_trace_metadata ("OpenGL renderer", self->driver.renderer);

  /* Where OpenGL runs on the Vulkan layer, timing is left to the layer, which sees the real
   * submits. */
  if (!self->driver.runs_on_layer && (self->timer = fnl_gl_timer_new (&self->driver)) != NULL)
    fnl_gl_timer_resume (self->timer);
}
