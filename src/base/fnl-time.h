/* Times, ranges, and their text. */

#pragma once

#include <glib.h>

/* A point on the trace's own clock, or a duration, in nanoseconds. */
typedef gint64 FnlTime;

#define FNL_MICROSECOND G_GINT64_CONSTANT (1000)
#define FNL_MILLISECOND G_GINT64_CONSTANT (1000000)
#define FNL_SECOND G_GINT64_CONSTANT (1000000000)

/* Every time in a session lies strictly within this distance of 0, so differences cannot overflow.
 */
#define FNL_TIME_LIMIT ((G_GINT64_CONSTANT (1) << 62) - 1)
#define FNL_TIME_NONE G_MININT64

/* The time from `start` up to, but not including, `end`. */
typedef struct
{
  FnlTime start;
  FnlTime end;
} FnlRange;

#define FNL_RANGE_ALL ((FnlRange){ -FNL_TIME_LIMIT, FNL_TIME_LIMIT })

static inline gboolean
fnl_time_is_valid (FnlTime time)
{
  return time > -FNL_TIME_LIMIT && time < FNL_TIME_LIMIT;
}

static inline FnlTime
fnl_range_length (FnlRange range)
{
  return range.end - range.start;
}

static inline gboolean
fnl_range_contains (FnlRange range, FnlTime time)
{
  return time >= range.start && time < range.end;
}

static inline gboolean
fnl_range_equal (FnlRange a, FnlRange b)
{
  return a.start == b.start && a.end == b.end;
}

/* Ranges that do not meet give an empty range, never one of negative length. */
static inline FnlRange
fnl_range_intersect (FnlRange a, FnlRange b)
{
  FnlTime start = MAX (a.start, b.start);
  FnlTime end = MIN (a.end, b.end);

  return (FnlRange){ start, MAX (start, end) };
}

#define FNL_TIME_TEXT_SIZE 48

/* Formats a duration to three or four digits, in a suitable unit: "16.67 ms". Returns @text. */
const char *fnl_time_format (double nanoseconds, char text[FNL_TIME_TEXT_SIZE]);

/* Formats a point in time, with enough decimals to distinguish times that are @step apart:
 * "1:02.003 450". */
const char *fnl_time_format_moment (FnlTime time, FnlTime step, char text[FNL_TIME_TEXT_SIZE]);

/* Reads a decimal number and a unit (ns, us, µs, ms, s, min, h) exactly. */
gboolean fnl_time_parse (const char *text, FnlTime *time, GError **error);
