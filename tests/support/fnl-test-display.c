#include "config.h"

#include "fnl-test-display.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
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

static gboolean
is_listening (const char *path)
{
  struct sockaddr_un address = { .sun_family = AF_UNIX };
  int fd = socket (AF_UNIX, SOCK_STREAM, 0);
  int status;

  g_strlcpy (address.sun_path, path, sizeof address.sun_path);
  status = connect (fd, (struct sockaddr *) &address, sizeof address);
  close (fd);

  return status == 0;
}

void
fnl_test_start_wayland (void)
{
  static const char *const argv[] = { "weston",
                                      "--backend=headless-backend.so",
                                      "--socket=wayland-test",
                                      "--width=1280",
                                      "--height=720",
                                      "--use-pixman",
                                      "--idle-time=0",
                                      "--no-config",
                                      NULL };
  g_autofree char *path = g_build_filename (g_getenv ("XDG_RUNTIME_DIR"), "wayland-test", NULL);
  g_autoptr (GError) error = NULL;
  GPid server;

  g_spawn_async (NULL, (char **) argv, NULL,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL,
                 fnl_test_end_with_parent, NULL, &server, &error);
  g_assert_no_error (error);

  while (!is_listening (path))
    {
      g_assert_cmpint (waitpid (server, NULL, WNOHANG), ==, 0);
      g_usleep (10 * G_TIME_SPAN_MILLISECOND);
    }

  g_setenv ("WAYLAND_DISPLAY", path, TRUE);
  g_unsetenv ("DISPLAY");
}
