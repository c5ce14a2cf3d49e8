/* The generated game trace that benchmarks share, and the floor: a bare simdjson pass over it. Both
 * programs are compiled on first use from the tools/ of the reference folder. */

#pragma once

#include <sys/resource.h>

#include "fnl-bench.h"
#include "fnl-session.h"

G_BEGIN_DECLS

#define FNL_BENCH_GAME_SPANS 10000000

/* The exit status that Meson takes for a skip. */
#define FNL_BENCH_SKIPPED 77

typedef struct
{
  char *path;   /* of the Chrome JSON */
  char *folder; /* for further files; it is removed with all in it */

  /* What the generator says it wrote. */
  guint64 n_spans;
  guint64 n_frames;
  guint64 total_ns;
  guint64 last_end_ns;
} FnlBenchGame;

/* NULL, with a message, when there is no reference folder. If FENCELINE_BENCH_DIR names a folder,
 * the JSON is kept there for the next run. */
FnlBenchGame *fnl_bench_game_new (guint64 n_spans);
void fnl_bench_game_free (FnlBenchGame *self);

/* In seconds. */
FnlBenchSpread fnl_bench_game_measure_floor (const FnlBenchGame *self);

/* Aborts unless @session has the generator's totals. */
void fnl_bench_game_check (const FnlBenchGame *self, const FnlSession *session);

typedef struct
{
  double seconds;
  double cpu_seconds;
  double peak_megabytes;
  FnlBenchSpread wall; /* of `seconds` */
} FnlBenchUsage;

double fnl_bench_get_cpu_seconds (const struct rusage *usage);

/* The medians of @runs runs of a program. It must succeed; its output is dropped. A child
 * starts with the peak memory of its parent, so call this before loading anything large. */
FnlBenchUsage fnl_bench_run_process (const char *const *argv, guint runs);

/* The same for a process that does nothing but load @path. */
FnlBenchUsage fnl_bench_run_load (const char *path, guint runs);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlBenchGame, fnl_bench_game_free)

G_END_DECLS
