#include "fnl-trace-sink.h"

#include <errno.h>
#include <unistd.h>

#include "api/fnl-trace-definitions.h"
#include "fnl-wire-codec.h"
#include "system/fnl-trace-heap.h"
#include "system/fnl-trace-process.h"
#include "system/fnl-trace-warn.h"

/* A buffer in a sink's queue of unwritten bytes. All have one size, just under a power of two, so
 * that the heap can reuse them without waste. */
struct FnlTraceQueued
{
  FnlTraceQueued *next;
  size_t size;
  size_t n_written;
  uint8_t bytes[(64 << 10) - 64];
};

void
fnl_trace_sink_open (FnlTraceSink *self, int fd, FnlTraceSinkState state)
{
  memset (self, 0, offsetof (FnlTraceSink, input));
  self->fd = fd;
  self->state = state;
  self->connected_at = self->last_watermark = fnl_trace_now ();
}

static void
pop_queued (FnlTraceSink *self)
{
  FnlTraceQueued *head = self->head;

  self->head = head->next;
  self->n_queued -= head->size - head->n_written;
  fnl_trace_sender_heap_resize (head, 0);
}

void
fnl_trace_sink_close (FnlTraceSink *self)
{
  if (self->state == FNL_TRACE_SINK_UNUSED)
    return;

  while (self->head != NULL)
    pop_queued (self);
  self->state = FNL_TRACE_SINK_UNUSED;
  close (self->fd);
}

/* The sender blocks every signal, so a closed socket or a file size limit gives an error here, and
 * no SIGPIPE or SIGXFSZ. */
static size_t
write_some (FnlTraceSink *self, const uint8_t *bytes, size_t size)
{
  size_t done = 0;

  while (done < size && self->state != FNL_TRACE_SINK_BROKEN)
    {
      ssize_t n = write (self->fd, bytes + done, size - done);

      if (n > 0)
        done += (size_t) n;
      else if (n == 0 || errno == EAGAIN)
        break;
      else if (errno != EINTR)
        {
          if (!self->is_viewer)
            fnl_trace_warn (errno, "the recording stops here");
          self->state = FNL_TRACE_SINK_BROKEN;
        }
    }
  return done;
}

static bool
make_room (FnlTraceSink *self)
{
  FnlTraceQueued *queued;

  if (self->head != NULL && self->tail->size < sizeof self->tail->bytes)
    return true;
  if ((queued = fnl_trace_sender_heap_resize (NULL, sizeof *queued)) == NULL)
    {
      self->state = FNL_TRACE_SINK_BROKEN;
      return false;
    }

  memset (queued, 0, offsetof (FnlTraceQueued, bytes));
  *(self->head ? &self->tail->next : &self->head) = queued;
  self->tail = queued;
  return true;
}

static void
send_or_queue (const uint8_t *bytes, size_t size, void *data)
{
  FnlTraceSink *self = data;
  size_t done = self->head ? 0 : write_some (self, bytes, size);

  while (done < size && self->state != FNL_TRACE_SINK_BROKEN && make_room (self))
    {
      FnlTraceQueued *tail = self->tail;
      size_t room = sizeof tail->bytes - tail->size;
      size_t part = size - done < room ? size - done : room;

      memcpy (tail->bytes + tail->size, bytes + done, part);
      tail->size += part;
      self->n_queued += part;
      done += part;
    }
}

void
fnl_trace_sink_write_queued (FnlTraceSink *self)
{
  for (FnlTraceQueued *head; (head = self->head); pop_queued (self))
    {
      size_t done = write_some (self, head->bytes + head->n_written, head->size - head->n_written);

      head->n_written += done;
      self->n_queued -= done;
      if (head->n_written < head->size)
        break;
    }
}

/* Starts the stream for a sink, or resumes it after blocks were dropped. Either way it sends all
 * definitions (the names that events refer to), since dropped blocks may have held some. */
static void
start_or_resume (FnlTraceSink *self, int64_t time)
{
  FnlWireOutput output = { send_or_queue, self, fnl_trace_sender_heap_resize };
  bool resuming = self->state == FNL_TRACE_SINK_DROPPING;

  self->state = FNL_TRACE_SINK_RECEIVING;
  if (resuming)
    fnl_wire_write_record (
        &output, FNL_WIRE_BLOCK_EVENTS, self->last_watermark,
        FNL_WIRE_RECORD (FNL_WIRE_GAP,
                         FNL_WIRE_FIELDS (gap,
                                          .length = fnl_wire_length (self->last_watermark, time),
                                          .n_events = 0, .n_bytes = self->n_dropped)));
  else if (!self->is_continued)
    fnl_wire_write_header (&output);

  if (!resuming && !self->is_viewer)
    fnl_wire_write_record (&output, FNL_WIRE_BLOCK_PROGRAM, 0,
                           FNL_WIRE_RECORD (FNL_WIRE_PROGRAM,
                                            .numbers = fnl_trace_process_get_identity (),
                                            .n_numbers = FNL_TRACE_IDENTITY_SIZE));

  fnl_trace_definitions_write_all (&output);
  self->n_dropped = 0;
}

void
fnl_trace_sink_offer (FnlTraceSink *self, const uint8_t *block, size_t size, size_t limit)
{
  FnlWireBlockHeader header;
  bool is_mark;

  if (!fnl_trace_sink_is_listening (self) || !fnl_wire_parse_block_header (block, &header))
    return;

  is_mark = header.type == FNL_WIRE_BLOCK_END || header.type == FNL_WIRE_BLOCK_WATERMARK;
  fnl_trace_sink_write_queued (self);

  /* A sink that was dropping blocks resumes only at a watermark, the block that follows each round
   * of all threads' data. The gap then ends at the same time on all threads. */
  if (self->state == FNL_TRACE_SINK_ADMITTED
      || (self->state == FNL_TRACE_SINK_DROPPING && is_mark && self->n_queued <= limit / 2))
    start_or_resume (self, header.time);
  else if (self->state == FNL_TRACE_SINK_RECEIVING && self->n_queued + size > limit)
    self->state = FNL_TRACE_SINK_DROPPING;

  if (self->state != FNL_TRACE_SINK_RECEIVING)
    {
      self->n_dropped += size;
      return;
    }

  send_or_queue (block, size, self);
  if (is_mark)
    self->last_watermark = header.time;
}

void
fnl_trace_sink_refuse (FnlTraceSink *self, FnlWireRefusal reason)
{
  FnlWireOutput output = { send_or_queue, self, fnl_trace_sender_heap_resize };

  fnl_wire_write_header (&output);
  fnl_wire_write_record (&output, FNL_WIRE_BLOCK_DEFINITIONS, 0,
                         FNL_WIRE_RECORD (FNL_WIRE_REFUSED, FNL_WIRE_NUMBERS (reason)));
  self->state = FNL_TRACE_SINK_BROKEN;
}

void
fnl_trace_sink_read (FnlTraceSink *self)
{
  ssize_t n = read (self->fd, self->input + self->n_input, sizeof self->input - self->n_input);

  if (n > 0)
    self->n_input += (size_t) n;
  else if (n == 0 || (errno != EAGAIN && errno != EINTR))
    self->state = FNL_TRACE_SINK_BROKEN;
}

static void
consume_input (FnlTraceSink *self, size_t size)
{
  self->n_input -= size;
  self->input_cursor = 0;
  memmove (self->input, self->input + size, self->n_input);
}

static bool
reject_input (FnlTraceSink *self)
{
  self->state = FNL_TRACE_SINK_BROKEN;
  return false;
}

/* Whether the input starts with a complete, valid block. */
static bool
peek_block (FnlTraceSink *self, FnlWireBlockHeader *header)
{
  if (!self->has_read_header)
    {
      if (memcmp (self->input, FNL_WIRE_MAGIC,
                  self->n_input < FNL_WIRE_MAGIC_SIZE ? self->n_input : FNL_WIRE_MAGIC_SIZE)
          != 0)
        return reject_input (self);
      if (self->n_input < FNL_WIRE_HEADER_SIZE)
        return false;

      consume_input (self, FNL_WIRE_HEADER_SIZE);
      self->has_read_header = true;
    }

  if (self->n_input < FNL_WIRE_BLOCK_HEADER_SIZE)
    return false;
  if (!fnl_wire_parse_block_header (self->input, header)
      || header->stored_size > FNL_WIRE_MAX_COMMAND_PAYLOAD)
    return reject_input (self);
  if (self->n_input < FNL_WIRE_BLOCK_HEADER_SIZE + header->stored_size)
    return false;
  if (self->input_cursor == 0
      && header->checksum
             != fnl_wire_checksum (self->input + FNL_WIRE_BLOCK_HEADER_SIZE, header->stored_size))
    return reject_input (self);
  return true;
}

bool
fnl_trace_sink_next_record (FnlTraceSink *self, FnlWireFields *fields)
{
  const uint8_t *payload = self->input + FNL_WIRE_BLOCK_HEADER_SIZE;
  FnlWireBlockHeader header;

  while (self->state != FNL_TRACE_SINK_UNUSED && self->state != FNL_TRACE_SINK_BROKEN
         && peek_block (self, &header))
    {
      const uint8_t *next;

      if (header.type != FNL_WIRE_BLOCK_COMMANDS || header.codec != FNL_WIRE_CODEC_NONE
          || self->input_cursor == header.stored_size)
        {
          consume_input (self, FNL_WIRE_BLOCK_HEADER_SIZE + header.stored_size);
          continue;
        }

      if ((next = fnl_wire_parse_record (payload + self->input_cursor, payload + header.stored_size,
                                         fields))
          == NULL)
        return reject_input (self);

      self->input_cursor = (size_t) (next - payload);
      return true;
    }
  return false;
}
