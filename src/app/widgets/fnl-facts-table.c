#include "config.h"

#include "fnl-facts-table.h"

void
fnl_facts_add (GPtrArray *texts, const char *label, const char *value)
{
  g_ptr_array_add (texts, g_strdup (label));
  g_ptr_array_add (texts, g_strdup (value));
}

static void
get_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  const GPtrArray *texts = data;

  cell->text = texts->pdata[2 * row + column];
}

FnlTable *
fnl_facts_table_new (const char *label_title, const char *value_title, GPtrArray *texts)
{
  const FnlColumn columns[] = {
    { "label", label_title, FNL_COLUMN_TEXT },
    { "value", value_title, FNL_COLUMN_TEXT },
  };

  return fnl_table_new (columns, G_N_ELEMENTS (columns), texts->len / 2, get_cell, texts,
                        (GDestroyNotify) g_ptr_array_unref);
}
