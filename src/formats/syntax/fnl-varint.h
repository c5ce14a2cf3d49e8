/* Reads the LEB128 integers of protobuf and of Unreal's traces: seven bits in each byte, the lowest
 * first, with the top bit set in every byte but the last. */

#pragma once

#include <glib.h>
#include <string.h>

#define FNL_MAX_VARINT_SIZE 10

/* Returns the end of the varint at @at, or NULL when it is cut off or too long. */
static inline const guint8 *
fnl_read_varint (const guint8 *at, const guint8 *end, guint64 *value)
{
  guint64 result = 0;

  if (G_LIKELY (at < end && *at < 0x80))
    {
      *value = *at;
      return at + 1;
    }

  /* Fast path: decode a varint of up to 8 bytes at once, without branching on its length. */
  if (G_LIKELY (end - at >= 8))
    {
      guint64 word;
      guint64 last_bytes;

      memcpy (&word, at, sizeof word);
      word = GUINT64_FROM_LE (word);
      last_bytes = ~word & 0x8080808080808080U;

      if (G_LIKELY (last_bytes != 0))
        {
          word &= last_bytes ^ (last_bytes - 1);
          word = (word & 0x007f007f007f007fU) | (word & 0x7f007f007f007f00U) >> 1;
          word = (word & 0x00003fff00003fffU) | (word & 0x3fff00003fff0000U) >> 2;
          *value = (word & 0x000000000fffffffU) | (word & 0x0fffffff00000000U) >> 4;
          return at + __builtin_ctzll (last_bytes) / 8 + 1;
        }
    }

  for (guint shift = 0; at < end && shift < 7 * FNL_MAX_VARINT_SIZE; shift += 7)
    {
      result |= (guint64) (*at & 0x7f) << shift;

      if (*at++ < 0x80)
        {
          *value = result;
          return at;
        }
    }

  return NULL;
}
