#include "config.h"

#include <math.h>

#include "fnl-load.h"
#include "o3de/fnl-o3de-memory-save.h"
#include "readers.h"

#define POOL_HEAD                                                                                  \
  "{'PoolName':'P','MemoryType':'Device','BudgetInBytes':0,\n'TotalResidentInBytes':6000000000,'UsedResidentInBytes':5000000001,\n'Fragmentation':0.25,'UniqueAllocationsInBytes':7,\n"
#define POOL(buffers)                                                                              \
  POOL_HEAD "'BuffersList':[" buffers                                                              \
            "],'ImagesList':[{'ImageName':'a, b','SizeInBytes':5000000000,'BindFlags':65}]}"
#define MEMORY(pools) "{'Pools':[" pools "],'MemoryDataVersionMajor':1}"
#define PROFILE(members)                                                                           \
  "{'Type':'JsonSerialization','Version':1,'ClassName':'x','ClassData':{" members "}}"
#define REGION(name, depth, start, end)                                                            \
  "{'groupName':'G','regionName':'" name "','stackDepth':" #depth ",'startTick':" #start           \
  ",'endTick':" #end ",'threadId':18446744073709551615}"
#define TICK "Component application tick"

static const char memory[] = MEMORY (POOL ("{'BufferName':'','SizeInBytes':1,'BindFlags':4}"));

static const char regions[] =
    PROFILE ("'cpuProfilingStatisticsSerializerEntries':[" REGION ("Outer", 0, 30, 60) "," REGION (
        "Inner",
        1,
        30,
        60) "," REGION (TICK, 0, 70, 71) "," REGION (TICK,
                                                     0,
                                                     10,
                                                     20) "],'timeTicksPerSecond':10000000");

static void
test_memory (void)
{
  assert_json_reads_as (
      memory,
      "memory none o3de\n heap Device device 5000000001/6000000000/0\n"
      " pool P device heap 0 5000000001/6000000000/0 dedicated 7 0.25\n"
      " buffer '' pool 0 size 1 flags 4 nan\n image 'a, b' pool 0 size 5000000000 flags 65 nan\n");
  assert_json_reads_as (MEMORY (""), "memory none o3de\n");
}

static void
test_profiles (void)
{
  assert_json_reads_as (
      regions, "thread -/Thread 18446744073709551615\n 1000..2000 G/" TICK "\n 3000..6000 G/Outer\n"
               "  3000..6000 G/Inner\n 7000..7100 G/" TICK "\ngame frame 0 2000..7100\n");
  assert_json_reads_as (
      PROFILE ("'timestampEntries':[{'passName':'Root','timestampResultInNanoseconds':85000}]"),
      "pass Root 85000\n");
  assert_json_reads_as (PROFILE ("'frameTime':16.6666667"), "game frame 0 0..16666667\n");
  assert_json_reads_as (PROFILE ("'benchmarkName':'B','gpuInfo':{'description':'G'}"), "");
}

static void
test_tick_rate (void)
{
  static const char text[] =
      PROFILE ("'cpuProfilingStatisticsSerializerEntries':[" REGION ("R", 0, 30, 60) "]");
  g_autofree char *json = dup_json (text);
  g_autoptr (FnlSession) session = fnl_test_decode_with_options (
      json, strlen (json), &(FnlReadOptions){ .tick_rate = 3000 }, NULL);

  g_assert_cmpint (total_spans (session, KIND_BIT (FNL_TRACK_THREAD), "G/R").total, ==,
                   10 * FNL_MILLISECOND);
  assert_json_fails (text, FNL_ERROR_NO_TICK_RATE, "--tick-rate");
}

static void
test_bad_keys (void)
{
  static const char *const cases[][2] = {
    { MEMORY (POOL ("\n{'BufferName':'','SizeInBytes':-1,'BindFlags':4}")),
      "“SizeInBytes” at line 5 should hold a whole number" },
    { MEMORY (POOL ("\n\n{'BufferName':'','BindFlags':4}")),
      "“SizeInBytes” is missing from the object at line 6" },
    { MEMORY (POOL ("{'BufferName':7}")), "“BufferName” at line 4 should hold text" },
    { MEMORY (POOL ("7")), "“BuffersList” at line 4 should hold an object" },
    { MEMORY ("{'PoolName':'P',\n'MemoryType':'Disk'}"),
      "“MemoryType” at line 2 should hold one of Host, Device" },
    { MEMORY (POOL ("") "\n,oops"), "line 5 is not JSON" },
    { "{'Pools':7}", "“Pools” at line 1, byte 9 should hold an array" },
    { "{'Pools':[],\n'MemoryDataVersionMajor':2}", "“MemoryDataVersionMajor” at line 2" },
    { PROFILE ("'timestampEntries':[\n{'passName':'Root'}]"),
      "“timestampResultInNanoseconds” is missing from the object at line 2" },
    { PROFILE ("'pipelineStatisticsEntries':[{'passName':'R',\n'pipelineStatisticsResult':{}}]"),
      "“vertexCount” is missing" },
    { PROFILE ("'cpuProfilingStatisticsSerializerEntry':[\n" REGION ("R", 0, 9, 8) "]"),
      "“endTick” at line 2" },
    { PROFILE ("'other':1"), "“ClassData”" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_json_fails (cases[i][0], FNL_ERROR_DAMAGED, cases[i][1]);

  assert_json_fails (
      MEMORY (POOL ("{'BufferName':'','SizeInBytes':9223372036854775807,'BindFlags':4}")),
      FNL_ERROR_LIMIT, "line 4");
}

static void
test_cut_anywhere (void)
{
  assert_cut_json_is_kept (memory);
  assert_cut_json_is_kept (regions);
}

static FnlSession *
make_live_session (void)
{
  static const FnlGpuMemoryHeap heap = { "Heap \"0\"", FNL_GPU_MEMORY_DEVICE, 8, 7, 6 };
  static const FnlGpuMemoryPool pools[] = {
    { "Empty", FNL_GPU_MEMORY_HOST, FNL_ID_NONE, 0, 0, 0, 0, NAN },
    { "Größe\n", FNL_GPU_MEMORY_DEVICE, 0, 1, G_GUINT64_CONSTANT (9007199254740993), 3, 4,
      1.0 / 3 },
  };
  static const FnlGpuMemoryAllocation allocations[] = {
    { "", FNL_GPU_ALLOCATION_UNKNOWN, 1, 5, 0, NAN },
    { "Mesh", FNL_GPU_ALLOCATION_BUFFER, 1, G_GUINT64_CONSTANT (5) << 32, 1 << 7 | 1 << 1 | 1 << 17,
      0.5 },
    { "C:\\depth", FNL_GPU_ALLOCATION_IMAGE, 1, 9, 1 << 5, NAN },
  };
  g_autoptr (FnlGpuMemorySnapshot) snapshot =
      fnl_gpu_memory_snapshot_new (1234, FNL_GPU_MEMORY_FLAGS_VULKAN);
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();

  snapshot->totals_are_sums = TRUE;
  g_array_append_val (snapshot->heaps, heap);
  g_array_append_vals (snapshot->pools, pools, G_N_ELEMENTS (pools));
  g_array_append_vals (snapshot->allocations, allocations, G_N_ELEMENTS (allocations));
  fnl_builder_add_gpu_memory (builder, snapshot);

  return fnl_builder_finish (builder);
}

static JsonObject *
get_element (JsonObject *object, const char *key, guint index)
{
  return json_array_get_object_element (json_object_get_array_member (object, key), index);
}

static void
test_save (void)
{
  g_autoptr (FnlSession) session = make_live_session ();
  g_autofree char *path = fnl_test_dup_scratch_path ("memory.json");
  g_autoptr (FnlSession) loaded = NULL;
  g_autoptr (JsonObject) root = NULL;
  g_autofree char *text = NULL;
  JsonObject *pool;

  g_assert_true (fnl_gpu_memory_snapshot_save (session->memory_snapshots->pdata[0], path, NULL));
  loaded = fnl_load (path, NULL, NULL, NULL, NULL);
  fnl_test_assert_same_session (session, loaded, DUMP_CONTENT);

  /* O3DE reads its own flags: InputAssembly with CopyWrite, and DepthStencil. */
  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  root = fnl_test_parse_json (text);
  pool = get_element (root, "Pools", 1);
  assert_expected (2, pool, "BufferCount");
  assert_expected (65, get_element (pool, "BuffersList", 1), "BindFlags");
  assert_expected (24, get_element (pool, "ImagesList", 0), "BindFlags");
}

void
add_o3de_tests (void)
{
  g_test_add_func ("/o3de/memory", test_memory);
  g_test_add_func ("/o3de/profiles", test_profiles);
  g_test_add_func ("/o3de/tick-rate", test_tick_rate);
  g_test_add_func ("/o3de/bad-keys", test_bad_keys);
  g_test_add_func ("/o3de/cut-anywhere", test_cut_anywhere);
  g_test_add_func ("/o3de/save", test_save);
}
