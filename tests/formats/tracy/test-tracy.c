/* Made-up .tracy files: what each section becomes, and bad input. */

#include "config.h"

#include "test-tracy.h"

#include "export/fnl-export.h"
#include "fnl-error.h"
#include "fnl-test-tracy.h"

#define SOURCE FNL_TEST_TRACY_SOURCE
#define THREAD(id) " " #id " 0 0 0:1 0:4 "
#define NO_LISTS " 0 0 0 "

static const char *const texts[] = {
  "Outer",
  "Inner",
  "Main",
  "Worker",
  "first\n12 [0xc]\n13\n255 [0xff]",
  "Alias",
  "Scene",
  "Audio",
  "hello",
  "Memory",
  "Queue",
  "World::step(float) const",
  "main",
  "/opt/game",
  "Boom\nat 0x0\n",
  NULL,
};

/* Thread 1 waits inside “Inner” for a lock that thread 2 holds, takes it once more when it is free,
 * and ends in an open zone. */
static const FnlTestTracyFile game = {
  .host = "'OS: Linux\nUser: someone@somewhere\nCPU: Fast\n'",
  .frames = "2  0 1:1 5  0 -1:4 10 -1:4 90 -1:4 100 -1:4 100 -1:4"
            "   8 0:1 2  110 20 -1:4 70 -201 -1:4",
  .texts = texts,
  .thread_names = "2  1 3  2 4",
  .sources = "2" SOURCE (0) SOURCE (1),
  .locks = "1  5:4 7:3 0:2 0:1 1:1 100 0  2 1 2  9"
           "  5 0:2 1:1 0:1  1 0:2 1:1 1:1  19 0:2 0:1 0:1  20 0:2 1:1 2:1  2 0:2 0:1 1:1"
           "  1 0:2 0:1 2:1  10 0:2 0:1 0:1  1 0:2 0:1 1:1  1 0:2 0:1 2:1",
  .messages = "1  900 130 9 2:1 -1:4 0:3 0:1 3:1",
  .extras = "2  0:3 0:3 0:3 0:3  0:3 5:3 6:3 0:3",
  .threads = "2" THREAD (1) "2:4  -1:2 100 0:4 1:4  -2:2 20 1:4 0:4 30  50  -1:2 10 0:4 0:4 -211"
                            "  1 900  1 124 1:3  2 110 1:3 14 1:3" THREAD (
                                2) "1:4  -2:2 101 0:4 0:4 49" NO_LISTS,
  .gpu = "1  0 1:1 2 1.0:4 2:1 11:3 0  0  1 1  1  110 160 -1:2 0:3 0:2 1"
         "  1 5 -2:2 0:3 0:2 0  1 10 0:2  3 15 0:2  0",
  .plots = "1  0:1 1:1 0:1 0:1 0:4 10 0.0 0.0 0.0  2 100 1.5 50 2.5",
  .memory = "1 2  0 2 0 0  16 64 0:3 0:3 100 80 0:2 0:2  32 8 0:3 0:3 20 -1 0:2 0:2  0 0 0 0",
  .stacks = "1  2:2 4096 8192",
  .stack_frames = "2  4096 1:1 14:3 12:3 0:3 7:4 0  8192 1:1 14:3 13:3 0:3 9:4 0",
  .turns = "1 1 2  100 0 26 0:1 100:1 104:1 0 0:1  19 2 53 0:1 100:1 103:1 0 0:1",
  .source_files = "1 'main.c':4 'top secret source':4",
};

static GByteArray *
new_file (const FnlTestTracyFile *file)
{
  g_autoptr (GByteArray) content = fnl_test_tracy_new_content (file);

  return fnl_test_tracy_compress (content, FALSE, 0, 65536);
}

static FnlSession *
decode (const GByteArray *bytes)
{
  g_autoptr (GError) error = NULL;
  FnlSession *session = fnl_test_decode (bytes->data, bytes->len, 0, &error);

  g_assert_no_error (error);
  return session;
}

static FnlSession *
load (const FnlTestTracyFile *file)
{
  g_autoptr (GByteArray) bytes = new_file (file);

  return decode (bytes);
}

static void
assert_dump (const FnlSession *session, FnlDumpParts parts, const char *expected)
{
  g_autofree char *dump = fnl_test_dump_session (session, parts);

  g_assert_cmpstr (dump, ==, expected);
}

static void
test_mapping (void)
{
  g_autoptr (FnlSession) session = load (&game);

  assert_dump (
      session, FNL_DUMP_ALL & ~FNL_DUMP_SUMMARY,
      "async Frame sets/Audio\n"
      " 110..130 Audio\n"
      "core -/Core 0\n"
      " 100..126 Main\n"
      " 147..200 Main\n"
      "queue -/Queue\n"
      " 160..190 Outer\n"
      "  165..175 Inner\n"
      " work 160..190 submit 115@Main\n"
      "thread -/Main\n"
      " 100..200 Outer\n"
      "  120..150 Inner name='Alias' text='first\n13' value=12 value 2=255\n"
      "   125..147 Lock contention on “Scene”\n"
      " 210..300 Outer (open)\n"
      " stall 145..147\n"
      "thread -/Worker\n"
      " 101..150 Inner\n"
      "switch 1 on 0 100 100..126 waker 0 blocked\n"
      "switch 1 on 0 145 147..200 waker 0 preempted\n"
      "game frame 0 100..200\n"
      "game frame 1 200..300\n"
      "log 130@Main level 2 - -:0 hello\n"
      "counter -/Memory (bytes)\n"
      " 100 1.5\n"
      " 150 2.5\n"
      "counter Memory in use/Default pool (bytes)\n"
      " 100 64\n"
      " 120 72\n"
      " 180 8\n"
      "flow Lock contention on “Scene” 145@Worker (Inner) > 147@Main (Lock contention on “Scene”)\n"
      "note unread-events x1\n"
      "sample Main 110 1000 < game!World::step :7 0 < game!main :9 0\n"
      "wait Main 126..145 holder - < game!World::step :7 0 < game!main :9 0\n");
}

/* Records of 100 bytes make many of them, so that each stream builds on its own last one. */
static void
test_containers (void)
{
  static const guint stream_counts[] = { 0, 1, 3, 20 };
  g_autoptr (GByteArray) content = fnl_test_tracy_new_content (&game);
  g_autoptr (FnlSession) expected = load (&game);

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (stream_counts); i++)
    {
      g_autoptr (GByteArray) bytes =
          fnl_test_tracy_compress (content, i % 2, stream_counts[i / 2], 100);
      g_autoptr (FnlSession) session = decode (bytes);

      fnl_test_assert_same_session (expected, session, FNL_DUMP_ALL);
      fnl_test_assert_chunks_change_nothing (bytes->data, bytes->len, 2);
    }
}

#define N_OUTER 500

/* Each “Outer” has two “Inner”, and every seventh has an argument on itself or on a child. */
static GByteArray *
new_long_content (void)
{
  g_autoptr (GByteArray) zones = g_byte_array_new ();

  fnl_test_tracy_put (zones, N_OUTER, 4);
  for (guint i = 0; i < N_OUTER; i++)
    {
      g_autofree char *script =
          g_strdup_printf ("-1:2 1 %d:4 2:4  -2:2 1 0:4 0:4 %u  -2:2 1 %d:4 0:4 2  3", i % 7 == 1,
                           i + 1, i % 7 == 2);

      fnl_test_tracy_append (zones, script);
    }
  fnl_test_tracy_append (zones, NO_LISTS);

  return fnl_test_tracy_new_content (
      &(FnlTestTracyFile){ .texts = texts,
                           .sources = game.sources,
                           .extras = "2  0:3 0:3 0:3 0:3  0:3 0:3 6:3 0:3",
                           .threads = "1" THREAD (1),
                           .more_threads = zones });
}

static char *
dup_long_dump (void)
{
  GString *dump = g_string_new ("thread -/Thread 1\n");

  for (guint i = 0, time = 1; i < N_OUTER; time += i++ + 9)
    g_string_append_printf (dump, " %u..%u Outer%s\n  %u..%u Inner\n  %u..%u Inner%s\n", time,
                            time + i + 8, i % 7 == 1 ? " name='Alias'" : "", time + 1, time + i + 2,
                            time + i + 3, time + i + 5, i % 7 == 2 ? " name='Alias'" : "");

  return g_string_free (dump, FALSE);
}

/* Times often stand still, and sometimes go back. A zone without a text gets @plain_extra. */
static void
put_random_zones (GByteArray *bytes, GRand *random, guint count, guint depth, guint plain_extra)
{
  fnl_test_tracy_put (bytes, count, 4);
  for (guint i = 0; i < count; i++)
    {
      int n_children = g_rand_int_range (random, -(int) depth, 4);

      fnl_test_tracy_put (bytes, -g_rand_int_range (random, 1, 3), 2);
      fnl_test_tracy_put (bytes, g_rand_int_range (random, 0, 3), 8);
      fnl_test_tracy_put (bytes, g_rand_int_range (random, 0, 12) == 0 ? 2 : plain_extra, 4);
      put_random_zones (bytes, random, MAX (0, n_children), depth + 1, plain_extra);
      fnl_test_tracy_put (
          bytes, g_rand_int_range (random, 0, 40) == 0 ? -1 : g_rand_int_range (random, 0, 4), 8);
    }
}

static char *
dump_random_zones (guint seed, guint plain_extra)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  g_autoptr (GString) locks = g_string_new ("1  5:4 0:3 -1:2 0:1 1:1 0 0  2 1 2  100");
  g_autoptr (GByteArray) zones = g_byte_array_new ();
  g_autoptr (FnlSession) session = NULL;

  /* Twenty times, thread 2 takes the lock, and thread 1 waits for it. */
  for (guint i = 0; i < 20; i++)
    g_string_append_printf (
        locks, "  %d 0:2 1:1 1:1  1 0:2 0:1 0:1  1 0:2 1:1 2:1  0 0:2 0:1 1:1  1 0:2 0:1 2:1",
        g_rand_int_range (random, 1, 60));

  put_random_zones (zones, random, 40, 0, plain_extra);
  fnl_test_tracy_append (zones, NO_LISTS);
  session =
      load (&(FnlTestTracyFile){ .texts = texts,
                                 .sources = "2" SOURCE (0) SOURCE (1),
                                 .locks = locks->str,
                                 .extras = "3  0:3 0:3 0:3 0:3  0:3 0:3 0:3 0:3  0:3 9:3 0:3 0:3",
                                 .threads = "1" THREAD (1),
                                 .more_threads = zones });

  g_assert_cmpuint (fnl_session_get_counts (session).cpu_spans, >=, 60);
  return fnl_test_dump_session (session, FNL_DUMP_TRACKS | FNL_DUMP_PROBLEMS);
}

/* An extra record that is empty changes nothing, but keeps its zone off the reader's fast path. */
static void
test_fast_path (void)
{
  for (guint seed = 0; seed < 60; seed++)
    {
      g_autofree char *fast = dump_random_zones (seed, 0);
      g_autofree char *slow = dump_random_zones (seed, 1);

      g_assert_nonnull (strstr (slow, "Lock contention"));
      g_assert_nonnull (strstr (slow, "hello"));
      g_assert_cmpstr (fast, ==, slow);
    }
}

/* Small records are more than a batch holds, and cut every zone. Large ones take the fast path. */
static void
test_long_file (void)
{
  g_autoptr (GByteArray) content = new_long_content ();
  g_autofree char *expected = dup_long_dump ();

  for (guint i = 0; i < 8; i++)
    {
      g_autoptr (GByteArray) bytes =
          fnl_test_tracy_compress (content, i & 1, i & 2 ? 4 : 1, i & 4 ? 65536 : 17);
      g_autoptr (FnlSession) session = decode (bytes);

      assert_dump (session, FNL_DUMP_TRACKS | FNL_DUMP_PROBLEMS, expected);
    }
}

/* The other streams are decompressed past a damaged record, and none of that may be read. */
static void
test_damage_in_one_stream (void)
{
  g_autoptr (GByteArray) content = new_long_content ();
  g_autoptr (GByteArray) bytes = fnl_test_tracy_compress (content, TRUE, 4, 17);
  g_autoptr (FnlSession) damaged = NULL;
  g_autoptr (FnlSession) cut = NULL;
  guint offset = 6;

  for (guint i = 0; i < 1303; i++)
    offset += 4 + bytes->data[offset];
  memset (bytes->data + offset + 4, 0xff, bytes->data[offset]);
  damaged = decode (bytes);
  cut = decode (g_byte_array_set_size (bytes, offset));

  g_assert_nonnull (fnl_test_find_problem (damaged, "damaged-compression"));
  g_assert_cmpuint (fnl_session_get_counts (damaged).cpu_spans, >, N_OUTER);
  fnl_test_assert_same_session (cut, damaged, FNL_DUMP_TRACKS);
}

/* Each file has one thing that is skipped. */
static void
test_skipped (void)
{
  static const FnlTestTracyFile files[] = {
    { .sources = "1  0 0:1 0 0:1 0 0:1 7:4 255:4" },             /* a location's colour */
    { .extras = "2  0:3 0:3 0:3 0:3  0:3 0:3 0:3 255:3" },       /* a zone's colour */
    { .messages = "1  900 130 0 0:1 0xff0000ff:4 0:3 0:1 3:1" }, /* a message's colour */
    { .plots = "1  0:1 0:1 0:1 0:1 255:4 0 0.0 0.0 0.0  0" },    /* a plot's colour */
    { .threads = "1  1 0 0 0:1 7:4  0:4" NO_LISTS },             /* a thread's group */
    { .locks = "1  5:4 0:3 0:2 0:1 1:1 100 0  1 1  2  5 1:2 0:1 1:1  1 0:2 0:1 2:1" }, /* a mark */
    { .turns = "1 1 1  100 -101 0 0:1 100:1 104:1 0 0:1" }, /* a thread is woken, and never runs */
  };

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    {
      g_autoptr (FnlSession) session = load (&files[i]);

      g_test_message ("File %zu", i);
      assert_dump (session, FNL_DUMP_PROBLEMS, "note unread-events x1\n");
    }
}

static void
test_crash (void)
{
  g_autoptr (FnlSession) session =
      load (&(FnlTestTracyFile){ .crash = "1 500 15 0:4", .texts = texts });
  const FnlProblem *crash = fnl_test_find_problem (session, "crashed");

  g_assert_cmpstr (crash->message, ==, "The game crashed: “Boom at 0x0”.");
  g_assert_cmpint (crash->moment.time, ==, 500);
  g_assert_true (fnl_session_is_lossy (session));
}

static void
test_deadlock (void)
{
  g_autoptr (FnlSession) session = load (&(FnlTestTracyFile){
      .texts = texts,
      .sources = "1" SOURCE (0),
      .locks = "1  5:4 0:3 -1:2 0:1 1:1 100 0  2 1 2  2  5 0:2 1:1 1:1  20 0:2 0:1 0:1",
      .threads = "2" THREAD (1) "1:4 -1:2 110 0:4 0:4 -111" NO_LISTS THREAD (
          2) "1:4 -1:2 100 0:4 0:4 100" NO_LISTS });

  assert_dump (session, FNL_DUMP_TRACKS,
               "thread -/Thread 1\n"
               " 110..200 Outer (open)\n"
               "  125..200 Lock contention on “Outer” (open) lock_holder=2\n"
               "thread -/Thread 2\n"
               " 100..200 Outer\n");
}

/* Neither the game's source nor the names of its user and machine reach a file that we save. */
static void
test_privacy (void)
{
  g_autoptr (FnlSession) session = load (&game);
  g_autofree char *path = fnl_test_dup_scratch_path ("saved.json");
  g_autofree char *saved = NULL;

  g_assert_true (fnl_export (session, FNL_RANGE_ALL, FNL_EXPORT_CHROME_JSON, path, NULL, NULL));
  g_assert_true (g_file_get_contents (path, &saved, NULL, NULL));
  g_assert_nonnull (strstr (saved, "Linux"));
  g_assert_null (strstr (saved, "secret"));
  g_assert_null (strstr (saved, "someone"));
}

static void
assert_fails (const GByteArray *bytes, FnlError code, const char *part)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (fnl_test_decode (bytes->data, bytes->len, 0, &error));
  g_assert_error (error, FNL_ERROR, (int) code);
  g_assert_nonnull (strstr (error->message, part));
}

static void
test_refusals (void)
{
  g_autoptr (GByteArray) newer = new_file (&(FnlTestTracyFile){ .version = "0:1 15:1 0:1" });
  g_autoptr (GByteArray) older = new_file (&(FnlTestTracyFile){ .version = "0:1 8:1 3:1" });
  g_autoptr (GByteArray) other = g_byte_array_new ();
  g_autoptr (GByteArray) no_streams = g_byte_array_new ();
  g_autoptr (GByteArray) packed = NULL;

  assert_fails (newer, FNL_ERROR_UNSUPPORTED,
                "Tracy 0.15.0. Fenceline reads those of 0.8.4 to 0.14");
  assert_fails (older, FNL_ERROR_UNSUPPORTED, "Tracy 0.8.3");
  assert_fails (g_byte_array_set_size (older, 20), FNL_ERROR_DAMAGED, "cut off after byte 4");

  fnl_test_tracy_append (other, "'something else':0");
  packed = fnl_test_tracy_compress (other, TRUE, 4, 65536);
  assert_fails (packed, FNL_ERROR_DAMAGED, "holds none");

  fnl_test_tracy_append (no_streams, "'tr\xfdP':0 1:1 0:1 0");
  assert_fails (no_streams, FNL_ERROR_DAMAGED, "damaged at byte 4");
}

static void
test_cuts (void)
{
  g_autoptr (GByteArray) content = fnl_test_tracy_new_content (&game);
  guint64 n_before = 0;

  for (guint size = 8; size < content->len; size += size < content->len - 2200 ? 1 : 97)
    {
      g_autoptr (GByteArray) head = g_byte_array_append (g_byte_array_new (), content->data, size);
      g_autoptr (GByteArray) bytes = fnl_test_tracy_compress (head, FALSE, 0, 65536);
      g_autoptr (FnlSession) session = decode (bytes);
      FnlSessionCounts counts = fnl_session_get_counts (session);
      guint64 n_kept = counts.cpu_spans + counts.gpu_spans + counts.log_lines;

      g_assert_nonnull (fnl_test_find_problem (session, "truncated"));
      g_assert_cmpuint (n_kept, >=, n_before);
      n_before = n_kept;
    }

  g_assert_cmpuint (n_before, ==, 7);
}

static void
test_damage (void)
{
  g_autoptr (GByteArray) content = fnl_test_tracy_new_content (&game);
  g_autoptr (GByteArray) bytes = fnl_test_tracy_compress (content, FALSE, 2, content->len - 500);
  g_autoptr (GByteArray) longer = NULL;
  g_autoptr (FnlSession) damaged = NULL;
  g_autoptr (FnlSession) surplus = NULL;
  guint second;

  /* After the header come the first record, and the second one's size. */
  second = 6 + 4 + (bytes->data[6] | bytes->data[7] << 8) + 4;
  memset (bytes->data + second, 0xff, bytes->len - second);
  damaged = decode (bytes);
  g_assert_nonnull (fnl_test_find_problem (damaged, "damaged-compression"));
  g_assert_cmpuint (fnl_session_get_counts (damaged).gpu_spans, ==, 2);

  fnl_test_tracy_append (content, "0");
  longer = fnl_test_tracy_compress (content, TRUE, 0, 65536);
  surplus = decode (longer);
  g_assert_nonnull (fnl_test_find_problem (surplus, "bad-record"));
}

/* Allocating for any of these counts would abort. */
static void
test_claimed_counts (void)
{
  static const FnlTestTracyFile files[] = {
    { .host = "0x7fffffffffffffff" },
    { .frames = "-1  0 1:1 -1" },
    { .sources = "-1" },
    { .locks = "1  5:4 7:3 0:2 0:1 1:1 100 0  -1" },
    { .messages = "-1" },
    { .threads = "-1" THREAD (1) "-1:4" },
    { .gpu = "-1  0 1:1 2 1.0:4 2:1 0:3 0  0  -1 1  -1" },
    { .memory = "-1 -1  0 -1 -1 -1" },
    { .source_files = "-1 -1:4" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    {
      g_autoptr (FnlSession) session = load (&files[i]);

      g_assert_nonnull (fnl_test_find_problem (session, "truncated"));
    }
}

/* 2,000 zones of 26 bytes each would ask for 1 GB of arguments. */
static void
test_repeated_text (void)
{
  g_autofree char *text = g_strnfill (500000, 'x');
  g_autoptr (GByteArray) zones = g_byte_array_new ();
  g_autoptr (FnlSession) session = NULL;

  for (guint i = 0; i < 2000; i++)
    fnl_test_tracy_append (zones, "-1:2 1 1:4 0:4 1");
  fnl_test_tracy_append (zones, NO_LISTS);

  session = load (&(FnlTestTracyFile){ .texts = (const char *const[]){ "Outer", text, NULL },
                                       .sources = "1" SOURCE (0),
                                       .extras = "2  0 0:4  0:3 2:3 0:3 0:3",
                                       .threads = "1" THREAD (1) "2000:4",
                                       .more_threads = zones });
  g_assert_cmpuint (fnl_session_get_counts (session).cpu_spans, ==, 2000);
  g_assert_cmpuint (fnl_session_get_memory_size (session), <, 200 << 20);
  g_assert_nonnull (fnl_test_find_problem (session, "oversized-event"));
}

static void
test_deep_nesting (void)
{
  const guint depth = 300000;
  g_autoptr (GByteArray) zones = g_byte_array_new ();
  g_autoptr (GByteArray) begin = g_byte_array_new ();
  g_autoptr (FnlSession) session = NULL;

  fnl_test_tracy_append (begin, "-1:2 1 0:4 1:4");
  for (guint i = 1; i < depth; i++)
    g_byte_array_append (zones, begin->data, begin->len);
  fnl_test_tracy_append (zones, "-1:2 1 0:4 0:4");
  for (guint i = 0; i < depth; i++)
    fnl_test_tracy_put (zones, 1, 8);
  fnl_test_tracy_append (zones, NO_LISTS);

  session = load (&(FnlTestTracyFile){ .texts = texts,
                                       .sources = "1" SOURCE (0),
                                       .threads = "1" THREAD (1) "1:4",
                                       .more_threads = zones });
  g_assert_cmpuint (fnl_session_get_counts (session).cpu_spans, ==, FNL_MAX_DEPTH);
  g_assert_cmpuint (fnl_test_find_problem (session, "too-deep")->count, ==, depth - FNL_MAX_DEPTH);
  g_assert_null (fnl_test_find_problem (session, "truncated"));
}

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);

  g_test_add_func ("/tracy/mapping", test_mapping);

  g_test_add_func ("/tracy/containers", test_containers);
  g_test_add_func ("/tracy/fast-path", test_fast_path);
  g_test_add_func ("/tracy/long-file", test_long_file);
  g_test_add_func ("/tracy/damage-in-one-stream", test_damage_in_one_stream);
  g_test_add_func ("/tracy/skipped", test_skipped);
  g_test_add_func ("/tracy/crash", test_crash);
  g_test_add_func ("/tracy/deadlock", test_deadlock);
  g_test_add_func ("/tracy/privacy", test_privacy);
  g_test_add_func ("/tracy/refusals", test_refusals);
  g_test_add_func ("/tracy/cuts", test_cuts);
  g_test_add_func ("/tracy/damage", test_damage);
  g_test_add_func ("/tracy/claimed-counts", test_claimed_counts);
  g_test_add_func ("/tracy/repeated-text", test_repeated_text);
  g_test_add_func ("/tracy/deep-nesting", test_deep_nesting);
  add_tracy_sample_tests ();

  return g_test_run ();
}
