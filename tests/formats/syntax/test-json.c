#include "config.h"

#include <math.h>

#include "readers.h"
#include "syntax/fnl-json-number.h"
#include "syntax/fnl-json-text.h"
#include "syntax/fnl-json-writer.h"

#define NO_NUMBER G_MININT64

static void
test_scanners_agree (void)
{
  static const char alphabet[] = "\"\\a!#[]\x80\xa2\xdc\xff\x01";
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  FnlJsonScanFunc fastest = fnl_json_scan_choose ();

  for (guint round = 0; round < 5000; round++)
    {
      int length = g_rand_int_range (rand, 1, 130);
      g_autofree char *text = g_malloc (length);
      int first = length;

      for (int i = length; i-- > 0;)
        {
          text[i] = alphabet[g_rand_int_range (rand, g_rand_int_range (rand, 0, 10) == 0 ? 0 : 2,
                                               sizeof alphabet)];
          first = text[i] == '"' || text[i] == '\\' ? i : first;
        }

      g_assert_cmpint (fnl_json_scan_portable (text, text + length) - text, ==, first);
      g_assert_cmpint (fastest (text, text + length) - text, ==, first);
    }
}

static void
test_scan_digits (void)
{
  for (guint count = 0; count <= 8; count++)
    for (guint other = 0; other < 256; other++)
      {
        char text[] = "908172635";
        guint64 value;

        if (g_ascii_isdigit (other))
          continue;

        text[count] = (char) other;
        g_assert_cmpuint (fnl_json_scan_digits (text, &value), ==, count);
        text[count] = '\0';
        g_assert_cmpuint (value, ==, g_ascii_strtoull (text, NULL, 10));
      }
}

static void
test_exact_decimals (void)
{
  static const struct
  {
    const char *text;
    gint64 thousandths;
  } cases[] = {
    { "1712195495519695.812", 1712195495519695812 },
    { "1124609194129.6716", 1124609194129672 },
    { "1.69e+15", 1690000000000000000 },
    { "5e-1", 500 },
    { "0.0005", 1 },
    { "-0.0005", -1 },
    { "0.00049999999999999999999999", 0 },
    { "000000000000000000000012.", 12000 },
    { ".5", 500 },
    { "12345678901234567890123e-20", 123457 },
    { "0e99999999999999999999", 0 },
    { "7e-99999999999999999999", 0 },
    { "9223372036854775.807", G_MAXINT64 },
    { "9223372036854775.8075", NO_NUMBER },
    { "1e16", NO_NUMBER },
    { "1e99999999999999999999", NO_NUMBER },
    { "", NO_NUMBER },
    { "-", NO_NUMBER },
    { "1e", NO_NUMBER },
    { "1,5", NO_NUMBER },
    { "NaN", NO_NUMBER },
    { "0x10", NO_NUMBER },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      gint64 value = NO_NUMBER;

      g_assert_cmpint (fnl_json_parse_scaled (fnl_slice (cases[i].text), 3, &value), ==,
                       cases[i].thousandths != NO_NUMBER);
      g_assert_cmpint (value, ==, cases[i].thousandths);
    }
}

static void
test_whole_numbers (void)
{
  guint64 value;
  gint64 signed_value;

  g_assert_true (fnl_json_parse_uint (fnl_slice ("18446744073709551615"), &value));
  g_assert_cmpuint (value, ==, G_MAXUINT64);
  g_assert_true (fnl_json_parse_uint (fnl_slice ("1.5e3"), &value));
  g_assert_cmpuint (value, ==, 1500);
  g_assert_true (fnl_json_parse_int (fnl_slice ("-9223372036854775808"), &signed_value));
  g_assert_cmpint (signed_value, ==, G_MININT64);
  g_assert_false (fnl_json_parse_uint (fnl_slice ("18446744073709551616"), &value));
  g_assert_false (fnl_json_parse_uint (fnl_slice ("1.25"), &value));
  g_assert_false (fnl_json_parse_uint (fnl_slice ("-1"), &value));
}

static FnlJsonCursor
open_text (const char *text)
{
  return (FnlJsonCursor){ text, text + strlen (text), .scan = fnl_json_scan_choose () };
}

static void
test_strict_copies (void)
{
  static const char *const cases[][2] = {
    { "{ 'a' : [1, 2.50, -3e4,, true, null,], 'b': {}, }", "{'a':[1,2.50,-3e4,true,null],'b':{}}" },
    { "[NaN, -Infinity, -nan(ind), +1, .5, 007, 1.]", "['NaN','-Infinity','-nan(ind)',1,0.5,7,1]" },
    { "['C:\\Games\\x', '\\u00e9\\ud83c\\udfae\\ud83c', '\x01\xc2\x9b\\n\\/\\'']",
      "['C:\\\\Games\\\\x','é🎮�','\\u0001\\u009b\\u000a/\\'']" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = dup_json (cases[i][0]);
      g_autofree char *expected = dup_json (cases[i][1]);
      g_autoptr (GString) out = g_string_new (NULL);
      FnlJsonCursor cursor = open_text (text);
      FnlJsonValue value;

      g_assert_true (fnl_json_read_value (&cursor, &value));
      fnl_json_append_strict (out, value);
      g_assert_cmpstr (out->str, ==, expected);
    }
}

static void
test_writer (void)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *expected = dup_json ("{'path':'M\ufffdll','a\\u0000b':[1,null],'c':true}");
  FnlJsonWriter json = { text, .is_compact = TRUE };

  fnl_json_begin_object (&json, NULL, FNL_JSON_INLINE);
  fnl_json_add_string (&json, "path", "M\xfcll");
  fnl_json_add_key (&json, (FnlSlice){ "a\0b", 3 });
  fnl_json_begin_array (&json, NULL, FNL_JSON_INLINE);
  fnl_json_add_int (&json, NULL, 1);
  fnl_json_add_double (&json, NULL, NAN);
  fnl_json_end (&json);
  fnl_json_add_boolean (&json, "c", TRUE);
  fnl_json_end (&json);

  g_assert_cmpstr (text->str, ==, expected);
}

static void
assert_fault (const char *text, FnlJsonStatus status)
{
  FnlJsonCursor cursor = open_text (text);
  FnlJsonValue value;

  g_assert_false (fnl_json_read_value (&cursor, &value));
  g_assert_cmpint (cursor.status, ==, status);
}

static void
test_faults (void)
{
  g_autofree char *deep = g_strnfill (FNL_JSON_MAX_DEPTH + 1, '[');

  assert_fault ("[1}", FNL_JSON_BAD);
  assert_fault ("{1:2}", FNL_JSON_BAD);
  assert_fault ("[1.2.3]", FNL_JSON_BAD);
  assert_fault ("[tru]", FNL_JSON_BAD);
  assert_fault ("[tru", FNL_JSON_CUT);
  assert_fault ("\"a\\", FNL_JSON_CUT);
  assert_fault (deep, FNL_JSON_TOO_DEEP);
  assert_fault (deep + 1, FNL_JSON_CUT);
}

void
add_json_tests (void)
{
  g_test_add_func ("/json/scanners-agree", test_scanners_agree);
  g_test_add_func ("/json/scan-digits", test_scan_digits);
  g_test_add_func ("/json/exact-decimals", test_exact_decimals);
  g_test_add_func ("/json/whole-numbers", test_whole_numbers);
  g_test_add_func ("/json/strict-copies", test_strict_copies);
  g_test_add_func ("/json/writer", test_writer);
  g_test_add_func ("/json/faults", test_faults);
}
