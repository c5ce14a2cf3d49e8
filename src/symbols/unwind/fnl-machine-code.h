/* Looks at x86-64 instructions where the unwind rules do not say enough. For the thread that
 * unwinds. */

#pragma once

#include "fnl-symbols-private.h"

/* Whether a call instruction may have its last byte at @place. @target gets the callee's address in
 * the module, or 0 if that is not known. */
gboolean fnl_code_is_call (FnlCodePlace place, guint64 *target);

/* How many bytes the prologue of @function seems to reserve for variables, on its way to the
 * address @end. */
guint32 fnl_code_measure_variables (FnlCodePlace function, guint64 end);
