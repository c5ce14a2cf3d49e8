/* Describes an item in words, for its tooltip and for the Selection panel. */

#pragma once

#include "fnl-item.h"

/* One line of a description, such as "Length" and "2.5 ms". */
typedef struct
{
  char *label;
  char *value;
} FnlFact;

/* The name of @item, or "" when @session does not have it. */
char *fnl_item_dup_title (const FnlItem *item, const FnlSession *session);

/* All that is known of @item (FnlFact): times, arguments, source location and relatives. */
GArray *fnl_item_list_facts (const FnlItem *item, const FnlSession *session);

/* "A, B", or "A, B and 3 others" if @names (null-terminated) are only the first of @n_names. */
char *fnl_names_join (const GPtrArray *names, guint n_names);
