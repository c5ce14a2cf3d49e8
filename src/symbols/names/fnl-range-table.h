/* Looks up an address in a table of address ranges, which may overlap. */

#pragma once

#include <glib.h>

/* Each element of a range table must start with this struct. */
typedef struct
{
  guint64 start;
  guint64 end;
  guint64 reach; /* the highest end of this and all earlier elements */
} FnlAddressRange;

/* Call this once @table is filled. Elements with the same start keep their order. */
void fnl_range_table_sort (GArray *table);

/* The last element whose range contains @address, or NULL. */
gpointer fnl_range_table_find (GArray *table, guint64 address);
