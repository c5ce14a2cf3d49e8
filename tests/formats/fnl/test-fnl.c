/* From the library's calls to the model, today and from the golden file. */

#include "config.h"

#include "test-fnl.h"

#include <lz4.h>
#include <xxhash.h>

#include "fnl-wire-codec.h"
#include "fnl-wire-parse.h"

static void
check_tracks (const FnlSession *session)
{
  const FnlTimer *timed =
      fnl_session_get_timer (session, fnl_session_find_timer (session, FNL_TRACK_THREAD, "Timed"));
  const char *const waits[] = { "Sleep", "Join", "Scene lock" };
  g_autofree char *dump = fnl_test_dump_timeless (session, FNL_DUMP_TRACKS);
  char *holder = strstr (dump, " lock_holder=");
  FnlSpan outer, inner;

  /* The holder's number differs from run to run, and the oldest files have none. */
  if (holder != NULL)
    g_strlcpy (holder, "\n", 2);

  g_assert_cmpstr (dump, ==,
                   "async -/Streaming\n"
                   " T..T Level\n"
                   "queue -/Graphics\n"
                   " T..T Scene =1\n"
                   "  T..T Shadows =10/20/30/40/50/60/70\n"
                   "   T..T Cascade =1 =1/2/3/4/5/6/7\n"
                   " work T..T submit T@Main frame 1\n"
                   " stall T..T\n"
                   " wait T Timeline=1 cpu T@Main\n"
                   " signal T Timeline=18446744073709551614 cpu T@Main\n"
                   "thread -/Main\n"
                   " T..T record_scopes count=-9223372036854775808\n"
                   "  T..T Load \"é\" path='a/b' share=0.125\n"
                   "  T..T Sleep\n"
                   " T..T Timed\n"
                   "  T..T Inner\n"
                   " T..T Kick\n"
                   " T..T Join\n"
                   " T..T Never ends (open)\n"
                   " signal T Timeline=1 cpu T@Main\n"
                   "thread -/Worker\n"
                   " T..T Job\n"
                   "  T..T Scene lock\n");

  g_assert_cmpstr (timed->file, ==, "timed.c");
  g_assert_cmpuint (timed->line, ==, 12);
  g_assert_cmpuint (timed->flags, ==, 0);
  for (gsize i = 0; i < G_N_ELEMENTS (waits); i++)
    g_assert_cmpuint (fnl_session_get_timer (
                          session, fnl_session_find_timer (session, FNL_TRACK_THREAD, waits[i]))
                          ->flags,
                      ==, FNL_TIMER_IS_WAIT);

  g_assert_true (fnl_session_get_span (session, (FnlSpanRef){ .depth = 0, .index = 1 }, &outer));
  g_assert_true (fnl_session_get_span (session, (FnlSpanRef){ .depth = 1, .index = 2 }, &inner));
  g_assert_cmpint (outer.end - outer.start, ==, 1000);
  g_assert_cmpint (inner.start - outer.start, ==, 10);
  g_assert_cmpint (inner.end - outer.start, ==, 30);
}

static void
check_gpu_times (const FnlSession *session)
{
  const FnlFence *fence = &session->fences[0];
  FnlFenceMarker wait = fnl_paged_array_value (&fence->waits, FnlFenceMarker, 0);
  const FnlTrack *queue = session->tracks[wait.track];
  FnlGpuWork work = fnl_paged_array_value (&queue->work, FnlGpuWork, 0);
  FnlTime submit = work.submit.time;

  g_assert_cmpint (work.start - submit, ==, 100);
  g_assert_cmpint (work.end - submit, ==, 900);
  g_assert_cmpint (fnl_paged_array_value (&queue->stalls, FnlRange, 0).start - submit, ==, 10);
  g_assert_cmpint (wait.time - submit, ==, 100);
  g_assert_true (wait.has_gpu_time);
  g_assert_false (fnl_fence_resolve (fence, 1).has_gpu_time);
}

static void
check_everything (const FnlSession *session)
{
  const FnlGpuMemorySnapshot *memory = session->memory_snapshots->pdata[0];

  check_tracks (session);
  check_gpu_times (session);

  fnl_test_assert_dump_has (session, FNL_DUMP_SUMMARY | FNL_DUMP_COUNTERS,
                            LINES ("format fnl\n", "detail Process=Test Game\n",
                                   "detail Build=1234\n",
                                   "counter -/Heap (bytes)\n T 1024\n T -0.5\n",
                                   "counter CPU time per frame/Main (ns)\n T "));

  fnl_test_assert_dump_is (session,
                           FNL_DUMP_ALL & ~(FNL_DUMP_SUMMARY | FNL_DUMP_TRACKS | FNL_DUMP_COUNTERS),
                           "game frame 1 T..T\n"
                           "game frame 2 T..T\n"
                           "render frame 1 T..T\n"
                           "bookmark T Checkpoint\n"
                           "log T@Main level 2 Net -:0 12% lost\n"
                           "flow Request T@Main (Kick) > T@Worker (Job)\n"
                           "flow Request T@Worker (Job) > T@Main (Join)\n"
                           "flow Scene lock T@Main (Kick) > T@Worker (Scene lock)\n"
                           "task 1 Cull T@Main T@Main T@Main T@Worker T@Worker T@Worker T@Worker\n"
                           "task 2 Draw T@Main none@- none@- none@- none@- none@- none@-\n"
                           "task 3 Part T@Main none@- none@- none@- none@- none@- none@-\n"
                           "link 1>2 kind 0 T\n"
                           "link 3>1 kind 1 T\n"
                           "task wait T..T @Main 1 3\n"
                           "stat category 6 Physics\n"
                           "stat 7 Step category 6\n"
                           "stat marker T@Main 7 operation 0 0\n"
                           "stat marker T@Main 7 operation 1 0\n"
                           "stat marker T@Main 7 operation 2 0\n"
                           "stat marker T@Main 7 operation 3 0\n"
                           "stat marker T@Main 7 operation 4 -4\n"
                           "stat marker T@Main 7 operation 5 5\n"
                           "stat marker T@Main 7 operation 6 6.5\n"
                           "stat marker T@Main 7 operation 7 -7.25\n"
                           "stat event T@Main category 6 Collision\n"
                           "stat capture T..T Run render Main rhi - counts\n"
                           "stat metadata map=Harbour\n"
                           "memory T vulkan\n"
                           " heap Video device 500/600/8589934592\n"
                           " pool Staging host heap -1 500/600/0 dedicated 100 0.25\n"
                           " image 'Atlas' pool 0 size 5368709120 flags 0 0.5\n"
                           "loss no-timestamps x2\n");

  g_assert_cmpstr (g_array_index (memory->allocations, FnlGpuMemoryAllocation, 0).usage, ==,
                   "Sampled");
}

static void
test_every_call (void)
{
  g_autoptr (FnlSession) session = fnl_test_game_record (NULL, "start everything", "");

  check_everything (session);
}

const char *
test_fnl_get_golden_path (void)
{
  return g_test_get_filename (G_TEST_DIST, "formats", "fnl", "version-1.fnl", NULL);
}

static void
test_golden (void)
{
  g_autoptr (FnlSession) session = fnl_test_load (test_fnl_get_golden_path ());

  check_everything (session);
}

static void
test_varints (void)
{
  for (guint bits = 0; bits <= 64; bits++)
    for (guint64 value = (bits < 64 ? G_GUINT64_CONSTANT (1) << bits : 0) - 1, i = 0; i < 2;
         i++, value++)
      {
        guint8 bytes[FNL_WIRE_MAX_VARINT];
        const guint8 *end = fnl_wire_put_varint (bytes, value);
        guint n_bits = 64 - __builtin_clzll (value | 1);
        guint64 read;

        g_assert_cmpint (end - bytes, ==, n_bits > 56 ? 9 : (n_bits + 6) / 7);
        g_assert_true (fnl_wire_parse_varint (bytes, end, &read) == end);
        g_assert_cmpuint (read, ==, value);
        g_assert_null (fnl_wire_parse_varint (bytes, end - 1, &read));
      }
}

/* The library's own codec and checksum, against the libraries that define them. */
static void
test_codec (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  guint n_compressed = 0;

  for (guint round = 0; round < 300; round++)
    {
      gsize size = round < 40
                       ? round + 1
                       : (gsize) g_rand_int_range (random, 1, round % 20 == 0 ? 200000 : 3000);
      g_autofree guint8 *data = g_malloc (size);
      g_autofree guint8 *packed = g_malloc (size);
      g_autofree char *unpacked = g_malloc (size);
      gsize packed_size;

      for (gsize at = 0; at < size;)
        {
          gsize distance = g_rand_boolean (random) ? g_rand_int_range (random, 0, at + 1) : 0;

          for (int n = g_rand_int_range (random, 1, 600); n > 0 && at < size; n--, at++)
            data[at] = distance > 0 ? data[at - distance] : g_rand_int (random);
        }

      g_assert_cmpuint (fnl_wire_checksum (data, size), ==, XXH32 (data, size, 0));
      if ((packed_size = fnl_wire_compress (data, size, packed, size)) == 0)
        continue;

      n_compressed++;
      g_assert_cmpint (LZ4_decompress_safe ((char *) packed, unpacked, packed_size, size), ==,
                       size);
      g_assert_cmpmem (unpacked, size, data, size);
    }

  g_assert_cmpuint (n_compressed, >, 150);
}

int
main (int argc, char **argv)
{
  fnl_test_game_init ();
  fnl_test_init (&argc, &argv);

  g_test_add_func ("/fnl/every-call", test_every_call);
  g_test_add_func ("/fnl/golden", test_golden);
  g_test_add_func ("/fnl/varints", test_varints);
  g_test_add_func ("/fnl/codec", test_codec);
  test_fnl_add_stream_tests ();
  test_fnl_add_export_tests ();
  test_fnl_add_sample_tests ();
  test_fnl_add_chrome_round_trip_tests ();

  return g_test_run ();
}
