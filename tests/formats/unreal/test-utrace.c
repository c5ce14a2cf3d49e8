#include "config.h"

#include "test-utrace.h"

#include "fnl-decoder.h"

#define N_DAMAGES 40

FnlSession *
decode_bytes (GBytes *bytes, GError **error)
{
  return fnl_test_decode (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), 0, error);
}

static FnlSession *
decode_with_snapshots (GBytes *bytes, gsize step)
{
  g_autoptr (FnlDecoder) decoder = fnl_decoder_new (NULL);
  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);

  for (gsize done = 0; done < size; done += step)
    {
      g_assert_true (fnl_decoder_feed (decoder, data + done, MIN (step, size - done), NULL));
      fnl_session_unref (fnl_decoder_snapshot (decoder));
    }

  return fnl_decoder_finish (decoder, NULL);
}

/* Whatever byte is wrong, the reader gives a session or an error. */
static void
damage_at_random (GBytes *bytes, guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  gsize size = g_bytes_get_size (bytes);

  for (guint i = 0; i < N_DAMAGES; i++)
    {
      g_autofree guint8 *data = g_memdup2 (g_bytes_get_data (bytes, NULL), size);
      g_autoptr (GError) error = NULL;
      g_autoptr (FnlSession) session = NULL;

      data[g_rand_int_range (random, 0, size)] =
          g_rand_boolean (random) ? 0xff : g_rand_int (random);
      session = fnl_test_decode (data, size, 0, &error);
      g_assert_true ((session == NULL) == (error != NULL));
    }
}

static void
run_case (gconstpointer data)
{
  static const gsize packet_sizes[] = { 4096, 40, 1 };
  const Case *test = data;

  for (guint protocol = test->first_protocol; protocol <= test->last_protocol; protocol++)
    for (gsize i = 0; i < G_N_ELEMENTS (packet_sizes); i++)
      {
        g_autoptr (GBytes) bytes = fnl_test_utrace_build (protocol, packet_sizes[i], test->script);
        g_autoptr (FnlSession) whole = decode_bytes (bytes, NULL);
        g_autoptr (FnlSession) pieced = decode_with_snapshots (bytes, 7);
        g_autofree char *dump = fnl_test_dump_session (whole, test->parts | FNL_DUMP_PROBLEMS);

        /* In protocol 4 the stream of the specs is a thread. */
        g_autoptr (GString) text = g_string_new (dump);

        g_string_replace (text, "thread -/Thread 1\n", "", 0);
        g_assert_cmpstr (text->str, ==, test->expected);
        fnl_test_assert_same_session (whole, pieced, FNL_DUMP_ALL);

        if (i == 0)
          fnl_test_offer_fuzz_seed (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));

        if (i == 1 && (protocol == test->first_protocol || protocol == test->last_protocol))
          damage_at_random (bytes, protocol);
      }
}

void
add_cases (const Case *cases, gsize n_cases)
{
  for (gsize i = 0; i < n_cases; i++)
    {
      g_autofree char *path = g_strconcat ("/utrace/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], run_case);
    }
}

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);
  add_scope_tests ();
  add_event_tests ();
  add_value_tests ();
  add_damage_tests ();
  add_sample_tests ();

  return g_test_run ();
}
