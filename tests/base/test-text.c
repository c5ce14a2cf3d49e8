#include "config.h"

#include "test-base.h"

#include "fnl-error.h"
#include "fnl-filter.h"
#include "fnl-phrase.h"
#include "fnl-text.h"
#include "fnl-time.h"

static void
test_format_times (void)
{
  char text[FNL_TIME_TEXT_SIZE];

  g_assert_cmpstr (fnl_time_format (0, text), ==, "0 ns");
  g_assert_cmpstr (fnl_time_format (1.5, text), ==, "1.5 ns");
  g_assert_cmpstr (fnl_time_format (999999, text), ==, "1.00 ms");
  g_assert_cmpstr (fnl_time_format (16666667, text), ==, "16.67 ms");
  g_assert_cmpstr (fnl_time_format (-164050600, text), ==, "-164.1 ms");
  g_assert_cmpstr (fnl_time_format (3600e9, text), ==, "60.00 min");

  g_assert_cmpstr (fnl_time_format_moment (1500000000, FNL_SECOND / 2, text), ==, "1.5 s");
  g_assert_cmpstr (fnl_time_format_moment (62003450000, FNL_MICROSECOND, text), ==, "1:02.003 450");
  g_assert_cmpstr (fnl_time_format_moment (-3600000000001, 1, text), ==, "-1:00:00.000 000 001");
}

static void
test_parse_times (void)
{
  static const struct
  {
    const char *text;
    FnlTime time;
  } good[] = {
    { "1.5s", 1500000000 },
    { "16 ms", 16000000 },
    { "-.5us", -500 },
    { "2µs", 2000 },
    { "0.5ns", 1 },
    { "1.25min", 75000000000 },
    { "1700000000.000000001s", 1700000000000000001 },
  };
  static const char *const bad[] = {
    "", "15", "ms", "1,5s", "1e3ms", "1.5 sec", "9999999999999999999999ns", "9999999h"
  };
  FnlTime time;

  for (gsize i = 0; i < G_N_ELEMENTS (good); i++)
    {
      g_assert_true (fnl_time_parse (good[i].text, &time, NULL));
      g_assert_cmpint (time, ==, good[i].time);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (bad); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_false (fnl_time_parse (bad[i], &time, &error));
      g_assert_error (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE);
    }
}

static void
test_numbers (void)
{
  g_autofree char *printable = fnl_text_dup_printable ("a\x1b[31m\n\xFF");
  char text[FNL_NUMBER_TEXT_SIZE];

  g_assert_cmpstr (printable, ==, "a␛[31m␊\uFFFD");
  g_assert_cmpstr (fnl_text_format_count (G_MAXUINT64, text), ==, "18,446,744,073,709,551,615");
  g_assert_cmpstr (fnl_text_format_bytes (5588062064.0, text), ==, "5.2\u00a0GiB");
  g_assert_cmpstr (fnl_text_format_bytes (-512, text), ==, "-512 bytes");
  g_assert_cmpstr (fnl_text_format_bytes (1e30, text), ==, "1e+30");
  g_assert_cmpstr (fnl_text_format_exact (0.1, text), ==, "0.1");
  g_assert_cmpstr (fnl_text_format_exact (0.1 + 0.2, text), ==, "0.30000000000000004");
  g_assert_cmpstr (fnl_text_format_number (-12345.6, text), ==, "-12,346");
}

static gboolean
passes (const char *terms, const char *text)
{
  g_autoptr (FnlFilter) filter = fnl_filter_new (terms);

  return fnl_filter_matches (filter, text);
}

static void
test_filter (void)
{
  g_assert_true (passes ("shadow,-cascade", "ShadowCascade"));
  g_assert_false (passes ("-cascade,shadow", "ShadowCascade"));
  g_assert_true (passes ("-cascade", "Forward"));
  g_assert_false (passes ("shadow, -cascade", "Forward"));
  g_assert_true (passes (" , -", "Anything"));
  g_assert_true (passes ("ÜBER", "Vorüber"));
}

static void
assert_phrase (const char *phrase, const char *expected)
{
  g_autofree char *english = fnl_phrase_dup_english (phrase);

  g_assert_cmpstr (english, ==, expected);
}

static void
test_phrases (void)
{
  char count[FNL_NUMBER_TEXT_SIZE];
  g_autofree char *inner = fnl_phrase_new ("“%.*s” is %u%% of %c", 4, "%s%n!", 12, 'x');
  g_autofree char *outer = fnl_phrase_new ("Byte %s: %s", fnl_phrase_count (1234567, count), inner);
  g_autofree char *passed_on = fnl_phrase_new ("%s", outer);

  assert_phrase (outer, "Byte 1,234,567: “%s%n” is 12% of x");
  g_assert_cmpstr (passed_on, ==, outer);
  assert_phrase ("Plain, 100%s", "Plain, 100%s");

  /* A translation may reorder the arguments, but none is used twice. */
  assert_phrase ("\uFDD0%2$s %1$s %1$s%9$s\uFDD1one\uFDD1two\uFDD2", "two one ");
}

static void
test_damaged_phrases (void)
{
  static const char *const pieces[] = { "\uFDD0", "\uFDD1", "\uFDD2", "\uFDD3", "%",
                                        "s",      "1",      "$",      "ä" };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (guint round = 0; round < 2000; round++)
    {
      g_autoptr (GString) phrase = g_string_new (NULL);
      g_autofree char *text = NULL;

      for (int i = g_rand_int_range (rand, 0, 80); i > 0; i--)
        g_string_append (phrase, pieces[g_rand_int_range (rand, 0, G_N_ELEMENTS (pieces))]);

      text = fnl_phrase_dup_translated (phrase->str);
      g_assert_true (g_utf8_validate (text, -1, NULL));
      g_assert_cmpuint (strlen (text), <=, 2 * phrase->len);
    }
}

void
add_text_tests (void)
{
  g_test_add_func ("/text/phrases", test_phrases);
  g_test_add_func ("/text/damaged-phrases", test_damaged_phrases);
  g_test_add_func ("/time/format", test_format_times);
  g_test_add_func ("/time/parse", test_parse_times);
  g_test_add_func ("/text/numbers", test_numbers);
  g_test_add_func ("/filter/leftmost-decides", test_filter);
}
