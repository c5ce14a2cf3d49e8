#include "config.h"

/* The strips of counters and plots: which are shown by default, their heights and tooltips. */

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-graph-strip.h"
#include "layout/fnl-hit.h"

/* A trace may have thousands of counters, so only this many show until the user picks others. */
#define N_COUNTERS_SHOWN 6
#define COUNTER_HEIGHT 56
#define PLOT_HEIGHT 84

/* The graph of a frame log's times gets this percentage of the timeline's height. */
#define LOG_SHARE 80

const FnlCounter *
fnl_graph_strip_get_series (const FnlStrip *strip, guint *n_series)
{
  const GArray *series = strip->series ?: strip->shared;

  *n_series = series->len;

  return (const FnlCounter *) series->data;
}

static int
lay_out_graph (const FnlStrip *strip, const FnlScene *scene, int usual_height)
{
  int least = fnl_scene_grow (scene, FNL_MIN_STRIP_HEIGHT);

  if (strip->is_collapsed)
    return least;

  /* A graph shrinks along with compact rows. */
  return MAX (strip->chosen_height
                  ?: fnl_scene_grow (scene, usual_height)
                         - (scene->full_row_height - scene->row_height) * 2,
              least);
}

static int
lay_out_plot (FnlStrip *strip, const FnlScene *scene)
{
  return lay_out_graph (strip, scene, PLOT_HEIGHT);
}

/* Counters with the same group and unit share one graph, which the first one's strip draws. */
static gboolean
shares_axis (const FnlScene *scene, const FnlStrip *a, const FnlStrip *b)
{
  FnlUnit unit = scene->session->counters[a->id].unit;

  return a == b
         || (a->group != NULL && a->group == b->group && unit != FNL_UNIT_NONE
             && unit == scene->session->counters[b->id].unit && a->section == b->section
             && fnl_scene_wants_strip (scene, b));
}

static int
lay_out_counter (FnlStrip *strip, const FnlScene *scene)
{
  const GPtrArray *all = scene->by_id[FNL_STRIP_COUNTER];
  const FnlCounter *counter = &scene->session->counters[strip->id];
  FnlValueRange extremes =
      fnl_counter_get_extremes (counter, counter->values.first, counter->values.end);

  if (strip->shared == NULL)
    strip->shared = g_array_new (FALSE, FALSE, sizeof (FnlCounter));
  g_array_set_size (strip->shared, 0);

  for (guint id = 0; id < all->len; id++)
    if (shares_axis (scene, strip, g_ptr_array_index (all, id)))
      {
        if (id < strip->id)
          return 0;
        g_array_append_vals (strip->shared, &scene->session->counters[id], 1);
      }

  if (fnl_counter_has_frame_times (counter))
    return lay_out_graph (strip, scene, MAX (PLOT_HEIGHT, scene->height * LOG_SHARE / 100));
  if (fnl_strip_is_shared (strip))
    return lay_out_graph (strip, scene, PLOT_HEIGHT);

  /* A counter that never changes needs only the room for its value. */
  return lay_out_graph (strip, scene, extremes.min < extremes.max ? COUNTER_HEIGHT : 0);
}

static void
add_tooltip (const FnlScene *scene, const FnlHit *hit, GString *markup)
{
  guint n_series;
  const FnlCounter *series = fnl_graph_strip_get_series (hit->strip, &n_series);

  for (guint i = 0, n_lines = 0;
       hit->area == FNL_AREA_STRIP && i < n_series && n_lines < FNL_MAX_TOOLTIP_LINES; i++)
    {
      double value = fnl_counter_get_value_at (&series[i], hit->time);
      char text[FNL_VALUE_TEXT_SIZE];

      if (isnan (value))
        continue;

      if (n_lines++ == 0)
        fnl_tooltip_add_title (markup, fnl_strip_is_shared (hit->strip) ? hit->strip->group
                                                                        : hit->strip->name);
      fnl_tooltip_add_line (markup, n_series > 1 ? series[i].name : _ ("Value"),
                            fnl_unit_format (series[i].unit, value, text));
    }
}

static guint
count_counters (const FnlSession *session)
{
  return session->n_counters;
}

static void
update_counter (FnlStrip *strip, const FnlSession *session)
{
  const FnlCounter *counter = &session->counters[strip->id];

  strip->name = counter->name;
  strip->group = counter->group;
  strip->is_empty = fnl_paged_array_length (&counter->values) == 0;
}

/* Whether @counter may be shown by default. Of a frame log's columns, only those about the whole
 * frame may: the frame time and the CPU's and GPU's times, for example, but not latencies. */
static gboolean
is_headline (const FnlCounter *counter)
{
  static const char *const endings[] = { "frametime", "frame time", "betweenpresents", "threadtime",
                                         "gputime",   "busy",       "gpuactive" };
  gsize length = strlen (counter->name);

  if (g_strcmp0 (counter->group, FNL_FRAME_LOG_GROUP) != 0)
    return TRUE;
  if (counter->unit == FNL_UNIT_NONE || strchr (counter->name, '/') != NULL)
    return FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (endings); i++)
    if (length >= strlen (endings[i])
        && g_ascii_strcasecmp (counter->name + length - strlen (endings[i]), endings[i]) == 0)
      return TRUE;

  return !fnl_counter_has_frame_times (counter);
}

static void
choose_counters (const GPtrArray *strips, const FnlSession *session)
{
  guint n_shown = 0;

  for (guint i = 0; i < strips->len; i++)
    {
      FnlStrip *strip = g_ptr_array_index (strips, i);
      gboolean is_candidate = !strip->is_empty && session->counters[i].cpu_time_of == FNL_ID_NONE
                              && is_headline (&session->counters[i]);

      n_shown += is_candidate;
      if (!strip->was_chosen)
        strip->is_hidden = !is_candidate || n_shown > N_COUNTERS_SHOWN;
    }
}

const FnlStripClass fnl_counter_strip_class = {
  .rank = FNL_RANK_COUNTER,
  .family = FNL_FAMILY_GRAPHS,
  .is_resizable = TRUE,
  .count = count_counters,
  .update = update_counter,
  .choose_shown = choose_counters,
  .lay_out = lay_out_counter,
  .paint = fnl_graph_strip_paint,
  .add_tooltip = add_tooltip,
};

const FnlStripClass fnl_plot_strip_class = {
  .rank = FNL_RANK_PLOT,
  .family = FNL_FAMILY_GRAPHS,
  .is_resizable = TRUE,
  .lay_out = lay_out_plot,
  .paint = fnl_graph_strip_paint,
  .add_tooltip = add_tooltip,
};
