/* A tokenizer for JSON as profilers write it. Commas count as white space, strings may hold any
 * bytes and unknown escapes, and NaN and the infinities are numbers. Nothing is copied. */

#pragma once

#include "fnl-json-scan.h"
#include "io/fnl-slice.h"

#define FNL_JSON_MAX_DEPTH 512

typedef enum
{
  FNL_JSON_OK,
  FNL_JSON_CUT, /* the text ended inside a value */
  FNL_JSON_BAD,
  FNL_JSON_TOO_DEEP,
  FNL_JSON_TOO_LARGE, /* only from FnlJsonStream */
  FNL_JSON_UNCLOSED,  /* only from FnlJsonStream: closing brackets are missing at the end */
} FnlJsonStatus;

typedef enum
{
  FNL_JSON_ABSENT,
  FNL_JSON_NULL,
  FNL_JSON_BOOLEAN,
  FNL_JSON_NUMBER,
  FNL_JSON_STRING,
  FNL_JSON_ARRAY,
  FNL_JSON_OBJECT,
} FnlJsonType;

/* A complete, well-formed JSON value. A zeroed one has the type FNL_JSON_ABSENT. */
typedef struct
{
  FnlSlice text; /* as written, but without the quotes of a string */
  FnlJsonType type;
  gboolean has_escapes;
} FnlJsonValue;

/* A position in JSON text. When a call fails, `status` says why, and `at` where. */
typedef struct
{
  const char *at;
  const char *end;
  FnlJsonStatus status;
  FnlJsonScanFunc scan;
} FnlJsonCursor;

/* Reads a key and the colon after it. */
gboolean fnl_json_read_key (FnlJsonCursor *cursor, FnlJsonValue *key);
gboolean fnl_json_read_value (FnlJsonCursor *cursor, FnlJsonValue *value);

/* The type of the value that starts with @first. FNL_JSON_ABSENT for true, false and null. */
FnlJsonType fnl_json_get_type (char first);

/* A cursor over the members or items of @container; empty if that is not an object or an array. */
FnlJsonCursor fnl_json_enter (FnlJsonValue container);

/* Both functions read the next entry. They return FALSE on an error, or after moving past the
 * closing bracket. */
gboolean fnl_json_next_member (FnlJsonCursor *cursor, FnlJsonValue *key, FnlJsonValue *value);
gboolean fnl_json_next_item (FnlJsonCursor *cursor, FnlJsonValue *value);

typedef struct
{
  FnlJsonCursor cursor;
  FnlJsonValue key;
  FnlJsonValue value;
} FnlJsonEntry;

/* These macros loop over an object or an array, and declare @it as an FnlJsonEntry. */
#define FNL_JSON_FOR_MEMBERS(it, object)                                                           \
  for (FnlJsonEntry it = { fnl_json_enter (object) };                                              \
       fnl_json_next_member (&(it).cursor, &(it).key, &(it).value);)
#define FNL_JSON_FOR_ITEMS(it, array)                                                              \
  for (FnlJsonEntry it = { fnl_json_enter (array) };                                               \
       fnl_json_next_item (&(it).cursor, &(it).value);)

/* The last member with that key, or an absent value. */
FnlJsonValue fnl_json_get_member (FnlJsonValue object, const char *key);

static inline gboolean
fnl_json_is_separator (char c)
{
  return c == ',' || c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

/* Moves to the next token. FALSE when the text has none. */
static inline gboolean
fnl_json_skip_separators (FnlJsonCursor *cursor)
{
  const char *at = cursor->at;

  while (at < cursor->end && fnl_json_is_separator (*at))
    at++;

  cursor->at = at;

  if (at == cursor->end)
    cursor->status = FNL_JSON_CUT;

  return at < cursor->end;
}
