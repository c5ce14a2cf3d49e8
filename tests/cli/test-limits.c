/* The limits of docs/limits.md, as the program shows them, in little memory. */

#include "config.h"

#include "fnl-prologue.h"
#include "fnl-wire-codec.h"
#include "test-cli.h"

/* `many N TEXT` prints TEXT N times, with its number for each @; `fill N C` prints N of C. */
#define TOOLS                                                                                      \
  "many () { seq $1 | sed \"s/.*/$(printf %s \"$2\" | tr \"@'\" '&\"')/\"; }; "                    \
  "fill () { head -c $1 /dev/zero | tr '\\0' \"$2\"; }; "                                          \
  "json () { printf %s \"$1\" | tr \"'\" '\"'; }; "

#define SPAN "json \"[{'ph':'X','name':'A','ts':0,'dur':1},\"; "
#define OPEN_SPAN SPAN "json \"{'ph':'X','ts':2,'dur':1,"

static void
write_kinds_of_problem (GByteArray *bytes)
{
  FnlWireOutput output = fnl_wire_output_for_bytes (bytes);

  fnl_wire_write_header (&output);
  for (guint i = 0; i < 300; i++)
    {
      g_autofree char *code = g_strdup_printf ("kind-%u", i);

      fnl_wire_write_record (&output, FNL_WIRE_BLOCK_DEFINITIONS, 0,
                             FNL_WIRE_RECORD (FNL_WIRE_PROBLEM, FNL_WIRE_NUMBERS (1),
                                              FNL_WIRE_STRINGS (code, "Odd.")));
    }
}

/* Its header is sound, but for a size of 4 GiB. */
static void
write_large_block (GByteArray *bytes)
{
  FnlWireOutput output = fnl_wire_output_for_bytes (bytes);
  guint8 *header;

  fnl_wire_write_header (&output);
  fnl_wire_write_mark (&output, FNL_WIRE_BLOCK_EVENTS, 0);
  fnl_wire_write_mark (&output, FNL_WIRE_BLOCK_END, 0);

  header = bytes->data + FNL_WIRE_HEADER_SIZE;
  memset (header + 12, 0xff, 8);
  memcpy (header + 32, &(guint32){ GUINT32_TO_LE (fnl_wire_checksum (header, 32)) }, 4);
}

/* A stat and its category, whose names have 300 characters. */
static void
write_long_series (GByteArray *bytes)
{
  FnlWireOutput output = fnl_wire_output_for_bytes (bytes);
  g_autofree char *category = g_strnfill (300, 'C');
  g_autofree char *stat = g_strnfill (300, 'Z');

  fnl_wire_write_header (&output);
  fnl_wire_write_record (
      &output, FNL_WIRE_BLOCK_DEFINITIONS, 0,
      FNL_WIRE_RECORD (FNL_WIRE_STAT_CATEGORY, FNL_WIRE_NUMBERS (1), FNL_WIRE_STRINGS (category)));
  fnl_wire_write_record (
      &output, FNL_WIRE_BLOCK_DEFINITIONS, 0,
      FNL_WIRE_RECORD (FNL_WIRE_STAT, FNL_WIRE_NUMBERS (1, 1), FNL_WIRE_STRINGS (stat)));
  fnl_wire_write_record (&output, FNL_WIRE_BLOCK_EVENTS, 0,
                         FNL_WIRE_RECORD (FNL_WIRE_FRAME, FNL_WIRE_NUMBERS (10)));
  fnl_wire_write_record (
      &output, FNL_WIRE_BLOCK_EVENTS, 5,
      FNL_WIRE_RECORD (FNL_WIRE_STAT_INT, FNL_WIRE_NUMBERS (1, 0, 2), .thread = 1));
  fnl_wire_write_mark (&output, FNL_WIRE_BLOCK_END, 10);
}

static const Limit general_limits[] = {
  { "time", SPAN "json \"{'ph':'X','ts':5e15,'dur':1}]\"", 0, "*bad-time × 1]*" },
  { "depth", SPAN "many 4100 \"{'ph':'B','tid':2,'ts':@},\"", 0, "*4096 levels*too-deep × 4]*" },
  { "lanes", SPAN "many 4100 \"{'ph':'X','tid':2,'ts':@,'dur':9000},\"", 0,
    "*4096 overlap*too-many-lanes × 4]*" },
  { "tracks", SPAN "many 65540 \"{'ph':'X','tid':@,'ts':@,'dur':1},\"", 0,
    "*65536 tracks*too-many-tracks*" },
  { "name", OPEN_SPAN "'name':'\"; fill 70000 n; json \"'}]\"", 0, "*65536 bytes*text-too-long*" },
  { "arguments", OPEN_SPAN "'args':{'a':[\"; many 200000 @,; json '1]}}]'", 0,
    "*arguments-too-large*" },
  { "added-arguments",
    "json \"[{'ph':'B','ts':0,'args':{'a':1}},{'ph':'E','ts':1,'args':{'b':'\"; fill 9000 n; json \"'}}]\"",
    0, "*arguments-too-large × 1]*" },
  { "kinds-of-problem", "cat written", 0, "*[other × *", write_kinds_of_problem },
  { "series", "cat written", 0, "256\n256\n", write_long_series,
    "cli csv input --summary --format csv >out; for c in C Z; do tr -cd $c <out | wc -c; done" },
  { "picture", "cat game.fnl", 2, "*--size: * to 16384x16384\n", NULL,
    "cli render input -o out.png --size 16385x480" },
  { "block", "cat written", 0, "*warning: *byte 16*damaged-block*", write_large_block },
  { "expansion", "{ " SPAN "fill 100000000 ' '; } | zstd -q", 3, "*1*000 times*" },
  { "zstd-window", "{ " SPAN "} | zstd -q --long=28", 3, "*too much memory*" },
  { "layers", "{ " SPAN "} | gzip | gzip", 3, "*not a trace*" },
};

#define COUNTER(name, id)                                                                          \
  "json \"{'ph':'C','ts':0,'args':{'value':1},'name':'" name "','id':'" id "'},\"; "
#define POOL(size)                                                                                 \
  "{'PoolName':'P','MemoryType':'Host','BudgetInBytes':0,'TotalResidentInBytes':" size             \
  ",'UsedResidentInBytes':0,'Fragmentation':0,'UniqueAllocationsInBytes':0,'BuffersList':[],'ImagesList':[]}"
#define DETAILS "cli info input --section details --format csv >out; wc -l <out"

static const Limit json_limits[] = {
  { "head", "fill 70000 ' '; " SPAN ":", 3, "*not a trace*" },
  { "late-events", "json \"{'a':'\"; fill 70000 n; json \"','traceEvents':\"; " SPAN "json ']}'", 0,
    "*CPU spans  *1\n*", NULL, "cli info input" },
  { "chrome-depth", OPEN_SPAN "'args':{'a':\"; fill 100000 [; fill 100000 ]; json '}}]'", 0,
    "*512 deep*bad-json*" },
  { "chrome-event", OPEN_SPAN "'name':'\"; fill 270000000 n", 0, "*256 MiB*bad-json*" },
  { "capture-depth",
    "json \"{'Pools':[{'PoolName':'P','MemoryType':'Device','x':\"; fill 100000 [; fill 100000 ]; json '}]}'",
    3, "*512 deep*" },
  { "capture-value", "json \"{'Total':{'x':'\"; fill 270000000 n", 3, "*256 MiB*" },
  { "details", "json '{'; many 203 \"'k@':1,\"; json \"'traceEvents':[]}\"", 0,
    "*200 details*detail-not-shown × 3]\n201\n", NULL, DETAILS },
  { "long-detail", "json \"{'a':'$(fill 4096 n)','b':'$(fill 4097 n)','traceEvents':[]}\"", 0,
    "*byte 4,109 *4 KiB*detail-not-shown × 1]\n2\n", NULL, DETAILS },
  { "counter-names",
    "n=$(fill 256 n); json [; " COUNTER ("$n", "") COUNTER ("${n}a", "") COUNTER ("${n}b", "")
        COUNTER ("c", "${n}a") COUNTER ("c", "${n}b") "printf '[counter *]\\nmax = 1' >b.ini",
    0, "*256 bytes*text-too-long × 4]\n6\n", NULL,
    "cli check input --budgets b.ini --format csv >out; wc -l <out" },
  { "sum-of-sizes", "json \"{'Pools':[" POOL ("9223372036854775807") "," POOL ("1") "]}\"", 3,
    "*past 8 EiB*" },
};

#define PRESENTS "echo Application,ProcessID,MsBetweenPresents; "

static const Limit csv_limits[] = {
  { "preamble", "many 200 @; printf 'fps,frametime\\n100,10\\n'", 3, "*not a trace*" },
  { "long-preamble", "fill 70000 n; printf '\\nfps,frametime\\n100,10\\n'", 3, "*not a trace*" },
  { "row", "echo EVENTS,FrameTime; fill 5000000 1", 3, "*Line 2: *4 MiB*" },
  { "quoted-cell",
    PRESENTS "json \"'a,$(fill 65000 n)',1,5\"; echo; json \"'a,$(fill 66000 n)',1,5\"; echo", 0,
    "*Line 3: *4 cells*bad-row × 1]\n" },
  { "open-quotes", PRESENTS "many 2000 \"'a$(fill 200 n),1,5\"", 0, "*Frames  *2,000\n*", NULL,
    "cli frames input" },
  { "columns", "echo EVENTS,FrameTime; many 70000 ,@ | tr -d '\\n'; echo", 3, "*65*536*" },
};

static void
test_limit (gconstpointer data)
{
  const Limit *limit = data;
  g_autofree char *script = g_strdup_printf (
      "%s { %s; } >input; %s { %s; } 2>&1", TOOLS, limit->input, FNL_TEST_LITTLE_MEMORY,
      limit->command != NULL ? limit->command : "cli info input --format csv >/dev/null");

  if (limit->write != NULL)
    {
      g_autofree char *path = fnl_test_dup_scratch_path ("written");
      g_autoptr (GByteArray) bytes = g_byte_array_new ();

      limit->write (bytes);
      g_assert_true (g_file_set_contents (path, (const char *) bytes->data, bytes->len, NULL));
    }

  assert_output (script, limit->status, limit->message);
}

void
add_limits (const char *group, const Limit *limits, gsize n_limits)
{
  for (gsize i = 0; i < n_limits; i++)
    {
      g_autofree char *path = g_strdup_printf ("/limits/%s/%s", group, limits[i].name);

      g_test_add_data_func (path, &limits[i], test_limit);
    }
}

/* One short thread in each frame, and one lane that is very deep for a moment. */
static void
test_threads_that_come_and_go (void)
{
  assert_output (
      TOOLS "{ " SPAN "many 7000 \"{'ph':'X','name':'F','ts':@0,'dur':10},"
            "{'ph':'X','name':'Job','tid':1@,'ts':@1,'dur':2},\";"
            " many 4000 \"{'ph':'X','ts':10,'dur':1},\" ; json \"{'ph':'i','ts':0}]\"; } >short;"
            "cli stats short --frame-marker F --per game-frame --filter Job",
      0, "*Job *7,000 *");
  assert_output ("cli limiter short --frame-marker F", 0, "*100.0%*");
  assert_output ("cli explain short --frame-marker F", 0, "Verdict*");
}

static void
test_empty_sheet (void)
{
  assert_output (
      TOOLS
      "{ printf EVENTS,FrameTime; many 9000 ,c@ | tr -d '\\n'; echo; many 9001 ,1 | tr -d '\\n'; echo; many 9000 ,1; } >wide;"
      "printf '[settings]\\nallow_lossy = true\\n[stat *]\\nmax = 1s\\n' >stat.ini",
      0, "");
  assert_failure ("cli csv wide", 3, "*times series*");
  assert_failure ("cli check wide --budgets stat.ini", 3, "*times series*");
}

#if FNL_TEST_LIMITS_MEMORY

/* Whichever allocation is the first to fail, the answer is the same. */
static void
test_out_of_memory (void)
{
  assert_failure (TOOLS
                  "{ " OPEN_SPAN
                  "'name':'\"; fill 250000000 n; } 2>/dev/null | (ulimit -v 200000; cli info -)",
                  3, "*: Out of memory\n");

  for (guint megabytes = 120; megabytes < 180; megabytes += 11)
    {
      g_autofree char *script = g_strdup_printf (
          "%s { %s many 9000000 \"{'ph':'X','name':'@','tid':@,'ts':@,'dur':1},\"; } 2>/dev/null | (ulimit -v %u000; cli info -)",
          TOOLS, SPAN, megabytes);

      assert_failure (script, 3, "*: Out of memory\n");
    }

  assert_output (
      "mkdir in; echo old >in/big.png; (ulimit -v 300000; cli render game.fnl --size 16000x16000 -o in/big.png); echo $?; ls -A in; cat in/*",
      0, "3\nbig.png\nold\n");
}

#endif

void
add_limit_tests (void)
{
  add_limits ("any", general_limits, G_N_ELEMENTS (general_limits));
  add_limits ("json", json_limits, G_N_ELEMENTS (json_limits));
  add_limits ("csv", csv_limits, G_N_ELEMENTS (csv_limits));

  g_test_add_func ("/limits/threads-that-come-and-go", test_threads_that_come_and_go);
  g_test_add_func ("/limits/empty-sheet", test_empty_sheet);
#if FNL_TEST_LIMITS_MEMORY
  g_test_add_func ("/limits/out-of-memory", test_out_of_memory);
#endif
}
