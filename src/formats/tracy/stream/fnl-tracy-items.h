/* The items that a Tracy client sends, in every protocol that Fenceline knows. An item is a number
 * and its fields. It has no length, so the layout of each must be known to get past it. */

#pragma once

#include "io/fnl-slice.h"

#define FNL_TRACY_MAX_FIELDS 6

typedef struct
{
  guint32 number;
  const char *release; /* NULL for a protocol that only commits between two releases had */
} FnlTracyProtocol;

/* The known protocols, those of releases first and the newest first. A number of 0 ends the list.
 */
extern const FnlTracyProtocol fnl_tracy_protocols[];

const FnlTracyProtocol *fnl_tracy_find_protocol (guint32 number);

/* What an item means. The comments list its fields; variants that differ only in a call stack, a
 * colour or the width of the time are one kind. */
typedef enum
{
  FNL_TRACY_UNKNOWN,
  FNL_TRACY_IGNORED, /* holds no data of the game, or a part of an item that is counted as skipped
                      */
  FNL_TRACY_SKIPPED, /* its variant is an FnlTracySkipped */

  /* Prefixes, whose data the next item uses */
  FNL_TRACY_TEXT,
  FNL_TRACY_SECOND_TEXT,
  FNL_TRACY_LOCATION_DATA,
  FNL_TRACY_STACK_DATA,
  FNL_TRACY_POOL_NAME, /* name */

  FNL_TRACY_THREAD_CONTEXT, /* thread */
  FNL_TRACY_ZONE_BEGIN,     /* location */
  FNL_TRACY_DYNAMIC_ZONE_BEGIN,
  FNL_TRACY_ZONE_END,
  FNL_TRACY_ZONE_TEXT,
  FNL_TRACY_ZONE_NAME,
  FNL_TRACY_ZONE_VALUE,  /* value */
  FNL_TRACY_FIBER_ENTER, /* fiber, thread, group */
  FNL_TRACY_FIBER_LEAVE, /* thread */

  FNL_TRACY_LOCK_ANNOUNCE,  /* lock, location */
  FNL_TRACY_LOCK_NAME,      /* lock */
  FNL_TRACY_LOCK_TERMINATE, /* lock */
  FNL_TRACY_LOCK_EVENT, /* thread and lock, or the reverse for a release; an FnlTracyLockEvent */

  FNL_TRACY_MESSAGE,         /* source and level; its variant says whether it has a colour */
  FNL_TRACY_LITERAL_MESSAGE, /* text; its variant says whether it has a colour */
  FNL_TRACY_APP_INFO,
  FNL_TRACY_CRASH_REPORT, /* text */

  FNL_TRACY_FRAME_MARK, /* name */
  FNL_TRACY_FRAME_BEGIN,
  FNL_TRACY_FRAME_END,
  FNL_TRACY_VSYNC,         /* display */
  FNL_TRACY_SECTION_ENTER, /* id, category */
  FNL_TRACY_SECTION_LEAVE, /* id */
  FNL_TRACY_SECTION_NAME,  /* category */

  FNL_TRACY_PLOT_VALUE,  /* name, value; its variant is 'i', 'f' or 'd', the value's type */
  FNL_TRACY_PLOT_FORMAT, /* name, format, colour */
  FNL_TRACY_CPU_LOAD,    /* percent */
  FNL_TRACY_ENERGY,      /* microjoules, name */
  FNL_TRACY_ALLOCATE,    /* thread, address, size; its variant says whether the pool has a name */
  FNL_TRACY_FREE,        /* thread, address; its variant says whether the pool has a name */
  FNL_TRACY_DISCARD,     /* thread, pool */

  FNL_TRACY_GPU_CONTEXT,       /* GPU time, thread, period, context, flags, API */
  FNL_TRACY_GPU_NAME,          /* context */
  FNL_TRACY_GPU_CALIBRATION,   /* GPU time, elapsed, context */
  FNL_TRACY_GPU_SYNC,          /* GPU time, context */
  FNL_TRACY_GPU_BEGIN,         /* thread, query, context, location */
  FNL_TRACY_DYNAMIC_GPU_BEGIN, /* thread, query, context */
  FNL_TRACY_GPU_END,           /* thread, query, context */
  FNL_TRACY_GPU_TIME,          /* query, context */

  FNL_TRACY_SAMPLE,         /* thread; its variant says whether the thread went to sleep */
  FNL_TRACY_CONTEXT_SWITCH, /* old thread, new thread, core, reason, state */
  FNL_TRACY_WAKEUP,         /* thread */

  /* Answers to queries */
  FNL_TRACY_NAME,            /* key; its variant is an FnlTracyQuery */
  FNL_TRACY_PROCESS_NAME,    /* thread */
  FNL_TRACY_SOURCE_LOCATION, /* name, function, file, line, colour */
  FNL_TRACY_ADDRESS,         /* address, number of functions */
  FNL_TRACY_FUNCTION,        /* line */
  FNL_TRACY_NO_ANSWER,
  FNL_TRACY_OTHER_ANSWER, /* to a query that Fenceline never sends */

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

/* A query is its number, a key of 8 bytes, and 4 more bytes. */
#define FNL_TRACY_QUERY_SIZE 13

guint8 fnl_tracy_query_get_number (FnlTracyQuery query, guint32 protocol);

/* Most times are deltas. Each adds to one of these running sums of ticks. */
typedef enum
{
  FNL_TRACY_CLOCK_NONE,     /* the item has no time */
  FNL_TRACY_CLOCK_ABSOLUTE, /* its time is no delta */
  FNL_TRACY_CLOCK_THREAD,   /* starts anew with each FNL_TRACY_THREAD_CONTEXT */
  FNL_TRACY_CLOCK_SERIAL,
  FNL_TRACY_CLOCK_SYSTEM,
  FNL_TRACY_CLOCK_GPU,
  FNL_TRACY_N_CLOCKS,
} FnlTracyClock;

/* An item's number in one protocol. */
typedef struct
{
  guint8 kind;  /* FnlTracyItemKind */
  guint8 clock; /* FnlTracyClock */
  guint8 variant;
  guint8 size;      /* with the number, and without the data that may follow */
  guint8 time_size; /* 2, 4 or 8 */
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
  guint64 fields[FNL_TRACY_MAX_FIELDS]; /* without the time; those that it lacks are 0 */
  FnlSlice data;
} FnlTracyItem;

/* @protocol must be a known one. */
void fnl_tracy_item_table_init (FnlTracyItemTable *table, guint32 protocol);

/* Reads the item at @data. Returns its size, or 0 if it is unknown or longer than @size. */
gsize fnl_tracy_item_parse (const FnlTracyItemTable *table,
                            const guint8 *data,
                            gsize size,
                            FnlTracyItem *item);

/* Decodes a packed time delta. Each width's values start after the largest that a narrower width
 * can hold. */
static inline guint64
fnl_tracy_unpack_time (const FnlTracyItemType *type, guint64 value)
{
  if (!type->is_packed || type->time_size == 2 || (gint64) value < 0)
    return value;

  return value + 0x10000 + (type->time_size == 8 ? G_GUINT64_CONSTANT (1) << 32 : 0);
}
