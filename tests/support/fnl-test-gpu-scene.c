#include "config.h"

#include "fnl-test-gpu-scene.h"

#include <math.h>

#define MS FNL_MILLISECOND

enum
{
  THREAD,
  GRAPHICS,
  COMPUTE,
};

FnlBuilder *
gpu_scene_new (void)
{
  FnlBuilder *builder = fnl_builder_new ();

  fnl_builder_set_format (builder, "test");
  fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Game");
  fnl_builder_add_track (builder, FNL_TRACK_GPU_QUEUE, "Graphics");
  fnl_builder_add_track (builder, FNL_TRACK_GPU_QUEUE, "Compute");

  return builder;
}

static void
add_pass (FnlBuilder *builder,
          FnlTrackId queue,
          int frame,
          const char *name,
          int start,
          int end,
          FnlPipelineStatistics statistics)
{
  g_autoptr (GByteArray) args = g_byte_array_new ();

  fnl_args_add_frame (args, frame);
  fnl_args_add_statistics (args, &statistics);
  fnl_track_writer_add_span (
      fnl_builder_get_track (builder, queue), (frame * 20 + start) * MS, (frame * 20 + end) * MS,
      fnl_builder_intern_timer (builder, FNL_TRACK_GPU_QUEUE, name, -1), fnl_args_view (args));
}

void
gpu_scene_add_frame (FnlBuilder *builder, int number, int main_ms)
{
  fnl_builder_add_frame (builder, FNL_FRAME_GAME,
                         (FnlRange){ number * 20 * MS, (number + 1) * 20 * MS }, number);

  add_pass (builder, GRAPHICS, number, "Shadows", 20, 22, (FnlPipelineStatistics){ { 300 } });
  add_pass (builder, GRAPHICS, number, "Main", 23, 23 + main_ms,
            (FnlPipelineStatistics){ { 900, 0, 0, 300, 75, 1000 } });
  add_pass (builder, GRAPHICS, number, "Scene", 20, 23 + main_ms, (FnlPipelineStatistics){ 0 });
  fnl_track_writer_add_span (fnl_builder_get_track (builder, GRAPHICS), (number * 20 + 22) * MS + 1,
                             (number * 20 + 22) * MS + 1,
                             fnl_builder_intern_timer (builder, FNL_TRACK_GPU_QUEUE, "Marker", -1),
                             FNL_NO_ARGS);
  if (number % 2 == 0)
    add_pass (builder, COMPUTE, number, "Cull", 19, 21,
              (FnlPipelineStatistics){ .counts[FNL_STATISTIC_COMPUTE_INVOCATIONS] = 64 });

  for (FnlTrackId queue = GRAPHICS; queue <= COMPUTE; queue++)
    fnl_track_writer_settle (fnl_builder_get_track (builder, queue), (number * 20 + 39) * MS);
}

static void
add_allocation (FnlGpuMemorySnapshot *snapshot,
                const char *name,
                FnlAllocationKind kind,
                guint pool_index,
                guint64 size,
                guint64 flags)
{
  FnlGpuMemoryAllocation allocation = {
    fnl_interner_add (snapshot->names, name, strlen (name)), kind, pool_index, size, flags, NAN
  };
  FnlGpuMemoryPool *pool = &g_array_index (snapshot->pools, FnlGpuMemoryPool, pool_index);

  g_array_append_val (snapshot->allocations, allocation);
  pool->used += size;
  if (pool->heap != FNL_ID_NONE)
    g_array_index (snapshot->heaps, FnlGpuMemoryHeap, pool->heap).used += size;
}

FnlGpuMemorySnapshot *
gpu_scene_new_snapshot (FnlTime time, guint64 terrain_size, const char *staged_name)
{
  static const FnlGpuMemoryHeap heaps[] = {
    { "Video", FNL_GPU_MEMORY_DEVICE, 16 * GIB, 8 * GIB + 64 * MIB },
    { "System", FNL_GPU_MEMORY_HOST, 0, 32 * MIB },
  };
  static const FnlGpuMemoryPool pools[] = {
    { "Textures", FNL_GPU_MEMORY_DEVICE, 0, .allocated = 8 * GIB, .fragmentation = 0.25 },
    { "Transient", FNL_GPU_MEMORY_DEVICE, 0, .allocated = 64 * MIB },
    { "Staging", FNL_GPU_MEMORY_HOST, 1, .allocated = 32 * MIB },
    { "Spare", FNL_GPU_MEMORY_HOST, 1 },
  };
  FnlGpuMemorySnapshot *snapshot = fnl_gpu_memory_snapshot_new (time, FNL_GPU_MEMORY_FLAGS_O3DE);

  g_array_append_vals (snapshot->heaps, heaps, G_N_ELEMENTS (heaps));
  g_array_append_vals (snapshot->pools, pools, G_N_ELEMENTS (pools));
  add_allocation (snapshot, "Terrain", FNL_GPU_ALLOCATION_IMAGE, 0, terrain_size, 1 | 64);
  add_allocation (snapshot, "", FNL_GPU_ALLOCATION_IMAGE, 0, GIB, 0);
  add_allocation (snapshot, "Depth", FNL_GPU_ALLOCATION_IMAGE, 1, 64 * MIB, 24);
  add_allocation (snapshot, staged_name, FNL_GPU_ALLOCATION_BUFFER, 2, 8 * MIB, 24 | 1 << 20);

  return snapshot;
}

FnlGpuMemorySnapshot *
gpu_scene_new_random_snapshot (guint32 seed, guint n_allocations)
{
  static const char *const names[] = { "Textures", "Meshes", "Transient", "Constants" };
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  FnlGpuMemorySnapshot *snapshot =
      fnl_gpu_memory_snapshot_new (FNL_TIME_NONE, FNL_GPU_MEMORY_FLAGS_VULKAN);
  int n_pools = g_rand_int_range (rand, 1, 21);

  for (int i = 0; i < n_pools; i++)
    {
      FnlGpuMemoryPool pool = { names[i % 4],
                                i % 5 == 4 ? FNL_GPU_MEMORY_HOST : FNL_GPU_MEMORY_DEVICE,
                                FNL_ID_NONE };

      g_array_append_val (snapshot->pools, pool);
    }

  for (guint i = 0; i < n_allocations; i++)
    {
      char name[64];
      FnlAllocationKind kind = g_rand_int_range (rand, 0, 3);
      guint pool = g_rand_int_range (rand, 0, n_pools);

      g_snprintf (name, sizeof name, "Assets/Level%u/Item%u", i % 50, g_rand_int (rand));
      add_allocation (snapshot, name, kind, pool, exp2 (g_rand_double_range (rand, 0, 24)),
                      i % 256);
    }

  for (int i = 0; i < n_pools; i++)
    {
      FnlGpuMemoryPool *pool = &g_array_index (snapshot->pools, FnlGpuMemoryPool, i);

      pool->allocated = pool->used * g_rand_double_range (rand, 1, 1.5);
    }

  return snapshot;
}
