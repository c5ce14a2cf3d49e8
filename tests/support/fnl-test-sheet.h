/* Sheets of frame stats as text, for the tests of frame logs and of folding. */

#pragma once

#include "fnl-test-session.h"
#include "fnl-test.h"
#include "frame-stats/fnl-stat-sheet.h"

G_BEGIN_DECLS

/* A line for each series, "Name: 1 - 2.5" with a dash for a gap, then one for each event. */
char *dump_sheet (const FnlStatSheet *sheet);

void assert_sheet (FnlSession *session, guint index, const char *expected);

/* With --process, which may be NULL. */
FnlSession *decode_log (const char *text, gsize size, const char *process, GError **error);

G_END_DECLS
