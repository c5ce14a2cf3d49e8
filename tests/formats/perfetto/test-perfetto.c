#include "config.h"

#include "fnl-test-protobuf.h"
#include "readers.h"

/* The track 1, as the default of the sequence 0. */
#define MAIN "1{13:1 60{1:1 4{1:7 2:8 5'Main'}} 59{11{11:1}}}"
#define MAIN_DUMP "thread Process 7/Main\n"
#define SPAN_A "1{8:10 11{9:1 23'A'}} 1{8:20 11{9:2}}"

enum
{
  PACKET = 1,
  PACKET_ZLIB = 50,
  PACKET_ZSTD = 133
};

typedef struct
{
  const char *name;
  const char *notation;
  const char *dump;
} Case;

static const Case cases[] = {
  { "out-of-order",
    "1{8:30 11{9:2 11:1 4{10'b' 4:-2}}} 1{8:5 11{9:2 11:1}} 1{8:10 11{9:1 11:1 23'A' 4{10'a' 3:1}}} 1{8:40 11{9:1 11:1 23'B'}}"
    "1{8:50 11{9:3 11:1 23'I'}} 1{60{1:1 4{1:7 2:8}}} 1{60{1:1 4{1:7 2:8 5'Main'}}} 1{60{1:2 3{1:7 6'Game' 8'x' 8'y'}}}",
    "thread Game (x, y)/Main\n 10..30 A a=1 b=-2\n 40..50 B (open)\n instant 50 I\nnote stray-end x1\n" },
  { "sequences",
    MAIN
    "1{8:1 13:2 12{2{1:1 2'A'}} 11{9:3 10:1}} 1{10:2 8:2 13:2 11{9:3 11:1 23'never cleared'}}"
    "1{10:2 8:3 41:1 12{2{1:1 2'B'}} 11{9:3 11:1 10:1}} 1{8:4 13:2 11{9:3 10:1}} 1{8:5 13:2 42:1 11{9:3 10:1}}"
    "1{8:6 13:3 11{9:3 11:1 10:1}} 1{8:7 11{9:3 23'global'}}",
    MAIN_DUMP " instant 1 A\n instant 3 B\n instant 4 A\n instant 6 \nbookmark 7 global\n"
              "loss lost-packets x1\nloss skipped-packets x2\nloss unknown-interned-id x1\n" },
  { "clocks",
    "1{6{1{1:3 2:1000} 1{1:6 2:5000} 2:3}} 1{6{1{1:3 2:2000} 1{1:6 2:6100}}}"
    "1{13:1 60{1:1 4{1:7 2:8 5'Main'}} 59{58:64 11{11:1}}} 1{6{1{1:64 2:7 3:1 4:10} 1{1:6 2:5000}}}"
    "1{8:1 11{9:3 23'delta'}} 1{8:2} 1{8:4000 58:6 11{9:3 23'early'}} 1{8:3 11{9:3 23'delta'}} 1{8:6200 58:6 11{9:3 23'late'}}"
    "1{8:9 58:200 11{9:3 23'untied'}} 1{8:-1 58:3 11{9:3}} 1{11{9:3}}",
    MAIN_DUMP
    " instant 0 early\n instant 9 untied\n instant 1010 delta\n instant 1060 delta\n instant 2100 late\n"
    "loss bad-time x2\nloss unknown-clock x1\n" },
  { "tracks",
    MAIN
    "1{60{1:2 5:1 2'Jobs'}} 1{60{1:3 5:1 2'Jobs'}} 1{60{1:4 5:1 2'Jobs' 15:2}} 1{60{1:5 5:6}} 1{60{1:6 5:5}}"
    "1{8:1 11{9:1 11:2 23'A'}} 1{8:2 11{9:1 11:3 23'B'}} 1{8:3 11{9:2 11:3}} 1{8:4 11{9:2 11:2}}"
    "1{8:5 11{9:3 11:4 23'C'}} 1{8:6 11{9:3 11:5 23'Cycle'}}",
    "async -/Cycle\n instant 6 Cycle\nasync Process 7/Main / Jobs\n 1..4 A\n lane\n 2..3 B\nasync Process 7/Main / Jobs\n instant 5 C\nnote text-too-long x1\n" },
  { "counters",
    MAIN
    "1{8:1 11{9:4 11:2 30:-3}} 1{8:2 11{9:4 11:2 44=0.5}} 1{60{1:2 5:1 2'Heap' 8{3:3 4:2}}}"
    "1{60{1:3 2'Draws' 8{5:1 6'calls'}}} 1{60{1:4 8{1:1 4:1000 5:1}}}"
    "1{8:3 11{9:1 23'A' 12[5 10] 31[3 4]}} 1{8:4 11{9:2 12:1 12:2 12:9 31:3 31:4}} 1{13:1 8:5 11{9:4 11:3 30:2}}",
    MAIN_DUMP " 3..4 A cpu_time_ns=2000\ncounter -/Draws (calls)\n 3 5\n 4 6\n 5 2\n"
              "counter Process 7/Main / Heap (bytes)\n 1 -6\n 2 1\nloss bad-sample x1\n" },
  { "flows",
    MAIN
    "1{8:30 11{9:1 23'C' 48#9}} 1{8:31 11{9:2}} 1{8:10 11{9:1 23'A' 47#9}} 1{8:15 11{9:3 23'I' 36:9}} 1{8:20 11{9:2}}",
    MAIN_DUMP
    " 10..20 A\n 30..31 C\n instant 15 I\nflow - 10@Main (A) > 15@Main (A)\nflow - 15@Main (A) > 30@Main (C)\n" },
  { "annotations",
    MAIN
    "1{8:1 12{3{1:1 2'k'} 29{1:1 2'v'} 4{1:1 2'a.c' 4:3} 20{1:1 2'Hi'}} 11{9:3 23'I' 21{1:1 2:1 3:5} 4{1:1 17:1} 4{10'p' 7:255}"
    "4{10'd' 11{10'x' 2:1} 11{10'y' 12{5=0.5} 12{6'\"'}}} 4{10'j' 9'[1, NaN]'} 4{10'bad' 9'['}"
    "4{10'old' 8{1:1 2'a' 2'b' 3{5:-1} 3{1:2 4{7:0} 4{8's'}}}}}}",
    MAIN_DUMP
    " instant 1 I k='v' p='0xff' d={\"x\":true,\"y\":[0.5,\"\\\"\"]} j=[1,\"NaN\"] bad=\"[\" old={\"a\":-1,\"b\":[false,\"s\"]}\n"
    "log 1@- level 2 - a.c:3 Hi\n" },
  { "legacy",
    "1{44{1:7 2:8 5'Main' 6:100}} 1{11{1:1 23'A' 6{2:88 3:2 8:4 13:2}}} 1{11{1:4 23'B' 6{2:88 3:1 8:4 13:1 19:9}}}"
    "1{11{16:102 22'io' 23'Load' 6{2:98 10:1}}} 1{11{1:1 22'io' 23'Load' 6{2:101 10:1}}} 1{11{1:1 23'G' 6{2:105 14:1}}}",
    "async Process 7/io\n 102000..106000 Load\n" MAIN_DUMP
    " 101000..103000 A\nthread Process 7/Thread 9\n 105000..106000 B\n"
    "bookmark 107000 G\nflow - 101000@Main (A) > 105000@Thread 9 (B)\n" },
  { "stages",
    "1{8:10 13:1 12{24{1:1 2'Graphics'} 24{1:2 2'Draw'} 23{1:5 2:77}} 53{1:1 2:10 13:1 14:2 5:5 6{1'w' 2'64'}}}"
    "1{8:15 53{2:10 13:1 17'Blit' 18[1]}} 1{8:16 53{2:1 13:9}} 1{53{7{2{1'Copy'} 3{1'Upload'}}}} 1{8:30 53{2:5 3:0 4:1 11:1}} 1{8:40 53{11:1}}",
    "queue GPU 0/Graphics\n 10..20 Draw pid=77 context=5 w='64'\n lane\n 15..25 Blit\n work 10..20 submit none@-\n work 15..25 submit none@-\n"
    "queue GPU 1/Copy\n 30..35 Stage 1\n instant 40 Upload\n work 30..35 submit none@-\n"
    "flow - 10@Graphics (Draw) > 15@Graphics (Blit)\nloss unknown-gpu-queue x1\n" },
  { "gpu-counters",
    "1{52{1{1{1:1 2'Fill' 7:26 8:22} 1{1:2 2'Clock' 7:15 11:2}}}} 1{8:10 52{2{1:1 2:1} 2{1:2 3=1.5}}} 1{8:20 52{2{1:1 2:2} 2{1:2 3=2.5}}}"
    "1{8:30 52{2{1:1 2:3}}} 1{8:40 12{47{1:1 2{1{1:1 2'Own'}}}} 52{4:1 2{1:1 2:4}}}",
    "counter GPU 0/Clock (MHz)\n 10 1.5\n 20 2.5\ncounter GPU 0/Fill (pixels/s)\n 10 1\n 10 2\n 20 3\ncounter GPU 0/Own\n 40 4\n" },
  { "kernel",
    "1{1{1:0 4{1[10 5 5] 3[8 0 9] 5'Main' 5'Other' 6[0 1 1]} 2{1:14 2:8 3{2'E\n'}} 2{1:16 2:8 3{2'C|7|fps|60'}}"
    "2{1:17 2:8 3{2'S|7|a|b|1'}} 2{1:18 2:9 3{2'F|7|a|b|1'}} 2{1:19 2:8 3{2'hello\n'}} 2{1:19 11{1:1500 2:3}}}}"
    "1{1{1:1 5:4 6:100 7:105 2{1:6 2:8 3{2'B|7|A|1\n'}}}} 1{1{1:0 2{1:30 4{5'idle' 6:0}}}} 1{2{1{1:7 3'game' 3'-v'} 2{1:8 3:7}}}",
    "async game/a|b\n 17..18 a|b\ncore -/Core 0\n 10..15 Main\n 20..30 Other\nthread game/Main\n 11..14 A|1\n"
    "switch 8 on 0 10 10..15 waker 0 unknown\nswitch 9 on 0 20 20..30 waker 0 unknown\n"
    "log 19@- level 3 ftrace -:0 hello\ncounter -/CPU 3 frequency (MHz)\n 19 1.5\ncounter game/fps\n 16 60\n" },
  /* 8 is preempted by 9, sleeps, is woken by 9 (twice), sleeps, and is woken in an interrupt. */
  { "scheduler",
    "1{1{1:0 2{1:10 4{4:0 6:8}} 2{1:20 4{4:256 6:9}} 2{1:22 2:9 20{2:8}} 2{1:30 4{4:1 6:8}} 2{1:40 4{4:2 6:9}}"
    "2{1:42 2:9 20{2:8}} 2{1:44 2:7 17{2:8}} 2{1:50 4{4:0 6:8}} 2{1:60 4{4:1 6:9}} 2{1:65 2:9 5:8 17{2:8}}"
    "2{1:70 4{4:1 6:8}}}} 1{1{1:0 2{1:80 4{4:1 6:0}}}}",
    "core -/Core 0\n 10..20 Thread 8\n 20..30 Thread 9\n 30..40 Thread 8\n 40..50 Thread 9\n 50..60 Thread 8\n"
    " 60..70 Thread 9\n 70..80 Thread 8\n"
    "switch 8 on 0 10 10..20 waker 0 preempted\nswitch 9 on 0 20 20..30 waker 0 blocked\n"
    "switch 8 on 0 20 30..40 waker 0 blocked\nswitch 9 on 0 40 40..50 waker 0 preempted\n"
    "switch 8 on 0 42 50..60 waker 9 blocked\nswitch 9 on 0 50 60..70 waker 0 blocked\n"
    "switch 8 on 0 65 70..80 waker 0 blocked\n" },
  /* 9, on the CPU 1, wakes 8, which then runs on the CPU 0. */
  { "compact-scheduler",
    "1{1{1:0 4{1[10 10 20 10] 2[0 1 0 0] 3[8 0 8 0]}}} 1{1{1:1 4{1[5 40] 2[0 1] 3[9 0] 7[30] 8[8]}}}",
    "core -/Core 0\n 10..20 Thread 8\n 40..50 Thread 8\ncore -/Core 1\n 5..45 Thread 9\n"
    "switch 9 on 1 5 5..45 waker 0 blocked\nswitch 8 on 0 10 10..20 waker 0 blocked\n"
    "switch 8 on 0 30 40..50 waker 9 preempted\n" },
  { "states",
    "1{60{1:3 2'Player'}} 1{8:30 11{9:5 11:3 23'Paused'}} 1{8:10 11{9:5 11:3 23'Playing'}} 1{8:20 11{9:5 11:3 23'Playing'}}"
    "1{8:40 11{9:5 11:3}} 1{8:45 11{9:5 11:3}} 1{8:50 11{9:5 11:3 23'Playing'}} 1{8:60 11{9:5 11:3}}",
    "async -/Player\n 10..30 Playing\n 30..40 Paused\n 50..60 Playing\n" },
  { "rows-that-are-no-work",
    "1{53{7{2{1'game-render0-1-frame'} 2{1'game-render0-2-cmd-buffer'} 2{1'game-render0-4-stall'} 3{1'S'}}}}"
    "1{8:10 53{2:90 3:0}} 1{8:20 53{2:10 3:1}} 1{8:22 53{2:2 3:2}}",
    "async GPU 0/game-render0-1-frame\n 10..100 S\nasync GPU 0/game-render0-4-stall\n 22..24 S\n"
    "queue GPU 0/game-render0-2-cmd-buffer\n 20..30 S\n work 20..30 submit none@-\n" },
  { "name-that-is-not-utf-8", MAIN "1{8:1 11{9:1 11:1 23'M\xfcll'}} 1{8:2 11{9:2 11:1}}",
    MAIN_DUMP " 1..2 M\ufffdll\nnote bad-text x1\n" },
  { "nested-argument-that-is-not-utf-8",
    MAIN "1{8:1 11{9:1 11:1 23'A' 4{10'k' 12{6'M\xfcll'}}}} 1{8:2 11{9:2 11:1}}",
    MAIN_DUMP " 1..2 A k=[\"M\ufffdll\"]\nnote bad-text x1\n" },
  { "names-that-become-one",
    MAIN
    "1{8:1 11{9:1 11:1 23'M\xfcll'}} 1{8:2 11{9:2 11:1}} 1{8:3 11{9:1 11:1 23'M\xe4ll'}} 1{8:4 11{9:2 11:1}}",
    MAIN_DUMP " 1..2 M\ufffdll\n 3..4 M\ufffdll\nloss bad-name x1\nnote bad-text x2\n" },
  { "unread",
    MAIN SPAN_A
    "1{33{}} 1{8:11 7{}} 1{8:12 1500{}} 1{1{2{1:14 2:8 21{}} 2{1:14 22{}} 2{1:14 22{}}}} 1{8:13 11{9:9}}",
    MAIN_DUMP " 10..20 A\nloss unknown-phase x1\nnote unread-events x3\nnote unread-packets x2\n" },
  { "damage", MAIN "1'\x0f' 1{8:1 11{9:3 23'I' 4'\x0a\x7f'} 999=1}" SPAN_A "2:1 1{8:30 11{9:3}}",
    MAIN_DUMP " 10..20 A\n instant 1 I =null\nloss bad-packet x3\n" },
};

static GByteArray *
encode (const char *notation)
{
  GByteArray *out = g_byte_array_new ();

  fnl_test_put_fields (out, notation);

  return out;
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autoptr (GByteArray) trace = encode (test->notation);

  assert_reads_as (trace->data, trace->len, test->dump);
  assert_survives_cuts (trace->data, trace->len);
}

static void
put_compressed (GByteArray *out, guint number, const GByteArray *packets, guint n_cut)
{
  g_autoptr (GByteArray) packed =
      (number == PACKET_ZLIB ? compress_zlib : compress_zstd) (packets->data, packets->len);
  g_autoptr (GByteArray) packet = g_byte_array_new ();

  fnl_test_put_bytes (packet, number, packed->data, packed->len - n_cut);
  fnl_test_put_bytes (out, PACKET, packet->data, packet->len);
}

static void
test_compressed (void)
{
  g_autoptr (GByteArray) track = encode (MAIN);
  g_autoptr (GByteArray) span = encode (SPAN_A);
  g_autoptr (GByteArray) trace = g_byte_array_new ();
  g_autoptr (GByteArray) damaged = encode (MAIN);

  put_compressed (trace, PACKET_ZLIB, track, 0);
  put_compressed (trace, PACKET_ZSTD, span, 0);
  assert_reads_as (trace->data, trace->len, MAIN_DUMP " 10..20 A\n");

  put_compressed (damaged, PACKET_ZLIB, span, 2);
  put_compressed (damaged, PACKET_ZLIB, trace, 0);
  fnl_test_put_fields (damaged, SPAN_A);
  assert_reads_as (damaged->data, damaged->len - 1,
                   MAIN_DUMP
                   " 10..20 A (open)\n  10..20 A\nloss bad-packet x3\nloss truncated x1\n");
}

/* Each packet is within the allowance of one stream. */
static void
test_expansion_limit (void)
{
  g_autofree guint8 *zeros = g_malloc0 (4 << 20);
  g_autoptr (GByteArray) filler = g_byte_array_new ();
  g_autoptr (GByteArray) packets = g_byte_array_new ();
  g_autoptr (GByteArray) packet = g_byte_array_new ();
  g_autoptr (GByteArray) trace = encode (MAIN);
  g_autoptr (GError) error = NULL;

  fnl_test_put_bytes (filler, 999, zeros, 4 << 20);
  fnl_test_put_bytes (packets, PACKET, filler->data, filler->len);
  put_compressed (packet, PACKET_ZSTD, packets, 0);

  for (guint i = 0; i < 100; i++)
    g_byte_array_append (trace, packet->data, packet->len);

  g_assert_null (fnl_test_decode (trace->data, trace->len, 0, &error));
  g_assert_error (error, FNL_ERROR, FNL_ERROR_LIMIT);
}

static void
test_interned_expansion_limit (void)
{
  g_autofree char *name = g_strnfill (60000, 'x');
  g_autofree char *notation = g_strconcat (MAIN "1{12{2{1:1 2'", name, "'}}}", NULL);
  g_autoptr (GByteArray) trace = encode (notation);
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < 10000; i++)
    fnl_test_put_fields (trace, "1{8:1 11{9:3 10:1}}");

  g_assert_null (fnl_test_decode (trace->data, trace->len, 0, &error));
  g_assert_error (error, FNL_ERROR, FNL_ERROR_LIMIT);
}

/* Enough for several batches, on a clock of deltas, with packets of both the short and the long
 * way. */
static void
test_many_packets (void)
{
  g_autoptr (GByteArray) trace = encode (
      "1{13:1 60{1:1 4{1:7 2:8}} 59{58:64 11{11:1}} 12{2{1:1 2'A'} 2{1:9 2'B'}}} 1{6{1{1:64 2:0 3:1} 1{1:6 2:0}}}");
  g_autoptr (GByteArray) spans = encode (
      "1{8:1 13:2 11{9:1 10:1 3:1}} 1{8:300 11{9:1 10:9}} 1{8:70000 11{9:2 11:1}} 1{8:5000000000 11{9:2}}");
  g_autoptr (FnlSession) session = NULL;

  for (guint i = 0; i < 20000; i++)
    g_byte_array_append (trace, spans->data, spans->len);

  session = fnl_test_decode (trace->data, trace->len, 0, NULL);
  g_assert_cmpint (total_spans (session, KIND_BIT (FNL_TRACK_THREAD), "A").total, ==,
                   20000 * 5000070300);
  g_assert_cmpint (total_spans (session, KIND_BIT (FNL_TRACK_THREAD), "B").total, ==,
                   20000 * 70000);
  fnl_test_assert_chunks_change_nothing (trace->data, trace->len, 1);
}

/* A newline and a brace are also the tag and the length of a packet. */
static void
test_json_after_newline (void)
{
  g_autofree char *spaces = g_strnfill (300, ' ');
  g_autofree char *json =
      g_strconcat ("\n{", spaces, "'traceEvents':[{'ph':'i','name':'I','ts':1}]}", NULL);

  assert_json_reads_as (json, "thread Process 0/Thread 0\n instant 1000 I\n");
}

void
add_perfetto_tests (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/perfetto/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }

  g_test_add_func ("/perfetto/compressed", test_compressed);
  g_test_add_func ("/perfetto/expansion-limit", test_expansion_limit);
  g_test_add_func ("/perfetto/interned-expansion-limit", test_interned_expansion_limit);
  g_test_add_func ("/perfetto/many-packets", test_many_packets);
  g_test_add_func ("/perfetto/json-after-newline", test_json_after_newline);
}
