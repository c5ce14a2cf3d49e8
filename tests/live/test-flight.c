#include "config.h"

#include "test-flight.h"

#include "export/fnl-export.h"
#include "fnl-test-game.h"

char *
save_range (const FnlSession *session, FnlRange range)
{
  char *path = fnl_test_dup_scratch_path ("saved.fnl");
  g_autoptr (GError) error = NULL;

  fnl_export (session, range, FNL_EXPORT_FNL, path, NULL, &error);
  g_assert_no_error (error);

  return path;
}

FnlSession *
save_and_load (const FnlSession *session, FnlRange range)
{
  g_autofree char *path = save_range (session, range);

  return fnl_test_load (path);
}

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);
  test_flight_add_exactness_tests ();
  test_flight_add_flatness_tests ();

  return g_test_run ();
}
