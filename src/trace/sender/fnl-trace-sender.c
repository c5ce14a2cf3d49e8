#include "fnl-trace-sender.h"

#include <errno.h>
#include <semaphore.h>
#include <unistd.h>

#include "api/fnl-trace-definitions.h"
#include "api/fnl-trace-switches.h"
#include "fnl-trace-dispatcher.h"
#include "fnl-trace-keeper.h"
#include "fnl-trace-nesting.h"
#include "fnl-trace-server.h"
#include "system/fnl-trace-crash.h"
#include "system/fnl-trace-exit-hook.h"
#include "system/fnl-trace-heap.h"
#include "system/fnl-trace-mutex.h"
#include "system/fnl-trace-process.h"
#include "system/fnl-trace-warn.h"

#define DEFAULT_MEMORY_LIMIT (64u << 20)
#define MIN_MEMORY_LIMIT (2u << 20)
#define MAX_MEMORY_MB 2048
#define FLUSH_TIMEOUT_NS 1000000000

/* Linux sends no notice of a core dump or of the end of the game's last thread, so the sender polls
 * /proc at these intervals. */
#define LOOK_INTERVAL_NS 40000000
#define IDLE_LOOK_INTERVAL_MS 250

typedef enum
{
  REQUEST_NONE,
  REQUEST_CONFIGURE,
  REQUEST_STOP,
} Request;

/* The variables of this group are used by the game's threads. life_lock is held while the library
 * starts or stops. */
static pthread_mutex_t life_lock = PTHREAD_MUTEX_INITIALIZER;
static FNL_TRACE_THREAD_LOCAL bool holds_life_lock;
static unsigned int n_users;
static pthread_t thread;
static pid_t process;

/* The state that the game's threads and the sender share. */
static struct
{
  size_t queue_limit;
  const FnlTraceOptions *options;
  int error;
  sem_t answered;

  /* The members from here on are accessed atomically. */
  Request request;
  bool running;
  bool is_succeeding; /* the game has called _exit() with status 0 */
  uint16_t port;
  uint64_t flushes_asked;
  uint64_t flushes_done;
} shared;

/* The state that only the sender uses. */
static FnlTraceServer server;
static struct
{
  bool owes_answer;
  bool has_finished;
  /* The game changed its user or groups, so the keeper may have privileges that it gave up. */
  bool needs_new_keeper;
  int fatal_signal; /* the signal that has been reported as ending the game, or 0 */
  int64_t next_look;
} sender;

static Request
get_request (void)
{
  return __atomic_load_n (&shared.request, __ATOMIC_SEQ_CST);
}

static void
note_fatal_signal (int signal_number)
{
  if (sender.fatal_signal == 0)
    fnl_trace_crash_report (sender.fatal_signal = signal_number);
}

/* Checks the game's process, and returns whether it has ended or is dumping core. */
static bool
look_at_game (void)
{
  FnlTraceProcessState state = FNL_TRACE_PROCESS_RUNNING;
  int64_t now = fnl_trace_now ();

  if (now >= sender.next_look)
    {
      state = fnl_trace_process_read_state ();
      fnl_trace_keeper_follow_stderr ();
      sender.next_look = now + LOOK_INTERVAL_NS;
    }
  if (state == FNL_TRACE_PROCESS_DESERTED)
    fnl_trace_dispatcher_post_exit ();
  if (state == FNL_TRACE_PROCESS_CHANGED_USER)
    sender.needs_new_keeper = true;
  return state == FNL_TRACE_PROCESS_DUMPING_CORE || fnl_trace_keeper_is_orphaned ();
}

static FnlTraceExit
find_how_game_ended (void)
{
  /* A call of _exit (0) counts as success whatever the exit status says, since Wine kills a process
   * that is slow to exit. */
  if (sender.fatal_signal == 0
      && (__atomic_load_n (&shared.is_succeeding, __ATOMIC_ACQUIRE)
          || (fnl_trace_keeper_is_orphaned () && fnl_trace_process_has_succeeded ())))
    return FNL_TRACE_EXIT_SUCCESS;

  note_fatal_signal (fnl_trace_process_read_fatal_signal ());
  return sender.fatal_signal != 0 ? FNL_TRACE_EXIT_SIGNAL : FNL_TRACE_EXIT_OTHER;
}

static void
serve_once (void)
{
  struct pollfd fds[FNL_TRACE_N_POLL_FDS + 1];
  int timeout = fnl_trace_server_prepare_poll (&server, fds, !fnl_trace_dispatcher_is_busy ());
  bool was_woken = fnl_trace_keeper_poll (fds, FNL_TRACE_N_POLL_FDS,
                                          timeout < 0 ? IDLE_LOOK_INTERVAL_MS : timeout);
  uint64_t asked = __atomic_load_n (&shared.flushes_asked, __ATOMIC_ACQUIRE);
  FnlTraceCommand command;

  if (look_at_game ())
    {
      fnl_trace_server_finish_abruptly (&server, find_how_game_ended ());
      sender.has_finished = true;
      return;
    }

  note_fatal_signal (fnl_trace_crash_get_caught ());

  /* Once a stop is requested, the sending is left to fnl_trace_server_finish(), which knows that no
   * thread will record more. */
  if (get_request () == REQUEST_STOP)
    return;

  fnl_trace_server_serve (&server, fds, was_woken,
                          asked > __atomic_load_n (&shared.flushes_done, __ATOMIC_RELAXED));
  if (fnl_trace_server_count_queued (&server) == 0)
    __atomic_store_n (&shared.flushes_done, asked, __ATOMIC_RELEASE);

  if (!fnl_trace_dispatcher_is_busy () && fnl_trace_server_next_command (&server, &command))
    fnl_trace_dispatcher_post (&command);
}

/* Runs the server's loop until a keeper must start, end or be replaced, or the server must be
 * configured. Configuring must not happen in a keeper, where "/dev/stdout" and the current folder
 * may differ from the game's. */
static void
serve (void)
{
  bool was_listening = server.listening;

  /* fnl_trace_init() returns only once the keeper runs, so even an early crash is recorded. */
  if (sender.owes_answer)
    sem_post (&shared.answered);
  sender.owes_answer = sender.needs_new_keeper = false;

  while (!sender.has_finished)
    {
      Request request = get_request ();

      if (fnl_trace_keeper_is_orphaned ())
        request = REQUEST_NONE;
      else if (request == REQUEST_CONFIGURE || server.listening != was_listening
               || sender.needs_new_keeper)
        return;

      if (request == REQUEST_STOP)
        {
          fnl_trace_server_finish (&server);
          sender.has_finished = true;
        }
      else
        serve_once ();
    }
}

/* Runs if the keeper was killed while it was updating the sender's state, which is then corrupt.
 * Stops recording, but still answers the game's requests. */
static void
give_up (void)
{
  fnl_trace_mutexes_set_sender (false);
  fnl_trace_switches_set (0);
  fnl_trace_server_forget (&server, true);
  fnl_trace_warn (0, "the recording stops here: the process that was writing it has been killed");

  for (struct pollfd wake; get_request () != REQUEST_STOP;
       fnl_trace_keeper_poll (&wake, 0, IDLE_LOOK_INTERVAL_MS))
    {
      if (get_request () == REQUEST_CONFIGURE || sender.owes_answer)
        {
          shared.error = EOWNERDEAD;
          sender.owes_answer = false;
          __atomic_store_n (&shared.request, REQUEST_NONE, __ATOMIC_SEQ_CST);
          sem_post (&shared.answered);
        }
      look_at_game ();
    }
}

static void
serve_until_finished (void)
{
  fnl_trace_server_init (&server, shared.queue_limit);

  while (!sender.has_finished && !fnl_trace_keeper_was_killed_at_work ())
    {
      if (get_request () == REQUEST_CONFIGURE)
        {
          shared.error = fnl_trace_server_configure (&server, shared.options);
          sender.owes_answer = true;
          __atomic_store_n (&shared.port, server.port, __ATOMIC_RELAXED);
          __atomic_store_n (&shared.request, REQUEST_NONE, __ATOMIC_SEQ_CST);
        }

      if (server.listening)
        fnl_trace_keeper_run (serve);
      else
        serve ();
    }

  if (!sender.has_finished)
    give_up ();
}

static void *
run (void *unused)
{
  int error;

  pthread_setname_np (pthread_self (), FNL_TRACE_SENDER_NAME);
  fnl_trace_mutexes_set_sender (true);
  memset (&sender, 0, sizeof sender);

  shared.error = error = fnl_trace_keeper_enter ();
  sem_post (&shared.answered);
  if (error != 0)
    return NULL;

  fnl_trace_process_open (fnl_trace_keeper_is_possible ());
  serve_until_finished ();
  fnl_trace_process_close ();
  fnl_trace_keeper_leave ();
  return NULL;
}

static size_t
choose_memory_limit (const FnlTraceOptions *options)
{
  const char *text = secure_getenv ("FENCELINE_MEMORY_MB");
  size_t limit = options->memory_limit ? options->memory_limit : DEFAULT_MEMORY_LIMIT;

  if (text != NULL && *text != 0)
    {
      char *end;
      unsigned long megabytes = strtoul (text, &end, 10);

      if (*end == 0 && megabytes > 0 && megabytes <= MAX_MEMORY_MB)
        limit = (size_t) megabytes << 20;
      else
        fnl_trace_warn (0, "FENCELINE_MEMORY_MB is not a number from 1 to %d, and is ignored",
                        MAX_MEMORY_MB);
    }
  return limit < MIN_MEMORY_LIMIT ? MIN_MEMORY_LIMIT : limit;
}

static void
send_request (Request request)
{
  __atomic_store_n (&shared.request, request, __ATOMIC_SEQ_CST);
  fnl_trace_keeper_wake ();
}

static int
await_answer (void)
{
  while (sem_wait (&shared.answered) != 0)
    continue;
  return shared.error;
}

static void
note_exit (int status)
{
  if (status == 0 && process == getpid ())
    __atomic_store_n (&shared.is_succeeding, true, __ATOMIC_RELEASE);
}

/* Half of the memory is for the threads' chunks, and half for the queues of slow receivers. */
static int
start_threads (const FnlTraceOptions *options)
{
  size_t limit = choose_memory_limit (options);
  int error;

  if (fnl_trace_keeper_was_killed_at_work ())
    return EOWNERDEAD;
  if (!fnl_trace_pool_init (limit / 2))
    return errno;
  if ((error = fnl_trace_dispatcher_start ()) != 0)
    return error;

  shared.queue_limit = limit / 2;
  shared.request = REQUEST_NONE;
  sem_init (&shared.answered, 0, 0);
  if ((error = fnl_trace_start_thread (&thread, run, NULL)) == 0 && (error = await_answer ()) != 0)
    pthread_join (thread, NULL);
  if (error != 0)
    {
      fnl_trace_dispatcher_stop ();
      return error;
    }

  process = getpid ();
  fnl_exit_hook_set (FNL_EXIT_HOOK_TRACE, note_exit);
  __atomic_store_n (&shared.running, true, __ATOMIC_RELEASE);
  return 0;
}

static void
lock_life (void)
{
  holds_life_lock = true;
  pthread_mutex_lock (&life_lock);
}

static void
unlock_life (void)
{
  pthread_mutex_unlock (&life_lock);
  holds_life_lock = false;
}

int
fnl_trace_sender_start (const FnlTraceOptions *options)
{
  int error;

  lock_life ();
  if (n_users == 0 && (error = start_threads (options)) != 0)
    fnl_trace_warn (error, "cannot start");
  else
    {
      n_users++;
      shared.options = options;
      send_request (REQUEST_CONFIGURE);
      error = await_answer ();
      fnl_trace_crash_catch_if_needed ();
    }
  unlock_life ();
  return error;
}

static void
stop_sender (void)
{
  n_users = 0;
  __atomic_store_n (&shared.running, false, __ATOMIC_RELEASE);
  send_request (REQUEST_STOP);
  pthread_join (thread, NULL);
  __atomic_store_n (&shared.port, 0, __ATOMIC_RELAXED);
}

void
fnl_trace_sender_stop (void)
{
  /* Return early if an exit handler calls this on the dispatcher's thread, or in the middle of a
   * start or a stop. Going on would deadlock. */
  if (fnl_trace_dispatcher_is_current_thread () || holds_life_lock)
    return;

  lock_life ();
  if (n_users > 1)
    n_users--;
  else if (n_users == 1)
    {
      fnl_trace_dispatcher_stop ();
      stop_sender ();
    }
  unlock_life ();
}

/* Does nothing if a signal handler called exit() in the middle of a start or a stop, as that would
 * deadlock. The keeper then sends the remaining events. */
void
fnl_trace_sender_stop_at_exit (void)
{
  if (holds_life_lock)
    return;

  lock_life ();
  if (n_users > 0 && process == getpid ())
    stop_sender ();
  unlock_life ();
}

void
fnl_trace_sender_flush (void)
{
  int64_t deadline = fnl_trace_now () + FLUSH_TIMEOUT_NS;
  uint64_t asked;

  if (!__atomic_load_n (&shared.running, __ATOMIC_ACQUIRE))
    return;

  asked = __atomic_add_fetch (&shared.flushes_asked, 1, __ATOMIC_ACQ_REL);
  fnl_trace_keeper_wake ();
  while (__atomic_load_n (&shared.flushes_done, __ATOMIC_ACQUIRE) < asked
         && __atomic_load_n (&shared.running, __ATOMIC_ACQUIRE) && fnl_trace_now () < deadline)
    usleep (100);
}

uint16_t
fnl_trace_sender_get_port (void)
{
  return __atomic_load_n (&shared.port, __ATOMIC_RELAXED);
}

static void
before_fork (void)
{
  fnl_trace_threads_lock ();
  fnl_trace_definitions_lock ();
  fnl_trace_mutexes_set_forking (true);
}

static void
after_fork (void)
{
  fnl_trace_mutexes_set_forking (false);
  fnl_trace_definitions_unlock ();
  fnl_trace_threads_unlock ();
}

/* The child must not hold the parent's sockets open, nor write into its stream. */
static void
after_fork_in_child (void)
{
  bool has_descriptors = fnl_trace_keeper_reset ();

  fnl_trace_server_forget (&server, has_descriptors);
  if (has_descriptors)
    fnl_trace_process_close ();

  fnl_trace_switches_reset ();
  fnl_trace_threads_reset ();
  fnl_trace_pool_reset ();
  fnl_trace_nesting_reset ();
  fnl_trace_dispatcher_reset ();
  fnl_trace_sender_heap_forget ();

  pthread_mutex_init (&life_lock, NULL);
  memset (&shared, 0, sizeof shared);
  n_users = 0;
  after_fork ();
}

void
fnl_trace_sender_prepare_for_forks (void)
{
  pthread_atfork (before_fork, after_fork, after_fork_in_child);
}
