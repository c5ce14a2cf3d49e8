/* The Compare panel: the selected range against a baseline, which is one or more other traces, or a
 * range that was selected before. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include <glib/gi18n-lib.h>

#include "compare/fnl-compare.h"
#include "fnl-error.h"
#include "fnl-file-names.h"
#include "fnl-input.h"
#include "fnl-text.h"
#include "panels/fnl-findings-link.h"
#include "panels/stacks/fnl-sample-picker.h"
#include "widgets/fnl-file-dialog.h"
#include "widgets/fnl-gtk-basics.h"
#include "widgets/fnl-histogram-view.h"
#include "widgets/fnl-tick-rate-dialog.h"

/* The tables, in the order of the drop-down list `part`. */
enum
{
  PART_TIMERS,
  PART_STATS,
  PART_FRAMES,
  PART_FUNCTIONS,
};

typedef struct
{
  GArray *baseline;   /* FnlRun; or NULL */
  char *frame_marker; /* the name of the trace's frame marker, or NULL */
  char *failure;      /* set by `compute`: why the comparison failed, or NULL */
} Job;

struct _FnlComparePanel
{
  FnlPanel parent_instance;

  GtkLabel *baseline_name;
  GtkLabel *verdict;
  GtkWidget *results;
  FnlHistogramView *distributions;
  GtkDropDown *part;
  FnlTableView *table;
  FnlFindingsLink *link;

  GPtrArray *inputs; /* FnlInput: the files of the baseline, which no save may replace */

  /* The state of loading a new baseline, whose files are read one after another. */
  GPtrArray *files; /* GFile */
  GArray *loaded;   /* FnlRun: one for each file that has been read so far */
  FnlLoader *loader;
  gboolean is_choosing; /* the next file from the dialog starts a new baseline */
};

G_DEFINE_FINAL_TYPE (FnlComparePanel, fnl_compare_panel, FNL_TYPE_PANEL)

static void
run_clear (gpointer data)
{
  fnl_session_unref (((FnlRun *) data)->session);
}

static GArray *
run_array_new (void)
{
  GArray *runs = g_array_new (FALSE, FALSE, sizeof (FnlRun));

  g_array_set_clear_func (runs, run_clear);

  return runs;
}

static gpointer
dup_options (FnlPanel *panel)
{
  FnlDocument *document = fnl_panel_get_document (panel);
  GArray *baseline = fnl_document_get_baseline (document);
  Job job = { baseline != NULL ? g_array_ref (baseline) : NULL,
              g_strdup (fnl_document_get_read_options (document)->frame_marker) };

  return g_memdup2 (&job, sizeof job);
}

static void
job_free (gpointer data)
{
  Job *job = data;

  g_clear_pointer (&job->baseline, g_array_unref);
  g_free (job->frame_marker);
  g_free (job->failure);
  g_free (job);
}

/* Returns the baseline's runs with the frame marker applied, since they may have been loaded before
 * the user chose the marker. */
static GArray *
list_marked_runs (const Job *job, GError **error)
{
  g_autoptr (GArray) runs = NULL;

  if (job->frame_marker == NULL)
    return g_array_ref (job->baseline);

  runs = run_array_new ();

  for (guint i = 0; i < job->baseline->len; i++)
    {
      FnlRun run = g_array_index (job->baseline, FnlRun, i);

      run.session = fnl_session_new_with_frame_marker (run.session, job->frame_marker, error);

      if (run.session == NULL)
        return NULL;

      g_array_append_val (runs, run);
    }

  return g_steal_pointer (&runs);
}

/* A failure is reported in the Job and not in @error, because an error would replace the panel's
 * content, including the buttons that choose another baseline. */
static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  Job *job = query->options;
  FnlRun after = { query->session, query->range };
  g_autoptr (GError) failure = NULL;
  g_autoptr (GArray) before = job->baseline != NULL ? list_marked_runs (job, &failure) : NULL;
  FnlComparison *comparison = NULL;

  if (before != NULL)
    comparison = fnl_comparison_new (&(FnlCompareQuery){ { (const FnlRun *) before->data, &after },
                                                         { before->len, 1 },
                                                         FNL_DEFAULT_THRESHOLD,
                                                         query->wait_pattern },
                                     cancellable, &failure);

  job->failure = failure != NULL ? g_strdup (failure->message) : NULL;

  return comparison;
}

static void
say (FnlComparePanel *self, const char *text, gboolean has_results)
{
  g_autofree char *printable = fnl_text_dup_printable (text);

  gtk_label_set_text (self->verdict, printable);
  gtk_widget_set_visible (self->results, has_results);
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer result)
{
  FnlComparePanel *self = FNL_COMPARE_PANEL (panel);
  const FnlComparison *comparison = result;
  const Job *job = query->options;

  if (comparison == NULL)
    {
      say (
          self,
          job->failure != NULL
              ? job->failure
              : _ (
                  "Choose a baseline: other traces, or the selected range. Whatever is selected afterwards is compared with it."),
          FALSE);
      return;
    }

  say (self, comparison->verdict, TRUE);
  fnl_histogram_view_set_histogram (self->distributions, comparison->histograms[FNL_AFTER]);
  fnl_histogram_view_set_outline (self->distributions, comparison->histograms[FNL_BEFORE]);
  fnl_findings_link_set_table (self->link, PART_TIMERS, comparison->timers, NULL);
  fnl_findings_link_set_table (self->link, PART_STATS, comparison->stats, NULL);
  fnl_findings_link_set_table (self->link, PART_FRAMES, comparison->frames, NULL);

  /* Switch to the table of functions when it first appears, if the game has no scopes of its own:
   * its timers are then only Vulkan calls. */
  if (fnl_findings_link_set_last_table (
          self->link, PART_FUNCTIONS, _ ("Functions"),
          fnl_table_get_n_rows (comparison->functions) > 0 ? comparison->functions : NULL)
      && fnl_session_relies_on_samples (query->session))
    gtk_drop_down_set_selected (self->part, PART_FUNCTIONS);
}

static void
style_cell (const FnlTable *table, guint row, guint column, FnlCellStyle *style, gpointer data)
{
  const FnlTheme *theme = fnl_timeline_get_scene (fnl_panel_get_timeline (data))->theme;
  FnlChangeVerdict verdict;

  if (fnl_table_get_n_columns (table) <= FNL_CHANGE_COLUMN_VERDICT)
    return;

  verdict = fnl_change_table_get_verdict (table, row);

  if (verdict == FNL_VERDICT_NOISE || verdict == FNL_VERDICT_SMALL)
    style->flags = FNL_CELL_DIM;
  else if (column == 0 && (verdict == FNL_VERDICT_SLOWER || verdict == FNL_VERDICT_FASTER))
    style->swatch = fnl_rgba_of_color (verdict == FNL_VERDICT_SLOWER ? theme->bad : theme->good);
}

static void
set_baseline (FnlComparePanel *self, GArray *runs, const char *name)
{
  g_autofree char *text = g_strdup_printf (_ ("Baseline: %s"), name);

  gtk_label_set_text (self->baseline_name, text);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->baseline_name), text);
  fnl_document_set_baseline (fnl_panel_get_document (self), runs);
  g_ptr_array_set_size (self->inputs, 0);
  fnl_panel_refresh (self);
}

static void
stop_loading (FnlComparePanel *self)
{
  g_clear_pointer (&self->loader, fnl_loader_free);
  g_clear_pointer (&self->files, g_ptr_array_unref);
  g_clear_pointer (&self->loaded, g_array_unref);
}

static void
on_use_selection (FnlComparePanel *self)
{
  FnlSelection *selection = fnl_panel_get_selection (self);
  FnlSession *session = fnl_selection_get_session (selection);
  FnlRange range = fnl_selection_get_range (selection);
  FnlRange shown = fnl_range_intersect (range, session->extent);
  char start[FNL_TIME_TEXT_SIZE], end[FNL_TIME_TEXT_SIZE];
  g_autofree char *name = g_strdup_printf (
      _ ("%s to %s"),
      fnl_time_format_moment (shown.start - session->origin, FNL_MILLISECOND, start),
      fnl_time_format_moment (shown.end - session->origin, FNL_MILLISECOND, end));
  g_autoptr (GArray) runs = run_array_new ();

  g_array_append_vals (runs, &(FnlRun){ fnl_session_ref (session), range }, 1);
  stop_loading (self);
  set_baseline (self, runs, name);
}

static void
on_progress (gpointer owner, double fraction, FnlSession *partial)
{
  g_autofree char *text =
      fraction >= 0 ? g_strdup_printf (_ ("Loading the baseline… %d%%"), (int) (100 * fraction))
                    : g_strdup (_ ("Loading the baseline…"));

  say (owner, text, FALSE);
}

static void load_with_options (GtkWidget *widget, GFile *file, const FnlReadOptions *options);

static char *
dup_loaded_name (const FnlComparePanel *self)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < self->files->len; i++)
    {
      g_autofree char *file = fnl_file_dup_display_name (self->files->pdata[i]);

      g_string_append (names, i > 0 ? "; " : "");

      if (fnl_session_is_lossy (g_array_index (self->loaded, FnlRun, i).session))
        g_string_append_printf (names, _ ("%s, which is cut or has lost data"), file);
      else
        g_string_append (names, file);
    }

  if (self->files->len == 1)
    return g_strdup (names->str);

  return g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "%u run (%s)", "%u runs (%s)", self->files->len),
      self->files->len, names->str);
}

static void
add_loaded (FnlComparePanel *self, FnlSession *session)
{
  g_autofree char *name = NULL;

  g_array_append_vals (self->loaded, &(FnlRun){ fnl_session_ref (session), FNL_RANGE_ALL }, 1);

  if (self->loaded->len < self->files->len)
    {
      load_with_options (GTK_WIDGET (self), self->files->pdata[self->loaded->len],
                         fnl_loader_get_options (self->loader));
      return;
    }

  name = dup_loaded_name (self);
  set_baseline (self, self->loaded, name);
  for (guint i = 0; i < self->files->len; i++)
    g_ptr_array_add (self->inputs, fnl_input_new (g_file_peek_path (self->files->pdata[i])));
  stop_loading (self);
}

static void
on_loaded (gpointer owner, FnlSession *session, const GError *error)
{
  FnlComparePanel *self = owner;

  if (session != NULL)
    add_loaded (self, session);
  else if (g_error_matches (error, FNL_ERROR, FNL_ERROR_NO_TICK_RATE))
    {
      say (self, _ ("The baseline does not say how fast its clock runs."), FALSE);
      fnl_tick_rate_dialog_ask (GTK_WIDGET (self), self->loader, load_with_options);
    }
  else
    {
      say (self, error->message, FALSE);
      stop_loading (self);
    }
}

/* Starts loading @file. @options may belong to the previous loader, so that is freed last. */
static void
load_with_options (GtkWidget *widget, GFile *file, const FnlReadOptions *options)
{
  static const FnlLoaderFuncs funcs = { on_progress, on_loaded };
  FnlComparePanel *self = FNL_COMPARE_PANEL (widget);
  FnlLoader *loader = fnl_loader_new (file, options, &funcs, self);

  g_clear_pointer (&self->loader, fnl_loader_free);
  self->loader = loader;
  on_progress (self, -1, NULL);
}

static void
on_file_chosen (GtkWidget *widget, GFile *file, const char *encoding)
{
  FnlComparePanel *self = FNL_COMPARE_PANEL (widget);

  if (self->is_choosing)
    {
      FnlReadOptions options = *fnl_document_get_read_options (fnl_panel_get_document (self));

      stop_loading (self);
      self->is_choosing = FALSE;
      self->files = g_ptr_array_new_with_free_func (g_object_unref);
      self->loaded = run_array_new ();
      options.encoding = encoding;
      load_with_options (widget, file, &options);
    }

  g_ptr_array_add (self->files, g_object_ref (file));
}

static void
on_open (FnlComparePanel *self)
{
  self->is_choosing = TRUE;
  fnl_file_dialog_open (GTK_WIDGET (self), _ ("Open One or Several Runs as the Baseline"), TRUE,
                        on_file_chosen);
}

static void
fnl_compare_panel_dispose (GObject *object)
{
  FnlComparePanel *self = FNL_COMPARE_PANEL (object);

  stop_loading (self);

  g_clear_pointer (&self->inputs, g_ptr_array_unref);

  G_OBJECT_CLASS (fnl_compare_panel_parent_class)->dispose (object);
}

static void
fnl_compare_panel_class_init (FnlComparePanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = fnl_compare_panel_dispose;
  panel_class->interests = FNL_CHANGE_RANGE;
  panel_class->is_present = fnl_session_has_game_frames;
  panel_class->dup_options = dup_options;
  panel_class->free_options = job_free;
  panel_class->compute = compute;
  panel_class->free_result = (GDestroyNotify) fnl_comparison_free;
  panel_class->present = present;

  g_type_ensure (FNL_TYPE_HISTOGRAM_VIEW);

  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "panels/compare-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlComparePanel, baseline_name);
  gtk_widget_class_bind_template_child (widget_class, FnlComparePanel, verdict);
  gtk_widget_class_bind_template_child (widget_class, FnlComparePanel, results);
  gtk_widget_class_bind_template_child (widget_class, FnlComparePanel, distributions);
  gtk_widget_class_bind_template_child (widget_class, FnlComparePanel, part);
  gtk_widget_class_bind_template_child (widget_class, FnlComparePanel, table);
  gtk_widget_class_bind_template_callback (widget_class, on_open);
  gtk_widget_class_bind_template_callback (widget_class, on_use_selection);
}

static void
fnl_compare_panel_init (FnlComparePanel *self)
{
  self->inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_input_free);
  gtk_widget_init_template (GTK_WIDGET (self));
  self->link = fnl_findings_link_new (self, self->table, self->part);
  fnl_table_view_set_style_func (self->table, style_cell, self);
}
