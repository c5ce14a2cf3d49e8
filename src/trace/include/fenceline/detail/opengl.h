/* The workings of <fenceline/trace-opengl.h>: a ring of passes, each with two timestamp queries.
 *
 * SPDX-License-Identifier: MIT */

#pragma once

enum
{
  FNL_TRACE_GL_MAX_PASSES_ = 4096, /* the most passes that can be waiting to be reported */
  FNL_TRACE_GL_MAX_DEPTH_ = 64,

  /* The values of OpenGL's constants, so that its headers are not needed. */
  FNL_TRACE_GL_RENDERER_ = 0x1f01,
  FNL_TRACE_GL_VERSION_ = 0x1f02,
  FNL_TRACE_GL_COUNTER_BITS_ = 0x8864,
  FNL_TRACE_GL_RESULT_ = 0x8866,
  FNL_TRACE_GL_RESULT_AVAILABLE_ = 0x8867,
  FNL_TRACE_GL_TIMESTAMP_ = 0x8e28,
  FNL_TRACE_GL_QUERY_BUFFER_ = 0x9192,
  FNL_TRACE_GL_QUERY_BUFFER_BINDING_ = 0x9193,
};

/* void (*) (void) is the one function type that may be cast to any other without a warning. */
typedef void (*FnlTraceGlFunc_) (void);
typedef FnlTraceGlFunc_ (*FnlTraceGlLoader_) (const char *name);

typedef struct
{
  char name[FNL_TRACE_GPU_NAME_SIZE_];
  /* The begin and end timestamp queries; 0 until this slot is first used. */
  unsigned int queries[2];
  /* For an outermost pass: one past the serial number of the last pass inside it. */
  uint64_t end;
  FnlTraceGpuSubmit submit;
} FnlTraceGlPass_;

struct FnlTraceGl
{
  const char *(*GetString) (unsigned int name);
  void (*GetInteger64v) (unsigned int name, int64_t *value);
  void (*GetQueryiv) (unsigned int target, unsigned int name, int *value);
  void (*GenQueries) (int n, unsigned int *queries);
  void (*DeleteQueries) (int n, const unsigned int *queries);
  void (*QueryCounter) (unsigned int query, unsigned int target);
  void (*GetQueryObjectui64v) (unsigned int query, unsigned int name, uint64_t *value);
  void (*BindBuffer) (unsigned int target, unsigned int buffer);
  void (*Flush) (void);
  bool has_query_buffers;
  bool is_llvmpipe;
  uint32_t timestamp_bits;

  FnlTraceGpuQueue queue;
  FnlTraceGpuClock_ clock;
  int64_t busy_until;
  FnlTraceGpuSubmit last_collect;

  /* Counts of passes, which also index the ring buffer. `n_ended` advances only when an outermost
   * pass ends. */
  uint64_t n_reported, n_ended, n_begun;
  uint64_t open[FNL_TRACE_GL_MAX_DEPTH_];
  uint32_t n_open, n_open_untimed;
  FnlTraceGlPass_ passes[FNL_TRACE_GL_MAX_PASSES_];
};

#define FNL_TRACE_GL_LOAD_(name)                                                                   \
  (gpu->name = FNL_TRACE_REINTERPRET_ (__typeof__ (gpu->name), load ("gl" #name)))

/* Returns ten times the OpenGL version (33 for 3.3), or 0 for OpenGL ES or without a context. */
static inline int
fnl_trace_gl_get_version_ (const FnlTraceGl *gpu)
{
  const char *text = gpu->GetString (FNL_TRACE_GL_VERSION_);

  if (!text || text[0] < '1' || text[0] > '9' || text[1] != '.')
    return 0;
  return (text[0] - '0') * 10 + (text[2] - '0');
}

static inline FnlTraceGl *
fnl_trace_gl_new_ (FnlTraceGlFunc_ loader)
{
  FnlTraceGlLoader_ load = FNL_TRACE_REINTERPRET_ (FnlTraceGlLoader_, loader);
  FnlTraceGl *gpu = FNL_TRACE_NEW_ (FnlTraceGl, 1);
  const char *renderer;
  int bits = 0;

  if (!gpu)
    return gpu;

  if (FNL_TRACE_GL_LOAD_ (GetString) && fnl_trace_gl_get_version_ (gpu) >= 33
      && FNL_TRACE_GL_LOAD_ (GetInteger64v) && FNL_TRACE_GL_LOAD_ (GetQueryiv)
      && FNL_TRACE_GL_LOAD_ (GenQueries) && FNL_TRACE_GL_LOAD_ (DeleteQueries)
      && FNL_TRACE_GL_LOAD_ (QueryCounter) && FNL_TRACE_GL_LOAD_ (GetQueryObjectui64v)
      && FNL_TRACE_GL_LOAD_ (BindBuffer) && FNL_TRACE_GL_LOAD_ (Flush))
    gpu->GetQueryiv (FNL_TRACE_GL_TIMESTAMP_, FNL_TRACE_GL_COUNTER_BITS_, &bits);

  if (bits <= 0)
    {
      fnl_trace_problem (
          "no-timestamps",
          "Timing passes needs a current context of OpenGL 3.3 or later, with timestamps.");
      free (gpu);
      return FNL_TRACE_NULL_;
    }

  renderer = gpu->GetString (FNL_TRACE_GL_RENDERER_);
  gpu->is_llvmpipe = renderer && strncmp (renderer, "llvmpipe", strlen ("llvmpipe")) == 0;
  gpu->has_query_buffers = fnl_trace_gl_get_version_ (gpu) >= 44;
  gpu->timestamp_bits = FNL_TRACE_CAST_ (uint32_t, bits);
  gpu->clock.period = 1;
  gpu->queue = fnl_trace_gpu_queue_new ("OpenGL", FNL_TRACE_GPU_QUEUE_GRAPHICS, 0);
  return gpu;
}

#define FNL_TRACE_GL_NEW_(get_proc_address)                                                        \
  fnl_trace_gl_new_ (FNL_TRACE_REINTERPRET_ (FnlTraceGlFunc_, get_proc_address))

/* Reads the GPU's and the host's clock together. The quickest of a few tries is kept, since the
 * thread may be preempted during one. */
static inline void
fnl_trace_gl_calibrate_ (FnlTraceGpuClock_ *clock, void (*get_integer) (unsigned int, int64_t *))
{
  int64_t least = INT64_MAX;

  for (int i = 0; i < 3; i++)
    {
      int64_t before = fnl_trace_now (), ticks = 0, taken;

      get_integer (FNL_TRACE_GL_TIMESTAMP_, &ticks);
      taken = fnl_trace_now () - before;
      if (taken < least)
        {
          least = taken;
          clock->ticks = FNL_TRACE_CAST_ (uint64_t, ticks);
          clock->time = before + taken / 2;
        }
    }
}

static inline FnlTraceGlPass_ *
fnl_trace_gl_get_pass_ (FnlTraceGl *gpu, uint64_t number)
{
  return &gpu->passes[number % FNL_TRACE_GL_MAX_PASSES_];
}

static inline int64_t
fnl_trace_gl_read_time_ (const FnlTraceGl *gpu, unsigned int query, int64_t earliest)
{
  uint64_t ticks = 0;

  gpu->GetQueryObjectui64v (query, FNL_TRACE_GL_RESULT_, &ticks);
  return fnl_trace_later_ (earliest,
                           fnl_trace_gpu_clock_convert_ (&gpu->clock, ticks, gpu->timestamp_bits));
}

/* Recalibrates the GPU's clock if needed. Returns false if the timestamps of @batch cannot be
 * converted to host time. */
static inline bool
fnl_trace_gl_adjust_clock_ (FnlTraceGl *gpu, const FnlTraceGlPass_ *batch)
{
  FnlTraceGpuBounds_ bounds = { 0, 0, gpu->timestamp_bits, batch->submit.time, 0 };

  gpu->GetQueryObjectui64v (batch->queries[0], FNL_TRACE_GL_RESULT_, &bounds.first);
  gpu->GetQueryObjectui64v (batch->queries[1], FNL_TRACE_GL_RESULT_, &bounds.last);
  bounds.latest = fnl_trace_now ();

  if (bounds.latest - gpu->clock.time > FNL_TRACE_GPU_CALIBRATION_PERIOD_
      || !fnl_trace_gpu_clock_fits_ (&gpu->clock, &bounds))
    fnl_trace_gl_calibrate_ (&gpu->clock, gpu->GetInteger64v);
  return fnl_trace_gpu_clock_fit_ (&gpu->clock, &bounds);
}

/* Reports the oldest outermost pass, with those inside it. */
static inline void
fnl_trace_gl_report_batch_ (FnlTraceGl *gpu)
{
  const FnlTraceGlPass_ *batch = fnl_trace_gl_get_pass_ (gpu, gpu->n_reported);
  int64_t earliest = fnl_trace_later_ (batch->submit.time, gpu->busy_until);

  if (!fnl_trace_gl_adjust_clock_ (gpu, batch))
    gpu->n_reported = batch->end;

  for (; gpu->n_reported < batch->end; gpu->n_reported++)
    {
      const FnlTraceGlPass_ *pass = fnl_trace_gl_get_pass_ (gpu, gpu->n_reported);
      FnlTraceGpuInterval interval = { 0, gpu->queue, 0, 0, batch->submit };

      interval.start = fnl_trace_gl_read_time_ (gpu, pass->queries[0], earliest);
      interval.end = fnl_trace_gl_read_time_ (gpu, pass->queries[1], interval.start);
      if (pass == batch)
        {
          fnl_trace_gpu_work (&interval);
          gpu->busy_until = interval.end;
        }
      fnl_trace_gpu_pass (pass->name, &interval, FNL_TRACE_NULL_);
    }
  fnl_trace_gpu_queue_settle (gpu->queue, gpu->busy_until);
}

static inline void
fnl_trace_gl_report_ (FnlTraceGl *gpu, bool may_wait)
{
  int64_t buffer = 0;

  if (gpu->n_reported == gpu->n_ended)
    return;

  /* Unbind the game's query buffer for now, or our query results would be written into it. */
  if (gpu->has_query_buffers)
    gpu->GetInteger64v (FNL_TRACE_GL_QUERY_BUFFER_BINDING_, &buffer);
  if (buffer != 0)
    gpu->BindBuffer (FNL_TRACE_GL_QUERY_BUFFER_, 0);

  while (gpu->n_reported < gpu->n_ended)
    {
      uint64_t is_available = 1;

      if (!may_wait)
        gpu->GetQueryObjectui64v (fnl_trace_gl_get_pass_ (gpu, gpu->n_reported)->queries[1],
                                  FNL_TRACE_GL_RESULT_AVAILABLE_, &is_available);
      if (!is_available)
        break;
      fnl_trace_gl_report_batch_ (gpu);
    }

  if (buffer != 0)
    gpu->BindBuffer (FNL_TRACE_GL_QUERY_BUFFER_, FNL_TRACE_CAST_ (unsigned int, buffer));
}

static inline void
fnl_trace_gl_collect (FnlTraceGl *gpu)
{
  if (gpu)
    fnl_trace_gl_report_ (gpu, false);
}

/* Collects query results once a frame, since asking for one makes the driver flush. A game may mark
 * no frames, so it also collects after a timeout, and when the ring buffer is half full. */
static inline void
fnl_trace_gl_collect_if_due_ (FnlTraceGl *gpu, FnlTraceGpuSubmit call)
{
  if (call.frame != gpu->last_collect.frame
      || call.time - gpu->last_collect.time > FNL_TRACE_GPU_CALIBRATION_PERIOD_
      || gpu->n_begun - gpu->n_reported > FNL_TRACE_GL_MAX_PASSES_ / 2)
    {
      gpu->last_collect = call;
      fnl_trace_gl_report_ (gpu, false);
    }
}

/* Writes a timestamp. llvmpipe draws each flush tile by tile, and would give all its timestamps the
 * time of the last tile, so there each timestamp is followed by a flush. */
static inline void
fnl_trace_gl_stamp_ (const FnlTraceGl *gpu, unsigned int query)
{
  gpu->QueryCounter (query, FNL_TRACE_GL_TIMESTAMP_);
  if (gpu->is_llvmpipe)
    gpu->Flush ();
}

static inline void
fnl_trace_gl_begin (FnlTraceGl *gpu, const char *name)
{
  FnlTraceGlPass_ *pass;

  if (!gpu)
    return;

  if (gpu->n_open_untimed > 0 || !fnl_trace_is_on (FNL_TRACE_KIND_GPU))
    {
      /* With no viewer, drop the unreported passes, which would be stale when the next viewer
       * attaches. */
      gpu->n_reported = gpu->n_open_untimed == 0 ? gpu->n_ended : gpu->n_reported;
      gpu->n_open_untimed++;
      return;
    }

  if (gpu->n_open == 0)
    fnl_trace_gl_collect_if_due_ (gpu, fnl_trace_gpu_get_call_ ());

  if (gpu->n_open == FNL_TRACE_GL_MAX_DEPTH_
      || gpu->n_begun - gpu->n_reported == FNL_TRACE_GL_MAX_PASSES_)
    {
      fnl_trace_problem ("untimed-pass",
                         "A pass was not timed: over 4096 were in flight, or over 64 were open.");
      gpu->n_open_untimed++;
      return;
    }

  pass = fnl_trace_gl_get_pass_ (gpu, gpu->n_begun);
  if (pass->queries[0] == 0)
    gpu->GenQueries (2, pass->queries);
  if (gpu->n_open == 0)
    pass->submit = fnl_trace_gpu_get_call_ ();

  fnl_trace_gpu_copy_name_ (pass->name, name);
  gpu->open[gpu->n_open++] = gpu->n_begun++;
  fnl_trace_gl_stamp_ (gpu, pass->queries[0]);
}

static inline void
fnl_trace_gl_end (FnlTraceGl *gpu)
{
  FnlTraceGlPass_ *pass;

  if (gpu && gpu->n_open_untimed > 0)
    gpu->n_open_untimed--;
  else if (gpu && gpu->n_open > 0)
    {
      pass = fnl_trace_gl_get_pass_ (gpu, gpu->open[--gpu->n_open]);
      fnl_trace_gl_stamp_ (gpu, pass->queries[1]);
      if (gpu->n_open == 0)
        gpu->n_ended = pass->end = gpu->n_begun;
    }
}

static inline void
fnl_trace_gl_free (FnlTraceGl *gpu)
{
  if (!gpu)
    return;

  fnl_trace_gl_report_ (gpu, true);
  for (uint64_t i = 0; i < gpu->n_begun && i < FNL_TRACE_GL_MAX_PASSES_; i++)
    gpu->DeleteQueries (2, gpu->passes[i].queries);
  free (gpu);
}

static inline FnlTraceGl *
fnl_trace_gl_enter_ (FnlTraceGl *gpu, const char *name)
{
  fnl_trace_gl_begin (gpu, name);
  return gpu;
}

static inline void
fnl_trace_gl_leave_ (FnlTraceGl *const *gpu)
{
  fnl_trace_gl_end (*gpu);
}

#define FNL_TRACE_GL_SCOPE_(gpu, name, n)                                                          \
  FnlTraceGl *const FNL_TRACE_JOIN_ (fnl_trace_gl_scope_, n)                                       \
      __attribute__ ((cleanup (fnl_trace_gl_leave_), unused)) = fnl_trace_gl_enter_ (gpu, name)
