/* The items (messages) that a Tracy client sends, in every protocol version that Fenceline knows.
 * An item is a type number followed by its fields. It carries no length, so even an item that is
 * skipped needs a known layout. */

#pragma once

#include "io/fnl-slice.h"

#define FNL_TRACY_MAX_FIELDS 6

typedef struct
{
  guint32 number;
  const char *release; /* the Tracy release, or NULL if only development builds used it */
} FnlTracyProtocol;

/* The known protocol versions: the released ones, newest first, and then the unreleased ones. An
 * entry whose number is 0 ends the list. */
extern const FnlTracyProtocol fnl_tracy_protocols[];

const FnlTracyProtocol *fnl_tracy_find_protocol (guint32 number);

/* The kinds of item. Each one's comment lists the contents of FnlTracyItem.fields. Item types that
 * differ only in a call stack, a colour or the width of the time share a kind. */
typedef enum
{
  FNL_TRACY_UNKNOWN,
  /* Dropped and not counted: it has no game data, or is part of an FNL_TRACY_SKIPPED item. */
  FNL_TRACY_IGNORED,
  FNL_TRACY_SKIPPED, /* counted and dropped; its variant is an FnlTracySkipped */

  /* Prefix items, which carry data for the item that follows them */
  FNL_TRACY_TEXT,
  FNL_TRACY_SECOND_TEXT,
  FNL_TRACY_LOCATION_DATA,
  FNL_TRACY_STACK_DATA,
  FNL_TRACY_POOL_NAME, /* field: pointer to the name */

  FNL_TRACY_THREAD_CONTEXT, /* field: thread id */
  FNL_TRACY_ZONE_BEGIN,     /* field: pointer to the source location */
  FNL_TRACY_DYNAMIC_ZONE_BEGIN,
  FNL_TRACY_ZONE_END,
  FNL_TRACY_ZONE_TEXT,
  FNL_TRACY_ZONE_NAME,
  FNL_TRACY_ZONE_VALUE,  /* field: the value */
  FNL_TRACY_FIBER_ENTER, /* fields: pointer to the fiber's name, thread id, group */
  FNL_TRACY_FIBER_LEAVE, /* field: thread id */

  FNL_TRACY_LOCK_ANNOUNCE,  /* fields: lock id, pointer to the source location */
  FNL_TRACY_LOCK_NAME,      /* field: lock id */
  FNL_TRACY_LOCK_TERMINATE, /* field: lock id */
  /* Fields: thread id, lock id (swapped for a release). Its variant is an FnlTracyLockEvent. */
  FNL_TRACY_LOCK_EVENT,

  FNL_TRACY_MESSAGE,         /* field: source and level; its variant is TRUE if it has a colour */
  FNL_TRACY_LITERAL_MESSAGE, /* field: pointer to the text; variant: TRUE if coloured */
  FNL_TRACY_APP_INFO,
  FNL_TRACY_CRASH_REPORT, /* field: pointer to the text */

  FNL_TRACY_FRAME_MARK, /* field: pointer to the frame set's name */
  FNL_TRACY_FRAME_BEGIN,
  FNL_TRACY_FRAME_END,
  FNL_TRACY_VSYNC,         /* field: display id */
  FNL_TRACY_SECTION_ENTER, /* fields: section id, category */
  FNL_TRACY_SECTION_LEAVE, /* field: section id */
  FNL_TRACY_SECTION_NAME,  /* field: category */

  /* Fields: pointer to the name, value. Its variant is the value's type: 'i', 'f' or 'd'. */
  FNL_TRACY_PLOT_VALUE,
  FNL_TRACY_PLOT_FORMAT, /* fields: pointer to the name, format, colour */
  FNL_TRACY_CPU_LOAD,    /* field: the load in percent */
  FNL_TRACY_ENERGY,      /* fields: microjoules, pointer to the power domain's name */
  FNL_TRACY_ALLOCATE,    /* fields: thread id, address, size; variant: TRUE for a named pool */
  FNL_TRACY_FREE,        /* fields: thread id, address; variant: TRUE for a named pool */
  FNL_TRACY_DISCARD,     /* fields: thread id, pointer to the memory pool's name */

  FNL_TRACY_GPU_CONTEXT,       /* fields: GPU time, thread id, period, context id, flags, API */
  FNL_TRACY_GPU_NAME,          /* field: context id */
  FNL_TRACY_GPU_CALIBRATION,   /* fields: GPU time, elapsed CPU time, context id */
  FNL_TRACY_GPU_SYNC,          /* fields: GPU time, context id */
  FNL_TRACY_GPU_BEGIN,         /* fields: thread id, query id, context id, source location */
  FNL_TRACY_DYNAMIC_GPU_BEGIN, /* fields: thread id, query id, context id */
  FNL_TRACY_GPU_END,           /* fields: thread id, query id, context id */
  FNL_TRACY_GPU_TIME,          /* fields: query id, context id */

  FNL_TRACY_SAMPLE,         /* field: thread id; variant: TRUE if the thread went to sleep */
  FNL_TRACY_CONTEXT_SWITCH, /* fields: old thread, new thread, core, reason, state */
  FNL_TRACY_WAKEUP,         /* field: thread id */

  /* Answers to queries */
  FNL_TRACY_NAME,            /* field: the query's key; its variant is an FnlTracyQuery */
  FNL_TRACY_PROCESS_NAME,    /* field: thread id */
  FNL_TRACY_SOURCE_LOCATION, /* fields: name, function, file, line, colour */
  FNL_TRACY_ADDRESS,         /* fields: address, number of functions */
  FNL_TRACY_FUNCTION,        /* field: line number */
  FNL_TRACY_NO_ANSWER,
  FNL_TRACY_OTHER_ANSWER, /* an answer that Fenceline has no use for */

  FNL_TRACY_TERMINATE,
  FNL_TRACY_N_ITEM_KINDS,
} FnlTracyItemKind;

/* What a viewer can ask a game. See fnl_tracy_query_get_number(). */
typedef enum
{
  FNL_TRACY_QUERY_QUIT,
  FNL_TRACY_QUERY_STRING,
  FNL_TRACY_QUERY_THREAD,
  FNL_TRACY_QUERY_LOCATION,
  FNL_TRACY_QUERY_PLOT,
  FNL_TRACY_QUERY_FRAME_SET,
  FNL_TRACY_QUERY_FIBER,
  FNL_TRACY_QUERY_FOREIGN_THREAD,
  FNL_TRACY_QUERY_ADDRESS,
  FNL_TRACY_N_QUERIES,
} FnlTracyQuery;

/* On the wire, a query is a type byte, a key of 8 bytes, and 4 bytes that Fenceline leaves 0. */
#define FNL_TRACY_QUERY_SIZE 13

guint8 fnl_tracy_query_get_number (FnlTracyQuery query, guint32 protocol);

/* Most items give their time as a delta, which is added to one of these running tick counts. */
typedef enum
{
  FNL_TRACY_CLOCK_NONE,     /* the item has no time */
  FNL_TRACY_CLOCK_ABSOLUTE, /* the item's time is absolute, not a delta */
  FNL_TRACY_CLOCK_THREAD,   /* reset to 0 by each FNL_TRACY_THREAD_CONTEXT */
  FNL_TRACY_CLOCK_SERIAL,
  FNL_TRACY_CLOCK_SYSTEM,
  FNL_TRACY_CLOCK_GPU,
  FNL_TRACY_N_CLOCKS,
} FnlTracyClock;

/* The meaning and layout of one item type in one protocol version. */
typedef struct
{
  guint8 kind;  /* FnlTracyItemKind */
  guint8 clock; /* FnlTracyClock */
  guint8 variant;
  guint8 size;      /* in bytes, with the type byte but without any variable-length data */
  guint8 time_size; /* the size of the time field: 2, 4 or 8 bytes */
  guint8 is_packed; /* see fnl_tracy_unpack_time() */
  guint8 has_data;
  char layout[10];
} FnlTracyItemType;

typedef struct
{
  FnlTracyItemType types[256];
} FnlTracyItemTable;

typedef struct
{
  const FnlTracyItemType *type;
  gint64 time;
  guint64 fields[FNL_TRACY_MAX_FIELDS]; /* the numeric fields, except the time; unused ones are 0 */
  FnlSlice data;
} FnlTracyItem;

/* Fills @table for @protocol, which must be in fnl_tracy_protocols. */
void fnl_tracy_item_table_init (FnlTracyItemTable *table, guint32 protocol);

/* Reads the item at @data. Returns its size, or 0 if it is unknown or longer than @size. */
gsize fnl_tracy_item_parse (const FnlTracyItemTable *table,
                            const guint8 *data,
                            gsize size,
                            FnlTracyItem *item);

/* Decodes a packed time delta. A delta of 4 or 8 bytes is stored minus the range that the narrower
 * sizes cover, so that is added back. */
static inline guint64
fnl_tracy_unpack_time (const FnlTracyItemType *type, guint64 value)
{
  if (!type->is_packed || type->time_size == 2 || (gint64) value < 0)
    return value;

  return value + 0x10000 + (type->time_size == 8 ? G_GUINT64_CONSTANT (1) << 32 : 0);
}
