/* What the tests of the demo and of the layer share. */

#pragma once

#include <gio/gio.h>

#include "fnl-test-display.h"
#include "fnl-test-session.h"
#include "fnl-test-vulkan.h"

#define LAVAPIPE FNL_TEST_DRIVER_LAVAPIPE
#define THREE_QUEUES FNL_TEST_DRIVER_THREE_QUEUES
#define MILLISECOND G_GINT64_CONSTANT (1000000)
#define PATIENCE (60 * G_TIME_SPAN_SECOND)

typedef enum
{
  WITH_LAYER = 1 << 0,
  WITH_STATISTICS = 1 << 1,
  WITHOUT_VALIDATION = 1 << 2,
} Setup;

GStrv dup_environment (FnlTestDriver driver, Setup setup);

/* For a program with a window, on lavapipe and with the witness layer lowest. */
GSubprocessLauncher *new_window_launcher (Setup setup);

/* Of a file that the witness layer writes. */
guint64 read_tally (const char *path);
void wait_for_presents (const char *path, guint64 count);

/* Takes @path. */
FnlSession *load_recording (char *path);
FnlSession *record_demo (FnlTestDriver driver, Setup setup, const char *arguments);

/* Runs one of tests/vulkan/scenarios. Takes @environment. */
FnlSession *record_in (GStrv environment, const char *scenario);

/* With the witness layer lowest, and one of its variables set. */
FnlSession *record_witnessed (FnlTestDriver driver,
                              Setup setup,
                              const char *scenario,
                              const char *variable,
                              const char *value);

/* These fail if there is none. */
const FnlTrack *get_track (const FnlSession *session, const char *name);
const FnlFence *get_fence (const FnlSession *session, const char *name);
const FnlCounter *get_counter (const FnlSession *session, const char *name);

/* The spans (FnlSpan) of one name, on all tracks of @kind. */
GArray *list_spans (const FnlSession *session, FnlTrackKind kind, const char *name);
guint count_spans (const FnlSession *session, FnlTrackKind kind, const char *name);

/* A queue's passes as text, such as "Main 3v (Sky 6v, Blur 8c)". The numbers are the vertices and
 * compute invocations of a pass itself. @frame may be FNL_FRAME_NONE, for all. */
char *dup_passes (const FnlSession *session, const FnlTrack *queue, gint64 frame);

void assert_passes (const FnlSession *session, const char *queue, const char *expected);

/* Each name must be that of exactly one pass. */
FnlSpan get_only_pass (const FnlSession *session, const char *name);
FnlTime get_gap (const FnlSession *session, const char *first, const char *second);

/* Its usage must be "Index | Vertex". */
void assert_allocation (const FnlGpuMemorySnapshot *snapshot,
                        guint index,
                        const char *name,
                        guint64 size,
                        const char *pool);

/* The codes of all problems, in order, with spaces between them. */
void assert_problems (const FnlSession *session, const char *expected);

/* The same, besides the one that the layer reports if @driver has no calibrated timestamps. */
void assert_layer_problems (const FnlSession *session, FnlTestDriver driver, const char *expected);

/* Each batch starts after its submit, and a queue's batches do not overlap. Each wait resolves, and
 * what follows it comes after the signal. Returns how many waits of the host that checked. */
guint assert_causes_come_first (const FnlSession *session);

/* The waits of the track @to that the track @from signalled with the very value. */
guint count_arrows (const FnlSession *session,
                    const char *fence_name,
                    const char *from,
                    const char *to);

/* What the demo's queues must show on the three-queue set-up, whoever measured them. */
void assert_demo_queues (const FnlSession *session, guint n_frames);

void add_demo_tests (void);
void add_layer_tests (void);
void add_live_tests (void);
void add_modern_tests (void);
void add_part_tests (void);
void add_program_tests (void);
