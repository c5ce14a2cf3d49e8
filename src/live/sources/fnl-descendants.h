/* Finds the processes that a launched program has started, even after their parents have exited.
 * They are recognised by an environment variable that they inherit. */

#pragma once

#include <glib.h>

/* The ids (GPid) of the processes that have @variable, "NAME=VALUE", in their environment. Services
 * that outlive the programs they serve, such as Wine's, are left out. @may_lack_some is set if a
 * process had no environment to read, as in the middle of an exec; it may be NULL. */
GArray *fnl_descendants_list (const char *variable, gboolean *may_lack_some);

/* Identifies a process. The start time guards against the pid being reused. */
typedef struct
{
  GPid pid;
  gint64 start_time;
} FnlDescendant;

/* Adds @pid to an array of FnlDescendant, unless it is there. */
void fnl_descendants_add (GArray *descendants, GPid pid);

/* Adds the children of @ancestor, their children and so on, parents first, whatever their
 * environment. Shared services such as Wine's are left out, and so are daemons, which have left our
 * Unix session. */
void fnl_descendants_add_attached (GArray *descendants, GPid ancestor);

/* Sends a signal, which may be 0, to those of @descendants that still run. Returns whether any
 * does. */
gboolean fnl_descendants_signal (const GArray *descendants, int signal_number);

/* The kernel's name for @pid, which has at most 15 bytes, or "" if the process has gone. */
char *fnl_descendants_dup_name (GPid pid);
