/* The columns of a frame log that tell where a frame's time went. A row of the log is identified by
 * the index of its game frame. */

#pragma once

#include "fnl-session.h"

/* The thread name used for PresentMon's CPU time, which is one figure for the whole game. */
#define FNL_LOG_CPU "CPU"

/* A column of an Unreal log with the time in one scope of a thread, or in one GPU pass. */
typedef struct
{
  const FnlCounter *column;
  const char *name;
  char *thread; /* the thread's name, or NULL for a GPU pass */
  gboolean is_wait;
} FnlLogSeries;

typedef struct
{
  const char *name; /* a static string */
  const FnlCounter *busy;
} FnlLogThread;

#define FNL_N_LOG_THREADS 4

/* The columns that a log has. Each is NULL if the log lacks it. */
typedef struct
{
  const FnlSession *session;
  FnlLogThread threads[FNL_N_LOG_THREADS]; /* the threads that can limit a frame */
  GArray *series;                          /* FnlLogSeries */
  const FnlCounter *gpu;
  const FnlCounter *gpu_load; /* GPU load in percent, averaged over longer than a frame */
  const FnlCounter *in_present;
  const FnlCounter *sync_interval;
  const FnlCounter *generated;
} FnlLogColumns;

/* A frame that the game rendered. With frame generation it covers several rows of the log. */
typedef struct
{
  guint64 row; /* the log's row that holds this frame's CPU and GPU times */
  guint64 next_row;
  FnlTime length;
} FnlLogFrame;

/* Finds the columns of the frame log @session. @wait_pattern is as for fnl_wait_names_new(). */
FnlLogColumns *fnl_log_columns_new (const FnlSession *session, const char *wait_pattern);
void fnl_log_columns_free (FnlLogColumns *self);

/* The value of @column in @row; 0 if @column is NULL, or the value is missing or negative. */
double fnl_log_read_value (const FnlLogColumns *self, const FnlCounter *column, guint64 row);
/* Like fnl_log_read_value(), but converts a column of milliseconds to a time. */
FnlTime fnl_log_read_time (const FnlLogColumns *self, const FnlCounter *column, guint64 row);

/* Sums up the series of @thread in @row: its waits if @of_waits is set, and otherwise its work. */
FnlTime fnl_log_sum_series (const FnlLogColumns *self,
                            const char *thread,
                            gboolean of_waits,
                            guint64 row);

FnlLogFrame fnl_log_find_rendered_frame (const FnlLogColumns *self, guint64 row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlLogColumns, fnl_log_columns_free)
