/* Describes an item in words, for its tooltip and for the Selection panel. */

#pragma once

#include "fnl-item.h"
#include "fnl-word-pattern.h"

/* One line of a description, such as "Length" and "2.5 ms". */
typedef struct
{
  char *label; /* empty for a further value of the fact before */
  char *value;
  gboolean is_detail; /* a tooltip leaves it out */
  FnlItem link;       /* what the value names, or FNL_NO_ITEM */
  char *file;         /* the place in the source that the value names; or NULL */
  guint32 line;
} FnlFact;

/* The name of @item, or "" when @session does not have it. */
char *fnl_item_dup_title (const FnlItem *item, const FnlSession *session);

/* All that is known of @item (FnlFact): lengths and causes first, then relatives, arguments and
 * moments. @waits are the names of waits, from fnl_wait_names_new(). */
GArray *fnl_item_list_facts (const FnlItem *item,
                             const FnlSession *session,
                             const FnlWordPattern *waits);

/* An empty list of facts, and a way to add to it. The fact that is returned has no link, and lasts
 * until the next is added. */
GArray *fnl_facts_new (void);
FnlFact *fnl_facts_add (GArray *facts, const char *label, const char *value);

/* @title, then a line for each fact. */
char *fnl_facts_dup_text (const GArray *facts, const char *title);

/* "A, B", or "A, B and 3 others" if @names (null-terminated) are only the first of @n_names. */
char *fnl_names_join (const GPtrArray *names, guint n_names);

/* Such as "Uploaded 88", or "Semaphore 4 = 88" where @name ends in a number of its own. */
char *fnl_fence_dup_value_text (const char *name, guint64 value);
