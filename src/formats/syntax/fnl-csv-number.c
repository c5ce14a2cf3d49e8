#include "config.h"

#include "fnl-csv-number.h"

#include <math.h>
#include <string.h>

#define MAX_LENGTH 64
#define MAX_EXACT_DIGITS 15

/* A cell's number in ASCII, with a plain space for any space or apostrophe between thousands. */
typedef struct
{
  char text[MAX_LENGTH + 1];
  const char *digits; /* points into `text`, after any sign */
  gsize length;       /* the length of `digits`, without any exponent */
  char *last_mark;    /* the last point or comma, or NULL */
} Spelling;

static gboolean
spell (const FnlCsvCell *cell, Spelling *spelling)
{
  static const struct
  {
    const char *text;
    char plain;
  } signs[] = { { "\u2212", '-' }, { "\u00a0", ' ' }, { "\u202f", ' ' },
                { "\u2009", ' ' }, { "\u2019", ' ' }, { "'", ' ' } };
  gsize n = 0;

  if (cell->length > MAX_LENGTH || memchr (cell->text, '\0', cell->length) != NULL)
    return FALSE;

  *spelling = (Spelling){ 0 };
  memcpy (spelling->text, cell->text, cell->length);

  for (const char *at = spelling->text; *at != '\0'; n++)
    {
      gsize i = 0;

      while (i < G_N_ELEMENTS (signs) && !g_str_has_prefix (at, signs[i].text))
        i++;

      spelling->text[n] = i < G_N_ELEMENTS (signs) ? signs[i].plain : *at;
      at += i < G_N_ELEMENTS (signs) ? strlen (signs[i].text) : 1;
    }

  spelling->text[n] = '\0';
  g_strstrip (spelling->text);
  spelling->digits = spelling->text + (spelling->text[0] == '-' || spelling->text[0] == '+');
  spelling->length = strspn (spelling->digits, "0123456789., ");

  for (char *at = spelling->text; at < spelling->digits + spelling->length; at++)
    if (*at == '.' || *at == ',')
      spelling->last_mark = at;

  return spelling->length > 0;
}

/* Whether the text from @at to @end is a valid integer part: plain digits, or groups of three with
 * one kind of separator. */
static gboolean
is_whole_part (const char *at, const char *end)
{
  gsize n_first = strspn (at, "0123456789");

  if (at + n_first >= end)
    return TRUE;

  if (n_first < 1 || n_first > 3 || *at == '0')
    return FALSE;

  for (const char *mark = at + n_first; mark < end; mark += 4)
    if (*mark != at[n_first] || strspn (mark + 1, "0123456789") != 3)
      return FALSE;

  return TRUE;
}

/* Reads the number with @mark as its decimal mark. Returns FALSE if it is malformed under that
 * reading. */
static gboolean
read_with_mark (const Spelling *spelling, char mark, double *value)
{
  const char *end = spelling->digits + spelling->length;
  const char *point = memchr (spelling->digits, mark, spelling->length);
  char plain[MAX_LENGTH + 1], *rest;
  gsize n = 0;

  if (!is_whole_part (spelling->digits, point != NULL ? point : end)
      || (point != NULL && point + 1 + strspn (point + 1, "0123456789") != end)
      || (*end != '\0' && g_ascii_tolower (*end) != 'e'))
    return FALSE;

  for (const char *at = spelling->text; *at != '\0'; at++)
    if (at < spelling->digits || at >= end || g_ascii_isdigit (*at) || at == point)
      plain[n++] = at == point ? '.' : *at;

  plain[n] = '\0';
  *value = g_ascii_strtod (plain, &rest);

  return rest > plain && *rest == '\0' && isfinite (*value);
}

char
fnl_csv_find_decimal_mark (const FnlCsvCell *cell)
{
  Spelling spelling;
  gboolean by_point;
  double value;

  if (!spell (cell, &spelling))
    return 0;

  by_point = read_with_mark (&spelling, '.', &value);
  if (by_point == read_with_mark (&spelling, ',', &value))
    return 0;

  return by_point ? '.' : ',';
}

static gboolean
is_blank (const FnlCsvCell *cell)
{
  static const char *const blanks[] = { "",    "-",    "NA",  "N/A",  "#N/A",
                                        "NaN", "-NaN", "inf", "-inf", "null" };

  for (gsize i = 0; i < G_N_ELEMENTS (blanks); i++)
    if (cell->length == strlen (blanks[i])
        && g_ascii_strncasecmp (cell->text, blanks[i], cell->length) == 0)
      return TRUE;

  return FALSE;
}

static FnlCsvContent
parse_any_number (const FnlCsvCell *cell, FnlCsvNotation notation, double *value)
{
  Spelling spelling;
  double by_usual, by_other;
  gboolean has_usual, has_other;

  *value = NAN;

  if (is_blank (cell))
    return FNL_CSV_BLANK;

  if (!spell (cell, &spelling))
    return FNL_CSV_TEXT;

  has_usual = read_with_mark (&spelling, notation.decimal_mark, &by_usual);
  has_other = read_with_mark (&spelling, notation.decimal_mark == '.' ? ',' : '.', &by_other);

  if (!has_usual && !has_other)
    return FNL_CSV_TEXT;

  if (has_usual && has_other && !notation.is_certain && spelling.last_mark != NULL
      && *spelling.last_mark != notation.decimal_mark)
    return FNL_CSV_AMBIGUOUS;

  *value = has_usual ? by_usual : by_other;

  return FNL_CSV_NUMBER;
}

FnlCsvContent
fnl_csv_parse_number (const FnlCsvCell *cell, FnlCsvNotation notation, double *value)
{
  static const double powers[] = { 1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                   1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15 };
  const char *end = cell->text + cell->length, *point = NULL;
  gboolean is_negative = cell->length > 0 && cell->text[0] == '-';
  const char *at = cell->text + is_negative;
  guint64 digits = 0;
  guint n_digits = 0;

  for (; at < end; at++)
    if ((guchar) (*at - '0') <= 9 && n_digits++ < MAX_EXACT_DIGITS)
      digits = digits * 10 + (*at - '0');
    else if (*at == notation.decimal_mark && point == NULL)
      point = at;
    else if (*at == '0' && point != NULL && strspn (at, "0") >= (gsize) (end - at))
      end = at--;
    else
      return parse_any_number (cell, notation, value);

  if (n_digits == 0)
    return parse_any_number (cell, notation, value);

  /* Both the digits and the power of ten are exact as doubles, so this division gives the same
   * result as strtod(). */
  *value = (is_negative ? -(double) digits : (double) digits)
           / powers[point != NULL ? end - point - 1 : 0];

  return FNL_CSV_NUMBER;
}
