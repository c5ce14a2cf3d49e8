#include "config.h"

#include "fnl-test-table.h"

guint
fnl_test_find_column (const FnlTable *table, const char *key)
{
  for (guint i = 0; i < fnl_table_get_n_columns (table); i++)
    if (g_str_equal (fnl_table_get_column (table, i)->key, key))
      return i;

  g_error ("The table has no column “%s”", key);
}

char *
fnl_test_dump_table (const FnlTable *table, const GArray *rows, const char *keys)
{
  g_auto (GStrv) columns = g_strsplit (keys, ",", -1);
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < rows->len; i++)
    for (guint j = 0; columns[j] != NULL; j++)
      {
        g_autofree char *cell = fnl_table_dup_cell_text (table, g_array_index (rows, guint, i),
                                                         fnl_test_find_column (table, columns[j]));

        g_string_append_printf (text, "%s%c", cell, columns[j + 1] != NULL ? '|' : '\n');
      }

  return g_string_free (text, FALSE);
}

void
fnl_test_assert_table (FnlTable *table, const char *keys, const char *expected)
{
  g_autoptr (GArray) rows = fnl_table_list_rows (table, NULL, -1, FALSE);
  g_autofree char *text = fnl_test_dump_table (table, rows, keys);

  g_assert_cmpstr (text, ==, expected);
  fnl_table_unref (table);
}
