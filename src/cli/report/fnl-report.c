#include "config.h"

#include "fnl-report-private.h"

#include "fnl-cli.h"

#define SUMMARY_KEY "summary"

struct _FnlReport
{
  GStringChunk *strings;
  GArray *columns; /* FnlColumn, one for each value of the summary */
  GArray *cells;   /* FnlCell, one for each value of the summary */
  GArray *tables;  /* FnlSection */
  const char *main_key;
};

static void
section_clear (gpointer data)
{
  FnlSection *section = data;

  g_clear_pointer (&section->table, fnl_table_unref);
  g_clear_pointer (&section->rows, g_array_unref);
}

static GArray *
sections_new (void)
{
  GArray *sections = g_array_new (FALSE, FALSE, sizeof (FnlSection));

  g_array_set_clear_func (sections, section_clear);

  return sections;
}

FnlReport *
fnl_report_new (void)
{
  FnlReport *self = g_new (FnlReport, 1);

  *self = (FnlReport){
    .strings = g_string_chunk_new (1024),
    .columns = g_array_new (FALSE, FALSE, sizeof (FnlColumn)),
    .cells = g_array_new (FALSE, FALSE, sizeof (FnlCell)),
    .tables = sections_new (),
    .main_key = SUMMARY_KEY,
  };

  return self;
}

void
fnl_report_free (FnlReport *self)
{
  g_array_unref (self->tables);
  g_array_unref (self->cells);
  g_array_unref (self->columns);
  g_string_chunk_free (self->strings);
  g_free (self);
}

static const char *
keep (FnlReport *self, const char *text)
{
  return text != NULL ? g_string_chunk_insert (self->strings, text) : NULL;
}

void
fnl_report_add (FnlReport *self,
                const char *key,
                const char *title,
                FnlColumnType type,
                FnlCell cell)
{
  FnlColumn column = { keep (self, key), keep (self, title), type };

  cell.text = keep (self, cell.text);
  g_array_append_val (self->columns, column);
  g_array_append_val (self->cells, cell);
}

void
fnl_report_add_text (FnlReport *self, const char *key, const char *title, const char *text)
{
  fnl_report_add (self, key, title, FNL_COLUMN_TEXT, FNL_CELL_TEXT (text));
}

void
fnl_report_add_count (FnlReport *self, const char *key, const char *title, guint64 count)
{
  fnl_report_add (self, key, title, FNL_COLUMN_COUNT, FNL_CELL_INTEGER (count));
}

void
fnl_report_add_bytes (FnlReport *self, const char *key, const char *title, guint64 size)
{
  fnl_report_add (self, key, title, FNL_COLUMN_BYTES, FNL_CELL_INTEGER (size));
}

void
fnl_report_add_duration (FnlReport *self, const char *key, const char *title, double length)
{
  fnl_report_add (self, key, title, FNL_COLUMN_DURATION, FNL_CELL_NUMBER (length));
}

void
fnl_report_take_table (FnlReport *self,
                       const char *key,
                       const char *title,
                       FnlTable *table,
                       guint n_rows_for_people)
{
  FnlSection section = { keep (self, key), keep (self, title), table,
                         .n_rows_for_people = n_rows_for_people };

  g_array_append_val (self->tables, section);
}

void
fnl_report_choose_rows (FnlReport *self, GArray *rows)
{
  g_array_index (self->tables, FnlSection, self->tables->len - 1).rows = g_array_ref (rows);
}

void
fnl_report_set_main (FnlReport *self, const char *key)
{
  self->main_key = keep (self, key);
}

gboolean
fnl_printer_flush (FnlPrinter *self)
{
  gboolean is_written = fnl_output_write (self->output, self->text->str, self->text->len);

  g_string_truncate (self->text, 0);

  return is_written;
}

static gboolean
find_sort_column (const FnlTable *table, const char *key, int *column, GError **error)
{
  guint n_columns = fnl_table_get_n_columns (table);
  g_autofree const char **keys = g_new0 (const char *, n_columns + 1);
  guint choice = 0;

  for (guint i = 0; i < n_columns; i++)
    keys[i] = fnl_table_get_column (table, i)->key;

  if (!fnl_cli_parse_choice ("--sort", key, keys, &choice, error))
    return FALSE;

  *column = key != NULL ? (int) choice : -1;

  return TRUE;
}

/* Removes from @rows every row that is not in @allowed. */
static void
keep_common_rows (GArray *rows, const GArray *allowed, guint n_rows_in_table)
{
  g_autofree guint8 *is_allowed = g_malloc0 (n_rows_in_table);
  guint n_kept = 0;

  for (guint i = 0; i < allowed->len; i++)
    is_allowed[g_array_index (allowed, guint, i)] = TRUE;

  for (guint i = 0; i < rows->len; i++)
    if (is_allowed[g_array_index (rows, guint, i)])
      g_array_index (rows, guint, n_kept++) = g_array_index (rows, guint, i);

  g_array_set_size (rows, n_kept);
}

static GArray *
list_rows (const FnlSection *section, const FnlReportStyle *style, GError **error)
{
  g_autoptr (FnlFilter) filter = fnl_filter_new (style->filter);
  gboolean descending = style->sort != NULL && *style->sort == '-';
  g_autoptr (GArray) passing = NULL;
  GArray *rows;
  int column;

  if (!find_sort_column (section->table, descending ? style->sort + 1 : style->sort, &column,
                         error))
    return NULL;

  passing = fnl_table_list_rows (section->table, filter, column, descending);

  if (section->rows == NULL)
    return g_steal_pointer (&passing);

  rows = g_array_copy (column >= 0 ? passing : section->rows);
  keep_common_rows (rows, column >= 0 ? section->rows : passing,
                    fnl_table_get_n_rows (section->table));

  return rows;
}

/* Appends @section to @chosen, with its rows filtered, sorted and limited, unless @style leaves the
 * section out. */
static gboolean
choose_section (const FnlReport *self,
                FnlSection section,
                const FnlReportStyle *style,
                GArray *chosen,
                GError **error)
{
  static const FnlReportStyle whole = { .limit = G_MAXUINT };
  gboolean is_target =
      g_str_equal (section.key, style->section != NULL ? style->section : self->main_key);
  const FnlReportStyle *row_style = is_target && section.title != NULL ? style : &whole;
  guint limit = row_style->limit;

  if (!is_target && (style->section != NULL || style->format == FNL_REPORT_CSV))
    return TRUE;

  if (limit == G_MAXUINT && fnl_report_style_is_for_people (style) && style->section == NULL)
    limit = section.n_rows_for_people;

  if ((section.rows = list_rows (&section, row_style, error)) == NULL)
    return FALSE;

  section.n_left_out = section.rows->len - MIN (limit, section.rows->len);
  g_array_set_size (section.rows, section.rows->len - section.n_left_out);
  fnl_table_ref (section.table);
  g_array_append_val (chosen, section);

  return TRUE;
}

static void
get_figure (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  *cell = g_array_index ((const GArray *) data, FnlCell, column);
}

static GArray *
choose_sections (const FnlReport *self, const FnlReportStyle *style, GError **error)
{
  g_autoptr (FnlTable) figures =
      fnl_table_new ((const FnlColumn *) self->columns->data, self->columns->len, 1, get_figure,
                     self->cells, NULL);
  FnlSection summary = { .key = SUMMARY_KEY, .table = figures, .n_rows_for_people = 1 };
  g_autofree const char **keys = g_new0 (const char *, self->tables->len + 2);
  g_autoptr (GArray) chosen = sections_new ();
  guint n_keys = 0;
  guint choice;

  for (guint i = self->columns->len > 0 ? 0 : 1; i <= self->tables->len; i++)
    {
      FnlSection section = i == 0 ? summary : g_array_index (self->tables, FnlSection, i - 1);

      keys[n_keys++] = section.key;

      if (!choose_section (self, section, style, chosen, error))
        return NULL;
    }

  if (!fnl_cli_parse_choice ("--section", style->section, keys, &choice, error))
    return NULL;

  return g_steal_pointer (&chosen);
}

static void
write_sections (FnlPrinter *printer, const GArray *sections, FnlReportFormat format)
{
  gboolean is_first = TRUE;

  FNL_ARRAY_FOREACH (const FnlSection, section, sections)
    {
      if (format != FNL_REPORT_CSV && section->rows->len == 0 && sections->len > 1)
        continue;

      if (!is_first)
        g_string_append_c (printer->text, '\n');

      if (format == FNL_REPORT_CSV)
        fnl_table_append_csv (section->table, section->rows, printer->text);
      else if (format == FNL_REPORT_MARKDOWN)
        fnl_printer_write_markdown (printer, section);
      else
        fnl_printer_write_plain (printer, section);

      is_first = FALSE;
    }
}

gboolean
fnl_report_print (const FnlReport *self, const FnlReportStyle *style, GError **error)
{
  g_autoptr (GArray) sections = choose_sections (self, style, error);
  g_autoptr (FnlOutput) output = sections != NULL ? fnl_output_new ("-", error) : NULL;
  g_autoptr (GString) text = g_string_new (NULL);
  FnlPrinter printer = { output, text };

  if (output == NULL || g_cancellable_set_error_if_cancelled (style->damaged, error))
    return FALSE;

  if (style->format == FNL_REPORT_JSON)
    fnl_printer_write_json (&printer, (const FnlSection *) sections->data, sections->len);
  else
    write_sections (&printer, sections, style->format);

  fnl_printer_flush (&printer);

  return fnl_output_commit (output, error);
}
