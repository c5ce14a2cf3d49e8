/* The Passes panel: the GPU passes of one frame or of a range, against the frame budget. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-pass-strip.h"
#include "fnl-text.h"

struct _FnlPassesPanel
{
  FnlPassTablePanel parent_instance;

  gboolean uses_nanoseconds;

  GtkLabel *summary;
  GtkAdjustment *rate;
  GtkWidget *list_note;
  FnlPassStrip *strip;
  FnlTableView *table;
  GtkToggleButton *pause_button;
};

G_DEFINE_FINAL_TYPE (FnlPassesPanel, fnl_passes_panel, FNL_TYPE_PASS_TABLE_PANEL)

static const FnlSettingFlag switches[] = {
  { "passes-as-tree", FNL_PASSES_FLAT },
  { "passes-show-zero", FNL_PASSES_HIDE_ZERO },
  { "passes-in-nanoseconds" },
  { "passes-once-a-second" },
  { NULL },
};

static gboolean
is_present (const FnlSession *session)
{
  return fnl_session_has_passes (session) && !fnl_session_lists_statistics (session);
}

static void
format_time (FnlPassesPanel *self, double time, char *text, gsize size)
{
  char count[FNL_NUMBER_TEXT_SIZE];

  if (self->uses_nanoseconds)
    g_snprintf (text, size, "%s ns", fnl_text_format_count (round (time), count));
  else
    g_snprintf (text, size, "%.3f ms", time / FNL_MILLISECOND);
}

static void
show_passes (FnlPassTablePanel *panel, FnlPasses *passes, FnlTable *table, const char *frames)
{
  FnlPassesPanel *self = FNL_PASSES_PANEL (panel);
  g_autofree char *summary = NULL;
  char time[64];

  self->uses_nanoseconds = g_settings_get_boolean (fnl_settings_get (), "passes-in-nanoseconds");
  fnl_panel_set_interval (
      FNL_PANEL (self),
      g_settings_get_boolean (fnl_settings_get (), "passes-once-a-second") ? 1000 : 0);

  format_time (self, passes->total.time, time, sizeof time);
  /* Translators: a length of time, then "frame 12" or "mean of 300 frames" */
  summary = g_strdup_printf (passes->is_listed ? _ ("All passes %s · %s") : _ ("GPU frame %s · %s"),
                             time, frames);
  gtk_label_set_text (self->summary, summary);

  gtk_widget_set_visible (self->list_note, passes->is_listed);
  fnl_pass_strip_set_passes (self->strip, passes, fnl_panel_get_timeline (self));
}

/* The colour for a pass's @share of the frame budget: green at 0, yellow at 0.5 and red at 1. */
static GdkRGBA
get_bar_color (double share)
{
  GdkRGBA color = { .alpha = 0.55f };

  gtk_hsv_to_rgb ((1 - CLAMP (share, 0, 1)) / 3, 0.75f, 0.85f, &color.red, &color.green,
                  &color.blue);

  return color;
}

static void
style_cell (const FnlTable *table, guint row, guint column, FnlCellStyle *style, gpointer data)
{
  const FnlPass *pass = fnl_pass_table_get (table, row);
  FnlCell cell = fnl_table_get_cell (table, row, column);

  if (pass->calls == 0)
    style->flags = FNL_CELL_DIM;

  if (column == FNL_PASS_COLUMN_NAME && pass->timer != FNL_ID_NONE)
    fnl_panel_style_timer_cell (data, style, pass->timer);
  else if (column == FNL_PASS_COLUMN_SHARE)
    {
      style->bar = cell.number;
      style->bar_color = get_bar_color (cell.number);
    }
  else if (fnl_table_get_column (table, column)->type == FNL_COLUMN_DURATION && !cell.is_empty)
    format_time (data, cell.number, style->text, sizeof style->text);
}

static gboolean
budget_to_rate (GBinding *binding, const GValue *budget, GValue *rate, gpointer data)
{
  g_value_set_double (rate, (double) FNL_SECOND / g_value_get_int64 (budget));

  return TRUE;
}

static gboolean
rate_to_budget (GBinding *binding, const GValue *rate, GValue *budget, gpointer data)
{
  g_autoptr (GObject) selection = g_binding_dup_source (binding);
  double present = (double) FNL_SECOND / fnl_selection_get_budget (FNL_SELECTION (selection));

  g_value_set_int64 (budget, llround (FNL_SECOND / g_value_get_double (rate)));

  /* The spin button rounds the rate, so ignore a difference that is only rounding. Otherwise it
   * would change a budget that was set elsewhere. */
  return fabs (present - g_value_get_double (rate)) > 0.5;
}

static void
fnl_passes_panel_constructed (GObject *object)
{
  FnlPassesPanel *self = FNL_PASSES_PANEL (object);

  G_OBJECT_CLASS (fnl_passes_panel_parent_class)->constructed (object);

  g_object_bind_property_full (fnl_panel_get_selection (self), "budget", self->rate, "value",
                               G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE, budget_to_rate,
                               rate_to_budget, NULL, NULL);
}

static void
fnl_passes_panel_class_init (FnlPassesPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPassTablePanelClass *pass_class = FNL_PASS_TABLE_PANEL_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = fnl_passes_panel_constructed;
  FNL_PANEL_CLASS (klass)->is_present = is_present;
  FNL_PANEL_CLASS (klass)->suits = fnl_session_lists_pass_times;
  pass_class->switches = switches;
  pass_class->new_table = fnl_pass_table_new;
  pass_class->show_passes = show_passes;

  g_type_ensure (FNL_TYPE_PASS_STRIP);

  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "panels/passes-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlPassesPanel, summary);
  gtk_widget_class_bind_template_child (widget_class, FnlPassesPanel, rate);
  gtk_widget_class_bind_template_child (widget_class, FnlPassesPanel, list_note);
  gtk_widget_class_bind_template_child (widget_class, FnlPassesPanel, strip);
  gtk_widget_class_bind_template_child (widget_class, FnlPassesPanel, table);
  gtk_widget_class_bind_template_child (widget_class, FnlPassesPanel, pause_button);
}

static void
fnl_passes_panel_init (FnlPassesPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  fnl_pass_table_panel_set_widgets (FNL_PASS_TABLE_PANEL (self), self->table, self->pause_button);
  fnl_table_view_set_style_func (self->table, style_cell, self);
}
