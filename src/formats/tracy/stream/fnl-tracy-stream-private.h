/* The state of the reader of Tracy connections, and the functions that its files share. */

#pragma once

#include "fnl-basics.h"
#include "fnl-tracy-stream.h"
#include "io/fnl-carry.h"
#include "tracy/fnl-tracy-bytes.h"
#include "tracy/mapping/fnl-tracy-trace.h"

typedef struct _FnlTracyStream FnlTracyStream;

/* An item, with what the stream's state says of it. */
typedef struct
{
  FnlTracyItem item;      /* its time is in nanoseconds, except that of the GPU's clock */
  FnlTracyThread *thread; /* the thread or the fiber that was current */
} FnlTracyEvent;

typedef void (*FnlTracyEventFunc) (FnlTracyStream *self, const FnlTracyEvent *event);

/* Each part of the reader deals with some kinds of item, and has a state. */
typedef struct
{
  FnlTracyEventFunc handlers[FNL_TRACY_N_ITEM_KINDS];
  void (*init) (FnlTracyStream *self);
  void (*clear) (FnlTracyStream *self);

  /* The following callbacks may be NULL. */
  void (*flush) (FnlTracyStream *self);
  void (*finish) (FnlTracyStream *self);
  void (*hold) (FnlTracyStream *self, FnlUsage *usage); /* marks the builder's ids that it needs */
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

/* A prefix serves one item, and is empty for any further one. */
static inline const GString *
fnl_tracy_prefix_take (FnlTracyPrefix *prefix)
{
  if (prefix->is_used)
    g_string_truncate (prefix->bytes, 0);
  prefix->is_used = TRUE;

  return prefix->bytes;
}

/* See fnl-tracy-backlog.c. */
typedef struct
{
  gboolean is_empty;
  guint n_round_blocks;
  FnlTime earliest_of_round;
  FnlTime latest;
  FnlTime sent_until;
  FnlTime named_until;
  gint64 named_at; /* when no name was missing, on the monotonic clock */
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
  gboolean has_split_samples; /* a sample may come as two halves */
  double tick_length;
  gint64 first_tick;
  gint64 clocks[FNL_TRACY_N_CLOCKS];

  guint8 *window; /* the latest decompressed blocks, on which the next one builds */
  gsize window_size;
  FnlTracyBacklog backlog;

  gboolean is_damaged;
  gboolean is_complete; /* the game has announced its end, or the viewer has asked to disconnect */

  /* Times on the monotonic clock. */
  gint64 completed_at;
  gint64 fed_at;

  /* What prefixes have left for the next item */
  FnlTracyPrefix text;
  FnlTracyPrefix second_text;
  FnlTracyPrefix location;

  FnlTracyThread *thread; /* the current thread, or the fiber that it runs */
  FnlIdMapEntry cached_timers[FNL_TRACY_N_CACHED_TIMERS]; /* of threads, by location */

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

/* Counts an event whose beginning or whose context came before the connection. */
void fnl_tracy_stream_report_orphan (FnlTracyStream *self);

/* Tells the backlog how far the current thread has come. */
void fnl_tracy_stream_note_progress (FnlTracyStream *self);

/* fnl-tracy-backlog.c */

void fnl_tracy_backlog_init (FnlTracyBacklog *self);

/* One of the game's queues has been sent up to @time. */
void fnl_tracy_backlog_note_time (FnlTracyBacklog *self, FnlTime time);

/* The game sends a block that is not full only when all its queues are empty. */
void fnl_tracy_backlog_end_block (FnlTracyBacklog *self, gboolean is_full);
FnlTime fnl_tracy_backlog_get_whole_until (FnlTracyBacklog *self,
                                           gboolean has_all_names,
                                           gint64 now);

/* fnl-tracy-queries.c
 *
 * The game reads its memory at the key of a query, so a wrong one can crash it. A key must be a
 * field of an item, and of the sort that the query is for. */

typedef struct
{
  char *text; /* NULL if the game never told; for a location, its name or else its function */
  char *file; /* of a location; or NULL */
  guint32 line;
} FnlTracyAnswer;

/* Sends the query, unless that was done before. A key of 0 is never sent, and has an empty answer.
 */
void fnl_tracy_ask (FnlTracyStream *self, FnlTracyQuery query, guint64 key);

/* Asks, and returns the answer if it is there. Otherwise it returns NULL, and calls @retry with a
 * copy of @event once the answer has come or is given up on. Events keep their order for each key.
 */
const FnlTracyAnswer *fnl_tracy_await (FnlTracyStream *self,
                                       FnlTracyQuery query,
                                       guint64 key,
                                       FnlTracyEventFunc retry,
                                       const FnlTracyEvent *event);

/* Sends queued queries, up to the limit on unanswered ones. */
void fnl_tracy_queries_send (FnlTracyStream *self);
gboolean fnl_tracy_queries_are_answered (const FnlTracyStream *self);

/* The same without the slow queries, for addresses and other processes' threads. */
gboolean fnl_tracy_queries_have_names (const FnlTracyStream *self);

/* Tells the game that the viewer is leaving. No query is sent after this. */
void fnl_tracy_queries_quit (FnlTracyStream *self);

/* fnl-tracy-zone-items.c */

/* A thread of the game, whose name is asked for when it is new. */
FnlTracyThread *fnl_tracy_stream_ensure_thread (FnlTracyStream *self, guint32 id);
FnlTimerId fnl_tracy_stream_ensure_timer (FnlTracyStream *self,
                                          FnlTrackKind kind,
                                          guint64 location);

/* The timer of the location that the last prefix has described. */
FnlTimerId fnl_tracy_stream_ensure_dynamic_timer (FnlTracyStream *self, FnlTrackKind kind);

/* Drops the dynamic timers that @usage lacks. */
void fnl_tracy_stream_forget_timers (FnlTracyStream *self, FnlUsage *usage);
