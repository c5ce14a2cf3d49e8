/* Builds a table of "findings". Each row has "evidence": an FnlItem for the place on the timeline
 * that the row is about. */

#pragma once

#include "fnl-item.h"
#include "fnl-table.h"

typedef struct _FnlFindings FnlFindings;

/* Starts a table of findings. @columns must outlive the result. Mark their titles with N_(). */
FnlFindings *fnl_findings_new (FnlSession *session, const FnlColumn *columns, guint n_columns);

/* Adds a row of one cell for each column. Texts are copied. */
void fnl_findings_add_cells (FnlFindings *self,
                             FnlItem evidence,
                             const FnlCell *cells,
                             guint n_cells);

#define fnl_findings_add(self, evidence, ...)                                                      \
  fnl_findings_add_cells (self, evidence, (const FnlCell[]){ __VA_ARGS__ },                        \
                          sizeof ((const FnlCell[]){ __VA_ARGS__ }) / sizeof (FnlCell))

/* Frees @self, and gives a table that holds a reference to the session. */
FnlTable *fnl_findings_free_to_table (FnlFindings *self);

/* The place on the timeline that @row is about. @table must come from
 * fnl_findings_free_to_table(). */
FnlItem fnl_findings_get_evidence (const FnlTable *table, guint row);

/* A table of the names and values in @pairs (FnlKeyValue). */
FnlTable *fnl_findings_table_of_pairs (FnlSession *session, const FnlPagedArray *pairs);

/* Appends a sentence to the text of a verdict. */
void fnl_say (GString *text, const char *format, ...) G_GNUC_PRINTF (2, 3);
