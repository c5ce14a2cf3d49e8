/* The library under all the concurrency that it allows. It uses no GLib, so that ThreadSanitizer
 * sees every lock, and plays the viewer with the wire parser alone. */

#include <fenceline/trace.h>
#include <netinet/in.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "fnl-wire-parse.h"
#include "fnl-wire-writer.h"

#define CHECK(condition)                                                                           \
  ((condition) ? (void) 0 : (fprintf (stderr, "Failed: %s\n", #condition), abort ()))

enum
{
  N_THREADS = 4,
  N_VISITS = 6,
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static FnlTraceLock lock = FNL_TRACE_LOCK_INIT ("Shared");
static unsigned int n_commands;
static bool is_over;

static void
count_command (const FnlTraceCommand *command, void *data)
{
  FNL_TRACE_SCOPE ("Command");
  __atomic_add_fetch ((unsigned int *) data, 1, __ATOMIC_RELAXED);
}

static void *
work_briefly (void *unused)
{
  FnlTraceGpuQueue queue = fnl_trace_gpu_queue_new ("Queue", FNL_TRACE_GPU_QUEUE_COMPUTE, 1);

  fnl_trace_thread_name ("Brief");
  for (int i = 0; i < 2000; i++)
    {
      FNL_TRACE_SCOPE ("Work");
      FNL_TRACE_SCOPE_NAMED ("Named");

      fnl_trace_mutex_lock (&mutex, &lock);
      fnl_trace_arg_int ("index", i);
      fnl_trace_mutex_unlock (&mutex, &lock);
    }

  fnl_trace_frame_begin (FNL_TRACE_FRAME_GAME);
  fnl_trace_counter_set (fnl_trace_counter_new ("Counter", FNL_TRACE_UNIT_NONE), 1);
  fnl_trace_gpu_work (&(FnlTraceGpuInterval){ 0, queue, 1, 2 });
  fnl_trace_problem ("code", "message");
  return NULL;
}

static void *
churn (void *unused)
{
  unsigned int n_seen = 0;

  while (!__atomic_load_n (&is_over, __ATOMIC_RELAXED))
    {
      pthread_t thread;

      fnl_trace_add_command_handler (count_command, &n_seen);
      pthread_create (&thread, NULL, work_briefly, NULL);
      pthread_join (thread, NULL);
      fnl_trace_remove_command_handler (count_command, &n_seen);
      fnl_trace_flush ();
    }
  return NULL;
}

static void
send_bytes (const uint8_t *bytes, size_t size, void *fd)
{
  CHECK (send (*(int *) fd, bytes, size, MSG_NOSIGNAL) == (ssize_t) size);
}

static void
receive_until (int fd, FnlWireBlockType type)
{
  static uint8_t bytes[FNL_WIRE_MAX_PAYLOAD];
  FnlWireBlockHeader header;

  do
    {
      CHECK (recv (fd, bytes, FNL_WIRE_BLOCK_HEADER_SIZE, MSG_WAITALL)
             == FNL_WIRE_BLOCK_HEADER_SIZE);
      CHECK (fnl_wire_parse_block_header (bytes, &header));
      CHECK (header.stored_size == 0
             || recv (fd, bytes, header.stored_size, MSG_WAITALL) == (ssize_t) header.stored_size);
    }
  while (header.type != type);
}

/* Attaches, switches scopes off and on, and leaves. */
static void
visit (void)
{
  struct sockaddr_in address = { AF_INET,
                                 htons (fnl_trace_listen_port ()),
                                 { htonl (INADDR_LOOPBACK) } };
  unsigned int n_expected = __atomic_load_n (&n_commands, __ATOMIC_RELAXED) + 2;
  int fd = socket (AF_INET, SOCK_STREAM, 0);
  FnlWireOutput output = { send_bytes, &fd };
  uint8_t header[FNL_WIRE_HEADER_SIZE];

  CHECK (connect (fd, (struct sockaddr *) &address, sizeof address) == 0);
  fnl_wire_write_header (&output);
  fnl_wire_write_record (&output, FNL_WIRE_BLOCK_COMMANDS, 0, FNL_WIRE_RECORD (FNL_WIRE_HELLO));
  CHECK (recv (fd, header, sizeof header, MSG_WAITALL) == sizeof header);

  for (uint64_t enabled = 0; enabled <= 1; enabled++)
    fnl_wire_write_record (
        &output, FNL_WIRE_BLOCK_COMMANDS, 0,
        FNL_WIRE_RECORD (FNL_WIRE_COMMAND, FNL_WIRE_NUMBERS (1, FNL_TRACE_COMMAND_SET_KINDS,
                                                             FNL_TRACE_KIND_SCOPES, enabled)));
  while (__atomic_load_n (&n_commands, __ATOMIC_RELAXED) < n_expected)
    receive_until (fd, FNL_WIRE_BLOCK_WATERMARK);

  receive_until (fd, FNL_WIRE_BLOCK_SCOPES);
  close (fd);
}

int
main (void)
{
  const FnlTraceOptions options = { .flags = FNL_TRACE_INIT_NO_LOCAL_SOCKET,
                                    .listen = "0",
                                    .memory_limit = 2 << 20 };
  pthread_t threads[N_THREADS];

  fnl_trace_add_command_handler (count_command, &n_commands);
  for (int i = 0; i < N_THREADS; i++)
    pthread_create (&threads[i], NULL, churn, NULL);

  for (int i = 0; i < N_VISITS; i += 2)
    {
      CHECK (fnl_trace_init (&options) == 0);
      visit ();
      visit ();
      fnl_trace_shutdown ();
    }

  __atomic_store_n (&is_over, true, __ATOMIC_RELAXED);
  for (int i = 0; i < N_THREADS; i++)
    pthread_join (threads[i], NULL);

  CHECK (n_commands == 2 * N_VISITS);
  return EXIT_SUCCESS;
}
