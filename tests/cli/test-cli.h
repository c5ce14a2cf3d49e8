/* What the tests of the command line share. A script runs in a folder with the trace game.fnl, and
 * in it `cli` is the program, as is "$0". */

#pragma once

#include "fnl-test.h"

G_BEGIN_DECLS

#define HOSTILE "=<a&\"b\">|%s\n\033[2J\xc2\x9b"

FnlTestRun *run (const char *script, int status);

void assert_output (const char *script, int status, const char *pattern);
void assert_failure (const char *script, int status, const char *pattern);

/* @paths are JSONPaths after the "$.", separated by spaces; all their matches must be @expected. */
void assert_json (const char *script, int status, const char *paths, const char *expected);

void add_bad_input_tests (void);
void add_limit_tests (void);

G_END_DECLS
