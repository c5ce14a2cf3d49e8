/* Puts the rows of a frame log into a session: frames end to end, and a counter for each column. */

#pragma once

#include "syntax/fnl-csv.h"

/* Set `builder`, and `csv` if rows are read or checked through the log. The rest starts as zeros.
 */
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
  FNL_LOG_COLUMN_SMALL = 1 << 0, /* see fnl_is_wrapped_value() */
  FNL_LOG_COLUMN_MAY_BE_TEXT = 1 << 1,
} FnlLogColumnFlags;

/* Whether @value is no measurement, but what is left when a log's writer subtracts unsigned
 * counters the wrong way round, such as -1844674407370955 ms: 2^64 ticks of a 10 MHz clock.
 * @is_small says that its column holds milliseconds or a sensor's readings, which never reach 10^9.
 */
gboolean fnl_is_wrapped_value (double value, gboolean is_small);

/* Whether @milliseconds is a possible length of a frame. */
gboolean fnl_is_frame_time (double milliseconds);

void fnl_frame_log_clear (FnlFrameLog *self);

/* Columns are numbered from 0, in the order that they are added. */
guint fnl_frame_log_add_column (FnlFrameLog *self, const char *name, FnlUnit unit);
void fnl_frame_log_rename_column (FnlFrameLog *self, guint column, const char *name, FnlUnit unit);

/* Gives a new column @value from the first row on. */
void fnl_frame_log_fill (FnlFrameLog *self, guint column, double value);

/* Whether a row with that frame time can be used. If not, it is reported as left out. */
gboolean fnl_frame_log_check_frame_time (FnlFrameLog *self, double milliseconds);

/* The number in @column, which is called @heading, or NAN. A wrapped counter is reported, and so is
 * text unless @flags allow it. */
double fnl_frame_log_read_value (FnlFrameLog *self,
                                 const FnlCsvRow *row,
                                 guint column,
                                 const char *heading,
                                 FnlLogColumnFlags flags);

/* Both functions start a row. The first adds a frame right after the last one, and the second a set
 * of readings at @time that is no frame. */
void fnl_frame_log_add_frame (FnlFrameLog *self, double milliseconds);
void fnl_frame_log_add_value (FnlFrameLog *self, FnlTime time);

/* Sets a value of the current row. Later rows keep it until it is set again. NAN is a gap. */
void fnl_frame_log_set (FnlFrameLog *self, guint column, double value);
void fnl_frame_log_add_event (FnlFrameLog *self, const char *text);
