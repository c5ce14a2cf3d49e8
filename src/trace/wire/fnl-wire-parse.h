/* Reading the headers and records of a .fnl stream. Nothing here trusts its input. */

#pragma once

#include "fnl-wire.h"

enum
{
  FNL_WIRE_MAX_NUMBERS = 16,
  FNL_WIRE_MAX_STRINGS = 4,
};

/* A record that was read. What it lacks is 0 or empty, and what it has beyond these is skipped. */
typedef struct
{
  uint64_t type;
  uint64_t thread;
  int64_t time; /* carries over from the record before, so start a block with 0 */
  uint64_t numbers[FNL_WIRE_MAX_NUMBERS];
  const char *strings[FNL_WIRE_MAX_STRINGS]; /* point into the input; may not be UTF-8 */
} FnlWireFields;

/* Checks the magic, the checksum and the sizes in FNL_WIRE_BLOCK_HEADER_SIZE bytes. */
bool fnl_wire_parse_block_header (const uint8_t *bytes, FnlWireBlockHeader *header);

/* These return the end of what they read, or NULL if it does not end by @end. */
const uint8_t *fnl_wire_parse_varint (const uint8_t *in, const uint8_t *end, uint64_t *value);
const uint8_t *fnl_wire_parse_string (const uint8_t *in, const uint8_t *end, const char **string);
const uint8_t *fnl_wire_parse_record (const uint8_t *in, const uint8_t *end, FnlWireFields *fields);
