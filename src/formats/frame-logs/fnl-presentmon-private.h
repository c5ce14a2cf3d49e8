/* What the two halves of PresentMon's reader share: that of the columns and rows, and that which
 * tells swap chains apart. */

#pragma once

#include "fnl-frame-log.h"
#include "fnl-presents.h"

G_BEGIN_DECLS

typedef struct
{
  guint index; /* in a row */
  char *name;
  FnlUnit unit;
  FnlLogColumnFlags flags;
} FnlPresentColumn;

typedef struct
{
  char *application;
  char *process; /* these two are plain numbers, unless the log has none */
  char *address;
  char *selector;
  FnlPresents presents;
  GArray *values;   /* of the series, row after row */
  GPtrArray *texts; /* the first row's, of the columns that describe */
} FnlPresentChain;

typedef struct
{
  FnlFrameLog log;
  char *wanted;
  FnlFrameTime frame_time;
  guint application, process, address, present_mode, frame_type, clock, interval[2];
  guint min_width, max_width;
  GArray *series;    /* FnlPresentColumn */
  GArray *described; /* FnlPresentColumn */
  GPtrArray *chains;
  GHashTable *by_selector;
  GHashTable *by_cells; /* as rows spell it; only for those whose ids are numbers */
  GString *cells;
} FnlPresentLog;

void fnl_present_log_init_chains (FnlPresentLog *self);
void fnl_present_log_clear_chains (FnlPresentLog *self);

/* Whether an earlier row had the ids of @row. */
gboolean fnl_present_log_has_chain (FnlPresentLog *self, const FnlCsvRow *row);

/* That of @row, made on first use. */
FnlPresentChain *fnl_present_log_get_chain (FnlPresentLog *self, const FnlCsvRow *row);

/* Sorts the chains, of which there must be one, by their frames. NULL, as a failure, when none is
 * the one that is wanted. */
FnlPresentChain *fnl_present_log_choose_chain (FnlPresentLog *self);

G_END_DECLS
