#include "config.h"

#include "fnl-panel-list.h"

#include <glib/gi18n-lib.h>

const FnlPanelInfo fnl_panel_list[] = {
  { "timers", N_ ("Timers"), FNL_PLACE_SIDE, fnl_timers_panel_get_type,
    FNL_CHANGE_RANGE | FNL_CHANGE_TRACKS },
  { "functions", N_ ("Functions"), FNL_PLACE_SIDE, fnl_functions_panel_get_type,
    FNL_CHANGE_RANGE | FNL_CHANGE_TRACKS },
  { "hitches", N_ ("Hitches"), FNL_PLACE_SIDE, fnl_hitches_panel_get_type, FNL_CHANGE_RANGE },
  { "bottleneck", N_ ("Bottleneck"), FNL_PLACE_SIDE, fnl_bottleneck_panel_get_type,
    FNL_CHANGE_RANGE },
  { "compare", N_ ("Compare"), FNL_PLACE_SIDE, fnl_compare_panel_get_type, FNL_CHANGE_RANGE },
  { "counters", N_ ("Counters"), FNL_PLACE_SIDE, fnl_counters_panel_get_type, FNL_CHANGE_RANGE },
  { "frame-stats", N_ ("Frame Stats"), FNL_PLACE_SIDE, fnl_frame_stats_panel_get_type,
    FNL_CHANGE_RANGE },
  { "tasks", N_ ("Tasks"), FNL_PLACE_SIDE, fnl_tasks_panel_get_type, FNL_CHANGE_RANGE },
  { "locks", N_ ("Locks"), FNL_PLACE_SIDE, fnl_locks_panel_get_type,
    FNL_CHANGE_RANGE | FNL_CHANGE_TRACKS },
  { "passes", N_ ("Passes"), FNL_PLACE_SIDE, fnl_passes_panel_get_type, FNL_CHANGE_RANGE },
  { "pipeline", N_ ("Pipeline"), FNL_PLACE_SIDE, fnl_pipeline_panel_get_type, FNL_CHANGE_RANGE },
  { "memory", N_ ("Memory"), FNL_PLACE_SIDE, fnl_gpu_memory_panel_get_type },

  { "calls", N_ ("Callers and Callees"), FNL_PLACE_BOTTOM, fnl_calls_panel_get_type,
    FNL_CHANGE_RANGE | FNL_CHANGE_TRACKS },
  { "flame", N_ ("Flame Graph"), FNL_PLACE_BOTTOM, fnl_flame_panel_get_type,
    FNL_CHANGE_RANGE | FNL_CHANGE_TRACKS },
  { "instances", N_ ("Instances"), FNL_PLACE_BOTTOM, fnl_instances_panel_get_type,
    FNL_CHANGE_RANGE | FNL_CHANGE_TRACKS },
  { "source", N_ ("Source"), FNL_PLACE_BOTTOM, fnl_source_panel_get_type },
  { "frame-times", N_ ("Frame Times"), FNL_PLACE_BOTTOM, fnl_frame_times_panel_get_type,
    FNL_CHANGE_RANGE },
  { "log", N_ ("Log"), FNL_PLACE_BOTTOM, fnl_log_panel_get_type, FNL_CHANGE_RANGE },
  { "notes", N_ ("Notes"), FNL_PLACE_BOTTOM, fnl_notes_panel_get_type },
  { "problems", N_ ("Problems and Details"), FNL_PLACE_BOTTOM, fnl_problems_panel_get_type },

  { NULL },
};
