/* Display names for the things in a GPU memory snapshot. */

#pragma once

#include "fnl-gpu-memory.h"

const char *fnl_gpu_memory_side_get_title (FnlGpuMemorySide side);

/* Returns @name, or "(unnamed)" if it is NULL or empty. */
const char *fnl_gpu_memory_name_or_placeholder (const char *name);

/* The bind flags spelled out: "ShaderRead | CopyWrite". */
char *fnl_gpu_memory_dup_flags (FnlGpuMemoryFlagSet set, FnlAllocationKind kind, guint64 flags);
