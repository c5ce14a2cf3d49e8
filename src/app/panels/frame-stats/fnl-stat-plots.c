#include "config.h"

#include "fnl-stat-plots.h"

static gboolean
matches (const char *name, const char *const *patterns)
{
  for (; *patterns != NULL; patterns++)
    if (g_str_has_suffix (*patterns, "/") ? g_str_has_prefix (name, *patterns)
                                          : g_str_equal (name, *patterns))
      return TRUE;

  return FALSE;
}

GArray *
fnl_stat_sheet_list_matches (const FnlStatSheet *sheet, const char *const *patterns)
{
  GArray *indices = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < sheet->n_series; i++)
    if (patterns == NULL || matches (sheet->series[i].counter.name, patterns))
      g_array_append_val (indices, i);

  return indices;
}

static char *
dup_key (const char *const *patterns, gboolean is_stacked)
{
  g_autofree char *joined = g_strjoinv (",", (char **) patterns);

  return g_strconcat (is_stacked ? "stacked-stats:" : "stats:", joined, NULL);
}

static char *
dup_title (const char *const *patterns)
{
  GString *title = g_string_new (NULL);

  for (const char *const *pattern = patterns; *pattern != NULL; pattern++)
    g_string_append_printf (title, "%s%s%s", pattern > patterns ? ", " : "", *pattern,
                            g_str_has_suffix (*pattern, "/") ? "*" : "");

  return g_string_free (title, FALSE);
}

/* The @subject of a plot holds its name patterns, and whether its series are stacked. */
static void
show (FnlTimeline *timeline, const char *key, GVariant *subject, gpointer result, guint index)
{
  const FnlStatSheet *sheet = result;
  g_autoptr (GVariant) list = g_variant_get_child_value (subject, 0);
  g_autofree const char **patterns = g_variant_get_strv (list, NULL);
  g_autoptr (GArray) indices = fnl_stat_sheet_list_matches (sheet, patterns);
  g_autofree FnlCounter *counters = g_new (FnlCounter, indices->len + 1);
  g_autofree char *title = dup_title (patterns);
  gboolean is_stacked;
  FnlUnit unit = FNL_UNIT_NONE;

  /* Plot shallow copies of the counters, so that their units can be cleared if they differ. */
  for (guint i = 0; i < indices->len; i++)
    {
      counters[i] = sheet->series[g_array_index (indices, guint, i)].counter;
      unit = i == 0 || counters[i].unit == unit ? counters[i].unit : FNL_UNIT_NONE;
    }
  for (guint i = 0; i < indices->len; i++)
    counters[i].unit = unit;

  g_variant_get_child (subject, 1, "b", &is_stacked);
  fnl_timeline_set_plot (timeline, key, title, counters, indices->len,
                         !is_stacked                     ? 0
                         : unit == FNL_UNIT_MILLISECONDS ? FNL_PLOT_STACKED | FNL_PLOT_BUDGET
                                                         : FNL_PLOT_STACKED);
}

/* Errors are not reported here, since the panel's own query gets the same error and shows it. */
static gpointer
compute (FnlSession *session, const GPtrArray *subjects, guint capture, GCancellable *cancellable)
{
  return fnl_stat_sheet_new (session, capture, cancellable, NULL);
}

static char *
revive (const FnlSession *session, GVariant **subject)
{
  g_autofree const char **patterns = NULL;
  gboolean is_stacked;

  g_variant_get (*subject, "(^a&sb)", &patterns, &is_stacked);

  return dup_key (patterns, is_stacked);
}

FnlPlotSet *
fnl_stat_plots_new (FnlPanel *panel)
{
  static const FnlPlotFuncs funcs = {
    "stat-plots", "(asb)", revive, compute, (GDestroyNotify) fnl_stat_sheet_unref, show
  };

  return fnl_plot_set_new (panel, &funcs);
}

gboolean
fnl_stat_plots_has (gpointer panel, const char *const *patterns, gboolean is_stacked)
{
  g_autofree char *key = dup_key (patterns, is_stacked);

  return fnl_timeline_has_plot (fnl_panel_get_timeline (panel), key);
}

void
fnl_stat_plots_toggle (FnlPlotSet *plots, const char *const *patterns, gboolean is_stacked)
{
  g_autofree char *key = dup_key (patterns, is_stacked);

  fnl_plot_set_toggle (plots, key, g_variant_new ("(^asb)", patterns, is_stacked));
}
