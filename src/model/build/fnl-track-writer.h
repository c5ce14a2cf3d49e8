/* Fills one track. Nesting, unmatched ends and bad times are dealt with here, for every format.
 *
 * Writers of different tracks may be used from different threads at once, as long as nothing else
 * is called on their builder meanwhile. Arguments and texts are copied. */

#pragma once

#include "fnl-track.h"

typedef struct _FnlTrackWriter FnlTrackWriter;

FnlTrackId fnl_track_writer_get_id (const FnlTrackWriter *self);

/* Spans that come in order of time, as a thread runs through them. They need no staging, and those
 * still open show in snapshots. A time that goes back is raised to the previous one, and
 * reported. */

void fnl_track_writer_begin (FnlTrackWriter *self, FnlTime time, FnlTimerId timer, FnlArgs args);

/* Ends the innermost open span. If none is open, it reports a problem. */
void fnl_track_writer_end (FnlTrackWriter *self, FnlTime time);

/* A begin, or an end when `timer` is FNL_ID_NONE. */
typedef struct
{
  FnlTime time;
  FnlTimerId timer;
} FnlScopeEvent;

/* Like calling fnl_track_writer_begin() or fnl_track_writer_end() for each event, but faster. */
void fnl_track_writer_add_events (FnlTrackWriter *self,
                                  const FnlScopeEvent *events,
                                  gsize n_events);

/* How many spans are open. */
guint fnl_track_writer_get_depth (const FnlTrackWriter *self);

/* The timer of the innermost open span, or NULL. It is valid until the builder gets a new timer. */
const FnlTimer *fnl_track_writer_get_open_timer (const FnlTrackWriter *self);

/* Replaces the timer of the innermost open span. There must be such a span. */
void fnl_track_writer_set_open_timer (FnlTrackWriter *self, FnlTimerId timer);

/* Adds @args to the arguments of the innermost open span. */
void fnl_track_writer_add_args (FnlTrackWriter *self, FnlArgs args);

/* Ends the open span at @depth, for a reader that merges two sources and cannot know which of two
 * spans with one start is the outer. Deeper spans move up a level; one that started later is split
 * in two, which is reported as a problem. */
void fnl_track_writer_end_at_depth (FnlTrackWriter *self, guint depth, FnlTime time);

/* Spans that come in any order, and may overlap without nesting. They are staged until they are
 * settled, and never share a lane with begins and ends. Of two with the same start and end, the one
 * added later is the parent. An @end of FNL_TIME_NONE means that the span never ended; one before
 * @start gives a length of 0. */

void fnl_track_writer_add_span (FnlTrackWriter *self,
                                FnlTime start,
                                FnlTime end,
                                FnlTimerId timer,
                                FnlArgs args);

/* Like fnl_track_writer_add_span(), but nests only within its @family, such as an async id. */
void fnl_track_writer_add_family_span (FnlTrackWriter *self,
                                       FnlTime start,
                                       FnlTime end,
                                       FnlTimerId timer,
                                       FnlArgs args,
                                       guint64 family);

/* Nests the staged spans that start before @time, so that snapshots show them. A span that comes
 * later with an earlier start is kept whole, if need be in a further lane. fnl_builder_finish()
 * settles all spans. */
void fnl_track_writer_settle (FnlTrackWriter *self, FnlTime time);

/* Instants, GPU work, stalls and running time, which may come in any order */

void fnl_track_writer_add_instant (FnlTrackWriter *self,
                                   FnlTime time,
                                   const char *text,
                                   gssize length,
                                   FnlArgs args);
void fnl_track_writer_add_work (FnlTrackWriter *self, const FnlGpuWork *work);
void fnl_track_writer_add_stall (FnlTrackWriter *self, FnlRange range);

/* Records that the thread ran on a core during @range. */
void fnl_track_writer_add_running (FnlTrackWriter *self, FnlRange range);
