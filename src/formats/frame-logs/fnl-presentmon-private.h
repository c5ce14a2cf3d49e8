/* What PresentMon's reader shares between fnl-presentmon.c, which reads columns and rows, and
 * fnl-presentmon-chains.c, which tells swap chains apart. */

#pragma once

#include "fnl-frame-log.h"
#include "fnl-presents.h"

typedef struct
{
  guint index; /* in a row */
  const char *name;
  FnlUnit unit;
  FnlLogColumnFlags flags;
} FnlPresentColumn;

typedef struct
{
  char *application;
  char *process; /* like `address`, a plain number unless the log has other text */
  char *address;
  char *selector;
  FnlPresents presents;
  GPtrArray *texts; /* the first row's text for each column in `described` */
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
  GHashTable *by_cells; /* chains by the raw text of their id cells, if those are numbers */
  GString *cells;
} FnlPresentLog;

void fnl_present_log_init_chains (FnlPresentLog *self);
void fnl_present_log_clear_chains (FnlPresentLog *self);

/* Whether an earlier row had the ids of @row. */
gboolean fnl_present_log_has_chain (FnlPresentLog *self, const FnlCsvRow *row);

/* The swap chain of @row, made on first use. */
FnlPresentChain *fnl_present_log_get_chain (FnlPresentLog *self, const FnlCsvRow *row);

/* Sorts the chains by their number of frames, and returns the one to show. There must be at least
 * one. If none matches `wanted`, it fails the load and returns NULL. */
FnlPresentChain *fnl_present_log_choose_chain (FnlPresentLog *self);
