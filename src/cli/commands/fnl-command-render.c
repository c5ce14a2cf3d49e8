/* `fenceline-cli render`: draws the timeline as a picture. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-commands.h"
#include "fnl-picture.h"
#include "state/fnl-timeline-controls.h"

static char *size;
static char *frame_number;
static char *task_id;
static char *fence;
static char *arrows;
static char *search;
static char *graph_scale;
static gboolean is_dark;
static gboolean is_compact;

static const GOptionEntry options[] = {
  { "size", 0, 0, G_OPTION_ARG_FILENAME, &size, N_ ("In pixels (default: 1920x1080)"), N_ ("WxH") },
  { "frame", 0, 0, G_OPTION_ARG_FILENAME, &frame_number, N_ ("Show the frame with this number"),
    N_ ("NUMBER") },
  { "task", 0, 0, G_OPTION_ARG_FILENAME, &task_id, N_ ("Select this task, and draw its arrows"),
    N_ ("ID") },
  { "arrows", 0, 0, G_OPTION_ARG_FILENAME, &arrows,
    N_ ("Any of transitions, connections, prerequisites, subsequents, parents, nested and critical-path"),
    N_ ("KIND,…") },
  { "fence", 0, 0, G_OPTION_ARG_FILENAME, &fence,
    N_ ("Select the signal that reaches this value, and draw its arrows"), N_ ("NAME:VALUE") },
  { "search", 0, 0, G_OPTION_ARG_FILENAME, &search, N_ ("Fade the spans that do not match"),
    N_ ("FILTER") },
  { "graph-scale", 0, 0, G_OPTION_ARG_FILENAME, &graph_scale, N_ ("linear, logarithmic or clamped"),
    N_ ("SCALE") },
  { "dark", 0, 0, G_OPTION_ARG_NONE, &is_dark, N_ ("Use dark colors") },
  { "compact", 0, 0, G_OPTION_ARG_NONE, &is_compact, N_ ("Use thin rows without labels") },
  G_OPTION_ENTRY_NULL,
};

/* Fails if --tracks matches nothing. Unlike in other commands, matching only counters is enough,
 * since they are drawn too. */
static gboolean
check_tracks (const FnlCli *cli, const FnlSession *session, GError **error)
{
  g_autoptr (FnlFilter) filter = fnl_filter_new (cli->tracks);
  g_autoptr (GArray) tracks = NULL;

  for (guint i = 0; i < session->n_counters; i++)
    if (fnl_filter_matches (filter, session->counters[i].name))
      return TRUE;

  return filter == NULL || (tracks = fnl_cli_list_tracks (cli, session, error)) != NULL;
}

static gboolean
choose_arrows (FnlTimeline *timeline, GError **error)
{
  static const char *const kinds[] = { "transitions", "connections", "prerequisites", "subsequents",
                                       "parents",     "nested",      "critical-path", NULL };
  g_auto (GStrv) chosen = g_strsplit (arrows, ",", -1);
  guint kind;

  for (guint i = 0; chosen[i] != NULL; i++)
    if (!fnl_cli_parse_choice ("--arrows", chosen[i], kinds, &kind, error))
      return FALSE;

  for (guint i = 0; kinds[i] != NULL; i++)
    {
      g_autofree char *property = g_strconcat ("task-", kinds[i], NULL);

      g_object_set (timeline, property, g_strv_contains ((const char *const *) chosen, kinds[i]),
                    NULL);
    }

  return TRUE;
}

static FnlFenceMarker
find_marker (const FnlFence *candidate, guint64 value)
{
  if (!fnl_fence_reaches (candidate, value))
    FNL_FOR_ALL (FnlFenceMarker, wait, &candidate->waits)
      if (wait->value == value)
        return *wait;

  return fnl_fence_resolve (candidate, value);
}

static gboolean
find_fence (const FnlSession *session, FnlItem *item, GError **error)
{
  const char *colon = strrchr (fence, ':');
  g_autofree char *name = NULL;
  guint64 value;

  if (colon == NULL || !g_ascii_string_to_unsigned (colon + 1, 10, 0, G_MAXUINT64, &value, NULL))
    return fnl_cli_fail_usage (error, _ ("--fence: “%s” is not a name, a colon and a value"),
                               fence);

  name = g_strndup (fence, colon - fence);
  for (guint i = 0; i < session->n_fences; i++)
    {
      FnlFenceMarker marker = g_str_equal (session->fences[i].name, name)
                                  ? find_marker (&session->fences[i], value)
                                  : FNL_FENCE_MARKER_NONE;

      if (marker.time != FNL_TIME_NONE)
        {
          *item = fnl_item_of_fence (&marker);
          return TRUE;
        }
    }

  return fnl_cli_fail_usage (
      error,
      _ ("--fence: the trace has no fence “%s” that reaches %s; “fenceline-cli gpu” lists them"),
      name, colon + 1);
}

static gboolean
show_frame (FnlTimeline *timeline, GError **error)
{
  FnlFrameKind kind = fnl_timeline_get_scene (timeline)->frame_kind;
  guint64 index;

  if (!fnl_cli_find_frame (fnl_timeline_get_session (timeline), kind, frame_number, &index, error))
    return FALSE;

  fnl_timeline_select_frame (timeline, kind, index);

  return TRUE;
}

static void
wait_until_settled (FnlTimeline *timeline)
{
  while (fnl_timeline_is_busy (timeline))
    g_main_context_iteration (NULL, TRUE);
}

/* Zooms the view to fit @item and all its arrows. */
static void
fit_arrows (FnlTimeline *timeline, const FnlItem *item)
{
  const GArray *links = fnl_timeline_get_scene (timeline)->links->links;
  FnlRange range;
  FnlTime margin;

  fnl_item_get_range (item, fnl_timeline_get_session (timeline), &range);
  FNL_ARRAY_FOREACH (const FnlLink, link, links)
    {
      range.start = MIN (range.start, MIN (link->from.time, link->to.time));
      range.end = MAX (range.end, MAX (link->from.time, link->to.time));
    }

  margin = CLAMP (fnl_range_length (range) / 4,
                  item->kind == FNL_ITEM_FENCE ? FNL_MILLISECOND : FNL_MICROSECOND, FNL_SECOND);
  fnl_timeline_set_view (
      timeline,
      fnl_range_intersect ((FnlRange){ range.start - margin, range.end + margin }, FNL_RANGE_ALL));
}

static gboolean
scale_graphs (FnlTimeline *timeline, GError **error)
{
  static const char *const names[FNL_N_SCALES + 1] = { "linear", "logarithmic", "clamped" };
  const GPtrArray *counters = fnl_timeline_get_scene (timeline)->by_id[FNL_STRIP_COUNTER];
  guint scale = FNL_SCALE_LINEAR;

  if (!fnl_cli_parse_choice ("--graph-scale", graph_scale, names, &scale, error))
    return FALSE;

  for (guint i = 0; graph_scale != NULL && i < counters->len; i++)
    fnl_timeline_set_strip_scale (timeline, counters->pdata[i], scale);

  return TRUE;
}

static gboolean
arrange (const FnlCli *cli, FnlTimeline *timeline, GError **error)
{
  const FnlSession *session = fnl_timeline_get_session (timeline);
  FnlRange range = fnl_cli_get_range (cli, session);
  FnlItem item = FNL_NO_ITEM;

  if (task_id != NULL)
    item = (FnlItem){ FNL_ITEM_TASK, FNL_ID_NONE };

  if ((task_id != NULL && !fnl_cli_find_task (session, task_id, &item.task, error))
      || (fence != NULL && !find_fence (session, &item, error)))
    return FALSE;

  fnl_timeline_go_to (timeline, &item);
  g_object_set (timeline, "track-filter", cli->tracks, "search", search, NULL);
  wait_until_settled (timeline);

  if (item.kind != FNL_ITEM_NONE)
    fit_arrows (timeline, &item);
  if (frame_number != NULL && !show_frame (timeline, error))
    return FALSE;

  if (cli->from != FNL_TIME_NONE || cli->to != FNL_TIME_NONE)
    {
      range.start =
          cli->from != FNL_TIME_NONE ? range.start : MIN (session->extent.start, range.end - 1);
      range.end = cli->to != FNL_TIME_NONE ? range.end : MAX (session->extent.end, range.start + 1);
      fnl_timeline_set_view (timeline, range);
    }

  fnl_timeline_scroll_to (timeline, 0);
  fnl_timeline_scroll_to_selection (timeline);

  return TRUE;
}

static gboolean
run (FnlCli *cli, GError **error)
{
  g_autoptr (FnlTimeline) timeline = fnl_timeline_new ();
  g_autoptr (FnlSession) session = NULL;
  g_autofree char *notice = NULL;
  gboolean has_hidden_tracks;
  int width = 0;
  int height = 0;

  if (task_id != NULL && fence != NULL)
    return fnl_cli_fail_usage (error, _ ("Give --task or --fence, not both"));

  if (!fnl_cli_parse_picture_size (size, &width, &height, error)
      || !fnl_cli_check_picture_path ("-o", cli->output, error)
      || (arrows != NULL && !choose_arrows (timeline, error))
      || (session = fnl_cli_load (cli, cli->operands[0], error)) == NULL
      || !check_tracks (cli, session, error))
    return FALSE;

  g_object_set (timeline, "dark", is_dark, "row-height",
                is_compact ? FNL_COMPACT_ROW_HEIGHT : FNL_ROW_HEIGHT, NULL);
  g_object_set (fnl_timeline_get_selection (timeline), "budget", cli->budget, NULL);
  fnl_timeline_set_session (timeline, session);
  fnl_timeline_set_size (timeline, width, height - fnl_timeline_get_scene (timeline)->bars_height);
  if (!scale_graphs (timeline, error) || !arrange (cli, timeline, error))
    return FALSE;

  if ((notice = fnl_timeline_dup_link_notice (timeline, &has_hidden_tracks)) != NULL)
    fnl_cli_warn ("%s", notice);

  return fnl_scene_save_picture (fnl_timeline_lay_out (timeline), cli->output, error);
}

const FnlCommand fnl_render_command = {
  .name = "render",
  .operands = N_ ("FILE"),
  .summary = N_ ("Draw the timeline as a PNG or SVG picture"),
  .n_operands = 1,
  .flags = FNL_CLI_TRACE | FNL_CLI_SKIMS | FNL_CLI_DRAWS | FNL_CLI_RANGE | FNL_CLI_TRACKS
           | FNL_CLI_BUDGET | FNL_CLI_OUTPUT,
  .options = options,
  .run = run,
};
