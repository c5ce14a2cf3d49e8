/* The part of a thread's stack that was copied. */

#pragma once

#include <glib.h>
#include <string.h>

typedef struct
{
  guint64 start;
  const guint8 *bytes;
  gsize size;
} FnlStackMemory;

static inline gboolean
fnl_stack_memory_read (const FnlStackMemory *self, guint64 address, guint64 *value)
{
  guint64 offset = address - self->start;

  if (offset >= self->size || self->size - offset < sizeof *value)
    return FALSE;

  memcpy (value, self->bytes + offset, sizeof *value);

  return TRUE;
}
