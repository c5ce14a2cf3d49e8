#include "config.h"

#include "fnl-test-gpu-scene.h"
#include "fnl-test-session.h"
#include "fnl-test-table.h"
#include "fnl-test.h"
#include "test-analysis.h"

#include <math.h>

#include "fnl-treemap-layout.h"
#include "gpu-memory/fnl-gpu-memory-difference.h"

#define TOLERANCE 1e-6

static void
test_tables (void)
{
  g_autoptr (FnlGpuMemorySnapshot) snapshot = gpu_scene_new_snapshot (0, 5 * GIB, "Upload");
  g_autoptr (FnlGpuMemorySnapshot) small = gpu_scene_new_snapshot (0, MIB, "Upload");

  fnl_test_assert_table (fnl_heap_table_new (snapshot, 0), "name,side,budget_bytes,used_bytes",
                         "Video|Device|16.0\u00a0GiB|6.1\u00a0GiB\nSystem|Host||8.0\u00a0MiB\n");
  fnl_test_assert_table (fnl_pool_table_new (snapshot, FNL_GPU_MEMORY_HIDE_EMPTY_POOLS),
                         "name,fragmentation", "Textures|25.0%\nTransient|0.0%\nStaging|0.0%\n");
  fnl_test_assert_table (fnl_gpu_allocation_table_new (snapshot, 0), "name,bytes,flags",
                         "Terrain|5.0\u00a0GiB|ShaderRead | CopyWrite\n"
                         "(unnamed)|1.0\u00a0GiB|None\n"
                         "Depth|64.0\u00a0MiB|DepthStencil\n"
                         "Upload|8.0\u00a0MiB|ShaderReadWrite | 0x100000\n");
  fnl_test_assert_table (fnl_gpu_allocation_table_new (snapshot, FNL_GPU_MEMORY_HIDE_IMAGES),
                         "name", "Depth\nUpload\n");
  fnl_test_assert_table (fnl_gpu_allocation_table_new (small, FNL_GPU_MEMORY_FOR_REPORT),
                         "name,kind",
                         "(unnamed)|image\nDepth|image\nUpload|buffer\nTerrain|image\n");
  fnl_test_assert_table (fnl_gpu_allocation_table_new (
                             snapshot, FNL_GPU_MEMORY_HIDE_BUFFERS | FNL_GPU_MEMORY_HIDE_TRANSIENT),
                         "name", "Terrain\n(unnamed)\n");
}

static void
test_difference (void)
{
  g_autoptr (FnlGpuMemorySnapshot) before = gpu_scene_new_snapshot (0, GIB, "Old");
  g_autoptr (FnlGpuMemorySnapshot) after = gpu_scene_new_snapshot (1, 6 * GIB, "New");
  FnlTable *table = fnl_gpu_memory_difference_new (before, after, 0);
  guint64 gained, lost;

  fnl_gpu_memory_difference_get_totals (table, &gained, &lost);
  g_assert_cmpuint (gained, ==, 5 * GIB + 8 * MIB);
  g_assert_cmpuint (lost, ==, 8 * MIB);
  fnl_test_assert_table (
      table, "name,change,change_bytes",
      "Terrain|Grew|5.0\u00a0GiB\nOld|Went|8.0\u00a0MiB\nNew|Appeared|8.0\u00a0MiB\n");
  fnl_test_assert_table (fnl_gpu_memory_difference_new (after, before, 0), "name,change",
                         "Terrain|Shrank\nNew|Went\nOld|Appeared\n");
  fnl_test_assert_table (fnl_gpu_memory_difference_new (after, after, 0), "name", "");
}

static void
test_treemap_sizes (void)
{
  g_autoptr (FnlGpuMemorySnapshot) snapshot = gpu_scene_new_snapshot (0, 5 * GIB, "Upload");
  g_autoptr (FnlTreemap) all = fnl_treemap_new (snapshot, FNL_GPU_MEMORY_DEVICE, 0);
  g_autoptr (FnlTreemap) used =
      fnl_treemap_new (snapshot, FNL_GPU_MEMORY_DEVICE, FNL_GPU_MEMORY_HIDE_UNUSED);
  const FnlTreemapNode *textures = fnl_treemap_get (all, fnl_treemap_find (all, 0, FNL_ID_NONE));
  const FnlTreemapNode *unused = fnl_treemap_get (all, textures->first_child + 1);

  g_assert_cmpfloat (fnl_treemap_get (all, FNL_TREEMAP_ROOT)->size, ==, 8 * GIB + 64 * MIB);
  g_assert_cmpfloat (fnl_treemap_get (used, FNL_TREEMAP_ROOT)->size, ==, 6 * GIB + 64 * MIB);
  g_assert_cmpint (unused->kind, ==, FNL_TREEMAP_UNUSED);
  g_assert_cmpfloat (unused->size, ==, 2 * GIB);
  g_assert_cmpuint (fnl_treemap_find (all, 2, 3), ==, FNL_TREEMAP_NO_NODE);
}

/* The example of the paper that describes the layout. */
static void
test_treemap_is_squarified (void)
{
  static const guint64 sizes[] = { 6, 6, 4, 3, 2, 2, 1 };
  static const double widths[] = { 300, 300, 1200.0 / 7, 900.0 / 7, 120, 120, 60 };
  g_autoptr (FnlGpuMemorySnapshot) snapshot =
      fnl_gpu_memory_snapshot_new (0, FNL_GPU_MEMORY_FLAGS_O3DE);
  g_autoptr (FnlTreemap) treemap = NULL;
  g_autoptr (GArray) cells = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
    g_array_append_vals (snapshot->pools, &(FnlGpuMemoryPool){ "Pool", .allocated = sizes[i] }, 1);

  treemap = fnl_treemap_new (snapshot, FNL_GPU_MEMORY_HOST, 0);
  cells = fnl_treemap_lay_out (treemap, FNL_TREEMAP_ROOT, (FnlTreemapRect){ 0, 0, 600, 400 }, 0);

  for (guint i = 0; i < G_N_ELEMENTS (widths); i++)
    g_assert_cmpfloat_with_epsilon (fnl_treemap_cells_find_node (cells, i + 1)->rect.width,
                                    widths[i], TOLERANCE);
}

static double
get_area (FnlTreemapRect rect)
{
  return rect.width * rect.height;
}

static double
get_overlap (FnlTreemapRect a, FnlTreemapRect b)
{
  return fmax (0, fmin (a.x + a.width, b.x + b.width) - fmax (a.x, b.x))
         * fmax (0, fmin (a.y + a.height, b.y + b.height) - fmax (a.y, b.y));
}

/* Its area is its share of its parent's, and it lies within that, clear of its siblings. */
static void
check_cell (const FnlTreemap *treemap, const GArray *cells, guint index, FnlTreemapRect whole)
{
  const FnlTreemapCell *cell = &g_array_index (cells, FnlTreemapCell, index);
  const FnlTreemapNode *node = fnl_treemap_get (treemap, cell->node);
  FnlTreemapRect room = whole;
  double size = 0;

  if (node->parent != FNL_TREEMAP_ROOT)
    {
      const FnlTreemapCell *parent = fnl_treemap_cells_find_node (cells, node->parent);

      room = parent->rect;
      room.y += parent->title_height;
      room.height -= parent->title_height;
    }

  for (guint i = 0; i < cell->n_nodes; i++)
    size += node[i].size;

  g_assert_cmpfloat_with_epsilon (
      get_area (cell->rect), get_area (room) * size / fnl_treemap_get (treemap, node->parent)->size,
      TOLERANCE);
  g_assert_cmpfloat_with_epsilon (get_overlap (cell->rect, room), get_area (cell->rect), TOLERANCE);

  for (const FnlTreemapCell *other = cell - index; other < cell; other++)
    if (fnl_treemap_get (treemap, other->node)->parent == node->parent)
      g_assert_cmpfloat (get_overlap (cell->rect, other->rect), <, TOLERANCE);
}

static gboolean
is_shown (const FnlTreemap *treemap, const GArray *cells, guint node)
{
  const FnlTreemapCell *cell = fnl_treemap_cells_find_node (cells, node);
  guint parent = fnl_treemap_get (treemap, node)->parent;

  if (cell != NULL)
    return TRUE;

  /* Else it must be inside something that is too small to be laid out. */
  while (parent != FNL_TREEMAP_ROOT && (cell = fnl_treemap_cells_find_node (cells, parent)) == NULL)
    parent = fnl_treemap_get (treemap, parent)->parent;

  return cell != NULL && (cell->n_nodes > 1 || get_area (cell->rect) < 30);
}

static void
test_treemap_property (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (6);

  for (guint32 seed = 1; seed <= 200; seed++)
    {
      g_autoptr (FnlGpuMemorySnapshot) snapshot =
          gpu_scene_new_random_snapshot (seed, g_rand_int_range (rand, 0, 400));
      g_autoptr (FnlTreemap) treemap = fnl_treemap_new (snapshot, FNL_GPU_MEMORY_DEVICE,
                                                        seed % 2 ? FNL_GPU_MEMORY_HIDE_UNUSED : 0);
      double width = g_rand_double_range (rand, 1, 2000);
      FnlTreemapRect whole = { 3, 7, width, g_rand_double_range (rand, 1, 1000) };
      g_autoptr (GArray) cells =
          fnl_treemap_lay_out (treemap, FNL_TREEMAP_ROOT, whole, seed % 3 ? 17 : 0);

      for (guint i = 0; i < cells->len; i++)
        check_cell (treemap, cells, i, whole);

      for (guint i = 0; i < snapshot->allocations->len; i++)
        {
          const FnlGpuMemoryAllocation *allocation =
              &g_array_index (snapshot->allocations, FnlGpuMemoryAllocation, i);
          guint node = fnl_treemap_find (treemap, allocation->pool, i);

          if (g_array_index (snapshot->pools, FnlGpuMemoryPool, allocation->pool).side
              == FNL_GPU_MEMORY_HOST)
            g_assert_cmpuint (node, ==, FNL_TREEMAP_NO_NODE);
          else
            {
              g_assert_cmpfloat (fnl_treemap_get (treemap, node)->size, ==, allocation->size);
              g_assert_true (is_shown (treemap, cells, node));
            }
        }
    }
}

void
add_gpu_memory_tests (void)
{
  g_test_add_func ("/memory/tables", test_tables);
  g_test_add_func ("/memory/difference", test_difference);
  g_test_add_func ("/memory/treemap/sizes", test_treemap_sizes);
  g_test_add_func ("/memory/treemap/is-squarified", test_treemap_is_squarified);
  g_test_add_func ("/memory/treemap/property", test_treemap_property);
}
