/* The export, conversion to .fnl, and the two commands. */

#include "config.h"

#include "export/fnl-export.h"
#include "fnl-load.h"
#include "fnl-test-sheet.h"
#include "fnl-test-utrace.h"
#include "frame-stats/fnl-stat-export.h"
#include "frame-stats/fnl-stat-tables.h"
#include "test-analysis.h"

#define LOG                                                                                        \
  "EVENTS,FrameTime,Draws\n,10,7\nGC,20,7\n,30,9\nEVENTS,FrameTime,Draws\n[HasHeaderRowAtEnd],1,[os],Linux\n"
#define SAMPLES "fps,frametime,elapsed\n100,10,100000000\n100,10,200000000\n50,20,300000000\n"

/* clang-format off */
static const char trace[] =
  "1 CsvProfiler.DefineDeclaredStat StatId:u64=1 'Name:str==1+2,3;4'\n"
  "1 CsvProfiler.DefineDeclaredStat StatId:u64=2 'Name:str=\"@x\"'\n"
  "1 CsvProfiler.Metadata Key:wstr=commandline 'Value:wstr=-a=\"b,-c\"'\n"
  "1 CsvProfiler.Metadata Key:wstr=map Value:wstr=+Cave\n"
  "1 CpuProfiler.EventSpec Id:u32=1 Name:str=Tick\n1 CpuProfiler.EventSpec Id:u32=2 Name:str=Draw\n"
  "2 batch 0+1 1000000+2 1500000- 2000000- 9000000+1 10000000-\n"
  "2 Misc.BeginFrame Cycle:u64=@0\n2 Misc.EndFrame Cycle:u64=@8250000\n"
  "2 Misc.BeginFrame Cycle:u64=@9000000\n2 Misc.EndFrame Cycle:u64=@19000000\n"
  "2 CsvProfiler.CustomStatFloat StatId:u64=1 Cycle:u64=@1 Value:f64=-0.0123456\n"
  "2 CsvProfiler.CustomStatFloat StatId:u64=1 Cycle:u64=@9000000 Value:f64=1.99996\n"
  "2 CsvProfiler.CustomStatFloat StatId:u64=2 Cycle:u64=@9000000 Value:f64=5e9\n"
  "2 CsvProfiler.Event Cycle:u64=@1 Text:wstr=-go\n2 CsvProfiler.Event Cycle:u64=@2 Text:wstr=a,b\n";
/* clang-format on */

static char *
save (const char *name, const char *text, gssize size)
{
  char *path = fnl_test_dup_scratch_path (name);

  g_assert_true (g_file_set_contents (path, text, size, NULL));

  return path;
}

static char *
dup_export (FnlSession *session)
{
  g_autoptr (FnlStatSheet) sheet = fnl_stat_sheet_new (session, 0, NULL, NULL);
  g_autoptr (GArray) series = fnl_stat_sheet_list_series (sheet, NULL);
  g_autofree char *path = fnl_test_dup_scratch_path ("exported.csv");
  char *text;

  g_assert_true (fnl_stat_sheet_export (sheet, FNL_RANGE_ALL, series, path, NULL, NULL));
  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));

  return text;
}

static void
test_round_trip (void)
{
  g_autoptr (FnlSession) session = fnl_test_utrace_load (7, trace);
  g_autofree char *text = dup_export (session);
  g_autoptr (FnlSession) imported = fnl_test_decode_text (text);
  g_autofree char *again = dup_export (imported);

  g_assert_cmpstr (
      text, ==,
      "EVENTS,FrameTime,'\"@x\",'=1+2.3.4\n'-go;a.b,8.2500,0,-0.012346\n,10,5000000000,2.0000\n"
      "EVENTS,FrameTime,'\"@x\",'=1+2.3.4\n[HasHeaderRowAtEnd],1,[map],'+Cave,[commandline],\"'-a=\"b,'-c\"\"\n");
  assert_sheet (
      imported, 0,
      "FrameTime: 8.25 10\n\"@x\": 0 5000000000\n=1+2.3.4: -0.012346 2\nevent 0 -go\nevent 0 a.b\n");
  g_assert_cmpstr (strstr (again, "\nEVENTS"), ==, strstr (text, "\nEVENTS"));
  g_assert_cmpstr (fnl_paged_array_at (&imported->frame_stats.metadata, FnlKeyValue, 1)->value, ==,
                   "-a=\"b,-c\"");
}

/* More rows than are written at a time, with values that the layout holds exactly. */
static void
test_random_round_trip (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (GString) text = g_string_new ("EVENTS,FrameTime,A,A\n");
  g_autoptr (FnlSession) first = NULL;
  g_autoptr (FnlSession) second = NULL;
  g_autofree char *exported = NULL;

  for (guint row = 0; row < 700; row++)
    g_string_append_printf (text, "%s,%d.%04d,-0.0%05d,%d\n", row % 100 == 56 ? "Go" : "",
                            g_rand_int_range (random, 1, 99), g_rand_int_range (random, 0, 10000),
                            g_rand_int_range (random, 1, 100000), g_rand_int_range (random, 0, 2));

  first = fnl_test_decode_text (text->str);
  exported = dup_export (first);
  second = fnl_test_decode_text (exported);
  fnl_test_assert_same_session (first, second, FNL_DUMP_ALL & ~FNL_DUMP_PROBLEMS);
}

static void
assert_converted (const char *text, FnlRange range, const char *expected)
{
  g_autoptr (FnlSession) session = fnl_test_decode_text (text);
  g_autofree char *path = fnl_test_dup_scratch_path ("log.fnl");
  g_autoptr (FnlSession) converted = NULL;

  g_assert_true (fnl_export (session, range, FNL_EXPORT_FNL, path, NULL, NULL));
  converted = fnl_load (path, NULL, NULL, NULL, NULL);
  assert_sheet (converted, 0, expected);
  g_assert_cmpuint (converted->frame_stats.metadata.end, ==, session->frame_stats.metadata.end);
}

static void
test_conversion (void)
{
  assert_converted (LOG, FNL_RANGE_ALL, "FrameTime: 10 20 30\nDraws: 7 7 9\nevent 1 GC\n");
  assert_converted (LOG, (FnlRange){ 5 * FNL_MILLISECOND, 40 * FNL_MILLISECOND },
                    "FrameTime: 20\nDraws: 7\nevent 0 GC\n");
  assert_converted (SAMPLES, FNL_RANGE_ALL, "Sampled frame time: 10 10 20\nfps: 100 100 50\n");
}

/* @out must be in what it prints, on standard error if it fails. */
static void
assert_command (const char *arguments, const char *path, int status, const char *out)
{
  g_autofree char *line = g_strconcat ("cli ", arguments, " path", NULL);
  g_auto (GStrv) words = g_strsplit (line, " ", -1);
  g_autofree const char **argv = g_memdup2 (words, (g_strv_length (words) + 1) * sizeof (char *));
  g_autoptr (FnlTestRun) run = NULL;

  argv[0] = CLI_PATH;
  argv[g_strv_length (words) - 1] = path;
  run = fnl_test_run (argv);
  if (strstr (status == 0 ? run->out : run->err, out) == NULL)
    g_error ("%s printed “%s” and “%s”", arguments, run->out, run->err);
  g_assert_cmpint (run->status, ==, status);
}

static void
test_csv_command (void)
{
  g_autoptr (GBytes) bytes = fnl_test_utrace_build (7, 4096, trace);
  g_autofree char *game =
      save ("game.utrace", g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  g_autofree char *log = save ("log.csv", LOG, -1);
  g_autofree char *samples = save ("samples.csv", SAMPLES, -1);

  assert_command ("csv", log, 0, LOG);
  assert_command ("csv --series draws --from 10ms", log, 0,
                  "EVENTS,FrameTime,Draws\nGC,20,7\n,30,9\nEVENTS");
  assert_command ("csv --summary --format csv --series draws", log, 0, "\nDraws,,3,7,7.66");
  assert_command ("csv --timers t,d", game, 0,
                  "EVENTS,FrameTime,Timers/Tick,Timers/Draw\n'-go;a.b,8.2500,2,0.5000\n,10,1,0\n");
  assert_command ("csv --timers nothing", game, 2, "No timer");
  assert_command ("csv --series nothing", log, 2, "no series matches");
  assert_command ("csv --capture 2", log, 2, "has 1 capture");
  assert_command ("csv --format json", log, 2, "need --summary");
  assert_command ("csv --from 59ms", log, 3, "no whole frame");
  assert_command ("csv", samples, 3, "are samples");
}

static void
test_frames_command (void)
{
  g_autofree char *presents =
      save ("presents.csv",
            "Application,ProcessID,MsBetweenPresents\ndwm.exe,1,20\ndwm.exe,1,20\ng.exe,2,4\n", -1);
  g_autofree char *samples = save ("samples.csv", SAMPLES, -1);

  assert_command ("frames --format csv", presents, 0, ",250,250,250,g.exe:2:0x0\n");
  assert_command ("frames --format csv --process dwm", presents, 0, ",50,50,50,dwm.exe:1:0x0\n");
  assert_command ("frames --format csv --section swap_chains", presents, 0,
                  "dwm.exe:1:0x0,2\ng.exe:2:0x0,1\n");
  assert_command ("frames --process other", presents, 2, "No swap chain matches");
  assert_command ("frames --format csv", samples, 0, "\nsamples,3,");
}

static void
test_generation_commands (void)
{
  g_autofree char *log = save ("generated.csv",
                               "Application,ProcessID,FrameType,FrameTime,DisplayedTime\n"
                               "g,1,Application,20,10\ng,1,AMD AFMF,0,10\n",
                               -1);

  assert_command ("frames --format csv", log, 0, ",100,100,100,displayed,1,50,g:1:0x0\n");
  assert_command ("frames --format csv --frame-time presented", log, 0,
                  ",50,50,50,presented,1,50,g:1:0x0\n");
  assert_command ("info --format json", log, 0, "\"rendered_fps\": 50");
}

void
add_stat_export_tests (void)
{
  g_test_add_func ("/frame-stats/export/round-trip", test_round_trip);
  g_test_add_func ("/frame-stats/export/random-round-trip", test_random_round_trip);
  g_test_add_func ("/frame-stats/export/conversion", test_conversion);
  g_test_add_func ("/frame-stats/commands/csv", test_csv_command);
  g_test_add_func ("/frame-stats/commands/frames", test_frames_command);
  g_test_add_func ("/frame-stats/commands/generation", test_generation_commands);
}
