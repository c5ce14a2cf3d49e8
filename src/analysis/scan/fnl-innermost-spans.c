#include "config.h"

#include "fnl-innermost-spans-private.h"

#include "spans/fnl-span-walker.h"

typedef struct
{
  GArray *segments;
  FnlRange rest;
  guint lane;
  FnlTime covered;
} Tiling;

/* Appends a segment of @span, from the end of the previous segment up to @end. */
static void
extend (Tiling *tiling, const FnlSpan *span, FnlTime end)
{
  FnlSegment segment = { fnl_range_intersect (tiling->rest, (FnlRange){ tiling->rest.start, end }),
                         *span, tiling->lane };

  if (segment.range.start == segment.range.end)
    return;

  g_array_append_val (tiling->segments, segment);
  tiling->rest.start = segment.range.end;
  tiling->covered += span->timer != FNL_ID_NONE ? fnl_range_length (segment.range) : 0;
}

static Tiling
flatten (const FnlLane *lane, guint index, FnlRange range)
{
  Tiling tiling = { g_array_new (FALSE, FALSE, sizeof (FnlSegment)), range, index };
  g_autoptr (FnlSpanWalker) walker = fnl_span_walker_new (lane, range);
  g_autofree FnlSpan *open = g_new (FnlSpan, lane->n_rows + 1);
  guint depth = 0;
  FnlSpan span;

  open[0] = (FnlSpan){ range.start, range.end, FNL_ID_NONE };

  while (fnl_span_walker_read (walker, &span, 1) > 0)
    {
      for (; depth > span.depth; depth--)
        extend (&tiling, &open[depth], open[depth].end);

      extend (&tiling, &open[depth], span.start);
      open[++depth] = span;
    }

  for (guint i = depth + 1; i-- > 0;)
    extend (&tiling, &open[i], open[i].end);

  return tiling;
}

GArray *
fnl_segments_list (const FnlTrack *track, FnlRange range)
{
  Tiling best = flatten (&(FnlLane){ 0 }, 0, range);

  for (guint lane = 0; lane < track->n_lanes; lane++)
    {
      Tiling tiling = flatten (&track->lanes[lane], lane, range);

      g_array_unref (tiling.covered > best.covered ? best.segments : tiling.segments);

      if (tiling.covered > best.covered)
        best = tiling;
    }

  return best.segments;
}
