/* The insides of the Perfetto reader. Each kind of payload has a file, which names the fields that
 * it reads. */

#pragma once

#include "fnl-packet-batch.h"
#include "fnl-perfetto-clocks.h"
#include "io/fnl-inflater.h"
#include "trace-events/fnl-events.h"

#define FNL_PERFETTO_MAX_EXTRA_COUNTERS 16

/* The tables of interned data, by their field numbers. */
typedef enum
{
  FNL_INTERNED_CATEGORIES = 1,
  FNL_INTERNED_EVENT_NAMES = 2,
  FNL_INTERNED_ANNOTATION_NAMES = 3,
  FNL_INTERNED_SOURCE_LOCATIONS = 4, /* the file's name in the high half, the line in the low */
  FNL_INTERNED_LOG_BODIES = 20,
  FNL_INTERNED_GRAPHICS_CONTEXTS = 23, /* the pid */
  FNL_INTERNED_GPU_SPECIFICATIONS = 24,
  FNL_INTERNED_ANNOTATION_STRINGS = 29,
  FNL_INTERNED_GPU_COUNTERS = 47, /* the scope of the counters' ids */
} FnlInternedTable;

/* What a track's descriptors say, and its events so far. */
typedef struct
{
  guint64 uuid;
  guint64 parent_uuid;
  FnlNameId name;
  FnlProcess *process;   /* if the track stands for a process */
  FnlEventTrack *thread; /* if the track stands for a thread */
  guint child_ordering;
  gint64 rank;
  guint64 merge_key; /* siblings with the same key become one track; 0 merges by name */

  FnlScopeList *scopes;
  FnlTime first_time;
  GArray *open_cpu_times; /* double, for each span that is open; or NULL */

  FnlPagedArray values; /* FnlCounterValue, not yet multiplied */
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

/* A sequence: the state that one writer's packets build up for its later packets. */
typedef struct
{
  guint32 id;
  gboolean is_valid;
  gboolean has_packets;

  FnlIdMap interned;
  GArray *event_names;   /* FnlNameId by iid: a cache of `interned` for iids counted from 1 */
  FnlIdMap counter_sums; /* by uuid: the index into `sums` */
  GArray *sums;          /* double */
  FnlClock *default_clock;
  FnlPerfettoTrack *default_track; /* or NULL */
  FnlUuidList extra_counters[2];   /* the uuids of integer counters, and of double ones */

  /* Used by old writers, which have no track descriptors. */
  FnlEventTrack *thread;
  guint64 reference_us;
} FnlSequence;

typedef struct
{
  GArray *queue_names; /* FnlNameId by index, for traces that do not intern them */
  GArray *stage_names;

  guint64 n_scopes;
  FnlIdMap specs; /* by scope and id: the name, and in bit 0 whether a value holds until the next */
  FnlIdMap last_times; /* by counter: its last timestamp, offset to be unsigned */
} FnlPerfettoGpu;

/* An event of a state track. Its state lasts until the next, and FNL_NAME_EMPTY is no state. */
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
  FnlPagedArray state_changes; /* in any order of time */
  GStringChunk *state_args;

  /* The state of the packet that is being read. */
  guint64 offset;
  FnlSequence *sequence;
  FnlClock *clock; /* NULL without a timestamp */
  guint64 timestamp;
  GByteArray *args;
  GString *scratch;

  guint64 n_expanded; /* bytes that came out of compressed packets and interned texts */
  guint64 n_packets;
  guint64 n_extra_values;
} FnlPerfetto;

/* fnl-perfetto-packet.c */

typedef struct
{
  FnlSlice bytes; /* whose data is NULL for any other packet */
  FnlCompression compression;
} FnlCompressedPackets;

/* Reads a packet. If it holds compressed packets, they are returned for the caller to read. */
FnlCompressedPackets fnl_perfetto_read_packet (FnlPerfetto *self, FnlMessage packet);

/* The fast path for a packet that its batch has decoded. Returns FALSE, with nothing changed, if
 * the packet needs fnl_perfetto_read_packet(). */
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

/* Adds a detail of the session, unless @count is 0. */
void fnl_perfetto_set_count (FnlPerfetto *self, const char *title, guint64 count);

/* fnl-perfetto-sequence.c */

/* Returns the sequence @id, which is made on first use. */
FnlSequence *fnl_perfetto_get_sequence (FnlPerfetto *self, guint32 id);
void fnl_perfetto_clear_state (FnlPerfetto *self, FnlSequence *sequence);
void fnl_sequence_free (FnlSequence *sequence);

/* Reads the defaults and the interned data of @packet into the current sequence. */
void fnl_perfetto_read_state (FnlPerfetto *self, FnlMessage packet);

/* Both functions look up interned data of the current sequence. For a missing entry, the first
 * returns FNL_ID_MAP_MISSING. The second adds a problem and returns 0, which in a table of texts is
 * the empty name. */
guint64 fnl_perfetto_find_interned (const FnlPerfetto *self, FnlInternedTable table, guint64 iid);
guint64 fnl_perfetto_get_interned (FnlPerfetto *self, FnlInternedTable table, guint64 iid);

/* Both functions return an interned text and add its length to `n_expanded`, since a few bytes of
 * input may refer to a long text many times. */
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

/* Call the place function before fnl_events_finish(), and the add function after it. */
void fnl_perfetto_place_tracks (FnlPerfetto *self);
void fnl_perfetto_add_counters (FnlPerfetto *self);

/* fnl-perfetto-event.c */

void fnl_perfetto_read_event (FnlPerfetto *self, FnlMessage message);

/* Turns the changes of state into begins and ends on their tracks. */
void fnl_perfetto_add_states (FnlPerfetto *self);

/* fnl-perfetto-annotations.c */

/* Appends the annotation to the reader's `args`. */
void fnl_perfetto_read_annotation (FnlPerfetto *self, FnlMessage message);

/* fnl-perfetto-frame-timeline.c */

/* @wanted is the NAME[:PID[:LAYER]] whose frames are to be the session's, or NULL. */
FnlFrameTimeline *fnl_frame_timeline_new (const char *wanted);
void fnl_frame_timeline_free (FnlFrameTimeline *timeline);
void fnl_perfetto_read_frame_event (FnlPerfetto *self, FnlMessage event);

/* Runs before fnl_events_finish(). Fails if the trace has layers, but not the wanted one. */
gboolean fnl_perfetto_add_frame_timeline (FnlPerfetto *self, GError **error);

/* fnl-perfetto-gpu.c */

void fnl_perfetto_read_stage (FnlPerfetto *self, FnlMessage stage);
FnlProcess *fnl_perfetto_get_device (FnlPerfetto *self, guint64 index);

/* A placeholder name: @pattern with @number in place of its "%s". */
FnlNameId fnl_perfetto_make_name (FnlPerfetto *self, const char *pattern, guint64 number);

/* fnl-perfetto-gpu-counters.c */

void fnl_perfetto_read_gpu_counters (FnlPerfetto *self, FnlMessage event);

/* Reads a descriptor of GPU counters, and returns the scope in which their ids are valid. */
guint64 fnl_perfetto_intern_gpu_counters (FnlPerfetto *self, FnlMessage descriptor);

/* fnl-perfetto-kernel.c */

FnlPerfettoKernel *fnl_perfetto_kernel_new (void);
void fnl_perfetto_kernel_free (FnlPerfettoKernel *kernel);
void fnl_perfetto_read_ftrace (FnlPerfetto *self, FnlMessage bundle);
void fnl_perfetto_read_process_tree (FnlPerfetto *self, FnlMessage tree);

/* Call the place function before fnl_events_finish(), and the add function after it. */
void fnl_perfetto_place_threads (FnlPerfetto *self);
void fnl_perfetto_add_switches (FnlPerfetto *self);
