/* Shows findings in a table view, where choosing a row takes the timeline to its evidence. */

#pragma once

#include "fnl-findings.h"
#include "fnl-panel.h"

typedef FnlItem (*FnlEvidenceFunc) (const FnlTable *table, guint row);

typedef struct _FnlFindingsLink FnlFindingsLink;

/* The link is freed with @panel. With a @chooser, each of its items stands for one table. */
FnlFindingsLink *fnl_findings_link_new (gpointer panel, FnlTableView *view, GtkDropDown *chooser);

/* Takes a reference to @table, for the chooser's item @index. A NULL @func is for plain findings.
 */
void fnl_findings_link_set_table (FnlFindingsLink *self,
                                  guint index,
                                  FnlTable *table,
                                  FnlEvidenceFunc func);

/* For a table that only some traces have, such as one of samples: adds the chooser's last item
 * under
 * @title, or removes it if @table is NULL. Returns whether the item is new. */
gboolean fnl_findings_link_set_last_table (FnlFindingsLink *self,
                                           guint index,
                                           const char *title,
                                           FnlTable *table);
