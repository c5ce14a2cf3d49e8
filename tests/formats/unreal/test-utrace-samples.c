/* A trace that Unreal Engine wrote, against the figures of a separate decoder. */

#include "config.h"

#include "fnl-decoder.h"
#include "spans/fnl-span-walker.h"
#include "test-utrace.h"

typedef struct
{
  guint64 count;
  FnlTime total;
  FnlTime outermost_total;
} Totals;

static void
add_up_lane (const FnlSession *session, const FnlLane *lane, Totals *totals)
{
  g_autoptr (FnlSpanWalker) walker = fnl_span_walker_new (lane, FNL_RANGE_ALL);
  FnlTimerId ancestors[FNL_MAX_DEPTH];
  FnlSpan span;

  while (fnl_span_walker_read (walker, &span, 1) > 0)
    {
      FnlTimerId timer = fnl_session_get_timer (session, span.timer)->canonical;
      guint depth = 0;

      ancestors[span.depth] = timer;
      while (ancestors[depth] != timer)
        depth++;

      totals[timer].count++;
      totals[timer].total += span.end - span.start;
      totals[timer].outermost_total += depth == span.depth ? span.end - span.start : 0;
    }
}

static void
check_timers (const FnlSession *session, JsonObject *expected)
{
  g_autofree Totals *totals = g_new0 (Totals, session->timers.end);
  JsonArray *top = json_object_get_array_member (expected, "top10_timers");
  guint n_used = 0;

  for (guint i = 0; i < session->n_tracks; i++)
    {
      g_assert_cmpuint (session->tracks[i]->n_lanes, <=, 1);
      if (session->tracks[i]->n_lanes > 0)
        add_up_lane (session, session->tracks[i]->lanes, totals);
    }

  for (guint i = 0; i < session->timers.end; i++)
    n_used += totals[i].count > 0;
  g_assert_cmpint (n_used, ==, json_object_get_int_member (expected, "distinct_timer_names_used"));

  for (guint i = 0; i < json_array_get_length (top); i++)
    {
      JsonObject *timer = json_array_get_object_element (top, i);
      FnlTimerId id = fnl_session_find_timer (session, FNL_TRACK_THREAD,
                                              json_object_get_string_member (timer, "name"));

      g_assert_cmpuint (id, !=, FNL_ID_NONE);
      g_assert_cmpint (totals[id].count, ==, json_object_get_int_member (timer, "count"));
      g_assert_cmpint (totals[id].total, ==, json_object_get_int_member (timer, "inclusive_ns"));
      g_assert_cmpint (totals[id].outermost_total, ==,
                       json_object_get_int_member (timer, "inclusive_ns_outermost_only"));
    }
}

static void
check_threads (const FnlSession *session, JsonObject *expected)
{
  g_autoptr (GList) threads =
      json_object_get_values (json_object_get_object_member (expected, "scopes_per_thread"));

  for (GList *link = threads; link != NULL; link = link->next)
    {
      JsonObject *thread = json_node_get_object (link->data);
      guint64 n_spans = 0;

      for (guint i = 0; i < session->n_tracks; i++)
        if (g_str_equal (session->tracks[i]->info.name,
                         json_object_get_string_member (thread, "name")))
          n_spans += session->tracks[i]->n_spans;

      g_assert_cmpint (n_spans, ==, json_object_get_int_member (thread, "scopes"));
    }
}

static void
check_frames (const FnlSession *session, JsonObject *expected)
{
  JsonObject *game = json_object_get_object_member (
      json_object_get_object_member (expected, "frames_by_type"), "game");
  const FnlPagedArray *frames = &session->frames[FNL_FRAME_GAME];
  FnlTime total = 0, longest = 0;

  for (guint64 i = 0; i < frames->end; i++)
    {
      const FnlFrame *frame = fnl_paged_array_get (frames, i);

      total += frame->end - frame->start;
      longest = MAX (longest, frame->end - frame->start);
    }

  g_assert_cmpint (frames->end, ==, json_object_get_int_member (game, "count"));
  g_assert_cmpint (total, ==, json_object_get_int_member (game, "total_ns"));
  g_assert_cmpint (longest, ==, json_object_get_int_member (game, "max_ns"));
  g_assert_cmpuint (session->frames[FNL_FRAME_RENDER].end, ==, 0);
}

static void
check_texts (const FnlSession *session, JsonObject *expected)
{
  JsonObject *events = json_object_get_object_member (expected, "events_per_type");
  JsonArray *bookmarks = json_object_get_array_member (expected, "first_bookmarks");
  g_autofree char *summary = fnl_test_dump_session (session, FNL_DUMP_SUMMARY);

  g_assert_cmpint (session->log.end, ==, json_object_get_int_member (events, "Logging.LogMessage"));
  g_assert_cmpint (session->bookmarks.end, ==,
                   json_object_get_int_member (events, "Misc.Bookmark"));
  g_assert_cmpint (session->frame_stats.categories.end, ==,
                   json_object_get_int_member (events, "CsvProfiler.RegisterCategory"));
  g_assert_nonnull (strstr (summary, json_object_get_string_member (expected, "ue_version")));
  g_assert_nonnull (strstr (summary, json_object_get_string_member (expected, "platform")));

  for (guint i = 0; i < json_array_get_length (bookmarks); i++)
    {
      JsonObject *bookmark = json_array_get_object_element (bookmarks, i);
      JsonArray *args = json_object_get_array_member (bookmark, "args");
      const FnlMarker *marker = fnl_paged_array_get (&session->bookmarks, i);

      g_assert_cmpint (marker->time, ==, json_object_get_int_member (bookmark, "ns"));
      g_assert_cmpstr (fnl_session_get_text (session, marker->text), ==,
                       json_array_get_length (args) > 0
                           ? json_array_get_string_element (args, 0)
                           : json_object_get_string_member (bookmark, "format"));
    }
}

static void
test_sample (gconstpointer name)
{
  g_autofree char *path = g_build_filename ("unreal", name, NULL);
  g_autoptr (FnlSession) session = fnl_test_load_sample (path);
  g_autoptr (JsonObject) all = fnl_test_load_expected ("unreal");
  g_autofree char *problems = NULL;
  JsonObject *expected;
  FnlSessionCounts counts;

  if (session == NULL)
    return;

  expected = json_object_get_object_member (json_object_get_object_member (all, "files"), name);
  counts = fnl_session_get_counts (session);
  g_assert_cmpstr (session->format, ==, "utrace");
  g_assert_cmpint (session->origin, ==, 0);
  g_assert_cmpint (counts.cpu_spans + counts.open_spans, ==,
                   json_object_get_int_member (expected, "total_cpu_scopes"));
  g_assert_cmpint (counts.open_spans, ==,
                   json_object_get_int_member (expected, "scopes_left_open"));
  g_assert_cmpint (counts.cpu_tracks, ==,
                   json_object_get_int_member (expected, "threads_with_scopes"));

  problems = fnl_test_dump_session (session, FNL_DUMP_PROBLEMS);
  if (json_object_get_int_member (expected, "unparsed_bytes") == 0)
    g_assert_cmpstr (problems, ==, "note unread-events x84809\n");
  else
    g_assert_nonnull (strstr (fnl_test_find_problem (session, "truncated")->message, "999,751"));

  check_timers (session, expected);
  check_threads (session, expected);
  check_frames (session, expected);
  check_texts (session, expected);
}

/* As from a socket: small pieces, with a look at the session after each. */
static void
test_sample_with_snapshots (void)
{
  g_autofree char *path = fnl_test_dup_sample_path ("unreal/ue58-game.utrace");
  g_autoptr (FnlSession) whole = fnl_test_load_sample ("unreal/ue58-game.utrace");
  g_autoptr (FnlDecoder) decoder = fnl_decoder_new (NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (FnlSession) pieced = NULL;
  g_autofree char *data = NULL;
  guint64 n_shown = 0;
  gsize size;

  if (path == NULL)
    return;

  g_assert_true (g_file_get_contents (path, &data, &size, NULL));
  for (gsize done = 0, step; done < size; done += step)
    {
      g_autoptr (FnlSession) snapshot = NULL;

      step = g_rand_int_range (random, 1, done < 65536 ? 500 : 20000);
      step = MIN (step, size - done);
      g_assert_true (fnl_decoder_feed (decoder, (const guint8 *) data + done, step, NULL));
      snapshot = fnl_decoder_snapshot (decoder);
      n_shown = snapshot != NULL ? fnl_session_get_counts (snapshot).cpu_spans : 0;
    }

  pieced = fnl_decoder_finish (decoder, NULL);
  g_assert_cmpuint (n_shown, >, fnl_session_get_counts (whole).cpu_spans * 999 / 1000);
  fnl_test_assert_same_session (whole, pieced, FNL_DUMP_ALL);
}

void
add_sample_tests (void)
{
  g_test_add_data_func ("/utrace/sample/whole", "ue58-game.utrace", test_sample);
  g_test_add_data_func ("/utrace/sample/cut", "ue58-game-cut.utrace", test_sample);
  g_test_add_func ("/utrace/sample/with-snapshots", test_sample_with_snapshots);
}
