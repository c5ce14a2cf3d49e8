/* What every test program needs. */

#pragma once

#include <json-glib/json-glib.h>

G_BEGIN_DECLS

/* For the start of a shell script. A sanitizer reserves terabytes of addresses, so it cannot run
 * under such a limit. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define FNL_TEST_LIMITS_MEMORY 0
#define FNL_TEST_LITTLE_MEMORY ""
#else
#define FNL_TEST_LIMITS_MEMORY 1
#define FNL_TEST_LITTLE_MEMORY "ulimit -v 1000000; export MALLOC_ARENA_MAX=2; "
#endif

/* g_test_init(), with the XDG directories of each test in a folder of its own. */
void fnl_test_init (int *argc, char ***argv);

/* The path of a file written by other software, such as "unreal/ue58-game.utrace". Without a
 * reference folder it marks the test as skipped and returns NULL. */
char *fnl_test_dup_sample_path (const char *relative_path);

/* The "expected.json" of a folder of samples, or NULL after a skip. */
JsonObject *fnl_test_load_expected (const char *folder);

/* Parses @text, which must be a JSON object. */
JsonObject *fnl_test_parse_json (const char *text);

/* A path in a folder that is removed when the running test ends. */
char *fnl_test_dup_scratch_path (const char *name);

/* Stands in for a full disk. G_MAXUINT64 lifts the limit. */
void fnl_test_limit_file_size (guint64 size);

typedef struct
{
  int status; /* 128 + the signal, if one ended it */
  char *out;
  char *err;
} FnlTestRun;

/* Runs a program to its end. */
FnlTestRun *fnl_test_run (const char *const *argv);

/* The same with the environment @base, if it is not NULL. */
FnlTestRun *fnl_test_run_in (const char *const *argv, const char *const *base);
void fnl_test_run_free (FnlTestRun *run);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlTestRun, fnl_test_run_free)

G_END_DECLS
