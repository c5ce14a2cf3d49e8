#include "config.h"

#include "fnl-test-utrace.h"

#include <lz4.h>

#include "fnl-test-session.h"

#define N_STREAMS (1 << 14)
#define SYNC_STREAM 0x3fff
#define SMALLEST_COMPRESSED 48
#define HAS_AUX 2
#define NO_SYNC 4

typedef struct
{
  GByteArray *bytes; /* not in a packet yet */
  gboolean is_held;
  guint64 last_marker;
  guint64 last_cycle;
} Stream;

typedef struct
{
  char *name;
  guint8 code;
  GByteArray *value;
} Field;

struct _FnlTestUtrace
{
  guint protocol;
  gsize packet_size;
  GByteArray *file;
  Stream *streams;
  GArray *used_streams;
  GHashTable *uids;
  guint32 serial;
};

static void
append_uint (GByteArray *bytes, guint64 value, gsize size)
{
  g_byte_array_append (bytes, (const guint8 *) &(guint64){ GUINT64_TO_LE (value) }, size);
}

static void
append_bytes (GByteArray *bytes, const GByteArray *more)
{
  if (more->len > 0)
    g_byte_array_append (bytes, more->data, more->len);
}

void
fnl_test_append_varint (GByteArray *bytes, guint64 value)
{
  for (; value >= 0x80; value >>= 7)
    append_uint (bytes, value | 0x80, 1);

  append_uint (bytes, value, 1);
}

/* Packets */

static GByteArray *
get_stream (FnlTestUtrace *self, guint id)
{
  if (self->streams[id].bytes == NULL)
    {
      self->streams[id].bytes = g_byte_array_new ();
      g_array_append_val (self->used_streams, id);
    }

  return self->streams[id].bytes;
}

static void
write_packet (FnlTestUtrace *self, guint id, const guint8 *payload, gsize size)
{
  char packed[LZ4_COMPRESSBOUND (G_MAXINT16)];
  int packed_size = size >= SMALLEST_COMPRESSED
                        ? LZ4_compress_default ((const char *) payload, packed, size, sizeof packed)
                        : 0;

  append_uint (self->file, packed_size > 0 ? 6 + (gsize) packed_size : 4 + size, 2);
  append_uint (self->file, packed_size > 0 ? id | 0x8000 : id, 2);
  append_uint (self->file, size, packed_size > 0 ? 2 : 0);
  g_byte_array_append (self->file, packed_size > 0 ? (const guint8 *) packed : payload,
                       packed_size > 0 ? (gsize) packed_size : size);
}

/* Sends packets for as long as the stream has @min_size bytes. */
static void
send_packets (FnlTestUtrace *self, guint id, gsize min_size)
{
  GByteArray *bytes = get_stream (self, id);

  while (!self->streams[id].is_held && bytes->len >= min_size)
    {
      gsize size = MIN (bytes->len, self->packet_size);

      write_packet (self, id, bytes->data, size);
      g_byte_array_remove_range (bytes, 0, size);
    }
}

/* Values */

static guint64
parse_integer (const char *text)
{
  return text[0] == '@' ? FNL_TEST_UTRACE_START_CYCLE + g_ascii_strtoll (text + 1, NULL, 0)
                        : g_ascii_strtoull (text, NULL, 0);
}

static void
append_text (GByteArray *bytes, const char *text, gsize width)
{
  glong length = 0;
  g_autofree gunichar2 *wide = width == 2 ? g_utf8_to_utf16 (text, -1, NULL, &length, NULL) : NULL;

  for (glong i = 0; width == 2 ? i < length : text[i] != '\0'; i++)
    append_uint (bytes, width == 2 ? wide[i] : (guint8) text[i], width);
}

static void
append_list (GByteArray *bytes, const char *list, gsize size)
{
  g_auto (GStrv) items = g_strsplit (list, ",", -1);

  for (char **it = items; *it != NULL; it++)
    if (size > 1)
      append_uint (bytes, parse_integer (*it), size);
    else if (**it == 'v')
      fnl_test_append_varint (bytes, parse_integer (*it + 1));
    else if ((*it)[1] != ':')
      append_uint (bytes, g_ascii_strtoull (*it, NULL, 16), 1);
    else
      {
        append_uint (bytes, 0x60 + strlen (*it + 2), **it == 'c');
        append_text (bytes, *it + 2, **it == 'w' ? 2 : 1);
        append_uint (bytes, 0, **it == 'w' ? 2 : **it == 's');
      }
}

/* "Name:type=value" */
static Field
parse_field (const char *word)
{
  const char *type = strchr (word, ':') + 1, *value = strchr (type, '=') + 1;
  Field field = { g_strndup (word, type - 1 - word), .value = g_byte_array_new () };
  gsize size = type[0] == 's' ? 1 : type[0] == 'w' ? 2 : g_ascii_strtoull (type + 1, NULL, 10) / 8;
  double number = g_ascii_strtod (value, NULL);

  field.code = g_bit_nth_lsf (size, -1)
               | (type[0] == 'i'   ? 0x10
                  : type[0] == 'f' ? 0x40
                  : type[0] == 'u' ? 0
                                   : 0x88)
               | (value[-2] == ']' ? 0x80 : 0);

  if (field.code & 0x08)
    append_text (field.value, value, size);
  else if (field.code & 0x80)
    append_list (field.value, value, size);
  else if (field.code & 0x40)
    g_byte_array_append (
        field.value,
        size == 4 ? (const guint8 *) &(float){ (float) number } : (const guint8 *) &number, size);
  else
    append_uint (field.value, parse_integer (value), size);

  return field;
}

static void
clear_field (gpointer data)
{
  g_free (((Field *) data)->name);
  g_byte_array_unref (((Field *) data)->value);
}

/* Events */

static guint
declare (FnlTestUtrace *self, const char *name, guint flags, const Field *fields, guint n_fields)
{
  guint uid = GPOINTER_TO_UINT (g_hash_table_lookup (self->uids, name)), offset = 0;
  g_autoptr (GByteArray) body = NULL;
  const char *dot = strchr (name, '.');

  if (uid != 0)
    return uid;

  /* Steps that soon pass what one byte holds. */
  uid = 16 + 37 * g_hash_table_size (self->uids);
  g_hash_table_insert (self->uids, g_strdup (name), GUINT_TO_POINTER (uid));
  body = g_byte_array_new ();
  append_uint (body,
               uid | n_fields << 16 | flags << 24 | (guint64) (dot - name) << 32
                   | (guint64) strlen (dot + 1) << 40,
               6);

  for (guint i = 0; i < n_fields; i++)
    {
      guint size = fields[i].code & 0x80 ? 0 : fields[i].value->len;

      append_uint (body, 0xcc00, self->protocol >= 6 ? 2 : 0);
      append_uint (body,
                   offset | size << 16 | (guint64) fields[i].code << 32
                       | (guint64) strlen (fields[i].name) << 40,
                   6);
      offset += size;
    }

  g_byte_array_append (body, (const guint8 *) name, dot - name);
  append_text (body, dot + 1, 1);
  for (guint i = 0; i < n_fields; i++)
    append_text (body, fields[i].name, 1);

  append_uint (get_stream (self, 0), (self->protocol == 4) | body->len << 16, 4);
  append_bytes (get_stream (self, 0), body);
  send_packets (self, 0, 1);

  return uid;
}

/* Short values come in two fragments. */
static void
append_blocks (FnlTestUtrace *self,
               GByteArray *bytes,
               gboolean is_important,
               guint index,
               const GByteArray *value)
{
  for (guint done = 0, size; done < value->len; done += size)
    {
      size = done == 0 && value->len < 16 ? (value->len + 1) / 2 : MIN (value->len - done, 4000);
      append_uint (bytes,
                   self->protocol == 4 ? 0x80 | index | size << 8
                                       : (is_important ? 1 : 2) | index << 8 | size << 13,
                   4);
      g_byte_array_append (bytes, value->data + done, size);
    }
}

static void
write_event (FnlTestUtrace *self,
             guint thread,
             const char *name,
             guint flags,
             const Field *fields,
             guint n_fields,
             const GByteArray *attachment)
{
  gboolean is_important = self->protocol > 4 && thread == 1;
  g_autoptr (GByteArray) body = g_byte_array_new ();
  g_autoptr (GByteArray) aux = g_byte_array_new ();
  GByteArray *stream = get_stream (self, thread);
  guint uid;

  for (guint i = 0; i < n_fields; i++)
    if (fields[i].code & 0x80)
      {
        flags |= HAS_AUX;
        append_blocks (self, aux, is_important, i, fields[i].value);
      }
    else
      append_bytes (body, fields[i].value);

  if (attachment != NULL)
    append_bytes (body, attachment);
  if (flags & HAS_AUX)
    append_uint (aux, self->protocol == 4 ? 0 : is_important ? 3 : 6, 1);

  uid = declare (self, name, flags | (is_important ? 1 | NO_SYNC : 0), fields, n_fields);
  append_uint (stream, is_important ? uid : uid << 1 | 1, 2);
  append_uint (stream, body->len + (is_important ? aux->len : 0),
               is_important || self->protocol == 4 ? 2 : 0);
  if (!is_important && !(flags & NO_SYNC))
    append_uint (stream, self->serial++, 3);

  append_bytes (stream, body);
  append_bytes (stream, aux);
}

static void
run_event (FnlTestUtrace *self, guint thread, char **words)
{
  g_autoptr (GArray) fields = g_array_new (FALSE, FALSE, sizeof (Field));
  guint flags = 0, n_attached = 0;

  g_array_set_clear_func (fields, clear_field);

  for (char **word = words + 1; *word != NULL; word++)
    if (g_str_equal (*word, "nosync"))
      flags = NO_SYNC;
    else
      {
        Field field = parse_field (*word);

        n_attached += g_str_equal (field.name, "attach");
        g_array_append_val (fields, field);
      }

  write_event (self, thread, words[0], flags, (const Field *) fields->data,
               fields->len - n_attached,
               n_attached > 0 ? g_array_index (fields, Field, fields->len - 1).value : NULL);
}

/* Scopes */

void
fnl_test_utrace_add_batch (FnlTestUtrace *self, guint thread, const GByteArray *records)
{
  static const char *const names[] = { "CpuProfiler.EventBatch", "CpuProfiler.EventBatch",
                                       "CpuProfiler.EventBatchV2", "CpuProfiler.EventBatchV3" };
  Field data = { (char *) "Data", 0x80, (GByteArray *) records };

  write_event (self, thread, names[self->protocol - 4], NO_SYNC, &data, self->protocol > 4,
               self->protocol == 4 ? records : NULL);
  send_packets (self, thread, self->packet_size);
}

static void
run_batch (FnlTestUtrace *self, guint thread, char **words)
{
  g_autoptr (GByteArray) records = g_byte_array_new ();

  for (char **word = words; *word != NULL; word++)
    {
      char *rest;
      guint64 cycle = FNL_TEST_UTRACE_START_CYCLE + g_ascii_strtoull (*word, &rest, 10);
      guint op = strchr ("-+sr", *rest) - "-+sr";
      gboolean is_metadata = op == 1 && rest[1] == 'm';
      guint64 operand = g_ascii_strtoull (rest + 1 + is_metadata, NULL, 10);

      fnl_test_append_varint (records,
                              (word == words ? cycle : cycle - self->streams[thread].last_cycle)
                                      << (self->protocol < 6 ? 1 : 2)
                                  | op);
      self->streams[thread].last_cycle = cycle;

      if (op == 3)
        fnl_test_append_varint (records, 77);
      if (op > 0)
        fnl_test_append_varint (records, op == 1 && self->protocol == 7 ? operand << 1 | is_metadata
                                                                        : operand);
    }

  fnl_test_utrace_add_batch (self, thread, records);
}

static void
run_marker (FnlTestUtrace *self, guint thread, gboolean is_leave, const char *time_text)
{
  static const guint8 uids[][2][2] = {
    { { 1, 2 }, { 3, 4 } }, { { 4, 8 }, { 5, 12 } }, { { 4, 8 }, { 5, 12 } }, { { 4, 8 }, { 5, 9 } }
  };
  GByteArray *bytes = get_stream (self, thread);
  Stream *stream = &self->streams[thread];
  guint64 time = time_text != NULL ? parse_integer (time_text) : stream->last_marker;

  if (time_text != NULL && time_text[0] == '@')
    {
      append_uint (bytes, (6 + is_leave) << 1, 1);
      append_uint (bytes, time, 8);
      return;
    }

  append_uint (bytes, uids[self->protocol - 4][is_leave][time_text != NULL] << 1, 1);
  append_uint (bytes, self->protocol == 7 ? time : time - stream->last_marker,
               time_text != NULL ? 7 : 0);
  stream->last_marker = time;
}

/* Scripts */

static void
run_command (FnlTestUtrace *self, char **words)
{
  guint number =
      parse_integer (g_ascii_isdigit (words[0][0]) || words[1] == NULL ? words[0] : words[1]);

  if (g_str_equal (words[0], "sync"))
    write_packet (self, SYNC_STREAM, (const guint8 *) "", 0);
  else if (words[1] == NULL)
    g_error ("“%s” is no command", words[0]);
  else if (g_str_equal (words[0], "serial"))
    self->serial = number;
  else if (g_str_equal (words[0], "file"))
    append_list (self->file, words[1], 1);
  else if (g_str_equal (words[0], "hold") || g_str_equal (words[0], "send"))
    self->streams[number].is_held = words[0][0] == 'h';
  else if (g_str_equal (words[1], "raw"))
    append_list (get_stream (self, number), words[2], 1);
  else if (g_str_equal (words[1], "batch"))
    run_batch (self, number, words + 2);
  else if (g_str_equal (words[1], "enter") || g_str_equal (words[1], "leave"))
    run_marker (self, number, words[1][0] == 'l', words[2]);
  else
    run_event (self, number, words + 1);

  if (number < N_STREAMS)
    send_packets (self, number, 1);
}

void
fnl_test_utrace_run (FnlTestUtrace *self, const char *script)
{
  g_auto (GStrv) lines = g_strsplit_set (script, "\n", -1);

  for (char **line = lines; *line != NULL; line++)
    {
      g_auto (GStrv) words = NULL;

      if (**line == '\0')
        continue;

      g_assert_true (g_shell_parse_argv (*line, NULL, &words, NULL));
      run_command (self, words);
    }
}

void
fnl_test_utrace_runf (FnlTestUtrace *self, const char *format, ...)
{
  g_autofree char *script = NULL;
  va_list args;

  va_start (args, format);
  script = g_strdup_vprintf (format, args);
  va_end (args);

  fnl_test_utrace_run (self, script);
}

void
fnl_test_utrace_add_clock (FnlTestUtrace *self)
{
  fnl_test_utrace_runf (self, "1 $Trace.%s StartCycle:u64=@0 CycleFrequency:u64=1000000000",
                        self->protocol == 4 ? "Timing" : "NewTrace");
}

FnlTestUtrace *
fnl_test_utrace_new (guint protocol, gsize packet_size)
{
  FnlTestUtrace *self = g_new (FnlTestUtrace, 1);

  *self = (FnlTestUtrace){
    protocol,
    packet_size,
    g_byte_array_new (),
    g_new0 (Stream, N_STREAMS),
    g_array_new (FALSE, FALSE, sizeof (guint)),
    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };
  append_list (self->file, protocol == 4 ? "45,43,52,54,03" : "32,43,52,54,04,00,02,00,c1,07,04",
               1);
  append_uint (self->file, protocol, 1);

  return self;
}

void
fnl_test_utrace_free (FnlTestUtrace *self)
{
  for (guint i = 0; i < self->used_streams->len; i++)
    g_byte_array_unref (self->streams[g_array_index (self->used_streams, guint, i)].bytes);

  g_free (self->streams);
  g_array_unref (self->used_streams);
  g_byte_array_unref (self->file);
  g_hash_table_unref (self->uids);
  g_free (self);
}

GBytes *
fnl_test_utrace_take (FnlTestUtrace *self)
{
  GByteArray *file = self->file;

  for (guint i = 0; i < self->used_streams->len; i++)
    send_packets (self, g_array_index (self->used_streams, guint, i), 1);

  self->file = g_byte_array_new ();

  return g_byte_array_free_to_bytes (file);
}

GBytes *
fnl_test_utrace_build (guint protocol, gsize packet_size, const char *script)
{
  g_autoptr (FnlTestUtrace) self = fnl_test_utrace_new (protocol, packet_size);

  fnl_test_utrace_add_clock (self);
  fnl_test_utrace_run (self, script);

  return fnl_test_utrace_take (self);
}

FnlSession *
fnl_test_utrace_load (guint protocol, const char *script)
{
  g_autoptr (GBytes) bytes = fnl_test_utrace_build (protocol, 4096, script);
  g_autoptr (GError) error = NULL;
  FnlSession *session =
      fnl_test_decode (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), 0, &error);

  g_assert_no_error (error);

  return session;
}
