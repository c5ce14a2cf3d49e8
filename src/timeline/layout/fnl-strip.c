#include "config.h"

#include "fnl-strip.h"

FnlStrip *
fnl_strip_new (FnlStripKind kind, guint32 id)
{
  FnlStrip *self = g_new0 (FnlStrip, 1);

  self->kind = kind;
  self->id = id;
  self->dock = FNL_DOCK_NONE;
  self->passes_filter = TRUE;
  self->fence_samples = g_array_new (FALSE, FALSE, sizeof (FnlTime));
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
  g_array_unref (self->fence_samples);
  g_free (self->key);
  g_free (self->title);
  g_free (self);
}

const char *
fnl_strip_get_name (const FnlStrip *self, const FnlSession *session)
{
  if (self->kind == FNL_STRIP_TRACK)
    return session->tracks[self->id]->info.name;

  return self->kind == FNL_STRIP_COUNTER ? session->counters[self->id].name : self->title;
}

const char *
fnl_strip_get_group (const FnlStrip *self, const FnlSession *session)
{
  if (self->kind == FNL_STRIP_TRACK)
    return session->tracks[self->id]->info.group;

  return self->kind == FNL_STRIP_COUNTER ? session->counters[self->id].group : NULL;
}

gboolean
fnl_strip_is_empty (const FnlStrip *self, const FnlSession *session)
{
  if (self->kind == FNL_STRIP_TRACK)
    return fnl_track_is_empty (session->tracks[self->id]);

  return self->kind == FNL_STRIP_COUNTER
         && fnl_paged_array_length (&session->counters[self->id].values) == 0;
}

const FnlCounter *
fnl_strip_get_series (const FnlStrip *self, const FnlSession *session, guint *n_series)
{
  *n_series = self->kind == FNL_STRIP_COUNTER ? 1 : self->series->len;

  return self->kind == FNL_STRIP_COUNTER ? &session->counters[self->id]
                                         : (const FnlCounter *) (gconstpointer) self->series->data;
}

typedef enum
{
  RANK_STEPS,
  RANK_PLOT,
  RANK_REGIONS,
  RANK_GPU,
  RANK_THREAD,
  RANK_ASYNC,
  RANK_COUNTER,
  RANK_CORE,
} Rank;

static Rank
get_rank (const FnlStrip *self, const FnlSession *session)
{
  static const Rank of_strips[] = {
    [FNL_STRIP_COUNTER] = RANK_COUNTER, [FNL_STRIP_PLOT] = RANK_PLOT, [FNL_STRIP_STEPS] = RANK_STEPS
  };
  static const Rank of_tracks[FNL_N_TRACK_KINDS] = { [FNL_TRACK_THREAD] = RANK_THREAD,
                                                     [FNL_TRACK_GPU_QUEUE] = RANK_GPU,
                                                     [FNL_TRACK_ASYNC] = RANK_ASYNC,
                                                     [FNL_TRACK_CORE] = RANK_CORE };
  const FnlTrack *track;

  if (self->kind != FNL_STRIP_TRACK)
    return of_strips[self->kind];

  track = session->tracks[self->id];

  return track->kind == FNL_TRACK_ASYNC && track->info.group == NULL ? RANK_REGIONS
                                                                     : of_tracks[track->kind];
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int
compare_tracks (const FnlTrackInfo *a, const FnlTrackInfo *b)
{
  if (a->group_order != b->group_order)
    return COMPARE (a->group_order, b->group_order);

  return a->group != b->group ? g_strcmp0 (a->group, b->group) : COMPARE (a->order, b->order);
}

int
fnl_strip_compare (gconstpointer a, gconstpointer b, gpointer session)
{
  const FnlStrip *left = *(FnlStrip *const *) a;
  const FnlStrip *right = *(FnlStrip *const *) b;
  FnlTrack *const *tracks = ((const FnlSession *) session)->tracks;
  int order = (int) get_rank (left, session) - (int) get_rank (right, session);

  if (order == 0 && left->kind == FNL_STRIP_TRACK)
    order = compare_tracks (&tracks[left->id]->info, &tracks[right->id]->info);

  return order != 0 ? order : COMPARE (left->id, right->id);
}
