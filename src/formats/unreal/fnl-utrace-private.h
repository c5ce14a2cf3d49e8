/* The types and functions that the files of the Unreal trace reader share.
 *
 * Packets are sorted into streams, one for each thread, and read in rounds of a few megabytes:
 *
 *   1. on all cores, each stream is decompressed and cut into records (fnl-utrace-framer.c);
 *   2. on one core, the records other than scopes go to their handlers (fnl-utrace-dispatch.c);
 *   3. on all cores, each thread's scopes are written to its track (fnl-utrace-scopes.c).
 *
 * A record whose type declaration or name has not arrived yet waits for a later round. */

#pragma once

#include "build/fnl-builder.h"
#include "fnl-id-map.h"
#include "io/fnl-carry.h"
#include "unreal/events/fnl-utrace-values-private.h"
#include "unreal/stream/fnl-utrace-clock-private.h"

#define FNL_UTRACE_N_UIDS (1 << 16)
#define FNL_UTRACE_N_THREAD_IDS (1 << 14)
#define FNL_UTRACE_IMPORTANT_STREAM 1
#define FNL_UTRACE_SERIAL_SIZE 3

/* A record whose type declaration or name has not arrived yet may wait until this many more
 * decompressed bytes have come. The limit bounds the memory of the queues. */
#define FNL_UTRACE_PATIENCE (4 << 20)

typedef struct _FnlUtrace FnlUtrace;
typedef struct _FnlUtraceFramer FnlUtraceFramer;
typedef struct _FnlUtraceScopes FnlUtraceScopes;
typedef struct _FnlUtraceTimers FnlUtraceTimers;
typedef struct _FnlUtraceCounters FnlUtraceCounters;
typedef struct _FnlUtraceFrames FnlUtraceFrames;
typedef struct _FnlUtraceGpu FnlUtraceGpu;

/* The position of a packet in the trace. */
typedef struct
{
  guint64 offset;   /* the byte offset in the input, before decompression */
  guint64 position; /* the number of decompressed bytes before the packet */
} FnlUtracePlace;

typedef enum
{
  FNL_UTRACE_RECORD_EVENT,
  FNL_UTRACE_RECORD_DECLARATION,
  FNL_UTRACE_RECORD_PACKET,
  FNL_UTRACE_RECORD_COMPRESSED_PACKET,
  FNL_UTRACE_RECORD_LEAVE, /* the end of an unbatched scope (see fnl-utrace-merger-private.h) */
  FNL_UTRACE_RECORD_LOSS,  /* a stretch of the stream could not be read */
} FnlUtraceRecordKind;

typedef struct
{
  FnlUtraceRecordKind kind;
  guint32 size; /* the size of the body, which follows this struct in memory */
  FnlUtracePlace place;
  const FnlUtraceType *type;
  guint64 cycle; /* the CPU cycle at which an unbatched scope began or ended */
  guint32 serial;
  guint8 has_serial;
  guint8 counts_from_start; /* `cycle` counts from the trace's start cycle, not from 0 */
} FnlUtraceRecord;

/* A FIFO queue of FnlUtraceRecord, each followed by its body. All zeros is an empty queue. */
typedef struct
{
  guint8 *data;
  gsize start;
  gsize end;
  gsize capacity;
  gsize peak;
} FnlUtraceQueue;

/* Appends a copy of @record and of its @body, which may be empty. */
void fnl_utrace_queue_push (FnlUtraceQueue *queue, FnlUtraceRecord record, FnlUtraceBytes body);

/* Returns the oldest record, or NULL if the queue is empty. */
const FnlUtraceRecord *fnl_utrace_queue_peek (const FnlUtraceQueue *queue);
void fnl_utrace_queue_pop (FnlUtraceQueue *queue);
void fnl_utrace_queue_clear (FnlUtraceQueue *queue);

/* Frees the buffer if the queue is empty and has used under an eighth of it since the last call. */
void fnl_utrace_queue_trim (FnlUtraceQueue *queue);

static inline FnlUtraceBytes
fnl_utrace_record_get_body (const FnlUtraceRecord *record)
{
  return fnl_utrace_bytes ((const guint8 *) (record + 1), record->size);
}

typedef struct
{
  FnlUtrace *reader;
  guint16 id;
  FnlTrackId track;        /* FNL_ID_NONE if the stream belongs to no thread */
  FnlUtraceScopes *scopes; /* NULL if the stream belongs to no thread */
  FnlUtraceFramer *framer;
  /* The interned name of the thread group that this stream has begun and not ended, or NULL.
   * Threads that the stream announces meanwhile join that group. */
  const char *open_group;

  gboolean has_ended; /* the last record from `scope_records` was an EndThread event */

  FnlUtraceQueue packets;
  FnlUtraceQueue setup_records; /* type declarations and the clock, which are read first */
  FnlUtraceQueue handled_records;
  FnlUtraceQueue scope_records;
  guint64 n_unread; /* the number of events skipped because their type has no handler */
  const FnlUtraceType *last_unread;
} FnlUtraceStream;

struct _FnlUtrace
{
  FnlBuilder *builder;
  guint protocol;
  FnlUtraceClock clock;
  /* Ticks a second from --tick-rate, for a trace that lacks its clock event; or 0. */
  guint64 given_tick_rate;
  gboolean needs_tick_rate; /* the tick rate is neither in the trace nor given, so loading fails */
  FnlUtraceType **types;    /* indexed by the type's uid; NULL where none is declared */
  FnlUtraceStream **streams_by_id;
  GPtrArray *streams; /* FnlUtraceStream, in order of creation */
  /* The trace has declared a CpuProfiler event, so batches of scopes may come. */
  gboolean expects_batches;

  /* Names and formats that the game sends only once, so the flight recorder must not free them. */
  FnlInterner *names;
  gboolean has_time_0; /* the session's time range has been extended to include time 0 */

  gpointer *part_data;
  FnlUtraceTimers *timers;
  FnlUtraceCounters *counters;
  FnlUtraceFrames *frames;
  FnlUtraceGpu *gpu;

  FnlCarry carry;
  GError *error;
  gboolean is_lost; /* a packet had a bad size, so the rest of the input is skipped */
  guint n_syncs;
  /* The decompressed position of the first packet that is still to be processed. */
  guint64 round_position;
  FnlUtracePlace next_place;
  /* The decompressed position from which serial numbers have no gaps; G_MAXUINT64 until known. */
  guint64 synced_position;
  gint64 next_serial; /* the serial number to dispatch next, not wrapped to 24 bits */
  gboolean has_serial;
  gboolean is_finishing;
};

/* Whether a record that arrived at @place may go on waiting for its type declaration or its name:
 * the input has not ended, and less than FNL_UTRACE_PATIENCE has followed. */
static inline gboolean
fnl_utrace_may_wait (const FnlUtrace *reader, FnlUtracePlace place)
{
  return !reader->is_finishing
         && reader->next_place.position - place.position < FNL_UTRACE_PATIENCE;
}

static inline FnlUtraceEvent
fnl_utrace_record_get_event (const FnlUtraceRecord *record, const FnlUtraceStream *stream)
{
  return (FnlUtraceEvent){ record->type, fnl_utrace_record_get_body (record), record->place.offset,
                           stream->id, stream->track };
}

/* Converts the cycle count in @field of @event to session time. */
static inline FnlTime
fnl_utrace_get_time (const FnlUtrace *reader, const FnlUtraceEvent *event, const char *field)
{
  return fnl_utrace_clock_convert (&reader->clock, fnl_utrace_event_get_uint (event, field));
}

/* Converts the cycle count in @field to session time, and pairs it with the track of the thread
 * that sent @event. */
static inline FnlMoment
fnl_utrace_get_moment (const FnlUtrace *reader, const FnlUtraceEvent *event, const char *field)
{
  return (FnlMoment){ fnl_utrace_get_time (reader, event, field), event->track };
}

FnlUtrace *fnl_utrace_new (FnlBuilder *builder);
void fnl_utrace_free (gpointer data);
void fnl_utrace_read_round (FnlUtrace *reader);
void fnl_utrace_forget (gpointer data, FnlUsage *usage);

static inline const char *
fnl_utrace_intern (FnlUtrace *reader, const char *text)
{
  return fnl_builder_intern_in (reader->builder, reader->names, text, -1);
}

/* The stream with that @id, made on first use. */
FnlUtraceStream *fnl_utrace_get_stream (FnlUtrace *reader, guint16 id);

typedef enum
{
  FNL_UTRACE_TRUNCATED,
  FNL_UTRACE_BAD_PACKET_SIZE,
  FNL_UTRACE_BAD_PACKET,
  FNL_UTRACE_BAD_DECLARATION,
  FNL_UTRACE_UNDECLARED_TYPE,
  FNL_UTRACE_BAD_EVENT,
  FNL_UTRACE_LARGE_BATCH,
  FNL_UTRACE_DEEP_COROUTINE,
  FNL_UTRACE_LARGE_EVENT,
  FNL_UTRACE_DEEP_EVENT,
  FNL_UTRACE_DEEP_SCOPE,
  FNL_UTRACE_REPEATED_TEXT,
  FNL_UTRACE_BAD_TIME,
  FNL_UTRACE_MISSING_SPEC,
  FNL_UTRACE_UNNAMED_TIMER,
  FNL_UTRACE_STRAY_END,
  FNL_UTRACE_UNPAIRED_MARK,
  FNL_UTRACE_BROKEN_FRAME,
  FNL_UTRACE_UNTIMED_GPU_EVENT,
} FnlUtraceProblem;

/* Reports @count cases of @problem in the packet at @offset. It may be called from any thread. */
void fnl_utrace_report_several (const FnlUtrace *reader,
                                FnlUtraceProblem problem,
                                guint64 offset,
                                guint64 count);

static inline void
fnl_utrace_report (const FnlUtrace *reader, FnlUtraceProblem problem, guint64 offset)
{
  fnl_utrace_report_several (reader, problem, offset, 1);
}

/* Call this after the last packet, to report the events that were skipped for lack of a handler. */
void fnl_utrace_report_unread (const FnlUtrace *reader);

/* Step 1 of parsing the queued packets: cutting streams into records */

FnlUtraceFramer *fnl_utrace_framer_new (FnlUtraceStream *stream);
void fnl_utrace_framer_free (FnlUtraceFramer *self);

/* Turns the stream's packets into records, and stops at an event whose type is not declared yet.
 * With @may_give_up, such an event is reported and skipped once it has waited for
 * FNL_UTRACE_PATIENCE bytes. */
void fnl_utrace_framer_run (FnlUtraceFramer *self, gboolean may_give_up);

/* Whether the framer still holds unparsed bytes or an unfinished event. */
gboolean fnl_utrace_framer_is_busy (const FnlUtraceFramer *self);

/* Step 2 of parsing the queued packets: passing events to their handlers */

struct _FnlUtraceHandler
{
  const char *name; /* the event type to handle, as "Logger.Event" */
  void (*handle) (gpointer data, const FnlUtraceEvent *event);

  /* Whether the specs that @event refers to have come. A spec is an event that gives an id its name
   * or format. May be NULL. */
  gboolean (*is_ready) (gpointer data, const FnlUtraceEvent *event);

  /* Tells the types of event apart when several share one `handle` function. */
  int variant;
};

/* The handlers of one family of events, and the data that they share: a zeroed struct of `size`
 * bytes that begins with the FnlUtrace pointer, or the reader itself if `size` is 0. The functions
 * may be NULL. */
typedef struct
{
  const FnlUtraceHandler *handlers; /* terminated by an entry whose name is NULL */
  gsize size;
  void (*init) (gpointer data);
  void (*end_round) (gpointer data);
  void (*clear) (gpointer data);
  FnlForgetFunc forget; /* for the flight recorder; needed if `data` holds the session's ids */
} FnlUtracePart;

extern const FnlUtracePart fnl_utrace_counters_part;
extern const FnlUtracePart fnl_utrace_csv_part;
extern const FnlUtracePart fnl_utrace_frames_part;
extern const FnlUtracePart fnl_utrace_gpu_part;
extern const FnlUtracePart fnl_utrace_gpu_passes_part;
extern const FnlUtracePart fnl_utrace_log_part;
extern const FnlUtracePart fnl_utrace_process_part;
extern const FnlUtracePart fnl_utrace_regions_part;
extern const FnlUtracePart fnl_utrace_tasks_part;
extern const FnlUtracePart fnl_utrace_timers_part;

void fnl_utrace_dispatch (FnlUtrace *reader);

/* Translates the engine's frame @number to the session's. @time is when the GPU ran that frame. */
gint64 fnl_utrace_frames_translate (FnlUtraceFrames *self, guint32 number, FnlTime time);

/* Notes the start of a game frame, at which the per-frame stats are reset to 0. */
void fnl_utrace_counters_begin_frame (FnlUtraceCounters *self, FnlTime time);

/* Step 3 of parsing the queued packets: writing scopes to their tracks */

FnlUtraceScopes *fnl_utrace_scopes_new (FnlUtraceStream *stream, FnlTrackWriter *writer);
void fnl_utrace_scopes_free (FnlUtraceScopes *self);

/* Writes the stream's scope records to its track. Without @is_alone it may run in parallel with
 * other streams, and stops at a record that needs a new timer. Call it again with @is_alone, while
 * no other stream is being written, for the rest. */
void fnl_utrace_scopes_run (FnlUtraceScopes *self, gboolean is_alone);
