/* Reads the fixed-size numbers of binary formats. */

#pragma once

#include <glib.h>
#include <string.h>

/* Reads an unaligned little-endian number of @size bytes, at most 8. */
static inline guint64
fnl_read_le (const guint8 *data, gsize size)
{
  guint64 value = 0;

  memcpy (&value, data, size);
  return GUINT64_FROM_LE (value);
}

static inline double
fnl_bits_to_double (guint64 bits)
{
  double value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

static inline double
fnl_bits_to_float (guint32 bits)
{
  float value;

  memcpy (&value, &bits, sizeof value);
  return (double) value;
}
