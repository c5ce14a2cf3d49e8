/* The Flame Graph panel: the call tree of the range's spans or samples, as a picture or table. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include <glib/gi18n-lib.h>

#include "fnl-basics.h"
#include "fnl-flame-view.h"
#include "fnl-placeholder.h"
#include "fnl-sample-picker.h"
#include "fnl-waits.h"
#include "samples/fnl-tick-margin.h"
#include "widgets/fnl-gtk-basics.h"

#define MAX_NAME_LENGTH 32

/* The first items of the drop-down list `tracks`. Single tracks follow. */
enum
{
  TRACKS_ALL,
  TRACKS_THREADS,
  TRACKS_QUEUES,
  N_TRACK_SETS,
};

/* The items of the drop-down list `colors`. */
enum
{
  COLORS_BY_NAME,
  COLORS_AGAINST_USUAL,
  COLORS_AGAINST_BASELINE,
};

typedef struct
{
  FnlStackOptions options;
  guint kinds;      /* the kinds of track to include: a bit for each FnlTrackKind */
  FnlTrackId track; /* a single track to include, or FNL_ID_NONE */
  FnlSamplePick pick;
  GArray *baseline; /* FnlRun; or NULL */

  /* The results, which `compute` fills in. */
  char *failure; /* an error message; a GError would hide the panel's controls */
  char *caveat;  /* a warning about sampling error, or NULL */
  guint hot;
} Job;

struct _FnlFlamePanel
{
  FnlPanel parent_instance;

  GArray *listed_tracks; /* FnlTrackId: the single tracks in the drop-down list `tracks` */
  gboolean is_new_question;
  gboolean wants_focus; /* the next tree must include the narrow nodes under the zoomed one */

  FnlSamplePicker *picker;
  GtkDropDown *tracks;
  GtkStringList *tracks_names;
  GtkDropDown *colors;
  GtkToggleButton *inverted;
  GtkToggleButton *as_table;
  GtkEditable *search;
  GtkLabel *share;
  GtkLabel *caveat;
  GtkLabel *failure;
  GtkWidget *graph_box;
  FnlFlameView *graph;
  GtkScrollbar *scrollbar;
  FnlTableView *table;
};

G_DEFINE_FINAL_TYPE (FnlFlamePanel, fnl_flame_panel, FNL_TYPE_PANEL)

static gboolean
is_present (const FnlSession *session)
{
  return fnl_session_has_timers (session) || fnl_samples_has_any (&session->samples);
}

static gpointer
dup_options (FnlPanel *panel)
{
  static const guint kinds[N_TRACK_SETS] = { 1 << FNL_TRACK_THREAD | 1 << FNL_TRACK_GPU_QUEUE,
                                             1 << FNL_TRACK_THREAD, 1 << FNL_TRACK_GPU_QUEUE };
  FnlFlamePanel *self = FNL_FLAME_PANEL (panel);
  GArray *baseline = fnl_document_get_baseline (fnl_panel_get_document (self));
  FnlStackTree *shown = fnl_flame_view_get_tree (self->graph);
  guint item = gtk_drop_down_get_selected (self->tracks);
  guint colors = gtk_drop_down_get_selected (self->colors);
  Job job = { { .is_inverted = gtk_toggle_button_get_active (self->inverted),
                .max_unpruned =
                    gtk_toggle_button_get_active (self->as_table) ? 0 : FNL_STACKS_FOR_PICTURE,
                .against_usual_frame = colors == COLORS_AGAINST_USUAL },
              item < N_TRACK_SETS ? kinds[item] : 0,
              item - N_TRACK_SETS < self->listed_tracks->len
                  ? g_array_index (self->listed_tracks, FnlTrackId, item - N_TRACK_SETS)
                  : FNL_ID_NONE,
              fnl_sample_picker_get_pick (self->picker) };

  if (self->wants_focus && shown != NULL)
    {
      job.options.previous = fnl_stack_tree_ref (shown);
      job.options.focus = fnl_flame_view_get_zoomed (self->graph);
    }

  if (colors == COLORS_AGAINST_BASELINE && baseline == NULL)
    job.failure = g_strdup (_ ("Choose a baseline in Compare first"));
  else if (colors == COLORS_AGAINST_BASELINE)
    {
      job.baseline = g_array_ref (baseline);
      job.options.runs = (const FnlRun *) baseline->data;
      job.options.n_runs = baseline->len;
    }

  return g_memdup2 (&job, sizeof job);
}

static void
job_free (gpointer data)
{
  g_autofree Job *job = data;

  if (job->options.previous != NULL)
    fnl_stack_tree_unref ((FnlStackTree *) job->options.previous);
  g_clear_pointer (&job->baseline, g_array_unref);
  g_free (job->failure);
  g_free (job->caveat);
}

static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  Job *job = query->options;
  g_autoptr (GArray) tracks = g_array_new (FALSE, FALSE, sizeof (FnlTrackId));
  g_autoptr (FnlStackTree) tree = NULL;
  g_autoptr (FnlWordPattern) waits = fnl_wait_names_new (query->session, query->wait_pattern);
  g_autoptr (GError) failure = NULL;
  FnlQuery where = { query->range, tracks };

  if (job->failure != NULL)
    return NULL;

  FNL_ARRAY_FOREACH (const FnlTrackId, id, query->tracks)
    if (*id == job->track || (job->kinds & 1U << query->session->tracks[*id]->kind) != 0)
      g_array_append_val (tracks, *id);

  job->options.samples = fnl_sample_pick_apply (&job->pick, query->session, &where.range, tracks);
  tree = fnl_stack_tree_new (query->session, &where, &job->options, cancellable, &failure);
  if (tree != NULL && tree->n_nodes > 1)
    {
      job->hot = fnl_stack_tree_find_hot_node (tree, waits);
      if ((job->options.samples.states & FNL_SAMPLES_RUNNING) != 0)
        job->caveat = fnl_tick_margin_dup_caveat (query->session, where.range, job->options.runs,
                                                  job->options.n_runs);
      return g_steal_pointer (&tree);
    }

  job->failure =
      g_strdup (failure != NULL         ? failure->message
                : job->pick.states != 0 ? _ ("No such samples here on the visible tracks")
                                        : _ ("No spans in this range on the visible tracks"));

  return NULL;
}

/* Appends the tracks that have gained spans or samples to the drop-down list. */
static void
list_tracks (FnlFlamePanel *self, const FnlSession *session)
{
  g_autofree guint8 *is_listed = g_new0 (guint8, session->n_tracks + 1);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  guint end = N_TRACK_SETS + self->listed_tracks->len;
  g_auto (GStrv) names = NULL;

  FNL_ARRAY_FOREACH (const FnlTrackId, id, self->listed_tracks)
    is_listed[MIN (*id, session->n_tracks)] = TRUE;

  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    if (!is_listed[id]
        && (session->tracks[id]->n_spans > 0
            || !fnl_thread_samples_is_empty (fnl_samples_get_thread (&session->samples, id)))
        && session->tracks[id]->kind != FNL_TRACK_CORE)
      {
        g_autofree char *name = fnl_name_dup_label (session->tracks[id]->info.name);
        g_autofree char *start =
            g_utf8_substring (name, 0, MIN (g_utf8_strlen (name, -1), MAX_NAME_LENGTH));

        g_array_append_val (self->listed_tracks, id);
        g_strv_builder_add (builder, start);
      }

  names = g_strv_builder_end (builder);
  if (*names != NULL)
    gtk_string_list_splice (self->tracks_names, end, 0, (const char *const *) names);
}

static void
on_search_changed (FnlFlamePanel *self)
{
  const char *text = gtk_editable_get_text (self->search);
  g_autofree char *share =
      g_strdup_printf ("%.1f%%", 100 * fnl_flame_view_search (self->graph, text));

  gtk_label_set_text (self->share, share);
  gtk_widget_set_visible (GTK_WIDGET (self->share), *text != '\0');
  fnl_table_view_set_filter (self->table, text);
}

/* Recomputes a pruned tree after a zoom, since it lacks the nodes that the zoom makes visible. */
static void
sharpen (FnlFlamePanel *self)
{
  const FnlStackTree *tree = fnl_flame_view_get_tree (self->graph);

  self->wants_focus = tree != NULL && tree->is_pruned;
  if (self->wants_focus)
    fnl_panel_refresh (self);
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer result)
{
  FnlFlamePanel *self = FNL_FLAME_PANEL (panel);
  const Job *job = query->options;
  gboolean is_table = job->options.max_unpruned == 0;
  g_autoptr (FnlTable) table = result != NULL && is_table ? fnl_stack_table_new (result) : NULL;

  list_tracks (self, query->session);
  gtk_label_set_text (self->caveat, job->caveat ?: "");
  gtk_widget_set_visible (GTK_WIDGET (self->caveat), job->caveat != NULL);
  gtk_label_set_text (self->failure, job->failure ?: "");
  gtk_widget_set_visible (GTK_WIDGET (self->failure), result == NULL);
  gtk_widget_set_visible (self->graph_box, result != NULL && !is_table);
  gtk_widget_set_visible (GTK_WIDGET (self->table), table != NULL);
  fnl_table_view_set_table (self->table, table);
  fnl_flame_view_set_tree (self->graph, result);
  on_search_changed (self);
  if (result == NULL)
    return;

  if (self->is_new_question)
    gtk_adjustment_set_value (fnl_flame_view_get_adjustment (self->graph), 0);

  if (self->is_new_question && table != NULL)
    fnl_table_view_open_path (self->table, table, job->hot - 1);
  else if (self->is_new_question)
    fnl_flame_view_select (self->graph, job->hot);

  self->is_new_question = FALSE;
  if (job->options.previous == NULL && fnl_flame_view_get_zoomed (self->graph) != FNL_STACK_ROOT)
    sharpen (self);
}

/* Selects the timer or the function of @node in the other panels. */
static void
select_node (FnlFlamePanel *self, const FnlStackTree *tree, guint node)
{
  guint32 key = tree != NULL ? tree->nodes[node].key : FNL_ID_NONE;

  if (tree == NULL || !tree->is_sampled)
    fnl_timeline_highlight_timer (fnl_panel_get_timeline (self), key);
  if (tree != NULL && key != FNL_ID_NONE)
    gtk_widget_activate_action (GTK_WIDGET (self),
                                tree->is_sampled ? "functions.select" : "timers.select", "u", key);
}

static void
on_node_selected (FnlFlamePanel *self, guint node)
{
  select_node (self, fnl_flame_view_get_tree (self->graph), node);
}

static void
on_row_selected (FnlFlamePanel *self, guint row)
{
  select_node (self,
               row != FNL_TABLE_NO_ROW ? fnl_table_get_data (fnl_table_view_get_table (self->table))
                                       : NULL,
               row + 1);
}

static void
style_cell (const FnlTable *table, guint row, guint column, FnlCellStyle *style, gpointer data)
{
  const FnlStackTree *tree = fnl_table_get_data (table);
  const FnlTheme *theme = fnl_timeline_get_scene (fnl_panel_get_timeline (data))->theme;

  if (column == 0 && tree->is_sampled)
    style->swatch = fnl_rgba_of_color (
        fnl_theme_get_function_color (theme, fnl_stack_tree_get_function (tree, row + 1)));
  else if (column == 0)
    fnl_panel_style_timer_cell (data, style, tree->nodes[row + 1].key);
  else if (fnl_table_get_column (table, column)->type == FNL_COLUMN_SHARE)
    style->bar = fnl_table_get_cell (table, row, column).number;
}

static void
on_question_changed (FnlFlamePanel *self)
{
  self->is_new_question = TRUE;
  self->wants_focus = FALSE;
  fnl_panel_refresh (self);
}

static void
timeline_changed (FnlPanel *panel, FnlTimelineChange change)
{
  FnlFlamePanel *self = FNL_FLAME_PANEL (panel);

  if (change & (FNL_CHANGE_RANGE | FNL_CHANGE_TRACKS) && !(change & FNL_CHANGE_SESSION))
    on_question_changed (self);
  if (change & FNL_CHANGE_OPTIONS)
    gtk_widget_queue_allocate (GTK_WIDGET (self->graph));
}

static void
reset (FnlPanel *panel)
{
  FnlFlamePanel *self = FNL_FLAME_PANEL (panel);

  self->is_new_question = TRUE;
  fnl_flame_view_set_tree (self->graph, NULL);
  if (gtk_drop_down_get_selected (self->tracks) >= N_TRACK_SETS)
    gtk_drop_down_set_selected (self->tracks, TRACKS_ALL);
  gtk_string_list_splice (self->tracks_names, N_TRACK_SETS, self->listed_tracks->len, NULL);
  g_array_set_size (self->listed_tracks, 0);
}

static void
attached (FnlPanel *panel)
{
  fnl_sample_picker_attach (FNL_FLAME_PANEL (panel)->picker, panel);
  fnl_flame_view_set_scene (FNL_FLAME_PANEL (panel)->graph,
                            fnl_timeline_get_scene (fnl_panel_get_timeline (panel)));
  g_signal_connect_object (fnl_panel_get_document (panel), "baseline-changed",
                           G_CALLBACK (on_question_changed), panel, G_CONNECT_SWAPPED);
}

static void
fnl_flame_panel_finalize (GObject *object)
{
  g_array_unref (FNL_FLAME_PANEL (object)->listed_tracks);

  G_OBJECT_CLASS (fnl_flame_panel_parent_class)->finalize (object);
}

static void
fnl_flame_panel_class_init (FnlFlamePanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = fnl_flame_panel_finalize;
  panel_class->interests = FNL_CHANGE_RANGE | FNL_CHANGE_TRACKS;
  panel_class->restyles = FNL_CHANGE_HIGHLIGHT | FNL_CHANGE_OPTIONS;
  panel_class->is_present = is_present;
  panel_class->suits = fnl_session_relies_on_samples;
  panel_class->dup_options = dup_options;
  panel_class->free_options = job_free;
  panel_class->compute = compute;
  panel_class->free_result = (GDestroyNotify) fnl_stack_tree_unref;
  panel_class->present = present;
  panel_class->attached = attached;
  panel_class->reset = reset;
  panel_class->timeline_changed = timeline_changed;

  g_type_ensure (FNL_TYPE_FLAME_VIEW);
  g_type_ensure (FNL_TYPE_SAMPLE_PICKER);
  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "panels/flame-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlFlamePanel, picker);
  gtk_widget_class_bind_template_child (widget_class, FnlFlamePanel, tracks);
  gtk_widget_class_bind_template_child (widget_class, FnlFlamePanel, tracks_names);
  gtk_widget_class_bind_template_child (widget_class, FnlFlamePanel, colors);
  gtk_widget_class_bind_template_child (widget_class, FnlFlamePanel, inverted);
  gtk_widget_class_bind_template_child (widget_class, FnlFlamePanel, as_table);
  gtk_widget_class_bind_template_child (widget_class, FnlFlamePanel, search);
  gtk_widget_class_bind_template_child (widget_class, FnlFlamePanel, share);
  gtk_widget_class_bind_template_child (widget_class, FnlFlamePanel, caveat);
  gtk_widget_class_bind_template_child (widget_class, FnlFlamePanel, failure);
  gtk_widget_class_bind_template_child (widget_class, FnlFlamePanel, graph_box);
  gtk_widget_class_bind_template_child (widget_class, FnlFlamePanel, graph);
  gtk_widget_class_bind_template_child (widget_class, FnlFlamePanel, scrollbar);
  gtk_widget_class_bind_template_child (widget_class, FnlFlamePanel, table);
  gtk_widget_class_bind_template_callback (widget_class, on_question_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_node_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
  gtk_widget_class_bind_template_callback (widget_class, sharpen);
}

static void
fnl_flame_panel_init (FnlFlamePanel *self)
{
  self->listed_tracks = g_array_new (FALSE, FALSE, sizeof (FnlTrackId));
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_scrollbar_set_adjustment (self->scrollbar, fnl_flame_view_get_adjustment (self->graph));
  fnl_table_view_set_style_func (self->table, style_cell, self);
}
