/* A table of labels and their values. */

#pragma once

#include "fnl-table.h"

G_BEGIN_DECLS

/* Appends copies of both to @texts. */
void fnl_facts_add (GPtrArray *texts, const char *label, const char *value);

/* Takes @texts, which holds a label, its value, the next label and so on. */
FnlTable *fnl_facts_table_new (const char *label_title, const char *value_title, GPtrArray *texts);

G_END_DECLS
