/* Reads the wire format of protocol buffers. Fields are matched by tag, which holds a number and a
 * wire type, so a field of an unexpected type is skipped like an unknown one. */

#pragma once

#include "fnl-bytes.h"
#include "fnl-varint.h"
#include "io/fnl-slice.h"

#define FNL_VARINT(number) ((number) << 3 | 0)
#define FNL_FIXED64(number) ((number) << 3 | 1)
#define FNL_BYTES(number) ((number) << 3 | 2)
#define FNL_FIXED32(number) ((number) << 3 | 5)

/* A read position in a protobuf message. `at` is NULL if the message is absent. */
typedef struct
{
  const guint8 *at;
  const guint8 *end;
  gboolean *is_damaged; /* set to TRUE at a malformed field; shared with nested messages */
} FnlMessage;

typedef struct
{
  guint64 tag;
  guint64 value;      /* a numeric field's value, or the size of a length-delimited one */
  const guint8 *data; /* the content of a length-delimited field */
} FnlField;

/* An iterator over a repeated numeric field, packed or not. */
typedef struct
{
  FnlMessage message;
  FnlMessage packed;
  guint tag; /* the field's tag when it is not packed */
} FnlNumbers;

/* Reads a fixed32 or a fixed64, as the wire type in @tag says. Returns its end, or NULL. */
const guint8 *fnl_read_fixed (const guint8 *at, const guint8 *end, guint64 tag, guint64 *value);

G_ALWAYS_INLINE static inline gboolean
fnl_message_next (FnlMessage *message, FnlField *field)
{
  const guint8 *at = message->at;

  if (at == message->end)
    return FALSE;

  *field = (FnlField){ 0 };
  at = fnl_read_varint (at, message->end, &field->tag);

  if (at != NULL && ((field->tag & 7) == FNL_VARINT (0) || (field->tag & 7) == FNL_BYTES (0)))
    at = fnl_read_varint (at, message->end, &field->value);
  else if (at != NULL)
    {
      guint64 value = 0;

      at = fnl_read_fixed (at, message->end, field->tag, &value);
      field->value = value;
    }

  field->data = at;

  if (at != NULL && (field->tag & 7) == FNL_BYTES (0))
    at = field->value <= (guint64) (message->end - at) ? at + field->value : NULL;

  if (G_UNLIKELY (at == NULL))
    {
      *message->is_damaged = TRUE;
      message->at = message->end;
      return FALSE;
    }

  message->at = at;

  return TRUE;
}

/* These give the content of a length-delimited field, as a nested message or as text. */

static inline FnlMessage
fnl_field_get_message (const FnlField *field, const FnlMessage *parent)
{
  return (FnlMessage){ field->data, field->data + field->value, parent->is_damaged };
}

static inline FnlSlice
fnl_field_get_text (const FnlField *field)
{
  return (FnlSlice){ (const char *) field->data, field->value };
}

/* Look-ups that scan @message. Of several matching fields the last counts, and a missing one gives
 * 0 or an empty value. */
gboolean fnl_message_find (FnlMessage message, guint tag, FnlField *field);
gboolean fnl_message_has (FnlMessage message, guint tag);
guint64 fnl_message_get_uint (FnlMessage message, guint number);
gint32 fnl_message_get_int32 (FnlMessage message, guint number);
FnlSlice fnl_message_get_text (FnlMessage message, guint number);
FnlMessage fnl_message_get_message (FnlMessage message, guint number);

/* Sets @inner to the next nested message in field @number, and advances @message past it. */
gboolean fnl_message_next_message (FnlMessage *message, guint number, FnlMessage *inner);
gboolean fnl_message_next_text (FnlMessage *message, guint number, FnlSlice *text);

FnlNumbers fnl_message_get_numbers (FnlMessage message, guint tag);
gboolean fnl_numbers_next (FnlNumbers *numbers, guint64 *value);
