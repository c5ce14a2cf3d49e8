/* GLib aborts when memory runs out, and other libraries may crash. Scripts need better. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* From now on, running out of memory ends the program with a message and @status. */
void fnl_out_of_memory_watch (int status);

G_END_DECLS
