/* The limits of docs/limits.md for Unreal's traces. */

#include "config.h"

#include "fnl-test-utrace.h"
#include "test-cli.h"

#define SPEC "1 CpuProfiler.EventSpec Id:u32=1 Name:str=A\n"
#define FILLER "6 Other.Thing nosync Text:str=@"

static void
append_bytes (GByteArray *bytes, GBytes *more)
{
  g_byte_array_append (bytes, g_bytes_get_data (more, NULL), g_bytes_get_size (more));
}

/* An "@" at the end of a line of @script stands for @n_letters letters. */
static GBytes *
encode (FnlTestUtrace *trace, const char *script, gsize n_letters)
{
  g_autofree char *letters = g_strnfill (n_letters + 1, 'x');
  g_autoptr (GString) whole = g_string_append_c (g_string_new (script), '\n');

  letters[n_letters] = '\n';
  g_string_replace (whole, "@\n", letters, 0);
  fnl_test_utrace_run (trace, whole->str);

  return fnl_test_utrace_take (trace);
}

/* A trace of @before, @count times @middle, and @after. */
static void
write_many (GByteArray *bytes,
            gsize n_letters,
            const char *before,
            guint count,
            const char *middle,
            const char *after)
{
  g_autoptr (FnlTestUtrace) trace = fnl_test_utrace_new (7, 30000);
  const char *scripts[] = { before, middle, middle, after };
  const guint counts[] = { 1, 1, count - 1, 1 };

  fnl_test_utrace_add_clock (trace);

  /* The first @middle declares its types. The others are all the same bytes. */
  for (gsize i = 0; i < G_N_ELEMENTS (scripts); i++)
    {
      g_autoptr (GBytes) part = encode (trace, scripts[i], n_letters);

      for (guint n = 0; n < counts[i]; n++)
        append_bytes (bytes, part);
    }
}

static void
write_utrace (GByteArray *bytes, const char *script)
{
  write_many (bytes, 0, script, 1, "", "");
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

/* The spec of the log line comes, but too late. */
static void
write_long_wait (GByteArray *bytes)
{
  write_many (bytes, 100000, "2 raw ff,7f\n4 Logging.LogMessage nosync LogPoint:u64=1 Cycle:u64=@1",
              70, FILLER, "1 Logging.LogMessageSpec LogPoint:u64=1 FormatString:str=Late");
}

static void
write_large_event (GByteArray *bytes)
{
  write_many (bytes, 9 << 20, "2 Misc.RegionBegin Cycle:u64=@1 RegionName:str=@", 1, "", "");
}

/* Its type has the uid 53, after the clock's. These events lack the byte that ends their strings.
 */
static void
write_nested_events (GByteArray *bytes)
{
  write_many (bytes, 1, FILLER, 20, "6 raw 6b,00", "");
}

static void
write_large_batch (GByteArray *bytes)
{
  write_many (bytes, 65536, SPEC "2 CpuProfiler.EventBatchV3 nosync Data:u8[]=s:@", 1, "",
              "2 batch 10+1 20-");
}

static void
write_deep_coroutine (GByteArray *bytes)
{
  write_utrace (bytes, SPEC "2 batch 10+1 20- 30r64 40s64 50r65");
}

static void
write_deep_scopes (GByteArray *bytes)
{
  write_many (bytes, 0, "", 4100, "2 enter 10\n2 Cpu.Mark nosync", "");
}

static void
write_deep_passes (GByteArray *bytes)
{
  write_many (
      bytes, 0, "1 GpuProfiler.EventBreadcrumbSpec SpecId:u32=1 StaticName:str=P", 4100,
      "2 GpuProfiler.EventBeginBreadcrumb nosync SpecId:u32=1 QueueId:u32=0 GPUTimestampTOP:u64=@10",
      "");
}

static void
write_waiting_scopes (GByteArray *bytes)
{
  write_many (bytes, 100000, SPEC, 50, "2 enter 50\n2 Cpu.Mark nosync Text:str=@\n2 leave 50",
              "2 batch 10+1 20-");
}

static void
write_unused_arguments (GByteArray *bytes)
{
  write_many (
      bytes, 100000,
      "1 CpuProfiler.MetadataSpec Id:u32=9 Name:str=Load\n2 CpuProfiler.Metadata nosync Id:u32=5 SpecId:u32=9 Metadata:u8[]=01",
      750, "2 CpuProfiler.Metadata nosync Id:u32=6 SpecId:u32=9 Metadata:u8[]=s:@",
      "2 batch 10+m5 20- 30+m6 40-");
}

static void
write_repeated_text (GByteArray *bytes)
{
  write_many (bytes, 60000, "1 Misc.BookmarkSpec FormatString:str=@", 3000,
              "2 Misc.Bookmark nosync Cycle:u64=@1", "");
}

static void
write_long_format (GByteArray *bytes)
{
  write_many (
      bytes, 5000,
      "1 CpuProfiler.MetadataSpec Id:u32=9 Name:str=Load FieldNames:u8[]= NameFormat:str=%.999999d%999999d@",
      1, "2 CpuProfiler.Metadata nosync Id:u32=5 SpecId:u32=9 Metadata:u8[]=01,02",
      "2 batch 10+m5 20-");
}

static const Limit limits[] = {
  { "false-sizes", NULL, 0, "*bad-packet × 15,997]*", write_false_sizes },
  { "wait", NULL, 0, "*undeclared-event × 1]\n*missing-spec × 1]\n*", write_long_wait },
  { "event", NULL, 0, "*8 MiB*oversized-event × 1]\n", write_large_event },
  { "nested-events", NULL, 0, "*16 events*oversized-event × 4]\n*", write_nested_events },
  { "batch", NULL, 0, "*64 KiB*bad-event × 1]\n", write_large_batch },
  { "coroutine", NULL, 0, "*64 open scopes*bad-event × 1]\n", write_deep_coroutine },
  { "scopes", NULL, 0, "*4,096 deep*too-deep × 4]\n", write_deep_scopes },
  { "passes", NULL, 0, "*4,096 deep*too-deep × 4]\n", write_deep_passes },
  { "waiting-scopes", NULL, 0, "*time-reversed × 2]\n", write_waiting_scopes },
  { "unused-arguments", NULL, 0, "*missing-spec × 1]\n*\nLoad,cpu,1,*\nUnknown timer,cpu,1,*",
    write_unused_arguments, "cli stats input --sort name --format csv" },
  { "texts", NULL, 0, "*1,000 times*oversized-event*", write_repeated_text },
  { "format", NULL, 0, "1\n", write_long_format,
    "cli convert input -o - --format json | grep -cE '\"0{255}1 {255}2x{1007}\"'" },
};

void
add_unreal_limit_tests (void)
{
  add_limits ("unreal", limits, G_N_ELEMENTS (limits));
}
