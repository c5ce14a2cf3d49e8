#include "config.h"

#include "fnl-gl-hooks.h"

#include <stdatomic.h>
#include <string.h>

#include "fnl-gl-hook-list.h"
#include "fnl-gl-linker.h"

/* How many copies of each hook there are. One name may have several implementations: an overlay's,
 * the system's, and one that comes with the game. Each copy forwards to one of them, so an overlay
 * that looks up the system's function is not led back to itself. Copy 0 is the exported symbol. */
#define N_COPIES 5

struct FnlGlHook
{
  const char *name;
  FnlGlFunction copies[N_COPIES];
  _Atomic (FnlGlFunction) targets[N_COPIES];
};

#define ENUMERATE(name, ...) HOOK_##name,
#define ENUMERATE_VALUE(type, name, ...) HOOK_##name,

typedef enum
{
  FNL_GL_HOOKS (ENUMERATE, ENUMERATE, ENUMERATE_VALUE) N_HOOKS
} HookId;

static FnlGlHook hooks[N_HOOKS];

/* Set during an observed call, so that the nested OpenGL calls of an overlay or the driver are not
 * recorded as the game's. */
static __thread bool is_in_call __attribute__ ((tls_model ("initial-exec")));

/* Returns the real function behind a copy of a hook. It is NULL if a program calls our exported
 * hook without having loaded OpenGL, as through a weak symbol. */
static FnlGlFunction
get_target (HookId id, int copy, const void *caller)
{
  FnlGlHook *hook = &hooks[id];

  if (hook->targets[copy] == NULL)
    hook->targets[copy] = fnl_gl_linker_find_next (hook->name, caller);

  return hook->targets[copy];
}

/* Tells the timing library that @call begins. Returns its observer, to pass to leave(), or NULL if
 * the call is not observed. */
static const FnlGlObserver *
enter (FnlGlCall *call)
{
  const FnlGlObserver *observer;

  if (is_in_call || call->kind == FNL_GL_CALL_IGNORED
      || (observer = fnl_gl_linker_get_observer ()) == NULL)
    return NULL;

  is_in_call = true;
  observer->enter (call);

  return observer;
}

static void
leave (const FnlGlObserver *observer, FnlGlCall *call, uintptr_t result)
{
  if (observer == NULL)
    return;

  call->result = result;
  observer->leave (call);
  is_in_call = false;
}

static FnlGlFunction
look_up (FnlGlFunction target, const char *name)
{
  FnlGlFunction found = target != NULL ? ((FnlGlFunction (*) (const char *)) target) (name) : NULL;
  FnlGlHook *hook = found != NULL ? fnl_gl_hook_find (name) : NULL;

  fnl_gl_linker_give_back_variables ();

  return hook != NULL ? fnl_gl_hook_wrap (hook, found) : found;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): types and parameter lists cannot be parenthesised. */
#define TARGET(name, copy) get_target (HOOK_##name, copy, __builtin_return_address (0))

#define LOOK_UP_BODY(copy, name)                                                                   \
  {                                                                                                \
    return look_up (TARGET (name, copy), wanted);                                                  \
  }

#define VOID_BODY(copy, name, arguments, ...)                                                      \
  {                                                                                                \
    FnlGlCall call = { #name, TARGET (name, copy), __VA_ARGS__ };                                  \
    const FnlGlObserver *observer;                                                                 \
                                                                                                   \
    if (call.function == NULL)                                                                     \
      return;                                                                                      \
    observer = enter (&call);                                                                      \
    ((__typeof__ (&name)) call.function) arguments;                                                \
    leave (observer, &call, 0);                                                                    \
  }

#define VALUE_BODY(copy, Type, name, arguments, ...)                                               \
  {                                                                                                \
    FnlGlCall call = { #name, TARGET (name, copy), __VA_ARGS__ };                                  \
    const FnlGlObserver *observer;                                                                 \
    Type result;                                                                                   \
                                                                                                   \
    if (call.function == NULL)                                                                     \
      return 0;                                                                                    \
    observer = enter (&call);                                                                      \
    result = ((__typeof__ (&name)) call.function) arguments;                                       \
    leave (observer, &call, (uintptr_t) result);                                                   \
    return result;                                                                                 \
  }

/* clang-format off */
#define DEFINE_COPIES(Type, name, parameters, BODY, ...)                                           \
  __attribute__ ((visibility ("default"))) Type name parameters;                                   \
  Type name parameters BODY (0, __VA_ARGS__)                                                       \
  static Type name##_1 parameters BODY (1, __VA_ARGS__)                                            \
  static Type name##_2 parameters BODY (2, __VA_ARGS__)                                            \
  static Type name##_3 parameters BODY (3, __VA_ARGS__)                                            \
  static Type name##_4 parameters BODY (4, __VA_ARGS__)

#define DEFINE_LOOK_UP(name)                                                                       \
  DEFINE_COPIES (FnlGlFunction, name, (const char *wanted), LOOK_UP_BODY, name)
#define DEFINE_VOID(name, parameters, ...)                                                         \
  DEFINE_COPIES (void, name, parameters, VOID_BODY, name, __VA_ARGS__)
#define DEFINE_VALUE(Type, name, parameters, ...)                                                  \
  DEFINE_COPIES (Type, name, parameters, VALUE_BODY, Type, name, __VA_ARGS__)

FNL_GL_HOOKS (DEFINE_LOOK_UP, DEFINE_VOID, DEFINE_VALUE)

#define DESCRIBE(name, ...)                                                                        \
  { #name, { (FnlGlFunction) name, (FnlGlFunction) name##_1, (FnlGlFunction) name##_2,             \
             (FnlGlFunction) name##_3, (FnlGlFunction) name##_4 } },
#define DESCRIBE_VALUE(Type, name, ...) DESCRIBE (name)

static FnlGlHook hooks[N_HOOKS] = { FNL_GL_HOOKS (DESCRIBE, DESCRIBE, DESCRIBE_VALUE) };
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

FnlGlHook *
fnl_gl_hook_find (const char *name)
{
  /* Check for "gl" or "egl" without strcmp(). Sanitizers and allocators call dlsym() during
   * start-up, before strcmp() is safe to call. */
  const char *rest = name != NULL && name[0] == 'e' ? name + 1 : name;

  if (rest == NULL || rest[0] != 'g' || rest[1] != 'l')
    return NULL;

  for (FnlGlHook *hook = hooks; hook < hooks + N_HOOKS; hook++)
    if (strcmp (name, hook->name) == 0)
      return hook;

  return NULL;
}

bool
fnl_gl_hook_is_export (const FnlGlHook *self, FnlGlFunction function)
{
  return function == self->copies[0];
}

FnlGlFunction
fnl_gl_hook_wrap (FnlGlHook *self, FnlGlFunction function)
{
  for (int copy = 0; copy < N_COPIES; copy++)
    if (function == self->copies[copy])
      return function;

  for (int copy = 1; copy < N_COPIES; copy++)
    {
      FnlGlFunction target = NULL;

      if (atomic_compare_exchange_strong (&self->targets[copy], &target, function))
        fnl_gl_linker_keep_loaded (function);
      else if (target != function)
        continue;

      return self->copies[copy];
    }

  return function;
}
