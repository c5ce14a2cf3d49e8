/* A table of labels and their values. */

#pragma once

#include "fnl-table.h"

G_BEGIN_DECLS

/* Takes @texts, which holds a label, its value, the next label and so on. */
FnlTable *fnl_facts_table_new (const char *label_title, const char *value_title, GPtrArray *texts);

G_END_DECLS
