/* Writes the spans of a track that come as begins and ends in order of time. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-builder-private.h"
#include "fnl-track-writer-private.h"

/* Two cores' clocks may differ by this much, so a step back in time up to this size is reported as
 * a note and not as a loss. */
#define MAX_CLOCK_JITTER FNL_MICROSECOND

/* Returns @time, or the track's last time if @time is invalid or earlier. The event is never left
 * out, since every begin needs its end. */
static FnlTime
mend_time (FnlTrackWriter *self, FnlTime time)
{
  if (!fnl_track_writer_accept_time (self, time))
    return self->scope_time != FNL_TIME_NONE ? self->scope_time : 0;

  if (time >= self->scope_time)
    return time;

  fnl_builder_add_problem (
      self->builder, "time-reversed",
      self->scope_time - time > MAX_CLOCK_JITTER ? FNL_PROBLEM_LOSS : FNL_PROBLEM_NOTE, 1,
      (FnlMoment){ self->scope_time, self->id },
      N_ ("A span began or ended before the event ahead of it, and was moved up to that."));

  return self->scope_time;
}

static inline FnlTime
advance (FnlTrackWriter *self, FnlTime time)
{
  if (G_UNLIKELY (time < self->scope_time || !fnl_time_is_valid (time)))
    time = mend_time (self, time);

  return self->scope_time = time;
}

/* Marks the track as changed, and makes `scope_lane` on first use. */
static void
prepare (FnlTrackWriter *self, FnlTime time)
{
  self->changed = TRUE;
  if (G_LIKELY (self->scope_lane != NULL))
    return;

  self->scope_lane = fnl_track_writer_add_lane (self);
  fnl_track_writer_accept_time (self, fnl_time_is_valid (time) ? time : 0);
}

static inline void
push_scope (FnlTrackWriter *self, FnlTime time, FnlTimerId timer, FnlBlobRef args)
{
  FnlLaneWriter *lane = self->scope_lane;
  FnlLaneLevel *level;

  if (G_UNLIKELY (lane->depth == lane->n_levels) && !fnl_lane_writer_deepen (lane))
    {
      self->n_scopes_too_deep++;
      fnl_track_writer_report_too_deep (self, time);
      return;
    }

  level = &lane->levels[lane->depth++];
  level->start = time;
  level->end = FNL_END_UNKNOWN;
  level->timer = timer;
  level->args = args;
  level->has_children = FALSE;
  if (lane->depth > 1)
    level[-1].has_children = TRUE;
}

static inline void
pop_scope (FnlTrackWriter *self, FnlTime time)
{
  FnlLaneWriter *lane = self->scope_lane;

  if (G_UNLIKELY (self->n_scopes_too_deep > 0))
    self->n_scopes_too_deep--;
  else if (G_UNLIKELY (lane->depth == 0))
    fnl_builder_report_stray_end (self->builder, (FnlMoment){ time, self->id });
  else
    {
      guint depth = --lane->depth;

      fnl_row_writer_push (lane->levels[depth].row, fnl_lane_writer_get_span (lane, depth, time),
                           lane->levels[depth].args);
    }
}

void
fnl_track_writer_begin (FnlTrackWriter *self, FnlTime time, FnlTimerId timer, FnlArgs args)
{
  prepare (self, time);
  time = advance (self, time);
  push_scope (self, time, timer, args.size > 0 ? fnl_track_writer_keep_args (self, time, args) : 0);
}

void
fnl_track_writer_end (FnlTrackWriter *self, FnlTime time)
{
  prepare (self, time);
  pop_scope (self, advance (self, time));
}

/* The fast path: handles the events that only push or pop a span, and returns the first other
 * event. A branch on begin or end would be mispredicted, so each event does the memory writes of
 * both. The needless ones are harmless: a begin writes past the end of its row, and an end writes
 * above the top of the stack. */
static const FnlScopeEvent *
add_plain_events (FnlTrackWriter *self, const FnlScopeEvent *event, const FnlScopeEvent *end)
{
  FnlLaneWriter *lane = self->scope_lane;
  FnlLaneLevel *const outermost = lane->levels;
  FnlLaneLevel *const too_deep = outermost + lane->n_levels;
  FnlLaneLevel *top = outermost + lane->depth;
  FnlTime time = self->scope_time;

  for (FnlScopeEvent ahead = event < end ? *event : (FnlScopeEvent){ 0 };
       event < end && top > outermost && top < too_deep; event++)
    {
      FnlScopeEvent next = ahead;
      guint is_end = next.timer == FNL_ID_NONE;
      FnlLaneLevel *level = top - is_end;
      FnlRowWriter *row = level->row;
      FnlSpan *span = &row->pending[row->n_pending];

      /* Spans of no length and their parents need flags, which only the slow path sets. */
      if (G_UNLIKELY (next.time < time || !fnl_time_is_valid (next.time)
                      || next.time == top[-1].start || level->args != 0
                      || row->n_pending + 1 == row->capacity))
        break;

      /* Load the next event now: after the stores below, the load would wait for their
       * addresses. */
      ahead = event[event + 1 < end];

      time = next.time;
      *span = (FnlSpan){ level->start, time, level->timer };
      row->n_pending += is_end;
      row->row.end += is_end;
      level->start = time;
      level->timer = next.timer;
      level->has_children = FALSE;
      top = level + !is_end;
    }

  lane->depth = top - outermost;
  self->scope_time = time;

  return event;
}

void
fnl_track_writer_add_events (FnlTrackWriter *self, const FnlScopeEvent *events, gsize n_events)
{
  const FnlScopeEvent *event = events;
  const FnlScopeEvent *end;

  if (n_events == 0)
    return;

  end = events + n_events;
  prepare (self, events[0].time);
  while (event < end)
    {
      FnlTime time = advance (self, event->time);

      if (event->timer == FNL_ID_NONE)
        pop_scope (self, time);
      else
        push_scope (self, time, event->timer, 0);

      event = self->scope_lane->depth > 0 ? add_plain_events (self, event + 1, end) : event + 1;
    }
}

guint
fnl_track_writer_get_depth (const FnlTrackWriter *self)
{
  return self->scope_lane != NULL
             ? self->scope_lane->depth + MIN (self->n_scopes_too_deep, G_MAXINT)
             : 0;
}

/* The innermost open span, or NULL if there is none or it was left out for its depth. */
static FnlLaneLevel *
get_open_level (const FnlTrackWriter *self)
{
  const FnlLaneWriter *lane = self->scope_lane;

  return lane != NULL && lane->depth > 0 && self->n_scopes_too_deep == 0
             ? &lane->levels[lane->depth - 1]
             : NULL;
}

const FnlTimer *
fnl_track_writer_get_open_timer (const FnlTrackWriter *self)
{
  const FnlLaneLevel *level = get_open_level (self);

  return level != NULL ? fnl_session_get_timer (self->builder->session, level->timer) : NULL;
}

void
fnl_track_writer_set_open_timer (FnlTrackWriter *self, FnlTimerId timer)
{
  FnlLaneLevel *level = get_open_level (self);

  g_return_if_fail (level != NULL);

  level->timer = timer;
  self->changed = TRUE;
}

/* Appends @args to the entry @ref in place. Returns FALSE if it has no room, a snapshot shares it,
 * or @args has repaired text, which must be reported. */
static gboolean
extend_args (FnlTrackWriter *self, FnlBlobRef ref, FnlArgs args)
{
  FnlArg mended;

  return (self->snapshot == NULL || !fnl_blob_arena_has (&self->snapshot->heap, ref))
         && !fnl_args_find_mended (args, &mended)
         && fnl_args_extend (args, &self->heap, ref, self->scope_time);
}

void
fnl_track_writer_add_args (FnlTrackWriter *self, FnlArgs args)
{
  g_autoptr (GByteArray) joined = NULL;
  FnlLaneLevel *level = get_open_level (self);

  if (level == NULL || args.size == 0)
    return;

  if (level->args != 0)
    {
      FnlArgs earlier;

      if (extend_args (self, level->args, args))
        return;

      earlier.data = (const guint8 *) fnl_blob_arena_get (&self->heap, level->args, &earlier.size);
      joined = g_byte_array_new ();
      args = fnl_args_join (earlier, args, joined);
    }

  /* Each addition may copy the earlier arguments, so limit their size to avoid quadratic cost. */
  if (joined != NULL && args.size > FNL_MAX_ADDED_ARGS_SIZE)
    {
      fnl_builder_add_problem (self->builder, "arguments-too-large", FNL_PROBLEM_NOTE, 1,
                               (FnlMoment){ level->start, self->id },
                               N_ ("Arguments past the size limit were left out."));
      return;
    }

  level->args = fnl_track_writer_keep_args (self, self->scope_time, args);
  self->changed = TRUE;
}

void
fnl_track_writer_end_at_depth (FnlTrackWriter *self, guint depth, FnlTime time)
{
  g_autofree FnlLaneLevel *inner = NULL;
  FnlLaneWriter *lane;
  guint n_inner;

  prepare (self, time);
  time = advance (self, time);
  lane = self->scope_lane;

  /* Of spans with the same start, the first to end must be the inner one, so swap it inwards. */
  for (; depth + 1 < lane->depth && lane->levels[depth + 1].start == lane->levels[depth].start;
       depth++)
    {
      FnlLaneLevel *level = &lane->levels[depth];
      FnlLaneLevel ending = level[0];

      level[0].timer = level[1].timer;
      level[0].args = level[1].args;
      level[1].timer = ending.timer;
      level[1].args = ending.args;
    }

  if (depth + 1 >= lane->depth || self->n_scopes_too_deep > 0)
    {
      pop_scope (self, time);
      return;
    }

  n_inner = lane->depth - depth - 1;
  inner = g_memdup2 (&lane->levels[depth + 1], n_inner * sizeof *inner);
  while (lane->depth > depth)
    pop_scope (self, time);
  for (guint i = 0; i < n_inner; i++)
    {
      /* Copy the arguments, so that adding to the split span's second half does not change its
       * first half. */
      fnl_track_writer_renew_args (self, &inner[i].args, time);
      push_scope (self, time, inner[i].timer, inner[i].args);
    }

  fnl_builder_add_problem (self->builder, "split-span", FNL_PROBLEM_LOSS, n_inner,
                           (FnlMoment){ time, self->id },
                           N_ ("A span outlasted the one around it, and was split in two."));
}
