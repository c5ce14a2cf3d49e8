#include "config.h"

#include "fnl-strip.h"

#define CLASS_ADDRESS(KIND, kind) &fnl_##kind##_strip_class,
const FnlStripClass *const fnl_strip_classes[] = { FNL_STRIP_KINDS (CLASS_ADDRESS) };

FnlStrip *
fnl_strip_new (FnlStripKind kind, guint32 id)
{
  FnlStrip *self = g_new0 (FnlStrip, 1);

  self->kind = kind;
  self->klass = fnl_strip_classes[kind];
  self->id = id;
  self->rank = self->klass->rank;
  self->family = self->klass->family;
  self->track = FNL_ID_NONE;
  self->section = FNL_SECTION_MAIN;
  self->passes_filter = TRUE;
  self->fence_times = g_array_new (FALSE, FALSE, sizeof (FnlTime));
  self->lane_rows = g_array_new (FALSE, TRUE, sizeof (guint));

  return self;
}

void
fnl_strip_free (FnlStrip *self)
{
  g_clear_pointer (&self->series, g_array_unref);
  g_clear_pointer (&self->shared, g_array_unref);
  g_clear_pointer (&self->steps, g_array_unref);
  g_clear_pointer (&self->names, fnl_interner_unref);
  g_array_unref (self->lane_rows);
  g_array_unref (self->fence_times);
  g_free (self->key);
  g_free (self);
}

/* Within a group the heading comes first, then the threads, and then the async tracks. */
static int
compare_members (const FnlStrip *a, const FnlStrip *b, const FnlSession *session)
{
  if (a->track == FNL_ID_NONE || b->track == FNL_ID_NONE)
    return FNL_COMPARE (a->track != FNL_ID_NONE, b->track != FNL_ID_NONE);

  return FNL_COMPARE (a->rank, b->rank)
             ?: FNL_COMPARE (session->tracks[a->track]->info.order,
                             session->tracks[b->track]->info.order);
}

int
fnl_strip_compare (gconstpointer a, gconstpointer b, gpointer session)
{
  const FnlStrip *left = *(FnlStrip *const *) a;
  const FnlStrip *right = *(FnlStrip *const *) b;
  const FnlStrip *left_block = left->heading ?: left;
  const FnlStrip *right_block = right->heading ?: right;
  int order = FNL_COMPARE (left_block->rank, right_block->rank);

  if (order == 0 && left_block->rank >= FNL_RANK_GPU && left_block->rank <= FNL_RANK_ASYNC)
    order = FNL_COMPARE (left_block->group_order, right_block->group_order)
                ?: g_strcmp0 (left_block->group, right_block->group)
                       ?: compare_members (left, right, session);

  return order ?: FNL_COMPARE (left->id, right->id) ?: FNL_COMPARE (left->kind, right->kind);
}
