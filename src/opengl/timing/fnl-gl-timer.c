#include "config.h"

#include "fnl-gl-timer.h"

#include <fenceline/trace-opengl.h>
#include <stdlib.h>
#include <string.h>

#define MAX_STAMPS 16384 /* the most timestamps that can be pending; a power of two */
#define QUERY_BLOCK 32   /* queries are made this many at a time */
#define CALIBRATION_INTERVAL 1000000000

struct FnlGlTimer
{
  const FnlGlDriver *gl;
  FnlGlReport report;
  uint32_t depth; /* how many of the game's debug groups are open */
  bool has_gap;
  bool is_in_list;
  bool has_stopped;

  FnlTraceGpuClock_ clock; /* OpenGL's ticks are nanoseconds, so its `period` is not used */

  /* `stamps` is a ring buffer of the pending timestamps, from `first` up to `end`. */
  uint32_t first;
  uint32_t end;
  FnlGlStamp stamps[MAX_STAMPS];

  uint32_t n_queries;
  uint32_t n_spare;
  GLuint lowest_query;
  GLuint highest_query;
  GLuint queries[MAX_STAMPS];
  GLuint spare[MAX_STAMPS];
};

FnlGlTimer *
fnl_gl_timer_new (const FnlGlDriver *driver)
{
  FnlGlTimer *self = driver->clock_bits > 0 ? calloc (1, sizeof *self) : NULL;

  if (self == NULL)
    {
      fnl_trace_problem ("no-timestamps",
                         "An OpenGL context has no timestamp queries, so its GPU work is missing.");
      return NULL;
    }

  self->gl = driver;
  self->report.draws_on_flush = driver->is_llvmpipe;
  self->lowest_query = UINT32_MAX;
  if (!driver->is_llvmpipe)
    fnl_trace_problem (
        "opengl-busy-time",
        "OpenGL does not tell when the GPU idles between two timestamps, so the GPU may have been less busy than shown.");

  return self;
}

static void
drop_stamps (FnlGlTimer *self)
{
  for (; self->first != self->end; self->first++)
    free (self->stamps[self->first % MAX_STAMPS].name);
}

void
fnl_gl_timer_free (FnlGlTimer *self)
{
  if (self == NULL)
    return;

  drop_stamps (self);
  fnl_gl_report_clear (&self->report);
  free (self);
}

/* Returns the host time at which the GPU reached @stamp. It is clamped between the time when @stamp
 * was issued and @now, in case the GPU's clock has jumped. */
static int64_t
read_time (const FnlGlTimer *self, const FnlGlStamp *stamp, int64_t now)
{
  uint32_t unused_bits = 64 - self->gl->clock_bits;
  GLuint64 gpu_time = 0;
  int64_t offset;

  self->gl->GetQueryObjectui64v (stamp->query, GL_QUERY_RESULT, &gpu_time);
  offset = (int64_t) ((gpu_time - self->clock.ticks) << unused_bits) >> unused_bits;

  if (offset < stamp->call.time - self->clock.time)
    return stamp->call.time;

  return offset < now - self->clock.time ? self->clock.time + offset : now;
}

void
fnl_gl_timer_collect (FnlGlTimer *self)
{
  const FnlGlDriver *gl = self->gl;
  GLint buffer = 0;

  if (self->first == self->end || self->is_in_list)
    return;

  if (self->clock.time == 0 || fnl_trace_now () - self->clock.time >= CALIBRATION_INTERVAL)
    fnl_trace_gl_calibrate_ (&self->clock, gl->GetInteger64v);

  /* Unbind the game's query buffer for now, or our query results would be written into it. */
  if (gl->has_query_buffers)
    gl->GetIntegerv (GL_QUERY_BUFFER_BINDING, &buffer);
  if (buffer != 0)
    gl->BindBuffer (GL_QUERY_BUFFER, 0);

  for (; self->first != self->end; self->first++)
    {
      const FnlGlStamp *stamp = &self->stamps[self->first % MAX_STAMPS];
      GLuint is_done = GL_FALSE;

      gl->GetQueryObjectuiv (stamp->query, GL_QUERY_RESULT_AVAILABLE, &is_done);
      if (!is_done)
        break;

      fnl_gl_report_add (&self->report, stamp, read_time (self, stamp, fnl_trace_now ()));
      self->spare[self->n_spare++] = stamp->query;
    }

  if (buffer != 0)
    gl->BindBuffer (GL_QUERY_BUFFER, (GLuint) buffer);
}

static void
make_queries (FnlGlTimer *self)
{
  GLuint *block = &self->queries[self->n_queries];

  self->gl->GenQueries (QUERY_BLOCK, block);
  self->n_queries += QUERY_BLOCK;

  for (const GLuint *query = block; query < block + QUERY_BLOCK; query++)
    {
      self->spare[self->n_spare++] = *query;
      self->lowest_query = *query < self->lowest_query ? *query : self->lowest_query;
      self->highest_query = *query > self->highest_query ? *query : self->highest_query;
    }
}

/* Makes sure that an unused query object is available. Returns false if there is none. */
static bool
ensure_spare_query (FnlGlTimer *self)
{
  if (self->n_spare == 0 && self->n_queries < MAX_STAMPS)
    make_queries (self);
  else if (self->n_spare == 0)
    fnl_gl_timer_collect (self);

  if (self->n_spare == 0)
    fnl_trace_problem ("layer-out-of-resources",
                       "Too many OpenGL timestamps were under way, and some GPU work is left out.");

  return self->n_spare > 0;
}

/* Issues a timestamp query. Returns its entry, or NULL if timing is off or no query is free. */
static FnlGlStamp *
add_stamp (FnlGlTimer *self, FnlGlStampKind kind)
{
  FnlGlStamp *stamp;

  if (self->has_stopped || self->is_in_list || !fnl_trace_is_on (FNL_TRACE_KIND_GPU)
      || fnl_trace_gpu_queue_is_superseded (0) || !ensure_spare_query (self))
    {
      self->has_gap = true;
      return NULL;
    }

  stamp = &self->stamps[self->end++ % MAX_STAMPS];
  *stamp = (FnlGlStamp){ .kind = kind,
                         .query = self->spare[--self->n_spare],
                         .depth = self->depth,
                         .follows_gap = self->has_gap,
                         .call = fnl_trace_gpu_get_call_ () };
  self->has_gap = false;
  self->gl->QueryCounter (stamp->query, GL_TIMESTAMP);

  /* llvmpipe draws each flush tile by tile, and would give all its timestamps the time of the last
   * tile. So flush after each timestamp. */
  if (self->gl->is_llvmpipe)
    self->gl->Flush ();

  return stamp;
}

void
fnl_gl_timer_pause (FnlGlTimer *self, FnlGlStampKind kind)
{
  add_stamp (self, kind);
}

void
fnl_gl_timer_resume (FnlGlTimer *self)
{
  /* Add a timestamp to start the next batch. The GPU executes it only at the next flush, so the
   * GPU's idle time before that flush is not counted as work. */
  if (!self->gl->is_llvmpipe)
    add_stamp (self, FNL_GL_STAMP_RESUME);
}

void
fnl_gl_timer_push_group (FnlGlTimer *self, const char *name, int32_t length)
{
  FnlGlStamp *stamp = self->depth < FNL_GL_MAX_DEPTH ? add_stamp (self, FNL_GL_STAMP_PUSH) : NULL;

  if (stamp != NULL && name != NULL)
    stamp->name =
        strndup (name, length >= 0 && length < FNL_TRACE_MAX_STRING ? (size_t) length
                                                                    : FNL_TRACE_MAX_STRING);
  self->depth++;
}

void
fnl_gl_timer_pop_group (FnlGlTimer *self)
{
  if (self->depth > 0 && --self->depth < FNL_GL_MAX_DEPTH)
    add_stamp (self, FNL_GL_STAMP_POP);
}

void
fnl_gl_timer_set_in_list (FnlGlTimer *self, bool is_in_list)
{
  self->is_in_list = is_in_list;
}

void
fnl_gl_timer_yield_query (FnlGlTimer *self, GLuint query)
{
  bool is_ours = false;

  if (query < self->lowest_query || query > self->highest_query)
    return;
  for (uint32_t i = 0; i < self->n_queries && !is_ours; i++)
    is_ours = self->queries[i] == query;
  if (!is_ours)
    return;

  fnl_gl_timer_collect (self);
  drop_stamps (self);
  self->gl->DeleteQueries ((GLsizei) self->n_queries, self->queries);
  self->n_queries = self->n_spare = 0;
  self->has_stopped = true;
  fnl_trace_problem (
      "no-timestamps",
      "The game picks the names of its OpenGL queries itself, so its GPU work is no longer timed.");
}
