#include "config.h"

#include "fnl-arrow-switches.h"

#include <glib/gi18n-lib.h>

#include "scene/fnl-links.h"

static const struct
{
  const char *action;
  const char *label;
  FnlArrowKind first; /* the switch's legend lists the kinds from `first` up to `end` */
  FnlArrowKind end;
} switches[] = {
  { "timeline.task-transitions", N_ ("_Transitions"), FNL_ARROW_LAUNCH, FNL_ARROW_PREREQUISITE },
  { "timeline.task-connections", N_ ("_Connections"), FNL_ARROW_PREREQUISITE,
    FNL_ARROW_CRITICAL_PATH },
  { "timeline.task-prerequisites", N_ ("Transitions of _Prerequisites") },
  { "timeline.task-subsequents", N_ ("Transitions of _Subsequents") },
  { "timeline.task-parents", N_ ("Transitions of P_arents") },
  { "timeline.task-nested", N_ ("Transitions of _Nested Tasks") },
  { "timeline.task-critical-path", N_ ("C_ritical Path"), FNL_ARROW_CRITICAL_PATH, FNL_ARROW_WAIT },
};

static GtkWidget *
create_legend (FnlArrowKind kind)
{
  g_autofree char *markup = g_markup_printf_escaped (
      "<span color=\"#%06x\" weight=\"heavy\">━━</span>  %s",
      fnl_arrow_kind_get_color (kind) & 0xFFFFFF, fnl_arrow_kind_get_title (kind));
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", markup, "use-markup", TRUE, "xalign",
                                   0.0, "margin-start", 28, NULL);

  gtk_widget_add_css_class (label, "caption");

  return label;
}

GtkWidget *
fnl_arrow_switches_new (void)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 1);

  for (gsize i = 0; i < G_N_ELEMENTS (switches); i++)
    {
      GtkWidget *check = gtk_check_button_new_with_mnemonic (_ (switches[i].label));

      gtk_actionable_set_action_name (GTK_ACTIONABLE (check), switches[i].action);
      gtk_box_append (GTK_BOX (box), check);
      for (FnlArrowKind kind = switches[i].first; kind < switches[i].end; kind++)
        gtk_box_append (GTK_BOX (box), create_legend (kind));
    }

  return box;
}
