#include "config.h"

#include "fnl-compare-panel.h"

#include <glib/gi18n-lib.h>

#include "fnl-compare.h"
#include "fnl-error.h"
#include "fnl-file-dialog.h"
#include "fnl-file-names.h"
#include "fnl-findings-link.h"
#include "fnl-histogram-view.h"
#include "fnl-loader.h"
#include "fnl-rgba.h"
#include "fnl-text.h"
#include "fnl-tick-rate-dialog.h"
#include "fnl-wait-button.h"
#include "fnl-window.h"

/* In the order of the chooser. */
enum
{
  PART_TIMERS,
  PART_STATS,
  PART_FRAMES,
};

typedef struct
{
  FnlSession *baseline; /* or NULL */
  FnlRange range;
  char *wait_pattern;
  char *frame_marker; /* or NULL */
  char *failure;      /* why there is no answer */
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

  /* It outlasts the trace on screen, so that the next one can be compared with it. */
  FnlSession *baseline;
  FnlRange baseline_range;
  FnlLoader *loader;
};

G_DEFINE_FINAL_TYPE (FnlComparePanel, fnl_compare_panel, FNL_TYPE_PANEL)

static gpointer
dup_options (FnlPanel *panel)
{
  FnlComparePanel *self = FNL_COMPARE_PANEL (panel);
  Job job = { self->baseline != NULL ? fnl_session_ref (self->baseline) : NULL,
              self->baseline_range, fnl_panel_dup_wait_pattern (panel),
              g_strdup (fnl_window_get_read_options (fnl_window_of (self))->frame_marker) };

  return g_memdup2 (&job, sizeof job);
}

static void
job_free (gpointer data)
{
  Job *job = data;

  g_clear_pointer (&job->baseline, fnl_session_unref);
  g_free (job->wait_pattern);
  g_free (job->frame_marker);
  g_free (job->failure);
  g_free (job);
}

/* The marker may have been chosen after the baseline. */
static FnlSession *
ref_marked_baseline (const Job *job, GError **error)
{
  if (job->baseline == NULL)
    return NULL;

  return job->frame_marker != NULL
             ? fnl_session_new_with_frame_marker (job->baseline, job->frame_marker, error)
             : fnl_session_ref (job->baseline);
}

/* An error would take the place of the buttons that can mend it. */
static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  Job *job = query->options;
  g_autoptr (GError) failure = NULL;
  g_autoptr (FnlSession) baseline = ref_marked_baseline (job, &failure);
  FnlCompareQuery question = { { baseline, query->session },
                               { job->range, query->range },
                               FNL_DEFAULT_THRESHOLD,
                               job->wait_pattern };
  FnlComparison *comparison =
      baseline != NULL ? fnl_comparison_new (&question, cancellable, &failure) : NULL;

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
                  "Choose a baseline: another trace, or the selected range. Whatever is selected afterwards is compared with it."),
          FALSE);
      return;
    }

  say (self, comparison->verdict, TRUE);
  fnl_histogram_view_set_histogram (self->distributions, comparison->histograms[FNL_AFTER]);
  fnl_histogram_view_set_outline (self->distributions, comparison->histograms[FNL_BEFORE]);
  fnl_findings_link_set_table (self->link, PART_TIMERS, comparison->timers, NULL);
  fnl_findings_link_set_table (self->link, PART_STATS, comparison->stats, NULL);
  fnl_findings_link_set_table (self->link, PART_FRAMES, comparison->frames, NULL);
}

static void
style_cell (const FnlTable *table, guint row, guint column, FnlCellStyle *style, gpointer data)
{
  const FnlTheme *theme = fnl_timeline_get_theme (fnl_panel_get_timeline (data));
  FnlChangeVerdict verdict;

  if (fnl_table_get_n_columns (table) <= FNL_CHANGE_COLUMN_VERDICT)
    return;

  verdict = fnl_change_table_get_verdict (table, row);

  if (verdict < FNL_VERDICT_SLOWER)
    style->flags = FNL_CELL_DIM;
  else if (column == 0 && verdict <= FNL_VERDICT_FASTER)
    style->swatch = fnl_rgba_of_color (verdict == FNL_VERDICT_SLOWER ? theme->bad : theme->good);
}

static void
set_baseline (FnlComparePanel *self, FnlSession *session, FnlRange range, const char *name)
{
  g_autofree char *text = g_strdup_printf (_ ("Baseline: %s"), name);

  gtk_label_set_text (self->baseline_name, text);
  g_clear_pointer (&self->baseline, fnl_session_unref);
  self->baseline = fnl_session_ref (session);
  self->baseline_range = range;
  fnl_panel_refresh (self);
}

static void
on_use_selection (FnlComparePanel *self)
{
  FnlTimeline *timeline = fnl_panel_get_timeline (self);
  FnlSession *session = fnl_timeline_get_session (timeline);
  FnlRange range = fnl_timeline_get_range (timeline);
  FnlRange shown = fnl_range_intersect (range, session->extent);
  char start[FNL_TIME_TEXT_SIZE], end[FNL_TIME_TEXT_SIZE];
  g_autofree char *name = g_strdup_printf (
      _ ("%s to %s"),
      fnl_time_format_moment (shown.start - session->origin, FNL_MILLISECOND, start),
      fnl_time_format_moment (shown.end - session->origin, FNL_MILLISECOND, end));

  g_clear_pointer (&self->loader, fnl_loader_free);
  set_baseline (self, session, range, name);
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

static void
on_loaded (gpointer owner, FnlSession *session, const GError *error)
{
  FnlComparePanel *self = owner;
  g_autofree char *file = fnl_file_dup_display_name (fnl_loader_get_file (self->loader));
  g_autofree char *name = session != NULL && fnl_session_is_lossy (session)
                              ? g_strdup_printf (_ ("%s, which is cut or has lost data"), file)
                              : g_strdup (file);

  if (session != NULL)
    set_baseline (self, session, FNL_RANGE_ALL, name);
  else if (g_error_matches (error, FNL_ERROR, FNL_ERROR_NO_TICK_RATE))
    {
      say (self, _ ("The baseline does not say how fast its clock runs."), FALSE);
      fnl_tick_rate_dialog_ask (GTK_WIDGET (self), self->loader, load_with_options);
    }
  else
    say (self, error->message, FALSE);

  g_clear_pointer (&self->loader, fnl_loader_free);
}

static void
load_with_options (GtkWidget *widget, GFile *file, const FnlReadOptions *options)
{
  static const FnlLoaderFuncs funcs = { on_progress, on_loaded };
  FnlComparePanel *self = FNL_COMPARE_PANEL (widget);

  g_clear_pointer (&self->loader, fnl_loader_free);
  self->loader = fnl_loader_new (file, options, &funcs, self);
  on_progress (self, -1, NULL);
}

static void
load_baseline (GtkWidget *widget, GFile *file, const char *encoding)
{
  FnlReadOptions options = *fnl_window_get_read_options (fnl_window_of (widget));

  options.encoding = encoding;
  load_with_options (widget, file, &options);
}

static void
on_open (FnlComparePanel *self)
{
  fnl_file_dialog_open (GTK_WIDGET (self), _ ("Open a Baseline"), FALSE, load_baseline);
}

static void
reset (FnlPanel *panel)
{
  fnl_findings_link_clear (FNL_COMPARE_PANEL (panel)->link);
}

static void
fnl_compare_panel_dispose (GObject *object)
{
  FnlComparePanel *self = FNL_COMPARE_PANEL (object);

  g_clear_pointer (&self->loader, fnl_loader_free);
  g_clear_pointer (&self->baseline, fnl_session_unref);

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
  panel_class->reset = reset;

  g_type_ensure (FNL_TYPE_HISTOGRAM_VIEW);

  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "compare-panel.ui");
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
  gtk_widget_init_template (GTK_WIDGET (self));
  self->link = fnl_findings_link_new (self, self->table, self->part);
  fnl_table_view_set_style_func (self->table, style_cell, self);
  fnl_panel_follow_wait_pattern (FNL_PANEL (self));
}
