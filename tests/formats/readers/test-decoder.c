#include "config.h"

#include "fnl-carry.h"
#include "fnl-decoder.h"
#include "fnl-inflater.h"
#include "readers.h"

typedef GByteArray *(*CompressFunc) (gconstpointer data, gsize size);

static const CompressFunc compressors[] = { compress_gzip, compress_zstd };

static const char two_spans[] =
    "[{\"ph\":\"X\",\"name\":\"A\",\"ts\":1,\"dur\":2},\n{\"ph\":\"X\",\"name\":\"B\",\"ts\":5,\"dur\":1}]";
static const char two_spans_dump[] = "thread Process 0/Thread 0\n 1000..3000 A\n 5000..6000 B\n";

static void
test_members (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (compressors); i++)
    {
      g_autoptr (GByteArray) first = compressors[i](two_spans, 50);
      g_autoptr (GByteArray) second = compressors[i](two_spans + 50, strlen (two_spans) - 50);

      g_byte_array_append (first, second->data, second->len);
      assert_reads_as (first->data, first->len, two_spans_dump);
      assert_survives_cuts (first->data, first->len);
    }
}

static void
test_gzip_padding (void)
{
  g_autoptr (GByteArray) packed = compress_gzip (two_spans, strlen (two_spans));

  g_byte_array_append (packed, (const guint8[16]){ 0 }, 16);
  assert_reads_as (packed->data, packed->len, two_spans_dump);
}

static void
assert_damage (const GByteArray *packed, const char *part)
{
  g_autoptr (FnlSession) session = fnl_test_decode (packed->data, packed->len, 1, NULL);

  g_assert_cmpuint (fnl_session_get_counts (session).cpu_spans, ==, 2);
  g_assert_true (fnl_session_is_lossy (session));
  g_assert_nonnull (strstr (fnl_test_find_problem (session, "damaged-compression")->message, part));
}

static void
test_damage (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (compressors); i++)
    {
      g_autoptr (GByteArray) packed = compressors[i](two_spans, strlen (two_spans));
      g_autoptr (GByteArray) next = compressors[i](two_spans, strlen (two_spans));
      g_autoptr (GError) error = NULL;

      assert_damage (g_byte_array_append (packed, next->data, 8), "cut short");
      g_byte_array_set_size (packed, next->len);
      assert_damage (g_byte_array_append (packed, (const guint8 *) "garbage!", 8),
                     "damaged near byte");

      g_assert_null (fnl_test_decode (next->data, 8, 0, &error));
      g_assert_error (error, FNL_ERROR, FNL_ERROR_DAMAGED);
    }
}

static gboolean
count_bytes (const guint8 *data, gsize size, gpointer total, GError **error)
{
  *(gsize *) total += size;

  return TRUE;
}

static void
test_expansion_limit (void)
{
  g_autofree guint8 *zeros = g_malloc0 (1 << 20);
  g_autoptr (GByteArray) packed = compress_zstd (zeros, 1 << 20);
  gsize total = 0;
  g_autoptr (FnlInflater) inflater = fnl_inflater_new (FNL_COMPRESSION_ZSTD, count_bytes, &total);
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < 1000 && error == NULL; i++)
    fnl_inflater_feed (inflater, packed->data, packed->len, &error);

  g_assert_error (error, FNL_ERROR, FNL_ERROR_LIMIT);
  g_assert_cmpuint (total, >=, FNL_EXPANSION_ALLOWANCE);
  g_assert_cmpuint (total, <, 2 * FNL_EXPANSION_ALLOWANCE);
}

static void
test_no_trace (void)
{
  assert_json_fails ("", FNL_ERROR_UNKNOWN_FORMAT, "empty");
  assert_json_fails ("Dear diary,\n", FNL_ERROR_UNKNOWN_FORMAT, "Chrome Trace Event JSON");
  assert_json_fails ("{'name': 'a package', 'version': 1}", FNL_ERROR_UNKNOWN_FORMAT, "O3DE");
  assert_json_fails ("[1, 2, 3]", FNL_ERROR_UNKNOWN_FORMAT, "gzip");
  assert_json_fails ("\x1f", FNL_ERROR_UNKNOWN_FORMAT, "gzip");
}

static void
test_utf16 (void)
{
  static const char *const encodings[] = { "UTF-16LE", "UTF-16BE" };
  g_autofree char *json = dup_json ("\xef\xbb\xbf[{'ph':'X','name':'Größe 🎮','ts':1,'dur':2}]");

  for (guint i = 0; i < G_N_ELEMENTS (encodings); i++)
    {
      gsize size;
      g_autofree char *wide = g_convert (json, -1, encodings[i], "UTF-8", NULL, &size, NULL);

      assert_reads_as (wide, size, "thread Process 0/Thread 0\n 1000..3000 Größe 🎮\n");
      assert_survives_cuts (wide, size);
    }
}

static gboolean
is_known_as_utrace (FnlDecoder *decoder)
{
  g_autoptr (FnlSession) session = fnl_decoder_snapshot (decoder);

  return g_strcmp0 (session->format, "utrace") == 0;
}

static void
test_recognised_early (void)
{
  g_autoptr (FnlDecoder) decoder = fnl_decoder_new (NULL);

  g_assert_true (fnl_decoder_feed (decoder, (const guint8 *) "2CR", 3, NULL));
  g_assert_false (is_known_as_utrace (decoder));
  g_assert_true (fnl_decoder_feed (decoder, (const guint8 *) "T", 1, NULL));
  g_assert_true (is_known_as_utrace (decoder));
}

static gsize
consume_lines (const guint8 *data, gsize size, gpointer seen)
{
  const guint8 *last = memrchr (data, '\n', size);
  gsize n_taken = last != NULL ? last + 1 - data : 0;

  g_string_append_len (seen, (const char *) data, (gssize) n_taken);

  return n_taken;
}

static void
test_carry (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GString) seen = g_string_new (NULL);
  g_auto (FnlCarry) carry;

  for (int i = 0; i < 400; i++)
    g_string_append_printf (text, "%*d\n", g_rand_int_range (rand, 1, 2 << (i % 13)), i);

  g_string_append (text, "rest");
  fnl_carry_init (&carry, consume_lines, seen);

  for (gsize at = 0; at < text->len;)
    {
      gsize wanted = g_rand_int_range (rand, 0, 2 << g_rand_int_range (rand, 0, 13));
      gsize size = MIN (wanted, text->len - at);

      fnl_carry_feed (&carry, (const guint8 *) text->str + at, size);
      at += size;
    }

  fnl_carry_flush (&carry);
  g_assert_cmpmem (seen->str, seen->len, text->str, text->len - 4);
  g_assert_cmpmem (carry.pending->data, carry.pending->len, "rest", 4);
  g_assert_cmpuint (carry.offset, ==, seen->len);
}

void
add_decoder_tests (void)
{
  g_test_add_func ("/decoder/members", test_members);
  g_test_add_func ("/decoder/gzip-padding", test_gzip_padding);
  g_test_add_func ("/decoder/damage", test_damage);
  g_test_add_func ("/decoder/expansion-limit", test_expansion_limit);
  g_test_add_func ("/decoder/no-trace", test_no_trace);
  g_test_add_func ("/decoder/utf16", test_utf16);
  g_test_add_func ("/decoder/recognised-early", test_recognised_early);
  g_test_add_func ("/decoder/carry", test_carry);
}
