#include "fnl-trace-switches.h"

#include "system/fnl-trace-mutex.h"

enum
{
  MAX_COPIES = 256,
  MAX_HANDLERS = 64,
};

typedef struct
{
  FnlTraceCommandFunc func;
  void *data;
} Handler;

static FnlTraceMutex copies_lock;
static uint32_t *copies[MAX_COPIES];
static uint32_t active;

static pthread_mutex_t handlers_lock = PTHREAD_MUTEX_INITIALIZER;
static Handler handlers[MAX_HANDLERS];

void
fnl_trace_switches_watch (uint32_t *kinds, bool watch)
{
  fnl_trace_mutex_acquire (&copies_lock);
  for (size_t i = 0; i < MAX_COPIES; i++)
    if (copies[i] == (watch ? NULL : kinds))
      {
        copies[i] = watch ? kinds : NULL;
        __atomic_store_n (kinds, watch ? active : 0, __ATOMIC_RELEASE);
        break;
      }
  fnl_trace_mutex_release (&copies_lock);
}

void
fnl_trace_switches_set (uint32_t kinds)
{
  fnl_trace_mutex_acquire (&copies_lock);
  active = kinds;
  for (size_t i = 0; i < MAX_COPIES; i++)
    if (copies[i] != NULL)
      __atomic_store_n (copies[i], kinds, __ATOMIC_RELEASE);
  fnl_trace_mutex_release (&copies_lock);
}

static bool
replace_handler (Handler old, Handler new)
{
  size_t i = 0;

  pthread_mutex_lock (&handlers_lock);
  while (i < MAX_HANDLERS && (handlers[i].func != old.func || handlers[i].data != old.data))
    i++;
  if (i < MAX_HANDLERS)
    handlers[i] = new;
  pthread_mutex_unlock (&handlers_lock);
  return i < MAX_HANDLERS;
}

void
fnl_trace_switches_add_handler (FnlTraceCommandFunc func, void *data)
{
  if (func != NULL && !replace_handler ((Handler){ 0 }, (Handler){ func, data }))
    fnl_trace_problem ("too-many-handlers", "Only the first 64 command handlers are called.");
}

void
fnl_trace_switches_remove_handler (FnlTraceCommandFunc func, void *data)
{
  replace_handler ((Handler){ func, data }, (Handler){ 0 });
}

void
fnl_trace_switches_dispatch (const FnlTraceCommand *command)
{
  pthread_mutex_lock (&handlers_lock);
  for (size_t i = 0; i < MAX_HANDLERS; i++)
    if (handlers[i].func != NULL)
      handlers[i].func (command, handlers[i].data);
  pthread_mutex_unlock (&handlers_lock);
}

void
fnl_trace_switches_reset (void)
{
  copies_lock = (FnlTraceMutex){ 0 };
  pthread_mutex_init (&handlers_lock, NULL);
  fnl_trace_switches_set (0);
}
