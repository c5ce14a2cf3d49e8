#include "config.h"

#include "readers.h"

static const char vma[] =
    "{'CustomPools':{'Type 1':[{'Name':'0 - Meshes','Blocks':{'0':{'TotalBytes':100,'Suballocations':["
    "{'Type':'FREE','Size':10},{'Type':'BUFFER','Size':60,'Usage':128,'Name':'Rock'},{'Type':'FREE','Size':30}]}},"
    "'DedicatedAllocations':[{'Type':'UNKNOWN','Size':5}]}]},"
    "'MemoryInfo':{'Heap 0':{'Flags':[],'Size':900,'Budget':{'BudgetBytes':800},'MemoryPools':{'Type 1':{}},"
    "'Stats':{'BlockBytes':105,'AllocationBytes':65,'AllocationCount':2}}},"
    "'Total':{'BlockBytes':105,'AllocationBytes':65,'AllocationCount':2}}";

static void
test_dump (void)
{
  assert_json_reads_as (
      vma, "memory none vulkan\n heap Heap 0 host 65/105/800\n"
           " pool Meshes (type 1) host heap 0 65/105/0 dedicated 5 0.25\n"
           " buffer 'Rock' pool 0 size 60 flags 128 nan\n unknown '' pool 0 size 5 flags 0 nan\n");
}

static void
test_bad_keys (void)
{
  static const char *const cases[][2] = {
    { "{'DedicatedAllocations':{'Type 0':[{'Size':1,\n'Type':'free'}]}}", "“Type” at line 2" },
    { "{'DefaultPools':{\n'Type 99':{}}}", "“DefaultPools” at line 2" },
    { "{'Total':{'BlockCount':1,\n'BlockBytes':1.5}}", "“BlockBytes” at line 2" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_json_fails (cases[i][0], FNL_ERROR_DAMAGED, cases[i][1]);
}

static void
test_cut_anywhere (void)
{
  assert_cut_json_is_kept (vma);
}

void
add_vma_tests (void)
{
  g_test_add_func ("/vma/dump", test_dump);
  g_test_add_func ("/vma/bad-keys", test_bad_keys);
  g_test_add_func ("/vma/cut-anywhere", test_cut_anywhere);
}
