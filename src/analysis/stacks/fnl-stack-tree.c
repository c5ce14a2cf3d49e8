#include "config.h"

#include "fnl-stack-tree.h"

#include <glib/gi18n-lib.h>

#include "fnl-record-table-private.h"
#include "fnl-stack-baseline-private.h"
#include "fnl-waits.h"
#include "samples/fnl-stack-totals-private.h"

#define LEAST_HOT_SHARE 0.25

typedef struct
{
  FnlTime width;
  guint32 key;
  guint context;
} Child;

static gboolean
invert (FnlContextTree *contexts, GCancellable *cancellable, GError **error)
{
  g_auto (FnlContextTree) source = *contexts;

  fnl_context_tree_init (contexts);
  for (guint i = 0; i < source.nodes->len; i++)
    {
      if (contexts->nodes->len > FNL_MAX_STACK_NODES || g_cancellable_is_cancelled (cancellable))
        return fnl_stacks_refuse (FNL_MAX_STACK_NODES, cancellable, error);

      fnl_context_tree_add_inverted (contexts, &source, i);
    }

  return TRUE;
}

/* The keys (guint32) on the way from the root to @node. */
static GArray *
list_path (const FnlStackTree *self, guint node)
{
  GArray *path = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (; node != FNL_STACK_ROOT; node = self->nodes[node].parent)
    g_array_append_val (path, self->nodes[node].key);
  fnl_array_reverse (path);

  return path;
}

static gboolean
fill (FnlContextTree *contexts,
      gboolean *is_pruned,
      FnlSession *session,
      const FnlQuery *query,
      const FnlStackOptions *options,
      GCancellable *cancellable,
      GError **error)
{
  gboolean may_prune = options->max_unpruned > 0 && !options->is_inverted;
  guint limit = may_prune ? options->max_unpruned : fnl_stack_options_get_limit (options);
  g_autoptr (GArray) focus =
      options->previous != NULL && options->previous->is_sampled == (options->samples.states != 0)
          ? list_path (options->previous, options->focus)
          : NULL;

  if (options->samples.states != 0)
    {
      g_auto (FnlStackTotals) totals = { 0 };

      if (!fnl_stack_totals_add_query (&totals, session, query, &options->samples, cancellable,
                                       error))
        return FALSE;

      *is_pruned = fnl_context_tree_add_totals (
          contexts, &session->samples, &totals,
          &(FnlMergeOptions){ options->is_inverted, may_prune ? limit : 0, focus });
      return may_prune || contexts->nodes->len <= limit
             || fnl_stacks_refuse (limit, cancellable, error);
    }

  if (fnl_context_tree_add_spans (contexts, session, query, FNL_ID_NONE, limit, cancellable))
    return TRUE;
  if (!may_prune)
    return fnl_stacks_refuse (limit, cancellable, error);

  *is_pruned = TRUE;
  fnl_context_tree_clear (contexts);
  fnl_context_tree_init (contexts);
  fnl_context_tree_add_wide_spans (
      contexts, session, query, focus,
      focus != NULL ? options->previous->nodes[options->focus].inclusive : 0, cancellable);

  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

static int
compare_children (const void *a, const void *b)
{
  const Child *left = a, *right = b;

  return FNL_COMPARE (right->width, left->width) ?: FNL_COMPARE (left->key, right->key);
}

/* Returns the nodes of @contexts grouped by parent. The children of node i begin at the index
 * @starts[i + 1], and the outermost nodes at @starts[0]. */
static Child *
group_by_parent (const FnlContextTree *contexts, gboolean is_inverted, guint *starts)
{
  guint n_contexts = contexts->nodes->len;
  Child *children = g_new0 (Child, n_contexts + 1);

  /* Count each node's children. Roots go to starts[0], since FNL_NO_CONTEXT + 1 wraps to 0. */
  for (guint i = 0; i < n_contexts; i++)
    starts[fnl_context_tree_get (contexts, i)->parent + 1]++;
  for (guint i = 1; i < n_contexts + 2; i++)
    starts[i] += starts[i - 1];

  for (guint i = 0; i < n_contexts; i++)
    {
      const FnlContext *context = fnl_context_tree_get (contexts, i);

      children[--starts[context->parent + 1]] =
          (Child){ is_inverted ? context->exclusive : context->inclusive, context->key, i };
    }

  return children;
}

static void
arrange (FnlStackTree *self, const FnlContextTree *contexts)
{
  guint n_contexts = contexts->nodes->len;
  g_autofree guint *starts = g_new0 (guint, n_contexts + 2);
  g_autofree Child *children = group_by_parent (contexts, self->is_inverted, starts);
  guint level_end = 0;

  /* The nodes are laid out breadth-first. Until the loop reaches a node, its `first_child` holds
   * its index into `starts`. */
  self->nodes = g_new (FnlStackNode, n_contexts + 1);
  self->nodes[self->n_nodes++] =
      (FnlStackNode){ contexts->left_out, .key = FNL_ID_NONE, .parent = FNL_STACK_NONE };

  for (guint i = 0; i < self->n_nodes; i++)
    {
      FnlStackNode *node = &self->nodes[i];
      Child *own = children + starts[node->first_child];

      if (i == level_end)
        {
          self->n_levels++;
          level_end = self->n_nodes;
        }

      node->n_children = starts[node->first_child + 1] - starts[node->first_child];
      node->first_child = self->n_nodes;
      if (node->n_children > 1)
        qsort (own, node->n_children, sizeof (Child), compare_children);

      for (const Child *child = own; child < own + node->n_children; child++)
        {
          const FnlContext *context = fnl_context_tree_get (contexts, child->context);

          self->nodes[self->n_nodes++] = (FnlStackNode){
            context->inclusive, context->exclusive, context->count, context->key, i,
            child->context + 1
          };
          if (i == FNL_STACK_ROOT)
            node->inclusive = fnl_length_add (node->inclusive, child->width);
        }
    }

  self->nodes->exclusive = self->is_inverted ? self->nodes->inclusive : 0;
}

static void
set_baseline (FnlStackTree *self, const FnlContextTree *baseline, double scale)
{
  g_autofree guint *same = g_new0 (guint, self->n_nodes);

  self->baseline = g_new0 (double, self->n_nodes);
  same[FNL_STACK_ROOT] = FNL_NO_CONTEXT;

  FNL_ARRAY_FOREACH (const FnlContext, context, baseline->nodes)
    if (context->parent == FNL_NO_CONTEXT)
      self->baseline[FNL_STACK_ROOT] +=
          scale * (double) (self->is_inverted ? context->exclusive : context->inclusive);

  for (guint i = 1; i < self->n_nodes; i++)
    {
      const FnlStackNode *node = &self->nodes[i];
      const FnlContext *context;

      same[i] = node->parent == FNL_STACK_ROOT || same[node->parent] != FNL_NO_CONTEXT
                    ? fnl_context_tree_find (baseline, same[node->parent], node->key)
                    : FNL_NO_CONTEXT;
      if (same[i] == FNL_NO_CONTEXT)
        continue;

      context = fnl_context_tree_get (baseline, same[i]);
      self->baseline[i] =
          scale * (double) (self->is_inverted ? context->exclusive : context->inclusive);
    }
}

FnlStackTree *
fnl_stack_tree_new (FnlSession *session,
                    const FnlQuery *query,
                    const FnlStackOptions *options,
                    GCancellable *cancellable,
                    GError **error)
{
  g_auto (FnlContextTree) contexts = { 0 };
  g_auto (FnlContextTree) baseline = { 0 };
  gboolean has_baseline, is_pruned = FALSE;

  FnlStackTree *self;
  double scale = 1;

  g_return_val_if_fail (session != NULL && query != NULL && options != NULL, NULL);

  has_baseline = options->against_usual_frame || options->n_runs > 0;
  fnl_context_tree_init (&contexts);
  fnl_context_tree_init (&baseline);
  if (has_baseline
      && !fnl_stack_baseline_fill (&baseline, &scale, session, query, options, cancellable, error))
    return NULL;

  if (!fill (&contexts, &is_pruned, session, query, options, cancellable, error)
      || (options->is_inverted
          && (!invert (&contexts, cancellable, error) || !invert (&baseline, cancellable, error))))
    return NULL;

  self = g_atomic_rc_box_new0 (FnlStackTree);
  self->session = fnl_session_ref (session);
  self->is_sampled = options->samples.states != 0;
  self->is_inverted = options->is_inverted;
  self->is_pruned = is_pruned;
  arrange (self, &contexts);
  if (has_baseline)
    set_baseline (self, &baseline, scale);

  return self;
}

static void
stack_tree_clear (gpointer data)
{
  FnlStackTree *self = data;

  fnl_session_unref (self->session);
  g_free (self->nodes);
  g_free (self->baseline);
}

FnlStackTree *
fnl_stack_tree_ref (FnlStackTree *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
fnl_stack_tree_unref (FnlStackTree *self)
{
  g_atomic_rc_box_release_full (self, stack_tree_clear);
}

static const char *
get_key_name (const FnlStackTree *self, guint32 key)
{
  return self->is_sampled ? fnl_samples_get_location (&self->session->samples, key)->name
                          : fnl_session_get_timer (self->session, key)->name;
}

const char *
fnl_stack_tree_get_name (const FnlStackTree *self, guint node)
{
  return node != FNL_STACK_ROOT ? get_key_name (self, self->nodes[node].key) : _ ("All");
}

const FnlTimer *
fnl_stack_tree_get_timer (const FnlStackTree *self, guint node)
{
  return !self->is_sampled ? fnl_session_get_timer (self->session, self->nodes[node].key) : NULL;
}

const FnlLocation *
fnl_stack_tree_get_function (const FnlStackTree *self, guint node)
{
  return self->is_sampled
             ? fnl_samples_get_location (&self->session->samples, self->nodes[node].key)
             : NULL;
}

guint32
fnl_stack_tree_count_keys (const FnlStackTree *self)
{
  return self->is_sampled ? self->session->samples.locations.end : self->session->timers.end;
}

guint64
fnl_stack_tree_get_identity (const FnlStackTree *self, guint node)
{
  guint64 identity = 0;

  for (; node != FNL_STACK_ROOT; node = self->nodes[node].parent)
    identity = fnl_path_identity (identity, self->nodes[node].key);

  return identity;
}

guint
fnl_stack_tree_find_same (const FnlStackTree *self, const FnlStackTree *other, guint node)
{
  g_autoptr (GArray) path = list_path (other, node);
  guint found = FNL_STACK_ROOT;

  if (self->is_sampled != other->is_sampled)
    return found;

  FNL_ARRAY_FOREACH (const guint32, key, path)
    {
      guint child = self->nodes[found].first_child;
      guint end = child + self->nodes[found].n_children;

      while (child < end && self->nodes[child].key != *key)
        child++;
      if (child == end)
        break;

      found = child;
    }

  return found;
}

static double
get_growth (const FnlStackTree *self, guint node)
{
  return (double) fnl_stack_tree_get_width (self, node)
         - (self->baseline != NULL ? self->baseline[node] : 0);
}

/* For each node, the exclusive time that it and its descendants gained over the baseline, or all of
 * it without a baseline. Waits count as 0, and one node's loss does not offset another's gain. */
static double *
dup_heats (const FnlStackTree *self, const FnlWordPattern *waits)
{
  double *heats = g_new0 (double, self->n_nodes);
  /* For each key: 1 for a wait, -1 for work, and 0 until that is known. */
  g_autofree gint8 *is_wait = g_new0 (gint8, fnl_stack_tree_count_keys (self));

  for (guint i = self->n_nodes; i-- > 1;)
    {
      const FnlStackNode *node = &self->nodes[i];
      double own = get_growth (self, i);

      for (guint j = 0; j < node->n_children; j++)
        own -= get_growth (self, node->first_child + j);

      if (is_wait[node->key] == 0)
        is_wait[node->key] =
            !self->is_sampled && fnl_timer_is_wait (fnl_stack_tree_get_timer (self, i), waits) ? 1
                                                                                               : -1;

      /* Waits count as 0 in `heats`. In an inverted tree all of a branch's time belongs to its
       * outermost timer, so only that timer is checked for being a wait. */
      if (is_wait[node->key] < 0 || (self->is_inverted && node->parent != FNL_STACK_ROOT))
        heats[i] += MAX (own, 0);
      else if (self->is_inverted)
        heats[i] = 0;

      heats[node->parent] += heats[i];
    }

  return heats;
}

guint
fnl_stack_tree_find_hot_node (const FnlStackTree *self, const FnlWordPattern *waits)
{
  g_autofree double *heats = dup_heats (self, waits);
  guint node = FNL_STACK_ROOT;

  while (self->nodes[node].n_children > 0)
    {
      guint first = self->nodes[node].first_child, hottest = first;
      double own = heats[node];

      for (guint child = first; child < first + self->nodes[node].n_children; child++)
        {
          own -= heats[child];
          if (heats[child] > heats[hottest])
            hottest = child;
        }

      if (node != FNL_STACK_ROOT && heats[hottest] < MAX (own, LEAST_HOT_SHARE * heats[node]))
        break;

      node = hottest;
    }

  /* Go back up to the game's innermost function, since the system code under it can have more
   * levels than fit in the view. */
  if (self->is_sampled && !self->is_inverted)
    for (guint above = node; above != FNL_STACK_ROOT; above = self->nodes[above].parent)
      if (fnl_location_is_of_game (fnl_stack_tree_get_function (self, above)))
        return above;

  return node;
}

guint8 *
fnl_stack_tree_search (const FnlStackTree *self, const FnlFilter *filter, double *share)
{
  guint8 *is_match = g_new0 (guint8, fnl_stack_tree_count_keys (self) + 1);
  g_autofree guint8 *is_within = g_new0 (guint8, self->n_nodes);
  double total = 0;

  for (guint32 key = 0; key < fnl_stack_tree_count_keys (self); key++)
    is_match[key] = fnl_filter_matches (filter, get_key_name (self, key));

  for (guint i = 1; i < self->n_nodes; i++)
    {
      is_within[i] = is_within[self->nodes[i].parent] || is_match[self->nodes[i].key];
      if (is_within[i] && !is_within[self->nodes[i].parent])
        total += (double) fnl_stack_tree_get_width (self, i);
    }

  *share = total > 0 ? total / (double) fnl_stack_tree_get_width (self, FNL_STACK_ROOT) : 0;

  return is_match;
}
