/* Remembers which places in the game end which scopes, and rates how well an end fits a scope that
 * was begun by hand. fnl-trace-origin.h explains places and functions. */

#pragma once

#include <stdbool.h>

#include "api/fnl-trace-origin.h"

typedef struct
{
  uint32_t key;      /* stands for the scope's site, or for its name without the digits */
  uint32_t function; /* the function in which the scope was begun */
} FnlTraceBegin;

/* From the best fit to the worst. The values are added up, as the cost of a way to pair ends. */
typedef enum
{
  FNL_TRACE_FIT_KNOWN,         /* this place has ended this scope before */
  FNL_TRACE_FIT_SAME_FUNCTION, /* the end is in the function that began the scope */
  FNL_TRACE_FIT_FOREIGN,
} FnlTraceFit;

/* The key of a scope that has @name, or @site if @name is NULL. */
uint32_t fnl_trace_pairs_make_key (uint32_t site, const char *name);

/* Notes that the end with @origin closed the scope with @key, and that no mistake showed. */
void fnl_trace_pairs_learn (uint32_t key, uint64_t origin);

FnlTraceFit fnl_trace_pairs_rate (FnlTraceBegin begin, uint64_t origin);

/* Whether the place of @origin has ended several different scopes, as one in a wrapper does. */
bool fnl_trace_pairs_is_shared (uint64_t origin);
