/* Work that gives way to drawing the window and to taking in a live game. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* g_task_run_in_thread() at a low priority, which the job's parallel loops have too. */
void fnl_run_at_low_priority (GTask *task, GTaskThreadFunc func);

G_END_DECLS
