/* Finds the stacks that are wide enough to see in a flame graph, for a trace that has too many
 * distinct stacks to list them all quickly.
 *
 * A first walk probes the lanes at random moments, and notes the stacks that it hits. A stack that
 * is one pixel wide in a graph of 2,000 pixels is hit eight times on average, so hardly any visible
 * one is missed. A second walk measures the noted stacks exactly. */

#include "config.h"

#include "fnl-context-tree-private.h"

#include "fnl-basics.h"
#include "fnl-parallel.h"

#define N_PROBES 16384

typedef struct
{
  const GArray *focus;   /* FnlTimerId: the path of the zoomed node; or NULL */
  FnlTime spacing;       /* the mean time between probes */
  FnlContextTree *trees; /* one for each worker thread */
} Probing;

typedef struct
{
  FnlTime inclusive;
  FnlTime of_children;
  guint64 count;
} Sums;

typedef struct
{
  const FnlContextTree *tree;
  Sums *sums; /* an array for each worker: a Sums for each node, then one for the root */
} Counting;

static FnlTime
measure_outermost (const FnlSession *session, const FnlQuery *query)
{
  g_autoptr (GArray) lanes = fnl_lane_slices_list_lanes (session, query, NULL);
  FnlTime total = 0;

  FNL_ARRAY_FOREACH (const FnlLaneSlice, slice, lanes)
    {
      const FnlRow *row = fnl_track_get_row (slice->track, slice->lane, 0);
      FnlRowCursor cursor;
      FnlSpan span;

      fnl_row_cursor_init (&cursor, row, fnl_row_search (row, query->range.start));
      while (fnl_row_cursor_next (&cursor, &span) && span.start < query->range.end)
        total = fnl_length_add (total, fnl_span_get_length_in (&span, query->range));
    }

  return total;
}

/* Schedules the next probe at or after @time. The steps are random, so that they cannot fall into
 * step with a game's regular frames. They are seeded from the trace, so the result is
 * repeatable. */
static void
advance_probe (FnlWalkBatch *batch, FnlTime time, FnlTime spacing)
{
  gboolean has_skipped = batch->state == 0 || time - batch->time > spacing / 2;
  FnlTime step;

  batch->state = ((batch->state ^ (guint64) time) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15)) | 1;
  step = (FnlTime) (((FnlTotal) batch->state * (guint64) spacing) >> 64);
  batch->time = has_skipped ? time + step : batch->time + spacing / 2 + step;
}

static gboolean
probe_batch (FnlWalkBatch *batch, gpointer data)
{
  const Probing *probing = data;
  guint n_focused = probing->focus != NULL ? probing->focus->len : 0;
  FnlWalkLevel *path = batch->path;

  for (const FnlSpan *span = batch->spans; span < batch->spans + batch->n_spans; span++)
    {
      gboolean is_wanted =
          (span->depth == 0 || path[span->depth - 1].is_wanted)
          && (span->depth >= n_focused
              || span->timer == g_array_index (probing->focus, FnlTimerId, span->depth));
      FnlTime start = MAX (span->start, batch->slice.starts.start);

      path[span->depth] = (FnlWalkLevel){ span->timer, FNL_NO_CONTEXT, is_wanted };
      if (batch->state == 0 || start > batch->time)
        advance_probe (batch, start, probing->spacing);
      if (is_wanted && span->end > batch->time)
        fnl_context_tree_ensure_path (&probing->trees[batch->worker], path, span->depth);
    }

  return TRUE;
}

static gboolean
count_batch (FnlWalkBatch *batch, gpointer data)
{
  const Counting *counting = data;
  guint n_nodes = counting->tree->nodes->len;
  Sums *sums = counting->sums + (gsize) batch->worker * (n_nodes + 1);
  FnlWalkLevel *path = batch->path;

  for (const FnlSpan *span = batch->spans; span < batch->spans + batch->n_spans; span++)
    {
      guint parent = span->depth > 0 ? path[span->depth - 1].node : FNL_NO_CONTEXT;
      FnlTime length;
      guint node;

      path[span->depth].node = FNL_NO_CONTEXT;
      if (span->depth > 0 && parent == FNL_NO_CONTEXT)
        continue;

      node = path[span->depth].node = fnl_context_tree_find (counting->tree, parent, span->timer);
      if (!fnl_lane_slice_has_span (&batch->slice, span))
        continue;

      length = fnl_span_get_length_in (span, batch->slice.range);
      parent = MIN (parent, n_nodes);
      sums[parent].of_children = fnl_length_add (sums[parent].of_children, length);
      if (node == FNL_NO_CONTEXT)
        continue;

      sums[node].inclusive = fnl_length_add (sums[node].inclusive, length);
      sums[node].count++;
    }

  return TRUE;
}

static void
count_exactly (FnlContextTree *self,
               const FnlSession *session,
               const FnlQuery *query,
               GCancellable *cancellable)
{
  guint n_workers = fnl_parallel_get_n_workers ();
  gsize stride = self->nodes->len + 1;
  g_autofree Sums *sums = g_new0 (Sums, n_workers * stride);

  fnl_spans_walk (session, query, count_batch, &(Counting){ self, sums }, cancellable);

  for (gsize i = stride; i < n_workers * stride; i++)
    {
      Sums *total = &sums[i % stride];

      *total = (Sums){ fnl_length_add (total->inclusive, sums[i].inclusive),
                       fnl_length_add (total->of_children, sums[i].of_children),
                       total->count + sums[i].count };
    }

  self->left_out = sums[stride - 1].of_children;
  for (guint i = 0; i < self->nodes->len; i++)
    {
      FnlContext *node = fnl_context_tree_get (self, i);

      *node = (FnlContext){ sums[i].inclusive, MAX (sums[i].inclusive - sums[i].of_children, 0),
                            sums[i].count, node->key, node->parent };
      if (node->parent == FNL_NO_CONTEXT)
        self->left_out = MAX (self->left_out - node->inclusive, 0);
    }
}

void
fnl_context_tree_add_wide_spans (FnlContextTree *self,
                                 const FnlSession *session,
                                 const FnlQuery *query,
                                 const GArray *focus,
                                 FnlTime focus_time,
                                 GCancellable *cancellable)
{
  guint n_workers = fnl_parallel_get_n_workers ();
  g_autofree FnlContextTree *trees = g_new (FnlContextTree, n_workers);
  FnlTime whole = focus != NULL && focus->len > 0 ? focus_time : measure_outermost (session, query);

  for (guint i = 0; i < n_workers; i++)
    fnl_context_tree_init (&trees[i]);

  fnl_spans_walk (session, query, probe_batch,
                  &(Probing){ focus, MAX (whole / N_PROBES, 1), trees }, cancellable);

  for (guint i = 0; i < n_workers; i++)
    {
      fnl_context_tree_merge (self, &trees[i], NULL);
      fnl_context_tree_clear (&trees[i]);
    }

  count_exactly (self, session, query, cancellable);
}
