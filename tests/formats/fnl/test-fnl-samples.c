/* Blocks of stack samples: writing, reading, damage, and dropping by a flight recorder. */

#include "config.h"

#include "fnl-sampled-trace.h"
#include "fnl-test-session.h"
#include "fnl/fnl-native.h"
#include "fnl/fnl-prologue.h"
#include "fnl/fnl-sample-writer.h"
#include "test-fnl.h"

#define THREAD 4711
#define HOLDER 4712

typedef struct
{
  GByteArray *bytes;
  FnlWireOutput output;
  FnlSampleWriter *writer;
} Stream;

static void
stream_init (Stream *self)
{
  *self = (Stream){ g_byte_array_new (), .writer = fnl_sample_writer_new () };
  self->output = fnl_wire_output_for_bytes (self->bytes);
  fnl_wire_write_header (&self->output);
}

static void
stream_clear (Stream *self)
{
  g_byte_array_unref (self->bytes);
  fnl_sample_writer_free (self->writer);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Stream, stream_clear)

/* Each letter of @functions is a frame. */
static guint64
push (Stream *self, const char *functions)
{
  guint64 stack = FNL_WIRE_EMPTY_STACK;

  for (const char *at = functions; *at != '\0'; at++)
    stack = fnl_sample_writer_push (self->writer, stack, *at,
                                    &(FnlCodeLocation){ (char[]){ *at, '\0' } });

  return stack;
}

static FnlSession *
finish (Stream *self, FnlTime end)
{
  fnl_wire_write_mark (&self->output, FNL_WIRE_BLOCK_END, end);
  return fnl_test_decode (self->bytes->data, self->bytes->len, 0, NULL);
}

static void
assert_samples (const FnlSession *session, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  FNL_FOR_ALL (FnlSample, sample, &fnl_samples_get_thread (&session->samples, 0)->samples)
    {
      g_autofree char *stack = fnl_test_dup_stack (session, sample->stack);

      g_string_append_printf (text, "%s\n", stack);
    }

  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_stream (void)
{
  g_auto (Stream) stream = { 0 };
  g_autoptr (FnlSession) session = NULL;
  g_autofree char *dump = NULL;

  stream_init (&stream);
  fnl_sample_writer_begin (stream.writer, &stream.output, TRUE);
  fnl_sample_writer_name_thread (stream.writer, THREAD, "Main", NULL);
  fnl_sample_writer_name_thread (stream.writer, HOLDER, "Helper", "tool");
  fnl_sample_writer_add_sample (stream.writer, THREAD, 150, 50, push (&stream, "ab"));
  fnl_sample_writer_add_running (stream.writer, THREAD, (FnlRange){ 100, 160 });
  fnl_sample_writer_add_wait (stream.writer, HOLDER, (FnlRange){ 5, FNL_TIME_NONE },
                              push (&stream, "z"), 0, TRUE);
  fnl_sample_writer_end (stream.writer);

  fnl_sample_writer_begin (stream.writer, &stream.output, FALSE);
  fnl_sample_writer_add_turn (stream.writer,
                              &(FnlContextSwitch){ 90, 200, 100, THREAD, 0, 1, FNL_LEFT_BLOCKED });
  fnl_sample_writer_add_wait (stream.writer, THREAD, (FnlRange){ 200, FNL_TIME_NONE },
                              push (&stream, "ac"), HOLDER, FALSE);
  fnl_sample_writer_add_wait (stream.writer, THREAD, (FnlRange){ 200, 300 }, push (&stream, "ac"),
                              HOLDER, FALSE);
  fnl_sample_writer_end (stream.writer);

  session = finish (&stream, 400);
  dump = fnl_test_dump_session (session, FNL_DUMP_SAMPLES | FNL_DUMP_PROBLEMS);
  g_assert_cmpstr (dump, ==,
                   "sample Main 150 50 < !b :0 0 < !a :0 0\n"
                   "wait Main 200..300 holder Helper < !c :0 0 < !a :0 0\n"
                   "wait Helper 90..400 holder - guess < !z :0 0\n");
  g_assert_cmpstr (session->tracks[1]->info.group, ==, "tool");
  g_assert_cmpuint (fnl_session_get_counts (session).context_switches, ==, 1);
  g_assert_cmpuint (fnl_session_get_counts (session).stack_samples, ==, 1);
  g_assert_cmpuint (session->tracks[0]->lines[FNL_LINE_BUSY].end, ==, 2);
  g_assert_cmpuint (session->tracks[0]->lines[FNL_LINE_WAITING].end, ==, 1);
  fnl_test_assert_chunks_change_nothing (stream.bytes->data, stream.bytes->len, 5);
}

/* The lost block starts the tables afresh, so its ids could be mistaken for earlier ones. */
static void
test_lost_block_gives_no_wrong_name (void)
{
  static const char *const stacks[] = { "ab", "xy", "xy" };
  g_auto (Stream) stream = { 0 };
  g_autoptr (FnlSession) session = NULL;

  stream_init (&stream);
  for (guint i = 0; i < G_N_ELEMENTS (stacks); i++)
    {
      guint size = stream.bytes->len;

      fnl_sample_writer_begin (stream.writer, &stream.output, i == 1);
      fnl_sample_writer_add_sample (stream.writer, THREAD, i, 1, push (&stream, stacks[i]));
      if (i == 2)
        fnl_sample_writer_add_sample (stream.writer, THREAD, 3, 1, push (&stream, "xyz"));
      fnl_sample_writer_end (stream.writer);
      if (i == 1)
        g_byte_array_set_size (stream.bytes, size);
    }

  session = finish (&stream, 10);
  assert_samples (session, "a;b\n[unknown code]\n[cut stack];z\n");
  g_assert_cmpint (fnl_test_find_problem (session, "undefined-stack")->severity, ==,
                   FNL_PROBLEM_LOSS);
}

static void
write_random_batch (Stream *stream, GRand *random, int batch, gboolean is_fresh)
{
  FnlTime start = 1000 * (FnlTime) batch;

  fnl_sample_writer_begin (stream->writer, &stream->output, is_fresh);
  for (FnlTime i = 0; i < 20; i++)
    {
      guint32 thread = THREAD + g_rand_int_range (random, 0, 2);
      guint64 stack = FNL_WIRE_EMPTY_STACK;

      /* Half of the functions occur in only one batch. */
      for (int depth = g_rand_int_range (random, 1, 40); depth > 0; depth--)
        {
          int key = g_rand_int_range (random, 0, 4) + (g_rand_boolean (random) ? 4 * batch : 0);
          g_autofree char *name = g_strdup_printf ("f%d", key);

          stack =
              fnl_sample_writer_push (stream->writer, stack, key,
                                      &(FnlCodeLocation){ name, "game", "game.c", key, key % 4 });
        }

      if (i % 4 == 0)
        fnl_sample_writer_add_wait (stream->writer, thread,
                                    (FnlRange){ start + 50 * i, start + 50 * i + 45 }, stack,
                                    HOLDER + 1, i % 8 == 0);
      else
        fnl_sample_writer_add_sample (stream->writer, thread, start + 50 * i, 50, stack);
    }
  fnl_sample_writer_end (stream->writer);
}

static void
forget (gpointer reader, FnlUsage *usage)
{
  fnl_native_format.forget (reader, usage);
}

/* What a flight recorder keeps equals that range of the whole, and its tables stop growing. */
static void
test_flight_recorder (void)
{
  static const FnlReadOptions options;
  g_autoptr (GRand) random = g_rand_new_with_seed (20);
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  gpointer reader = fnl_native_format.create (builder, &options);
  g_auto (Stream) stream = { 0 };
  g_autoptr (FnlSession) kept = NULL;
  g_autoptr (FnlSession) whole = NULL;
  g_autoptr (FnlSession) copy = NULL;
  g_autoptr (FnlSession) part = NULL;
  guint n_fed = 0;

  stream_init (&stream);
  for (int batch = 0; batch < 100; batch++)
    {
      write_random_batch (&stream, random, batch, batch % 3 == 0);
      g_assert_true (fnl_native_format.feed (reader, stream.bytes->data + n_fed,
                                             stream.bytes->len - n_fed, NULL));
      n_fed = stream.bytes->len;
      fnl_builder_drop_before (builder, 1000 * (FnlTime) batch - 4980);
      if (batch % 3 == 2)
        fnl_builder_forget_unused (builder, forget, reader);
    }

  kept = fnl_builder_snapshot (builder);
  fnl_native_format.destroy (reader);
  whole = finish (&stream, kept->extent.end);
  copy = test_fnl_round_trip (whole, FNL_RANGE_ALL, FNL_EXPORT_FNL);
  part = test_fnl_round_trip (whole, kept->extent, FNL_EXPORT_FNL);

  fnl_test_assert_same_session (whole, copy, FNL_DUMP_ALL);
  fnl_test_assert_same_session (kept, part, FNL_DUMP_SAMPLES);
  g_assert_cmpuint (fnl_samples_count (&kept->samples), ==, 90);
  g_assert_cmpuint (kept->samples.stacks.end, <, whole->samples.stacks.end / 8);
  g_assert_cmpuint (kept->samples.locations.end, <, whole->samples.locations.end / 8);
}

/* Times in whole microseconds, others, and steps as long as there can be. */
static void
test_times_survive (void)
{
  static const FnlTime steps[] = { 3 * FNL_MICROSECOND, 1001, FNL_TIME_LIMIT / 3 };

  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++)
    {
      g_autoptr (FnlBuilder) builder = fnl_builder_new ();
      FnlTrackId thread = fnl_test_add_thread (builder, "Main", THREAD);
      g_autoptr (FnlSession) session = NULL;
      g_autoptr (FnlSession) copy = NULL;

      for (FnlTime n = -1; n <= 0; n++)
        {
          fnl_builder_add_sample (builder, (FnlMoment){ n * steps[i], thread }, 7 - n,
                                  fnl_test_intern_stack (builder, "main;work"));
          fnl_test_add_blocked (builder, thread, (FnlRange){ n * steps[i], (n + 1) * steps[i] },
                                "main;libc!read", FNL_ID_NONE);
        }
      session = fnl_builder_finish (builder);
      copy = test_fnl_round_trip (session, FNL_RANGE_ALL, FNL_EXPORT_FNL);

      g_assert_cmpuint (fnl_samples_count (&copy->samples), ==, 2);
      fnl_test_assert_same_session (session, copy, FNL_DUMP_ALL & ~FNL_DUMP_SUMMARY);
    }
}

static void
test_cut_entry (void)
{
  g_auto (Stream) stream = { 0 };
  g_autoptr (FnlSession) session = NULL;

  /* A unit, a whole sample, and a wait that lacks its fields. */
  stream_init (&stream);
  fnl_wire_write_record (
      &stream.output, FNL_WIRE_BLOCK_SAMPLES, 5,
      FNL_WIRE_RECORD (FNL_WIRE_ACTIVITY, FNL_WIRE_NUMBERS (1, 0, 0, 5, 1), .thread = THREAD));
  session = finish (&stream, 10);

  assert_samples (session, "[unknown code]\n");
  g_assert_true (fnl_session_is_lossy (session));
}

static void
test_json_says_what_it_lacks (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  g_autoptr (FnlSession) session = NULL;
  g_autofree char *omissions = NULL;

  fnl_test_add_running (builder, fnl_test_add_thread (builder, "Main", THREAD),
                        (FnlRange){ 0, FNL_SECOND }, "main");
  session = fnl_builder_finish (builder);
  omissions = fnl_export_dup_omissions (session, FNL_RANGE_ALL, FNL_EXPORT_CHROME_JSON);

  g_assert_nonnull (strstr (omissions, "Stack samples are left out"));
  g_assert_null (fnl_export_dup_omissions (session, FNL_RANGE_ALL, FNL_EXPORT_FNL));
}

void
test_fnl_add_sample_tests (void)
{
  g_test_add_func ("/fnl/samples/stream", test_stream);
  g_test_add_func ("/fnl/samples/lost-block", test_lost_block_gives_no_wrong_name);
  g_test_add_func ("/fnl/samples/flight-recorder", test_flight_recorder);
  g_test_add_func ("/fnl/samples/times", test_times_survive);
  g_test_add_func ("/fnl/samples/cut-entry", test_cut_entry);
  g_test_add_func ("/fnl/samples/json", test_json_says_what_it_lacks);
}
