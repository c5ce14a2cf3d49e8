#include "config.h"

#include "fnl-csv.h"

#include <glib/gi18n-lib.h>

#include "io/fnl-carry.h"

/* The header and the decimal mark are looked for in this many bytes at the start of the text. */
#define HEAD_SIZE (4 * FNL_SNIFF_SIZE)
#define MAX_PREAMBLE_LINES 200
#define MAX_ROW_SIZE (4 << 20)
#define MAX_QUOTED_LENGTH 40

struct _FnlCsv
{
  const FnlCsvDialect *dialect;
  gpointer data;
  FnlBuilder *builder;

  FnlCarry carry;
  FnlCsvRow row;
  guint64 line; /* the current line; 0 before the first and after the last */

  char separator; /* 0 until the header is found */
  guint header_line;
  FnlCsvNotation notation;

  GError *error;
  char *first_loss; /* the message of the first problem that was a loss, or NULL */
};

/* Errors and problems */

/* Prefixes @cause with the current line's number, if any. Both are translatable phrases (see
 * fnl-phrase.h). */
static char *
dup_with_line (const FnlCsv *self, const char *cause)
{
  g_autofree char *line = g_strdup_printf ("%" G_GUINT64_FORMAT, self->line);

  /* Translators: a line's number, and what is wrong there. */
  return self->line > 0 ? fnl_phrase_new (N_ ("Line %s: %s"), line, cause) : g_strdup (cause);
}

void
fnl_csv_fail (FnlCsv *self, FnlError code, const char *format, ...)
{
  g_autofree char *cause = NULL;
  g_autofree char *message = NULL;
  va_list args;

  va_start (args, format);
  cause = g_strdup_vprintf (format, args);
  va_end (args);

  message = dup_with_line (self, cause);
  if (self->error == NULL)
    fnl_phrase_set_error (&self->error, FNL_ERROR, code, message);
}

void
fnl_csv_report (FnlCsv *self,
                const char *code,
                FnlProblemSeverity severity,
                const char *format,
                ...)
{
  g_autofree char *cause = NULL;
  g_autofree char *message = NULL;
  va_list args;

  va_start (args, format);
  cause = fnl_phrase_new_valist (format, args);
  va_end (args);

  message = dup_with_line (self, cause);
  fnl_builder_add_problem (self->builder, code, severity, 1, FNL_MOMENT_NONE, "%s", message);
  if (self->first_loss == NULL && severity == FNL_PROBLEM_LOSS)
    self->first_loss = g_steal_pointer (&message);
}

void
fnl_csv_report_cut (FnlCsv *self)
{
  fnl_csv_report (self, "truncated", FNL_PROBLEM_LOSS,
                  N_ ("The file stops inside this row, which was left out."));
}

gboolean
fnl_csv_check_width (FnlCsv *self, const FnlCsvRow *row, guint min_width, guint max_width)
{
  if (row->width >= min_width && row->n_cells <= max_width)
    return TRUE;

  if (row->width < min_width && row->n_lines == 0)
    fnl_csv_report_cut (self);
  else
    fnl_csv_report (self, "bad-row", FNL_PROBLEM_LOSS,
                    row->n_cells == 1
                        ? N_ ("The row has %u cell where the header has %u, and was left out.")
                        : N_ ("The row has %u cells where the header has %u, and was left out."),
                    row->n_cells, row->width < min_width ? min_width : max_width);

  return FALSE;
}

/* Numbers */

FnlCsvNotation
fnl_csv_get_notation (const FnlCsv *self)
{
  return self->notation;
}

static char *
dup_excerpt (const FnlCsvRow *row, guint column)
{
  g_autofree char *whole = fnl_csv_row_dup (row, column);

  return g_utf8_substring (whole, 0, MIN (g_utf8_strlen (whole, -1), MAX_QUOTED_LENGTH));
}

void
fnl_csv_report_cell (FnlCsv *self, const FnlCsvRow *row, guint column, const char *heading)
{
  g_autofree char *text = dup_excerpt (row, column);

  fnl_csv_report (self, "bad-cell", FNL_PROBLEM_LOSS,
                  N_ ("“%s” under “%s” is not a number of the expected kind."), text, heading);
}

static void
fail_at_ambiguous_cell (FnlCsv *self, const FnlCsvRow *row, guint column)
{
  g_autofree char *text = dup_excerpt (row, column);

  fnl_csv_fail (
      self, FNL_ERROR_DAMAGED,
      _ ("“%s” may have decimals or thousands, and no other number tells which. Save the file without thousands separators, or with more decimals."),
      text);
}

double
fnl_csv_read_number (FnlCsv *self, const FnlCsvRow *row, guint column, const char *heading)
{
  double value;
  FnlCsvContent content =
      fnl_csv_parse_number (fnl_csv_row_get (row, column), self->notation, &value);

  if (G_UNLIKELY (content == FNL_CSV_AMBIGUOUS))
    fail_at_ambiguous_cell (self, row, column);
  else if (G_UNLIKELY (content == FNL_CSV_TEXT && heading != NULL))
    fnl_csv_report_cell (self, row, column, heading);

  return value;
}

/* "1,234" is ambiguous, so the decimal mark is taken from the file's unambiguous numbers. If there
 * are none, it is guessed from the separator: spreadsheets separate with semicolons where the comma
 * marks decimals. */
static FnlCsvNotation
find_notation (const char *at, const char *end, char separator)
{
  g_auto (FnlCsvRow) row = { 0 };
  gint64 lead_of_points = 0;

  while (at < end)
    {
      at = fnl_csv_row_cut (&row, at, end, separator, FNL_CSV_IS_ALL | FNL_CSV_SINGLE_LINE);

      /* Skip the last cell of a row without a line break, since it may be cut short. */
      for (guint column = 0; column < row.n_cells && column + (row.n_lines == 0) < row.width;
           column++)
        {
          char mark = fnl_csv_find_decimal_mark (&row.cells[column]);

          lead_of_points += (mark == '.') - (mark == ',');
        }
    }

  if (lead_of_points == 0)
    return (FnlCsvNotation){ separator == ';' ? ',' : '.', FALSE };

  return (FnlCsvNotation){ lead_of_points > 0 ? '.' : ',', TRUE };
}

/* The header */

typedef struct
{
  const char *text;
  char separator;
  guint line;
} TableHeader;

static gboolean
is_text (const char *at, const char *end)
{
  while (at < end && ((guchar) *at >= ' ' || g_ascii_isspace (*at)))
    at++;

  return at == end;
}

static FnlSniffResult
find_header (const FnlCsvDialect *dialect, const char *at, const char *end, TableHeader *header)
{
  g_auto (FnlCsvRow) row = { 0 };

  for (guint line = 1; line <= MAX_PREAMBLE_LINES; line++)
    {
      const char *next = end;

      for (const char *separator = ",;\t|"; *separator != '\0'; separator++)
        {
          next = fnl_csv_row_cut (&row, at, end, *separator, FNL_CSV_IS_ALL | FNL_CSV_SINGLE_LINE);
          if (row.n_cells > 1 && dialect->is_header (&row))
            {
              *header = (TableHeader){ at, *separator, line };
              return FNL_SNIFF_YES;
            }
        }

      if (!is_text (at, next))
        return FNL_SNIFF_NO;

      if ((at = next) == end)
        return FNL_SNIFF_NEED_MORE;
    }

  return FNL_SNIFF_NO;
}

static gboolean
is_json (const char *text)
{
  static const char blanks[] = " \t\r\n";

  text += strspn (text, blanks);
  if (*text == '[')
    text += 1 + strspn (text + 1, blanks);

  return *text == '{';
}

FnlSniffResult
fnl_csv_sniff (const FnlCsvDialect *dialect, const guint8 *data, gsize size)
{
  g_autoptr (GString) text = g_string_new_len ((const char *) data, (gssize) size);
  TableHeader header;

  return is_json (text->str) ? FNL_SNIFF_NO
                             : find_header (dialect, text->str, text->str + text->len, &header);
}

static void
read_head (FnlCsv *self, const char *text, const char *end)
{
  TableHeader header;

  if (find_header (self->dialect, text, end, &header) != FNL_SNIFF_YES)
    {
      fnl_csv_fail (self, FNL_ERROR_DAMAGED, _ ("The table has no header."));
      return;
    }

  self->separator = header.separator;
  self->header_line = header.line;
  self->notation = find_notation (header.text, end, header.separator);
  self->line = 1;
}

/* Rows */

/* Whether the current row is a total that was added in a spreadsheet: it starts with a label such
 * as "Sum", and only blank text follows, from @rest to @end. */
static gboolean
is_total (const FnlCsv *self, const char *rest, const char *end)
{
  static const char *const labels[] = { "Total", "Totals", "Sum", "Average", "Mean", NULL };

  if (fnl_csv_cell_match (self->row.cells, labels) == NULL)
    return FALSE;

  while (rest < end && strchr (" \t\r\n,;", *rest) != NULL)
    rest++;

  return rest == end;
}

/* Reads the whole rows at the start of @text, and returns their size. */
static gsize
read_rows (FnlCsv *self, const char *text, gsize size, FnlCsvCutFlags flags)
{
  const char *at = text, *end = text + size, *next;
  const FnlCsvDialect *dialect = self->dialect;

  if (self->separator == 0)
    read_head (self, text, text + MIN (size, HEAD_SIZE));

  for (; at < end && self->error == NULL; at = next)
    {
      next = fnl_csv_row_cut (
          &self->row, at, end, self->separator,
          flags | (self->line > self->header_line ? dialect->cut_flags : FNL_CSV_SINGLE_LINE));

      if ((next != NULL ? next : end) - at > MAX_ROW_SIZE)
        fnl_csv_fail (self, FNL_ERROR_LIMIT, _ ("The row is longer than %d MiB."),
                      MAX_ROW_SIZE >> 20);

      if (next == NULL || self->error != NULL
          || (is_total (self, next, end) && !(flags & FNL_CSV_IS_ALL)))
        break;

      if (self->line == self->header_line)
        dialect->read_header (self->data, &self->row);
      else if (is_total (self, next, end))
        fnl_csv_report (self, "totals-row", FNL_PROBLEM_NOTE,
                        N_ ("The last row sums up the others, and was left out."));
      else if (self->row.n_cells > 0 && self->line > self->header_line)
        dialect->read_row (self->data, &self->row);
      else if (self->row.n_cells > 0 && dialect->read_preamble != NULL)
        dialect->read_preamble (self->data, &self->row);

      self->line += self->row.n_lines;
    }

  return self->error == NULL ? (gsize) (at - text) : size;
}

static gsize
consume (const guint8 *data, gsize size, gpointer user_data)
{
  FnlCsv *self = user_data;

  if (self->separator == 0 && size < HEAD_SIZE)
    return 0;

  return read_rows (self, (const char *) data, size, 0);
}

gpointer
fnl_csv_create (const FnlCsvDialect *dialect, FnlBuilder *builder, const FnlReadOptions *options)
{
  FnlCsv *self = g_new0 (FnlCsv, 1);

  self->dialect = dialect;
  self->builder = builder;
  fnl_carry_init (&self->carry, consume, self);
  self->data = dialect->create (self, builder, options);

  return self;
}

gboolean
fnl_csv_feed (gpointer reader, const guint8 *data, gsize size, GError **error)
{
  FnlCsv *self = reader;

  fnl_carry_feed (&self->carry, data, size);

  return fnl_reader_check (&self->error, error);
}

gboolean
fnl_csv_finish (gpointer reader, GError **error)
{
  FnlCsv *self = reader;
  /* The last row may lack its line break, so append a NUL to stop strspn() and the like. */
  const GByteArray *rest = g_byte_array_append (self->carry.pending, (const guint8 *) "", 1);

  read_rows (self, (const char *) rest->data, rest->len - 1, FNL_CSV_IS_ALL);
  self->line = 0;

  if (self->error != NULL || self->dialect->finish (self->data))
    return fnl_reader_check (&self->error, error);

  if (self->first_loss != NULL)
    fnl_csv_fail (self, FNL_ERROR_DAMAGED, _ ("No row of the table can be read. %s"),
                  self->first_loss);
  else
    fnl_csv_fail (self, FNL_ERROR_NO_DATA, _ ("The table has no rows below its header in line %u."),
                  self->header_line);

  return fnl_reader_check (&self->error, error);
}

void
fnl_csv_destroy (gpointer reader)
{
  FnlCsv *self = reader;

  self->dialect->destroy (self->data);
  fnl_carry_clear (&self->carry);
  fnl_csv_row_clear (&self->row);
  g_clear_error (&self->error);
  g_free (self->first_loss);
  g_free (self);
}
