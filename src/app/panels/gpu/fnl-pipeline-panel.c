/* The Pipeline panel: the pipeline statistics of each GPU pass. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include <glib/gi18n-lib.h>
#include <math.h>

struct _FnlPipelinePanel
{
  FnlPassTablePanel parent_instance;

  gboolean shows_heat;
  gboolean shows_shares;
  gboolean shows_marks;
  char *frames;
  gint64 asked_lineage; /* the FnlSession.lineage that tell_game() last sent a command for, or -1 */

  GtkLabel *summary;
  FnlTableView *table;
  GtkToggleButton *pause_button;
};

G_DEFINE_FINAL_TYPE (FnlPipelinePanel, fnl_pipeline_panel, FNL_TYPE_PASS_TABLE_PANEL)

static const FnlSettingFlag switches[] = {
  { "pipeline-show-parents", FNL_PASSES_HIDE_PARENTS },
  { "pipeline-show-roots", FNL_PASSES_HIDE_ROOTS },
  { "pipeline-show-disabled", FNL_PASSES_HIDE_DISABLED },
  { "pipeline-show-heat" },
  { "pipeline-show-shares" },
  { "pipeline-show-marks" },
  { NULL },
};

static gboolean
is_present (const FnlSession *session)
{
  return fnl_session_lists_statistics (session)
         || (fnl_session_has_passes (session) && fnl_session_may_have_statistics (session));
}

static FnlTable *
new_table (FnlPasses *passes, FnlTime budget, FnlPassTableFlags flags)
{
  return passes->has_statistics ? fnl_pipeline_table_new (passes, flags) : NULL;
}

static void
update_summary (FnlPipelinePanel *self)
{
  const FnlTable *table = fnl_table_view_get_table (self->table);
  g_autofree char *summary = NULL;
  guint n_passes;

  if (table == NULL)
    {
      gtk_label_set_text (self->summary, "");
      return;
    }

  n_passes = fnl_pass_table_get_passes (table)->passes->len;
  /* Translators: the last part is "frame 12" or "mean of 300 frames" */
  summary =
      g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%u pass, %u listed · %s",
                                    "%u passes, %u listed · %s", n_passes),
                       n_passes, fnl_table_view_get_rows (self->table)->len - 1, self->frames);
  gtk_label_set_text (self->summary, summary);
}

/* Tells a live game whether to collect pipeline statistics. They cost it time, so they are turned
 * on only once this panel is shown, and off while the panel is paused. */
static void
tell_game (FnlPipelinePanel *self)
{
  FnlDocument *document = fnl_panel_get_document (self);
  FnlRecording *recording = fnl_document_get_recording (document);

  if (recording == NULL || !fnl_recording_get_status (recording).takes_commands
      || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  fnl_recording_send_command (
      recording,
      &(FnlTraceCommand){ .type = FNL_TRACE_COMMAND_SET_KINDS,
                          .kinds = FNL_TRACE_KIND_GPU_STATISTICS,
                          .enabled = !gtk_toggle_button_get_active (self->pause_button) });
  self->asked_lineage = fnl_document_get_session (document)->lineage;
}

static void
show_passes (FnlPassTablePanel *panel, FnlPasses *passes, FnlTable *table, const char *frames)
{
  FnlPipelinePanel *self = FNL_PIPELINE_PANEL (panel);

  self->shows_heat = g_settings_get_boolean (fnl_settings_get (), "pipeline-show-heat");
  self->shows_shares = g_settings_get_boolean (fnl_settings_get (), "pipeline-show-shares");
  self->shows_marks =
      g_settings_get_boolean (fnl_settings_get (), "pipeline-show-marks") && !passes->is_listed;
  g_free (self->frames);
  self->frames = g_strdup (frames);

  if (self->asked_lineage != passes->session->lineage)
    tell_game (self);
}

static void
style_count (FnlPipelinePanel *self,
             const FnlTable *table,
             guint row,
             guint column,
             FnlCellStyle *style)
{
  double share = fnl_pass_table_get_share (table, row, column - FNL_PIPELINE_COLUMN_COUNT);

  if (fnl_table_get_cell (table, row, column).integer == 0)
    style->flags |= FNL_CELL_DIM;

  if (row == 0 || isnan (share))
    return;

  if (self->shows_heat)
    style->heat = share;

  if (self->shows_shares)
    {
      g_autofree char *count = fnl_table_dup_cell_text (table, row, column);

      g_snprintf (style->text, sizeof style->text, "%s (%.1f%%)", count, share * 100);
    }
}

static void
style_cell (const FnlTable *table, guint row, guint column, FnlCellStyle *style, gpointer data)
{
  FnlPipelinePanel *self = data;
  const FnlPass *pass = fnl_pass_table_get (table, row);

  if (row == 0)
    style->flags = FNL_CELL_BOLD;

  if (column == FNL_PIPELINE_COLUMN_NAME && row > 0 && self->shows_marks
      && (pass->is_parent || !pass->is_root))
    style->icon_name = pass->is_parent ? "pass-parent-symbolic" : "pass-child-symbolic";
  else if (column >= FNL_PIPELINE_COLUMN_COUNT && column < FNL_PIPELINE_COLUMN_SURVIVING)
    style_count (self, table, row, column, style);
}

static void
fnl_pipeline_panel_finalize (GObject *object)
{
  g_free (FNL_PIPELINE_PANEL (object)->frames);

  G_OBJECT_CLASS (fnl_pipeline_panel_parent_class)->finalize (object);
}

static void
fnl_pipeline_panel_class_init (FnlPipelinePanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPassTablePanelClass *pass_class = FNL_PASS_TABLE_PANEL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = fnl_pipeline_panel_finalize;
  FNL_PANEL_CLASS (klass)->is_present = is_present;
  FNL_PANEL_CLASS (klass)->suits = fnl_session_lists_statistics;
  pass_class->switches = switches;
  pass_class->new_table = new_table;
  pass_class->show_passes = show_passes;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               FNL_UI_PATH "panels/pipeline-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlPipelinePanel, summary);
  gtk_widget_class_bind_template_child (widget_class, FnlPipelinePanel, table);
  gtk_widget_class_bind_template_child (widget_class, FnlPipelinePanel, pause_button);
  gtk_widget_class_bind_template_callback (widget_class, update_summary);
  gtk_widget_class_bind_template_callback (widget_class, tell_game);
}

static void
fnl_pipeline_panel_init (FnlPipelinePanel *self)
{
  self->asked_lineage = -1;
  gtk_widget_init_template (GTK_WIDGET (self));
  fnl_pass_table_panel_set_widgets (FNL_PASS_TABLE_PANEL (self), self->table, self->pause_button);
  fnl_table_view_set_style_func (self->table, style_cell, self);
}
