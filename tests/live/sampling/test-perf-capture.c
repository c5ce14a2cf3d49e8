/* Records that the kernel writes only under settings that a test must not change. The functions of
 * fnl-perf-rings.h are replaced here by ones that play such records. */

#include "config.h"

#include <unistd.h>

#include "fnl-test.h"
#include "sampling/fnl-perf-capture.h"

typedef struct
{
  FnlTime milliseconds;
  struct perf_event_header header;
} Step;

struct _FnlPerfRings
{
  const Step *next; /* the list ends with a type of 0 */
};

static FnlPerfRings rings;

FnlPerfRings *
fnl_perf_rings_new (FnlTime period, GError **error)
{
  return &rings;
}

void
fnl_perf_rings_free (FnlPerfRings *self)
{
  self->next = NULL;
}

guint
fnl_perf_rings_get_n_cores (const FnlPerfRings *self)
{
  return 1;
}

gboolean
fnl_perf_rings_follow (FnlPerfRings *self, guint32 thread, gboolean from_exec, GError **error)
{
  return TRUE;
}

gboolean
fnl_perf_separate_timers (guint32 thread)
{
  return TRUE;
}

void
fnl_perf_rings_drain (FnlPerfRings *self, FnlTime now, FnlPerfRecordFunc func, gpointer data)
{
  for (; self->next->header.type != 0; self->next++)
    func (&(FnlPerfRecord){ &self->next->header, getpid (), getpid (),
                            self->next->milliseconds * FNL_MILLISECOND },
          data);
}

gboolean
fnl_perf_record_is_fault (const FnlPerfRecord *record)
{
  return FALSE;
}

void
fnl_perf_record_get_stack (const FnlPerfRecord *record, FnlStackCopy *copy)
{
  *copy = (FnlStackCopy){ 0 };
}

static void
append_bytes (const uint8_t *bytes, size_t size, void *array)
{
  g_byte_array_append (array, bytes, size);
}

/* Plays @steps. Returns how many samples they put in the kernel, and tells whether they gave the
 * problem of throttling. */
static guint
play (const Step *steps, gboolean *is_throttled)
{
  static const char code[] = "samples-throttled";
  g_autoptr (FnlModuleSet) modules = fnl_module_set_new ();
  g_autoptr (GByteArray) written = g_byte_array_new ();
  g_autoptr (FnlObservationBatch) batch = NULL;
  FnlProblemLog *problems = fnl_problem_log_new ();
  FnlTracker *tracker = fnl_tracker_new (modules, problems);
  FnlPerfCapture *capture = fnl_perf_capture_new (tracker, FNL_MILLISECOND, NULL);
  guint n_in_kernel = 0;

  rings.next = steps;
  fnl_perf_capture_poll (capture, FNL_SECOND);
  batch = fnl_tracker_take_batch (tracker, FNL_SECOND, TRUE);
  for (guint i = 0; i < batch->observations->len; i++)
    n_in_kernel +=
        g_array_index (batch->observations, FnlObservation, i).kind == FNL_OBSERVED_KERNEL_TICK;

  fnl_problem_log_write (problems, &(FnlWireOutput){ append_bytes, written }, TRUE);
  *is_throttled =
      written->len > 0 && memmem (written->data, written->len, code, strlen (code)) != NULL;

  fnl_perf_capture_free (capture);
  fnl_tracker_free (tracker);
  fnl_problem_log_free (problems);
  return n_in_kernel;
}

/* A gap between samples is time in the kernel, unless the kernel had paused sampling. */
static void
test_throttled (void)
{
  static const Step plain[] = { { 1, { PERF_RECORD_SAMPLE } },
                                { 11, { PERF_RECORD_SAMPLE } },
                                { 0 } };
  static const Step paused[] = { { 1, { PERF_RECORD_SAMPLE } },
                                 { 1, { PERF_RECORD_THROTTLE } },
                                 { 10, { PERF_RECORD_UNTHROTTLE } },
                                 { 11, { PERF_RECORD_SAMPLE } },
                                 { 0 } };
  gboolean is_throttled;

  g_assert_cmpuint (play (plain, &is_throttled), ==, 9);
  g_assert_false (is_throttled);
  g_assert_cmpuint (play (paused, &is_throttled), ==, 0);
  g_assert_true (is_throttled);
}

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);
  g_test_add_func ("/perf-capture/throttled", test_throttled);
  return g_test_run ();
}
