#include "config.h"

#include "fnl-basics.h"

#include <math.h>

double
fnl_round_up_for_axis (double value)
{
  double power = pow (10, floor (log10 (value)));

  return power * (value <= power ? 1 : value <= 2 * power ? 2 : value <= 5 * power ? 5 : 10);
}

void
fnl_array_reverse (GArray *array)
{
  gsize size = g_array_get_element_size (array);

  for (gsize i = 0; i < array->len / 2; i++)
    {
      char *front = array->data + i * size;
      char *back = array->data + (array->len - 1 - i) * size;

      for (gsize byte = 0; byte < size; byte++)
        {
          char swapped = front[byte];

          front[byte] = back[byte];
          back[byte] = swapped;
        }
    }
}

guint
fnl_array_count_before (const GArray *array, gint64 key)
{
  gsize size = g_array_get_element_size ((GArray *) array);
  guint low = 0;

  for (guint high = array->len; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (*(const gint64 *) (array->data + middle * size) < key)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}
