/* The entry point of the timing library: decides what each kind of call means for the trace. */

#include "config.h"

#include <stdatomic.h>

#include "fnl-gl-context.h"
#include "fnl-gl-frames.h"

static _Atomic (FnlGlFindFunc) find_function;
static atomic_bool is_tracing;

static void
start_tracing (void)
{
  fnl_trace_init (&(FnlTraceOptions){ .flags = FNL_TRACE_INIT_FALLBACK });
  is_tracing = true;
}

/* Whether a call of @kind shows that this process is a game, so that tracing should start. Creating
 * a context does not, since launchers and toolkits do that only to ask for its features. */
static bool
shows_a_game (FnlGlCallKind kind)
{
  return kind == FNL_GL_CALL_SWAP || kind == FNL_GL_CALL_COMPILE || kind == FNL_GL_CALL_PUSH_GROUP;
}

static void
begin_scope (FnlGlCall *call)
{
  bool is_wait = call->kind == FNL_GL_CALL_SWAP || call->kind == FNL_GL_CALL_WAIT
                 || call->kind == FNL_GL_CALL_FINISH;

  call->has_scope =
      (is_wait || call->kind == FNL_GL_CALL_COMPILE) && fnl_trace_is_on (FNL_TRACE_KIND_SCOPES);
  if (!call->has_scope)
    return;

  fnl_trace_begin_named (call->name, is_wait ? FNL_TRACE_SCOPE_WAIT : 0);
  if (call->kind == FNL_GL_CALL_COMPILE && call->object != 0)
    fnl_trace_arg_int ("object", (int64_t) call->object);
}

static void
stamp_before (const FnlGlContext *context, const FnlGlCall *call)
{
  FnlGlTimer *timer = context->timer;

  switch (call->kind)
    {
    case FNL_GL_CALL_SWAP:
      fnl_gl_timer_pause (timer, FNL_GL_STAMP_SWAP);
      break;
    case FNL_GL_CALL_FINISH:
    case FNL_GL_CALL_FLUSH:
      fnl_gl_timer_pause (timer, FNL_GL_STAMP_FLUSH);
      break;
    case FNL_GL_CALL_START_SCENE:
      if (context->driver.is_llvmpipe)
        fnl_gl_timer_pause (timer, FNL_GL_STAMP_FLUSH);
      break;
    case FNL_GL_CALL_MAKE_CURRENT:
      /* Read the old context's results now, since it may never be current again. */
      if (call->object != context->handle)
        {
          fnl_gl_timer_collect (timer);
          fnl_gl_timer_pause (timer, FNL_GL_STAMP_FLUSH);
        }
      break;
    case FNL_GL_CALL_PUSH_GROUP:
      fnl_gl_timer_push_group (timer, call->text, call->length);
      break;
    case FNL_GL_CALL_POP_GROUP:
      fnl_gl_timer_pop_group (timer);
      break;
    case FNL_GL_CALL_USE_QUERY:
      fnl_gl_timer_yield_query (timer, (GLuint) call->object);
      break;
    default:
      break;
    }
}

static void
enter (FnlGlCall *call)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  FnlGlContext *context = fnl_gl_context_get_current ();

  if (shows_a_game (call->kind))
    {
      pthread_once (&once, start_tracing);
      if (context != NULL)
        fnl_gl_context_prepare (context);
    }
  if (!is_tracing)
    return;

  if (call->kind == FNL_GL_CALL_SWAP)
    fnl_gl_frames_begin (context != NULL && context->driver.runs_on_layer);

  begin_scope (call);
  if (context != NULL && context->timer != NULL)
    stamp_before (context, call);
}

static void
switch_context (const FnlGlCall *call)
{
  bool was_paused = call->result == 0 || fnl_gl_context_make_current (call, find_function);
  const FnlGlContext *context = fnl_gl_context_get_current ();

  /* If the call failed, the old context is still current, and its timer is resumed. */
  if (was_paused && context != NULL && context->timer != NULL)
    fnl_gl_timer_resume (context->timer);
}

static void
finish_drawing_call (FnlGlContext *context, const FnlGlCall *call)
{
  if (call->kind == FNL_GL_CALL_BEGIN_LIST || call->kind == FNL_GL_CALL_END_LIST)
    {
      context->is_in_list = call->kind == FNL_GL_CALL_BEGIN_LIST;
      if (context->timer != NULL)
        fnl_gl_timer_set_in_list (context->timer, context->is_in_list);
    }
  else if (context->timer != NULL
           && (call->kind == FNL_GL_CALL_SWAP || call->kind == FNL_GL_CALL_FINISH
               || call->kind == FNL_GL_CALL_FLUSH))
    {
      /* Collect results here: asking for one may flush, which is harmless just after a flush. */
      fnl_gl_timer_collect (context->timer);
      fnl_gl_timer_resume (context->timer);
    }
}

static void
leave (const FnlGlCall *call)
{
  FnlGlContext *context;

  if (call->has_scope)
    fnl_trace_end ();

  switch (call->kind)
    {
    case FNL_GL_CALL_CREATE_CONTEXT:
      /* Drop any stale record with this handle. A new context may reuse the handle of one that was
       * destroyed along with its display. */
      fnl_gl_context_forget (call->result);
      break;
    case FNL_GL_CALL_DESTROY_CONTEXT:
      if (call->object != 0)
        fnl_gl_frames_end_context (call->object);
      fnl_gl_context_forget (call->object);
      break;
    case FNL_GL_CALL_TERMINATE:
      fnl_gl_frames_end_context (0);
      break;
    case FNL_GL_CALL_MAKE_CURRENT:
      switch_context (call);
      break;
    default:
      context = fnl_gl_context_get_current ();
      if (call->kind == FNL_GL_CALL_SWAP)
        fnl_gl_frames_add_swap (call->object, context != NULL ? context->handle : 0);
      if (context != NULL)
        finish_drawing_call (context, call);
    }
}

__attribute__ ((visibility ("default"))) const FnlGlObserver *
fnl_gl_get_observer (FnlGlFindFunc find)
{
  static const FnlGlObserver observer = { enter, leave };

  find_function = find;

  return &observer;
}
