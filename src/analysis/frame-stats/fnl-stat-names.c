/* Resolves the ids in stat markers, and names series as Unreal's CSV profiler does. */

#include "config.h"

#include "fnl-stat-sheet-private.h"

/* These placeholders end up in exported files, so they are not translated. */
#define UNKNOWN_STAT "[unknown%u]"
#define UNKNOWN_CATEGORY "[category%d]"
#define UNNAMED "[unnamed]"

/* Category, thread and stat names are cut to this many characters, as every series repeats them. */
#define MAX_PART_LENGTH 256

typedef struct
{
  char *name;
  gint32 category;
} Stat;

struct _FnlStatNames
{
  GArray *stats;
  FnlIdMap by_id;
  GHashTable *categories; /* category index -> name */
  guint n_unknown;
};

static void
clear_stat (gpointer data)
{
  g_free (((Stat *) data)->name);
}

/* Adds a stat and returns its index. Takes ownership of @name. */
static guint
add_stat (FnlStatNames *self, char *name, gint32 category)
{
  g_array_append_vals (self->stats, &(Stat){ name, category }, 1);

  return self->stats->len - 1;
}

static void
define (FnlStatNames *self, const FnlStatDefinition *definition, GHashTable *inline_stats)
{
  g_autofree char *key = g_strdup_printf ("%d/%s", definition->category, definition->name);
  gpointer stat;

  if (!definition->is_inline || !g_hash_table_lookup_extended (inline_stats, key, NULL, &stat))
    stat = GUINT_TO_POINTER (
        add_stat (self, g_strdup (definition->name[0] != '\0' ? definition->name : UNNAMED),
                  definition->category));

  if (definition->is_inline)
    g_hash_table_insert (inline_stats, g_steal_pointer (&key), stat);

  fnl_id_map_insert (&self->by_id, definition->id, GPOINTER_TO_UINT (stat));
}

FnlStatNames *
fnl_stat_names_new (const FnlFrameStats *stats)
{
  g_autoptr (GHashTable) inline_stats =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  FnlStatNames *self = g_new0 (FnlStatNames, 1);

  self->stats = g_array_new (FALSE, FALSE, sizeof (Stat));
  g_array_set_clear_func (self->stats, clear_stat);
  self->categories = g_hash_table_new (NULL, NULL);

  FNL_FOR_ALL (FnlStatCategory, category, &stats->categories)
    if (category->name[0] != '\0')
      g_hash_table_insert (self->categories, GINT_TO_POINTER (category->index),
                           (gpointer) category->name);

  FNL_FOR_ALL (FnlStatDefinition, definition, &stats->definitions)
    if (fnl_id_map_lookup (&self->by_id, definition->id) == FNL_ID_MAP_MISSING)
      define (self, definition, inline_stats);

  return self;
}

void
fnl_stat_names_free (FnlStatNames *self)
{
  g_array_unref (self->stats);
  fnl_id_map_clear (&self->by_id);
  g_hash_table_unref (self->categories);
  g_free (self);
}

guint
fnl_stat_names_resolve (FnlStatNames *self, guint64 id)
{
  guint64 stat = fnl_id_map_lookup (&self->by_id, id);

  if (stat == FNL_ID_MAP_MISSING)
    {
      stat = add_stat (self, g_strdup_printf (UNKNOWN_STAT, self->n_unknown++), 0);
      fnl_id_map_insert (&self->by_id, id, stat);
    }

  return stat;
}

static char *
dup_part (const char *name)
{
  const char *end = name;

  for (guint i = 0; i < MAX_PART_LENGTH && *end != '\0'; i++)
    end = g_utf8_next_char (end);

  return g_strndup (name, end - name);
}

char *
fnl_stat_names_dup_in_category (const FnlStatNames *self, gint32 category, const char *text)
{
  const char *name = g_hash_table_lookup (self->categories, GINT_TO_POINTER (category));
  g_autofree char *part = name != NULL ? dup_part (name) : NULL;

  if (category <= 0)
    return g_strdup (text);

  return part != NULL ? g_strconcat (part, "/", text, NULL)
                      : g_strdup_printf (UNKNOWN_CATEGORY "/%s", category, text);
}

char *
fnl_stat_names_dup_series_name (const FnlStatNames *self, guint stat, const char *thread)
{
  const Stat *found = &g_array_index (self->stats, Stat, stat);
  g_autofree char *stat_part = dup_part (found->name);
  g_autofree char *thread_part = thread != NULL ? dup_part (thread) : NULL;
  g_autofree char *with_thread =
      thread != NULL ? g_strconcat (thread_part, "/", stat_part, NULL) : NULL;

  return fnl_stat_names_dup_in_category (self, found->category,
                                         with_thread != NULL ? with_thread : stat_part);
}
