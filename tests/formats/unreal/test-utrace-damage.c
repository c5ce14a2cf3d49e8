/* Cut, damaged and unsupported input. */

#include "config.h"

#include "fnl-decoder.h"
#include "fnl-error.h"
#include "test-utrace.h"

#define SPEC "1 CpuProfiler.EventSpec Id:u32=1 Name:str=A\n"
#define HEADER_SIZE 12

static void
assert_survives (const char *script, const char *expected)
{
  g_autoptr (FnlSession) session = fnl_test_utrace_load (7, script);
  g_autofree char *dump = fnl_test_dump_session (session, FNL_DUMP_TRACKS | FNL_DUMP_PROBLEMS);

  g_assert_cmpstr (dump, ==, expected);
  g_assert_nonnull (
      strstr (fnl_paged_array_at (&session->problems, FnlProblem, 0)->message, "at byte"));
}

static void
test_survivable (void)
{
  assert_survives (
      SPEC "2 batch 10+1 20+1 30-\nfile 08,00,02,80,40,00,ff,ff\n2 batch 50- 60+1 70-\n",
      "thread -/Thread 2\n 10..30 A\n  20..30 A\n 60..70 A\nloss bad-packet x1\nnote stray-end x1\n");
  assert_survives (SPEC "2 batch 10+1 20-\nfile 03,00,02,00\n2 batch 30+1 40-\n",
                   "thread -/Thread 2\n 10..20 A\nloss bad-packet-size x1\n");
  assert_survives (SPEC "2 raw ff,7f,01,02\n1 raw ff,7f,01,00,00\n2 batch 30+1 40-\n",
                   "thread -/Thread 2\n 30..40 A\nloss undeclared-event x2\n");
  assert_survives (SPEC "0 raw 00,00,06,00,99,00,09,00,01,01\n", "loss bad-declaration x1\n");
  assert_survives (SPEC "2 batch 10+1\n2 CpuProfiler.EventBatchV3 nosync Data:u8[]=v40,v41,ff\n",
                   "thread -/Thread 2\n 10..20 A\nloss bad-event x1\n");
  assert_survives (SPEC "2 batch 10r99999999999\n", "thread -/Thread 2\nloss bad-event x1\n");
  assert_survives (SPEC "2 batch 10+1 20-\n2 raw 02,00,00,ff\n",
                   "thread -/Thread 2\n 10..20 A\nloss truncated x1\n");
}

static void
test_no_clock (void)
{
  g_autoptr (FnlTestUtrace) trace = fnl_test_utrace_new (7, 4096);
  g_autoptr (GBytes) bytes =
      (fnl_test_utrace_run (trace, "2 Misc.BeginFrame Cycle:u64=1\n2 Misc.EndFrame Cycle:u64=3"),
       fnl_test_utrace_take (trace));
  g_autoptr (FnlSession) session =
      fnl_test_decode_with_options (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes),
                                    &(FnlReadOptions){ .tick_rate = 10000000 }, NULL);
  g_autofree char *dump = fnl_test_dump_session (session, FNL_DUMP_FRAMES | FNL_DUMP_PROBLEMS);
  g_autoptr (GError) error = NULL;

  g_assert_cmpstr (dump, ==, "game frame 0 100..300\n");
  g_assert_null (decode_bytes (bytes, &error));
  g_assert_error (error, FNL_ERROR, FNL_ERROR_NO_TICK_RATE);
}

static void
test_unsupported (void)
{
  static const char *const cases[][2] = { { "TRC2....", "big-endian" },
                                          { "ECRT\2\4", "transport 2" },
                                          { "ECRT\4\10", "protocol 8" },
                                          { "ECRT\3\3", "protocol 3" } };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (fnl_test_decode (cases[i][0], strlen (cases[i][0]), 0, &error));
      g_assert_error (error, FNL_ERROR, FNL_ERROR_UNSUPPORTED);
      g_assert_nonnull (strstr (error->message, cases[i][1]));
    }
}

/* Wherever it is cut, all whole batches show, and a cut inside a packet is reported. */
static void
test_cuts (void)
{
  g_autoptr (FnlTestUtrace) trace = fnl_test_utrace_new (7, 4096);
  g_autoptr (GByteArray) file = g_byte_array_new ();
  gsize batch_ends[4];

  fnl_test_utrace_add_clock (trace);
  fnl_test_utrace_run (trace, SPEC);

  for (guint i = 0; i < G_N_ELEMENTS (batch_ends); i++)
    {
      g_autoptr (GBytes) bytes =
          (fnl_test_utrace_runf (trace, "%u batch %u+1 %u-", 2 + i % 2, 10 * i, 10 * i + 5),
           fnl_test_utrace_take (trace));

      batch_ends[i] =
          g_byte_array_append (file, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes))->len;
    }

  for (gsize size = 1, n_whole = 0, packet_end = HEADER_SIZE; size <= file->len; size++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (FnlSession) session = fnl_test_decode (file->data, size, size, &error);

      g_assert_true ((session == NULL) == (size < HEADER_SIZE));
      if (session == NULL)
        continue;

      if (size > packet_end)
        packet_end += file->data[packet_end] | file->data[packet_end + 1] << 8;
      n_whole += size == batch_ends[n_whole];

      g_assert_cmpuint (fnl_session_get_counts (session).cpu_spans, ==, n_whole);
      g_assert_true ((fnl_test_find_problem (session, "truncated") != NULL)
                     == (size != packet_end));
    }
}

/* On a connection that goes on and on, nothing waits for ever for what never comes. */
static void
test_patience (void)
{
  g_autoptr (FnlTestUtrace) trace = fnl_test_utrace_new (7, 30000);
  g_autoptr (FnlDecoder) decoder = fnl_decoder_new (NULL);
  g_autofree char *filler = g_strnfill (100000, 'x');
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (FnlSession) snapshot = NULL;
  FnlSessionCounts counts;

  fnl_test_utrace_add_clock (trace);
  fnl_test_utrace_run (trace, SPEC
                       "sync\nsync\nsync\n2 raw ff,7f\n2 batch 10+1 20-\n3 batch 10+m1 20-\n"
                       "4 Logging.LogMessage nosync LogPoint:u64=1 Cycle:u64=@1\n"
                       "5 Misc.BeginFrame Cycle:u64=@1\nserial 9\n5 Misc.EndFrame Cycle:u64=@2");
  for (guint i = 0; i < 50; i++)
    fnl_test_utrace_runf (trace, "6 Other.Thing nosync Text:str=%s", filler);

  bytes = fnl_test_utrace_take (trace);
  g_assert_true (
      fnl_decoder_feed (decoder, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), NULL));
  snapshot = fnl_decoder_snapshot (decoder);
  counts = fnl_session_get_counts (snapshot);
  g_assert_cmpuint (counts.cpu_spans, ==, 2);
  g_assert_cmpuint (counts.log_lines, ==, 1);
  g_assert_cmpuint (counts.game_frames, ==, 1);
}

static void
test_repeated_long_format (void)
{
  g_autoptr (FnlTestUtrace) trace = fnl_test_utrace_new (7, 30000);
  g_autofree char *format = g_strnfill (60000, 'x');
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (FnlSession) session = NULL;

  fnl_test_utrace_add_clock (trace);
  fnl_test_utrace_runf (trace, "1 Misc.BookmarkSpec FormatString:str=%s\nhold 2", format);
  for (guint i = 0; i < 3000; i++)
    fnl_test_utrace_run (trace, "2 Misc.Bookmark nosync Cycle:u64=@1");
  fnl_test_utrace_run (trace, "send 2");

  bytes = fnl_test_utrace_take (trace);
  session = decode_bytes (bytes, NULL);
  g_assert_cmpuint (session->bookmarks.end, ==, 3000);
  g_assert_nonnull (fnl_test_find_problem (session, "oversized-event"));
  g_assert_cmpuint (fnl_session_get_memory_size (session), <, 100 << 20);
}

void
add_damage_tests (void)
{
  g_test_add_func ("/utrace/damage/repeated-long-format", test_repeated_long_format);
  g_test_add_func ("/utrace/damage/survivable", test_survivable);
  g_test_add_func ("/utrace/damage/no-clock", test_no_clock);
  g_test_add_func ("/utrace/damage/unsupported", test_unsupported);
  g_test_add_func ("/utrace/damage/cuts", test_cuts);
  g_test_add_func ("/utrace/damage/patience", test_patience);
}
