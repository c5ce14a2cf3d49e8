/* Inspects x86-64 instructions where the unwind rules do not say enough. Only the thread that
 * unwinds may call these functions. */

#pragma once

#include "fnl-symbols-private.h"

/* Whether a call instruction may have its last byte at @place. @target gets the callee's address in
 * the module, or 0 if that is not known. */
gboolean fnl_code_is_call (FnlCodePlace place, guint64 *target);

/* Estimates how many bytes of stack the prologue of @function reserves for local variables. Only
 * the code before the address @end is searched. */
guint32 fnl_code_measure_variables (FnlCodePlace function, guint64 end);
