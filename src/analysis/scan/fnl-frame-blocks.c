#include "config.h"

#include "fnl-frame-blocks-private.h"

#include "fnl-basics.h"

#define FRAMES_PER_BLOCK 16

typedef struct
{
  FnlTime end; /* the latest end of any frame up to this block; ascending, for binary search */
  FnlTime start;
  GArray *items;
} Block;

struct _FnlFrameBlocks
{
  guint64 first_frame;
  GArray *blocks;
};

FnlTime
fnl_lane_find_activity (const FnlLane *lane, FnlTime time)
{
  FnlSpan span;

  if (lane->n_rows > 0 && fnl_row_get (lane->rows, fnl_row_search (lane->rows, time), &span))
    return span.start;

  return FNL_TIME_LIMIT;
}

static void
add_item (GArray *blocks, guint item, FnlNextActivityFunc func, gconstpointer data)
{
  for (guint i = 0; i < blocks->len;)
    {
      Block *block = &g_array_index (blocks, Block, i);
      FnlTime start = func (item, block->start, data);

      if (start > block->end)
        i = fnl_array_count_before (blocks, start);
      else
        {
          g_array_append_val (block->items, item);
          i++;
        }
    }
}

static void
block_clear (gpointer block)
{
  g_array_unref (((Block *) block)->items);
}

FnlFrameBlocks *
fnl_frame_blocks_new (const FnlPagedArray *frames,
                      guint64 first_frame,
                      guint64 n_frames,
                      guint n_items,
                      FnlNextActivityFunc func,
                      gconstpointer data)
{
  FnlFrameBlocks *self = g_new (FnlFrameBlocks, 1);
  FnlTime end = -FNL_TIME_LIMIT;

  *self = (FnlFrameBlocks){ first_frame, g_array_new (FALSE, FALSE, sizeof (Block)) };
  g_array_set_clear_func (self->blocks, block_clear);

  for (guint64 i = 0; i < n_frames; i++)
    {
      const FnlFrame *frame = fnl_paged_array_get (frames, first_frame + i);

      if (i % FRAMES_PER_BLOCK == 0)
        g_array_append_vals (
            self->blocks,
            &(Block){ .start = frame->start, .items = g_array_new (FALSE, FALSE, sizeof (guint)) },
            1);

      end = MAX (end, frame->end);
      g_array_index (self->blocks, Block, i / FRAMES_PER_BLOCK).end = end;
    }

  for (guint item = 0; item < n_items; item++)
    add_item (self->blocks, item, func, data);

  return self;
}

void
fnl_frame_blocks_free (FnlFrameBlocks *self)
{
  g_array_unref (self->blocks);
  g_free (self);
}

const GArray *
fnl_frame_blocks_get_items (const FnlFrameBlocks *self, guint64 index)
{
  return g_array_index (self->blocks, Block, (index - self->first_frame) / FRAMES_PER_BLOCK).items;
}
