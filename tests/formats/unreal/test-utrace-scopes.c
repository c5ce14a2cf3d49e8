/* CPU scopes from both sources, and the framing that carries them. */

#include "config.h"

#include "fnl-decoder.h"
#include "test-utrace.h"

#define SPECS                                                                                      \
  "1 CpuProfiler.EventSpec Id:u32=1 Name:str=A File:str=a.cpp Line:u32=7\n"                        \
  "1 CpuProfiler.EventSpec Id:u32=2 Name:str=B File:str= Line:u32=0\n"
#define MARK "2 Cpu.Mark nosync\n"

/* clang-format off */
static const Case cases[] = {
  { "scopes/batches", 4, 7, FNL_DUMP_TRACKS,
    SPECS
    "2 batch 10+1 20+2 30-\n"
    "3 batch 15+2 15-\n"
    "2 batch 30+2 45- 50- 60+1\n"
    "3 batch 70+1 90-\n",
    "thread -/Thread 2\n 10..50 A\n  20..30 B\n  30..45 B\n 60..90 A (open)\n"
    "thread -/Thread 3\n 15..15 B\n 70..90 A\n" },
  { "scopes/late-and-missing-specs", 4, 7, FNL_DUMP_TRACKS,
    "2 batch 10+1 20+900000 30- 40- 50+3 60-\n" SPECS
    "1 CpuProfiler.EventSpec Id:u32=900000 Name:str=A File:str= Line:u32=0\n",
    "thread -/Thread 2\n 10..40 A\n  20..30 A\n 50..60 Unknown timer 3\nloss missing-spec x1\n" },
  { "scopes/late-declarations", 4, 7, FNL_DUMP_TRACKS,
    "hold 0\n" SPECS "2 batch 10+1 20-\n2 batch 30+2 40-\nsend 0\n",
    "thread -/Thread 2\n 10..20 A\n 30..40 B\n" },
  { "scopes/attached-names", 4, 4, FNL_DUMP_TRACKS,
    "1 CpuProfiler.EventSpec Id:u32=1 CharSize:u8=1 attach:u8[]=s:Narrow\n"
    "1 CpuProfiler.EventSpec Id:u32=2 CharSize:u8=2 attach:u8[]=w:幅𝄞\n"
    "2 batch 10+1 20+2\n"
    "2 CpuProfiler.EndCapture nosync attach:u8[]=v20,v20\n",
    "thread -/Thread 2\n 10..40 Narrow\n  20..30 幅𝄞\n" },
  { "scopes/late-connection", 7, 7, FNL_DUMP_TRACKS,
    SPECS
    "2 raw 02,20,00,00,55,06\n" /* the block and the terminal of an event that is not there */
    "2 leave\n2 leave 5\n"
    "2 CpuProfiler.EventBatchV3 nosync Data:u8[]=v40,v41,v2,v20\n",
    "thread -/Thread 2\n 20..25 A\nnote stray-end x1\n" },
  { "scopes/end-of-thread", 5, 7, FNL_DUMP_TRACKS,
    SPECS "2 batch 10+1 20+2\n2 CpuProfiler.EndThread Cycle:u64=@35\n3 batch 10+1 99-\n",
    "thread -/Thread 2\n 10..35 A\n  20..35 B\nthread -/Thread 3\n 10..99 A\n" },
  { "scopes/end-of-thread-without-time", 5, 7, FNL_DUMP_TRACKS,
    SPECS "2 batch 10+1 20+2 25-\n2 CpuProfiler.EndThread\n",
    "thread -/Thread 2\n 10..25 A\n  20..25 B\n" },
  { "scopes/coroutines", 6, 7, FNL_DUMP_TRACKS,
    SPECS "2 batch 10r0 20+1 30s1 40r1 50- 60s0\n",
    "thread -/Thread 2\n 10..30 Coroutine\n  20..30 A\n 40..60 Coroutine\n  40..50 Resumed scope\n" },
  { "scopes/metadata", 7, 7, FNL_DUMP_TRACKS,
    "2 CpuProfiler.Metadata nosync Id:u32=5 SpecId:u32=9 Metadata:u8[]=c:Rock,18,c8\n"
    "2 batch 10+m5 20+m6 30- 40- 50+m7 60-\n"
    "2 CpuProfiler.Metadata nosync Id:u32=6 SpecId:u32=9 Metadata:u8[]=c:Sky,22,fa,3f,c0,00,00\n"
    "1 CpuProfiler.MetadataSpec Id:u32=9 Name:str=Load 'NameFormat:wstr=%s #%d'"
    " FieldNames:u8[]=c:Asset,c:Lod\n",
    "thread -/Thread 2\n"
    " 10..40 Load Label='Rock #200' Asset='Rock' Lod=200\n"
    "  20..30 Load Label='Sky #-3' Asset='Sky' Lod=-3 Value 3=1.5\n"
    " 50..60 Unknown timer\nloss missing-spec x1\n" },
  { "marks/arguments", 4, 7, FNL_DUMP_TRACKS,
    "2 enter 10\n2 Cpu.LoadModule nosync Name:wstr=Crème Size:u16=7 Bias:i8=-2 Scale:f32=0.5\n"
    "2 enter\n2 Memory.MemoryScope Tag:i32=1\n2 enter 20\n2 Other.Scope\n2 leave 30\n2 leave\n"
    "2 leave 40\n",
    "thread -/Thread 2\n 10..40 LoadModule Name='Crème' Size=7 Bias=-2 Scale=0.5\nnote unread-events x2\n" },
  { "marks/steps-from-the-thread's-base", 4, 6, FNL_DUMP_TRACKS,
    "2 $Trace.ThreadTiming nosync BaseTimestamp:u64=1000\n2 enter 10\n" MARK "2 leave 40\n",
    "thread -/Thread 2\n 1010..1040 Mark\n" },
  { "marks/absolute-and-from-the-start", 7, 7, FNL_DUMP_TRACKS,
    "2 $Trace.ThreadTiming nosync BaseTimestamp:u64=1000\n2 enter 10\n" MARK "2 enter @20\n" MARK
    "2 leave @30\n2 leave 40\n",
    "thread -/Thread 2\n 10..40 Mark\n  20..30 Mark\n" },
  { "merge/batches-lag", 4, 7, FNL_DUMP_TRACKS,
    SPECS "2 enter 20\n" MARK "2 leave 50\n2 enter 70\n" MARK "2 batch 10+1 30+2 40- 60- 75+2\n"
    "2 leave 90\n2 batch 80-\n",
    "thread -/Thread 2\n 10..60 A\n  20..50 Mark\n   30..40 B\n 70..90 Mark\n  75..80 B\n" },
  { "merge/equal-times", 4, 7, FNL_DUMP_TRACKS,
    SPECS "2 enter 10\n" MARK "2 leave 20\n2 enter 40\n" MARK "2 leave 60\n"
    "2 batch 10+1 20+2 30- 40- 40+2 50- 55+1 60+2 60- 60- 60+1 70-\n",
    "thread -/Thread 2\n 10..40 A\n  10..20 Mark\n  20..30 B\n"
    " 40..60 Mark\n  40..50 B\n  55..60 A\n   60..60 B\n 60..70 A\n" },
  { "merge/crossing", 4, 7, FNL_DUMP_TRACKS,
    SPECS "2 enter 20\n" MARK "2 leave 40\n2 batch 10+1 30- 50+2 60-\n",
    "thread -/Thread 2\n 10..30 A\n  20..30 Mark\n 30..40 Mark\n 50..60 B\nloss split-span x1\n" },
  { "framing/events-between-an-event's-blocks", 7, 7, FNL_DUMP_TRACKS,
    "2 enter 10\n2 Cpu.Two nosync P:str=a Q:str=b\n2 leave 20\n2 Other.Thing nosync T:str=\n"
    "2 raw 10,1e,00,00,00,00,00,00,6b,00\n" /* enter at 30, Cpu.Two */
    "2 raw 02,21,00,00,71,02,20,00,00,70\n" /* Q, then P */
    "2 raw b5,00,02,20,00,00,58,06\n"       /* all of an Other.Thing */
    "2 raw 02,21,00,00,51,06\n2 leave 40\n",
    "thread -/Thread 2\n 10..20 Two P='a' Q='b'\n 30..40 Two P='p' Q='qQ'\nnote unread-events x2\n" },
  { "framing/references-and-definitions", 6, 7, FNL_DUMP_TRACKS,
    "0 raw 00,00,21,00,ff,00,02,04,03,03," /* uid 255, with a definition id and a reference */
    "02,cc,00,00,00,00,00,02,01,cc,04,00,10,00,01,01,43,70,75,52,65,66,52,00,00,00,00\n"
    "2 enter 10\n2 raw ff,01,01,00,00,00,09,00\n2 leave 20\n",
    "thread -/Thread 2\n 10..20 Ref R=9\n" },
  { "framing/numbered-packet", 7, 7, FNL_DUMP_TRACKS,
    "2 enter 10\n" MARK "file 0c,00,02,40,12,14,00,00,00,00,00,00,01,02,03,04,05,06,07,08\n"
    "2 enter 30\n" MARK "2 leave 40\n",
    "thread -/Thread 2\n 10..20 Mark\n 30..40 Mark\n" },
};
/* clang-format on */

/* A random nest whose scopes come from either source. Their lengths differ, so it is the only one
 * with those times, although many share a start or an end. */
typedef struct
{
  GRand *random;
  FnlTestUtrace *trace;
  GString *batch;
  GString *expected;
} Nest;

static void
add_to_batch (Nest *nest, guint time, const char *op)
{
  g_string_append_printf (nest->batch, " %u%s", time, op);

  if (g_rand_int_range (nest->random, 0, 6) == 0)
    {
      fnl_test_utrace_runf (nest->trace, "2 batch%s", nest->batch->str);
      g_string_truncate (nest->batch, 0);
    }
}

static void
fill_nest (Nest *nest, guint start, guint end, guint depth)
{
  for (guint at = start, length; end - start > 1 && at < end;
       at += length + g_rand_int_range (nest->random, 0, 2))
    {
      gboolean is_mark = g_rand_boolean (nest->random);

      length = g_rand_int_range (nest->random, 1, MIN (end - at, end - start - 1) + 1);
      g_string_append_printf (nest->expected, "%*s%u..%u %s\n", depth + 1, "", at, at + length,
                              is_mark ? "Mark" : "A");

      if (is_mark)
        fnl_test_utrace_runf (nest->trace, "2 enter %u\n" MARK, at);
      else
        add_to_batch (nest, at, "+1");

      if (depth < 5)
        fill_nest (nest, at, at + length, depth + 1);

      if (is_mark)
        fnl_test_utrace_runf (nest->trace, "2 leave %u", at + length);
      else
        add_to_batch (nest, at + length, "-");
    }
}

static void
test_random_nests (void)
{
  for (guint32 seed = 1; seed <= 60; seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);
      g_autoptr (FnlTestUtrace) trace = fnl_test_utrace_new (5 + seed % 3, 100);
      g_autoptr (GString) batch = g_string_new (NULL);
      g_autoptr (GString) expected = g_string_new ("thread -/Thread 2\n");
      g_autoptr (GBytes) bytes = NULL;
      g_autoptr (FnlSession) session = NULL;
      g_autofree char *dump = NULL;

      fnl_test_utrace_add_clock (trace);
      fnl_test_utrace_run (trace, SPECS);
      fill_nest (&(Nest){ random, trace, batch, expected }, 1, 120, 0);
      fnl_test_utrace_runf (trace, "2 batch%s", batch->str);

      bytes = fnl_test_utrace_take (trace);
      session = decode_bytes (bytes, NULL);
      dump = fnl_test_dump_session (session, FNL_DUMP_TRACKS | FNL_DUMP_PROBLEMS);
      g_assert_cmpstr (dump, ==, expected->str);
      fnl_test_assert_chunks_change_nothing (g_bytes_get_data (bytes, NULL),
                                             g_bytes_get_size (bytes), 2);
    }
}

static void
assert_live_view (FnlDecoder *decoder,
                  FnlTestUtrace *trace,
                  const char *script,
                  const char *expected)
{
  g_autoptr (GBytes) bytes = (fnl_test_utrace_run (trace, script), fnl_test_utrace_take (trace));
  g_autoptr (FnlSession) snapshot = NULL;
  g_autofree char *dump = NULL;

  g_assert_true (
      fnl_decoder_feed (decoder, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), NULL));
  snapshot = fnl_decoder_snapshot (decoder);
  dump = fnl_test_dump_session (snapshot, FNL_DUMP_TRACKS | FNL_DUMP_FRAMES);
  g_assert_cmpstr (dump, ==, expected);
}

static void
test_live_view (void)
{
  g_autoptr (FnlTestUtrace) trace = fnl_test_utrace_new (7, 4096);
  g_autoptr (FnlDecoder) decoder = fnl_decoder_new (NULL);

  fnl_test_utrace_add_clock (trace);
  assert_live_view (decoder, trace, "sync\nsync\nsync\n2 enter 1\n" MARK "2 leave 5\n",
                    "thread -/Thread 2\n 1..5 Mark\n");
  assert_live_view (
      decoder, trace,
      SPECS
      "2 Misc.BeginFrame Cycle:u64=@10\n2 batch 10+1 20+2 30-\n2 Misc.EndFrame Cycle:u64=@35\n",
      "thread -/Thread 2\n 1..5 Mark\n 10..35 A (open)\n  20..30 B\ngame frame 0 10..35\n");
}

static void
test_source_location (void)
{
  g_autoptr (FnlSession) session = fnl_test_utrace_load (7, SPECS "2 batch 10+1 20-\n");
  const FnlTimer *timer =
      fnl_session_get_timer (session, fnl_session_find_timer (session, FNL_TRACK_THREAD, "A"));

  g_assert_cmpstr (timer->file, ==, "a.cpp");
  g_assert_cmpuint (timer->line, ==, 7);
  g_assert_cmpint (session->origin, ==, 0);
}

void
add_scope_tests (void)
{
  add_cases (cases, G_N_ELEMENTS (cases));
  g_test_add_func ("/utrace/merge/random-nests", test_random_nests);
  g_test_add_func ("/utrace/scopes/live-view", test_live_view);
  g_test_add_func ("/utrace/scopes/source-location", test_source_location);
}
