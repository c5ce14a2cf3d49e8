/* The Instances panel: the spans of one timer with their arguments, or their groups. Its timer is
 * that of the selected span, or the one given to the action "instances.set-timer". */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-findings.h"
#include "fnl-placeholder.h"
#include "fnl-text.h"
#include "instances/fnl-instances.h"

/* The first items of the drop-down list `grouping`. The keys of the arguments follow. */
enum
{
  NO_GROUPS,
  BY_THREAD,
  BY_CALLER,
  N_FIXED_GROUPINGS,
};

typedef struct
{
  FnlTimerId timer;
  char *search;
  guint grouping;
  char *key;
  FnlInstances *instances; /* set by `compute` */
} Job;

struct _FnlInstancesPanel
{
  FnlPanel parent_instance;

  FnlTimerId timer;
  GPtrArray *keys; /* the argument keys seen so far in the timer's instances */

  GtkLabel *instances_title;
  GtkEditable *search;
  GtkDropDown *grouping;
  GtkStringList *grouping_names;
  FnlTableView *table;
};

G_DEFINE_FINAL_TYPE (FnlInstancesPanel, fnl_instances_panel, FNL_TYPE_PANEL)

static void
set_timer (FnlInstancesPanel *self, FnlTimerId timer)
{
  if (timer == self->timer)
    return;

  self->timer = timer;
  if (gtk_drop_down_get_selected (self->grouping) >= N_FIXED_GROUPINGS)
    gtk_drop_down_set_selected (self->grouping, NO_GROUPS);
  gtk_string_list_splice (self->grouping_names, N_FIXED_GROUPINGS, self->keys->len, NULL);
  g_ptr_array_set_size (self->keys, 0);
  gtk_editable_set_text (self->search, "");
  fnl_panel_refresh (self);
}

static void
on_set_timer (GtkWidget *widget, const char *action, GVariant *timer)
{
  set_timer (FNL_INSTANCES_PANEL (widget), g_variant_get_uint32 (timer));
}

/* @length as text with all its digits, independent of the locale. */
static char *
dup_exact_length (FnlTime length)
{
  gboolean is_long = length >= FNL_MILLISECOND;
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  return g_strconcat (
      fnl_text_format_exact (
          (double) length / (double) (is_long ? FNL_MILLISECOND : FNL_MICROSECOND), number),
      is_long ? "ms" : "µs", NULL);
}

/* The action "instances.list-lengths" (timer, from, to) lists the timer's instances whose length is
 * at least `from` and less than `to`. */
static void
on_list_lengths (GtkWidget *widget, const char *action, GVariant *parameter)
{
  FnlInstancesPanel *self = FNL_INSTANCES_PANEL (widget);
  g_autofree char *least = NULL;
  g_autofree char *most = NULL;
  g_autofree char *text = NULL;
  FnlTimerId timer;
  FnlRange lengths;

  g_variant_get (parameter, "(uxx)", &timer, &lengths.start, &lengths.end);
  least = dup_exact_length (lengths.start);
  most = dup_exact_length (lengths.end);
  text = g_strdup_printf (">=%s <%s", least, most);

  set_timer (self, timer);
  gtk_editable_set_text (self->search, text);
  gtk_widget_activate_action (widget, "win.show-panel", "s", "instances");
  fnl_panel_refresh (self);
}

/* The key of the argument that the list is grouped by, or NULL. */
static const char *
get_key (FnlInstancesPanel *self)
{
  guint index = gtk_drop_down_get_selected (self->grouping) - N_FIXED_GROUPINGS;

  return index < self->keys->len ? self->keys->pdata[index] : NULL;
}

static gpointer
dup_options (FnlPanel *panel)
{
  FnlInstancesPanel *self = FNL_INSTANCES_PANEL (panel);
  Job job = { self->timer, g_strdup (gtk_editable_get_text (self->search)),
              gtk_drop_down_get_selected (self->grouping), g_strdup (get_key (self)) };

  return g_memdup2 (&job, sizeof job);
}

static void
job_free (gpointer data)
{
  g_autofree Job *job = data;

  g_free (job->search);
  g_free (job->key);
  g_clear_pointer (&job->instances, fnl_instances_unref);
}

static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  Job *job = query->options;
  g_autoptr (FnlSpanSearch) search = fnl_span_search_new (job->search);

  if (job->timer >= query->session->timers.end)
    {
      g_set_error_literal (
          error, FNL_ERROR, FNL_ERROR_NO_DATA,
          _ ("Select a span or a timer, or drag over its histogram, to list its instances"));
      return NULL;
    }

  job->instances = fnl_instances_new (query->session, &(FnlQuery){ query->range, query->tracks },
                                      &job->timer, 1, search, cancellable, error);
  if (job->instances == NULL)
    return NULL;
  if (job->grouping == NO_GROUPS)
    return fnl_instance_table_new (job->instances, FALSE);

  return fnl_instance_groups_new (job->instances,
                                  job->key != NULL             ? FNL_GROUP_BY_ARGUMENT
                                  : job->grouping == BY_THREAD ? FNL_GROUP_BY_THREAD
                                                               : FNL_GROUP_BY_CALLER,
                                  job->key, cancellable, error);
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer result)
{
  FnlInstancesPanel *self = FNL_INSTANCES_PANEL (panel);
  const Job *job = query->options;
  guint n_instances = fnl_instances_get_count (job->instances);
  g_autofree char *name =
      fnl_name_dup_label (fnl_session_get_timer (query->session, job->timer)->name);
  char number[FNL_NUMBER_TEXT_SIZE];
  g_autofree char *count =
      g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%s instance", "%s instances", n_instances),
                       fnl_text_format_count (n_instances, number));
  g_autofree char *title = g_strjoin (" · ", name, count, NULL);

  gtk_label_set_text (self->instances_title, title);

  for (const char *const *key = fnl_instances_get_keys (job->instances); *key != NULL; key++)
    if (!g_ptr_array_find_with_equal_func (self->keys, *key, g_str_equal, NULL))
      {
        g_autofree char *label = fnl_text_dup_printable (*key);
        /* Translators: %s is the key of an argument, which a list is grouped by. */
        g_autofree char *item = g_strdup_printf (_ ("By %s"), label);

        g_ptr_array_add (self->keys, g_strdup (*key));
        gtk_string_list_append (self->grouping_names, item);
      }
}

static gboolean
shows_groups (const FnlTable *table)
{
  return fnl_table_get_column (table, 0)->type == FNL_COLUMN_TEXT;
}

static void
on_row_selected (FnlInstancesPanel *self, guint row)
{
  const FnlTable *table = fnl_table_view_get_table (self->table);

  if (row != FNL_TABLE_NO_ROW)
    fnl_timeline_go_to_span (fnl_panel_get_timeline (self),
                             (shows_groups (table) ? fnl_findings_get_evidence (table, row)
                                                   : fnl_instance_table_get_item (table, row))
                                 .span);
}

/* Activating a group that is an argument's value lists its instances, by adding "KEY=VALUE" to the
 * search. */
static void
on_row_activated (FnlInstancesPanel *self, guint row)
{
  const FnlTable *table = fnl_table_view_get_table (self->table);
  const char *value = shows_groups (table) ? fnl_table_get_cell (table, row, 0).text : NULL;
  const char *before = gtk_editable_get_text (self->search);
  g_autofree char *text = NULL;

  on_row_selected (self, row);
  if (value == NULL || get_key (self) == NULL || strpbrk (value, ",<>=") != NULL
      || strpbrk (get_key (self), " ,<>=!") != NULL)
    return;

  text = g_strdup_printf ("%s%s%s=%s", before, *before != '\0' ? ", " : "", get_key (self), value);
  gtk_editable_set_text (self->search, text);
  gtk_drop_down_set_selected (self->grouping, NO_GROUPS);
}

static void
on_grouping_changed (FnlInstancesPanel *self)
{
  fnl_table_view_unselect_all (self->table);
  fnl_panel_refresh (self);
}

static void
style_cell (const FnlTable *table, guint row, guint column, FnlCellStyle *style, gpointer data)
{
  if (column == 0 && fnl_table_get_cell (table, row, column).is_empty)
    {
      style->flags = FNL_CELL_DIM;
      g_strlcpy (style->text, C_ ("group", "None"), sizeof style->text);
    }
}

static void
timeline_changed (FnlPanel *panel, FnlTimelineChange change)
{
  FnlInstancesPanel *self = FNL_INSTANCES_PANEL (panel);

  set_timer (self,
             fnl_selection_follow_timer (fnl_panel_get_selection (self), change, self->timer));
}

static void
reset (FnlPanel *panel)
{
  set_timer (FNL_INSTANCES_PANEL (panel), FNL_ID_NONE);
}

static void
fnl_instances_panel_finalize (GObject *object)
{
  g_ptr_array_unref (FNL_INSTANCES_PANEL (object)->keys);

  G_OBJECT_CLASS (fnl_instances_panel_parent_class)->finalize (object);
}

static void
fnl_instances_panel_class_init (FnlInstancesPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = fnl_instances_panel_finalize;
  panel_class->interests = FNL_CHANGE_RANGE | FNL_CHANGE_TRACKS;
  panel_class->is_present = fnl_session_has_timers;
  panel_class->dup_options = dup_options;
  panel_class->free_options = job_free;
  panel_class->compute = compute;
  panel_class->present = present;
  panel_class->reset = reset;
  panel_class->timeline_changed = timeline_changed;

  gtk_widget_class_install_action (widget_class, "instances.set-timer", "u", on_set_timer);
  gtk_widget_class_install_action (widget_class, "instances.list-lengths", "(uxx)",
                                   on_list_lengths);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               FNL_UI_PATH "panels/instances-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlInstancesPanel, instances_title);
  gtk_widget_class_bind_template_child (widget_class, FnlInstancesPanel, search);
  gtk_widget_class_bind_template_child (widget_class, FnlInstancesPanel, grouping);
  gtk_widget_class_bind_template_child (widget_class, FnlInstancesPanel, grouping_names);
  gtk_widget_class_bind_template_child (widget_class, FnlInstancesPanel, table);
  gtk_widget_class_bind_template_callback (widget_class, fnl_panel_refresh);
  gtk_widget_class_bind_template_callback (widget_class, on_grouping_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
}

static void
fnl_instances_panel_init (FnlInstancesPanel *self)
{
  self->timer = FNL_ID_NONE;
  self->keys = g_ptr_array_new_with_free_func (g_free);
  gtk_widget_init_template (GTK_WIDGET (self));
  fnl_panel_set_table_view (FNL_PANEL (self), self->table);
  fnl_table_view_set_style_func (self->table, style_cell, self);
}
