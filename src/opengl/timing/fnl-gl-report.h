/* Turns the finished timestamps of one context into the batches and passes of a GPU queue. */

#pragma once

#include <fenceline/trace.h>

/* Debug groups that are nested deeper than this are not timed. OpenGL guarantees only 63 levels. */
#define FNL_GL_MAX_DEPTH 64

typedef enum
{
  FNL_GL_STAMP_RESUME, /* a timestamp just after a flush */
  FNL_GL_STAMP_FLUSH,  /* a timestamp just before a flush */
  FNL_GL_STAMP_SWAP,   /* a timestamp just before a swap, at the end of a frame */
  FNL_GL_STAMP_PUSH,
  FNL_GL_STAMP_POP,
} FnlGlStampKind;

typedef struct
{
  FnlGlStampKind kind;
  uint32_t query;
  uint32_t depth;   /* the nesting depth of the debug group that is pushed or popped, from 0 */
  bool follows_gap; /* timestamps just before this one were skipped */
  char *name;       /* the name of the debug group that is pushed; owned */
  FnlTraceGpuSubmit call;
} FnlGlStamp;

typedef struct
{
  char *name;
  uint32_t depth;
  bool is_open;
  FnlTraceGpuInterval interval; /* `interval.start` is 0 until GPU work follows the group's push */
} FnlGlPass;

/* The state that turns one context's timestamps into batches and passes. It starts zeroed. */
typedef struct
{
  /* Set for a driver that draws nothing until a flush, as llvmpipe does. We then flush after each
   * timestamp, and the work that it measures starts at that flush, not at the previous
   * timestamp. */
  bool draws_on_flush;

  FnlTraceGpuQueue queue; /* 0 until the first work is reported */
  int64_t last_time;      /* when the GPU reached the latest timestamp */
  int64_t batch_start;    /* the start time of the open batch, or 0 between batches */

  /* The unreported passes, in the order in which they began, since an outer pass must be reported
   * before an inner one. */
  FnlGlPass *passes;
  size_t n_passes;
  size_t capacity;
  size_t open[FNL_GL_MAX_DEPTH]; /* the indices of the open passes, outermost first */
  size_t n_open;
} FnlGlReport;

/* Adds the next timestamp, which the GPU reached at @time. Takes ownership of `stamp->name`. */
void fnl_gl_report_add (FnlGlReport *self, const FnlGlStamp *stamp, int64_t time);

void fnl_gl_report_clear (FnlGlReport *self);
