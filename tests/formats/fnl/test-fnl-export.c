/* Saving sessions and ranges as .fnl and as Chrome JSON. */

#include "config.h"

#include "build/fnl-builder.h"
#include "export/fnl-export.h"
#include "fnl-load.h"
#include "test-fnl.h"

FnlSession *
test_fnl_round_trip (const FnlSession *session, FnlRange range, FnlExportFormat format)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("saved");
  g_autoptr (GError) error = NULL;

  fnl_export (session, range, format, path, NULL, &error);
  g_assert_no_error (error);
  return fnl_test_load (path);
}

static void
assert_survives (const FnlSession *session)
{
  g_autoptr (FnlSession) again = test_fnl_round_trip (session, FNL_RANGE_ALL, FNL_EXPORT_FNL);
  FnlSessionCounts before = fnl_session_get_counts (session);
  FnlSessionCounts after = fnl_session_get_counts (again);

  g_assert_cmpmem (&before, sizeof before, &after, sizeof after);
  g_assert_true (fnl_range_equal (session->extent, again->extent));
  g_assert_cmpuint (session->details.end, ==, again->details.end);
  fnl_test_assert_same_session (session, again, FNL_DUMP_ALL & ~FNL_DUMP_SUMMARY);

  /* A dump of GPU memory is refused as JSON. */
  if (session->n_tracks > 0 || session->memory_snapshots->len == 0)
    test_fnl_assert_survives_as_json (session);
}

static void
test_golden (void)
{
  g_autoptr (FnlSession) session = fnl_test_load (test_fnl_get_golden_path ());

  assert_survives (session);
}

/* Every file under @path that Fenceline reads. Returns how many there were. */
static guint
check_samples_in (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  g_autoptr (FnlSession) session = folder == NULL ? fnl_load (path, NULL, NULL, NULL, NULL) : NULL;
  guint count = session != NULL;
  const char *name;

  if (session != NULL)
    {
      g_test_message ("%s", path);
      assert_survives (session);
    }

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    {
      g_autofree char *inner = g_build_filename (path, name, NULL);

      count += check_samples_in (inner);
    }

  return count;
}

static void
test_samples (void)
{
  g_autofree char *path = fnl_test_dup_sample_path (".");

  if (path != NULL)
    g_assert_cmpuint (check_samples_in (path), >=, 20);
}

static const char small_trace[] =
    "[{\"ph\":\"M\",\"name\":\"thread_name\",\"tid\":1,\"args\":{\"name\":\"Main\"}},"
    "{\"ph\":\"X\",\"name\":\"Before\",\"tid\":1,\"ts\":0,\"dur\":1},"
    "{\"ph\":\"X\",\"name\":\"Frame\",\"tid\":1,\"ts\":1,\"dur\":2,\"args\":{\"a\":[1,null],\"b\":\"\\\"\\n\"}},"
    "{\"ph\":\"X\",\"name\":\"Frame\",\"tid\":1,\"ts\":3,\"dur\":2,\"args\":{\"n\":2}},"
    "{\"ph\":\"X\",\"name\":\"Across\",\"tid\":1,\"ts\":4,\"dur\":3},"
    "{\"ph\":\"X\",\"name\":\"Frame\",\"tid\":1,\"ts\":5,\"dur\":3},"
    "{\"ph\":\"X\",\"name\":\"Open\",\"tid\":1,\"ts\":9},"
    "{\"ph\":\"i\",\"name\":\"Mark\",\"s\":\"g\",\"ts\":10},"
    "{\"ph\":\"C\",\"name\":\"Heap\",\"ts\":0,\"args\":{\"value\":5}},"
    "{\"ph\":\"C\",\"name\":\"Heap\",\"ts\":4,\"args\":{\"value\":6}},"
    "{\"ph\":\"C\",\"name\":\"Heap\",\"ts\":6,\"args\":{\"value\":7}}]";

static void
test_range (gconstpointer format)
{
  g_autoptr (FnlSession) session = fnl_test_decode_text (small_trace);
  g_autoptr (FnlSession) part =
      test_fnl_round_trip (session, (FnlRange){ 2000, 6000 }, GPOINTER_TO_INT (format));
  FnlSessionCounts counts = fnl_session_get_counts (part);

  g_assert_true (fnl_range_equal (part->extent, (FnlRange){ 2000, 6000 }));
  g_assert_cmpuint (counts.cpu_spans, ==, 4);
  g_assert_cmpuint (counts.open_spans + counts.instants, ==, 0);
  fnl_test_assert_dump_has (part, FNL_DUMP_ALL,
                            LINES (" 2000..3000 Frame a=[1,null] b='\"\n'\n",
                                   " 3000..5000 Frame n=2\n", " 4000..6000 Across\n",
                                   " 5000..6000 Frame\n", " 2000 5\n 4000 6\n"));

  fnl_test_assert_dump_is (part, FNL_DUMP_FRAMES, "game frame 1 3000..5000\n");
}

/* Of two timers with one name, the first to be named is the canonical one, and takes on the other's
 * wait flag. If the saved file changed their roles, work would become a wait. */
static void
test_late_namesake (gconstpointer format)
{
  FnlBuilder *builder = fnl_builder_new ();
  FnlTrackWriter *thread = fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Main");
  FnlTimerId work = fnl_builder_reserve_timer (builder, FNL_TRACK_THREAD);
  FnlTimerId wait = fnl_builder_reserve_timer (builder, FNL_TRACK_THREAD);
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlSession) again = NULL;
  const FnlTimer *timer;
  FnlSpan span;

  fnl_builder_define_timer (builder, wait, "Sync", "wait.c", 2, FNL_TIMER_IS_WAIT);
  fnl_builder_define_timer (builder, work, "Sync", "work.c", 1, 0);
  fnl_track_writer_add_span (thread, 10, 20, work, FNL_NO_ARGS);
  session = fnl_builder_finish (builder);
  fnl_builder_free (builder);

  again = test_fnl_round_trip (session, FNL_RANGE_ALL, GPOINTER_TO_INT (format));
  g_assert_true (fnl_row_get (fnl_track_get_row (again->tracks[0], 0, 0), 0, &span));
  timer = fnl_session_get_timer (again, span.timer);
  g_assert_cmpstr (timer->file, ==, "work.c");
  g_assert_cmpint (timer->flags, ==, 0);
  g_assert_cmpstr (fnl_session_get_timer (again, timer->canonical)->file, ==, "wait.c");
}

static void
test_swap_chain (void)
{
  g_autoptr (FnlSession) log =
      fnl_test_decode_text ("Application,ProcessID,SwapChainAddress,MsBetweenPresents\n"
                            "other.exe,8,0x2,5\ngame.exe,7,0xA,16\ngame.exe,7,0xA,17\n");
  g_autoptr (FnlSession) saved = test_fnl_round_trip (log, FNL_RANGE_ALL, FNL_EXPORT_FNL);
  const FnlSwapChain *chain;

  g_assert_cmpuint (saved->frame_stats.swap_chains.end, ==, 1);
  chain = fnl_paged_array_get (&saved->frame_stats.swap_chains, 0);
  g_assert_cmpstr (chain->selector, ==, "game.exe:7:0xA");
  g_assert_cmpuint (chain->n_frames, ==, 2);
  g_assert_true (chain->is_chosen);
}

static void
test_omissions (void)
{
  g_autoptr (FnlSession) golden = fnl_test_load (test_fnl_get_golden_path ());
  FnlTime snapshot = ((FnlGpuMemorySnapshot *) golden->memory_snapshots->pdata[0])->time;
  g_autofree char *text = fnl_export_dup_omissions (golden, FNL_RANGE_ALL, FNL_EXPORT_CHROME_JSON);

  g_assert_nonnull (strstr (text, "GPU memory"));
  g_assert_null (fnl_export_dup_omissions (golden, FNL_RANGE_ALL, FNL_EXPORT_FNL));
  g_assert_null (fnl_export_dup_omissions (golden, (FnlRange){ golden->origin, snapshot },
                                           FNL_EXPORT_CHROME_JSON));
}

/* Events with Fenceline's categories that make no sense as such stay plain events. */
static void
test_chrome_odd_queues (void)
{
  g_autoptr (FnlSession) session = fnl_test_decode_text (
      "[{\"ph\":\"X\",\"name\":\"A\",\"tid\":1,\"ts\":0,\"dur\":1},"
      "{\"ph\":\"X\",\"name\":\"B\",\"cat\":\"fenceline.work\",\"tid\":1,\"ts\":1,\"dur\":1,\"args\":{\"queue\":1}},"
      "{\"ph\":\"X\",\"name\":\"C\",\"cat\":\"fenceline.stall\",\"tid\":1,\"ts\":2,\"dur\":1},"
      "{\"ph\":\"i\",\"cat\":\"fenceline.wait\",\"tid\":1,\"ts\":3,\"args\":{\"fence\":\"F\",\"fence_id\":0,\"value\":-1}},"
      "{\"ph\":\"X\",\"name\":\"D\",\"cat\":\"fenceline.core\",\"tid\":2,\"ts\":0,\"dur\":1}]");
  FnlSessionCounts counts = fnl_session_get_counts (session);

  g_assert_cmpuint (counts.cpu_spans, ==, 3);
  g_assert_cmpuint (counts.instants, ==, 1);
  g_assert_cmpuint (counts.gpu_queues + counts.fence_waits, ==, 0);
  g_assert_cmpint (session->tracks[1]->kind, ==, FNL_TRACK_CORE);
}

static void
test_cancelled_save_changes_nothing (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("kept.fnl");
  g_autoptr (FnlSession) session = fnl_test_decode_text (small_trace);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  g_autofree char *contents = NULL;

  g_assert_true (g_file_set_contents (path, "old", -1, NULL));
  g_cancellable_cancel (cancellable);
  g_assert_false (fnl_export (session, FNL_RANGE_ALL, FNL_EXPORT_FNL, path, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));
  g_assert_cmpstr (contents, ==, "old");
}

void
test_fnl_add_export_tests (void)
{
  g_test_add_func ("/fnl/export/golden", test_golden);
  g_test_add_func ("/fnl/export/samples", test_samples);
  g_test_add_data_func ("/fnl/export/range", GINT_TO_POINTER (FNL_EXPORT_FNL), test_range);
  g_test_add_data_func ("/fnl/export/chrome-range", GINT_TO_POINTER (FNL_EXPORT_CHROME_JSON),
                        test_range);
  g_test_add_data_func ("/fnl/export/late-namesake", GINT_TO_POINTER (FNL_EXPORT_FNL),
                        test_late_namesake);
  g_test_add_data_func ("/fnl/export/chrome-late-namesake",
                        GINT_TO_POINTER (FNL_EXPORT_CHROME_JSON), test_late_namesake);
  g_test_add_func ("/fnl/export/swap-chain", test_swap_chain);
  g_test_add_func ("/fnl/export/omissions", test_omissions);
  g_test_add_func ("/fnl/export/chrome-odd-queues", test_chrome_odd_queues);
  g_test_add_func ("/fnl/export/cancelled", test_cancelled_save_changes_nothing);
}
