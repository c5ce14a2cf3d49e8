/* Formats and their values, and the clock. */

#include "config.h"

#include "test-utrace.h"
#include "unreal/stream/fnl-utrace-clock-private.h"

static void
test_formats (void)
{
  static const char *const cases[][3] = {
    { "%d %u %x %#X %o", "05,41,41,42,42,41,ff,ff,2a,00,ab,00,08", "-1 255 2a 0XAB 10" },
    { "%lld %I64u", "02,48,48,00,00,00,00,00,00,00,80,ff,ff,ff,ff,ff,ff,ff,ff",
      "-9223372036854775808 18446744073709551615" },
    { "[%5d][%-5d][%05d][%+.3d]", "04,41,41,41,41,07,07,f9,07", "[    7][7    ][-0007][+007]" },
    { "%.2f %g %8.1e", "03,84,88,84,00,00,c0,bf,00,00,00,00,00,00,e0,3f,00,00,20,41",
      "-1.50 0.5  1.0e+01" },
    { "[%*s][%.2s][%hs]", "04,41,c1,c2,c1,fc,s:a,w:ééé,s:n", "[a   ][éé][n]" },
    { "%c%p 100%%", "02,42,41,e9,00,10", "é0x10 100%" },
    { "%n %s %d %", "00", "%n %s %d %" },
    { "%s and %d", "02,41,c1,05,s:five", "5 and five" },
    { "%d %d", "02,44,44,01,00,00,00,02", "1 %d" },
    { "%s", "01,c2,00,d8,41,00,00,00", "\ufffdA" },
    { "%s", "01,c2,00,dc,3c,d8,ae,df,00,d8,00,d8,00,00", "\ufffd🎮\ufffd\ufffd" },
    { "%s", "01,c4,ae,f3,01,00,ff,ff,ff,ff,41,00,00,00,00,00,00,00", "🎮\ufffdA" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *script =
          g_strdup_printf ("1 Misc.BookmarkSpec BookmarkPoint:u64=1 'FormatString:wstr=%s'\n"
                           "2 Misc.Bookmark Cycle:u64=@1 BookmarkPoint:u64=1 FormatArgs:u8[]=%s",
                           cases[i][0], cases[i][1]);
      g_autoptr (FnlSession) session = fnl_test_utrace_load (7, script);

      g_assert_cmpstr (fnl_session_get_text (
                           session, fnl_paged_array_at (&session->bookmarks, FnlMarker, 0)->text),
                       ==, cases[i][2]);
    }
}

static void
test_huge_widths (void)
{
  g_autoptr (FnlSession) session = fnl_test_utrace_load (
      7,
      "1 Misc.BookmarkSpec BookmarkPoint:u64=1 FormatString:wstr=%99999999999999999999.99999999999f\n"
      "2 Misc.Bookmark Cycle:u64=@1 BookmarkPoint:u64=1 FormatArgs:u8[]=01,88,ff,ff,ff,ff,ff,ff,ef,7f");
  const char *text =
      fnl_session_get_text (session, fnl_paged_array_at (&session->bookmarks, FnlMarker, 0)->text);

  g_assert_true (g_str_has_prefix (text, "17976931348623157"));
  g_assert_cmpuint (strlen (text), <, 600);
}

static void
test_bad_bytes (void)
{
  static const char *const scripts[] = {
    /* A message, with a bad byte and with half a surrogate pair */
    "1 Misc.BookmarkSpec BookmarkPoint:u64=1 FormatString:wstr=%s\n"
    "2 Misc.Bookmark Cycle:u64=@1 BookmarkPoint:u64=1 FormatArgs:u8[]=01,c1,fc,00",
    "1 Misc.BookmarkSpec BookmarkPoint:u64=1 FormatString:wstr=%s\n"
    "2 Misc.Bookmark Cycle:u64=@1 BookmarkPoint:u64=1 FormatArgs:u8[]=01,c2,00,d8,00,00",

    /* The names of a group and of a GPU pass */
    "2 $Trace.ThreadGroupBegin Name:str=M\xfcll",
    "1 GpuProfiler.EventBreadcrumbSpec SpecId:u32=1 StaticName:str=M\xfcll",

    /* An argument */
    "1 GpuProfiler.EventBreadcrumbSpec SpecId:u32=1 StaticName:wstr=Scene\n"
    "2 GpuProfiler.EventBeginBreadcrumb SpecId:u32=1 GPUTimestampTOP:u64=@1 Metadata:u8[]=01,61,fc\n"
    "2 GpuProfiler.EventEndBreadcrumb GPUTimestampBOP:u64=@2",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (scripts); i++)
    {
      g_autoptr (FnlSession) session = fnl_test_utrace_load (7, scripts[i]);
      g_autofree char *problems = fnl_test_dump_session (session, FNL_DUMP_PROBLEMS);

      g_assert_cmpstr (problems, ==, "note bad-text x1\n");
    }
}

/* The quick conversion is the exact one. */
static void
test_clock (void)
{
  static const guint64 frequencies[] = {
    1, 3, 10000000, 24000000, 999999937, 2893437000, G_MAXINT64
  };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  FnlUtraceClock clock;

  for (gsize i = 0; i < G_N_ELEMENTS (frequencies); i++)
    {
      g_assert_true (fnl_utrace_clock_init (&clock, 1 << 30, frequencies[i]));

      for (guint j = 0; j < 20000; j++)
        {
          guint64 cycle = ((guint64) g_rand_int (random) << 32 | g_rand_int (random))
                          >> g_rand_int_range (random, 0, 64);

          g_assert_cmpint (fnl_utrace_clock_convert (&clock, cycle), ==,
                           fnl_utrace_clock_convert_by_division (&clock, cycle));
        }
    }

  g_assert_true (fnl_utrace_clock_init (&clock, 100, 24000000));
  g_assert_cmpint (fnl_utrace_clock_convert (&clock, 101), ==, 41);
  g_assert_cmpint (fnl_utrace_clock_convert (&clock, 76), ==, -1000);
  g_assert_cmpint (fnl_utrace_clock_convert (&clock, G_MAXUINT64), ==, FNL_TIME_NONE);
  g_assert_false (fnl_utrace_clock_init (&clock, 0, 0));
}

void
add_value_tests (void)
{
  g_test_add_func ("/utrace/values/formats", test_formats);
  g_test_add_func ("/utrace/values/huge-widths", test_huge_widths);
  g_test_add_func ("/utrace/values/bad-bytes", test_bad_bytes);
  g_test_add_func ("/utrace/values/clock", test_clock);
}
