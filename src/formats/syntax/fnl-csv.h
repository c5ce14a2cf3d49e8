/* The layer through which all CSV formats are read. Each of them is an FnlCsvDialect.
 *
 * Users often re-save these files in spreadsheets or on Windows. This layer deals with line breaks,
 * separators, quotes, decimal marks, titles above the header and empty rows, so a dialect sees only
 * rows. */

#pragma once

#include "fnl-csv-number.h"
#include "fnl-error.h"
#include "fnl-reader.h"

typedef struct _FnlCsv FnlCsv;

typedef struct
{
  gboolean (*is_header) (const FnlCsvRow *row);
  FnlCsvCutFlags cut_flags;

  gpointer (*create) (FnlCsv *csv, FnlBuilder *builder, const FnlReadOptions *options);

  /* Empty rows are never passed to these callbacks. `read_preamble` gets the rows above the header,
   * and may be NULL. */
  void (*read_preamble) (gpointer data, const FnlCsvRow *row);
  void (*read_header) (gpointer data, const FnlCsvRow *row);
  void (*read_row) (gpointer data, const FnlCsvRow *row);

  /* Returns FALSE when no row was of use, which fails the load. */
  gboolean (*finish) (gpointer data);
  void (*destroy) (gpointer data);
} FnlCsvDialect;

/* Functions for a dialect's callbacks. Their messages get the current line's number, if any. */

/* Fails the load. No further row is read. */
void fnl_csv_fail (FnlCsv *self, FnlError code, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* Adds a problem to the session. */
void fnl_csv_report (FnlCsv *self,
                     const char *code,
                     FnlProblemSeverity severity,
                     const char *format,
                     ...) G_GNUC_PRINTF (4, 5);

/* Reports a cell that should hold a number, under the name of its column. */
void fnl_csv_report_cell (FnlCsv *self, const FnlCsvRow *row, guint column, const char *heading);

/* Reports the last row as cut off. */
void fnl_csv_report_cut (FnlCsv *self);

/* Whether @row has from @min_width to @max_width cells. If not, it is reported as left out. */
gboolean fnl_csv_check_width (FnlCsv *self, const FnlCsvRow *row, guint min_width, guint max_width);

FnlCsvNotation fnl_csv_get_notation (const FnlCsv *self);

/* The number in a cell, or NAN. Text in the cell is reported under the column's @heading, unless
 * that is NULL. An ambiguous number fails the load. */
double fnl_csv_read_number (FnlCsv *self, const FnlCsvRow *row, guint column, const char *heading);

/* The functions of an FnlFormat, for FNL_DEFINE_DIALECT(). */

FnlSniffResult fnl_csv_sniff (const FnlCsvDialect *dialect, const guint8 *data, gsize size);
gpointer fnl_csv_create (const FnlCsvDialect *dialect,
                         FnlBuilder *builder,
                         const FnlReadOptions *options);
gboolean fnl_csv_feed (gpointer reader, const guint8 *data, gsize size, GError **error);
gboolean fnl_csv_finish (gpointer reader, GError **error);
void fnl_csv_destroy (gpointer reader);
