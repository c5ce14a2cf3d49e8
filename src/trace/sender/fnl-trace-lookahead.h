/* Tells whether a thread lacks an fnl_trace_end(), from its entries that are not drained yet. */

#pragma once

#include "fnl-trace-cursor.h"

typedef enum
{
  FNL_TRACE_BALANCE_UNKNOWN, /* not known until the thread records more */
  FNL_TRACE_BALANCE_EVEN,    /* nothing shows that an end is missing */
  FNL_TRACE_BALANCE_SHORT,
} FnlTraceBalance;

/* Reads ahead with @cursor to find whether @thread lacks an end. The thread must have an open
 * scope. @is_final says that it will record no more. */
FnlTraceBalance fnl_trace_look_ahead (const FnlTraceThread *thread,
                                      FnlTraceCursor *cursor,
                                      bool is_final);
