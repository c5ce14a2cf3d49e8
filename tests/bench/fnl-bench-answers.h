/* Times what the window asks of a trace that it has just opened from the cache. */

#pragma once

#include "fnl-bench.h"

/* In milliseconds. */
typedef struct
{
  FnlBenchSpread whole_table; /* the default Timers table of the whole trace */
  FnlBenchSpread range_table; /* of random ranges */
  FnlBenchSpread verdict;     /* F8: the list of hitches, and the explanation of one */
} FnlBenchAnswers;

/* The two traces take turns. Each answer is the first after opening the trace, which comes after a
 * call of @prepare unless that is NULL. */
void fnl_bench_time_answers (const char *const paths[2],
                             void (*prepare) (void),
                             FnlBenchAnswers answers[2]);
