/* Prints a report in the human-readable formats: aligned columns for a terminal, or Markdown. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-parallel.h"
#include "fnl-report-private.h"
#include "fnl-text.h"

/* The widest that a column gets. A longer cell shifts only the rest of its own row. */
#define MAX_COLUMN_WIDTH 56
#define GUTTER 2

/* The row index that stands for the column titles. */
#define HEADER FNL_TABLE_NO_ROW

static guint
get_width (const char *text)
{
  guint width = 0;

  for (const char *c = text; *c != '\0'; c = g_utf8_next_char (c))
    if ((guchar) *c < 0x80)
      width++;
    else if (!g_unichar_iszerowidth (g_utf8_get_char (c)))
      width += g_unichar_iswide (g_utf8_get_char (c)) ? 2 : 1;

  return width;
}

static gboolean
is_text (const FnlTable *table, guint column)
{
  return fnl_table_get_column (table, column)->type == FNL_COLUMN_TEXT;
}

static char *
dup_text (const FnlTable *table, guint row, guint column)
{
  g_autofree char *text = NULL;

  if (row == HEADER)
    return g_strdup (fnl_table_get_column (table, column)->title);

  text = fnl_table_dup_cell_text (table, row, column);

  if (column > 0 || !fnl_table_is_tree (table))
    return g_steal_pointer (&text);

  return g_strdup_printf ("%*s%s", 2 * (int) fnl_table_get_depth (table, row), "", text);
}

typedef struct
{
  const FnlSection *section;
  guint *widths; /* the width of each column */
} Widths;

static void
measure_column (gsize column, guint worker, gpointer data)
{
  const FnlSection *section = ((const Widths *) data)->section;
  const FnlColumn *info = fnl_table_get_column (section->table, column);
  guint width = 0;

  if (!fnl_column_is_for_people (info))
    return;

  for (guint i = 0; i < section->rows->len && width < MAX_COLUMN_WIDTH; i++)
    {
      g_autofree char *text =
          dup_text (section->table, g_array_index (section->rows, guint, i), column);
      guint needed = get_width (text);

      width = CLAMP (needed, width, MAX_COLUMN_WIDTH);
    }

  if (width > 0 || section->rows->len == 0)
    ((const Widths *) data)->widths[column] = MAX (width, get_width (info->title));
}

/* Returns each column's width, which is 0 for a column that is empty and so left out. */
static guint *
dup_widths (const FnlSection *section)
{
  guint n_columns = fnl_table_get_n_columns (section->table);
  Widths job = { section, g_new0 (guint, n_columns) };

  fnl_parallel_for (n_columns, measure_column, &job);

  return job.widths;
}

static void
append_left_out (GString *text, const FnlSection *section, const char *separator)
{
  if (section->n_left_out == 0)
    return;

  g_string_append (text, separator);
  g_string_append_printf (
      text,
      g_dngettext (GETTEXT_PACKAGE, "… and %u more row", "… and %u more rows", section->n_left_out),
      section->n_left_out);
  g_string_append_c (text, '\n');
}

static void
append_plain_row (GString *line, const FnlTable *table, guint row, const guint *widths)
{
  int owed = 0; /* padding that is written only if text follows, to avoid trailing spaces */

  for (guint column = 0; column < fnl_table_get_n_columns (table); column++)
    {
      g_autofree char *text = dup_text (table, row, column);
      int padding = (int) widths[column] - (int) get_width (text);

      padding = MAX (padding, 0);

      if (widths[column] == 0)
        continue;

      if (*text != '\0')
        {
          for (int i = is_text (table, column) ? owed : owed + padding; i > 0; i--)
            g_string_append_c (line, ' ');
          g_string_append (line, text);
          owed = 0;
        }

      owed += GUTTER + (*text == '\0' || is_text (table, column) ? padding : 0);
    }

  g_string_append_c (line, '\n');
}

static void
append_plain_figures (GString *text, const FnlTable *table)
{
  guint width = 0;

  for (guint i = 0; i < fnl_table_get_n_columns (table); i++)
    if (!fnl_table_get_cell (table, 0, i).is_empty)
      width = MAX (width, get_width (fnl_table_get_column (table, i)->title));

  for (guint i = 0; i < fnl_table_get_n_columns (table); i++)
    {
      const char *title = fnl_table_get_column (table, i)->title;
      g_autofree char *value = dup_text (table, 0, i);

      if (*value != '\0' && *title != '\0')
        g_string_append_printf (text, "%s%*s%s\n", title,
                                (int) (width - get_width (title)) + GUTTER, "", value);
    }
}

void
fnl_printer_write_plain (FnlPrinter *self, const FnlSection *section)
{
  g_autofree guint *widths = NULL;

  if (section->title == NULL)
    {
      append_plain_figures (self->text, section->table);
      return;
    }

  widths = dup_widths (section);
  g_string_append_printf (self->text, "%s\n", section->title);
  append_plain_row (self->text, section->table, HEADER, widths);

  for (guint i = 0; i < section->rows->len && fnl_printer_flush (self); i++)
    append_plain_row (self->text, section->table, g_array_index (section->rows, guint, i), widths);

  append_left_out (self->text, section, "");
}

static void
append_markdown_cell (GString *line, const FnlTable *table, guint row, guint column)
{
  g_autofree char *text = dup_text (table, row, column);

  fnl_text_append_markdown (line, text);
}

static void
append_markdown_row (GString *line, const FnlTable *table, guint row, const guint *widths)
{
  for (guint column = 0; column < fnl_table_get_n_columns (table); column++)
    if (widths[column] > 0)
      {
        g_string_append (line, "| ");
        append_markdown_cell (line, table, row, column);
        g_string_append_c (line, ' ');
      }

  g_string_append (line, "|\n");
}

static void
append_markdown_figures (GString *text, const FnlTable *table)
{
  for (guint i = 0; i < fnl_table_get_n_columns (table); i++)
    if (!fnl_table_get_cell (table, 0, i).is_empty
        && fnl_column_is_for_people (fnl_table_get_column (table, i)))
      {
        g_string_append_printf (text, "- **%s:** ", fnl_table_get_column (table, i)->title);
        append_markdown_cell (text, table, 0, i);
        g_string_append_c (text, '\n');
      }
}

void
fnl_printer_write_markdown (FnlPrinter *self, const FnlSection *section)
{
  g_autofree guint *widths = NULL;

  if (section->title == NULL)
    {
      append_markdown_figures (self->text, section->table);
      return;
    }

  widths = dup_widths (section);
  g_string_append_printf (self->text, "### %s\n\n", section->title);
  append_markdown_row (self->text, section->table, HEADER, widths);

  for (guint column = 0; column < fnl_table_get_n_columns (section->table); column++)
    if (widths[column] > 0)
      g_string_append (self->text, is_text (section->table, column) ? "|---" : "|--:");

  g_string_append (self->text, "|\n");

  for (guint i = 0; i < section->rows->len && fnl_printer_flush (self); i++)
    append_markdown_row (self->text, section->table, g_array_index (section->rows, guint, i),
                         widths);

  append_left_out (self->text, section, "\n");
}
