#include "config.h"

#include "fnl-test-display.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

void
fnl_test_end_with_parent (gpointer data)
{
  prctl (PR_SET_PDEATHSIG, SIGTERM);
}

void
fnl_test_ensure_display (void)
{
  static const char *const argv[] = { "Xvfb",         "-displayfd", "1",  "-screen",   "0",
                                      "1920x1080x24", "-dpi",       "96", "-nolisten", "tcp",
                                      "-noreset",     "-r",         NULL };
  static gboolean is_running;
  g_autoptr (GError) error = NULL;
  char display[16] = ":";
  gsize length = 1;
  int output;

  if (is_running)
    return;
  is_running = TRUE;

  g_spawn_async_with_pipes (NULL, (char **) argv, NULL,
                            G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD
                                | G_SPAWN_STDERR_TO_DEV_NULL,
                            fnl_test_end_with_parent, NULL, NULL, NULL, &output, NULL, &error);
  g_assert_no_error (error);

  /* It prints the number of its display once it is ready. */
  while (length < sizeof display - 1 && read (output, &display[length], 1) == 1
         && display[length] != '\n')
    length++;

  g_assert_cmpuint (length, >, 1);
  display[length] = '\0';
  close (output);
  g_setenv ("DISPLAY", display, TRUE);
}
