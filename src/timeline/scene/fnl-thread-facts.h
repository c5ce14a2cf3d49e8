/* The parts of an item's description that only a thread's stretches and sampled calls have. The
 * @facts are FnlFact. */

#pragma once

#include "fnl-item-facts.h"

char *fnl_thread_item_dup_title (const FnlItem *item, FnlRange range, const FnlSession *session);

/* How much of @call was sampled, and how much was blocked. */
void fnl_facts_add_call_figures (GArray *facts, const FnlItem *call, const FnlSession *session);

/* The caller, the module and the line of @call. */
void fnl_facts_add_call_place (GArray *facts, const FnlItem *call, const FnlSession *session);

/* Details with each frame of the stack of @item, from the innermost on. */
void fnl_facts_add_stack (GArray *facts,
                          const FnlItem *item,
                          FnlRange range,
                          const FnlSession *session);
