/* Recordings that have frames and much of one other kind of data, in the order in which a game
 * sends it: a block for each thread, then a watermark. */

#pragma once

#include <glib.h>

typedef enum
{
  FNL_BENCH_NOTHING,   /* only the frames */
  FNL_BENCH_TASKS,     /* with all seven moments on nine threads, a name and a prerequisite */
  FNL_BENCH_FENCES,    /* a signal on one queue and a wait on another */
  FNL_BENCH_FLOWS,     /* from the main thread to one of eight others */
  FNL_BENCH_PASSES,    /* with a frame number and pipeline statistics */
  FNL_BENCH_BATCHES,   /* of GPU work, with their submits */
  FNL_BENCH_ARGUMENTS, /* a span with a number and one of 64 texts */
  FNL_BENCH_SAMPLES,   /* of eight threads, among 256 stacks */
  FNL_BENCH_N_KINDS,
} FnlBenchKind;

#define FNL_BENCH_ITEMS_PER_FRAME 500

/* @count must be a multiple of FNL_BENCH_ITEMS_PER_FRAME. */
void fnl_bench_write_kind (const char *path, FnlBenchKind kind, guint count);
