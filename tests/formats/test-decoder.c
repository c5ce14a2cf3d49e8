#include "config.h"

#include "fnl-decoder.h"
#include "io/fnl-carry.h"
#include "io/fnl-inflater.h"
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

static FnlSession *
decode_as (const char *encoding, GBytes *bytes, guint32 seed, GError **error)
{
  return fnl_test_decode_in_chunks (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes),
                                    &(FnlReadOptions){ .encoding = encoding }, seed, error);
}

/* A trace with one span of that name. The blanks carry the name past the bytes that are sniffed. */
static GBytes *
encode_span (const char *mark, const char *name, const char *encoding)
{
  g_autofree char *json = g_strdup_printf (
      "%s[{\"ph\":\"X\",%*s\"name\":\"%s\",\"ts\":1,\"dur\":2}]", mark, 200, "", name);
  gsize size = strlen (json);
  char *bytes = encoding != NULL ? g_convert (json, -1, encoding, "UTF-8", NULL, &size, NULL)
                                 : g_steal_pointer (&json);

  return g_bytes_new_take (bytes, size);
}

static void
test_named_encodings (void)
{
  static const struct
  {
    const char *encoding, *mark, *name;
  } cases[] = {
    { NULL, "\ufeff", "Größe 🎮" }, { "UTF-16", "", "Größe 🎮" },    { "UTF-16LE", "\ufeff", "🎮🎮" },
    { "UTF-16BE", "", "Größe 🎮" }, { "WINDOWS-1251", "", "Игра" }, { "SHIFT_JIS", "", "表示" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    for (guint32 seed = 0; seed < 20; seed++)
      {
        g_autoptr (GBytes) bytes = encode_span (cases[i].mark, cases[i].name, cases[i].encoding);
        g_autoptr (GError) error = NULL;
        g_autoptr (FnlSession) session = decode_as (cases[i].encoding, bytes, seed, &error);

        g_assert_no_error (error);
        g_assert_cmpuint (fnl_session_find_timer (session, FNL_TRACK_THREAD, cases[i].name), !=,
                          FNL_ID_NONE);
        g_assert_cmpuint (session->problems.end, ==, 0);
      }
}

static void
assert_refused (const char *encoding, GBytes *bytes, FnlError code, const char *part)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (decode_as (encoding, bytes, 1, &error));
  g_assert_error (error, FNL_ERROR, (int) code);
  g_assert_nonnull (strstr (error->message, part));
}

static void
test_wrong_encodings (void)
{
  g_autoptr (GBytes) wide = encode_span ("", "A", "UTF-16");
  g_autoptr (GBytes) narrow = encode_span ("", "ä", NULL);
  g_autoptr (GBytes) marked = encode_span ("\ufeff", "ä", NULL);

  assert_refused (NULL, wide, FNL_ERROR_UNKNOWN_FORMAT, "--encoding");
  assert_refused ("KLINGON", narrow, FNL_ERROR_INVALID_VALUE, "KLINGON");
  assert_refused ("", narrow, FNL_ERROR_INVALID_VALUE, "not an encoding");
  assert_refused ("WINDOWS-1252", marked, FNL_ERROR_DAMAGED, "mark of UTF-8");
  assert_refused ("ASCII", narrow, FNL_ERROR_DAMAGED, "byte 219 ");
}

/* Headings match loosely, but not so loosely that a table in UTF-16 passes for a damaged one. */
static void
test_wide_tables (void)
{
  static const char *const tables[] = {
    "Application,ProcessID,MsBetweenPresents\ngame.exe,1,16.5\n",
    "EVENTS,FrameTime\n,16.5\n",
    "fps,frametime,elapsed\n60,16.5,16500000\n",
    "0.1% Min FPS,Average FPS\n30.5,60.5\n",
  };
  static const char *const encodings[] = { "UTF-16", "UTF-16LE", "UTF-16BE", "UTF-32" };

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    for (gsize j = 0; j < G_N_ELEMENTS (encodings); j++)
      {
        gsize size;
        char *text = g_convert (tables[i], -1, encodings[j], "UTF-8", NULL, &size, NULL);
        g_autoptr (GBytes) bytes = g_bytes_new_take (text, size);
        g_autoptr (FnlSession) named = decode_as (encodings[j], bytes, 0, NULL);

        g_assert_nonnull (named);
        assert_refused (NULL, bytes, FNL_ERROR_UNKNOWN_FORMAT, "--encoding");
      }
}

/* One --encoding serves both sides of a comparison, of which one may be a recording. */
static void
test_binary_ignores_encoding (void)
{
  g_autofree char *path = g_test_build_filename (G_TEST_DIST, "formats/fnl/version-1.fnl", NULL);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GBytes) bytes = g_file_load_bytes (file, NULL, NULL, NULL);
  g_autoptr (FnlSession) plain = decode_as (NULL, bytes, 0, NULL);
  g_autoptr (FnlSession) named = decode_as ("UTF-16", bytes, 1, NULL);

  fnl_test_assert_same_session (plain, named, FNL_DUMP_ALL);
}

static void
test_bad_bytes (void)
{
  static const char log[] = "Application,ProcessID,SwapChainAddress,msBetweenPresents\n"
                            "Größe\xff,1,0x1,10\nGröße\xff,1,0x1,10\n";

  for (guint32 seed = 0; seed < 20; seed++)
    {
      g_autoptr (GBytes) bytes = encode_span ("", "Größe\xff\xe2\x82!", NULL);
      g_autoptr (FnlSession) trace = decode_as (NULL, bytes, seed, NULL);
      g_autoptr (FnlSession) table = fnl_test_decode (log, strlen (log), seed, NULL);
      g_autofree char *dump = fnl_test_dump_session (table, FNL_DUMP_ALL);
      const FnlProblem *problem = fnl_paged_array_get (&trace->problems, 1);
      g_autofree char *text = fnl_session_dup_problem_text (trace, problem);

      g_assert_cmpuint (
          fnl_session_find_timer (trace, FNL_TRACK_THREAD, "Größe\ufffd\ufffd\ufffd!"), !=,
          FNL_ID_NONE);
      g_assert_cmpstr (problem->code, ==, "bad-text");
      g_assert_cmpuint (problem->count, ==, 3);
      g_assert_nonnull (strstr (text, "Byte 226 "));
      g_assert_true (fnl_session_is_lossy (trace));

      /* The name of a log's program changes no figure. */
      g_assert_nonnull (strstr (dump, "Größe\ufffd"));
      g_assert_nonnull (strstr (dump, "bad-text"));
      g_assert_false (fnl_session_is_lossy (table));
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
  g_test_add_func ("/decoder/named-encodings", test_named_encodings);
  g_test_add_func ("/decoder/wrong-encodings", test_wrong_encodings);
  g_test_add_func ("/decoder/wide-tables", test_wide_tables);
  g_test_add_func ("/decoder/binary-ignores-encoding", test_binary_ignores_encoding);
  g_test_add_func ("/decoder/bad-bytes", test_bad_bytes);
  g_test_add_func ("/decoder/recognised-early", test_recognised_early);
  g_test_add_func ("/decoder/carry", test_carry);
}
