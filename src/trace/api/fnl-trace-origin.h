/* Where in the game a scope was begun or ended by hand. When a thread has one end too many, the
 * sender uses this to find out which end it was.
 *
 * A *function* is the low 32 bits of the address of the caller's __func__, or 0 if the call did not
 * go through the macros of <fenceline/trace.h>. A begin records only that. An end records an
 * *origin*: one word with its function, its *place* (the low bits of its return address), and three
 * flags in which the sender notes its verdict on that end. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

#define FNL_TRACE_PLACE_MASK ((UINT32_C (1) << 29) - 1)

/* The sender has looked ahead from this end, or from an earlier one, and need not do so again. */
#define FNL_TRACE_ORIGIN_JUDGED (UINT64_C (1) << 61)
/* This end closes no scope. */
#define FNL_TRACE_ORIGIN_EXTRA (UINT64_C (1) << 62)
/* This end closes a scope, but another end fits that scope as well. */
#define FNL_TRACE_ORIGIN_UNCERTAIN (UINT64_C (1) << 63)

/* The function, and the whole origin, of the scopes that the library itself puts around waits. */
#define FNL_TRACE_WAIT_FUNCTION 1

/* The origin of the call that entered the function in which this macro is used. */
#define FNL_TRACE_ORIGIN_OF_CALLER(function)                                                       \
  ((uint64_t) ((uintptr_t) __builtin_return_address (0) & FNL_TRACE_PLACE_MASK) << 32              \
   | fnl_trace_function_from_name (function))

static inline uint32_t
fnl_trace_function_from_name (const char *name)
{
  return (uint32_t) (uintptr_t) name;
}

static inline uint32_t
fnl_trace_origin_get_function (uint64_t origin)
{
  return (uint32_t) origin;
}

static inline uint32_t
fnl_trace_origin_get_place (uint64_t origin)
{
  return (uint32_t) (origin >> 32) & FNL_TRACE_PLACE_MASK;
}

/* Whether the end with @origin is known to be in @function. */
static inline bool
fnl_trace_origin_is_in (uint64_t origin, uint32_t function)
{
  return function != 0 && function == fnl_trace_origin_get_function (origin);
}
