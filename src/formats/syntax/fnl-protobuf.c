#include "config.h"

#include "fnl-protobuf.h"

const guint8 *
fnl_read_fixed (const guint8 *at, const guint8 *end, guint64 tag, guint64 *value)
{
  gsize size = (tag & 7) == FNL_FIXED64 (0) ? sizeof (guint64) : sizeof (guint32);
  guint64 bytes = 0;

  if (((tag & 7) != FNL_FIXED64 (0) && (tag & 7) != FNL_FIXED32 (0)) || (gsize) (end - at) < size)
    return NULL;

  memcpy (&bytes, at, size);
  *value = GUINT64_FROM_LE (bytes);

  return at + size;
}

static gboolean
next_with_tag (FnlMessage *message, guint tag, FnlField *field)
{
  while (fnl_message_next (message, field))
    if (field->tag == tag)
      return TRUE;

  return FALSE;
}

gboolean
fnl_message_find (FnlMessage message, guint tag, FnlField *field)
{
  gboolean is_found = FALSE;

  for (FnlField next; next_with_tag (&message, tag, &next); is_found = TRUE)
    *field = next;

  return is_found;
}

gboolean
fnl_message_has (FnlMessage message, guint tag)
{
  FnlField field;

  return next_with_tag (&message, tag, &field);
}

guint64
fnl_message_get_uint (FnlMessage message, guint number)
{
  FnlField field;

  return fnl_message_find (message, FNL_VARINT (number), &field) ? field.value : 0;
}

gint32
fnl_message_get_int32 (FnlMessage message, guint number)
{
  return (gint32) fnl_message_get_uint (message, number);
}

FnlSlice
fnl_message_get_text (FnlMessage message, guint number)
{
  FnlField field;

  return fnl_message_find (message, FNL_BYTES (number), &field) ? fnl_field_get_text (&field)
                                                                : FNL_SLICE_EMPTY;
}

FnlMessage
fnl_message_get_message (FnlMessage message, guint number)
{
  FnlField field;

  return fnl_message_find (message, FNL_BYTES (number), &field)
             ? fnl_field_get_message (&field, &message)
             : (FnlMessage){ NULL };
}

gboolean
fnl_message_next_message (FnlMessage *message, guint number, FnlMessage *inner)
{
  FnlField field;

  if (!next_with_tag (message, FNL_BYTES (number), &field))
    return FALSE;

  *inner = fnl_field_get_message (&field, message);

  return TRUE;
}

gboolean
fnl_message_next_text (FnlMessage *message, guint number, FnlSlice *text)
{
  FnlField field;

  if (!next_with_tag (message, FNL_BYTES (number), &field))
    return FALSE;

  *text = fnl_field_get_text (&field);

  return TRUE;
}

FnlNumbers
fnl_message_get_numbers (FnlMessage message, guint tag)
{
  return (FnlNumbers){ .message = message, .tag = tag };
}

static gboolean
next_packed (FnlNumbers *numbers, guint64 *value)
{
  FnlMessage *packed = &numbers->packed;
  const guint8 *next = (numbers->tag & 7) == FNL_VARINT (0)
                           ? fnl_read_varint (packed->at, packed->end, value)
                           : fnl_read_fixed (packed->at, packed->end, numbers->tag, value);

  *packed->is_damaged |= next == NULL;
  packed->at = next != NULL ? next : packed->end;

  return next != NULL;
}

gboolean
fnl_numbers_next (FnlNumbers *numbers, guint64 *value)
{
  FnlField field;

  while (numbers->packed.at == numbers->packed.end)
    {
      if (!fnl_message_next (&numbers->message, &field))
        return FALSE;

      if (field.tag == numbers->tag)
        {
          *value = field.value;
          return TRUE;
        }

      if (field.tag == FNL_BYTES (numbers->tag >> 3))
        numbers->packed = fnl_field_get_message (&field, &numbers->message);
    }

  return next_packed (numbers, value);
}
