/* Finds the processes that a launched program has started, also once their parents have exited.
 * They are known by a variable that they inherit. */

#pragma once

#include <glib.h>

/* The ids (GPid) of the processes that have @variable, "NAME=VALUE", in their environment. Services
 * that outlive the programs they serve, such as Wine's, are left out. @may_lack_some is set if a
 * process had no environment to read, as in the middle of an exec; it may be NULL. */
GArray *fnl_descendants_list (const char *variable, gboolean *may_lack_some);

/* The kernel's name for @pid, which has at most 15 bytes, or "" if the process has gone. */
char *fnl_descendants_dup_name (GPid pid);
