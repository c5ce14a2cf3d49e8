/* The real captures of O3DE and VMA, which share one file of expected values and its checks. */

#include "config.h"

#include "fnl-load.h"
#include "o3de/fnl-o3de-memory-save.h"
#include "readers.h"

#define WINDOWS_NS_PER_TICK 100

typedef struct
{
  guint n_pools;
  guint64 pool_bytes;
  guint64 counts[FNL_GPU_ALLOCATION_UNKNOWN + 1];
  guint64 n_allocations;
  guint64 allocation_bytes;
} HeapTotals;

static HeapTotals
total_heap (const FnlGpuMemorySnapshot *snapshot, guint heap)
{
  const FnlGpuMemoryPool *pools = (const FnlGpuMemoryPool *) snapshot->pools->data;
  HeapTotals totals = { 0 };

  for (guint i = 0; i < snapshot->pools->len; i++)
    if (pools[i].heap == heap)
      {
        totals.n_pools++;
        totals.pool_bytes += pools[i].allocated;
      }

  for (guint i = 0; i < snapshot->allocations->len; i++)
    {
      const FnlGpuMemoryAllocation *allocation =
          &g_array_index (snapshot->allocations, FnlGpuMemoryAllocation, i);

      if (pools[allocation->pool].heap == heap)
        {
          totals.counts[allocation->kind]++;
          totals.n_allocations++;
          totals.allocation_bytes += allocation->size;
        }
    }

  return totals;
}

static void
check_heap (const FnlGpuMemorySnapshot *snapshot, guint index, JsonObject *heaps)
{
  const FnlGpuMemoryHeap *heap = &g_array_index (snapshot->heaps, FnlGpuMemoryHeap, index);
  JsonObject *expected = json_object_get_object_member (heaps, heap->name);
  HeapTotals totals = total_heap (snapshot, index);

  g_assert_cmpuint (totals.pool_bytes, ==, heap->allocated);
  assert_expected (totals.n_allocations + snapshot->n_unlisted, expected, "allocations");
  assert_expected (totals.allocation_bytes + snapshot->unlisted_bytes, expected,
                   "allocation_bytes");

  if (snapshot->flag_set == FNL_GPU_MEMORY_FLAGS_O3DE)
    {
      assert_expected (totals.n_pools, expected, "pools");
      assert_expected (totals.counts[FNL_GPU_ALLOCATION_BUFFER], expected, "buffers");
      assert_expected (totals.counts[FNL_GPU_ALLOCATION_IMAGE], expected, "images");
      assert_expected (heap->allocated, expected, "resident_bytes");
      assert_expected (heap->used, expected, "used_bytes");
      return;
    }

  assert_expected (heap->allocated, expected, "block_bytes");
  assert_expected (heap->used, expected, "allocation_bytes");
  g_assert_cmpint (heap->side == FNL_GPU_MEMORY_DEVICE, ==,
                   json_object_get_boolean_member (expected, "device_local"));
  g_assert_cmpint (heap->budget, <=, json_object_get_int_member (expected, "size"));
  g_assert_cmpint (heap->budget, >, json_object_get_int_member (expected, "size") / 2);
}

static void
check_snapshot (const FnlSession *session, JsonObject *expected)
{
  const FnlGpuMemorySnapshot *snapshot = session->memory_snapshots->pdata[0];
  JsonObject *heaps = json_object_get_object_member (expected, "heaps");

  g_assert_cmpuint (snapshot->heaps->len, ==, json_object_get_size (heaps));

  for (guint i = 0; i < snapshot->heaps->len; i++)
    check_heap (snapshot, i, heaps);

  if (json_object_get_boolean_member_with_default (expected, "detailed", FALSE))
    assert_expected (snapshot->pools->len - json_object_get_int_member (expected, "custom_pools"),
                     expected, "default_pools");
}

static void
check_memory (const FnlSession *session, JsonObject *expected)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("saved.json");
  g_autoptr (FnlSession) saved = NULL;

  check_snapshot (session, expected);
  g_assert_true (fnl_gpu_memory_snapshot_save (session->memory_snapshots->pdata[0], path, NULL));
  saved = fnl_load (path, NULL, NULL, NULL, NULL);
  check_snapshot (saved, expected);
}

static void
check_passes (const FnlSession *session, JsonObject *expected)
{
  const FnlListedPass *root = fnl_paged_array_get (&session->listed_passes, 0);
  const FnlListedPass *slowest = root;
  FnlTime total = 0;

  assert_expected (session->listed_passes.end, expected, "passes");

  if (root->has_statistics)
    {
      /* They are in the order of the counts. */
      g_autoptr (GList) counts =
          json_object_get_values (json_object_get_object_member (expected, "totals"));

      for (guint i = 0; i < FNL_N_STATISTICS; i++)
        g_assert_cmpint (root->statistics.counts[i], ==,
                         json_node_get_int (g_list_nth_data (counts, i)));
      return;
    }

  for (guint64 i = 0; i < session->listed_passes.end; i++)
    {
      const FnlListedPass *pass = fnl_paged_array_get (&session->listed_passes, i);

      total += pass->duration;
      slowest = pass->duration > slowest->duration ? pass : slowest;
    }

  assert_expected (total, expected, "total_ns");
  assert_expected (slowest->duration, expected, "slowest_ns");
  g_assert_cmpstr (slowest->name, ==, json_object_get_string_member (expected, "slowest"));
}

static void
check_frames (const FnlSession *session, JsonObject *expected, FnlTime ns_per_tick)
{
  const FnlPagedArray *frames = &session->frames[FNL_FRAME_GAME];
  JsonArray *threads = json_object_get_array_member (expected, "thread_ids");
  FnlTime longest = 0;

  for (guint64 i = 0; i < frames->end; i++)
    longest = MAX (longest, fnl_paged_array_at (frames, FnlFrame, i)->end
                                - fnl_paged_array_at (frames, FnlFrame, i)->start);

  assert_expected (frames->end, expected, "frames");
  assert_expected (longest / ns_per_tick, json_object_get_object_member (expected, "frame_ticks"),
                   "max");
  g_assert_cmpuint (session->n_tracks, ==, json_array_get_length (threads));
}

static gboolean
lacks_rate (JsonObject *expected)
{
  return json_object_has_member (expected, "frames")
         && json_object_get_null_member (expected, "ticks_per_second");
}

static void
check_regions (const FnlSession *session, JsonObject *expected)
{
  gboolean has_ticks = json_object_has_member (expected, "frames");
  FnlTime ns_per_tick = lacks_rate (expected) ? WINDOWS_NS_PER_TICK : 1;
  JsonObjectIter iter;
  const char *name;
  JsonNode *total;

  assert_expected (fnl_session_get_counts (session).cpu_spans, expected, "regions");

  g_assert_cmpuint (count_problems (session, "no-start-times"), ==, !has_ticks);
  json_object_iter_init (&iter,
                         json_object_get_object_member (
                             expected, has_ticks ? "total_ticks_by_region" : "total_ns_by_region"));

  while (json_object_iter_next (&iter, &name, &total))
    g_assert_cmpint (total_spans (session, KIND_BIT (FNL_TRACK_THREAD), name).total, ==,
                     json_node_get_int (total) * ns_per_tick);

  if (has_ticks)
    check_frames (session, expected, ns_per_tick);
}

static void
check_sample (const char *name, JsonObject *expected)
{
  g_autofree char *path = g_build_filename ("captures", name, NULL);
  /* A file that states its rate keeps it. */
  const FnlReadOptions options = { .tick_rate = FNL_SECOND / WINDOWS_NS_PER_TICK };
  g_autoptr (FnlSession) session = fnl_test_load_sample_with_options (path, &options);

  g_test_message ("%s", path);
  g_assert_cmpstr (session->format, ==, json_object_get_string_member (expected, "format"));
  g_assert_cmpint (fnl_session_is_lossy (session), ==, count_problems (session, "no-start-times"));
  if (!lacks_rate (expected))
    assert_sample_chunks_change_nothing (path);

  if (json_object_has_member (expected, "heaps"))
    check_memory (session, expected);
  else if (json_object_has_member (expected, "passes"))
    check_passes (session, expected);
  else
    check_regions (session, expected);
}

static void
test_samples (void)
{
  g_autoptr (JsonObject) expected = fnl_test_load_expected ("captures");
  g_autoptr (GList) names = expected != NULL ? json_object_get_members (expected) : NULL;
  guint n_checked = 0;

  for (const GList *name = names; name != NULL; name = name->next)
    if (g_str_has_suffix (name->data, ".json"))
      {
        check_sample (name->data, json_object_get_object_member (expected, name->data));
        n_checked++;
      }

  g_assert_true (expected == NULL || n_checked >= 11);
}

static void
test_tick_rates (void)
{
  static const struct
  {
    const char *name;
    guint64 tick_rate;
    FnlTime length;
  } samples[] = {
    { "verdicts/o3de-linux-1.5ms.json", 1000000000, 1500 * FNL_MICROSECOND },
    { "verdicts/o3de-windows-250ms.json", 10000000, 250 * FNL_MILLISECOND },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++)
    {
      g_autoptr (FnlSession) session = fnl_test_load_sample_with_options (
          samples[i].name, &(FnlReadOptions){ .tick_rate = samples[i].tick_rate });
      const FnlPagedArray *frames;

      if (session == NULL)
        return;

      frames = &session->frames[FNL_FRAME_GAME];
      g_assert_cmpuint (frames->end, >, 0);
      for (guint64 j = 0; j < frames->end; j++)
        g_assert_cmpint (fnl_paged_array_at (frames, FnlFrame, j)->end
                             - fnl_paged_array_at (frames, FnlFrame, j)->start,
                         ==, samples[i].length);
    }
}

void
add_capture_sample_tests (void)
{
  g_test_add_func ("/captures/tick-rate-samples", test_tick_rates);
  g_test_add_func ("/captures/samples", test_samples);
}
