#include "fnl-trace-dispatcher.h"

#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "api/fnl-trace-switches.h"
#include "fnl-trace-keeper.h"
#include "system/fnl-trace-added-threads.h"

static struct
{
  pthread_t thread;
  sigset_t game_signals; /* the signal mask of the thread that started the library */
  sem_t posted;
  FnlTraceCommand command;
  char text[FNL_WIRE_MAX_COMMAND_PAYLOAD];

  /* The flags are accessed atomically. */
  bool has_command;
  bool should_stop;
  bool should_exit;
} dispatcher;

static FNL_TRACE_THREAD_LOCAL bool is_current_thread;

static void *
run (void *unused)
{
  is_current_thread = true;
  pthread_setname_np (pthread_self (), FNL_TRACE_DISPATCHER_NAME);

  while (!__atomic_load_n (&dispatcher.should_stop, __ATOMIC_ACQUIRE))
    {
      sem_wait (&dispatcher.posted);

      if (fnl_trace_dispatcher_is_busy ())
        {
          fnl_trace_switches_dispatch (&dispatcher.command);
          __atomic_store_n (&dispatcher.has_command, false, __ATOMIC_SEQ_CST);
          fnl_trace_keeper_wake ();
        }
      if (__atomic_load_n (&dispatcher.should_exit, __ATOMIC_ACQUIRE))
        {
          pthread_sigmask (SIG_SETMASK, &dispatcher.game_signals, NULL);
          exit (EXIT_SUCCESS);
        }
    }
  return NULL;
}

int
fnl_trace_dispatcher_start (void)
{
  dispatcher.has_command = dispatcher.should_stop = dispatcher.should_exit = false;
  pthread_sigmask (SIG_BLOCK, NULL, &dispatcher.game_signals);
  sem_init (&dispatcher.posted, 0, 0);
  return fnl_trace_start_thread (&dispatcher.thread, run, NULL);
}

void
fnl_trace_dispatcher_stop (void)
{
  __atomic_store_n (&dispatcher.should_stop, true, __ATOMIC_RELEASE);
  sem_post (&dispatcher.posted);
  pthread_join (dispatcher.thread, NULL);
}

bool
fnl_trace_dispatcher_is_current_thread (void)
{
  return is_current_thread;
}

bool
fnl_trace_dispatcher_is_busy (void)
{
  return __atomic_load_n (&dispatcher.has_command, __ATOMIC_SEQ_CST);
}

void
fnl_trace_dispatcher_post (const FnlTraceCommand *command)
{
  snprintf (dispatcher.text, sizeof dispatcher.text, "%s", command->text);
  dispatcher.command = *command;
  dispatcher.command.text = dispatcher.text;
  __atomic_store_n (&dispatcher.has_command, true, __ATOMIC_RELEASE);
  sem_post (&dispatcher.posted);
}

void
fnl_trace_dispatcher_post_exit (void)
{
  __atomic_store_n (&dispatcher.should_exit, true, __ATOMIC_RELEASE);
  sem_post (&dispatcher.posted);
}

void
fnl_trace_dispatcher_reset (void)
{
  is_current_thread = false;
}
