/* Finds hitches: the game frames that are much longer than the rest. */

#pragma once

#include "fnl-findings.h"

/* The length above which a frame is a hitch: @budget, or twice the median of @range if more. */
FnlTime fnl_hitches_get_threshold (const FnlSession *session, FnlRange range, FnlTime budget);

/* The indices (guint64) of the whole frames in @range that are longer than @threshold, worst first.
 */
GArray *fnl_hitches_list (const FnlSession *session, FnlRange range, FnlTime threshold);

/* Makes a table of findings with a row for each hitch in @range, worst first. */
FnlTable *fnl_hitch_table_new (FnlSession *session, FnlRange range, FnlTime budget);

/* Names the cause of the game frame at @index, or returns NULL. */
typedef const char *(*FnlHitchCauseFunc) (guint64 index, gpointer data);

/* Like fnl_hitch_table_new(), with a column of causes. @func is called for the longest hitch first.
 */
FnlTable *fnl_hitch_table_new_with_causes (FnlSession *session,
                                           FnlRange range,
                                           FnlTime budget,
                                           FnlHitchCauseFunc func,
                                           gpointer data);
