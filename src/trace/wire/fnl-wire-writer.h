/* Writing a .fnl stream: the trace library, the exporter and the benchmarks all do it with this.
 *
 * A file is fnl_wire_write_header(), blocks, and fnl_wire_write_mark() with FNL_WIRE_BLOCK_END.
 * Definitions must be flushed before the blocks that use them. */

#pragma once

#include <stdlib.h>

#include "fnl-wire.h"

/* Like realloc(), and frees for a @size of 0. */
typedef void *(*FnlWireResizeFunc) (void *memory, size_t size);

/* The destination of a stream. Each call of @write is given exactly one whole block. */
typedef struct
{
  void (*write) (const uint8_t *bytes, size_t size, void *data);
  void *data;
  FnlWireResizeFunc resize; /* for the writer's own memory; NULL uses realloc() */
  bool out_of_memory;       /* set once data was lost for lack of memory */
} FnlWireOutput;

typedef struct
{
  uint8_t *data;
  size_t size;
  size_t capacity;
} FnlWireBuffer;

/* Gathers records into blocks of one type and thread. */
typedef struct
{
  FnlWireOutput *output;
  FnlWireBlockType type;
  uint32_t thread;
  FnlWireBuffer block; /* the payload of the block being filled; empty after a flush */
  int64_t time;
  int64_t latest;
} FnlWireRecords;

typedef struct
{
  int64_t start;
  uint32_t site;
  uint32_t flags;
  uint32_t tag; /* for the caller's own use; not written to the stream */
  char *name;   /* the name of a scope that has no site id; otherwise NULL */
} FnlWireOpenScope;

/* Gathers the begins and ends of one thread into blocks that can each be read alone. */
typedef struct
{
  FnlWireRecords records;
  FnlWireOpenScope *open;
  size_t depth;
  size_t capacity;
} FnlWireScopes;

enum
{
  FNL_WIRE_BLOCK_TARGET = 1 << 16,
  FNL_WIRE_MAX_STRING = 1 << 18, /* longer strings are truncated */
};

void fnl_wire_write_header (FnlWireOutput *output);

/* Writes a block without a payload: the end block, or a watermark, which says that all events
 * before @time have been written. */
void fnl_wire_write_mark (FnlWireOutput *output, FnlWireBlockType type, int64_t time);

/* Writes a block that has one record. */
void fnl_wire_write_record (FnlWireOutput *output,
                            FnlWireBlockType type,
                            int64_t time,
                            const FnlWireRecord *record);

/* The length of @string, cut to at most @limit bytes at a UTF-8 character boundary. */
size_t fnl_wire_string_length (const char *string, size_t limit);

/* fnl_wire_records_flush() writes the block and frees its memory, so FnlWireRecords needs no other
 * cleanup. */
void fnl_wire_records_init (FnlWireRecords *self,
                            FnlWireOutput *output,
                            FnlWireBlockType type,
                            uint32_t thread);
void fnl_wire_records_add (FnlWireRecords *self, int64_t time, const FnlWireRecord *record);
void fnl_wire_records_flush (FnlWireRecords *self);

/* Starts writing a thread's scopes. All fnl_wire_scopes functions clamp a time to that of the
 * previous entry if it is earlier, and ignore an end or a record when no scope is open. */
void fnl_wire_scopes_init (FnlWireScopes *self, FnlWireOutput *output, uint32_t thread);
void fnl_wire_scopes_begin_named (FnlWireScopes *self,
                                  int64_t time,
                                  const char *name,
                                  uint32_t flags);
void fnl_wire_scopes_add_record (FnlWireScopes *self, const FnlWireRecord *record);
void fnl_wire_scopes_flush (FnlWireScopes *self);

/* Flushes and frees. Scopes that are still open stay so in the stream. */
void fnl_wire_scopes_clear (FnlWireScopes *self);

void fnl_wire_output_free (FnlWireOutput *output, void *memory);

/* The slow path of the inline functions: makes room for one more entry and one more open scope. */
bool fnl_wire_scopes_prepare (FnlWireScopes *self, int64_t time);

static inline bool
fnl_wire_scopes_put_entry (FnlWireScopes *self, int64_t time, FnlWireScopeOp op, uint32_t site)
{
  FnlWireRecords *records = &self->records;
  uint64_t delta = fnl_wire_length (records->time, time);
  uint8_t *out;

  if (__builtin_expect (records->block.size - 1 >= FNL_WIRE_BLOCK_TARGET
                            || self->depth == self->capacity || delta >> 61,
                        0))
    {
      if (!fnl_wire_scopes_prepare (self, time))
        return false;
      delta = fnl_wire_length (records->time, time);
    }

  records->time = time > records->time ? time : records->time;
  out = fnl_wire_put_varint (records->block.data + records->block.size,
                             delta << FNL_WIRE_SCOPE_OP_BITS | op);
  if (op == FNL_WIRE_SCOPE_BEGIN || op == FNL_WIRE_SCOPE_BEGIN_NAMED)
    out = fnl_wire_put_varint (out, site);
  records->block.size = (size_t) (out - records->block.data);
  return true;
}

static inline void
fnl_wire_scopes_begin (FnlWireScopes *self, int64_t time, uint32_t site)
{
  if (fnl_wire_scopes_put_entry (self, time, FNL_WIRE_SCOPE_BEGIN, site))
    self->open[self->depth++] = (FnlWireOpenScope){ .start = self->records.time, .site = site };
}

static inline void
fnl_wire_scopes_end (FnlWireScopes *self, int64_t time)
{
  if (self->depth == 0)
    return;

  fnl_wire_scopes_put_entry (self, time, FNL_WIRE_SCOPE_END, 0);
  if (self->open[--self->depth].name != NULL)
    fnl_wire_output_free (self->records.output, self->open[self->depth].name);
}
