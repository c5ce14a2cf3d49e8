#include "config.h"

#include "fnl-frame-log.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define SMALL_LIMIT 1e9  /* too large for a real duration: 11 days, in milliseconds */
#define MIN_WRAPPED 1e12 /* the least wrapped-around value: 2^64 ticks at 10 MHz are 1.8e12 s */
#define WRAP_TOLERANCE 0.001

typedef struct
{
  FnlCounterId counter;
  gboolean keeps_every_row;
  double value;
} LogColumn;

/* Whether @value is roughly @range times a power of ten, and so could be @range in another unit. */
static gboolean
is_scaled_range (double value, double range)
{
  double digits = log10 (range / value);

  return fabs (digits - round (digits)) < log10 (1 + WRAP_TOLERANCE);
}

gboolean
fnl_is_wrapped_value (double value, gboolean is_small)
{
  if (G_LIKELY (!(fabs (value) >= SMALL_LIMIT)))
    return FALSE;

  return is_small || value <= -MIN_WRAPPED
         || (value >= MIN_WRAPPED
             && (is_scaled_range (value, 0x1p64) || is_scaled_range (value, 0x1p63)));
}

gboolean
fnl_is_frame_time (double milliseconds)
{
  return milliseconds >= 0 && milliseconds < SMALL_LIMIT;
}

void
fnl_frame_log_clear (FnlFrameLog *self)
{
  g_clear_pointer (&self->columns, g_array_unref);
}

guint
fnl_frame_log_add_column (FnlFrameLog *self, const char *name, FnlUnit unit)
{
  LogColumn column = { fnl_builder_add_counter (self->builder, name, FNL_FRAME_LOG_GROUP, unit),
                       g_str_equal (name, FNL_SAMPLED_FRAME_TIME), NAN };

  if (self->columns == NULL)
    self->columns = g_array_new (FALSE, FALSE, sizeof (LogColumn));

  return g_array_append_val (self->columns, column)->len - 1;
}

void
fnl_frame_log_rename_column (FnlFrameLog *self, guint column, const char *name, FnlUnit unit)
{
  fnl_builder_describe_counter (self->builder,
                                g_array_index (self->columns, LogColumn, column).counter, name,
                                FNL_FRAME_LOG_GROUP, unit);
}

void
fnl_frame_log_fill (FnlFrameLog *self, guint column, double value)
{
  LogColumn *found = &g_array_index (self->columns, LogColumn, column);

  found->value = value;
  fnl_builder_add_counter_value (self->builder, found->counter, 0, value);
}

gboolean
fnl_frame_log_check_frame_time (FnlFrameLog *self, double milliseconds)
{
  if (fnl_is_frame_time (milliseconds))
    return TRUE;

  fnl_csv_report (self->csv, "bad-frame-time", FNL_PROBLEM_LOSS,
                  N_ ("The row has no frame time that makes sense, and was left out."));

  return FALSE;
}

double
fnl_frame_log_read_value (FnlFrameLog *self,
                          const FnlCsvRow *row,
                          guint column,
                          const char *heading,
                          FnlLogColumnFlags flags)
{
  double value = fnl_csv_read_number (self->csv, row, column,
                                      (flags & FNL_LOG_COLUMN_MAY_BE_TEXT) ? NULL : heading);

  if (!fnl_is_wrapped_value (value, (flags & FNL_LOG_COLUMN_SMALL) != 0))
    return value;

  fnl_csv_report (
      self->csv, "wrapped-value", FNL_PROBLEM_NOTE,
      N_ ("The value under “%s” is no measurement but a counter that wrapped around, and was left out."),
      heading);

  return NAN;
}

void
fnl_frame_log_add_frame (FnlFrameLog *self, double milliseconds)
{
  /* Make a frame at least 1 ns long, or its values would have the same time as the next row's. */
  FnlTime length = MAX (llround (milliseconds * FNL_MILLISECOND), 1);

  self->row = (FnlRange){ self->row.end, MIN (self->row.end + length, FNL_TIME_LIMIT) };
  self->n_rows++;
  fnl_builder_add_frame (self->builder, FNL_FRAME_GAME, self->row, FNL_FRAME_NONE);
}

void
fnl_frame_log_add_value (FnlFrameLog *self, FnlTime time)
{
  self->row = (FnlRange){ time, time };
  self->n_rows++;
}

void
fnl_frame_log_set (FnlFrameLog *self, guint column, double value)
{
  LogColumn *found = &g_array_index (self->columns, LogColumn, column);

  /* Only changes are stored, since most columns of most logs seldom change. */
  if ((value == found->value || (isnan (value) && isnan (found->value))) && !found->keeps_every_row)
    return;

  found->value = value;
  fnl_builder_add_counter_value (self->builder, found->counter, self->row.start, value);
}

void
fnl_frame_log_add_event (FnlFrameLog *self, const char *text)
{
  fnl_builder_add_stat_event (self->builder, (FnlMoment){ self->row.start, FNL_ID_NONE }, 0, text);
}
