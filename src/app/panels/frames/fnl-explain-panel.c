/* The panel that explains one frame: the longest in the selected range or, if the range has no
 * whole frame, the frame at its middle. It is part of the Hitches panel. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include <glib/gi18n-lib.h>

#include "explain/fnl-explain.h"
#include "fnl-error.h"
#include "frames/fnl-frame-summary.h"
#include "panels/fnl-findings-link.h"
#include "widgets/fnl-wait-button.h"

/* The tables, in the order of the drop-down list `part`. */
enum
{
  PART_SUSPECTS,
  PART_PATH,
  PART_NEARBY,
  PART_FUNCTIONS,
};

struct _FnlExplainPanel
{
  FnlPanel parent_instance;

  GtkLabel *verdict;
  GtkLabel *path_summary;
  GtkDropDown *part;
  GtkToggleButton *show_path;
  FnlTableView *table;
  FnlFindingsLink *link;
  gboolean has_shown_path;
};

G_DEFINE_FINAL_TYPE (FnlExplainPanel, fnl_explain_panel, FNL_TYPE_PANEL)

static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  FnlTime middle = query->range.start + fnl_range_length (query->range) / 2;
  guint64 frame = fnl_frames_find_longest (query->session, query->range);
  guint64 first, end;

  fnl_session_get_whole_frames (query->session, FNL_FRAME_GAME, query->range, &first, &end);
  if (first == end
      && (!fnl_session_find_frame (query->session, FNL_FRAME_GAME, middle, &frame)
          || fnl_frames_get_range (query->session, FNL_FRAME_GAME, frame).end
                 <= query->range.start))
    {
      g_set_error_literal (error, FNL_ERROR, FNL_ERROR_NO_DATA,
                           _ ("Select a frame to have it explained"));
      return NULL;
    }

  return fnl_explanation_new (query->session, frame, FNL_RANGE_ALL, query->wait_pattern,
                              cancellable, error);
}

static void
show_path (FnlExplainPanel *self, const FnlSession *session, const FnlExplanation *explanation)
{
  static const FnlStepState states[FNL_N_PATH_STATES] = { FNL_STEP_RUNNING, FNL_STEP_QUEUED,
                                                          FNL_STEP_BLOCKED, FNL_STEP_QUEUED,
                                                          FNL_STEP_BLOCKED };
  const FnlFramePath *path = explanation->path;
  g_autoptr (GArray) arrows = fnl_frame_path_list_arrows (path, session);
  g_autofree FnlStep *steps = g_new (FnlStep, path->steps->len);
  g_autofree char *number = g_strdup_printf (
      "%" G_GINT64_FORMAT, (gint64) fnl_frames_get_number (session, explanation->frame));
  g_autofree char *title = g_strdup_printf (_ ("Path of frame %s"), number);

  for (guint i = 0; i < path->steps->len; i++)
    {
      const FnlPathStep *step = &g_array_index (path->steps, FnlPathStep, i);

      steps[i] = (FnlStep){ step->range, states[fnl_time_use_get_state (step->use)], step->name,
                            step->evidence };
    }

  self->has_shown_path = FALSE;
  fnl_timeline_set_path (fnl_panel_get_timeline (self), title, steps, path->steps->len,
                         (const FnlArrow *) arrows->data, arrows->len);
  self->has_shown_path = path->steps->len > 0;
}

static void
summarize_path (FnlExplainPanel *self, const FnlFramePath *path)
{
  g_autoptr (GString) summary = g_string_new (_ ("Critical path:"));
  const char *separator = " ";
  char text[FNL_TIME_TEXT_SIZE];

  for (FnlPathState state = 0; state < FNL_N_PATH_STATES; state++)
    if (path->totals[state] > 0)
      {
        g_string_append_printf (summary, "%s%s %s", separator, fnl_path_state_get_title (state),
                                fnl_time_format ((double) path->totals[state], text));
        separator = " · ";
      }

  gtk_label_set_text (self->path_summary, summary->str);
  gtk_widget_set_visible (GTK_WIDGET (self->path_summary), path->steps->len > 0);
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer result)
{
  FnlExplainPanel *self = FNL_EXPLAIN_PANEL (panel);
  const FnlExplanation *explanation = result;
  g_autofree char *verdict = fnl_verdict_dup_text (&explanation->verdict);

  gtk_label_set_text (self->verdict, verdict);
  summarize_path (self, explanation->path);
  fnl_findings_link_set_table (self->link, PART_SUSPECTS, explanation->suspects, NULL);
  fnl_findings_link_set_table (self->link, PART_PATH, explanation->steps, NULL);
  fnl_findings_link_set_table (self->link, PART_NEARBY, explanation->nearby, NULL);

  /* Switch to the table of functions when it first appears, if the verdict names a sampled function
   * but no timer, as in a game without scopes. */
  if (fnl_findings_link_set_last_table (
          self->link, PART_FUNCTIONS, _ ("Functions"),
          fnl_samples_has_any (&query->session->samples) ? explanation->functions : NULL)
      && explanation->verdict.function.name != NULL && explanation->verdict.chief.name == NULL)
    gtk_drop_down_set_selected (self->part, PART_FUNCTIONS);

  /* Draw the critical path only if a range is selected. Otherwise the panel explains the trace's
   * worst frame, whose path the user has not asked to see. */
  if (gtk_toggle_button_get_active (self->show_path)
      && !fnl_range_equal (query->range, FNL_RANGE_ALL))
    show_path (self, query->session, explanation);
}

static void
hide_path (FnlExplainPanel *self)
{
  gboolean had_shown_path = self->has_shown_path;

  self->has_shown_path = FALSE;
  if (had_shown_path)
    fnl_timeline_set_path (fnl_panel_get_timeline (self), "", NULL, 0, NULL, 0);
}

static void
on_show_path_toggled (FnlExplainPanel *self)
{
  hide_path (self);
  if (gtk_toggle_button_get_active (self->show_path))
    fnl_panel_refresh (self);
}

static void
reset (FnlPanel *panel)
{
  FnlExplainPanel *self = FNL_EXPLAIN_PANEL (panel);

  self->has_shown_path = FALSE;
  gtk_label_set_text (self->verdict, "");
  gtk_label_set_text (self->path_summary, "");
}

static gboolean
is_a_frame_selected (FnlExplainPanel *self)
{
  FnlSelection *selection = fnl_panel_get_selection (self);
  guint64 first, end;

  if (!fnl_selection_has_range (selection))
    return FALSE;

  fnl_session_get_whole_frames (fnl_selection_get_session (selection), FNL_FRAME_GAME,
                                fnl_selection_get_range (selection), &first, &end);

  return end == first + 1;
}

/* Removes the critical path from the timeline when the range is no longer one frame. If the range
 * moves to another frame, the old path stays until the new one is ready, so that the tracks below
 * do not jump. If the user removes the path, the toggle button is turned off. */
static void
timeline_changed (FnlPanel *panel, FnlTimelineChange change)
{
  FnlExplainPanel *self = FNL_EXPLAIN_PANEL (panel);

  if (self->has_shown_path && !fnl_timeline_has_path (fnl_panel_get_timeline (self)))
    gtk_toggle_button_set_active (self->show_path, FALSE);
  else if ((change & FNL_CHANGE_RANGE) && !is_a_frame_selected (self))
    hide_path (self);
}

/* The critical path is shown on the timeline only while this panel is. */
static void
fnl_explain_panel_unmap (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (fnl_explain_panel_parent_class)->unmap (widget);
  if (FNL_EXPLAIN_PANEL (widget)->has_shown_path)
    fnl_panel_refresh (widget);
  hide_path (FNL_EXPLAIN_PANEL (widget));
}

static void
fnl_explain_panel_class_init (FnlExplainPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  widget_class->unmap = fnl_explain_panel_unmap;
  panel_class->interests = FNL_CHANGE_RANGE;
  panel_class->is_present = fnl_session_has_game_frames;
  panel_class->compute = compute;
  panel_class->free_result = (GDestroyNotify) fnl_explanation_free;
  panel_class->present = present;
  panel_class->reset = reset;
  panel_class->timeline_changed = timeline_changed;

  g_type_ensure (FNL_TYPE_WAIT_BUTTON);

  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "panels/explain-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlExplainPanel, verdict);
  gtk_widget_class_bind_template_child (widget_class, FnlExplainPanel, path_summary);
  gtk_widget_class_bind_template_child (widget_class, FnlExplainPanel, part);
  gtk_widget_class_bind_template_child (widget_class, FnlExplainPanel, show_path);
  gtk_widget_class_bind_template_child (widget_class, FnlExplainPanel, table);
  gtk_widget_class_bind_template_callback (widget_class, on_show_path_toggled);
}

static void
fnl_explain_panel_init (FnlExplainPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->link = fnl_findings_link_new (self, self->table, self->part);
}
