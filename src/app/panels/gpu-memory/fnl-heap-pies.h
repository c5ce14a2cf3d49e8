/* For each heap of a snapshot, a pie of allocated over budget with its figures. */

#pragma once

#include <gtk/gtk.h>

#include "fnl-gpu-memory.h"

G_BEGIN_DECLS

#define FNL_TYPE_HEAP_PIES (fnl_heap_pies_get_type ())
G_DECLARE_FINAL_TYPE (FnlHeapPies, fnl_heap_pies, FNL, HEAP_PIES, GtkBox)

void fnl_heap_pies_set_snapshot (FnlHeapPies *self, const FnlGpuMemorySnapshot *snapshot);

G_END_DECLS
