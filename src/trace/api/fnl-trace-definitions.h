/* Names and other facts that every viewer needs, however late it attaches. */

#pragma once

#include "fnl-trace-core.h"
#include "fnl-wire-writer.h"

/* Replaces the definition with the same key. With FNL_TRACE_KEY_CONTENT it returns the id, which is
 * 0 if there is no memory. Problems with the same key add up their counts. */
uint32_t fnl_trace_definitions_add (FnlTraceKey key, const FnlWireRecord *record);

/* Removes a definition for viewers that attach later. Those that listen now still get it. */
void fnl_trace_definitions_forget (FnlTraceKey key, const FnlWireRecord *record);

/* Adds @count to a problem that makes figures short or wrong. */
void fnl_trace_definitions_add_loss (const char *code, const char *message, uint64_t count);

/* Whether the game itself, and not only a layer, has used the site of a scope. */
bool fnl_trace_definitions_has_game_site (void);

/* The first writes the definitions that were added since its last call, the second all of them. */
void fnl_trace_definitions_write_new (FnlWireOutput *output);
void fnl_trace_definitions_write_all (FnlWireOutput *output);

/* Held across a fork, so that the child gets a consistent list. */
void fnl_trace_definitions_lock (void);
void fnl_trace_definitions_unlock (void);
