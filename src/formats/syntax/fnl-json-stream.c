#include "config.h"

#include "fnl-json-stream.h"

#include <glib/gi18n-lib.h>

#include "fnl-phrase.h"
#include "io/fnl-carry.h"

/* The state while skipping a value, which may span many chunks and is never buffered whole. */
typedef struct
{
  guint64 depth;
  gboolean is_in_string;
} Skipping;

struct _FnlJsonStream
{
  const FnlJsonHandler *handler;
  gpointer data;
  FnlJsonScanFunc scan;
  FnlCarry carry;
  const char *text; /* the start of the bytes that consume() is working on */
  guint64 line;     /* the line number of the first unconsumed byte */

  GString *closers; /* the closing bracket of each container that was entered */
  gboolean is_reading_items;
  Skipping skipping;

  FnlJsonStatus fault;
  guint64 fault_offset;
  guint64 fault_line;
};

static gboolean
is_skipping (const FnlJsonStream *self)
{
  return self->skipping.depth > 0 || self->skipping.is_in_string;
}

static gboolean
skip_in_string (Skipping *skipping, FnlJsonCursor *cursor)
{
  cursor->at = cursor->scan (cursor->at, cursor->end);

  if (cursor->at == cursor->end || (*cursor->at == '\\' && cursor->at + 1 == cursor->end))
    return FALSE;

  skipping->is_in_string = *cursor->at == '\\';
  cursor->at += skipping->is_in_string ? 2 : 1;

  return TRUE;
}

/* Advances through a skipped value by one byte, or up to the next quote or escape in a string.
 * Returns FALSE when it needs more text. */
static gboolean
skip (Skipping *skipping, FnlJsonCursor *cursor)
{
  char next;

  if (skipping->is_in_string)
    return skip_in_string (skipping, cursor);

  if (cursor->at == cursor->end)
    return FALSE;

  next = *cursor->at++;
  skipping->is_in_string = next == '"';
  skipping->depth += (next == '{' || next == '[') - (next == '}' || next == ']');

  return TRUE;
}

static gboolean
take_value (FnlJsonStream *self, FnlJsonCursor *cursor, FnlSlice key)
{
  FnlJsonValue value;

  if (!fnl_json_read_value (cursor, &value))
    return FALSE;

  self->handler->take (self->data, self->closers->len, key, value);

  return TRUE;
}

static gboolean
skip_value (FnlJsonStream *self, FnlJsonCursor *cursor)
{
  FnlJsonType type = fnl_json_get_type (*cursor->at);
  FnlJsonValue word;

  if (type == FNL_JSON_STRING || type == FNL_JSON_ARRAY || type == FNL_JSON_OBJECT)
    return skip (&self->skipping, cursor);

  return fnl_json_read_value (cursor, &word);
}

static gboolean
take_small_value (FnlJsonStream *self, FnlJsonCursor *cursor, FnlSlice key)
{
  FnlJsonCursor window = *cursor;
  gboolean is_window_full = cursor->end - cursor->at >= FNL_JSON_SMALL_VALUE_SIZE;

  if (is_window_full)
    window.end = window.at + FNL_JSON_SMALL_VALUE_SIZE;

  if (take_value (self, &window, key))
    {
      cursor->at = window.at;
      return TRUE;
    }

  if (window.status != FNL_JSON_CUT || is_window_full)
    return skip_value (self, cursor);

  cursor->status = FNL_JSON_CUT;

  return FALSE;
}

static gboolean
read_value (FnlJsonStream *self, FnlJsonCursor *cursor, FnlSlice key)
{
  FnlJsonType type = fnl_json_get_type (*cursor->at);

  switch (self->handler->choose (self->data, self->closers->len, key, type))
    {
    case FNL_JSON_TAKE:
      return take_value (self, cursor, key);

    case FNL_JSON_TAKE_IF_SMALL:
      return take_small_value (self, cursor, key);

    case FNL_JSON_ENTER:
      g_string_append_c (self->closers, *cursor->at++ == '{' ? '}' : ']');
      return TRUE;

    case FNL_JSON_READ_ITEMS:
      self->is_reading_items = TRUE;
      cursor->at += type == FNL_JSON_ARRAY;
      return TRUE;

    case FNL_JSON_SKIP:
    default:
      return skip_value (self, cursor);
    }
}

static gboolean
read_root (FnlJsonStream *self, FnlJsonCursor *cursor)
{
  if (*cursor->at == '{' || *cursor->at == '[')
    return read_value (self, cursor, FNL_SLICE_EMPTY);

  cursor->status = FNL_JSON_BAD;

  return FALSE;
}

/* Reads a member, an item or a closing bracket. */
static gboolean
read_entry (FnlJsonStream *self, FnlJsonCursor *cursor)
{
  FnlJsonValue key = { FNL_SLICE_EMPTY };
  char closer;

  if (self->closers->len == 0)
    return read_root (self, cursor);

  closer = self->closers->str[self->closers->len - 1];

  if (*cursor->at == closer)
    {
      g_string_truncate (self->closers, self->closers->len - 1);
      cursor->at++;
      return TRUE;
    }

  if (closer == '}' && (!fnl_json_read_key (cursor, &key) || !fnl_json_skip_separators (cursor)))
    return FALSE;

  return read_value (self, cursor, key.text);
}

/* Does the next step of parsing or skipping. Returns FALSE on an error, or when it needs more text;
 * the cursor is then where reading will resume. */
static gboolean
step (FnlJsonStream *self, FnlJsonCursor *cursor)
{
  const char *start;

  if (is_skipping (self))
    return skip (&self->skipping, cursor);

  if (self->is_reading_items)
    {
      guint64 offset = self->carry.offset + (cursor->at - self->text);

      self->is_reading_items = !self->handler->read_items (self->data, cursor, offset);
      return !self->is_reading_items;
    }

  if (!fnl_json_skip_separators (cursor))
    return FALSE;

  start = cursor->at;

  if (read_entry (self, cursor))
    return TRUE;

  if (cursor->status == FNL_JSON_CUT)
    cursor->at = start;

  return FALSE;
}

static guint64
get_line (const FnlJsonStream *self, const char *position)
{
  guint64 line = self->line;

  if (self->handler->read_items != NULL)
    return 0;

  for (const char *at = self->text; (at = memchr (at, '\n', position - at)) != NULL; at++)
    line++;

  return line;
}

static char *
dup_place (guint64 offset, guint64 line)
{
  char number[FNL_NUMBER_TEXT_SIZE];

  if (line > 1)
    return fnl_phrase_new (N_ ("line %s"), fnl_phrase_count (line, number));

  /* For line 1, give the byte offset too, since the whole file may be one line. */
  return fnl_phrase_new (line == 1 ? N_ ("line 1, byte %s") : N_ ("byte %s"),
                         fnl_phrase_count (offset, number));
}

char *
fnl_json_stream_dup_place (const FnlJsonStream *self, const char *position)
{
  return dup_place (self->carry.offset + (position - self->text), get_line (self, position));
}

static void
set_fault (FnlJsonStream *self, FnlJsonStatus fault, const char *position)
{
  self->fault = fault;
  self->fault_offset = self->carry.offset + (position - self->text);
  self->fault_line = get_line (self, position);
}

static gsize
consume (const guint8 *data, gsize size, gpointer user_data)
{
  FnlJsonStream *self = user_data;
  FnlJsonCursor cursor = { (const char *) data, (const char *) data + size, .scan = self->scan };

  self->text = cursor.at;

  while (self->fault == FNL_JSON_OK && step (self, &cursor))
    ;

  if (cursor.status > FNL_JSON_CUT)
    set_fault (self, cursor.status, cursor.at);
  else if (self->fault == FNL_JSON_OK && cursor.end - cursor.at >= FNL_JSON_MAX_VALUE_SIZE)
    set_fault (self, FNL_JSON_TOO_LARGE, cursor.at);

  if (self->fault != FNL_JSON_OK)
    return size;

  self->line = get_line (self, cursor.at);

  return cursor.at - self->text;
}

FnlJsonStream *
fnl_json_stream_new (const FnlJsonHandler *handler, gpointer data)
{
  FnlJsonStream *self = g_new0 (FnlJsonStream, 1);

  self->handler = handler;
  self->data = data;
  self->scan = fnl_json_scan_choose ();
  self->line = 1;
  self->closers = g_string_new (NULL);
  fnl_carry_init (&self->carry, consume, self);

  return self;
}

void
fnl_json_stream_free (FnlJsonStream *self)
{
  fnl_carry_clear (&self->carry);
  g_string_free (self->closers, TRUE);
  g_free (self);
}

void
fnl_json_stream_feed (FnlJsonStream *self, const guint8 *data, gsize size)
{
  fnl_carry_feed (&self->carry, data, size);

  if (self->carry.pending->len >= FNL_JSON_MAX_VALUE_SIZE)
    fnl_carry_flush (&self->carry);
}

FnlJsonStatus
fnl_json_stream_finish (FnlJsonStream *self)
{
  const GByteArray *pending = self->carry.pending;
  gboolean is_cut;

  fnl_carry_flush (&self->carry);
  is_cut = pending->len > 0 || is_skipping (self);

  if (self->fault == FNL_JSON_OK && (is_cut || self->closers->len > 0 || self->is_reading_items))
    {
      self->text = pending->len > 0 ? (const char *) pending->data : "";
      set_fault (self, is_cut ? FNL_JSON_CUT : FNL_JSON_UNCLOSED, self->text + pending->len);
    }

  return self->fault;
}

char *
fnl_json_stream_dup_fault (const FnlJsonStream *self)
{
  return fnl_json_dup_fault (self->fault, self->fault_offset, self->fault_line);
}

char *
fnl_json_dup_fault (FnlJsonStatus status, guint64 offset, guint64 line)
{
  g_autofree char *place = dup_place (offset, line);

  if (status == FNL_JSON_BAD)
    return fnl_phrase_new (
        N_ ("The text at %s is not JSON; an unescaped quote or a decimal comma can cause this."),
        place);

  if (status == FNL_JSON_TOO_DEEP)
    return fnl_phrase_new (N_ ("The JSON at %s is nested more than %d deep."), place,
                           FNL_JSON_MAX_DEPTH);

  if (status == FNL_JSON_TOO_LARGE)
    return fnl_phrase_new (N_ ("The JSON value at %s is larger than %d MiB."), place,
                           FNL_JSON_MAX_VALUE_SIZE >> 20);

  return fnl_phrase_new (N_ ("The file is cut short at %s."), place);
}

FnlJsonCursor
fnl_json_open_head (const guint8 *data, gsize size)
{
  FnlJsonCursor cursor = { (const char *) data, (const char *) data + size,
                           .scan = fnl_json_scan_portable };

  fnl_json_skip_separators (&cursor);

  return cursor;
}

int
fnl_json_find_key (FnlJsonCursor *cursor, const char *const *keys)
{
  FnlJsonValue key;
  FnlJsonValue value;

  for (cursor->at++; fnl_json_skip_separators (cursor) && *cursor->at != '}';)
    {
      int index;

      if (!fnl_json_read_key (cursor, &key))
        return -1;

      index = fnl_slice_find (key.text, keys);

      if (index >= 0 || !fnl_json_read_value (cursor, &value))
        return index;
    }

  cursor->at += cursor->status == FNL_JSON_OK;

  return -1;
}
