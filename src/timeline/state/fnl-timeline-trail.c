/* Moves the selection along arrows or to an item's trigger, and keeps the trail of those steps. */

#include "config.h"

#include "fnl-timeline-private.h"

/* A trail with more stops than this drops its oldest ones. */
#define MAX_STOPS 200

/* Returns the far end of the arrow at @index, or NULL. With @forward the arrow must leave the
 * selected item, and otherwise it must point to it. */
static const FnlLinkEnd *
get_destination (FnlTimeline *self, guint index, gboolean forward)
{
  const FnlLink *link;
  const FnlLinkEnd *far;

  if (index >= self->scene.links->links->len)
    return NULL;

  link = &g_array_index (self->scene.links->links, FnlLink, index);
  far = forward ? &link->to : &link->from;

  return (forward ? link->from.is_own : link->to.is_own) && !far->is_own
                 && far->item.kind != FNL_ITEM_NONE
             ? far
             : NULL;
}

/* With @forward, returns the index of the selection's outgoing arrow that arrives first; otherwise
 * that of its incoming arrow that starts last. */
static guint
find_nearest_link (FnlTimeline *self, gboolean forward)
{
  const FnlLinkEnd *best = NULL;
  guint nearest = FNL_NO_LINK;

  for (guint i = 0; i < self->scene.links->links->len; i++)
    {
      const FnlLinkEnd *end = get_destination (self, i, forward);

      if (end != NULL
          && (best == NULL || (forward ? end->time < best->time : end->time > best->time)))
        {
          best = end;
          nearest = i;
        }
    }

  return nearest;
}

/* Finds the arrow to follow next: the user's choice, or else the nearest in time. Going back, the
 * arrow from the item's trigger beats the nearest, but one from an FNL_TRIGGER_EARLIER_WAIT is used
 * only if the item has no other incoming arrow. */
static gboolean
find_step (FnlTimeline *self, gboolean forward, FnlLink *step)
{
  const FnlScene *scene = &self->scene;
  guint index = scene->chosen_link;

  if (get_destination (self, index, forward) == NULL)
    {
      FnlTrigger trigger =
          fnl_item_find_trigger (&scene->item, scene->session, fnl_scene_get_wait_names (scene));

      if (!forward && trigger.kind == FNL_TRIGGER_NOT_NEEDED)
        return FALSE;

      index = find_nearest_link (self, forward);
      if (!forward && trigger.item.kind != FNL_ITEM_NONE && trigger.from.track != FNL_ID_NONE
          && scene->item.track != FNL_ID_NONE
          && (trigger.kind != FNL_TRIGGER_EARLIER_WAIT || index == FNL_NO_LINK))
        {
          *step = fnl_link_of_trigger (FNL_ARROW_TRAIL, &trigger, &scene->item, scene->session);
          return TRUE;
        }
    }

  if (index == FNL_NO_LINK)
    return FALSE;

  *step = g_array_index (scene->links->links, FnlLink, index);
  step->kind = FNL_ARROW_TRAIL;

  return TRUE;
}

static const FnlTrailStop *
get_last_stop (FnlTimeline *self)
{
  return self->trail->len > 0 ? &g_array_index (self->trail, FnlTrailStop, self->trail->len - 1)
                              : NULL;
}

static void
cut_trail (FnlTimeline *self, guint n_steps)
{
  g_array_set_size (self->trail, n_steps > 0 ? n_steps + 1 : 0);
  g_array_set_size (self->scene.trail_links->links, n_steps);
}

void
fnl_timeline_check_trail (FnlTimeline *self)
{
  gboolean is_whole = self->trail->len > 0 && self->scene.session != NULL
                      && fnl_item_equal (&get_last_stop (self)->item, &self->scene.item);
  FnlRange range;

  FNL_ARRAY_FOREACH (const FnlTrailStop, stop, self->trail)
    is_whole = is_whole && fnl_item_get_range (&stop->item, self->scene.session, &range);

  if (!is_whole)
    cut_trail (self, 0);
}

const GArray *
fnl_timeline_get_trail (FnlTimeline *self)
{
  return self->trail;
}

void
fnl_timeline_return_to_stop (FnlTimeline *self, guint position)
{
  FnlItem item;

  if (position >= self->trail->len)
    return;

  item = g_array_index (self->trail, FnlTrailStop, position).item;
  cut_trail (self, position);
  fnl_timeline_walk_to (self, item);
}

gboolean
fnl_timeline_follow_link (FnlTimeline *self, gboolean forward)
{
  FnlTrailStop next = { .is_forward = forward };
  FnlLink step;

  if (self->trail->len > 0 && get_last_stop (self)->is_forward != forward
      && get_destination (self, self->scene.chosen_link, forward) == NULL)
    {
      fnl_timeline_return_to_stop (self, self->trail->len - 2);
      return TRUE;
    }

  if (self->scene.item.kind == FNL_ITEM_NONE || !find_step (self, forward, &step))
    return FALSE;

  next.item = forward ? step.to.item : step.from.item;
  if (fnl_item_equal (&next.item, &self->scene.item))
    return FALSE;

  if (self->trail->len == 0)
    g_array_append_vals (self->trail, &(FnlTrailStop){ self->scene.item }, 1);
  else if (self->trail->len == MAX_STOPS)
    {
      g_array_remove_index (self->trail, 0);
      g_array_remove_index (self->scene.trail_links->links, 0);
    }

  g_array_append_val (self->trail, next);
  g_array_append_val (self->scene.trail_links->links, step);
  fnl_timeline_walk_to (self, next.item);

  return TRUE;
}

void
fnl_timeline_choose_link (FnlTimeline *self, gboolean forward)
{
  guint n_links = self->scene.links->links->len;

  for (guint i = 1; i <= n_links; i++)
    {
      guint index = (self->scene.chosen_link + i) % n_links;

      if (get_destination (self, index, forward) != NULL)
        {
          self->scene.chosen_link = index;
          fnl_timeline_emit (self, FNL_CHANGE_OVERLAY);
          return;
        }
    }
}
