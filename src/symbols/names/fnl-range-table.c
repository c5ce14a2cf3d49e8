#include "config.h"

#include "fnl-range-table.h"

#include "fnl-basics.h"

FNL_DEFINE_ASCENDING (compare_starts, FnlAddressRange, start)

static FnlAddressRange *
get_range (GArray *table, guint index)
{
  return (gpointer) (table->data + (gsize) index * g_array_get_element_size (table));
}

void
fnl_range_table_sort (GArray *table)
{
  guint64 reach = 0;

  g_array_sort (table, compare_starts);

  for (guint i = 0; i < table->len; i++)
    {
      FnlAddressRange *range = get_range (table, i);

      range->reach = reach = MAX (reach, range->end);
    }
}

gpointer
fnl_range_table_find (GArray *table, guint64 address)
{
  guint low = 0;

  for (guint high = table->len; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (get_range (table, middle)->start <= address)
        low = middle + 1;
      else
        high = middle;
    }

  for (; low > 0 && get_range (table, low - 1)->reach > address; low--)
    if (get_range (table, low - 1)->end > address)
      return get_range (table, low - 1);

  return NULL;
}
