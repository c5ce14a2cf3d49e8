#include "fnl-wire-writer.h"

#include "fnl-wire-codec.h"

enum
{
  ENTRY_ROOM = 2 * FNL_WIRE_MAX_VARINT,
  /* The most bytes that the start of a block spends on listing the scopes that are open. */
  RESTATED_LIMIT = FNL_WIRE_BLOCK_TARGET / 4,
};

static void *
resize (FnlWireOutput *output, void *memory, size_t size)
{
  return output->resize ? output->resize (memory, size) : realloc (memory, size);
}

void
fnl_wire_output_free (FnlWireOutput *output, void *memory)
{
  if (memory != NULL && output->resize != NULL)
    output->resize (memory, 0);
  else
    free (memory);
}

static void
fill_block_header (uint8_t *bytes, const FnlWireBlockHeader *header)
{
  memcpy (bytes, FNL_WIRE_BLOCK_MAGIC, FNL_WIRE_BLOCK_MAGIC_SIZE);
  fnl_wire_store32 (bytes + 4, header->type | (uint32_t) header->codec << 8);
  fnl_wire_store32 (bytes + 8, header->thread);
  fnl_wire_store32 (bytes + 12, header->stored_size);
  fnl_wire_store32 (bytes + 16, header->size);
  fnl_wire_store32 (bytes + 20,
                    fnl_wire_checksum (bytes + FNL_WIRE_BLOCK_HEADER_SIZE, header->stored_size));
  fnl_wire_store64 (bytes + 24, (uint64_t) header->time);
  fnl_wire_store32 (bytes + 32, fnl_wire_checksum (bytes, 32));
}

void
fnl_wire_write_header (FnlWireOutput *output)
{
  uint8_t bytes[FNL_WIRE_HEADER_SIZE] = FNL_WIRE_MAGIC;

  fnl_wire_store32 (bytes + 8, FNL_WIRE_MAJOR | FNL_WIRE_MINOR << 16);
  output->write (bytes, sizeof bytes, output->data);
}

void
fnl_wire_write_mark (FnlWireOutput *output, FnlWireBlockType type, int64_t time)
{
  uint8_t bytes[FNL_WIRE_BLOCK_HEADER_SIZE];

  fill_block_header (bytes, &(FnlWireBlockHeader){ .type = type, .time = time });
  output->write (bytes, sizeof bytes, output->data);
}

void
fnl_wire_write_record (FnlWireOutput *output,
                       FnlWireBlockType type,
                       int64_t time,
                       const FnlWireRecord *record)
{
  FnlWireRecords records;

  fnl_wire_records_init (&records, output, type, 0);
  fnl_wire_records_add (&records, time, record);
  fnl_wire_records_flush (&records);
}

size_t
fnl_wire_string_length (const char *string, size_t limit)
{
  size_t length = string ? strnlen (string, limit) : 0;

  if (length == limit)
    while (length > 0 && limit - length < 3 && (string[length] & 0xc0) == 0x80)
      length--;
  return length;
}

static uint8_t *
put_string (uint8_t *out, const char *string)
{
  size_t length = fnl_wire_string_length (string, FNL_WIRE_MAX_STRING);

  if (length > 0)
    memcpy (out, string, length);
  out[length] = 0;
  return out + length + 1;
}

/* Makes room for @size more bytes, and returns where they go, or NULL. It allocates enough to fill
 * the block to FNL_WIRE_BLOCK_TARGET, so that the inline writers need no check. */
static uint8_t *
reserve (FnlWireRecords *self, size_t size)
{
  FnlWireBuffer *block = &self->block;

  if (block->size + size > block->capacity)
    {
      size_t capacity = block->size + size + FNL_WIRE_BLOCK_TARGET + ENTRY_ROOM;
      uint8_t *data = resize (self->output, block->data, capacity);

      if (data == NULL)
        {
          /* Out of memory. Drop the whole block, since it may end in half an entry. */
          fnl_wire_output_free (self->output, block->data);
          *block = (FnlWireBuffer){ 0 };
          self->output->out_of_memory = true;
          return NULL;
        }
      block->data = data;
      block->capacity = capacity;
    }
  return block->data + block->size;
}

static void
put_record (FnlWireRecords *self, uint64_t delta, const FnlWireRecord *record)
{
  enum
  {
    HEAD_ROOM = 5 * FNL_WIRE_MAX_VARINT
  };
  size_t room = HEAD_ROOM + (record->n_numbers + 1) * FNL_WIRE_MAX_VARINT;
  uint8_t *out, *body, *end;

  for (uint32_t i = 0; i < record->n_strings; i++)
    room += fnl_wire_string_length (record->strings[i], FNL_WIRE_MAX_STRING) + 1;
  if ((out = reserve (self, room)) == NULL)
    return;

  /* The size precedes the body, so the body is built further on and then moved into place. */
  body = out + HEAD_ROOM;
  end = fnl_wire_put_varint (body, record->n_numbers);
  for (uint32_t i = 0; i < record->n_numbers; i++)
    end = fnl_wire_put_varint (end, record->numbers[i]);
  for (uint32_t i = 0; i < record->n_strings; i++)
    end = put_string (end, record->strings[i]);

  out = fnl_wire_put_varint (out, record->type);
  out = fnl_wire_put_varint (out, delta);
  out = fnl_wire_put_varint (out, record->thread);
  out = fnl_wire_put_varint (out, (uint64_t) (end - body));
  memmove (out, body, (size_t) (end - body));
  self->block.size = (size_t) (out - self->block.data + (end - body));
}

void
fnl_wire_records_init (FnlWireRecords *self,
                       FnlWireOutput *output,
                       FnlWireBlockType type,
                       uint32_t thread)
{
  *self = (FnlWireRecords){ .output = output, .type = type, .thread = thread, .time = INT64_MIN };
}

void
fnl_wire_records_add (FnlWireRecords *self, int64_t time, const FnlWireRecord *record)
{
  uint64_t previous = self->block.size ? (uint64_t) self->time : 0;

  if (self->block.size == 0 || time > self->latest)
    self->latest = time;
  self->time = time;
  put_record (self, fnl_wire_from_signed ((int64_t) ((uint64_t) time - previous)), record);

  if (self->block.size >= FNL_WIRE_BLOCK_TARGET)
    fnl_wire_records_flush (self);
}

static void
write_block (FnlWireRecords *self, uint8_t *bytes)
{
  uint8_t *payload = bytes + FNL_WIRE_BLOCK_HEADER_SIZE;
  uint32_t size = (uint32_t) self->block.size;
  FnlWireBlockHeader header = { .type = self->type,
                                .codec = FNL_WIRE_CODEC_LZ4,
                                .thread = self->thread,
                                .size = size,
                                .time = self->latest };

  /* Do not compress commands and program records, which the trace library must read and has no
   * decompressor for. Nor compress the user's notes, so that any tool can get them out of a damaged
   * file. */
  if (self->type != FNL_WIRE_BLOCK_COMMANDS && self->type != FNL_WIRE_BLOCK_PROGRAM
      && self->type != FNL_WIRE_BLOCK_NOTES)
    header.stored_size =
        (uint32_t) fnl_wire_compress (self->block.data, size, payload, size - size / 16);
  if (header.stored_size == 0)
    {
      header.codec = FNL_WIRE_CODEC_NONE;
      header.stored_size = size;
      memcpy (payload, self->block.data, size);
    }
  fill_block_header (bytes, &header);

  /* A block that defines names is written twice, so that damage to one copy does not lose them for
   * the whole trace. */
  for (int i = self->type == FNL_WIRE_BLOCK_DEFINITIONS ? 2 : 1; i > 0; i--)
    self->output->write (bytes, FNL_WIRE_BLOCK_HEADER_SIZE + header.stored_size,
                         self->output->data);
}

void
fnl_wire_records_flush (FnlWireRecords *self)
{
  uint8_t *bytes;

  if (self->block.size == 0)
    return;

  if ((bytes = resize (self->output, NULL, FNL_WIRE_BLOCK_HEADER_SIZE + self->block.size)))
    write_block (self, bytes);
  else
    self->output->out_of_memory = true;

  fnl_wire_output_free (self->output, bytes);
  fnl_wire_output_free (self->output, self->block.data);
  self->block = (FnlWireBuffer){ 0 };
}

void
fnl_wire_scopes_init (FnlWireScopes *self, FnlWireOutput *output, uint32_t thread)
{
  *self = (FnlWireScopes){ 0 };
  fnl_wire_records_init (&self->records, output, FNL_WIRE_BLOCK_SCOPES, thread);
}

static size_t
count_restated (const FnlWireScopes *self)
{
  size_t room = 0;

  for (size_t i = 0; i < self->depth; i++)
    {
      room += 3 * FNL_WIRE_MAX_VARINT + fnl_wire_string_length (self->open[i].name, RESTATED_LIMIT);
      if (room > RESTATED_LIMIT)
        return i;
    }
  return self->depth;
}

/* Starts a block of scopes. It restates the time and the scopes that are open, so that it can be
 * read without the blocks before it. */
static bool
start_block (FnlWireScopes *self, int64_t time)
{
  FnlWireRecords *records = &self->records;
  size_t n_restated = count_restated (self);
  uint8_t *out = reserve (records, RESTATED_LIMIT + 4 * FNL_WIRE_MAX_VARINT);

  if (out == NULL)
    return false;

  if (time > records->time)
    records->time = time;
  out = fnl_wire_put_varint (out, fnl_wire_from_signed (records->time));
  out = fnl_wire_put_varint (out, self->depth);
  out = fnl_wire_put_varint (out, n_restated);
  for (const FnlWireOpenScope *scope = self->open; scope < self->open + n_restated; scope++)
    {
      out = fnl_wire_put_varint (out, fnl_wire_length (scope->start, records->time));
      out = fnl_wire_put_varint (out,
                                 scope->name ? FNL_WIRE_SCOPE_BEGIN_NAMED : FNL_WIRE_SCOPE_BEGIN);
      out = fnl_wire_put_varint (out, scope->name ? scope->flags : scope->site);
      if (scope->name)
        out = put_string (out, scope->name);
    }

  records->block.size = (size_t) (out - records->block.data);
  return true;
}

bool
fnl_wire_scopes_prepare (FnlWireScopes *self, int64_t time)
{
  if (self->depth == self->capacity)
    {
      size_t capacity = self->capacity ? 2 * self->capacity : 32;
      FnlWireOpenScope *open = resize (self->records.output, self->open, capacity * sizeof *open);

      if (open == NULL)
        {
          self->records.output->out_of_memory = true;
          return false;
        }
      self->open = open;
      self->capacity = capacity;
    }

  fnl_wire_scopes_flush (self);
  return start_block (self, time);
}

void
fnl_wire_scopes_begin_named (FnlWireScopes *self, int64_t time, const char *name, uint32_t flags)
{
  FnlWireRecords *records = &self->records;
  size_t length = fnl_wire_string_length (name, FNL_WIRE_MAX_STRING);
  char *copy = resize (records->output, NULL, length + 1);
  uint8_t *out;

  if (copy == NULL || !fnl_wire_scopes_put_entry (self, time, FNL_WIRE_SCOPE_BEGIN_NAMED, flags))
    {
      records->output->out_of_memory = true;
      fnl_wire_output_free (records->output, copy);
      return;
    }

  *(char *) mempcpy (copy, length > 0 ? name : "", length) = 0;
  self->open[self->depth++] =
      (FnlWireOpenScope){ .start = records->time, .flags = flags, .name = copy };
  if ((out = reserve (records, length + 1)))
    records->block.size = (size_t) (put_string (out, copy) - records->block.data);
}

void
fnl_wire_scopes_add_record (FnlWireScopes *self, const FnlWireRecord *record)
{
  if (self->depth > 0
      && fnl_wire_scopes_put_entry (self, self->records.time, FNL_WIRE_SCOPE_RECORD, 0))
    put_record (&self->records, 0, record);
}

void
fnl_wire_scopes_flush (FnlWireScopes *self)
{
  self->records.latest = self->records.time;
  fnl_wire_records_flush (&self->records);
}

void
fnl_wire_scopes_clear (FnlWireScopes *self)
{
  fnl_wire_scopes_flush (self);
  while (self->depth > 0)
    fnl_wire_output_free (self->records.output, self->open[--self->depth].name);
  fnl_wire_output_free (self->records.output, self->open);
  self->open = NULL;
  self->capacity = 0;
}
