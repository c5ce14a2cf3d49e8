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
  self->dock = FNL_DOCK_NONE;
  self->passes_filter = TRUE;
  self->fence_times = g_array_new (FALSE, FALSE, sizeof (FnlTime));
  self->lane_rows = g_array_new (FALSE, TRUE, sizeof (guint));

  return self;
}

void
fnl_strip_free (FnlStrip *self)
{
  g_clear_pointer (&self->series, g_array_unref);
  g_clear_pointer (&self->steps, g_array_unref);
  g_clear_pointer (&self->names, fnl_interner_unref);
  g_array_unref (self->lane_rows);
  g_array_unref (self->fence_times);
  g_free (self->key);
  g_free (self);
}

static int
compare_tracks (const FnlTrackInfo *a, const FnlTrackInfo *b)
{
  if (a->group_order != b->group_order)
    return FNL_COMPARE (a->group_order, b->group_order);

  return a->group != b->group ? g_strcmp0 (a->group, b->group) : FNL_COMPARE (a->order, b->order);
}

int
fnl_strip_compare (gconstpointer a, gconstpointer b, gpointer session)
{
  const FnlStrip *left = *(FnlStrip *const *) a;
  const FnlStrip *right = *(FnlStrip *const *) b;
  FnlTrack *const *tracks = ((const FnlSession *) session)->tracks;
  int order = (int) left->rank - (int) right->rank;

  if (order == 0 && left->track != FNL_ID_NONE && right->track != FNL_ID_NONE)
    order = compare_tracks (&tracks[left->track]->info, &tracks[right->track]->info);

  return order ?: FNL_COMPARE (left->id, right->id) ?: FNL_COMPARE (left->kind, right->kind);
}
