/* Numbers as programs and spreadsheets write them, in any locale. */

#pragma once

#include "fnl-csv-row.h"

G_BEGIN_DECLS

typedef enum
{
  FNL_CSV_NUMBER,
  FNL_CSV_BLANK, /* empty, or "NA" and the like */
  FNL_CSV_TEXT,
  FNL_CSV_AMBIGUOUS, /* such as "1,234", where nothing tells what the mark means */
} FnlCsvContent;

/* What a file means by a point or a comma that has three digits after it. */
typedef struct
{
  char decimal_mark;
  gboolean is_certain; /* that the other mark parts thousands */
} FnlCsvNotation;

/* Sets @value, to NAN unless it is a number. */
FnlCsvContent fnl_csv_parse_number (const FnlCsvCell *cell, FnlCsvNotation notation, double *value);

/* The decimal mark that @cell bears out by itself, or 0. */
char fnl_csv_find_decimal_mark (const FnlCsvCell *cell);

G_END_DECLS
