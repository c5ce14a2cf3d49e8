/* Writes JSON piece by piece, and places the commas, brackets and indentation. The caller may write
 * out and truncate `text` at any point, so a document can be larger than memory. */

#pragma once

#include "io/fnl-slice.h"

typedef enum
{
  FNL_JSON_INLINE,
  FNL_JSON_LINES, /* each member or item starts a line */
} FnlJsonLayout;

#define FNL_JSON_WRITER_MAX_DEPTH 72

/* To initialise, zero it and set `text`, and optionally `is_compact`. */
typedef struct
{
  GString *text;
  gboolean is_compact; /* no indentation, no spaces and no last line break */

  guint depth;          /* how many objects and arrays are open */
  gboolean has_members; /* whether the innermost open object or array has an entry yet */
  gboolean has_key;     /* fnl_json_add_key() has been called, and the value is next */
  struct
  {
    char closing_bracket;
    guint8 layout; /* FnlJsonLayout */
  } open[FNL_JSON_WRITER_MAX_DEPTH];
} FnlJsonWriter;

/* In the functions below, @key is NULL for the root and for the items of an array. */

void fnl_json_begin_object (FnlJsonWriter *self, const char *key, FnlJsonLayout layout);
void fnl_json_begin_array (FnlJsonWriter *self, const char *key, FnlJsonLayout layout);

/* Closes the innermost object or array. */
void fnl_json_end (FnlJsonWriter *self);

/* Writes a key that is not NUL-terminated. Add its value next, with a NULL key. */
void fnl_json_add_key (FnlJsonWriter *self, FnlSlice key);

/* Writes a string. Bytes of @text that are not UTF-8 are replaced, since it may be the name of a
 * file. */
void fnl_json_add_string (FnlJsonWriter *self, const char *key, const char *text);
void fnl_json_add_int (FnlJsonWriter *self, const char *key, gint64 value);
void fnl_json_add_uint (FnlJsonWriter *self, const char *key, guint64 value);
void fnl_json_add_boolean (FnlJsonWriter *self, const char *key, gboolean value);

/* A @value that is not finite becomes null. */
void fnl_json_add_double (FnlJsonWriter *self, const char *key, double value);

/* Writes @key and returns the output, to which the caller must append one JSON value. */
GString *fnl_json_begin_value (FnlJsonWriter *self, const char *key);
