/* When an index is used again, that it gives the same session, and when it goes. */

#include "config.h"

#include "export/fnl-export.h"
#include "fnl-sampled-trace.h"
#include "test-cache.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/stat.h>

#define N_SPANS 100000

static void
assert_same_through_cache (const char *path)
{
  g_autoptr (FnlSession) plain = fnl_load (path, NULL, NULL, NULL, NULL);
  g_autoptr (FnlSession) first = load_from (FROM_TRACE, path, NULL);
  g_autoptr (FnlSession) second = load_from (FROM_INDEX, path, NULL);
  FnlSessionCounts expected = fnl_session_get_counts (plain);
  FnlSessionCounts counts = fnl_session_get_counts (second);

  /* A text that was not archived as one would point into this. */
  g_clear_pointer (&first, fnl_session_unref);
  fnl_test_assert_same_session (plain, second, FNL_DUMP_ALL);
  g_assert_cmpmem (&counts, sizeof counts, &expected, sizeof expected);
  g_assert_true (second->is_complete);
}

static void
test_recordings (void)
{
  g_autofree char *path = fnl_test_dup_recording_path ("game.fnl", N_SPANS);
  g_autofree char *everything =
      g_test_build_filename (G_TEST_DIST, "formats/fnl/version-1.fnl", NULL);

  assert_same_through_cache (path);
  assert_same_through_cache (everything);
}

static void
test_stack_samples (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("sampled.fnl");
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackId holder = fnl_test_add_thread (builder, "Worker", 11);
  FnlTrackId waiter = fnl_test_add_thread (builder, "Main", 10);
  g_autoptr (FnlSession) session = NULL;

  fnl_test_add_running (builder, holder, (FnlRange){ 0, FNL_SECOND }, "work:3;+dot:7");
  fnl_test_add_blocked (builder, waiter, (FnlRange){ 5, FNL_TIME_NONE }, "main:1;libc!lock",
                        holder);
  session = fnl_builder_finish (builder);

  g_assert_true (fnl_export (session, FNL_RANGE_ALL, FNL_EXPORT_FNL, path, NULL, NULL));
  assert_same_through_cache (path);
}

static void
test_samples (void)
{
  static const char *const samples[] = {
    "captures/mangohud/example-mangohud-current.csv",
    "captures/o3de/example-cpu-2305.json",
    "captures/o3de/example-gpu-memory.csv",
    "captures/o3de/example-gpu-memory.json",
    "captures/o3de/example-pass-timestamps.json",
    "captures/o3de/example-pipeline-statistics.json",
    "captures/presentmon/current-default.csv",
    "captures/unreal/example-unreal.csv",
    "captures/vma/recorded-v3.3.0.json",
    "captures/vma/recorded-v3.3.0-totals-only.json",
    "odd-json/cut-off-file.json",
    "odd-json/partial-overlap.json",
    "traces/android-startup.pftrace.gz",
    "traces/kineto-cuda-alexnet.json.gz",
    "traces/synthetic-gpu-stages.pftrace",
    "tracy/ondemand-fibers-0.14.0.tracy",
    "unreal/ue58-game-cut.utrace",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++)
    {
      g_autofree char *path = fnl_test_dup_sample_path (samples[i]);

      if (path == NULL)
        return;

      g_test_message ("%s", samples[i]);
      assert_same_through_cache (path);
    }
}

static void
test_chunks_are_mapped (void)
{
  g_autofree char *path = fnl_test_dup_recording_path ("game.fnl", N_SPANS);
  g_autoptr (FnlSession) first = load_from (FROM_TRACE, path, NULL);
  g_autoptr (GCancellable) damaged = g_cancellable_new ();
  g_autoptr (FnlSession) second = fnl_load_cached (path, NULL, NULL, damaged, NULL, NULL);
  const FnlChunkRef *sealed =
      fnl_paged_array_get (&fnl_track_get_row (first->tracks[0], 0, 4)->tiers[0].chunks, 0);
  const FnlChunkRef *restored =
      fnl_paged_array_get (&fnl_track_get_row (second->tracks[0], 0, 4)->tiers[0].chunks, 0);

  g_assert_nonnull (sealed->store);
  g_assert_null (restored->chunk);
  g_assert_cmpmem (fnl_chunk_ref_get (restored), restored->blob.size, sealed->chunk,
                   sealed->blob.size);
}

static void
test_changed_trace (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("trace.json");
  g_autoptr (FnlSession) session = NULL;
  struct stat status;
  int fd;

  g_assert_true (
      g_file_set_contents (path, "[{\"name\":\"A\",\"ph\":\"X\",\"ts\":0,\"dur\":9}]", -1, NULL));
  assert_loads_from (FROM_TRACE, path);

  /* The same inode, size and time of modification. */
  g_assert_no_errno (fd = open (path, O_WRONLY | O_CLOEXEC));
  g_assert_no_errno (fstat (fd, &status));
  g_assert_cmpint (pwrite (fd, "B", 1, strlen ("[{\"name\":\"")), ==, 1);
  g_assert_no_errno (futimens (fd, (struct timespec[]){ status.st_atim, status.st_mtim }));
  close (fd);

  session = load_from (FROM_TRACE, path, NULL);
  g_assert_cmpstr (fnl_session_get_timer (session, 0)->name, ==, "B");
  g_assert_cmpuint (fnl_test_count_cache_files (), ==, 1);
  assert_loads_from (FROM_INDEX, path);
}

static void
touch (double fraction, gpointer path)
{
  g_assert_no_errno (utimensat (AT_FDCWD, path, (struct timespec[]){ { 1 }, { 1 } }, 0));
}

static void
test_change_during_load (void)
{
  g_autofree char *path = fnl_test_dup_recording_path ("game.fnl", 1000);
  g_autoptr (FnlSession) session =
      fnl_load_cached (path, NULL, &(FnlLoadObserver){ touch, NULL, path }, NULL, NULL, NULL);

  g_assert_nonnull (session);
  g_assert_cmpuint (fnl_test_count_cache_files (), ==, 0);
}

static void
test_options_and_language (void)
{
  const FnlReadOptions options = { .frame_marker = "System1::UpdatePart0" };
  g_autofree char *path = fnl_test_dup_recording_path ("game.fnl", 10000);
  g_autoptr (FnlSession) plain = load_from (FROM_TRACE, path, NULL);
  g_autoptr (FnlSession) marked = load_from (FROM_TRACE, path, &options);
  g_autoptr (FnlSession) again = load_from (FROM_INDEX, path, &options);

  g_assert_cmpuint (marked->frames[FNL_FRAME_GAME].end, !=, plain->frames[FNL_FRAME_GAME].end);
  fnl_test_assert_same_session (marked, again, FNL_DUMP_FRAMES);
  fnl_session_unref (
      load_from (FROM_TRACE, path, &(FnlReadOptions){ .process = options.frame_marker }));
}

static void
test_small_trace (void)
{
  g_autofree char *path = fnl_test_dup_recording_path ("game.fnl", N_SPANS);

  g_unsetenv ("FENCELINE_CACHE_MIN_TRACE_MB");
  assert_loads_from (FROM_TRACE, path);
  g_setenv ("FENCELINE_CACHE_MIN_TRACE_MB", "0", TRUE);
  g_assert_cmpuint (fnl_test_count_cache_files (), ==, 0);
}

static void
age_all_indexes (void)
{
  g_autofree char *folder = fnl_cache_dup_folder ();
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  const char *name;

  while ((name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);

      touch (0, path);
    }
}

static void
test_eviction (void)
{
  g_autofree char *used = fnl_test_dup_recording_path ("used.fnl", N_SPANS);
  g_autofree char *unused = fnl_test_dup_recording_path ("unused.fnl", N_SPANS);
  g_autofree char *third = fnl_test_dup_recording_path ("third.fnl", N_SPANS);
  g_autofree char *huge = fnl_test_dup_recording_path ("huge.fnl", 4 * N_SPANS);
  g_autoptr (FnlSession) mapped = NULL;
  g_autoptr (FnlSession) fresh = NULL;

  /* Room for two. */
  g_setenv ("FENCELINE_CACHE_MAX_MB", "3", TRUE);
  assert_loads_from (FROM_TRACE, used);
  assert_loads_from (FROM_TRACE, unused);
  mapped = load_from (FROM_INDEX, unused, NULL);
  age_all_indexes ();

  assert_loads_from (FROM_INDEX, used);
  assert_loads_from (FROM_TRACE, third);
  assert_loads_from (FROM_TRACE, huge);
  g_assert_cmpuint (fnl_test_count_cache_files (), ==, 2);
  assert_loads_from (FROM_INDEX, used);
  assert_loads_from (FROM_INDEX, third);

  fresh = load_from (FROM_TRACE, unused, NULL);
  fnl_test_assert_same_session (mapped, fresh, FNL_DUMP_TRACKS);
  g_unsetenv ("FENCELINE_CACHE_MAX_MB");
}

static void
test_leftovers (void)
{
  g_autofree char *folder = fnl_cache_dup_folder ();
  g_autofree char *index_path = g_build_filename (folder, "other", NULL);
  g_autofree char *path = fnl_test_dup_recording_path ("game.fnl", 1000);
  g_autofree char *draft = NULL;
  int fd = fnl_cache_create_draft (index_path, &draft);

  assert_loads_from (FROM_TRACE, path);
  g_assert_true (fnl_cache_clear (NULL));
  g_assert_true (g_file_test (draft, G_FILE_TEST_EXISTS));

  close (fd);
  assert_loads_from (FROM_TRACE, path);
  g_assert_false (g_file_test (draft, G_FILE_TEST_EXISTS));
}

void
add_reuse_tests (void)
{
  g_test_add_func ("/cache/same/recordings", test_recordings);
  g_test_add_func ("/cache/same/samples", test_samples);
  g_test_add_func ("/cache/same/stack-samples", test_stack_samples);
  g_test_add_func ("/cache/chunks-are-mapped", test_chunks_are_mapped);
  g_test_add_func ("/cache/stale/changed-trace", test_changed_trace);
  g_test_add_func ("/cache/stale/change-during-load", test_change_during_load);
  g_test_add_func ("/cache/stale/options-and-language", test_options_and_language);
  g_test_add_func ("/cache/small-trace", test_small_trace);
  g_test_add_func ("/cache/eviction", test_eviction);
  g_test_add_func ("/cache/leftovers", test_leftovers);
}
