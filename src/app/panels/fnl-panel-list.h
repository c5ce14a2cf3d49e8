/* Every panel: its type, and its tab if it has one. Panels have no methods, and so no headers of
 * their own; the rest of the window reaches them through their actions. */

#pragma once

#include "fnl-panel.h"
#include "panels/gpu/fnl-pass-table-panel.h"

G_DECLARE_FINAL_TYPE (FnlFrameStatsPanel, fnl_frame_stats_panel, FNL, FRAME_STATS_PANEL, FnlPanel)
G_DECLARE_FINAL_TYPE (FnlBottleneckPanel, fnl_bottleneck_panel, FNL, BOTTLENECK_PANEL, FnlPanel)
G_DECLARE_FINAL_TYPE (FnlComparePanel, fnl_compare_panel, FNL, COMPARE_PANEL, FnlPanel)
G_DECLARE_FINAL_TYPE (FnlExplainPanel, fnl_explain_panel, FNL, EXPLAIN_PANEL, FnlPanel)
G_DECLARE_FINAL_TYPE (FnlFrameTimesPanel, fnl_frame_times_panel, FNL, FRAME_TIMES_PANEL, FnlPanel)
G_DECLARE_FINAL_TYPE (FnlHitchesPanel, fnl_hitches_panel, FNL, HITCHES_PANEL, FnlPanel)
G_DECLARE_FINAL_TYPE (FnlLimiterPanel, fnl_limiter_panel, FNL, LIMITER_PANEL, FnlPanel)
G_DECLARE_FINAL_TYPE (FnlGpuMemoryPanel, fnl_gpu_memory_panel, FNL, GPU_MEMORY_PANEL, FnlPanel)
G_DECLARE_FINAL_TYPE (FnlIdlePanel, fnl_idle_panel, FNL, IDLE_PANEL, FnlPanel)
G_DECLARE_FINAL_TYPE (FnlPassesPanel, fnl_passes_panel, FNL, PASSES_PANEL, FnlPassTablePanel)
G_DECLARE_FINAL_TYPE (FnlPipelinePanel, fnl_pipeline_panel, FNL, PIPELINE_PANEL, FnlPassTablePanel)
G_DECLARE_FINAL_TYPE (FnlCountersPanel, fnl_counters_panel, FNL, COUNTERS_PANEL, FnlPanel)
G_DECLARE_FINAL_TYPE (FnlLogPanel, fnl_log_panel, FNL, LOG_PANEL, FnlPanel)
G_DECLARE_FINAL_TYPE (FnlProblemsPanel, fnl_problems_panel, FNL, PROBLEMS_PANEL, FnlPanel)
G_DECLARE_FINAL_TYPE (FnlSelectionPanel, fnl_selection_panel, FNL, SELECTION_PANEL, FnlPanel)
G_DECLARE_FINAL_TYPE (FnlTasksPanel, fnl_tasks_panel, FNL, TASKS_PANEL, FnlPanel)
G_DECLARE_FINAL_TYPE (FnlCallsPanel, fnl_calls_panel, FNL, CALLS_PANEL, FnlPanel)
G_DECLARE_FINAL_TYPE (FnlFlamePanel, fnl_flame_panel, FNL, FLAME_PANEL, FnlPanel)
G_DECLARE_FINAL_TYPE (FnlFunctionsPanel, fnl_functions_panel, FNL, FUNCTIONS_PANEL, FnlPanel)
G_DECLARE_FINAL_TYPE (FnlInstancesPanel, fnl_instances_panel, FNL, INSTANCES_PANEL, FnlPanel)
G_DECLARE_FINAL_TYPE (FnlLocksPanel, fnl_locks_panel, FNL, LOCKS_PANEL, FnlPanel)
G_DECLARE_FINAL_TYPE (FnlSourcePanel, fnl_source_panel, FNL, SOURCE_PANEL, FnlPanel)
G_DECLARE_FINAL_TYPE (FnlNotesPanel, fnl_notes_panel, FNL, NOTES_PANEL, FnlPanel)
G_DECLARE_FINAL_TYPE (FnlTimersPanel, fnl_timers_panel, FNL, TIMERS_PANEL, FnlPanel)

typedef enum
{
  FNL_PLACE_SIDE,
  FNL_PLACE_BOTTOM,
  FNL_N_PLACES,
} FnlPanelPlace;

typedef struct
{
  const char *id;    /* also the name of its widget, and the prefix of its actions */
  const char *title; /* marked with N_() */
  FnlPanelPlace place;
  GType (*get_type) (void);
  /* FNL_CHANGE_RANGE and FNL_CHANGE_TRACKS, if its figures depend on those */
  FnlTimelineChange scope;
} FnlPanelInfo;

/* All panels, in the order of their tabs. Ends with an entry whose id is NULL. */
extern const FnlPanelInfo fnl_panel_list[];

/* The `is_present` of the panels that are about timers. */
static inline gboolean
fnl_session_has_timers (const FnlSession *session)
{
  return fnl_paged_array_length (&session->timers) > 0;
}
