/* The limits of docs/limits.md, as the program shows them, in little memory. */

#include "config.h"

#include "fnl-prologue.h"
#include "fnl-test-protobuf.h"
#include "fnl-test-utrace.h"
#include "fnl-wire-codec.h"
#include "test-cli.h"

/* A sanitizer reserves terabytes of addresses, so it cannot run under such a limit. */
#if SANITIZED
#define LITTLE_MEMORY ""
#else
#define LITTLE_MEMORY "ulimit -v 1000000; export MALLOC_ARENA_MAX=2; "
#endif

/* `many N TEXT` prints TEXT N times, with its number for each @; `fill N C` prints N of C. */
#define TOOLS                                                                                      \
  "many () { seq $1 | sed \"s/.*/$(printf %s \"$2\" | tr \"@'\" '&\"')/\"; }; "                    \
  "fill () { head -c $1 /dev/zero | tr '\\0' \"$2\"; }; "                                          \
  "json () { printf %s \"$1\" | tr \"'\" '\"'; }; "

#define SPAN "json \"[{'ph':'X','name':'A','ts':0,'dur':1},\"; "
#define OPEN_SPAN SPAN "json \"{'ph':'X','ts':2,'dur':1,"
#define ZEROS(size) "head -c " size " /dev/zero"

typedef struct
{
  const char *name;
  const char *input;
  int status;
  const char *message;
  void (*write) (GByteArray *bytes); /* what the input finds in the file `written` */
} Limit;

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

static void
write_deep_annotation (GByteArray *bytes)
{
  g_autoptr (GString) notation = g_string_new ("1{8:1 10:1 11{9:3 23'I' 4{10'a' ");

  for (guint i = 0; i < 500; i++)
    g_string_append (notation, "12{");
  for (guint i = 0; i < 500 + 3; i++)
    g_string_append_c (notation, '}');

  fnl_test_put_fields (bytes, notation->str);
}

static void
write_extra_values (GByteArray *bytes)
{
  fnl_test_put_fields (
      bytes,
      "1{10:1 60{1:1 2'C' 8{}}} 1{8:1 10:1 11{9:3 23'I' 31[1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1] 12[1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1]}}");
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

static void
write_utrace (GByteArray *bytes, const char *script)
{
  g_autoptr (GBytes) built = fnl_test_utrace_build (7, 4096, script);

  g_byte_array_append (bytes, g_bytes_get_data (built, NULL), g_bytes_get_size (built));
}

/* Each thread has a packet of one byte that claims to unpack to 64 KiB. */
static void
write_false_sizes (GByteArray *bytes)
{
  write_utrace (bytes, "2 batch 10+1 20-");

  for (guint thread = 3; thread < 16000; thread++)
    g_byte_array_append (
        bytes, (const guint8[]){ 7, 0, thread & 0xff, thread >> 8 | 0x80, 0xff, 0xff, 0 }, 7);
}

static void
write_deep_coroutine (GByteArray *bytes)
{
  write_utrace (bytes, "2 batch 10+1 20- 30r65");
}

static const Limit limits[] = {
  { "time", SPAN "json \"{'ph':'X','ts':5e15,'dur':1}]\"", 0, "*bad-time × 1]*" },
  { "depth", SPAN "many 4100 \"{'ph':'B','tid':2,'ts':@},\"", 0, "*too-deep × 4]*" },
  { "lanes", SPAN "many 4100 \"{'ph':'X','tid':2,'ts':@,'dur':9000},\"", 0,
    "*too-many-lanes × 4]*" },
  { "tracks", SPAN "many 65540 \"{'ph':'X','tid':@,'ts':@,'dur':1},\"", 0, "*too-many-tracks*" },
  { "name", OPEN_SPAN "'name':'\"; fill 70000 n; json \"'}]\"", 0, "*text-too-long*" },
  { "arguments", OPEN_SPAN "'args':{'a':[\"; many 200000 @,; json '1]}}]'", 0,
    "*arguments-too-large*" },
  { "chrome-depth", OPEN_SPAN "'args':{'a':\"; fill 100000 [; fill 100000 ]; json '}}]'", 0,
    "*bad-json*" },
  { "chrome-event", OPEN_SPAN "'name':'\"; fill 270000000 n", 0, "*bad-json*" },
  { "capture-depth",
    "json \"{'Pools':[{'PoolName':'P','MemoryType':'Device','x':\"; fill 100000 [; fill 100000 ]; json '}]}'",
    3, "*512*" },
  { "expansion", "{ " SPAN "fill 100000000 ' '; } | zstd -q", 3, "*1*000 times*" },
  { "zstd-window", "{ " SPAN "} | zstd -q --long=28", 3, "*too much memory*" },
  { "layers", "{ " SPAN "} | gzip | gzip", 3, "*not a trace*" },
  { "packet",
    "cat \"$G_TEST_SRCDIR/fuzz/seeds/perfetto/1.pftrace\"; printf '\\n\\377\\377\\377\\377\\17'; " ZEROS (
        "1000"),
    0, "*bad-packet*" },
  { "annotations", "cat written", 0, "", write_deep_annotation },
  { "extra-values", "cat written", 0, "*bad-sample × 1]*", write_extra_values },
  { "block", "cat written", 0, "*warning: *byte 16*", write_large_block },
  { "kinds-of-problem", "cat written", 0, "*[other × *", write_kinds_of_problem },
  { "false-sizes", "cat written", 0, "*bad-packet × 15,997]*", write_false_sizes },
  { "coroutine", "cat written", 0, "*bad-event × 1]*", write_deep_coroutine },
  { "preamble", "many 200 @; printf 'fps,frametime\\n100,10\\n'", 3, "*not a trace*" },
  { "row", "echo EVENTS,FrameTime; fill 5000000 1", 3, "*4*MiB*" },
  { "columns", "echo EVENTS,FrameTime; many 70000 ,@ | tr -d '\\n'; echo", 3, "*65*536*" },
};

static void
test_limit (gconstpointer data)
{
  const Limit *limit = data;
  g_autofree char *script =
      g_strdup_printf ("%s { %s; } >input; %s cli info input --format csv 2>&1 >/dev/null", TOOLS,
                       limit->input, LITTLE_MEMORY);

  if (limit->write != NULL)
    {
      g_autofree char *path = fnl_test_dup_scratch_path ("written");
      g_autoptr (GByteArray) bytes = g_byte_array_new ();

      limit->write (bytes);
      g_assert_true (g_file_set_contents (path, (const char *) bytes->data, bytes->len, NULL));
    }

  assert_output (script, limit->status, limit->message);
}

/* Each would take frames times rows: minutes, for a small file. */
static void
test_effort (void)
{
  static const char *const commands[] = {
    "cli stats deep --frame-marker F --per game-frame",
    "cli limiter deep --frame-marker F",
    "cli compare deep deep --frame-marker F",
    "cli csv deep --frame-marker F",
    "cli check deep --frame-marker F --budgets timer.ini",
    "cli csv wide",
    "cli check wide --budgets stat.ini",
  };

  assert_output (
      TOOLS
      "{ " SPAN "many 12000 \"{'ph':'X','name':'F','ts':@0,'dur':10},\";"
      " many 4000 \"{'ph':'X','tid':2,'ts':0,'dur':99@000},\" ; json \"{'ph':'i','ts':0}]\"; } >deep;"
      "{ printf EVENTS,FrameTime; many 9000 ,c@ | tr -d '\\n'; echo; many 9001 ,1 | tr -d '\\n'; echo; many 9000 ,1; } >wide;"
      "printf '[settings]\\nallow_lossy = true\\n[timer *]\\nmax = 1s\\n' >timer.ini; sed s/timer/stat/ timer.ini >stat.ini;"
      "cli stats deep --frame-marker F --per game-frame --to 100us",
      0, "Frames  *9\n*");

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    assert_failure (commands[i], 3, "*times rows of spans or series*");
}

#if !SANITIZED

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
  for (gsize i = 0; i < G_N_ELEMENTS (limits); i++)
    {
      g_autofree char *path = g_strconcat ("/limits/", limits[i].name, NULL);

      g_test_add_data_func (path, &limits[i], test_limit);
    }

  g_test_add_func ("/limits/effort", test_effort);
#if !SANITIZED
  g_test_add_func ("/limits/out-of-memory", test_out_of_memory);
#endif
}
