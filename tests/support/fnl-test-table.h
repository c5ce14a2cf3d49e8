/* Tables as text. */

#pragma once

#include "fnl-table.h"

G_BEGIN_DECLS

/* Fails when there is none. */
guint fnl_test_find_column (const FnlTable *table, const char *key);

/* The texts of some columns ("name,count") in @rows: "A|2\nB|3\n". */
char *fnl_test_dump_table (const FnlTable *table, const GArray *rows, const char *keys);

/* Of all rows. Takes @table. */
void fnl_test_assert_table (FnlTable *table, const char *keys, const char *expected);

G_END_DECLS
