/* The state and functions shared by the files of the Perfetto reader. Each kind of packet payload
 * is read in its own file, which defines the field numbers that it needs. */

#pragma once

#include "fnl-packet-batch.h"
#include "fnl-perfetto-clocks.h"
#include "io/fnl-inflater.h"
#include "trace-events/fnl-events.h"

#define FNL_PERFETTO_MAX_EXTRA_COUNTERS 16

/* The tables of interned data, by their field numbers in InternedData. Most map an interned id
 * (iid) to an FnlNameId. */
typedef enum
{
  FNL_INTERNED_CATEGORIES = 1,
  FNL_INTERNED_EVENT_NAMES = 2,
  FNL_INTERNED_ANNOTATION_NAMES = 3,
  FNL_INTERNED_SOURCE_LOCATIONS = 4, /* iid -> the file's FnlNameId << 32 | line */
  FNL_INTERNED_LOG_BODIES = 20,
  FNL_INTERNED_GRAPHICS_CONTEXTS = 23, /* iid -> the pid of the context's process */
  FNL_INTERNED_GPU_SPECIFICATIONS = 24,
  FNL_INTERNED_ANNOTATION_STRINGS = 29,
  FNL_INTERNED_GPU_COUNTERS = 47, /* iid -> result of fnl_perfetto_intern_gpu_counters() */
} FnlInternedTable;

/* A Perfetto track: the fields of its TrackDescriptor, and its events so far. */
typedef struct
{
  guint64 uuid;
  guint64 parent_uuid;
  FnlNameId name;
  FnlProcess *process;   /* NULL unless the descriptor describes a process */
  FnlEventTrack *thread; /* NULL unless the descriptor describes a thread */
  guint child_ordering;
  gint64 rank;
  guint64 merge_key; /* siblings with the same key become one track; 0 merges by name */

  FnlScopeList *scopes;
  FnlTime first_time;
  GArray *open_cpu_times; /* double: thread CPU time at each open span's begin; or NULL */

  FnlPagedArray values; /* FnlCounterValue, before `multiplier` is applied */
  guint counter_type;
  FnlUnit unit;
  FnlNameId unit_name;
  double multiplier;
  gboolean is_incremental;
} FnlPerfettoTrack;

typedef struct
{
  guint64 uuids[FNL_PERFETTO_MAX_EXTRA_COUNTERS];
  guint length;
} FnlUuidList;

/* The incremental state of a packet sequence: the interned data and defaults that one writer's
 * packets set up for its later packets. */
typedef struct
{
  guint32 id;
  gboolean is_valid;
  gboolean has_packets;

  FnlIdMap interned;
  GArray *event_names;   /* FnlNameId by interned id: a cache of `interned` for dense ids */
  FnlIdMap counter_sums; /* uuid of an incremental counter -> index of its total in `sums` */
  GArray *sums;          /* double */
  FnlClock *default_clock;
  FnlPerfettoTrack *default_track; /* or NULL */
  FnlUuidList extra_counters[2];   /* default tracks of events' counter values: int, double */

  /* For old traces without track descriptors: the thread, and the base of its time deltas. */
  FnlEventTrack *thread;
  guint64 reference_us;
} FnlSequence;

typedef struct
{
  GArray *queue_names; /* FnlNameId, by queue number, in old traces that do not intern names */
  GArray *stage_names;

  guint64 n_scopes;

  /* Maps the hash of a counter's namespace and id to its FnlNameId << 1. Bit 0 is set if its values
   * describe the time after their timestamps, and not the time before. */
  FnlIdMap specs;
  FnlIdMap last_times; /* FnlCounterId -> its last timestamp + FNL_TIME_LIMIT (to be unsigned) */
} FnlPerfettoGpu;

/* An event that puts a track into the state `name`, until the track's next such event.
 * FNL_NAME_EMPTY means no state. */
typedef struct
{
  FnlTime time;
  FnlScopeList *track;
  FnlArgs args;
  FnlNameId name;
} FnlStateChange;

typedef struct _FnlPerfettoKernel FnlPerfettoKernel;
typedef struct _FnlFrameTimeline FnlFrameTimeline;

typedef struct
{
  FnlBuilder *builder;
  FnlEvents *events;
  FnlClocks *clocks;
  FnlPerfettoGpu gpu;
  FnlPerfettoKernel *kernel;
  FnlFrameTimeline *frame_timeline;

  GPtrArray *sequences;
  FnlIdMap sequence_indices;
  GPtrArray *tracks;
  FnlIdMap track_indices;
  FnlPagedArray state_changes; /* FnlStateChange, unsorted */
  GStringChunk *state_args;

  /* The state of the packet that is being read. */
  guint64 offset;
  FnlSequence *sequence;
  FnlClock *clock; /* NULL without a timestamp */
  guint64 timestamp;
  GByteArray *args;
  GString *scratch;

  guint64 n_expanded; /* bytes expanded from compressed packets and interned texts */
  guint64 n_packets;
  guint64 n_extra_values;
} FnlPerfetto;

/* fnl-perfetto-packet.c */

typedef struct
{
  FnlSlice bytes; /* `bytes.data` is NULL if the packet held no compressed packets */
  FnlCompression compression;
} FnlCompressedPackets;

/* Reads a packet. If it holds compressed packets, they are returned for the caller to read. */
FnlCompressedPackets fnl_perfetto_read_packet (FnlPerfetto *self, FnlMessage packet);

/* The fast path for a span's begin or end that fnl_packet_batch_fill() has decoded. Returns FALSE,
 * having read nothing, if the packet needs fnl_perfetto_read_packet(). */
gboolean fnl_perfetto_read_plain_packet (FnlPerfetto *self, const FnlPacket *packet);

/* The current packet's time. Without a usable one, it adds a problem and returns FNL_TIME_NONE. */
FnlTime fnl_perfetto_get_time (FnlPerfetto *self);

FnlNameId fnl_perfetto_get_name (FnlPerfetto *self, FnlMessage message, guint number);

/* Adds a problem at the current packet. Mark @format with N_(). */
void fnl_perfetto_report (FnlPerfetto *self,
                          const char *code,
                          FnlProblemSeverity severity,
                          const char *format,
                          ...) G_GNUC_PRINTF (4, 5);

/* Adds @count to the session's details under @title, unless it is 0. */
void fnl_perfetto_set_count (FnlPerfetto *self, const char *title, guint64 count);

/* fnl-perfetto-sequence.c */

/* Returns the sequence @id, which is made on first use. */
FnlSequence *fnl_perfetto_get_sequence (FnlPerfetto *self, guint32 id);
void fnl_perfetto_clear_state (FnlPerfetto *self, FnlSequence *sequence);
void fnl_sequence_free (FnlSequence *sequence);

/* Reads the defaults and the interned data of @packet into the current sequence. */
void fnl_perfetto_read_state (FnlPerfetto *self, FnlMessage packet);

/* Both functions look up interned data of the current sequence. For a missing entry, find returns
 * FNL_ID_MAP_MISSING, while get reports a problem and returns 0, which is FNL_NAME_EMPTY. */
guint64 fnl_perfetto_find_interned (const FnlPerfetto *self, FnlInternedTable table, guint64 iid);
guint64 fnl_perfetto_get_interned (FnlPerfetto *self, FnlInternedTable table, guint64 iid);

/* Both functions return an interned text, and count its length towards the limit against
 * decompression bombs, since a few bytes of input may refer to a long text many times. */
FnlSlice fnl_perfetto_expand_name (FnlPerfetto *self, FnlNameId name);
FnlSlice fnl_perfetto_expand_interned (FnlPerfetto *self, FnlInternedTable table, guint64 iid);

guint64 fnl_perfetto_read_location (FnlPerfetto *self, FnlMessage location);
void fnl_uuid_list_read (FnlUuidList *list, FnlMessage message, guint number);

/* fnl-perfetto-tracks.c */

FnlPerfettoTrack *fnl_perfetto_get_track (FnlPerfetto *self, guint64 uuid);
void fnl_perfetto_track_free (FnlPerfettoTrack *track);
FnlScopeList *fnl_perfetto_get_scopes (FnlPerfetto *self, FnlPerfettoTrack *track, FnlTime time);
FnlProcess *fnl_perfetto_find_process (FnlPerfetto *self, const FnlPerfettoTrack *track);
void fnl_perfetto_read_track (FnlPerfetto *self, FnlMessage descriptor);
FnlProcess *fnl_perfetto_read_process (FnlPerfetto *self, FnlMessage descriptor);
FnlEventTrack *fnl_perfetto_read_thread (FnlPerfetto *self, FnlMessage descriptor);

/* Call fnl_perfetto_place_tracks() before fnl_events_finish(), and fnl_perfetto_add_counters()
 * after it. */
void fnl_perfetto_place_tracks (FnlPerfetto *self);
void fnl_perfetto_add_counters (FnlPerfetto *self);

/* fnl-perfetto-event.c */

void fnl_perfetto_read_event (FnlPerfetto *self, FnlMessage message);

/* Turns the buffered events of state tracks into spans, one for each state. */
void fnl_perfetto_add_states (FnlPerfetto *self);

/* fnl-perfetto-annotations.c */

/* Appends the DebugAnnotation @message to `self->args`. */
void fnl_perfetto_read_annotation (FnlPerfetto *self, FnlMessage message);

/* fnl-perfetto-frame-timeline.c */

/* @wanted selects the Android layer whose frames become the session's, as NAME[:PID[:LAYER]]; NULL
 * chooses automatically. */
FnlFrameTimeline *fnl_frame_timeline_new (const char *wanted);
void fnl_frame_timeline_free (FnlFrameTimeline *timeline);
void fnl_perfetto_read_frame_event (FnlPerfetto *self, FnlMessage event);

/* Adds the frames of one Android layer to the session; call it before fnl_events_finish(). Fails if
 * the trace has layers, but not the one that the user asked for. */
gboolean fnl_perfetto_add_frame_timeline (FnlPerfetto *self, GError **error);

/* fnl-perfetto-gpu.c */

void fnl_perfetto_read_stage (FnlPerfetto *self, FnlMessage stage);
FnlProcess *fnl_perfetto_get_device (FnlPerfetto *self, guint64 index);

/* A placeholder name: @pattern with @number in place of its "%s". */
FnlNameId fnl_perfetto_make_name (FnlPerfetto *self, const char *pattern, guint64 number);

/* fnl-perfetto-gpu-counters.c */

void fnl_perfetto_read_gpu_counters (FnlPerfetto *self, FnlMessage event);

/* Reads a descriptor of GPU counters, and returns the number of a new namespace for their ids. */
guint64 fnl_perfetto_intern_gpu_counters (FnlPerfetto *self, FnlMessage descriptor);

/* fnl-perfetto-kernel.c */

FnlPerfettoKernel *fnl_perfetto_kernel_new (void);
void fnl_perfetto_kernel_free (FnlPerfettoKernel *kernel);
void fnl_perfetto_read_ftrace (FnlPerfetto *self, FnlMessage bundle);
void fnl_perfetto_read_process_tree (FnlPerfetto *self, FnlMessage tree);

/* Call fnl_perfetto_place_threads() before fnl_events_finish(), and fnl_perfetto_add_switches()
 * after it. */
void fnl_perfetto_place_threads (FnlPerfetto *self);
void fnl_perfetto_add_switches (FnlPerfetto *self);
