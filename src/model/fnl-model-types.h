/* The small types that all parts of the model share. */

#pragma once

#include "fnl-time.h"

/* Ids are indices into the arrays of a session. They stay the same in all snapshots of one builder,
 * except that a flight recorder reuses an id once no remaining data refers to it. */
typedef guint32 FnlTimerId;
typedef guint32 FnlTrackId;
typedef guint32 FnlCounterId;
typedef guint32 FnlFenceId;

#define FNL_ID_NONE G_MAXUINT32
#define FNL_FRAME_NONE G_MININT64

/* Limits of the model. Data beyond a limit is left out or cut, and counted as a problem. */
#define FNL_MAX_DEPTH 4096
#define FNL_MAX_LANES 4096
#define FNL_MAX_TRACKS 65536
#define FNL_MAX_NAME_LENGTH 65536
#define FNL_MAX_ARGS_SIZE (1 << 20)
#define FNL_MAX_ADDED_ARGS_SIZE (1 << 13) /* the limit on arguments added to an open span */

typedef enum
{
  FNL_TRACK_THREAD,
  FNL_TRACK_GPU_QUEUE,
  FNL_TRACK_ASYNC, /* spans that belong to no thread, such as Unreal's regions */
  FNL_TRACK_CORE,  /* a CPU core; its spans show which thread ran on it */
  FNL_N_TRACK_KINDS,
} FnlTrackKind;

typedef enum
{
  FNL_TIMER_IS_WAIT = 1 << 0,
} FnlTimerFlags;

/* A named kind of span. Several timers may share a name and a track kind, each with its own source
 * location. One of them is the canonical timer, which statistics, colours and searches use. */
typedef struct
{
  const char *name;
  const char *file; /* or NULL */
  guint32 line;
  guint32 name_hash;
  FnlTimerId canonical;
  FnlTrackKind kind; /* the kind of track that the timer's spans are on */
  FnlTimerFlags flags;
} FnlTimer;

#define FNL_SPAN_MERGED_SHIFT 3

typedef enum
{
  /* The span has no length and lies where one parent ends and the next starts. It is the first
   * child of the later parent, not the last child of the earlier one. */
  FNL_SPAN_LEADING = 1 << 0,
  /* The span has no length, yet has children. */
  FNL_SPAN_EMPTY_PARENT = 1 << 1,
  /* The span never ended; it runs to the end of the trace. */
  FNL_SPAN_OPEN = 1 << 2,
  /* If any of these bits is set, the span is a merge of several, and has the timer of the longest.
   * The bits hold the number of decimal digits in that longest span's length. Only fnl_row_visit()
   * gives merged spans. */
  FNL_SPAN_MERGED = 31 << FNL_SPAN_MERGED_SHIFT,
} FnlSpanFlags;

typedef struct
{
  FnlTime start;
  FnlTime end;
  FnlTimerId timer;
  guint16 flags; /* FnlSpanFlags */
  guint16 depth; /* set only by FnlSpanWalker and fnl_session_get_span() */
} FnlSpan;

/* Identifies a span in all snapshots of one builder. Looking it up fails once the span was
 * dropped. */
typedef struct
{
  FnlTrackId track;
  guint16 lane;
  guint16 depth;
  guint64 index;
} FnlSpanRef;

#define FNL_SPAN_REF_NONE ((FnlSpanRef){ .track = FNL_ID_NONE })

/* When and on which track something happened. Either may be missing (FNL_TIME_NONE,
 * FNL_ID_NONE). */
typedef struct
{
  FnlTime time;
  FnlTrackId track;
} FnlMoment;

#define FNL_MOMENT_NONE ((FnlMoment){ FNL_TIME_NONE, FNL_ID_NONE })

static inline gboolean
fnl_span_ref_equal (FnlSpanRef a, FnlSpanRef b)
{
  return a.track == b.track && a.lane == b.lane && a.depth == b.depth && a.index == b.index;
}

/* Whether @span overlaps @range. A span of no length does if its time is inside @range. */
static inline gboolean
fnl_span_is_in_range (const FnlSpan *span, FnlRange range)
{
  return span->start < range.end && (span->end > range.start || span->start == range.start);
}

static inline FnlTime
fnl_span_get_length_in (const FnlSpan *span, FnlRange range)
{
  return fnl_range_length (fnl_range_intersect ((FnlRange){ span->start, span->end }, range));
}

/* Whether @start to @end overlaps @range. An @end of FNL_TIME_NONE means "not ended yet". */
static inline gboolean
fnl_interval_meets (FnlRange range, FnlTime start, FnlTime end)
{
  return fnl_span_is_in_range (&(FnlSpan){ start, end != FNL_TIME_NONE ? end : FNL_TIME_LIMIT },
                               range);
}

/* The longest frame that is drawn as within @budget. A game at its display's rate jitters around
 * its budget, so some slack is allowed. */
static inline FnlTime
fnl_budget_add_slack (FnlTime budget)
{
  return budget + budget / 50;
}
