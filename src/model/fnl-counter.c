#include "config.h"

#include "fnl-counter.h"

#include <math.h>

#include "fnl-text.h"

#define FAN_OUT 16
#define NO_VALUES ((FnlValueRange){ INFINITY, -INFINITY })

void
fnl_counter_init (FnlCounter *counter, const char *name, const char *group, FnlUnit unit)
{
  *counter = (FnlCounter){ name, group, unit, FNL_ID_NONE };
  fnl_paged_array_init (&counter->values, sizeof (FnlCounterValue));
  for (guint level = 0; level < FNL_COUNTER_N_LEVELS; level++)
    fnl_paged_array_init (&counter->levels[level], sizeof (FnlValueRange));
}

void
fnl_counter_init_copy (FnlCounter *counter, const FnlCounter *source)
{
  *counter = *source;
  fnl_paged_array_init_copy (&counter->values, &source->values);
  for (guint level = 0; level < FNL_COUNTER_N_LEVELS; level++)
    fnl_paged_array_init_copy (&counter->levels[level], &source->levels[level]);
}

void
fnl_counter_clear (FnlCounter *counter)
{
  fnl_paged_array_clear (&counter->values);
  for (guint level = 0; level < FNL_COUNTER_N_LEVELS; level++)
    fnl_paged_array_clear (&counter->levels[level]);
}

void
fnl_counter_append (FnlCounter *counter, FnlTime time, double value)
{
  fnl_paged_array_push (&counter->values, FnlCounterValue, time,
                        isfinite (value) ? value : (double) NAN);
}

/* Widens @extremes to cover the entries from @first up to @end of one min/max level. @height 0 is
 * the raw values. A gap is a NAN, which fails every comparison and so is skipped. */
static void
widen (const FnlCounter *counter, guint height, guint64 first, guint64 end, FnlValueRange *extremes)
{
  const FnlPagedArray *entries = height == 0 ? &counter->values : &counter->levels[height - 1];

  for (guint64 i = MAX (first, entries->first); i < end; i++)
    {
      FnlValueRange entry;

      if (height == 0)
        entry.min = entry.max = fnl_paged_array_at (entries, FnlCounterValue, i)->value;
      else
        entry = *fnl_paged_array_at (entries, FnlValueRange, i);

      if (entry.min < extremes->min)
        extremes->min = entry.min;
      if (entry.max > extremes->max)
        extremes->max = entry.max;
    }
}

void
fnl_counter_update (FnlCounter *counter)
{
  guint64 first_changed = fnl_paged_array_sort (&counter->values);
  guint64 end = counter->values.end;

  for (guint height = 0; height < FNL_COUNTER_N_LEVELS; height++)
    {
      FnlPagedArray *level = &counter->levels[height];

      first_changed /= FAN_OUT;
      end /= FAN_OUT;
      fnl_paged_array_truncate (level, first_changed);
      while (level->end < end)
        {
          FnlValueRange extremes = NO_VALUES;

          widen (counter, height, level->end * FAN_OUT, (level->end + 1) * FAN_OUT, &extremes);
          *(FnlValueRange *) fnl_paged_array_append (level) = extremes;
        }
    }
}

FnlValueRange
fnl_counter_get_extremes (const FnlCounter *counter, guint64 first, guint64 end)
{
  FnlValueRange extremes = NO_VALUES;
  guint height = 0;

  /* Climb the min/max levels: read the partial groups at both ends, and leave the whole groups
   * between them to the next level. */
  for (; height < FNL_COUNTER_N_LEVELS && end > first + 2 * FAN_OUT; height++)
    {
      guint64 first_group = (first + FAN_OUT - 1) / FAN_OUT;
      guint64 end_group = end / FAN_OUT;

      widen (counter, height, first, first_group * FAN_OUT, &extremes);
      widen (counter, height, end_group * FAN_OUT, end, &extremes);
      first = first_group;
      end = end_group;
    }
  widen (counter, height, first, end, &extremes);

  return extremes;
}

double
fnl_counter_get_value_at (const FnlCounter *counter, FnlTime time)
{
  guint64 next = fnl_paged_array_search (&counter->values, time + 1);

  return next > counter->values.first
             ? fnl_paged_array_at (&counter->values, FnlCounterValue, next - 1)->value
             : (double) NAN;
}

void
fnl_counter_drop_before (FnlCounter *counter, FnlTime time)
{
  FnlPagedArray *values = &counter->values;
  guint64 first;

  fnl_counter_update (counter);
  first = fnl_paged_array_search (values, time);

  /* The last value before @time still holds after it, so move it to @time instead of dropping it. A
   * CPU time is the exception, as it applies to one frame only. */
  if (first > values->first && counter->cpu_time_of == FNL_ID_NONE
      && fnl_paged_array_search (values, time + 1) == first)
    ((FnlCounterValue *) fnl_paged_array_edit (values, --first))->time = time;

  fnl_paged_array_drop_front (values, first);
  for (guint level = 0; level < FNL_COUNTER_N_LEVELS; level++)
    fnl_paged_array_drop_front (&counter->levels[level], first /= FAN_OUT);
}

gsize
fnl_counter_get_memory_size (const FnlCounter *counter)
{
  gsize size = sizeof *counter + fnl_paged_array_get_memory_size (&counter->values);

  for (guint level = 0; level < FNL_COUNTER_N_LEVELS; level++)
    size += fnl_paged_array_get_memory_size (&counter->levels[level]);

  return size;
}

const char *
fnl_unit_format (FnlUnit unit, double value, char text[FNL_VALUE_TEXT_SIZE])
{
  switch (unit)
    {
    case FNL_UNIT_BYTES:
      return fnl_text_format_bytes (value, text);
    case FNL_UNIT_NANOSECONDS:
      return fnl_time_format (value, text);
    case FNL_UNIT_MILLISECONDS:
      return fnl_time_format (value * FNL_MILLISECOND, text);
    case FNL_UNIT_PERCENT:
      g_snprintf (text, FNL_VALUE_TEXT_SIZE, "%.4g%%", value);
      return text;
    case FNL_UNIT_NONE:
    default:
      return fnl_text_format_number (value, text);
    }
}
