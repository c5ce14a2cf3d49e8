/* Reads the marks that begin and end game frames and rendering frames. */

#include "config.h"

#include "unreal/fnl-utrace-private.h"

#define N_RECENT 64
#define MAX_GPU_LAG 3 /* how many frames the GPU may run behind the CPU */

typedef struct
{
  /* FALSE until the first begin; an end before that only means that recording started late */
  gboolean has_begun;
  gboolean is_open;
  guint64 last_cycle; /* the cycle of the last mark, which Unreal 4's times count from */
  gint64 n_whole;
  FnlTime starts[N_RECENT]; /* the starts of recent frames, at frame index % N_RECENT */
} FrameSeries;

struct _FnlUtraceFrames
{
  FnlUtrace *reader;
  FrameSeries kinds[FNL_N_FRAME_KINDS];
  gint64 shift; /* add this to the engine's frame number to get the session's */
};

static void
mark (FnlUtraceFrames *self, const FnlUtraceEvent *event, FnlFrameKind kind, guint64 cycle)
{
  gboolean is_begin = g_str_has_prefix (event->type->name, "Misc.Begin");
  FnlTime time = fnl_utrace_clock_convert (&self->reader->clock, cycle);
  FrameSeries *series = &self->kinds[kind];

  if (series->is_open == is_begin)
    fnl_utrace_report (self->reader,
                       series->has_begun ? FNL_UTRACE_BROKEN_FRAME : FNL_UTRACE_UNPAIRED_MARK,
                       event->offset);
  else if (!is_begin)
    fnl_builder_add_frame (self->reader->builder, kind,
                           (FnlRange){ series->starts[series->n_whole++ % N_RECENT], time },
                           FNL_FRAME_NONE);

  if (is_begin)
    series->starts[series->n_whole % N_RECENT] = time;
  fnl_builder_set_open_frame (self->reader->builder, kind,
                              (FnlRange){ time, is_begin ? FNL_TIME_LIMIT : time }, FNL_FRAME_NONE);
  if (is_begin && kind == FNL_FRAME_GAME)
    fnl_utrace_counters_begin_frame (self->reader->counters, time);

  series->has_begun |= is_begin;
  series->is_open = is_begin;
  series->last_cycle = cycle;
}

/* The events that begin frames have no frame numbers, and a recording may start at any frame. So
 * the offset between the engine's count and the session's is inferred from two rules: the GPU
 * cannot run a frame before it has begun, nor more than MAX_GPU_LAG frames later. */
gint64
fnl_utrace_frames_translate (FnlUtraceFrames *self, guint32 number, FnlTime time)
{
  const FrameSeries *render = &self->kinds[FNL_FRAME_RENDER];
  const FrameSeries *series =
      render->n_whole + render->is_open > 0 ? render : &self->kinds[FNL_FRAME_GAME];
  gint64 newest = series->n_whole + series->is_open - 1, latest = newest;

  while (latest >= 0 && newest - latest < N_RECENT - 1 && series->starts[latest % N_RECENT] > time)
    latest--;

  if (newest >= 0 && (number + self->shift > latest || number + self->shift < latest - MAX_GPU_LAG))
    self->shift = latest - number;

  return number + self->shift;
}

static void
on_mark (gpointer data, const FnlUtraceEvent *event)
{
  guint64 kind = fnl_utrace_event_get_uint (event, "FrameType");

  if (kind < FNL_N_FRAME_KINDS)
    mark (data, event, kind, fnl_utrace_event_get_uint (event, "Cycle"));
}

static void
on_old_mark (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtraceFrames *self = data;
  FnlFrameKind kind = event->type->handler->variant;
  FnlUtraceBytes bytes = fnl_utrace_event_get_bytes (event, "Data");
  guint64 step;

  if (fnl_utrace_take_varint (&bytes, &step))
    mark (self, event, kind, self->kinds[kind].last_cycle + step);
  else
    fnl_utrace_report (self->reader, FNL_UTRACE_BAD_EVENT, event->offset);
}

static void
init (gpointer data)
{
  ((FnlUtraceFrames *) data)->reader->frames = data;
}

static const FnlUtraceHandler handlers[] = {
  { "Misc.BeginFrame", on_mark },
  { "Misc.EndFrame", on_mark },
  { "Misc.BeginGameFrame", on_old_mark, .variant = FNL_FRAME_GAME },
  { "Misc.EndGameFrame", on_old_mark, .variant = FNL_FRAME_GAME },
  { "Misc.BeginRenderFrame", on_old_mark, .variant = FNL_FRAME_RENDER },
  { "Misc.EndRenderFrame", on_old_mark, .variant = FNL_FRAME_RENDER },
  { NULL },
};

const FnlUtracePart fnl_utrace_frames_part = { handlers, sizeof (FnlUtraceFrames), init };
