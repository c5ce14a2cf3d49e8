#include "config.h"

#include "fnl-test-tracy.h"

#include <lz4.h>
#include <zstd.h>

#include "spans/fnl-span-walker.h"

void
fnl_test_tracy_put (GByteArray *bytes, guint64 value, gsize size)
{
  value = GUINT64_TO_LE (value);
  g_byte_array_append (bytes, (const guint8 *) &value, size);
}

static void
put_real (GByteArray *bytes, double value, gsize size)
{
  float narrow = (float) value;

  g_byte_array_append (bytes, size == 4 ? (const guint8 *) &narrow : (const guint8 *) &value, size);
}

void
fnl_test_tracy_append (GByteArray *bytes, const char *script)
{
  while (script != NULL && *(script += strspn (script, " ")) != '\0')
    {
      gboolean is_text = *script == '\'';
      const char *end = is_text ? strchr (script + 1, '\'') + 1 : script + strcspn (script, ": ");
      gsize size = *end == ':' ? (gsize) (end[1] - '0') : 8;
      gsize length = end - script;

      if (is_text)
        {
          g_autofree char *text = g_strdelimit (g_strndup (script + 1, length - 2), "|", '\0');

          fnl_test_tracy_put (bytes, length - 2, size);
          g_byte_array_append (bytes, (const guint8 *) text, length - 2);
        }
      else if (memchr (script, '.', length) != NULL)
        put_real (bytes, g_ascii_strtod (script, NULL), size);
      else
        fnl_test_tracy_put (bytes, g_ascii_strtoull (script, NULL, 0), size);
      script = *end == ':' ? end + 2 : end;
    }
}

static void
append_or (GByteArray *bytes, const char *script, const char *empty)
{
  fnl_test_tracy_append (bytes, script != NULL ? script : empty);
}

static void
append_texts (GByteArray *bytes, const char *const *texts)
{
  guint count = texts != NULL ? g_strv_length ((char **) texts) : 0;

  fnl_test_tracy_put (bytes, count, 8);
  for (guint i = 0; i < count; i++)
    {
      fnl_test_tracy_put (bytes, i + 1, 8);
      fnl_test_tracy_put (bytes, strlen (texts[i]), 8);
      g_byte_array_append (bytes, (const guint8 *) texts[i], strlen (texts[i]));
    }

  fnl_test_tracy_put (bytes, count, 8);
  for (guint i = 0; i < 2 * count; i++)
    fnl_test_tracy_put (bytes, i / 2 + 1, 8);
}

GByteArray *
fnl_test_tracy_new_content (const FnlTestTracyFile *file)
{
  GByteArray *bytes = g_byte_array_new ();

  fnl_test_tracy_append (bytes, "'tracy':0");
  append_or (bytes, file->version, "0:1 14:1 0:1");
  fnl_test_tracy_append (bytes, "1 1.0 0 0 77 1000 2:1 0:4 0 0:4 0:1 '' 'game' 0 0");
  append_or (bytes, file->host, "''");
  fnl_test_tracy_append (bytes, "0");
  append_or (bytes, file->crash, "0 0 0 0:4");
  append_or (bytes, file->frames, "0");
  fnl_test_tracy_append (bytes, "0 0");
  append_texts (bytes, file->texts);
  append_or (bytes, file->thread_names, "0");
  fnl_test_tracy_append (bytes, "0 0 0 0 0");
  append_or (bytes, file->sources, "0");
  fnl_test_tracy_append (bytes, "0 0");
  append_or (bytes, file->locks, "0");
  append_or (bytes, file->messages, "0");
  append_or (bytes, file->extras, "0");
  fnl_test_tracy_append (bytes, "0 0");
  append_or (bytes, file->threads, "0");
  if (file->more_threads != NULL)
    g_byte_array_append (bytes, file->more_threads->data, file->more_threads->len);
  fnl_test_tracy_append (bytes, "0 0");
  append_or (bytes, file->gpu, "0");
  append_or (bytes, file->plots, "0");
  append_or (bytes, file->memory, "0 0");
  append_or (bytes, file->stacks, "0");
  append_or (bytes, file->stack_frames, "0");
  fnl_test_tracy_append (bytes, "0 0:4 0");
  append_or (bytes, file->turns, "0");
  for (guint i = 0; i < 1 + 256 + 8; i++)
    fnl_test_tracy_put (bytes, 0, 8);
  append_or (bytes, file->source_files, "0");

  return bytes;
}

typedef struct
{
  ZSTD_CCtx *zstd;
  LZ4_stream_t *lz4;
  const char *last;
  int last_size;
} Stream;

static gsize
compress_record (Stream *stream, const char *data, gsize size, guint8 *record, gsize capacity)
{
  ZSTD_inBuffer input = { data, size, 0 };
  ZSTD_outBuffer output = { record, capacity, 0 };

  if (stream->zstd != NULL)
    {
      g_assert_cmpuint (ZSTD_compressStream2 (stream->zstd, &output, &input, ZSTD_e_flush), ==, 0);
      return output.pos;
    }

  LZ4_loadDict (stream->lz4, stream->last, stream->last_size);
  stream->last = data;
  stream->last_size = (int) size;
  return LZ4_compress_fast_continue (stream->lz4, data, (char *) record, (int) size, (int) capacity,
                                     1);
}

GByteArray *
fnl_test_tracy_compress (const GByteArray *content,
                         gboolean is_zstd,
                         guint n_streams,
                         gsize record_size)
{
  guint count = MAX (n_streams, 1);
  gsize capacity = 2 * record_size + 64;
  g_autofree Stream *streams = g_new0 (Stream, count);
  g_autofree guint8 *record = g_malloc (capacity);
  GByteArray *file = g_byte_array_new ();

  fnl_test_tracy_append (file, n_streams > 0 ? "'tr\xfdP':0"
                               : is_zstd     ? "'tZst':0"
                                             : "'tlZ\x04':0");
  fnl_test_tracy_put (file, n_streams << 8 | (is_zstd ? 1 : 0), n_streams > 0 ? 2 : 0);
  for (guint i = 0; i < count; i++)
    streams[i] = (Stream){ is_zstd ? ZSTD_createCCtx () : NULL, LZ4_createStream () };

  for (gsize done = 0; done < content->len; done += record_size)
    {
      gsize size = compress_record (&streams[done / record_size % count],
                                    (const char *) content->data + done,
                                    MIN (record_size, content->len - done), record, capacity);

      fnl_test_tracy_put (file, size, 4);
      g_byte_array_append (file, record, size);
    }

  for (guint i = 0; i < count; i++)
    {
      ZSTD_freeCCtx (streams[i].zstd);
      LZ4_freeStream (streams[i].lz4);
    }

  return file;
}

typedef struct
{
  gint64 count;
  FnlTime total;
} Totals;

/* Tracy's export leaves out zones that are open or have no length, and knows no waits for locks. */
static void
add_lane (GHashTable *by_name, const FnlSession *session, const FnlLane *lane)
{
  g_autoptr (FnlSpanWalker) walker = fnl_span_walker_new (lane, FNL_RANGE_ALL);
  FnlSpan span;

  while (fnl_span_walker_read (walker, &span, 1) > 0)
    {
      const char *name = fnl_session_get_timer (session, span.timer)->name;
      Totals *totals = g_hash_table_lookup (by_name, name);

      if ((span.flags & FNL_SPAN_OPEN) != 0 || span.end == span.start
          || g_str_has_prefix (name, "Lock contention"))
        continue;

      if (totals == NULL)
        g_hash_table_insert (by_name, (char *) name, totals = g_new0 (Totals, 1));
      totals->count++;
      totals->total += span.end - span.start;
    }
}

static void
assert_totals (const FnlSession *session, FnlTrackKind kind, JsonObject *expected)
{
  g_autoptr (GHashTable) by_name = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  g_autoptr (GList) names = json_object_get_members (expected);

  for (guint i = 0; i < session->n_tracks; i++)
    for (guint lane = 0; session->tracks[i]->kind == kind && lane < session->tracks[i]->n_lanes;
         lane++)
      add_lane (by_name, session, &session->tracks[i]->lanes[lane]);

  for (const GList *name = names; name != NULL; name = name->next)
    {
      JsonObject *row = json_object_get_object_member (expected, name->data);
      const Totals *totals = g_hash_table_lookup (by_name, name->data);

      if (totals == NULL)
        g_error ("No span is named “%s”", (const char *) name->data);
      g_assert_cmpint (totals->count, ==, json_object_get_int_member (row, "count"));
      g_assert_cmpint (totals->total, ==, json_object_get_int_member (row, "total_ns"));
    }

  g_assert_cmpuint (g_hash_table_size (by_name), ==, json_object_get_size (expected));
}

void
fnl_test_tracy_assert_zones (const FnlSession *session, JsonObject *expected)
{
  assert_totals (session, FNL_TRACK_THREAD,
                 json_object_get_object_member (expected, "zones_by_name"));
  if (json_object_has_member (expected, "gpu_zones_by_name"))
    assert_totals (session, FNL_TRACK_GPU_QUEUE,
                   json_object_get_object_member (expected, "gpu_zones_by_name"));
}
