/* Saves a memory snapshot as the JSON of O3DE's GPU profiler. Data that the format cannot hold goes
 * under keys that start with "Fenceline", so that loading the file gives the same snapshot. */

#pragma once

#include "fnl-gpu-memory.h"

/* Saves @snapshot to @path, where "-" is standard output. A failure leaves an existing file as it
 * was. */
gboolean fnl_gpu_memory_snapshot_save (const FnlGpuMemorySnapshot *snapshot,
                                       const char *path,
                                       GError **error);
