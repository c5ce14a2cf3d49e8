#include "config.h"

#include "fnl-row-writer-private.h"

#include "fnl-chunk-private.h"

FnlRowWriter *
fnl_row_writer_new (void)
{
  FnlRowWriter *self = g_new0 (FnlRowWriter, 1);

  self->capacity = 4;
  self->pending = g_new (FnlSpan, self->capacity);
  self->last_end = FNL_TIME_NONE;
  for (guint tier = 0; tier < FNL_ROW_N_TIERS; tier++)
    fnl_paged_array_init_holding_bytes (&self->row.tiers[tier], sizeof (FnlChunkRef));
  fnl_paged_array_init (&self->row.args, sizeof (FnlRowArgs));

  return self;
}

FnlRowWriter *
fnl_row_writer_new_with_store (FnlStore *store)
{
  FnlRowWriter *self = fnl_row_writer_new ();

  self->store = store;

  return self;
}

static void
pending_crowns_clear (FnlPendingCrowns *crowns)
{
  g_clear_pointer (&crowns->spans, g_array_unref);
  g_clear_pointer (&crowns->longest, g_array_unref);
  crowns->resolution_bits = 0;
}

void
fnl_row_writer_free (FnlRowWriter *self)
{
  for (guint tier = 0; tier < G_N_ELEMENTS (self->crowns); tier++)
    pending_crowns_clear (&self->crowns[tier]);
  fnl_row_clear (&self->row);
  g_free (self->pending);
  g_free (self);
}

static void
seal (FnlRowWriter *self, guint tier, const FnlChunkInput *input)
{
  FnlPagedArray *chunks = &self->row.tiers[tier];
  FnlPendingCrowns *crowns;
  FnlCrown crown;

  *(FnlChunkRef *) fnl_paged_array_append (chunks) =
      fnl_chunk_ref_make (fnl_chunk_pack (input, &crown), self->store);
  if (tier + 1 == FNL_ROW_N_TIERS)
    return;

  crowns = &self->crowns[tier];
  if (crowns->spans == NULL)
    {
      crowns->spans = g_array_new (FALSE, FALSE, sizeof (FnlSpan));
      crowns->longest = g_array_new (FALSE, FALSE, sizeof (FnlTime));
    }
  g_array_append_vals (crowns->spans, crown.spans, crown.count);
  g_array_append_vals (crowns->longest, crown.longest, crown.count);
  crowns->resolution_bits = MAX (crowns->resolution_bits, crown.resolution_bits);

  if (chunks->end % FNL_ROW_FAN_OUT == 0)
    {
      FnlChunkInput above = {
        .spans = &g_array_index (crowns->spans, FnlSpan, 0),
        .longest = &g_array_index (crowns->longest, FnlTime, 0),
        .count = crowns->spans->len,
        .resolution_bits = crowns->resolution_bits,
      };

      seal (self, tier + 1, &above);
      pending_crowns_clear (crowns);
    }
}

static void
forget_tail (FnlRow *row)
{
  g_clear_pointer (&row->tail.bytes, g_bytes_unref);
  row->tail.chunk = NULL;
}

void
fnl_row_writer_make_room (FnlRowWriter *self)
{
  if (self->capacity < FNL_CHUNK_LENGTH)
    {
      self->capacity *= 2;
      self->pending = g_renew (FnlSpan, self->pending, self->capacity);
      return;
    }

  seal (self, 0, &(FnlChunkInput){ .spans = self->pending, .count = self->n_pending });
  self->n_pending = 0;
  forget_tail (&self->row);
}

void
fnl_row_writer_append (FnlRowWriter *self, FnlSpan span, FnlHeapRef args)
{
  g_return_if_fail (span.start >= self->last_end && span.end >= span.start);

  fnl_row_writer_push (self, span, args);
}

void
fnl_row_writer_snapshot (FnlRowWriter *self,
                         const FnlSpan *open_span,
                         FnlHeapRef open_args,
                         FnlRow *row)
{
  FnlChunkInput input = { .spans = self->pending, .count = self->n_pending };
  const FnlChunk *tail = self->row.tail.chunk;

  if (open_span == NULL && input.count > (tail != NULL ? tail->levels[0].count : 0))
    {
      forget_tail (&self->row);
      self->row.tail = fnl_chunk_ref_make (fnl_chunk_pack (&input, NULL), NULL);
    }
  fnl_row_init_copy (row, &self->row);
  if (open_span == NULL)
    return;

  /* There is always room for one more. */
  self->pending[input.count++] = *open_span;
  forget_tail (row);
  row->tail = fnl_chunk_ref_make (fnl_chunk_pack (&input, NULL), NULL);
  if (open_args != 0)
    fnl_paged_array_push (&row->args, FnlRowArgs, (gint64) row->end, open_args);
  row->end++;
}

void
fnl_row_writer_drop_before (FnlRowWriter *self, FnlTime time)
{
  FnlRow *row = &self->row;

  for (guint tier = 0; tier < FNL_ROW_N_TIERS; tier++)
    {
      FnlPagedArray *chunks = &row->tiers[tier];
      guint64 index = chunks->first;

      while (index < chunks->end
             && fnl_paged_array_at (chunks, FnlChunkRef, index)->extent.end < time)
        index++;
      fnl_paged_array_drop_front (chunks, index);
    }

  row->first = row->tiers[0].first * FNL_CHUNK_LENGTH;
  fnl_paged_array_drop_front (&row->args, fnl_paged_array_search (&row->args, (gint64) row->first));
}
