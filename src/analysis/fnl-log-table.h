/* The log of a session as a table. */

#pragma once

#include "fnl-session.h"
#include "fnl-table.h"

typedef enum
{
  FNL_LOG_COLUMN_TIME,
  FNL_LOG_COLUMN_LEVEL,
  FNL_LOG_COLUMN_CATEGORY,
  FNL_LOG_COLUMN_MESSAGE,
  FNL_LOG_COLUMN_THREAD,
  FNL_LOG_COLUMN_FILE,
  FNL_LOG_COLUMN_LINE,
} FnlLogColumn;

/* Makes a table of the log lines within @range that are at least as severe as @level. A row's
 * identity is the id of its line's text. */
FnlTable *fnl_log_table_new (FnlSession *session, FnlRange range, FnlLogLevel level);

const FnlLogLine *fnl_log_table_get (const FnlTable *table, guint row);
