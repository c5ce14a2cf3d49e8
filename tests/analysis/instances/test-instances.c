#include "config.h"

#include "test-analysis.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "fnl-source-file.h"
#include "fnl-test-session.h"
#include "fnl-test.h"
#include "instances/fnl-instances.h"
#include "instances/fnl-locks.h"
#include "scene.h"

static void
test_search (void)
{
  static const struct
  {
    const char *text;
    gboolean passes;
  } cases[] = {
    { "anim", TRUE },
    { "BOSS", TRUE },
    { "sheep", FALSE },
    { "-animate", FALSE },
    { "-animate, boss", FALSE },
    { "kind=big boss", TRUE },
    { "kind==big boss", TRUE },
    { "kind=big", FALSE },
    { "kind!=big", TRUE },
    { "size!=3", FALSE },
    { "bytes>4096", FALSE },
    { "bytes>=4096", TRUE },
    { "bytes=4096.0", TRUE },
    { "bytes<5e3", TRUE },
    { "bytes=many", FALSE },
    { "id=18446744073709551615", TRUE },
    { "id=18446744073709551614", FALSE },
    { ">2ms", TRUE },
    { "> 3 ms", FALSE },
    { "<=3ms", TRUE },
    { ">=1ms <3ms", FALSE },
    { "Animate kind=big boss >2ms", TRUE },
    { "Draw kind=big boss", FALSE },
    { "Draw, boss, >2ms", TRUE },
    { "LOD=2", TRUE },
    { "LOD=3", FALSE },
    { "<int>", TRUE },
    { "=", TRUE },
    { "!", FALSE },
  };
  const char *name = "Animate<int> LOD=2";
  g_autoptr (GByteArray) args = g_byte_array_new ();

  fnl_args_add_string (args, "kind", -1, "big boss", -1);
  fnl_args_add_int (args, "bytes", -1, 4096);
  fnl_args_add_uint (args, "id", -1, G_MAXUINT64);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (FnlSpanSearch) search = fnl_span_search_new (cases[i].text);

      if (fnl_span_search_passes (search, name, fnl_span_search_judge_name (search, name), MS (3),
                                  fnl_args_view (args))
          != cases[i].passes)
        g_error ("“%s” should give %d", cases[i].text, cases[i].passes);
    }
}

static void
test_list_and_groups (void)
{
  g_autofree char *text = g_strdelimit (
      g_strdup (
          "[{'ph':'X','name':'Tick','pid':1,'tid':1,'ts':0,'dur':50},"
          "{'ph':'X','name':'Load','pid':1,'tid':1,'ts':0,'dur':10,'args':{'what':'map','bytes':7}},"
          "{'ph':'X','name':'Load','pid':1,'tid':2,'ts':5,'dur':2,'args':{'what':3}},"
          "{'ph':'X','name':'Load','pid':1,'tid':1,'ts':20,'dur':30,'args':{'what':'map','bytes':-1}},"
          "{'ph':'X','name':'Load','pid':1,'tid':2,'ts':30,'dur':1}]"),
      "'", '"');
  g_autoptr (FnlSession) session = fnl_test_decode_text (text);
  FnlTimerId load = fnl_session_find_timer (session, FNL_TRACK_THREAD, "Load");
  g_autoptr (FnlInstances) instances =
      fnl_instances_new (session, &(FnlQuery){ { 0, 40000 } }, &load, 1, NULL, NULL, NULL);
  g_autoptr (FnlTable) list = fnl_instance_table_new (instances, FALSE);
  g_autoptr (FnlTable) by_what =
      fnl_instance_groups_new (instances, FNL_GROUP_BY_ARGUMENT, "what", NULL, NULL);
  g_autoptr (FnlTable) by_caller =
      fnl_instance_groups_new (instances, FNL_GROUP_BY_CALLER, NULL, NULL, NULL);
  g_autoptr (FnlTable) by_thread =
      fnl_instance_groups_new (instances, FNL_GROUP_BY_THREAD, NULL, NULL, NULL);

  assert_table (list, "length_ns arguments.what arguments.bytes",
                "0.01 map 7; 0.002 3 -; 0.02 map -1; 0.001 - -");
  assert_table (by_what, "value count total_ns median_ns max_ns",
                "map 2 0.03 0.015 0.02; 3 1 0.002 0.002 0.002; - 1 0.001 0.001 0.001");
  assert_table (by_caller, "value count", "Tick 2; - 2");
  assert_table (by_thread, "value total_ns", "Thread 1 0.03; Thread 2 0.003");
}

static void
test_craft (void)
{
  g_autoptr (FnlSession) session = fnl_test_load_sample ("verdicts/craft.fnl");
  g_autoptr (FnlInstances) instances = NULL;
  g_autoptr (FnlTable) groups = NULL;
  g_autoptr (GPtrArray) locks = NULL;
  FnlTimerId animate;

  if (session == NULL)
    return;

  animate = fnl_session_find_timer (session, FNL_TRACK_THREAD, "Animate");
  instances = fnl_instances_new (session, &FNL_QUERY_ALL, &animate, 1, NULL, NULL, NULL);
  groups = fnl_instance_groups_new (instances, FNL_GROUP_BY_ARGUMENT, "kind", NULL, NULL);
  assert_table (groups, "value count median_ns",
                "villager 682 0.500966; zombie 682 0.051517; sheep 682 0.050866");

  locks = fnl_locks_list_tables (session, &FNL_QUERY_ALL, NULL, NULL, NULL);
  assert_table (locks->pdata[FNL_LOCKS_BY_LOCK], "name waits longest_ns held_by held_in",
                "AssetTable 1 384.147 Streamer Defragment");
}

static void
test_locks (void)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId main = scene_thread (scene, "Main");
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (GPtrArray) tables = NULL;

  fnl_builder_set_track_info (scene, scene_thread (scene, ""),
                              &(FnlTrackInfo){ .name = "A", .system_id = 8 });
  fnl_builder_set_track_info (scene, scene_thread (scene, ""),
                              &(FnlTrackInfo){ .name = "B", .system_id = 9 });
  scene_span (scene, main, "Lock contention on x (owner tid: 8)", 0, 1);
  scene_span (scene, main, "Lock contention on x (owner tid: 9)", 2, 7);
  scene_span (scene, main, "Lock contention on x (owner tid: 8)", 8, 10);
  scene_span (scene, main, "Lock contention on x (owner tid: 0)", 90, 91);
  scene_span (scene, main, "Sleep", 10, 90);
  session = scene_finish (scene);

  tables = fnl_locks_list_tables (session, &FNL_QUERY_ALL, NULL, NULL, NULL);
  assert_table (tables->pdata[FNL_LOCKS_BY_LOCK], "name waits total_ns longest_ns held_by",
                "Lock contention on x 4 9 5 B, A");
  assert_table (tables->pdata[FNL_LOCKS_BY_HOLDER], "held_by waits total_ns", "B 1 5; A 2 3");
}

/* Loader holds the lock for 100 ms, and then each thread in line has it for a moment. */
static void
test_line_for_lock (void)
{
  static const char *const waiters[] = { "A", "B", "C" };
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId holder = scene_thread (scene, "Loader");
  FnlTimerId lock = fnl_builder_reserve_timer (scene, FNL_TRACK_THREAD);
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (GPtrArray) tables = NULL;

  fnl_builder_define_timer (scene, lock, "Scene", NULL, 0, FNL_TIMER_IS_WAIT);
  scene_span (scene, holder, "Read", 0, 100);

  for (guint i = 0; i < G_N_ELEMENTS (waiters); i++)
    {
      FnlTrackId waiter = scene_thread (scene, waiters[i]);

      fnl_track_writer_add_span (fnl_builder_get_track (scene, waiter), MS (10), MS (100 + i), lock,
                                 FNL_NO_ARGS);
      scene_span (scene, waiter, "Insert", 100 + i, 101 + i);
      fnl_builder_add_flow (scene, &(FnlFlowEnd){ MS (100 + i), holder },
                            &(FnlFlowEnd){ MS (100 + i), waiter }, "Scene");
      holder = waiter;
    }

  session = scene_finish (scene);
  tables = fnl_locks_list_tables (session, &FNL_QUERY_ALL, NULL, NULL, NULL);
  assert_table (tables->pdata[FNL_LOCKS_BY_HOLDER], "held_by held_in waits total_ns",
                "Loader Read 3 273");
}

static void
test_source_files (void)
{
  g_autofree char *folder = fnl_test_dup_scratch_path ("game");
  g_autofree char *path = g_build_filename (folder, "a.c", NULL);
  g_autofree char *outside = fnl_test_dup_scratch_path ("secret.c");
  g_autofree char *prefix = NULL;
  g_autofree char *found = NULL;
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) lines = NULL;
  FnlSourceMapping mapping = { "C:/work/", folder };
  guint first;

  g_assert_true (g_mkdir (folder, 0700) == 0
                 && g_file_set_contents (path, "one\r\ntwo\r\n\xff\r\nfour", -1, NULL)
                 && g_file_set_contents (outside, "x", -1, NULL));

  prefix = fnl_source_file_dup_prefix ("C:\\work\\a.c", folder);
  g_assert_cmpstr (prefix, ==, mapping.prefix);
  found = fnl_source_file_find ("C:\\work\\a.c", &mapping, 1);
  g_assert_true (g_str_has_suffix (found, "/game/a.c"));
  g_assert_null (fnl_source_file_find ("C:/work/../secret.c", &mapping, 1));
  g_assert_null (fnl_source_file_find ("/dev/zero", &mapping, 1));
  g_assert_null (fnl_source_file_find (folder, &mapping, 1));

  lines = fnl_source_file_read_around (found, 3, 1, &first, NULL);
  g_assert_cmpuint (first, ==, 2);
  g_assert_cmpstrv (lines, ((const char *[]){ "two", "\ufffd", "four", NULL }));
  g_assert_null (fnl_source_file_read_around (found, 5, 1, &first, &error));
  g_assert_nonnull (strstr (error->message, "no line 5"));
}

/* The type of file system that statfs() reports in place of the real one, or 0. */
static guint32 pretended_type;

/* Replaces libc's statfs(), so that an ordinary file can pose as one of the kernel's. */
int
statfs (const char *file, struct statfs *buf)
{
  int fd = open (file, O_PATH | O_CLOEXEC);
  int result;

  if (fd < 0)
    return -1;

  result = fstatfs (fd, buf);
  g_close (fd, NULL);
  if (pretended_type != 0)
    buf->f_type = pretended_type;

  return result;
}

static void
test_kernel_files (void)
{
  static const guint32 types[] = { SYSFS_MAGIC, PROC_SUPER_MAGIC, DEBUGFS_MAGIC, TRACEFS_MAGIC };
  g_autofree char *path = fnl_test_dup_scratch_path ("attribute");
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *found = NULL;

  g_assert_true (g_file_set_contents (path, "1\n", -1, NULL));

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    {
      pretended_type = types[i];
      g_assert_null (fnl_source_file_find (path, NULL, 0));
      g_assert_null (fnl_source_file_dup_prefix ("attribute", folder));
    }

  pretended_type = 0;
  found = fnl_source_file_find (path, NULL, 0);
  g_assert_cmpstr (found, ==, path);
}

void
add_instance_tests (void)
{
  g_test_add_func ("/instances/search", test_search);
  g_test_add_func ("/instances/list-and-groups", test_list_and_groups);
  g_test_add_func ("/instances/craft", test_craft);
  g_test_add_func ("/instances/locks", test_locks);
  g_test_add_func ("/instances/line-for-lock", test_line_for_lock);
  g_test_add_func ("/instances/source-files", test_source_files);
  g_test_add_func ("/instances/kernel-files", test_kernel_files);
}
