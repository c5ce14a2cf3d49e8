/* Debug annotations, which are the arguments of events. What is nested becomes JSON. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

#include "fnl-perfetto-private.h"
#include "syntax/fnl-json-text.h"

#define MAX_NESTING 64

enum
{
  ANNOTATION_NAME_IID = 1,
  ANNOTATION_BOOL = 2,
  ANNOTATION_UINT = 3,
  ANNOTATION_INT = 4,
  ANNOTATION_DOUBLE = 5,
  ANNOTATION_STRING = 6,
  ANNOTATION_POINTER = 7,
  ANNOTATION_NESTED = 8,
  ANNOTATION_JSON = 9,
  ANNOTATION_NAME = 10,
  ANNOTATION_ENTRIES = 11,
  ANNOTATION_ITEMS = 12,
  ANNOTATION_STRING_IID = 17,
};
enum
{
  NESTED_KIND = 1,
  NESTED_KEYS = 2,
  NESTED_VALUES = 3,
  NESTED_ITEMS = 4,
  NESTED_INT = 5,
  NESTED_DOUBLE = 6,
  NESTED_BOOL = 7,
  NESTED_STRING = 8,
};
enum
{
  KIND_DICTIONARY = 1,
  KIND_ARRAY = 2
};

typedef struct
{
  FnlSlice name;
  FnlField value; /* whose tag is 0 without one */
} Annotation;

static Annotation
split (FnlPerfetto *self, FnlMessage message)
{
  Annotation annotation = { FNL_SLICE_EMPTY };
  FnlField field;

  while (fnl_message_next (&message, &field))
    if (field.tag == FNL_VARINT (ANNOTATION_NAME_IID))
      annotation.name =
          fnl_perfetto_expand_interned (self, FNL_INTERNED_ANNOTATION_NAMES, field.value);
    else if (field.tag == FNL_BYTES (ANNOTATION_NAME))
      annotation.name = fnl_field_get_text (&field);
    else if (field.tag == FNL_VARINT (ANNOTATION_STRING_IID))
      {
        FnlSlice text =
            fnl_perfetto_expand_interned (self, FNL_INTERNED_ANNOTATION_STRINGS, field.value);

        annotation.value =
            (FnlField){ FNL_BYTES (ANNOTATION_STRING), text.length, (const guint8 *) text.data };
      }
    else if (field.tag <= FNL_BYTES (ANNOTATION_ITEMS))
      annotation.value = field;

  return annotation;
}

/* Starts a member, or an item if the data of @key is NULL. */
static void
begin_entry (GString *out, FnlSlice key)
{
  char last = out->str[out->len - 1];

  if (last != '{' && last != '[')
    g_string_append_c (out, ',');

  if (key.data != NULL)
    {
      fnl_json_append_string (out, key);
      g_string_append_c (out, ':');
    }
}

/* For one more child. Interned strings let a short message stand for much text, which the builder
 * would leave out, and report, anyway. */
static gboolean
has_room (FnlPerfetto *self, const GString *out, guint depth)
{
  if (depth >= MAX_NESTING)
    fnl_perfetto_report (
        self, "arguments-too-large", FNL_PROBLEM_NOTE,
        N_ ("Its arguments are nested more than 64 deep, and the deeper ones were left out."));

  return out->len <= FNL_MAX_ARGS_SIZE && depth < MAX_NESTING;
}

static void
append_old_nested (FnlPerfetto *self, GString *out, FnlMessage value, guint depth)
{
  guint64 kind = fnl_message_get_uint (value, NESTED_KIND);
  FnlMessage keys = value;
  FnlSlice key = { NULL };
  FnlMessage child;
  FnlField field;

  if (kind == KIND_DICTIONARY || kind == KIND_ARRAY)
    {
      g_string_append_c (out, kind == KIND_ARRAY ? '[' : '{');

      while (fnl_message_next_message (&value, kind == KIND_ARRAY ? NESTED_ITEMS : NESTED_VALUES,
                                       &child)
             && (kind == KIND_ARRAY || fnl_message_next_text (&keys, NESTED_KEYS, &key))
             && has_room (self, out, depth))
        {
          begin_entry (out, key);
          append_old_nested (self, out, child, depth + 1);
        }

      g_string_append_c (out, kind == KIND_ARRAY ? ']' : '}');
    }
  else if (fnl_message_find (value, FNL_VARINT (NESTED_INT), &field))
    g_string_append_printf (out, "%" PRId64, (gint64) field.value);
  else if (fnl_message_find (value, FNL_FIXED64 (NESTED_DOUBLE), &field))
    fnl_json_append_double (out, fnl_bits_to_double (field.value));
  else if (fnl_message_find (value, FNL_VARINT (NESTED_BOOL), &field))
    g_string_append (out, field.value != 0 ? "true" : "false");
  else
    fnl_json_append_string (out, fnl_message_get_text (value, NESTED_STRING));
}

static void append_value (FnlPerfetto *self,
                          GString *out,
                          FnlMessage message,
                          const FnlField *value,
                          guint depth);

static void
append_children (FnlPerfetto *self, GString *out, FnlMessage message, guint number, guint depth)
{
  FnlMessage child;

  g_string_append_c (out, number == ANNOTATION_ITEMS ? '[' : '{');

  while (fnl_message_next_message (&message, number, &child) && has_room (self, out, depth))
    {
      Annotation annotation = split (self, child);

      begin_entry (out, number == ANNOTATION_ITEMS ? (FnlSlice){ NULL } : annotation.name);
      append_value (self, out, child, &annotation.value, depth + 1);
    }

  g_string_append_c (out, number == ANNOTATION_ITEMS ? ']' : '}');
}

static void
append_value (FnlPerfetto *self,
              GString *out,
              FnlMessage message,
              const FnlField *value,
              guint depth)
{
  if (value->tag == FNL_BYTES (ANNOTATION_ENTRIES) || value->tag == FNL_BYTES (ANNOTATION_ITEMS))
    append_children (self, out, message, value->tag >> 3, depth);
  else if (value->tag == FNL_VARINT (ANNOTATION_BOOL))
    g_string_append (out, value->value != 0 ? "true" : "false");
  else if (value->tag == FNL_VARINT (ANNOTATION_UINT))
    g_string_append_printf (out, "%" PRIu64, value->value);
  else if (value->tag == FNL_VARINT (ANNOTATION_INT))
    g_string_append_printf (out, "%" PRId64, (gint64) value->value);
  else if (value->tag == FNL_VARINT (ANNOTATION_POINTER))
    g_string_append_printf (out, "\"0x%" PRIx64 "\"", value->value);
  else if (value->tag == FNL_FIXED64 (ANNOTATION_DOUBLE))
    fnl_json_append_double (out, fnl_bits_to_double (value->value));
  else if (value->tag == FNL_BYTES (ANNOTATION_STRING))
    fnl_json_append_string (out, fnl_field_get_text (value));
  else if (value->tag == FNL_BYTES (ANNOTATION_JSON))
    fnl_json_append_unchecked (out, fnl_field_get_text (value));
  else if (value->tag == FNL_BYTES (ANNOTATION_NESTED))
    append_old_nested (self, out, fnl_field_get_message (value, &message), depth);
  else
    g_string_append (out, "null");
}

void
fnl_perfetto_read_annotation (FnlPerfetto *self, FnlMessage message)
{
  Annotation annotation = split (self, message);
  const FnlField *value = &annotation.value;
  const char *key = annotation.name.data;
  gssize key_length = (gssize) annotation.name.length;
  GString *text = g_string_truncate (self->scratch, 0);

  if (self->args->len > FNL_MAX_ARGS_SIZE)
    return;

  if (value->tag == FNL_VARINT (ANNOTATION_UINT))
    fnl_args_add_uint (self->args, key, key_length, value->value);
  else if (value->tag == FNL_VARINT (ANNOTATION_INT))
    fnl_args_add_int (self->args, key, key_length, (gint64) value->value);
  else if (value->tag == FNL_FIXED64 (ANNOTATION_DOUBLE))
    fnl_args_add_double (self->args, key, key_length, fnl_bits_to_double (value->value));
  else if (value->tag == FNL_BYTES (ANNOTATION_STRING))
    fnl_args_add_string (self->args, key, key_length, (const char *) value->data,
                         (gssize) value->value);
  else if (value->tag == FNL_VARINT (ANNOTATION_POINTER))
    {
      g_string_printf (text, "0x%" PRIx64, value->value);
      fnl_args_add_string (self->args, key, key_length, text->str, (gssize) text->len);
    }
  else
    {
      append_value (self, text, message, value, 0);
      fnl_args_add_json (self->args, key, key_length, text->str, (gssize) text->len);
    }
}
