/* Tells a return address from other numbers on a stack, by the instruction that ends before it. */

#pragma once

#include "fnl-symbols-private.h"

/* Whether a call may end at @place, which is its last byte. @target gets the address in the module
 * of what it calls, or 0 if that is not known. For the thread that unwinds. */
gboolean fnl_call_site_check (FnlCodePlace place, guint64 *target);
