#include "config.h"

#include "fnl-context-tree-private.h"

#include "fnl-parallel.h"

typedef struct
{
  FnlTimerId only;
  guint max_nodes;
  FnlContextTree *trees; /* one for each worker thread */
} Search;

void
fnl_context_tree_init (FnlContextTree *self)
{
  *self = (FnlContextTree){ .nodes = g_array_new (FALSE, TRUE, sizeof (FnlContext)) };
}

void
fnl_context_tree_clear (FnlContextTree *self)
{
  g_clear_pointer (&self->nodes, g_array_unref);
  fnl_id_map_clear (&self->children);
}

guint
fnl_context_tree_find (const FnlContextTree *self, guint parent, guint32 key)
{
  return (guint) MIN (fnl_id_map_lookup (&self->children, (guint64) parent << 32 | key),
                      FNL_NO_CONTEXT);
}

guint
fnl_context_tree_ensure (FnlContextTree *self, guint parent, guint32 key)
{
  guint index = fnl_context_tree_find (self, parent, key);

  if (G_LIKELY (index != FNL_NO_CONTEXT))
    return index;

  fnl_id_map_insert (&self->children, (guint64) parent << 32 | key, self->nodes->len);
  g_array_append_vals (self->nodes, &(FnlContext){ .key = key, .parent = parent }, 1);

  return self->nodes->len - 1;
}

void
fnl_context_add (FnlContext *node, const FnlContext *source, gboolean is_recursive)
{
  node->count += source->count;
  node->exclusive = fnl_length_add (node->exclusive, source->exclusive);
  node->inclusive = fnl_length_add (node->inclusive, is_recursive ? 0 : source->inclusive);
}

guint
fnl_context_tree_ensure_path (FnlContextTree *self, FnlWalkLevel *path, guint depth)
{
  guint level = depth;

  while (level > 0 && path[level - 1].node == FNL_NO_CONTEXT)
    level--;

  for (; level <= depth; level++)
    path[level].node = fnl_context_tree_ensure (
        self, level > 0 ? path[level - 1].node : FNL_NO_CONTEXT, path[level].timer);

  return path[depth].node;
}

static gboolean
add_batch (FnlWalkBatch *batch, gpointer data)
{
  const Search *search = data;
  FnlContextTree *tree = &search->trees[batch->worker];
  FnlWalkLevel *path = batch->path;

  for (const FnlSpan *span = batch->spans; span < batch->spans + batch->n_spans; span++)
    {
      gboolean is_wanted = search->only == FNL_ID_NONE || span->timer == search->only
                           || (span->depth > 0 && path[span->depth - 1].is_wanted);
      guint index;
      FnlContext *node;

      path[span->depth] = (FnlWalkLevel){ span->timer, FNL_NO_CONTEXT, is_wanted };
      if (!is_wanted || !fnl_lane_slice_has_span (&batch->slice, span))
        continue;

      index = fnl_context_tree_ensure_path (tree, path, span->depth);
      node = fnl_context_tree_get (tree, index);
      node->count++;
      node->inclusive =
          fnl_length_add (node->inclusive, fnl_span_get_length_in (span, batch->slice.range));
    }

  return tree->nodes->len <= search->max_nodes;
}

void
fnl_context_tree_merge (FnlContextTree *self, const FnlContextTree *part, const guint32 *keys)
{
  g_autofree guint *targets = g_new0 (guint, part->nodes->len);

  for (guint i = 0; i < part->nodes->len; i++)
    {
      const FnlContext *node = fnl_context_tree_get (part, i);

      targets[i] = fnl_context_tree_ensure (
          self, node->parent != FNL_NO_CONTEXT ? targets[node->parent] : FNL_NO_CONTEXT,
          keys != NULL ? keys[node->key] : node->key);
      fnl_context_add (fnl_context_tree_get (self, targets[i]), node, FALSE);
    }
}

static void
derive_exclusive_times (FnlContextTree *self)
{
  for (guint i = 0; i < self->nodes->len; i++)
    {
      FnlContext *node = fnl_context_tree_get (self, i);
      FnlContext *parent =
          node->parent != FNL_NO_CONTEXT ? fnl_context_tree_get (self, node->parent) : NULL;

      node->exclusive = node->inclusive;
      if (parent != NULL)
        parent->exclusive = MAX (parent->exclusive - node->inclusive, 0);
    }
}

gboolean
fnl_context_tree_add_spans (FnlContextTree *self,
                            const FnlSession *session,
                            const FnlQuery *query,
                            FnlTimerId only,
                            guint max_nodes,
                            GCancellable *cancellable)
{
  guint n_workers = fnl_parallel_get_n_workers ();
  g_autofree FnlContextTree *trees = g_new (FnlContextTree, n_workers);
  gboolean is_whole;

  trees[0] = *self;
  for (guint i = 1; i < n_workers; i++)
    fnl_context_tree_init (&trees[i]);

  is_whole =
      fnl_spans_walk (session, query, add_batch, &(Search){ only, max_nodes, trees }, cancellable);

  *self = trees[0];
  for (guint i = 1; i < n_workers; i++)
    {
      if (is_whole)
        fnl_context_tree_merge (self, &trees[i], NULL);

      is_whole &= self->nodes->len <= max_nodes;
      fnl_context_tree_clear (&trees[i]);
    }

  derive_exclusive_times (self);

  return is_whole;
}

/* Counts the levels of @path, which runs from a node up to the root, that are recursive. That is
 * the length of its longest prefix that occurs again later, found by the Z-algorithm. */
static guint
count_recursive_levels (const guint32 *path, guint length)
{
  guint matches[FNL_MAX_DEPTH];
  guint longest = 0;

  matches[0] = 0;
  for (guint i = 1, start = 0, end = 0; i < length; i++)
    {
      matches[i] = i < end ? MIN (end - i, matches[i - start]) : 0;

      while (i + matches[i] < length && path[matches[i]] == path[i + matches[i]])
        matches[i]++;

      if (i + matches[i] > end)
        {
          start = i;
          end = i + matches[i];
        }

      longest = MAX (longest, matches[i]);
    }

  return longest;
}

void
fnl_context_tree_add_inverted (FnlContextTree *self, const FnlContextTree *source, guint index)
{
  guint32 path[FNL_MAX_DEPTH];
  guint node = FNL_NO_CONTEXT;
  guint length = 0;
  guint n_recursive;

  for (guint above = index; above != FNL_NO_CONTEXT && length < FNL_MAX_DEPTH;
       above = fnl_context_tree_get (source, above)->parent)
    path[length++] = fnl_context_tree_get (source, above)->key;

  n_recursive = count_recursive_levels (path, length);

  for (guint level = 0; level < length; level++)
    {
      node = fnl_context_tree_ensure (self, node, path[level]);
      fnl_context_add (fnl_context_tree_get (self, node), fnl_context_tree_get (source, index),
                       level < n_recursive);
    }
}
