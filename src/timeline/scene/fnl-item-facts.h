/* Describes an item in words, for its tooltip and for the Selection panel. */

#pragma once

#include "fnl-item.h"
#include "fnl-word-pattern.h"

/* One line of a description, such as "Length" and "2.5 ms". */
typedef struct
{
  char *label; /* empty if this is one more value for the previous fact's label */
  char *value;
  gboolean is_detail; /* shown in the Selection panel, but not in tooltips */
  FnlItem link;       /* the item that the value links to, or FNL_NO_ITEM */
  char *file;         /* the source file that the value links to, or NULL */
  guint32 line;
} FnlFact;

/* The name of @item, or "" when @session does not have it. */
char *fnl_item_dup_title (const FnlItem *item, const FnlSession *session);

/* Returns the FnlFacts about @item, the most important first. @waits matches the names of timers
 * that count as waits; see fnl_wait_names_new(). */
GArray *fnl_item_list_facts (const FnlItem *item,
                             const FnlSession *session,
                             const FnlWordPattern *waits);

/* These create a list of FnlFact and append to it. The fact that is returned has no link yet, and
 * the pointer is valid until the next one is added. */
GArray *fnl_facts_new (void);
FnlFact *fnl_facts_add (GArray *facts, const char *label, const char *value);

/* Adds the fact "Source", which links to @line of @file, unless @file is NULL. */
void fnl_facts_add_source (GArray *facts, const char *file, guint32 line, gboolean is_detail);

/* Returns plain text: @title, and then a line for each fact. */
char *fnl_facts_dup_text (const GArray *facts, const char *title);

/* Joins the NULL-terminated @names as "A, B", or as "A, B and 3 others" if they are only the first
 * of @n_names. */
char *fnl_names_join (const GPtrArray *names, guint n_names);

/* Formats a fence's @name and @value as "Uploaded 88", or as "Semaphore 4 = 88" if the name ends in
 * a digit. */
char *fnl_fence_dup_value_text (const char *name, guint64 value);
