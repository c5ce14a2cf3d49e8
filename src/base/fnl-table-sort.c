/* Filters and sorts the rows of a table. Each cell is read once, as an integer sort key. */

#include "config.h"

#include <string.h>

#include "fnl-id-map.h"
#include "fnl-parallel.h"
#include "fnl-table.h"

#define ROWS_PER_JOB 8192

typedef struct
{
  const FnlTable *table;
  const FnlFilter *filter;
  guint8 *passes;
} Filtering;

typedef struct
{
  guint64 key;
  guint row;
} Entry;

typedef struct
{
  char *collation_key;
  guint index;
} Name;

static void
filter_rows (gsize job, guint worker, gpointer data)
{
  const Filtering *filtering = data;
  const FnlTable *table = filtering->table;
  guint n_columns = fnl_table_get_n_columns (table);
  gsize end = MIN ((job + 1) * ROWS_PER_JOB, fnl_table_get_n_rows (table));
  g_autofree const char **texts = g_new (const char *, n_columns);

  for (gsize row = job * ROWS_PER_JOB; row < end; row++)
    {
      guint n_texts = 0;

      for (guint column = 0; column < n_columns; column++)
        if (fnl_table_get_column (table, column)->type == FNL_COLUMN_TEXT)
          texts[n_texts++] = fnl_table_get_cell (table, row, column).text;

      filtering->passes[row] = fnl_filter_matches_any (filtering->filter, texts, n_texts);
    }
}

static GArray *
list_passing_rows (const FnlTable *table, const FnlFilter *filter)
{
  guint n_rows = fnl_table_get_n_rows (table);
  GArray *rows = g_array_sized_new (FALSE, FALSE, sizeof (guint), n_rows);
  g_autofree guint8 *passes = g_malloc0 (n_rows);
  Filtering filtering = { table, filter, passes };

  if (filter != NULL)
    fnl_parallel_for (((gsize) n_rows + ROWS_PER_JOB - 1) / ROWS_PER_JOB, filter_rows, &filtering);

  for (guint row = n_rows; row-- > 0;)
    if (passes[row] && fnl_table_get_parent (table, row) != FNL_TABLE_NO_ROW)
      passes[fnl_table_get_parent (table, row)] = TRUE;

  for (guint row = 0; row < n_rows; row++)
    if (filter == NULL || passes[row])
      g_array_append_val (rows, row);

  return rows;
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (((const Name *) a)->collation_key, ((const Name *) b)->collation_key);
}

/* Replaces keys that are pointers to texts with the texts' ranks in collation order. Many rows
 * share few names, so each distinct pointer is collated only once. */
static void
rank_texts (const FnlTable *table, guint column, Entry *entries, guint n_entries)
{
  g_auto (FnlIdMap) indices = { 0 };
  g_autoptr (GArray) names = g_array_new (FALSE, FALSE, sizeof (Name));
  g_autofree guint *ranks = NULL;
  guint rank = 0;

  for (guint i = 0; i < n_entries; i++)
    {
      guint64 index = fnl_id_map_lookup (&indices, entries[i].key);

      if (index == FNL_ID_MAP_MISSING)
        {
          g_autofree char *folded =
              g_utf8_casefold (fnl_table_get_cell (table, entries[i].row, column).text, -1);
          Name name = { g_utf8_collate_key_for_filename (folded, -1), names->len };

          index = name.index;
          fnl_id_map_insert (&indices, entries[i].key, index);
          g_array_append_val (names, name);
        }

      entries[i].key = index;
    }

  g_array_sort (names, compare_names);
  ranks = g_new0 (guint, names->len);

  for (guint i = 0; i < names->len; i++)
    {
      Name *name = &g_array_index (names, Name, i);

      ranks[name->index] = rank;
      rank += i + 1 < names->len && compare_names (name, name + 1) != 0;
      g_free (name->collation_key);
    }

  for (guint i = 0; i < n_entries; i++)
    entries[i].key = ranks[entries[i].key];
}

static guint64
get_key (const FnlCell *cell, FnlColumnType type)
{
  double number = cell->number + 0.0; /* adding 0.0 turns -0.0 into 0.0 */
  guint64 bits;

  if (type == FNL_COLUMN_TEXT)
    return GPOINTER_TO_SIZE (cell->text);

  if (type == FNL_COLUMN_FRAME)
    return cell->integer ^ G_GUINT64_CONSTANT (1) << 63;

  if (fnl_column_type_is_integer (type))
    return cell->integer;

  memcpy (&bits, &number, sizeof bits);

  return number < 0 ? ~bits : bits | G_GUINT64_CONSTANT (1) << 63;
}

/* A stable radix sort, which skips the bytes that all keys share. */
static void
sort_entries (Entry *entries, guint n_entries, gboolean descending)
{
  g_autofree Entry *scratch = g_new (Entry, n_entries);
  guint flip = descending ? 0xff : 0;
  guint64 varying = 0;

  for (guint i = 1; i < n_entries; i++)
    varying |= entries[i].key ^ entries[0].key;

  for (guint shift = 0; shift < 64; shift += 8)
    {
      guint starts[257] = { 0 };

      if ((varying >> shift & 0xff) == 0)
        continue;

      for (guint i = 0; i < n_entries; i++)
        starts[((entries[i].key >> shift & 0xff) ^ flip) + 1]++;

      for (guint digit = 0; digit < 256; digit++)
        starts[digit + 1] += starts[digit];

      for (guint i = 0; i < n_entries; i++)
        scratch[starts[(entries[i].key >> shift & 0xff) ^ flip]++] = entries[i];

      memcpy (entries, scratch, n_entries * sizeof (Entry));
    }
}

static void
sort_rows (const FnlTable *table, guint *rows, guint n_rows, guint column, gboolean descending)
{
  FnlColumnType type = fnl_table_get_column (table, column)->type;
  g_autofree Entry *entries = g_new (Entry, n_rows);
  guint n_entries = 0;
  guint n_empty = 0;

  for (guint i = 0; i < n_rows; i++)
    {
      FnlCell cell = fnl_table_get_cell (table, rows[i], column);

      if (cell.is_empty)
        rows[n_empty++] = rows[i];
      else
        entries[n_entries++] = (Entry){ get_key (&cell, type), rows[i] };
    }

  if (type == FNL_COLUMN_TEXT)
    rank_texts (table, column, entries, n_entries);

  sort_entries (entries, n_entries, descending);
  memmove (rows + n_entries, rows, n_empty * sizeof (guint));

  for (guint i = 0; i < n_entries; i++)
    rows[i] = entries[i].row;
}

/* Puts each row right before its descendants, and keeps the order among siblings. */
static void
arrange_as_tree (const FnlTable *table, guint *rows, guint n_rows)
{
  guint top = fnl_table_get_n_rows (table); /* a virtual row that is the parent of all roots */
  g_autofree guint *first_child = g_new (guint, (gsize) top + 1);
  g_autofree guint *next_sibling = g_new0 (guint, top);
  guint row = top;

  for (gsize i = 0; i <= top; i++)
    first_child[i] = FNL_TABLE_NO_ROW;

  for (guint i = n_rows; i-- > 0;)
    {
      guint parent = MIN (fnl_table_get_parent (table, rows[i]), top);

      next_sibling[rows[i]] = first_child[parent];
      first_child[parent] = rows[i];
    }

  for (guint i = 0; i < n_rows; i++)
    {
      guint next = first_child[row];

      for (; next == FNL_TABLE_NO_ROW; row = fnl_table_get_parent (table, row))
        next = next_sibling[row];

      rows[i] = row = next;
    }
}

GArray *
fnl_table_list_rows (const FnlTable *self,
                     const FnlFilter *filter,
                     int sort_column,
                     gboolean descending)
{
  GArray *rows = list_passing_rows (self, filter);

  if (rows->len > 0 && sort_column >= 0 && (guint) sort_column < fnl_table_get_n_columns (self))
    sort_rows (self, &g_array_index (rows, guint, 0), rows->len, sort_column, descending);

  if (rows->len > 0 && fnl_table_is_tree (self))
    arrange_as_tree (self, &g_array_index (rows, guint, 0), rows->len);

  return rows;
}
