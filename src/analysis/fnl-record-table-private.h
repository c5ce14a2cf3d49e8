/* Makes an FnlTable with a row for each record of an array. Also has helpers for common cells. */

#pragma once

#include "fnl-basics.h"
#include "fnl-session.h"
#include "fnl-table.h"

/* The `data` that the table's callbacks get. */
typedef struct
{
  gpointer owner; /* what the records describe and point into, such as a session */
  GDestroyNotify unref_owner;
  GArray *records;
  GStringChunk *texts; /* further strings that the records point to, or NULL */
} FnlRecordTable;

#define fnl_record_table_at(data, Type, row)                                                       \
  (&g_array_index (((const FnlRecordTable *) (data))->records, Type, row))

static inline gpointer
fnl_record_table_get_owner (gconstpointer data)
{
  return ((const FnlRecordTable *) data)->owner;
}

/* Makes a table that takes ownership of everything in @data. The titles of @columns must be marked
 * with N_(), and are translated here. Without an @identity_func, a row's identity is its number. */
FnlTable *fnl_record_table_new_take (FnlRecordTable data,
                                     const FnlColumn *columns,
                                     guint n_columns,
                                     FnlTableCellFunc cell_func,
                                     FnlTableIdentityFunc identity_func);

/* Like fnl_record_table_new_take() with @session as the owner, but it adds its own references to
 * @session and @records. */
FnlTable *fnl_record_table_new (FnlSession *session,
                                GArray *records,
                                const FnlColumn *columns,
                                guint n_columns,
                                FnlTableCellFunc cell_func,
                                FnlTableIdentityFunc identity_func);

/* These two make a cell for a time and for a track's name. FNL_TIME_NONE and FNL_ID_NONE give an
 * empty cell. */
FnlCell fnl_cell_of_moment (const FnlSession *session, FnlTime time);
FnlCell fnl_cell_of_track (const FnlSession *session, FnlTrackId track);

/* The ratio @part / @whole, or an empty cell if @whole is 0. */
FnlCell fnl_cell_of_share (FnlTime part, FnlTime whole);

/* A hash of a path in a tree of timers. @above is the hash of the parent's path, or 0 for a
 * root. */
static inline guint64
fnl_path_identity (guint64 above, FnlTimerId timer)
{
  return ((above ^ above >> 31) + timer + 1) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
}
