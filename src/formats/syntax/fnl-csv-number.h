/* Reads the numbers in CSV cells, as programs and spreadsheets write them in any locale. */

#pragma once

#include "fnl-csv-row.h"

typedef enum
{
  FNL_CSV_NUMBER,
  FNL_CSV_BLANK, /* empty, or "NA" and the like */
  FNL_CSV_TEXT,
  FNL_CSV_AMBIGUOUS, /* such as "1,234", if the file does not show what its decimal mark is */
} FnlCsvContent;

/* A file's decimal mark, which resolves ambiguous numbers such as "1,234". */
typedef struct
{
  char decimal_mark;
  gboolean is_certain; /* unambiguous numbers in the file confirm `decimal_mark` */
} FnlCsvNotation;

/* Returns what @cell holds, and sets @value to its number or to NAN. */
FnlCsvContent fnl_csv_parse_number (const FnlCsvCell *cell, FnlCsvNotation notation, double *value);

/* The decimal mark of @cell if its number can be read in only one way, or else 0. */
char fnl_csv_find_decimal_mark (const FnlCsvCell *cell);
