/* Tells whether a thread is one end short, from the entries that the sender has yet to drain. */

#pragma once

#include "fnl-trace-cursor.h"

typedef enum
{
  FNL_TRACE_BALANCE_UNKNOWN, /* later entries may tell */
  FNL_TRACE_BALANCE_EVEN,    /* nothing shows that an end is missing */
  FNL_TRACE_BALANCE_SHORT,
} FnlTraceBalance;

/* Reads on with @cursor. The thread must have an open scope. With @is_final, the thread will record
 * no more. */
FnlTraceBalance fnl_trace_look_ahead (const FnlTraceThread *thread,
                                      FnlTraceCursor *cursor,
                                      bool is_final);
