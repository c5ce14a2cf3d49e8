/* The columns of a frame log that tell where a frame's time went. Rows are known by the index of
 * their game frame. */

#pragma once

#include "fnl-session.h"

G_BEGIN_DECLS

/* PresentMon has one figure for the CPU, and does not name the thread. */
#define FNL_LOG_CPU "CPU"

/* Unreal's time in a scope of a thread, or in a pass of the GPU. */
typedef struct
{
  const FnlCounter *column;
  const char *name;
  char *thread; /* NULL on the GPU */
  gboolean is_wait;
} FnlLogSeries;

typedef struct
{
  const char *name; /* static */
  const FnlCounter *busy;
} FnlLogThread;

#define FNL_N_LOG_THREADS 4

/* Any column may be NULL. */
typedef struct
{
  const FnlSession *session;
  FnlLogThread threads[FNL_N_LOG_THREADS]; /* those that a frame has to wait for */
  GArray *series;                          /* FnlLogSeries */
  const FnlCounter *gpu;
  const FnlCounter *gpu_load; /* in percent, and over a longer time than a frame */
  const FnlCounter *in_present;
  const FnlCounter *sync_interval;
  const FnlCounter *generated;
} FnlLogColumns;

/* A frame that the game rendered. With frame generation it stands for several rows. */
typedef struct
{
  guint64 row; /* that has its figures */
  guint64 next_row;
  FnlTime length;
} FnlLogFrame;

/* @wait_pattern is as for fnl_wait_names_new(). */
FnlLogColumns *fnl_log_columns_new (const FnlSession *session, const char *wait_pattern);
void fnl_log_columns_free (FnlLogColumns *self);

/* These two give 0 for NULL, in a gap, and for what is negative. The second is for milliseconds. */
double fnl_log_read_value (const FnlLogColumns *self, const FnlCounter *column, guint64 row);
FnlTime fnl_log_read_time (const FnlLogColumns *self, const FnlCounter *column, guint64 row);

/* The sum of the waits of @thread, or of its other series. */
FnlTime fnl_log_sum_series (const FnlLogColumns *self,
                            const char *thread,
                            gboolean of_waits,
                            guint64 row);

FnlLogFrame fnl_log_find_rendered_frame (const FnlLogColumns *self, guint64 row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlLogColumns, fnl_log_columns_free)

G_END_DECLS
