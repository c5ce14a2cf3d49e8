/* All that is known of a trace at one moment. A session never changes, so any thread may read it;
 * while data still arrives, its builder hands out newer ones. All its strings are valid UTF-8. */

#pragma once

#include "fnl-context-switch.h"
#include "fnl-counter.h"
#include "fnl-flows.h"
#include "fnl-frame-stats.h"
#include "fnl-gpu-memory.h"
#include "fnl-samples.h"
#include "fnl-tasks.h"
#include "fnl-track.h"

/* The default frame budget: the length of a frame at 60 frames a second. */
#define FNL_DEFAULT_BUDGET G_GINT64_CONSTANT (16666667)

/* The kinds of id by which a session's data refers to things. The part that owns a kind describes
 * it with an FnlIdType. */
typedef enum
{
  FNL_ID_TIMER,
  FNL_ID_TRACK,
  FNL_ID_COUNTER,
  FNL_ID_FENCE,
  FNL_ID_LOCATION,
  FNL_ID_STACK,
  FNL_ID_STAT,
  FNL_ID_STAT_CATEGORY, /* the id is FnlStatCategory's `index`, cast to guint32 */
  FNL_N_ID_KINDS,
} FnlIdKind;

typedef enum
{
  FNL_FRAME_GAME,
  FNL_FRAME_RENDER,
  FNL_N_FRAME_KINDS,
} FnlFrameKind;

typedef struct
{
  FnlTime start;
  FnlTime end;
  gint64 number; /* the trace's own frame number if it has one, or else the frame's index */

  /* Set for a hang: the frame had not ended by `end`. Only the last frame can be unfinished, and
   * only if it is longer than a hitch. In a newer snapshot it may be longer, finished, or gone. */
  gboolean is_unfinished;
} FnlFrame;

typedef enum
{
  FNL_LOG_FATAL,
  FNL_LOG_ERROR,
  FNL_LOG_WARNING,
  FNL_LOG_INFO,
  FNL_LOG_DEBUG,
} FnlLogLevel;

typedef struct
{
  FnlTime time;
  FnlBlobRef text;
  const char *category; /* or NULL */
  const char *file;     /* or NULL */
  guint32 line;
  FnlTrackId track; /* or FNL_ID_NONE */
  FnlLogLevel level;
} FnlLogLine;

/* A range of time whose data was lost. */
typedef struct
{
  FnlTime start;
  FnlTime end;
  FnlTrackId track; /* FNL_ID_NONE if all tracks lost data */
} FnlGap;

typedef enum
{
  FNL_PROBLEM_NOTE, /* an oddity, or a choice that Fenceline made; the figures are still right */
  FNL_PROBLEM_LOSS, /* the trace is cut off, damaged or lossy; figures may be too low */
} FnlProblemSeverity;

/* All occurrences of one problem in a trace, with the message, time and track of the first. */
typedef struct
{
  const char *code;    /* a stable id such as "stray-end", which scripts rely on */
  const char *message; /* in English */
  const char *phrase;  /* the message in translatable form, for fnl_phrase_dup_translated() */
  FnlProblemSeverity severity;
  guint64 count;
  FnlMoment moment;
} FnlProblem;

typedef struct _FnlSummaries FnlSummaries;

typedef struct
{
  const char *format;   /* such as "chrome-json" */
  gboolean is_complete; /* no newer snapshot will follow */
  guint lineage;   /* an id that all snapshots of one builder share, and no other session has */
  FnlTime origin;  /* the time that is shown as 0 on the ruler and on the command line */
  FnlRange extent; /* from the earliest time that is kept to the latest */

  FnlTrack **tracks;
  guint n_tracks;
  FnlCounter *counters;
  guint n_counters;
  FnlFence *fences;
  guint n_fences;

  FnlPagedArray timers;                    /* FnlTimer */
  FnlPagedArray frames[FNL_N_FRAME_KINDS]; /* FnlFrame, by start */
  FnlPagedArray bookmarks;                 /* FnlMarker, by time */
  FnlPagedArray log;                       /* FnlLogLine, by time */
  FnlPagedArray gaps;                      /* FnlGap, by start */
  FnlPagedArray details;                   /* FnlKeyValue: platform, build and the like */
  /* FnlKeyValue: texts saved with the trace, such as the user's notes. */
  FnlPagedArray attachments;
  FnlPagedArray problems;         /* FnlProblem */
  FnlPagedArray listed_passes;    /* FnlListedPass */
  FnlPagedArray context_switches; /* FnlContextSwitch, by `ready` */
  FnlFlows flows;
  FnlTasks tasks;
  FnlFrameStats frame_stats;
  FnlSamples samples;
  GPtrArray *memory_snapshots; /* FnlGpuMemorySnapshot, oldest first */

  FnlSummaries *summaries; /* see totals/fnl-summaries.h; NULL unless the session is complete */

  /* A cache for the median length of all game frames, which every verdict needs. It is accessed
   * atomically, and is FNL_TIME_NONE until an analysis has computed it. */
  FnlTime *median_frame_memo;

  FnlBlobArena heap;
  FnlInterner *names;
} FnlSession;

/* How much of each kind of data a session has. A span that never ended counts only in `open_spans`.
 */
typedef struct
{
  guint64 cpu_spans;
  guint64 gpu_spans;
  guint64 async_spans;
  guint64 open_spans;
  guint64 cpu_tracks; /* threads that have spans */
  guint64 gpu_queues; /* queues that have any data */
  guint64 fence_signals;
  guint64 fence_waits;
  guint64 tasks;
  guint64 flows;
  guint64 counter_values;
  guint64 game_frames;
  guint64 render_frames;
  guint64 instants; /* instants on tracks, plus bookmarks */
  guint64 log_lines;
  guint64 context_switches; /* the number of time slices that threads had on cores */
  guint64 stack_samples;
} FnlSessionCounts;

FnlSession *fnl_session_ref (FnlSession *self);
void fnl_session_unref (FnlSession *self);

static inline const FnlTimer *
fnl_session_get_timer (const FnlSession *self, FnlTimerId id)
{
  return fnl_paged_array_get (&self->timers, id);
}

/* The value of the detail @key, or NULL. */
const char *fnl_session_find_detail (const FnlSession *self, const char *key);

/* The text of a bookmark, a log line or a frame-stat event. */
static inline const char *
fnl_session_get_text (const FnlSession *self, FnlBlobRef ref)
{
  return fnl_blob_arena_get (&self->heap, ref, NULL);
}

/* The part of @wait that is within the trace. */
static inline FnlRange
fnl_session_get_wait_range (const FnlSession *self, const FnlSampledWait *wait)
{
  return fnl_range_intersect (
      (FnlRange){ wait->start, wait->end != FNL_TIME_NONE ? wait->end : FNL_TIME_LIMIT },
      self->extent);
}

/* The id that statistics use for the timers with @kind and @name (their `canonical`), or
 * FNL_ID_NONE. Takes linear time. */
FnlTimerId fnl_session_find_timer (const FnlSession *self, FnlTrackKind kind, const char *name);

/* The last thread track whose OS thread id is @system_id, or FNL_ID_NONE. Takes linear time. */
FnlTrackId fnl_session_find_thread (const FnlSession *self, guint64 system_id);

/* Looks up a span. Returns FALSE if @ref refers to no span, or to one that was dropped. */
gboolean fnl_session_get_span (const FnlSession *self, FnlSpanRef ref, FnlSpan *span);

/* The span that a flow starts or ends on, or FNL_SPAN_REF_NONE. */
FnlSpanRef fnl_session_bind_flow_end (const FnlSession *self, const FnlFlowEnd *end);

gboolean fnl_session_has_game_frames (const FnlSession *self);

/* The index of the last frame that starts at or before @time. FALSE when there is none. */
gboolean fnl_session_find_frame (const FnlSession *self,
                                 FnlFrameKind kind,
                                 FnlTime time,
                                 guint64 *index);

/* The index of the first frame that has @number. Takes linear time. */
gboolean fnl_session_find_frame_by_number (const FnlSession *self,
                                           FnlFrameKind kind,
                                           gint64 number,
                                           guint64 *index);

/* Gets the indices, from @first up to @end, of the frames that lie wholly within @range. */
void fnl_session_get_whole_frames (const FnlSession *self,
                                   FnlFrameKind kind,
                                   FnlRange range,
                                   guint64 *first,
                                   guint64 *end);

/* The last frame if it is unfinished, or NULL. */
const FnlFrame *fnl_session_get_unfinished_frame (const FnlSession *self, FnlFrameKind kind);

/* The names of a few spans that repeat like a game's frames, the likeliest first. It reads only a
 * subset of the spans. */
GStrv fnl_session_list_frame_markers (const FnlSession *self);

/* Returns a copy of the session with new game frames, which run from one start of a span named
 * @name to the next. The track with the most such spans is used. If there are no such spans,
 * instants named @name are used. */
FnlSession *fnl_session_new_with_frame_marker (const FnlSession *self,
                                               const char *name,
                                               GError **error);

FnlSessionCounts fnl_session_get_counts (const FnlSession *self);

/* Whether any track has something to draw over time, such as spans or stack samples. */
gboolean fnl_session_fills_tracks (const FnlSession *self);

/* Whether any problem has the severity FNL_PROBLEM_LOSS. */
gboolean fnl_session_is_lossy (const FnlSession *self);

/* The translated message of @problem, with the time and the track of its first occurrence. */
char *fnl_session_dup_problem_text (const FnlSession *self, const FnlProblem *problem);

gsize fnl_session_get_memory_size (const FnlSession *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlSession, fnl_session_unref)
