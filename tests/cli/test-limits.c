/* The limits of docs/limits.md, as the program shows them, in little memory. */

#include "config.h"

#include <stdio.h>

#include "fnl-wire-codec.h"
#include "fnl/fnl-prologue.h"
#include "test-cli.h"

/* The start of a Chrome trace with one span, and the same with the start of a second span. */
#define SPAN "[{'ph':'X','name':'A','ts':0,'dur':1},"
#define OPEN_SPAN SPAN "{'ph':'X','ts':2,'dur':1,"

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
  { "time", PIECES ({ SPAN "{'ph':'X','ts':5e15,'dur':1}]" }), 0, "*bad-time × 1]*" },
  { "depth", PIECES ({ SPAN }, { "{'ph':'B','tid':2,'ts':@},\n", 4100 }), 0,
    "*4096 levels*too-deep × 4]*" },
  { "lanes", PIECES ({ SPAN }, { "{'ph':'X','tid':2,'ts':@,'dur':9000},\n", 4100 }), 0,
    "*4096 overlap*too-many-lanes × 4]*" },
  { "tracks", PIECES ({ SPAN }, { "{'ph':'X','tid':@,'ts':@,'dur':1},\n", 65540 }), 0,
    "*65536 tracks*too-many-tracks*" },
  { "name", PIECES ({ OPEN_SPAN "'name':'" }, { "n", 70000 }, { "'}]" }), 0,
    "*65536 bytes*text-too-long*" },
  { "arguments", PIECES ({ OPEN_SPAN "'args':{'a':[" }, { "@,\n", 200000 }, { "1]}}]" }), 0,
    "*arguments-too-large*" },
  { "added-arguments",
    PIECES ({ "[{'ph':'B','ts':0,'args':{'a':1}},{'ph':'E','ts':1,'args':{'b':'" },
            { "n", 9000 },
            { "'}}]" }),
    0, "*arguments-too-large × 1]*" },
  { "kinds-of-problem", NULL, 0, "*[other × *", write_kinds_of_problem },
  { "series", NULL, 0, "256\n256\n", write_long_series,
    "cli csv input --summary --format csv >out; for c in C Z; do tr -cd $c <out | wc -c; done" },
  { "picture", NULL, 2, "*--size: * to 16384x16384\n",
    .command = "cli render game.fnl -o out.png --size 16385x480" },
  { "block", NULL, 0, "*warning: *byte 16*damaged-block*", write_large_block },
  { "expansion", PIECES ({ SPAN }, { " ", 100000000 }), 3, "*1*000 times*", .filter = "zstd -q" },
  { "zstd-window", PIECES ({ SPAN }), 3, "*too much memory*", .filter = "zstd -q --long=28" },
  { "layers", PIECES ({ SPAN }), 3, "*not a trace*", .filter = "gzip | gzip" },
};

#define COUNTER "{'ph':'C','ts':0,'args':{'value':1},"
#define POOL(size)                                                                                 \
  "{'PoolName':'P','MemoryType':'Host','BudgetInBytes':0,'TotalResidentInBytes':" size             \
  ",'UsedResidentInBytes':0,'Fragmentation':0,'UniqueAllocationsInBytes':0,'BuffersList':[],'ImagesList':[]}"
#define DETAILS "cli info input --section details --format csv >out; wc -l <out"

static const Limit json_limits[] = {
  { "head", PIECES ({ " ", 70000 }, { SPAN }), 3, "*not a trace*" },
  { "late-events", PIECES ({ "{'a':'" }, { "n", 70000 }, { "','traceEvents':" SPAN "]}" }), 0,
    "*CPU spans  *1\n*", .command = "cli info input" },
  { "chrome-depth",
    PIECES ({ OPEN_SPAN "'args':{'a':" }, { "[", 100000 }, { "]", 100000 }, { "}}]" }), 0,
    "*512 deep*bad-json*" },
  { "chrome-event", PIECES ({ OPEN_SPAN "'name':'" }, { "n", 270000000 }), 0,
    "*256 MiB*bad-json*" },
  { "capture-depth",
    PIECES ({ "{'Pools':[{'PoolName':'P','MemoryType':'Device','x':" },
            { "[", 100000 },
            { "]", 100000 },
            { "}]}" }),
    3, "*512 deep*" },
  { "capture-value", PIECES ({ "{'Total':{'x':'" }, { "n", 270000000 }), 3, "*256 MiB*" },
  { "details", PIECES ({ "{" }, { "'k@':1,\n", 203 }, { "'traceEvents':[]}" }), 0,
    "*200 details*detail-not-shown × 3]\n201\n", .command = DETAILS },
  { "long-detail",
    PIECES ({ "{'a':'" }, { "n", 4096 }, { "','b':'" }, { "n", 4097 }, { "','traceEvents':[]}" }),
    0, "*byte 4,109 *4 KiB*detail-not-shown × 1]\n2\n", .command = DETAILS },
  { "counter-names",
    PIECES ({ "[" COUNTER "'id':'','name':'" },
            { "n", 256 },
            { "'}," COUNTER "'id':'','name':'" },
            { "n", 256 },
            { "a'}," COUNTER "'id':'','name':'" },
            { "n", 256 },
            { "b'}," COUNTER "'name':'c','id':'" },
            { "n", 256 },
            { "a'}," COUNTER "'name':'c','id':'" },
            { "n", 256 },
            { "b'}," }),
    0, "*256 bytes*text-too-long × 4]\n6\n",
    .command = "printf '[counter *]\\nmax = 1' >b.ini; "
               "cli check input --budgets b.ini --format csv >out; wc -l <out" },
  { "sum-of-sizes", PIECES ({ "{'Pools':[" POOL ("9223372036854775807") "," POOL ("1") "]}" }), 3,
    "*past 8 EiB*" },
};

#define PRESENTS "Application,ProcessID,MsBetweenPresents\n"
#define FRAME_LOG "fps,frametime\n100,10\n"

/* Each row opens a quote that never closes. Together they are longer than a quoted cell may be. */
static void
write_open_quotes (GByteArray *bytes)
{
  g_autofree char *name = g_strnfill (200, 'n');
  g_autoptr (GString) text = g_string_new (PRESENTS);

  for (guint i = 0; i < 2000; i++)
    g_string_append_printf (text, "\"a%s,1,5\n", name);
  g_byte_array_append (bytes, (const guint8 *) text->str, text->len);
}

static const Limit csv_limits[] = {
  { "preamble", PIECES ({ "@\n", 200 }, { FRAME_LOG }), 3, "*not a trace*" },
  { "long-preamble", PIECES ({ "n", 70000 }, { "\n" FRAME_LOG }), 3, "*not a trace*" },
  { "row", PIECES ({ "EVENTS,FrameTime\n" }, { "1", 5000000 }), 3, "*Line 2: *4 MiB*" },
  { "quoted-cell",
    PIECES ({ PRESENTS "'a," }, { "n", 65000 }, { "',1,5\n'a," }, { "n", 66000 }, { "',1,5\n" }), 0,
    "*Line 3: *4 cells*bad-row × 1]\n" },
  { "open-quotes", NULL, 0, "*Frames  *2,000\n*", write_open_quotes, "cli frames input" },
  { "columns", PIECES ({ "EVENTS,FrameTime\n" }, { ",@", 70000 }, { "\n" }), 3, "*65*536*" },
};

/* Some inputs are hundreds of megabytes of one character. */
static void
put_run (FILE *file, char character, gsize length)
{
  char block[1 << 16];

  memset (block, character, sizeof block);
  for (gsize done = 0; done < length; done += sizeof block)
    fwrite (block, 1, MIN (sizeof block, length - done), file);
}

static void
put_piece (FILE *file, const Piece *piece)
{
  g_autofree char *text = g_strdelimit (g_strdup (piece->text), "'", '"');
  guint n_times = MAX (piece->n_times, 1);

  if (strlen (text) == 1 && *text != '@')
    {
      put_run (file, *text, n_times);
      return;
    }

  for (guint number = 1; number <= n_times; number++)
    for (const char *at = text; *at != '\0'; at++)
      if (*at == '@')
        fprintf (file, "%u", number);
      else
        fputc (*at, file);
}

/* Adds to the file @name in the folder where scripts run. */
static void
append_pieces (const char *name, const Piece *pieces)
{
  g_autofree char *path = fnl_test_dup_scratch_path (name);
  FILE *file = fopen (path, "ab");

  g_assert_nonnull (file);
  for (const Piece *piece = pieces; piece->text != NULL; piece++)
    put_piece (file, piece);
  g_assert_false (ferror (file));
  g_assert_no_errno (fclose (file));
}

static void
test_limit (gconstpointer data)
{
  const Limit *limit = data;
  g_autofree char *script = g_strdup_printf (
      FNL_TEST_LITTLE_MEMORY "{ %s; } 2>&1",
      limit->command != NULL ? limit->command : "cli info input --format csv >/dev/null");

  if (limit->write != NULL)
    {
      g_autofree char *path = fnl_test_dup_scratch_path ("input");
      g_autoptr (GByteArray) bytes = g_byte_array_new ();

      limit->write (bytes);
      g_assert_true (g_file_set_contents (path, (const char *) bytes->data, bytes->len, NULL));
    }

  if (limit->pieces != NULL)
    append_pieces ("input", limit->pieces);

  if (limit->filter != NULL)
    {
      g_autofree char *filtering =
          g_strdup_printf ("cat input | %s >filtered && mv filtered input", limit->filter);

      assert_output (filtering, 0, "");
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
  append_pieces (
      "short",
      PIECES (
          { SPAN },
          { "{'ph':'X','name':'F','ts':@0,'dur':10},{'ph':'X','name':'Job','tid':1@,'ts':@1,'dur':2},\n",
            7000 },
          { "{'ph':'X','ts':10,'dur':1},\n", 4000 }, { "{'ph':'i','ts':0}]" }));

  assert_output ("cli stats short --frame-marker F --per game-frame --filter Job", 0,
                 "*Job *7,000 *");
  assert_output ("cli limiter short --frame-marker F", 0, "*100.0%*");
  assert_output ("cli explain short --frame-marker F", 0, "Verdict*");
}

static void
test_empty_sheet (void)
{
  append_pieces ("wide", PIECES ({ "EVENTS,FrameTime" }, { ",c@", 9000 }, { "\n" }, { ",1", 9001 },
                                 { "\n" }, { ",1\n", 9000 }));
  append_pieces ("stat.ini", PIECES ({ "[settings]\nallow_lossy = true\n[stat *]\nmax = 1s\n" }));

  assert_failure ("cli csv wide", 3, "*times series*");
  assert_failure ("cli check wide --budgets stat.ini", 3, "*times series*");
}

#if FNL_TEST_LIMITS_MEMORY

/* Whichever allocation is the first to fail, the answer is the same. */
static void
test_out_of_memory (void)
{
  append_pieces ("long-name", PIECES ({ OPEN_SPAN "'name':'" }, { "n", 250000000 }));
  assert_failure ("ulimit -v 200000; cli info - <long-name", 3, "*: Out of memory\n");

  /* sed makes a span of each number, for only as long as the program reads. */
  append_pieces ("start", PIECES ({ SPAN }));
  append_pieces ("spans.sed", PIECES ({ "s/.*/{'ph':'X','name':'&','tid':&,'ts':&,'dur':1},/" }));
  for (guint megabytes = 120; megabytes < 180; megabytes += 11)
    {
      g_autofree char *script = g_strdup_printf (
          "{ cat start; seq 9000000 | sed -f spans.sed; } 2>/dev/null | (ulimit -v %u000; cli info -)",
          megabytes);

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
