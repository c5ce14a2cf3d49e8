/* Identifies the call sites of fnl_trace_begin() and fnl_trace_end(). When a thread has one end too
 * many, the sender uses these to find out which end it was.
 *
 * A *function* is the low 32 bits of the address of the caller's __func__, or 0 if the call did not
 * go through the macros of <fenceline/trace.h>. A begin records only that. An end records an
 * *origin*: one word with its function, its *place* (the low bits of its return address), and three
 * flags in which the sender notes its decision about that end. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

#define FNL_TRACE_PLACE_MASK ((UINT32_C (1) << 29) - 1)

/* Set on an end once the sender has decided whether it is extra, so it is not examined again. */
#define FNL_TRACE_ORIGIN_JUDGED (UINT64_C (1) << 61)
/* Set on an end that the sender found to be one too many. It closes no scope. */
#define FNL_TRACE_ORIGIN_EXTRA (UINT64_C (1) << 62)
/* Set on an end if the sender is unsure that it paired that end with the right scope. */
#define FNL_TRACE_ORIGIN_UNCERTAIN (UINT64_C (1) << 63)

/* A made-up id of a calling function, for the scopes that the library itself puts around waits. It
 * is also the whole origin of their ends. */
#define FNL_TRACE_WAIT_FUNCTION 1

/* Packs the current function's return address and its caller's name, @function, into an origin: the
 * word that identifies the call site of an end. */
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

/* Whether the end call that @origin identifies is known to be in @function. */
static inline bool
fnl_trace_origin_is_in (uint64_t origin, uint32_t function)
{
  return function != 0 && function == fnl_trace_origin_get_function (origin);
}
