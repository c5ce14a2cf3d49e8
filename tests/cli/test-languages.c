/* Data is the same in every language; only what people read is translated. */

#include "config.h"

#include "test-cli.h"

/* Defines `de`, the program in German, and writes unnamed.json: 40 frames in which a span, its
 * thread and its process have no name, and at byte 1,000 or later an event that is skipped. */
#define SET_UP                                                                                     \
  "set -e; de () { LOCPATH='" LOCALE_DIR "' LC_ALL=de_DE.UTF-8 LANGUAGE=de \"$0\" \"$@\"; }; "     \
  "{ echo '['; for i in $(seq 10 49); do "                                                         \
  "printf '{\"ph\":\"X\",\"name\":\"Frame\",\"tid\":1,\"ts\":%s0000,\"dur\":10000},' $i; "         \
  "printf '{\"ph\":\"X\",\"tid\":2,\"ts\":%s0000,\"dur\":5000},' $i; done; "                       \
  "echo '{\"ph\":\"N\",\"ts\":100000}]'; } >unnamed.json; "

static void
test_compare (void)
{
  assert_json (SET_UP "cli convert unnamed.json -o english.fnl; "
                      "de compare english.fnl unnamed.json --filter unnamed",
               0, "regressions timers[*].name", "[0][\"(unnamed)\"]");
}

static void
test_budgets (void)
{
  assert_output (SET_UP "printf '[timer (unnamed)]\\nmax = 6ms\\n' >fits.ini; "
                        "de check unnamed.json --budgets fits.ini",
                 0, "*");
  assert_output (SET_UP "printf '[timer (unnamed)]\\nmax = 4ms\\n' >tight.ini; "
                        "de check unnamed.json --budgets tight.ini",
                 1, "*");
}

static void
test_display (void)
{
  assert_output (SET_UP "de stats unnamed.json", 0, "*(unbenannt)*");
  assert_output (SET_UP "de stats unnamed.json --format csv", 0, "*(unnamed)*");
  assert_output (SET_UP "cli convert unnamed.json -o english.fnl; de info english.fnl", 0,
                 "*Das Ereignis bei Byte 4.*");
}

static void
test_shared_cache (void)
{
  assert_output (SET_UP
                 "export XDG_CACHE_HOME=$PWD/cache FENCELINE_CACHE_MIN_TRACE_MB=0; "
                 "de info unnamed.json >first; ls -i cache/fenceline/indexes >indexes; "
                 "cli info unnamed.json >english; de info unnamed.json | cmp - first; "
                 "cli info unnamed.json --no-cache | cmp - english; "
                 "cli info unnamed.json --format json >/dev/null; "
                 "ls -i cache/fenceline/indexes | cmp - indexes; wc -l <indexes; cat english",
                 0, "1\n*The event at byte 4,*");
}

static void
test_reports (void)
{
  /* Leaves out the members that the manual lists as text for people. */
  assert_output (
      SET_UP
      "data () { tr ',{' '\\n\\n' | grep -E '\"(name|track|thread|queue|key|timer)\": *\"'; }; "
      "for command in 'stats unnamed.json' 'explain unnamed.json' 'limiter unnamed.json' "
      "'explain game.fnl' 'gpu game.fnl' 'passes game.fnl'; do "
      "cli $command --format json | data >>english; de $command --format json | data >>german; "
      "done; diff english german; cat german",
      0, "*(unnamed)*Thread 1*Draw*");
}

static void
test_conversion (gconstpointer sample)
{
  g_autofree char *path = fnl_test_dup_sample_path (sample);
  g_autofree char *quoted = path != NULL ? g_shell_quote (path) : NULL;
  g_autofree char *script =
      g_strconcat (SET_UP "cli convert -o english.fnl ", quoted, "; de convert -o german.fnl ",
                   quoted, "; cmp english.fnl german.fnl", NULL);

  if (path != NULL)
    assert_output (script, 0, "*");
}

void
add_language_tests (void)
{
  static const char *const samples[] = {
    "captures/mangohud/recorded-0.6.8-versioned-100ms.csv",
    "captures/o3de/example-cpu-2107.json",
    "captures/presentmon/current-default.csv",
    "captures/unreal/example-unreal-unfinished.csv",
    "captures/vma/recorded-v3.3.0-totals-only.json",
    "odd-json/cut-off-file.json",
    "traces/android-startup.pftrace.gz",
    "traces/chrome-old-mixed.json.gz",
    "traces/synthetic-gpu-counters.pftrace",
    "traces/synthetic-gpu-frames.pftrace",
    "unreal/ue58-game-cut.utrace",
    "verdicts/demo-three-queues.fnl",
  };

  g_test_add_func ("/cli/languages/compare", test_compare);
  g_test_add_func ("/cli/languages/budgets", test_budgets);
  g_test_add_func ("/cli/languages/display", test_display);
  g_test_add_func ("/cli/languages/shared-cache", test_shared_cache);
  g_test_add_func ("/cli/languages/reports", test_reports);

  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++)
    {
      g_autofree char *name = g_strconcat ("/cli/languages/convert/", samples[i], NULL);

      g_test_add_data_func (name, samples[i], test_conversion);
    }
}
