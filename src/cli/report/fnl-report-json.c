/* A report as one JSON object, with a line for each figure and each row. */

#include "config.h"

#include <string.h>

#include "fnl-report-private.h"
#include "syntax/fnl-json-writer.h"

/* The length of the "group." in a column's key "group.name", with the dot; 0 if there is none. */
static gsize
get_group_length (const FnlTable *table, guint column)
{
  const char *key = fnl_table_get_column (table, column)->key;
  const char *dot = strchr (key, '.');

  return dot != NULL ? dot - key + 1 : 0;
}

static gboolean
continues_group (const FnlTable *table, guint column)
{
  return column > 0 && column < fnl_table_get_n_columns (table)
         && get_group_length (table, column) > 0
         && strncmp (fnl_table_get_column (table, column - 1)->key,
                     fnl_table_get_column (table, column)->key, get_group_length (table, column))
                == 0;
}

static void
add_members (FnlJsonWriter *json, const FnlTable *table, guint row)
{
  gboolean is_sparse = FALSE;

  for (guint i = 0; i < fnl_table_get_n_columns (table); i++)
    {
      const FnlColumn *column = fnl_table_get_column (table, i);
      FnlCell cell = fnl_table_get_cell (table, row, i);
      gsize group_length = get_group_length (table, i);
      const char *key = column->key + group_length;

      if (group_length > 0 && !continues_group (table, i))
        {
          g_autofree char *group = g_strndup (column->key, group_length - 1);

          fnl_json_begin_object (json, group, FNL_JSON_INLINE);
        }

      is_sparse = *key == '\0' || (is_sparse && continues_group (table, i));
      if (cell.is_empty && !is_sparse)
        g_string_append (fnl_json_begin_value (json, key), "null");
      else if (cell.text != NULL)
        fnl_json_add_string (json, key, cell.text);
      else if (!cell.is_empty)
        fnl_cell_append_number (&cell, column->type, fnl_json_begin_value (json, key));

      if (group_length > 0 && !continues_group (table, i + 1))
        fnl_json_end (json);
    }
}

static void
write_list (FnlPrinter *self, FnlJsonWriter *json, const FnlSection *section)
{
  fnl_json_begin_array (json, section->key, FNL_JSON_LINES);

  for (guint i = 0; i < section->rows->len && fnl_printer_flush (self); i++)
    {
      guint row = g_array_index (section->rows, guint, i);

      fnl_json_begin_object (json, NULL, FNL_JSON_INLINE);
      add_members (json, section->table, row);
      if (fnl_table_is_tree (section->table))
        fnl_json_add_uint (json, "depth", fnl_table_get_depth (section->table, row));
      fnl_json_end (json);
    }

  fnl_json_end (json);
}

void
fnl_printer_write_json (FnlPrinter *self, const FnlSection *sections, guint n_sections)
{
  FnlJsonWriter json = { self->text };

  fnl_json_begin_object (&json, NULL, FNL_JSON_LINES);

  for (guint i = 0; i < n_sections; i++)
    if (sections[i].title == NULL)
      add_members (&json, sections[i].table, 0);
    else
      write_list (self, &json, &sections[i]);

  fnl_json_end (&json);
}
