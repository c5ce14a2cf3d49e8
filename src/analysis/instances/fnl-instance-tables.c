/* The table of a list of instances, and the table of their groups. */

#include "config.h"

#include "fnl-instances-private.h"

#include <glib/gi18n-lib.h>

#include "fnl-findings.h"
#include "fnl-record-table-private.h"
#include "fnl-text.h"
#include "math/fnl-summary.h"

enum
{
  COLUMN_START,
  COLUMN_LENGTH,
  COLUMN_TRACK,
  N_OWN_COLUMNS,
};

typedef struct
{
  FnlInstances *instances;
  guint first_argument; /* the index of the first argument's column */
  GMutex mutex;
  GStringChunk *numbers; /* numbers as text, for columns that mix numbers and texts */
} List;

typedef struct
{
  const char *value;
  guint count;
  guint longest; /* the index of the group's longest instance */
  gsize end;     /* a write index into summarize_groups()' array of all groups' lengths */
  FnlSummary lengths;
} Group;

static void
get_argument (List *list, guint row, guint index, FnlCell *cell)
{
  const FnlInstances *instances = list->instances;
  g_autofree char *text = NULL;
  FnlArg arg;

  if (!fnl_instances_find_arg (instances, row, instances->keys->pdata[index], &arg))
    cell->is_empty = TRUE;
  else if (instances->types[index] == FNL_COLUMN_ID)
    cell->integer = arg.uint_value;
  else if (instances->types[index] == FNL_COLUMN_NUMBER)
    cell->number = fnl_arg_get_number (&arg);
  else if (arg.type == FNL_ARG_STRING || arg.type == FNL_ARG_JSON)
    cell->text = arg.text;
  else
    {
      text = fnl_arg_dup_text (&arg);
      g_mutex_lock (&list->mutex);
      cell->text = g_string_chunk_insert_const (list->numbers, text);
      g_mutex_unlock (&list->mutex);
    }
}

static void
get_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  List *list = (List *) data;
  const FnlInstances *instances = list->instances;
  const FnlInstance *record = &g_array_index (instances->records, FnlInstance, row);

  if (column == COLUMN_START)
    *cell = fnl_cell_of_moment (instances->session, record->start);
  else if (column == COLUMN_LENGTH)
    cell->number = (double) record->length;
  else if (column == COLUMN_TRACK)
    *cell = fnl_cell_of_track (instances->session, fnl_instances_get_ref (instances, row).track);
  else if (column >= list->first_argument)
    get_argument (list, row, column - list->first_argument, cell);
}

static guint64
get_identity (gconstpointer data, guint row)
{
  FnlSpanRef ref = fnl_instances_get_ref (((const List *) data)->instances, row);

  return fnl_path_identity (fnl_path_identity (0, ref.track), (guint32) ref.lane << 16 | ref.depth)
         + ref.index;
}

static void
list_free (gpointer data)
{
  g_autofree List *list = data;

  fnl_instances_unref (list->instances);
  g_string_chunk_free (list->numbers);
  g_mutex_clear (&list->mutex);
}

FnlTable *
fnl_instance_table_new (FnlInstances *instances, gboolean marks_arguments)
{
  FnlColumn columns[N_OWN_COLUMNS + 1 + FNL_MAX_ARGUMENT_COLUMNS] = {
    { "start_ns", _ ("Start"), FNL_COLUMN_MOMENT },
    { "length_ns", _ ("Length"), FNL_COLUMN_DURATION },
    { "track", _ ("Track"), FNL_COLUMN_TEXT },
    { "arguments.", "", FNL_COLUMN_TEXT },
  };
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  List *list = g_new0 (List, 1);
  FnlTable *table;

  list->instances = fnl_instances_ref (instances);
  list->first_argument = N_OWN_COLUMNS + !!marks_arguments;
  list->numbers = g_string_chunk_new (256);
  g_mutex_init (&list->mutex);

  for (guint i = 0; i < instances->keys->len; i++)
    {
      char *key = g_strconcat ("arguments.", instances->keys->pdata[i], NULL);
      char *title = fnl_text_dup_printable (instances->keys->pdata[i]);

      g_ptr_array_add (texts, key);
      g_ptr_array_add (texts, title);
      columns[list->first_argument + i] = (FnlColumn){ key, title, instances->types[i] };
    }

  table = fnl_table_new (columns, list->first_argument + instances->keys->len,
                         instances->records->len, get_cell, list, list_free);
  fnl_table_set_identity_func (table, get_identity);

  return table;
}

FnlItem
fnl_instance_table_get_item (const FnlTable *table, guint row)
{
  return fnl_instances_get_item (((const List *) fnl_table_get_data (table))->instances, row);
}

/* The value that the instance at @index is grouped by, or NULL if it has none. A number is
 * formatted into @number. */
static const char *
get_value (const FnlInstances *self,
           guint index,
           FnlGrouping grouping,
           const char *key,
           char **number)
{
  FnlSpanRef ref = fnl_instances_get_ref (self, index);
  const FnlTrack *track = self->session->tracks[ref.track];
  FnlSpan caller;
  FnlArg arg;

  if (grouping == FNL_GROUP_BY_THREAD)
    return track->info.name;
  if (grouping == FNL_GROUP_BY_CALLER)
    return fnl_session_get_span (self->session, fnl_track_get_parent (track, ref), &caller)
               ? fnl_session_get_timer (self->session, caller.timer)->name
               : NULL;
  if (!fnl_instances_find_arg (self, index, key, &arg))
    return NULL;

  return arg.type == FNL_ARG_STRING || arg.type == FNL_ARG_JSON
             ? arg.text
             : (*number = fnl_arg_dup_text (&arg));
}

static FnlTime
get_length (const FnlInstances *self, guint index)
{
  return g_array_index (self->records, FnlInstance, index).length;
}

/* Computes the figures of @groups. @memberships has the group of each instance. */
static void
summarize_groups (const FnlInstances *self, GArray *groups, const guint *memberships)
{
  g_autofree FnlTime *lengths = g_new (FnlTime, self->records->len + 1);
  gsize start = 0;

  FNL_ARRAY_FOREACH (Group, group, groups)
    {
      group->end = start;
      start += group->count;
    }

  for (guint i = 0; i < self->records->len; i++)
    lengths[g_array_index (groups, Group, memberships[i]).end++] = get_length (self, i);

  FNL_ARRAY_FOREACH (Group, group, groups)
    group->lengths = fnl_summary_of_values (lengths + group->end - group->count, group->count, 0);
}

FNL_DEFINE_DESCENDING (compare_totals, Group, lengths.total)

static FnlTable *
make_group_table (const FnlInstances *self, const GArray *groups)
{
  static const FnlColumn columns[] = {
    { "value", N_ ("Value"), FNL_COLUMN_TEXT },
    { "count", N_ ("Count"), FNL_COLUMN_COUNT },
    { "total_ns", N_ ("Total"), FNL_COLUMN_DURATION },
    { "median_ns", N_ ("Median"), FNL_COLUMN_DURATION },
    { "max_ns", N_ ("Max"), FNL_COLUMN_DURATION },
  };
  FnlFindings *findings = fnl_findings_new (self->session, columns, G_N_ELEMENTS (columns));

  FNL_ARRAY_FOREACH (const Group, group, groups)
    if (group->count > 0)
      fnl_findings_add (
          findings, fnl_instances_get_item (self, group->longest), FNL_CELL_TEXT (group->value),
          FNL_CELL_INTEGER (group->count), FNL_CELL_NUMBER (group->lengths.total),
          FNL_CELL_NUMBER (group->lengths.median), FNL_CELL_NUMBER (group->lengths.max));

  return fnl_findings_free_to_table (findings);
}

FnlTable *
fnl_instance_groups_new (const FnlInstances *instances,
                         FnlGrouping grouping,
                         const char *key,
                         GCancellable *cancellable,
                         GError **error)
{
  g_autoptr (GHashTable) by_value = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GArray) groups = g_array_new (FALSE, TRUE, sizeof (Group));
  g_autofree guint *memberships = g_new0 (guint, instances->records->len + 1);

  /* Group 0 is for the instances without a value. */
  g_array_set_size (groups, 1);

  for (guint i = 0; i < instances->records->len; i++)
    {
      g_autofree char *number = NULL;
      const char *value = get_value (instances, i, grouping, key, &number);
      Group *group;

      if (i % 4096 == 0 && g_cancellable_set_error_if_cancelled (cancellable, error))
        return NULL;

      if (value != NULL
          && (memberships[i] = GPOINTER_TO_UINT (g_hash_table_lookup (by_value, value))) == 0)
        {
          char *kept = g_strdup (value);

          memberships[i] = groups->len;
          g_hash_table_insert (by_value, kept, GUINT_TO_POINTER (groups->len));
          g_array_append_vals (groups, &(Group){ kept }, 1);
        }

      group = &g_array_index (groups, Group, memberships[i]);
      if (group->count++ == 0 || get_length (instances, i) > get_length (instances, group->longest))
        group->longest = i;
    }

  summarize_groups (instances, groups, memberships);
  g_array_sort (groups, compare_totals);

  return make_group_table (instances, groups);
}
