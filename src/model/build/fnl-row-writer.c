#include "config.h"

#include "fnl-row-writer-private.h"

#include "fnl-packings.h"
#include "spans/fnl-chunk-private.h"

typedef struct
{
  GArray *spans;   /* FnlSpan */
  GArray *longest; /* FnlTime: for each of `spans`, the longest length merged into it */
  guint resolution_bits;
} Crowns;

static void
add_tier (FnlRow *row)
{
  row->tiers = g_renew (FnlRowTier, row->tiers, row->n_tiers + 1);
  row->tiers[row->n_tiers] = (FnlRowTier){ 0 };
  fnl_paged_array_init_holding_bytes (&row->tiers[row->n_tiers++].chunks, sizeof (FnlChunkRef));
}

FnlRowWriter *
fnl_row_writer_new (void)
{
  static const FnlRowOptions defaults;
  FnlRowWriter *self = g_new0 (FnlRowWriter, 1);

  self->options = &defaults;
  self->capacity = 4;
  self->pending = g_new (FnlSpan, self->capacity);
  self->last_end = FNL_TIME_NONE;
  add_tier (&self->row);
  fnl_paged_array_init_packed (&self->row.args, &fnl_row_args_packing);

  return self;
}

void
fnl_row_writer_free (FnlRowWriter *self)
{
  g_clear_pointer (&self->crowns, g_array_unref);
  fnl_row_clear (&self->row);
  g_free (self->pending);
  g_free (self);
}

static void
crowns_clear (gpointer data)
{
  Crowns *crowns = data;

  g_array_unref (crowns->spans);
  g_array_unref (crowns->longest);
}

/* The merged spans that wait to fill a chunk of @tier. Adds the tier if it is new. */
static Crowns *
get_crowns (FnlRowWriter *self, guint tier)
{
  if (self->crowns == NULL)
    {
      self->crowns = g_array_new (FALSE, FALSE, sizeof (Crowns));
      g_array_set_clear_func (self->crowns, crowns_clear);
    }

  if (tier == self->row.n_tiers)
    {
      Crowns crowns = { g_array_new (FALSE, FALSE, sizeof (FnlSpan)),
                        g_array_new (FALSE, FALSE, sizeof (FnlTime)) };

      g_array_append_val (self->crowns, crowns);
      add_tier (&self->row);
    }

  return &g_array_index (self->crowns, Crowns, tier - 1);
}

/* The spans of @tier that are not in a full chunk yet. */
static FnlChunkInput
get_unsealed (FnlRowWriter *self, guint tier)
{
  const Crowns *crowns;

  if (tier == 0)
    return (FnlChunkInput){ .spans = self->pending, .count = self->n_pending };

  crowns = get_crowns (self, tier);

  return (FnlChunkInput){ (gconstpointer) crowns->spans->data,
                          (gconstpointer) crowns->longest->data, crowns->spans->len,
                          crowns->resolution_bits };
}

static void
forget_tail (FnlRowTier *tier)
{
  g_clear_pointer (&tier->tail.bytes, g_bytes_unref);
  tier->tail = (FnlChunkRef){ 0 };
}

static void
add_chunk (FnlRowWriter *self, guint tier, const FnlChunkInput *input)
{
  *(FnlChunkRef *) fnl_paged_array_append (&self->row.tiers[tier].chunks) =
      fnl_chunk_ref_make (fnl_chunk_pack (input), self->options->store);
  forget_tail (&self->row.tiers[tier]);
}

/* Merges @input, the spans of chunk @number of @tier, down to a few, and adds those to the tier
 * above. */
static void
add_crown (FnlRowWriter *self, guint tier, guint64 number, const FnlChunkInput *input)
{
  Crowns *crowns = get_crowns (self, tier + 1);
  FnlChunkInput above;
  FnlCrown crown;

  fnl_chunk_make_crown (input, &crown);
  g_array_append_vals (crowns->spans, crown.spans, crown.count);
  g_array_append_vals (crowns->longest, crown.longest, crown.count);
  crowns->resolution_bits = MAX (crowns->resolution_bits, crown.resolution_bits);
  if ((number + 1) % FNL_ROW_FAN_OUT != 0)
    return;

  above = get_unsealed (self, tier + 1);
  add_chunk (self, tier + 1, &above);
  add_crown (self, tier + 1, number / FNL_ROW_FAN_OUT, &above);

  /* Adding a tier may have reallocated `self->crowns`, so look the pointer up again. */
  crowns = get_crowns (self, tier + 1);
  g_array_set_size (crowns->spans, 0);
  g_array_set_size (crowns->longest, 0);
  crowns->resolution_bits = 0;
}

/* Makes the detail levels of the chunks that were filled while `skips_levels` was set. */
static void
catch_up_levels (FnlRowWriter *self)
{
  while (!self->options->skips_levels && self->n_crowned < self->row.tiers[0].chunks.end)
    {
      g_autofree FnlSpan *spans = g_new (FnlSpan, FNL_CHUNK_LENGTH);
      guint count =
          fnl_row_read (&self->row, self->n_crowned * FNL_CHUNK_LENGTH, spans, FNL_CHUNK_LENGTH);

      add_crown (self, 0, self->n_crowned++, &(FnlChunkInput){ .spans = spans, .count = count });
    }
}

static void
seal (FnlRowWriter *self)
{
  FnlChunkInput input = get_unsealed (self, 0);

  catch_up_levels (self);
  add_chunk (self, 0, &input);
  if (!self->options->skips_levels)
    add_crown (self, 0, self->n_crowned++, &input);
  self->n_pending = 0;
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

  seal (self);
}

void
fnl_row_writer_append (FnlRowWriter *self, FnlSpan span, FnlBlobRef args)
{
  g_return_if_fail (span.start >= self->last_end && span.end >= span.start);

  fnl_row_writer_push (self, span, args);
}

static void
update_tail (FnlRowTier *tier, FnlChunkInput input)
{
  if (input.count <= (tier->tail.chunk != NULL ? tier->tail.chunk->levels[0].count : 0))
    return;

  forget_tail (tier);
  tier->tail = fnl_chunk_ref_make (fnl_chunk_pack_tail (&input), NULL);
}

void
fnl_row_writer_snapshot (FnlRowWriter *self,
                         const FnlSpan *open_span,
                         FnlBlobRef open_args,
                         FnlRow *row)
{
  catch_up_levels (self);
  for (guint tier = open_span != NULL ? 1 : 0; tier < self->row.n_tiers; tier++)
    update_tail (&self->row.tiers[tier], get_unsealed (self, tier));
  fnl_row_init_copy (row, &self->row);
  if (open_span == NULL)
    return;

  /* Put the open span in the spare slot that `pending` always has, without counting it. */
  self->pending[self->n_pending] = *open_span;
  update_tail (&row->tiers[0],
               (FnlChunkInput){ .spans = self->pending, .count = self->n_pending + 1 });
  if (open_args != 0)
    fnl_paged_array_push (&row->args, FnlRowArgs, (gint64) row->end, open_args);
  row->end++;
}

/* cut_first_chunk() and cut_pending() each drop the spans before @time by setting the row's
 * `first`. They return whether the first remaining span had to be clipped. */

static gboolean
cut_first_chunk (FnlRowWriter *self, FnlTime time)
{
  FnlRow *row = &self->row;
  FnlPagedArray *chunks = &row->tiers[0].chunks;
  const FnlChunk *chunk = fnl_chunk_ref_get (fnl_paged_array_get (chunks, chunks->first));
  g_autofree FnlSpan *spans = NULL;
  FnlChunkRef *ref;
  FnlSpan first;

  row->first = fnl_row_search (row, time + 1);
  if (!fnl_row_get (row, row->first, &first) || first.start >= time)
    return FALSE;

  spans = g_new (FnlSpan, FNL_CHUNK_LENGTH);
  fnl_chunk_unpack (chunk, chunk->levels, 0, FNL_CHUNK_LENGTH, spans);
  spans[row->first % FNL_CHUNK_LENGTH].start = time;

  ref = fnl_paged_array_edit (chunks, chunks->first);
  g_bytes_unref (ref->bytes);
  *ref = fnl_chunk_ref_make (
      fnl_chunk_pack (&(FnlChunkInput){ .spans = spans, .count = FNL_CHUNK_LENGTH }), NULL);

  return TRUE;
}

static gboolean
cut_pending (FnlRowWriter *self, FnlTime time)
{
  FnlRow *row = &self->row;
  guint64 n_sealed = row->end - self->n_pending;

  row->first = MAX (row->first, n_sealed);
  while (row->first < row->end && self->pending[row->first - n_sealed].end <= time)
    row->first++;
  if (row->first == row->end || self->pending[row->first - n_sealed].start >= time)
    return FALSE;

  self->pending[row->first - n_sealed].start = time;
  forget_tail (&row->tiers[0]);

  return TRUE;
}

FnlBlobRef *
fnl_row_writer_drop_before (FnlRowWriter *self, FnlTime time)
{
  FnlRow *row = &self->row;
  gboolean is_cut;

  for (guint tier = 0; tier < row->n_tiers; tier++)
    {
      FnlPagedArray *chunks = &row->tiers[tier].chunks;
      guint64 index = chunks->first;

      while (index < chunks->end
             && fnl_paged_array_at (chunks, FnlChunkRef, index)->extent.end <= time)
        index++;
      fnl_paged_array_drop_front (chunks, index);
    }

  is_cut = fnl_paged_array_length (&row->tiers[0].chunks) > 0 ? cut_first_chunk (self, time)
                                                              : cut_pending (self, time);
  fnl_paged_array_drop_front (&row->args, fnl_paged_array_search (&row->args, (gint64) row->first));

  if (!is_cut || fnl_paged_array_search (&row->args, (gint64) row->first + 1) == row->args.first)
    return NULL;

  return &((FnlRowArgs *) fnl_paged_array_edit (&row->args, row->args.first))->args;
}
