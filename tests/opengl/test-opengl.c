/* OpenGL programs under `fenceline-cli record`, on Mesa's software drivers. */

#include "config.h"

#include <string.h>

#include "fnl-load.h"
#include "fnl-test-display.h"
#include "fnl-test-session.h"
#include "fnl-test-vulkan.h"

#define N_FRAMES 12 /* of the test game */
#define PASSES "Scene (Sky, Ground), Menu"
#define ON_ZINK "MESA_LOADER_DRIVER_OVERRIDE=zink GALLIUM_DRIVER=zink "

typedef struct
{
  char *path;
  char *output;
  FnlSession *session;
} Recording;

static void
recording_clear (Recording *self)
{
  g_free (self->path);
  g_free (self->output);
  g_clear_pointer (&self->session, fnl_session_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Recording, recording_clear)

/* Runs the shell command @command, which finds the test programs in $P, and has `record` for
 * recording into @path. There is no network, and the settings of games go into the test's folder.
 */
static FnlTestRun *
run_shell (const char *command, const char *path)
{
  g_autofree char *script = g_strconcat (
      "record() { unshare --map-root-user --net \"$CLI\" record -o \"$OUT\" --sample ${SAMPLE:-off} -- \"$@\"; }; ",
      command, NULL);
  g_autofree char *home = g_path_get_dirname (path);
  const char *const settings[][2] = {
    { "P", PROGRAMS_DIR },
    { "CLI", CLI_PATH },
    { "OUT", path },
    { "HOME", home },
    { "LIBGL_ALWAYS_SOFTWARE", "1" },
    { "GALLIUM_DRIVER", "llvmpipe" },
    { "ASAN_OPTIONS", "detect_leaks=0:verify_asan_link_order=0" }, /* Mesa does not free all */
  };
  g_auto (GStrv) environment = NULL;

  fnl_test_ensure_display ();
  environment = fnl_test_vulkan_dup_environment (FNL_TEST_DRIVER_LAVAPIPE, FALSE);
  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    environment = g_environ_setenv (environment, settings[i][0], settings[i][1], TRUE);

  return fnl_test_run_in ((const char *[]){ "bash", "-c", script, NULL },
                          (const char *const *) environment);
}

static Recording
record (const char *command)
{
  Recording self = { fnl_test_dup_scratch_path ("game.fnl") };
  g_autoptr (FnlTestRun) run = run_shell (command, self.path);
  g_autoptr (GError) error = NULL;

  if (run->status != 0 || strstr (run->err, "exited with status 0") == NULL)
    g_error ("%s ended with status %d:\n%s%s", command, run->status, run->out, run->err);

  self.output = g_steal_pointer (&run->err);
  self.session = fnl_load (self.path, NULL, NULL, NULL, &error);
  g_assert_no_error (error);

  return self;
}

static guint
count_spans (const FnlSession *session, FnlTrackKind kind, const char *name)
{
  guint count = 0;

  for (guint id = 0; id < session->n_tracks; id++)
    {
      const FnlTrack *track = session->tracks[id];
      const FnlRow *row;
      FnlSpan span;

      for (guint depth = 0; track->kind == kind && (row = fnl_track_get_row (track, 0, depth));
           depth++)
        for (FnlSpanRef ref = { id, 0, depth, row->first }; ref.index < row->end; ref.index++)
          count += fnl_session_get_span (session, ref, &span)
                   && g_str_equal (fnl_session_get_timer (session, span.timer)->name, name);
    }

  return count;
}

static void
describe_passes (GString *text,
                 const FnlSession *session,
                 FnlSpanRef ref,
                 guint64 end,
                 gint64 frame)
{
  const FnlTrack *queue = session->tracks[ref.track];

  for (const char *separator = ""; ref.index < end; ref.index++)
    {
      FnlSpanRef child = { ref.track, 0, ref.depth + 1 };
      guint64 children_end;
      FnlSpan span;
      FnlArg arg;

      g_assert_true (fnl_args_find (fnl_track_get_span_args (queue, ref), FNL_ARG_FRAME, &arg));
      if (arg.int_value != frame)
        continue;

      g_assert_true (fnl_session_get_span (session, ref, &span));
      g_string_append_printf (text, "%s%s", separator,
                              fnl_session_get_timer (session, span.timer)->name);
      separator = ", ";

      fnl_track_get_children (queue, ref, &child.index, &children_end);
      if (child.index < children_end)
        {
          g_string_append (text, " (");
          describe_passes (text, session, child, children_end, frame);
          g_string_append_c (text, ')');
        }
    }
}

static void
assert_passes (const FnlSession *session, gint64 frame, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint id = 0; id < session->n_tracks; id++)
    {
      const FnlTrack *track = session->tracks[id];
      const FnlRow *row = fnl_track_get_row (track, 0, 0);

      if (track->kind == FNL_TRACK_GPU_QUEUE && row != NULL)
        {
          g_assert_cmpuint (track->n_lanes, ==, 1);
          describe_passes (text, session, (FnlSpanRef){ id, 0, 0, row->first }, row->end, frame);
        }
    }

  g_assert_cmpstr (text->str, ==, expected);
}

/* Batches follow their submits and each other, and each of the first @n_frames has some. */
static void
assert_batches (const FnlSession *session, guint n_frames)
{
  g_autofree gboolean *has_work = g_new0 (gboolean, n_frames + 1);

  for (guint id = 0; id < session->n_tracks; id++)
    {
      const FnlPagedArray *batches = &session->tracks[id]->work;
      FnlTime busy_until = G_MININT64;

      for (guint64 i = batches->first; i < batches->end; i++)
        {
          FnlGpuWork work = fnl_paged_array_value (batches, FnlGpuWork, i);

          g_assert_cmpint (work.submit.time, <=, work.start);
          g_assert_cmpint (busy_until, <=, work.start);
          busy_until = work.end;
          if (work.frame >= 1 && work.frame <= n_frames && work.end > work.start)
            has_work[work.frame] = TRUE;
        }
    }

  for (guint frame = 1; frame <= n_frames; frame++)
    g_assert_true (has_work[frame]);
}

/* @problems has the codes, each followed by a space. */
static void
assert_counts (const FnlSession *session, guint n_frames, guint n_queues, const char *problems)
{
  g_autoptr (GString) codes = g_string_new (NULL);

  for (guint64 i = 0; i < session->problems.end; i++)
    g_string_append_printf (codes, "%s ",
                            fnl_paged_array_at (&session->problems, FnlProblem, i)->code);

  g_assert_cmpstr (codes->str, ==, problems);
  g_assert_cmpuint (fnl_session_get_counts (session).game_frames, ==, n_frames);
  g_assert_cmpuint (fnl_session_get_counts (session).gpu_queues, ==, n_queues);
}

typedef struct
{
  const char *name;
  const char *command;
  const char *swap;
  guint n_extra_frames; /* GLFW swaps once as it makes a window */
  const char *problems;
} Variant;

static void
test_frames (gconstpointer data)
{
  const Variant *variant = data;
  g_auto (Recording) run = record (variant->command);
  guint n_frames = N_FRAMES + variant->n_extra_frames;

  assert_counts (run.session, n_frames, 1, variant->problems ?: "");
  g_assert_cmpuint (count_spans (run.session, FNL_TRACK_THREAD, variant->swap), ==, n_frames);
  g_assert_cmpuint (count_spans (run.session, FNL_TRACK_THREAD, "glCompileShader"), ==, 4);
  g_assert_cmpuint (count_spans (run.session, FNL_TRACK_THREAD, "glLinkProgram"), ==, 2);
  g_assert_cmpuint (count_spans (run.session, FNL_TRACK_THREAD, "glFinish"), ==, 1);
  for (guint frame = 1 + variant->n_extra_frames; frame <= n_frames; frame++)
    assert_passes (run.session, frame, PASSES);
  assert_batches (run.session, n_frames);

  if (strstr (variant->command, "overlay") != NULL)
    {
      g_autofree char *tally = g_strdup_printf ("The overlay saw %u swaps.", n_frames);

      g_assert_nonnull (strstr (run.output, tally));
    }
}

static void
test_state (gconstpointer command)
{
  g_auto (Recording) run = record (command);

  g_assert_cmpuint (count_spans (run.session, FNL_TRACK_GPU_QUEUE, "Menu"), ==, N_FRAMES);
}

static void
test_own_query_names (void)
{
  g_auto (Recording) run = record ("record $P/game glx own-query-names");

  assert_counts (run.session, 2, 1, "no-timestamps ");
  assert_passes (run.session, 1, PASSES);
}

static void
test_odd_groups (void)
{
  g_auto (Recording) run = record ("record $P/game glx odd-groups");

  assert_counts (run.session, 4, 1, "");
  assert_passes (run.session, 1, "");
  assert_passes (run.session, 2, "Level (Sky)");
  assert_passes (run.session, 3, "Level (Sky)");
  assert_passes (run.session, 4, "Level");
}

static void
test_no_timestamps (void)
{
  g_auto (Recording) run =
      record ("MESA_EXTENSION_OVERRIDE=-GL_EXT_disjoint_timer_query record $P/game es frames");

  assert_counts (run.session, N_FRAMES, 0, "no-timestamps ");
}

static void
test_restarts (gconstpointer command)
{
  g_auto (Recording) run = record (command);

  assert_counts (run.session, strstr (command, "glfw") != NULL ? 18 : 12, 6, "");
  g_assert_cmpuint (count_spans (run.session, FNL_TRACK_GPU_QUEUE, "Menu"), ==, 12);
}

static void
test_two_windows (void)
{
  g_auto (Recording) run = record ("record $P/game glx two-windows");

  assert_counts (run.session, N_FRAMES, 2, "");
  g_assert_cmpuint (count_spans (run.session, FNL_TRACK_GPU_QUEUE, "Menu"), ==, 2 * N_FRAMES);
}

static void
test_two_threads (void)
{
  g_auto (Recording) run = record ("record $P/game glx two-threads");

  assert_counts (run.session, N_FRAMES, 2, "");
  g_assert_cmpuint (count_spans (run.session, FNL_TRACK_GPU_QUEUE, "Upload"), ==, N_FRAMES);
}

static void
test_own_frames (void)
{
  g_auto (Recording) run = record ("record $P/game glx own-frames");

  assert_counts (run.session, N_FRAMES / 2, 1, "");
  g_assert_cmpuint (count_spans (run.session, FNL_TRACK_THREAD, "Render"), ==, N_FRAMES / 2);
  assert_passes (run.session, 2, PASSES ", " PASSES);
}

/* The layer has the frames and the queue, and the OpenGL library adds the calls. */
static void
test_zink (void)
{
  g_auto (Recording) run = record (ON_ZINK "record $P/game glx frames");

  assert_counts (run.session, N_FRAMES, 1, "");
  g_assert_cmpuint (count_spans (run.session, FNL_TRACK_THREAD, "vkQueuePresentKHR"), ==, N_FRAMES);
  g_assert_cmpuint (count_spans (run.session, FNL_TRACK_THREAD, "glXSwapBuffers"), ==, N_FRAMES);
  g_assert_cmpuint (count_spans (run.session, FNL_TRACK_GPU_QUEUE, "Menu"), ==, 0);
}

static void
test_with_sampler (void)
{
  g_auto (Recording) run = record ("SAMPLE=timer record $P/glfw-game glx frames");

  g_assert_cmpuint (fnl_session_get_counts (run.session).game_frames, ==, N_FRAMES + 1);
  g_assert_cmpuint (fnl_session_get_counts (run.session).stack_samples, >, 0);
}

/* The launcher draws and exits. The demo, which uses Vulkan, starts only then. */
static void
test_launcher (void)
{
  g_autofree char *command = g_strdup_printf (
      "record sh -c '$P/game glx frames | (cat; \"$0\" --headless --frames 20 --size 160x90) &' '%s'",
      fnl_test_get_demo_path ());
  g_auto (Recording) run = record (command);

  g_assert_cmpuint (fnl_session_get_counts (run.session).game_frames, ==, 20);
  g_assert_nonnull (strstr (run.output, "fenceline-demo was taken for the game"));
}

static void
test_without_opengl (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("nothing.fnl");
  g_autoptr (FnlTestRun) run = run_shell (
      "LD_PRELOAD=$LD_PRELOAD:$P/liboverlay.so record sh -c 'echo $LD_PRELOAD && $P/host'", path);

  g_assert_nonnull (strstr (run->out, "libfenceline-opengl.so"));
  g_assert_nonnull (
      strstr (run->err, "sh exited with status 0, and reported nothing through Vulkan, OpenGL"));
}

static void
assert_prints (const char *command, const char *expected)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("nothing.fnl");
  g_autoptr (FnlTestRun) run = run_shell (command, path);

  if (strstr (run->out, expected) == NULL)
    g_error ("%s did not print %s:\n%s%s", command, expected, run->out, run->err);
}

static void
test_own_pointers (void)
{
  assert_prints ("record $P/host $P/libown-pointers.so", "The pointers are loaded.");
}

static void
test_musl (void)
{
  assert_prints ("unset LD_PRELOAD; musl-gcc -o $HOME/musl " PROGRAMS_SOURCE_DIR "/musl.c && "
                 "SAMPLE=timer record $HOME/musl",
                 "musl answers as usual.");
}

/* A program does not start if its glibc lacks a version that a preloaded library asks for. */
static void
test_older_glibc (void)
{
  assert_prints ("unset LD_PRELOAD; echo [$(readelf --version-info " PRELOAD_PATH " " SAMPLER_PATH
                 " | grep -Eo '(GLIBC|FENCELINE)_[A-Z0-9.]+' | sort -u)]",
                 "[FENCELINE_OPENGL FENCELINE_SAMPLER]");
}

static void
test_disabled (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("nothing.fnl");
  g_autoptr (FnlTestRun) run =
      run_shell ("FENCELINE_DISABLE_OPENGL=1 record sh -c 'echo [$LD_PRELOAD]'", path);

  g_assert_nonnull (strchr (run->out, '['));
  g_assert_null (strstr (run->out, "libfenceline-opengl.so"));
}

/* A program from the driver's cache is too quick to count as a compile. */
static void
test_explain (void)
{
  g_auto (Recording) run = record ("MESA_SHADER_CACHE_DISABLE=true record $P/game glx frames");
  g_autoptr (FnlTestRun) explain = run_shell ("$CLI explain --frame 8 $OUT", run.path);

  g_assert_cmpint (explain->status, ==, 0);
  g_assert_nonnull (strstr (explain->out, "pipeline compile"));
  g_assert_nonnull (strstr (explain->out, "glLinkProgram"));
}

/* The overlay counts the swaps of these programs, and ends them. */
static void
test_real_program (gconstpointer program)
{
  g_autofree char *command =
      g_strconcat ("LD_PRELOAD=$LD_PRELOAD:$P/libdlsym-overlay.so OVERLAY_SWAPS=20 record ",
                   (const char *) program, NULL);
  g_auto (Recording) run = record (command);

  g_assert_nonnull (strstr (run.output, "The overlay saw 20 swaps."));
  g_assert_cmpuint (fnl_session_get_counts (run.session).game_frames, ==, 20);
  assert_batches (run.session, 20);
}

/* Debian keeps games in a folder of their own, which is not on every PATH. */
static void
test_chromium_bsu (gconstpointer launcher)
{
  g_autofree char *path =
      g_find_program_in_path ("chromium-bsu") ?: g_find_program_in_path ("/usr/games/chromium-bsu");
  g_autofree char *command = NULL;

  if (path == NULL)
    {
      g_test_skip ("chromium-bsu is not installed");
      return;
    }

  command = g_strconcat (launcher, path, " -na -w -v 0", NULL);
  test_real_program (command);
}

int
main (int argc, char **argv)
{
  static const Variant variants[] = {
    { "glx", "record $P/game glx frames", "glXSwapBuffers" },
    { "core", "record $P/game core frames", "glXSwapBuffers" },
    { "egl", "record $P/game egl frames", "eglSwapBuffers" },
    { "es", "record $P/game es frames", "eglSwapBuffers" },
    { "glfw-glx", "record $P/glfw-game core frames", "glXSwapBuffers", 1 },
    { "glfw-egl", "record $P/glfw-game es frames", "eglSwapBuffers", 1 },
    { "plug-in", "record $P/host $P/libplug-in.so glx frames", "glXSwapBuffers" },
    { "overlay-after", "LD_PRELOAD=$LD_PRELOAD:$P/liboverlay.so record $P/game glx frames",
      "glXSwapBuffers" },
    { "overlay-opens-gl",
      "LD_PRELOAD=$LD_PRELOAD:$P/liboverlay.so OVERLAY_OPENS_GL=1 record $P/game glx frames",
      "glXSwapBuffers" },
    { "overlay-before", "record sh -c 'LD_PRELOAD=$P/liboverlay.so:$LD_PRELOAD $P/game glx frames'",
      "glXSwapBuffers" },
#ifndef __SANITIZE_ADDRESS__
    { "libc-before", "record sh -c 'LD_PRELOAD=libc.so.6:$LD_PRELOAD $P/game glx frames'",
      "glXSwapBuffers" },
#endif
    /* These two drivers are timed as a GPU's would be. */
    { "softpipe", "GALLIUM_DRIVER=softpipe record $P/game glx frames", "glXSwapBuffers", 0,
      "opengl-busy-time " },
    { "zink-without-layer", ON_ZINK "FENCELINE_DISABLE_LAYER=1 record $P/game glx frames",
      "glXSwapBuffers", 0, "opengl-busy-time " },
  };

  fnl_test_init (&argc, &argv);

  for (gsize i = 0; i < G_N_ELEMENTS (variants); i++)
    {
      g_autofree char *path = g_strconcat ("/frames/", variants[i].name, NULL);

      g_test_add_data_func (path, &variants[i], test_frames);
    }

  g_test_add_data_func ("/state/llvmpipe", "record $P/game glx state", test_state);
  g_test_add_func ("/state/own-query-names", test_own_query_names);
  g_test_add_func ("/groups/odd", test_odd_groups);
  g_test_add_func ("/contexts/no-timestamps", test_no_timestamps);
  g_test_add_data_func ("/contexts/restarts-egl", "record $P/game egl restarts", test_restarts);
  g_test_add_data_func ("/contexts/restarts-glfw", "record $P/glfw-game glx restarts",
                        test_restarts);
  g_test_add_func ("/contexts/two-windows", test_two_windows);
  g_test_add_func ("/contexts/two-threads", test_two_threads);
  g_test_add_func ("/sources/own-frames", test_own_frames);
  g_test_add_func ("/sources/zink", test_zink);
  g_test_add_func ("/launch/without-opengl", test_without_opengl);
  g_test_add_func ("/launch/with-sampler", test_with_sampler);
  g_test_add_func ("/launch/launcher", test_launcher);
  g_test_add_func ("/launch/own-pointers", test_own_pointers);
  g_test_add_func ("/launch/musl", test_musl);
  g_test_add_func ("/launch/older-glibc", test_older_glibc);
  g_test_add_func ("/launch/disabled", test_disabled);
  g_test_add_func ("/answers/compile", test_explain);
  g_test_add_data_func ("/programs/glxgears", "glxgears", test_real_program);

  /* With AddressSanitizer's runtime preloaded, this game hangs in gettext before it draws. */
#ifndef __SANITIZE_ADDRESS__
  g_test_add_data_func ("/programs/chromium-bsu", "", test_chromium_bsu);
  g_test_add_data_func ("/programs/chromium-bsu-on-egl", "env SDL_VIDEO_X11_FORCE_EGL=1 ",
                        test_chromium_bsu);
#endif

  return g_test_run ();
}
