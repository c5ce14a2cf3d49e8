/* Makes a table of an array of records that are about a session. */

#pragma once

#include "fnl-basics.h"
#include "fnl-session.h"
#include "fnl-table.h"

G_BEGIN_DECLS

/* The data that the table's functions get. */
typedef struct
{
  FnlSession *session;
  GArray *records;
} FnlRecordTable;

#define fnl_record_table_at(data, Type, row)                                                       \
  (&g_array_index (((const FnlRecordTable *) (data))->records, Type, row))

static inline const FnlSession *
fnl_record_table_get_session (gconstpointer data)
{
  return ((const FnlRecordTable *) data)->session;
}

/* Takes references to @session and @records, and translates the titles of @columns. */
FnlTable *fnl_record_table_new (FnlSession *session,
                                GArray *records,
                                const FnlColumn *columns,
                                guint n_columns,
                                FnlTableCellFunc cell_func);

FnlColumn *fnl_columns_dup_translated (const FnlColumn *columns, guint n_columns);

/* These two are empty for FNL_TIME_NONE and FNL_ID_NONE. */
FnlCell fnl_cell_of_moment (const FnlSession *session, FnlTime time);
FnlCell fnl_cell_of_track (const FnlSession *session, FnlTrackId track);

/* Empty when @whole is 0. */
FnlCell fnl_cell_of_share (FnlTime part, FnlTime whole);

/* How many elements, which are sorted by the FnlTime that they begin with, come before @time. */
guint fnl_array_count_before (const GArray *array, FnlTime time);

/* The identity of a row of a tree of timers, given that of its parent, or 0 for a root. */
static inline guint64
fnl_path_identity (guint64 above, FnlTimerId timer)
{
  return ((above ^ above >> 31) + timer + 1) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
}

G_END_DECLS
