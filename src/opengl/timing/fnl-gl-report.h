/* Turns the finished timestamps of one context into the batches and passes of a GPU queue. */

#pragma once

#include <fenceline/trace.h>

/* Debug groups that are nested deeper than this are not timed. OpenGL promises room for 63. */
#define FNL_GL_MAX_DEPTH 64

typedef enum
{
  FNL_GL_STAMP_RESUME, /* the first command after a flush */
  FNL_GL_STAMP_FLUSH,  /* the last command before a flush */
  FNL_GL_STAMP_SWAP,   /* the last command of a frame */
  FNL_GL_STAMP_PUSH,
  FNL_GL_STAMP_POP,
} FnlGlStampKind;

typedef struct
{
  FnlGlStampKind kind;
  uint32_t query;
  uint32_t depth;   /* of the group that is pushed or popped, from 0 */
  bool follows_gap; /* stamps before this one were left out */
  char *name;       /* of a pushed group; owned */
  FnlTraceGpuSubmit call;
} FnlGlStamp;

typedef struct
{
  char *name;
  uint32_t depth;
  bool is_open;
  FnlTraceGpuInterval interval; /* its start is 0 until work follows the push */
} FnlGlPass;

/* The state that turns one context's stamps into batches and passes. It starts zeroed. */
typedef struct
{
  /* Set if every stamp is followed by a flush, before which the driver draws nothing. The work
   * before a stamp then starts with that flush, and not with the stamp before it. */
  bool draws_on_flush;

  FnlTraceGpuQueue queue; /* made with the first report */
  int64_t last_time;      /* of the latest stamp */
  int64_t batch_start;    /* 0 between batches */

  /* In the order of their pushes, since an outer pass must be reported before an inner one. */
  FnlGlPass *passes;
  size_t n_passes;
  size_t capacity;
  size_t open[FNL_GL_MAX_DEPTH]; /* the indices of the open passes, outermost first */
  size_t n_open;
} FnlGlReport;

/* Adds the next stamp, which the GPU reached at @time. Takes its name. */
void fnl_gl_report_add (FnlGlReport *self, const FnlGlStamp *stamp, int64_t time);

void fnl_gl_report_clear (FnlGlReport *self);
