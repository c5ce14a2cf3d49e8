/* A "sheet" of frame stats: a value for each series and frame, for one capture of a trace or a
 * whole frame log. A sheet is immutable, so any thread may read it. */

#pragma once

#include "fnl-query.h"

typedef struct
{
  /* The series' name, unit and values, ready to plot. Two series may have the same name. */
  FnlCounter counter;
  FnlFrameKind frame_kind;
  FnlCounterId source; /* the session's counter that this series is a copy of, or FNL_ID_NONE */
} FnlStatSeries;

typedef struct
{
  guint row;
  FnlTime time;
  const char *text; /* "Category/Text", or just the text in the global category */
} FnlSheetEvent;

typedef struct
{
  FnlSession *session;
  guint n_rows;
  guint64 first_frame; /* the index of the game frame that row 0 stands for */
  gboolean is_sampled; /* the rows are a log's periodic readings, and the session has no frames */

  FnlStatSeries *series;
  guint n_series;
  FnlSheetEvent *events; /* sorted by row */
  guint n_events;

  /* private */
  /* By kind of frame: the time at which each row's value is plotted, then the last row's end. */
  FnlTime *times[FNL_N_FRAME_KINDS];
  GStringChunk *names;
} FnlStatSheet;

/* The number of sheets in @session: one for each capture, or 0 without frame stats. Stat markers
 * outside any capture count only if there is none, and then make one sheet, as a frame log does. */
guint fnl_stat_sheet_count (const FnlSession *session);

char *fnl_stat_sheet_dup_title (const FnlSession *session, guint index);

/* Builds the sheet at @index, which is below fnl_stat_sheet_count(). */
FnlStatSheet *fnl_stat_sheet_new (FnlSession *session,
                                  guint index,
                                  GCancellable *cancellable,
                                  GError **error);

/* Makes a sheet of the game frames in the range of @query, with a series for each of @timers
 * (canonical FnlTimerIds) that holds its inclusive time in each frame. */
FnlStatSheet *fnl_stat_sheet_new_from_timers (FnlSession *session,
                                              const FnlQuery *query,
                                              const GArray *timers,
                                              GCancellable *cancellable,
                                              GError **error);

/* Builds the sheet with the most rows in @range. Sets @sheet to NULL if none has any there. */
gboolean fnl_stat_sheet_choose (FnlSession *session,
                                FnlRange range,
                                FnlStatSheet **sheet,
                                GCancellable *cancellable,
                                GError **error);

FnlStatSheet *fnl_stat_sheet_ref (FnlStatSheet *self);
void fnl_stat_sheet_unref (FnlStatSheet *self);

/* The time range of the frame of @row. If the rows are a log's periodic readings, it is an empty
 * range at the moment of the reading. */
FnlRange fnl_stat_sheet_get_row_range (const FnlStatSheet *self, guint row);

/* Sets @first and @end to the rows that lie wholly within @range. */
void fnl_stat_sheet_get_rows (const FnlStatSheet *self, FnlRange range, guint *first, guint *end);

/* Reads @series in the rows from @first up to @end into @values; NAN where a row has no value. */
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
