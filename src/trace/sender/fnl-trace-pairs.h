/* Remembers which call sites ("places") of fnl_trace_end() close which scopes, and rates how well
 * an end fits a scope from fnl_trace_begin(). See also fnl-trace-origin.h. */

#pragma once

#include <stdbool.h>

#include "api/fnl-trace-origin.h"

typedef struct
{
  uint32_t key;      /* identifies the scope: its site id, or a hash of its name without digits */
  uint32_t function; /* the function in which the scope was begun */
} FnlTraceBegin;

/* How well an end fits a scope, from best to worst. The values are summed to give the cost of one
 * way of pairing ends with scopes. */
typedef enum
{
  FNL_TRACE_FIT_KNOWN,         /* this call site has ended this scope before */
  FNL_TRACE_FIT_SAME_FUNCTION, /* the end is in the function that began the scope */
  FNL_TRACE_FIT_FOREIGN,
} FnlTraceFit;

/* Returns the number that identifies a scope: a hash of @name, or @site if @name is NULL. */
uint32_t fnl_trace_pairs_make_key (uint32_t site, const char *name);

/* Remembers that the call site in @origin closes the scope with @key. Call this only if the pairing
 * showed no mistake. */
void fnl_trace_pairs_learn (uint32_t key, uint64_t origin);

FnlTraceFit fnl_trace_pairs_rate (FnlTraceBegin begin, uint64_t origin);

/* Whether the call site in @origin has ended several different scopes, as a wrapper does. */
bool fnl_trace_pairs_is_shared (uint64_t origin);
