#include "config.h"

#include "fnl-gl-report.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* Passes are reported once this many are pending, even if some are still open. A context that never
 * swaps may keep a debug group open for ever. */
#define MAX_PASSES 4096

static FnlTraceGpuQueue
get_queue (FnlGlReport *self)
{
  static atomic_uint n_queues;

  if (self->queue == 0)
    {
      char name[32];

      snprintf (name, sizeof name, "OpenGL context %u", ++n_queues);
      self->queue = fnl_trace_gpu_queue_new (name, FNL_TRACE_GPU_QUEUE_GRAPHICS, (uintptr_t) self);
    }

  return self->queue;
}

/* Makes the interval of some GPU work. OpenGL does not tell when it submits, so the submit time is
 * when @stamp was issued, or the start of the work if that is earlier. */
static FnlTraceGpuInterval
make_interval (FnlGlReport *self, const FnlGlStamp *stamp, int64_t start, int64_t end)
{
  FnlTraceGpuInterval interval = { 0, get_queue (self), start, end, stamp->call };

  if (interval.submit.time > start)
    interval.submit.time = start;

  return interval;
}

/* Reports the passes so far. Open passes are ended at the latest timestamp, and with @keeps_open
 * they continue after it as new passes. */
static void
report_passes (FnlGlReport *self, bool keeps_open)
{
  size_t n_kept = 0;

  for (size_t i = 0; i < self->n_passes; i++)
    {
      FnlGlPass pass = self->passes[i];

      if (pass.interval.start != 0)
        {
          if (pass.is_open)
            pass.interval.end = self->last_time;
          fnl_trace_gpu_pass (pass.name, &pass.interval, NULL);
        }

      if (pass.is_open && keeps_open)
        {
          self->open[n_kept] = n_kept;
          self->passes[n_kept++] = (FnlGlPass){ pass.name, pass.depth, true };
        }
      else
        free (pass.name);
    }

  self->n_passes = self->n_open = n_kept;
}

static void
push (FnlGlReport *self, const FnlGlStamp *stamp)
{
  if (self->n_passes == self->capacity)
    {
      size_t capacity = self->capacity * 2 + 16;
      FnlGlPass *passes = realloc (self->passes, capacity * sizeof *passes);

      if (passes == NULL)
        {
          free (stamp->name);
          return;
        }
      self->passes = passes;
      self->capacity = capacity;
    }

  self->open[self->n_open++] = self->n_passes;
  self->passes[self->n_passes++] = (FnlGlPass){ stamp->name, stamp->depth, true };
}

static void
pop (FnlGlReport *self, const FnlGlStamp *stamp)
{
  FnlGlPass *pass = self->n_open > 0 ? &self->passes[self->open[self->n_open - 1]] : NULL;

  /* Ignore a pop with no matching push. The push may have come before the recording began. */
  if (pass == NULL || pass->depth != stamp->depth)
    return;

  pass->is_open = false;
  pass->interval.end = self->last_time;
  self->n_open--;
}

/* Adds the GPU's work from the previous timestamp up to @stamp to the open batch and passes. */
static void
add_work (FnlGlReport *self, const FnlGlStamp *stamp, int64_t time)
{
  int64_t start = self->last_time;

  if (self->draws_on_flush)
    self->batch_start = start = stamp->call.time > start ? stamp->call.time : start;
  if (self->batch_start == 0)
    return;

  for (size_t i = self->n_open; i > 0 && self->passes[self->open[i - 1]].interval.start == 0; i--)
    self->passes[self->open[i - 1]].interval = make_interval (self, stamp, start, time);

  if (self->draws_on_flush || stamp->kind == FNL_GL_STAMP_FLUSH || stamp->kind == FNL_GL_STAMP_SWAP)
    {
      FnlTraceGpuInterval batch = make_interval (self, stamp, self->batch_start, time);

      fnl_trace_gpu_work (&batch);
      self->batch_start = 0;
    }
}

void
fnl_gl_report_add (FnlGlReport *self, const FnlGlStamp *stamp, int64_t time)
{
  if (time < self->last_time)
    time = self->last_time;

  if (stamp->follows_gap)
    {
      report_passes (self, false);
      self->batch_start = 0;
    }

  if (stamp->kind != FNL_GL_STAMP_RESUME)
    add_work (self, stamp, time);
  self->last_time = time;
  if (self->batch_start == 0 && stamp->kind != FNL_GL_STAMP_FLUSH
      && stamp->kind != FNL_GL_STAMP_SWAP && !self->draws_on_flush)
    self->batch_start = time;

  if (stamp->kind == FNL_GL_STAMP_PUSH)
    push (self, stamp);
  else if (stamp->kind == FNL_GL_STAMP_POP)
    pop (self, stamp);

  if (self->n_open == 0 || stamp->kind == FNL_GL_STAMP_SWAP || self->n_passes >= MAX_PASSES)
    report_passes (self, true);
  if (stamp->kind == FNL_GL_STAMP_SWAP && self->queue != 0)
    fnl_trace_gpu_queue_settle (self->queue, time);
}

void
fnl_gl_report_clear (FnlGlReport *self)
{
  report_passes (self, false);
  free (self->passes);
}
