/* Merges sampled stacks into a tree of functions, joining stacks that differ only in line numbers.
 * It goes breadth-first with the totals of whole subtrees, so a subtree that is too narrow to see
 * in a flame graph need not be merged. */

#include "config.h"

#include "fnl-stack-totals-private.h"

/* A node is wide enough to see if it takes at least 1/NARROWEST_PART of the flame graph. */
#define NARROWEST_PART 16384

/* A node in the tree of sampled stacks, before they are merged by function. The links are indices
 * into the array of branches, where 0 means none, since branch 0 is the root. */
typedef struct
{
  FnlTime self_time;
  FnlTime total_time;
  guint32 self_count;
  guint32 total_count;
  FnlFunctionId function;
  guint32 caller; /* the parent branch, whose index is always lower */
  guint32 first_callee;
  guint32 next; /* the next sibling; after group_callees(), the next branch in the same Group */
} Branch;

/* The branches whose stacks have the same functions, and so become one node of the merged tree. */
typedef struct
{
  FnlContext figures;
  guint32 first_branch;
  guint node;
  guint n_in_focus; /* how many leading functions its path shares with the zoomed node's */
  guint depth;
  FnlTime least; /* callees with less time than this are too narrow to see */
} Group;

/* Builds the tree of the stacks in @totals and their callers. The array has room for every stack of
 * the session, but pages that are never touched take no memory. */
static Branch *
list_branches (const FnlSamples *samples, const FnlStackTotals *totals)
{
  Branch *branches = g_new0 (Branch, samples->stacks.end + 1);
  /* Maps a stack id to its index in `branches`, or to 0. */
  g_autofree guint32 *indices = g_new0 (guint32, samples->stacks.end + 1);
  guint32 n_branches = 1;

  FNL_FOR_TOTALS (total, totals)
    {
      FnlFunctionId new_functions[FNL_MAX_DEPTH];
      FnlStackId new_stacks[FNL_MAX_DEPTH];
      FnlStackId at = total->stack;
      guint32 n_new = 0, index;

      for (; at != FNL_ID_NONE && indices[at] == 0;
           at = fnl_samples_get_stack (samples, at)->caller)
        {
          new_functions[n_new] = fnl_samples_get_leaf (samples, at)->function;
          new_stacks[n_new++] = at;
        }

      for (index = at != FNL_ID_NONE ? indices[at] : 0; n_new-- > 0; index = n_branches++)
        {
          indices[new_stacks[n_new]] = n_branches;
          branches[n_branches] = (Branch){ .function = new_functions[n_new], .caller = index };
        }

      branches[index].self_time = total->time;
      branches[index].self_count = MIN (total->count, G_MAXUINT32);
    }

  for (guint32 i = n_branches - 1; i > 0; i--)
    {
      Branch *branch = &branches[i], *caller = &branches[branch->caller];

      branch->total_time = fnl_length_add (branch->total_time, branch->self_time);
      branch->total_count += branch->self_count;
      caller->total_time = fnl_length_add (caller->total_time, branch->total_time);
      caller->total_count += branch->total_count;
      branch->next = caller->first_callee;
      caller->first_callee = i;
    }

  return branches;
}

/* Fills @callees with a Group for each function that the branches of @group call. @places is
 * scratch space indexed by function, which is all zeros before and after the call. */
static void
group_callees (Branch *branches,
               const Group *group,
               gboolean counts_own,
               guint32 *places,
               GArray *callees)
{
  guint32 member = group->first_branch;

  g_array_set_size (callees, 0);
  do
    for (guint32 i = branches[member].first_callee, next; i != 0; i = next)
      {
        Branch *branch = &branches[i];
        Group *callee;

        if (places[branch->function] == 0)
          places[branch->function] = g_array_set_size (callees, callees->len + 1)->len;

        callee = &g_array_index (callees, Group, places[branch->function] - 1);
        callee->figures.key = branch->function;
        fnl_context_add (&callee->figures,
                         &(FnlContext){ branch->total_time, branch->self_time,
                                        counts_own ? branch->self_count : branch->total_count },
                         FALSE);

        next = branch->next;
        branch->next = callee->first_branch;
        callee->first_branch = i;
      }
  while ((member = branches[member].next) != 0);

  FNL_ARRAY_FOREACH (const Group, callee, callees)
    places[callee->figures.key] = 0;
}

gboolean
fnl_context_tree_add_totals (FnlContextTree *tree,
                             const FnlSamples *samples,
                             const FnlStackTotals *totals,
                             const FnlMergeOptions *options)
{
  g_autofree Branch *branches = list_branches (samples, totals);
  g_autoptr (GArray) queue = g_array_new (FALSE, FALSE, sizeof (Group));
  g_autoptr (GArray) callees = g_array_new (FALSE, TRUE, sizeof (Group));
  g_autofree guint32 *places = g_new0 (guint32, samples->locations.end + 1);

  guint focus_length = options->focus != NULL ? options->focus->len : 0;
  gboolean is_pruned = FALSE;

  g_array_append_vals (
      queue, &(Group){ .node = FNL_NO_CONTEXT, .least = branches->total_time / NARROWEST_PART }, 1);
  for (guint i = 0; i < queue->len; i++)
    {
      Group group = g_array_index (queue, Group, i);

      group_callees (branches, &group, options->counts_own, places, callees);
      FNL_ARRAY_FOREACH (Group, callee, callees)
        {
          gboolean leads_to_focus =
              group.n_in_focus == group.depth && group.depth < focus_length
              && g_array_index (options->focus, FnlFunctionId, group.depth) == callee->figures.key;

          if (options->max_unpruned > 0 && queue->len > options->max_unpruned && !leads_to_focus
              && callee->figures.inclusive < group.least)
            {
              tree->left_out += i == 0 ? callee->figures.inclusive : 0;
              is_pruned = TRUE;
              continue;
            }

          callee->node = fnl_context_tree_ensure (tree, group.node, callee->figures.key);
          callee->depth = group.depth + 1;
          callee->n_in_focus = group.n_in_focus + leads_to_focus;
          callee->least = leads_to_focus && callee->depth == focus_length
                              ? callee->figures.inclusive / NARROWEST_PART
                              : group.least;
          fnl_context_add (fnl_context_tree_get (tree, callee->node), &callee->figures, FALSE);
          g_array_append_val (queue, *callee);
        }
    }

  return is_pruned;
}
