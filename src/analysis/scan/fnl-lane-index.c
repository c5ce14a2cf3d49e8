#include "config.h"

#include "fnl-lane-index-private.h"

#include "fnl-basics.h"

#define FRAMES_PER_LEAF 16

/* The index is a segment tree over the frames. The root is node 1, and the children of node N are
 * 2N and 2N + 1. A lane's open spans are stored in the highest nodes during which none of its spans
 * begins or ends. Where even a leaf has such a begin or end, the leaf lists the lane as busy. */
typedef struct
{
  FnlFrameRun frames;
  GArray *passing; /* FnlPassingSpans, or NULL */
  GPtrArray *busy; /* FnlLaneSlice: lanes where a span begins or ends; only in leaves */
} Node;

struct _FnlLaneIndex
{
  guint64 first_frame;
  gsize n_leaves; /* a power of two, and so also the index of the first leaf in `nodes` */
  Node *nodes;
};

typedef struct
{
  FnlLaneIndex *index;
  const FnlSession *session;
  GArray *stack;   /* FnlPassingSpans: the open spans of one lane, outermost first */
  guint8 *is_open; /* by timer id: whether an outer span in `stack` has that timer */
} Build;

/* Fills `stack` with the spans that cover @range. Returns FALSE if a span begins or ends in it. */
static gboolean
find_passing (Build *build, const FnlLaneSlice *slice, FnlRange range)
{
  const FnlLane *lane = &slice->track->lanes[slice->lane];

  g_array_set_size (build->stack, 0);

  for (guint depth = 0; depth < lane->n_rows; depth++)
    {
      const FnlRow *row = &lane->rows[depth];
      FnlPassingSpans passing = { .count = 1, .slice = slice, .depth = depth };
      FnlSpan span;

      if (!fnl_row_get (row, fnl_row_search (row, range.start), &span) || span.start > range.end)
        break;
      if (span.start >= range.start || span.end <= range.end)
        return FALSE;

      passing.timer = fnl_session_get_timer (build->session, span.timer)->canonical;
      passing.start = span.start;
      g_array_append_val (build->stack, passing);
    }

  return TRUE;
}

static void
add_stack (Build *build, Node *node)
{
  FnlPassingSpans *stack = (FnlPassingSpans *) build->stack->data;
  guint depth = build->stack->len;

  if (depth == 0)
    return;

  for (guint i = 0; i < depth; i++)
    {
      stack[i].frames = &node->frames;
      stack[i].n_inclusive = !build->is_open[stack[i].timer];
      build->is_open[stack[i].timer] = TRUE;
    }
  for (guint i = 0; i < depth; i++)
    build->is_open[stack[i].timer] = FALSE;
  stack[depth - 1].n_exclusive = 1;

  if (node->passing == NULL)
    node->passing = g_array_new (FALSE, FALSE, sizeof (FnlPassingSpans));
  g_array_append_vals (node->passing, stack, depth);
}

static void
add_lane (Build *build, const FnlLaneSlice *slice, gsize number)
{
  Node *node = &build->index->nodes[number];

  if (node->frames.count == 0)
    return;

  if (find_passing (build, slice, node->frames.range))
    add_stack (build, node);
  else if (node->busy != NULL)
    g_ptr_array_add (node->busy, (gpointer) slice);
  else
    {
      add_lane (build, slice, 2 * number);
      add_lane (build, slice, 2 * number + 1);
    }
}

/* Sorts by timer. Within a timer the earliest non-recursive span comes first, because
 * merge_timers() keeps the first entry's start, lane and depth. */
static int
compare_passing (gconstpointer a, gconstpointer b)
{
  const FnlPassingSpans *first = a;
  const FnlPassingSpans *second = b;

  if (first->timer != second->timer)
    return FNL_COMPARE (first->timer, second->timer);
  if (first->n_inclusive != second->n_inclusive)
    return FNL_COMPARE (second->n_inclusive, first->n_inclusive);
  if (first->start != second->start)
    return FNL_COMPARE (first->start, second->start);

  return FNL_COMPARE (first->slice->track->id, second->slice->track->id);
}

static void
merge_timers (GArray *passing)
{
  FnlPassingSpans *all = (FnlPassingSpans *) passing->data;
  FnlPassingSpans *total = all;

  g_array_sort (passing, compare_passing);

  for (const FnlPassingSpans *it = all + 1; it < all + passing->len; it++)
    if (it->timer != total->timer)
      *++total = *it;
    else
      {
        total->count += it->count;
        total->n_inclusive += it->n_inclusive;
        total->n_exclusive += it->n_exclusive;
      }

  g_array_set_size (passing, total + 1 - all);
}

static void
merge_frames (FnlFrameRun *run, const FnlFrameRun *other)
{
  if (other->lengths.max > run->lengths.max
      || (other->lengths.max == run->lengths.max && other->first < run->first))
    run->longest = other->longest;

  run->first = MIN (run->first, other->first);
  run->count += other->count;
  run->range = (FnlRange){ MIN (run->range.start, other->range.start),
                           MAX (run->range.end, other->range.end) };
  fnl_tally_merge (&run->lengths, &other->lengths);
}

static gsize
get_leaf (const FnlLaneIndex *self, guint64 index)
{
  return self->n_leaves + (index - self->first_frame) / FRAMES_PER_LEAF;
}

static void
make_nodes (FnlLaneIndex *self, const FnlPagedArray *frames, guint64 n_frames)
{
  while (self->n_leaves * FRAMES_PER_LEAF < n_frames)
    self->n_leaves *= 2;

  self->nodes = g_new (Node, 2 * self->n_leaves);
  for (gsize i = 1; i < 2 * self->n_leaves; i++)
    self->nodes[i] = (Node){ { G_MAXUINT64, 0, { G_MAXINT64, G_MININT64 } },
                             .busy = i >= self->n_leaves ? g_ptr_array_new () : NULL };

  for (guint64 i = self->first_frame; i < self->first_frame + n_frames; i++)
    {
      const FnlFrame *frame = fnl_paged_array_get (frames, i);
      FnlFrameRun single = { i, 1, { frame->start, frame->end }, { frame->start, frame->end } };

      if (frame->start < frame->end)
        fnl_tally_add (&single.lengths, frame->end - frame->start);
      merge_frames (&self->nodes[get_leaf (self, i)].frames, &single);
    }

  for (gsize i = 2 * self->n_leaves - 1; i > 1; i--)
    merge_frames (&self->nodes[i / 2].frames, &self->nodes[i].frames);
}

FnlLaneIndex *
fnl_lane_index_new (const FnlSession *session,
                    const GArray *slices,
                    FnlFrameKind kind,
                    guint64 first_frame,
                    guint64 n_frames)
{
  FnlLaneIndex *self = g_new (FnlLaneIndex, 1);
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (FnlPassingSpans));
  g_autofree guint8 *is_open = g_new0 (guint8, session->timers.end);
  Build build = { self, session, stack, is_open };

  *self = (FnlLaneIndex){ first_frame, .n_leaves = 1 };
  make_nodes (self, &session->frames[kind], n_frames);

  for (guint i = 0; i < slices->len; i++)
    add_lane (&build, &g_array_index (slices, FnlLaneSlice, i), 1);

  for (gsize i = 1; i < 2 * self->n_leaves; i++)
    if (self->nodes[i].passing != NULL)
      merge_timers (self->nodes[i].passing);

  return self;
}

void
fnl_lane_index_free (FnlLaneIndex *self)
{
  for (gsize i = 1; i < 2 * self->n_leaves; i++)
    {
      g_clear_pointer (&self->nodes[i].passing, g_array_unref);
      g_clear_pointer (&self->nodes[i].busy, g_ptr_array_unref);
    }

  g_free (self->nodes);
  g_free (self);
}

const GPtrArray *
fnl_lane_index_get_busy (const FnlLaneIndex *self, guint64 index)
{
  return self->nodes[get_leaf (self, index)].busy;
}

void
fnl_lane_index_foreach_passing (const FnlLaneIndex *self,
                                guint64 index,
                                FnlPassingFunc func,
                                gpointer data)
{
  for (gsize number = get_leaf (self, index); number > 0; number /= 2)
    {
      const GArray *passing = self->nodes[number].passing;

      for (guint i = 0; passing != NULL && i < passing->len; i++)
        func (&g_array_index (passing, FnlPassingSpans, i), data);
    }
}

GArray *
fnl_lane_index_list_passing (const FnlLaneIndex *self)
{
  GArray *all = g_array_new (FALSE, FALSE, sizeof (FnlPassingSpans));

  for (const Node *node = self->nodes + 1; node < self->nodes + 2 * self->n_leaves; node++)
    if (node->passing != NULL)
      g_array_append_vals (all, node->passing->data, node->passing->len);

  return all;
}

void
fnl_lane_index_filter_passing (FnlLaneIndex *self, const guint8 *is_kept)
{
  for (Node *node = self->nodes + 1; node < self->nodes + 2 * self->n_leaves; node++)
    for (guint i = node->passing != NULL ? node->passing->len : 0; i-- > 0;)
      if (!is_kept[g_array_index (node->passing, FnlPassingSpans, i).timer])
        g_array_remove_index_fast (node->passing, i);
}
