/* A sink is one receiver of the stream, a file or a viewer, with its queue of unwritten bytes. */

#pragma once

#include "api/fnl-trace-core.h"
#include "fnl-wire-parse.h"
#include "fnl-wire-writer.h"

typedef enum
{
  FNL_TRACE_SINK_UNUSED,
  FNL_TRACE_SINK_STRANGER, /* connected, but its handshake has not arrived yet */
  /* Accepted, but not yet sent the stream's header and the names defined so far. */
  FNL_TRACE_SINK_ADMITTED,
  FNL_TRACE_SINK_RECEIVING,
  FNL_TRACE_SINK_DROPPING, /* fell behind, so its blocks are dropped until it has caught up */
  FNL_TRACE_SINK_BROKEN,
} FnlTraceSinkState;

typedef struct FnlTraceQueued FnlTraceQueued;

typedef struct
{
  FnlTraceSinkState state;
  int fd;
  bool is_viewer;
  bool is_continued; /* the sink appends to a file that already has the stream's header */
  bool needs_token;
  bool is_other_user;
  int64_t connected_at;

  FnlTraceQueued *head;
  FnlTraceQueued *tail;
  size_t n_queued;
  int64_t last_watermark;
  uint64_t n_dropped;

  bool has_read_header;
  size_t n_input;
  /* The offset of the next record in the first block of `input`. While it is 0, the block's
   * checksum has yet to be verified. */
  size_t input_cursor;
  uint8_t input[FNL_WIRE_BLOCK_HEADER_SIZE + FNL_WIRE_MAX_COMMAND_PAYLOAD];
} FnlTraceSink;

void fnl_trace_sink_open (FnlTraceSink *self, int fd, FnlTraceSinkState state);
void fnl_trace_sink_close (FnlTraceSink *self);

static inline bool
fnl_trace_sink_is_listening (const FnlTraceSink *self)
{
  return self->state >= FNL_TRACE_SINK_ADMITTED && self->state <= FNL_TRACE_SINK_DROPPING;
}

/* Writes a block, queues it, or drops it if more than @limit bytes would be queued. */
void fnl_trace_sink_offer (FnlTraceSink *self, const uint8_t *block, size_t size, size_t limit);

/* Tells a viewer why it is refused, and marks the sink as broken. */
void fnl_trace_sink_refuse (FnlTraceSink *self, FnlWireRefusal reason);

/* Writes what is queued, as far as that goes without waiting. */
void fnl_trace_sink_write_queued (FnlTraceSink *self);

/* Reads the viewer's input. An error or the end of the input marks the sink as broken. */
void fnl_trace_sink_read (FnlTraceSink *self);

/* Parses the viewer's next record, if a whole one has come. Its strings last until the next call.
 * Invalid input marks the sink as broken. */
bool fnl_trace_sink_next_record (FnlTraceSink *self, FnlWireFields *fields);
