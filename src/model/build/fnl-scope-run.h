/* A fast path onto a track's stack of open spans, for a reader whose input is a tree. Such a reader
 * branches on begins and ends anyway, and knows which spans have no children, so it saves work by
 * writing straight into the rows. Other readers use fnl_track_writer_add_events().
 *
 * A call that returns FALSE has done nothing. The reader then finishes the run, and gives that
 * event to the track writer, which deals with bad times, new depths and spans of no length. */

#pragma once

#include "fnl-track-writer-private.h"

typedef struct
{
  FnlTime time; /* the time of the last event */

  /* private */
  FnlTime until;
  FnlLaneLevel *top;
  FnlLaneLevel *lowest; /* the run may not end the spans on the stack below this level */
  FnlLaneLevel *too_deep;
} FnlScopeRun;

/* Starts a run that takes events before @until, and ends at most @n_endable of the spans that are
 * open now. Call nothing else on @writer until fnl_scope_run_finish(). */
static inline gboolean
fnl_scope_run_start (FnlScopeRun *self,
                     const FnlTrackWriter *writer,
                     FnlTime until,
                     guint64 n_endable)
{
  const FnlLaneWriter *lane = writer->scope_lane;

  if (lane == NULL || lane->levels == NULL || writer->n_scopes_too_deep > 0)
    return FALSE;

  self->time = writer->scope_time;
  self->until = MIN (until, FNL_TIME_LIMIT);
  self->top = lane->levels + lane->depth;
  self->lowest = self->top - MIN (n_endable, lane->depth);
  self->too_deep = lane->levels + lane->n_levels;
  return TRUE;
}

static inline gboolean
fnl_scope_run_begin (FnlScopeRun *self, FnlTime time, FnlTimerId timer)
{
  FnlLaneLevel *level = self->top;

  if (G_UNLIKELY (level == self->too_deep || time <= self->time || time >= self->until))
    return FALSE;

  level->start = self->time = time;
  level->timer = timer;
  level->args = 0;
  level->has_children = FALSE;
  self->top++;
  return TRUE;
}

static inline gboolean
fnl_scope_run_end (FnlScopeRun *self, FnlTime time)
{
  FnlLaneLevel *level;

  if (G_UNLIKELY (self->top == self->lowest || time < self->time || time == self->top[-1].start
                  || time >= self->until))
    return FALSE;

  level = --self->top;
  self->time = time;
  fnl_row_writer_push (level->row, (FnlSpan){ level->start, time, level->timer }, level->args);
  return TRUE;
}

/* Adds a whole span that has no children: a begin and its end at once. */
static inline gboolean
fnl_scope_run_add_childless (FnlScopeRun *self, FnlTime start, FnlTime end, FnlTimerId timer)
{
  if (G_UNLIKELY (self->top == self->too_deep || start < self->time || end <= start
                  || end >= self->until))
    return FALSE;

  self->time = end;
  fnl_row_writer_push (self->top->row, (FnlSpan){ start, end, timer }, 0);
  return TRUE;
}

/* Returns how many more spans are open than before the run, which may be negative. */
static inline gint64
fnl_scope_run_finish (const FnlScopeRun *self, FnlTrackWriter *writer)
{
  FnlLaneWriter *lane = writer->scope_lane;
  gint64 n_opened = self->top - (lane->levels + lane->depth);

  lane->depth = self->top - lane->levels;
  writer->scope_time = self->time;
  writer->changed = TRUE;
  return n_opened;
}
