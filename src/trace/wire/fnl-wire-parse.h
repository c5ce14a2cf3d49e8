/* Reading the headers and records of a .fnl stream. Nothing here trusts its input. */

#pragma once

#include "fnl-wire.h"

/* Checks the magic, the checksum and the sizes in FNL_WIRE_BLOCK_HEADER_SIZE bytes. */
bool fnl_wire_parse_block_header (const uint8_t *bytes, FnlWireBlockHeader *header);

/* Each parser returns the end of what it read, or NULL if @in is NULL or the item does not fit
 * before @end. */
const uint8_t *fnl_wire_parse_varint (const uint8_t *in, const uint8_t *end, uint64_t *value);
const uint8_t *fnl_wire_parse_string (const uint8_t *in, const uint8_t *end, const char **string);
const uint8_t *fnl_wire_parse_record (const uint8_t *in, const uint8_t *end, FnlWireFields *fields);
