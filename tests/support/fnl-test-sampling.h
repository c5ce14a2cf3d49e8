/* Runs `fenceline-cli record` as a user without privileges: as `nobody` if the test runs as root.
 */

#pragma once

#include "fnl-test.h"

G_BEGIN_DECLS

typedef enum
{
  FNL_TEST_PERF_AS_IT_IS, /* perf events work if this system allows them */
  FNL_TEST_PERF_REFUSED,  /* a seccomp filter refuses them, as stock Debian and Ubuntu do */
} FnlTestPerf;

/* Whether a recording with @perf uses perf events, and not the timer sampler. */
gboolean fnl_test_sampling_has_perf (FnlTestPerf perf);

/* A path in a folder of the running test that the user can write to. */
char *fnl_test_sampling_dup_path (const char *name);

/* Starts programs as the user, with pipes for their output, and with SwiftShader as the Vulkan
 * driver, or lavapipe without it. They end with the test. */
GSubprocessLauncher *fnl_test_sampling_new_launcher (FnlTestPerf perf);

/* Reads the output of @process to its end, and waits for it. */
FnlTestRun *fnl_test_sampling_finish (GSubprocess *process);

/* Starts `fenceline-cli record -o PATH ARGUMENTS`. @arguments are split as by a shell. */
GSubprocess *fnl_test_sampling_start_record (FnlTestPerf perf,
                                             const char *path,
                                             const char *arguments);

/* The same to its end, which must be a success. Returns the path of the recording. Unless it is
 * NULL, @run gets the output. */
char *fnl_test_sampling_record (FnlTestPerf perf, const char *arguments, FnlTestRun **run);

/* The frame of the hitch in tests/live/sampling/planted-game.cpp, counted from 0. */
#define FNL_TEST_PLANTED_FRAME 60

/* That game's path, quoted for a shell. */
#define FNL_TEST_PLANTED_GAME (fnl_test_sampling_get_planted_game ())
const char *fnl_test_sampling_get_planted_game (void);

/* Records that game. @hitch is "spin", "allocate", "read", "sleep", "mutex", or NULL for none. */
char *fnl_test_record_planted_game (FnlTestPerf perf, const char *hitch);

G_END_DECLS
