/* Runs background work at a low priority, so that drawing and live capture come first. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* Like g_task_run_in_thread(), but the job and its parallel loops run at a low priority. */
void fnl_run_at_low_priority (GTask *task, GTaskThreadFunc func);

G_END_DECLS
