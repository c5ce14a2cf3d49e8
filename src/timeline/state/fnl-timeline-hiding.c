/* Hiding strips, and showing them again. */

#include "config.h"

#include "fnl-basics.h"
#include "fnl-timeline-private.h"

static const char *const family_switches[] = {
  [FNL_FAMILY_GPU] = "show-gpu",
  [FNL_FAMILY_CPU] = "show-cpu",
  [FNL_FAMILY_GRAPHS] = "show-graphs",
};

void
fnl_timeline_unhide_strip (FnlTimeline *self, FnlStrip *strip)
{
  if (strip->heading != NULL && strip->heading->is_collapsed && strip->section == FNL_SECTION_MAIN)
    fnl_timeline_set_strip_collapsed (self, strip->heading, FALSE);

  if (fnl_scene_wants_strip (&self->scene, strip))
    return;

  if (strip->family != FNL_FAMILY_NONE)
    g_object_set (self, family_switches[strip->family], TRUE, NULL);
  if (!strip->passes_filter)
    g_object_set (self, "track-filter", "", NULL);
  fnl_timeline_set_strip_hidden (self, strip, FALSE);
}

/* Hides or shows @strip. @n_before is the length of the undo list `hidings` when the user's command
 * began. */
static void
set_hidden (FnlTimeline *self, FnlStrip *strip, gboolean hidden, guint n_before)
{
  if (hidden && !strip->is_hidden)
    g_array_append_vals (self->hidings,
                         &(FnlHiding){ strip, .joins_previous = self->hidings->len > n_before }, 1);

  strip->is_hidden = !!hidden;
}

/* Hides or shows the tracks that pass the filter: those under @heading, or all if it is NULL. */
static void
set_members_hidden (FnlTimeline *self, const FnlStrip *heading, gboolean hidden)
{
  guint n_before = self->hidings->len;

  FNL_PTR_ARRAY_FOREACH (FnlStrip, strip, self->scene.by_id[FNL_STRIP_TRACK])
    if (strip->passes_filter && (heading == NULL || strip->heading == heading))
      set_hidden (self, strip, hidden, n_before);

  fnl_timeline_emit (self, FNL_CHANGE_TRACKS);
}

void
fnl_timeline_set_tracks_hidden (FnlTimeline *self, gboolean hidden)
{
  set_members_hidden (self, NULL, hidden);
}

void
fnl_timeline_set_strip_hidden (FnlTimeline *self, FnlStrip *strip, gboolean hidden)
{
  g_return_if_fail (strip != NULL);

  if (strip->kind == FNL_STRIP_GROUP)
    {
      set_members_hidden (self, strip, hidden);
      return;
    }

  strip->was_chosen = TRUE;
  if (strip->is_hidden == !!hidden)
    return;

  if (fnl_strip_is_of_session (strip))
    set_hidden (self, strip, hidden, self->hidings->len);
  else
    fnl_timeline_remove_strip (self, strip);
  fnl_timeline_emit (self, FNL_CHANGE_TRACKS);
}

void
fnl_timeline_show_all_tracks (FnlTimeline *self)
{
  FNL_ARRAY_FOREACH (const FnlHiding, hiding, self->hidings)
    if (hiding->strip != NULL)
      hiding->strip->is_hidden = FALSE;

  g_object_set (self, "show-gpu", TRUE, "show-cpu", TRUE, "show-graphs", TRUE, "track-filter", "",
                NULL);
  fnl_timeline_set_tracks_hidden (self, FALSE);
}

guint
fnl_timeline_count_hidden_graphs (FnlTimeline *self)
{
  g_autoptr (GHashTable) by_user = g_hash_table_new (NULL, NULL);
  guint count = 0;

  FNL_ARRAY_FOREACH (const FnlHiding, hiding, self->hidings)
    g_hash_table_add (by_user, hiding->strip);

  FNL_PTR_ARRAY_FOREACH (const FnlStrip, strip, self->scene.strips)
    if (strip->family == FNL_FAMILY_GRAPHS && !strip->is_empty)
      count += strip->is_hidden ? g_hash_table_contains (by_user, strip)
                                : !fnl_scene_wants_strip (&self->scene, strip);

  return count;
}

guint
fnl_timeline_count_hidden_tracks (FnlTimeline *self)
{
  guint count = 0;

  FNL_PTR_ARRAY_FOREACH (const FnlStrip, strip, self->scene.by_id[FNL_STRIP_TRACK])
    count += !strip->is_empty && !fnl_scene_wants_strip (&self->scene, strip);

  return count;
}

/* Skips the entries of the undo list whose strips the user has shown again in another way. */
gboolean
fnl_timeline_undo_hiding (FnlTimeline *self)
{
  gboolean has_shown = FALSE;
  FnlHiding last = { 0 };

  while (self->hidings->len > 0 && (!has_shown || last.joins_previous))
    {
      last = g_array_index (self->hidings, FnlHiding, self->hidings->len - 1);
      g_array_set_size (self->hidings, self->hidings->len - 1);

      if (last.strip != NULL)
        {
          has_shown |= last.strip->is_hidden;
          last.strip->is_hidden = FALSE;
        }
      else
        {
          has_shown |= !self->scene.switches[FNL_SWITCH_SHOW_GPU + last.family];
          g_object_set (self, family_switches[last.family], TRUE, NULL);
        }
    }

  if (has_shown)
    fnl_timeline_emit (self, FNL_CHANGE_TRACKS);

  return has_shown;
}
