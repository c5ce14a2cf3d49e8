#include "fnl-wire-parse.h"

#include "fnl-wire-codec.h"

bool
fnl_wire_parse_block_header (const uint8_t *bytes, FnlWireBlockHeader *header)
{
  if (memcmp (bytes, FNL_WIRE_BLOCK_MAGIC, FNL_WIRE_BLOCK_MAGIC_SIZE) != 0
      || fnl_wire_load32 (bytes + 32) != fnl_wire_checksum (bytes, 32))
    return false;

  *header = (FnlWireBlockHeader){
    .type = bytes[4],
    .codec = bytes[5],
    .thread = fnl_wire_load32 (bytes + 8),
    .stored_size = fnl_wire_load32 (bytes + 12),
    .size = fnl_wire_load32 (bytes + 16),
    .checksum = fnl_wire_load32 (bytes + 20),
    .time = (int64_t) fnl_wire_load64 (bytes + 24),
  };
  return header->stored_size <= FNL_WIRE_MAX_PAYLOAD && header->size <= FNL_WIRE_MAX_PAYLOAD;
}

const uint8_t *
fnl_wire_parse_varint (const uint8_t *in, const uint8_t *end, uint64_t *value)
{
  uint8_t padded[FNL_WIRE_MAX_VARINT] = { 0 };
  ptrdiff_t size;

  if (in == NULL)
    return NULL;
  if (end - in >= FNL_WIRE_MAX_VARINT)
    return fnl_wire_get_varint (in, value);

  memcpy (padded, in, (size_t) (end - in));
  size = fnl_wire_get_varint (padded, value) - padded;
  return size <= end - in ? in + size : NULL;
}

const uint8_t *
fnl_wire_parse_string (const uint8_t *in, const uint8_t *end, const char **string)
{
  const uint8_t *nul = in ? memchr (in, 0, (size_t) (end - in)) : NULL;

  if (nul == NULL)
    return NULL;

  *string = (const char *) in;
  return nul + 1;
}

static bool
parse_body (const uint8_t *in, const uint8_t *end, FnlWireFields *fields)
{
  uint64_t n_numbers = 0;
  uint64_t skipped;

  memset (fields->numbers, 0, sizeof fields->numbers);
  in = fnl_wire_parse_varint (in, end, &n_numbers);
  for (uint64_t i = 0; in && i < n_numbers; i++)
    in = fnl_wire_parse_varint (in, end, i < FNL_WIRE_MAX_NUMBERS ? &fields->numbers[i] : &skipped);

  for (size_t i = 0; i < FNL_WIRE_MAX_STRINGS; i++)
    {
      fields->strings[i] = "";
      if (in != end)
        in = fnl_wire_parse_string (in, end, &fields->strings[i]);
    }
  return in != NULL;
}

const uint8_t *
fnl_wire_parse_record (const uint8_t *in, const uint8_t *end, FnlWireFields *fields)
{
  uint64_t delta = 0;
  uint64_t size = 0;

  in = fnl_wire_parse_varint (in, end, &fields->type);
  in = fnl_wire_parse_varint (in, end, &delta);
  in = fnl_wire_parse_varint (in, end, &fields->thread);
  in = fnl_wire_parse_varint (in, end, &size);
  if (in == NULL || size > (uint64_t) (end - in) || !parse_body (in, in + size, fields))
    return NULL;

  fields->body = in;
  fields->body_end = in + size;
  fields->time = (int64_t) ((uint64_t) fields->time + (uint64_t) fnl_wire_to_signed (delta));
  return in + size;
}
