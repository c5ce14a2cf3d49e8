/* The names that a JIT writes to perf-PID.map: on each line a start and a size in hexadecimal,
 * and a name. */

#pragma once

#include <glib.h>

typedef struct _FnlJitMap FnlJitMap;

/* Makes the map for the process @pid, which began at @started, a time from g_get_real_time(). */
FnlJitMap *fnl_jit_map_new (const char *folder, GPid pid, gint64 started);
void fnl_jit_map_free (FnlJitMap *self);

/* Reads any lines that were appended to the file, and returns the newest name for @address, or
 * NULL. The name is valid until the next call. */
const char *fnl_jit_map_find (FnlJitMap *self, guint64 address);
