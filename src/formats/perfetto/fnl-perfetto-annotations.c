/* Reads Perfetto's debug annotations as the arguments of events. Nested values become JSON. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

#include "fnl-perfetto-private.h"
#include "syntax/fnl-json-text.h"
#include "syntax/fnl-json-writer.h"

#define MAX_NESTING 64

G_STATIC_ASSERT (MAX_NESTING < FNL_JSON_WRITER_MAX_DEPTH);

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
  FnlField value; /* `value.tag` is 0 if the annotation has no value */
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

/* Whether @json is still within the limits on depth and size. Interned strings let a short message
 * expand to a huge text, so stop early; the builder reports oversized arguments. */
static gboolean
has_room (FnlPerfetto *self, const FnlJsonWriter *json)
{
  if (json->depth > MAX_NESTING)
    fnl_perfetto_report (
        self, "arguments-too-large", FNL_PROBLEM_NOTE,
        N_ ("Its arguments are nested more than 64 deep, and the deeper ones were left out."));

  return json->text->len <= FNL_MAX_ARGS_SIZE && json->depth <= MAX_NESTING;
}

static void
append_old_nested (FnlPerfetto *self, FnlJsonWriter *json, FnlMessage value)
{
  guint64 kind = fnl_message_get_uint (value, NESTED_KIND);
  FnlMessage keys = value;
  FnlSlice key = { NULL };
  FnlMessage child;
  FnlField field;

  if (kind == KIND_DICTIONARY || kind == KIND_ARRAY)
    {
      (kind == KIND_ARRAY ? fnl_json_begin_array : fnl_json_begin_object) (json, NULL,
                                                                           FNL_JSON_INLINE);

      while (fnl_message_next_message (&value, kind == KIND_ARRAY ? NESTED_ITEMS : NESTED_VALUES,
                                       &child)
             && (kind == KIND_ARRAY || fnl_message_next_text (&keys, NESTED_KEYS, &key))
             && has_room (self, json))
        {
          if (kind == KIND_DICTIONARY)
            fnl_json_add_key (json, key);
          append_old_nested (self, json, child);
        }

      fnl_json_end (json);
    }
  else if (fnl_message_find (value, FNL_VARINT (NESTED_INT), &field))
    fnl_json_add_int (json, NULL, (gint64) field.value);
  else if (fnl_message_find (value, FNL_FIXED64 (NESTED_DOUBLE), &field))
    fnl_json_add_double (json, NULL, fnl_bits_to_double (field.value));
  else if (fnl_message_find (value, FNL_VARINT (NESTED_BOOL), &field))
    fnl_json_add_boolean (json, NULL, field.value != 0);
  else
    fnl_json_append_string (fnl_json_begin_value (json, NULL),
                            fnl_message_get_text (value, NESTED_STRING));
}

static void append_value (FnlPerfetto *self,
                          FnlJsonWriter *json,
                          FnlMessage message,
                          const FnlField *value);

static void
append_children (FnlPerfetto *self, FnlJsonWriter *json, FnlMessage message, guint number)
{
  FnlMessage child;

  (number == ANNOTATION_ITEMS ? fnl_json_begin_array : fnl_json_begin_object) (json, NULL,
                                                                               FNL_JSON_INLINE);

  while (fnl_message_next_message (&message, number, &child) && has_room (self, json))
    {
      Annotation annotation = split (self, child);

      if (number == ANNOTATION_ENTRIES)
        fnl_json_add_key (json, annotation.name);
      append_value (self, json, child, &annotation.value);
    }

  fnl_json_end (json);
}

static void
append_value (FnlPerfetto *self, FnlJsonWriter *json, FnlMessage message, const FnlField *value)
{
  if (value->tag == FNL_BYTES (ANNOTATION_ENTRIES) || value->tag == FNL_BYTES (ANNOTATION_ITEMS))
    append_children (self, json, message, value->tag >> 3);
  else if (value->tag == FNL_VARINT (ANNOTATION_BOOL))
    fnl_json_add_boolean (json, NULL, value->value != 0);
  else if (value->tag == FNL_VARINT (ANNOTATION_UINT))
    fnl_json_add_uint (json, NULL, value->value);
  else if (value->tag == FNL_VARINT (ANNOTATION_INT))
    fnl_json_add_int (json, NULL, (gint64) value->value);
  else if (value->tag == FNL_VARINT (ANNOTATION_POINTER))
    g_string_append_printf (fnl_json_begin_value (json, NULL), "\"0x%" PRIx64 "\"", value->value);
  else if (value->tag == FNL_FIXED64 (ANNOTATION_DOUBLE))
    fnl_json_add_double (json, NULL, fnl_bits_to_double (value->value));
  else if (value->tag == FNL_BYTES (ANNOTATION_STRING))
    fnl_json_append_string (fnl_json_begin_value (json, NULL), fnl_field_get_text (value));
  else if (value->tag == FNL_BYTES (ANNOTATION_JSON))
    fnl_json_append_unchecked (fnl_json_begin_value (json, NULL), fnl_field_get_text (value));
  else if (value->tag == FNL_BYTES (ANNOTATION_NESTED))
    append_old_nested (self, json, fnl_field_get_message (value, &message));
  else
    g_string_append (fnl_json_begin_value (json, NULL), "null");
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
      append_value (self, &(FnlJsonWriter){ text, .is_compact = TRUE }, message, value);
      fnl_args_add_json (self->args, key, key_length, text->str, (gssize) text->len);
    }
}
