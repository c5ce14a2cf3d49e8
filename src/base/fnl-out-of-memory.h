/* Turns running out of memory into a message and an exit status that scripts can tell from a crash.
 */

#pragma once

#include <glib.h>

/* From now on, running out of memory ends the program with a message and @status. */
void fnl_out_of_memory_watch (int status);
