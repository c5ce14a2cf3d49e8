/* Walks JSON that comes in chunks and may be far larger than memory. A handler says which values to
 * enter, to skip or to take whole, and only one taken value is held at a time. */

#pragma once

#include "fnl-json-cursor.h"

#define FNL_JSON_MAX_VALUE_SIZE (256 << 20)
#define FNL_JSON_SMALL_VALUE_SIZE (64 << 10)

typedef enum
{
  FNL_JSON_SKIP,
  FNL_JSON_TAKE,
  FNL_JSON_TAKE_IF_SMALL,
  FNL_JSON_ENTER,      /* for an object or an array */
  FNL_JSON_READ_ITEMS, /* for an array; or for an object at the root, and all that follows it */
} FnlJsonAction;

/* The callbacks of a stream. A root value has depth 0, and a file may have several. The key of a
 * root or of an array's item is empty. */
typedef struct
{
  /* Says what to do with a value. It may be called several times for one that is cut. */
  FnlJsonAction (*choose) (gpointer data, guint depth, FnlSlice key, FnlJsonType type);
  void (*take) (gpointer data, guint depth, FnlSlice key, FnlJsonValue value);

  /* Moves @cursor over the whole items that it holds, and returns TRUE if it passed the closing
   * bracket too. @offset is that of the cursor in the input. May be NULL. */
  gboolean (*read_items) (gpointer data, FnlJsonCursor *cursor, guint64 offset);
} FnlJsonHandler;

typedef struct _FnlJsonStream FnlJsonStream;

FnlJsonStream *fnl_json_stream_new (const FnlJsonHandler *handler, gpointer data);
void fnl_json_stream_free (FnlJsonStream *self);

/* Parses the next chunk of input. After a fault, all further input is ignored. */
void fnl_json_stream_feed (FnlJsonStream *self, const guint8 *data, gsize size);
FnlJsonStatus fnl_json_stream_finish (FnlJsonStream *self);

/* The fault that fnl_json_stream_finish() returned, with its place, as a phrase (see fnl-phrase.h).
 */
char *fnl_json_stream_dup_fault (const FnlJsonStream *self);

/* For use in `take`: a phrase for a @position in the value, such as "line 7". A handler with
 * `read_items` gets byte offsets, since its lines are not counted. */
char *fnl_json_stream_dup_place (const FnlJsonStream *self, const char *position);

/* A fault as a phrase. A @line of 0 is unknown. */
char *fnl_json_dup_fault (FnlJsonStatus status, guint64 offset, guint64 line);

/* For sniffing: a cursor at the first token of a file that starts with @data. */
FnlJsonCursor fnl_json_open_head (const guint8 *data, gsize size);

/* Looks through the object at @cursor, which may be cut, for one of @keys. Stops after its colon
 * and returns its index, or else returns -1. */
int fnl_json_find_key (FnlJsonCursor *cursor, const char *const *keys);
