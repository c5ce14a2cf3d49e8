/* The event types that a trace declares, and the fields of its events. Offsets and widths change
 * from build to build, so fields are found by name and read by their declared type. */

#pragma once

#include "fnl-args.h"
#include "fnl-utrace-bytes-private.h"

typedef struct _FnlUtraceHandler FnlUtraceHandler;

typedef enum
{
  FNL_UTRACE_HAS_AUX = 1 << 1,
  FNL_UTRACE_NO_SYNC = 1 << 2,
} FnlUtraceTypeFlags;

/* What the reader does with the events of a type. */
typedef enum
{
  FNL_UTRACE_ROLE_IGNORED,
  FNL_UTRACE_ROLE_HANDLED,
  FNL_UTRACE_ROLE_CLOCK,
  FNL_UTRACE_ROLE_THREAD_TIMING,
  FNL_UTRACE_ROLE_BATCH_1,
  FNL_UTRACE_ROLE_BATCH_2,
  FNL_UTRACE_ROLE_BATCH_3,
  FNL_UTRACE_ROLE_END_THREAD,
  FNL_UTRACE_ROLE_MARKED_SCOPE,
} FnlUtraceRole;

typedef struct
{
  char *name;
  guint16 offset;
  guint16 size;
  guint8 code; /* the field's type: element size, and flags for floats, strings and arrays */
} FnlUtraceField;

typedef struct
{
  char *name; /* in the form "Logger.Event" */
  guint16 uid;
  FnlUtraceTypeFlags flags;
  guint32 fixed_size;

  FnlUtraceRole role;
  /* `handler` and `handler_data` are set for FNL_UTRACE_ROLE_HANDLED */
  const FnlUtraceHandler *handler;
  gpointer handler_data;
  FnlTimerId timer; /* set only for FNL_UTRACE_ROLE_MARKED_SCOPE */

  guint n_fields;
  FnlUtraceField fields[];
} FnlUtraceType;

/* Parses a type's @declaration. Returns NULL if it is malformed. */
FnlUtraceType *fnl_utrace_type_new (FnlUtraceBytes declaration, guint protocol);
void fnl_utrace_type_free (FnlUtraceType *type);

/* The header of a block, which holds a string or an array. An event's body is its fixed part,
 * followed by at most one block for each field: this header, unaligned, and then the data. */
typedef struct
{
  guint32 field;
  guint32 size;
} FnlUtraceBlock;

/* The field number for an event's attachment: the bytes that protocol 4 appends to the fixed part.
 */
#define FNL_UTRACE_ATTACHMENT G_MAXUINT8

/* Reads the next block of @blocks into @field and @data. Returns FALSE if there is none. */
gboolean fnl_utrace_take_block (FnlUtraceBytes *blocks, guint *field, FnlUtraceBytes *data);

typedef struct
{
  const FnlUtraceType *type;
  FnlUtraceBytes body;
  guint64 offset;   /* the byte offset of the event's packet in the input */
  guint16 thread;   /* the id of the stream that carried the event: Unreal's thread id */
  FnlTrackId track; /* the sending thread's track, or FNL_ID_NONE */
} FnlUtraceEvent;

gboolean fnl_utrace_event_has (const FnlUtraceEvent *event, const char *field);

/* These getters return 0, or an empty result, if the event's type lacks @field. */
guint64 fnl_utrace_event_get_uint (const FnlUtraceEvent *event, const char *field);
gint64 fnl_utrace_event_get_int (const FnlUtraceEvent *event, const char *field);
double fnl_utrace_event_get_double (const FnlUtraceEvent *event, const char *field);
char *fnl_utrace_event_dup_text (const FnlUtraceEvent *event, const char *field);
/* Returns the elements of the array @field, as guint64. */
GArray *fnl_utrace_event_list_uints (const FnlUtraceEvent *event, const char *field);

/* If the event's type lacks @field, these two read the attachment (protocol 4's trailing bytes). It
 * may hold several strings: dup_name() returns the one at index @position, or the last if there are
 * fewer. */
FnlUtraceBytes fnl_utrace_event_get_bytes (const FnlUtraceEvent *event, const char *field);
char *fnl_utrace_event_dup_name (const FnlUtraceEvent *event, const char *field, guint position);

/* Adds every field that holds a number or a text to the packed @args. */
void fnl_utrace_event_add_args (const FnlUtraceEvent *event, GByteArray *args);

/* The replacement for an invalid wide character. It is invalid UTF-8 on purpose, so that the
 * builder replaces and reports it like any other bad byte. */
#define FNL_UTRACE_BAD_CHARACTER "\xff"

/* Reads a string from @bytes, up to a zero character or the end, and advances past it. Its code
 * units have @width bytes: 1 (UTF-8), 2 (UTF-16) or 4 (UTF-32). The result is UTF-8, but is not
 * validated. */
char *fnl_utrace_take_text (FnlUtraceBytes *bytes, guint width);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlUtraceType, fnl_utrace_type_free)
