/* Fenceline's extension of Chrome's format, for frames, GPU queues, waits, problems, tasks and
 * more.
 *
 * The export writes these as ordinary events, which other viewers show or ignore. Fenceline's
 * reader recognises them by the categories listed here, and restores the original data.
 * docs/chrome-export.md describes the arguments of each. */

#pragma once

#include "trace-events/fnl-events.h"

#define FNL_CATEGORY_PREFIX "fenceline."

#define FNL_CATEGORY_SESSION FNL_CATEGORY_PREFIX "session"
#define FNL_CATEGORY_END FNL_CATEGORY_PREFIX "end"
#define FNL_CATEGORY_DETAIL FNL_CATEGORY_PREFIX "detail"
#define FNL_CATEGORY_PROBLEM FNL_CATEGORY_PREFIX "problem"
#define FNL_CATEGORY_GAP FNL_CATEGORY_PREFIX "gap"
#define FNL_CATEGORY_TIMER FNL_CATEGORY_PREFIX "timer"
#define FNL_CATEGORY_LANE FNL_CATEGORY_PREFIX "lane"
#define FNL_CATEGORY_GAME_FRAME FNL_CATEGORY_PREFIX "game_frame"
#define FNL_CATEGORY_RENDER_FRAME FNL_CATEGORY_PREFIX "render_frame"
#define FNL_CATEGORY_LOG FNL_CATEGORY_PREFIX "log"
#define FNL_CATEGORY_FLOW FNL_CATEGORY_PREFIX "flow"
#define FNL_CATEGORY_COUNTER FNL_CATEGORY_PREFIX "counter"
#define FNL_CATEGORY_ODD_VALUE FNL_CATEGORY_PREFIX "odd_sample"
#define FNL_CATEGORY_CPU_TIME FNL_CATEGORY_PREFIX "cpu_time"
#define FNL_CATEGORY_RUN_DELAY FNL_CATEGORY_PREFIX "run_delay"
#define FNL_CATEGORY_RUNNING FNL_CATEGORY_PREFIX "running"
#define FNL_CATEGORY_CONTEXT_SWITCH FNL_CATEGORY_PREFIX "context_switch"
#define FNL_CATEGORY_WORK FNL_CATEGORY_PREFIX "work"
#define FNL_CATEGORY_STALL FNL_CATEGORY_PREFIX "stall"
#define FNL_CATEGORY_SIGNAL FNL_CATEGORY_PREFIX "signal"
#define FNL_CATEGORY_WAIT FNL_CATEGORY_PREFIX "wait"
#define FNL_CATEGORY_LISTED_PASS FNL_CATEGORY_PREFIX "listed_pass"
#define FNL_CATEGORY_TASK FNL_CATEGORY_PREFIX "task"
#define FNL_CATEGORY_TASK_LINK FNL_CATEGORY_PREFIX "task_link"
#define FNL_CATEGORY_TASK_WAIT FNL_CATEGORY_PREFIX "task_wait"
#define FNL_CATEGORY_STAT_CATEGORY FNL_CATEGORY_PREFIX "stat_category"
#define FNL_CATEGORY_STAT FNL_CATEGORY_PREFIX "stat"
#define FNL_CATEGORY_STAT_METADATA FNL_CATEGORY_PREFIX "stat_metadata"
#define FNL_CATEGORY_STAT_CAPTURE FNL_CATEGORY_PREFIX "stat_capture"
#define FNL_CATEGORY_STAT_MARKER FNL_CATEGORY_PREFIX "stat_marker"
#define FNL_CATEGORY_SWAP_CHAIN FNL_CATEGORY_PREFIX "swap_chain"
#define FNL_CATEGORY_STAT_EVENT FNL_CATEGORY_PREFIX "stat_event"

/* JSON keys for a GPU pass's frame number and pipeline statistics. The model stores these two
 * arguments without keys. */
#define FNL_KEY_PASS_FRAME "submitted_in_frame"
#define FNL_KEY_STATISTICS "pipeline_statistics"

/* The JSON names of the model's enum values. Each list is indexed by value, and ends with NULL. */
extern const char *const fnl_chrome_track_categories[]; /* indexed by FnlTrackKind */
extern const char *const fnl_chrome_log_levels[];
extern const char *const fnl_chrome_left_states[];
extern const char *const fnl_chrome_units[];
extern const char *const fnl_chrome_flow_bindings[];
extern const char *const fnl_chrome_task_stages[];
extern const char *const fnl_chrome_task_link_kinds[];
extern const char *const fnl_chrome_stat_operations[];
