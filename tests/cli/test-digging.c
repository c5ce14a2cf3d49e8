/* The commands tree, functions, instances, notes and finding. */

#include "config.h"

#include "test-cli.h"

#include "export/fnl-export.h"
#include "fnl-sampled-trace.h"

#define LOADS                                                                                                                      \
  "echo '[{\"ph\":\"X\",\"name\":\"Load;1\",\"pid\":1,\"tid\":1,\"ts\":0,\"dur\":9,\"args\":{\"what\":\"=a, b\",\"bytes\":5000}}," \
  "{\"ph\":\"X\",\"name\":\"Load;1\",\"pid\":1,\"tid\":1,\"ts\":10,\"dur\":2}]' >loads.json; "

static void
test_tree (void)
{
  assert_json ("cli tree game.fnl --tracks Game --frame 60", 0,
               "nodes[*].name nodes[*].depth nodes[*].exclusive_ns",
               "[\"Tick\",\"Physics\"][0,1][6000000,44000000]");
  assert_json ("cli tree game.fnl --tracks Game --frame 60 --inverted --against-usual", 0,
               "nodes[*].name nodes[*].change_ns",
               "[\"Physics\",\"Tick\",\"Tick\"][40000000,40000000,0]");
  assert_output ("cli tree game.fnl --tracks Game --folded", 0,
                 "Tick 360000000\nTick;Physics 280000000\n");
  assert_output (LOADS "cli tree loads.json --folded", 0, "Load:1 11000\n");
  assert_output (
      "cli tree game.fnl --baseline game.fnl -o a.svg && cli tree game.fnl -o a.png && grep -c '<svg' a.svg && head -c4 a.png | tail -c3",
      0, "1\nPNG");
  assert_failure ("cli tree game.fnl --folded -o game.fnl", 2, "*game.fnl*");
  assert_failure ("cli tree game.fnl --folded --limit 2", 2, "*only for the table\n");
  assert_failure ("cli tree game.fnl --source stacks", 2, "*spans*samples*");
  assert_failure ("cli tree game.fnl --source samples", 3, "*no stack samples*");
}

static void
write_sampled_game (gboolean is_on_ticks)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("sampled.fnl");
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackId thread = fnl_test_add_thread (builder, "Main", 10);
  g_autoptr (FnlSession) session = NULL;

  fnl_test_add_running (builder, thread, (FnlRange){ 0, 3 * FNL_MILLISECOND }, "main:1;init:5");
  fnl_test_add_running (builder, thread, (FnlRange){ 3 * FNL_MILLISECOND, 5 * FNL_MILLISECOND },
                        "main:2;libfoo!init");
  fnl_test_add_blocked (builder, thread, (FnlRange){ 5 * FNL_MILLISECOND, 9 * FNL_MILLISECOND },
                        "main:3;libc!read", FNL_ID_NONE);
  if (is_on_ticks)
    fnl_builder_set_detail (builder, FNL_DETAIL_SAMPLING_TICK, "4000000 ns");
  session = fnl_builder_finish (builder);
  g_assert_true (fnl_export (session, FNL_RANGE_ALL, FNL_EXPORT_FNL, path, NULL, NULL));
}

static void
test_functions (void)
{
  write_sampled_game (FALSE);
  assert_json ("cli info sampled.fnl", 0, "counts.stack_samples counts.context_switches", "[5][2]");
  assert_json (
      "cli functions sampled.fnl", 0,
      "functions[*].name functions[*].module functions[*].self_ns functions[*].total_ns",
      "[\"init\",\"init\",\"main\"][\"game\",\"libfoo\",\"game\"][3000000,2000000,0][3000000,2000000,5000000]");
  assert_json ("cli functions sampled.fnl --function main --state all", 0, "lines[*].line",
               "[3,1,2]");
  assert_json ("cli functions sampled.fnl --function init --module libfoo", 0,
               "callers[*].name callers[*].count", "[\"init\",\"main\"][2,2]");
  assert_output ("cli tree sampled.fnl --folded", 0, "main;init 5000000\n");
  assert_output ("cli tree sampled.fnl --source samples --state blocked --folded --to 6ms", 0,
                 "main;read 1000000\n");
  assert_failure ("cli functions sampled.fnl --function init", 2, "*--module*game*libfoo*");
  assert_failure ("cli functions sampled.fnl --function nobody", 2, "*nobody*");
  assert_failure ("cli functions sampled.fnl --within Nothing", 2, "*--within*Nothing*");
  assert_failure ("cli functions game.fnl", 3, "*no stack samples*");
}

static void
test_caveat_of_ticks (void)
{
  write_sampled_game (TRUE);
  assert_output (
      "(cli functions sampled.fnl && cli tree sampled.fnl && cli tree sampled.fnl --folded 2>&1) | grep -c 'ticks, 4.00 ms apart'",
      0, "3\n");
  assert_json ("cli tree sampled.fnl --state blocked", 0, "caveat", "[null]");
}

static void
test_instances (void)
{
  assert_json (LOADS "cli instances loads.json --timer 'Load;1'", 0,
               "instances[*].length_ns instances[*].arguments",
               "[9000,2000][{\"what\":\"=a, b\",\"bytes\":5000},{}]");
  assert_json (
      LOADS "cli instances loads.json --timer 'Load;1' --where 'what===a, b' --where 'bytes>4096'",
      0, "count", "[1]");
  assert_output (
      LOADS "cli instances loads.json --timer 'Load;1' --group-by what --format csv", 0,
      "value,count,total_ns,median_ns,max_ns\n\"'=a, b\",1,9000,9000,9000\n,1,2000,2000,2000\n");
  assert_json ("cli instances game.fnl --timer Physics --where '>5ms' --group-by caller", 0,
               "groups[*].value groups[*].total_ns", "[\"Tick\"][44000000]");
  assert_failure ("cli instances game.fnl --timer Physics --group-by kind", 2,
                  "*“kind” is not one of thread, caller\n");
  assert_failure ("cli instances game.fnl --timer Physics --where kind", 2, "*not a condition*");
  assert_failure ("cli instances game.fnl --timer Nothing", 2, "*no timer “Nothing”\n");
}

static void
test_notes_in_fnl (void)
{
  assert_json (
      "cp game.fnl a.fnl; cli notes a.fnl --frame 60 --add 'slow\n[x]' >/dev/null; cli notes a.fnl --from 1ms --add early >/dev/null;"
      "mv a.fnl b.fnl; cli notes b.fnl",
      0, "notes[*].text notes[*].kind notes[*].length_ns",
      "[\"early\",\"slow\\n[x]\"][\"moment\",\"range\"][0,50000000]");
  assert_json ("cli info b.fnl", 0, "problems", "[[]]");
  assert_output (
      "cli finding b.fnl --frame 60", 0,
      "## b.fnl: Frame 60\n\nFrame 60 took 50.00 ms*| Physics |*> slow\n> \\[x\\]\n\n    fenceline 'b.fnl' --frame 60\n");
  assert_output ("cli finding b.fnl --frame-marker Physics --frame 2", 0,
                 "*fenceline 'b.fnl' --from *ns --to *ns\n");
  assert_json ("cli convert b.fnl --from 0.3s -o late.json 2>/dev/null; cli notes late.json", 0,
               "notes[*].kind", "[\"range\"]");

  /* Without its notes, the file is again what it was. */
  assert_output (
      "for id in $(cli notes b.fnl --format csv | grep -o '[0-9a-f-]\\{36\\}'); do cli notes b.fnl --remove $id >/dev/null; done;"
      "cmp b.fnl game.fnl && ls *.fnl-notes",
      0, "late.json.fnl-notes\n");
}

static void
test_notes_beside (void)
{
  assert_output (
      LOADS
      "head -c -20 game.fnl >cut.fnl; cksum loads.json cut.fnl >sums;"
      "for f in loads.json cut.fnl; do cli notes $f --add hello 2>/dev/null | grep -c hello; done;"
      "cksum loads.json cut.fnl | cmp - sums && ls *.fnl-notes",
      0, "1\n1\ncut.fnl.fnl-notes\nloads.json.fnl-notes\n");

  /* A file that cannot be read stays as it is, and the note waits in the journal. */
  assert_failure ("echo rubbish >loads.json.fnl-notes; cli notes loads.json --add kept", 3,
                  "*on this computer only*");
  assert_output ("cat loads.json.fnl-notes; cli notes loads.json 2>/dev/null | grep -c kept", 0,
                 "rubbish\n1\n");
  assert_output (
      "rm loads.json.fnl-notes; cli notes loads.json --add next >/dev/null; grep ^text loads.json.fnl-notes",
      0, "text=kept\ntext=next\n");
}

static void
test_notes_are_not_lost (void)
{
  assert_output (
      LOADS
      "cp game.fnl a.fnl; for f in a.fnl loads.json; do for i in 1 2 3 4 5 6 7 8; do cli notes $f --add note$i >/dev/null & done; wait;"
      "cli notes $f | grep -c ' note'; done",
      0, "8\n8\n");
  assert_output (
      "gzip <a.fnl >z.fnl.gz; head -c -10 a.fnl >cut.fnl; for f in z.fnl.gz cut.fnl -; do cli notes $f <a.fnl 2>/dev/null | grep -c ' note'; done",
      0, "8\n8\n8\n");
  assert_output (
      "cli notes z.fnl.gz --remove $(cli notes z.fnl.gz | grep -o '[0-9a-f-]\\{36\\}' | head -1) | grep -c ' note';"
      "cli convert z.fnl.gz -o b.fnl; cli notes b.fnl | grep -c ' note'",
      0, "7\n7\n");

  /* A trace does not inherit the notes of the file that it replaces. */
  assert_json (
      "cli convert game.fnl -o loads.json 2>/dev/null; test -e loads.json.fnl-notes~ && cli notes loads.json",
      0, "notes", "[[]]");
}

static void
test_budget_floor (void)
{
#define CHECK(limit)                                                                               \
  "printf '[timer Physics]\\nmedian = " limit                                                      \
  "\\n' >b.ini; cli check game.fnl --baseline game.fnl --budgets b.ini"
  assert_json (CHECK ("+10%%, but at least 1 ms"), 0, "limits[*].limit", "[5000000]");
  assert_json (CHECK ("9ms, +50%% at least 1ms"), 0, "limits[*].limit", "[9000000,6000000]");
  assert_failure (CHECK ("5ms, at least 1ms"), 2, "*b.ini:2: A floor follows*");
  assert_failure (CHECK ("+10%%, at least 1MB"), 2, "*b.ini:2: The limit has the wrong unit*");
#undef CHECK
}

static void
test_graph_scales (void)
{
  assert_output (
      "awk 'BEGIN { print \"EVENTS,FrameTime\"; for (i = 0; i < 200; i++) print \",\" (i == 90 ? 300 : 10 + i % 3) }' >log.csv;"
      "for s in linear logarithmic clamped; do cli render log.csv --graph-scale $s -o $s.png 2>/dev/null; done;"
      "cksum *.png | cut -d' ' -f1 | sort -u | wc -l",
      0, "3\n");
}

void
add_digging_tests (void)
{
  g_test_add_func ("/cli/tree", test_tree);
  g_test_add_func ("/cli/functions", test_functions);
  g_test_add_func ("/cli/caveat-of-ticks", test_caveat_of_ticks);
  g_test_add_func ("/cli/instances", test_instances);
  g_test_add_func ("/cli/notes-in-fnl", test_notes_in_fnl);
  g_test_add_func ("/cli/notes-beside", test_notes_beside);
  g_test_add_func ("/cli/notes-are-not-lost", test_notes_are_not_lost);
  g_test_add_func ("/cli/budget-floor", test_budget_floor);
  g_test_add_func ("/cli/graph-scales", test_graph_scales);
}
