/* Describes the items of a thread that are not spans: sampled calls, and stretches of running,
 * ready or blocked time. The @facts are FnlFact. */

#pragma once

#include "fnl-item-facts.h"

char *fnl_thread_item_dup_title (const FnlItem *item, FnlRange range, const FnlSession *session);

/* Adds the time that @call was on the CPU, estimated from samples, and the time it was blocked. */
void fnl_facts_add_call_figures (GArray *facts, const FnlItem *call, const FnlSession *session);

/* Adds the caller, the module and the source line of @call. */
void fnl_facts_add_call_place (GArray *facts, const FnlItem *call, const FnlSession *session);

/* Adds a fact for each frame of the stack of @item, innermost first. Tooltips leave these out. */
void fnl_facts_add_stack (GArray *facts,
                          const FnlItem *item,
                          FnlRange range,
                          const FnlSession *session);
