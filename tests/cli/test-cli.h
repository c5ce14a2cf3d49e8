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

/* The output of a script is put into the file `input`, and the program run on it in little memory.
 */
typedef struct
{
  const char *name;
  const char *input; /* the script */
  int status;
  const char *message;
  void (*write) (GByteArray *bytes); /* what the script finds in the file `written` */
  const char *command;               /* NULL for `info`, of which only standard error counts */
} Limit;

void add_limits (const char *group, const Limit *limits, gsize n_limits);

void add_bad_input_tests (void);
void add_language_tests (void);
void add_limit_tests (void);
void add_output_tests (void);
void add_perfetto_limit_tests (void);
void add_unreal_limit_tests (void);

G_END_DECLS
