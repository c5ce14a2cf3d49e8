/* The parts of the test program for frame stats and the tables of text. */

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

void add_capframex_tests (void);
void add_export_tests (void);
void add_fold_tests (void);
void add_form_tests (void);
void add_frame_timeline_tests (void);
void add_generation_tests (void);
void add_reader_tests (void);
void add_sample_tests (void);

G_END_DECLS
