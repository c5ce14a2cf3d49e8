#include "fnl-trace-server.h"

#include <errno.h>
#include <unistd.h>

#include "api/fnl-trace-definitions.h"
#include "api/fnl-trace-frames.h"
#include "api/fnl-trace-pool.h"
#include "api/fnl-trace-switches.h"
#include "fnl-trace-endpoints.h"
#include "system/fnl-trace-heap.h"
#include "system/fnl-trace-process.h"

#define NS_PER_MS INT64_C (1000000)

enum
{
  SEND_INTERVAL_MS = 16,
  HELLO_TIMEOUT_MS = 10000,
  ACCEPT_RETRY_MS = 500,
  FINISH_STALL_MS = 2000,
  FINISH_LIMIT_MS = 10000,
  MAX_LISTENING = FNL_TRACE_MAX_SINKS / 2,
};

/* An extra bit among the active FNL_TRACE_KIND_ flags that no command can switch off, so that
 * fnl_trace_is_on (FNL_TRACE_KIND_ANY) is true whenever someone listens. */
#define KIND_LISTENING (1u << 30)

#define FOR_EACH_SINK(sink, self)                                                                  \
  for (FnlTraceSink *sink = (self)->sinks; sink < (self)->sinks + FNL_TRACE_MAX_SINKS; sink++)

static size_t
count_listening (FnlTraceServer *self)
{
  size_t n = 0;

  FOR_EACH_SINK (sink, self)
    n += fnl_trace_sink_is_listening (sink);
  return n;
}

static void
offer_to_all (const uint8_t *block, size_t size, void *data)
{
  FnlTraceServer *self = data;
  size_t n_listening = count_listening (self);

  if (n_listening > 0)
    FOR_EACH_SINK (sink, self)
      fnl_trace_sink_offer (sink, block, size, self->queue_limit / n_listening);
}

/* Sends @block to all sinks. Newly defined names go first, since the block may refer to a name that
 * was defined while it was being filled. */
static void
offer_after_definitions (const uint8_t *block, size_t size, void *data)
{
  fnl_trace_definitions_write_new (
      &(FnlWireOutput){ offer_to_all, data, fnl_trace_sender_heap_resize });
  offer_to_all (block, size, data);
}

static void
send_recorded (FnlTraceServer *self, FnlTraceDrainMode mode)
{
  FnlTraceOpenFrames open_frames = { 0 };
  int64_t watermark;

  fnl_trace_clock_update (&self->clock);
  if (self->kinds & FNL_TRACE_KIND_FRAMES)
    open_frames = fnl_trace_frames_get_open ();
  self->found |= fnl_trace_drain (&self->output, &self->clock, mode, &watermark);
  fnl_trace_frames_write_open (&open_frames, &self->output, self->clock.now.time,
                               self->is_quitting);
  if (watermark > self->watermark)
    self->watermark = watermark;
  fnl_wire_write_mark (&self->output, FNL_WIRE_BLOCK_WATERMARK, self->watermark);

  if (self->found & FNL_TRACE_FOUND_GAME)
    fnl_trace_file_take_name (&self->file);

  if (self->output.out_of_memory)
    fnl_trace_definitions_add_loss ("out-of-memory",
                                    "Events were lost because the game ran out of memory.", 1);
  self->output.out_of_memory = false;
}

static void
publish_kinds (FnlTraceServer *self)
{
  fnl_trace_definitions_add (
      FNL_TRACE_KEY_NONE,
      FNL_WIRE_RECORD (FNL_WIRE_KINDS, FNL_WIRE_NUMBERS (self->kinds & ~KIND_LISTENING)));
  fnl_trace_switches_set (self->listening ? self->kinds | KIND_LISTENING : 0);
}

/* Sets which @kinds of data are recorded. Open scopes are closed whenever scopes are switched on or
 * off, since ends are not recorded while they are off. */
static void
switch_to (FnlTraceServer *self, bool listening, uint32_t kinds)
{
  bool had_scopes = self->listening && self->kinds & FNL_TRACE_KIND_SCOPES;
  bool has_scopes = listening && kinds & FNL_TRACE_KIND_SCOPES;

  if (has_scopes && !had_scopes)
    send_recorded (self, FNL_TRACE_DRAIN_CLOSE_SCOPES);

  self->listening = listening;
  self->kinds = kinds;
  publish_kinds (self);

  if (had_scopes && !has_scopes)
    send_recorded (self, FNL_TRACE_DRAIN_CLOSE_SCOPES);
}

void
fnl_trace_server_init (FnlTraceServer *self, size_t queue_limit)
{
  const char *statistics = secure_getenv ("FENCELINE_GPU_STATISTICS");

  memset (self, 0, offsetof (FnlTraceServer, sinks));
  self->output = (FnlWireOutput){ offer_after_definitions, self, fnl_trace_sender_heap_resize };
  self->queue_limit = queue_limit;
  self->local_listener = self->tcp_listener = -1;
  self->default_kinds = FNL_TRACE_KIND_ANY;
  if (statistics == NULL || strcmp (statistics, "1") != 0)
    self->default_kinds &= ~(uint32_t) FNL_TRACE_KIND_GPU_STATISTICS;
  self->kinds = self->default_kinds;
  fnl_trace_clock_init (&self->clock);
  fnl_trace_frames_forget_open ();
}

static void
close_listener (int *fd)
{
  if (*fd >= 0)
    close (*fd);
  *fd = -1;
}

static void
stop_listening (FnlTraceServer *self)
{
  close_listener (&self->local_listener);
  close_listener (&self->tcp_listener);
}

void
fnl_trace_server_forget (FnlTraceServer *self, bool has_descriptors)
{
  FOR_EACH_SINK (sink, self)
    if (sink->state != FNL_TRACE_SINK_UNUSED)
      {
        sink->state = FNL_TRACE_SINK_UNUSED;
        if (has_descriptors)
          close (sink->fd);
      }
  if (has_descriptors)
    stop_listening (self);
}

/* Adds a receiver of the stream. If all slots are in use, the oldest connection that has not
 * completed its handshake is closed to make room. */
static FnlTraceSink *
add_sink (FnlTraceServer *self, int fd, FnlTraceSinkState state, bool is_viewer)
{
  FnlTraceSink *chosen = NULL;

  FOR_EACH_SINK (sink, self)
    {
      if (sink->state == FNL_TRACE_SINK_UNUSED)
        {
          chosen = sink;
          break;
        }
      if (!fnl_trace_sink_is_listening (sink)
          && (chosen == NULL || sink->connected_at < chosen->connected_at))
        chosen = sink;
    }
  if (chosen == NULL)
    {
      close (fd);
      return NULL;
    }

  fnl_trace_sink_close (chosen);
  fnl_trace_sink_open (chosen, fd, state);
  chosen->is_viewer = is_viewer;
  return chosen;
}

static const char *
get_setting (const char *variable, const char *option)
{
  const char *value = secure_getenv (variable);

  return value && *value ? value : option && *option ? option : NULL;
}

static int
configure_name (FnlTraceServer *self, const FnlTraceOptions *options)
{
  const char *name =
      options->name && *options->name ? options->name : fnl_trace_process_read_name ();

  if (self->has_game_name)
    return 0;

  self->has_game_name = !(options->flags & FNL_TRACE_INIT_FALLBACK);
  fnl_trace_definitions_add (FNL_TRACE_KEY_NONE,
                             FNL_WIRE_RECORD (FNL_WIRE_PROCESS,
                                              FNL_WIRE_NUMBERS ((uint64_t) getpid ()),
                                              FNL_WIRE_STRINGS (name)));

  close_listener (&self->local_listener);
  if (options->flags & FNL_TRACE_INIT_NO_LOCAL_SOCKET)
    return 0;
  return (self->local_listener = fnl_trace_listen_local (name)) < 0 ? errno : 0;
}

static int
configure_tcp (FnlTraceServer *self, const FnlTraceOptions *options)
{
  const char *address = get_setting ("FENCELINE_LISTEN", options->listen);
  const char *token = get_setting ("FENCELINE_TOKEN", options->token);

  if (address == NULL || self->tcp_listener >= 0)
    return 0;

  self->token = fnl_trace_sender_heap_resize (self->token, token ? strlen (token) + 1 : 0);
  if (token != NULL && self->token == NULL)
    return ENOMEM;
  if (token != NULL)
    memcpy (self->token, token, strlen (token) + 1);
  return (self->tcp_listener = fnl_trace_listen_tcp (address, token != NULL, &self->port)) < 0
             ? errno
             : 0;
}

static int
configure_outputs (FnlTraceServer *self, const FnlTraceOptions *options)
{
  const char *path = get_setting ("FENCELINE_OUTPUT", options->output);
  const char *launcher = get_setting ("FENCELINE_CONNECT", NULL);
  FnlTraceSink *sink;
  int fd;

  if (launcher != NULL && !self->listening && (fd = fnl_trace_connect_local (launcher)) >= 0)
    add_sink (self, fd, FNL_TRACE_SINK_ADMITTED, true);

  if (path == NULL || self->has_file)
    return 0;
  if ((fd = fnl_trace_file_open (&self->file, path)) < 0)
    return errno;
  if ((sink = add_sink (self, fd, FNL_TRACE_SINK_ADMITTED, false)) == NULL)
    return EMFILE;

  sink->is_continued = self->file.is_continued;
  self->has_file = true;
  self->found = 0;
  return 0;
}

int
fnl_trace_server_configure (FnlTraceServer *self, const FnlTraceOptions *options)
{
  int output_error = configure_outputs (self, options);
  int tcp_error = configure_tcp (self, options);
  int local_error = configure_name (self, options);

  self->listening = count_listening (self) > 0;
  publish_kinds (self);
  return output_error ? output_error : tcp_error ? tcp_error : local_error;
}

int
fnl_trace_server_prepare_poll (FnlTraceServer *self, struct pollfd *fds, bool takes_commands)
{
  bool accepting = fnl_trace_now () >= self->accept_after;
  bool idle = accepting;

  FOR_EACH_SINK (sink, self)
    {
      short events =
          sink->state == FNL_TRACE_SINK_UNUSED
              ? 0
              : (sink->is_viewer && takes_commands ? POLLIN : 0) | (sink->head ? POLLOUT : 0);

      *fds++ = (struct pollfd){ .fd = events ? sink->fd : -1, .events = events };
      idle &= sink->state == FNL_TRACE_SINK_UNUSED;
    }
  *fds++ = (struct pollfd){ .fd = accepting ? self->local_listener : -1, .events = POLLIN };
  *fds = (struct pollfd){ .fd = accepting ? self->tcp_listener : -1, .events = POLLIN };
  return idle && !self->listening ? -1 : SEND_INTERVAL_MS;
}

static void
accept_viewer (FnlTraceServer *self, int listener, bool is_local)
{
  int fd = fnl_trace_accept (listener, is_local);
  FnlTraceSink *sink = fd >= 0 ? add_sink (self, fd, FNL_TRACE_SINK_STRANGER, true) : NULL;

  if (sink != NULL && !is_local)
    {
      sink->needs_token = self->token != NULL;
      sink->is_other_user = !sink->needs_token && !fnl_trace_tcp_peer_is_trusted (fd);
    }

  /* A connection that cannot be accepted stays pending, and would make every poll() return at once.
   * So accepting pauses for a while. */
  if (fd < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS))
    self->accept_after = fnl_trace_now () + ACCEPT_RETRY_MS * NS_PER_MS;
}

void
fnl_trace_server_serve (FnlTraceServer *self,
                        const struct pollfd *fds,
                        bool was_woken,
                        bool is_flush)
{
  bool may_hold_back = !is_flush && !fnl_trace_pool_is_half_taken ();

  /* Drain the threads only on request or at intervals. poll() returns each time that a slow
   * receiver can take more, and draining that often would give many small blocks. */
  if (was_woken || is_flush
      || fnl_trace_now () - self->clock.now.time >= SEND_INTERVAL_MS * NS_PER_MS)
    send_recorded (self, may_hold_back ? FNL_TRACE_DRAIN_PATIENTLY : FNL_TRACE_DRAIN_KEEP_SCOPES);

  FOR_EACH_SINK (sink, self)
    {
      if (fds++->revents & ~POLLOUT && sink->is_viewer && sink->state != FNL_TRACE_SINK_UNUSED)
        fnl_trace_sink_read (sink);
      fnl_trace_sink_write_queued (sink);
      if (sink->state == FNL_TRACE_SINK_BROKEN
          || (sink->state == FNL_TRACE_SINK_STRANGER
              && self->clock.now.time - sink->connected_at > HELLO_TIMEOUT_MS * NS_PER_MS))
        fnl_trace_sink_close (sink);
    }

  if (self->listening && count_listening (self) == 0)
    switch_to (self, false, self->default_kinds);

  if (fds[0].revents)
    accept_viewer (self, self->local_listener, true);
  if (fds[1].revents)
    accept_viewer (self, self->tcp_listener, false);
}

/* Compares in constant time, so that timing does not reveal how much of a token is right. */
static bool
is_same_token (const char *expected, const char *given)
{
  size_t length = strlen (expected);
  size_t given_length = strlen (given);
  size_t difference = length ^ given_length;

  for (size_t i = 0; i < length; i++)
    difference |= (unsigned char) (expected[i] ^ given[i < given_length ? i : given_length]);
  return difference == 0;
}

static void
greet (FnlTraceServer *self, FnlTraceSink *sink, const FnlWireFields *hello)
{
  if (hello->type != FNL_WIRE_HELLO
      || (sink->needs_token && !is_same_token (self->token, hello->token)))
    fnl_trace_sink_refuse (sink, FNL_WIRE_REFUSED_TOKEN);
  else if (sink->is_other_user)
    fnl_trace_sink_refuse (sink, FNL_WIRE_REFUSED_USER);
  else if (count_listening (self) >= MAX_LISTENING)
    fnl_trace_sink_refuse (sink, FNL_WIRE_REFUSED_BUSY);
  else
    {
      /* Send the buffered events before the new viewer joins. They may refer to definitions, such
       * as a thread's name, that have since been removed and that it will not get. */
      if (self->listening)
        send_recorded (self, FNL_TRACE_DRAIN_KEEP_SCOPES);
      switch_to (self, true, self->kinds);
      sink->state = FNL_TRACE_SINK_ADMITTED;
    }
}

bool
fnl_trace_server_next_command (FnlTraceServer *self, FnlTraceCommand *command)
{
  FnlWireFields fields = { 0 };

  FOR_EACH_SINK (sink, self)
    while (fnl_trace_sink_next_record (sink, &fields))
      {
        if (sink->state == FNL_TRACE_SINK_STRANGER)
          greet (self, sink, &fields);
        else if (fields.type == FNL_WIRE_COMMAND)
          {
            *command = (FnlTraceCommand){ (uint32_t) fields.command.version,
                                          (uint32_t) fields.command.type,
                                          (uint32_t) fields.command.kinds & FNL_TRACE_KIND_ANY,
                                          fields.command.enabled != 0, fields.text };
            if (command->type == FNL_TRACE_COMMAND_SET_KINDS)
              switch_to (self, true,
                         command->enabled ? self->kinds | command->kinds
                                          : self->kinds & ~command->kinds);
            return true;
          }
      }
  return false;
}

size_t
fnl_trace_server_count_queued (const FnlTraceServer *self)
{
  size_t size = 0;

  for (size_t i = 0; i < FNL_TRACE_MAX_SINKS; i++)
    if (fnl_trace_sink_is_listening (&self->sinks[i]))
      size += self->sinks[i].n_queued;
  return size;
}

/* Closes the sinks, after reading their input: closing a socket with unread input discards its
 * unsent output. */
static void
close_sinks (FnlTraceServer *self, bool only_finished)
{
  FOR_EACH_SINK (sink, self)
    if (!only_finished || sink->head == NULL)
      {
        if (sink->is_viewer && fnl_trace_sink_is_listening (sink))
          fnl_trace_sink_read (sink);
        fnl_trace_sink_close (sink);
      }
}

/* Writes the queues out, until they stall for FINISH_STALL_MS or FINISH_LIMIT_MS has passed. */
static void
write_last_queued (FnlTraceServer *self)
{
  int64_t start = fnl_trace_now ();
  int64_t last_progress = start;

  for (size_t left; (left = fnl_trace_server_count_queued (self)) > 0;)
    {
      int64_t now = fnl_trace_now ();

      if (now - last_progress > FINISH_STALL_MS * NS_PER_MS
          || now - start > FINISH_LIMIT_MS * NS_PER_MS)
        break;

      usleep (1000);
      FOR_EACH_SINK (sink, self)
        fnl_trace_sink_write_queued (sink);
      close_sinks (self, true);
      if (fnl_trace_server_count_queued (self) < left)
        last_progress = fnl_trace_now ();
    }
}

/* Sends the last events, with no limit on the sinks' queues, so that none are dropped. The size of
 * the pool of chunks still bounds the memory used. */
static void
send_last (FnlTraceServer *self, FnlTraceDrainMode mode)
{
  stop_listening (self);
  fnl_trace_switches_set (0);
  self->queue_limit = SIZE_MAX;

  /* A sink that fell behind resumes only at a watermark block, so write one first. */
  fnl_wire_write_mark (&self->output, FNL_WIRE_BLOCK_WATERMARK, self->clock.now.time);
  send_recorded (self, mode);
}

static void
close_all (FnlTraceServer *self, bool has_crashed)
{
  FnlTraceFound wanted =
      FNL_TRACE_FOUND_EVENTS | (self->has_game_name ? FNL_TRACE_FOUND_READINGS : 0);

  fnl_trace_file_settle (&self->file, has_crashed || self->found & wanted);
  write_last_queued (self);
  close_sinks (self, false);
  self->token = fnl_trace_sender_heap_resize (self->token, 0);
}

void
fnl_trace_server_finish (FnlTraceServer *self)
{
  self->is_quitting = true;
  send_last (self, FNL_TRACE_DRAIN_LAST);
  fnl_wire_write_mark (&self->output, FNL_WIRE_BLOCK_END, self->clock.now.time);
  close_all (self, false);

  /* Close the open scopes now that no sink is left, or they would turn up in a later stream. */
  send_recorded (self, FNL_TRACE_DRAIN_CLOSE_SCOPES);
}

void
fnl_trace_server_finish_abruptly (FnlTraceServer *self, FnlTraceExit how)
{
  self->is_quitting = how != FNL_TRACE_EXIT_SIGNAL;
  send_last (self, FNL_TRACE_DRAIN_KEEP_SCOPES);
  if (how == FNL_TRACE_EXIT_SUCCESS)
    fnl_wire_write_mark (&self->output, FNL_WIRE_BLOCK_END, self->clock.now.time);
  close_all (self, how == FNL_TRACE_EXIT_SIGNAL);
}
