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

/* Some of a text file. In @text, ' stands for " and @ for the number of the repetition, from 1. */
typedef struct
{
  const char *text;
  guint n_times; /* 0 for once */
} Piece;

#define PIECES(...) ((const Piece[]){ __VA_ARGS__, { NULL } })

/* The program runs in little memory on the file `input`, which holds the bytes of @write and then
 * the text of @pieces. Either may be NULL. */
typedef struct
{
  const char *name;
  const Piece *pieces;
  int status;
  const char *message;
  void (*write) (GByteArray *bytes);
  const char *command; /* NULL for `info`, of which only standard error counts */
  const char *filter;  /* a command that the input goes through first, or NULL */
} Limit;

void add_limits (const char *group, const Limit *limits, gsize n_limits);

void add_bad_input_tests (void);
void add_digging_tests (void);
void add_gpu_command_tests (void);
void add_language_tests (void);
void add_limit_tests (void);
void add_output_tests (void);
void add_perfetto_limit_tests (void);
void add_unreal_limit_tests (void);

G_END_DECLS
