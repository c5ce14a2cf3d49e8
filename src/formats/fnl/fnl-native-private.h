/* The state and functions shared by the files of the .fnl reader.
 *
 * Definitions and events are read as they come. Blocks of scopes, which are most of any trace, are
 * buffered and then read in a batch, with the tracks in parallel. */

#pragma once

#include <fenceline/trace.h>

#include "build/fnl-builder.h"
#include "build/fnl-span-matcher.h"
#include "fnl-framer.h"
#include "fnl-id-map.h"
#include "fnl-renumbering.h"

/* Marks a timer that is not known yet. FNL_ID_NONE would mean the end of a scope. */
#define FNL_NATIVE_NO_TIMER (FNL_ID_NONE - 1)

typedef struct
{
  FnlTrackWriter *writer;
  FnlTrackId id;
  FnlTrackKind kind;
  gboolean is_defined; /* the game named this track, so the sampler's name is ignored */

  GArray *blocks; /* FnlFramedBlock: blocks of scopes that wait for the next batch */
  guint n_blocks_read;
  FnlTime last_scope_time;

  GArray *passes; /* a queue's passes, buffered until their nesting is known */
  FnlTime settled;
  GArray *awaited;              /* guint64: ids of the tasks that the thread's next wait is for */
  guint64 n_total_gaps;         /* the reader's `n_total_gaps` as last seen, to detect new gaps */
  FnlGpuMemorySnapshot *memory; /* the snapshot being received from this thread, or NULL */
} FnlNativeTrack;

typedef struct
{
  GByteArray *payload;
  GByteArray *args;
  GArray *events; /* FnlScopeEvent */
  GArray *notes;  /* the positions of the argument records in the current block */
} FnlNativeScratch;

typedef struct
{
  FnlBuilder *builder;
  FnlFramer *framer;
  FnlRenumbering *renumbering;
  FnlNativeScratch *scratch; /* an array, indexed by worker thread */
  FnlWireBlockHeader previous;
  FnlTime watermark;
  FnlTime data_start;          /* when the stream's data starts, or FNL_TIME_LIMIT */
  FnlTime partial_frame_start; /* start of the incomplete first frame, or FNL_TIME_NONE */
  guint64 n_layer_frames;      /* frames from the Vulkan layer since the game last reported one */
  gint64 last_layer_frame;
  FnlTime last_capture_end;
  int has_lost_blocks;  /* atomic */
  guint64 n_total_gaps; /* how many gaps in the data affected all threads */
  gboolean has_ended;
  gboolean is_guest; /* this stream runs beside Tracy's; see fnl_native_make_guest() */
  gboolean has_swap_chain;
  guint64 frame_threads[FNL_N_FRAME_KINDS]; /* the thread that ended the last frame, or 0 */

  GByteArray *batch; /* payloads of buffered scope blocks; must never be reallocated */
  GPtrArray *busy_tracks;
  gsize n_unsettled_bytes;

  gsize n_event_bytes;       /* decompressed bytes of event blocks since the last settle() */
  FnlTime latest_event;      /* the latest time of any event block, or FNL_TIME_NONE */
  FnlTime latest_left_event; /* the value of `latest_event` at the last settle() */
  gsize n_left_passes;       /* GPU passes that were still buffered after the last settle() */

  GPtrArray *tracks; /* FnlNativeTrack, by FnlTrackId */
  FnlIdMap threads;
  FnlIdMap queues;
  FnlIdMap sites;
  GArray *small_sites; /* FnlTimerId by site id + 1; [0] stands for a scope's end */
  FnlIdMap counters;
  FnlIdMap fences;
  guint n_fences_seen;
  FnlIdMap categories;
  FnlIdMap stats;
  FnlIdMap captures;

  /* Name -> FnlTimerId, by track kind and by whether the timer is a wait. */
  GHashTable *named_timers[FNL_N_TRACK_KINDS][2];
  GHashTable *queue_names;
  GHashTable *fence_names;
  GHashTable *problem_counts;
  GHashTable *async_tracks;

  FnlGpuMemorySnapshot *memory; /* the snapshot being received, if its records name no thread */
  GByteArray *args;             /* arguments for the next span, instant or bookmark */
  GArray *ordered;              /* async and stats capture events, buffered to be sorted by time */
  FnlSpanMatcher open_async;

  gpointer *extension_states; /* the state of each FnlNativeExtension */
} FnlNativeReader;

/* A callback that reads @record. A record that named no thread has its block's thread filled in. */
typedef void (*FnlNativeRecordFunc) (FnlNativeReader *self, const FnlWireFields *record);

static inline const char *
fnl_native_or_null (const char *text)
{
  return *text != '\0' ? text : NULL;
}

/* The range of @length from the record's time. On overflow its end is an invalid time. */
static inline FnlRange
fnl_native_range (const FnlWireFields *record, guint64 length)
{
  FnlTime end;

  return (FnlRange){ record->time,
                     __builtin_add_overflow (record->time, length, &end) ? G_MAXINT64 : end };
}

/* fnl-native-problems.c */
FnlProblemSeverity fnl_native_get_severity (const char *code, gboolean is_marked_as_loss);
void fnl_native_report_unknown (FnlNativeReader *self);
void fnl_native_report_block (FnlNativeReader *self, guint64 offset);
void fnl_native_report_record (FnlNativeReader *self, const FnlWireFields *record);

/* fnl-native-definitions.c. The ensure functions give a placeholder name to an id that is used
 * before it is defined. */
void fnl_native_read_definition (FnlNativeReader *self, const FnlWireFields *record);
FnlNativeTrack *fnl_native_add_track (FnlNativeReader *self, FnlTrackKind kind, const char *name);
void fnl_native_track_free (gpointer data);
void fnl_native_track_interrupt (FnlNativeTrack *track);
FnlNativeTrack *fnl_native_ensure_thread (FnlNativeReader *self, guint64 thread);
FnlNativeTrack *fnl_native_ensure_queue (FnlNativeReader *self, guint64 queue);
/* Returns FNL_ID_NONE if @thread is 0. */
FnlTrackId fnl_native_ensure_track_id (FnlNativeReader *self, guint64 thread);
FnlTimerId fnl_native_ensure_site (FnlNativeReader *self, guint64 site, FnlTrackKind kind);
FnlTimerId fnl_native_lookup_name (const FnlNativeReader *self,
                                   FnlTrackKind kind,
                                   const char *name,
                                   guint64 flags);
FnlTimerId fnl_native_ensure_name (FnlNativeReader *self,
                                   FnlTrackKind kind,
                                   const char *name,
                                   guint64 flags);
FnlCounterId fnl_native_ensure_counter (FnlNativeReader *self, guint64 counter);
FnlFenceId fnl_native_ensure_fence (FnlNativeReader *self, guint64 fence);

/* fnl-native-scopes.c */
void fnl_native_scratch_init (FnlNativeScratch *scratch);
void fnl_native_scratch_clear (FnlNativeScratch *scratch);
void fnl_native_set_scopes_aside (FnlNativeReader *self, const FnlFramedBlock *block);
void fnl_native_read_scopes (FnlNativeReader *self);

/* fnl-native-events.c */
void fnl_native_read_event (FnlNativeReader *self, const FnlWireFields *record);
gboolean fnl_native_read_arg (GByteArray *args, const FnlWireFields *record);

/* fnl-native-ordered.c */
GArray *fnl_native_ordered_new (void);
void fnl_native_stage_ordered (FnlNativeReader *self, const FnlWireFields *record);
void fnl_native_settle_ordered (FnlNativeReader *self, gboolean is_final);
void fnl_native_add_ordered_usage (FnlNativeReader *self, FnlUsage *usage);

/* fnl-native-gpu.c */
void fnl_native_read_gpu_event (FnlNativeReader *self, const FnlWireFields *record);
void fnl_native_settle_passes (FnlNativeReader *self, FnlNativeTrack *queue, gboolean is_final);
void fnl_native_add_pass_usage (const FnlNativeTrack *queue, FnlUsage *usage);
FnlPipelineStatistics fnl_native_get_statistics (const guint64 *numbers);

/* fnl-native-forget.c */
void fnl_native_forget (gpointer reader, FnlUsage *usage);

/* fnl-native-memory.c */
void fnl_native_read_memory_event (FnlNativeReader *self, const FnlWireFields *record);
