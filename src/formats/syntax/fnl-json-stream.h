/* Walks JSON that comes in chunks and may be far larger than memory. A handler says which values to
 * descend into, to skip or to receive whole, and only one such value is in memory at a time. */

#pragma once

#include "fnl-json-cursor.h"

#define FNL_JSON_MAX_VALUE_SIZE (256 << 20)
#define FNL_JSON_SMALL_VALUE_SIZE (64 << 10)

typedef enum
{
  FNL_JSON_SKIP,
  FNL_JSON_TAKE,
  FNL_JSON_TAKE_IF_SMALL,
  FNL_JSON_ENTER, /* descend into an object or an array */
  /* Pass an array's items to `read_items`. For a root object, the object itself and the values
   * after it are the items. */
  FNL_JSON_READ_ITEMS,
} FnlJsonAction;

/* The callbacks of a stream. A root value has depth 0, and a file may have several. The key of a
 * root or of an array's item is empty. */
typedef struct
{
  /* Says what to do with a value. It may be called again for a value that spans chunks. */
  FnlJsonAction (*choose) (gpointer data, guint depth, FnlSlice key, FnlJsonType type);
  void (*take) (gpointer data, guint depth, FnlSlice key, FnlJsonValue value);

  /* Called for FNL_JSON_READ_ITEMS. Reads all complete items at @cursor, and returns TRUE if it
   * passed the closing bracket too. @offset is the cursor's position in the input. May be NULL. */
  gboolean (*read_items) (gpointer data, FnlJsonCursor *cursor, guint64 offset);
} FnlJsonHandler;

typedef struct _FnlJsonStream FnlJsonStream;

FnlJsonStream *fnl_json_stream_new (const FnlJsonHandler *handler, gpointer data);
void fnl_json_stream_free (FnlJsonStream *self);

/* Parses the next chunk of input. After an error, all further input is ignored. */
void fnl_json_stream_feed (FnlJsonStream *self, const guint8 *data, gsize size);
FnlJsonStatus fnl_json_stream_finish (FnlJsonStream *self);

/* Describes the error that fnl_json_stream_finish() returned and its place, as a translatable
 * phrase (see fnl-phrase.h). */
char *fnl_json_stream_dup_fault (const FnlJsonStream *self);

/* For use in the `take` callback: describes a @position in the value, such as "line 7", as a
 * translatable phrase. If the handler has `read_items`, lines are not counted and it gives a byte
 * offset. */
char *fnl_json_stream_dup_place (const FnlJsonStream *self, const char *position);

/* Describes the error @status at @offset and @line (0 if unknown), as a translatable phrase. */
char *fnl_json_dup_fault (FnlJsonStatus status, guint64 offset, guint64 line);

/* For sniffing: a cursor at the first token of a file that starts with @data. */
FnlJsonCursor fnl_json_open_head (const guint8 *data, gsize size);

/* Searches the object at @cursor, which may be truncated, for one of @keys. Returns the index of
 * the first that it meets, with @cursor after the colon, or else -1. */
int fnl_json_find_key (FnlJsonCursor *cursor, const char *const *keys);
