/* Links a table view to the timeline: choosing a row goes to the row's evidence, the place on the
 * timeline that shows what the row says (see fnl-findings.h). */

#pragma once

#include "fnl-findings.h"
#include "fnl-panel.h"

typedef FnlItem (*FnlEvidenceFunc) (const FnlTable *table, guint row);

typedef struct _FnlFindingsLink FnlFindingsLink;

/* The link is freed with @panel. If @chooser is not NULL, it selects which table @view shows. */
FnlFindingsLink *fnl_findings_link_new (gpointer panel, FnlTableView *view, GtkDropDown *chooser);

/* Sets the table for the chooser's item @index, and takes a reference to it. @func gives a row's
 * place on the timeline; if it is NULL, fnl_findings_get_evidence() does. */
void fnl_findings_link_set_table (FnlFindingsLink *self,
                                  guint index,
                                  FnlTable *table,
                                  FnlEvidenceFunc func);

/* Sets a table that only some traces have, such as one of samples. It becomes the chooser's last
 * item, named @title; a NULL @table removes that item. Returns whether the item was just added. */
gboolean fnl_findings_link_set_last_table (FnlFindingsLink *self,
                                           guint index,
                                           const char *title,
                                           FnlTable *table);
