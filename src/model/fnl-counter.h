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
  double value; /* NAN opens a gap */
} FnlCounterValue;

typedef struct
{
  double min;
  double max;
} FnlValueRange;

typedef struct
{
  const char *name;
  const char *group; /* the process, or the family of series; or NULL */
  FnlUnit unit;
  FnlTrackId cpu_time_of; /* the thread whose CPU time in each frame this is, or FNL_ID_NONE */
  /* The counter instead holds the time that `cpu_time_of` waited for a core. */
  gboolean is_run_delay;
  FnlPagedArray values; /* FnlCounterValue, by time */

  /* private */
  FnlPagedArray levels[FNL_COUNTER_N_LEVELS]; /* FnlValueRange of 16 values, of 256, and so on */
} FnlCounter;

/* A counter can also be made outside a session, to plot derived values. It does not copy its
 * strings. */
void fnl_counter_init (FnlCounter *counter, const char *name, const char *group, FnlUnit unit);
void fnl_counter_init_copy (FnlCounter *counter, const FnlCounter *source);
void fnl_counter_clear (FnlCounter *counter);
void fnl_counter_append (FnlCounter *counter, FnlTime time, double value);

/* Sorts the appended values and updates the min/max levels. Call it before reading the counter. */
void fnl_counter_update (FnlCounter *counter);

/* The extremes of the values from @first up to @end. Without any, min is above max. */
FnlValueRange fnl_counter_get_extremes (const FnlCounter *counter, guint64 first, guint64 end);

/* The value that holds at @time. It is NAN before the first value and in a gap. */
double fnl_counter_get_value_at (const FnlCounter *counter, FnlTime time);

void fnl_counter_drop_before (FnlCounter *counter, FnlTime time);
gsize fnl_counter_get_memory_size (const FnlCounter *counter);

#define FNL_VALUE_TEXT_SIZE 48

/* Formats @value with its @unit into @text, and returns @text. */
const char *fnl_unit_format (FnlUnit unit, double value, char text[FNL_VALUE_TEXT_SIZE]);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlCounter, fnl_counter_clear)
