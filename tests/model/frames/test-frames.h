/* Frames that a source does not give whole: hangs, and those made from a marker or a loop. */

#pragma once

#include "fnl-test-game.h"

G_BEGIN_DECLS

#define MS FNL_MILLISECOND

/* The length of the unfinished game frame, or 0. */
FnlTime get_hang_length (const FnlSession *session);

/* Runs fenceline-cli, which must end with @status. */
#define run_cli(status, ...) run_expecting (status, LINES (CLI_PATH, __VA_ARGS__))
FnlTestRun *run_expecting (int status, const char *const *argv);

/* Returns its path in the test's folder. */
char *write_file (const char *name, const char *text);

void add_hanging_game_tests (void);
void add_marker_tests (void);
void add_unfinished_tests (void);

G_END_DECLS
