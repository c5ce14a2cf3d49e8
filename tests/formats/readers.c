#include "config.h"

#include "readers.h"

#include <gio/gio.h>
#include <zstd.h>

char *
dup_json (const char *text)
{
  return g_strdelimit (g_strdup (text), "'", '"');
}

void
assert_reads_as (gconstpointer data, gsize size, const char *dump)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FnlSession) session = fnl_test_decode (data, size, 0, &error);
  g_autofree char *found = NULL;

  g_assert_no_error (error);
  found = fnl_test_dump_session (session, DUMP_CONTENT);
  g_assert_cmpstr (found, ==, dump);
  fnl_test_assert_chunks_change_nothing (data, size, 3);
}

void
assert_json_reads_as (const char *text, const char *dump)
{
  g_autofree char *json = dup_json (text);

  assert_reads_as (json, strlen (json), dump);
}

void
assert_json_fails (const char *text, FnlError code, const char *part)
{
  g_autofree char *json = dup_json (text);

  for (guint32 seed = 0; seed < 3; seed++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (fnl_test_decode (json, strlen (json), seed, &error));
      g_assert_error (error, FNL_ERROR, (int) code);

      if (strstr (error->message, part) == NULL)
        g_error ("“%s” is not in “%s”", part, error->message);
    }
}

static guint64
count_things (const FnlSession *session)
{
  FnlSessionCounts counts = fnl_session_get_counts (session);
  guint64 total = counts.context_switches + counts.cpu_spans + counts.gpu_spans + counts.async_spans
                  + counts.open_spans + counts.instants + counts.counter_values
                  + session->listed_passes.end;

  for (guint i = 0; i < session->memory_snapshots->len; i++)
    total += ((const FnlGpuMemorySnapshot *) session->memory_snapshots->pdata[i])->allocations->len;

  return total;
}

void
assert_survives_cuts (gconstpointer data, gsize size)
{
  guint64 n_kept = 0;

  for (gsize length = 0; length <= size; length++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (FnlSession) session = fnl_test_decode (data, length, 0, &error);
      guint64 n_things = session != NULL ? count_things (session) : 0;

      g_assert_true ((session == NULL) == (error != NULL));
      g_assert_cmpuint (n_things, >=, n_kept);
      n_kept = n_things;
    }

  g_assert_cmpuint (n_kept, >, 0);
}

static GByteArray *
compress_deflate (gconstpointer data, gsize size, GZlibCompressorFormat format)
{
  g_autoptr (GZlibCompressor) compressor = g_zlib_compressor_new (format, 1);
  GByteArray *out = g_byte_array_set_size (g_byte_array_new (), size + size / 8 + 64);
  gsize n_read;
  gsize n_written;

  g_assert_cmpint (g_converter_convert (G_CONVERTER (compressor), data, size, out->data, out->len,
                                        G_CONVERTER_INPUT_AT_END, &n_read, &n_written, NULL),
                   ==, G_CONVERTER_FINISHED);

  return g_byte_array_set_size (out, n_written);
}

GByteArray *
compress_gzip (gconstpointer data, gsize size)
{
  return compress_deflate (data, size, G_ZLIB_COMPRESSOR_FORMAT_GZIP);
}

GByteArray *
compress_zlib (gconstpointer data, gsize size)
{
  return compress_deflate (data, size, G_ZLIB_COMPRESSOR_FORMAT_ZLIB);
}

GByteArray *
compress_zstd (gconstpointer data, gsize size)
{
  GByteArray *out = g_byte_array_set_size (g_byte_array_new (), ZSTD_compressBound (size));
  gsize n_written = ZSTD_compress (out->data, out->len, data, size, 1);

  g_assert_false (ZSTD_isError (n_written));

  return g_byte_array_set_size (out, n_written);
}

static void
total_row (const FnlSession *session, const FnlRow *row, const char *name, SpanTotals *totals)
{
  FnlRowCursor cursor;
  FnlSpan span;

  fnl_row_cursor_init (&cursor, row, row->first);

  while (fnl_row_cursor_next (&cursor, &span))
    if ((span.flags & FNL_SPAN_OPEN) == 0
        && (name == NULL || g_str_equal (fnl_session_get_timer (session, span.timer)->name, name)))
      {
        totals->count++;
        totals->total += span.end - span.start;
        totals->extent = (FnlRange){ MIN (totals->extent.start, span.start),
                                     MAX (totals->extent.end, span.end) };
      }
}

SpanTotals
total_spans (const FnlSession *session, guint kinds, const char *name)
{
  SpanTotals totals = { .extent = { G_MAXINT64, G_MININT64 } };

  for (guint i = 0; i < session->n_tracks; i++)
    {
      const FnlTrack *track = session->tracks[i];

      for (guint lane = 0; lane < track->n_lanes && (kinds & KIND_BIT (track->kind)) != 0; lane++)
        for (guint depth = 0; depth < track->lanes[lane].n_rows; depth++)
          total_row (session, &track->lanes[lane].rows[depth], name, &totals);
    }

  return totals;
}

guint64
count_problems (const FnlSession *session, const char *code)
{
  const FnlProblem *problem = fnl_test_find_problem (session, code);

  return problem != NULL ? problem->count : 0;
}

void
assert_top_timers (const FnlSession *session, guint kinds, JsonObject *expected)
{
  JsonArray *top = json_object_get_array_member (expected, "top5");

  for (guint i = 0; i < json_array_get_length (top); i++)
    {
      JsonObject *timer = json_array_get_object_element (top, i);
      SpanTotals totals =
          total_spans (session, kinds, json_object_get_string_member (timer, "name"));

      assert_expected (totals.count, timer, "count");
      assert_expected (totals.total, timer, "total_ns");
    }

  assert_expected (total_spans (session, kinds, NULL).total, expected, "thread_span_total_ns");
}

void
assert_cut_json_is_kept (const char *text)
{
  g_autofree char *json = dup_json (text);
  g_autoptr (FnlSession) session = fnl_test_decode (json, strlen (json) - 1, 0, NULL);

  g_assert_cmpuint (count_problems (session, "truncated"), ==, 1);
  assert_survives_cuts (json, strlen (json));
}

void
assert_sample_chunks_change_nothing (const char *relative_path)
{
  g_autofree char *path = fnl_test_dup_sample_path (relative_path);
  g_autofree char *data = NULL;
  gsize size;

  if (path == NULL)
    return;

  g_assert_true (g_file_get_contents (path, &data, &size, NULL));
  fnl_test_assert_chunks_change_nothing (data, size, 2);
}

gint64
get_sum (JsonObject *expected, const char *first, const char *second)
{
  return json_object_get_int_member (expected, first)
         + json_object_get_int_member (expected, second);
}

void
check_trace_samples (const char *folder, gboolean are_protobuf, SampleCheckFunc check)
{
  g_autoptr (JsonObject) expected = fnl_test_load_expected (folder);
  JsonObjectIter iter;
  const char *name;
  JsonNode *node;
  guint n_checked = 0;

  if (expected == NULL)
    return;

  json_object_iter_init (&iter, json_object_get_object_member (expected, "files"));

  while (json_object_iter_next (&iter, &name, &node))
    if ((strstr (name, ".pftrace") != NULL) == are_protobuf)
      {
        g_autofree char *path = g_build_filename (folder, name, NULL);
        g_autoptr (FnlSession) session = fnl_test_load_sample (path);

        g_test_message ("%s", path);
        check (session, name, json_node_get_object (node));
        n_checked++;
      }

  g_assert_cmpuint (n_checked, >=, 9);
}
