/* The rows of a table that a view shows, filtered and sorted. Any thread may compute them. */

#pragma once

#include "fnl-table.h"

typedef enum
{
  FNL_BRANCH_LEAF,
  FNL_BRANCH_COLLAPSED,
  FNL_BRANCH_EXPANDED,
} FnlBranchState;

typedef struct
{
  FnlFilter *filter; /* or NULL */
  int sort_column;   /* -1 for the table's own order */
  gboolean descending;
  gboolean pin_first_row;
  guint expanded_depth;
  GHashTable *toggled; /* identities (guint64 *) of the branches that the user opened or closed */
} FnlOrderRules;

typedef struct
{
  FnlTable *table;
  GArray *listed;   /* guint: the rows that pass the filter */
  GArray *rows;     /* guint: the `listed` rows that are not inside a collapsed branch */
  guint8 *branches; /* FnlBranchState for each row of a tree, else NULL */
} FnlTableOrder;

FnlTableOrder *fnl_table_order_new (FnlTable *table, const FnlOrderRules *rules);
void fnl_table_order_free (FnlTableOrder *self);

static inline guint
fnl_table_order_get_row (const FnlTableOrder *self, guint position)
{
  return g_array_index (self->rows, guint, position);
}

/* The position of the row with @identity, or FNL_TABLE_NO_ROW. */
guint fnl_table_order_find (const FnlTableOrder *self, guint64 identity);
