#include "config.h"

#include <math.h>

#include "scene.h"

static const FnlColumn columns[] = {
  { "name", "Name", FNL_COLUMN_TEXT },
  { "id", "ID", FNL_COLUMN_ID },
  { "value", "Value", FNL_COLUMN_NUMBER },
};

static const struct
{
  const char *name;
  guint64 id;
  double value;
  guint parent;
} records[] = {
  { "worker 10", G_MAXUINT64, -1.5, FNL_TABLE_NO_ROW },
  { "=1+1", 7, NAN, 0 },
  { "Worker 2", 7, 0.1, FNL_TABLE_NO_ROW },
  { NULL, 300, -20, 0 },
  { "a \"b\",\nc", 0, 1e18, 3 },
};

static void
get_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  *cell = column == 0   ? FNL_CELL_TEXT (records[row].name)
          : column == 1 ? FNL_CELL_INTEGER (records[row].id)
                        : FNL_CELL_NUMBER (records[row].value);
}

static guint
get_parent (gconstpointer data, guint row)
{
  return records[row].parent;
}

static FnlTable *
example_new (void)
{
  return fnl_table_new (columns, G_N_ELEMENTS (columns), G_N_ELEMENTS (records), get_cell, NULL,
                        NULL);
}

static void
assert_rows (const FnlTable *table,
             const char *terms,
             int column,
             gboolean descending,
             const char *expected)
{
  g_autoptr (FnlFilter) filter = fnl_filter_new (terms);
  g_autoptr (GArray) rows = fnl_table_list_rows (table, filter, column, descending);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < rows->len; i++)
    g_string_append_printf (text, "%u", g_array_index (rows, guint, i));

  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_order (void)
{
  g_autoptr (FnlTable) table = example_new ();

  assert_rows (table, NULL, -1, FALSE, "01234");
  assert_rows (table, "worker", 0, FALSE, "20");
  assert_rows (table, "-=", 0, TRUE, "0243");
  assert_rows (table, NULL, 1, FALSE, "41230");
  assert_rows (table, NULL, 1, TRUE, "03124");
  assert_rows (table, NULL, 2, FALSE, "30241");
  assert_rows (table, NULL, 2, TRUE, "42031");
  assert_rows (table, "nothing", 2, TRUE, "");
}

static void
test_tree (void)
{
  g_autoptr (FnlTable) table = example_new ();

  fnl_table_set_parent_func (table, get_parent);
  g_assert_cmpuint (fnl_table_get_depth (table, 4), ==, 2);
  assert_rows (table, NULL, -1, FALSE, "01342");
  assert_rows (table, NULL, 2, TRUE, "20341");
  assert_rows (table, "\"b", -1, FALSE, "034");
}

static void
test_csv (void)
{
  g_autoptr (FnlTable) table = example_new ();
  g_autoptr (GString) csv = g_string_new (NULL);
  g_autofree char *text = fnl_table_dup_cell_text (table, 4, 0);

  fnl_table_append_csv (table, NULL, csv);
  g_assert_cmpstr (csv->str, ==,
                   "name,id,value\n"
                   "worker 10,18446744073709551615,-1.5\n"
                   "'=1+1,7,\n"
                   "Worker 2,7,0.1\n"
                   ",300,-20\n"
                   "\"a \"\"b\"\",\nc\",0,1000000000000000000\n");
  g_assert_null (strchr (text, '\n'));
}

static void
get_frame_cell (gconstpointer numbers, guint row, guint column, FnlCell *cell)
{
  *cell = FNL_CELL_INTEGER (((const gint64 *) numbers)[row]);
}

static void
test_negative_frames (void)
{
  static const FnlColumn column = { "frame", "Frame", FNL_COLUMN_FRAME };
  gint64 numbers[] = { 1, -1, -2 };
  g_autoptr (FnlTable) table = fnl_table_new (&column, 1, 3, get_frame_cell, numbers, NULL);
  g_autofree char *text = fnl_table_dup_cell_text (table, 1, 0);
  g_autoptr (GString) csv = g_string_new (NULL);

  fnl_table_append_csv (table, NULL, csv);
  g_assert_cmpstr (csv->str, ==, "frame\n1\n-1\n-2\n");
  g_assert_cmpstr (text, ==, "-1");
  assert_rows (table, "", 0, FALSE, "210");
}

void
add_table_tests (void)
{
  g_test_add_func ("/table/order", test_order);
  g_test_add_func ("/table/tree", test_tree);
  g_test_add_func ("/table/csv", test_csv);
  g_test_add_func ("/table/negative-frames", test_negative_frames);
}
