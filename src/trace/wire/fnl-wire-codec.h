/* XXH32 and an LZ4 compressor of our own, so that a game need not link libxxhash or liblz4. */

#pragma once

#include <stddef.h>
#include <stdint.h>

/* XXH32 with a seed of 0. */
uint32_t fnl_wire_checksum (const uint8_t *data, size_t size);

/* Writes an LZ4 block and returns its size, or 0 if it does not fit in @capacity. */
size_t fnl_wire_compress (const uint8_t *data, size_t size, uint8_t *out, size_t capacity);
