/* Tables of GPU passes: one with their times, and one with their pipeline statistics. */

#pragma once

#include "fnl-passes.h"

typedef enum
{
  FNL_PASSES_FLAT = 1 << 0,      /* list only the passes without children, not a tree */
  FNL_PASSES_HIDE_ZERO = 1 << 1, /* hide passes without children that took no time */
  FNL_PASSES_HIDE_PARENTS = 1 << 2,
  FNL_PASSES_HIDE_ROOTS = 1 << 3,    /* hide outermost passes that have children */
  FNL_PASSES_HIDE_DISABLED = 1 << 4, /* hide passes whose pipeline statistics are all 0 */
} FnlPassTableFlags;

/* The first columns of the table from fnl_pass_table_new(). */
typedef enum
{
  FNL_PASS_COLUMN_NAME,
  FNL_PASS_COLUMN_TIME,
  FNL_PASS_COLUMN_SHARE, /* the pass's time as a share of the frame budget */
} FnlPassColumn;

/* A table of the times of @passes. @flags may have FNL_PASSES_FLAT and FNL_PASSES_HIDE_ZERO. The
 * table is always flat if `passes->is_listed`, since such passes have no nesting. */
FnlTable *fnl_pass_table_new (FnlPasses *passes, FnlTime budget, FnlPassTableFlags flags);

typedef enum
{
  FNL_PIPELINE_COLUMN_NAME,
  FNL_PIPELINE_COLUMN_TIME,
  FNL_PIPELINE_COLUMN_COUNT, /* the first statistic's column; add an FnlStatistic for the others */
  FNL_PIPELINE_COLUMN_SURVIVING = FNL_PIPELINE_COLUMN_COUNT + FNL_N_STATISTICS,
  FNL_PIPELINE_COLUMN_TIME_PER_INVOCATION, /* over vertex, pixel and compute invocations together */
  FNL_N_PIPELINE_COLUMNS,
} FnlPipelineColumn;

/* A flat table of pipeline statistics, whose row 0 is the frame's total. @flags may have
 * FNL_PASSES_HIDE_PARENTS, FNL_PASSES_HIDE_ROOTS and FNL_PASSES_HIDE_DISABLED. */
FnlTable *fnl_pipeline_table_new (FnlPasses *passes, FnlPassTableFlags flags);

/* Accessors for a table from fnl_pass_table_new() or fnl_pipeline_table_new(). */
const FnlPass *fnl_pass_table_get (const FnlTable *table, guint row);
FnlPasses *fnl_pass_table_get_passes (const FnlTable *table);

/* The row's share of the frame's total of @statistic, or NAN if that total is 0. */
double fnl_pass_table_get_share (const FnlTable *table, guint row, FnlStatistic statistic);
