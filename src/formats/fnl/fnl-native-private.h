/* What the parts of the .fnl reader share.
 *
 * Definitions and events are read as they come. Blocks of scopes, which are most of any trace, are
 * set aside and then read in a batch, with the tracks in parallel. */

#pragma once

#include <fenceline/trace.h>

#include "build/fnl-builder.h"
#include "build/fnl-span-matcher.h"
#include "fnl-framer.h"
#include "fnl-id-map.h"
#include "fnl-renumbering.h"

/* Marks a timer that is not known yet. FNL_ID_NONE cannot, since it stands for a scope's end. */
#define FNL_NATIVE_NO_TIMER (FNL_ID_NONE - 1)

typedef struct
{
  FnlTrackWriter *writer;
  FnlTrackId id;
  FnlTrackKind kind;
  gboolean is_defined; /* the game has named it, which a sampler must not undo */

  GArray *blocks; /* FnlFramedBlock, set aside */
  guint n_blocks_read;
  FnlTime last_scope_time;

  GArray *passes; /* a queue's passes that wait to be nested */
  FnlTime settled;
  GArray *awaited;              /* guint64: the tasks of the wait that begins next */
  guint64 n_total_gaps;         /* the reader's count when this track last checked it */
  FnlGpuMemorySnapshot *memory; /* the snapshot that this thread is reporting */
} FnlNativeTrack;

typedef struct
{
  GByteArray *payload;
  GByteArray *args;
  GArray *events; /* FnlScopeEvent */
  GArray *notes;  /* the places of a block's argument records */
} FnlNativeScratch;

typedef struct
{
  FnlBuilder *builder;
  FnlFramer *framer;
  FnlRenumbering *renumbering;
  FnlNativeScratch *scratch; /* one for each worker */
  FnlWireBlockHeader previous;
  FnlTime watermark;
  FnlTime data_start;          /* the earliest watermark or block of scopes, or FNL_TIME_LIMIT */
  FnlTime partial_frame_start; /* the frame under way at data_start, or FNL_TIME_NONE */
  guint64 n_layer_frames;      /* game frames from a layer, since the last from the game itself */
  gint64 last_layer_frame;
  FnlTime last_capture_end;
  int has_lost_blocks;  /* atomic */
  guint64 n_total_gaps; /* gaps that affected all threads */
  gboolean has_ended;
  gboolean is_guest; /* see fnl_native_make_guest() */
  gboolean has_swap_chain;
  guint64 frame_threads[FNL_N_FRAME_KINDS]; /* the thread that ended the last frame, or 0 */

  GByteArray *batch; /* payloads of the blocks set aside; never reallocated */
  GPtrArray *busy_tracks;
  gsize n_unsettled_bytes;

  gsize n_event_bytes;       /* unpacked, since events were last settled */
  FnlTime latest_event;      /* or FNL_TIME_NONE */
  FnlTime latest_left_event; /* what `latest_event` was when events were last settled */
  gsize n_left_passes;       /* that stayed staged then */

  GPtrArray *tracks; /* FnlNativeTrack, by FnlTrackId */
  FnlIdMap threads;
  FnlIdMap queues;
  FnlIdMap sites;
  GArray *small_sites; /* FnlTimerId: FNL_ID_NONE for an end, then site 0, 1, … */
  FnlIdMap counters;
  FnlIdMap fences;
  guint n_fences_seen;
  FnlIdMap categories;
  FnlIdMap stats;
  FnlIdMap captures;

  GHashTable *named_timers[FNL_N_TRACK_KINDS][2]; /* by name: [0] for work, [1] for waits */
  GHashTable *queue_names;
  GHashTable *fence_names;
  GHashTable *problem_counts;
  GHashTable *async_tracks;

  FnlGpuMemorySnapshot *memory; /* an unfinished snapshot whose records have no thread */
  GByteArray *args;             /* arguments for the next span, instant or bookmark */
  GArray *ordered;              /* events that must be applied in order of time */
  FnlSpanMatcher open_async;

  gpointer *extension_states; /* see fnl-native-extension.h */
} FnlNativeReader;

/* A callback that reads @record, whose thread has been filled in from its block. */
typedef void (*FnlNativeRecordFunc) (FnlNativeReader *self, const FnlWireFields *record);

static inline const char *
fnl_native_or_null (const char *text)
{
  return *text != '\0' ? text : NULL;
}

/* The range that starts at the record's time. If its end overflows, that end is an invalid time. */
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

/* fnl-native-definitions.c. What is used before it is defined gets a placeholder. */
void fnl_native_read_definition (FnlNativeReader *self, const FnlWireFields *record);
FnlNativeTrack *fnl_native_add_track (FnlNativeReader *self, FnlTrackKind kind, const char *name);
void fnl_native_track_free (gpointer data);
void fnl_native_track_interrupt (FnlNativeTrack *track);
FnlNativeTrack *fnl_native_ensure_thread (FnlNativeReader *self, guint64 thread);
FnlNativeTrack *fnl_native_ensure_queue (FnlNativeReader *self, guint64 queue);
FnlTrackId fnl_native_ensure_track_id (FnlNativeReader *self, guint64 thread); /* none for 0 */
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
