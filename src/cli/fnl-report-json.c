/* A report as one JSON object, with a line for each figure and each row. */

#include "config.h"

#include <string.h>

#include "fnl-report-private.h"
#include "json/fnl-json-text.h"

static void
append_key (GString *json, const char *key, gsize length)
{
  fnl_json_append_string (json, (FnlSlice){ key, length });
  g_string_append (json, ": ");
}

/* The length of the part of a column's key up to and with its dot; 0 when it has none. */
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
append_members (GString *json, const FnlTable *table, guint row, const char *separator)
{
  for (guint i = 0; i < fnl_table_get_n_columns (table); i++)
    {
      const FnlColumn *column = fnl_table_get_column (table, i);
      FnlCell cell = fnl_table_get_cell (table, row, i);
      gsize group_length = get_group_length (table, i);

      if (i > 0)
        g_string_append (json, continues_group (table, i) ? ", " : separator);

      if (group_length > 0 && !continues_group (table, i))
        {
          append_key (json, column->key, group_length - 1);
          g_string_append_c (json, '{');
        }

      append_key (json, column->key + group_length, strlen (column->key) - group_length);

      if (cell.is_empty)
        g_string_append (json, "null");
      else if (column->type == FNL_COLUMN_TEXT)
        fnl_json_append_string (json, fnl_slice (cell.text));
      else
        fnl_cell_append_number (&cell, column->type, json);

      if (group_length > 0 && !continues_group (table, i + 1))
        g_string_append_c (json, '}');
    }
}

static void
write_list (FnlPrinter *self, const FnlSection *section)
{
  append_key (self->text, section->key, strlen (section->key));
  g_string_append_c (self->text, '[');

  for (guint i = 0; i < section->rows->len && fnl_printer_flush (self); i++)
    {
      guint row = g_array_index (section->rows, guint, i);

      g_string_append (self->text, i > 0 ? ",\n    {" : "\n    {");
      append_members (self->text, section->table, row, ", ");

      if (fnl_table_is_tree (section->table))
        g_string_append_printf (self->text, ", \"depth\": %u",
                                fnl_table_get_depth (section->table, row));

      g_string_append_c (self->text, '}');
    }

  g_string_append (self->text, section->rows->len > 0 ? "\n  ]" : "]");
}

void
fnl_printer_write_json (FnlPrinter *self, const FnlSection *sections, guint n_sections)
{
  g_string_append_c (self->text, '{');

  for (guint i = 0; i < n_sections; i++)
    {
      g_string_append (self->text, i > 0 ? ",\n  " : "\n  ");

      if (sections[i].title == NULL)
        append_members (self->text, sections[i].table, 0, ",\n  ");
      else
        write_list (self, &sections[i]);
    }

  g_string_append (self->text, "\n}\n");
}
