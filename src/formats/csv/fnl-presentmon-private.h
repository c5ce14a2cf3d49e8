/* What the two halves of PresentMon's reader share: that of the columns and rows, and that which
 * tells swap chains apart. */

#pragma once

#include "fnl-frame-log-private.h"

G_BEGIN_DECLS

typedef struct
{
  guint index; /* in a row */
  char *name;
  FnlUnit unit;
  gboolean is_known;
} FnlPresentColumn;

typedef struct
{
  guint64 row;
  char *text;
} FnlPresentEvent;

typedef struct
{
  char *application;
  char *process; /* these two are plain numbers, unless the log has none */
  char *address;
  char *selector;
  guint64 n_rows;
  GArray *values;   /* for each row its frame time, and then those of the series */
  GPtrArray *texts; /* the first row's, of the columns that describe */
  char *present_mode;
  GArray *events;
} FnlPresentChain;

typedef struct
{
  FnlFrameLog log;
  char *wanted;
  guint application, process, address, present_mode, frame_time[2];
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

/* That of @row, made on first use. */
FnlPresentChain *fnl_present_log_get_chain (FnlPresentLog *self, const FnlCsvRow *row);

/* Sorts the chains, of which there must be one, by their frames. NULL, as a failure, when none is
 * the one that is wanted. */
const FnlPresentChain *fnl_present_log_choose_chain (FnlPresentLog *self);

G_END_DECLS
