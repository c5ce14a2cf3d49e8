/* A table of statements, each with the place on the timeline that bears it out. */

#pragma once

#include "fnl-item.h"
#include "fnl-table.h"

G_BEGIN_DECLS

typedef struct _FnlFindings FnlFindings;

/* @columns must outlast the findings; their titles are marked with N_(). */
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

/* For a table that was made in this way. */
FnlItem fnl_findings_get_evidence (const FnlTable *table, guint row);

/* The names and values of @pairs (FnlKeyValue). */
FnlTable *fnl_findings_table_of_pairs (FnlSession *session, const FnlPagedArray *pairs);

G_END_DECLS
