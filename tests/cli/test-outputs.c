/* No output replaces an input, and converting changes no answer. */

#include "config.h"

#include "test-cli.h"

#define SET_UP                                                                                     \
  "rm -rf in; mkdir in; cd in; cp ../game.fnl a.fnl; cp a.fnl w-3.fnl; cp /bin/true run.fnl; "     \
  "ln -s a.fnl soft.fnl; ln a.fnl hard.fnl; ln -s a.fnl soft.png; ln -s . here; "                  \
  "printf '[frames]\\nmax = 1s\\n' >b.ini; ln b.ini b.fnl; "

#define VMA_DUMP                                                                                    \
  "echo '{\"General\": {\"API\": \"Vulkan\"}, \"Total\": {\"BlockCount\": 1, \"BlockBytes\": 64, "  \
  "\"AllocationCount\": 2, \"AllocationBytes\": 48}, \"MemoryInfo\": {\"Heap 0\": {\"Flags\": [], " \
  "\"Size\": 99, \"Stats\": {\"BlockBytes\": 64, \"AllocationBytes\": 48, \"AllocationCount\": 2}}}}' >v.json; "

static void
test_inputs_are_refused (void)
{
  static const char *const commands[] = {
    "cli csv a.fnl -o a.fnl",
    "cli csv a.fnl -o here/../in/a.fnl",
    "cli csv - -o a.fnl <a.fnl",
    "cli csv /dev/stdin -o a.fnl <a.fnl",
    "cli csv a.fnl >>a.fnl",
    "cli info a.fnl >>hard.fnl",
    "cli convert a.fnl --from 1ms -o a.fnl",
    "cli convert a.fnl -o soft.fnl",
    "cli convert soft.fnl -o a.fnl",
    "cli convert a.fnl -o hard.fnl",
    "cli convert a.fnl -o - >>a.fnl",
    "cli convert a.fnl --format fnl -o /dev/stdout >>a.fnl",
    "cli render a.fnl -o soft.png",
    "cli check a.fnl --budgets b.ini --save-worst a.fnl",
    "cli check a.fnl --budgets b.ini --save-worst b.fnl",
    "cli check ../game.fnl --budgets b.ini --baseline a.fnl --save-worst hard.fnl",
    "cli check w-3.fnl --budgets b.ini --save-worst w.fnl --worst 3",
    "cli memory a.fnl --save a.fnl",
    "cli memory ../game.fnl --before a.fnl --treemap soft.png",
    "cli record -o run.fnl -- ./run.fnl",
    "PATH=$PWD:$PATH; cd ..; cli record -o in/run.fnl -- run.fnl",
    "cli record -o a.fnl -- true a.fnl",
    "cli record -o a.fnl -- true <a.fnl",
  };

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      /* No file changes, and none is added. */
      g_autofree char *script =
          g_strdup_printf (SET_UP "before=$(cksum *.*); (%s); status=$?; "
                                  "test \"$before\" = \"$(cksum *.*)\" && exit $status",
                           commands[i]);

      assert_failure (script, 2, "fenceline-cli: Will not write to * input*");
    }
}

static void
test_other_files_are_replaced (void)
{
  assert_output (SET_UP "echo old >out.csv; cli csv a.fnl -o out.csv && cat out.csv", 0, "*Tick*");
  assert_output (SET_UP "cli convert a.fnl -o w-3.fnl </dev/null", 0, "");
  assert_output (SET_UP "cli check w-3.fnl --budgets b.ini --save-worst w.fnl --worst 2", 0,
                 "*pass*");
}

/* Each command must give the same report and status for the JSON as for @path. */
static void
assert_same_answers (const char *path)
{
  g_autofree char *quoted = g_shell_quote (path);
  g_autofree char *script = g_strdup_printf (
      "printf '[frames]\\nmax = 40ms\\n[timer *]\\nmedian = 1ms\\n' >b.ini; "
      "answers () { for c in info stats frames limiter explain gpu 'check --budgets b.ini'; do "
      "cli $c \"$1\" --format json 2>/dev/null; echo $?; done | grep -v '^  \"format\"'; }; "
      "cli convert %s -o copy.json && answers %s >a && answers copy.json >b && diff a b >&2 && cat b",
      quoted, quoted);

  assert_output (script, 0, "*\"verdict\"*");
}

static void
test_json_changes_no_answer (void)
{
  assert_same_answers ("game.fnl");
  assert_failure ("head -c -3 game.fnl >cut.fnl; cli convert cut.fnl -o cut.json 2>/dev/null; "
                  "cli check cut.json --budgets b.ini",
                  3, "*breaks off*--allow-lossy*");
}

static void
test_json_of_real_games (void)
{
  static const char *const samples[] = { "verdicts/craft.fnl", "verdicts/neverball-zink.fnl",
                                         "verdicts/sleep-in-a-scope.fnl" };

  for (guint i = 0; i < G_N_ELEMENTS (samples); i++)
    {
      g_autofree char *path = fnl_test_dup_sample_path (samples[i]);

      if (path != NULL)
        assert_same_answers (path);
    }
}

static void
test_memory_as_json (void)
{
  assert_failure (VMA_DUMP "cli convert v.json -o v.json", 2, "*Will not write to v.json*");
  assert_failure ("cli convert v.json -o w.json; status=$?; test ! -e w.json && exit $status", 3,
                  "*Nothing would be left*GPU memory*");
  assert_json ("cli convert v.json -o v.fnl && cli memory v.fnl", 0,
               "allocation_count allocation_bytes", "[2][48]");
}

/* The last frame, 60, has 40 ms more of Physics. */
static void
test_one_frame_can_be_explained (void)
{
  assert_failure ("cli convert game.fnl --from 590.5ms --to 640ms -o one.fnl", 0,
                  "*Frame 60 was saved with the frames around it*");
  assert_json ("cli frames one.fnl", 0, "count", "[6]");
  assert_output ("cli explain one.fnl --section summary", 0, "*Frame 60 *median*Physics*");

  assert_json ("cli convert game.fnl --from 590ms --exact -o one.fnl && cli frames one.fnl", 0,
               "count", "[1]");
  assert_json ("cli convert game.fnl --from 10ms --to 30ms -o two.fnl && cli info two.fnl", 0,
               "duration_ns", "[20000000]");
}

void
add_output_tests (void)
{
  g_test_add_func ("/cli/outputs/inputs-are-refused", test_inputs_are_refused);
  g_test_add_func ("/cli/outputs/other-files-are-replaced", test_other_files_are_replaced);
  g_test_add_func ("/cli/outputs/json-changes-no-answer", test_json_changes_no_answer);
  g_test_add_func ("/cli/outputs/json-of-real-games", test_json_of_real_games);
  g_test_add_func ("/cli/outputs/one-frame-can-be-explained", test_one_frame_can_be_explained);
  g_test_add_func ("/cli/outputs/memory-as-json", test_memory_as_json);
}
