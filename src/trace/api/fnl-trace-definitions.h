/* Definitions: records with the names and other facts that every viewer needs. They are kept, so
 * that a viewer that attaches late gets them too. */

#pragma once

#include "fnl-trace-core.h"
#include "fnl-wire-writer.h"

/* Adds a definition, in place of any with the same key; a repeated problem adds to the earlier
 * count. With FNL_TRACE_KEY_CONTENT an equal definition is reused, and the result is its id, or 0
 * if there is no memory. */
uint32_t fnl_trace_definitions_add (FnlTraceKey key, const FnlWireRecord *record);

/* Removes a definition for viewers that attach later. Those that are attached still get it. */
void fnl_trace_definitions_forget (FnlTraceKey key, const FnlWireRecord *record);

/* Adds @count to the problem @code, and marks it as a loss: one that makes figures short or
 * wrong. */
void fnl_trace_definitions_add_loss (const char *code, const char *message, uint64_t count);

/* Whether any scope site was defined by the game itself, and not by a layer. */
bool fnl_trace_definitions_has_game_site (void);

/* _write_new() writes the definitions that were added since its last call, and _write_all() writes
 * every definition. */
void fnl_trace_definitions_write_new (FnlWireOutput *output);
void fnl_trace_definitions_write_all (FnlWireOutput *output);

/* The lock of the definitions. It is held across a fork, so that the child gets a consistent
 * list. */
void fnl_trace_definitions_lock (void);
void fnl_trace_definitions_unlock (void);
