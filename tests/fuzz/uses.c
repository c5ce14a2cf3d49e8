/* The readers decide what the rest must survive, so a session goes through all of that too. */

#include "config.h"

#include <glib/gstdio.h>
#include <pango/pango.h>

#include "compare/fnl-compare.h"
#include "explain/fnl-explain.h"
#include "export/fnl-export.h"
#include "fnl-counter-table.h"
#include "fnl-error.h"
#include "fnl-fuzz.h"
#include "fnl-load.h"
#include "fnl-picture.h"
#include "fnl-treemap-painter.h"
#include "frame-stats/fnl-stat-export.h"
#include "frame-stats/fnl-stat-tables.h"
#include "frames/fnl-frame-rate.h"
#include "frames/fnl-frame-summary.h"
#include "frames/fnl-hitches.h"
#include "frames/fnl-limiter.h"
#include "gpu-memory/fnl-gpu-memory-difference.h"
#include "gpu-memory/fnl-gpu-memory-tables.h"
#include "gpu/fnl-fences.h"
#include "gpu/fnl-pass-tables.h"
#include "gpu/fnl-queue-idle.h"
#include "samples/fnl-functions.h"
#include "stacks/fnl-stack-tree.h"
#include "state/fnl-timeline-controls.h"
#include "tasks/fnl-task-path.h"
#include "tasks/fnl-task-table.h"
#include "timers/fnl-call-tree.h"
#include "timers/fnl-timer-stats.h"

#define ALL FNL_RANGE_ALL
#define WIDTH 400
#define HEIGHT 300

void
fnl_fuzz_use_table (FnlTable *table)
{
  g_autoptr (GString) csv = g_string_new (NULL);

  if (table == NULL)
    return;

  fnl_table_append_csv (table, NULL, csv);
  g_assert_true (g_utf8_validate_len (csv->str, csv->len, NULL));

  for (guint row = 0; row < MIN (fnl_table_get_n_rows (table), 8); row++)
    for (guint column = 0; column < fnl_table_get_n_columns (table); column++)
      g_free (fnl_table_dup_cell_text (table, row, column));

  fnl_table_unref (table);
}

static void
use_timers (FnlSession *session)
{
  for (FnlQueryMode mode = FNL_PER_INSTANCE; mode <= FNL_PER_GPU_FRAME; mode++)
    fnl_fuzz_use_table (fnl_timer_table_new (session, &(FnlQuery){ ALL, NULL, mode }, NULL, NULL));

  if (session->timers.end > 0)
    {
      FnlTimerId timer = fnl_session_get_timer (session, session->timers.end - 1)->canonical;

      for (FnlCallDirection direction = 0; direction < 2; direction++)
        fnl_fuzz_use_table (
            fnl_call_tree_new (session, &FNL_QUERY_ALL, timer, direction, NULL, NULL));
    }

  fnl_fuzz_use_table (fnl_counter_table_new (session, ALL, NULL, NULL));
  fnl_fuzz_use_table (fnl_task_table_new (session, ALL, 0, NULL, NULL));

  if (session->tasks.count > 0)
    g_array_unref (fnl_task_find_critical_path (session, 0, &(double){ 0 }));
}

static void
use_frames (FnlSession *session)
{
  g_autoptr (FnlFrameRate) rate = fnl_frame_rate_new (session, ALL, FNL_DEFAULT_BUDGET, 20);
  g_autoptr (FnlExplanation) explanation = NULL;
  g_autoptr (FnlComparison) comparison = NULL;
  FnlRun run = { session, ALL };
  g_autoptr (FnlFrameLimits) limits = NULL;
  guint64 first, end;

  fnl_fuzz_use_table (fnl_frame_rate_table_new (rate, session));
  fnl_fuzz_use_table (fnl_swap_chain_table_new (session));

  fnl_session_get_whole_frames (session, FNL_FRAME_GAME, ALL, &first, &end);
  if (first >= end)
    return;

  explanation = fnl_explanation_new (session, end - 1, ALL, NULL, NULL, NULL);
  limits = fnl_frame_limits_new (session, ALL, NULL, NULL, NULL);
  comparison = fnl_comparison_new (&(FnlCompareQuery){ .runs = { &run, &run },
                                                       .n_runs = { 1, 1 },
                                                       .threshold = FNL_DEFAULT_THRESHOLD },
                                   NULL, NULL);

  g_free (fnl_verdict_dup_text (&explanation->verdict));
  fnl_fuzz_use_table (fnl_table_ref (explanation->steps));
  fnl_fuzz_use_table (fnl_table_ref (comparison->timers));
  fnl_fuzz_use_table (fnl_limiter_table_new (session, limits, ALL));
  fnl_fuzz_use_table (fnl_hitch_table_new (session, ALL, FNL_DEFAULT_BUDGET));
}

static void
use_samples (FnlSession *session)
{
  const FnlStackOptions options = { .samples = { FNL_SAMPLES_ALL } };
  g_autoptr (FnlStackTree) tree = NULL;

  if (!fnl_samples_has_any (&session->samples))
    return;

  tree = fnl_stack_tree_new (session, &FNL_QUERY_ALL, &options, NULL, NULL);
  fnl_fuzz_use_table (fnl_stack_table_new (tree));
  fnl_fuzz_use_table (
      fnl_function_table_new (session, &FNL_QUERY_ALL, &options.samples, NULL, NULL));
  fnl_fuzz_use_table (fnl_limiting_function_table_new (session, ALL, NULL, NULL, NULL));
}

static void
use_frame_stats (FnlSession *session)
{
  for (guint i = 0; i < MIN (fnl_stat_sheet_count (session), 2); i++)
    {
      g_autoptr (FnlStatSheet) sheet = fnl_stat_sheet_new (session, i, NULL, NULL);
      g_autoptr (GArray) series = sheet != NULL ? fnl_stat_sheet_list_series (sheet, NULL) : NULL;

      if (sheet == NULL)
        continue;

      fnl_fuzz_use_table (fnl_series_table_new (sheet, ALL, TRUE, NULL, NULL));
      fnl_fuzz_use_table (fnl_stat_event_table_new (sheet, ALL));
      fnl_stat_sheet_export (sheet, ALL, series, "/dev/null", NULL, NULL);
    }
}

static void
use_gpu (FnlSession *session)
{
  g_autoptr (GArray) idles = fnl_idle_list (session, ALL, NULL, NULL);
  g_autoptr (FnlPasses) passes =
      fnl_session_has_passes (session) ? fnl_passes_new (session, ALL, NULL, NULL) : NULL;

  fnl_fuzz_use_table (fnl_queue_table_new (session, ALL, idles));
  fnl_fuzz_use_table (fnl_idle_cause_table_new (session, ALL, idles));
  fnl_fuzz_use_table (fnl_fence_table_new (session, ALL, NULL, NULL));

  if (passes != NULL)
    {
      fnl_fuzz_use_table (fnl_pass_table_new (passes, FNL_DEFAULT_BUDGET, 0));
      fnl_fuzz_use_table (fnl_pipeline_table_new (passes, 0));
    }

  for (guint i = 0; i < session->memory_snapshots->len; i++)
    {
      FnlGpuMemorySnapshot *snapshot = session->memory_snapshots->pdata[i];

      fnl_fuzz_use_table (fnl_heap_table_new (snapshot, 0));
      fnl_fuzz_use_table (fnl_pool_table_new (snapshot, 0));
      fnl_fuzz_use_table (fnl_gpu_allocation_table_new (snapshot, 0));
      fnl_fuzz_use_table (
          fnl_gpu_memory_difference_new (session->memory_snapshots->pdata[0], snapshot, 0));
      g_assert_true (i > 0
                     || fnl_treemap_save_picture (snapshot, 0, FNL_MIN_PICTURE_WIDTH,
                                                  FNL_MIN_PICTURE_HEIGHT, FALSE, "/dev/null",
                                                  NULL));
    }
}

/* What Fenceline writes, it must read. */
static void
use_export (FnlSession *session, const char *scratch)
{
  g_autofree char *path = g_build_filename (scratch, "export.fnl", NULL);
  g_autoptr (FnlSession) again = NULL;
  g_autoptr (GError) error = NULL;

  /* Chrome JSON refuses a session that has only GPU memory. */
  if (!fnl_export (session, ALL, FNL_EXPORT_CHROME_JSON, "/dev/null", NULL, &error))
    g_assert_error (error, FNL_ERROR, FNL_ERROR_NO_DATA);
  g_clear_error (&error);

  if (fnl_export (session, ALL, FNL_EXPORT_FNL, path, NULL, &error))
    again = fnl_load (path, NULL, NULL, NULL, &error);

  g_assert_no_error (error);
  g_unlink (path);
}

/* Points at and selects what is there. A name in a tooltip must not turn into markup. */
static void
point_at_things (FnlTimeline *timeline, cairo_t *cr)
{
  for (int y = 5; y < HEIGHT; y += FNL_ROW_HEIGHT)
    {
      FnlHit hit = fnl_scene_hit_test (fnl_timeline_lay_out (timeline),
                                       FNL_HEADER_WIDTH + y * 7 % (WIDTH - FNL_HEADER_WIDTH), y);
      g_autofree char *tooltip = fnl_scene_dup_tooltip (fnl_timeline_get_scene (timeline), &hit);

      g_assert_true (tooltip == NULL
                     || pango_parse_markup (tooltip, -1, 0, NULL, NULL, NULL, NULL));

      if (hit.area == FNL_AREA_STRIP)
        fnl_selection_set_item (fnl_timeline_get_selection (timeline), &hit.item);
      fnl_timeline_walk (timeline, y % (FNL_MOVE_TRACK_BELOW + 2) % (FNL_MOVE_TRACK_BELOW + 1));
      fnl_scene_paint_overlay (fnl_timeline_lay_out (timeline), cr, 0);
      g_free (fnl_timeline_dup_description (timeline));
    }
}

static void
use_timeline (FnlSession *session)
{
  g_autoptr (FnlTimeline) timeline = fnl_timeline_new ();
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
  cairo_t *cr = cairo_create (surface);

  fnl_timeline_set_session (timeline, session);
  fnl_timeline_set_size (timeline, WIDTH, HEIGHT);
  if (session->n_counters > 0)
    fnl_timeline_set_counter_visible (timeline, 0, TRUE);

  if (fnl_timeline_get_scene (timeline)->bars_height > 0)
    fnl_scene_paint_frame_bars (fnl_timeline_get_scene (timeline), cr, 0);
  fnl_scene_paint (fnl_timeline_lay_out (timeline), cr, 0);
  point_at_things (timeline, cr);

  fnl_timeline_fit_selection (timeline);
  fnl_timeline_step_frame (timeline, 1);
  fnl_timeline_zoom (timeline, 1000, WIDTH - 1);
  fnl_timeline_pan (timeline, WIDTH);
  fnl_scene_paint (fnl_timeline_lay_out (timeline), cr, 0);
  fnl_scene_paint_overlay (fnl_timeline_lay_out (timeline), cr, 0);
  g_assert_cmpint (cairo_status (cr), ==, CAIRO_STATUS_SUCCESS);

  cairo_destroy (cr);
  cairo_surface_destroy (surface);
}

void
fnl_fuzz_use_session (FnlSession *session, const char *scratch)
{
  use_timers (session);
  use_frames (session);
  use_samples (session);
  use_frame_stats (session);
  use_gpu (session);
  use_export (session, scratch);
  use_timeline (session);
}
