/* Puts the rows of a frame log into a session: frames end to end, and a counter for each column. */

#pragma once

#include "syntax/fnl-csv.h"

/* To initialise, zero it and set `builder`, and `csv` for the functions that take CSV rows. */
typedef struct
{
  FnlCsv *csv;
  FnlBuilder *builder;
  GArray *columns;
  FnlRange row; /* the times of the current row */
  guint64 n_rows;
} FnlFrameLog;

typedef enum
{
  FNL_LOG_COLUMN_SMALL = 1 << 0, /* real values stay below 10^9, so larger ones are rejected */
  FNL_LOG_COLUMN_MAY_BE_TEXT = 1 << 1,
} FnlLogColumnFlags;

/* Whether @value is not a measurement but an unsigned subtraction that wrapped around, such as
 * -1844674407370955 ms (2^64 ticks of a 10 MHz clock). @is_small says that its column holds
 * milliseconds or a sensor's readings, which never reach 10^9. */
gboolean fnl_is_wrapped_value (double value, gboolean is_small);

/* Whether @milliseconds is a possible length of a frame. */
gboolean fnl_is_frame_time (double milliseconds);

void fnl_frame_log_clear (FnlFrameLog *self);

/* Columns are numbered from 0, in the order that they are added. */
guint fnl_frame_log_add_column (FnlFrameLog *self, const char *name, FnlUnit unit);
void fnl_frame_log_rename_column (FnlFrameLog *self, guint column, const char *name, FnlUnit unit);

/* Sets the value of a newly added @column for all rows so far. */
void fnl_frame_log_fill (FnlFrameLog *self, guint column, double value);

/* Whether @milliseconds is a possible frame time. If not, the row is reported as left out. */
gboolean fnl_frame_log_check_frame_time (FnlFrameLog *self, double milliseconds);

/* The number in @column, or NAN. A value that wrapped around is reported under @heading, and so is
 * text unless @flags allow it. */
double fnl_frame_log_read_value (FnlFrameLog *self,
                                 const FnlCsvRow *row,
                                 guint column,
                                 const char *heading,
                                 FnlLogColumnFlags flags);

/* Both functions start a row. fnl_frame_log_add_frame() adds a frame right after the previous one.
 * fnl_frame_log_add_value() is for readings taken at @time, and adds no frame. */
void fnl_frame_log_add_frame (FnlFrameLog *self, double milliseconds);
void fnl_frame_log_add_value (FnlFrameLog *self, FnlTime time);

/* Sets a value of the current row. Later rows keep it until it is set again. NAN is a gap. */
void fnl_frame_log_set (FnlFrameLog *self, guint column, double value);
void fnl_frame_log_add_event (FnlFrameLog *self, const char *text);
