/* Streams that are cut, damaged, hostile, or from a later release. */

#include "config.h"

#include "export/fnl-export.h"
#include "fnl-error.h"
#include "fnl-wire-codec.h"
#include "fnl-wire-parse.h"
#include "fnl-wire-writer.h"
#include "test-fnl.h"

/* The header, then each block by itself. */
typedef struct
{
  GPtrArray *pieces;
  FnlWireOutput output;
} Stream;

static void
add_piece (const guint8 *bytes, size_t size, void *pieces)
{
  g_ptr_array_add (pieces, g_byte_array_append (g_byte_array_new (), bytes, size));
}

static void
stream_init (Stream *self)
{
  self->pieces = g_ptr_array_new_with_free_func ((GDestroyNotify) g_byte_array_unref);
  self->output = (FnlWireOutput){ add_piece, self->pieces };
  fnl_wire_write_header (&self->output);
}

static void
stream_clear (Stream *self)
{
  g_ptr_array_unref (self->pieces);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Stream, stream_clear)

static GByteArray *
join (const Stream *self)
{
  GByteArray *bytes = g_byte_array_new ();

  for (guint i = 0; i < self->pieces->len; i++)
    g_byte_array_append (bytes, ((GByteArray *) self->pieces->pdata[i])->data,
                         ((GByteArray *) self->pieces->pdata[i])->len);

  return bytes;
}

static void
assert_reads_as (const GByteArray *bytes, const char *expected)
{
  for (guint32 seed = 0; seed < 3; seed++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (FnlSession) session = fnl_test_decode (bytes->data, bytes->len, seed, &error);

      g_assert_no_error (error);
      fnl_test_assert_dump_is (session, FNL_DUMP_TRACKS | FNL_DUMP_MARKERS | FNL_DUMP_PROBLEMS,
                               expected);
    }
}

/* Replaces the payload, and makes the header agree. */
static void
set_payload (GByteArray *block, const guint8 *payload, gsize size)
{
  g_byte_array_set_size (block, FNL_WIRE_BLOCK_HEADER_SIZE);
  g_byte_array_append (block, payload, size);
  block->data[5] = FNL_WIRE_CODEC_NONE;
  fnl_wire_store32 (block->data + 12, size);
  fnl_wire_store32 (block->data + 16, size);
  fnl_wire_store32 (block->data + 20,
                    fnl_wire_checksum (block->data + FNL_WIRE_BLOCK_HEADER_SIZE, size));
  fnl_wire_store32 (block->data + 32, fnl_wire_checksum (block->data, 32));
}

enum
{
  HEADER,
  DEFINITIONS,
  DEFINITIONS_AGAIN,
  FIRST,
  SECOND,
  THIRD,
  END
};

#define WHOLE "thread -/Thread 7\n 0..100 Level\n  10..30 a\n  40..70 b\n   45..50 c\n  80..90 d\n"

static void
write_three_blocks (Stream *self)
{
  FnlWireScopes scopes;

  stream_init (self);
  fnl_wire_write_record (
      &self->output, FNL_WIRE_BLOCK_DEFINITIONS, 0,
      FNL_WIRE_RECORD (FNL_WIRE_SITE, FNL_WIRE_NUMBERS (100000), FNL_WIRE_STRINGS ("Level")));

  fnl_wire_scopes_init (&scopes, &self->output, 7);
  fnl_wire_scopes_begin (&scopes, 0, 100000);
  fnl_wire_scopes_begin_named (&scopes, 10, "a", 0);
  fnl_wire_scopes_flush (&scopes);

  fnl_wire_scopes_end (&scopes, 30);
  fnl_wire_scopes_begin_named (&scopes, 40, "b", 0);
  fnl_wire_scopes_begin_named (&scopes, 45, "c", 0);
  fnl_wire_scopes_end (&scopes, 50);
  fnl_wire_scopes_flush (&scopes);

  fnl_wire_scopes_end (&scopes, 70);
  fnl_wire_scopes_begin_named (&scopes, 80, "d", 0);
  fnl_wire_scopes_end (&scopes, 90);
  fnl_wire_scopes_end (&scopes, 100);
  fnl_wire_scopes_clear (&scopes);

  fnl_wire_write_mark (&self->output, FNL_WIRE_BLOCK_END, 100);
}

/* Whichever byte of a block is hit, the others are read. */
static void
test_bad_block (void)
{
  static const char *const expected[] = {
    [DEFINITIONS] = WHOLE "loss damaged-block x1\n",
    [DEFINITIONS_AGAIN] = WHOLE "loss damaged-block x1\n",
    [FIRST] = WHOLE "loss damaged-block x1\n",
    [SECOND] =
        "thread -/Thread 7\n 0..100 Level\n  10..10 a\n  40..70 b\n  80..90 d\nloss damaged-block x1\n",
    [THIRD] =
        "thread -/Thread 7\n 0..100 Level (open)\n  10..30 a\n  40..100 b (open)\n   45..50 c\nloss damaged-block x1\n",
    [END] = WHOLE "loss cut-off x1\nloss damaged-block x1\n",
  };
  g_auto (Stream) stream;

  write_three_blocks (&stream);
  for (guint index = DEFINITIONS; index <= END; index++)
    {
      GByteArray *block = stream.pieces->pdata[index];

      for (guint at = 0; at < block->len; at++)
        {
          g_autoptr (GByteArray) bytes = NULL;
          gboolean is_unread_copy = index == DEFINITIONS_AGAIN && at >= FNL_WIRE_BLOCK_HEADER_SIZE;

          block->data[at] ^= 0x10;
          bytes = join (&stream);
          block->data[at] ^= 0x10;
          assert_reads_as (bytes, is_unread_copy ? WHOLE : expected[index]);
        }
    }
}

static void
test_cut (void)
{
  g_auto (Stream) stream;
  g_autoptr (GByteArray) bytes = NULL;
  const guint64 n_ended[] = { [SECOND] = 2, [THIRD] = 5 };
  gsize size = FNL_WIRE_HEADER_SIZE;

  write_three_blocks (&stream);
  bytes = join (&stream);
  assert_reads_as (bytes, WHOLE);

  for (guint whole = HEADER; whole < END; whole++)
    for (guint i = 0; i < ((GByteArray *) stream.pieces->pdata[whole + 1])->len; i++, size++)
      {
        g_autoptr (FnlSession) session = fnl_test_decode (bytes->data, size, size, NULL);

        g_assert_cmpuint (fnl_session_get_counts (session).cpu_spans, ==, n_ended[whole]);
        fnl_test_assert_dump_is (session, FNL_DUMP_PROBLEMS, "loss cut-off x1\n");
      }
}

static void
test_unreadable (void)
{
  g_auto (Stream) stream;
  g_autoptr (GByteArray) bytes = NULL;
  g_autoptr (GError) error = NULL;

  write_three_blocks (&stream);
  bytes = join (&stream);
  g_assert_null (fnl_test_decode (bytes->data, FNL_WIRE_HEADER_SIZE - 1, 0, &error));
  g_assert_error (error, FNL_ERROR, FNL_ERROR_DAMAGED);
  g_clear_error (&error);

  bytes->data[FNL_WIRE_MAGIC_SIZE] = 2;
  g_assert_null (fnl_test_decode (bytes->data, bytes->len, 0, &error));
  g_assert_error (error, FNL_ERROR, FNL_ERROR_UNSUPPORTED);
  g_assert_nonnull (strstr (error->message, "version 2"));
}

static void
test_later_release (void)
{
  const FnlWireRecord *unknown =
      FNL_WIRE_RECORD (5000, FNL_WIRE_NUMBERS (1, 2), FNL_WIRE_STRINGS ("new"));
  const guint64 many[40] = { 9 };
  const char *const texts[] = { "Longer", "a", "b", "c", "d", "e" };
  g_autoptr (GByteArray) bytes = NULL;
  g_auto (Stream) stream;
  FnlWireRecords events;
  FnlWireScopes scopes;

  stream_init (&stream);
  ((GByteArray *) stream.pieces->pdata[HEADER])->data[FNL_WIRE_MAGIC_SIZE + 2] = 99;
  fnl_wire_write_record (&stream.output, 200, 0, unknown);
  fnl_wire_write_record (&stream.output, FNL_WIRE_BLOCK_DEFINITIONS, 0, unknown);

  fnl_wire_records_init (&events, &stream.output, FNL_WIRE_BLOCK_EVENTS, 7);
  fnl_wire_records_add (&events, 1000, unknown);
  fnl_wire_records_add (&events, 5,
                        &(FnlWireRecord){ FNL_WIRE_BOOKMARK, G_N_ELEMENTS (many),
                                          G_N_ELEMENTS (texts), many, texts });
  fnl_wire_records_add (&events, 6, FNL_WIRE_RECORD (FNL_WIRE_BOOKMARK));
  fnl_wire_records_flush (&events);

  fnl_wire_scopes_init (&scopes, &stream.output, 7);
  fnl_wire_scopes_begin_named (&scopes, 0, "a", 0xf0);
  fnl_wire_scopes_add_record (&scopes, unknown);
  fnl_wire_scopes_end (&scopes, 9);
  fnl_wire_scopes_clear (&scopes);
  fnl_wire_write_mark (&stream.output, FNL_WIRE_BLOCK_END, 9);

  bytes = join (&stream);
  assert_reads_as (
      bytes,
      "thread -/Thread 7\n 0..9 a\nbookmark 5 Longer\nbookmark 6 \nnote unread-records x4\n");
}

static void
test_deep_and_far (void)
{
  g_autoptr (GByteArray) bytes = NULL;
  g_autoptr (FnlSession) session = NULL;
  g_auto (Stream) stream;
  FnlWireScopes scopes;
  FnlSpan outermost;

  stream_init (&stream);
  fnl_wire_scopes_init (&scopes, &stream.output, 7);
  for (guint depth = 0; depth < 3000; depth++)
    {
      fnl_wire_scopes_begin (&scopes, 1 - FNL_TIME_LIMIT + depth, 1);
      if (depth % 500 == 0)
        fnl_wire_scopes_flush (&scopes);
    }
  while (scopes.depth > 0)
    fnl_wire_scopes_end (&scopes, FNL_TIME_LIMIT - 1);
  fnl_wire_scopes_clear (&scopes);
  fnl_wire_write_mark (&stream.output, FNL_WIRE_BLOCK_END, 0);

  bytes = join (&stream);
  session = fnl_test_decode (bytes->data, bytes->len, 0, NULL);
  g_assert_false (fnl_session_is_lossy (session));
  g_assert_cmpuint (session->tracks[0]->lanes[0].n_rows, ==, 3000);
  g_assert_cmpuint (fnl_session_get_counts (session).cpu_spans, ==, 3000);
  g_assert_true (fnl_session_get_span (session, (FnlSpanRef){ 0 }, &outermost));
  g_assert_cmpint (outermost.end - outermost.start, ==, 2 * (FNL_TIME_LIMIT - 1));
}

/* A gap on its thread, or on all, spoils a snapshot of memory. One on another thread does not. */
static void
test_gap_in_snapshot (void)
{
  for (guint32 thread = 0; thread <= 2; thread++)
    {
      g_autoptr (GByteArray) bytes = NULL;
      g_autoptr (FnlSession) session = NULL;
      g_auto (Stream) stream;

      stream_init (&stream);
      fnl_wire_write_record (&stream.output, FNL_WIRE_BLOCK_EVENTS, 1,
                             FNL_WIRE_RECORD (FNL_WIRE_MEMORY_BEGIN, .thread = 1));
      fnl_wire_write_record (
          &stream.output, FNL_WIRE_BLOCK_EVENTS, 2,
          FNL_WIRE_RECORD (FNL_WIRE_GAP, FNL_WIRE_NUMBERS (1, 5), .thread = thread));
      fnl_wire_write_record (&stream.output, FNL_WIRE_BLOCK_EVENTS, 4,
                             FNL_WIRE_RECORD (FNL_WIRE_MEMORY_END, .thread = 1));

      bytes = join (&stream);
      session = fnl_test_decode (bytes->data, bytes->len, 0, NULL);
      g_assert_cmpuint (session->memory_snapshots->len, ==, thread == 2);
      g_assert_cmpuint (fnl_test_find_problem (session, "dropped-events")->count, ==, 5);
    }
}

static guint64
pick_number (GRand *random)
{
  static const guint64 edges[] = { G_MAXUINT64,     G_MAXINT64,           G_MAXUINT32,
                                   G_MAXUINT64 - 1, (guint64) G_MININT64, FNL_TIME_LIMIT };

  return g_rand_int_range (random, 0, 5) > 0
             ? (guint64) g_rand_int_range (random, 0, 6)
             : edges[g_rand_int_range (random, 0, G_N_ELEMENTS (edges))];
}

static void
write_nonsense (Stream *stream, GRand *random, FnlWireBlockType type)
{
  const char *const texts[] = { "a", "\377<%s", "" };
  guint64 numbers[FNL_WIRE_MAX_NUMBERS];
  FnlWireRecords records;

  fnl_wire_records_init (&records, &stream->output, type, g_rand_int_range (random, 0, 3));
  for (guint i = 0; i < 60; i++)
    {
      guint32 record_type =
          type == FNL_WIRE_BLOCK_EVENTS
              ? g_rand_int_range (random, FNL_WIRE_ARG_INT, FNL_WIRE_LISTED_PASS + 1)
              : g_rand_int_range (random, 0, FNL_WIRE_TRACK + 1);

      for (guint j = 0; j < G_N_ELEMENTS (numbers); j++)
        numbers[j] = pick_number (random);
      if (record_type != FNL_WIRE_REFUSED)
        fnl_wire_records_add (&records, (gint64) pick_number (random),
                              &(FnlWireRecord){ record_type, G_N_ELEMENTS (numbers), 2, numbers,
                                                texts + i % 2, i % 3 });
    }
  fnl_wire_records_flush (&records);
}

/* Sound checksums over anything at all. What is read from it can be saved again. */
static void
test_nonsense (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (2);

  for (guint round = 0; round < 150; round++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (GByteArray) bytes = NULL;
      g_autoptr (FnlSession) session = NULL;
      g_auto (Stream) stream;
      guint8 noise[40];

      write_three_blocks (&stream);
      /* Odd bytes are small numbers, which get further than any others. */
      for (guint i = 0; i < sizeof noise; i++)
        noise[i] = round % 3 == 0 && i > 2 ? g_rand_int (random) : g_rand_int (random) % 16 | 1;
      set_payload (stream.pieces->pdata[DEFINITIONS_AGAIN + round % 4], noise,
                   g_rand_int_range (random, 0, sizeof noise));
      for (guint i = 0; i < 4; i++)
        write_nonsense (&stream, random,
                        i == 1 ? FNL_WIRE_BLOCK_DEFINITIONS : FNL_WIRE_BLOCK_EVENTS);

      bytes = join (&stream);
      session = fnl_test_decode (bytes->data, bytes->len, round, &error);
      if (g_error_matches (error, FNL_ERROR, FNL_ERROR_NO_DATA))
        continue;

      g_assert_no_error (error);
      g_assert_true (fnl_session_is_lossy (session));
      g_assert_true (fnl_export (session, FNL_RANGE_ALL,
                                 round % 2 == 0 ? FNL_EXPORT_FNL : FNL_EXPORT_CHROME_JSON,
                                 "/dev/null", NULL, NULL));
    }
}

static void
test_chunks (void)
{
  g_autofree char *golden = NULL;
  gsize size;

  g_assert_true (g_file_get_contents (test_fnl_get_golden_path (), &golden, &size, NULL));
  fnl_test_assert_chunks_change_nothing (golden, size, 20);
}

void
test_fnl_add_stream_tests (void)
{
  g_test_add_func ("/fnl/stream/bad-block", test_bad_block);
  g_test_add_func ("/fnl/stream/cut", test_cut);
  g_test_add_func ("/fnl/stream/unreadable", test_unreadable);
  g_test_add_func ("/fnl/stream/later-release", test_later_release);
  g_test_add_func ("/fnl/stream/deep-and-far", test_deep_and_far);
  g_test_add_func ("/fnl/stream/gap-in-snapshot", test_gap_in_snapshot);
  g_test_add_func ("/fnl/stream/nonsense", test_nonsense);
  g_test_add_func ("/fnl/stream/chunks", test_chunks);
}
