#include "config.h"

#include "fnl-tick-margin.h"

#include <glib/gi18n-lib.h>

#include "fnl-text.h"
#include "frames/fnl-frame-summary.h"

#define N_PHASES 256

/* The period of the kernel's tick if samples were taken only on ticks, otherwise 0. */
static FnlTime
find_tick (const FnlSession *session)
{
  const char *text = fnl_session_find_detail (session, FNL_DETAIL_SAMPLING_TICK);
  FnlTime tick = text != NULL ? g_ascii_strtoll (text, NULL, 10) : 0;

  return tick > 0 && tick < FNL_SECOND ? tick : 0;
}

/* A histogram of the frames' start times modulo the period of the kernel's tick. */
typedef struct
{
  FnlTime tick;
  guint64 n_frames;
  guint64 n_starts[N_PHASES];
} Phases;

static void
add_frame (Phases *self, const FnlSession *session, guint64 index)
{
  FnlTime start = fnl_frames_get_range (session, FNL_FRAME_GAME, index).start;

  self->n_starts[(start % self->tick + self->tick) % self->tick * N_PHASES / self->tick]++;
  self->n_frames++;
}

/* Returns the worst error in a function's mean time per frame. A function at a fixed offset in the
 * frame is sampled only in frames whose start, modulo the tick, lies in a certain interval. Its
 * error is one tick times the difference between that interval's share of the starts and its share
 * of the tick. Kuiper's statistic is the largest such difference over all intervals. */
static FnlTime
get_margin (const Phases *self)
{
  double surplus = 0, highest = 0, lowest = 0;

  for (guint i = 0; i < N_PHASES && self->n_frames > 0; i++)
    {
      surplus += (double) self->n_starts[i] / (double) self->n_frames;
      highest = MAX (highest, surplus);
      surplus -= 1.0 / N_PHASES;
      lowest = MIN (lowest, surplus);
    }

  return (FnlTime) ((highest - lowest) * (double) self->tick);
}

FnlTime
fnl_tick_margin_measure (const FnlSession *session, FnlRange range)
{
  Phases phases = { 0 };
  guint64 first, end;

  g_return_val_if_fail (session != NULL, 0);

  phases.tick = find_tick (session);
  fnl_session_get_whole_frames (session, FNL_FRAME_GAME, range, &first, &end);
  for (guint64 i = first; i < end && phases.tick > 0; i++)
    add_frame (&phases, session, i);

  return get_margin (&phases);
}

FnlTime
fnl_tick_margin_measure_frames (const FnlSession *session, const GArray *frames)
{
  Phases phases = { 0 };

  g_return_val_if_fail (session != NULL && frames != NULL, 0);

  phases.tick = find_tick (session);
  for (guint i = 0; i < frames->len && phases.tick > 0; i++)
    add_frame (&phases, session, g_array_index (frames, guint64, i));

  return get_margin (&phases);
}

char *
fnl_tick_margin_dup_caveat (const FnlSession *session,
                            FnlRange range,
                            const FnlRun *baseline,
                            guint n_runs)
{
  char tick_text[FNL_TIME_TEXT_SIZE], margin_text[FNL_TIME_TEXT_SIZE];
  FnlTime tick, margin = 0;

  g_return_val_if_fail (session != NULL, NULL);

  tick = find_tick (session);
  for (guint i = 0; i < n_runs; i++)
    {
      FnlTime its_tick = find_tick (baseline[i].session);
      FnlTime its_margin = fnl_tick_margin_measure (baseline[i].session, baseline[i].range);

      tick = MAX (tick, its_tick);
      margin = MAX (margin, its_margin);
    }
  if (tick == 0)
    return NULL;

  margin += fnl_tick_margin_measure (session, range);
  fnl_time_format ((double) tick, tick_text);
  if (margin == 0)
    return g_strdup_printf (
        _ ("Sampled only on the kernel’s ticks, %s apart. Work that repeats in step with them may be missed, or counted many times over."),
        tick_text);

  return g_strdup_printf (
      _ ("Sampled only on the kernel’s ticks, %s apart. In these frames, that may put a function’s time off by %s a frame."),
      tick_text, fnl_time_format ((double) margin, margin_text));
}
