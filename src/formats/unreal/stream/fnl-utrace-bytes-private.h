/* Reads the numbers that a trace is made of: little-endian, unaligned, or of variable length. */

#pragma once

#include "syntax/fnl-bytes.h"
#include "syntax/fnl-varint.h"

/* A read cursor: the bytes from `at` up to `end` are still unread. */
typedef struct
{
  const guint8 *at;
  const guint8 *end;
} FnlUtraceBytes;

static inline FnlUtraceBytes
fnl_utrace_bytes (const guint8 *data, gsize size)
{
  return (FnlUtraceBytes){ data, size > 0 ? data + size : data };
}

static inline gsize
fnl_utrace_bytes_left (FnlUtraceBytes bytes)
{
  return bytes.end - bytes.at;
}

static inline gint64
fnl_utrace_extend_sign (guint64 value, gsize size)
{
  guint unused_bits = 64 - 8 * size;

  return (gint64) (value << unused_bits) >> unused_bits;
}

/* The float (@size is 4) or the double that has these bits. */
static inline double
fnl_utrace_float_from_bits (guint64 bits, gsize size)
{
  return size == sizeof (float) ? fnl_bits_to_float (bits) : fnl_bits_to_double (bits);
}

/* The fnl_utrace_take functions move @bytes past what they read, or return FALSE when too few are
 * left. */

static inline gboolean
fnl_utrace_take (FnlUtraceBytes *bytes, guint64 size, FnlUtraceBytes *taken)
{
  if (size > fnl_utrace_bytes_left (*bytes))
    return FALSE;

  *taken = fnl_utrace_bytes (bytes->at, size);
  bytes->at = taken->end;

  return TRUE;
}

static inline gboolean
fnl_utrace_take_uint (FnlUtraceBytes *bytes, gsize size, guint64 *value)
{
  if (size > fnl_utrace_bytes_left (*bytes))
    return FALSE;

  *value = fnl_read_le (bytes->at, size);
  bytes->at += size;

  return TRUE;
}

G_ALWAYS_INLINE static inline gboolean
fnl_utrace_take_varint (FnlUtraceBytes *bytes, guint64 *value)
{
  const guint8 *next;

  /* Nearly all varints have one byte or two, in no order that a branch predictor could learn, so
   * those are read without a branch on the length. */
  if (G_LIKELY (fnl_utrace_bytes_left (*bytes) >= 2 && (bytes->at[0] & bytes->at[1]) < 0x80))
    {
      guint has_second = bytes->at[0] >> 7;

      *value = (bytes->at[0] & 0x7f) | ((guint) bytes->at[1] << 7 & -has_second);
      bytes->at += 1 + has_second;
      return TRUE;
    }

  if ((next = fnl_read_varint (bytes->at, bytes->end, value)) != NULL)
    bytes->at = next;

  return next != NULL;
}
