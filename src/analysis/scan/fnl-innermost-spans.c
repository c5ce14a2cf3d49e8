#include "config.h"

#include "fnl-innermost-spans-private.h"

#include "spans/fnl-span-walker.h"

typedef struct
{
  GArray *segments;
  FnlRange rest;
  guint lane;
  FnlTime covered;
} Line;

static void
extend (Line *line, const FnlSpan *span, FnlTime end)
{
  FnlSegment segment = { fnl_range_intersect (line->rest, (FnlRange){ line->rest.start, end }),
                         *span, line->lane };

  if (segment.range.start == segment.range.end)
    return;

  g_array_append_val (line->segments, segment);
  line->rest.start = segment.range.end;
  line->covered += span->timer != FNL_ID_NONE ? fnl_range_length (segment.range) : 0;
}

static Line
flatten (const FnlLane *lane, guint index, FnlRange range)
{
  Line line = { g_array_new (FALSE, FALSE, sizeof (FnlSegment)), range, index };
  g_autoptr (FnlSpanWalker) walker = fnl_span_walker_new (lane, range);
  g_autofree FnlSpan *open = g_new (FnlSpan, lane->n_rows + 1);
  guint depth = 0;
  FnlSpan span;

  open[0] = (FnlSpan){ range.start, range.end, FNL_ID_NONE };

  while (fnl_span_walker_read (walker, &span, 1) > 0)
    {
      for (; depth > span.depth; depth--)
        extend (&line, &open[depth], open[depth].end);

      extend (&line, &open[depth], span.start);
      open[++depth] = span;
    }

  for (guint i = depth + 1; i-- > 0;)
    extend (&line, &open[i], open[i].end);

  return line;
}

GArray *
fnl_segments_list (const FnlTrack *track, FnlRange range)
{
  Line best = flatten (&(FnlLane){ 0 }, 0, range);

  for (guint lane = 0; lane < track->n_lanes; lane++)
    {
      Line line = flatten (&track->lanes[lane], lane, range);

      g_array_unref (line.covered > best.covered ? best.segments : line.segments);

      if (line.covered > best.covered)
        best = line;
    }

  return best.segments;
}
