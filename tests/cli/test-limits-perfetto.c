/* The limits of docs/limits.md for Perfetto's traces. */

#include "config.h"

#include "fnl-test-protobuf.h"
#include "test-cli.h"

#define INSTANT(fields) "1{8:1 10:1 11{9:3 23'I' " fields "}} "

/* Puts @before, then @count times @middle with its number from 1 for "@", then @after. */
static void
put_many (GByteArray *bytes, const char *before, guint count, const char *middle, const char *after)
{
  g_autoptr (GString) notation = g_string_new (before);

  for (guint number = 1; number <= count; number++)
    for (const char *at = middle; *at != '\0'; at++)
      if (*at == '@')
        g_string_append_printf (notation, "%u", number);
      else
        g_string_append_c (notation, *at);

  fnl_test_put_fields (bytes, g_string_append (notation, after)->str);
}

/* A zlib stream of one stored block. */
static void
put_compressed (GByteArray *bytes, const GByteArray *packets)
{
  g_autoptr (GByteArray) stream = g_byte_array_new ();
  g_autoptr (GByteArray) packet = g_byte_array_new ();
  guint8 size = packets->len;
  guint32 low = 1, high = 0;

  for (guint i = 0; i < size; i++)
    high = (high + (low += packets->data[i])) % 65521;

  g_byte_array_append (stream, (const guint8[]){ 0x78, 0x01, 1, size, 0, ~size, 0xff }, 7);
  g_byte_array_append (stream, packets->data, size);
  g_byte_array_append (stream, (const guint8[]){ high >> 8, high, low >> 8, low }, 4);
  fnl_test_put_bytes (packet, 50, stream->data, stream->len);
  fnl_test_put_bytes (bytes, 1, packet->data, packet->len);
}

static void
write_compressed_twice (GByteArray *bytes)
{
  g_autoptr (GByteArray) inner = g_byte_array_new ();
  g_autoptr (GByteArray) outer = g_byte_array_new ();

  fnl_test_put_fields (inner, INSTANT (""));
  put_compressed (outer, inner);
  put_compressed (bytes, inner);
  put_compressed (bytes, outer);
}

static void
write_repeated_name (GByteArray *bytes)
{
  put_many (bytes, "1{13:1 12{2{1:1 2'", 60000, "x", "'}}}");
  put_many (bytes, "", 10000, "1{8:1 11{9:3 11:1 10:1}} ", "");
}

static void
write_deep_annotation (GByteArray *bytes)
{
  g_autofree char *closers = g_strnfill (500 + 3, '}');

  put_many (bytes, "1{8:1 10:1 11{9:3 23'I' 4{10'a' ", 500, "12{", closers);
}

/* Track 1 is the process. Track 33 has 32 ancestors, and track 9000 all the others. */
static void
write_ancestors (GByteArray *bytes)
{
  fnl_test_put_fields (bytes, "1{60{1:1 3{1:7 6'Game'}}}");

  for (guint uuid = 2; uuid <= 9000; uuid++)
    {
      g_autofree char *notation = g_strdup_printf ("1{60{1:%u 5:%u 2'T'}}", uuid, uuid - 1);

      fnl_test_put_fields (bytes, notation);
    }

  fnl_test_put_fields (bytes, INSTANT ("11:33") INSTANT ("11:9000"));
}

static void
write_long_names (GByteArray *bytes)
{
  put_many (bytes, "1{60{1:1 2'", 60000, "P", "'}}");
  put_many (bytes, "1{60{1:2 2'", 60000, "Q", "'}}");
  fnl_test_put_fields (bytes, "1{60{1:3 5:1 2'T'}}" INSTANT ("11:2") INSTANT ("11:3"));
}

static void
write_many_clocks (GByteArray *bytes)
{
  put_many (bytes, "1{6{", 16, "1{1:@ 2:0} ", "}}");
  put_many (bytes, "1{6{", 5000, "1{1:@ 2:0} ", "}}" INSTANT (""));
}

/* Clock 6 is the trace's; clock 13 is seven snapshots from it, and clock 14 eight. */
static void
write_chain_of_clocks (GByteArray *bytes)
{
  for (guint clock = 6; clock < 60; clock++)
    {
      g_autofree char *notation =
          g_strdup_printf ("1{6{1{1:%u 2:0} 1{1:%u 2:0}}}", clock, clock + 1);

      fnl_test_put_fields (bytes, notation);
    }

  fnl_test_put_fields (bytes, "1{8:1 58:13 11{9:3}} 1{8:1 58:14 11{9:3}}");
}

static void
write_extra_values (GByteArray *bytes)
{
  put_many (bytes, "1{10:1 60{1:1 2'C' 8{}}} 1{8:1 10:1 11{9:3 23'I' ", 17,
            "31:1 12:1 45:1 46=0.5 ", "}}");
}

/* A sound trace, and the start of a packet that claims 4 GiB. */
static void
write_large_packet (GByteArray *bytes)
{
  const char *path = g_test_get_filename (G_TEST_DIST, "fuzz/seeds/perfetto/1.pftrace", NULL);
  g_autofree char *trace = NULL;
  gsize size = 0;

  g_assert_true (g_file_get_contents (path, &trace, &size, NULL));
  g_byte_array_append (bytes, (const guint8 *) trace, size);
  g_byte_array_append (bytes, (const guint8[]){ 0x0a, 0xff, 0xff, 0xff, 0xff, 0x0f }, 6);
}

#define EXPORT "cli convert input -o out.json; "

static const Limit limits[] = {
  { "packet", PIECES ({ "n", 1000 }), 0, "*bad-packet*", write_large_packet },
  { "compressed-twice", NULL, 0, "*compressed twice*bad-packet × 1]\n", write_compressed_twice },
  { "expansion", NULL, 3, "*1000 times*", write_repeated_name },
  { "annotations", NULL, 0, "*64 deep*arguments-too-large × 1]\n", write_deep_annotation },
  { "ancestors", NULL, 0, "*32 tracks*text-too-long × 1]\n*\"Game\"*", write_ancestors,
    EXPORT "cat out.json" },
  { "names", NULL, 0, "*1024 bytes*text-too-long × 2]\n0\n", write_long_names,
    EXPORT "grep -E '[PQ]{1025}' out.json | wc -l" },
  { "clocks", NULL, 0, "*16 clocks*too-many-clocks × 1]\n", write_many_clocks },
  { "snapshots", NULL, 0, "*clock 14 *unknown-clock × 1]\n", write_chain_of_clocks },
  { "extra-values", NULL, 0, "*bad-sample × 2]\n", write_extra_values },
};

void
add_perfetto_limit_tests (void)
{
  add_limits ("perfetto", limits, G_N_ELEMENTS (limits));
}
