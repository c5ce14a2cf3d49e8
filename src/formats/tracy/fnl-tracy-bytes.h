/* Reads the numbers of Tracy's files and streams, which are little-endian and unaligned. The caller
 * has made sure that the bytes are there. */

#pragma once

#include "syntax/fnl-bytes.h"

/* Reads an unsigned number of @size bytes, at most 8, and moves @cursor past it. */
static inline guint64
fnl_tracy_take (const guint8 **cursor, gsize size)
{
  guint64 value = fnl_read_le (*cursor, size);

  *cursor += size;
  return value;
}

/* Adds @delta to a running time, and returns the sum. Damaged input may make it wrap around. */
static inline gint64
fnl_tracy_advance (gint64 *clock, guint64 delta)
{
  return *clock = (gint64) ((guint64) *clock + delta);
}
