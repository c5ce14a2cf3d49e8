/* The text of JSON values: reading it with its escapes undone, and writing it as strict JSON. */

#pragma once

#include "fnl-json-cursor.h"

/* Decodes the escapes in @text into @scratch, and returns the result. */
FnlSlice fnl_json_unescape (FnlSlice text, GString *scratch);

/* The text of @value: a string with its escapes decoded, empty for null, and any other value as
 * written. The result may point into @scratch. */
static inline FnlSlice
fnl_json_get_text (FnlJsonValue value, GString *scratch)
{
  if (value.type == FNL_JSON_ABSENT || value.type == FNL_JSON_NULL)
    return FNL_SLICE_EMPTY;

  return value.has_escapes ? fnl_json_unescape (value.text, scratch) : value.text;
}

/* Appends @text as a string, in quotes. Bytes that are not UTF-8 stay as they are. */
void fnl_json_append_string (GString *out, FnlSlice text);

/* Appends @value as strict JSON, without white space. A non-finite number becomes a string. */
void fnl_json_append_strict (GString *out, FnlJsonValue value);

/* Like fnl_json_append_strict(), for @text that has not been parsed. If it is not one JSON value,
 * it becomes a string. */
void fnl_json_append_unchecked (GString *out, FnlSlice text);

/* Appends @value, or null if it is not finite. */
void fnl_json_append_double (GString *out, double value);
