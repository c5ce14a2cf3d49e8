/* A copy of the library that forwards to a copy of an earlier release. */

#include "config.h"

#include "api/fnl-trace-core.h"
#include "fnl-test.h"

static guint n_calls;

static void
count_call (int change)
{
  n_calls++;
}

static guint
count_calls_with_size (size_t size)
{
  FnlTraceCore other = fnl_trace_local_core;

  other.size = size;
  other.count_unrecorded = count_call;
  n_calls = 0;

  fnl_trace_chosen_core = &other;
  fnl_trace_begin_named ("Scope", 0);
  fnl_trace_end ();
  fnl_trace_chosen_core = &fnl_trace_local_core;
  return n_calls;
}

static void
test_size (void)
{
  g_assert_cmpuint (count_calls_with_size (sizeof (FnlTraceCore)), ==, 2);
  g_assert_cmpuint (count_calls_with_size (offsetof (FnlTraceCore, count_unrecorded)), ==, 0);
}

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);
  g_test_add_func ("/trace-core/size", test_size);
  return g_test_run ();
}
