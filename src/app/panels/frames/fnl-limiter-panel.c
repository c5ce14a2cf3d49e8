/* The panel that shows in what share of the frames each thread, the GPU or pacing is the limiter.
 * It also colours the frame bars, and is part of the Bottleneck panel. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include "frames/fnl-limiter.h"
#include "panels/fnl-findings-link.h"
#include "widgets/fnl-gtk-basics.h"
#include "widgets/fnl-wait-button.h"

/* The number of threads that get their own colour as a limiter. All others share one CPU colour. */
#define MAX_COLORED_THREADS 4

/* The tables, in the order of the drop-down list `part`. */
enum
{
  PART_LIMITERS,
  PART_FUNCTIONS,
};

/* A cache of the limiter of every frame in the trace. It serves any range, until the session or the
 * wait pattern changes. */
typedef struct
{
  FnlSession *session;
  char *wait_pattern;
  FnlFrameLimits *limits;
  const char *colored_threads[MAX_COLORED_THREADS];
  guint n_colored_threads;
} Survey;

typedef struct
{
  Survey *survey; /* the cached limiters, which `compute` replaces if stale; or NULL */
} Job;

struct _FnlLimiterPanel
{
  FnlPanel parent_instance;

  FnlTableView *table;
  GtkDropDown *part;
  GtkToggleButton *color_bars;
  FnlFindingsLink *link;
  Survey *survey;
};

G_DEFINE_FINAL_TYPE (FnlLimiterPanel, fnl_limiter_panel, FNL_TYPE_PANEL)

static void
survey_clear (gpointer data)
{
  Survey *survey = data;

  fnl_session_unref (survey->session);
  g_free (survey->wait_pattern);
  g_free (survey->limits);
}

static void
survey_unref (Survey *survey)
{
  g_atomic_rc_box_release_full (survey, survey_clear);
}

static void
job_free (gpointer data)
{
  Job *job = data;

  g_clear_pointer (&job->survey, survey_unref);
  g_free (job);
}

static gpointer
dup_options (FnlPanel *panel)
{
  Survey *survey = FNL_LIMITER_PANEL (panel)->survey;
  Job *job = g_new0 (Job, 1);

  job->survey = survey != NULL ? g_atomic_rc_box_acquire (survey) : NULL;

  return job;
}

/* Only MAX_COLORED_THREADS threads can have a colour of their own. Chooses those that are the
 * bottleneck of the most frames. */
static void
choose_colored_threads (Survey *survey)
{
  const FnlFrameLimits *limits = survey->limits;
  g_autoptr (FnlTable) shares = fnl_limiter_table_new (survey->session, limits, FNL_RANGE_ALL);

  for (guint row = 0;
       row < fnl_table_get_n_rows (shares) && survey->n_colored_threads < MAX_COLORED_THREADS;
       row++)
    {
      const FnlFrameLimit *limit =
          &limits->frames[fnl_findings_get_evidence (shares, row).frame - limits->first_frame];

      if (limit->limiter == FNL_LIMITER_CPU)
        survey->colored_threads[survey->n_colored_threads++] = limit->thread;
    }
}

/* Recomputes the cached limiters (Survey) if they are stale, and leaves them in the Job for
 * `present`. Returns the table of limiters or of functions. */
static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  Job *job = query->options;

  if (job->survey == NULL || job->survey->session != query->session
      || g_strcmp0 (job->survey->wait_pattern, query->wait_pattern) != 0)
    {
      FnlFrameLimits *limits = fnl_frame_limits_new (query->session, FNL_RANGE_ALL,
                                                     query->wait_pattern, cancellable, error);

      if (limits == NULL)
        return NULL;

      g_clear_pointer (&job->survey, survey_unref);
      job->survey = g_atomic_rc_box_new (Survey);
      *job->survey =
          (Survey){ fnl_session_ref (query->session), g_strdup (query->wait_pattern), limits };
      choose_colored_threads (job->survey);
    }

  if (query->choice == PART_FUNCTIONS)
    return fnl_limiting_function_table_new (query->session, query->range, query->wait_pattern,
                                            cancellable, error);

  return fnl_limiter_table_new (query->session, job->survey->limits, query->range);
}

static guint8
get_category (const FnlLimiterPanel *self, const FnlFrameLimit *limit)
{
  for (guint i = 0; limit->limiter == FNL_LIMITER_CPU && i < self->survey->n_colored_threads; i++)
    if (g_str_equal (self->survey->colored_threads[i], limit->thread))
      return FNL_N_LIMITERS + i;

  return limit->limiter;
}

static FnlColor
get_color (guint8 category)
{
  static const FnlColor colors[FNL_N_LIMITERS + MAX_COLORED_THREADS] = {
    [FNL_LIMITER_UNKNOWN] = 0xFF9A9996,
    [FNL_LIMITER_CPU] = 0xFF6F8FAF,
    [FNL_LIMITER_GPU] = 0xFFF0862B,
    [FNL_LIMITER_PACING] = 0xFF3FB27A,
    [FNL_LIMITER_BLOCKED] = 0xFFC7A227,
    0xFF3584E4,
    0xFFB066D0,
    0xFF2AB7CA,
    0xFFE0609A,
  };

  return colors[category];
}

/* Colours the frame bars by limiter while the panel shows. The legend lists only the categories
 * that occur. */
static void
update_bars (FnlLimiterPanel *self)
{
  const FnlFrameLimits *limits = self->survey != NULL ? self->survey->limits : NULL;
  guint64 n_frames = limits != NULL && gtk_widget_get_mapped (GTK_WIDGET (self))
                             && gtk_toggle_button_get_active (self->color_bars)
                         ? limits->n_frames
                         : 0;
  g_autofree guint8 *entries = g_malloc (n_frames);
  FnlCategory legend[FNL_N_LIMITERS + MAX_COLORED_THREADS];
  guint8 places[G_N_ELEMENTS (legend)] = { 0 }; /* each category's index in the legend, plus 1 */
  guint n_entries = 0;

  for (guint64 i = 0; i < n_frames; i++)
    {
      const FnlFrameLimit *limit = &limits->frames[i];
      guint8 category = get_category (self, limit);

      if (places[category] == 0)
        {
          legend[n_entries].title =
              category < FNL_N_LIMITERS ? fnl_limiter_get_title (category) : limit->thread;
          legend[n_entries].color = get_color (category);
          places[category] = ++n_entries;
        }

      entries[i] = places[category] - 1;
    }

  fnl_timeline_set_frame_categories (fnl_panel_get_timeline (self),
                                     n_frames > 0 ? limits->first_frame : 0, entries, n_frames,
                                     legend, n_entries);
}

static void
style_cell (const FnlTable *table, guint row, guint column, FnlCellStyle *style, gpointer data)
{
  const FnlLimiterPanel *self = data;
  FnlItem evidence = fnl_findings_get_evidence (table, row);
  guint64 frame = evidence.frame;
  const FnlFrameLimits *limits = self->survey != NULL ? self->survey->limits : NULL;

  if (column == 0 && evidence.kind == FNL_ITEM_FRAME && limits != NULL
      && frame - limits->first_frame < limits->n_frames)
    style->swatch = fnl_rgba_of_color (
        get_color (get_category (self, &limits->frames[frame - limits->first_frame])));
  else if (fnl_table_get_column (table, column)->type == FNL_COLUMN_SHARE)
    style->bar = fnl_table_get_cell (table, row, column).number;
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer result)
{
  FnlLimiterPanel *self = FNL_LIMITER_PANEL (panel);
  const Job *job = query->options;

  if (self->survey != job->survey)
    {
      g_clear_pointer (&self->survey, survey_unref);
      self->survey = g_atomic_rc_box_acquire (job->survey);
      update_bars (self);
    }

  fnl_findings_link_set_table (self->link, query->choice, result, NULL);

  gtk_widget_set_visible (GTK_WIDGET (self->part), fnl_samples_has_any (&query->session->samples));
  if (!gtk_widget_get_visible (GTK_WIDGET (self->part)))
    gtk_drop_down_set_selected (self->part, PART_LIMITERS);
}

static void
reset (FnlPanel *panel)
{
  g_clear_pointer (&FNL_LIMITER_PANEL (panel)->survey, survey_unref);
}

static void
fnl_limiter_panel_class_init (FnlLimiterPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  panel_class->interests = FNL_CHANGE_RANGE;
  panel_class->is_present = fnl_session_has_game_frames;
  panel_class->dup_options = dup_options;
  panel_class->free_options = job_free;
  panel_class->compute = compute;
  panel_class->present = present;
  panel_class->reset = reset;

  g_type_ensure (FNL_TYPE_WAIT_BUTTON);

  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "panels/limiter-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlLimiterPanel, table);
  gtk_widget_class_bind_template_child (widget_class, FnlLimiterPanel, part);
  gtk_widget_class_bind_template_child (widget_class, FnlLimiterPanel, color_bars);
  gtk_widget_class_bind_template_callback (widget_class, update_bars);
}

static void
fnl_limiter_panel_init (FnlLimiterPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->link = fnl_findings_link_new (self, self->table, self->part);
  fnl_panel_set_chooser (FNL_PANEL (self), self->part);
  fnl_table_view_set_style_func (self->table, style_cell, self);
  g_signal_connect_after (self, "map", G_CALLBACK (update_bars), NULL);
  g_signal_connect_after (self, "unmap", G_CALLBACK (update_bars), NULL);
}
