#include "config.h"

#include "fnl-json-cursor.h"

static gboolean read_nested_value (FnlJsonCursor *cursor, FnlJsonValue *value, guint depth);

static gboolean
fail (FnlJsonCursor *cursor, FnlJsonStatus status)
{
  cursor->status = status;

  return FALSE;
}

FnlJsonType
fnl_json_get_type (char first)
{
  if (first == '"')
    return FNL_JSON_STRING;

  if (first == '{' || first == '[')
    return first == '{' ? FNL_JSON_OBJECT : FNL_JSON_ARRAY;

  return g_ascii_isdigit (first) || first == '-' ? FNL_JSON_NUMBER : FNL_JSON_ABSENT;
}

/* Reads the string whose opening quote is at the cursor. */
static gboolean
read_string (FnlJsonCursor *cursor, FnlJsonValue *value)
{
  const char *start = cursor->at + 1;
  const char *at = cursor->scan (start, cursor->end);
  gboolean has_escapes = FALSE;

  while (cursor->end - at >= 2 && *at == '\\')
    {
      has_escapes = TRUE;
      at = cursor->scan (at + 2, cursor->end);
    }

  if (at == cursor->end || *at == '\\')
    return fail (cursor, FNL_JSON_CUT);

  *value = (FnlJsonValue){ { start, at - start }, FNL_JSON_STRING, has_escapes };
  cursor->at = at + 1;

  return TRUE;
}

gboolean
fnl_json_read_key (FnlJsonCursor *cursor, FnlJsonValue *key)
{
  if (!fnl_json_skip_separators (cursor))
    return FALSE;

  if (*cursor->at != '"')
    return fail (cursor, FNL_JSON_BAD);

  if (!read_string (cursor, key) || !fnl_json_skip_separators (cursor))
    return FALSE;

  if (*cursor->at != ':')
    return fail (cursor, FNL_JSON_BAD);

  cursor->at++;

  return TRUE;
}

static const char *
skip_digits (const char *at, const char *end)
{
  while (at < end && (guchar) (*at - '0') < 10)
    at++;

  return at;
}

static const char *
skip_sign (const char *at, const char *end)
{
  return at + (at < end && (*at == '-' || *at == '+'));
}

/* Returns @at itself when no number starts there. */
static const char *
skip_number (const char *at, const char *end)
{
  const char *digits = skip_sign (at, end);
  const char *stop = skip_digits (digits, end);
  gboolean has_point = stop < end && *stop == '.';

  if (has_point)
    stop = skip_digits (stop + 1, end);

  if (stop - digits == has_point)
    return at;

  if (stop < end && (*stop == 'e' || *stop == 'E'))
    {
      const char *exponent = skip_sign (stop + 1, end);

      if (skip_digits (exponent, end) > exponent)
        stop = skip_digits (exponent, end);
    }

  return stop;
}

static gboolean
is_word_character (char c)
{
  return g_ascii_isalnum (c) || c == '-' || c == '+' || c == '.' || c == '(' || c == ')';
}

static FnlJsonType
get_word_type (FnlSlice word)
{
  /* "nan(ind)" is from Microsoft's printf. */
  static const char *const non_finite[] = { "NaN", "nan", "nan(ind)", "Infinity", "inf",
                                            "NAN", "INF", "Inf",      NULL };
  const char *unsigned_word = skip_sign (word.data, word.data + word.length);

  if (fnl_slice_is (word, "true") || fnl_slice_is (word, "false"))
    return FNL_JSON_BOOLEAN;

  if (fnl_slice_is (word, "null"))
    return FNL_JSON_NULL;

  word = (FnlSlice){ unsigned_word, word.data + word.length - unsigned_word };

  return fnl_slice_find (word, non_finite) >= 0 ? FNL_JSON_NUMBER : FNL_JSON_ABSENT;
}

/* Reads a number or a literal such as true. If it reaches the end of the text, the status is
 * FNL_JSON_CUT, since the next chunk may continue it. */
static gboolean
read_word (FnlJsonCursor *cursor, FnlJsonValue *value)
{
  const char *start = cursor->at;
  const char *number_end = skip_number (start, cursor->end);
  const char *stop = number_end;

  while (stop < cursor->end && is_word_character (*stop))
    stop++;

  if (stop == cursor->end)
    return fail (cursor, FNL_JSON_CUT);

  *value = (FnlJsonValue){ { start, stop - start }, FNL_JSON_NUMBER };

  if (stop != number_end || stop == start)
    value->type = get_word_type (value->text);

  if (value->type == FNL_JSON_ABSENT)
    return fail (cursor, FNL_JSON_BAD);

  cursor->at = stop;

  return TRUE;
}

/* Whether the container has another entry. At its closing bracket @closer, moves past that. */
static gboolean
has_more (FnlJsonCursor *cursor, char closer)
{
  if (!fnl_json_skip_separators (cursor))
    return FALSE;

  if (*cursor->at != closer)
    return TRUE;

  cursor->at++;

  return FALSE;
}

static gboolean
read_container (FnlJsonCursor *cursor, FnlJsonValue *value, guint depth)
{
  const char *start = cursor->at;
  gboolean is_object = *start == '{';
  FnlJsonValue inner;

  if (depth >= FNL_JSON_MAX_DEPTH)
    return fail (cursor, FNL_JSON_TOO_DEEP);

  cursor->at++;

  while (has_more (cursor, is_object ? '}' : ']'))
    if ((is_object && !fnl_json_read_key (cursor, &inner))
        || !read_nested_value (cursor, &inner, depth + 1))
      return FALSE;

  *value = (FnlJsonValue){ { start, cursor->at - start }, fnl_json_get_type (*start) };

  return cursor->status == FNL_JSON_OK;
}

static gboolean
read_nested_value (FnlJsonCursor *cursor, FnlJsonValue *value, guint depth)
{
  if (!fnl_json_skip_separators (cursor))
    return FALSE;

  if (*cursor->at == '"')
    return read_string (cursor, value);

  if (*cursor->at == '{' || *cursor->at == '[')
    return read_container (cursor, value, depth);

  return read_word (cursor, value);
}

gboolean
fnl_json_read_value (FnlJsonCursor *cursor, FnlJsonValue *value)
{
  return read_nested_value (cursor, value, 0);
}

FnlJsonCursor
fnl_json_enter (FnlJsonValue container)
{
  /* Use the portable scanner: this text was parsed once already, and calling fnl_json_scan_choose()
   * for each container would cost more than SIMD saves. */
  FnlJsonCursor cursor = { .scan = fnl_json_scan_portable };

  if (container.type == FNL_JSON_OBJECT || container.type == FNL_JSON_ARRAY)
    {
      cursor.at = container.text.data + 1;
      cursor.end = container.text.data + container.text.length;
    }

  return cursor;
}

gboolean
fnl_json_next_member (FnlJsonCursor *cursor, FnlJsonValue *key, FnlJsonValue *value)
{
  return has_more (cursor, '}') && fnl_json_read_key (cursor, key)
         && fnl_json_read_value (cursor, value);
}

gboolean
fnl_json_next_item (FnlJsonCursor *cursor, FnlJsonValue *value)
{
  return has_more (cursor, ']') && fnl_json_read_value (cursor, value);
}

FnlJsonValue
fnl_json_get_member (FnlJsonValue object, const char *key)
{
  FnlJsonValue found = { FNL_SLICE_EMPTY, FNL_JSON_ABSENT };

  FNL_JSON_FOR_MEMBERS (member, object)
    if (fnl_slice_is (member.key.text, key))
      found = member.value;

  return found;
}
