/* Game frames and rendering frames. */

#include "config.h"

#include "fnl-utrace-private.h"

typedef struct
{
  FnlUtrace *reader;
  struct
  {
    gboolean is_open;
    FnlTime start;
    guint64 last_cycle; /* Unreal 4 sends steps from it */
  } kinds[FNL_N_FRAME_KINDS];
} Frames;

static void
mark (Frames *self, const FnlUtraceEvent *event, guint64 kind, gboolean is_begin, guint64 cycle)
{
  FnlTime time = fnl_utrace_clock_convert (&self->reader->clock, cycle);

  if (kind >= FNL_N_FRAME_KINDS)
    return;

  if (self->kinds[kind].is_open == is_begin)
    fnl_utrace_report (self->reader, FNL_UTRACE_UNPAIRED_MARK, event->offset);
  else if (!is_begin)
    fnl_builder_add_frame (self->reader->builder, kind, (FnlRange){ self->kinds[kind].start, time },
                           FNL_FRAME_NONE);

  if (is_begin && kind == FNL_FRAME_GAME)
    fnl_utrace_counters_begin_frame (self->reader->counters, time);

  self->kinds[kind].is_open = is_begin;
  self->kinds[kind].start = time;
  self->kinds[kind].last_cycle = cycle;
}

static gboolean
is_begin_event (const FnlUtraceEvent *event)
{
  return g_str_has_prefix (event->type->name, "Misc.Begin");
}

static void
on_mark (gpointer data, const FnlUtraceEvent *event)
{
  mark (data, event, fnl_utrace_event_get_uint (event, "FrameType"), is_begin_event (event),
        fnl_utrace_event_get_uint (event, "Cycle"));
}

static void
on_old_mark (gpointer data, const FnlUtraceEvent *event)
{
  Frames *self = data;
  FnlFrameKind kind =
      g_str_has_suffix (event->type->name, "GameFrame") ? FNL_FRAME_GAME : FNL_FRAME_RENDER;
  FnlUtraceBytes bytes = fnl_utrace_event_get_bytes (event, "Data");
  guint64 step;

  if (fnl_utrace_take_varint (&bytes, &step))
    mark (self, event, kind, is_begin_event (event), self->kinds[kind].last_cycle + step);
  else
    fnl_utrace_report (self->reader, FNL_UTRACE_BAD_EVENT, event->offset);
}

static gpointer
create (FnlUtrace *reader)
{
  return g_memdup2 (&(Frames){ reader }, sizeof (Frames));
}

static const FnlUtraceHandler handlers[] = {
  { "Misc.BeginFrame", on_mark },
  { "Misc.EndFrame", on_mark },
  { "Misc.BeginGameFrame", on_old_mark },
  { "Misc.EndGameFrame", on_old_mark },
  { "Misc.BeginRenderFrame", on_old_mark },
  { "Misc.EndRenderFrame", on_old_mark },
  { NULL },
};

const FnlUtracePart fnl_utrace_frames_part = { handlers, create, NULL, g_free };
