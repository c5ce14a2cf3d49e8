/* Made-up GPU passes and memory. */

#pragma once

#include "build/fnl-builder.h"

#define GIB (G_GUINT64_CONSTANT (1) << 30)
#define MIB (G_GUINT64_CONSTANT (1) << 20)

/* A thread, a graphics queue and a compute queue. */
FnlBuilder *gpu_scene_new (void);

/* Adds a frame of 20 ms, whose passes run during the next one. In ms from its start:
 *
 *   graphics  Scene 20 to 23 + @main_ms, holding Shadows 20-22, an empty Marker at 22, and Main
 * from 23 compute   Cull 19-21, in even frames only
 *
 * Shadows has 300 vertices. Main has 900, 1000 pixel invocations, and keeps 75 of 300 primitives.
 */
void gpu_scene_add_frame (FnlBuilder *builder, int number, int main_ms);

/* Pool         side    allocated  holds
 * Textures     device  8 GiB      Terrain (image, @terrain_size), one unnamed image of 1 GiB
 * Transient    device  64 MiB     Depth (image, 64 MiB)
 * Staging      host    32 MiB     @staged_name (buffer, 8 MiB)
 * Spare        host    0 */
FnlGpuMemorySnapshot *gpu_scene_new_snapshot (FnlTime time,
                                              guint64 terrain_size,
                                              const char *staged_name);

/* Sizes from 1 byte to 16 MiB, in up to 20 pools. */
FnlGpuMemorySnapshot *gpu_scene_new_random_snapshot (guint32 seed, guint n_allocations);
