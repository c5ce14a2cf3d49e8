/* The table widget, in place of the welcome page. */

#include "config.h"

#include "test-app.h"

typedef struct
{
  const char *name;
  guint64 size;
  guint parent;
} Row;

static const Row flat[] = { { "pear", 20 }, { "=apple", 300 }, { "plum", 1 } };
static const Row changed[] = { { "fig", 7 }, { "plum", 900 }, { "pear", 20 }, { "=apple", 300 } };
static const Row tree[] = {
  { "root", 9, FNL_TABLE_NO_ROW },
  { "left", 5, 0 },
  { "leaf", 2, 1 },
  { "right", 4, 0 },
};

static void
get_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  const Row *rows = data;

  *cell = column == 0 ? FNL_CELL_TEXT (rows[row].name) : FNL_CELL_INTEGER (rows[row].size);
}

static guint64
get_identity (gconstpointer data, guint row)
{
  return g_str_hash (((const Row *) data)[row].name);
}

static guint
get_parent (gconstpointer data, guint row)
{
  return ((const Row *) data)[row].parent;
}

static void
set_rows (FnlTableView *view, const Row *rows, guint n_rows)
{
  static const FnlColumn columns[] = { { "name", "Name", FNL_COLUMN_TEXT },
                                       { "size", "Size", FNL_COLUMN_COUNT } };
  g_autoptr (FnlTable) table = fnl_table_new (columns, 2, n_rows, get_cell, (gpointer) rows, NULL);

  fnl_table_set_identity_func (table, get_identity);
  if (rows == tree)
    fnl_table_set_parent_func (table, get_parent);

  fnl_table_view_set_table (view, table);
  fnl_ui_settle ();
}

static FnlTableView *
add_view (FnlWindow *window)
{
  FnlTableView *view = g_object_new (FNL_TYPE_TABLE_VIEW, "name", "table", NULL);
  GtkStack *pages = fnl_ui_find ("pages");

  fnl_table_view_set_document (view, fnl_window_get_document (window));
  gtk_stack_add_child (pages, GTK_WIDGET (view));
  gtk_stack_set_visible_child (pages, GTK_WIDGET (view));

  return view;
}

static void
assert_selected (const char *key, const char *expected)
{
  g_autofree char *text = fnl_ui_dup_selected ("table", key);

  g_assert_cmpstr (text, ==, expected);
}

static void
test_sort_filter_update (FnlWindow *window)
{
  FnlTableView *view = add_view (window);

  set_rows (view, flat, G_N_ELEMENTS (flat));
  fnl_ui_click_at (fnl_ui_cell ("table", NULL, "size"), FNL_UI_LEFT);
  fnl_ui_assert_table ("table", "name", "=apple\npear\nplum\n");

  fnl_ui_click_at (fnl_ui_cell ("table", "plum", "name"), FNL_UI_LEFT);
  set_rows (view, changed, G_N_ELEMENTS (changed));
  fnl_ui_assert_table ("table", "name", "plum\n=apple\npear\nfig\n");
  assert_selected ("name", "plum");

  fnl_ui_press ("shift+Tab Right Return");
  fnl_ui_assert_table ("table", "name", "fig\npear\n=apple\nplum\n");

  fnl_ui_press ("Tab slash");
  fnl_ui_type ("-ear, P");
  fnl_ui_assert_table ("table", "name", "=apple\nplum\n");
  fnl_ui_type ("?");
  fnl_ui_find ("Nothing matches the filter");
}

static void
test_tree (FnlWindow *window)
{
  FnlTableView *view = add_view (window);
  FnlUiPoint root;

  set_rows (view, tree, G_N_ELEMENTS (tree));
  fnl_ui_click_at (fnl_ui_cell ("table", "left", "name"), FNL_UI_LEFT);
  fnl_ui_press ("Left");
  fnl_ui_assert_table ("table", "name", "root\nleft\nright\n");

  set_rows (view, tree, G_N_ELEMENTS (tree));
  fnl_ui_assert_table ("table", "name", "root\nleft\nright\n");

  root = fnl_ui_cell ("table", "root", "name");
  fnl_ui_click_at ((FnlUiPoint){ fnl_ui_point_in (view, 9, 0).x, root.y }, FNL_UI_LEFT);
  fnl_ui_assert_table ("table", "name", "root\n");

  fnl_ui_click_at (root, FNL_UI_RIGHT);
  fnl_ui_click ("Expand All");
  fnl_ui_assert_table ("table", "name", "root\nleft\nleaf\nright\n");
}

static gboolean
clipboard_holds (const char *expected)
{
  g_autofree char *text = fnl_ui_dup_clipboard ();

  return g_str_equal (text, expected);
}

static void
test_copy_and_export (FnlWindow *window)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("fruit.csv");
  g_autofree char *csv = NULL;

  set_rows (add_view (window), flat, G_N_ELEMENTS (flat));
  fnl_ui_click_at (fnl_ui_cell ("table", "pear", "name"), FNL_UI_LEFT);
  fnl_ui_press ("shift+Down ctrl+c");
  fnl_ui_wait_until (clipboard_holds ("Name\tSize\npear\t20\n'=apple\t300\n"));

  fnl_ui_press ("ctrl+e");
  fnl_ui_choose_file (path);
  fnl_ui_wait_until (g_file_get_contents (path, &csv, NULL, NULL));
  g_assert_cmpstr (csv, ==, "name,size\npear,20\n'=apple,300\nplum,1\n");

  fnl_ui_click ("columns_button");
  fnl_ui_click ("columns_button/Size");
  fnl_ui_press ("Escape");
  fnl_ui_click_at (fnl_ui_cell ("table", "plum", "name"), FNL_UI_RIGHT);
  fnl_ui_click ("Copy");
  fnl_ui_wait_until (clipboard_holds ("Name\nplum\n"));
}

#define N_LARGE_ROWS 1000000
#define N_LARGE_COLUMNS 500

static void
count_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  g_atomic_int_inc ((int *) data);
  cell->integer = row + column;
}

static void
set_large_table (FnlTableView *view, guint n_rows, int *n_reads)
{
  g_autoptr (FnlTable) table = NULL;
  FnlColumn columns[N_LARGE_COLUMNS];
  char keys[N_LARGE_COLUMNS][8];

  for (guint i = 0; i < N_LARGE_COLUMNS; i++)
    {
      g_snprintf (keys[i], sizeof keys[i], "c%u", i);
      columns[i] = (FnlColumn){ keys[i], keys[i], FNL_COLUMN_ID };
    }

  table = fnl_table_new (columns, N_LARGE_COLUMNS, n_rows, count_cell, n_reads, NULL);
  fnl_table_view_set_table (view, table);
  fnl_ui_settle ();
}

static void
test_large (FnlWindow *window)
{
  static int n_reads;
  FnlTableView *view = add_view (window);
  graphene_rect_t before, after;

  set_large_table (view, N_LARGE_ROWS, &n_reads);
  fnl_ui_click_at (fnl_ui_cell ("table", "0", "c1"), FNL_UI_LEFT);
  fnl_ui_press ("End");
  fnl_ui_press ("Right Right");
  fnl_ui_wait_for_paint ();
  assert_selected ("c0", "999999");
  g_assert_true (fnl_table_view_get_cell_bounds (view, N_LARGE_ROWS - 1, 9, &before));

  n_reads = 0;
  set_large_table (view, N_LARGE_ROWS + 1000, &n_reads);
  assert_selected ("c0", "999999");
  g_assert_true (fnl_table_view_get_cell_bounds (view, N_LARGE_ROWS - 1, 9, &after));
  g_assert_cmpint (after.origin.y, ==, before.origin.y);
  g_assert_cmpint (n_reads, <, 10000);
}

static float
get_size_width (FnlTableView *view)
{
  graphene_rect_t bounds;

  g_assert_true (fnl_table_view_get_cell_bounds (view, FNL_TABLE_NO_ROW, 1, &bounds));

  return bounds.size.width;
}

/* The width is judged by a few rows, and the second is not among them. */
static void
test_figures_are_never_cut (FnlWindow *window)
{
  static Row rows[200];
  FnlTableView *view = add_view (window);
  float width;

  g_object_set (view, "main-column", "name", NULL);
  for (guint i = 0; i < G_N_ELEMENTS (rows); i++)
    rows[i] = (Row){ "pear", 1 };
  set_rows (view, rows, G_N_ELEMENTS (rows));
  width = get_size_width (view);

  rows[1].size = 123456789012;
  set_rows (view, rows, G_N_ELEMENTS (rows));
  fnl_ui_wait_until (get_size_width (view) > 2 * width);
}

void
add_table_view_tests (void)
{
  fnl_ui_add_test ("/table-view/figures-are-never-cut", test_figures_are_never_cut);
  fnl_ui_add_test ("/table-view/sort-filter-update", test_sort_filter_update);
  fnl_ui_add_test ("/table-view/tree", test_tree);
  fnl_ui_add_test ("/table-view/copy-and-export", test_copy_and_export);
  fnl_ui_add_test ("/table-view/large", test_large);
}
