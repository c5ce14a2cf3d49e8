/* Merges the GPU spans of many frames into a tree with one FnlPass for each path of nested
 * names. */

#include "config.h"

#include "fnl-passes-private.h"

#include "fnl-id-map.h"
#include "fnl-record-table-private.h"
#include "math/fnl-summary-private.h"

#define MAX_BOXES 20000
#define MAX_BOX_ROWS 64

typedef struct
{
  GArray *times; /* FnlTime: the pass's total in each frame that has it */
  guint64 frame; /* the frame of the last entry of `times` */
  guint64 n_calls;
  FnlTime longest;
  FnlTotal counts[FNL_N_STATISTICS];
  FnlTotal measured_time;
} Sums;

typedef struct
{
  FnlSpanRef span;
  guint parent;
} Pending;

typedef struct
{
  FnlPasses *result;
  GArray *sums; /* Sums, one for each pass */
  Sums total;
  FnlIdMap children; /* (parent's pass index, timer id) -> pass index */
  guint64 n_measured_frames;

  /* The state of the frame that is being merged. */
  guint64 frame;
  GArray *stack;  /* Pending: the spans still to visit in the depth-first walk */
  GArray *passes; /* guint: the indices of the passes that occur in the frame */
  gboolean has_statistics;
} Merge;

static guint64
make_key (guint parent, FnlTimerId timer)
{
  return (guint64) parent << 32 | timer;
}

static FnlPass *
get_pass (Merge *merge, guint index)
{
  return &g_array_index (merge->result->passes, FnlPass, index);
}

static void
sums_clear (gpointer data)
{
  g_array_unref (((Sums *) data)->times);
}

/* Appends an empty entry to `merge->sums` for the next pass, and indexes that pass in
 * `children`. */
static void
start_sums (Merge *merge)
{
  FnlPass *pass = get_pass (merge, merge->sums->len);
  Sums sums = { .times = g_array_new (FALSE, TRUE, sizeof (FnlTime)), .longest = -1 };

  pass->longest = FNL_SPAN_REF_NONE;
  fnl_id_map_insert (&merge->children, make_key (pass->parent, pass->timer), merge->sums->len);
  g_array_append_val (merge->sums, sums);
}

static guint
ensure_pass (Merge *merge, guint parent, FnlTimerId timer)
{
  guint64 index = fnl_id_map_lookup (&merge->children, make_key (parent, timer));
  FnlPass pass = { fnl_session_get_timer (merge->result->session, timer)->name, timer, parent };

  if (index != FNL_ID_MAP_MISSING)
    return index;

  pass.is_root = parent == FNL_TABLE_NO_ROW;
  pass.identity = fnl_path_identity (pass.is_root ? 0 : get_pass (merge, parent)->identity, timer);
  if (!pass.is_root)
    get_pass (merge, parent)->is_parent = TRUE;

  g_array_append_val (merge->result->passes, pass);
  start_sums (merge);

  return merge->sums->len - 1;
}

static FnlTime *
get_last_time (Sums *sums)
{
  return &g_array_index (sums->times, FnlTime, sums->times->len - 1);
}

static void
add_time (Merge *merge, guint index, FnlSpanRef ref, FnlTime length)
{
  Sums *sums = &g_array_index (merge->sums, Sums, index);

  if (sums->times->len == 0 || sums->frame != merge->frame)
    {
      g_array_set_size (sums->times, sums->times->len + 1);
      g_array_append_val (merge->passes, index);
      sums->frame = merge->frame;
    }

  sums->n_calls++;
  *get_last_time (sums) = fnl_length_add (*get_last_time (sums), length);

  if (length > sums->longest)
    {
      sums->longest = length;
      get_pass (merge, index)->longest = ref;
    }
}

static void
add_span (Merge *merge, Pending pending)
{
  FnlPasses *result = merge->result;
  const FnlTrack *track = result->session->tracks[pending.span.track];
  guint64 first, end;
  FnlPassBox box;
  FnlSpan span;
  FnlArg arg;

  if (!fnl_session_get_span (result->session, pending.span, &span))
    return;

  box =
      (FnlPassBox){ { span.start, span.end },
                    pending.span,
                    ensure_pass (merge, pending.parent,
                                 fnl_session_get_timer (result->session, span.timer)->canonical) };
  add_time (merge, box.pass, box.span, span.end - span.start);

  result->frame_extent = (FnlRange){ MIN (result->frame_extent.start, span.start),
                                     MAX (result->frame_extent.end, span.end) };
  if (result->boxes->len < MAX_BOXES)
    g_array_append_val (result->boxes, box);

  if (fnl_args_find (fnl_track_get_span_args (track, box.span), FNL_ARG_STATISTICS, &arg))
    {
      merge->has_statistics = TRUE;
      for (guint i = 0; i < FNL_N_STATISTICS; i++)
        g_array_index (merge->sums, Sums, box.pass).counts[i] += arg.statistics.counts[i];
    }

  for (fnl_track_get_children (track, box.span, &first, &end); end > first; end--)
    {
      Pending child = { { box.span.track, box.span.lane, box.span.depth + 1, end - 1 }, box.pass };

      g_array_append_val (merge->stack, child);
    }
}

static void
add_frame (Merge *merge, const FnlRootPass *roots, guint n_roots)
{
  FnlTime length;

  merge->frame = roots->frame;
  merge->has_statistics = FALSE;
  merge->result->frame_extent = (FnlRange){ FNL_TIME_LIMIT, -FNL_TIME_LIMIT };
  g_array_set_size (merge->result->boxes, 0);
  g_array_set_size (merge->passes, 0);

  for (guint i = 0; i < n_roots; i++)
    {
      add_span (merge, (Pending){ roots[i].span, FNL_TABLE_NO_ROW });
      while (merge->stack->len > 0)
        {
          Pending next = g_array_index (merge->stack, Pending, merge->stack->len - 1);

          g_array_set_size (merge->stack, merge->stack->len - 1);
          add_span (merge, next);
        }
    }

  length = fnl_range_length (merge->result->frame_extent);
  g_array_append_val (merge->total.times, length);
  if (!merge->has_statistics)
    return;

  merge->n_measured_frames++;
  merge->total.measured_time += length;
  for (guint i = 0; i < merge->passes->len; i++)
    {
      Sums *sums = &g_array_index (merge->sums, Sums, g_array_index (merge->passes, guint, i));

      sums->measured_time += *get_last_time (sums);
    }
}

static void
finish_pass (const Merge *merge, FnlPass *pass, const Sums *sums)
{
  guint64 n_frames = merge->result->n_frames;
  guint64 n_measured = MAX (1, merge->n_measured_frames);
  FnlSummary summary = fnl_summary_of_values ((FnlTime *) sums->times->data, sums->times->len,
                                              n_frames - sums->times->len);

  pass->calls = (double) sums->n_calls / n_frames;
  pass->time = summary.mean;
  pass->median = summary.median;
  pass->p95 = summary.p95;
  pass->measured_time = (double) sums->measured_time / n_measured;

  for (guint i = 0; i < FNL_N_STATISTICS; i++)
    pass->statistics.counts[i] = MIN (G_MAXUINT64, (sums->counts[i] + n_measured / 2) / n_measured);
}

/* Children come after their parents, so going backwards completes each pass's counts before they
 * are added to its parent's. */
static void
finish_passes (Merge *merge)
{
  for (guint i = merge->sums->len; i-- > 0;)
    {
      FnlPass *pass = get_pass (merge, i);
      const Sums *sums = &g_array_index (merge->sums, Sums, i);
      Sums *above =
          pass->is_root ? &merge->total : &g_array_index (merge->sums, Sums, pass->parent);

      finish_pass (merge, pass, sums);
      for (guint j = 0; j < FNL_N_STATISTICS; j++)
        above->counts[j] += sums->counts[j];
    }

  finish_pass (merge, &merge->result->total, &merge->total);
  merge->result->has_statistics = merge->n_measured_frames > 0;
}

FNL_DEFINE_ASCENDING (compare_boxes, FnlPassBox, extent.start)

/* Lays out the last frame's spans for drawing: each box goes into the first row that is free at its
 * start. The sort is stable, so a parent stays above a child that starts at the same time. */
static void
place_boxes (FnlPasses *self)
{
  FnlTime row_ends[MAX_BOX_ROWS];

  g_array_sort (self->boxes, compare_boxes);

  FNL_ARRAY_FOREACH (FnlPassBox, box, self->boxes)
    {
      while (box->row < MIN (self->n_box_rows, MAX_BOX_ROWS - 1)
             && row_ends[box->row] > box->extent.start)
        box->row++;

      row_ends[box->row] = box->extent.end;
      self->n_box_rows = MAX (self->n_box_rows, box->row + 1);
    }
}

void
fnl_passes_merge (FnlPasses *self, const GArray *roots, GCancellable *cancellable)
{
  g_autoptr (GArray) sums = g_array_new (FALSE, FALSE, sizeof (Sums));
  g_autoptr (GArray) frame_times = g_array_new (FALSE, FALSE, sizeof (FnlTime));
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (Pending));
  g_autoptr (GArray) passes = g_array_new (FALSE, FALSE, sizeof (guint));
  Merge merge = { self, sums, { frame_times }, .stack = stack, .passes = passes };
  const FnlRootPass *root = (const FnlRootPass *) roots->data;

  g_array_set_clear_func (sums, sums_clear);
  while (sums->len < self->passes->len)
    start_sums (&merge);

  for (guint start = 0, end = 0; start < roots->len && !g_cancellable_is_cancelled (cancellable);
       start = end)
    {
      while (end < roots->len && root[end].frame == root[start].frame)
        end++;

      add_frame (&merge, root + start, end - start);
    }

  finish_passes (&merge);
  place_boxes (self);
  fnl_id_map_clear (&merge.children);
}
