/* The state of the reader of Tracy connections, and the functions that its files share. */

#pragma once

#include "fnl-basics.h"
#include "fnl-tracy-stream.h"
#include "io/fnl-carry.h"
#include "tracy/fnl-tracy-bytes.h"
#include "tracy/mapping/fnl-tracy-trace.h"

typedef struct _FnlTracyStream FnlTracyStream;

/* A parsed item, with its time resolved and the thread that it belongs to. */
typedef struct
{
  FnlTracyItem item;      /* `item.time` is in nanoseconds, but in raw ticks for a GPU timestamp */
  FnlTracyThread *thread; /* the thread or fiber that was current when the item arrived */
} FnlTracyEvent;

typedef void (*FnlTracyEventFunc) (FnlTracyStream *self, const FnlTracyEvent *event);

/* One module of the reader: the handlers for some kinds of item, and callbacks for its state. */
typedef struct
{
  FnlTracyEventFunc handlers[FNL_TRACY_N_ITEM_KINDS];
  void (*init) (FnlTracyStream *self);
  void (*clear) (FnlTracyStream *self);

  /* The following callbacks may be NULL. */
  void (*flush) (FnlTracyStream *self);
  void (*finish) (FnlTracyStream *self);
  /* Adds the builder ids that the module needs to @usage, so the flight recorder keeps them. */
  void (*hold) (FnlTracyStream *self, FnlUsage *usage);
} FnlTracyStreamPart;

extern const FnlTracyStreamPart fnl_tracy_queries_part;
extern const FnlTracyStreamPart fnl_tracy_zone_items_part;
extern const FnlTracyStreamPart fnl_tracy_series_items_part;
extern const FnlTracyStreamPart fnl_tracy_gpu_items_part;
extern const FnlTracyStreamPart fnl_tracy_system_items_part;

typedef struct
{
  GString *bytes;
  gboolean is_used;
} FnlTracyPrefix;

/* Returns the data that a prefix item left for the item after it. It can be taken once; further
 * calls return an empty string. */
static inline const GString *
fnl_tracy_prefix_take (FnlTracyPrefix *prefix)
{
  if (prefix->is_used)
    g_string_truncate (prefix->bytes, 0);
  prefix->is_used = TRUE;

  return prefix->bytes;
}

/* Tracks the time up to which the game has sent all its data. See fnl-tracy-backlog.c. */
typedef struct
{
  gboolean is_empty;
  guint n_round_blocks;
  FnlTime earliest_of_round;
  FnlTime latest;
  FnlTime sent_until;
  FnlTime named_until;
  gint64 named_at; /* the last monotonic time at which no name was outstanding */
} FnlTracyBacklog;

#define FNL_TRACY_N_CACHED_TIMERS 1024

struct _FnlTracyStream
{
  FnlBuilder *builder;
  FnlTracyTrace *trace;
  FnlTracyLink link;
  FnlCarry carry;
  GError *error;

  guint32 protocol;
  FnlTracyItemTable table;
  FnlTracyEventFunc handlers[FNL_TRACY_N_ITEM_KINDS];

  gboolean has_welcome;
  gboolean has_split_samples; /* a sample's kernel and user stacks may come as two items */
  double tick_length;
  gint64 first_tick;
  gint64 clocks[FNL_TRACY_N_CLOCKS];

  guint8 *window; /* recent decompressed data: the LZ4 dictionary for the next block */
  gsize window_size;
  FnlTracyBacklog backlog;

  gboolean is_damaged;
  gboolean is_complete; /* the game has announced its end, or the viewer has asked to disconnect */

  /* Monotonic times: when `is_complete` was set, and when data last arrived. */
  gint64 completed_at;
  gint64 fed_at;

  /* The data that prefix items have left for the item that follows them. */
  FnlTracyPrefix text;
  FnlTracyPrefix second_text;
  FnlTracyPrefix location;

  FnlTracyThread *thread; /* the current thread, or the fiber that it runs */
  /* A direct-mapped cache for CPU zones: source location -> timer id + 1. */
  FnlIdMapEntry cached_timers[FNL_TRACY_N_CACHED_TIMERS];

  struct _FnlTracyQueries *queries;
  struct _FnlTracyZoneItems *zones;
  struct _FnlTracySeriesItems *series;
  struct _FnlTracyGpuItems *gpu;
  struct _FnlTracySystemItems *system;
};

/* Converts @time to an FnlTime, or to FNL_TIME_NONE if it is no valid time. */
static inline FnlTime
fnl_tracy_truncate_time (double time)
{
  return time > -0x1p61 && time < 0x1p61 ? (FnlTime) time : FNL_TIME_NONE;
}

static inline FnlTime
fnl_tracy_stream_convert (const FnlTracyStream *self, gint64 tick)
{
  return fnl_tracy_truncate_time ((double) (gint64) ((guint64) tick - (guint64) self->first_tick)
                                  * self->tick_length);
}

static inline FnlSlice
fnl_tracy_stream_take_text (FnlTracyStream *self)
{
  return fnl_slice_from_string (fnl_tracy_prefix_take (&self->text));
}

/* Reports an event that is left out because it refers to something from before the connection, such
 * as a zone's begin or a GPU context. */
void fnl_tracy_stream_report_orphan (FnlTracyStream *self);

/* Tells the FnlTracyBacklog the time up to which the current thread's events have arrived. */
void fnl_tracy_stream_note_progress (FnlTracyStream *self);

/* Defined in fnl-tracy-backlog.c */

void fnl_tracy_backlog_init (FnlTracyBacklog *self);

/* Notes that the game has sent one of its event queues up to @time. */
void fnl_tracy_backlog_note_time (FnlTracyBacklog *self, FnlTime time);

/* Notes the end of an LZ4 block. The game sends a partly filled block only when all its queues are
 * empty, so !@is_full means that it has caught up. */
void fnl_tracy_backlog_end_block (FnlTracyBacklog *self, gboolean is_full);
FnlTime fnl_tracy_backlog_get_whole_until (FnlTracyBacklog *self,
                                           gboolean has_all_names,
                                           gint64 now);

/* Defined in fnl-tracy-queries.c
 *
 * The game dereferences the key of a query, so a wrong key can crash it. Only pass a key that came
 * from a field of an item, and only with the kind of query that fits that field. */

typedef struct
{
  /* NULL if the game never answered; for a source location, its name or else its function */
  char *text;
  char *file; /* the file of a source location, or NULL */
  guint32 line;
} FnlTracyAnswer;

/* Queues the query, unless it was asked before. A key of 0 is not sent, and has an empty answer. */
void fnl_tracy_ask (FnlTracyStream *self, FnlTracyQuery query, guint64 key);

/* Like fnl_tracy_ask(), but returns the answer if it has arrived. Otherwise returns NULL, and calls
 * @retry with a copy of @event once the answer arrives or is given up on. Events that wait for the
 * same key are retried in order. */
const FnlTracyAnswer *fnl_tracy_await (FnlTracyStream *self,
                                       FnlTracyQuery query,
                                       guint64 key,
                                       FnlTracyEventFunc retry,
                                       const FnlTracyEvent *event);

/* Sends queued queries, up to the limit on unanswered ones. */
void fnl_tracy_queries_send (FnlTracyStream *self);
gboolean fnl_tracy_queries_are_answered (const FnlTracyStream *self);

/* Whether all queries for names are answered. The slow ones, for addresses and other processes'
 * threads, do not count. */
gboolean fnl_tracy_queries_have_names (const FnlTracyStream *self);

/* Tells the game that the viewer is leaving. No query is sent after this. */
void fnl_tracy_queries_quit (FnlTracyStream *self);

/* Defined in fnl-tracy-zone-items.c */

/* Returns the game's thread @id. On first use it is made, and its name is queried. */
FnlTracyThread *fnl_tracy_stream_ensure_thread (FnlTracyStream *self, guint32 id);
FnlTimerId fnl_tracy_stream_ensure_timer (FnlTracyStream *self,
                                          FnlTrackKind kind,
                                          guint64 location);

/* Returns the timer for a zone whose source location was made at run time, and sent in the
 * preceding FNL_TRACY_LOCATION_DATA item. */
FnlTimerId fnl_tracy_stream_ensure_dynamic_timer (FnlTracyStream *self, FnlTrackKind kind);

/* For the flight recorder: drops the timers of run-time source locations that are not in @usage. */
void fnl_tracy_stream_forget_timers (FnlTracyStream *self, FnlUsage *usage);
