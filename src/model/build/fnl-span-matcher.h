/* Pairs the begins and ends of all spans that a track writer cannot take in order of time, and
 * stages the finished spans on their tracks. An end names its begin by an id; spans of one id nest.
 * Pass the begins and ends of each id in order of time. */

#pragma once

#include "fnl-builder.h"
#include "fnl-id-map.h"

/* The `name` of a begin or an end that is matched by its id alone. */
#define FNL_SPAN_UNNAMED 0

typedef struct
{
  FnlTrackWriter *track;
  FnlTime start;
  FnlTimerId timer;
  FnlArgs args;
  guint64 family; /* such as an async id; only spans of the same family nest */
  guint64 id;
  guint32 name; /* tells apart the open spans of one `id`; or FNL_SPAN_UNNAMED */
} FnlOpenSpan;

/* A zero-filled struct is a matcher with no span open. */
typedef struct
{
  GQueue open; /* FnlOpenSpan, oldest first; read-only */

  /* private */
  FnlIdMap latest[2]; /* id, or hash of id and name -> the latest such open span */
} FnlSpanMatcher;

/* Opens a span. Copies @span and its arguments. */
void fnl_span_matcher_begin (FnlSpanMatcher *self, const FnlOpenSpan *span);

/* The latest open span with @id, and with @name unless that is FNL_SPAN_UNNAMED; or NULL. */
FnlOpenSpan *fnl_span_matcher_find (const FnlSpanMatcher *self, guint64 id, guint32 name);

/* fnl_span_matcher_close() stages @span with the end's @args added to its own, and
 * fnl_span_matcher_drop() discards it. Both free @span. */
void fnl_span_matcher_close (FnlSpanMatcher *self, FnlOpenSpan *span, FnlTime end, FnlArgs args);
void fnl_span_matcher_drop (FnlSpanMatcher *self, FnlOpenSpan *span);

/* Closes the span that fnl_span_matcher_find() gives, or reports a stray end to @builder. */
void fnl_span_matcher_end (FnlSpanMatcher *self,
                           FnlBuilder *builder,
                           FnlMoment end,
                           guint64 id,
                           guint32 name,
                           FnlArgs args);

/* fnl_span_matcher_finish() stages the open spans as ones that never ended. Clearing the matcher
 * discards them. */
void fnl_span_matcher_finish (FnlSpanMatcher *self);
void fnl_span_matcher_clear (FnlSpanMatcher *self);

/* Marks the tracks and timers of the open spans, so that a flight recorder keeps them. */
void fnl_span_matcher_add_usage (const FnlSpanMatcher *self, FnlUsage *usage);
