/* Frame stats: one value for each series and frame. A sheet is one capture of a trace, or a whole
 * frame log. It never changes, so any thread may read it. */

#pragma once

#include "fnl-query.h"

typedef struct
{
  /* The series' name, unit and values, ready to plot. Names may repeat. */
  FnlCounter counter;
  FnlFrameKind frame_kind;
  FnlCounterId source; /* the session's counter that it copies, or FNL_ID_NONE */
} FnlStatSeries;

typedef struct
{
  guint row;
  FnlTime time;
  const char *text; /* with its category in front */
} FnlSheetEvent;

typedef struct
{
  FnlSession *session;
  guint n_rows;
  guint64 first_frame; /* the game frame of row 0 */
  gboolean is_sampled; /* the rows are a log's periodic readings, and the session has no frames */

  FnlStatSeries *series;
  guint n_series;
  FnlSheetEvent *events; /* by row */
  guint n_events;

  /* private */
  FnlTime *times[FNL_N_FRAME_KINDS]; /* where each row's value is placed, and where the last ends */
  GStringChunk *names;
} FnlStatSheet;

/* How many sheets @session has; 0 without frame stats. Markers outside any capture count only in a
 * trace that has no capture at all. */
guint fnl_stat_sheet_count (const FnlSession *session);

/* The title of the sheet at @index. */
char *fnl_stat_sheet_dup_title (const FnlSession *session, guint index);

/* Builds the sheet at @index, which is below fnl_stat_sheet_count(). */
FnlStatSheet *fnl_stat_sheet_new (FnlSession *session,
                                  guint index,
                                  GCancellable *cancellable,
                                  GError **error);

/* A sheet of the game frames in the query's range, whose series are the inclusive totals of
 * @timers (FnlTimerId), which are canonical. */
FnlStatSheet *fnl_stat_sheet_new_from_timers (FnlSession *session,
                                              const FnlQuery *query,
                                              const GArray *timers,
                                              GCancellable *cancellable,
                                              GError **error);

/* Builds the sheet with the most rows in @range. Sets @sheet to NULL if none has any. */
gboolean fnl_stat_sheet_choose (FnlSession *session,
                                FnlRange range,
                                FnlStatSheet **sheet,
                                GCancellable *cancellable,
                                GError **error);

FnlStatSheet *fnl_stat_sheet_ref (FnlStatSheet *self);
void fnl_stat_sheet_unref (FnlStatSheet *self);

/* The time of the frame of @row. In a sampled sheet, an empty range at the moment of the
 * reading. */
FnlRange fnl_stat_sheet_get_row_range (const FnlStatSheet *self, guint row);

/* Sets @first and @end to the rows that lie wholly within @range. */
void fnl_stat_sheet_get_rows (const FnlStatSheet *self, FnlRange range, guint *first, guint *end);

/* Sets @values to those of the rows from @first up to @end; NAN where the series got nothing. */
void fnl_stat_sheet_read (const FnlStatSheet *self,
                          const FnlStatSeries *series,
                          guint first,
                          guint end,
                          double *values);

/* The figures of a series over the rows that have a value. Without any, all but the count are
 * NAN. */
typedef struct
{
  guint count;
  double total;
  double min;
  double max;
  double mean;
  double median;
  double p95;
  double p99;
} FnlStatSummary;

FnlStatSummary fnl_stat_sheet_summarize (const FnlStatSheet *self,
                                         const FnlStatSeries *series,
                                         FnlRange range);

gboolean fnl_session_is_frame_log (const FnlSession *session);

/* The frame-time column of a log that has periodic readings instead of frames; otherwise NULL. */
const FnlCounter *fnl_session_find_sampled_frame_times (const FnlSession *session);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlStatSheet, fnl_stat_sheet_unref)
