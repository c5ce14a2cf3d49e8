#include "config.h"

#include "fnl-mutators.h"

#include "fnl-test-protobuf.h"
#include "fnl-wire-codec.h"
#include "fnl-wire-parse.h"
#include "fnl/fnl-framer.h"

#define MAX_GROWTH 64

size_t LLVMFuzzerMutate (guint8 *data, size_t size, size_t max_size);

static gboolean
one_in (GRand *rand, guint n)
{
  return g_rand_int_range (rand, 0, (gint32) n) == 0;
}

static void
replace (GByteArray *bytes, gsize start, gsize end, gconstpointer data, gsize size)
{
  g_autofree guint8 *tail = g_memdup2 (bytes->data + end, bytes->len - end);
  gsize tail_size = bytes->len - end;

  g_byte_array_set_size (bytes, start);
  g_byte_array_append (bytes, data, size);
  g_byte_array_append (bytes, tail, tail_size);
}

void
fnl_mutate_bytes (GByteArray *bytes)
{
  gsize size = bytes->len;

  g_byte_array_set_size (bytes, size + MAX_GROWTH);
  g_byte_array_set_size (bytes, LLVMFuzzerMutate (bytes->data, size, bytes->len));
}

static guint64
choose_edge (GRand *rand)
{
  static const guint8 bits[] = { 0, 8, 16, 31, 32, 53, 61, 62, 63 };
  guint64 edge = (G_GUINT64_CONSTANT (1) << bits[g_rand_int_range (rand, 0, sizeof bits)])
                 - g_rand_int_range (rand, 0, 3);

  return one_in (rand, 4) ? -edge : edge;
}

static void
store32 (guint8 *out, guint32 value)
{
  memcpy (out, &(guint32){ GUINT32_TO_LE (value) }, sizeof value);
}

/* Puts an edge in place of one number of one record, and mends the record's size. */
static gboolean
mutate_record (GByteArray *payload, GRand *rand)
{
  const guint8 *end = payload->data + payload->len;
  const guint8 *chosen = NULL, *size_at, *body, *number, *next;
  guint8 varint[2 * FNL_WIRE_MAX_VARINT];
  guint64 size, count, skipped;
  FnlWireFields fields = { 0 };
  gsize size_start, size_end, length;
  guint n_seen = 0;

  for (const guint8 *in = payload->data; (next = fnl_wire_parse_record (in, end, &fields)) != NULL;
       in = next)
    if (one_in (rand, ++n_seen))
      chosen = in;

  size_at = chosen;
  for (guint i = 0; i < 3; i++)
    size_at = fnl_wire_parse_varint (size_at, end, &skipped);
  body = fnl_wire_parse_varint (size_at, end, &size);
  next = number = fnl_wire_parse_varint (body, end, &count);
  if (number == NULL || count == 0)
    return FALSE;

  for (int i = g_rand_int_range (rand, 0, (gint32) count); i >= 0; i--)
    next = fnl_wire_parse_varint (number = next, end, &skipped);

  size_start = size_at - payload->data;
  size_end = body - payload->data;
  length = fnl_wire_put_varint (varint, choose_edge (rand)) - varint;
  size += length - (next - number);
  replace (payload, number - payload->data, next - payload->data, varint, length);
  replace (payload, size_start, size_end, varint, fnl_wire_put_varint (varint, size) - varint);

  return TRUE;
}

static void
rewrite_block (GByteArray *bytes, const FnlFramedBlock *block, GRand *rand)
{
  g_autoptr (GByteArray) scratch = g_byte_array_new ();
  g_autoptr (GByteArray) payload = g_byte_array_sized_new (MAX_GROWTH);
  const guint8 *unpacked = fnl_framed_block_unpack (block, scratch);
  guint8 *header = bytes->data + block->offset;
  gsize start = block->offset + FNL_WIRE_BLOCK_HEADER_SIZE;

  if (unpacked != NULL)
    g_byte_array_append (payload, unpacked, block->header.size);

  if (one_in (rand, 16))
    header[g_rand_int_range (rand, FNL_WIRE_BLOCK_MAGIC_SIZE, 32)] ^=
        1 << g_rand_int_range (rand, 0, 8);
  else if (!one_in (rand, 3) || !mutate_record (payload, rand))
    fnl_mutate_bytes (payload);

  header[5] = FNL_WIRE_CODEC_NONE;
  store32 (header + 12, payload->len);
  store32 (header + 16, payload->len);
  store32 (header + 20, fnl_wire_checksum (payload->data, payload->len));
  store32 (header + 32, fnl_wire_checksum (header, 32));
  replace (bytes, start, start + block->header.stored_size, payload->data, payload->len);
}

void
fnl_mutate_blocks (GByteArray *bytes, GRand *rand)
{
  FnlFramedBlock block, chosen;
  guint n_seen = 0;

  for (gsize at = FNL_WIRE_HEADER_SIZE; at + FNL_WIRE_BLOCK_HEADER_SIZE <= bytes->len; at++)
    if (fnl_wire_parse_block_header (bytes->data + at, &block.header)
        && at + FNL_WIRE_BLOCK_HEADER_SIZE + block.header.stored_size <= bytes->len
        && one_in (rand, ++n_seen))
      chosen = (FnlFramedBlock){ .header = block.header,
                                 .offset = at,
                                 .payload = bytes->data + at + FNL_WIRE_BLOCK_HEADER_SIZE };

  if (n_seen > 0)
    rewrite_block (bytes, &chosen, rand);
  else
    fnl_mutate_bytes (bytes);
}

typedef struct
{
  gsize start;
  gsize end;
  guint64 tag;
  guint64 value; /* or the length */
} Field;

static gboolean
read_varint (const GByteArray *bytes, gsize *at, guint64 *value)
{
  *value = 0;

  for (guint shift = 0; shift < 64 && *at < bytes->len; shift += 7)
    {
      *value |= (guint64) (bytes->data[*at] & 0x7f) << shift;
      if (bytes->data[(*at)++] < 0x80)
        return TRUE;
    }

  return FALSE;
}

static gboolean
read_field (const GByteArray *bytes, Field *field)
{
  guint64 size;

  field->start = field->end;
  if (!read_varint (bytes, &field->end, &field->tag)
      || (field->tag % 2 == 0 && !read_varint (bytes, &field->end, &field->value)))
    return FALSE;

  size = field->tag % 8 == 2 ? field->value : field->tag % 8 == 1 ? 8 : field->tag % 8 == 5 ? 4 : 0;
  if (size > bytes->len - field->end)
    return FALSE;

  field->end += size;
  return TRUE;
}

void
fnl_mutate_protobuf (GByteArray *bytes, GRand *rand)
{
  g_autoptr (GByteArray) inner = g_byte_array_new ();
  g_autoptr (GByteArray) written = g_byte_array_new ();
  Field field = { 0 }, chosen = { 0 };
  guint n_seen = 0;

  while (read_field (bytes, &field))
    if (one_in (rand, ++n_seen))
      chosen = field;

  if (n_seen == 0 || chosen.tag % 2 != 0 || one_in (rand, 6))
    {
      fnl_mutate_bytes (bytes);
      return;
    }

  if (chosen.tag % 8 == 2)
    {
      g_byte_array_append (inner, bytes->data + chosen.end - chosen.value, chosen.value);
      fnl_mutate_protobuf (inner, rand);
      fnl_test_put_bytes (written, chosen.tag / 8, inner->data, inner->len);
    }
  else
    fnl_test_put_uint (written, chosen.tag / 8,
                       one_in (rand, 2) ? choose_edge (rand)
                                        : (guint64) g_rand_int_range (rand, 0, 16));

  /* Sometimes the old field stays as well. */
  replace (bytes, one_in (rand, 8) ? chosen.end : chosen.start, chosen.end, written->data,
           written->len);
}

void
fnl_mutate_numbers (GByteArray *bytes, GRand *rand)
{
  static const char *const reals[] = { "1e308", "-1e308", "1e-320",  "nan",    "inf",
                                       "4.6e9", "4.6e12", "-4.6e12", "4.6e15", "-4.6e15" };
  gsize start = g_rand_int_range (rand, 0, (gint32) bytes->len + 1), end;
  g_autofree char *text = NULL;

  while (start < bytes->len && !g_ascii_isdigit (bytes->data[start]))
    start++;
  for (end = start;
       end < bytes->len && (g_ascii_isdigit (bytes->data[end]) || bytes->data[end] == '.');)
    end++;

  if (start == end || !one_in (rand, 4) || memchr (bytes->data, 0, bytes->len) != NULL)
    {
      fnl_mutate_bytes (bytes);
      return;
    }

  text = one_in (rand, 2) ? g_strdup_printf ("%" G_GINT64_FORMAT, (gint64) choose_edge (rand))
                          : g_strdup (reals[g_rand_int_range (rand, 0, G_N_ELEMENTS (reals))]);
  replace (bytes, start, end, text, strlen (text));
}
