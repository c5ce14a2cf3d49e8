/* What the window refuses to save, and what it says about a saved file. */

#include "config.h"

#include "test-app.h"

#include <unistd.h>

#include "build/fnl-builder.h"
#include "export/fnl-export.h"
#include "fnl-test-game.h"

#define N_FRAMES 30
#define FRAME_LENGTH (10 * FNL_MILLISECOND)

/* Frames, and a snapshot of GPU memory. Returns the path. */
static char *
write_trace (const char *name)
{
  char *path = fnl_test_dup_scratch_path (name);
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  g_autoptr (FnlGpuMemorySnapshot) snapshot =
      fnl_gpu_memory_snapshot_new (0, FNL_GPU_MEMORY_FLAGS_VULKAN);
  g_autoptr (FnlSession) session = NULL;
  FnlTrackWriter *thread = fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Main");
  FnlTimerId timer = fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Tick", -1);

  for (FnlTime start = 0; start < N_FRAMES * FRAME_LENGTH; start += FRAME_LENGTH)
    {
      fnl_builder_add_frame (builder, FNL_FRAME_GAME, (FnlRange){ start, start + FRAME_LENGTH },
                             FNL_FRAME_NONE);
      fnl_track_writer_add_span (thread, start, start + FRAME_LENGTH / 2, timer, FNL_NO_ARGS);
    }

  fnl_builder_add_gpu_memory (builder, snapshot);
  session = fnl_builder_finish (builder);
  g_assert_true (fnl_export (session, FNL_RANGE_ALL, FNL_EXPORT_FNL, path, NULL, NULL));

  return path;
}

static void
assert_refused (const char *path)
{
  g_autoptr (FnlSession) session = NULL;

  fnl_ui_replace_file (path);
  g_assert_true (g_str_has_prefix (fnl_ui_get_text ("notice/message"), "Will not write to "));
  fnl_ui_screenshot ("save-refused");
  fnl_ui_click ("notice/dismiss_button");
  fnl_ui_wait_until (fnl_ui_lookup ("notice") == NULL);

  session = fnl_test_load (path);
  g_assert_cmpuint (fnl_session_get_counts (session).game_frames, ==, N_FRAMES);
}

static void
test_inputs_are_refused (FnlWindow *window)
{
  g_autofree char *trace = write_trace ("trace.fnl");
  g_autofree char *baseline = write_trace ("baseline.fnl");
  g_autofree char *snapshot = write_trace ("snapshot.fnl");
  g_autofree char *alias = fnl_test_dup_scratch_path ("alias.fnl");

  g_assert_no_errno (link (trace, alias));
  fnl_ui_open (window, trace);
  fnl_selection_set_range (fnl_timeline_get_selection (fnl_ui_get_timeline (window)),
                           (FnlRange){ 0, 3 * FRAME_LENGTH });
  fnl_ui_press ("ctrl+shift+s");
  assert_refused (alias);

  fnl_ui_show_panel ("compare");
  fnl_ui_click ("compare/open_baseline");
  fnl_ui_choose_file (baseline);
  fnl_ui_find ("compare/Baseline: baseline.fnl");
  fnl_ui_press ("ctrl+shift+s");
  assert_refused (baseline);

  fnl_ui_show_panel ("memory");
  fnl_ui_click ("files_button");
  fnl_ui_click ("Load Snapshot…");
  fnl_ui_choose_file (snapshot);
  fnl_ui_find ("snapshot/snapshot.fnl");
  fnl_ui_click ("files_button");
  fnl_ui_click ("Save Snapshot…");
  assert_refused (snapshot);

  /* A file that is no longer open may be replaced. */
  fnl_ui_open (window, baseline);
  fnl_ui_press ("ctrl+s");
  fnl_ui_replace_file (trace);
  fnl_ui_find ("Saved trace.fnl");
}

static void
test_omissions_and_neighbours (FnlWindow *window)
{
  g_autofree char *trace = write_trace ("trace.fnl");
  g_autofree char *path = fnl_test_dup_scratch_path ("frame.json");
  g_autoptr (FnlSession) saved = NULL;

  fnl_ui_open (window, trace);
  fnl_selection_set_range (fnl_timeline_get_selection (fnl_ui_get_timeline (window)),
                           (FnlRange){ 2 * FRAME_LENGTH, 3 * FRAME_LENGTH });
  fnl_ui_press ("ctrl+shift+s");
  fnl_ui_choose_file (path);
  g_assert_nonnull (strstr (fnl_ui_get_text ("notice/message"), "cannot hold GPU memory"));
  fnl_ui_settle ();
  fnl_ui_screenshot ("save-omissions");

  saved = fnl_test_load (path);
  g_assert_cmpuint (fnl_session_get_counts (saved).game_frames, ==, 2 + 1 + 5);
}

void
add_saving_tests (void)
{
  fnl_ui_add_test ("/app/saving/inputs-are-refused", test_inputs_are_refused);
  fnl_ui_add_test ("/app/saving/omissions-and-neighbours", test_omissions_and_neighbours);
}
