/* Programs with windows, most of them other people's, under the layer on lavapipe. */

#include "config.h"

#include "test-vulkan.h"

#include <glib/gstdio.h>
#include <string.h>

#include "fnl-load.h"

#define LEAST_FRAMES 15

typedef struct
{
  const char *command;
  const char *title; /* of the window to press Escape in; NULL if it ends by itself */
  gboolean uses_zink;
  gboolean keeps_size;
} Program;

static void
press_escape (void)
{
  g_autoptr (FnlTestRun) run = fnl_test_run ((const char *[]){ "xdotool", "key", "Escape", NULL });

  g_assert_cmpint (run->status, ==, 0);
}

/* Without a window manager, keys go to the window under the pointer. */
static void
resize_and_point_at (const Program *program)
{
  g_autoptr (FnlTestRun) run = fnl_test_run ((const char *[]){
      "xdotool", "search", "--name", program->title, "mousemove", "--window", "%1", "20", "20",
      program->keeps_size ? NULL : "windowsize", "120", "90", NULL });

  g_assert_cmpint (run->status, ==, 0);
}

/* Resizes the window, so that the swapchain is made anew, and later presses Escape. */
static void
play (const Program *program, const char *presents)
{
  wait_for_presents (presents, 1);
  resize_and_point_at (program);
  wait_for_presents (presents, read_tally (presents) + LEAST_FRAMES);
  press_escape ();
}

/* Returns what it printed. */
static char *
run_program (const Program *program, Setup setup, const char *recording, const char *presents)
{
  g_autofree char *log = fnl_test_dup_scratch_path ("log");
  g_autoptr (GSubprocessLauncher) launcher = new_window_launcher (setup);
  g_autoptr (GSubprocess) process = NULL;
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) argv = NULL;
  char *output;

  g_subprocess_launcher_setenv (launcher, "FENCELINE_OUTPUT", recording, TRUE);
  g_subprocess_launcher_setenv (launcher, "WITNESS_PRESENTS", presents, TRUE);
  if (program->uses_zink)
    {
      g_subprocess_launcher_setenv (launcher, "MESA_LOADER_DRIVER_OVERRIDE", "zink", TRUE);
      g_subprocess_launcher_setenv (launcher, "LIBGL_ALWAYS_SOFTWARE", "1", TRUE);
    }

  g_remove (presents);
  g_remove (log);
  g_subprocess_launcher_set_stdout_file_path (launcher, log);
  g_assert_true (g_shell_parse_argv (program->command, NULL, &argv, NULL));
  process = g_subprocess_launcher_spawnv (launcher, (const char *const *) argv, &error);
  g_assert_no_error (error);

  if (program->title != NULL)
    play (program, presents);
  g_subprocess_wait_check (process, NULL, &error);
  g_assert_no_error (error);
  g_assert_true (g_file_get_contents (log, &output, NULL, NULL));

  return output;
}

/* A program may have faults of its own, so it is run without the layer to learn which. */
static void
assert_no_new_message (const Program *program, const char *output)
{
  g_autoptr (GRegex) pattern = g_regex_new ("Validation [A-Za-z ]+: \\[ \\S+ \\]", 0, 0, NULL);
  g_autofree char *unused = fnl_test_dup_scratch_path ("unused");
  g_autofree char *presents = fnl_test_dup_scratch_path ("plain-presents");
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *plain = NULL;

  for (g_regex_match (pattern, output, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *message = g_match_info_fetch (match, 0);

      if (plain == NULL)
        plain = run_program (program, 0, unused, presents);
      if (strstr (plain, message) == NULL)
        g_error ("The layer causes %s in:\n%s", message, output);
    }
}

static FnlSession *
record_program (const Program *program, guint64 *n_presents)
{
  g_autofree char *presents = fnl_test_dup_scratch_path ("presents");
  char *recording = fnl_test_dup_scratch_path ("program.fnl");
  g_autofree char *output =
      run_program (program, WITH_LAYER | WITH_STATISTICS, recording, presents);
  FnlSession *session = load_recording (recording);

  assert_no_new_message (program, output);
  assert_problems (session, "");

  *n_presents = read_tally (presents);
  g_assert_cmpuint (*n_presents, >=, LEAST_FRAMES);
  g_assert_cmpuint (fnl_session_get_counts (session).game_frames, ==, *n_presents);
  g_assert_cmpuint (count_spans (session, FNL_TRACK_THREAD, "vkQueuePresentKHR"), ==, *n_presents);
  g_assert_cmpuint (fnl_session_get_counts (session).gpu_spans, >=, *n_presents);
  assert_causes_come_first (session);

  return session;
}

/* Lavapipe's present returns only once the frame is drawn, so each one sees work complete. */
static void
assert_work_ends_before_present (const FnlSession *session)
{
  const FnlTrack *queue = get_track (session, "Graphics queue 0.0");
  g_autoptr (GArray) presents = list_spans (session, FNL_TRACK_THREAD, "vkQueuePresentKHR");
  guint n_checked = 0;

  FNL_FOR_ALL (FnlGpuWork, work, &queue->work)
    for (const FnlSpan *present = (FnlSpan *) presents->data;
         present < (FnlSpan *) presents->data + presents->len; present++)
      if (present->start > work->submit.time)
        {
          g_assert_cmpint (work->end, <=, present->end);
          n_checked++;
          break;
        }

  g_assert_cmpuint (n_checked, >=, presents->len);
}

static void
test_vkcube (void)
{
  static const Program vkcube = { "vkcube --c 20 --width 120 --height 90" };
  guint64 n_presents;
  g_autoptr (FnlSession) session = record_program (&vkcube, &n_presents);
  g_autofree char *passes = dup_passes (session, get_track (session, "Graphics queue 0.0"), 9);

  g_assert_cmpuint (n_presents, ==, 20);
  g_assert_cmpstr (passes, ==, "Render pass 120×90 36v");
  g_assert_cmpuint (assert_causes_come_first (session), ==, 21);
  assert_work_ends_before_present (session);
}

/* Of a recording that may still grow. */
static gint64
find_hung_frame (const char *path)
{
  g_autoptr (FnlSession) session = fnl_load (path, NULL, NULL, NULL, NULL);
  const FnlFrame *hang =
      session != NULL ? fnl_session_get_unfinished_frame (session, FNL_FRAME_GAME) : NULL;

  return hang != NULL ? hang->number : FNL_FRAME_NONE;
}

static void
test_hang (void)
{
  g_autofree char *recording = fnl_test_dup_scratch_path ("hang.fnl");
  g_autoptr (GSubprocessLauncher) launcher = new_window_launcher (WITH_LAYER | WITHOUT_VALIDATION);
  g_autoptr (GSubprocess) process = NULL;
  gint64 deadline = g_get_monotonic_time () + PATIENCE;

  g_subprocess_launcher_setenv (launcher, "FENCELINE_OUTPUT", recording, TRUE);
  g_subprocess_launcher_setenv (launcher, "WITNESS_HANG_AFTER", "20", TRUE);
  process = g_subprocess_launcher_spawn (launcher, NULL, "vkcube", "--width", "120", "--height",
                                         "90", NULL);

  while (find_hung_frame (recording) != 21 && g_get_monotonic_time () < deadline)
    g_usleep (50000);
  g_subprocess_force_exit (process);
  g_subprocess_wait (process, NULL, NULL);

  g_assert_cmpint (find_hung_frame (recording), ==, 21);
}

/* Like a launcher or a crash reporter, vulkaninfo makes a device and shows no frame. */
static void
test_helper_after_game (void)
{
  g_auto (GStrv) environment = fnl_test_vulkan_enable_layer (
      fnl_test_vulkan_dup_environment (FNL_TEST_DRIVER_LAVAPIPE, FALSE));
  g_autofree char *path = fnl_test_record_demo_in ((const char *const *) environment, "");
  g_autoptr (FnlTestRun) helper = NULL;
  g_autoptr (FnlSession) session = NULL;

  environment = g_environ_setenv (environment, "FENCELINE_OUTPUT", path, TRUE);
  helper = fnl_test_run_in ((const char *[]){ "vulkaninfo", "--summary", NULL },
                            (const char *const *) environment);
  g_assert_cmpint (helper->status, ==, 0);
  g_assert_null (strstr (helper->err, "fenceline-trace:"));

  session = fnl_load (path, NULL, NULL, NULL, NULL);
  g_assert_cmpuint (fnl_session_get_counts (session).game_frames, ==, 20);
}

static void
test_gears (gconstpointer program)
{
  g_autofree char *path = g_find_program_in_path (((const Program *) program)->command);
  g_autoptr (FnlSession) session = NULL;
  guint64 n_presents;

  if (path == NULL)
    {
      g_test_skip ("The program is not installed");
      return;
    }

  session = record_program (program, &n_presents);
  assert_work_ends_before_present (session);
}

/* Its own frames and queues win over those of the layer. */
static void
test_demo_window (void)
{
  g_autofree char *path = g_shell_quote (fnl_test_get_demo_path ());
  g_autofree char *command = g_strconcat (path, " --size 128x72 --fps 0", NULL);
  guint64 n_presents;
  g_autoptr (FnlSession) session =
      record_program (&(Program){ command, "Fenceline Demo" }, &n_presents);

  g_assert_cmpuint (count_spans (session, FNL_TRACK_THREAD, "vkCreateSwapchainKHR"), >=, 2);
  g_assert_cmpuint (count_spans (session, FNL_TRACK_GPU_QUEUE, "Tonemap"), ==, n_presents);
}

void
add_program_tests (void)
{
  /* On Mesa 25, the first draws no more after a resize, and Zink replaces its swapchain while
   * another of its threads uses it. */
  static const Program vkd3d = { "vkd3d-gears", "Vkd3d Gears", .keeps_size = TRUE };
  static const Program zink = { "glxgears", "glxgears", .uses_zink = TRUE, .keeps_size = TRUE };

  g_test_add_func ("/programs/vkcube", test_vkcube);
  g_test_add_func ("/programs/hang", test_hang);
  g_test_add_func ("/programs/helper-after-game", test_helper_after_game);
  g_test_add_data_func ("/programs/vkd3d-gears", &vkd3d, test_gears);
  g_test_add_data_func ("/programs/glxgears-on-zink", &zink, test_gears);
  g_test_add_func ("/programs/demo", test_demo_window);
}
