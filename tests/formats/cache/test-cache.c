#include "config.h"

#include "test-cache.h"

static void
note_reading (double fraction, gpointer data)
{
  *(Origin *) data = FROM_TRACE;
}

FnlSession *
load_from (Origin origin, const char *path, const FnlReadOptions *options)
{
  g_autoptr (GError) error = NULL;
  Origin found = FROM_INDEX;
  FnlSession *session = fnl_load_cached (
      path, options, &(FnlLoadObserver){ note_reading, NULL, &found }, NULL, NULL, &error);

  g_assert_no_error (error);
  g_assert_cmpint (found, ==, origin);

  return session;
}

void
assert_loads_from (Origin origin, const char *path)
{
  fnl_session_unref (load_from (origin, path, NULL));
}

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);
  g_setenv ("FENCELINE_CACHE_MIN_TRACE_MB", "0", TRUE);
  g_unsetenv ("FENCELINE_CACHE_MAX_MB");

  add_reuse_tests ();
  add_fault_tests ();
  add_command_tests ();

  return g_test_run ();
}
