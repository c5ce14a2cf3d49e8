#pragma once

#include "fnl-test-sampling.h"
#include "test-live.h"

G_BEGIN_DECLS

#define PROGRAM "'" SAMPLED_PROGRAM_PATH "'"

/* A pattern is a glob for "THREAD|OUTER;…;INNER". The made-up frames are called KERNEL, CUT and
 * UNKNOWN, and a wait with a holder ends in "@HOLDER". */

/* The milliseconds of the samples, or of the waits, in @range that match @pattern. */
double get_running_in (const FnlSession *session, FnlRange range, const char *pattern);
double get_blocked_in (const FnlSession *session, FnlRange range, const char *pattern);

#define get_running(session, pattern) get_running_in (session, FNL_RANGE_ALL, pattern)
#define get_blocked(session, pattern) get_blocked_in (session, FNL_RANGE_ALL, pattern)

/* The milliseconds in @range that the first thread named @name had a core or waited for one. */
double get_runnable (const FnlSession *session, FnlRange range, const char *name);

guint count_threads (const FnlSession *session, const char *pattern);
gboolean has_problem (const FnlSession *session, const char *code);

/* Records with `fenceline-cli record ARGUMENTS`, and checks that a launched program succeeded. */
FnlSession *record_session (FnlTestPerf perf, const char *arguments);

/* Adds @func under "/sampling/as-it-is/NAME" and "/sampling/refused/NAME". */
void add_for_both (const char *name, void (*func) (FnlTestPerf perf));

void test_sampling_add_game_tests (void);
void test_sampling_add_program_tests (void);
void test_sampling_add_weight_tests (void);

G_END_DECLS
