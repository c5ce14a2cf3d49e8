#include "config.h"

#include "fnl-panel-list.h"

#include <glib/gi18n-lib.h>

const FnlPanelInfo fnl_panel_list[] = {
  { "timers", N_ ("Timers"), FNL_PLACE_SIDE, fnl_timers_panel_get_type },
  { "hitches", N_ ("Hitches"), FNL_PLACE_SIDE, fnl_hitches_panel_get_type },
  { "bottleneck", N_ ("Bottleneck"), FNL_PLACE_SIDE, fnl_bottleneck_panel_get_type },
  { "compare", N_ ("Compare"), FNL_PLACE_SIDE, fnl_compare_panel_get_type },
  { "counters", N_ ("Counters"), FNL_PLACE_SIDE, fnl_counters_panel_get_type },
  { "frame-stats", N_ ("Frame Stats"), FNL_PLACE_SIDE, fnl_frame_stats_panel_get_type },
  { "tasks", N_ ("Tasks"), FNL_PLACE_SIDE, fnl_tasks_panel_get_type },
  { "passes", N_ ("Passes"), FNL_PLACE_SIDE, fnl_passes_panel_get_type },
  { "pipeline", N_ ("Pipeline"), FNL_PLACE_SIDE, fnl_pipeline_panel_get_type },
  { "memory", N_ ("Memory"), FNL_PLACE_SIDE, fnl_gpu_memory_panel_get_type },

  { "selection", N_ ("Selection"), FNL_PLACE_BOTTOM, fnl_selection_panel_get_type },
  { "calls", N_ ("Callers and Callees"), FNL_PLACE_BOTTOM, fnl_calls_panel_get_type },
  { "frame-times", N_ ("Frame Times"), FNL_PLACE_BOTTOM, fnl_frame_times_panel_get_type },
  { "log", N_ ("Log"), FNL_PLACE_BOTTOM, fnl_log_panel_get_type },
  { "problems", N_ ("Problems"), FNL_PLACE_BOTTOM, fnl_problems_panel_get_type },

  { NULL },
};
