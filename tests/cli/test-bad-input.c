/* Every command, with hostile names, cut files, nowhere to write, and decimal commas. */

#include "config.h"

#include "fnl/fnl-prologue.h"
#include "test-cli.h"

#define MS 1000000
#define ADD(records, time, ...) fnl_wire_records_add (records, time, FNL_WIRE_RECORD (__VA_ARGS__))
#define NUMBERS FNL_WIRE_NUMBERS
#define NAMES FNL_WIRE_STRINGS (HOSTILE, HOSTILE, HOSTILE)
#define ONE_AND_A_HALF fnl_wire_from_double (1.5)

static const char *const reports[] = {
  "info all.fnl",
  "stats all.fnl",
  "frames all.fnl",
  "explain all.fnl",
  "limiter all.fnl",
  "compare all.fnl all.fnl",
  "check all.fnl --budgets all.ini",
  "csv all.fnl --summary",
  "tasks all.fnl --task 1",
  "gpu all.fnl",
  "passes all.fnl",
  "memory all.fnl",
};

/* The name of the file follows. */
static const struct
{
  const char *command;
  const char *file;
} writers[] = {
  { "convert all.fnl -o", "out.fnl" },
  { "convert all.fnl -o", "out.json" },
  { "csv all.fnl -o", "out.csv" },
  { "memory all.fnl --save", "out.json" },
  { "check all.fnl --budgets all.ini --save-worst", "out.fnl" },
  { "render all.fnl --size 640x480 -o", "out.png" },
  { "render all.fnl --size 640x480 -o", "out.svg" },
  { "memory all.fnl --size 640x480 --treemap", "out.svg" },
};

static void
add_definitions (FnlWireRecords *records)
{
  ADD (records, 0, FNL_WIRE_PROCESS, NUMBERS (1), NAMES);
  ADD (records, 0, FNL_WIRE_THREAD, NUMBERS (1), NAMES);
  ADD (records, 0, FNL_WIRE_SITE, NUMBERS (1), NAMES);
  ADD (records, 0, FNL_WIRE_COUNTER, NUMBERS (1), NAMES);
  ADD (records, 0, FNL_WIRE_QUEUE, NUMBERS (1), NAMES);
  ADD (records, 0, FNL_WIRE_FENCE, NUMBERS (1), NAMES);
  ADD (records, 0, FNL_WIRE_STAT, NUMBERS (1), NAMES);
  ADD (records, 0, FNL_WIRE_METADATA, NAMES);
  ADD (records, 0, FNL_WIRE_STAT_METADATA, NAMES);
  ADD (records, 0, FNL_WIRE_PROBLEM, NUMBERS (1), NAMES);
}

static void
add_frame (FnlWireRecords *records, guint64 number)
{
  gint64 time = (gint64) number * 10 * MS;

  ADD (records, time, FNL_WIRE_FRAME, NUMBERS (10 * MS, 0, fnl_wire_from_signed ((gint64) number)));
  ADD (records, time, FNL_WIRE_COUNTER_VALUE, NUMBERS (1, ONE_AND_A_HALF));
  ADD (records, time, FNL_WIRE_BOOKMARK, NAMES);
  ADD (records, time, FNL_WIRE_LOG, NUMBERS (2), NAMES);
  ADD (records, time, FNL_WIRE_TASK, NUMBERS (number, 1), NAMES);
  ADD (records, time, FNL_WIRE_GPU_FENCE_WAIT, NUMBERS (1, 1, 0, 1, 0, 1, number));
  ADD (records, time + MS, FNL_WIRE_GPU_WORK, NUMBERS (1, 3 * MS, 0, 1));
  ADD (records, time + MS, FNL_WIRE_GPU_PASS, NUMBERS (1, 3 * MS, 0, 1), NAMES);
  ADD (records, time + MS, FNL_WIRE_STAT_DOUBLE, NUMBERS (1, 0, ONE_AND_A_HALF));
  ADD (records, time + MS, FNL_WIRE_STAT_EVENT, NUMBERS (0), NAMES);
}

static void
add_memory (FnlWireRecords *records, gint64 time)
{
  ADD (records, time, FNL_WIRE_MEMORY_BEGIN);
  ADD (records, time, FNL_WIRE_MEMORY_HEAP, NUMBERS (0, 4000, 3000, 1500), NAMES);
  ADD (records, time, FNL_WIRE_MEMORY_POOL,
       NUMBERS (0, 4000, 3000, 1500, 0, fnl_wire_from_double (0.25)), NAMES);
  ADD (records, time, FNL_WIRE_MEMORY_ALLOCATION, NUMBERS (0, 0, 1500), NAMES);
  ADD (records, time, FNL_WIRE_MEMORY_END);
}

/* Writes all.fnl, which has something for every command, and where every name is hostile. */
static void
write_all (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("all.fnl");
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  FnlWireOutput output = fnl_wire_output_for_bytes (bytes);
  FnlWireRecords records;
  FnlWireScopes scopes;

  fnl_wire_write_header (&output);
  fnl_wire_records_init (&records, &output, FNL_WIRE_BLOCK_DEFINITIONS, 0);
  add_definitions (&records);
  fnl_wire_records_flush (&records);

  fnl_wire_records_init (&records, &output, FNL_WIRE_BLOCK_EVENTS, 1);
  fnl_wire_scopes_init (&scopes, &output, 1);
  add_memory (&records, 10 * MS);
  for (gint64 number = 1; number <= 24; number++)
    {
      add_frame (&records, number);
      fnl_wire_scopes_begin (&scopes, number * 10 * MS, 1);
      fnl_wire_scopes_end (&scopes, number * 11 * MS + 1234567);
    }
  fnl_wire_records_flush (&records);
  fnl_wire_scopes_clear (&scopes);
  fnl_wire_write_mark (&output, FNL_WIRE_BLOCK_END, 50 * MS);

  g_assert_true (g_file_set_contents (path, (const char *) bytes->data, bytes->len, NULL));
  fnl_test_run_free (
      run ("printf '[timer *]\\nmax = 99.5ms\\n[counter *]\\nmax = 1.75\\n' >all.ini", 0));
}

static FnlTestRun *runf (int status, const char *format, ...) G_GNUC_PRINTF (2, 3);

static FnlTestRun *
runf (int status, const char *format, ...)
{
  g_autofree char *script = NULL;
  va_list args;

  va_start (args, format);
  script = g_strdup_vprintf (format, args);
  va_end (args);

  g_test_message ("%s", script);

  return run (script, status);
}

static void
assert_lacks (const char *text, const char *pattern)
{
  if (g_regex_match_simple (pattern, text, G_REGEX_MULTILINE, 0))
    g_error ("%s is in:\n%s", pattern, text);
}

#define CONTROL "[\\x01-\\x09\\x0b\\x0c\\x0e-\\x1f\\x7f-\\x9f]"
#define FORMULA "(^|,)\"?="

static void
assert_is_xml (const char *text)
{
  static const GMarkupParser nothing = { 0 };
  g_autoptr (GMarkupParseContext) xml = g_markup_parse_context_new (&nothing, 0, NULL, NULL);

  g_assert_true (g_markup_parse_context_parse (xml, text, -1, NULL)
                 && g_markup_parse_context_end_parse (xml, NULL));
  assert_lacks (text, "<a&|[\\x01-\\x08\\x1b]");
}

static void
test_names_in_reports (void)
{
  write_all ();

  for (gsize i = 0; i < G_N_ELEMENTS (reports); i++)
    {
      g_autoptr (FnlTestRun) table = runf (0, "cli %s 2>&1", reports[i]);
      g_autoptr (FnlTestRun) markdown = runf (0, "cli %s --format markdown", reports[i]);
      g_autoptr (FnlTestRun) csv = runf (0, "cli %s --format csv", reports[i]);
      g_autoptr (FnlTestRun) json = runf (0, "cli %s --format json", reports[i]);

      g_assert_nonnull (strstr (table->out, "|%s"));
      assert_lacks (table->out, CONTROL);
      assert_lacks (markdown->out, CONTROL "|(?<!\\\\)(<a|\\|%s)");
      assert_lacks (csv->out, FORMULA "|&\"b");
      assert_lacks (json->out, "[\\x01-\\x09\\x1b]|%s$");
      json_object_unref (fnl_test_parse_json (json->out));
    }
}

static void
test_names_in_files (void)
{
  g_autoptr (FnlTestRun) junit = NULL;

  write_all ();
  junit = run ("cli check all.fnl --budgets all.ini --format junit", 0);
  assert_is_xml (junit->out);

  for (gsize i = 0; i < G_N_ELEMENTS (writers); i++)
    {
      const char *file = writers[i].file;
      g_autoptr (FnlTestRun) result =
          runf (0, "cli %s %s >/dev/null && cat %s", writers[i].command, file, file);

      if (g_str_has_suffix (file, ".svg"))
        assert_is_xml (result->out);
      else if (g_str_has_suffix (file, ".json"))
        json_object_unref (fnl_test_parse_json (result->out));
      else if (g_str_has_suffix (file, ".csv"))
        assert_lacks (result->out, FORMULA);
    }
}

/* CSV and JSON keep names exactly, but may be printed to a terminal too. */
static void
test_names_in_terminal (void)
{
  static const char *const commands[] = { "stats all.fnl --format csv",
                                          "stats all.fnl --format json", "csv all.fnl" };

  write_all ();

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      g_autoptr (FnlTestRun) result = runf (
          0, "CLI=$0 SHELL=/bin/sh script -qec '\"$CLI\" %s 2>/dev/null' /dev/null", commands[i]);

      g_assert_nonnull (strstr (result->out, "[2J"));
      assert_lacks (result->out, CONTROL);
    }
}

/* The pipe's only reader is gone before the program starts. */
#define CLOSED_PIPE "rm -f pipe; mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; "

static void
assert_cannot_print (const char *command)
{
  g_autoptr (FnlTestRun) full = runf (3, "cli %s >/dev/full", command);
  g_autoptr (FnlTestRun) closed = runf (3, CLOSED_PIPE "cli %s >&4", command);

  g_assert_nonnull (strstr (full->err, "standard output: No space left"));
  g_assert_nonnull (strstr (closed->err, "standard output: Broken pipe"));
}

static void
test_nowhere_to_print (void)
{
  write_all ();

  for (gsize i = 0; i < G_N_ELEMENTS (reports); i++)
    assert_cannot_print (reports[i]);

  assert_cannot_print ("check all.fnl --budgets all.ini --format junit");
  assert_cannot_print ("convert all.fnl -o -");
  assert_cannot_print ("csv all.fnl");
  assert_cannot_print ("memory all.fnl --save -");
  assert_cannot_print ("render all.fnl --size 640x480 -o -");
}

/* A limit on the size of files stands in for a full disk. */
static void
test_nowhere_to_save (void)
{
  write_all ();

  for (gsize i = 0; i < G_N_ELEMENTS (writers); i++)
    {
      const char *file = writers[i].file;
      g_autoptr (FnlTestRun) result = runf (
          0,
          "rm -rf in; mkdir in; echo old >in/%s; (ulimit -f 0; cli %s in/%s >/dev/null); echo $?; ls -A in; cat in/*",
          file, writers[i].command, file);
      g_autofree char *expected = g_strdup_printf ("3\n%s\nold\n", file);

      g_assert_cmpstr (result->out, ==, expected);
      g_assert_nonnull (strstr (result->err, "File too large"));
    }
}

#define COMMAS                                                                                     \
  "export LC_ALL= LANG=C.UTF-8 LC_NUMERIC=de_DE.UTF-8 LOCPATH='" LOCALE_DIR "':/usr/lib/locale; "

static void
assert_same_with_commas (const char *script)
{
  g_autoptr (FnlTestRun) points = run (script, 0);
  g_autoptr (FnlTestRun) commas = runf (0, COMMAS "%s", script);

  g_assert_cmpstr (points->out, !=, "");
  g_assert_cmpstr (points->out, ==, commas->out);
}

static void
test_decimal_commas (void)
{
  write_all ();
  assert_output (COMMAS "cli info game.fnl", 0, "*640,0 ms*");

  for (gsize i = 0; i < G_N_ELEMENTS (reports); i++)
    {
      g_autofree char *script = g_strdup_printf ("cli %s --format json", reports[i]);

      assert_same_with_commas (script);
    }

  assert_same_with_commas ("cli stats all.fnl --from 1.5ms --to 0.0255s --format csv");
  assert_same_with_commas ("cli check all.fnl --budgets all.ini --format junit");
  assert_same_with_commas ("cli convert all.fnl -o out.json && cat out.json");
  assert_same_with_commas ("cli memory all.fnl --save - && cli csv all.fnl");
  assert_same_with_commas ("cli render all.fnl --size 640x480 -o out.svg && head -n 2 out.svg");
}

/* The replay of the fuzzer's seeds cuts them at every byte; here the program's answer counts. */
static void
test_fixture (gconstpointer name)
{
  g_autofree char *path = g_test_build_filename (G_TEST_DIST, "fuzz", "seeds", name, NULL);
  g_autofree char *quoted = g_shell_quote (path);
  g_autofree char *convert = g_strdup_printf ("cli convert %s -o out.fnl && cksum out.fnl", quoted);
  g_autoptr (FnlTestRun) cuts = runf (
      0,
      "for part in 9 2; do head -c $(($(wc -c <%s) / part)) %s | cli info - >/dev/null 2>error; status=$?; [ $status = 0 ] || { [ $status = 3 ] && [ -s error ]; } || exit 1; done",
      quoted, quoted);

  assert_same_with_commas (convert);
}

void
add_bad_input_tests (void)
{
  static const char *const fixtures[] = {
    "fnl/1.fnl",
    "utrace/1.utrace",
    "tracy/1.tracy",
    "chrome-json/1.json",
    "perfetto/1.pftrace",
    "vma/1.json",
    "o3de-profile/1.json",
    "o3de-gpu-memory-json/1.json",
    "o3de-gpu-memory-csv/1.csv",
    "unreal-csv/1.csv",
    "presentmon/2.csv",
    "mangohud/1.csv",
    "mangohud-summary/1.csv",
    "front/1.json.gz",
    "front/2.json.zst",
  };

  g_test_add_func ("/bad-input/names/reports", test_names_in_reports);
  g_test_add_func ("/bad-input/names/files", test_names_in_files);
  g_test_add_func ("/bad-input/names/terminal", test_names_in_terminal);
  g_test_add_func ("/bad-input/nowhere-to-print", test_nowhere_to_print);
  g_test_add_func ("/bad-input/nowhere-to-save", test_nowhere_to_save);
  g_test_add_func ("/bad-input/decimal-commas", test_decimal_commas);

  for (gsize i = 0; i < G_N_ELEMENTS (fixtures); i++)
    {
      g_autofree char *path = g_strconcat ("/bad-input/cuts-and-commas/", fixtures[i], NULL);

      g_test_add_data_func (path, fixtures[i], test_fixture);
    }
}
