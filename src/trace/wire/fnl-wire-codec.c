#include "fnl-wire-codec.h"

#include "fnl-wire.h"

#define PRIME1 0x9e3779b1u
#define PRIME2 0x85ebca77u
#define PRIME3 0xc2b2ae3du
#define PRIME4 0x27d4eb2fu
#define PRIME5 0x165667b1u

static inline uint32_t
rotate (uint32_t value, unsigned int bits)
{
  return value << bits | value >> (32 - bits);
}

static inline uint32_t
mix_lane (uint32_t lane, const uint8_t *data)
{
  lane = rotate (lane + fnl_wire_load32 (data) * PRIME2, 13) * PRIME1;
  /* This stops the compiler from vectorising the loop, which would halve its speed. */
  __asm__("" : "+r"(lane));
  return lane;
}

uint32_t
fnl_wire_checksum (const uint8_t *data, size_t size)
{
  const uint8_t *end = data + size;
  uint32_t hash = PRIME5;

  if (size >= 16)
    {
      uint32_t a = PRIME1 + PRIME2, b = PRIME2, c = 0, d = -PRIME1;

      for (; end - data >= 16; data += 16)
        {
          a = mix_lane (a, data);
          b = mix_lane (b, data + 4);
          c = mix_lane (c, data + 8);
          d = mix_lane (d, data + 12);
        }
      hash = rotate (a, 1) + rotate (b, 7) + rotate (c, 12) + rotate (d, 18);
    }

  hash += (uint32_t) size;
  for (; end - data >= 4; data += 4)
    hash = rotate (hash + fnl_wire_load32 (data) * PRIME3, 17) * PRIME4;
  for (; data < end; data++)
    hash = rotate (hash + *data * PRIME5, 11) * PRIME1;

  hash = (hash ^ hash >> 15) * PRIME2;
  hash = (hash ^ hash >> 13) * PRIME3;
  return hash ^ hash >> 16;
}

enum
{
  HASH_BITS = 12,
  MIN_MATCH = 4,
  WORTHWHILE_MATCH = 6, /* shorter matches save a byte at most, and slow down writer and reader */
  MAX_DISTANCE = 65535,
  LAST_LITERALS = 5,   /* an LZ4 block must end with this many literals */
  LAST_MATCH_GAP = 12, /* no match may start this near the end */
  NIBBLE = 15,
};

static uint8_t *
put_long_length (uint8_t *out, size_t length)
{
  if (length < NIBBLE)
    return out;

  for (length -= NIBBLE; length >= 255; length -= 255)
    *out++ = 255;
  *out++ = (uint8_t) length;
  return out;
}

/* Writes literals, then a match unless @distance is 0. Returns NULL if there is no room. */
static uint8_t *
put_sequence (uint8_t *out,
              const uint8_t *out_end,
              const uint8_t *literals,
              size_t n_literals,
              size_t distance,
              size_t match)
{
  size_t extra = distance ? match - MIN_MATCH : 0;

  if ((size_t) (out_end - out) < n_literals + n_literals / 255 + extra / 255 + 5)
    return NULL;

  *out++ = (uint8_t) ((n_literals < NIBBLE ? n_literals : NIBBLE) << 4
                      | (extra < NIBBLE ? extra : NIBBLE));
  out = put_long_length (out, n_literals);
  memcpy (out, literals, n_literals);
  out += n_literals;
  if (distance == 0)
    return out;

  *out++ = (uint8_t) distance;
  *out++ = (uint8_t) (distance >> 8);
  return put_long_length (out, extra);
}

static size_t
measure_match (const uint8_t *here, const uint8_t *earlier, size_t limit)
{
  size_t length = 0;

  for (; length + 8 <= limit; length += 8)
    {
      uint64_t difference = fnl_wire_load64 (here + length) ^ fnl_wire_load64 (earlier + length);

      if (difference)
        return length + (size_t) __builtin_ctzll (difference) / 8;
    }
  while (length < limit && here[length] == earlier[length])
    length++;
  return length;
}

size_t
fnl_wire_compress (const uint8_t *data, size_t size, uint8_t *out, size_t capacity)
{
  const unsigned int unused_bits = 64 - 8 * WORTHWHILE_MATCH;
  uint32_t seen[1 << HASH_BITS] = { 0 };
  uint8_t *cursor = out;
  size_t literals = 0;
  size_t misses = 0;

  for (size_t at = 1; at + LAST_MATCH_GAP < size;)
    {
      uint64_t key = fnl_wire_load64 (data + at) << unused_bits;
      uint32_t *slot = &seen[key * UINT64_C (0x9e3779b97f4a7c15) >> (64 - HASH_BITS)];
      size_t earlier = *slot;
      size_t length;

      *slot = (uint32_t) at;
      if (at - earlier > MAX_DISTANCE || fnl_wire_load64 (data + earlier) << unused_bits != key)
        {
          at += 1 + misses++ / 32; /* take longer steps through data that does not compress */
          continue;
        }

      length = measure_match (data + at, data + earlier, size - LAST_LITERALS - at);
      cursor = put_sequence (cursor, out + capacity, data + literals, at - literals, at - earlier,
                             length);
      if (cursor == NULL)
        return 0;

      at += length;
      literals = at;
      misses = 0;
    }

  cursor = put_sequence (cursor, out + capacity, data + literals, size - literals, 0, 0);
  return cursor ? (size_t) (cursor - out) : 0;
}
