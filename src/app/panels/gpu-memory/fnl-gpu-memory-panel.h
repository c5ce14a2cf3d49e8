/* A snapshot of GPU memory: its heaps, pools and allocations, their treemaps, and how it differs
 * from another. */

#pragma once

#include "panels/fnl-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_GPU_MEMORY_PANEL (fnl_gpu_memory_panel_get_type ())
G_DECLARE_FINAL_TYPE (FnlGpuMemoryPanel, fnl_gpu_memory_panel, FNL, GPU_MEMORY_PANEL, FnlPanel)

G_END_DECLS
