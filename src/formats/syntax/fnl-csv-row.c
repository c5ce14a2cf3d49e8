#include "config.h"

#include "fnl-csv-row.h"

/* A quote that is not closed within this many bytes is taken as an ordinary character. */
#define MAX_QUOTED_SIZE 65536

typedef struct
{
  const char *at;
  const char *end;
  char separator;
  FnlCsvCutFlags flags;
  guint n_lines;
} Cutter;

static inline gboolean
is_line_break (char c)
{
  return c == '\n' || c == '\r';
}

static inline gboolean
is_blank (const Cutter *self, char c)
{
  return c == ' ' || (c == '\t' && self->separator != '\t');
}

static inline const char *
skip_blanks (const Cutter *self, const char *at)
{
  while (at < self->end && is_blank (self, *at))
    at++;

  return at;
}

static inline void
trim_end (const Cutter *self, FnlCsvCell *cell, const char *end)
{
  while (end > cell->text && is_blank (self, end[-1]))
    end--;

  cell->length = end - cell->text;
}

/* Reads a quoted cell that starts at @quote. If the quote turns out to be an ordinary character,
 * @cell stays unchanged. Returns FALSE if more text is needed to tell. */
static gboolean
cut_quoted (Cutter *self, const char *quote, FnlCsvCell *cell)
{
  const char *at = quote + 1, *next;
  guint n_lines = 0;

  for (;; at++)
    {
      if (at - quote > MAX_QUOTED_SIZE
          || (at < self->end && is_line_break (*at) && (self->flags & FNL_CSV_SINGLE_LINE)))
        return TRUE;

      if (at == self->end)
        return (self->flags & FNL_CSV_IS_ALL) != 0;

      if (*at == '"' && (at + 1 == self->end || at[1] != '"'))
        break;

      n_lines += *at == '\n';
      at += *at == '"';
    }

  next = skip_blanks (self, at + 1);
  if (next < self->end && *next != self->separator && !is_line_break (*next))
    return TRUE;

  *cell = (FnlCsvCell){ skip_blanks (self, quote + 1), .is_quoted = TRUE };
  trim_end (self, cell, at);
  self->at = next;
  self->n_lines += n_lines;

  return TRUE;
}

static inline gboolean
cut_cell (Cutter *self, FnlCsvCell *cell)
{
  const char *at = skip_blanks (self, self->at);

  *cell = (FnlCsvCell){ at, .n_leading_blanks = at - self->at };

  if (G_UNLIKELY (at < self->end && *at == '"'))
    {
      if (!cut_quoted (self, at, cell))
        return FALSE;
      if (cell->is_quoted)
        return TRUE;
    }

  while (at < self->end && *at != self->separator && !is_line_break (*at))
    at++;

  trim_end (self, cell, at);
  self->at = at;

  return TRUE;
}

const char *
fnl_csv_row_cut (FnlCsvRow *row,
                 const char *text,
                 const char *end,
                 char separator,
                 FnlCsvCutFlags flags)
{
  Cutter cutter = { text, end, separator, flags };

  row->n_cells = row->width = 0;

  for (;; cutter.at++)
    {
      if (row->width == row->capacity)
        row->cells = g_renew (FnlCsvCell, row->cells, row->capacity = 2 * row->capacity + 64);

      if (!cut_cell (&cutter, &row->cells[row->width]))
        return NULL;

      if (row->cells[row->width++].length > 0)
        row->n_cells = row->width;

      if (cutter.at == end || *cutter.at != separator)
        break;
    }

  /* Wait for more text if the row has no line break yet, or ends in a CR that an LF may follow. */
  if (!(flags & FNL_CSV_IS_ALL)
      && (cutter.at == end || (cutter.at + 1 == end && *cutter.at == '\r')))
    return NULL;

  row->n_lines = cutter.at < end ? cutter.n_lines + 1 : 0;

  if (cutter.at + 1 < end && cutter.at[0] == '\r' && cutter.at[1] == '\n')
    cutter.at++;

  return cutter.at < end ? cutter.at + 1 : end;
}

void
fnl_csv_row_clear (FnlCsvRow *row)
{
  g_free (row->cells);
  *row = (FnlCsvRow){ 0 };
}

char *
fnl_csv_row_dup_joined (const FnlCsvRow *row, guint first, guint end)
{
  GString *text = g_string_new (NULL);

  for (guint column = first; column < MIN (end, row->n_cells); column++)
    {
      const FnlCsvCell *cell = &row->cells[column];

      if (column > first)
        g_string_append_len (g_string_append_c (text, ','), cell->text - cell->n_leading_blanks,
                             cell->n_leading_blanks);

      for (guint i = 0; i < cell->length; i++)
        {
          g_string_append_c (text, cell->text[i] != '\0' ? cell->text[i] : ' ');
          i += cell->is_quoted && cell->text[i] == '"';
        }
    }

  return g_string_free (text, FALSE);
}

gboolean
fnl_csv_cell_is (const FnlCsvCell *cell, const char *name)
{
  const char *at = cell->text, *end = at + cell->length;

  for (;; at++, name++)
    {
      /* NULs between letters mean undecoded UTF-16. Do not match that, since its numbers would be
       * unreadable. */
      gboolean has_nul = FALSE;

      while (at < end && !g_ascii_isalnum (*at))
        has_nul |= *at++ == '\0';
      while (*name != '\0' && *name != '*' && !g_ascii_isalnum (*name))
        name++;

      if (at == end || *name == '\0' || *name == '*')
        return *name == '*' || (at == end && *name == '\0');

      if (has_nul || g_ascii_tolower (*at) != g_ascii_tolower (*name))
        return FALSE;
    }
}

guint
fnl_csv_row_find (const FnlCsvRow *row, const char *name)
{
  for (guint column = 0; column < row->n_cells; column++)
    if (fnl_csv_cell_is (&row->cells[column], name))
      return column;

  return FNL_CSV_NO_COLUMN;
}

const char *
fnl_csv_cell_match (const FnlCsvCell *cell, const char *const *names)
{
  while (*names != NULL && !fnl_csv_cell_is (cell, *names))
    names++;

  return *names;
}
