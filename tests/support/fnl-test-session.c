#include "config.h"

#include "fnl-test-session.h"

#include "fnl-decoder.h"
#include "fnl-formats.h"
#include "fnl-load.h"
#include "fnl-test.h"

static void
assert_same_lines (const char *a, const char *b)
{
  while (*a != '\0' || *b != '\0')
    {
      gsize a_length = strcspn (a, "\n");
      gsize b_length = strcspn (b, "\n");

      if (a_length != b_length || memcmp (a, b, a_length) != 0)
        g_error ("The sessions differ:\n%.*s\n%.*s", (int) a_length, a, (int) b_length, b);

      a += a_length + (a[a_length] != '\0');
      b += b_length + (b[b_length] != '\0');
    }
}

void
fnl_test_assert_same_session (const FnlSession *a, const FnlSession *b, FnlDumpParts parts)
{
  g_autofree char *a_dump = fnl_test_dump_session (a, parts);
  g_autofree char *b_dump = fnl_test_dump_session (b, parts);

  assert_same_lines (a_dump, b_dump);
}

static gboolean
take_inflated (const guint8 *data, gsize size, gpointer decoder, GError **error)
{
  return fnl_decoder_feed (decoder, data, size, error);
}

FnlInflater *
fnl_test_inflater_new (gconstpointer data, gsize size, FnlDecoder *decoder)
{
  FnlCompression compression;

  return fnl_inflater_sniff (data, size, &compression) == FNL_SNIFF_YES
             ? fnl_inflater_new (compression, take_inflated, decoder)
             : NULL;
}

FnlSession *
fnl_test_decode_in_chunks (gconstpointer data,
                           gsize size,
                           const FnlReadOptions *options,
                           guint32 seed,
                           GError **error)
{
  g_autoptr (FnlDecoder) decoder = fnl_decoder_new (options);
  g_autoptr (FnlInflater) inflater = fnl_test_inflater_new (data, size, decoder);
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  g_autofree char *damage = NULL;
  int max_bits = CLAMP ((int) g_bit_storage (size) - 4, 1, 20);

  for (gsize offset = 0; offset < size;)
    {
      gsize wanted =
          g_rand_int_range (rand, 1, 1 + (1 << g_rand_int_range (rand, 0, max_bits + 1)));
      gsize length = seed == 0 ? size : MIN (wanted, size - offset);
      g_autofree guint8 *chunk = g_memdup2 ((const guint8 *) data + offset, length);

      if (inflater != NULL ? !fnl_inflater_feed (inflater, chunk, length, error)
                           : !fnl_decoder_feed (decoder, chunk, length, error))
        return NULL;

      offset += length;
    }

  damage = inflater != NULL ? fnl_inflater_dup_damage (inflater) : NULL;

  return fnl_decoder_finish_inflated (decoder, damage, error);
}

FnlSession *
fnl_test_decode (gconstpointer data, gsize size, guint32 seed, GError **error)
{
  return fnl_test_decode_in_chunks (data, size, NULL, seed, error);
}

void
fnl_test_offer_fuzz_seed (gconstpointer data, gsize size)
{
  const char *corpus = g_getenv ("FENCELINE_FUZZ_CORPUS");
  g_autofree char *name = NULL;
  g_autofree char *path = NULL;
  const FnlFormat *format;

  if (corpus == NULL || size > 16384
      || fnl_formats_sniff (data, size, TRUE, &format) != FNL_SNIFF_YES)
    return;

  name = g_compute_checksum_for_data (G_CHECKSUM_SHA1, data, size);
  path = g_build_filename (corpus, format->id, name, NULL);
  g_assert_true (
      g_file_set_contents_full (path, data, (gssize) size, G_FILE_SET_CONTENTS_NONE, 0644, NULL));
}

static FnlSession *
decode_readable (gconstpointer data, gsize size, guint32 seed)
{
  g_autoptr (GError) error = NULL;
  FnlSession *session = fnl_test_decode (data, size, seed, &error);

  g_assert_no_error (error);
  fnl_test_offer_fuzz_seed (data, size);

  return session;
}

FnlSession *
fnl_test_decode_text (const char *text)
{
  return decode_readable (text, strlen (text), 0);
}

FnlSession *
fnl_test_decode_with_options (gconstpointer data,
                              gsize size,
                              const FnlReadOptions *options,
                              GError **error)
{
  return fnl_test_decode_in_chunks (data, size, options, 0, error);
}

FnlSession *
fnl_test_load_sample (const char *relative_path)
{
  return fnl_test_load_sample_with_options (relative_path, NULL);
}

FnlSession *
fnl_test_load_sample_with_options (const char *relative_path, const FnlReadOptions *options)
{
  g_autofree char *path = fnl_test_dup_sample_path (relative_path);
  g_autoptr (GError) error = NULL;
  FnlSession *session;

  if (path == NULL)
    return NULL;

  session = fnl_load (path, options, NULL, NULL, &error);
  g_assert_no_error (error);

  return session;
}

static char *
dump_decoded (gconstpointer data, gsize size, guint32 seed)
{
  g_autoptr (FnlSession) session = decode_readable (data, size, seed);

  return fnl_test_dump_session (session, FNL_DUMP_ALL);
}

void
fnl_test_assert_chunks_change_nothing (gconstpointer data, gsize size, guint n_seeds)
{
  g_autofree char *whole = dump_decoded (data, size, 0);

  for (guint32 seed = 1; seed <= n_seeds; seed++)
    {
      g_autofree char *chunked = dump_decoded (data, size, seed);

      assert_same_lines (whole, chunked);
    }
}

const FnlProblem *
fnl_test_find_problem (const FnlSession *session, const char *code)
{
  for (guint64 i = session->problems.first; i < session->problems.end; i++)
    {
      const FnlProblem *problem = fnl_paged_array_get (&session->problems, i);

      if (g_str_equal (problem->code, code))
        return problem;
    }

  return NULL;
}
