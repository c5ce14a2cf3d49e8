#include "config.h"

#include "fnl-span-walker.h"

#define BUFFER_LENGTH 64
#define USUAL_DEPTH 16

/* The walk's read buffer for one row. `next` can always be dereferenced: past the end it points to
 * a sentinel span that is no span's child. */
typedef struct
{
  const FnlSpan *next;
  const FnlSpan *end;
  FnlSpan parent; /* the span of the row above that the walk is inside */
  guint64 index;
  guint64 end_index;
  FnlSpan buffer[BUFFER_LENGTH];
} Level;

struct _FnlSpanWalker
{
  const FnlLane *lane;
  guint depth;
  Level levels[]; /* one for each row that the walk needs, plus an empty one at the end */
};

static const FnlSpan past_the_end = { G_MAXINT64, G_MAXINT64 };

static void
refill (FnlSpanWalker *self, guint depth)
{
  Level *level = &self->levels[depth];
  guint count = 0;

  if (level->index < level->end_index)
    count = fnl_row_read (&self->lane->rows[depth], level->index, level->buffer,
                          MIN (level->end_index - level->index, BUFFER_LENGTH));

  level->index += count;
  level->next = count > 0 ? level->buffer : &past_the_end;
  level->end = level->next + count;
}

/* Counts the rows that a walk of @range needs, so that very deep nesting at one point of the trace
 * does not slow down every walk. */
static guint
count_rows (const FnlLane *lane, FnlRange range)
{
  guint n_rows = MIN (lane->n_rows, USUAL_DEPTH);

  while (n_rows < lane->n_rows && fnl_row_touches (&lane->rows[n_rows], range))
    n_rows++;

  return n_rows;
}

FnlSpanWalker *
fnl_span_walker_new (const FnlLane *lane, FnlRange range)
{
  guint n_rows = count_rows (lane, range);
  FnlSpanWalker *self = g_malloc (sizeof (FnlSpanWalker) + (n_rows + 1) * sizeof (Level));

  self->lane = lane;
  self->depth = 0;
  for (guint depth = 0; depth <= n_rows; depth++)
    {
      Level *level = &self->levels[depth];
      gboolean has_row = depth < n_rows;

      level->index = has_row ? fnl_row_search (&lane->rows[depth], range.start) : 0;
      level->end_index = has_row ? fnl_row_search_start (&lane->rows[depth], range.end) : 0;
      refill (self, depth);
    }
  self->levels[0].parent = (FnlSpan){ -FNL_TIME_LIMIT, FNL_TIME_LIMIT };

  return self;
}

void
fnl_span_walker_free (FnlSpanWalker *self)
{
  g_free (self);
}

guint
fnl_span_walker_read (FnlSpanWalker *self, FnlSpan *spans, guint max_spans)
{
  Level *level = &self->levels[self->depth];
  guint depth = self->depth;
  guint count = 0;

  while (count < max_spans)
    {
      FnlSpan span = *level->next;

      if (!fnl_span_holds (&level->parent, &span))
        {
          if (depth == 0)
            break;

          depth--;
          level--;
          continue;
        }

      if (++level->next == level->end)
        refill (self, depth);

      /* Skip a span whose parent a flight recorder has already dropped. */
      if (G_UNLIKELY (span.start < level->parent.start))
        continue;

      span.depth = depth++;
      spans[count++] = span;
      (++level)->parent = span;
    }
  self->depth = depth;

  return count;
}
