/* The Functions panel: the functions in the stack samples, and the callers, callees or source lines
 * of a chosen function. Selecting a sampled call on the timeline chooses its function, as does the
 * action "functions.select". */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include <glib/gi18n-lib.h>

#include "fnl-placeholder.h"
#include "fnl-sample-picker.h"
#include "samples/fnl-functions.h"
#include "samples/fnl-tick-margin.h"
#include "widgets/fnl-gtk-basics.h"

/* The "lines" item of the drop-down list `part`. Items 0 and 1 are the FnlCallDirection values. */
#define PART_LINES 2

typedef struct
{
  FnlSamplePick pick;
  FnlFunctionId function;
  FnlTable *details; /* set by `compute`: the function's calls or lines; or NULL */
  char *caveat;      /* set by `compute`: a warning about sampling error, or NULL */
} Job;

struct _FnlFunctionsPanel
{
  FnlPanel parent_instance;

  FnlFunctionId function; /* the chosen function, or FNL_ID_NONE */
  /* The hash of the function's name, to detect that the flight recorder has reused its id. */
  guint32 name_hash;

  FnlSamplePicker *picker;
  GtkLabel *caveat;
  FnlTableView *table;
  GtkDropDown *part;
  GtkLabel *subject;
  FnlTableView *calls;
  FnlTableView *lines;
};

G_DEFINE_FINAL_TYPE (FnlFunctionsPanel, fnl_functions_panel, FNL_TYPE_PANEL)

static const FnlLocation *
find_function (const FnlSession *session, FnlFunctionId id)
{
  return session != NULL && id < session->samples.locations.end
             ? fnl_samples_get_location (&session->samples, id)
             : NULL;
}

static void
set_function (FnlFunctionsPanel *self, FnlFunctionId id)
{
  const FnlLocation *function = find_function (fnl_panel_get_session (self), id);

  if (id == self->function)
    return;

  self->function = function != NULL ? id : FNL_ID_NONE;
  self->name_hash = function != NULL ? function->name_hash : 0;
  fnl_panel_refresh (self);
}

static void
select_function (FnlFunctionsPanel *self, FnlFunctionId id)
{
  set_function (self, id);
  fnl_table_view_select (self->table, id);
}

static void
on_select (GtkWidget *widget, const char *action, GVariant *id)
{
  select_function (FNL_FUNCTIONS_PANEL (widget), g_variant_get_uint32 (id));
}

static gboolean
is_present (const FnlSession *session)
{
  return fnl_samples_has_any (&session->samples);
}

static gpointer
dup_options (FnlPanel *panel)
{
  FnlFunctionsPanel *self = FNL_FUNCTIONS_PANEL (panel);
  Job job = { fnl_sample_picker_get_pick (self->picker), self->function };

  return g_memdup2 (&job, sizeof job);
}

static void
job_free (gpointer data)
{
  g_autofree Job *job = data;

  g_clear_pointer (&job->details, fnl_table_unref);
  g_free (job->caveat);
}

static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  Job *job = query->options;
  g_autoptr (GArray) tracks = g_array_copy (query->tracks);
  FnlQuery where = { query->range, tracks };
  FnlSampleQuery samples = fnl_sample_pick_apply (&job->pick, query->session, &where.range, tracks);
  g_autoptr (FnlTable) functions =
      fnl_function_table_new (query->session, &where, &samples, cancellable, error);

  if (functions == NULL)
    return NULL;

  if ((samples.states & FNL_SAMPLES_RUNNING) != 0)
    job->caveat = fnl_tick_margin_dup_caveat (query->session, where.range, NULL, 0);

  /* Until the user chooses a function, show the calls of the function with the most self time. */
  if (find_function (query->session, job->function) == NULL)
    job->function = query->choice != PART_LINES && fnl_table_get_n_rows (functions) > 0
                        ? fnl_function_table_get_location (functions, 0)->function
                        : FNL_ID_NONE;

  job->details =
      query->choice == PART_LINES
          ? fnl_line_table_new (query->session, &where, &samples, job->function, cancellable, error)
          : fnl_function_calls_new (query->session, &where, &samples, job->function, query->choice,
                                    cancellable, error);

  return job->details != NULL ? g_steal_pointer (&functions) : NULL;
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer result)
{
  FnlFunctionsPanel *self = FNL_FUNCTIONS_PANEL (panel);
  const Job *job = query->options;
  const FnlLocation *function = find_function (query->session, job->function);
  g_autofree char *name = function != NULL ? fnl_name_dup_label (function->name) : NULL;
  gboolean has_lines = query->choice == PART_LINES;

  gtk_label_set_text (self->caveat, job->caveat ?: "");
  gtk_widget_set_visible (GTK_WIDGET (self->caveat), job->caveat != NULL);
  gtk_label_set_text (self->subject, name ?: has_lines ? _ ("All Functions") : "");
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->subject), name);
  gtk_widget_set_visible (GTK_WIDGET (self->calls), !has_lines);
  gtk_widget_set_visible (GTK_WIDGET (self->lines), has_lines);
  fnl_table_view_set_table (has_lines ? self->lines : self->calls, job->details);
  if (function != NULL && self->function != FNL_ID_NONE
      && fnl_table_view_get_selected_row (self->table) == FNL_TABLE_NO_ROW)
    fnl_table_view_select (self->table, self->function);
}

static void
add_swatch (FnlFunctionsPanel *self, FnlCellStyle *style, const FnlLocation *function)
{
  if (function != NULL)
    style->swatch = fnl_rgba_of_color (fnl_theme_get_function_color (
        fnl_timeline_get_scene (fnl_panel_get_timeline (self))->theme, function));
}

static void
style_function (const FnlTable *table, guint row, guint column, FnlCellStyle *style, gpointer data)
{
  const FnlLocation *location = fnl_function_table_get_location (table, row);
  const char *slash = location->file != NULL ? strrchr (location->file, '/') : NULL;

  if (column == FNL_FUNCTION_COLUMN_NAME)
    add_swatch (data, style, location);
  else if (column == FNL_FUNCTION_COLUMN_SELF)
    style->bar = fnl_table_get_cell (table, row, FNL_FUNCTION_COLUMN_SHARE).number;
  else if (column == FNL_FUNCTION_COLUMN_FILE && slash != NULL
           && strlen (slash) < sizeof style->text)
    g_strlcpy (style->text, slash + 1, sizeof style->text);
}

static void
style_call (const FnlTable *table, guint row, guint column, FnlCellStyle *style, gpointer data)
{
  if (column == FNL_CALL_COLUMN_NAME)
    add_swatch (data, style,
                find_function (fnl_panel_get_session (data), fnl_call_tree_get_key (table, row)));
  else if (column == FNL_CALL_COLUMN_INCLUSIVE)
    style->bar = fnl_table_get_cell (table, row, FNL_CALL_COLUMN_SHARE).number;
}

static void
on_function_selected (FnlFunctionsPanel *self, guint row)
{
  set_function (
      self,
      row != FNL_TABLE_NO_ROW
          ? fnl_function_table_get_location (fnl_table_view_get_table (self->table), row)->function
          : FNL_ID_NONE);
}

static void
on_function_activated (FnlFunctionsPanel *self, guint row)
{
  on_function_selected (self, row);
  gtk_drop_down_set_selected (self->part, PART_LINES);
}

static void
on_call_activated (FnlFunctionsPanel *self, guint row)
{
  select_function (self, fnl_call_tree_get_key (fnl_table_view_get_table (self->calls), row));
}

static void
on_line_selected (FnlFunctionsPanel *self, guint row)
{
  const FnlLocation *line =
      row != FNL_TABLE_NO_ROW
          ? fnl_function_table_get_location (fnl_table_view_get_table (self->lines), row)
          : NULL;

  if (line != NULL && line->file != NULL)
    gtk_widget_activate_action (GTK_WIDGET (self), "source.show-place", "(su)", line->file,
                                line->line);
}

static void
timeline_changed (FnlPanel *panel, FnlTimelineChange change)
{
  FnlFunctionsPanel *self = FNL_FUNCTIONS_PANEL (panel);
  const FnlSession *session = fnl_panel_get_session (panel);
  const FnlItem *item = fnl_selection_get_item (fnl_panel_get_selection (panel));
  const FnlLocation *function = find_function (session, self->function);
  FnlStackId stack = (change & FNL_CHANGE_SELECTION) && item->kind == FNL_ITEM_CALL
                         ? fnl_item_find_stack (item, session)
                         : FNL_ID_NONE;

  if (stack != FNL_ID_NONE)
    select_function (self, fnl_samples_get_leaf (&session->samples, stack)->function);
  else if (function != NULL && function->name_hash != self->name_hash)
    set_function (self, FNL_ID_NONE);
}

static void
reset (FnlPanel *panel)
{
  FNL_FUNCTIONS_PANEL (panel)->function = FNL_ID_NONE;
}

static void
attached (FnlPanel *panel)
{
  fnl_sample_picker_attach (FNL_FUNCTIONS_PANEL (panel)->picker, panel);
}

static void
fnl_functions_panel_class_init (FnlFunctionsPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  panel_class->interests = FNL_CHANGE_RANGE | FNL_CHANGE_TRACKS;
  panel_class->restyles = FNL_CHANGE_OPTIONS;
  panel_class->is_present = is_present;
  panel_class->suits = fnl_session_relies_on_samples;
  panel_class->dup_options = dup_options;
  panel_class->free_options = job_free;
  panel_class->compute = compute;
  panel_class->present = present;
  panel_class->attached = attached;
  panel_class->reset = reset;
  panel_class->timeline_changed = timeline_changed;

  g_type_ensure (FNL_TYPE_SAMPLE_PICKER);
  gtk_widget_class_install_action (widget_class, "functions.select", "u", on_select);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               FNL_UI_PATH "panels/functions-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlFunctionsPanel, picker);
  gtk_widget_class_bind_template_child (widget_class, FnlFunctionsPanel, caveat);
  gtk_widget_class_bind_template_child (widget_class, FnlFunctionsPanel, table);
  gtk_widget_class_bind_template_child (widget_class, FnlFunctionsPanel, part);
  gtk_widget_class_bind_template_child (widget_class, FnlFunctionsPanel, subject);
  gtk_widget_class_bind_template_child (widget_class, FnlFunctionsPanel, calls);
  gtk_widget_class_bind_template_child (widget_class, FnlFunctionsPanel, lines);
  gtk_widget_class_bind_template_callback (widget_class, fnl_panel_refresh);
  gtk_widget_class_bind_template_callback (widget_class, on_function_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_function_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_call_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_line_selected);
}

static void
fnl_functions_panel_init (FnlFunctionsPanel *self)
{
  self->function = FNL_ID_NONE;
  gtk_widget_init_template (GTK_WIDGET (self));
  fnl_panel_set_table_view (FNL_PANEL (self), self->table);
  fnl_panel_set_chooser (FNL_PANEL (self), self->part);
  fnl_table_view_set_style_func (self->table, style_function, self);
  fnl_table_view_set_style_func (self->lines, style_function, self);
  fnl_table_view_set_style_func (self->calls, style_call, self);
}
