/* Saving and restoring a view. */

#include "config.h"

#include "fnl-basics.h"
#include "fnl-timeline-private.h"

/* The GVariant type of a strip's settings: was chosen, is hidden, is collapsed, section, depth,
 * height, scale. */
#define SETTINGS "(bbbuuiu)"

/* Returns a key for each of @strips, under which its settings are saved. Strips with the same name
 * are told apart by their ids. */
static GPtrArray *
list_keys (const GPtrArray *strips)
{
  GPtrArray *keys = g_ptr_array_new_with_free_func (g_free);

  FNL_PTR_ARRAY_FOREACH (const FnlStrip, strip, strips)
    g_ptr_array_add (keys,
                     g_strdup_printf ("%u/%s/%s/%u", strip->kind, strip->group ?: "",
                                      strip->name ?: "", strip->has_namesake ? strip->id : 0));

  return keys;
}

static gboolean
has_settings (const FnlStrip *strip)
{
  return strip->kind == FNL_STRIP_PLOT || strip->was_chosen
         || (strip->kind == FNL_STRIP_TRACK && strip->is_hidden) || strip->is_collapsed
         || strip->section != FNL_SECTION_MAIN || strip->max_depth > 0 || strip->chosen_height > 0
         || strip->scale != FNL_SCALE_LINEAR;
}

void
fnl_timeline_save_view (FnlTimeline *self, GVariantDict *view)
{
  const GPtrArray *strips = self->scene.strips;
  g_autoptr (GPtrArray) keys = list_keys (strips);
  FnlRange shown = fnl_timeline_get_view (self);
  GVariantBuilder settings;

  g_variant_builder_init (&settings, G_VARIANT_TYPE ("a{s" SETTINGS "}"));
  for (guint i = 0; i < strips->len; i++)
    {
      const FnlStrip *strip = strips->pdata[i];

      if (!strip->klass->is_annotation && has_settings (strip))
        g_variant_builder_add (&settings, "{s" SETTINGS "}", keys->pdata[i], strip->was_chosen,
                               strip->is_hidden, strip->is_collapsed, strip->section,
                               strip->max_depth, strip->chosen_height, strip->scale);
    }

  g_variant_dict_insert_value (view, "strips", g_variant_builder_end (&settings));
  g_variant_dict_insert (view, "track-filter", "s", self->track_filter);
  g_variant_dict_insert (view, "range", "(xx)", self->scene.range.start, self->scene.range.end);
  g_variant_dict_insert (view, "scroll", "i", self->scene.layout.sections[FNL_SECTION_MAIN].scroll);
  if (!self->shows_all)
    g_variant_dict_insert (view, "view", "(xx)", shown.start, shown.end);
  if (self->is_reordered)
    g_variant_dict_insert_value (view, "order",
                                 g_variant_new_strv ((const char *const *) keys->pdata, keys->len));
}

void
fnl_strip_apply_settings (FnlStrip *strip, GVariant *settings)
{
  guint32 section = FNL_SECTION_MAIN, depth = 0, scale = FNL_SCALE_LINEAR;
  gint32 height = 0;

  strip->was_chosen = strip->is_hidden = strip->is_collapsed = FALSE;
  if (settings != NULL)
    g_variant_get (settings, SETTINGS, &strip->was_chosen, &strip->is_hidden, &strip->is_collapsed,
                   &section, &depth, &height, &scale);

  strip->is_hidden &= fnl_strip_is_of_session (strip);
  strip->section =
      section < FNL_N_SECTIONS && strip->kind != FNL_STRIP_GROUP ? section : FNL_SECTION_MAIN;
  strip->max_depth = MIN (depth, FNL_MAX_DEPTH);
  strip->chosen_height = height > 0 && strip->klass->is_resizable
                             ? CLAMP (height, FNL_MIN_STRIP_HEIGHT, FNL_MAX_STRIP_HEIGHT)
                             : 0;
  strip->scale = scale < FNL_N_SCALES ? scale : FNL_SCALE_LINEAR;
}

void
fnl_timeline_recall_plot (FnlTimeline *self, FnlStrip *strip)
{
  g_autoptr (GPtrArray) keys = list_keys (&(GPtrArray){ (gpointer *) &strip, 1 });
  GVariant *settings = g_hash_table_lookup (self->remembered_strips, keys->pdata[0]);

  if (settings != NULL)
    fnl_strip_apply_settings (strip, settings);
}

static int
compare_places (gconstpointer a, gconstpointer b, gpointer places)
{
  return FNL_COMPARE (GPOINTER_TO_UINT (g_hash_table_lookup (places, *(gpointer const *) a)),
                      GPOINTER_TO_UINT (g_hash_table_lookup (places, *(gpointer const *) b)));
}

/* Sorts @strips to match @order, a saved list of keys. @keys has the key of each strip. Strips that
 * are not in @order go last. */
static void
restore_order (GPtrArray *strips, const GPtrArray *keys, const char *const *order)
{
  g_autoptr (GHashTable) by_key = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) places = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < strips->len; i++)
    {
      g_hash_table_insert (by_key, keys->pdata[i], strips->pdata[i]);
      g_hash_table_insert (places, strips->pdata[i], GUINT_TO_POINTER (G_MAXUINT));
    }

  for (guint i = 0; order[i] != NULL; i++)
    g_hash_table_insert (places, g_hash_table_lookup (by_key, order[i]), GUINT_TO_POINTER (i));

  g_ptr_array_sort_with_data (strips, compare_places, places);
}

static void
restore_strips (FnlTimeline *self, GVariantDict *view)
{
  GPtrArray *strips = self->scene.strips;
  g_autoptr (GPtrArray) keys = list_keys (strips);
  g_autoptr (GVariantIter) iter = NULL;
  g_autofree const char **order = NULL;
  GVariant *settings;
  char *key;

  if (!g_variant_dict_lookup (view, "strips", "a{s" SETTINGS "}", &iter))
    return;

  g_hash_table_remove_all (self->remembered_strips);
  while (g_variant_iter_next (iter, "{s@" SETTINGS "}", &key, &settings))
    g_hash_table_insert (self->remembered_strips, key, settings);

  for (guint i = 0; i < strips->len; i++)
    {
      FnlStrip *strip = strips->pdata[i];

      settings = g_hash_table_lookup (self->remembered_strips, keys->pdata[i]);
      if (!strip->klass->is_annotation && (settings != NULL || strip->kind != FNL_STRIP_PLOT))
        fnl_strip_apply_settings (strip, settings);
    }

  self->is_reordered = g_variant_dict_lookup (view, "order", "^a&s", &order);
  if (self->is_reordered)
    restore_order (strips, keys, order);

  g_array_set_size (self->hidings, 0);
  fnl_timeline_update_strips (self, FALSE);
  fnl_timeline_emit (self, FNL_CHANGE_TRACKS);
}

static gboolean
look_up_range (GVariantDict *view, const char *key, FnlRange *range)
{
  if (!g_variant_dict_lookup (view, key, "(xx)", &range->start, &range->end))
    return FALSE;

  *range = fnl_range_intersect (*range, FNL_RANGE_ALL);

  return range->start < range->end;
}

void
fnl_timeline_restore_view (FnlTimeline *self, GVariantDict *view, gboolean with_time)
{
  const char *filter;
  FnlRange range;
  gint32 scroll;

  g_return_if_fail (FNL_IS_TIMELINE (self) && self->scene.session != NULL);

  if (g_variant_dict_lookup (view, "track-filter", "&s", &filter))
    g_object_set (self, "track-filter", filter, NULL);
  restore_strips (self, view);
  if (!with_time)
    return;

  fnl_timeline_remember_view (self);
  if (look_up_range (view, "view", &range))
    fnl_timeline_set_view (self, range);
  else
    fnl_timeline_fit_all (self);

  fnl_selection_set_range (self->selection,
                           look_up_range (view, "range", &range) ? range : FNL_RANGE_ALL);
  if (g_variant_dict_lookup (view, "scroll", "i", &scroll))
    fnl_timeline_scroll_to (self, CLAMP (scroll, 0, G_MAXINT / 4));
}
