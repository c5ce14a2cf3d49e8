/* Each argument is an order. After them "serve" takes more from standard input, one to a line,
 * answers each with "done", and makes a frame every millisecond meanwhile. */

#include "game.h"

#include <dlfcn.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void obey (const char *order);

static char **orders_left;

static void
handle_command (const FnlTraceCommand *command, void *data)
{
  if (command->type == FNL_TRACE_COMMAND_MEMORY_SNAPSHOT)
    game_record_memory ();
  else
    fnl_trace_log (FNL_TRACE_LOG_INFO, data, "version %u type %u statistics %d “%s”",
                   command->version, command->type, fnl_trace_is_on (FNL_TRACE_KIND_GPU_STATISTICS),
                   command->text);
}

static void
start (const char *unused)
{
  int error = fnl_trace_init (&(FnlTraceOptions){ .name = "Test Game" });

  if (error != 0)
    printf ("error %d\n", error);
  fnl_trace_thread_name ("Main");
  fnl_trace_add_command_handler (handle_command, (void *) "first");
  fnl_trace_add_command_handler (handle_command, (void *) "removed");
  fnl_trace_add_command_handler (handle_command, (void *) "second");
  fnl_trace_remove_command_handler (handle_command, (void *) "removed");
}

static void
make_frame (const char *microseconds)
{
  fnl_trace_frame_begin (FNL_TRACE_FRAME_GAME);
  {
    FNL_TRACE_SCOPE ("Update");
    usleep ((useconds_t) atoi (microseconds));
  }
  fnl_trace_frame_end (FNL_TRACE_FRAME_GAME);
}

static void
turn_frame (const char *unused)
{
  fnl_trace_frame_begin (FNL_TRACE_FRAME_GAME);
}

static void
make_scopes (const char *count)
{
  for (long left = atol (count); left > 0; left -= 2)
    {
      FNL_TRACE_SCOPE ("Outer");
      FNL_TRACE_SCOPE ("Inner");
    }
}

/* Text that does not compress. */
static void
make_noise (const char *kilobytes)
{
  static uint64_t state = 1;
  char text[1025] = "";

  for (long left = atol (kilobytes); left > 0; left--)
    {
      for (size_t i = 0; i < sizeof text - 1; i++)
        text[i] = (char) ('!' + ((state = state * 6364136223846793005u + 1) >> 58));
      fnl_trace_log (FNL_TRACE_LOG_DEBUG, NULL, "%s", text);
      if (left % 256 == 0)
        usleep (2000);
    }
}

/* At a steady rate, in frames of 10 ms. */
static void
make_load (const char *scopes_per_second_and_frames)
{
  char *rest;
  long per_frame = strtol (scopes_per_second_and_frames, &rest, 10) / 100;
  int64_t next = fnl_trace_now ();
  char count[24];

  snprintf (count, sizeof count, "%ld", per_frame);
  for (long left = atol (rest + 1); left > 0; left--)
    {
      fnl_trace_frame_begin (FNL_TRACE_FRAME_GAME);
      make_scopes (count);
      next += 10000000;
      clock_nanosleep (CLOCK_MONOTONIC, TIMER_ABSTIME,
                       &(struct timespec){ next / 1000000000, next % 1000000000 }, NULL);
    }
  fnl_trace_frame_end (FNL_TRACE_FRAME_GAME);
}

/* The child records into nothing, then into a file of its own. */
static void
fork_child (const char *path)
{
  pid_t child = fork ();
  int status;

  if (child == 0)
    {
      fnl_trace_bookmark ("In the child");
      unsetenv ("FENCELINE_OUTPUT");
      if (*path != 0 && fnl_trace_init (&(FnlTraceOptions){ .output = path }) == 0)
        fnl_trace_bookmark ("Child started");
      exit (EXIT_SUCCESS);
    }

  if (waitpid (child, &status, 0) != child || status != 0)
    abort ();
}

static void *
scope_forever (void *unused)
{
  while (true)
    {
      make_scopes ("100");
      usleep (10);
    }
  return NULL;
}

static void
leave_thread_running (const char *unused)
{
  pthread_t thread;

  pthread_create (&thread, NULL, scope_forever, NULL);
  pthread_detach (thread);
}

/* As the Vulkan loader does with a layer. */
static void
call_plugin (const char *function)
{
  void *plugin = dlopen (PLUGIN_PATH, RTLD_NOW | RTLD_LOCAL);
  void (*call) (void) = (void (*) (void)) dlsym (plugin, function);

  call ();
  dlclose (plugin);
}

static void
claim_queue (const char *handle)
{
  FnlTraceGpuQueue queue = fnl_trace_gpu_queue_new ("Game queue", FNL_TRACE_GPU_QUEUE_GRAPHICS,
                                                    strtoul (handle, NULL, 10));

  fnl_trace_gpu_work (&(FnlTraceGpuInterval){ 0, queue, fnl_trace_now (), fnl_trace_now () });
}

static void
serve (const char *unused)
{
  char line[256];

  setvbuf (stdin, NULL, _IONBF, 0);
  printf ("port %u\n", fnl_trace_listen_port ());
  while (true)
    {
      fflush (stdout);
      while (poll (&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, 0) == 0)
        make_frame ("1000");
      if (fgets (line, sizeof line, stdin) == NULL)
        return;

      line[strcspn (line, "\n")] = 0;
      obey (line);
      puts ("done");
    }
}

static void
begin (const char *name)
{
  fnl_trace_begin_named (name, 0);
}

static void
end (const char *unused)
{
  fnl_trace_end ();
}

static void
stop (const char *unused)
{
  fnl_trace_shutdown ();
}

static void
record_everything (const char *unused)
{
  game_record_everything ();
}

static void
nest (const char *depth)
{
  for (int i = atoi (depth); i > 0; i--)
    begin ("Deep");
  for (int i = atoi (depth); i > 0; i--)
    end (NULL);
}

static void
exit_with (const char *status)
{
  exit (atoi (status));
}

/* The new program gets the orders that are left. */
static void
exec_self (const char *unused)
{
  execv ("/proc/self/exe", orders_left - 1);
  abort ();
}

static void
make_frames (const char *count)
{
  for (int i = atoi (count); i > 0; i--)
    make_frame ("0");
}

static void
set_counter (const char *name)
{
  fnl_trace_counter_set (fnl_trace_counter_new (name, FNL_TRACE_UNIT_NONE), 1);
}

static void
change_folder (const char *path)
{
  if (chdir (path) != 0)
    abort ();
}

static void
flush (const char *unused)
{
  fnl_trace_flush ();
}

/* Says so, and makes no frames until standard input ends. */
static void
wait_for_input (const char *unused)
{
  puts ("waiting");
  fflush (stdout);
  getchar ();
}

/* "NAME" or "NAME=ARGUMENT". */
static void
obey (const char *order)
{
  static const struct
  {
    const char *name;
    void (*run) (const char *argument);
  } orders[] = {
    { "await-zombie", game_await_zombie },
    { "begin", begin },
    { "bookmark", fnl_trace_bookmark },
    { "cd", change_folder },
    { "check-descriptors", game_check_descriptors },
    { "counter", set_counter },
    { "crowd", game_crowd },
    { "die", game_die },
    { "drop-stderr", game_drop_stderr },
    { "end", end },
    { "end-main", game_end_main_thread },
    { "everything", record_everything },
    { "exec", exec_self },
    { "exit", exit_with },
    { "flush", flush },
    { "forbid-processes", game_forbid_processes },
    { "fork", fork_child },
    { "frame", make_frame },
    { "frames", make_frames },
    { "handle", game_handle_signals },
    { "load", make_load },
    { "misuse", game_misuse_ends },
    { "nest", nest },
    { "no-children", game_check_no_children },
    { "noise", make_noise },
    { "outlive-keepers", game_outlive_keepers },
    { "plugin", call_plugin },
    { "queue", claim_queue },
    { "recover", game_fault_and_recover },
    { "reuse-descriptors", game_reuse_descriptors },
    { "scopes", make_scopes },
    { "serve", serve },
    { "start", start },
    { "stop", stop },
    { "thread", leave_thread_running },
    { "turn", turn_frame },
    { "user", game_change_user },
    { "wait", wait_for_input },
  };
  size_t length = strcspn (order, "=");

  for (size_t i = 0; i < sizeof orders / sizeof *orders; i++)
    if (strlen (orders[i].name) == length && memcmp (orders[i].name, order, length) == 0)
      {
        orders[i].run (order + length + (order[length] != 0));
        return;
      }

  abort ();
}

int
main (int argc, char **argv)
{
  for (orders_left = argv + 1; *orders_left != NULL;)
    obey (*orders_left++);

  return EXIT_SUCCESS;
}
