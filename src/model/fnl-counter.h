/* A value over time. Each value holds until the next. */

#pragma once

#include "fnl-model-types.h"
#include "fnl-paged-array.h"

#define FNL_COUNTER_N_LEVELS 7

typedef enum
{
  FNL_UNIT_NONE,
  FNL_UNIT_BYTES,
  FNL_UNIT_NANOSECONDS,
  FNL_UNIT_MILLISECONDS,
  FNL_UNIT_PERCENT,
} FnlUnit;

typedef struct
{
  FnlTime time;
  double value; /* NAN means that the counter has no value until the next one */
} FnlCounterValue;

typedef struct
{
  double min;
  double max;
} FnlValueRange;

typedef struct
{
  const char *name;
  const char *group; /* the name of the counter's process or family of series, or NULL */
  FnlUnit unit;
  /* The thread whose CPU time per frame this counter holds, or FNL_ID_NONE if it holds none. */
  FnlTrackId cpu_time_of;
  /* If set, the values are the wait for a core of the thread `cpu_time_of`, not its CPU time. */
  gboolean is_run_delay;
  FnlPagedArray values; /* FnlCounterValue, by time */

  /* private */
  /* FnlValueRange: the min and max of every 16 values, of every 256, and so on. */
  FnlPagedArray levels[FNL_COUNTER_N_LEVELS];
} FnlCounter;

/* Initialises @counter, which may also live outside a session, to plot derived values. @name and
 * @group are not copied. */
void fnl_counter_init (FnlCounter *counter, const char *name, const char *group, FnlUnit unit);
void fnl_counter_init_copy (FnlCounter *counter, const FnlCounter *source);
void fnl_counter_clear (FnlCounter *counter);
void fnl_counter_append (FnlCounter *counter, FnlTime time, double value);

/* Sorts the appended values and updates the min/max levels. Call it before reading the counter. */
void fnl_counter_update (FnlCounter *counter);

/* The min and max of the values from index @first up to @end; min > max if there are none. */
FnlValueRange fnl_counter_get_extremes (const FnlCounter *counter, guint64 first, guint64 end);

/* The value that holds at @time, or NAN if the counter has no value then. */
double fnl_counter_get_value_at (const FnlCounter *counter, FnlTime time);

void fnl_counter_drop_before (FnlCounter *counter, FnlTime time);
gsize fnl_counter_get_memory_size (const FnlCounter *counter);

#define FNL_VALUE_TEXT_SIZE 48

/* Formats @value with its @unit into @text, and returns @text. */
const char *fnl_unit_format (FnlUnit unit, double value, char text[FNL_VALUE_TEXT_SIZE]);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlCounter, fnl_counter_clear)
