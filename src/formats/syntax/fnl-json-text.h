/* The text of JSON values: reading it with its escapes undone, and writing it as strict JSON. */

#pragma once

#include "fnl-json-cursor.h"

/* Puts @text without its escapes into @scratch, and returns that. */
FnlSlice fnl_json_unescape (FnlSlice text, GString *scratch);

/* A string without its escapes, or any other value as written; null has no text. The result may lie
 * in @scratch. */
static inline FnlSlice
fnl_json_get_text (FnlJsonValue value, GString *scratch)
{
  if (value.type == FNL_JSON_ABSENT || value.type == FNL_JSON_NULL)
    return FNL_SLICE_EMPTY;

  return value.has_escapes ? fnl_json_unescape (value.text, scratch) : value.text;
}

/* Appends @text as a string, in quotes. Bytes that are not UTF-8 stay as they are. */
void fnl_json_append_string (GString *out, FnlSlice text);

/* Appends @value without white space or departures from JSON. A number that is not finite becomes a
 * string. */
void fnl_json_append_strict (GString *out, FnlJsonValue value);

/* Like fnl_json_append_strict(), for @text that has not been parsed. If it is not one JSON value,
 * it becomes a string. */
void fnl_json_append_unchecked (GString *out, FnlSlice text);

/* Appends @value, or null if it is not finite. */
void fnl_json_append_double (GString *out, double value);
