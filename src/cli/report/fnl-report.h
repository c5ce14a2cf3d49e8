/* A command's output: a summary of single values (figures), and tables, which can be printed in any
 * format.
 *
 * In JSON, a figure or column with the key "a.b" becomes the member b of an object a. Keys with the
 * same prefix must be adjacent. Empty members are written as null, unless the group starts with a
 * column whose key is just "a.", which omits them. */

#pragma once

#include <gio/gio.h>

#include "fnl-table.h"

typedef enum
{
  FNL_REPORT_TABLE,
  FNL_REPORT_CSV,
  FNL_REPORT_JSON,
  FNL_REPORT_MARKDOWN,
  FNL_REPORT_JUNIT,
} FnlReportFormat;

/* How to print a report. `filter`, `sort` and `limit` apply to the table that `section` names, or
 * else to the main table. */
typedef struct
{
  FnlReportFormat format;
  const char *section; /* the key of a table, or "summary" for the single values; NULL for all */
  const char *filter;
  const char *sort;
  guint limit;

  /* Cancelled if the cached index proves damaged; the report is then not printed. */
  GCancellable *damaged;
} FnlReportStyle;

static inline gboolean
fnl_report_style_is_for_people (const FnlReportStyle *style)
{
  return style->format == FNL_REPORT_TABLE || style->format == FNL_REPORT_MARKDOWN;
}

typedef struct _FnlReport FnlReport;

FnlReport *fnl_report_new (void);
void fnl_report_free (FnlReport *self);

/* Adds a single value to the summary. The report copies all strings. An empty cell is null in JSON,
 * and is left out of the table and Markdown formats. */
void fnl_report_add (FnlReport *self,
                     const char *key,
                     const char *title,
                     FnlColumnType type,
                     FnlCell cell);

/* Shorthands for fnl_report_add(). */
void fnl_report_add_text (FnlReport *self, const char *key, const char *title, const char *text);
void fnl_report_add_count (FnlReport *self, const char *key, const char *title, guint64 count);
void fnl_report_add_bytes (FnlReport *self, const char *key, const char *title, guint64 size);
void fnl_report_add_duration (FnlReport *self, const char *key, const char *title, double length);

/* Adds @table, and takes ownership of it. The table and Markdown formats show only its first
 * @n_rows_for_people, unless --section names it or --limit applies to it. In JSON it is a list of
 * objects; the rows of a tree also have a "depth". */
void fnl_report_take_table (FnlReport *self,
                            const char *key,
                            const char *title,
                            FnlTable *table,
                            guint n_rows_for_people);

/* Shows only these @rows (guint) of the table that was added last. */
void fnl_report_choose_rows (FnlReport *self, GArray *rows);

/* Makes the table of @key the main one, in place of the summary. CSV prints it by default. */
void fnl_report_set_main (FnlReport *self, const char *key);

/* Writes to standard output. */
gboolean fnl_report_print (const FnlReport *self, const FnlReportStyle *style, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlReport, fnl_report_free)
