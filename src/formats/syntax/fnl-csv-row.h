/* Cuts one row of CSV into cells.
 *
 * Spreadsheets quote cells, while the programs that write frame logs put quotes into cells without
 * escaping them. So a cell counts as quoted only if its closing quote is followed by a separator or
 * the end of the line. */

#pragma once

#include <glib.h>

#define FNL_CSV_NO_COLUMN G_MAXUINT

/* A cell, which points into the text of its row. */
typedef struct
{
  const char *text; /* without the blanks and quotes around it */
  guint32 length;
  guint32 n_leading_blanks; /* the blanks before `text`; 0 for a quoted cell */
  gboolean is_quoted;
} FnlCsvCell;

/* A row that was split into cells. Initialise it with zeros. */
typedef struct
{
  FnlCsvCell *cells;
  guint n_cells; /* not counting empty cells at the end */
  guint width;   /* the number of cells, counting empty ones at the end */
  guint n_lines; /* how many lines the row takes; 0 if it has no final line break */

  /* private */
  guint capacity;
} FnlCsvRow;

typedef enum
{
  FNL_CSV_IS_ALL = 1 << 0,      /* no more text will follow */
  FNL_CSV_SINGLE_LINE = 1 << 1, /* quoted cells may not contain line breaks */
} FnlCsvCutFlags;

/* Splits the row at @text into cells. Returns the next row's start, or NULL if it is incomplete. */
const char *fnl_csv_row_cut (FnlCsvRow *row,
                             const char *text,
                             const char *end,
                             char separator,
                             FnlCsvCutFlags flags);
void fnl_csv_row_clear (FnlCsvRow *row);

/* The cell in @column, or an empty one if the row is shorter. */
static inline const FnlCsvCell *
fnl_csv_row_get (const FnlCsvRow *row, guint column)
{
  static const FnlCsvCell empty = { "" };

  return column < row->n_cells ? &row->cells[column] : &empty;
}

/* The cells from @first up to @end, joined by the commas at which they were split. */
char *fnl_csv_row_dup_joined (const FnlCsvRow *row, guint first, guint end);

static inline char *
fnl_csv_row_dup (const FnlCsvRow *row, guint column)
{
  return fnl_csv_row_dup_joined (row, column, column + 1);
}

/* Whether @cell is the heading @name. Only letters and digits are compared, ignoring case. A "*" at
 * the end of @name matches any suffix. */
gboolean fnl_csv_cell_is (const FnlCsvCell *cell, const char *name);

/* The first column with that heading, or FNL_CSV_NO_COLUMN. */
guint fnl_csv_row_find (const FnlCsvRow *row, const char *name);

static inline gboolean
fnl_csv_row_has (const FnlCsvRow *row, const char *name)
{
  return fnl_csv_row_find (row, name) != FNL_CSV_NO_COLUMN;
}

/* The first of @names for which fnl_csv_cell_is() holds, or NULL. @names end with NULL. */
const char *fnl_csv_cell_match (const FnlCsvCell *cell, const char *const *names);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlCsvRow, fnl_csv_row_clear)
