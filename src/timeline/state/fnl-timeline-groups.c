/* The headings over processes and groups of threads, and the default order of strips. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "fnl-basics.h"
#include "fnl-timeline-private.h"

#define CORES_GROUP NC_ ("placeholder", "CPU cores")

/* The name of the heading that @strip may come under, or NULL. */
static const char *
get_group (const FnlStrip *strip)
{
  if (strip->is_empty || strip->rank == FNL_RANK_GPU)
    return NULL;

  return strip->rank == FNL_RANK_CORE ? CORES_GROUP : strip->group;
}

static FnlStrip *
add_heading (FnlTimeline *self, FnlStrip *member)
{
  FnlStrip *heading = fnl_strip_new (FNL_STRIP_GROUP, member->id);
  guint position = 0;

  fnl_strip_retitle (heading, get_group (member));
  heading->group = heading->name;
  heading->rank = member->rank == FNL_RANK_CORE ? FNL_RANK_CORE : FNL_RANK_THREAD;

  g_ptr_array_find (self->scene.strips, member, &position);
  g_ptr_array_insert (self->scene.strips, (int) position, heading);

  return heading;
}

/* Fills @sizes, which maps each group's name to its number of tracks. Returns the total number of
 * threads and async tracks. */
static guint
count_members (const GPtrArray *tracks, GHashTable *sizes)
{
  guint total = 0;

  FNL_PTR_ARRAY_FOREACH (const FnlStrip, strip, tracks)
    {
      const char *group = get_group (strip);

      total += !strip->is_empty && strip->rank >= FNL_RANK_THREAD;
      if (group != NULL)
        g_hash_table_insert (
            sizes, (char *) group,
            GUINT_TO_POINTER (GPOINTER_TO_UINT (g_hash_table_lookup (sizes, group)) + 1));
    }

  return total;
}

/* Adds and removes headings. A group gets one if it has several tracks, unless it has every thread
 * of the trace. */
static void
update_headings (FnlTimeline *self)
{
  const GPtrArray *tracks = self->scene.by_id[FNL_STRIP_TRACK];
  g_autoptr (GHashTable) sizes = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) headings = g_hash_table_new (g_str_hash, g_str_equal);
  guint total = count_members (tracks, sizes);

  FNL_PTR_ARRAY_FOREACH (FnlStrip, strip, self->scene.strips)
    {
      strip->n_members = 0;
      if (strip->kind == FNL_STRIP_GROUP)
        g_hash_table_insert (headings, (char *) strip->name, strip);
    }

  FNL_PTR_ARRAY_FOREACH (FnlStrip, strip, tracks)
    {
      const char *group = get_group (strip);
      guint size = group != NULL ? GPOINTER_TO_UINT (g_hash_table_lookup (sizes, group)) : 0;

      strip->heading = NULL;
      if (size < 2 || (size == total && strip->rank != FNL_RANK_CORE))
        continue;

      if ((strip->heading = g_hash_table_lookup (headings, group)) == NULL)
        g_hash_table_insert (headings, (char *) group, strip->heading = add_heading (self, strip));
      if (strip->heading->n_members++ == 0)
        strip->heading->group_order = strip->group_order;
    }

  for (guint i = self->scene.strips->len; i-- > 0;)
    {
      FnlStrip *strip = g_ptr_array_index (self->scene.strips, i);

      if (strip->kind == FNL_STRIP_GROUP && strip->n_members == 0)
        fnl_timeline_remove_strip (self, strip);
    }
}

/* A key that is equal for the tracks of one @group whose names differ only in their digits. */
static char *
dup_stem (const FnlStrip *strip, const char *group)
{
  GString *stem = g_string_new (NULL);

  g_string_printf (stem, "%u %s\n", strip->rank, group ?: "");
  for (const char *c = strip->name; *c != '\0'; c++)
    if (!g_ascii_isdigit (*c))
      g_string_append_c (stem, *c);

  return g_string_free (stem, FALSE);
}

/* Unreal gives some of its worker threads no group. They join the group of the threads whose names
 * differ from theirs only in a number. */
static void
adopt_strays (const GPtrArray *tracks)
{
  g_autoptr (GHashTable) groups = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  FNL_PTR_ARRAY_FOREACH (const FnlStrip, strip, tracks)
    if (strip->group != NULL && strpbrk (strip->name, "0123456789") != NULL)
      g_hash_table_insert (groups, dup_stem (strip, NULL), (gpointer) strip);

  for (guint i = 0; g_hash_table_size (groups) > 0 && i < tracks->len; i++)
    {
      FnlStrip *strip = g_ptr_array_index (tracks, i);
      g_autofree char *stem = strip->group == NULL ? dup_stem (strip, NULL) : NULL;
      const FnlStrip *fellow = stem != NULL ? g_hash_table_lookup (groups, stem) : NULL;

      if (fellow != NULL)
        {
          strip->group = fellow->group;
          strip->group_order = fellow->group_order;
        }
    }
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strverscmp ((*(FnlStrip *const *) a)->name, (*(FnlStrip *const *) b)->name);
}

/* Sorts the strips at @positions (guint) by name among themselves, #2 before #10. */
static void
sort_numbered (FnlTimeline *self, const GArray *positions)
{
  g_autoptr (GPtrArray) sorted = g_ptr_array_sized_new (positions->len);

  FNL_ARRAY_FOREACH (const guint, position, positions)
    g_ptr_array_add (sorted, self->scene.strips->pdata[*position]);
  g_ptr_array_sort (sorted, compare_names);

  for (guint i = 0; i < sorted->len; i++)
    {
      FnlStrip *strip = sorted->pdata[i];

      strip->has_namesake =
          (i > 0 && compare_names (&strip, &sorted->pdata[i - 1]) == 0)
          || (i + 1 < sorted->len && compare_names (&strip, &sorted->pdata[i + 1]) == 0);
      if (!self->is_reordered)
        self->scene.strips->pdata[g_array_index (positions, guint, i)] = strip;
    }
}

/* Sorts the tracks whose names differ only in a number, such as workers. Traces mostly list threads
 * in the order in which they happened to start, which shuffles those. All other tracks keep their
 * places. */
static void
sort_all_numbered (FnlTimeline *self)
{
  g_autoptr (GHashTable) by_stem =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
  GHashTableIter iter;
  GArray *positions;

  for (guint i = 0; i < self->scene.strips->len; i++)
    {
      const FnlStrip *strip = g_ptr_array_index (self->scene.strips, i);
      g_autofree char *stem = strip->kind == FNL_STRIP_TRACK && !strip->is_empty
                                  ? dup_stem (strip, strip->group)
                                  : NULL;

      if (stem == NULL)
        continue;
      if ((positions = g_hash_table_lookup (by_stem, stem)) == NULL)
        g_hash_table_insert (by_stem, g_steal_pointer (&stem),
                             positions = g_array_new (FALSE, FALSE, sizeof (guint)));
      g_array_append_val (positions, i);
    }

  g_hash_table_iter_init (&iter, by_stem);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &positions))
    sort_numbered (self, positions);
}

void
fnl_timeline_arrange_strips (FnlTimeline *self)
{
  adopt_strays (self->scene.by_id[FNL_STRIP_TRACK]);
  update_headings (self);
  if (!self->is_reordered)
    g_ptr_array_sort_with_data (self->scene.strips, fnl_strip_compare, self->scene.session);
  sort_all_numbered (self);
}
