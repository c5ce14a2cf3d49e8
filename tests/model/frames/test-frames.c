#include "config.h"

#include "test-frames.h"

FnlTime
get_hang_length (const FnlSession *session)
{
  const FnlFrame *hang = fnl_session_get_unfinished_frame (session, FNL_FRAME_GAME);

  return hang != NULL ? hang->end - hang->start : 0;
}

FnlTestRun *
run_expecting (int status, const char *const *argv)
{
  FnlTestRun *run = fnl_test_run (argv);

  if (run->status != status)
    g_error ("%s ended with %d, and said: %s%s", argv[1], run->status, run->out, run->err);

  return run;
}

char *
write_file (const char *name, const char *text)
{
  char *path = fnl_test_dup_scratch_path (name);

  g_assert_true (g_file_set_contents (path, text, -1, NULL));

  return path;
}

int
main (int argc, char **argv)
{
  fnl_test_game_init ();
  fnl_test_init (&argc, &argv);
  add_marker_tests ();
  add_unfinished_tests ();
  add_hanging_game_tests ();

  return g_test_run ();
}
