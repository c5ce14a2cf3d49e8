#include "config.h"

#include "fnl-treemap.h"

#include <glib/gi18n-lib.h>

#include "fnl-basics.h"
#include "fnl-gpu-memory-names.h"

#define N_KINDS (FNL_GPU_ALLOCATION_UNKNOWN + 1)

/* The allocations of one kind in one pool. */
typedef struct
{
  double size;
  guint n_allocations;
  guint node;
} Group;

static FnlTreemapNode *
get_node (FnlTreemap *self, guint node)
{
  return &g_array_index (self->nodes, FnlTreemapNode, node);
}

static const FnlGpuMemoryPool *
get_pool (const FnlTreemap *self, guint index)
{
  return &g_array_index (self->snapshot->pools, FnlGpuMemoryPool, index);
}

static int
compare_sizes (gconstpointer a, gconstpointer b, gpointer data)
{
  return FNL_COMPARE (((const FnlTreemapNode *) b)->size, ((const FnlTreemapNode *) a)->size);
}

static void
sort_children (FnlTreemap *self, guint parent)
{
  const FnlTreemapNode *node = get_node (self, parent);

  if (node->n_children > 1)
    g_qsort_with_data (get_node (self, node->first_child), node->n_children,
                       sizeof (FnlTreemapNode), compare_sizes, NULL);
}

static void
add_child (FnlTreemap *self,
           guint parent,
           FnlTreemapKind kind,
           guint pool,
           const char *name,
           double size)
{
  FnlTreemapNode child = { name, size, kind, pool, FNL_ID_NONE, parent };

  if (size <= 0)
    return;

  if (get_node (self, parent)->n_children++ == 0)
    get_node (self, parent)->first_child = self->nodes->len;

  g_array_append_val (self->nodes, child);
}

static double
get_listed_size (const Group *groups)
{
  return groups[FNL_GPU_ALLOCATION_BUFFER].size + groups[FNL_GPU_ALLOCATION_IMAGE].size
         + groups[FNL_GPU_ALLOCATION_UNKNOWN].size;
}

static double
get_unused_size (const FnlGpuMemoryPool *pool, FnlGpuMemoryViewFlags flags)
{
  return flags & FNL_GPU_MEMORY_HIDE_UNUSED ? 0
                                            : pool->allocated - MIN (pool->allocated, pool->used);
}

/* Adds the children of the pool at @node, and sets the `node` of each of @groups. That is done
 * after sorting the children, which moves them. */
static void
fill_pool (FnlTreemap *self, guint node, Group *groups, FnlGpuMemoryViewFlags flags)
{
  const char *titles[N_KINDS] = { _ ("Buffers"), _ ("Images"), _ ("Other allocations") };
  guint index = get_node (self, node)->pool;
  const FnlGpuMemoryPool *pool = get_pool (self, index);
  guint first = self->nodes->len;

  for (guint kind = 0; kind < N_KINDS; kind++)
    add_child (self, node, kind, index, titles[kind], groups[kind].size);

  add_child (self, node, FNL_TREEMAP_OTHER, index, _ ("Not listed"),
             pool->used - get_listed_size (groups));
  add_child (self, node, FNL_TREEMAP_UNUSED, index, _ ("Unused"), get_unused_size (pool, flags));
  sort_children (self, node);

  for (guint child = first; child < self->nodes->len; child++)
    for (guint kind = 0; kind < N_KINDS; kind++)
      if (get_node (self, child)->name == titles[kind])
        groups[kind].node = child;
}

static void
fill_groups (FnlTreemap *self, const Group *groups, guint n_groups)
{
  const GArray *allocations = self->snapshot->allocations;

  for (guint i = 0; i < n_groups; i++)
    if (groups[i].node != FNL_TREEMAP_ROOT)
      {
        get_node (self, groups[i].node)->first_child = self->nodes->len;
        g_array_set_size (self->nodes, self->nodes->len + groups[i].n_allocations);
      }

  for (guint i = 0; i < allocations->len; i++)
    {
      const FnlGpuMemoryAllocation *allocation =
          &g_array_index (allocations, FnlGpuMemoryAllocation, i);
      guint parent = groups[allocation->pool * N_KINDS + allocation->kind].node;
      FnlTreemapNode *group = get_node (self, parent);

      if (parent != FNL_TREEMAP_ROOT && allocation->size > 0)
        *get_node (self, group->first_child + group->n_children++) =
            (FnlTreemapNode){ fnl_gpu_memory_name_or_placeholder (allocation->name),
                              allocation->size,
                              group->kind,
                              allocation->pool,
                              i,
                              parent };
    }

  for (guint i = 0; i < n_groups; i++)
    if (groups[i].node != FNL_TREEMAP_ROOT)
      sort_children (self, groups[i].node);
}

FnlTreemap *
fnl_treemap_new (FnlGpuMemorySnapshot *snapshot, FnlGpuMemorySide side, FnlGpuMemoryViewFlags flags)
{
  FnlTreemapNode root = { fnl_gpu_memory_side_get_title (side),
                          0,
                          FNL_TREEMAP_SIDE,
                          FNL_ID_NONE,
                          FNL_ID_NONE,
                          FNL_TREEMAP_NO_NODE };
  FnlTreemap *self;
  guint n_groups;
  g_autofree Group *groups = NULL;

  g_return_val_if_fail (snapshot != NULL, NULL);

  self = g_atomic_rc_box_new0 (FnlTreemap);
  n_groups = snapshot->pools->len * N_KINDS;
  groups = g_new0 (Group, n_groups + 1);
  self->snapshot = fnl_gpu_memory_snapshot_ref (snapshot);
  self->nodes = g_array_new (FALSE, FALSE, sizeof (FnlTreemapNode));
  g_array_append_val (self->nodes, root);

  FNL_ARRAY_FOREACH (const FnlGpuMemoryAllocation, allocation, snapshot->allocations)
    {
      Group *group = &groups[allocation->pool * N_KINDS + allocation->kind];

      group->size += allocation->size;
      group->n_allocations += allocation->size > 0;
    }

  for (guint i = 0; i < snapshot->pools->len; i++)
    {
      const FnlGpuMemoryPool *pool = get_pool (self, i);
      double size =
          MAX (get_listed_size (&groups[i * N_KINDS]), pool->used) + get_unused_size (pool, flags);

      if (pool->side != side)
        continue;

      add_child (self, FNL_TREEMAP_ROOT, FNL_TREEMAP_POOL, i,
                 fnl_gpu_memory_name_or_placeholder (pool->name), size);
      get_node (self, FNL_TREEMAP_ROOT)->size += size;
    }

  sort_children (self, FNL_TREEMAP_ROOT);
  for (guint node = 1; node <= get_node (self, FNL_TREEMAP_ROOT)->n_children; node++)
    fill_pool (self, node, &groups[get_node (self, node)->pool * N_KINDS], flags);

  fill_groups (self, groups, n_groups);

  return self;
}

FnlTreemap *
fnl_treemap_ref (FnlTreemap *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
treemap_clear (gpointer data)
{
  FnlTreemap *self = data;

  g_array_unref (self->nodes);
  fnl_gpu_memory_snapshot_unref (self->snapshot);
}

void
fnl_treemap_unref (FnlTreemap *self)
{
  g_atomic_rc_box_release_full (self, treemap_clear);
}

guint
fnl_treemap_find (const FnlTreemap *self, guint pool, guint allocation)
{
  for (guint i = 1; i < self->nodes->len; i++)
    {
      const FnlTreemapNode *node = fnl_treemap_get (self, i);

      if (allocation != FNL_ID_NONE ? node->allocation == allocation
                                    : node->kind == FNL_TREEMAP_POOL && node->pool == pool)
        return i;
    }

  return FNL_TREEMAP_NO_NODE;
}
